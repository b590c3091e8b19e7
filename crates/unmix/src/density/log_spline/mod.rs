//! A density whose logarithm is a quadratic spline, as detailed as the samples support.
//!
//! The fit is a Poisson regression on narrow cells. Each jump in the spline's second derivative has
//! a Gaussian prior whose variance is learned too. With no jumps the density is Gaussian, so weak
//! evidence gives a mild departure from it, while a few large jumps make a sharp peak or an edge.

mod banded;
mod knots;

use banded::{BAND, Banded, Vector};
use knots::{Knots, dot};

use super::Histogram;
use crate::compute::{Kernels, PIECES, PiecewiseQuadratic};

/// The two tails take a piece each.
const INTERVALS: usize = PIECES - 2;
const COEFFICIENTS: usize = INTERVALS + 2;

/// How closely a density follows its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Broad features only, which give the contrast few and wide minima.
    Smooth,
    /// All that the samples support, for the least error.
    Sharp,
}

#[derive(Clone, Debug)]
pub(crate) struct LogSpline {
    /// Minus the logarithm of the density. Its derivative is the score.
    pub surprise: PiecewiseQuadratic,
    /// Nats a sample by which it fits better than a Gaussian.
    pub negentropy: f64,
    /// Whether a clear valley parts the bulk of its samples.
    pub multimodal: bool,
}

impl LogSpline {
    /// Fits the histogram of a signal of unit variance, which is worth `effective_samples`
    /// independent ones and was rounded to multiples of `step`.
    pub fn fit(histogram: &Histogram, effective_samples: f64, step: f64, detail: Detail) -> Self {
        let (intervals, blur) = match detail {
            Detail::Smooth => (8, 0.3),
            Detail::Sharp => (30, 3.0 / effective_samples.sqrt()),
        };
        // Ties would otherwise have an infinite density, and draw components to them.
        let blur = step.max(blur * f64::from(histogram.bins().scale));
        let knots = Knots::place(histogram, intervals, blur * 0.5);
        let cells = Cell::all(histogram, &knots, blur, effective_samples);
        let coefficients = Kernels::best().vectorise(
            #[inline(always)]
            || regress(&cells, &knots, effective_samples),
        );
        Self {
            surprise: PiecewiseQuadratic::new(&knots.pieces(&coefficients)),
            negentropy: gain_over_gaussian(&cells, &coefficients),
            multimodal: has_valley(&cells, &coefficients, effective_samples),
        }
    }
}

/// A stretch of values so narrow that the density is taken to be constant on it.
struct Cell {
    interval: usize,
    weights: [f64; 3],
    centre: f64,
    count: f64,
    /// The count that a density of 1 would give.
    exposure: f64,
}

impl Cell {
    fn all(histogram: &Histogram, knots: &Knots, blur: f64, samples: f64) -> Vec<Self> {
        let (mut below, parts) = (0.0, 90 / knots.intervals());
        let cell = |index: usize| {
            let (interval, part) = (index / parts, (index % parts) as f64 + 0.5);
            let width = knots.width(interval) / parts as f64;
            let centre = knots.start(interval) + part * width;
            let before =
                std::mem::replace(&mut below, histogram.blurred_below(centre + width / 2.0, blur));
            Self {
                interval,
                weights: knots.value_weights(interval, part / parts as f64),
                centre,
                count: (below - before).max(0.0) * samples / histogram.total(),
                exposure: width * samples,
            }
        };
        (0..knots.intervals() * parts).map(cell).collect()
    }

    #[inline(always)]
    fn surprise(&self, coefficients: &Vector) -> f64 {
        dot(&self.weights, &coefficients[self.interval..])
    }
}

