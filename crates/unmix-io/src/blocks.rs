//! Walking through samples in bounded memory.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use unmix::{Samples, Threads, vectorised};

use crate::Problem;

/// Two to four megabytes: many calls' worth of work, yet small beside a processor's last cache.
const BLOCK_VALUES: usize = 1 << 18;

pub(crate) fn rows_per_block(channels: usize) -> usize {
    // A power of two, so that blocks line up with those of the steps that feed them.
    (BLOCK_VALUES / channels.max(1)).next_power_of_two()
}

/// Cuts `rows` at the multiples of `period`.
pub(crate) fn split(rows: Range<usize>, period: usize) -> impl Iterator<Item = Range<usize>> {
    (rows.start / period..rows.end.div_ceil(period))
        .map(move |i| (i * period).max(rows.start)..((i + 1) * period).min(rows.end))
        .filter(|part| !part.is_empty())
}

/// `work` of the first row and the values of each block within `rows`, in order.
pub(crate) fn map_blocks<T: Send>(
    samples: &dyn Samples,
    rows: Range<usize>,
    threads: &Threads,
    work: impl Fn(usize, ArrayView2<'_, f64>) -> Result<T, Problem> + Sync,
) -> Result<Vec<T>, Problem> {
    let channels = samples.size().1;
    let blocks = split(rows.clone(), rows_per_block(channels));
    threads.try_map(sharing_cost(rows.len(), channels), blocks, |rows| {
        let mut block = Array2::zeros((rows.len(), channels));
        samples.read(rows.start, block.view_mut())?;
        work(rows.start, block.view())
    })
}

/// Roughly the nanoseconds of work that other threads could take: that past the first block.
pub(crate) fn sharing_cost(rows: usize, channels: usize) -> usize {
    4 * channels * rows.saturating_sub(rows_per_block(channels))
}

/// The lowest and the highest of some values. A NaN among them makes it infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub fn of_channels(samples: &dyn Samples, threads: &Threads) -> Result<Vec<Self>, Problem> {
        let (rows, channels) = samples.size();
        let blocks = map_blocks(samples, 0..rows, threads, |_, block| Ok(Self::of_columns(block)))?;
        let whole = |c| blocks.iter().fold(Self::EMPTY, |whole, block| whole.joined(block[c]));
        Ok((0..channels).map(whole).collect())
    }

    pub fn of_columns(block: ArrayView2<'_, f64>) -> Vec<Self> {
        let (count, values) = (block.ncols(), block.as_standard_layout());
        let rows = values.as_slice().expect("the layout is standard").chunks_exact(count);
        let (mut lows, mut highs) = (vec![Self::EMPTY.low; count], vec![Self::EMPTY.high; count]);
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(row) {
                        *low = if value < *low { value } else { *low };
                        let value = if value.is_nan() { f64::INFINITY } else { value };
                        *high = if value > *high { value } else { *high };
                    }
                }
            },
        );
        lows.into_iter().zip(highs).map(|(low, high)| Self { low, high }).collect()
    }

    pub fn joined(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn peak(self) -> f64 {
        self.high.max(-self.low)
    }
}
