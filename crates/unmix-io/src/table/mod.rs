//! Tables of text, as people and their programs save them.
//!
//! A general CSV sniffer has to guess from punctuation. Here most cells must be numbers, and that
//! settles the separator, the decimal mark and where the header ends.

mod body;
mod dialect;
mod lines;
mod number;
mod plain;
mod read;
mod replace;
mod shape;
mod time;
mod write;

use std::path::Path;

use dialect::Dialect;
pub(crate) use read::read;
pub(crate) use replace::replace;
use shape::Shape;
pub(crate) use write::write;
pub use write::write_matrix;

/// A table's file, and what was worked out about its text.
pub(crate) struct Table {
    file: Vec<u8>,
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
