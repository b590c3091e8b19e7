//! Positions of the 10-20 and 10-10 systems, on a spherical head.
//!
//! The nasion, the inion and the points before the ears lie on the equator, so a step of 10% along
//! an arc between two of them is 18°. The rows from AF to PO are each cut into eight equal parts.

use std::f64::consts::{FRAC_PI_2, PI};

use ndarray::{Array1, array};

const STEP: f64 = PI / 10.0;

/// A place in the system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Electrode {
    /// Steps behind the nasion along the midline: 1 for Fp, 5 for C, 9 for O.
    pub row: u8,
    /// 0 for z. Odd numbers are on the left.
    number: u8,
}

impl Electrode {
    /// The electrode that a channel's name gives, and its reference if that is on the scalp too.
    pub fn of_channel(name: &str) -> Option<(Self, Option<Self>)> {
        let name = name.to_ascii_lowercase();
        let words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
        let mut words = words.map(|word| word.strip_prefix("eeg").unwrap_or(word));
        let electrode = Self::named(words.find(|word| !word.is_empty())?)?;
        Some((electrode, words.find_map(Self::named)))
    }

    fn named(word: &str) -> Option<Self> {
        let word = match word {
            "t3" => "t7",
            "t4" => "t8",
            "t5" => "p7",
            "t6" => "p8",
            "o9" => "i1",
            "o10" => "i2",
            word => word,
        };
        let (letters, number) = word.split_at(word.find(|it: char| it == 'z' || it.is_numeric())?);
        let number = if number == "z" { 0 } else { number.parse().ok().filter(|&it| it > 0)? };
        let row = match (letters, number) {
            ("n", ..=2) => 0,
            ("fp", ..=2) => 1,
            ("af", ..=10) => 2,
            ("f", ..=10) => 3,
            ("fc", ..=6) | ("ft", 7..=10) => 4,
            ("c", ..=6) | ("t", 7..=10) => 5,
            ("cp", ..=6) | ("tp", 7..=10) => 6,
            ("p", ..=10) => 7,
            ("po", ..=10) => 8,
            ("o", ..=2) => 9,
            ("i", ..=2) => 10,
            _ => return None,
        };
        Some(Self { row, number })
    }

    /// Seen from above, with the nose at +y. The distance from Cz is the arc's, and 1 at the nasion.
    pub fn place(self) -> [f64; 2] {
        let (row, outwards) = (f64::from(self.row), self.number.div_ceil(2));
        let midline = on_sphere((5.0 - row) * STEP, 0.0);
        let point = match (self.row, outwards) {
            (_, 0) => midline,
            (0 | 10, _) => on_sphere(FRAC_PI_2, row.clamp(1.0, 9.0) * STEP),
            (_, 5) => on_sphere(FRAC_PI_2, row * STEP),
            (1 | 9, _) => on_sphere(4.0 * STEP, row * STEP),
            _ => along_row(&midline, &on_sphere(4.0 * STEP, row * STEP), f64::from(outwards) / 4.0),
        };
        let side = if self.number % 2 == 1 { -1.0 } else { 1.0 };
        let (radius, azimuth) = (point[2].min(1.0).acos() / FRAC_PI_2, point[0].atan2(point[1]));
        [side * radius * azimuth.sin(), radius * azimuth.cos()]
    }
}

/// At an angle from the vertex, and one from the nose towards the right ear.
fn on_sphere(polar: f64, azimuth: f64) -> Array1<f64> {
    array![polar.sin() * azimuth.sin(), polar.sin() * azimuth.cos(), polar.cos()]
}

/// A `share` of the way to `end`, on the circle through it, its mirror image and `midline`.
fn along_row(midline: &Array1<f64>, end: &Array1<f64>, share: f64) -> Array1<f64> {
    let normal = array![0.0, midline[2] - end[2], end[1] - midline[1]];
    let centre = &normal * (normal.dot(midline) / normal.dot(&normal));
    let (from, to) = (midline - &centre, end - &centre);
    let angle = (from.dot(&to) / from.dot(&from)).acos();
    centre + (from * ((1.0 - share) * angle).sin() + to * (share * angle).sin()) / angle.sin()
}
