//! Which rows of a table are its title, header and body, and which columns hold numbers.

use std::ops::{ControlFlow, Range};

use super::dialect::{Dialect, Row, at_line, unguarded};
use super::number::is_number;
use super::time::names_time;
use crate::recording::volts;
use crate::{Problem, limits};

pub(super) struct Shape {
    /// Where the header is in the text.
    pub header: Option<Range<usize>>,
    /// Each cell's name and unit, which may be empty.
    pub names: Vec<String>,
    pub units: Vec<String>,
    /// The cells that hold numbers.
    pub numeric: Vec<usize>,
    /// Where the first row of numbers is in the text.
    pub start: usize,
}

impl Shape {
    pub fn of(sample: &[Row<String>]) -> Result<Self, Problem> {
        let with_numbers: Vec<_> = sample.iter().filter(|row| row.has_numbers()).collect();
        let later = &with_numbers[with_numbers.len() / 2..];
        let widest = later.iter().map(|row| row.width()).max().ok_or_else(no_table)?;
        limits::CHANNELS.check(widest as u64)?;
        let counts = numbers_by_column(later.iter().copied(), widest);
        let usual: Vec<usize> = (0..widest).filter(|&c| 2 * counts[c] >= later.len()).collect();

        let first = sample.iter().position(|row| is_body(row, &usual)).ok_or(Problem::NoSignals)?;
        // Under a row of names, `0,1,2` is the first sample and no second header.
        let is_named =
            sample[..first].last().is_some_and(|row| names(row, &usual, widest, false).is_some());
        let is_sample = is_named && is_number(sample[first].cell(0));
        let first = first + usize::from(!is_sample && is_numbered_header(&sample[first..]));
        let (above, body) = sample.split_at(first);
        let mut widths: Vec<usize> = body.iter().map(|row| row.cells.len()).collect();
        widths.sort_unstable();
        let width = widths[widths.len() / 2];
        limits::CHANNELS.check(width as u64)?;
        let counts = numbers_by_column(body.iter().filter(|row| !row.is_comment()), width);
        let numeric: Vec<usize> = (0..width).filter(|&c| counts[c] > 0).collect();
        if numeric.is_empty() {
            return Err(Problem::NoSignals);
        }

        let has_row_names = numeric[0] > 0 || body[0].cell(0) == "1";
        let mut headers = above
            .iter()
            .rev()
            .filter_map(|row| Some((row, names(row, &usual, width, has_row_names)?)));
        let mut header = headers.next();
        let mut units = Vec::new();
        if header.as_ref().is_some_and(|(_, cells)| {
            usual.iter().all(|&c| cells.get(c).is_none_or(|it| is_unit(it)))
        }) && let Some(upper) = headers.next()
        {
            units = header.replace(upper).map(|(_, cells)| cells).unwrap_or_default();
        }
        units.resize(width, String::new());
        let units = units.iter().map(|unit| unit.trim_matches(BRACKETS).to_owned()).collect();
        let (header, names) = header.map(|(row, names)| (row.span.clone(), names)).unzip();
        let names = names.unwrap_or_else(|| vec![String::new(); width]);
        Ok(Self { header, names, units, numeric, start: body[0].span.start })
    }

    /// Calls `visit` with each row of samples, and returns where the text after them starts if it
    /// is more than comments.
    pub fn for_each_sample(
        &self,
        text: &str,
        dialect: Dialect,
        mut visit: impl FnMut(&Row<&str>) -> Result<(), Problem>,
    ) -> Result<Option<usize>, Problem> {
        let header = self.header.clone().map(|span| &text[span]);
        let needed = self.numeric[self.numeric.len() - 1] + 1;
        let mut footer = None;
        let mut check = |row: &Row<&str>| {
            // Files that were joined end to end repeat their header. One of numbers may be a sample.
            let is_header = header == Some(&text[row.span.clone()])
                && !row.cells.iter().all(|cell| is_number(cell));
            if row.is_comment() || is_header {
                return Ok(());
            }
            if !self.numeric.iter().any(|&c| is_number(row.cell(c))) {
                footer = footer.or(Some(row.span.start));
                return Ok(());
            }
            if let Some(at) = footer {
                return Err(at_line(text, at, "this row has no numbers, but later rows do"));
            }
            if row.cells.len() < needed || row.width() > self.names.len() {
                let (found, usual) = (row.width(), self.names.len());
                let cause = format!("this row has {found} cells, where others have {usual}");
                return Err(at_line(text, row.span.start, cause));
            }
            visit(row)
        };
        let fault = dialect.for_each_row(text, self.start, |row| {
            check(row).map_or_else(ControlFlow::Break, ControlFlow::Continue)
        });
        fault.map_or(Ok(footer), Err)
    }
}

