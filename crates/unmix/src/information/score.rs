//! The score function from samples.

use ndarray::{Array, Array1, ArrayView, ArrayView1, Dimension};

use super::Result;
use super::fit::fit_standardised;
use super::rounding::Rounding;
use super::spacing::sorted;
use super::table::Table;
use crate::density::{Detail, Histogram, LogSpline};

/// The distance between the quartiles of a standard normal variable.
const NORMAL_QUARTILES: f64 = 1.349;
/// A value further out than this, in the spread of the middle half, bends the spline elsewhere too.
const FARTHEST: f32 = 30.0;

/// The score −∇ log p at each sample, in the shape of `samples`: one signal, or (samples, columns).
///
/// It is that of the mixture from [`JointMixture::fit`](crate::JointMixture::fit). For one signal
/// with a single peak that is not Gaussian, it is averaged with that of the solver's log-spline.
///
/// ```
/// let law = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
/// let samples = law.sample(5000, 0);
/// let error = unmix::score(samples.view())? - law.score(samples.view())?;
/// assert!(error.pow2().mean() < Some(0.02));
/// # Ok::<(), unmix::EstimateError>(())
/// ```
pub fn score<D: Dimension>(samples: ArrayView<'_, f64, D>) -> Result<Array<f64, D>> {
    let table = Table::joint("x", samples.view())?;
    let (mixture, standard) = fit_standardised(table, None)?;
    let mut scores = mixture.joint_score_at(standard.values.view());
    // Gaussians that imitate a skewed or sharp peak give a rippled score, and the spline does not.
    if table.width() == 1
        && mixture.order() > 1
        && let Some(spline) = single_peak_score(standard.values.column(0))
    {
        scores.column_mut(0).zip_mut_with(&spline, |score, &other| *score = score.midpoint(other));
    }
    let scores = scores / standard.stds;
    Ok(scores.into_shape_clone(samples.raw_dim()).expect("there is one score for each value"))
}

/// The log-spline's score, unless the signal has several peaks or values far from the rest.
fn single_peak_score(signal: ArrayView1<'_, f64>) -> Option<Array1<f64>> {
    let values = sorted(signal.to_vec());
    let quartile = |k: usize| values[k * values.len() / 4];
    let scale =
        Some((quartile(3) - quartile(1)) / NORMAL_QUARTILES).filter(|&scale| scale > 0.0)?;
    let scaled = |value: &f64| ((value - quartile(2)) / scale) as f32;
    if [values[0], values[values.len() - 1]].iter().any(|end| scaled(end).abs() > FARTHEST) {
        return None;
    }
    let bins = Histogram::bins_for(&mut Vec::from_iter(values.iter().map(scaled)));
    let mut counts = vec![0; bins.len()];
    for value in &values {
        counts[(bins.position(scaled(value).into()) as usize).min(bins.len() - 1)] += 1;
    }
    let (histogram, step) = (Histogram::new(bins, &counts), Rounding::of_sorted(&values).step());
    let spline = LogSpline::fit(&histogram, values.len() as f64, step / scale, Detail::Sharp);
    let scores = signal.map(|value| f64::from(spline.surprise.at(scaled(value))[1]) / scale);
    (!spline.multimodal).then_some(scores)
}
