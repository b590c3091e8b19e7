//! Samples as a run of equal records, in which each channel has some consecutive numbers.
//!
//! That is EDF's layout. With one number a record it is also WAV's and a row-major array's, and
//! with one record it is a column-major array's.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::sync::Mutex;

use ndarray::{ArrayView2, ArrayViewMut2, s};
use positioned_io::{ReadAt, WriteAt};
use unmix::{Samples, Threads};

use super::encoding::Encoding;
use super::panel::{self, Panel};
use super::run::{Load, Spacing, Store};
use crate::Problem;
use crate::blocks::{Extent, map_blocks, split};

/// Small records are fetched this many bytes at a time, which stays in cache.
const TILE_BYTES: u64 = 1 << 15;
/// Larger records are never fetched whole.
const LARGEST_TILE_BYTES: u64 = 1 << 22;

/// Where the records are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub start: u64,
    pub records: usize,
    pub record_bytes: u64,
    pub encoding: Encoding,
}

/// Where a channel is within each record. Its values are `(stored + shift) * gain`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    pub offset: u64,
    pub per_record: usize,
    pub shift: f64,
    pub gain: f64,
}

impl Column {
    pub fn unscaled(offset: u64, per_record: usize) -> Self {
        // Adding negative zero changes no number, not even a zero's sign.
        Self { offset, per_record, shift: -0.0, gain: 1.0 }
    }
}

/// One or more columns with equally many numbers a record.
#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub layout: Layout,
    pub columns: Vec<Column>,
}

/// Consecutive bytes, fetched with one read, and the samples wanted from them.
struct Tile {
    bytes: Range<u64>,
    rows: Range<usize>,
    columns: Range<usize>,
}

impl Grid {
    /// Whole rows, one after another.
    pub fn interleaved(start: u64, (rows, channels): (usize, usize), encoding: Encoding) -> Self {
        let width = encoding.number.width();
        let record_bytes = channels as u64 * width;
        Self {
            layout: Layout { start, records: rows, record_bytes, encoding },
            columns: (0..channels as u64).map(|c| Column::unscaled(c * width, 1)).collect(),
        }
    }

    pub fn rescaled(mut self, shift: f64, gain: f64) -> Self {
        self.columns.iter_mut().for_each(|column| *column = Column { shift, gain, ..*column });
        self
    }

    pub fn per_record(&self) -> usize {
        self.columns[0].per_record
    }

    pub fn rows(&self) -> usize {
        self.layout.records * self.per_record()
    }

    pub fn end(&self) -> u64 {
        self.layout.start + self.layout.records as u64 * self.layout.record_bytes
    }

    pub fn read(
        &self,
        source: &impl ReadAt,
        first: usize,
        mut block: ArrayViewMut2<'_, f64>,
    ) -> io::Result<()> {
        let Encoding { number, big_endian } = self.layout.encoding;
        let is_flat = self.is_flat() && block.is_standard_layout();
        let (mut buffer, mut panel, spacing) = (Vec::new(), Panel::new(), self.spacing());
        for tile in self.tiles(first..first + block.nrows()) {
            tile.fetch(source, &mut buffer)?;
            if is_flat {
                let rows = block.slice_mut(s![tile.rows.start - first..tile.rows.end - first, ..]);
                let values = rows.into_slice().expect("whole rows are contiguous");
                let spacing = Spacing { stride: number.width() as usize, big_endian };
                number.run(Load { bytes: &buffer, spacing, column: self.columns[0], values });
                continue;
            }
            for (rows, columns) in self.panels(&tile) {
                for ((column, at), values) in
                    self.runs(&tile, rows.start, &columns).zip(&mut panel.0)
                {
                    let values = &mut values[..rows.len()];
                    number.run(Load { bytes: &buffer[at..], spacing, column, values });
                }
                panel.copy_to(block.slice_mut(s![rows.start - first..rows.end - first, columns]));
            }
        }
        Ok(())
    }

    /// Stores `samples` in `file`, leaving alone every number that already has its value, and
    /// every other byte. Values past the encoding's range are stored as its ends.
    ///
    /// Returns the extent of each column in which something changed.
    pub fn overwrite(
        &self,
        file: &mut File,
        samples: &dyn Samples,
        threads: &Threads,
    ) -> Result<Vec<Option<Extent>>, Problem> {
        if file.metadata()?.len() < self.end() {
            file.set_len(self.end())?;
        }
        let seams = Mutex::new(());
        let blocks = map_blocks(samples, 0..samples.size().0, threads, |first, block| {
            Ok((
                self.store(&mut file.try_clone()?, first, block, &seams)?,
                Extent::of_columns(block),
            ))
        })?;
        let change = |c: usize| {
            let whole = blocks.iter().fold(Extent::EMPTY, |whole, block| whole.joined(block.1[c]));
            blocks.iter().any(|block| block.0[c]).then_some(whole)
        };
        Ok((0..self.columns.len()).map(change).collect())
    }

