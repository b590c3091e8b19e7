//! The entropy of every direction in the plane of two signals.

use std::f64::consts::FRAC_PI_2;

use ndarray::{Array1, ArrayView2, s};

use super::{Minimum, Plane, minima};
use crate::Threads;
use crate::information::Result;
use crate::information::table::Table;

/// Steps in each quarter turn.
const STEPS: usize = 30;

/// The entropy of a cos θ + b sin θ, from θ = −π/2 to π/2.
///
/// It is coarser and quicker than a [`Landscape`](crate::Landscape), and mixes with either sign.
///
/// ```
/// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.2, 0.2])?;
/// let sources = unmix::JointMixture::independent(&[&bit, &bit])?.sample(2000, 0);
/// let threads = unmix::Threads::default();
/// let turn = unmix::Portrait::new(&sources, 100, 64, &threads)?.half_turn([0, 1], &threads)?;
/// assert_eq!(turn.spurious.len(), 2);
/// assert!(turn.spurious.iter().all(|it| (it.angle.abs().to_degrees() - 45.0).abs() < 4.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        let plane = Plane::new(Table::joint("the pair", pair)?)?;
        let angles = Array1::linspace(-FRAC_PI_2, FRAC_PI_2, 2 * STEPS + 1);
        let entropy_at = |angle: &f64| plane.entropy_along([angle.cos(), angle.sin()]);
        let entropy = Array1::from(threads.map(angles.len() * plane.cost(), &angles, entropy_at));

        let noise = plane.noise();
        let in_quarter =
            |at| minima(&angles.slice(at).to_owned(), &entropy.slice(at).to_owned(), noise);
        let all = [s![..=STEPS], s![STEPS..]].into_iter().flat_map(in_quarter);
        Ok(Self { spurious: all.filter(|minimum| minimum.mixing).collect(), angles, entropy })
    }
}
