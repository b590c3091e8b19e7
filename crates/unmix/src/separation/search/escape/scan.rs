//! The entropy of a pair of outputs at every angle of a quarter turn.

use std::f64::consts::FRAC_PI_2;

use ndarray::Array1;

use crate::compute::{Kernels, LogBins, Tile, logarithm};

const ANGLES: usize = 16;

/// A mixture of a pair, of determinant 1, and the entropy that it saves.
pub(super) struct Jump {
    pub pair: [usize; 2],
    pub mixture: [[f64; 2]; 2],
    pub gain: f64,
}

pub(super) struct Scanner {
    rows: usize,
    bins: LogBins,
    log_widths: Vec<f32>,
}

impl Scanner {
    pub fn new(rows: usize) -> Self {
        let width = 1.5 / (rows as f32).cbrt();
        let bins = LogBins { centre: 0.0, scale: 16.0 * width, fineness: 4, octaves: 6 };
        let log_width =
            |bin: usize| (bins.value(bin as f64 + 1.0) - bins.value(bin as f64)).ln() as f32;
        Self { rows, bins, log_widths: (0..bins.len()).map(log_width).collect() }
    }

    /// The best angle for a pair with this `correlation`, which is taken out before turning.
    pub fn best_turn(
        &self,
        outputs: &[Tile],
        pair: [usize; 2],
        correlation: f64,
        turned: &mut Tile,
    ) -> Jump {
        let stretch = ((1.0 - correlation) / (1.0 + correlation)).powf(0.25);
        let (own, other) = ((stretch + 1.0 / stretch) / 2.0, (stretch - 1.0 / stretch) / 2.0);
        let turn = |step: usize| {
            let (sin, cos) = (FRAC_PI_2 * step as f64 / ANGLES as f64).sin_cos();
            [[cos, sin], [-sin, cos]]
                .map(|[first, second]| [first * own + second * other, first * other + second * own])
        };
        // At the angles beside the present one, descent does better than a jump.
        let mixtures: Vec<_> =
            [[[1.0, 0.0], [0.0, 1.0]]].into_iter().chain((2..ANGLES - 1).map(turn)).collect();
        let rays: Vec<_> =
            mixtures.as_flattened().as_flattened().iter().map(|&weight| weight as f32).collect();

        let (kernels, mut counts) =
            (Kernels::best(), vec![0; 2 * mixtures.len() * self.bins.len()]);
        for tile in outputs {
            let mut both = Tile::zeros(2, tile.len());
            (0..2).for_each(|row| both.row_mut(row).copy_from_slice(tile.row(pair[row])));
            kernels.mix(&rays, &both, turned);
            for (ray, counts) in counts.chunks_exact_mut(self.bins.len()).enumerate() {
                kernels.count(&self.bins, turned, ray, counts);
            }
        }
        let entropies: Vec<_> =
            counts.chunks_exact(self.bins.len()).map(|counts| self.entropy(counts)).collect();
        let total = |mixture: usize| entropies[2 * mixture] + entropies[2 * mixture + 1];
        let best = (0..mixtures.len()).min_by(|&k, &l| total(k).total_cmp(&total(l))).unwrap_or(0);
        Jump { pair, mixture: mixtures[best], gain: total(0) - total(best) }
    }

    /// Up to a constant, from a slightly smoothed histogram.
    fn entropy(&self, counts: &[u32]) -> f64 {
        let inner = counts.iter().zip(&counts[1..]).zip(&counts[2..]).zip(&self.log_widths[1..]);
        let mut terms = vec![0.0; counts.len()];
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                for (term, (((before, own), after), log_width)) in terms.iter_mut().zip(inner) {
                    let mass = (before + 2 * own + after) as f32;
                    *term = f64::from(mass * (log_width - logarithm(mass)));
                }
            },
        );
        Array1::from(terms).sum() / (4 * self.rows) as f64
    }
}
