//! Tables of text, as people and their programs save them.
//!
//! A general CSV sniffer has to guess from punctuation. Here most cells must be numbers, and that
//! settles the separator, the decimal mark and where the header ends.

mod dialect;
mod number;
mod plain;
mod read;
mod shape;
mod time;
mod write;

use std::path::Path;

use dialect::Dialect;
pub(crate) use read::read;
use shape::Shape;
pub use write::write_matrix;
pub(crate) use write::{replace, write};

/// A table's text, and what was worked out about it.
pub(crate) struct Table {
    text: String,
    /// Whether the file was anything but plain UTF-8. Spreadsheets then need a byte-order mark.
    was_transcoded: bool,
    dialect: Dialect,
    shape: Shape,
    /// The cell of a row that each channel is in.
    cells: Vec<usize>,
}

impl Table {
    /// Whether a file called `output` may keep this table's separator.
    pub fn suits(&self, input: &Path, output: &Path) -> bool {
        let extension = |path: &Path| path.extension().map(|it| it.to_ascii_lowercase());
        extension(input) == extension(output)
            || Dialect::of_output(output).separator == self.dialect.separator
    }
}
