//! A multivariate Student t on cells of a spectrogram, with a frame in each lane.
//!
//! A cell's *energy* is the sum of its squared coefficients, each times its bin's precision.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::compute::logarithm;

/// Frames side by side.
pub(crate) const FRAMES: usize = 16;

/// One bin of [`FRAMES`] frames. Frames that do not exist are zero.
pub(crate) type Lanes = [f32; FRAMES];

#[derive(Clone, Copy, Debug)]
pub(crate) struct StudentCells {
    /// Coefficients in a cell.
    pub size: usize,
    pub freedom: f32,
}

impl StudentCells {
    /// The part of a cell's surprise that depends on its energy.
    #[inline(always)]
    pub fn surprise(&self, energy: f32) -> f32 {
        0.5 * (self.freedom + self.size as f32) * logarithm(1.0 + energy * self.freedom.recip())
    }

    /// A coefficient's score over the one that a Gaussian would give it, for one energy or a vector.
    #[inline(always)]
    pub fn weight<T: std::ops::Add<f32, Output = T>>(&self, energy: T) -> T
    where
        f32: std::ops::Div<T, Output = T>,
    {
        (self.freedom + self.size as f32) / (energy + self.freedom)
    }
}

#[inline(always)]
fn energy<S: Simd>(simd: S, values: &[Lanes], precisions: &[f32]) -> f32x16<S> {
    let mut energy = f32x16::splat(simd, 0.0);
    for (values, &precision) in values.iter().zip(precisions) {
        let values = f32x16::load_array_ref(simd, values);
        energy = (values * precision).mul_add(values, energy);
    }
    energy
}

#[simd]
pub(super) fn energies<S: Simd>(
    simd: S,
    size: usize,
    precisions: &[f32],
    values: &[Lanes],
) -> Vec<Lanes> {
    let mut energies = Vec::with_capacity(values.len() / size);
    for (values, precisions) in values.chunks_exact(size).zip(precisions.chunks_exact(size).cycle())
    {
        energies.push(energy(simd, values, precisions).to_array());
    }
    energies
}

#[simd]
pub(super) fn weighted_powers<S: Simd>(
    simd: S,
    cells: StudentCells,
    precisions: &[f32],
    values: &[Lanes],
) -> Vec<f32> {
    let mut sums = vec![f32x16::splat(simd, 0.0); precisions.len()];
    for values in values.chunks_exact(precisions.len()) {
        let of_frames = values.chunks_exact(cells.size).zip(precisions.chunks_exact(cells.size));
        for ((values, precisions), sums) in of_frames.zip(sums.chunks_exact_mut(cells.size)) {
            let weight = cells.weight(energy(simd, values, precisions));
            for (values, sum) in values.iter().zip(sums) {
                let values = f32x16::load_array_ref(simd, values);
                *sum = (values * weight).mul_add(values, *sum);
            }
        }
    }
    let mut powers = vec![0.0; sums.len()];
    for (power, sum) in powers.iter_mut().zip(sums) {
        *power = sum.reduce_sum();
    }
    powers
}

#[simd]
pub(super) fn differentiate<S: Simd>(
    simd: S,
    cells: StudentCells,
    precisions: &[f32],
    values: &[Lanes],
    [scores, slopes]: [&mut [Lanes]; 2],
) -> f32 {
    let StudentCells { size, freedom } = cells;
    let (softening, mut surprise) =
        (2.0 / (size as f32 * (freedom + size as f32)), f32x16::splat(simd, 0.0));
    let outputs = scores.chunks_exact_mut(size).zip(slopes.chunks_exact_mut(size));
    for ((values, precisions), (scores, slopes)) in
        values.chunks_exact(size).zip(precisions.chunks_exact(size)).zip(outputs)
    {
        let energy = energy(simd, values, precisions);
        let mut surprises = energy.to_array();
        for lane in &mut surprises {
            *lane = cells.surprise(*lane);
        }
        surprise += f32x16::load_array(simd, surprises);
        let weight = cells.weight(energy);
        // A larger coefficient lowers its own weight. This is the mean of that over the cell.
        let stiffness = weight - weight * weight * energy * softening;
        for ((value, &precision), (score, slope)) in
            values.iter().zip(precisions).zip(scores.iter_mut().zip(slopes))
        {
            let value = f32x16::load_array_ref(simd, value);
            (value * weight * precision).store_array(score);
            (stiffness * precision).store_array(slope);
        }
    }
    surprise.reduce_sum()
}
