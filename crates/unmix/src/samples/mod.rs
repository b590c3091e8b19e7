//! Where samples come from: arrays in memory, files on disk, or a step applied to either.

use ndarray::{ArrayBase, ArrayViewMut2, Data, Ix2, s};

use crate::Result;

/// A table of (rows, channels) that is read a block at a time, so it need not fit in memory.
///
/// Every two-dimensional `ndarray` array of numbers is one, in any memory order.
pub trait Samples: Sync {
    /// The number of rows and of channels.
    fn size(&self) -> (usize, usize);

    /// Fills `block` with every channel of the rows from `first` on. Callers stay within bounds.
    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> Result<()>;

    /// The spacing of the values that `channel` can hold, where the source knows it.
    fn step(&self, _channel: usize) -> Option<f64> {
        None
    }

    /// The rows that do not follow the row before them in time, in increasing order.
    fn breaks(&self) -> Vec<usize> {
        Vec::new()
    }
}

/// A number that an array of samples can hold.
pub trait Sample: Copy + Into<f64> + Sync {}

impl<T: Copy + Into<f64> + Sync> Sample for T {}

impl<S: Data<Elem: Sample> + Sync> Samples for ArrayBase<S, Ix2> {
    fn size(&self) -> (usize, usize) {
        self.dim()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let rows = self.slice(s![first..first + block.nrows(), ..]);
        block.zip_mut_with(&rows, |to, &from| *to = from.into());
        Ok(())
    }
}
