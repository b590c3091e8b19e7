//! The fitted rows, read a tile's worth at a time in units where nothing overflows or cancels.

use ndarray::{Array1, Array2, ArrayRef2, s};

use crate::compute::{Tile, batches, shift_and_scale};
use crate::samples::Stretches;
use crate::{Result, Samples, Threads};

pub(super) struct Blocks<'a> {
    pub samples: &'a dyn Samples,
    pub stretches: &'a Stretches,
    pub threads: &'a Threads,
    /// A block holds `(value - origin) * gain`.
    pub origin: Array1<f64>,
    pub gain: Array1<f64>,
}

impl Blocks<'_> {
    pub fn rows(&self) -> usize {
        self.stretches.len()
    }

    pub fn channels(&self) -> usize {
        self.origin.len()
    }

    /// What 1 in a block is in each channel's own units. It is 0 for a flat channel.
    pub fn units(&self) -> Array1<f64> {
        self.gain.mapv(|gain| if gain > 0.0 { gain.recip() } else { 0.0 })
    }

    /// `work` of each block, in order. It costs about `products` multiplications a value.
    pub fn map<T: Send>(
        &self,
        products: usize,
        work: impl Fn(&ArrayRef2<f64>) -> T + Sync,
    ) -> Result<Vec<T>> {
        let job = |buffer: &mut Array2<f64>, index| self.with_block(index, buffer, &work);
        self.threads
            .map_with_scratch(self.cost(products), 0..self.count(), || self.buffer(), job)
            .into_iter()
            .collect()
    }

    /// The mean over rows of what `add` adds to a matrix of this `shape`, block by block.
    pub fn mean(
        &self,
        shape: (usize, usize),
        add: impl Fn(&ArrayRef2<f64>, &mut Array2<f64>) + Sync,
    ) -> Result<Array2<f64>> {
        let len = shape.0 * shape.1;
        let sum_batch = |buffer: &mut Array2<f64>, mut batch: std::ops::Range<usize>| {
            let mut sum = Array2::zeros(shape);
            batch
                .try_for_each(|index| self.with_block(index, buffer, |block| add(block, &mut sum)))
                .map(|()| sum)
        };
        let jobs = batches(self.count(), len);
        let sums = self.threads.map_with_scratch(
            self.cost(len / self.channels()),
            jobs,
            || self.buffer(),
            sum_batch,
        );
        let total = sums
            .into_iter()
            .try_fold(Array2::zeros(shape), |total, sum| sum.map(|sum| total + sum))?;
        Ok(total / self.rows() as f64)
    }

    fn count(&self) -> usize {
        self.rows().div_ceil(Tile::LEN)
    }

    fn cost(&self, products: usize) -> usize {
        self.rows() * self.channels() * (2 + products / 32)
    }

    fn buffer(&self) -> Array2<f64> {
        Array2::zeros((Tile::LEN.min(self.rows()), self.channels()))
    }

    fn with_block<T>(
        &self,
        index: usize,
        buffer: &mut Array2<f64>,
        work: impl FnOnce(&ArrayRef2<f64>) -> T,
    ) -> Result<T> {
        let positions = self.stretches.block(index, Tile::LEN);
        let mut block = buffer.slice_mut(s![..positions.len(), ..]);
        self.stretches.read(self.samples, positions.start, block.view_mut())?;
        shift_and_scale(&mut block, &self.origin, &self.gain);
        Ok(work(&block))
    }
}
