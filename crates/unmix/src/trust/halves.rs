//! The same method, run afresh on each of two disjoint sets of time blocks.

use ndarray::{Array2, ArrayRef2, Axis};

use crate::compute::linalg::{normalise_rows, orthonormal_columns, product};
use crate::compute::most_first;
use crate::progress::Monitor;
use crate::separation::{Method, Plan, Whitened, minimise_mutual_information};
use crate::{Error, Result, Threads};

/// Long blocks keep the halves independent, and many let both see every part of the recording.
const BLOCKS: usize = 16;
/// Bounds the memory of a half. Beyond it, each block is cut short, which makes the test stricter.
const MOST_VALUES: f64 = 2e7;
/// Multiplications in a pass. Small refits share their steps badly among threads, so they run side
/// by side. They end too soon for anyone to follow or cancel them.
const MOST_WORK_SIDE_BY_SIDE: usize = 1 << 27;

pub(super) struct Halves {
    whole: Array2<f64>,
    /// Rows of length 1 that take the whole's white signals. `None` where a half lacks a dimension.
    halves: [Option<Array2<f64>>; 2],
}

impl Halves {
    /// Neither starts from `whole`, since a fit that stays near its start would prove nothing.
    pub fn fit(
        white: &Whitened,
        whole: &ArrayRef2<f64>,
        method: Method,
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        let work = white.rows() * white.dimensions() * (16 + white.dimensions());
        let halves = if work > MOST_WORK_SIDE_BY_SIDE {
            [refit(white, 0, method, threads, monitor)?, refit(white, 1, method, threads, monitor)?]
        } else {
            monitor.report()?;
            let unwatched =
                |half| refit(white, half, method, &threads.half(), &mut Monitor::unwatched());
            threads.try_map(4 * work, 0..2, unwatched)?.try_into().expect("there are two")
        };
        Ok(Self { whole: whole.to_owned(), halves })
    }

    pub fn are_fitted(&self) -> bool {
        self.halves.iter().all(Option::is_some)
    }

    /// The share of a component's power that each half misses, with its nearest match for the `set`.
    pub fn missed(&self, component: usize, set: &[usize]) -> [f64; 2] {
        let span = |rows: &Array2<f64>, chosen: &[usize]| {
            orthonormal_columns(&rows.select(Axis(0), chosen).t())
        };
        self.halves.each_ref().map(|half| {
            let Some(half) = half else { return 1.0 };
            let within_set = product(half, &span(&self.whole, set)).pow2().sum_axis(Axis(1));
            let mut nearest = most_first(within_set);
            nearest.truncate(set.len());
            (1.0 - self.whole.row(component).dot(&span(half, &nearest)).pow2().sum()).max(0.0)
        })
    }
}

fn refit(
    white: &Whitened,
    half: usize,
    method: Method,
    threads: &Threads,
    monitor: &mut Monitor<'_>,
) -> Result<Option<Array2<f64>>> {
    let share = (2.0 * MOST_VALUES / (white.rows() * white.dimensions()) as f64).min(1.0);
    let edge = |block: usize| block * white.rows() / BLOCKS;
    let kept = |block: usize| {
        if block % 2 == half {
            ((edge(block + 1) - edge(block)) as f64 * share) as usize
        } else {
            0
        }
    };
    let other_half = (0..BLOCKS).map(|block| edge(block) + kept(block)..edge(block + 1));
    let part = match white.without(other_half.collect(), threads, monitor) {
        Err(Error::Flat | Error::TooSmall { .. } | Error::Swapped { .. }) => return Ok(None),
        part => part?,
    };
    let plan = Plan::thorough(method, monitor.progress.iterations + Plan::DEFAULT_STEPS);
    let start = Array2::eye(part.dimensions());
    let solution = minimise_mutual_information(&part, start, plan, threads, monitor)?;
    let mut unmixing = product(&solution.unmixing, &part.whitener);
    normalise_rows(&mut unmixing);
    Ok(Some(unmixing))
}
