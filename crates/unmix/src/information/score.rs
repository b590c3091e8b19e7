//! The score function from samples.

use ndarray::{Array, Array1, ArrayView, ArrayView1, Dimension};

use super::Result;
use super::column::{Rounding, sorted};
use super::mixture::fit_standardised;
use super::table::Table;
use crate::density::{Detail, Histogram, LogSpline};

/// A value further than this many interquartile ranges from the median bends the whole spline.
const FARTHEST: f64 = 20.0;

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

/// The log-spline's score for a standardised signal, unless it has several peaks or far outliers.
fn single_peak_score(signal: ArrayView1<'_, f64>) -> Option<Array1<f64>> {
    let (values, count) = (sorted(signal.to_vec()), signal.len());
    let quartile = |k: usize| values[k * (count - 1) / 4];
    let farthest = (quartile(4) - quartile(2)).max(quartile(2) - quartile(0));
    if farthest > FARTHEST * (quartile(3) - quartile(1)) {
        return None;
    }
    let bins = Histogram::bins_for(&mut Vec::from_iter(values.iter().map(|&x| x as f32)), count);
    let mut counts = vec![0; bins.len()];
    for &value in &values {
        counts[(bins.position(value) as usize).min(bins.len() - 1)] += 1;
    }
    let (histogram, step) = (Histogram::new(bins, &counts), Rounding::of_sorted(&values).step());
    let spline = LogSpline::fit(&histogram, count as f64, step, Detail::Sharp);
    (!spline.multimodal).then(|| signal.map(|&x| f64::from(spline.surprise.at(x as f32)[1])))
}
