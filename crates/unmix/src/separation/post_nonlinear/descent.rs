//! Descent on the curves and the matrix together.
//!
//! It is the linear method's L-BFGS, here preconditioned by the Fisher information. The source
//! models and the prior are learned again every few steps.

use ndarray::{Array1, Array2, Ix1, s};

use super::contrast::{Contrast, Point, Warped};
use super::prior::Prior;
use super::signals::Signals;
use crate::Result;
use crate::compute::linalg::inverse;
use crate::density::Detail;
use crate::progress::Monitor;
use crate::separation::quasi_newton::{Memory, Terrain};

const MOST_MODELS: usize = 60;
const STEPS_WITH_ONE_MODEL: usize = 8;
/// A descent ends when this many models together save less than [`WORTHWHILE`] nats a parameter.
const PATIENCE: usize = 2;
const WORTHWHILE: f64 = 0.025;
/// No slope changes by more than this factor's logarithm in one step.
const REACH: f64 = 1.0;
/// Added to the curvature, which is zero for a curve's overall gain and unsure for its ends.
const DAMPING: f64 = 30.0;
const RELATIVE_DAMPING: f64 = 1e-5;

/// Where a descent ended.
pub(super) struct Outcome {
    pub point: Point,
    /// The mutual information there up to a constant, as a sum over all samples.
    pub contrast: f64,
    /// The largest negentropy among the outputs' densities.
    pub sharpest: f64,
    pub converged: bool,
}

impl Outcome {
    /// Measures the contrast with sharp densities and no warps, so that all outcomes compare.
    pub fn at(point: Point, signals: &Signals<'_>) -> Self {
        let (contrast, at) = Contrast::learn(point, signals, Detail::Sharp);
        Self {
            contrast: contrast.value(&at),
            sharpest: contrast.sharpest(),
            point: at.point,
            converged: true,
        }
    }
}

pub(super) fn descend(
    mut point: Point,
    signals: &Signals<'_>,
    detail: Detail,
    mut prior: Prior,
    monitor: &mut Monitor<'_>,
) -> Result<Outcome> {
    let (mut least, mut idle) = (f64::INFINITY, 0);
    for _ in 0..MOST_MODELS {
        let (contrast, start) = Contrast::learn(point, signals, detail);
        let worthwhile = WORTHWHILE * contrast.parameters() as f64;
        let objective = Objective::new(contrast, &prior, &start);
        let (mut here, mut memory) = (objective.slope(start), Memory::default());
        for _ in 0..STEPS_WITH_ONE_MODEL {
            let after =
                |step: &Array1<f64>| objective.slope(objective.contrast.after(&here.at, step));
            let Some(next) = memory.step(&here, after) else { break };
            let gain = here.contrast() - next.contrast();
            here = next;
            monitor.count_iteration()?;
            if gain < worthwhile {
                break;
            }
        }
        prior.adapt(&here.at, &objective.covariance, &objective.contrast.places);
        let reached = here.information;
        (least, idle) = if reached < least - worthwhile { (reached, 0) } else { (least, idle + 1) };
        point = here.at.point;
        if idle == PATIENCE {
            break;
        }
    }
    Ok(Outcome { converged: idle == PATIENCE, ..Outcome::at(point, signals) })
}

/// The contrast and the prior together.
struct Objective<'a> {
    contrast: Contrast<'a>,
    precisions: Vec<Array2<f64>>,
    /// The inverse of their curvature where the contrast was learned.
    covariance: Array2<f64>,
}

impl<'a> Objective<'a> {
    fn new(contrast: Contrast<'a>, prior: &Prior, start: &Warped) -> Self {
        let (mut curvature, precisions) = (contrast.curvature(start), prior.precisions(start));
        curvature.diag_mut().mapv_inplace(|own| own * (1.0 + RELATIVE_DAMPING) + DAMPING);
        for (precision, place) in precisions.iter().zip(&contrast.places) {
            curvature.slice_mut(s![place.clone(), place.clone()]).scaled_add(1.0, precision);
        }
        Self { contrast, precisions, covariance: inverse(&curvature) }
    }

    fn slope(&self, at: Warped) -> Slope<'_> {
        let ((information, mut gradient), mut roughness) = (self.contrast.slope(&at), 0.0);
        let curves = at.all_curves().zip(&self.precisions).zip(&self.contrast.places);
        for ((curve, precision), place) in curves {
            let slopes = curve.slopes().ln();
            let pull = precision.dot(&slopes);
            roughness += slopes.dot(&pull) / 2.0;
            gradient.slice_mut(s![place.clone()]).scaled_add(1.0, &pull);
        }
        Slope { at, information, roughness, gradient, covariance: &self.covariance }
    }
}

struct Slope<'a> {
    at: Warped,
    information: f64,
    roughness: f64,
    gradient: Array1<f64>,
    covariance: &'a Array2<f64>,
}

impl Terrain<Ix1> for Slope<'_> {
    fn contrast(&self) -> f64 {
        self.information + self.roughness
    }

    fn gradient(&self) -> &Array1<f64> {
        &self.gradient
    }

    fn precondition(&self, gradient: &Array1<f64>) -> Array1<f64> {
        self.covariance.dot(gradient)
    }

    fn within_reach(&self, step: Array1<f64>) -> Array1<f64> {
        &step * (REACH / step.fold(REACH, |most, entry| entry.abs().max(most)))
    }
}
