//! The rows in use, as runs that are each continuous in time.

use std::ops::Range;

use ndarray::{ArrayViewMut2, Axis};

use super::Samples;
use crate::Result;

/// Ordered runs of rows. Laid end to end, their rows are numbered by *position*.
#[derive(Clone, Debug)]
pub(crate) struct Stretches {
    runs: Vec<Range<usize>>,
    /// The position of each run's first row, and then the number of rows.
    starts: Vec<usize>,
}

impl Stretches {
    /// Every row of `samples`, split at its breaks.
    pub fn of(samples: &dyn Samples) -> Self {
        let whole = Self::new(std::iter::once(0..samples.size().0).collect());
        whole.without(samples.breaks().into_iter().map(|row| row..row))
    }

    fn new(mut runs: Vec<Range<usize>>) -> Self {
        runs.retain(|run| !run.is_empty());
        let ends = runs.iter().scan(0, |end, run| {
            *end += run.len();
            Some(*end)
        });
        Self { starts: [0].into_iter().chain(ends).collect(), runs }
    }

    /// These runs less the `holes`, which may overlap. An empty hole splits a run.
    pub fn without(&self, holes: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut holes: Vec<_> = holes.into_iter().collect();
        holes.sort_unstable_by_key(|hole| hole.start);
        let mut holes = holes.into_iter().peekable();
        let (mut kept, mut resume) = (Vec::new(), 0);
        for run in &self.runs {
            resume = run.start.max(resume);
            while let Some(hole) = holes.next_if(|hole| hole.start < run.end) {
                kept.push(resume..hole.start);
                resume = resume.max(hole.start).max(hole.end);
            }
            kept.push(resume..run.end);
        }
        Self::new(kept)
    }

    pub fn runs(&self) -> &[Range<usize>] {
        &self.runs
    }

    /// The positions of each run.
    pub fn positions(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.windows(2).map(|ends| ends[0]..ends[1])
    }

    /// The number of rows in all runs.
    pub fn len(&self) -> usize {
        self.starts[self.runs.len()]
    }

    pub fn row_at(&self, position: usize) -> usize {
        let run = self.run_at(position);
        self.runs[run].start + position - self.starts[run]
    }

    /// The positions of block `index`, when all are cut into blocks of `size`.
    pub fn block(&self, index: usize, size: usize) -> Range<usize> {
        index * size..self.len().min((index + 1) * size)
    }

    /// The rows at `positions`, run by run.
    pub fn rows_at(&self, positions: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let runs = self.runs.iter().zip(&self.starts).skip(self.run_at(positions.start));
        runs.take_while(move |&(_, &start)| start < positions.end).map(move |(run, &start)| {
            run.start + positions.start.saturating_sub(start)
                ..run.end.min(run.start + positions.end - start)
        })
    }

    /// Fills `block` with the rows from position `first` on.
    pub fn read(
        &self,
        samples: &dyn Samples,
        first: usize,
        mut block: ArrayViewMut2<'_, f64>,
    ) -> Result<()> {
        for rows in self.rows_at(first..first + block.nrows()) {
            let (part, rest) = block.split_at(Axis(0), rows.len());
            samples.read(rows.start, part)?;
            block = rest;
        }
        Ok(())
    }

    fn run_at(&self, position: usize) -> usize {
        self.starts.partition_point(|&start| start <= position) - 1
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, s};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn reads_the_rows_outside_every_hole(holes in prop::collection::vec((0..60usize, 0..9usize), 0..8)) {
            let holes: Vec<_> = holes.into_iter().map(|(start, len)| start..start + len).collect();
            let samples = Array2::from_shape_fn((50, 1), |(row, _)| row as f64);
            let (early, late) = holes.split_at(holes.len() / 2);
            let stretches = Stretches::of(&samples).without(early.to_vec()).without(late.to_vec());
            let kept: Vec<_> = (0..50).filter(|row| !holes.iter().any(|hole| hole.contains(row))).collect();
            prop_assert_eq!(stretches.len(), kept.len());
            let mut read = Array2::zeros((kept.len(), 1));
            for index in 0..kept.len().div_ceil(7) {
                let positions = stretches.block(index, 7);
                stretches.read(&samples, positions.start, read.slice_mut(s![positions, ..])).unwrap();
            }
            for (position, &row) in kept.iter().enumerate() {
                prop_assert_eq!((read[(position, 0)], stretches.row_at(position)), (row as f64, row));
            }
        }
    }
}
