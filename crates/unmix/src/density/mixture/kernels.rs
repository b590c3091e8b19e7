//! Vector kernels on one block of points.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, u64x8};
use fearless_simd_macros::simd;

use super::joint::Mode;

/// The points in a block.
pub(super) const WIDTH: usize = 128;

/// One coordinate of the points of a block.
pub(super) type Lanes = [f64; WIDTH];

/// For each point of a block, each mode's share of it. The density is `total` × exp(`peak`).
pub(super) struct Posterior {
    pub shares: Vec<Lanes>,
    peak: Lanes,
    total: Lanes,
    centred: Vec<Lanes>,
}

impl Posterior {
    pub fn new(modes: usize, dimensions: usize) -> Self {
        let zero = [0.0; WIDTH];
        Self { shares: vec![zero; modes], peak: zero, total: zero, centred: vec![zero; dimensions] }
    }

    pub fn log_density(&self, lane: usize) -> f64 {
        self.peak[lane] + self.total[lane].ln()
    }
}

#[simd]
pub(super) fn weigh<S: Simd>(simd: S, modes: &[Mode], block: &[Lanes], posterior: &mut Posterior) {
    let Posterior { shares, centred, .. } = posterior;
    let mut peak = [f64::MIN; WIDTH];
    for (mode, share) in modes.iter().zip(shares.iter_mut()) {
        centre(mode, block, centred);
        share.fill(mode.log_height);
        for i in 0..block.len() {
            let mut white = [0.0; WIDTH];
            for (j, offset) in centred[..=i].iter().enumerate() {
                let factor = mode.covariance.whitener[[i, j]];
                update(&mut white, offset, |sum, x| sum + factor * x);
            }
            update(share, &white, |log, z| log - 0.5 * z * z);
        }
        update(&mut peak, share, |peak, log| if log > peak { log } else { peak });
    }
    let mut total = [0.0; WIDTH];
    for share in shares.iter_mut() {
        update(share, &peak, |log, peak| log - peak);
        exponentiate(simd, share);
        update(&mut total, share, |sum, share| sum + share);
    }
    (posterior.peak, posterior.total) = (peak, total);
    total.iter_mut().for_each(|sum| *sum = sum.recip());
    for share in shares {
        update(share, &total, |share, scale| share * scale);
    }
}

#[simd]
pub(super) fn add_score<S: Simd>(
    _: S,
    modes: &[Mode],
    block: &[Lanes],
    posterior: &mut Posterior,
    scores: &mut [Lanes],
) {
    for (mode, share) in modes.iter().zip(&posterior.shares) {
        centre(mode, block, &mut posterior.centred);
        for (j, offset) in posterior.centred.iter_mut().enumerate() {
            update(offset, share, |x, share| x * share);
            for (i, score) in scores.iter_mut().enumerate() {
                let factor = mode.covariance.precision[[i, j]];
                update(score, offset, |sum, x| sum + factor * x);
            }
        }
    }
}

/// Adds to `totals`, in the order in which `Blocks::expect` reads them.
#[simd]
pub(super) fn add_moments<S: Simd>(
    simd: S,
    modes: &[Mode],
    block: &[Lanes],
    valid: usize,
    posterior: &mut Posterior,
    totals: &mut [f64],
) {
    const ONES: Lanes = [1.0; WIDTH];
    posterior.peak[valid..].fill(0.0);
    posterior.total[valid..].fill(1.0);
    // Each total lies between 1 and the number of modes, so one logarithm serves the whole block.
    let mut products = [1.0; 8];
    for totals in posterior.total.as_chunks::<8>().0 {
        update(&mut products, totals, |product, total| product * total);
    }
    totals[0] += dot(simd, &posterior.peak, &ONES) + products.iter().product::<f64>().ln();
    let mut next = 1;
    for (mode, share) in modes.iter().zip(&mut posterior.shares) {
        share[valid..].fill(0.0);
        centre(mode, block, &mut posterior.centred);
        totals[next] += dot(simd, share, &ONES);
        next += 1;
        for (i, offset) in posterior.centred.iter().enumerate() {
            let mut weighted = *share;
            update(&mut weighted, offset, |share, x| share * x);
            totals[next] += dot(simd, &weighted, &ONES);
            for (j, other) in posterior.centred[..=i].iter().enumerate() {
                totals[next + 1 + j] += dot(simd, &weighted, other);
            }
            next += i + 2;
        }
    }
}

#[inline(always)]
fn centre(mode: &Mode, block: &[Lanes], centred: &mut [Lanes]) {
    for (axis, (to, from)) in centred.iter_mut().zip(block).enumerate() {
        let mean = mode.mean[axis];
        update(to, from, |_, x| x - mean);
    }
}

#[inline(always)]
fn update<const N: usize>(to: &mut [f64; N], from: &[f64; N], rule: impl Fn(f64, f64) -> f64) {
    for (to, &from) in to.iter_mut().zip(from) {
        *to = rule(*to, from);
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &Lanes, b: &Lanes) -> f64 {
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = f64x8::simd_from(simd, *a).mul_add(f64x8::simd_from(simd, *b), sums);
    }
    sums.reduce_sum()
}

/// Replaces each x ≤ 0 by exp(x), to 13 digits.
#[inline(always)]
fn exponentiate<S: Simd>(simd: S, values: &mut Lanes) {
    // Stopping here keeps later products clear of the slow subnormal numbers.
    const LOWEST: f64 = -200.0;
    // Adding 1.5 × 2⁵² rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const FACTORIALS: [[f64; 2]; 6] = [
        [3_628_800., 39_916_800.],
        [40_320., 362_880.],
        [720., 5040.],
        [24., 120.],
        [2., 6.],
        [1., 1.],
    ];
    for values in values.as_chunks_mut::<8>().0 {
        let x = f64x8::simd_from(simd, *values).max_precise(LOWEST);
        let rounded = x.mul_add(LOG2_E, ROUNDER);
        let rest = (rounded - ROUNDER).mul_add(-LN_2, x);
        // Taking the terms in pairs halves the chain of products that wait on each other.
        let (mut series, square) = (f64x8::splat(simd, 0.0), rest * rest);
        for [even, odd] in FACTORIALS {
            series = series.mul_add(square, rest.mul_add(1.0 / odd, 1.0 / even));
        }
        let bits = series.bitcast::<u64x8<S>>() + (rounded.bitcast::<u64x8<S>>() << 52);
        *values = bits.bitcast::<f64x8<S>>().to_array();
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn exponential_matches_the_standard_library() {
        for block in 0..156 {
            let logs: Lanes = from_fn(|lane| -0.00997 * (block * WIDTH + lane) as f64);
            let mut values = logs;
            dispatch!(Level::new(), simd => exponentiate(simd, &mut values));
            assert!(logs.iter().zip(values).all(|(x, y)| (y / x.exp() - 1.0).abs() < 1e-13));
        }
    }
}
