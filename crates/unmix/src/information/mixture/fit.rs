//! Gaussian mixtures fitted to samples.

use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::density::fit_mixture;
use crate::information::column::Rounding;
use crate::information::table::{Standardised, Table, covariance};
use crate::information::{EstimateError, Result};
use crate::{JointMixture, Mixture};

/// Modes narrower than this share of the rounding step would show the grid, not the signal.
const NARROWEST_IN_STEPS: f64 = 0.6;
/// The narrowest mode, in standard deviations of its column.
const NARROWEST: f64 = 1e-12;
/// A mode's cost grows with the square of this.
const MOST_COLUMNS: usize = 64;
const MOST_MODES: usize = 256;

impl JointMixture {
    /// The mixture that best describes (samples, columns).
    ///
    /// The Bayesian information criterion chooses whether the modes share their covariance, share
    /// its shape or are free, and their number unless `order` gives it. No mode is narrower than
    /// rounded values can show. The same samples always give the same mixture.
    ///
    /// ```
    /// let samples = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
    /// assert_eq!(unmix::JointMixture::fit(samples.view(), None)?.order(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fit(samples: ArrayView2<'_, f64>, order: Option<usize>) -> Result<Self> {
        let (model, Standardised { means, stds, .. }) =
            fit_standardised(Table::joint("x", samples)?, order)?;
        let scales = &stds * &stds.view().insert_axis(Axis(1));
        Ok(model.map_modes(|mean, covariance| (mean * &stds + &means, covariance * &scales))?)
    }
}

impl Mixture {
    /// The mixture that best describes one signal. See [`JointMixture::fit`].
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// let fitted = unmix::Mixture::fit(bit.sample(2000, 0).view(), Some(2))?;
    /// assert!(fitted.means().iter().all(|mean| (mean.abs() - 1.0).abs() < 0.1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fit(samples: ArrayView1<'_, f64>, order: Option<usize>) -> Result<Self> {
        Ok(JointMixture::fit(samples.insert_axis(Axis(1)), order)?.marginals().remove(0))
    }
}

/// The mixture for the standardised samples, and those samples.
pub(in crate::information) fn fit_standardised(
    table: Table<'_>,
    order: Option<usize>,
) -> Result<(JointMixture, Standardised)> {
    table.require_columns("a Gaussian mixture's fit", "at most 64 columns", ..=MOST_COLUMNS)?;
    if order.is_some_and(|order| order > MOST_MODES) {
        return Err(EstimateError::Option("a fitted mixture can have at most 256 modes"));
    }
    let standard = table.standardised();
    let points = standard.values.view();
    let floor = |column| (NARROWEST_IN_STEPS * Rounding::of(column).step()).max(NARROWEST).powi(2);
    let floors: Vec<f64> = points.columns().into_iter().map(floor).collect();
    let model = fit_mixture(points, covariance(points)?, &floors, order);
    Ok((model.ok_or(EstimateError::Order(order.unwrap_or(1)))?, standard))
}
