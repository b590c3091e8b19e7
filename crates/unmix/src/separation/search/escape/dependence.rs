//! A quick measure of dependence for every pair of outputs at once.

use ndarray::{Array2, Axis, s};

use crate::Threads;
use crate::compute::{Kernels, Tile, batches};

/// The period, in standard deviations, and the phase of each triangle wave: two even, two odd.
const WAVES: [(f32, f32); 4] = [(4.8, 0.0), (4.0, 0.25), (2.2, 0.0), (2.0, 0.25)];

/// The mean squared correlation between waves of each pair's values.
pub(super) fn between_pairs(outputs: &[Tile], threads: &Threads) -> Array2<f64> {
    let (count, rows) = (outputs[0].rows(), outputs.iter().map(Tile::len).sum::<usize>());
    let size = count * WAVES.len() + 1;
    let sums = threads.map(rows * size * size / 64, batches(outputs.len(), size * size), |batch| {
        let mut sums = Array2::zeros((size, size));
        for waves in outputs[batch].iter().map(waves) {
            Kernels::best().add_correlation(&waves, &waves, &mut sums);
        }
        sums
    });
    let moments =
        sums.into_iter().fold(Array2::<f64>::zeros((size, size)), |total, sums| total + sums)
            / rows as f64;
    let means = moments.slice(s![-1, ..-1]);
    let covariance = &moments.slice(s![..-1, ..-1]) - &means * &means.insert_axis(Axis(1));
    let variances = covariance.diag().mapv(|variance| variance.max(1e-6));
    let squares = covariance.pow2() / &variances / variances.view().insert_axis(Axis(1));
    let mean_of_block = |(i, j): (usize, usize)| {
        let block = |output: usize| output * WAVES.len()..(output + 1) * WAVES.len();
        squares.slice(s![block(i), block(j)]).sum() / WAVES.len().pow(2) as f64
    };
    Array2::from_shape_fn((count, count), mean_of_block)
}

/// The waves of each output, and a last row of ones that gives their means.
fn waves(outputs: &Tile) -> Tile {
    let last = outputs.rows() * WAVES.len();
    let mut waves = Tile::zeros(last + 1, outputs.len());
    waves.row_mut(last).fill(1.0);
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for row in 0..last {
                let (period, phase) = WAVES[row % WAVES.len()];
                for (wave, value) in
                    waves.row_mut(row).iter_mut().zip(outputs.row(row / WAVES.len()))
                {
                    let turns = value * period.recip() + phase;
                    *wave = (turns - turns.round_ties_even()).abs();
                }
            }
        },
    );
    waves
}
