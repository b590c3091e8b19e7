//! How much the loudness of a spectrogram's cells varies: the tails of their Student t.

use std::f64::consts::PI;

use ndarray::Array1;
use statrs::function::gamma::ln_gamma;

use crate::compute::{Kernels, StudentCells};

/// From a loudness that is all but constant to one that spans many decades.
const DEGREES_OF_FREEDOM: [f32; 10] = [1000.0, 120.0, 40.0, 16.0, 8.0, 4.0, 2.0, 1.0, 0.5, 0.25];
/// Energies are counted by their exponent and this many bits of their mantissa.
const FINENESS: u32 = 2;
const SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - FINENESS;
const LEVELS: usize = 1 << (8 + FINENESS);
const SCALE_STEPS: usize = 5;

pub(super) struct Loudness {
    pub cells: StudentCells,
    /// The factor by which to scale the spectrum.
    pub scale: f32,
    /// That of a coefficient, where the spectrum before scaling is 1.
    pub surprise: f64,
}

/// The most likely tails for these `energies`, of which `count` exist and the rest are zero.
pub(super) fn fit(energies: &[f32], size: usize, count: usize, least_scale: f32) -> Loudness {
    let levels = Levels::new(energies, count);
    let mut scale = levels.mean(|energy| energy) / size as f32;
    let mut best = Loudness {
        cells: StudentCells { size, freedom: 1e12 },
        scale: 1.0,
        surprise: f64::INFINITY,
    };
    for freedom in DEGREES_OF_FREEDOM {
        let cells = StudentCells { size, freedom };
        scale = scale.max(least_scale);
        for _ in 0..SCALE_STEPS {
            // At the best scale the mean weight is 1. Dividing by it makes the steps long.
            let explained = levels.mean(|energy| cells.weight::<f32>(energy / scale) * energy);
            let weight = (freedom + size as f32 - explained / scale) / freedom;
            scale = (explained / size as f32 / weight.max(0.01)).max(least_scale);
        }
        let varying = f64::from(levels.mean(|energy| cells.surprise(energy / scale))) / size as f64;
        let surprise = base_surprise(cells) + varying + f64::from(scale.ln()) / 2.0;
        if surprise < best.surprise {
            best = Loudness { cells, scale, surprise };
        } else if surprise > best.surprise + 0.01 {
            break;
        }
    }
    best
}

/// The logarithm of the normalising constant, for one coefficient.
pub(super) fn base_surprise(cells: StudentCells) -> f64 {
    let (freedom, size) = (f64::from(cells.freedom), cells.size as f64);
    (ln_gamma(freedom / 2.0) - ln_gamma((freedom + size) / 2.0)) / size + (freedom * PI).ln() / 2.0
}

/// A histogram of the energies above zero: each level's mean, and its share of the cells.
struct Levels {
    energies: Vec<f32>,
    shares: Array1<f32>,
}

impl Levels {
    fn new(energies: &[f32], count: usize) -> Self {
        let mut sums = [[0.0f32; 2]; LEVELS];
        for &energy in energies {
            let [cells, sum] = &mut sums[(energy.to_bits() >> SHIFT) as usize % LEVELS];
            (*cells, *sum) = (*cells + 1.0, *sum + energy);
        }
        let levels = sums[1..].iter().filter(|[cells, _]| *cells > 0.0);
        let (energies, shares): (Vec<_>, Vec<_>) =
            levels.map(|[cells, sum]| (sum / cells, cells / count as f32)).unzip();
        Self { energies, shares: shares.into() }
    }

    /// Of a function that is zero at zero.
    fn mean(&self, of: impl Fn(f32) -> f32) -> f32 {
        let mut values = self.energies.clone();
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                for value in &mut values {
                    *value = of(*value);
                }
            },
        );
        self.shares.dot(&Array1::from(values))
    }
}
