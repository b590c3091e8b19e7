//! Entropy and mutual information against the angle at which two sources are mixed.

mod half_turn;
mod minima;
mod plane;

use std::f64::consts::FRAC_PI_2;

use ndarray::{Array1, ArrayView1, Axis, stack};

pub use self::half_turn::HalfTurn;
pub use self::minima::Minimum;
use self::minima::minima;
use self::plane::Plane;
use super::Result;
use super::mutual::among_columns;
use super::table::Table;
use crate::{Mixture, Threads};

/// The fewest and the most steps over the quarter turn. Narrow modes need the most.
const STEPS: (usize, usize) = (180, 5760);
/// A dip in an exact curve that is shallower than this, in nats, is quadrature error.
const EXACT_NOISE: f64 = 1e-7;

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

impl Landscape {
    /// The exact landscape of two independent mixtures.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.2, 0.2])?;
    /// let landscape = unmix::Landscape::exact(&bit, &bit)?;
    /// assert!((landscape.entropy[0] - bit.entropy()).abs() < 1e-7);
    /// assert!((landscape.spurious()[0].to_degrees() - 45.0).abs() < 0.001);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.2, 0.2])?;
    /// let (a, b) = (bit.sample(2000, 0), bit.sample(2000, 1));
    /// let spurious = unmix::Landscape::estimated(a.view(), b.view())?.spurious();
    /// assert!(spurious.len() == 1 && (spurious[0].to_degrees() - 45.0).abs() < 3.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimated(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> Result<Self> {
        Table::new("a", a)?.require_same_length(&Table::new("b", b)?)?;
        let pair = stack![Axis(1), a, b];
        let table = Table { values: pair.view() };
        let plane = Plane::new(table)?;
        let output = |angle: f64| plane.entropy_along([angle.sin(), angle.cos()]);
        let joint = output(0.0) + output(FRAC_PI_2) - among_columns(table).max(0.0);
        Self::trace(STEPS.0, plane.cost(), |angle| Ok(output(angle)), joint, plane.noise())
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
        let both = |&angle: &f64| Result::Ok((output(angle)?, output(angle - FRAC_PI_2)?));
        let outputs = Threads::default().try_map(2 * steps * cost, &angles, both)?;
        let (first, second): (Vec<f64>, Vec<f64>) = outputs.into_iter().unzip();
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
