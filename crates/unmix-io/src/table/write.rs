//! Writing a new table, and replacing cells in an old one.

use std::fs::File;
use std::io::{BufWriter, Write};

use ndarray::{Array2, ArrayView2, s};
use unmix::Samples;

use super::Table;
use super::dialect::{Dialect, guarded, is_formula};
use crate::blocks::{for_each_block, rows_per_block};
use crate::recording::{Description, Original};
use crate::{Destination, Kind, Problem, Result, Selection, Staged};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Builds a table's text, a row at a time.
struct Lines {
    dialect: Dialect,
    text: String,
    cells: usize,
    digits: String,
}

impl Lines {
    fn new(dialect: Dialect) -> Self {
        Self { dialect, text: String::new(), cells: 0, digits: String::new() }
    }

    fn cell(&mut self, cell: &str) {
        self.dialect.push_cell(&mut self.text, self.cells, cell);
        self.cells += 1;
    }

    fn number(&mut self, value: f64) {
        let mut digits = std::mem::take(&mut self.digits);
        digits.clear();
        self.dialect.mark.format(value, &mut digits);
        self.cell(&digits);
        self.digits = digits;
    }

    fn header(&mut self, names: &[String]) {
        if names.iter().any(|name| !name.is_ascii()) {
            self.text += BYTE_ORDER_MARK;
        }
        names.iter().for_each(|name| self.cell(&guarded(name)));
        self.end_row();
    }

    fn end_row(&mut self) {
        self.text.push('\n');
        self.cells = 0;
    }

    fn drain_into(&mut self, output: &mut impl Write) -> Result<(), Problem> {
        output.write_all(self.text.as_bytes())?;
        self.text.clear();
        self.cells = 0;
        Ok(())
    }
}

/// Writes a matrix as a table with every number exact: with commas in a `.csv` file, and with tabs
/// in any other.
///
/// `names` are the header, whose first cell stands above the rows' names, and then those names.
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
    for_each_block(samples, |first, block| {
        for (times, values) in
            times.read(first, block.nrows())?.rows().into_iter().zip(block.rows())
        {
            times.iter().chain(values).for_each(|&value| lines.number(value));
            lines.end_row();
        }
        lines.drain_into(file)
    })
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

/// Copies the text, and spells anew only the cells whose value changes.
pub(crate) fn replace(
    file: &mut File,
    table: &Table,
    selection: &Selection<'_>,
    replacements: &dyn Samples,
) -> Result<(), Problem> {
    let Table { text, dialect, shape, .. } = table;
    let mut output = BufWriter::with_capacity(1 << 16, file);
    let mut lines = Lines::new(*dialect);
    let mut copied = 0;
    if table.was_transcoded {
        lines.text += BYTE_ORDER_MARK;
    }
    if let Some(header) =
        shape.header.as_ref().filter(|_| shape.names.iter().any(|it| is_formula(it)))
    {
        lines.text += &text[..header.start];
        shape.names.iter().for_each(|name| lines.cell(&guarded(name)));
        copied = header.end;
    }
    lines.drain_into(&mut output)?;

    let mut column_of_cell = vec![None; shape.names.len()];
    for (column, &channel) in selection.indices().iter().enumerate() {
        column_of_cell[table.cells[channel]] = Some(column);
    }
    let (rows, channels) = replacements.size();
    let step = rows_per_block(channels).min(rows);
    let (mut block, mut index) = (Array2::zeros((step, channels)), 0);
    shape.for_each_sample(text, *dialect, |row| {
        if index % step == 0 {
            replacements.read(index, block.slice_mut(s![..step.min(rows - index), ..]))?;
        }
        let values = block.row(index % step);
        index += 1;
        let mut is_changed = false;
        for (c, cell) in row.cells.iter().enumerate() {
            let value = column_of_cell.get(c).copied().flatten().map(|column| values[column]);
            match value.filter(|&value| dialect.mark.parse(cell) != Some(value)) {
                Some(value) => {
                    lines.number(value);
                    is_changed = true;
                }
                None => lines.cell(cell),
            }
        }
        if !is_changed {
            return lines.drain_into(&mut std::io::sink());
        }
        output.write_all(&text.as_bytes()[copied..row.span.start])?;
        copied = row.span.end;
        lines.drain_into(&mut output)
    })?;
    output.write_all(&text.as_bytes()[copied..])?;
    Ok(output.flush()?)
}
