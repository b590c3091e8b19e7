//! Descent on the curves and the matrix together, by Fisher scoring.
//!
//! Each curve has a Gaussian prior on its roughness whose strength is learned too, as in Wood and
//! Fasiolo, "A generalized Fellner-Schall method for smoothing parameter optimization". So a curve
//! bends only as far as its samples show.

use ndarray::{Array1, Array2, ArrayRef1, s};

use super::contrast::{Contrast, Point, Signals};
use super::knots::roughness;
use crate::Result;
use crate::compute::linalg::inverse;
use crate::density::Detail;
use crate::progress::Monitor;

const MOST_STEPS: usize = 100;
/// A descent ends when this many steps together save less than [`WORTHWHILE`] nats a parameter.
const PATIENCE: usize = 3;
const WORTHWHILE: f64 = 0.025;
const BACKTRACKS: usize = 5;
/// No slope changes by more than this factor's logarithm in one step.
const REACH: f64 = 1.0;
/// Added to the curvature, which is zero for a curve's overall gain and unsure for its ends.
const DAMPING: f64 = 30.0;
const RELATIVE_DAMPING: f64 = 1e-5;
/// The precision of the prior on roughness: that of each warp, and of each curve at first.
const FIRST_STIFFNESS: f64 = 30.0;
const STIFFNESS: std::ops::RangeInclusive<f64> = 1.0..=1e6;

/// Where a descent ended.
pub(super) struct Outcome {
    pub point: Point,
    /// The mutual information there up to a constant, as a sum over the samples of each tile.
    pub contrasts: Array1<f64>,
    pub converged: bool,
}

impl Outcome {
    /// Measures the contrast with sharp densities and no warps, so that all outcomes compare.
    pub fn at(point: Point, signals: &Signals<'_>) -> Self {
        let around = Contrast::around(point, signals, Detail::Sharp);
        let (point, contrasts) = around.after(&Array1::zeros(around.parameters()));
        Self { point, contrasts, converged: true }
    }

    pub fn contrast(&self) -> f64 {
        self.contrasts.sum()
    }
}

pub(super) fn descend(
    mut point: Point,
    signals: &Signals<'_>,
    detail: Detail,
    monitor: &mut Monitor<'_>,
) -> Result<Outcome> {
    let mut stiffness = vec![FIRST_STIFFNESS; point.curves.len()];
    let (mut least, mut idle) = (f64::INFINITY, 0);
    for _ in 0..MOST_STEPS {
        let contrast = Contrast::around(point, signals, detail);
        let prior = Prior::new(&contrast, &stiffness);
        let (gradient, mut curvature) = contrast.derivatives();
        curvature.diag_mut().mapv_inplace(|own| own * (1.0 + RELATIVE_DAMPING) + DAMPING);
        let covariance = inverse(&(curvature + &prior.precision));
        let direction = -covariance.dot(&(gradient + prior.precision.dot(&prior.here)));
        let (step, next, reached) = search_line(&contrast, &prior, direction);
        if detail == Detail::Sharp {
            prior.adapt(&contrast, &step, &covariance, &mut stiffness);
        }
        point = next;
        monitor.count_iteration()?;
        let worthwhile = WORTHWHILE * step.len() as f64;
        (least, idle) = if reached < least - worthwhile { (reached, 0) } else { (least, idle + 1) };
        if idle == PATIENCE {
            break;
        }
    }
    Ok(Outcome { converged: idle == PATIENCE, ..Outcome::at(point, signals) })
}

/// A step along `direction` that lowers the contrast and the roughness together, or else none.
/// Returns it with where it leads and the contrast there.
fn search_line(
    contrast: &Contrast<'_>,
    prior: &Prior,
    direction: Array1<f64>,
) -> (Array1<f64>, Point, f64) {
    let longest = REACH / direction.fold(0.0, |most, entry| entry.abs().max(most));
    let go = |step: Array1<f64>| {
        let (point, reached) = contrast.after(&step);
        let reached = reached.sum();
        (reached + prior.penalty(&step), (step, point, reached))
    };
    let stay = go(Array1::zeros(direction.len()));
    let mut length = longest.min(1.0);
    let mut best = go(&direction * length);
    if best.0 < stay.0 {
        // Far from the minimum, squared gradients overstate the curvature.
        while 2.0 * length <= longest {
            length *= 2.0;
            let further = go(&direction * length);
            if further.0 < best.0 { best = further } else { break }
        }
        return best.1;
    }
    let mut shorter =
        (1..=BACKTRACKS).map(|halvings| go(&direction * length / f64::from(1 << halvings)));
    shorter.find(|next| next.0 < stay.0).unwrap_or(stay).1
}

/// The prior on the roughness of the curves and the warps.
struct Prior {
    precision: Array2<f64>,
    /// The logarithms of the present slopes, laid out as a step.
    here: Array1<f64>,
}

impl Prior {
    fn new(contrast: &Contrast<'_>, stiffness: &[f64]) -> Self {
        let size = contrast.parameters();
        let (mut precision, mut here) = (Array2::zeros((size, size)), Array1::zeros(size));
        for (index, place) in contrast.places[..2 * stiffness.len()].iter().enumerate() {
            let stiffness = stiffness.get(index).copied().unwrap_or(FIRST_STIFFNESS);
            let mut block = precision.slice_mut(s![place.clone(), place.clone()]);
            block.scaled_add(stiffness, &roughness(place.len()));
        }
        for (curve, place) in contrast.point.curves.iter().zip(&contrast.places) {
            here.slice_mut(s![place.clone()]).assign(&curve.slopes().ln());
        }
        Self { precision, here }
    }

    fn penalty(&self, step: &ArrayRef1<f64>) -> f64 {
        let there = &self.here + &step.view();
        there.dot(&self.precision.dot(&there)) / 2.0
    }

    /// Moves each curve's `stiffness` to where its roughness matches its degrees of freedom.
    fn adapt(
        &self,
        contrast: &Contrast<'_>,
        step: &ArrayRef1<f64>,
        covariance: &Array2<f64>,
        stiffness: &mut [f64],
    ) {
        let there = &self.here + &step.view();
        for (stiffness, place) in stiffness.iter_mut().zip(&contrast.places) {
            let (block, slopes) =
                (s![place.clone(), place.clone()], there.slice(s![place.clone()]));
            let precision = self.precision.slice(block);
            let freedom = (place.len() - 1) as f64 - (&precision * &covariance.slice(block)).sum();
            let rough = slopes.dot(&precision.dot(&slopes)) + f64::EPSILON;
            *stiffness = (*stiffness * freedom / rough).clamp(*STIFFNESS.start(), *STIFFNESS.end());
        }
    }
}
