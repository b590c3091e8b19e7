//! A recording whose other rows are blank.

use std::ops::Range;

use ndarray::{ArrayViewMut2, s};

use super::{overlap, within};
use crate::samples::Stretches;
use crate::{Result, Samples};

/// Some rows of a recording, in their places, with zeros between them and a break at each edge.
///
/// The other rows are never read, so they may hold NaN, and no filter carries them into the rest.
///
/// ```
/// use ndarray::array;
/// use unmix::{OnlyRows, Samples};
///
/// let recording = array![[1.0], [f64::NAN], [3.0]];
/// let kept = OnlyRows::new(&recording, &[0..1, 2..3]);
/// assert_eq!(kept.to_array(&Default::default())?, array![[1.0], [0.0], [3.0]]);
/// assert_eq!(kept.breaks(), [1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OnlyRows<'a> {
    recording: &'a dyn Samples,
    kept: Stretches,
}

impl<'a> OnlyRows<'a> {
    /// Keeps these `rows`.
    pub fn new(recording: &'a dyn Samples, rows: &[Range<usize>]) -> Self {
        Self { recording, kept: within(recording, rows) }
    }
}

impl Samples for OnlyRows<'_> {
    fn size(&self) -> (usize, usize) {
        self.recording.size()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let mut filled = 0;
        for rows in overlap(&self.kept, first..first + block.nrows()) {
            block.slice_mut(s![filled..rows.start - first, ..]).fill(0.0);
            filled = rows.end - first;
            self.recording.read(rows.start, block.slice_mut(s![rows.start - first..filled, ..]))?;
        }
        block.slice_mut(s![filled.., ..]).fill(0.0);
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        let edges = self.kept.runs().iter().flat_map(|run| [run.start, run.end]);
        let mut breaks: Vec<_> = edges.filter(|row| (1..self.size().0).contains(row)).collect();
        breaks.dedup();
        breaks
    }
}
