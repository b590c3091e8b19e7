//! A zero-phase high-pass filter that can be read at any row, with no filtered copy in memory.

use std::f64::consts::PI;
use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, s};

use super::{Samples, Stretches, check_finite};
use crate::compute::{Delays, Group, Kernels, Section};
use crate::{Error, Result};

/// A fourth-order Butterworth high-pass, run forwards and backwards so that nothing is delayed.
///
/// ```
/// let drift_remover = unmix::HighPass::new(1.0, 250.0)?;
/// assert_eq!(drift_remover.cutoff(), 1.0);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HighPass {
    cutoff: f64,
    rate: f64,
}

impl HighPass {
    /// A filter that halves the amplitude at `cutoff`, for samples at `rate`. Both are in hertz.
    pub fn new(cutoff: f64, rate: f64) -> Result<Self> {
        let possible = rate > 0.0 && (1e-6..0.5).contains(&(cutoff / rate));
        if possible { Ok(Self { cutoff, rate }) } else { Err(Error::HighPass { cutoff, rate }) }
    }

    /// The cutoff frequency, in hertz.
    pub fn cutoff(&self) -> f64 {
        self.cutoff
    }

    /// The sampling rate, in hertz.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The bilinear transform of the analogue filter's two pairs of poles.
    fn sections(&self) -> [Section; 2] {
        let warped = (PI * self.cutoff / self.rate).tan();
        [1.0, 3.0].map(|pole| {
            let damping = 2.0 * (pole * PI / 8.0).cos() * warped;
            let gain = 1.0 / (1.0 + damping + warped * warped);
            Section {
                gain,
                feedback: [2.0 * (warped * warped - 1.0) * gain, 1.0 - 2.0 * damping * gain],
            }
        })
    }
}

const LANES: usize = size_of::<Group>() / size_of::<f64>();

/// The delays of each group of channels.
#[derive(Clone)]
struct State(Vec<Delays>);

impl State {
    /// As if the input had always been `row`, so that an offset starts no transient.
    fn settled(sections: &[Section; 2], row: &[f64]) -> Self {
        let gains = [[-sections[0].gain, sections[0].gain], [0.0; 2]];
        let settle = |values: &Group| gains.map(|of| of.map(|gain| values.map(|it| gain * it)));
        Self(row.as_chunks().0.iter().map(settle).collect())
    }

    fn filter<'a>(&mut self, sections: &[Section; 2], rows: impl Iterator<Item = &'a mut [f64]>) {
        Kernels::best().cascade(*sections, &mut self.0, rows);
    }
}

/// A run of rows, with the filter's state on entering it from each side.
struct Chunk {
    rows: Range<usize>,
    forwards: State,
    backwards: Option<State>,
}

/// Each stretch of some samples, filtered on its own. Other rows must not be read.
pub(crate) struct Filtered<'a> {
    samples: &'a dyn Samples,
    sections: [Section; 2],
    chunks: Vec<Chunk>,
}

impl<'a> Filtered<'a> {
    /// Sweeps the samples each way, and keeps the filter's state at every `block` positions.
    /// Reads of whole blocks cost least.
    pub fn new(
        samples: &'a dyn Samples,
        stretches: &Stretches,
        filter: HighPass,
        block: usize,
    ) -> Result<Self> {
        let width = samples.size().1.next_multiple_of(LANES);
        let mut filtered = Self { samples, sections: filter.sections(), chunks: Vec::new() };
        let starts_a_run =
            |row: usize| stretches.runs().binary_search_by_key(&row, |run| run.start).is_ok();
        let mut state = State(Vec::new());
        for index in 0..stretches.len().div_ceil(block) {
            for rows in stretches.rows_at(stretches.block(index, block)) {
                let mut values = filtered.unfiltered(&rows)?;
                if starts_a_run(rows.start) {
                    state = State::settled(&filtered.sections, &values[..width]);
                }
                filtered.chunks.push(Chunk { rows, forwards: state.clone(), backwards: None });
                state.filter(&filtered.sections, values.chunks_exact_mut(width));
            }
        }
        for index in (1..filtered.chunks.len()).rev() {
            if !starts_a_run(filtered.chunks[index].rows.start) {
                filtered.chunks[index - 1].backwards =
                    Some(filtered.filter(&filtered.chunks[index])?.1);
            }
        }
        Ok(filtered)
    }

