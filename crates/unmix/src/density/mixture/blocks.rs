//! A mixture's density, score and moments over blocks of points.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView2};

use super::joint::Mode;
use super::kernels::{Lanes, Posterior, WIDTH, add_moments, add_score, weigh};
use crate::Threads;
use crate::compute::Kernels;

/// Jobs are of a fixed size, so that the thread count cannot change a sum.
const BLOCKS_PER_JOB: usize = 32;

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
        let level = Kernels::best().level();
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
