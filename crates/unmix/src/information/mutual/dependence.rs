//! The mutual information among ranked columns.
//!
//! Counting neighbours (Kraskov, Stögbauer and Grassberger) is unbiased for independent columns,
//! but misses dependence that is finer than the distance between samples. Where that can happen,
//! the columns are first decorrelated, which removes a known amount of information, and only the
//! rest is counted.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::OnceLock;

use statrs::function::gamma::digamma;

use super::axis::RankAxis;
use super::decorrelation::StandIn;
use super::neighbours::{NEIGHBOURS, Tree};
use super::thinning::{deal, sets_needed};
use super::ties::counted_information;
use crate::Threads;
use crate::information::column::{Ranking, sorting_cost};

/// A tree prunes well up to this many dimensions. Beyond it, only some points look for neighbours.
const LOW_DIMENSIONS: usize = 4;
const MOST_SEARCHES: usize = 32_768;
/// The neighbours whose distances give a sharp estimate and a steady one.
const RANKS: [usize; 2] = [3, NEIGHBOURS];
/// How far to go from the steady estimate, in steps to the sharp one: for each nat, and at most.
const EXTRAPOLATION: f64 = 1.2;
const MOST_EXTRAPOLATION: f64 = 1.8;
/// Information I divides the plane into about exp(I) cells. Counting resolves them if each holds
/// this many samples, or if I is below `ALWAYS_RESOLVED`.
const SAMPLES_PER_CELL: f64 = 250.0;
const ALWAYS_RESOLVED: f64 = 0.5;
/// Where decorrelating leaves fewer nats than this, nothing fine is left for counting to miss.
const LITTLE_LEFT: f64 = 0.1;

/// Estimates Σ H(xᵢ) − H(x) for columns whose ties have been broken.
///
/// One value serves tables of one size. Noise can make an estimate slightly negative.
#[derive(Default)]
pub(super) struct Dependence {
    /// For 1, 2, 4 and so on interleaved sets of the rows.
    by_sets: [OnceLock<SetEstimator>; u32::BITS as usize],
}

impl Dependence {
    pub fn among(&self, columns: &[&Ranking], threads: &Threads) -> f64 {
        self.in_sets(columns, sets_needed(columns), threads)
    }

    /// The mean over `sets` interleaved sets of the rows.
    pub fn in_sets(&self, columns: &[&Ranking], sets: usize, threads: &Threads) -> f64 {
        let (count, size) = (columns[0].rows.len(), columns.len());
        let estimator =
            self.by_sets[sets.ilog2() as usize].get_or_init(|| SetEstimator::new(count / sets));
        if sets == 1 {
            return estimator.among(columns, threads);
        }
        let dealt: Vec<_> = columns.iter().map(|column| deal(column, sets)).collect();
        let estimates = threads.map(3 * sorting_cost(count, size), 0..sets, |set| {
            estimator.among(&Vec::from_iter(dealt.iter().map(|column| &column[set])), &one_thread())
        });
        let mean = estimates.iter().sum::<f64>() / sets as f64;
        // Two columns that differ can still have the same ranks within a small set.
        if mean.is_finite() { mean } else { self.in_sets(columns, sets / 2, threads) }
    }
}

/// For work inside a job that already has a thread.
pub(super) fn one_thread() -> Threads {
    Threads::new(Some(NonZeroUsize::MIN))
}

/// What all estimates on the same number of rows share.
struct SetEstimator {
    count: usize,
    stand_in: OnceLock<StandIn>,
    /// The digamma function of 1, 2, 3 and so on.
    digammas: Vec<f64>,
    /// Positions for ranks without ties.
    even: RankAxis,
}

impl SetEstimator {
    fn new(count: usize) -> Self {
        let next =
            |value: &mut f64, n: usize| Some(std::mem::replace(value, *value + 1.0 / n as f64));
        Self {
            count,
            stand_in: OnceLock::new(),
            digammas: (1..=count).scan(digamma(1.0), next).collect(),
            even: RankAxis::new(count, &[]),
        }
    }

    fn among(&self, columns: &[&Ranking], threads: &Threads) -> f64 {
        if let Some(information) = counted_information(columns) {
            return information;
        }
        let axes: Vec<_> = columns.iter().map(|column| self.spread_classes(column)).collect();
        let continuous = axes.iter().all(Option::is_none);
        if columns.len() > 2 && continuous {
            let (removed, rest) = self.decorrelate_and_count(columns, threads);
            return removed + rest;
        }
        let axes = axes.iter().map(|axis| axis.as_ref().unwrap_or(&self.even));
        let direct = self.count_neighbours(columns.iter().copied().zip(axes), threads);
        let resolved = (self.count as f64 / SAMPLES_PER_CELL).ln().max(ALWAYS_RESOLVED);
        if columns.len() == 2 && direct < resolved {
            return direct;
        }
        let (removed, rest) = self.decorrelate_and_count(columns, threads);
        if continuous && rest < LITTLE_LEFT {
            return removed + rest;
        }
        // Decorrelating slants sharp edges, such as those between classes, and can miss more.
        direct.max(removed + rest)
    }

    /// The information that decorrelating removes, and that which it leaves.
    fn decorrelate_and_count(&self, columns: &[&Ranking], threads: &Threads) -> (f64, f64) {
        let stand_in = self.stand_in.get_or_init(|| StandIn::new(self.count, columns.len()));
        stand_in.decorrelate(columns, threads).map_or((f64::INFINITY, 0.0), |white| {
            let columns = white.columns.iter().map(|column| (column, &self.even));
            (white.removed, self.count_neighbours(columns, threads))
        })
    }

    /// An axis that parts the values that are common enough to have their own near neighbours.
    fn spread_classes(&self, column: &Ranking) -> Option<RankAxis> {
        let classes: Vec<_> =
            column.ties.iter().filter(|run| run.len() > NEIGHBOURS).cloned().collect();
        let common = 20 * classes.iter().map(Range::len).sum::<usize>() > self.count;
        common.then(|| RankAxis::new(self.count, &classes))
    }

    /// The first estimator of Kraskov, Stögbauer and Grassberger.
    fn count_neighbours<'a>(
        &self,
        columns: impl Iterator<Item = (&'a Ranking, &'a RankAxis)>,
        threads: &Threads,
    ) -> f64 {
        let (coordinates, axes): (Vec<_>, Vec<_>) =
            columns.map(|(ranking, axis)| (ranking.by_row(&axis.positions), axis)).unzip();
        let searches = if axes.len() > LOW_DIMENSIONS { MOST_SEARCHES } else { usize::MAX };
        let crowding = Tree::new(&coordinates).mean(searches, threads, |point, radii| {
            RANKS.map(|k| {
                let near = axes.iter().zip(point).map(|(axis, &x)| axis.within(x, radii[k - 1]));
                near.map(|count| self.digammas[count - 1]).sum::<f64>() - self.digammas[k - 1]
            })
        });
        let everything = (axes.len() - 1) as f64 * self.digammas[self.count - 1];
        let [sharp, steady] = crowding.map(|crowding| everything - crowding);
        // Strong dependence has fine detail, so bias outweighs noise. Both estimates are biased the
        // same way, and the sharp one less: go towards it, and past it.
        steady + (EXTRAPOLATION * steady).clamp(0.0, MOST_EXTRAPOLATION) * (sharp - steady)
    }
}
