//! The block of samples on which the kernels work.

use std::ops::Range;

use aligned_vec::{AVec, ConstAlign};
use ndarray::{ArrayRef2, ArrayView2, ArrayViewMut2, ShapeBuilder};

use super::Kernels;

/// A cache-sized block of float32 signals, one row a signal.
///
/// Rows start on cache lines and are padded with zeros, so kernels need no scalar tail.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    values: AVec<f32, ConstAlign<64>>,
    rows: usize,
    len: usize,
}

impl Tile {
    /// Rows are padded to a multiple of this: the four widest vectors of one kernel step.
    pub const STRIP: usize = 64;
    /// The length of a full tile. An odd number of strips spreads the rows over the cache's sets.
    pub const LEN: usize = 7 * Self::STRIP;

    pub fn zeros(rows: usize, len: usize) -> Self {
        let mut tile = Self { values: AVec::new(0), rows: 0, len: 0 };
        tile.reshape(rows, len);
        tile
    }

    /// Reuses the storage for another shape. The caller overwrites every value, padding included.
    pub fn reshape(&mut self, rows: usize, len: usize) {
        (self.rows, self.len) = (rows, len);
        let needed = rows * self.stride();
        if needed > self.values.len() {
            self.values.resize(needed, 0.0);
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of samples in a row.
    pub fn len(&self) -> usize {
        self.len
    }

    /// The length of a row with its padding.
    pub fn stride(&self) -> usize {
        self.len.max(1).next_multiple_of(Self::STRIP)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.padded(row..row + 1)[..self.len]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let len = self.len;
        &mut self.padded_mut(row..row + 1)[..len]
    }

    /// `matrix · self`
    pub fn mixed(&self, matrix: &ArrayRef2<f64>) -> Self {
        let mut mixed = Self::default();
        Kernels::best().mix(&Kernels::weights(matrix), self, &mut mixed);
        mixed
    }

    /// The sum of squares over the rows, at each sample.
    pub fn powers(&self) -> Vec<f32> {
        let mut powers = vec![0.0; self.len];
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                for row in 0..self.rows {
                    powers
                        .iter_mut()
                        .zip(self.row(row))
                        .for_each(|(sum, value)| *sum += value * value);
                }
            },
        );
        powers
    }

    /// The signals as (rows, samples).
    pub fn view(&self) -> ArrayView2<'_, f32> {
        let shape = (self.rows, self.len).strides((self.stride(), 1));
        ArrayView2::from_shape(shape, &self.values).expect("the storage holds every row")
    }

    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f32> {
        let shape = (self.rows, self.len).strides((self.stride(), 1));
        ArrayViewMut2::from_shape(shape, &mut self.values).expect("the storage holds every row")
    }

    pub(super) fn padded(&self, rows: Range<usize>) -> &[f32] {
        &self.values[rows.start * self.stride()..rows.end * self.stride()]
    }

    pub(super) fn padded_mut(&mut self, rows: Range<usize>) -> &mut [f32] {
        let stride = self.stride();
        &mut self.values[rows.start * stride..rows.end * stride]
    }
}

impl Default for Tile {
    fn default() -> Self {
        Self::zeros(0, 0)
    }
}

impl From<&ArrayRef2<f64>> for Tile {
    fn from(signals: &ArrayRef2<f64>) -> Self {
        let mut tile = Self::zeros(signals.nrows(), signals.ncols());
        let signals = signals.as_standard_layout();
        let rows = signals.as_slice().expect("it is row-major").chunks_exact(tile.len.max(1));
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                for (row, doubles) in rows.enumerate() {
                    let pairs = tile.row_mut(row).iter_mut().zip(doubles);
                    pairs.for_each(|(single, &double)| *single = double as f32);
                }
            },
        );
        tile
    }
}
