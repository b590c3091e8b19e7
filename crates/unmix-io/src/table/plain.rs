//! The quick way through a body of nothing but numbers, as programs write it.

/// The values, row by row, if every line that is not blank has `width` finite numbers with decimal
/// points. Anything else is left to the general reader, which can say what is wrong.
pub(super) fn parse(body: &str, separator: u8, width: usize) -> Option<Vec<[u8; 8]>> {
    let is_padding = |byte: &u8| *byte == b' ' || *byte == b'\t' && separator == b' ';
    let padding = |text: &[u8]| text.iter().take_while(|byte| is_padding(byte)).count();
    // Few programs spend fewer bytes on a number, and room that is never touched costs nothing.
    let (mut values, mut rest) = (Vec::with_capacity(body.len() / 8), body.as_bytes());
    loop {
        rest = &rest[padding(rest)..];
        match rest {
            [] => return Some(values),
            [b'\n' | b'\r', later @ ..] => {
                rest = later;
                continue;
            }
            _ => {}
        }
        for column in 1..=width {
            let (value, length) = fast_float2::parse_partial::<f64, _>(rest).ok()?;
            values.push(value.is_finite().then_some(value)?.to_le_bytes());
            let blanks = padding(&rest[length..]);
            rest = &rest[length + blanks..];
            match rest {
                [] | [b'\n' | b'\r', ..] if column == width => {}
                [next, later @ ..] if *next == separator && column < width => {
                    rest = &later[padding(later)..];
                }
                _ if separator == b' ' && blanks > 0 && column < width => {}
                _ => return None,
            }
        }
    }
}
