//! Some channels of a recording, as samples.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, Axis, ShapeBuilder};
use unmix::Samples;

use super::{Channel, Recording};
use crate::binary::Grid;
use crate::blocks::rows_per_block;
use crate::{Problem, Result};

/// Channels of a [`Recording`] that share a rate, in the file's physical units.
///
/// It is a [`Samples`] that reads only the rows it is asked for.
pub struct Selection<'a> {
    recording: &'a Recording,
    indices: Vec<usize>,
    pub(crate) grid: Grid,
}

impl<'a> Selection<'a> {
    pub(super) fn new(recording: &'a Recording, indices: &[usize]) -> Result<Self, Problem> {
        let channels: Vec<&Channel> = indices.iter().map(|&c| &recording.channels()[c]).collect();
        let first = channels.first().ok_or(Problem::NoSignals)?;
        let flaws = channels.iter().filter_map(|it| Some((it.flaw.clone()?, it.name.clone())));
        if let Some(((line, text), column)) = flaws.min_by_key(|((line, _), _)| *line) {
            return Err(Problem::NotANumber { line, column, text });
        }
        let per_record = first.column.per_record;
        if let Some(other) = channels.iter().find(|it| it.column.per_record != per_record) {
            return Err(Problem::MixedRates(first.name.clone(), other.name.clone()));
        }
        let columns = channels.iter().map(|channel| channel.column).collect();
        let grid = Grid { layout: recording.contents.layout, columns };
        Ok(Self { recording, indices: indices.to_vec(), grid })
    }

    /// The recording that the channels belong to.
    pub fn recording(&self) -> &'a Recording {
        self.recording
    }

    /// Each channel's place in [`Recording::channels`].
    pub fn indices(&self) -> &[usize] {
        &self.indices
    }

    /// The channels, in the order of the columns.
    pub fn channels(&self) -> impl ExactSizeIterator<Item = &'a Channel> {
        self.indices.iter().map(|&c| &self.recording.channels()[c])
    }

    /// The channels' names.
    pub fn names(&self) -> Vec<String> {
        self.channels().map(|channel| channel.name.clone()).collect()
    }

    /// The recording's other channels.
    pub fn others(&self) -> Vec<&'a Channel> {
        let mut others: Vec<_> = self.recording.channels().iter().map(Some).collect();
        self.indices.iter().for_each(|&c| others[c] = None);
        others.into_iter().flatten().collect()
    }

    /// Samples per second, where known.
    pub fn rate(&self) -> Option<f64> {
        self.channels().next()?.rate
    }

    /// The row nearest to a time in seconds from the first sample, or the number of rows for a
    /// time past the end. Gaps count as time.
    pub fn row_at(&self, seconds: f64) -> Result<usize> {
        let rate = self.rate().ok_or_else(|| Problem::NeedsRate.in_file(self.recording.path()))?;
        let row = self.recording.contents.timeline.row_at(seconds, self.grid.per_record(), rate);
        Ok(row.min(self.grid.rows()))
    }

    /// The rows under annotations that start with `BAD`, in any letter case. They may overlap.
    pub fn bad_rows(&self) -> Vec<Range<usize>> {
        let is_bad = |text: &str| text.get(..3).is_some_and(|it| it.eq_ignore_ascii_case("bad"));
        let annotations = self.recording.annotations().iter().filter(|it| is_bad(&it.text));
        annotations
            .filter_map(|it| {
                Some(self.row_at(it.onset).ok()?..self.row_at(it.onset + it.duration?).ok()?)
            })
            .filter(|rows| !rows.is_empty())
            .collect()
    }

    /// Every sample, as (rows, channels), in the memory order that is nearest to the file's.
    pub fn load(&self) -> Result<Array2<f64>> {
        let mut array = Array2::zeros(self.size().set_f(self.grid.per_record() > 1));
        let step = rows_per_block(self.indices.len());
        for (i, block) in array.axis_chunks_iter_mut(Axis(0), step).enumerate() {
            self.fill(i * step, block)?;
        }
        Ok(array)
    }

    fn fill(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let read = self.grid.read(&self.recording.contents.bytes, first, block);
        read.map_err(|error| Problem::Io(error).in_file(self.recording.path()))
    }
}

impl Samples for Selection<'_> {
    fn size(&self) -> (usize, usize) {
        (self.grid.rows(), self.indices.len())
    }

    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
        self.fill(first, block).map_err(|error| unmix::Error::Read(error.into()))
    }

    fn step(&self, channel: usize) -> Option<f64> {
        self.recording.channels()[self.indices[channel]].step
    }

    fn breaks(&self) -> Vec<usize> {
        let after_gaps = self.recording.contents.timeline.segments.iter().skip(1);
        after_gaps.map(|segment| segment.first_record * self.grid.per_record()).collect()
    }
}