/// Alternates Newton steps on the coefficients with MacKay's updates of the prior variances.
#[inline(always)]
fn regress(cells: &[Cell], knots: &Knots, samples: f64) -> Vector {
    let jumps: Vec<[f64; BAND]> =
        (0..knots.intervals() - 1).map(|k| knots.jump_weights(k)).collect();
    let mut variances = [0.1; INTERVALS];
    let mut shared = variances[0];
    let mut surprises: Vec<f64> =
        cells.iter().map(|cell| (cell.exposure / (cell.count + 0.1)).ln()).collect();
    let mut coefficients = [0.0; _];
    let rounds = 10;
    for round in 0..rounds {
        let (mut system, mut target) = (Banded::zeros(knots.intervals() + 2), [0.0; _]);
        for (cell, &surprise) in cells.iter().zip(&surprises) {
            let expected = cell.exposure * f64::from((-surprise as f32).exp());
            // A cell with far more samples than expected would make the step overshoot.
            let weight = expected.max(cell.count / 2.0) + 1e-9;
            system.add_outer(cell.interval, &cell.weights, weight);
            for (target, basis) in target[cell.interval..].iter_mut().zip(cell.weights) {
                *target += basis * (weight * surprise + expected - cell.count);
            }
        }
        for (k, (jump, variance)) in jumps.iter().zip(variances).enumerate() {
            system.add_outer(k, jump, 1.0 / variance);
        }
        let factors = system.factor();
        coefficients = factors.solve(target);
        for (cell, surprise) in cells.iter().zip(&mut surprises) {
            *surprise =
                cell.surprise(&coefficients).max((cell.exposure / (4.0 * cell.count + 4.0)).ln());
        }
        if round + 2 >= rounds {
            continue;
        }
        let covariance = factors.inverse();
        let mut evidence = [(0.0, 0.0); INTERVALS];
        let (mut power, mut freedom) = (0.0, 0.0);
        for (k, jump) in jumps.iter().enumerate() {
            let determined =
                (1.0 - covariance.quadratic_form(k, jump) / variances[k]).clamp(1e-9, 1.0);
            evidence[k] = (dot(jump, &coefficients[k..]).powi(2), determined);
            power += evidence[k].0 / variances[k];
            freedom += determined;
        }
        let least = 2.0;
        shared *= (power / freedom / 1.0).max((least / freedom).powi(2).min(4.0));
        shared = shared.clamp(1e-6 / samples, 10.0);
        let pull = 0.5;
        for (variance, (power, determined)) in variances.iter_mut().zip(evidence) {
            *variance = ((power + pull * shared) / (determined + pull)).min(10.0);
        }
    }
    coefficients
}

/// Both densities are normalised on the same cells, so the error of binning cancels.
fn gain_over_gaussian(cells: &[Cell], coefficients: &Vector) -> f64 {
    let total: f64 = cells.iter().map(|cell| cell.count).sum();
    let mean = |of: &dyn Fn(&Cell) -> f64| {
        cells.iter().map(|cell| cell.count * of(cell)).sum::<f64>() / total
    };
    let centre = mean(&|cell| cell.centre);
    let variance = mean(&|cell| (cell.centre - centre).powi(2));
    let cross_entropy = |surprise: &dyn Fn(&Cell) -> f64| {
        mean(surprise)
            + cells.iter().map(|cell| cell.exposure * (-surprise(cell)).exp()).sum::<f64>().ln()
    };
    cross_entropy(&|cell| (cell.centre - centre).powi(2) / (2.0 * variance))
        - cross_entropy(&|cell| cell.surprise(coefficients))
}

fn has_valley(cells: &[Cell], coefficients: &Vector, samples: f64) -> bool {
    const DEPTH: f64 = 0.3;
    let (mut below, mut peak, mut valley) = (0.0, f64::INFINITY, f64::NEG_INFINITY);
    cells.iter().any(|cell| {
        let in_bulk = below + cell.count > 0.05 * samples && below < 0.95 * samples;
        let surprise = cell.surprise(coefficients);
        below += cell.count;
        if in_bulk && surprise > peak + DEPTH {
            valley = valley.max(surprise);
        } else if in_bulk {
            peak = peak.min(surprise);
        }
        in_bulk && surprise < valley - DEPTH
    })
}
