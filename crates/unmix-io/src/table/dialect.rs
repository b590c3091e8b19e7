//! How a table's text is cut into rows and cells, and how its numbers are spelled.

use std::borrow::Cow;
use std::ops::{ControlFlow, Range};
use std::path::Path;

use super::number::{Mark, is_number};
use crate::Problem;

/// Stands for any run of spaces and tabs.
const BLANKS: u8 = b' ';
/// On a tie the earlier one wins.
const SEPARATORS: [u8; 5] = [b'\t', b';', b',', b'|', BLANKS];
/// A table's start is studied until this many rows or cells have held numbers.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_CELLS: usize = 500_000;
const SAMPLE_BYTES: usize = 1 << 21;
/// Past this many rows without a number, the file is no table.
const PREAMBLE_ROWS: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Dialect {
    pub separator: u8,
    pub mark: Mark,
}

/// A row that holds something.
pub(super) struct Row<Cell> {
    /// Where it is in the text, without its line end.
    pub span: Range<usize>,
    pub cells: Vec<Cell>,
}

impl<Cell: AsRef<str>> Row<Cell> {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| cell.as_ref())
    }

    /// The number of cells up to the last that holds something.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.as_ref().is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with(['#', '%'])
            && !self.cell(0).starts_with("#N/A")
            && !self.cell(0).ends_with(['!', '?'])
    }

    pub fn has_numbers(&self) -> bool {
        !self.is_comment() && self.cells.iter().any(|cell| is_number(cell.as_ref()))
    }
}

impl Dialect {
    pub fn of_output(path: &Path) -> Self {
        let is_csv = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
        Self { separator: if is_csv { b',' } else { b'\t' }, mark: Mark::Point }
    }

    /// Chooses the separator that turns most of the text into numbers, and gives the first rows.
    pub fn sniff(text: &str) -> (Self, Vec<Row<String>>) {
        let start = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
        // A single column has no separator at all.
        let is_possible = |separator: &u8| *separator == b',' || start.contains(separator);
        let candidates = SEPARATORS.into_iter().rev().filter(is_possible).map(|separator| {
            let dialect = Self { separator, mark: Mark::Point };
            let sample = dialect.sample(text);
            (fitness(&sample), dialect, sample)
        });
        let best = candidates.max_by_key(|(fitness, ..)| *fitness).expect("there are separators");
        (best.1, best.2)
    }

