//! Where a log-spline's pieces meet, and the quadratic B-splines on those knots.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::LazyLock;

use super::INTERVALS;
use super::banded::{BAND, Vector};
use crate::compute::{LogBins, Piece, exponential, logarithm};
use crate::density::Histogram;

const QUANTILES: usize = 64;
const SHARE_BY_QUANTILE: f64 = 0.4;

/// Shares of the samples, crowded at both ends, and the cube root of each step between them.
static SHARES: LazyLock<[(f64, f64); QUANTILES + 1]> = LazyLock::new(|| {
    let share = |k: usize| (1.0 - (PI * k as f64 / QUANTILES as f64).cos()) / 2.0;
    from_fn(|k| (share(k), (share(k + 1) - share(k)).cbrt()))
});

/// Increasing knots. A spline on them has two more coefficients than intervals.
pub(super) struct Knots(Vec<f64>);

impl Knots {
    /// About `intervals` intervals and more for long tails, none narrower than `narrowest`.
    /// The outermost ones are empty, so that the fit sees where the samples end.
    pub fn place(histogram: &Histogram, intervals: usize, narrowest: f64) -> Self {
        let positions = histogram.quantile_positions(SHARES.map(|(share, _)| share));
        let (advances, inner) = intervals_between(&positions, histogram.bins(), intervals - 2);
        let value = |position| histogram.bins().value(position);
        let (lowest, highest) = (value(positions[0]), value(positions[QUANTILES]));
        let mut knots = Vec::with_capacity(INTERVALS + 1);
        knots.extend([lowest; 2]);
        let (mut reached, mut next) = (0.0, 1.0);
        for (ends, advance) in positions.windows(2).zip(advances) {
            while next < inner && next < reached + advance {
                let knot = value(ends[0] + (ends[1] - ends[0]) * (next - reached) / advance);
                if (knot - knots[knots.len() - 1]).min(highest - knot) >= narrowest {
                    knots.push(knot);
                }
                next += 1.0;
            }
            reached += advance;
        }
        let before_last = knots[knots.len() - 1];
        let highest = highest.max(before_last + narrowest);
        knots.extend([highest, 2.0 * highest - before_last]);
        knots[0] = 2.0 * knots[1] - knots[2];
        Self(knots)
    }

    pub fn intervals(&self) -> usize {
        self.0.len() - 1
    }

    pub fn start(&self, interval: usize) -> f64 {
        self.0[interval]
    }

    pub fn width(&self, interval: usize) -> f64 {
        self.0[interval + 1] - self.0[interval]
    }

    /// The width of the two intervals that meet at a knot.
    fn span(&self, knot: usize) -> f64 {
        self.0[(knot + 1).min(self.intervals())] - self.0[knot.saturating_sub(1)]
    }

    /// The weights of coefficients `interval..` in the value at a `fraction` of that interval.
    #[inline(always)]
    pub fn value_weights(&self, interval: usize, fraction: f64) -> [f64; 3] {
        let first = (1.0 - fraction).powi(2) * self.width(interval) / self.span(interval);
        let last = fraction.powi(2) * self.width(interval) / self.span(interval + 1);
        [first, 1.0 - first - last, last]
    }

    /// The weights of coefficients `interval..` in the second derivative on that interval.
    fn curvature_weights(&self, interval: usize) -> [f64; 3] {
        let [first, last] =
            [interval, interval + 1].map(|knot| 2.0 / (self.span(knot) * self.width(interval)));
        [first, -first - last, last]
    }

    /// The weights of coefficients `interval..` in the jump of the second derivative at the end of
    /// that interval, in units of the knots' spacing there.
    pub fn jump_weights(&self, interval: usize) -> [f64; BAND] {
        let (left, right) =
            (self.curvature_weights(interval), self.curvature_weights(interval + 1));
        let unit = (self.span(interval + 1) / 2.0).powi(2);
        [-left[0], right[0] - left[1], right[1] - left[2], right[2]].map(|weight| weight * unit)
    }

    /// The spline as pieces, continued by straight lines that do not fall on the way out.
    pub fn pieces(&self, coefficients: &Vector) -> Vec<Piece> {
        let value = |interval, fraction| {
            dot(&self.value_weights(interval, fraction), &coefficients[interval..])
        };
        let slope =
            |knot: usize| 2.0 * (coefficients[knot + 1] - coefficients[knot]) / self.span(knot);
        let line = |origin, value, slope| Piece { origin, value, slope, curvature: 0.0 };
        let end = self.intervals();
        let inner = (0..end).map(|k| Piece {
            curvature: dot(&self.curvature_weights(k), &coefficients[k..]),
            ..line(self.0[k], value(k, 0.0), slope(k))
        });
        let left = line(self.0[0], value(0, 0.0), slope(0).min(0.0));
        let right = line(self.0[end], value(end - 1, 1.0), slope(end).max(0.0));
        [left].into_iter().chain(inner).chain([right]).collect()
    }
}

/// How many intervals go between each quantile and the next, and how many in all.
///
/// Some of those for the `bulk` follow the quantiles, which finds narrow peaks and hard edges. The
/// rest follow the cube root of the density, which reaches into the gaps between modes. Beyond where
/// a Gaussian ends there is one more for each octave, since a power law bends on every scale.
fn intervals_between(
    positions: &[f64; QUANTILES + 1],
    bins: &LogBins,
    bulk: usize,
) -> ([f64; QUANTILES], f64) {
    const OCTAVES_OF_A_GAUSSIAN: f64 = 3.0;
    let shares = &*SHARES;
    let cube_root_mass: [f64; QUANTILES] = from_fn(|k| {
        let width = (positions[k + 1] - positions[k]) as f32;
        shares[k].1 * f64::from(exponential(logarithm(width) * (2.0 / 3.0)))
    });
    let per_mass = (1.0 - SHARE_BY_QUANTILE) / cube_root_mass.iter().sum::<f64>();
    let in_tail = positions.map(|position| {
        let octaves = bins.octaves_from_centre(position);
        octaves - octaves.clamp(-OCTAVES_OF_A_GAUSSIAN, OCTAVES_OF_A_GAUSSIAN)
    });
    let wanted = bulk as f64 + in_tail[QUANTILES] - in_tail[0];
    let all = wanted.round().min((INTERVALS - 2) as f64);
    let advance = |k: usize| {
        let of_bulk = SHARE_BY_QUANTILE / QUANTILES as f64 + cube_root_mass[k] * per_mass;
        (bulk as f64 * of_bulk + in_tail[k + 1] - in_tail[k]) * all / wanted
    };
    (from_fn(advance), all)
}

#[inline(always)]
pub(super) fn dot<const N: usize>(weights: &[f64; N], coefficients: &[f64]) -> f64 {
    weights.iter().zip(&coefficients[..N]).map(|(weight, coefficient)| weight * coefficient).sum()
}
