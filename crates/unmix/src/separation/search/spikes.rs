//! The way out of minima at which one output's rare spikes show in others too.
//!
//! A learned density makes room for a few far samples, and then hardly resists them. Correlation
//! does see them, because they hold most of the spiky output's power.

use ndarray::{Array2, ArrayRef2};

use super::signals::Signals;
use crate::compute::linalg::normalise_rows;

/// An output is spiky if less than this share of its power lies outside the extremes.
const SPIKY: f64 = 0.5;
const CLEAR_CORRELATION: f64 = 0.05;

/// The unmixing with each spiky output regressed out of the less spiky ones, if any holds some.
pub(super) fn take_back(signals: &Signals<'_>, unmixing: &ArrayRef2<f64>) -> Option<Array2<f64>> {
    let (mut unmixing, mut changed) = (unmixing.to_owned(), false);
    let mut others: Vec<_> = (0..unmixing.nrows()).collect();
    while others.len() > 1 {
        let ordinary = signals.ordinary_power(&unmixing)?;
        others.sort_by(|&i, &j| ordinary[j].total_cmp(&ordinary[i]));
        let Some(spiky) = others.pop_if(|&mut output| ordinary[output] < SPIKY) else { break };
        let spiky = unmixing.row(spiky).to_owned();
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