    /// Stores the rows from `first` on, and tells for each column whether something changed.
    fn store(
        &self,
        file: &mut File,
        first: usize,
        block: ArrayView2<'_, f64>,
        seams: &Mutex<()>,
    ) -> io::Result<Vec<bool>> {
        let (number, spacing) = (self.layout.encoding.number, self.spacing());
        let (mut changes, mut buffer) = (vec![false; self.columns.len()], Vec::new());
        let mut panel = Panel::new();
        for tile in self.tiles(first..first + block.nrows()) {
            // Part of a record belongs to another block, which another thread may be storing.
            let is_seam =
                [tile.rows.start, tile.rows.end].map(|row| row % self.per_record()) != [0, 0];
            let _turn = is_seam.then(|| seams.lock());
            tile.fetch(file, &mut buffer)?;
            for (rows, columns) in self.panels(&tile) {
                panel.copy_from(
                    block.slice(s![rows.start - first..rows.end - first, columns.clone()]),
                );
                let runs = self.runs(&tile, rows.start, &columns).zip(&panel.0);
                for (((column, at), values), changed) in runs.zip(&mut changes[columns]) {
                    let (bytes, values) = (&mut buffer[at..], &values[..rows.len()]);
                    number.run(Store { bytes, spacing, column, values, changed });
                }
            }
            file.write_all_at(tile.bytes.start, &buffer)?;
        }
        Ok(changes)
    }

    /// Whether the file holds just these columns, as a row-major array on one scale.
    fn is_flat(&self) -> bool {
        let (width, first) = (self.layout.encoding.number.width(), self.columns[0]);
        self.layout.record_bytes == width * self.columns.len() as u64
            && (0..).zip(&self.columns).all(|(c, &it)| it == Column { offset: c * width, ..first })
    }

    /// Where a row's number is, for a column whose offset is zero.
    fn position(&self, row: usize) -> u64 {
        let (record, within) = (row / self.per_record(), row % self.per_record());
        self.layout.start
            + record as u64 * self.layout.record_bytes
            + within as u64 * self.layout.encoding.number.width()
    }

    fn spacing(&self) -> Spacing {
        let Layout { record_bytes, encoding, .. } = self.layout;
        let stride = if self.per_record() == 1 { record_bytes } else { encoding.number.width() };
        Spacing { stride: stride as usize, big_endian: encoding.big_endian }
    }

    fn tiles(&self, rows: Range<usize>) -> Vec<Tile> {
        let Layout { start, record_bytes, encoding, .. } = self.layout;
        let (per_record, columns) = (self.per_record(), 0..self.columns.len());
        let is_mostly_wanted = per_record <= 4 * rows.len() && record_bytes <= LARGEST_TILE_BYTES;
        if is_mostly_wanted || record_bytes <= TILE_BYTES {
            let records = (TILE_BYTES / record_bytes).max(1) as usize;
            let whole_records = |rows: Range<usize>| {
                let at = |record: usize| start + record as u64 * record_bytes;
                let bytes = at(rows.start / per_record)..at(rows.end.div_ceil(per_record));
                Tile { bytes, rows, columns: columns.clone() }
            };
            return split(rows, records * per_record).map(whole_records).collect();
        }
        let one_column = |rows: Range<usize>, c: usize| {
            let at = |row| self.position(row) + self.columns[c].offset;
            let bytes = at(rows.start)..at(rows.end - 1) + encoding.number.width();
            Tile { bytes, rows, columns: c..c + 1 }
        };
        split(rows, per_record)
            .flat_map(|rows| columns.clone().map(move |c| one_column(rows.clone(), c)))
            .collect()
    }

    /// The rows and columns of each panel of a tile. Within one, numbers are evenly spaced.
    fn panels(&self, tile: &Tile) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let period = if self.per_record() == 1 { usize::MAX } else { self.per_record() };
        let parts = split(tile.rows.clone(), period).flat_map(|rows| {
            rows.clone().step_by(panel::ROWS).map(move |row| row..rows.end.min(row + panel::ROWS))
        });
        parts.flat_map(|rows| {
            split(tile.columns.clone(), panel::COLUMNS).map(move |columns| (rows.clone(), columns))
        })
    }

    /// Each of the `columns`, and where in the tile its number for `row` is.
    fn runs(
        &self,
        tile: &Tile,
        row: usize,
        columns: &Range<usize>,
    ) -> impl Iterator<Item = (Column, usize)> + use<'_> {
        let (start, tile_start) = (self.position(row), tile.bytes.start);
        let run = move |column: &Column| (*column, (start + column.offset - tile_start) as usize);
        self.columns[columns.clone()].iter().map(run)
    }
}

impl Tile {
    fn fetch(&self, source: &impl ReadAt, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.resize((self.bytes.end - self.bytes.start) as usize, 0);
        source.read_exact_at(self.bytes.start, buffer)
    }
}
