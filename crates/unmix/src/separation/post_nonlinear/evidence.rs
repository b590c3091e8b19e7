//! Whether the samples show the curves that were found, and how many sources lie behind them.

use ndarray::Array1;

use super::Curve;
use super::contrast::Point;
use super::descent::Outcome;
use super::knots::Knots;
use super::remains::Remains;
use super::signals::{Signals, moments};
use crate::Result;
use crate::compute::linalg::{product, symmetric_eigen};

/// The nats that curves must save for each of their knots. Chance alone gives a half.
const GAIN_OF_A_KNOT: f64 = 1.5;
/// The nats a sample that a misfit of the source models seldom gives.
const PLAIN_GAIN: f64 = 0.2;
/// The negentropy of an output that all but sits on a few values.
const DISCRETE: f64 = 1.5;
/// The nats in some pair that the coarse measure can just see, and those that are no accident.
const SLIGHT_DEPENDENCE: f64 = 0.002;
const SOME_DEPENDENCE: f64 = 0.02;
/// By this factor curves must lower that measure.
const FAR_LESS: f64 = 3.0;
/// Powers of an axis of the corrected channels, which have unit variance. What lies below the first
/// is the curves' own error. Below the second it may be.
const CURVE_ERROR: f64 = 1e-4;
const WEAK: f64 = 1e-2;
/// The most that curves leave of an axis that holds only distortion.
const FLATTENED: f64 = 0.2;

/// Whether `bent` curves are clearly better than `straight` ones.
///
/// The contrast alone can be fooled. Leaving out clipped rows makes the rest dependent, which curves
/// can undo. A curve that is steep at tied values seems to spread them. And a small gain may come
/// from a misfit of the source models. In each case the outputs themselves must come out far less
/// dependent, on every row. They may never come out more so.
pub(super) fn shows_distortion(
    straight: &Outcome,
    bent: &Outcome,
    signals: &Signals<'_>,
) -> Result<bool> {
    let saved = straight.contrast - bent.contrast;
    let knots: usize = bent.point.curves.iter().map(|curve| curve.knots().len()).sum();
    if saved < GAIN_OF_A_KNOT * knots as f64 {
        return Ok(false);
    }
    let is_plain = saved > PLAIN_GAIN * signals.count as f64;
    // Nothing fakes the loss of a whole dimension, and the output that is left over is dependent.
    if is_plain && count_sources(&bent.point, signals)? < signals.channels() {
        return Ok(true);
    }
    let left = |point: &Point| {
        Remains::new(&signals.outputs_everywhere(point), signals.threads).map(|it| most(&it))
    };
    let (before, after) = (left(&straight.point)?, left(&bent.point)?);
    let is_far_less = |margin: f64| FAR_LESS * after + margin < before;
    Ok(match (is_plain, signals.is_clipped) {
        _ if straight.sharpest.max(bent.sharpest) > DISCRETE => is_far_less(SOME_DEPENDENCE),
        (false, true) => is_far_less(SOME_DEPENDENCE),
        (true, true) => is_far_less(SLIGHT_DEPENDENCE),
        (true, false) => after < (before + SLIGHT_DEPENDENCE).min(before.midpoint(SOME_DEPENDENCE)),
        // Sources that are dependent in truth give small gains too, but stay dependent.
        (false, false) => is_far_less(SLIGHT_DEPENDENCE) && after < FAR_LESS * SLIGHT_DEPENDENCE,
    })
}

/// With fewer sources than channels, the right curves flatten the samples into fewer dimensions.
/// The outputs that are left over hold the curves' error, which depends on the sources.
pub(super) fn count_sources(point: &Point, signals: &Signals<'_>) -> Result<usize> {
    let straight = Vec::from_iter(signals.knots().iter().map(Knots::straight));
    let weakest = axis_powers(&straight, signals)?.fold(1.0, |least, power| power.min(least));
    // An axis that was about as weak without curves is a faint source.
    let (powers, flat) = (axis_powers(&point.curves, signals)?, FLATTENED * weakest);
    let above = |least: f64| powers.iter().filter(|&&power| power > least.min(flat)).count();
    let are_errors = above(WEAK) < above(CURVE_ERROR)
        && most(&Remains::new(&signals.outputs(point), signals.threads)?) > SOME_DEPENDENCE;
    Ok(above(if are_errors { WEAK } else { CURVE_ERROR }))
}

/// The two outputs that depend on each other most, if that is no accident. With few channels a false
/// minimum can leave too little dependence to see, so a lone pair is always named.
pub(super) fn most_dependent(
    point: &Point,
    signals: &Signals<'_>,
) -> Result<Option<(usize, usize)>> {
    let information = Remains::new(&signals.outputs(point), signals.threads)?.information();
    let other_pairs = signals.channels() * (signals.channels() - 1) / 2 - 1;
    let least = SLIGHT_DEPENDENCE * (other_pairs as f64).sqrt();
    let pairs = information.indexed_iter().filter(|&((i, j), &nats)| i > j && nats >= least);
    Ok(pairs.max_by(|one, other| one.1.total_cmp(other.1)).map(|(pair, _)| pair))
}

/// The powers of the principal axes of the channels after their `curves`, each at unit variance.
fn axis_powers(curves: &[Curve], signals: &Signals<'_>) -> Result<Array1<f64>> {
    let corrected = signals.corrected(curves);
    let (mean, sizes) = moments(&corrected);
    let standard = (corrected - mean) / sizes;
    Ok(symmetric_eigen(&(product(&standard.t(), &standard) / standard.nrows() as f64))?.0)
}

fn most(remains: &Remains<'_>) -> f64 {
    remains.information().fold(0.0, |most, nats| nats.max(most))
}
