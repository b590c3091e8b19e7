//! The way out of minima at which one output's rare spikes or bursts show in others too.
//!
//! A learned density makes room for a few far samples, and then hardly resists them. Correlation
//! does see them, because they hold most of the spiky output's power.

use ndarray::{Array2, ArrayRef2};

use crate::compute::linalg::normalise_rows;
use crate::compute::most_first;
use crate::density::LogSpline;

const CLEAR_CORRELATION: f64 = 0.05;

/// The unmixing with each spiky output regressed out of the less spiky ones, if any holds some.
pub(super) fn take_back(unmixing: &ArrayRef2<f64>, densities: &[LogSpline]) -> Option<Array2<f64>> {
    let (mut unmixing, mut changed) = (unmixing.to_owned(), false);
    let mut others = most_first(densities.iter().map(|density| density.negentropy));
    while let Some(place) = others.iter().position(|&output| densities[output].is_spiky()) {
        let spiky = unmixing.row(others.remove(place)).to_owned();
        for &other in &others {
            let correlation = unmixing.row(other).dot(&spiky);
            if correlation.abs() > CLEAR_CORRELATION {
                unmixing.row_mut(other).scaled_add(-correlation, &spiky);
                changed = true;
            }
        }
        normalise_rows(&mut unmixing);
    }
    changed.then_some(unmixing)
}
