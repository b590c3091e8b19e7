//! A Gaussian prior on the roughness of the curves and the warps.
//!
//! Each curve's stiffness is learned too, as in Wood and Fasiolo, "A generalized Fellner-Schall
//! method for smoothing parameter optimization". So a curve bends only as far as its samples show.

use std::ops::{Range, RangeInclusive};

use ndarray::{Array1, Array2, s};

use super::contrast::Warped;

/// The precision of the prior: that of each warp, and of each curve at first.
const FIRST_STIFFNESS: f64 = 30.0;
const STIFFNESS: RangeInclusive<f64> = 1.0..=1e6;
const RIGID: f64 = 1e9;
/// How much a change of slope counts as roughness, beside a change in that change.
const TILT: f64 = 0.1;

pub(super) enum Prior {
    /// The curves keep their shape.
    Rigid,
    Fixed,
    /// With each curve's present stiffness.
    Learned(Vec<f64>),
}

impl Prior {
    pub fn learned(curves: usize) -> Self {
        Self::Learned(vec![FIRST_STIFFNESS; curves])
    }

    /// Its precision for each curve and each warp, on the logarithms of their slopes.
    pub fn precisions(&self, at: &Warped) -> Vec<Array2<f64>> {
        let stiffness = |index: usize| match self {
            Self::Rigid if index < at.point.curves.len() => RIGID,
            Self::Learned(stiffness) if index < stiffness.len() => stiffness[index],
            _ => FIRST_STIFFNESS,
        };
        let curves = at.all_curves().enumerate();
        curves.map(|(index, curve)| roughness(curve.knots().len()) * stiffness(index)).collect()
    }

    /// Moves each learned stiffness to where its roughness matches its degrees of freedom. The
    /// curves lie at these `places` in the `covariance` of all parameters.
    pub fn adapt(&mut self, at: &Warped, covariance: &Array2<f64>, places: &[Range<usize>]) {
        let curves = at.point.curves.iter().zip(self.precisions(at)).zip(places);
        let Self::Learned(stiffness) = self else { return };
        for (stiffness, ((curve, precision), place)) in stiffness.iter_mut().zip(curves) {
            let covariance = covariance.slice(s![place.clone(), place.clone()]);
            let freedom = (place.len() - 1) as f64 - (&precision * &covariance).sum();
            let slopes: Array1<f64> = curve.slopes().ln();
            let rough = slopes.dot(&precision.dot(&slopes)) + f64::EPSILON;
            *stiffness = (*stiffness * freedom / rough).clamp(*STIFFNESS.start(), *STIFFNESS.end());
        }
    }
}

/// The matrix of the quadratic form that is a curve's roughness.
fn roughness(knots: usize) -> Array2<f64> {
    let differences = |rows: Array2<f64>| &rows.slice(s![1.., ..]) - &rows.slice(s![..-1, ..]);
    let first = differences(Array2::eye(knots));
    let second = differences(first.clone());
    second.t().dot(&second) + TILT * first.t().dot(&first)
}
