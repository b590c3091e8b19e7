//! The ways out of spurious minima.
//!
//! Vrins, Lee and Verleysen show that when sources have several modes, entropy has local minima at
//! which they are still mixed. No descent leaves one. But mixed outputs depend on each other, which
//! tells where to look: a pair is turned through every angle, and a larger tangle is shaken loose.

mod dependence;
mod scan;

use ndarray::{Array1, Array2, ArrayRef2};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use scan::{Jump, Scanner};

use super::signals::Signals;
use crate::compute::Tile;
use crate::compute::linalg::orthonormal_columns;

/// With fewer samples, a mixed pair can look independent.
const ROWS_TO_SCREEN: usize = 2000;
/// Nats. The noise of a scan on the probe stays below this.
const LEAST_GAIN: f64 = 0.005;

pub(super) struct Escape<'a> {
    signals: &'a Signals<'a>,
    rows: usize,
    rng: ChaCha8Rng,
}

/// The outputs at one point of the search, and how much each pair of them depends.
pub(super) struct Suspects {
    outputs: Vec<Tile>,
    /// 1 is what chance gives.
    dependence: Array2<f64>,
    effective_samples: Array1<f64>,
}

impl<'a> Escape<'a> {
    pub fn new(signals: &'a Signals<'a>) -> Self {
        Self { signals, rows: signals.probe_rows(), rng: ChaCha8Rng::seed_from_u64(0) }
    }

    pub fn suspects(&self, unmixing: &ArrayRef2<f64>) -> Suspects {
        let threads = self.signals.threads;
        let outputs = threads
            .map(self.rows * unmixing.len() / 64, &self.signals.probe, |tile| tile.mixed(unmixing));
        let effective_samples = self.signals.effective_samples(unmixing, self.signals.white.rows());
        let mut dependence = dependence::between_pairs(&outputs, threads);
        for ((i, j), squared_correlation) in dependence.indexed_iter_mut() {
            *squared_correlation *=
                effective_samples[i].max(effective_samples[j]).min(self.rows as f64);
        }
        Suspects { outputs, dependence, effective_samples }
    }

    /// Turns of disjoint pairs `among` these outputs that lower the entropy by more than chance would, as one matrix.
    pub fn turn_pairs(
        &self,
        unmixing: &ArrayRef2<f64>,
        among: &[usize],
        suspects: &Suspects,
    ) -> Option<Array2<f64>> {
        let count = unmixing.nrows();
        let mut pairs: Vec<_> = among
            .iter()
            .flat_map(|&i| among.iter().filter(move |&&j| j < i).map(move |&j| [i, j]))
            .collect();
        pairs.retain(|&pair| self.rows < ROWS_TO_SCREEN || suspects.dependence[pair] > 1.5);
        pairs.sort_by(|&first, &second| {
            suspects.dependence[second].total_cmp(&suspects.dependence[first])
        });
        pairs.truncate(count.max(16));

        let (scanner, threads) = (Scanner::new(self.rows), self.signals.threads);
        let mut jumps = threads.map_with_scratch(
            16 * pairs.len() * self.rows,
            pairs,
            Tile::default,
            |turned, [i, j]| {
                scanner.best_turn(
                    &suspects.outputs,
                    [i, j],
                    unmixing.row(i).dot(&unmixing.row(j)),
                    turned,
                )
            },
        );
        let effective = &suspects.effective_samples;
        jumps.retain(|&Jump { pair: [i, j], gain, .. }| {
            gain > LEAST_GAIN.max(effective[i].min(effective[j]).recip())
        });
        jumps.sort_by(|first, second| second.gain.total_cmp(&first.gain));

        let (mut remix, mut turned) = (Array2::eye(count), vec![false; count]);
        for Jump { pair: [i, j], mixture, .. } in jumps {
            if !(turned[i] || turned[j]) {
                [[remix[(i, i)], remix[(i, j)]], [remix[(j, i)], remix[(j, j)]]] = mixture;
                (turned[i], turned[j]) = (true, true);
            }
        }
        turned.contains(&true).then_some(remix)
    }

    /// A new rotation, on each call, of the `multimodal` outputs that depend on another such output.
    /// Two alone need none, since their every angle has been looked at.
    pub fn shake_tangle(
        &mut self,
        multimodal: &[usize],
        suspects: &Suspects,
    ) -> Option<Array2<f64>> {
        // The largest of many chance values grows with the logarithm of their number.
        let beyond_chance = 3.0 + 0.8 * (multimodal.len() as f64).ln();
        let tied = |&i: &usize| {
            multimodal.iter().any(|&j| i != j && suspects.dependence[(i, j)] > beyond_chance)
        };
        let tangle: Vec<_> = multimodal.iter().copied().filter(tied).collect();
        if tangle.len() < 3 {
            return None;
        }
        let random = Array2::from_shape_simple_fn((tangle.len(), tangle.len()), || {
            self.rng.sample(StandardNormal)
        });
        let mut remix = Array2::eye(suspects.dependence.nrows());
        for ((i, j), &weight) in orthonormal_columns(&random).indexed_iter() {
            remix[(tangle[i], tangle[j])] = weight;
        }
        Some(remix)
    }
}
