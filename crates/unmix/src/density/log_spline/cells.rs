//! The data of the regression: counts in cells so narrow that the density hardly changes on one.
//!
//! Each quantity is an array over the cells, so that the arithmetic on it is vectorised.

use super::banded::Vector;
use super::knots::{Knots, dot};
use crate::compute::exponential;
use crate::density::Histogram;

const CELLS: usize = 96;

/// A value for each cell. Those past the last cell have no count and no exposure.
pub(super) type PerCell = [f64; CELLS];

pub(super) struct Cells {
    /// How many cells an interval between knots has.
    pub parts: usize,
    pub intervals: usize,
    /// The weights of its interval's three coefficients, at each cell's centre.
    pub weights: [[f64; 3]; CELLS],
    centres: PerCell,
    pub counts: PerCell,
    /// The count that a density of 1 would give.
    pub exposures: PerCell,
}

impl Cells {
    /// The counts are scaled to add up to `samples`.
    #[inline(always)]
    pub fn new(histogram: &Histogram, knots: &Knots, blur: f64, samples: f64) -> Self {
        let (intervals, zeros) = (knots.intervals(), [0.0; CELLS]);
        let parts = (CELLS / intervals).min(12);
        let mut cells = Self {
            parts,
            intervals,
            weights: [[0.0; 3]; CELLS],
            centres: zeros,
            counts: zeros,
            exposures: zeros,
        };
        let (mut below, per_count) = (0.0, samples / histogram.total());
        for interval in 0..intervals {
            let width = knots.width(interval) / parts as f64;
            for (part, cell) in cells.of(interval).enumerate() {
                let end = knots.start(interval) + (part + 1) as f64 * width;
                let before = std::mem::replace(&mut below, histogram.blurred_below(end, blur));
                cells.weights[cell] =
                    knots.value_weights(interval, (part as f64 + 0.5) / parts as f64);
                cells.centres[cell] = end - width / 2.0;
                cells.counts[cell] = (below - before).max(0.0) * per_count;
                cells.exposures[cell] = width * samples;
            }
        }
        cells
    }

    #[inline(always)]
    pub fn of(&self, interval: usize) -> std::ops::Range<usize> {
        interval * self.parts..(interval + 1) * self.parts
    }

    /// The spline at each cell's centre.
    #[inline(always)]
    pub fn surprises(&self, coefficients: &Vector) -> PerCell {
        let mut surprises = [0.0; CELLS];
        for interval in 0..self.intervals {
            for cell in self.of(interval) {
                surprises[cell] = dot(&self.weights[cell], &coefficients[interval..]);
            }
        }
        surprises
    }

    /// The counts that a density with these `surprises` gives.
    #[inline(always)]
    pub fn expected(&self, surprises: &PerCell) -> PerCell {
        let mut expected = self.exposures;
        for (expected, &surprise) in expected.iter_mut().zip(surprises) {
            *expected *= f64::from(exponential(-surprise as f32));
        }
        expected
    }

    /// Allows for the density's slope and bend within each cell. Without this, wide cells in the
    /// tails would make a Gaussian look slightly heavy-tailed.
    #[inline(always)]
    pub fn correct_exposures(&mut self, knots: &Knots, coefficients: &Vector) {
        for (interval, piece) in knots.pieces(coefficients)[1..=self.intervals].iter().enumerate() {
            let width = knots.width(interval) / self.parts as f64;
            for cell in self.of(interval) {
                let slope = piece.slope + piece.curvature * (self.centres[cell] - piece.origin);
                self.exposures[cell] *= (1.0
                    + (slope * slope - piece.curvature) * width * width / 24.0)
                    .clamp(0.5, 2.0);
            }
        }
    }

    /// Both densities are normalised on the same cells, so the error of binning cancels.
    #[inline(always)]
    pub fn gain_over_gaussian(&self, surprises: &PerCell) -> f64 {
        let total: f64 = self.counts.iter().sum();
        let mean = |values: &PerCell| dot(&self.counts, values) / total;
        let centre = mean(&self.centres);
        let squares = self.centres.map(|value| (value - centre).powi(2));
        let variance = mean(&squares);
        let cross_entropy = |surprises: &PerCell| {
            mean(surprises) + self.expected(surprises).iter().sum::<f64>().ln()
        };
        cross_entropy(&squares.map(|square| square / (2.0 * variance))) - cross_entropy(surprises)
    }

    pub fn has_valley(&self, surprises: &PerCell) -> bool {
        const DEPTH: f64 = 0.3;
        let total: f64 = self.counts.iter().sum();
        let (mut below, mut peak, mut valley) = (0.0, f64::INFINITY, f64::NEG_INFINITY);
        self.counts.iter().zip(surprises).any(|(count, &surprise)| {
            let in_bulk = below + count > 0.05 * total && below < 0.95 * total;
            below += count;
            if in_bulk && surprise > peak + DEPTH {
                valley = valley.max(surprise);
            } else if in_bulk {
                peak = peak.min(surprise);
            }
            in_bulk && surprise < valley - DEPTH
        })
    }
}
