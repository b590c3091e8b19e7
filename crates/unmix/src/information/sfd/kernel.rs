//! The kernel estimator.
//!
//! A Gaussian is the convolution of two with half its variance. So spreading the samples onto a
//! grid with one, and gathering with the other, gives the kernel sums in linear time.

use std::collections::BTreeSet;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::{Result, SfdEstimator, columns};
use crate::JointMixture;
use crate::information::table::require_samples;

/// The grid's spacing in bandwidths, and the nodes that a sample reaches. They give four digits.
const SPACING: f64 = 0.6;
const TAPS: usize = 14;
/// Beyond two columns a grid is too large, and the direct sum's time grows with the square of this.
const MOST_SAMPLES_SUMMED: usize = 30_000;

/// The scores of a Gaussian kernel density estimate. It takes any number of columns.
///
/// The joint and the marginal estimates share Silverman's bandwidth for the joint one. Smoothing
/// makes β too small: [`Self::predicted_energy`] says by how much.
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
/// let error = unmix::KernelSfd.estimate(samples.view())? - &truth;
/// assert!(error.pow2().sum() < 0.3 * truth.pow2().sum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct KernelSfd;

impl KernelSfd {
    /// The energy that smoothing alone leaves in this estimator, for `samples` draws from `law`.
    ///
    /// It is that of the exact SFD of `law` blurred by the kernel, and has no fitted constant.
    ///
    /// ```
    /// use unmix::{Comparison, KernelSfd};
    ///
    /// let comparison = Comparison::default().angles([0.4]).samples(500);
    /// let predicted = KernelSfd::predicted_energy(&comparison.law(0.4)?, 500)?;
    /// assert!((comparison.run(&KernelSfd)?[0].energy / predicted - 1.0).abs() < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn predicted_energy(law: &JointMixture, samples: usize) -> Result<f64> {
        require_samples(samples, law.dimensions())?;
        let variances = &law.covariance().diag() * bandwidth(samples, law.dimensions()).powi(2);
        let kernel = Array2::from_diag(&variances);
        Ok(law.energy_of(&law.map_modes(|mean, covariance| (mean.clone(), covariance + &kernel))?))
    }
}

impl SfdEstimator for KernelSfd {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let table = columns(samples)?;
        if table.width() > 2 {
            table.limit_samples("beyond two columns, the kernel estimator", MOST_SAMPLES_SUMMED)?;
        }
        let standard = table.standardised();
        let bandwidth = bandwidth(table.len(), table.width());
        let x = standard.values / bandwidth;
        let grids: Vec<Grid> = x.columns().into_iter().map(Grid::new).collect();
        let mut difference = -match &grids[..] {
            [first, second] => gridded_joint_score(first, second),
            _ => summed_joint_score(x.view())?,
        };
        for (grid, mut column) in grids.iter().zip(difference.columns_mut()) {
            column += &grid.marginal_score();
        }
        Ok(difference / (standard.stds * bandwidth))
    }
}

/// Silverman's rule, in standard deviations.
fn bandwidth(samples: usize, dimensions: usize) -> f64 {
    (4.0 / ((dimensions + 2) * samples) as f64).powf(1.0 / (dimensions + 4) as f64)
}

/// The nodes along one axis. Those that no sample reaches are left out, so outliers cost little.
struct Grid {
    nodes: usize,
    /// For each sample, the first node that it reaches and its distance from that node.
    reaches: Vec<(usize, f64)>,
}

/// A sample's weight on each node that it reaches, and minus that weight's derivative.
struct Taps {
    first: usize,
    weights: [f64; TAPS],
    slopes: [f64; TAPS],
}

impl Grid {
    fn new(values: ArrayView1<'_, f64>) -> Self {
        let cell = |x: f64| (x / SPACING).floor() as i64;
        let mut occupied = BTreeSet::new();
        values.for_each(|&x| _ = occupied.insert(cell(x)));
        let occupied = Vec::from_iter(occupied);
        let mut firsts = vec![0];
        for (index, pair) in occupied.windows(2).enumerate() {
            firsts.push(firsts[index] + TAPS.min((pair[1] - pair[0]) as usize));
        }
        let reach = |&x: &f64| {
            let first = firsts[occupied.partition_point(|&other| other < cell(x))];
            (first, x - (cell(x) + 1 - TAPS as i64 / 2) as f64 * SPACING)
        };
        Self { nodes: firsts[firsts.len() - 1] + TAPS, reaches: values.iter().map(reach).collect() }
    }

    fn taps(&self) -> impl Iterator<Item = Taps> {
        let decay = (-2.0 * SPACING * SPACING).exp();
        self.reaches.iter().map(move |&(first, distance)| {
            // From node to node, the ratio of the weights falls by a fixed factor.
            let mut weight = (-distance * distance).exp();
            let mut ratio = (SPACING * (2.0 * distance - SPACING)).exp();
            let mut taps = Taps { first, weights: [0.0; TAPS], slopes: [0.0; TAPS] };
            for tap in 0..TAPS {
                taps.weights[tap] = weight;
                taps.slopes[tap] = 2.0 * (distance - tap as f64 * SPACING) * weight;
                (weight, ratio) = (weight * ratio, ratio * decay);
            }
            taps
        })
    }

    fn marginal_score(&self) -> Array1<f64> {
        let mut mass = vec![0.0; self.nodes];
        self.taps().for_each(|taps| taps.spread(1.0, &mut mass));
        let score = |taps: Taps| {
            let near = &mass[taps.first..];
            dot(&taps.slopes, near) / dot(&taps.weights, near)
        };
        self.taps().map(score).collect()
    }
}

impl Taps {
    fn spread(&self, amount: f64, mass: &mut [f64]) {
        let near = mass[self.first..][..TAPS].iter_mut();
        near.zip(self.weights).for_each(|(mass, weight)| *mass += amount * weight);
    }
}

fn gridded_joint_score(rows: &Grid, columns: &Grid) -> Array2<f64> {
    let mut mass = vec![vec![0.0; columns.nodes]; rows.nodes];
    for (down, across) in rows.taps().zip(columns.taps()) {
        let near = mass[down.first..].iter_mut();
        near.zip(down.weights).for_each(|(row, weight)| across.spread(weight, row));
    }
    let scores = rows.taps().zip(columns.taps()).map(|(down, across)| {
        let (mut level, mut slope) = ([0.0; TAPS], [0.0; TAPS]);
        for (tap, row) in mass[down.first..][..TAPS].iter().enumerate() {
            for (index, mass) in row[across.first..][..TAPS].iter().enumerate() {
                level[index] += down.weights[tap] * mass;
                slope[index] += down.slopes[tap] * mass;
            }
        }
        let density = dot(&across.weights, &level);
        [dot(&across.weights, &slope) / density, dot(&across.slopes, &level) / density]
    });
    scores.collect::<Vec<_>>().into()
}

/// A kernel estimate is a mixture with one mode on each sample.
fn summed_joint_score(x: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    let (count, size) = x.dim();
    let weights = Array1::from_elem(count, 1.0 / count as f64);
    let kernel = Array2::eye(size);
    let kernels = kernel.broadcast((count, size, size)).expect("a matrix repeats along a new axis");
    Ok(JointMixture::new(weights.view(), x, kernels)?.joint_score_at(x))
}

fn dot(taps: &[f64; TAPS], values: &[f64]) -> f64 {
    taps.iter().zip(&values[..TAPS]).map(|(a, b)| a * b).sum()
}
