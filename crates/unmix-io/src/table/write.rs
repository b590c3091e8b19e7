//! Writing a new table.

use std::fs::File;

use ndarray::{Array2, ArrayView2};
use unmix::Samples;

use super::dialect::{Dialect, guarded};
use super::lines::Lines;
use crate::blocks::{map_blocks, rows_per_block, split};
use crate::recording::{Description, Original};
use crate::{Destination, Kind, Problem, Result, Selection, Staged};

/// The text of this many blocks is spelled at once, and then written in order.
const BLOCKS_HELD: usize = 8;

/// Writes a matrix as a table with every number exact: with commas in a `.csv` file, and with tabs
/// in any other.
///
/// `names` are the header, whose first cell stands above the rows' names, and then those names.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("mean.csv");
/// let destination = unmix_io::Destination::new(&path, false, &[])?;
/// let (header, rows) = (["channel".into(), "mean".into()], ["Fz".into()]);
/// let matrix = ndarray::array![[0.1]];
/// unmix_io::write_matrix(matrix.view(), Some((&header, &rows)), &destination)?.commit()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "channel,mean\nFz,0.1\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_matrix(
    matrix: ArrayView2<'_, f64>,
    names: Option<(&[String], &[String])>,
    destination: &Destination,
) -> Result<Staged> {
    let mut lines = Lines::new(Dialect::of_output(destination.path()));
    let (header, row_names) = names.unzip();
    header.inspect(|header| lines.header(header));
    for (i, row) in matrix.rows().into_iter().enumerate() {
        row_names.inspect(|names| lines.cell(&guarded(&names[i])));
        row.iter().for_each(|&value| lines.number(value));
        lines.end_row();
    }
    destination.write(lines.text.as_bytes())
}

/// A table made from a table takes after it, so that what read the one reads the other.
pub(crate) fn write(
    file: &mut File,
    description: &Description<'_>,
    samples: &dyn Samples,
) -> Result<(), Problem> {
    let model =
        description.origin.map(Selection::recording).and_then(|it| match &it.contents.original {
            Original::Table(table) if table.suits(it.path(), description.path) => Some(table),
            _ => None,
        });
    let dialect = model.map_or(Dialect::of_output(description.path), |table| table.dialect);
    let times = Times::of(description);
    let mut lines = Lines::new(dialect);
    let has_header = description.names.is_some() || !times.names().is_empty();
    if model.map_or(has_header, |table| table.shape.header.is_some()) {
        let names = (0..samples.size().1).map(|c| description.name(c));
        lines.header(&times.names().into_iter().chain(names).collect::<Vec<_>>());
    }
    lines.drain_into(file)?;
    let spell = |first: usize, block: ArrayView2<'_, f64>| {
        let mut lines = Lines::new(dialect);
        for (times, values) in times.read(first, block.nrows())?.outer_iter().zip(block.rows()) {
            times.iter().chain(values).for_each(|&value| lines.number(value));
            lines.end_row();
        }
        Ok(lines)
    };
    let (rows, channels) = samples.size();
    for rows in split(0..rows, BLOCKS_HELD * rows_per_block(channels)) {
        let spelled = map_blocks(samples, rows, description.threads, spell)?;
        spelled.into_iter().try_for_each(|mut lines| lines.drain_into(file))?;
    }
    Ok(())
}

/// The columns that come before a new table's samples.
enum Times<'a> {
    Copied(Selection<'a>),
    Counted { rate: f64, origin: Option<&'a Selection<'a>> },
    Unknown,
}

impl<'a> Times<'a> {
    fn of(&Description { rate, origin, .. }: &Description<'a>) -> Self {
        let copied = origin
            .map(Selection::recording)
            .and_then(|recording| recording.select(&recording.of_kinds(&[Kind::Time])).ok());
        let counted = rate.map(|rate| Self::Counted { rate, origin });
        copied.map(Self::Copied).or(counted).unwrap_or(Self::Unknown)
    }

    fn names(&self) -> Vec<String> {
        match self {
            Self::Copied(columns) => columns.names(),
            Self::Counted { .. } => vec!["time (s)".into()],
            Self::Unknown => Vec::new(),
        }
    }

    fn read(&self, first: usize, rows: usize) -> Result<Array2<f64>, Problem> {
        let mut block = Array2::zeros((rows, self.names().len()));
        match *self {
            Self::Copied(ref columns) => columns.read(first, block.view_mut())?,
            Self::Counted { rate, origin } => {
                let time_of = |row: usize| match origin {
                    Some(it) => {
                        it.recording().contents.timeline.time_of(row, it.grid.per_record(), rate)
                    }
                    None => row as f64 / rate,
                };
                block.iter_mut().zip(first..).for_each(|(time, row)| *time = time_of(row));
            }
            Self::Unknown => {}
        }
        Ok(block)
    }
}
