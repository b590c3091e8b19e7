//! Power spectra, as averages over frames from all parts of a recording.

use std::ops::Range;

use ndarray::{Array2, Axis};

use crate::compute::{ShortTime, batches};
use crate::samples::Stretches;
use crate::{Result, Samples, Threads};

/// Enough to know each bin within half a decibel.
const MOST_FRAMES: usize = 128;
/// A short recording takes shorter frames, until it holds about this many side by side.
const LEAST_FRAMES: usize = 4;

/// Welch's estimate, as (signals, bins). It has no bins where no run can hold a frame.
pub(super) fn welch(
    signals: &dyn Samples,
    used: &Stretches,
    most_rows: usize,
    threads: &Threads,
) -> Result<Array2<f64>> {
    let (count, longest) = (signals.size().1, used.runs().iter().map(Range::len).max());
    let len = most_rows.min(used.len() / LEAST_FRAMES).min(longest.unwrap_or(0));
    let Some(len) =
        len.checked_ilog2().map(|bits| 1 << bits).filter(|&it| it >= ShortTime::OVERLAP)
    else {
        return Ok(Array2::zeros((count, 0)));
    };
    // The rows from which a frame would run past the end of its run start none.
    let tail = |run: &Range<usize>| run.start.max((run.end + 1).saturating_sub(len))..run.end;
    let starts = used.without(used.runs().iter().map(tail));
    let frames = (starts.len().div_ceil(len / 2) + starts.runs().len()).min(MOST_FRAMES);
    let transform = ShortTime::new(len);
    let sum_batch = |batch: Range<usize>| {
        let mut sums = Array2::<f64>::zeros((count, transform.bins()));
        let mut frame = Array2::zeros((len, count));
        for index in batch {
            signals
                .read(starts.row_at(index * (starts.len() - 1) / (frames - 1)), frame.view_mut())?;
            frame -= &(frame.sum_axis(Axis(0)) / len as f64);
            sums.zip_mut_with(&transform.analyse(&frame), |sum, value| *sum += value.norm_sqr());
        }
        Result::Ok(sums)
    };
    let parts = threads.map(10 * frames * len * count, batches(frames, count * len), sum_batch);
    let zeros = Array2::zeros((count, transform.bins()));
    // The window's squares sum to half its length, and negative frequencies hold half the power.
    let gain = 4.0 / (frames * len) as f64;
    parts.into_iter().try_fold(zeros, |total, part| Ok(total + part? * gain))
}
