//! A source as a fixed spectrum times a loudness that changes over time and frequency.
//!
//! Its cosine coefficients are grouped in cells of neighbouring bins within one frame. Divided by the
//! spectrum, each cell is a multivariate Student t: Gaussian, with a random loudness of its own.

mod loudness;

use crate::compute::{FRAMES, Kernels, Lanes, StudentCells, Tile, logarithm};

/// Bins in a tile.
pub(crate) const BAND: usize = Tile::LEN / FRAMES;
/// The numbers of bins that a cell may have. Each divides [`BAND`].
const SIZES: [usize; 3] = [14, 4, 28];
const ROUNDS: usize = 4;
/// The spectrum is smoothed over neighbouring bins, which leaves each this much of its own freedom.
const OWN_SHARE: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) struct Spectrogram {
    /// One over the spectrum, for each bin.
    precisions: Vec<f32>,
    cells: StudentCells,
    /// The plain mean square in each bin, smoothed.
    pub powers: Vec<f32>,
    /// Nats a coefficient at unit variance, with a penalty for the spectrum's own degrees of freedom.
    pub entropy_rate: f64,
    /// The surprise of a coefficient, less the part that depends on its value.
    pub base_surprise: f64,
}

impl Spectrogram {
    /// Fits coefficients: all `bins` of the first frames, then those of the next, and so on.
    /// No power is taken to be below `floor`, so that digital silence has a finite entropy.
    pub fn fit(values: &[Lanes], bins: usize, frames: usize, floor: f32) -> Self {
        let gaussian = StudentCells { size: SIZES[0], freedom: 1e12 };
        let mut model = Self {
            precisions: vec![1.0; bins],
            cells: gaussian,
            powers: Vec::new(),
            entropy_rate: 0.0,
            base_surprise: 0.0,
        };
        model.refit_spectrum(values, frames, floor);
        model.powers = model.precisions.iter().map(|precision| precision.recip()).collect();
        let variance = model.powers.iter().sum::<f32>() / bins as f32;
        for round in 0..ROUNDS {
            // The first spectrum is Gaussian, and so too rough to choose a size by.
            let sizes = if round == 1 { &SIZES[..] } else { &[model.cells.size] };
            if round > 0 {
                model.refit_spectrum(values, frames, floor);
            }
            model.refit_loudness(values, frames, floor, sizes);
        }
        // Frames miss some samples and bins. Less power in the rest is no sign of structure.
        model.entropy_rate -= f64::from(variance.ln()) / 2.0;
        model.base_surprise =
            loudness::base_surprise(model.cells) + model.mean_log_spectrum() / 2.0;
        model
    }

    /// Writes the scores of one band's `values` and the scores' slopes, and returns the part of
    /// their surprise that depends on them.
    pub fn differentiate(
        &self,
        band: usize,
        values: &[Lanes],
        scores_and_slopes: [&mut [Lanes]; 2],
    ) -> f64 {
        let precisions = &self.precisions[band * BAND..];
        Kernels::best()
            .differentiate_cells(self.cells, precisions, values, scores_and_slopes)
            .into()
    }

    fn mean_log_spectrum(&self) -> f64 {
        let sum: f32 = self.precisions.iter().map(|&precision| logarithm(precision)).sum();
        -f64::from(sum) / self.precisions.len() as f64
    }

    /// A step of expectation–maximisation: each bin's mean power, with loud cells weighed down.
    fn refit_spectrum(&mut self, values: &[Lanes], frames: usize, floor: f32) {
        let sums = Kernels::best().weighted_powers(self.cells, &self.precisions, values);
        for (bin, precision) in self.precisions.iter_mut().enumerate() {
            let neighbours = sums[bin.saturating_sub(1)] + sums[(bin + 1).min(sums.len() - 1)];
            let smoothed = OWN_SHARE * sums[bin] + (1.0 - OWN_SHARE) * neighbours / 2.0;
            *precision = (smoothed / frames as f32).max(floor).recip();
        }
    }

    /// Takes the most likely of these `sizes` of cell, with its tails and the spectrum's scale.
    fn refit_loudness(&mut self, values: &[Lanes], frames: usize, floor: f32, sizes: &[usize]) {
        let bins = self.precisions.len();
        let least_scale = (floor * self.precisions.iter().sum::<f32>() / bins as f32).min(1.0);
        let fits = sizes.iter().map(|&size| {
            let energies = Kernels::best().energies(size, &self.precisions, values);
            loudness::fit(energies.as_flattened(), size, frames * bins / size, least_scale)
        });
        let best = fits
            .min_by(|first, second| first.surprise.total_cmp(&second.surprise))
            .expect("there is a size");
        self.cells = best.cells;
        self.entropy_rate =
            best.surprise + self.mean_log_spectrum() / 2.0 + f64::from(OWN_SHARE) / frames as f64;
        self.precisions.iter_mut().for_each(|precision| *precision /= best.scale);
    }
}
