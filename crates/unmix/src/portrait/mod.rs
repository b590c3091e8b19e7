//! What sources look and sound like, at a size that does not grow with the recording.

mod electrodes;
mod excerpt;
mod only_rows;
mod scalp;
mod spectrogram;
mod spectrum;
mod strongest;
mod sweep;

use std::ops::Range;

pub use excerpt::Excerpt;
use ndarray::{Array1, Array2, Axis};
pub use only_rows::OnlyRows;
pub use scalp::Scalp;
pub use strongest::{strongest_channels, strongest_pairs};
use sweep::Sweep;

use crate::samples::{Stretches, rows_in_a_filtered_block};
use crate::{Error, EstimateError, HalfTurn, Result, Samples, Threads};

/// The samples behind a half turn, which sorts them at each angle.
const HALF_TURN_ROWS: usize = 8192;
/// The frames and excerpts of so short a recording cover it several times, so it is read once.
const MOST_VALUES_COPIED: usize = 1 << 21;

/// Summaries of some signals for the eye, from one pass over them.
///
/// ```
/// use unmix::{Portrait, Threads};
///
/// let sine = ndarray::Array2::from_shape_fn((9000, 1), |(row, _)| (row as f64 * 0.5).sin());
/// let portrait = Portrait::new(&sine, 1000, 256, &Threads::default())?;
/// assert!(portrait.highest.iter().all(|&peak| peak > 0.95));
/// assert_eq!(portrait.excerpts[0].values.len(), 1000);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Portrait {
    /// The (spans, signals) least values in equal spans of rows. NaN where a span was not used.
    pub lowest: Array2<f32>,
    /// The greatest values in the same spans.
    pub highest: Array2<f32>,
    /// Rows from all over the signals, as (rows, signals).
    pub sample: Array2<f32>,
    /// The (signals, bins) power for each cycle a sample, at even steps from 0 to half the rate.
    pub spectra: Array2<f64>,
    /// For each signal, one of its liveliest stretches.
    pub excerpts: Vec<Excerpt>,
}

