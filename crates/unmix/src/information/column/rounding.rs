//! Finds the rounding in a column from its tied values, and undoes it.

use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut1};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Grid, sorted};

/// Only gaps of a few steps can be tested, since the step is known to a few digits.
const TESTED_STEPS: u8 = 4;
/// Gaps that are this much smaller than all the others can be floating-point error.
const NEGLIGIBLE_GAP: f64 = 1e-4;

/// A distinct value, how often it occurs, and the interval that was rounded to it.
struct Level {
    value: f64,
    count: usize,
    below: f64,
    above: f64,
}

/// A column's distinct values in increasing order. There are none if nothing is tied.
pub struct Rounding {
    levels: Vec<Level>,
}

impl Rounding {
    pub fn of(column: ArrayView1<'_, f64>) -> Self {
        Self::of_sorted(&sorted(column.to_vec()))
    }

    pub fn of_sorted(values: &[f64]) -> Self {
        if values.is_sorted_by(|a, b| a < b) || values.first() == values.last() {
            return Self { levels: Vec::new() };
        }
        let runs = runs(values);
        let gaps = gaps(&runs);
        let step = grid_step(&gaps, &runs);
        let level = |(index, run): (usize, &&[f64])| {
            let (below, above) = step.map_or_else(
                || {
                    let before = gaps[index.saturating_sub(1)];
                    let after = gaps[index.min(gaps.len() - 1)];
                    // A cell does not stretch across an empty stretch of the axis.
                    (before.min(2.0 * after), after.min(2.0 * before))
                },
                |step| (step, step),
            );
            Level { value: run[0], count: run.len(), below: below / 2.0, above: above / 2.0 }
        };
        Self { levels: runs.iter().enumerate().map(level).collect() }
    }

    /// Moves each of this column's `values` to a random place in the interval that it stands for.
    pub fn undo<'a>(&self, values: impl IntoIterator<Item = &'a mut f64>, seed: u64) {
        if self.levels.is_empty() {
            return;
        }
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        for value in values {
            let level =
                &self.levels[self.levels.partition_point(|level| level.value <= *value) - 1];
            *value += rng.random::<f64>() * (level.below + level.above) - level.below;
        }
    }

    /// The width of the interval behind a typical tied sample, or 0 if nothing is tied.
    pub fn step(&self) -> f64 {
        let tied = self.levels.iter().filter(|level| level.count > 1);
        let (count, logs) = tied.fold((0.0, 0.0), |(count, logs), level| {
            let weight = level.count as f64;
            (count + weight, logs + weight * (level.below + level.above).ln())
        });
        if count > 0.0 { (logs / count).exp() } else { 0.0 }
    }

    /// The entropy that rounding and undoing it adds: Sheppard's correction, exact for a Gaussian.
    pub fn added_entropy(&self) -> f64 {
        let total: usize = self.levels.iter().map(|level| level.count).sum();
        let touching = self
            .levels
            .windows(2)
            .filter(|pair| pair[1].value - pair[0].value < 1.5 * (pair[0].above + pair[1].below));
        // The Fisher information in units of the step, less what counting noise contributes.
        let information = touching.map(|pair| {
            let [a, b] = [&pair[0], &pair[1]].map(|level| level.count as f64);
            let noise = if a + b > 6.0 { 2.0 } else { (a - b) * (a / b).ln() };
            ((a - b) * (a / b).ln() - noise) / total as f64
        });
        sheppard(information.sum())
    }
}

/// The samples with their rounding undone, and each column's rounding.
pub fn unround(samples: ArrayView2<'_, f64>) -> (Array2<f64>, Vec<Rounding>) {
    let mut samples = samples.to_owned();
    let undo = |(mut column, seed): (ArrayViewMut1<'_, f64>, u64)| {
        let rounding = Rounding::of(column.view());
        rounding.undo(&mut column, seed);
        rounding
    };
    let roundings = samples.columns_mut().into_iter().zip(0..).map(undo).collect();
    (samples, roundings)
}

/// The entropy that rounding added to a Gaussian, from its squared step over its present variance.
pub fn sheppard(information: f64) -> f64 {
    // Coarser rounding than this leaves too little to correct from.
    const MOST_INFORMATION: f64 = 6.0;
    -0.5 * (1.0 - information.clamp(0.0, MOST_INFORMATION) / 12.0).ln()
}

/// The runs of equal values. Arithmetic on rounded numbers leaves equal ones a hair apart, as with
/// 0.1 + 0.2 and 0.3, and those count as equal too.
fn runs(values: &[f64]) -> Vec<&[f64]> {
    let within = |hair: f64| values.chunk_by(|a, b| b - a <= hair).collect::<Vec<_>>();
    let exact = within(0.0);
    if 2 * exact.len() > values.len() {
        return exact;
    }
    let gaps = sorted(gaps(&exact));
    let hairs = gaps.windows(2).filter(|pair| pair[0] < NEGLIGIBLE_GAP * pair[1]);
    // Beside a far outlier or between two distant clusters, real steps look like hairs too.
    let spread_out = |runs: &Vec<&[f64]>| {
        runs.len() > 4 && runs.iter().all(|run| 10 * run.len() < 9 * values.len())
    };
    hairs.rev().map(|pair| within(pair[0])).find(spread_out).unwrap_or(exact)
}

fn gaps(runs: &[&[f64]]) -> Vec<f64> {
    runs.windows(2).map(|pair| pair[1][0] - pair[0][0]).collect()
}

/// The spacing of the even grid that the values lie on, if they do.
fn grid_step(gaps: &[f64], runs: &[&[f64]]) -> Option<f64> {
    let grid = Grid::of_gaps(gaps.iter().copied(), TESTED_STEPS)?;
    // One stray value beside a level must not pass for a much finer grid.
    let tied = runs.iter().filter(|run| run.len() > 1).count();
    (4 * grid.evidence > tied).then_some(grid.step)
}
