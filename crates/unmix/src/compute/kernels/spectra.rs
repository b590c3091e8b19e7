//! Kernels on one frequency of several sources, with a frame to a column.
//!
//! Complex signals take two rows each: the real part, then the imaginary.

use fearless_simd::{dispatch, f32x16, prelude::*};
use fearless_simd_macros::simd;
use num_complex::Complex32;

use super::Kernels;
use crate::compute::Tile;

impl Kernels {
    /// Takes from the complex signal `target` the multiple of `along` that leaves it the least
    /// power, under the target's row of `weights`. Returns that multiple.
    pub fn deflate(
        self,
        signals: &mut Tile,
        weights: &Tile,
        target: usize,
        along: usize,
    ) -> Complex32 {
        let (stride, rows) = (signals.stride(), 0..signals.rows());
        let [changed, along] = signals
            .padded_mut(rows)
            .get_disjoint_mut([target, along].map(|k| 2 * k * stride..2 * (k + 1) * stride))
            .expect("a signal is deflated along another");
        let weights = weights.padded(target..target + 1);
        dispatch!(self.0, simd => deflate(simd, changed, along, weights))
    }

    /// Scales a complex `signal` to unit power, and puts its squared sizes in its row of `powers`.
    /// Returns the factor, which is 1 for silence.
    pub fn normalise(self, signals: &mut Tile, powers: &mut Tile, signal: usize) -> f32 {
        let (len, values) = (signals.len(), signals.padded_mut(2 * signal..2 * signal + 2));
        let powers = powers.padded_mut(signal..signal + 1);
        dispatch!(self.0, simd => normalise(simd, values, powers, len))
    }

    /// The sum of one or more tiles of one shape, each times its factor.
    pub fn blend<'a>(self, terms: impl IntoIterator<Item = (f32, &'a Tile)>, sum: &mut Tile) {
        for (index, (factor, term)) in terms.into_iter().enumerate() {
            let rows = 0..term.rows();
            if index == 0 {
                sum.reshape(term.rows(), term.len());
                sum.padded_mut(rows.clone()).fill(0.0);
            }
            let pairs = sum.padded_mut(rows.clone()).iter_mut().zip(term.padded(rows));
            self.vectorise(
                #[inline(always)]
                || pairs.for_each(|(sum, term)| *sum += factor * term),
            );
        }
    }

    /// Turns variances into weights, none above `1 / floor`. Their padding is no longer zero.
    pub fn invert(self, variances: &mut Tile, floor: f32) {
        let values = variances.padded_mut(0..variances.rows());
        self.vectorise(
            #[inline(always)]
            || values.iter_mut().for_each(|value| *value = (*value + floor).recip()),
        );
    }

    /// Gives each row zero mean and unit length, so that their products are correlations.
    pub fn standardise(self, tile: &mut Tile) {
        for row in 0..tile.rows() {
            let (len, values) = (tile.len(), tile.padded_mut(row..row + 1));
            dispatch!(self.0, simd => standardise(simd, values, len));
        }
    }
}

#[simd]
fn deflate<S: Simd>(simd: S, target: &mut [f32], along: &[f32], weights: &[f32]) -> Complex32 {
    let (target_re, target_im) = target.split_at_mut(weights.len());
    let (along_re, along_im) = along.split_at(weights.len());
    let [mut re, mut im, mut power] = [f32x16::splat(simd, 0.0); 3];
    for at in (0..weights.len()).step_by(16) {
        let (x, y) = (load(simd, along_re, at), load(simd, along_im, at));
        let (u, v) = (load(simd, target_re, at), load(simd, target_im, at));
        let weight = load(simd, weights, at);
        re = weight.mul_add(u.mul_add(x, v * y), re);
        im = weight.mul_add(v.mul_sub(x, u * y), im);
        power = weight.mul_add(x.mul_add(x, y * y), power);
    }
    let power = power.reduce_sum() + f32::MIN_POSITIVE;
    let (re, im) = (re.reduce_sum() / power, im.reduce_sum() / power);
    for at in (0..weights.len()).step_by(16) {
        let (x, y) = (load(simd, along_re, at), load(simd, along_im, at));
        x.mul_add(-re, y.mul_add(im, load(simd, target_re, at)))
            .store_slice(&mut target_re[at..at + 16]);
        y.mul_add(-re, x.mul_add(-im, load(simd, target_im, at)))
            .store_slice(&mut target_im[at..at + 16]);
    }
    Complex32::new(re, im)
}

#[simd]
fn normalise<S: Simd>(simd: S, signal: &mut [f32], powers: &mut [f32], len: usize) -> f32 {
    let factor = scale_to_length(simd, signal, (len as f32).sqrt());
    let (re, im) = signal.split_at(powers.len());
    for ((power, re), im) in powers.iter_mut().zip(re).zip(im) {
        *power = re * re + im * im;
    }
    factor
}

#[simd]
fn standardise<S: Simd>(simd: S, padded: &mut [f32], len: usize) {
    let mut sum = f32x16::splat(simd, 0.0);
    for at in (0..padded.len()).step_by(16) {
        sum += load(simd, padded, at);
    }
    let mean = sum.reduce_sum() / len as f32;
    padded[..len].iter_mut().for_each(|value| *value -= mean);
    scale_to_length(simd, padded, 1.0);
}

#[inline(always)]
fn scale_to_length<S: Simd>(simd: S, padded: &mut [f32], length: f32) -> f32 {
    let mut squares = f32x16::splat(simd, 0.0);
    for at in (0..padded.len()).step_by(16) {
        let values = load(simd, padded, at);
        squares = values.mul_add(values, squares);
    }
    let squares = squares.reduce_sum();
    let factor = if squares.is_normal() { length / squares.sqrt() } else { 1.0 };
    padded.iter_mut().for_each(|value| *value *= factor);
    factor
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..at + 16])
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};
    use num_complex::Complex64;

    use super::*;

    #[test]
    fn deflation_leaves_no_weighted_correlation_on_any_instruction_set() {
        let values = Array2::from_shape_fn((4, 77), |(row, at)| ((row + 1) * at * at) as f64).sin();
        let weights = values.slice_axis(Axis(0), (..2).into()).abs();
        for (name, kernels) in Kernels::available() {
            let mut signals = Tile::from(&*values);
            kernels.deflate(&mut signals, &Tile::from(&*weights), 1, 0);
            let mut powers = Tile::zeros(2, 77);
            kernels.normalise(&mut signals, &mut powers, 1);
            let signals = signals.view().mapv(f64::from);
            let at = |row: usize, at| Complex64::new(signals[(row, at)], signals[(row + 1, at)]);
            let left: Complex64 =
                (0..77).map(|t| weights[(1, t)] * at(2, t) * at(0, t).conj()).sum();
            assert!(left.norm() < 1e-4, "{name}: {left}");
            assert!((powers.row(1).iter().sum::<f32>() - 77.0).abs() < 1e-3, "{name}");
        }
    }
}
