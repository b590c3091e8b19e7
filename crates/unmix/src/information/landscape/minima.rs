//! The dips in a curve over a quarter turn.

use ndarray::{Array1, Axis};

use crate::information::Result;

/// A local minimum of a [`Landscape`](crate::Landscape).
///
/// ```
/// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.2, 0.2])?;
/// let minima = unmix::Landscape::exact(&bit, &bit)?.entropy_minima;
/// let [source, spurious, _] = minima[..] else { panic!("there are three") };
/// assert!(!source.mixing && spurious.mixing && spurious.value > source.value);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Minimum {
    /// The angle, in radians.
    pub angle: f64,
    /// The curve's value there, in nats.
    pub value: f64,
    /// Whether the output there holds both sources, which makes the minimum spurious.
    pub mixing: bool,
}

impl Minimum {
    /// Golden-section search within `step` of the angle.
    pub(super) fn refine(&mut self, step: f64, curve: impl Fn(f64) -> Result<f64>) -> Result<()> {
        const SECTION: f64 = 0.381_966_011_250_105;
        let (mut low, mut high) = (self.angle - step, self.angle + step);
        while high - low > 1e-8 {
            let far = if high - self.angle > self.angle - low { high } else { low };
            let mut angle = self.angle + SECTION * (far - self.angle);
            let value = curve(angle)?;
            if value < self.value {
                self.value = value;
                std::mem::swap(&mut self.angle, &mut angle);
            }
            *if angle < self.angle { &mut low } else { &mut high } = angle;
        }
        Ok(())
    }
}

/// The lowest point of each basin that is deeper than `noise`. A basin that reaches an end of the
/// quarter turn belongs to a source, and any other mixes.
pub(super) fn minima(angles: &Array1<f64>, curve: &Array1<f64>, noise: f64) -> Vec<Minimum> {
    let minimum = |(index, &value): (usize, &f64)| {
        let (before, after) = curve.view().split_at(Axis(0), index);
        let wall = |other: f64| other > value + noise;
        let left = before.iter().rev().find(|&&other| other <= value || wall(other));
        let right = after.iter().find(|&&other| other < value || wall(other));
        let lowest = left.iter().chain(&right).all(|&&other| wall(other));
        let mixing = left.is_some() && right.is_some();
        (lowest && left.or(right).is_some()).then_some(Minimum {
            angle: angles[index],
            value,
            mixing,
        })
    };
    curve.iter().enumerate().filter_map(minimum).collect()
}
