//! The polynomial estimator.

use ndarray::{Array2, ArrayView2, Axis, s};

use super::{EstimateError, Result, SfdEstimator, columns};
use crate::compute::linalg::product;
use crate::density::Covariance;
use crate::information::table::mean_product;

const DEGREE: usize = 3;

/// Fits each score by least squares with a sum of cubics, one in each column.
///
/// It takes any number of columns. It cannot follow a multimodal density, which keeps a descent out
/// of some spurious minima.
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
/// let error = unmix::PolynomialSfd.estimate(samples.view())? - &truth;
/// assert!(error.pow2().sum() < 0.02 * truth.pow2().sum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct PolynomialSfd;

impl SfdEstimator for PolynomialSfd {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let standard = columns(samples)?.standardised();
        let mut difference =
            -cubic_score(standard.values.view()).map_err(EstimateError::NoCubic)?;
        for (axis, column) in standard.values.axis_chunks_iter(Axis(1), 1).enumerate() {
            let marginal = cubic_score(column).map_err(|_| EstimateError::NoCubic(axis))?;
            difference.column_mut(axis).scaled_add(1.0, &marginal.column(0));
        }
        Ok(difference / standard.stds)
    }
}

/// Solves mean[k kᵀ] wᵢ = mean[∂k/∂xᵢ] for the basis k = 1, xⱼ, xⱼ², xⱼ³, or names the column at
/// fault.
fn cubic_score(x: ArrayView2<'_, f64>) -> std::result::Result<Array2<f64>, usize> {
    let size = x.ncols();
    let mut basis = Array2::ones((1 + DEGREE * size, x.nrows()));
    let mut slopes = Array2::zeros((basis.nrows(), size));
    for (axis, column) in x.columns().into_iter().enumerate() {
        let mut lower = 0;
        for power in 1..=DEGREE {
            let term = DEGREE * axis + power;
            let (from, mut to) = basis.multi_slice_mut((s![lower, ..], s![term, ..]));
            slopes[[term, axis]] = power as f64 * from.sum() / x.nrows() as f64;
            to.assign(&(&from * &column));
            lower = term;
        }
    }
    let gram =
        Covariance::new(mean_product(basis.t(), basis.t())).map_err(|term| (term - 1) / DEGREE)?;
    Ok(product(&basis.t(), &gram.precision.dot(&slopes)))
}