    /// The rows end to end, each padded to whole groups of channels.
    fn unfiltered(&self, rows: &Range<usize>) -> Result<Vec<f64>> {
        let channels = self.samples.size().1;
        let mut values = Array2::zeros((rows.len(), channels.next_multiple_of(LANES)));
        self.samples.read(rows.start, values.slice_mut(s![.., ..channels]))?;
        check_finite(rows.start, &values)?;
        Ok(values.into_raw_vec_and_offset().0)
    }

    /// A chunk's filtered rows with their padding, and the state in which the backward sweep
    /// leaves it.
    fn filter(&self, chunk: &Chunk) -> Result<(Array2<f64>, State)> {
        let (mut values, groups) = (self.unfiltered(&chunk.rows)?, chunk.forwards.0.len());
        chunk.forwards.clone().filter(&self.sections, values.chunks_exact_mut(groups * LANES));
        let at_rest = || State(vec![Default::default(); groups]);
        let mut state = chunk.backwards.clone().unwrap_or_else(at_rest);
        state.filter(&self.sections, values.chunks_exact_mut(groups * LANES).rev());
        let values = Array2::from_shape_vec((chunk.rows.len(), groups * LANES), values);
        Ok((values.expect("the shape is the one that was read"), state))
    }
}

impl Samples for Filtered<'_> {
    fn size(&self) -> (usize, usize) {
        self.samples.size()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let (end, channels) = (first + block.nrows(), block.ncols());
        let from = self.chunks.partition_point(|chunk| chunk.rows.end <= first);
        for chunk in self.chunks[from..].iter().take_while(|chunk| chunk.rows.start < end) {
            let shared = chunk.rows.start.max(first)..chunk.rows.end.min(end);
            let within = |start: usize| s![shared.start - start..shared.end - start, ..channels];
            block
                .slice_mut(within(first))
                .assign(&self.filter(chunk)?.0.slice(within(chunk.rows.start)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Threads, WithBreaks};

    fn filter(samples: &dyn Samples, block: usize) -> Array2<f64> {
        let filtered = Filtered::new(
            samples,
            &Stretches::of(samples),
            HighPass::new(2.0, 100.0).unwrap(),
            block,
        );
        filtered.unwrap().to_array(&Threads::default()).unwrap()
    }

    #[test]
    fn a_sine_keeps_its_phase_and_takes_the_butterworth_gain() {
        let hertz = [0.5, 2.0, 3.0, 30.0];
        let sine =
            |(row, channel): (usize, usize)| (2.0 * PI * hertz[channel] * row as f64 / 100.0).sin();
        let output = filter(&(Array2::from_shape_fn((3000, 4), sine) + 5e4), 37);
        for ((row, channel), value) in output.indexed_iter().skip(4000).take(4000) {
            let gain =
                1.0 / (1.0 + ((PI * 0.02).tan() / (PI * hertz[channel] / 100.0).tan()).powi(8));
            assert!(
                (value - gain * sine((row, channel))).abs() < 1e-7,
                "row {row}, channel {channel}"
            );
        }
    }

    #[test]
    fn a_jump_at_a_break_leaves_no_trace() {
        let samples =
            Array2::from_shape_fn((500, 1), |(row, _)| if row < 123 { 7.0 } else { -900.0 });
        let output = filter(&WithBreaks { samples, breaks: vec![123] }, 50);
        assert!(output.iter().all(|value| value.abs() < 1e-9));
    }
}
