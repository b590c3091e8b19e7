//! A density whose logarithm is a quadratic spline, as detailed as the samples support.
//!
//! The fit is a Poisson regression on narrow cells. Each jump in the spline's second derivative has
//! a Gaussian prior whose variance is learned too. With no jumps the density is Gaussian, so weak
//! evidence gives a mild departure from it, while a few large jumps make a sharp peak or an edge.

mod banded;
mod cells;
mod knots;
mod regression;
#[cfg(test)]
mod tests;

use cells::Cells;
use knots::Knots;

use super::Histogram;
use crate::compute::{Kernels, PIECES, PiecewiseQuadratic};

/// The two tails take a piece each.
const INTERVALS: usize = PIECES - 2;
const COEFFICIENTS: usize = INTERVALS + 2;

/// Standard deviations.
const BROAD_BLUR: f64 = 0.5;
/// A third of a Gaussian's.
const SPIKY_BULK: f32 = 0.2;

/// How closely a density follows its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Nothing narrow beside the standard deviation. A source that is mostly silent would otherwise
    /// put a cusp wherever it cancels in an output, and the descent would stop at the first.
    Broad,
    /// Nothing narrow beside the bulk of the samples, which gives the contrast few and wide minima.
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
    /// A quarter of the distance between the outer deciles.
    bulk: f32,
}

impl LogSpline {
    /// Fits the histogram of a signal of unit variance, which is worth `effective_samples`
    /// independent ones and was rounded to multiples of `step`.
    pub fn fit(histogram: &Histogram, effective_samples: f64, step: f64, detail: Detail) -> Self {
        let (intervals, blur) = match detail {
            Detail::Broad | Detail::Smooth => (8, 0.3),
            Detail::Sharp => (INTERVALS, 5.0 / effective_samples.sqrt()),
        };
        // Ties would otherwise have an infinite density, and draw components to them.
        let least = if detail == Detail::Broad { step.max(BROAD_BLUR) } else { step };
        let blur = least.max(blur * f64::from(histogram.bins().scale));
        let knots = Knots::place(histogram, intervals, blur / 2.0);
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                let mut cells = Cells::new(histogram, &knots, blur, effective_samples);
                let coefficients = regression::fit(&mut cells, &knots);
                let surprises = cells.surprises(&coefficients);
                Self {
                    surprise: PiecewiseQuadratic::new(&knots.pieces(&coefficients)),
                    negentropy: cells.gain_over_gaussian(&surprises),
                    multimodal: cells.has_valley(&surprises),
                    bulk: histogram.bins().scale,
                }
            },
        )
    }

    /// Whether rare large values hold most of the power.
    pub fn is_spiky(&self) -> bool {
        self.bulk < SPIKY_BULK
    }
}
