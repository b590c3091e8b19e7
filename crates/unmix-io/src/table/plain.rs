//! The quick way through a body of nothing but numbers, as programs write it.

use memchr::{memchr2, memchr2_iter};
use unmix::{Threads, large_vec};

/// Threads take the text in pieces of about this size.
const PIECE_BYTES: usize = 1 << 18;

/// The values, row by row, if every line that is not blank has `width` finite numbers with decimal
/// points. Anything else is left to the general reader, which can say what is wrong.
pub(super) fn parse(
    body: &str,
    separator: u8,
    width: usize,
    threads: &Threads,
) -> Option<Vec<[u8; 8]>> {
    let pieces =
        Vec::from_iter(pieces(body.as_bytes()).map(|piece| (piece, lines(piece).count() * width)));
    let count = pieces.iter().map(|(_, count)| count).sum();
    // Each number takes a byte or more, so short lines under a wide header allocate nothing.
    let mut values = (count <= body.len()).then(|| large_vec([0; 8], count))?;
    let mut unfilled = &mut values[..];
    let jobs = pieces.into_iter().map(|(piece, count)| {
        (piece, unfilled.split_off_mut(..count).expect("the counts add up to the length"))
    });
    let outcome =
        threads.try_map(2 * body.len().saturating_sub(PIECE_BYTES), jobs, |(piece, values)| {
            let mut rows = lines(piece).zip(values.chunks_exact_mut(width));
            rows.try_for_each(|(line, row)| parse_row(line, separator, row)).ok_or(())
        });
    outcome.ok().map(|_| values)
}

/// The text, cut at line ends.
fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = text.get(PIECE_BYTES..).and_then(|later| memchr2(b'\n', b'\r', later));
        text.split_off(..end.map_or(text.len(), |end| PIECE_BYTES + end))
            .filter(|it| !it.is_empty())
    })
}

/// The lines that are not blank.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    let all = ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end]);
    all.filter(|line| !line.trim_ascii_start().is_empty())
}

fn parse_row(line: &[u8], separator: u8, row: &mut [[u8; 8]]) -> Option<()> {
    let is_padding = |byte: &&u8| **byte == b' ' || **byte == b'\t' && separator == b' ';
    let past_padding = |at: usize| at + line[at..].iter().take_while(is_padding).count();
    let mut end = 0;
    for (column, cell) in row.iter_mut().enumerate() {
        let start = match past_padding(end) {
            next if column == 0 || separator == b' ' && next > end => next,
            next if line.get(next) == Some(&separator) => past_padding(next + 1),
            _ => return None,
        };
        let (value, length) = fast_float2::parse_partial::<f64, _>(&line[start..]).ok()?;
        *cell = value.is_finite().then_some(value)?.to_le_bytes();
        end = start + length;
    }
    (past_padding(end) == line.len()).then_some(())
}
