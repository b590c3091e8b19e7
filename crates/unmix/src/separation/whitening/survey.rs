//! A first look at the raw samples: are they finite, where do they lie, how were they rounded?

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::stuck;
use crate::compute::column_reaches;
use crate::information::Grid;
use crate::samples::{Stretches, check_finite, rows_in_a_block};
use crate::{Result, Samples, Threads};

/// So many identical rows are padding or digital silence, and no accident of rounding.
const FROZEN_RUN: usize = 16;
/// A channel with fewer values is a discrete signal, and no rounded one.
const LEVELS_OF_A_ROUNDED_SIGNAL: usize = 5;

pub(super) struct Survey {
    /// The rows that are worth fitting.
    pub live: Stretches,
    /// Those of the live rows in which a sensor clips or drops out.
    pub stuck: Vec<Range<usize>>,
    pub channels: Vec<Channel>,
}

pub(super) struct Channel {
    /// A typical value, which no glitch can move.
    pub centre: f64,
    /// The largest magnitude, or 1 if that is 0.
    pub reach: f64,
    /// The spacing of its values, or 0 if they lie on no grid.
    pub step: f64,
    /// The error that floating-point storage and arithmetic left in it, over its magnitude.
    pub precision: f64,
    /// The values on which it sits.
    pub stuck: Vec<f64>,
}

impl Survey {
    pub fn new(samples: &dyn Samples, stretches: &Stretches, threads: &Threads) -> Result<Self> {
        let (rows, channels) = (stretches.len(), samples.size().1);
        let size = rows_in_a_block(channels);
        let blocks = stretches.rows_at(0..rows).flat_map(|run| {
            run.clone()
                .step_by(size)
                .map(move |first| (first..run.end.min(first + size), first > run.start))
        });
        let buffer = || Array2::zeros((size.min(rows) + 1, channels));
        let mut whole = Summary { reach: Array1::zeros(channels), repeats: 0, runs: Vec::new() };
        for block in threads.map_with_scratch(
            rows * channels,
            blocks,
            buffer,
            |buffer, (rows, continues)| Summary::of(samples, rows, continues, buffer),
        ) {
            whole.append(block?);
        }
        let live = stretches.without(whole.frozen(rows));
        let probe = probe(samples, &live)?;
        let columns = probe.columns().into_iter().zip(whole.reach.to_vec()).enumerate();
        let channels: Vec<_> =
            threads.map(8 * probe.len(), columns, |(channel, (values, reach))| {
                Channel::new(values, reach, samples.step(channel))
            });
        Ok(Self { stuck: stuck::rows(samples, &live, &channels, threads)?, live, channels })
    }
}

struct Summary {
    reach: Array1<f64>,
    /// How many rows equal the one before them.
    repeats: usize,
    /// Runs of such rows that are long, or may go on in the next block.
    runs: Vec<Range<usize>>,
}

impl Summary {
    fn of(
        samples: &dyn Samples,
        rows: Range<usize>,
        continues: bool,
        buffer: &mut Array2<f64>,
    ) -> Result<Self> {
        let first = rows.start - usize::from(continues);
        let mut block = buffer.slice_mut(s![..rows.end - first, ..]);
        samples.read(first, block.view_mut())?;
        check_finite(first, &block)?;
        let lines = block.as_slice().expect("the buffer is row-major").chunks_exact(block.ncols());
        let mut summary = Self { reach: column_reaches(&block), repeats: 0, runs: Vec::new() };
        for (row, (line, before)) in (first + 1..).zip(lines.clone().skip(1).zip(lines)) {
            if line == before {
                summary.repeats += 1;
                summary.extend_runs(row..row + 1);
            }
        }
        summary.runs.retain(|run| {
            run.len() >= FROZEN_RUN || run.start == rows.start || run.end == rows.end
        });
        Ok(summary)
    }

    fn append(&mut self, next: Self) {
        self.reach.zip_mut_with(&next.reach, |reach, &next| *reach = reach.max(next));
        self.repeats += next.repeats;
        next.runs.into_iter().for_each(|run| self.extend_runs(run));
    }

    fn extend_runs(&mut self, run: Range<usize>) {
        match self.runs.last_mut() {
            Some(last) if last.end == run.start => last.end = run.end,
            _ => self.runs.push(run),
        }
    }

    /// The long runs, unless standing still is what these signals do, as square waves do.
    fn frozen(&self, rows: usize) -> Vec<Range<usize>> {
        let long = self.runs.iter().filter(|run| run.len() >= FROZEN_RUN);
        let frozen: Vec<_> = long.map(|run| run.start - 1..run.end).collect();
        let left = rows - frozen.iter().map(Range::len).sum::<usize>();
        let repeats_left = self.repeats + frozen.len() - (rows - left);
        if left > FROZEN_RUN * frozen.len() && 2 * repeats_left < left {
            frozen
        } else {
            Vec::new()
        }
    }
}

/// A few hundred rows, from places all along the recording.
fn probe(samples: &dyn Samples, stretches: &Stretches) -> Result<Array2<f64>> {
    const PLACES: usize = 16;
    let mut probe = Array2::zeros((stretches.len().min(32 * PLACES), samples.size().1));
    let (rows, spare) = (probe.nrows().div_ceil(PLACES), stretches.len() - probe.nrows());
    for (place, part) in probe.axis_chunks_iter_mut(Axis(0), rows).enumerate() {
        stretches.read(samples, place * rows + place * spare / PLACES, part)?;
    }
    Ok(probe)
}

impl Channel {
    fn new(probe: ArrayView1<'_, f64>, reach: f64, known_step: Option<f64>) -> Self {
        let mut values = probe.to_vec();
        values.sort_unstable_by(f64::total_cmp);
        let centre = values[values.len() / 2];
        let stuck = stuck::values(&values);
        values.dedup();
        let was_float32 = values.iter().all(|&value| f64::from(value as f32) == value);
        let step = known_step.map(f64::abs).or_else(|| grid_step(&values)).unwrap_or(0.0);
        let exact = values.len() < LEVELS_OF_A_ROUNDED_SIGNAL;
        Self {
            centre,
            stuck,
            reach: if reach.is_normal() { reach } else { 1.0 },
            step: if exact { 0.0 } else { step },
            precision: if was_float32 && step == 0.0 {
                f64::from(f32::EPSILON)
            } else {
                4.0 * f64::EPSILON
            },
        }
    }
}

/// The spacing of increasing values, if they are scaled integers as a converter's are.
fn grid_step(values: &[f64]) -> Option<f64> {
    let gaps = values.windows(2).map(|pair| pair[1] - pair[0]);
    Grid::of_gaps(gaps, 16)
        .filter(|grid| grid.evidence > 2 * LEVELS_OF_A_ROUNDED_SIGNAL)
        .map(|grid| grid.step)
        .or_else(|| values.iter().all(|value| value.fract() == 0.0).then_some(1.0))
}
