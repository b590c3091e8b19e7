//! Samples as a run of equal records, in which each channel has some consecutive numbers.
//!
//! That is EDF's layout. With one number a record it is also WAV's and a row-major array's, and
//! with one record it is a column-major array's.

use std::fs::File;
use std::io;
use std::ops::Range;

use ndarray::{ArrayView1, ArrayViewMut1, ArrayViewMut2, s};
use positioned_io::{ReadAt, WriteAt};
use unmix::Samples;

use super::encoding::{Encoding, Loop};
use crate::Problem;
use crate::blocks::{Extent, for_each_block};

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
        let mut buffer = Vec::new();
        for tile in self.tiles(first..first + block.nrows()) {
            tile.fetch(source, &mut buffer)?;
            if is_flat {
                let rows = block.slice_mut(s![tile.rows.start - first..tile.rows.end - first, ..]);
                let values = rows.into_slice().expect("whole rows are contiguous").into();
                let (stride, column) = (number.width() as usize, self.columns[0]);
                number.run(Load { bytes: &buffer, stride, big_endian, column, values });
                continue;
            }
            for (c, rows, at) in self.runs(&tile) {
                let values = block.slice_mut(s![rows.start - first..rows.end - first, c]);
                let (stride, column) = (self.stride(), self.columns[c]);
                number.run(Load { bytes: &buffer[at..], stride, big_endian, column, values });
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
    ) -> Result<Vec<Option<Extent>>, Problem> {
        if file.metadata()?.len() < self.end() {
            file.set_len(self.end())?;
        }
        let Encoding { number, big_endian } = self.layout.encoding;
        let mut extents = vec![Extent::EMPTY; self.columns.len()];
        let mut changes = vec![false; self.columns.len()];
        let mut buffer = Vec::new();
        for_each_block(samples, |first, block| {
            Extent::stretch_each(&mut extents, block);
            for tile in self.tiles(first..first + block.nrows()) {
                tile.fetch(file, &mut buffer)?;
                for (c, rows, at) in self.runs(&tile) {
                    number.run(Store {
                        bytes: &mut buffer[at..],
                        stride: self.stride(),
                        big_endian,
                        column: self.columns[c],
                        values: block.slice(s![rows.start - first..rows.end - first, c]),
                        changed: &mut changes[c],
                    });
                }
                file.write_all_at(tile.bytes.start, &buffer)?;
            }
            Ok(())
        })?;
        Ok(changes.into_iter().zip(extents).map(|(changed, e)| changed.then_some(e)).collect())
    }

    /// Whether the file holds just these columns, as a row-major array on one scale.
    fn is_flat(&self) -> bool {
        let (width, first) = (self.layout.encoding.number.width(), self.columns[0]);
        self.layout.record_bytes == width * self.columns.len() as u64
            && (0..).zip(&self.columns).all(|(c, &it)| it == Column { offset: c * width, ..first })
    }

    fn position(&self, row: usize, column: usize) -> u64 {
        let (record, within) = (row / self.per_record(), row % self.per_record());
        self.layout.start
            + record as u64 * self.layout.record_bytes
            + self.columns[column].offset
            + within as u64 * self.layout.encoding.number.width()
    }

    fn stride(&self) -> usize {
        let Layout { record_bytes, encoding, .. } = self.layout;
        (if self.per_record() == 1 { record_bytes } else { encoding.number.width() }) as usize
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
        let one_column = |rows: Range<usize>, c| {
            let end = self.position(rows.end - 1, c) + encoding.number.width();
            Tile { bytes: self.position(rows.start, c)..end, rows, columns: c..c + 1 }
        };
        split(rows, per_record)
            .flat_map(|rows| columns.clone().map(move |c| one_column(rows.clone(), c)))
            .collect()
    }

    /// A tile's evenly spaced numbers: their column, their rows and where in the tile they start.
    fn runs(&self, tile: &Tile) -> impl Iterator<Item = (usize, Range<usize>, usize)> {
        let period = if self.per_record() == 1 { usize::MAX } else { self.per_record() };
        split(tile.rows.clone(), period).flat_map(move |rows| {
            tile.columns.clone().map(move |c| {
                (c, rows.clone(), (self.position(rows.start, c) - tile.bytes.start) as usize)
            })
        })
    }
}

impl Tile {
    fn fetch(&self, source: &impl ReadAt, buffer: &mut Vec<u8>) -> io::Result<()> {
        buffer.resize((self.bytes.end - self.bytes.start) as usize, 0);
        source.read_exact_at(self.bytes.start, buffer)
    }
}

/// Cuts `rows` at the multiples of `period`.
fn split(rows: Range<usize>, period: usize) -> impl Iterator<Item = Range<usize>> {
    (rows.start / period..rows.end.div_ceil(period))
        .map(move |i| (i * period).max(rows.start)..((i + 1) * period).min(rows.end))
        .filter(|part| !part.is_empty())
}

fn ordered<const N: usize>(mut bytes: [u8; N], big_endian: bool) -> [u8; N] {
    if big_endian {
        bytes.reverse();
    }
    bytes
}

struct Load<'a> {
    bytes: &'a [u8],
    stride: usize,
    big_endian: bool,
    column: Column,
    values: ArrayViewMut1<'a, f64>,
}

impl Loop for Load<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, _: impl Fn(f64) -> [u8; N]) {
        let Self { bytes, stride, big_endian, column: Column { shift, gain, .. }, mut values } =
            self;
        let value = |stored: &[u8; N]| (load(ordered(*stored, big_endian)) + shift) * gain;
        // With both sides contiguous the compiler uses vector instructions.
        if let Some(values) = values.as_slice_mut().filter(|_| stride == N) {
            values.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, from)| *to = value(from));
            return;
        }
        for i in 0..values.len() {
            values[i] = value(bytes[i * stride..].first_chunk().expect("the tile holds the run"));
        }
    }
}

struct Store<'a> {
    bytes: &'a mut [u8],
    stride: usize,
    big_endian: bool,
    column: Column,
    values: ArrayView1<'a, f64>,
    changed: &'a mut bool,
}

impl Loop for Store<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, store: impl Fn(f64) -> [u8; N]) {
        let Column { shift, gain, .. } = self.column;
        for i in 0..self.values.len() {
            let stored = self.bytes[i * self.stride..].first_chunk_mut();
            let stored = stored.expect("the tile holds the run");
            let old = (load(ordered(*stored, self.big_endian)) + shift) * gain;
            if old.to_bits() != self.values[i].to_bits() {
                *stored = ordered(store(self.values[i] / gain - shift), self.big_endian);
                *self.changed = true;
            }
        }
    }
}
