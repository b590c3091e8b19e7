//! Some channels of a recording, as samples.

use std::collections::BTreeSet;
use std::fs::File;
use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, Axis, ShapeBuilder};
use unmix::{Samples, Threads, large_vec};

use super::{Channel, Recording};
use crate::binary::Grid;
use crate::blocks::{Extent, rows_per_block, sharing_cost};
use crate::{Problem, Result};

/// Channels of a [`Recording`] that share a rate, in the file's physical units.
///
/// It is a [`Samples`] that reads only the rows it is asked for.
///
/// ```
/// use unmix::Samples;
///
/// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// let selection = recording.select(&[2])?;
/// assert_eq!((selection.size(), selection.rate()), ((2, 1), Some(2.0)));
/// assert!(selection.names() == ["Cz"] && selection.indices() == [2]);
/// assert!(selection.others().iter().map(|it| &it.name).eq(["time", "Fz"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// let selection = recording.select(&[1])?;
    /// assert_eq!((selection.row_at(0.4)?, selection.row_at(60.0)?), (1, 2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn row_at(&self, seconds: f64) -> Result<usize> {
        let rate = self.rate().ok_or_else(|| Problem::NeedsRate.in_file(self.recording.path()))?;
        let row = self.recording.contents.timeline.row_at(seconds, self.grid.per_record(), rate);
        Ok(row.min(self.grid.rows()))
    }

    /// The rows under annotations that start with `BAD`, in any letter case. They may overlap.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("short.edf");
    /// let destination = unmix_io::Destination::new(&path, false, &[])?;
    /// let (samples, names) = (ndarray::Array2::<f64>::zeros((101, 1)), ["Fz".into()]);
    /// unmix_io::write_recording(&samples, &names, "uV", Some(256.0), &destination)?.commit()?;
    ///
    /// // The samples fill no whole record, so the rest of it is marked as bad.
    /// let recording = unmix_io::Recording::open(&path)?;
    /// assert_eq!(recording.select(&[0])?.bad_rows(), [101..256]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bad_rows(&self) -> Vec<Range<usize>> {
        let bad = self.recording.annotations().iter().filter(|it| it.starts_with("bad"));
        bad.filter_map(|it| {
            Some(self.row_at(it.onset).ok()?..self.row_at(it.onset + it.duration?).ok()?)
        })
        .filter(|rows| !rows.is_empty())
        .collect()
    }

    /// Every sample, as (rows, channels), in the memory order that is nearest to the file's.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!(recording.select(&[1])?.load()?, ndarray::array![[1.0], [3.0]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&self) -> Result<Array2<f64>> {
        let (shape, zeros) = (self.size(), large_vec(0.0, self.size().0 * self.size().1));
        let array = Array2::from_shape_vec(shape.set_f(self.grid.per_record() > 1), zeros);
        let mut array = array.expect("the sizes agree");
        self.load_into(0, array.view_mut()).map(|()| array)
    }

    /// Fills an `array` of (rows, channels) with the rows from `first` on, on several threads.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// let mut second_row = ndarray::array![[0.0, 0.0]];
    /// recording.select(&[1, 2])?.load_into(1, second_row.view_mut())?;
    /// assert_eq!(second_row, ndarray::array![[3.0, 4.0]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_into(&self, first: usize, mut array: ArrayViewMut2<'_, f64>) -> Result<()> {
        let (step, cost) =
            (rows_per_block(array.ncols()), sharing_cost(array.nrows(), array.ncols()));
        let blocks = array.axis_chunks_iter_mut(Axis(0), step).zip((first..).step_by(step));
        self.threads().try_map(cost, blocks, |(block, first)| self.fill(first, block)).map(drop)
    }

    pub(crate) fn threads(&self) -> &'a Threads {
        &self.recording.threads
    }

    /// Stores new values for these channels in a copy of their file. See [`Grid::overwrite`].
    pub(crate) fn copy_with(
        &self,
        replacements: &dyn Samples,
        file: &mut File,
    ) -> Result<Vec<Option<Extent>>, Problem> {
        self.recording.contents.bytes.copy_to(file)?;
        self.grid.overwrite(file, replacements, self.threads())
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
        let timeline = &self.recording.contents.timeline;
        let after_gaps =
            timeline.segments.iter().map(|it| it.first_record * self.grid.per_record());
        let seams = timeline.annotations.iter().filter(|it| it.is_seam());
        let rows = after_gaps.chain(seams.filter_map(|it| self.row_at(it.onset).ok()));
        Vec::from_iter(BTreeSet::from_iter(rows.filter(|row| (1..self.grid.rows()).contains(row))))
    }
}
