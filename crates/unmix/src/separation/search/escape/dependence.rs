//! A quick measure of dependence for every pair of outputs at once.

use ndarray::Array2;

use crate::Threads;
use crate::compute::{Kernels, Tile, batches};

/// The period, in standard deviations, and the phase of each triangle wave: two even, two odd.
const WAVES: [(f32, f32); 4] = [(4.8, 0.0), (4.0, 0.25), (2.2, 0.0), (2.0, 0.25)];

/// The mean squared correlation between waves of each pair's values.
pub(super) fn between_pairs(outputs: &[Tile], threads: &Threads) -> Array2<f64> {
    let (count, rows) = (outputs[0].rows(), outputs.iter().map(Tile::len).sum::<usize>());
    let size = count * WAVES.len() + 1;
    let sums =
        threads.map(rows * size * size / 128, batches(outputs.len(), size * size), |batch| {
            let mut sums = Array2::zeros((size, size));
            for waves in outputs[batch].iter().map(waves) {
                Kernels::best().add_lower_gram(&waves, &mut sums);
            }
            sums
        });
    let moments =
        sums.into_iter().fold(Array2::<f64>::zeros((size, size)), |total, sums| total + sums)
            / rows as f64;
    let covariance =
        |k: usize, l: usize| moments[(k, l)] - moments[(size - 1, k)] * moments[(size - 1, l)];
    let precisions: Vec<_> = (0..size - 1).map(|k| covariance(k, k).max(1e-6).recip()).collect();
    let waves_of = |output: usize| output * WAVES.len()..(output + 1) * WAVES.len();
    let mut dependence = Array2::zeros((count, count));
    for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let pairs = waves_of(i).flat_map(|k| waves_of(j).map(move |l| (k, l)));
        let squares = pairs.map(|(k, l)| covariance(k, l).powi(2) * precisions[k] * precisions[l]);
        dependence[(i, j)] = squares.sum::<f64>() / WAVES.len().pow(2) as f64;
        dependence[(j, i)] = dependence[(i, j)];
    }
    dependence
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