pub(super) fn no_table() -> Problem {
    let cause = "this is no table of numbers, nor an EDF, BDF, WAV, FLAC or NumPy file";
    Problem::Unsupported(cause.into())
}

fn numbers_by_column<'a>(rows: impl Iterator<Item = &'a Row<String>>, width: usize) -> Vec<usize> {
    let mut counts = vec![0; width];
    for row in rows {
        counts
            .iter_mut()
            .zip(&row.cells)
            .for_each(|(count, it)| *count += usize::from(is_number(it)));
    }
    counts
}

/// A damaged row counts too, so that it is reported and not skipped as a title.
fn is_body(row: &Row<String>, usual: &[usize]) -> bool {
    let present = &usual[..usual.partition_point(|&c| c < row.cells.len())];
    let numbers = present.iter().filter(|&&c| is_number(row.cell(c))).count();
    let leads = usual.first().is_some_and(|&c| is_number(row.cell(c)));
    let is_all_numbers = numbers > 1 && numbers == row.width();
    let is_full = present.len() == usual.len();
    !row.is_comment() && (is_all_numbers || leads && is_full || 2 * numbers > usual.len())
}

/// Whether the first of `rows` names its columns with numbers, as in `time,1,2` or `0,1,2`.
fn is_numbered_header(rows: &[Row<String>]) -> bool {
    let [first, second, ..] = rows else { return false };
    let (corner, below) = (first.cell(0), second.cell(0));
    let labels = &first.cells[usize::from(!is_number(corner))..first.width()];
    let counts_from = |start: usize| (start..).zip(labels).all(|(n, it)| *it == n.to_string());
    let has_fractions = second.cells.iter().any(|cell| cell.contains(['.', ',']));
    let names_numbers = !is_number(corner) && is_number(below);
    let is_no_accident = names_numbers || labels.len() >= 4 || labels.len() >= 2 && has_fractions;
    names_time(corner)
        || corner.is_empty() && !below.is_empty() && !is_number(below)
        || is_no_accident && (counts_from(0) || counts_from(1))
}

/// The name of each of `width` cells, if `row` can be the header.
fn names(
    row: &Row<String>,
    usual: &[usize],
    width: usize,
    has_row_names: bool,
) -> Option<Vec<String>> {
    let mut names: Vec<&str> = row.cells.iter().map(|cell| unguarded(cell)).collect();
    if row.is_comment() {
        names[0] = names[0][1..].trim_start();
        if names[0].is_empty() && names.len() > width {
            names.remove(0);
        }
    }
    // R writes no name above its row names.
    if names.len() + 1 == width && width > 2 && has_row_names && !row.is_comment() {
        names.insert(0, "");
    }
    let named = usual.iter().filter(|&&c| names.get(c).is_some_and(|it| !it.is_empty())).count();
    let fits =
        usual.last() < Some(&names.len()) && names.iter().skip(width).all(|name| name.is_empty());
    (fits && (2 * named > usual.len() || names[0].is_empty() && named + 1 == usual.len())).then(
        || {
            names.resize(width, "");
            names.into_iter().map(str::to_owned).collect()
        },
    )
}

const BRACKETS: [char; 5] = ['(', ')', '[', ']', '\''];

fn is_unit(cell: &str) -> bool {
    let plain = ["", "-", "s", "sec", "seconds", "ms", "us", "µs", "g", "%", "a.u.", "counts"];
    cell.starts_with(['(', '[']) || {
        let unit = cell.trim_matches(BRACKETS);
        plain.contains(&unit) || volts(unit).is_some()
    }
}
