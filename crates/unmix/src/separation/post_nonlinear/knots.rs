//! Where a curve's pieces meet, and the curves that a search starts from.

use std::array::from_fn;

use statrs::distribution::{ContinuousCDF, Normal};

use super::Curve;

const KNOTS: usize = 17;
/// Knots are the quantiles that a Gaussian has at steps of this many deviations.
const SPACING: f64 = 0.42;
/// The narrowest piece of a signal of unit variance, which merges the knots of tied values.
const NARROWEST: f64 = 1e-5;
/// A piece below this share of its neighbour is a sliver.
const SLIVER: f64 = 0.01;
/// How much wider each piece of a long tail is than the one before it.
const WIDENING: f64 = 2.0;
const MOST_IN_A_TAIL: usize = 3;

/// Quantiles of a signal of unit variance, each with the same quantile of a Gaussian.
pub(super) struct Knots(Vec<(f64, f64)>);

impl Knots {
    /// From the signal's `quantiles` at any increasing shares.
    pub fn place(quantiles: impl FnOnce([f64; KNOTS]) -> [f64; KNOTS]) -> Self {
        let gaussian: [f64; KNOTS] = from_fn(|k| (k as f64 - (KNOTS / 2) as f64) * SPACING);
        let mut shares = gaussian.map(|deviations| Normal::standard().cdf(deviations));
        (shares[0], shares[KNOTS - 1]) = (0.0, 1.0);
        let mut knots: Vec<_> = quantiles(shares).into_iter().zip(gaussian).collect();
        knots.dedup_by(|next, kept| next.0 - kept.0 < NARROWEST);
        if let [(only, deviations)] = knots[..] {
            knots.push((only + 1.0, deviations + 1.0));
        }
        Self(knots)
    }

    /// Without the pieces that span only a cluster of nearly tied values, where a curve would gain
    /// by growing steep.
    pub fn without_slivers(mut self) -> Self {
        let narrow = |knots: &[(f64, f64)]| {
            let (left, right) = (knots[1].0 - knots[0].0, knots[2].0 - knots[1].0);
            left.min(right) < SLIVER * left.max(right)
        };
        while let Some(first) = self.0.windows(3).position(narrow) {
            self.0.remove(first + 1);
        }
        self
    }

    /// With more knots in a long tail, where a slope must be able to fall away as a power does.
    pub fn with_tails(mut self) -> Self {
        for _end in 0..2 {
            self.0.reverse();
            for _ in 0..MOST_IN_A_TAIL {
                let [.., before, inner, outer] = self.0[..] else { break };
                let next = WIDENING * (inner.0 - before.0);
                if (outer.0 - inner.0) / next < WIDENING {
                    break;
                }
                self.0.pop();
                let further = (outer.0, 2.0 * outer.1 - inner.1);
                self.0.extend([(inner.0 + next, outer.1), further]);
            }
        }
        self
    }

    /// The curve that changes nothing.
    pub fn straight(&self) -> Curve {
        Curve::new(self.positions(), vec![1.0; self.0.len()], self.0[0].0)
    }

    /// The curve that makes the signal nearly Gaussian, as a mixture of many sources is.
    pub fn gaussianising(&self) -> Curve {
        let slope = |k: usize| {
            let (low, high) = (self.0[k.saturating_sub(1)], self.0[(k + 1).min(self.0.len() - 1)]);
            (high.1 - low.1) / (high.0 - low.0)
        };
        Curve::new(self.positions(), (0..self.0.len()).map(slope).collect(), self.0[0].1)
    }

    fn positions(&self) -> Vec<f64> {
        self.0.iter().map(|knot| knot.0).collect()
    }
}
