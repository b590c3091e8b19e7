//! Walking through samples in bounded memory.

use ndarray::{Array2, ArrayView2, s};
use unmix::Samples;

use crate::Problem;

/// Two to four megabytes: many calls' worth of work, yet small beside a processor's last cache.
const BLOCK_VALUES: usize = 1 << 18;

pub(crate) fn rows_per_block(channels: usize) -> usize {
    // A power of two, so that blocks line up with those of the steps that feed them.
    (BLOCK_VALUES / channels.max(1)).next_power_of_two()
}

/// Calls `visit` with each block's first row and its values, in order.
pub(crate) fn for_each_block(
    samples: &dyn Samples,
    mut visit: impl FnMut(usize, ArrayView2<'_, f64>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let (rows, channels) = samples.size();
    let step = rows_per_block(channels);
    let mut buffer = Array2::zeros((step.min(rows), channels));
    for first in (0..rows).step_by(step) {
        let mut block = buffer.slice_mut(s![..step.min(rows - first), ..]);
        samples.read(first, block.view_mut())?;
        visit(first, block.view())?;
    }
    Ok(())
}

/// The lowest and the highest of some values. A NaN among them makes it infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub low: f64,
    pub high: f64,
}

impl Extent {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub fn of_channels(samples: &dyn Samples) -> Result<Vec<Self>, Problem> {
        let mut extents = vec![Self::EMPTY; samples.size().1];
        for_each_block(samples, |_, block| {
            Self::stretch_each(&mut extents, block);
            Ok(())
        })?;
        Ok(extents)
    }

    pub fn stretch_each(extents: &mut [Self], block: ArrayView2<'_, f64>) {
        for row in block.rows() {
            for (extent, &value) in extents.iter_mut().zip(row) {
                if !(extent.low <= value && value <= extent.high) {
                    extent.low = extent.low.min(value);
                    extent.high =
                        extent.high.max(if value.is_nan() { f64::INFINITY } else { value });
                }
            }
        }
    }

    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn peak(self) -> f64 {
        self.high.max(-self.low)
    }
}
