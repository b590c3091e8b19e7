//! The rows of numbers, and the channel that each column makes.

use std::collections::BTreeMap;

use unmix::Threads;

use super::dialect::{Dialect, line_of};
use super::number::{Mark, rounding_step};
use super::shape::Shape;
use super::{plain, time};
use crate::binary::Column;
use crate::recording::is_trigger;
use crate::{Channel, Kind, Problem};

/// How many rows are looked at to tell how a column was rounded.
const ROUNDING_SAMPLE: usize = 256;

/// The numeric columns, row by row.
pub(super) struct Body {
    pub values: Vec<[u8; 8]>,
    /// The place and text of each column's first cell that is not a finite number.
    flaws: Vec<Option<(usize, String)>>,
}

impl Body {
    pub fn parse(
        text: &str,
        dialect: Dialect,
        shape: &Shape,
        threads: &Threads,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let (mut values, mut flaws) = (Vec::new(), vec![None; shape.numeric.len()]);
        if dialect.mark == Mark::Point
            && flaws.len() == shape.names.len()
            && let Some(values) =
                plain::parse(&text[shape.start..], dialect.separator, flaws.len(), threads)
        {
            return Ok(Self { values, flaws });
        }
        let footer = shape.for_each_sample(text, dialect, |row| {
            for (&c, flaw) in shape.numeric.iter().zip(&mut flaws) {
                let value = dialect.mark.parse(row.cell(c)).unwrap_or(f64::NAN);
                if !value.is_finite() {
                    flaw.get_or_insert_with(|| (row.span.start, excerpt(row.cell(c))));
                }
                values.push(value.to_le_bytes());
            }
            Ok(())
        })?;
        notes.extend(footer.map(|at| {
            format!("the text from line {} on holds no numbers, and is skipped", line_of(text, at))
        }));
        Ok(Self { values, flaws })
    }

    pub fn size(&self) -> (usize, usize) {
        (self.values.len() / self.flaws.len(), self.flaws.len())
    }

    pub fn column(&self, index: usize) -> impl Iterator<Item = f64> {
        self.values.chunks(self.flaws.len()).map(move |row| f64::from_le_bytes(row[index]))
    }

    /// Each channel, and the cell that it is in.
    pub fn channels(&self, text: &str, shape: &Shape) -> Result<Vec<(usize, Channel)>, Problem> {
        let mut lines = Lines::new(text, self.flaws.iter().flatten().map(|(at, _)| *at));
        let (mut channels, mut signals) = (Vec::new(), 0);
        for (cell, name) in shape.names.iter().enumerate() {
            let Ok(index) = shape.numeric.binary_search(&cell) else {
                if !name.is_empty() {
                    // No selection gets past the flaw to the column.
                    let mut channel = Channel::new(name.clone(), Column::unscaled(0, 1));
                    (channel.kind, channel.flaw) =
                        (Kind::Text, Some((lines.of(shape.start), "text".into())));
                    channels.push((cell, channel));
                }
                continue;
            };
            let flaw = self.flaws[index].clone().map(|(at, cell)| (lines.of(at), cell));
            let may_be_clock = signals == 0 || name.eq_ignore_ascii_case("t");
            let numbers = self.column(index).filter(|value| !value.is_nan());
            let kind = if time::names_time(name) || may_be_clock && time::rises_steadily(numbers) {
                Kind::Time
            } else if is_trigger(name) {
                if flaw.is_some() { Kind::Text } else { Kind::Trigger }
            } else {
                Kind::Signal
            };
            let name = match kind {
                _ if !name.is_empty() => name.clone(),
                Kind::Time if self.column(index).all(|it| it.fract() == 0.0) => "index".into(),
                Kind::Time => "time".into(),
                _ => signals.to_string(),
            };
            // A row without a time is a total or some such, and must not pass for a sample.
            if let (Kind::Time, Some((line, text))) = (kind, flaw.clone()) {
                return Err(Problem::NotANumber { line, column: name, text });
            }
            signals += usize::from(kind == Kind::Signal);
            let stride = self.size().1 * self.size().0.div_ceil(ROUNDING_SAMPLE).max(1);
            let spread = self.values.chunks(stride).map(|rows| f64::from_le_bytes(rows[index]));
            let (unit, step) = (shape.units[cell].clone(), rounding_step(spread));
            let column = Column::unscaled(8 * index as u64, 1);
            channels.push((cell, Channel { unit, kind, step, flaw, ..Channel::new(name, column) }));
        }
        Ok(channels)
    }
}

fn excerpt(cell: &str) -> String {
    cell.chars().take(40).collect()
}

/// The line numbers of many places, found in one pass over the text.
struct Lines<'a> {
    text: &'a str,
    known: BTreeMap<usize, usize>,
}

impl<'a> Lines<'a> {
    fn new(text: &'a str, places: impl Iterator<Item = usize>) -> Self {
        let mut lines = Self { text, known: [(0, 1)].into() };
        let mut places: Vec<usize> = places.collect();
        places.sort_unstable();
        for at in places {
            lines.of(at);
        }
        lines
    }

    fn of(&mut self, at: usize) -> usize {
        let (&from, &line) = self.known.range(..=at).next_back().expect("the start is known");
        *self.known.entry(at).or_insert(line + line_of(&self.text[from..], at - from) - 1)
    }
}
