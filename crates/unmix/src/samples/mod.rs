//! Where samples come from: arrays in memory, files on disk, or a step applied to either.

mod high_pass;
mod stretches;

pub(crate) use high_pass::Filtered;
pub use high_pass::HighPass;
use ndarray::{Array2, ArrayBase, ArrayRef2, ArrayViewMut2, Axis, Data, Ix2, s};
pub(crate) use stretches::Stretches;

use crate::compute::{column_sums, copy_block, large_vec};
use crate::examples::example;
use crate::{Error, Result, Threads};

/// A table of (rows, channels) that is read a block at a time, so it need not fit in memory.
///
/// Every two-dimensional `ndarray` array of numbers is one, in any memory order.
///
/// ```
/// use ndarray::{ArrayViewMut2, array};
/// use unmix::Samples;
///
/// struct Ramp;
///
/// impl Samples for Ramp {
///     fn size(&self) -> (usize, usize) {
///         (3, 1)
///     }
///
///     fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
///         block.iter_mut().zip(first..).for_each(|(value, row)| *value = row as f64);
///         Ok(())
///     }
/// }
/// assert_eq!(Ramp.to_array(&Default::default())?, array![[0.0], [1.0], [2.0]]);
/// # Ok::<(), unmix::Error>(())
/// ```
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

    /// All the samples, in memory.
    fn to_array(&self, threads: &Threads) -> Result<Array2<f64>> {
        let zeros = large_vec(0.0, self.size().0 * self.size().1);
        let mut all = Array2::from_shape_vec(self.size(), zeros).expect("the sizes agree");
        let (cost, rows) = (3 * all.len(), rows_in_a_filtered_block(all.ncols()));
        let blocks = all.axis_chunks_iter_mut(Axis(0), rows).enumerate();
        threads.try_map(cost, blocks, |(index, block)| self.read(index * rows, block))?;
        Ok(all)
    }
}

/// Enough rows to make a read worth its while, and few enough to stay in cache.
pub(crate) fn rows_in_a_block(channels: usize) -> usize {
    ((1 << 15) / channels.max(1)).next_power_of_two().max(256)
}

/// A filtered signal is cheapest to read in blocks of this many rows, from a multiple of it.
pub(crate) fn rows_in_a_filtered_block(channels: usize) -> usize {
    rows_in_a_block(channels).max(1024)
}

/// Names the first value that is not finite, in a block that starts at row `first`.
pub(crate) fn check_finite(first: usize, block: &ArrayRef2<f64>) -> Result<()> {
    // Sums are vectorised, and are finite unless a value is not or they overflow.
    let sum = if block.is_standard_layout() { column_sums(block).sum() } else { block.sum() };
    if sum.is_finite() {
        return Ok(());
    }
    match block.indexed_iter().find(|(_, value)| !value.is_finite()) {
        Some(((row, channel), &value)) => {
            Err(Error::NotFinite { row: first + row, channel, value })
        }
        None => Ok(()),
    }
}

/// A number that an array of samples can hold.
///
/// ```
/// use unmix::Samples;
///
/// assert_eq!(ndarray::array![[7u8]].to_array(&Default::default())?[(0, 0)], 7.0);
/// # Ok::<(), unmix::Error>(())
/// ```
pub trait Sample: Copy + Into<f64> + Sync {}

impl<T: Copy + Into<f64> + Sync> Sample for T {}

impl<S: Data<Elem: Sample> + Sync> Samples for ArrayBase<S, Ix2> {
    fn size(&self) -> (usize, usize) {
        self.dim()
    }

    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> Result<()> {
        copy_block(self.slice(s![first..first + block.nrows(), ..]), block);
        Ok(())
    }
}

/// Samples together with the rows at which time jumps: the gaps of a recording, or the seams
/// between epochs. No filter runs across them.
///
/// ```
#[doc = example!(recording)]
/// let epochs = unmix::WithBreaks { samples: recording, breaks: vec![1200] };
/// assert_eq!(ica.fit(&epochs)?.fitted_rows, [0..1200, 1200..2000]);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct WithBreaks<S> {
    /// All the rows, end to end.
    pub samples: S,
    /// The first row after each jump, in increasing order.
    pub breaks: Vec<usize>,
}

impl<S: Samples> Samples for WithBreaks<S> {
    fn size(&self) -> (usize, usize) {
        self.samples.size()
    }

    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> Result<()> {
        self.samples.read(first, block)
    }

    fn step(&self, channel: usize) -> Option<f64> {
        self.samples.step(channel)
    }

    fn breaks(&self) -> Vec<usize> {
        self.breaks.clone()
    }
}
