//! Vector kernels: a mixture's density, score and moments over blocks of points.

use std::array::from_fn;
use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayView2};

use super::joint::Mode;
use crate::Threads;

const WIDTH: usize = 128;
/// Jobs are of a fixed size, so that the thread count cannot change a sum.
const BLOCKS_PER_JOB: usize = 32;

/// One coordinate of the points of a block.
type Lanes = [f64; WIDTH];

/// Points laid out for vector instructions. The last block is filled up with the last point.
pub(super) struct Blocks {
    lanes: Vec<Lanes>,
    dimensions: usize,
    len: usize,
}

/// One mode's share of the points, and their weighted sums about the mode's mean.
pub(super) struct Moments {
    pub count: f64,
    pub first: Array1<f64>,
    /// Only the lower triangle is filled.
    pub second: Array2<f64>,
}

impl Blocks {
    pub fn new(points: ArrayView2<'_, f64>) -> Self {
        let (len, dimensions) = points.dim();
        let mut lanes = Vec::with_capacity(len.div_ceil(WIDTH) * dimensions);
        for first in (0..len).step_by(WIDTH) {
            for column in points.columns() {
                lanes.push(from_fn(|lane| column[(first + lane).min(len - 1)]));
            }
        }
        Self { lanes, dimensions, len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn log_density(&self, modes: &[Mode], threads: &Threads) -> Array1<f64> {
        self.map_points(modes, threads, |posterior, _, lane| posterior.log_density(lane)).into()
    }

    pub fn score(&self, modes: &[Mode], threads: &Threads) -> Array2<f64> {
        let lanes =
            self.run(modes, threads, |level, posterior, block, _, scores: &mut Vec<Lanes>| {
                let start = scores.len();
                scores.resize(start + block.len(), [0.0; WIDTH]);
                let scores = &mut scores[start..];
                dispatch!(level, simd => add_score(simd, modes, block, posterior, scores));
            });
        let lanes = lanes.concat();
        Array2::from_shape_fn((self.len, self.dimensions), |(row, axis)| {
            lanes[row / WIDTH * self.dimensions + axis][row % WIDTH]
        })
    }

    /// The mode that each point came from, drawn by its posterior. `chances` are uniform in [0, 1).
    pub fn origins(&self, modes: &[Mode], chances: &[f64], threads: &Threads) -> Vec<usize> {
        self.map_points(modes, threads, |posterior, row, lane| {
            let mut left = chances[row];
            let exhausts = |share: &Lanes| {
                left -= share[lane];
                left < 0.0
            };
            posterior.shares.iter().position(exhausts).unwrap_or(0)
        })
    }

    /// The log-likelihood and each mode's moments: the expectation step of EM.
    pub fn expect(&self, modes: &[Mode], threads: &Threads) -> (f64, Vec<Moments>) {
        let size = self.dimensions;
        let sums = 1 + modes.len() * (1 + size + size * (size + 1) / 2);
        let jobs =
            self.run(modes, threads, |level, posterior, block, first, totals: &mut Vec<f64>| {
                totals.resize(sums, 0.0);
                let valid = WIDTH.min(self.len - first);
                dispatch!(level, simd => add_moments(simd, modes, block, valid, posterior, totals));
            });
        let mut totals = (0..sums).map(|index| jobs.iter().map(|job| job[index]).sum::<f64>());
        let mut next = || totals.next().unwrap_or_default();
        let log_likelihood = next();
        let moments = modes.iter().map(|_| {
            let count = next();
            let (mut first, mut second) = (Array1::zeros(size), Array2::zeros((size, size)));
            for i in 0..size {
                first[i] = next();
                (0..=i).for_each(|j| second[[i, j]] = next());
            }
            Moments { count, first, second }
        });
        (log_likelihood, moments.collect())
    }

    fn map_points<T: Send>(
        &self,
        modes: &[Mode],
        threads: &Threads,
        value: impl Fn(&Posterior, usize, usize) -> T + Sync,
    ) -> Vec<T> {
        let jobs = self.run(modes, threads, |_, posterior, _, first, values: &mut Vec<T>| {
            let lanes = 0..WIDTH.min(self.len - first);
            values.extend(lanes.map(|lane| value(posterior, first + lane, lane)));
        });
        jobs.into_iter().flatten().collect()
    }

    /// Shows `visit` each block with its posterior and first row, and gives each job's output.
    fn run<T: Send>(
        &self,
        modes: &[Mode],
        threads: &Threads,
        visit: impl Fn(Level, &mut Posterior, &[Lanes], usize, &mut Vec<T>) + Sync,
    ) -> Vec<Vec<T>> {
        let level = Level::new();
        let shared_points = self.len.saturating_sub(BLOCKS_PER_JOB * WIDTH);
        let jobs = self.lanes.chunks(BLOCKS_PER_JOB * self.dimensions).enumerate();
        let scratch = || Posterior::new(modes.len(), self.dimensions);
        let cost = shared_points * modes.len() * self.dimensions;
        threads.map_with_scratch(cost, jobs, scratch, |posterior, (job, lanes)| {
            let mut output = Vec::new();
            for (index, block) in lanes.chunks(self.dimensions).enumerate() {
                dispatch!(level, simd => weigh(simd, modes, block, posterior));
                visit(level, posterior, block, (job * BLOCKS_PER_JOB + index) * WIDTH, &mut output);
            }
            output
        })
    }
}

/// For each point of a block, each mode's share of it. The density is `total` × exp(`peak`).
struct Posterior {
    shares: Vec<Lanes>,
    peak: Lanes,
    total: Lanes,
    centred: Vec<Lanes>,
}

impl Posterior {
    fn new(modes: usize, dimensions: usize) -> Self {
        let zero = [0.0; WIDTH];
        Self { shares: vec![zero; modes], peak: zero, total: zero, centred: vec![zero; dimensions] }
    }

    fn log_density(&self, lane: usize) -> f64 {
        self.peak[lane] + self.total[lane].ln()
    }
}

#[simd]
fn weigh<S: Simd>(_: S, modes: &[Mode], block: &[Lanes], posterior: &mut Posterior) {
    let Posterior { shares, centred, .. } = posterior;
    let mut peak = [f64::MIN; WIDTH];
    for (mode, share) in modes.iter().zip(shares.iter_mut()) {
        centre(mode, block, centred);
        share.fill(mode.log_height);
        for i in 0..block.len() {
            let mut white = [0.0; WIDTH];
            for (j, offset) in centred[..=i].iter().enumerate() {
                let factor = mode.covariance.whitener[[i, j]];
                update(&mut white, offset, |sum, x| sum + factor * x);
            }
            update(share, &white, |log, z| log - 0.5 * z * z);
        }
        update(&mut peak, share, |peak, log| if log > peak { log } else { peak });
    }
    let mut total = [0.0; WIDTH];
    for share in shares.iter_mut() {
        update(share, &peak, |log, peak| exp_of_negative(log - peak));
        update(&mut total, share, |sum, share| sum + share);
    }
    (posterior.peak, posterior.total) = (peak, total);
    total.iter_mut().for_each(|sum| *sum = sum.recip());
    for share in shares {
        update(share, &total, |share, scale| share * scale);
    }
}

#[simd]
fn add_score<S: Simd>(
    _: S,
    modes: &[Mode],
    block: &[Lanes],
    posterior: &mut Posterior,
    scores: &mut [Lanes],
) {
    for (mode, share) in modes.iter().zip(&posterior.shares) {
        centre(mode, block, &mut posterior.centred);
        for (j, offset) in posterior.centred.iter_mut().enumerate() {
            update(offset, share, |x, share| x * share);
            for (i, score) in scores.iter_mut().enumerate() {
                let factor = mode.covariance.precision[[i, j]];
                update(score, offset, |sum, x| sum + factor * x);
            }
        }
    }
}

/// Adds to `totals`, in the order in which [`Blocks::expect`] reads them.
#[simd]
fn add_moments<S: Simd>(
    _: S,
    modes: &[Mode],
    block: &[Lanes],
    valid: usize,
    posterior: &mut Posterior,
    totals: &mut [f64],
) {
    const ONES: Lanes = [1.0; WIDTH];
    posterior.peak[valid..].fill(0.0);
    posterior.total[valid..].fill(1.0);
    // Each total lies between 1 and the number of modes, so one logarithm serves the whole block.
    let mut products = [1.0; 8];
    for totals in posterior.total.as_chunks::<8>().0 {
        update(&mut products, totals, |product, total| product * total);
    }
    totals[0] += dot(&posterior.peak, &ONES) + products.iter().product::<f64>().ln();
    let mut next = 1;
    for (mode, share) in modes.iter().zip(&mut posterior.shares) {
        share[valid..].fill(0.0);
        centre(mode, block, &mut posterior.centred);
        totals[next] += dot(share, &ONES);
        next += 1;
        for (i, offset) in posterior.centred.iter().enumerate() {
            let mut weighted = *share;
            update(&mut weighted, offset, |share, x| share * x);
            totals[next] += dot(&weighted, &ONES);
            for (j, other) in posterior.centred[..=i].iter().enumerate() {
                totals[next + 1 + j] += dot(&weighted, other);
            }
            next += i + 2;
        }
    }
}

#[inline(always)]
fn centre(mode: &Mode, block: &[Lanes], centred: &mut [Lanes]) {
    for (axis, (to, from)) in centred.iter_mut().zip(block).enumerate() {
        let mean = mode.mean[axis];
        update(to, from, |_, x| x - mean);
    }
}

#[inline(always)]
fn update<const N: usize>(to: &mut [f64; N], from: &[f64; N], rule: impl Fn(f64, f64) -> f64) {
    for (to, &from) in to.iter_mut().zip(from) {
        *to = rule(*to, from);
    }
}

#[inline(always)]
fn dot(a: &Lanes, b: &Lanes) -> f64 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum()
}

/// exp(x) for x ≤ 0 to 13 digits, in a form that vectorises.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    // Stopping here keeps later products clear of the slow subnormal numbers.
    const LOWEST: f64 = -200.0;
    // Adding 1.5 × 2⁵² rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const FACTORIALS: [f64; 12] =
        [39_916_800., 3_628_800., 362_880., 40_320., 5040., 720., 120., 24., 6., 2., 1., 1.];
    let x = if x > LOWEST { x } else { LOWEST };
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    let mut series = 0.0;
    for factorial in FACTORIALS {
        series = series * rest + 1.0 / factorial;
    }
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 52))
}

#[cfg(test)]
mod tests {
    #[test]
    fn exponential_matches_the_standard_library() {
        for x in (0..20_000).map(|step| -0.00997 * f64::from(step)) {
            assert!((super::exp_of_negative(x) / x.exp() - 1.0).abs() < 1e-13, "{x}");
        }
    }
}
