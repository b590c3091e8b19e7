//! Numbers as they are spelled in cells.

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn parse(self, cell: &str) -> Option<f64> {
        if self == Self::Point || !cell.contains('.') {
            // Nearly every cell ends here.
            if let Ok(value) = cell.parse() {
                return Some(value);
            }
        }
        self.parse_typeset(cell.trim())
    }

    /// Reads decimal commas, groups of thousands, minus signs and Fortran's exponents.
    fn parse_typeset(self, cell: &str) -> Option<f64> {
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
        let (whole, rest) =
            unsigned.split_at(unsigned.find([mark, 'e', 'E', 'd', 'D']).unwrap_or(unsigned.len()));
        let is_divider =
            |it: char| it == other || [' ', '\u{a0}', '\u{202f}', '\'', '’'].contains(&it);
        if whole.contains(is_divider) {
            let mut groups = whole.split(is_divider);
            let leads =
                groups.next().is_some_and(|it| (1..=3).contains(&it.len()) && !it.starts_with('0'));
            if !leads || groups.any(|group| group.len() != 3) {
                return None;
            }
        }
        if rest == "," || rest.contains(other) || whole.starts_with(['-', '+']) {
            return None;
        }
        let mut plain = String::with_capacity(cell.len());
        plain.extend(cell.starts_with(['-', '−']).then_some('-'));
        plain.extend(whole.chars().filter(|&letter| !is_divider(letter)));
        plain.extend(rest.chars().map(|letter| match letter {
            ',' => '.',
            'd' | 'D' => 'e',
            _ => letter,
        }));
        plain.parse().ok()
    }

    /// The shortest spelling that reads back as exactly `value`.
    pub fn format(self, value: f64, text: &mut String) {
        let mut buffer = ryu::Buffer::new();
        let digits = buffer.format(value);
        match self {
            Self::Point => text.push_str(digits),
            Self::Comma => text.extend(digits.chars().map(|it| if it == '.' { ',' } else { it })),
        }
    }
}

pub(super) fn is_number(cell: &str) -> bool {
    Mark::Point.parse(cell).or_else(|| Mark::Comma.parse(cell)).is_some()
}

/// The step to which `values` were rounded when they were printed, if there are enough to tell.
///
/// Programs print either a fixed number of decimals or a fixed number of digits. The second kind
/// rounds large values most, so it is judged by a large value that is no outlier.
pub(super) fn rounding_step(values: impl Iterator<Item = f64>) -> Option<f64> {
    const ENOUGH: usize = 32;
    let (mut powers, mut most_digits, mut finest) = (Vec::new(), 0, i32::MAX);
    for value in values.filter(|value| value.is_normal()) {
        let text = format!("{:e}", value.abs());
        let (mantissa, power) = text.split_once('e')?;
        let (digits, power) = (mantissa.len().max(2) as i32 - 1, power.parse::<i32>().ok()?);
        (most_digits, finest) = (most_digits.max(digits), finest.min(power + 1 - digits));
        powers.push(power);
    }
    powers.sort_unstable();
    // Fifteen digits or more are a binary number spelled out.
    (powers.len() >= ENOUGH && most_digits < 15)
        .then(|| 10f64.powi(finest.max(powers[powers.len() * 9 / 10] + 1 - most_digits)))
}
