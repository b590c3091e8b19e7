//! Pham's estimator, from "Fast algorithm for estimating mutual information, entropies and score
//! functions": the gradient of a conditional entropy that is measured on a grid.

use std::f64::consts::PI;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rustc_hash::FxHashMap;

use super::{EstimateError, Result, SfdEstimator, columns};
use crate::compute::linalg::product;
use crate::information::table::{covariance, mean_product};

/// A sample touches 3 cells along each axis, and a cell's index takes 21 bits of a 128-bit key.
const MOST_COLUMNS: usize = 6;
const BITS: usize = 21;

/// Pham's conditional scores, from quadratic splines on a grid. It takes up to six columns.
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
/// let error = unmix::PhamSfd.estimate(samples.view())? - &truth;
/// assert!(error.pow2().sum() < 0.15 * truth.pow2().sum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct PhamSfd;

impl SfdEstimator for PhamSfd {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let table = columns(samples)?;
        table.require_columns("Pham's estimator", "at most six columns", ..=MOST_COLUMNS)?;
        let (standard, size) = (table.standardised(), table.width());
        table.require_joint_density()?;
        // With xᵢ first in the chain p(x₁) p(x₂|x₁) …, the first factor's score is ψᵢ itself.
        let mut difference = Array2::zeros(samples.dim());
        for (axis, mut beta) in difference.columns_mut().into_iter().enumerate() {
            let chain: Vec<usize> = (axis..size).chain(0..axis).collect();
            for length in 2..=size {
                let (_, score) =
                    conditional(standard.values.select(Axis(1), &chain[..length]).view())
                        .map_err(|_| EstimateError::Redundant(size - 1))?;
                beta -= &score.column(0);
            }
        }
        Ok(difference / standard.stds)
    }
}

/// The entropy of the last centred column given the others, and N times its gradient at each
/// sample.
fn conditional(x: ArrayView2<'_, f64>) -> Result<(f64, Array2<f64>)> {
    let (count, size) = (x.nrows() as f64, x.ncols());
    let covariance = covariance(x)?;
    let z = product(&x, &covariance.whitener.t());
    let exponent = 1.0 / (size + 4) as f64;
    let cell =
        2.0 * ((11.0 * PI.sqrt() / 20.0).powi(size as i32) * 4.0 / (3.0 * count)).powf(exponent);

    let mut spline = Spline::default();
    let mut cells = FxHashMap::<u128, f64>::default();
    for point in z.rows() {
        for touch in spline.touches(point, cell) {
            *cells.entry(touch.key).or_default() += touch.weight / count;
        }
    }
    let mut totals = FxHashMap::<u128, f64>::default();
    cells.iter().for_each(|(key, mass)| *totals.entry(key >> BITS).or_default() += mass);
    let mut entropy = (cell * covariance.root[[size - 1, size - 1]]).ln();
    for (key, mass) in cells.iter_mut().filter(|(_, mass)| **mass > 0.0) {
        let log_conditional = (*mass / totals[&(key >> BITS)]).ln();
        entropy -= *mass * log_conditional;
        *mass = log_conditional;
    }

    let mut gradient = Array2::zeros(z.dim());
    for (point, mut row) in z.rows().into_iter().zip(gradient.rows_mut()) {
        for touch in spline.touches(point, cell) {
            let factor = cells[&touch.key] / cell;
            row.iter_mut().zip(touch.slopes).for_each(|(sum, slope)| *sum -= factor * slope);
        }
    }
    // The mean and the whitening depend on the samples too.
    gradient -= &(gradient.sum_axis(Axis(0)) / count);
    let moments = mean_product(gradient.view(), z.view());
    let mut correction =
        Array2::from_shape_fn(moments.dim(), |(i, j)| moments[[i.max(j), i.min(j)]]);
    correction[[size - 1, size - 1]] -= 1.0;
    Ok((entropy, product(&(gradient - product(&z, &correction)), &covariance.whitener)))
}

/// A sample's weight on one cell, and that weight's derivative along each axis.
#[derive(Clone, Copy)]
struct Touch {
    key: u128,
    weight: f64,
    slopes: [f64; MOST_COLUMNS],
}

#[derive(Default)]
struct Spline {
    touches: Vec<Touch>,
}

impl Spline {
    fn touches(&mut self, point: ArrayView1<'_, f64>, cell: f64) -> &[Touch] {
        self.touches.resize(3_usize.pow(point.len() as u32), Touch::EMPTY);
        self.touches[0] = Touch::EMPTY;
        let mut filled = 1;
        for (axis, z) in point.iter().enumerate() {
            let index = (z / cell).floor();
            let r = z / cell - index;
            let weights = [0.5 * (1.0 - r) * (1.0 - r), 0.5 + r * (1.0 - r), 0.5 * r * r];
            let slopes = [r - 1.0, 1.0 - 2.0 * r, r];
            let first = (index as i64 + (1 << (BITS - 1))) as u128;
            for side in (0..3).rev() {
                for earlier in 0..filled {
                    let from = self.touches[earlier];
                    let to = &mut self.touches[side * filled + earlier];
                    to.key = from.key << BITS | (first + side as u128);
                    to.weight = from.weight * weights[side];
                    to.slopes = from.slopes.map(|slope| slope * weights[side]);
                    to.slopes[axis] = from.weight * slopes[side];
                }
            }
            filled *= 3;
        }
        &self.touches
    }
}

impl Touch {
    const EMPTY: Self = Self { key: 0, weight: 1.0, slopes: [0.0; MOST_COLUMNS] };
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Comparison;

    #[test]
    fn score_is_the_gradient_of_the_conditional_entropy() {
        let law = Comparison::default().law(0.4).unwrap();
        let three = ndarray::concatenate![
            Axis(1),
            law.sample(200, 0),
            law.sample(200, 1).slice(ndarray::s![.., ..1])
        ];
        let centred = |x: &Array2<f64>| x - x.mean_axis(Axis(0)).unwrap();
        for size in 1..=3 {
            let x = three.slice(ndarray::s![.., ..size]).to_owned();
            let (_, score) = conditional(centred(&x).view()).unwrap();
            for place in (0..10).map(|row| [row, row % size]) {
                let nudged = |by: f64| {
                    let mut x = x.clone();
                    x[place] += by;
                    conditional(centred(&x).view()).unwrap().0
                };
                let slope = 200.0 * (nudged(1e-6) - nudged(-1e-6)) / 2e-6;
                assert!((slope - score[place]).abs() < 1e-5, "{slope} against {}", score[place]);
            }
        }
    }
}
