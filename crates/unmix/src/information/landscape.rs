//! Entropy and mutual information against the angle at which two sources are mixed.

use std::f64::consts::FRAC_PI_2;

use ndarray::{Array1, ArrayView1, Axis, stack};

use super::Result;
use super::entropy::unround;
use super::mutual::among_columns;
use super::spacing::{sorted, spacing_entropy, spacing_noise};
use super::table::{Table, covariance};
use crate::{Mixture, Threads};

/// The fewest and the most steps over the quarter turn. Narrow modes need the most.
const STEPS: (usize, usize) = (180, 5760);
/// A dip in an exact curve that is shallower than this, in nats, is quadrature error.
const EXACT_NOISE: f64 = 1e-7;
/// A dip in an estimated curve must be this many standard deviations deep.
pub(super) const SIGNIFICANT: f64 = 10.0;

/// How the output z = a sin θ + b cos θ fares as θ goes from 0, where it is b, to π/2, where it is
/// a.
///
/// ```
/// use unmix::{Landscape, Mixture};
///
/// let a = Mixture::new(&[0.5, 0.5], &[-0.995, 0.995], &[0.1, 0.1])?;
/// let b = Mixture::new(&[0.6, 0.4], &[-0.81, 1.22], &[0.1, 0.1])?;
/// let spurious = Landscape::exact(&a, &b)?.spurious();
/// assert!(spurious.len() == 1 && (spurious[0] - 0.795348).abs() < 1e-5);
/// # Ok::<(), unmix::EstimateError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Landscape {
    /// Evenly spaced angles θ in radians, both ends included.
    pub angles: Array1<f64>,
    /// The entropy of z at each angle, in nats.
    pub entropy: Array1<f64>,
    /// The mutual information of z and the other output, b sin θ − a cos θ, in nats.
    pub mutual_information: Array1<f64>,
    /// The local minima of the entropy, in order of angle.
    pub entropy_minima: Vec<Minimum>,
    /// The local minima of the mutual information, in order of angle.
    pub information_minima: Vec<Minimum>,
}

/// A local minimum of a [`Landscape`].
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

impl Landscape {
    /// The exact landscape of two independent mixtures.
    pub fn exact(a: &Mixture, b: &Mixture) -> Result<Self> {
        let output = |angle: f64| {
            let (sin, cos) = angle.sin_cos();
            Ok(Mixture::linear_combination(&[(sin, a), (cos, b)])?.entropy())
        };
        let joint = a.entropy() + b.entropy();
        let information = |angle| Ok(output(angle)? + output(angle - FRAC_PI_2)? - joint);
        let cost = 20_000 * a.order() * b.order();
        let mut landscape = Self::trace(exact_steps(a, b), cost, output, joint, EXACT_NOISE)?;
        let step = landscape.angles[1];
        for minimum in landscape.entropy_minima.iter_mut().filter(|minimum| minimum.mixing) {
            minimum.refine(step, output)?;
        }
        for minimum in landscape.information_minima.iter_mut().filter(|minimum| minimum.mixing) {
            minimum.refine(step, information)?;
        }
        Ok(landscape)
    }

    /// The landscape of two signals, as they are scaled. Dips that noise explains are not minima.
    pub fn estimated(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> Result<Self> {
        Table::new("a", a)?.require_same_length(&Table::new("b", b)?)?;
        let pair = stack![Axis(1), a, b];
        let table = Table { values: pair.view() };
        covariance(table.standardised().values.view())?;
        let (unrounded, _) = unround(table);
        let output = |angle: f64| {
            let mixed =
                unrounded.rows().into_iter().map(|row| row[0] * angle.sin() + row[1] * angle.cos());
            spacing_entropy(&sorted(mixed.collect()))
        };
        let joint = output(0.0) + output(FRAC_PI_2) - among_columns(table).max(0.0);
        let noise = SIGNIFICANT * spacing_noise(table.len());
        Self::trace(STEPS.0, 30 * table.len(), |angle| Ok(output(angle)), joint, noise)
    }

    /// The angles of the entropy's mixing minima.
    pub fn spurious(&self) -> Vec<f64> {
        let mixing = self.entropy_minima.iter().filter(|minimum| minimum.mixing);
        mixing.map(|minimum| minimum.angle).collect()
    }

    /// `output` gives the entropy at an angle in `cost` nanoseconds. Rotation keeps `joint`
    /// entropy.
    fn trace(
        steps: usize,
        cost: usize,
        output: impl Fn(f64) -> Result<f64> + Sync,
        joint: f64,
        noise: f64,
    ) -> Result<Self> {
        let angles =
            Array1::from_shape_fn(steps + 1, |step| FRAC_PI_2 * (step as f64 / steps as f64));
        let both = |&angle: &f64| Ok((output(angle)?, output(angle - FRAC_PI_2)?));
        let outputs = Threads::default().map(2 * steps * cost, &angles, both);
        let (first, second): (Vec<f64>, Vec<f64>) = outputs.into_iter().collect::<Result<_>>()?;
        let entropy = Array1::from(first);
        let information = &entropy + Array1::from(second) - joint;
        Ok(Self {
            entropy_minima: minima(&angles, &entropy, noise),
            information_minima: minima(&angles, &information, noise * std::f64::consts::SQRT_2),
            mutual_information: information.mapv(|value| value.max(0.0)),
            angles,
            entropy,
        })
    }
}

impl Minimum {
    /// Golden-section search within `step` of the angle.
    fn refine(&mut self, step: f64, curve: impl Fn(f64) -> Result<f64>) -> Result<()> {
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

/// Enough steps that no two modes can pass each other between one angle and the next.
fn exact_steps(a: &Mixture, b: &Mixture) -> usize {
    let span = |law: &Mixture| {
        let means = law.means();
        means.fold(f64::MIN, |a, &b| a.max(b)) - means.fold(f64::MAX, |a, &b| a.min(b))
    };
    let narrowest = a.modes().chain(b.modes()).fold(f64::MAX, |least, (_, _, std)| least.min(std));
    let needed = FRAC_PI_2 * span(a).hypot(span(b)) / narrowest;
    (needed as usize).clamp(STEPS.0, STEPS.1).next_multiple_of(STEPS.0)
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
