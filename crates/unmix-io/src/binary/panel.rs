//! A few columns of a block with each one's values side by side, as they are converted fastest.

use ndarray::{ArrayView2, ArrayViewMut2, aview2};
use unmix::Samples;

/// A row of a panel fills a cache line, and the whole stays in the first cache.
pub(super) const COLUMNS: usize = 8;
pub(super) const ROWS: usize = 250;

pub(super) struct Panel(pub [[f64; ROWS]; COLUMNS]);

impl Panel {
    pub fn new() -> Self {
        Self([[0.0; ROWS]; COLUMNS])
    }

    pub fn copy_to(&self, part: ArrayViewMut2<'_, f64>) {
        let columns = aview2(&self.0[..part.ncols()]).reversed_axes();
        columns.read(0, part).expect("an array is read without fail");
    }

    pub fn copy_from(&mut self, part: ArrayView2<'_, f64>) {
        let rows = part.nrows();
        if part.ncols() < COLUMNS || part.strides()[1] != 1 {
            for (column, values) in part.columns().into_iter().zip(&mut self.0) {
                column.assign_to(&mut values[..rows]);
            }
            return;
        }
        for (row, at) in part.outer_iter().zip(0..ROWS) {
            let values = &row.to_slice().expect("its stride is 1")[..COLUMNS];
            self.0.iter_mut().zip(values).for_each(|(column, &value)| column[at] = value);
        }
    }
}
