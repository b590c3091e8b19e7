//! Separation by following the score function difference downhill.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{EstimateError, Result, SfdEstimator, checked_estimate};
use crate::JointMixture;
use crate::compute::linalg::{inverse, product};
use crate::information::table::{Table, covariance, mean_product};

const MOST_STEPS: usize = 1000;
/// No step mixes in more than this much of another output, so none leaps out of its basin.
const LONGEST_STEP: f64 = 0.1;
/// The descent has settled when a step is shorter than this.
const SHORTEST_STEP: f64 = 1e-4;
/// A direction as small as this is rounding error.
const FLAT: f64 = 1e-9;
const FIRST_RATE: f64 = 0.1;
const RATE_GROWTH: f64 = 1.3;

/// How [`descend`] turns the SFD β of the outputs y = B x into a better B.
///
/// ```
/// # use ndarray::array;
/// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
/// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
/// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
/// for algorithm in [unmix::SfdAlgorithm::Gradient, unmix::SfdAlgorithm::Projection] {
///     let unmixing = unmix::descend_exactly(&normal, algorithm)?.unmixing;
///     assert!(normal.transformed(unmixing.view())?.mutual_information() < 1e-5);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SfdAlgorithm {
    /// The relative gradient: B ← (I − μ mean\[β yᵀ\]) B.
    #[default]
    Gradient,
    /// Minimisation–projection: move each sample to y − μ β, then take the B that comes nearest.
    Projection,
}

/// Where a descent ended, and the way that it went.
///
/// ```
/// # use ndarray::array;
/// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
/// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
/// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
/// let descent = unmix::descend_exactly(&normal, unmix::SfdAlgorithm::Gradient)?;
/// assert_eq!(descent.path[0], ndarray::Array2::<f64>::eye(2));
/// assert_eq!(descent.path.last(), Some(&descent.unmixing));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Descent {
    /// The unmixing matrix, of (outputs, columns). Each output has unit variance.
    pub unmixing: Array2<f64>,
    /// The matrix before each step, from the start on.
    pub path: Vec<Array2<f64>>,
}

/// Lowers the mutual information of (samples, columns) from the identity matrix to a local minimum.
///
/// That minimum can be spurious, which is what this function is there to study.
///
/// ```
/// use unmix::{Comparison, PolynomialSfd, SfdAlgorithm};
///
/// let samples = Comparison::default().law(40_f64.to_radians())?.sample(20_000, 0);
/// let found = unmix::descend(samples.view(), &PolynomialSfd, SfdAlgorithm::Gradient)?.unmixing;
/// let turned = found[[0, 1]].atan2(found[[0, 0]]).to_degrees();
/// assert!((turned - 40.0).abs() < 1.0);
/// # Ok::<(), unmix::EstimateError>(())
/// ```
pub fn descend(
    samples: ArrayView2<'_, f64>,
    estimator: &(impl SfdEstimator + ?Sized),
    algorithm: SfdAlgorithm,
) -> Result<Descent> {
    let table = Table::joint("x", samples)?;
    table.require_columns("a descent", "at least two columns", 2..)?;
    let standard = table.standardised();
    let correlation = covariance(standard.values.view())?.matrix;
    let law = estimator.law(standard.values.view())?;
    settle(&correlation, &standard.stds, algorithm, |unmixing| {
        let outputs = product(&standard.values, &unmixing.t());
        let difference = match &law {
            Some(law) => law.transformed(unmixing.view())?.score_difference(outputs.view())?,
            None => checked_estimate(estimator, outputs.view())?,
        };
        Ok(mean_product(difference.view(), outputs.view()))
    })
}

/// As [`descend`], with the exact SFD of a known `law` in place of samples and an estimator.
///
/// ```
/// let law = unmix::Comparison::default().law(40_f64.to_radians())?;
/// let found = unmix::descend_exactly(&law, unmix::SfdAlgorithm::Gradient)?.unmixing;
/// let trapped_at = 40.0 - found[[0, 1]].atan2(found[[0, 0]]).to_degrees();
/// assert!((trapped_at - 45.0).abs() < 0.1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn descend_exactly(law: &JointMixture, algorithm: SfdAlgorithm) -> Result<Descent> {
    let covariance = law.covariance();
    let stds = covariance.diag().sqrt();
    let correlation = covariance / &stds / stds.view().insert_axis(Axis(1));
    settle(&correlation, &stds, algorithm, |unmixing| {
        Ok(law.transformed((unmixing / &stds).view())?.relative_gradient())
    })
}

/// Works on standardised columns, for which `gradient` gives mean[β yᵀ] at an unmixing matrix.
fn settle(
    correlation: &Array2<f64>,
    stds: &Array1<f64>,
    algorithm: SfdAlgorithm,
    gradient: impl Fn(&Array2<f64>) -> Result<Array2<f64>>,
) -> Result<Descent> {
    let of_outputs = |unmixing: &Array2<f64>| unmixing.dot(correlation).dot(&unmixing.t());
    let mut unmixing = Array2::eye(stds.len());
    let mut previous = Array2::zeros(unmixing.dim());
    let (mut path, mut rate) = (Vec::new(), FIRST_RATE);
    for _ in 0..MOST_STEPS {
        path.push(&unmixing / stds);
        let mut direction = gradient(&unmixing)?;
        if algorithm == SfdAlgorithm::Projection {
            // The least-squares B for y − μ β is (I − μ mean[β yᵀ] mean[y yᵀ]⁻¹) B.
            direction = direction.dot(&inverse(&of_outputs(&unmixing)));
        }
        // The diagonal only rescales the outputs.
        direction.diag_mut().fill(0.0);
        // Estimators differ in scale and give no cost to search along, so the rate adapts instead.
        let overshot = (&direction * &previous).sum() < 0.0;
        let size = direction.fold(0.0, |largest: f64, value| largest.max(value.abs()));
        rate = (rate * if overshot { 0.5 } else { RATE_GROWTH }).min(LONGEST_STEP / size);
        if size < FLAT || (overshot && rate * size < SHORTEST_STEP) {
            return Ok(Descent { unmixing: unmixing / stds, path });
        }
        unmixing = &unmixing - direction.dot(&unmixing) * rate;
        unmixing /= &of_outputs(&unmixing).diag().sqrt().insert_axis(Axis(1));
        previous = direction;
    }
    Err(EstimateError::Unsettled(MOST_STEPS))
}
