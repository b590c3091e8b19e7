//! How much the loudness of a spectrogram's cells varies: the tails of their Student t.

use std::f64::consts::PI;

use statrs::function::gamma::ln_gamma;

use crate::compute::logarithm;

/// From a loudness that spans many decades to one that is all but constant.
const DEGREES_OF_FREEDOM: [f32; 10] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 40.0, 120.0, 1000.0];
/// Energies are counted by their exponent and this many bits of their mantissa.
const FINENESS: u32 = 2;
const SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - FINENESS;
const SCALE_STEPS: usize = 6;

/// A cell's *energy* is the sum of its squared coefficients, each over the spectrum.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loudness {
    /// Coefficients in a cell.
    pub cell: usize,
    freedom: f32,
}

impl Loudness {
    pub fn steady(cell: usize) -> Self {
        Self { cell, freedom: 1e12 }
    }

    /// The most likely tails for these `energies`, of which `cells` exist and the rest are zero.
    /// With them come the factor by which to scale the spectrum, and the surprise of a coefficient.
    pub fn fit(energies: &[f32], cell: usize, cells: usize, least_scale: f32) -> (Self, f32, f64) {
        let mut sums = [[0.0f32; 2]; 1 << (8 + FINENESS)];
        for &energy in energies {
            let [count, sum] = &mut sums[(energy.to_bits() >> SHIFT) as usize % sums.len()];
            (*count, *sum) = (*count + 1.0, *sum + energy);
        }
        // Cells with no energy add nothing to the sums below.
        let levels = sums[1..].iter().filter(|[count, _]| *count > 0.0);
        let levels: Vec<_> =
            levels.map(|[count, sum]| (count / cells as f32, sum / count)).collect();
        let mean = |of: &dyn Fn(f32) -> f32| {
            levels.iter().map(|&(share, energy)| share * of(energy)).sum::<f32>()
        };

        let (mut best, mut scale) =
            ((Self::steady(cell), 1.0, f64::INFINITY), mean(&|energy| energy) / cell as f32);
        for freedom in DEGREES_OF_FREEDOM.into_iter().rev() {
            let loudness = Self { cell, freedom };
            scale = scale.max(least_scale);
            for _ in 0..SCALE_STEPS {
                // At the best scale the mean weight is 1. Dividing by it makes the steps long.
                let explained =
                    mean(&|energy| loudness.weight(energy / scale) * energy) / cell as f32;
                let weight = (freedom + cell as f32 - cell as f32 * explained / scale) / freedom;
                scale = (explained / weight.max(0.01)).max(least_scale);
            }
            let varying =
                f64::from(mean(&|energy| loudness.surprise(energy / scale))) / cell as f64;
            let surprise = loudness.base_surprise() + varying + f64::from(scale.ln()) / 2.0;
            if surprise > best.2 + 0.01 {
                break;
            }
            best = if surprise < best.2 { (loudness, scale, surprise) } else { best };
        }
        best
    }

    /// The logarithm of the normalising constant, for one coefficient.
    pub fn base_surprise(&self) -> f64 {
        let (freedom, cell) = (f64::from(self.freedom), self.cell as f64);
        (ln_gamma(freedom / 2.0) - ln_gamma((freedom + cell) / 2.0)) / cell
            + (freedom * PI).ln() / 2.0
    }

    /// The rest of a cell's surprise.
    #[inline(always)]
    pub fn surprise(&self, energy: f32) -> f32 {
        0.5 * (self.freedom + self.cell as f32) * logarithm(1.0 + energy / self.freedom)
    }

    /// A coefficient's score over the one that a Gaussian would give it.
    #[inline(always)]
    pub fn weight(&self, energy: f32) -> f32 {
        (self.freedom + self.cell as f32) / (self.freedom + energy)
    }

    /// The same for the score's slope, as the mean over the cell.
    #[inline(always)]
    pub fn stiffness(&self, energy: f32) -> f32 {
        let weight = self.weight(energy);
        weight
            * (1.0 - 2.0 * weight * energy / (self.cell as f32 * (self.freedom + self.cell as f32)))
    }
}