    fn sample(self, text: &str) -> Vec<Row<String>> {
        let (mut sample, mut rows, mut cells) = (Vec::new(), 0, 0);
        self.for_each_row(text, 0, |row| {
            rows += usize::from(row.has_numbers());
            cells += row.cells.len();
            let owned = row.cells.iter().map(|&cell| cell.to_owned()).collect();
            sample.push(Row { span: row.span.clone(), cells: owned });
            // A wrong separator finds no numbers, and must not take in the whole of a wide table.
            let is_long = sample.len() >= PREAMBLE_ROWS || row.span.end > SAMPLE_BYTES;
            let is_enough =
                rows >= SAMPLE_ROWS || sample.len() > 8 && (cells >= SAMPLE_CELLS || is_long);
            if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        sample
    }

    /// Settles the decimal mark by the first cell that only one mark can explain.
    pub fn with_mark(self, text: &str, start: usize, columns: &[usize]) -> Result<Self, Problem> {
        let body = &text[start..];
        let commas_are_in_cells = body.contains(if self.separator == b',' { '"' } else { ',' });
        if !commas_are_in_cells && (self.separator != b';' || !body.contains('.')) {
            return Ok(self);
        }
        // The first cell that reads as two different numbers, and the columns with each spelling.
        let mut doubt = None;
        let mut spellings = vec![[false; 2]; columns.len()];
        let proof = self.for_each_row(text, start, |row| {
            for (&column, seen) in columns.iter().zip(&mut spellings).filter(|_| !row.is_comment())
            {
                let cell = row.cell(column);
                match (Mark::Point.parse(cell), Mark::Comma.parse(cell)) {
                    (Some(_), None) => return ControlFlow::Break(Mark::Point),
                    (None, Some(_)) => return ControlFlow::Break(Mark::Comma),
                    (Some(a), Some(b)) if a != b && !a.is_nan() => {
                        doubt.get_or_insert_with(|| (row.span.start, cell.to_owned()));
                        seen[0] = true;
                    }
                    (Some(_), Some(_)) => seen[1] = true,
                    (None, None) => {}
                }
            }
            ControlFlow::Continue(())
        });
        let mark = match (proof, doubt) {
            (Some(mark), _) => mark,
            (None, None) => Mark::Point,
            // Three digits after the mark in every single cell are decimals.
            (None, Some((_, cell)))
                if self.separator != b',' && !spellings.contains(&[true; 2]) =>
            {
                if cell.contains(',') { Mark::Comma } else { Mark::Point }
            }
            (None, Some((_, cell))) if self.separator != b';' && !cell.contains(',') => Mark::Point,
            (None, Some((at, cell))) => {
                let cause = format!(
                    "{cell:?} may hold decimals or thousands, and no other cell tells which; \
                     save the table without thousands separators, or with more decimals"
                );
                return Err(at_line(text, at, cause));
            }
        };
        Ok(Self { mark, ..self })
    }

    /// Calls `visit` with each row from byte `start` on that holds something, until it breaks.
    pub fn for_each_row<B>(
        self,
        text: &str,
        start: usize,
        mut visit: impl FnMut(&Row<&str>) -> ControlFlow<B>,
    ) -> Option<B> {
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(self.separator)
            .from_reader(&text.as_bytes()[start..]);
        let (mut record, mut from) = (csv::StringRecord::new(), start);
        // Valid text in memory, with rows of any length, leaves the reader nothing to fail on.
        while reader.read_record(&mut record).expect("the text is valid") {
            let to = start + reader.position().byte() as usize;
            let line = text[from..to].trim_start_matches(['\r', '\n']);
            let span = to - line.len()..to - line.len() + line.trim_end_matches(['\r', '\n']).len();
            from = to;
            let mut cells = Vec::with_capacity(record.len());
            if self.separator == BLANKS {
                cells.extend(
                    record.iter().flat_map(|it| it.split('\t')).filter(|it| !it.is_empty()),
                );
            } else {
                cells.extend(record.iter().map(str::trim_ascii));
            }
            let row = Row { span, cells };
            if row.width() > 0
                && let ControlFlow::Break(value) = visit(&row)
            {
                return Some(value);
            }
        }
        None
    }

    /// As [`Self::push_cell`], for a number.
    pub fn push_number(self, line: &mut String, index: usize, value: f64) {
        line.extend((index > 0).then_some(char::from(self.separator)));
        let quote = if (self.mark, self.separator) == (Mark::Comma, b',') { "\"" } else { "" };
        line.push_str(quote);
        self.mark.format(value, line);
        line.push_str(quote);
    }

    /// Appends one cell of a row, after a separator unless it is the first.
    pub fn push_cell(self, line: &mut String, index: usize, cell: &str) {
        let separator = char::from(self.separator);
        line.extend((index > 0).then_some(separator));
        // Any separator is quoted, since a spreadsheet may split on another one than ours.
        let is_special =
            |it: u8| matches!(it, b'"' | b'\r' | b'\n' | b'\t' | b';') || it == self.separator;
        if cell.bytes().any(is_special) || cell.contains(',') && !is_number(cell) {
            line.extend(["\"", &cell.replace('"', "\"\""), "\""]);
        } else {
            line.push_str(cell);
        }
    }
}

/// The share of the later rows' cells that are numbers, in millionths, and then how many are.
/// The earlier rows may be titles.
fn fitness(sample: &[Row<String>]) -> (usize, usize) {
    let rows = sample.iter().rev().filter(|row| !row.is_comment());
    let later = rows.clone().count().div_ceil(2).clamp(1, SAMPLE_ROWS / 2);
    let (mut shares, mut widest) = (0, 0);
    for row in rows.take(later) {
        let numbers = row.cells.iter().filter(|cell| is_number(cell)).count();
        shares += numbers * 1_000_000 / row.cells.iter().filter(|cell| !cell.is_empty()).count();
        widest = widest.max(numbers);
    }
    (shares / later, widest)
}

/// The line, counted from 1, that holds byte `at`.
pub(super) fn line_of(text: &str, at: usize) -> usize {
    let before = &text[..at];
    1 + before.matches('\n').count().max(before.matches('\r').count())
}

pub(super) fn at_line(text: &str, at: usize, cause: impl Into<String>) -> Problem {
    Problem::malformed(format!("line {}", line_of(text, at)), cause)
}

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Puts an apostrophe before a name that a spreadsheet would take for a formula or a number.
pub(super) fn guarded(name: &str) -> Cow<'_, str> {
    if needs_guard(name) { format!("'{name}").into() } else { name.into() }
}

pub(super) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|name| needs_guard(name)).unwrap_or(cell)
}

pub(super) fn is_formula(name: &str) -> bool {
    name.trim_start_matches(' ').starts_with(FORMULA_STARTS) && !is_number(name)
}

fn needs_guard(name: &str) -> bool {
    is_formula(name) || is_number(name)
}
