//! The entropy of every direction in the plane of two signals.

use std::f64::consts::FRAC_PI_2;

use ndarray::{Array1, ArrayView2, Axis, s};

use super::Result;
use super::entropy::unround;
use super::landscape::{Minimum, SIGNIFICANT, minima};
use super::spacing::{sorted, spacing_entropy, spacing_noise};
use super::table::{Table, covariance};
use crate::Threads;

/// Steps in each quarter turn.
const STEPS: usize = 45;

/// The entropy of a cos θ + b sin θ, from θ = −π/2 to π/2.
///
/// It is coarser and quicker than a [`Landscape`](crate::Landscape), and mixes with either sign.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct HalfTurn {
    /// Evenly spaced angles θ in radians, with both ends and zero.
    pub angles: Array1<f64>,
    /// The entropy at each angle, in nats.
    pub entropy: Array1<f64>,
    /// The minima that mix the two signals, and are deeper than noise explains.
    pub spurious: Vec<Minimum>,
}

impl HalfTurn {
    /// For a `pair` of columns.
    pub(crate) fn new(pair: ArrayView2<'_, f64>, threads: &Threads) -> Result<Self> {
        let table = Table::joint("the pair", pair)?;
        covariance(table.standardised().values.view())?;
        let (unrounded, _) = unround(table);
        let angles = Array1::linspace(-FRAC_PI_2, FRAC_PI_2, 2 * STEPS + 1);
        let entropy_at = |angle: &f64| {
            let (sin, cos) = angle.sin_cos();
            let mixed = unrounded.axis_iter(Axis(0)).map(|row| row[0] * cos + row[1] * sin);
            spacing_entropy(&sorted(mixed.collect()))
        };
        let entropy = Array1::from(threads.map(60 * STEPS * table.len(), &angles, entropy_at));

        let noise = SIGNIFICANT * spacing_noise(table.len());
        let in_quarter =
            |at| minima(&angles.slice(at).to_owned(), &entropy.slice(at).to_owned(), noise);
        let all = [s![..=STEPS], s![STEPS..]].into_iter().flat_map(in_quarter);
        Ok(Self { spurious: all.filter(|minimum| minimum.mixing).collect(), angles, entropy })
    }
}
