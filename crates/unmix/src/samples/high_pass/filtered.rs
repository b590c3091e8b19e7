//! Filtered samples, computed as they are read.

use std::collections::BTreeMap;
use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, s};

use super::HighPass;
use super::state::{Carry, LANES, State};
use crate::compute::Section;
use crate::samples::{Stretches, check_finite};
use crate::{Result, Samples, Threads};

/// A run of rows, with the filter's state on entering it from each side.
struct Chunk {
    rows: Range<usize>,
    forwards: State,
    backwards: State,
}

/// Each stretch of some samples, filtered on its own. Other rows must not be read.
pub(crate) struct Filtered<'a> {
    samples: &'a dyn Samples,
    sections: [Section; 2],
    chunks: Vec<Chunk>,
}

impl<'a> Filtered<'a> {
    /// Keeps the filter's state at every `block` positions. Reads of whole blocks cost least.
    ///
    /// Each chunk is first filtered as if it stood alone. The filter is linear, so what its
    /// neighbours add to that follows from their states, with no second look at the samples.
    pub fn new(
        samples: &'a dyn Samples,
        stretches: &Stretches,
        filter: HighPass,
        block: usize,
        threads: &Threads,
    ) -> Result<Self> {
        let mut filtered = Self { samples, sections: filter.sections(), chunks: Vec::new() };
        let blocks = (0..stretches.len().div_ceil(block)).map(|it| stretches.block(it, block));
        let parts = blocks.flat_map(|positions| stretches.rows_at(positions));
        let cost = 2 * stretches.len() * samples.size().1;
        let (mut chunks, mut leaving): (Vec<_>, Vec<_>) =
            threads.try_map(cost, parts, |rows| filtered.alone(rows))?.into_iter().unzip();

        let starts_a_run = |chunk: &Chunk| {
            stretches.runs().binary_search_by_key(&chunk.rows.start, |run| run.start).is_ok()
        };
        let joined: Vec<_> = (1..chunks.len()).filter(|&it| !starts_a_run(&chunks[it])).collect();
        let mut carries = BTreeMap::new();
        for &index in &joined {
            let (chunk, entering) = (&mut chunks[index], leaving[index - 1][0].clone());
            let rows = chunk.rows.len();
            let carry = carries.entry(rows).or_insert_with(|| Carry::new(filtered.sections, rows));
            let missed = entering.less(&chunk.forwards);
            leaving[index][0].add_product(&carry.along, &missed);
            leaving[index][1].add_product(&carry.back, &missed);
            chunk.forwards = entering;
        }
        for &index in joined.iter().rev() {
            let (chunk, mut entering) = (&chunks[index], leaving[index][1].clone());
            entering.add_product(&carries[&chunk.rows.len()].along, &chunk.backwards);
            chunks[index - 1].backwards = entering;
        }
        filtered.chunks = chunks;
        Ok(filtered)
    }

    /// The chunk if it had no neighbours, and the states in which the two sweeps would leave it.
    fn alone(&self, rows: Range<usize>) -> Result<(Chunk, [State; 2])> {
        let mut values = self.unfiltered(&rows)?;
        check_finite(rows.start, &values)?;
        let forwards = State::settled(self.sections, &values.row(0).to_vec());
        let chunk = Chunk { rows, forwards, backwards: State::at_rest(values.ncols()) };
        let leaving = self.sweep(&chunk, &mut values);
        Ok((chunk, leaving))
    }

    /// Each row is padded to whole groups of channels.
    fn unfiltered(&self, rows: &Range<usize>) -> Result<Array2<f64>> {
        let channels = self.samples.size().1;
        let mut values = Array2::zeros((rows.len(), channels.next_multiple_of(LANES)));
        self.samples.read(rows.start, values.slice_mut(s![.., ..channels]))?;
        Ok(values)
    }

    fn sweep(&self, chunk: &Chunk, values: &mut Array2<f64>) -> [State; 2] {
        let (mut forwards, mut backwards) = (chunk.forwards.clone(), chunk.backwards.clone());
        forwards.sweep(&mut backwards, self.sections, values);
        [forwards, backwards]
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
            let mut values = self.unfiltered(&chunk.rows)?;
            self.sweep(chunk, &mut values);
            block.slice_mut(within(first)).assign(&values.slice(within(chunk.rows.start)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::WithBreaks;

    fn filter(samples: &dyn Samples, block: usize) -> Array2<f64> {
        let filtered = Filtered::new(
            samples,
            &Stretches::of(samples),
            HighPass::new(2.0, 100.0).unwrap(),
            block,
            &Threads::default(),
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

    #[test]
    fn chunks_join_as_if_they_were_one_even_at_the_lowest_cutoff() {
        let drift = |(row, channel): (usize, usize)| (row * row % (97 + channel) + row) as f64;
        let samples = Array2::from_shape_fn((20_000, 9), drift) + 1e5;
        let (rows, threads) = (Stretches::of(&samples), Threads::default());
        for cutoff in [1e-6, 1e-3, 0.4] {
            let filter = HighPass::new(cutoff, 1.0).unwrap();
            let [chunked, whole] = [300, 20_000].map(|block| {
                let filtered = Filtered::new(&samples, &rows, filter, block, &threads).unwrap();
                filtered.to_array(&threads).unwrap()
            });
            assert!((chunked - whole).iter().all(|error| error.abs() < 1e-3), "{cutoff}");
        }
    }
}
