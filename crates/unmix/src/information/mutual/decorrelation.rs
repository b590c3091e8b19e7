//! Removes the linear part of the dependence among ranked columns, and measures what it removed.

use ndarray::{Array1, Array2, ShapeBuilder};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::Threads;
use crate::compute::linalg::product;
use crate::information::column::{Ranking, sorted, sorting_cost, spacing_entropy};
use crate::information::table::covariance;

/// A stand-in's chance error counts once for each column, and shrinks with its length. About this
/// many values for each pair of columns keep it below the noise of the estimate.
const STAND_IN_VALUES: usize = 4096;
const MOST_STAND_INS: usize = 63;

/// Uncorrelated columns, and how much less mutual information they hold than the original ones.
pub(super) struct Decorrelated {
    pub columns: Vec<Ranking>,
    pub removed: f64,
}

/// Sorted normal values of zero mean and unit variance, which take the place of a column's ranks.
pub(super) struct StandIn {
    values: Vec<f64>,
    entropy: f64,
}

impl StandIn {
    /// The most typical of several random samples. Evenly spaced quantiles would mislead the
    /// spacing estimator, which expects random gaps.
    pub fn new(count: usize, columns: usize) -> Self {
        let draws = (STAND_IN_VALUES * columns * columns / count).min(MOST_STAND_INS) | 1;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let draw = |_| {
            let mut values =
                Array1::<f64>::from_shape_simple_fn(count, || rng.sample(StandardNormal));
            values -= values.sum() / count as f64;
            values /= (values.dot(&values) / count as f64).sqrt();
            let values = sorted(values.to_vec());
            Self { entropy: spacing_entropy(&values), values }
        };
        let mut samples: Vec<Self> = (0..draws).map(draw).collect();
        samples.sort_by(|a, b| a.entropy.total_cmp(&b.entropy));
        samples.swap_remove(draws / 2)
    }

    /// Gives `None` if a column is a function of the others.
    pub fn decorrelate(&self, columns: &[&Ranking], threads: &Threads) -> Option<Decorrelated> {
        let (count, size) = (self.values.len(), columns.len());
        let values = columns.iter().flat_map(|column| column.by_row(&self.values)).collect();
        let x =
            Array2::from_shape_vec((count, size).f(), values).expect("columns are equally long");
        let correlation = covariance(x.view()).ok()?;
        let white = product(&correlation.symmetric_whitener()?, &x.t());
        let outputs = threads.map(sorting_cost(count, size), white.rows(), |output| {
            let ranking = Ranking::of(output);
            let mut values: Vec<f64> =
                ranking.rows.iter().map(|&row| output[row as usize]).collect();
            if values[0] > values[count - 1] {
                values.reverse();
            }
            (ranking, self.entropy - spacing_entropy(&values))
        });
        let (columns, lost): (Vec<_>, Vec<f64>) = outputs.into_iter().unzip();
        let removed =
            lost.iter().sum::<f64>() - correlation.log_volume() - chance_correlation(count, size);
        Some(Decorrelated { columns, removed })
    }
}

/// The information that the sample correlations of independent normal columns appear to hold.
fn chance_correlation(count: usize, columns: usize) -> f64 {
    (1..columns).map(|earlier| -0.5 * (1.0 - earlier as f64 / (count - 2) as f64).ln()).sum()
}
