//! How a recording is cut into frames, and which of them are fitted.

use std::ops::Range;

use ndarray::{Array2, ArrayRef1, s};

use crate::compute::ShortTime;
use crate::samples::{Stretches, check_finite};
use crate::separation::options::check_rows;
use crate::separation::whitening::spread;
use crate::{Result, Samples};

/// One matrix a frequency can only undo the echoes that fit in a frame.
const SECONDS: f64 = 0.512;
/// Yet each matrix needs frames to learn from, so a short recording gets shorter ones.
const LENGTHS_IN_A_RECORDING: usize = 14;
const SHORTEST: usize = 16;
const LONGEST: usize = 1 << 16;
/// More frames than this barely improve a filter.
const MOST_FITTED: usize = 384;

/// The frame length for this many `rows` of sound at this `rate`.
pub(super) fn length(rate: f64, rows: usize) -> Result<usize> {
    check_rows(rows, SHORTEST * LENGTHS_IN_A_RECORDING)?;
    let wanted = (SECONDS * rate).min((rows / LENGTHS_IN_A_RECORDING) as f64);
    let wanted = wanted.clamp(SHORTEST as f64, LONGEST as f64);
    // Four to eight times a power of two, for a quick transform.
    let unit = 1 << ((wanted as usize).ilog2() - 2);
    Ok((wanted / unit as f64).round() as usize * unit)
}

/// Consecutive frames of one run of rows. Frame `k` ends `k + 1` hops into the run, so the first
/// and last few reach past it, where they hold zeros.
#[derive(Clone, Debug)]
pub(super) struct Frames {
    pub run: Range<usize>,
    pub indices: Range<usize>,
}

impl Frames {
    /// Those that hold any of these `rows` of the `run`.
    pub fn over(rows: &Range<usize>, run: &Range<usize>, transform: &ShortTime) -> Self {
        let hops = |row: usize| (row - run.start) / transform.hop();
        Self {
            run: run.clone(),
            indices: hops(rows.start)..hops(rows.end - 1) + ShortTime::OVERLAP,
        }
    }

    /// Single frames from all along the `stretches`: every one, unless there are too many.
    pub fn to_fit(stretches: &Stretches, transform: &ShortTime) -> Vec<Self> {
        let runs = || stretches.runs().iter().map(|run| Self::over(run, run, transform));
        let count: usize = runs().map(|frames| frames.indices.len()).sum();
        let mut chosen = spread(count.min(MOST_FITTED), count).peekable();
        runs()
            .flat_map(|Self { run, indices }| {
                indices.map(move |index| Self { run: run.clone(), indices: index..index + 1 })
            })
            .enumerate()
            .filter_map(|(position, frame)| chosen.next_if_eq(&position).map(|_| frame))
            .collect()
    }

    /// The rows of the run that they hold.
    pub fn rows(&self, transform: &ShortTime) -> Range<usize> {
        let row = |hops: usize| self.run.end.min(self.run.start + hops * transform.hop());
        row(self.indices.start.saturating_sub(ShortTime::OVERLAP - 1))..row(self.indices.end)
    }

    /// Where a row that they hold lies in what [`Self::read`] returns.
    pub fn place_of(&self, row: usize, transform: &ShortTime) -> usize {
        row - self.run.start + transform.len() - (self.indices.start + 1) * transform.hop()
    }

    /// Their (samples, channels) less `centre`, from the first one's start to the last one's end.
    pub fn read(
        &self,
        samples: &dyn Samples,
        centre: &ArrayRef1<f64>,
        transform: &ShortTime,
    ) -> Result<Array2<f64>> {
        let len = transform.len() + (self.indices.len() - 1) * transform.hop();
        let (rows, mut all) = (self.rows(transform), Array2::zeros((len, centre.len())));
        let first = self.place_of(rows.start, transform);
        let mut held = all.slice_mut(s![first..first + rows.len(), ..]);
        samples.read(rows.start, held.view_mut())?;
        check_finite(rows.start, &held)?;
        for (mut channel, &centre) in held.columns_mut().into_iter().zip(centre) {
            channel -= centre;
        }
        Ok(all)
    }
}
