//! Spelling a table's rows.

use std::io::Write;

use super::dialect::{Dialect, guarded};
use crate::Problem;

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Builds a table's text, a row at a time.
pub(super) struct Lines {
    dialect: Dialect,
    pub text: String,
    cells: usize,
}

impl Lines {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, text: String::new(), cells: 0 }
    }

    pub fn cell(&mut self, cell: &str) {
        self.dialect.push_cell(&mut self.text, self.cells, cell);
        self.cells += 1;
    }

    pub fn number(&mut self, value: f64) {
        self.dialect.push_number(&mut self.text, self.cells, value);
        self.cells += 1;
    }

    pub fn header(&mut self, names: &[String]) {
        if names.iter().any(|name| !name.is_ascii()) {
            self.text += BYTE_ORDER_MARK;
        }
        names.iter().for_each(|name| self.cell(&guarded(name)));
        self.end_row();
    }

    pub fn end_row(&mut self) {
        self.text.push('\n');
        self.cells = 0;
    }

    pub fn drain_into(&mut self, output: &mut impl Write) -> Result<(), Problem> {
        output.write_all(self.text.as_bytes())?;
        self.text.clear();
        self.cells = 0;
        Ok(())
    }
}
