//! A source as a fixed spectrum times a loudness that changes over time and frequency.
//!
//! Its cosine coefficients are grouped in cells of neighbouring bins within one frame. Divided by the
//! spectrum, each cell is a multivariate Student t: Gaussian, with a random loudness of its own.

mod loudness;

use loudness::Loudness;

use crate::compute::{Kernels, Tile};

/// Frames side by side in a tile, one in each lane of a vector.
pub(crate) const FRAMES: usize = 16;
/// Bins in a tile.
pub(crate) const BAND: usize = Tile::LEN / FRAMES;
/// The numbers of bins that a cell may have. Each divides [`BAND`].
const CELLS: [usize; 3] = [4, 14, 28];
const ROUNDS: usize = 4;
/// The spectrum is smoothed over neighbouring bins, which leaves each this much of its own freedom.
const OWN_SHARE: f32 = 0.5;

/// One bin of [`FRAMES`] frames. Frames that do not exist are zero.
pub(crate) type Lanes = [f32; FRAMES];

#[derive(Clone, Debug)]
pub(crate) struct Spectrogram {
    /// One over the spectrum, for each bin.
    precisions: Vec<f32>,
    loudness: Loudness,
    /// The surprise of a coefficient, less the part that depends on its value.
    pub base_surprise: f64,
    /// Nats a coefficient, with a penalty for the spectrum's own degrees of freedom.
    pub entropy_rate: f64,
}

impl Spectrogram {
    /// Fits squared coefficients: all `bins` of the first frames, then those of the next, and so on.
    /// No power is taken to be below `floor`, so that digital silence has a finite entropy.
    pub fn fit(squares: &[Lanes], bins: usize, frames: usize, floor: f32) -> Self {
        let mut model = Self {
            precisions: vec![1.0; bins],
            loudness: Loudness::steady(BAND),
            base_surprise: 0.0,
            entropy_rate: 0.0,
        };
        Kernels::best().vectorise(
            #[inline(always)]
            || {
                // The first spectrum is Gaussian, and so too rough to choose a cell size by.
                for round in 0..ROUNDS {
                    let cells = match round {
                        0 => &CELLS[..1],
                        1 => &CELLS,
                        _ => &[model.loudness.cell],
                    };
                    model.refit_spectrum(squares, frames, floor);
                    model.refit_loudness(squares, frames, floor, cells);
                }
            },
        );
        model.base_surprise = model.loudness.base_surprise() + model.mean_log_spectrum() / 2.0;
        model
    }

    /// Replaces the coefficients of one band by their scores, sets `slopes` to the scores' slopes,
    /// and returns the part of their surprise that depends on them.
    #[inline(always)]
    pub fn differentiate(&self, band: usize, values: &mut [Lanes], slopes: &mut [Lanes]) -> f64 {
        let (cell, mut surprises) = (self.loudness.cell, [0.0; FRAMES]);
        let cells = values.chunks_exact_mut(cell).zip(slopes.chunks_exact_mut(cell));
        for ((values, slopes), precisions) in
            cells.zip(self.precisions[band * BAND..].chunks_exact(cell))
        {
            let mut energies = [0.0; FRAMES];
            for (values, precision) in values.iter().zip(precisions) {
                (0..FRAMES)
                    .for_each(|frame| energies[frame] += precision * values[frame] * values[frame]);
            }
            let (mut weights, mut stiffness) = (energies, energies);
            for frame in 0..FRAMES {
                surprises[frame] += self.loudness.surprise(energies[frame]);
                weights[frame] = self.loudness.weight(energies[frame]);
                stiffness[frame] = self.loudness.stiffness(energies[frame]);
            }
            for ((values, slopes), precision) in values.iter_mut().zip(slopes).zip(precisions) {
                for frame in 0..FRAMES {
                    values[frame] *= precision * weights[frame];
                    slopes[frame] = precision * stiffness[frame];
                }
            }
        }
        f64::from(surprises.iter().sum::<f32>())
    }

    fn mean_log_spectrum(&self) -> f64 {
        -self.precisions.iter().map(|precision| f64::from(precision.ln())).sum::<f64>()
            / self.precisions.len() as f64
    }

    /// Takes the most likely of these sizes of cell, with its tails and the spectrum's scale.
    #[inline(always)]
    fn refit_loudness(&mut self, squares: &[Lanes], frames: usize, floor: f32, cells: &[usize]) {
        let bins = self.precisions.len();
        let least_scale = (floor * self.precisions.iter().sum::<f32>() / bins as f32).min(1.0);
        let (mut scale, mut surprise, mut energies) = (1.0, f64::INFINITY, Vec::new());
        for &cell in cells {
            energies.clear();
            for (squares, precisions) in
                squares.chunks_exact(cell).zip(self.precisions.chunks_exact(cell).cycle())
            {
                energies.push(energy(squares, precisions));
            }
            let fit =
                Loudness::fit(energies.as_flattened(), cell, frames * bins / cell, least_scale);
            if fit.2 < surprise {
                (self.loudness, scale, surprise) = fit;
            }
        }
        self.entropy_rate =
            surprise + self.mean_log_spectrum() / 2.0 + f64::from(OWN_SHARE) / frames as f64;
        self.precisions.iter_mut().for_each(|precision| *precision /= scale);
    }

    /// A step of expectation–maximisation: each bin's mean power, with loud cells weighed down.
    #[inline(always)]
    fn refit_spectrum(&mut self, squares: &[Lanes], frames: usize, floor: f32) {
        let (bins, cell) = (self.precisions.len(), self.loudness.cell);
        let mut powers = vec![[0.0; FRAMES]; bins];
        for squares in squares.chunks_exact(bins) {
            let cells = squares.chunks_exact(cell).zip(self.precisions.chunks_exact(cell));
            for ((squares, precisions), powers) in cells.zip(powers.chunks_exact_mut(cell)) {
                let mut weights = energy(squares, precisions);
                weights.iter_mut().for_each(|weight| *weight = self.loudness.weight(*weight));
                for (squares, powers) in squares.iter().zip(powers) {
                    (0..FRAMES).for_each(|frame| powers[frame] += weights[frame] * squares[frame]);
                }
            }
        }
        let powers: Vec<_> =
            powers.iter().map(|powers| powers.iter().sum::<f32>() / frames as f32).collect();
        for (bin, precision) in self.precisions.iter_mut().enumerate() {
            let neighbours = powers[bin.saturating_sub(1)] + powers[(bin + 1).min(bins - 1)];
            *precision =
                (OWN_SHARE * powers[bin] + (1.0 - OWN_SHARE) * neighbours / 2.0).max(floor).recip();
        }
    }
}

#[inline(always)]
fn energy(squares: &[Lanes], precisions: &[f32]) -> Lanes {
    let mut energies = [0.0; FRAMES];
    for (squares, precision) in squares.iter().zip(precisions) {
        (0..FRAMES).for_each(|frame| energies[frame] += precision * squares[frame]);
    }
    energies
}
