//! The score function difference: its estimators, their comparison, and descent along it.

mod comparison;
mod descent;
mod histogram;
mod kernel;
mod pham;
mod polynomial;

use ndarray::{Array2, ArrayView2};

pub use comparison::{Comparison, ComparisonPoint};
pub use descent::{Descent, SfdAlgorithm, descend, descend_exactly};
pub use histogram::HistogramSfd;
pub use kernel::KernelSfd;
pub use pham::PhamSfd;
pub use polynomial::PolynomialSfd;

use super::mixture::fit_standardised;
use super::table::{Table, require_finite};
use super::{EstimateError, Result};
use crate::JointMixture;

/// Estimates the score function difference β = ψ − φ, the marginal score less the joint score.
///
/// β is the gradient of mutual information, and is zero exactly when the columns are independent.
/// Any function with the signature of [`Self::estimate`] is an estimator too.
///
/// ```
/// use unmix::{Comparison, MixtureSfd, SfdEstimator};
///
/// let law = Comparison::default().law(0.5)?;
/// let samples = law.sample(5000, 0);
/// let error = MixtureSfd.estimate(samples.view())? - law.score_difference(samples.view())?;
/// assert!(error.pow2().mean() < Some(0.02));
/// # Ok::<(), unmix::EstimateError>(())
/// ```
pub trait SfdEstimator: Sync {
    /// β at each row of (samples, columns), in the same shape.
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>>;

    /// The law of the `samples`, if the estimate is that law's exact SFD. A law follows any linear
    /// map, so [`descend`] then learns it only once.
    fn law(&self, _samples: ArrayView2<'_, f64>) -> Result<Option<JointMixture>> {
        Ok(None)
    }
}

impl<F: Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>> + Sync> SfdEstimator for F {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self(samples)
    }
}

/// The exact SFD of the Gaussian mixture that [`JointMixture::fit`](crate::JointMixture::fit)
/// finds.
///
/// It does not smooth the density, so it gets the size of β right as well as its shape.
///
/// ```
/// use unmix::SfdEstimator;
///
/// # use ndarray::array;
/// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
/// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
/// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
/// let samples = normal.sample(5000, 0);
/// let truth = normal.score_difference(samples.view())?;
/// let error = unmix::MixtureSfd.estimate(samples.view())? - &truth;
/// assert!(error.pow2().sum() < 0.02 * truth.pow2().sum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct MixtureSfd;

impl SfdEstimator for MixtureSfd {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let (model, standard) = fit_standardised(columns(samples)?, None)?;
        Ok(model.score_difference_at(standard.values.view()) / standard.stds)
    }

    fn law(&self, samples: ArrayView2<'_, f64>) -> Result<Option<JointMixture>> {
        JointMixture::fit(samples, None).map(Some)
    }
}

/// An estimate that is known to fit `samples`, whoever wrote the estimator.
fn checked_estimate(
    estimator: &(impl SfdEstimator + ?Sized),
    samples: ArrayView2<'_, f64>,
) -> Result<Array2<f64>> {
    let estimate = estimator.estimate(samples)?;
    let (expected, found) = (samples.dim(), estimate.dim());
    if expected != found {
        return Err(EstimateError::EstimateShape { expected, found });
    }
    require_finite("the estimator's result", estimate.view()).map(|()| estimate)
}

fn columns(samples: ArrayView2<'_, f64>) -> Result<Table<'_>> {
    let table = Table::joint("x", samples)?;
    table.require_columns("a score function difference", "at least two columns", 2..)?;
    Ok(table)
}