impl Portrait {
    /// Of all the rows. `excerpt` and `frame` are the most rows in an excerpt and in a frame of the
    /// spectra. Neither spans a break.
    ///
    /// ```
    /// let ramp = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| row as f64);
    /// let portrait = unmix::Portrait::new(&ramp, 100, 64, &Default::default())?;
    /// assert_eq!((portrait.excerpts[0].values.len(), portrait.spectra.ncols()), (100, 33));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(
        signals: &dyn Samples,
        excerpt: usize,
        frame: usize,
        threads: &Threads,
    ) -> Result<Self> {
        let all = 0..signals.size().0;
        Self::of_rows(signals, &[all], excerpt, frame, threads)
    }

    /// As [`Self::new`], reading only these `rows`.
    ///
    /// ```
    /// let ramp = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| row as f64);
    /// let portrait = unmix::Portrait::of_rows(&ramp, &[0..500], 100, 64, &Default::default())?;
    /// assert!(portrait.sample.iter().all(|&value| value < 500.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of_rows(
        signals: &dyn Samples,
        rows: &[Range<usize>],
        excerpt: usize,
        frame: usize,
        threads: &Threads,
    ) -> Result<Self> {
        let used = within(signals, rows);
        if used.len() < 2 || signals.size().1 == 0 {
            return Err(Error::TooSmall { rows: used.len(), channels: signals.size().1 });
        }
        let (excerpt, (len, count)) = (excerpt.max(2), signals.size());
        let copy = (len * count <= MOST_VALUES_COPIED).then(|| OnlyRows::new(signals, rows));
        let copy = copy.map(|kept| kept.to_array(threads)).transpose()?;
        let signals = copy.as_ref().map_or(signals, |copy| copy);
        let sweep = Sweep::new(signals, &used, excerpt, threads)?;
        Ok(Self {
            spectra: spectrum::welch(signals, &used, frame, threads)?,
            excerpts: excerpt::read(signals, &used, &sweep.lively_rows(), excerpt, threads)?,
            lowest: sweep.lowest,
            highest: sweep.highest,
            sample: sweep.sample,
        })
    }

    /// The range of all but a signal's rarest values, and its density in equal `bins` of that.
    ///
    /// ```
    /// let ramp = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| row as f64);
    /// let portrait = unmix::Portrait::new(&ramp, 100, 64, &Default::default())?;
    /// let (range, density) = portrait.histogram(0, 10);
    /// assert!(range.contains(&0.0) && (density[5] - 1.0 / 1000.0).abs() < 1e-4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn histogram(&self, signal: usize, bins: usize) -> (Range<f64>, Array1<f64>) {
        let mut values = self.sample.column(signal).to_vec();
        let (count, rare) = (values.len(), values.len() / 250);
        let mut ranked = |rank| f64::from(*values.select_nth_unstable_by(rank, f32::total_cmp).1);
        let (low, high) =
            if count > 0 { (ranked(rare), ranked(count - 1 - rare)) } else { (0.0, 0.0) };
        let margin = if high > low { 0.1 * (high - low) } else { 1.0 };
        let range = low - margin..high + margin;
        let (mut density, width) = (Array1::zeros(bins), (range.end - range.start) / bins as f64);
        for value in values.into_iter().map(f64::from).filter(|value| range.contains(value)) {
            density[(((value - range.start) / width) as usize).min(bins - 1)] += 1.0;
        }
        (range, density / (count.max(1) as f64 * width))
    }

    /// The entropy as the first signal of a `pair` is turned into the second.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.2, 0.2])?;
    /// let sources = unmix::JointMixture::independent(&[&bit, &bit])?.sample(2000, 0);
    /// let threads = unmix::Threads::default();
    /// let turn = unmix::Portrait::new(&sources, 100, 64, &threads)?.half_turn([0, 1], &threads)?;
    /// assert!((turn.entropy[turn.angles.len() / 2] - bit.entropy()).abs() < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn half_turn(
        &self,
        pair: [usize; 2],
        threads: &Threads,
    ) -> Result<HalfTurn, EstimateError> {
        let rows = self.sample.nrows();
        let kept = sweep::scattered(0..rows, rows.div_ceil(HALF_TURN_ROWS).max(1));
        let pair = self.sample.select(Axis(1), &pair).select(Axis(0), &Vec::from_iter(kept));
        HalfTurn::new(pair.mapv(f64::from).view(), threads)
    }
}

/// Those of the `rows` that exist, split at the breaks.
fn within(samples: &dyn Samples, rows: &[Range<usize>]) -> Stretches {
    let all = Stretches::of(samples);
    let others = all.without(rows.iter().cloned());
    all.without(others.runs().iter().cloned())
}

/// The parts of the runs that lie in `rows`.
fn overlap(used: &Stretches, rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let runs = &used.runs()[used.runs().partition_point(|run| run.end <= rows.start)..];
    let touching = runs.iter().take_while(move |run| run.start < rows.end);
    touching.map(move |run| run.start.max(rows.start)..run.end.min(rows.end))
}

/// Calls `visit` with the first row and the values of each block of the runs within `rows`.
fn each_block(
    signals: &dyn Samples,
    used: &Stretches,
    rows: Range<usize>,
    mut visit: impl FnMut(usize, &Array2<f64>),
) -> Result<()> {
    let (size, mut block) = (block_rows(signals), Array2::zeros((0, 0)));
    for mut part in overlap(used, rows) {
        while !part.is_empty() {
            let end = part.end.min((part.start + 1).next_multiple_of(size));
            if block.nrows() != end - part.start {
                block = Array2::zeros((end - part.start, signals.size().1));
            }
            signals.read(part.start, block.view_mut())?;
            visit(part.start, &block);
            part.start = end;
        }
    }
    Ok(())
}

fn block_rows(signals: &dyn Samples) -> usize {
    rows_in_a_filtered_block(signals.size().1)
}
