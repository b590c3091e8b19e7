//! The source model that uses the order of the samples: each output is known by its spectrogram.
//!
//! The cosine transform is orthonormal, so the entropy of its coefficients is the entropy rate, and
//! can be compared with that of a density.

mod bands;
mod spectra;

use bands::Bands;
use ndarray::{Array1, Array2, ArrayRef2, Axis, s};
pub(super) use spectra::Spectra;

use super::model::Evaluation;
use super::signals::Signals;
use crate::compute::linalg::product;
use crate::compute::{Kernels, Lanes, ROW_GROUP, Tile, batches, logarithm};
use crate::density::{BAND, Spectrogram};

/// Frame lengths double from one band to this.
const LONGEST_FRAME: usize = 128 * BAND;
const FIRST_FRAME: usize = 4 * BAND;
/// Samples, and outputs, that are enough to choose a frame length by.
const ROWS_TO_CHOOSE: usize = 1 << 17;
const OUTPUTS_TO_CHOOSE: usize = 8;
/// More coefficients than this do not improve a spectrum by enough to repay them.
const MOST_LEARNED: usize = 1 << 18;
/// The power, beside a variance of 1, that float32 arithmetic leaves in silence.
const SILENCE: f64 = 1e-11;
/// ½ ln 2πe: the nats of white Gaussian noise at unit variance.
pub(super) const GAUSSIAN_ENTROPY: f64 = 1.418_938_533_204_672_7;

/// Chooses frames for the outputs of an unmixing.
pub(super) struct Framing<'a> {
    signals: &'a Signals<'a>,
    bands: Bands,
}

impl<'a> Framing<'a> {
    pub fn new(signals: &'a Signals<'a>) -> crate::Result<Self> {
        Ok(Self { signals, bands: Bands::find(signals, ROWS_TO_CHOOSE)? })
    }

    /// The frame length that gives these outputs the least entropy rate, if the stretches allow any.
    pub fn best_frame(&self, unmixing: &ArrayRef2<f64>) -> Option<usize> {
        let some = unmixing.slice(s![..;unmixing.nrows().div_ceil(OUTPUTS_TO_CHOOSE), ..]);
        let rate = |frame: usize| {
            let spectra =
                Spectra::new(self.signals, Some(&some), frame, &self.bands, ROWS_TO_CHOOSE)?;
            let mut model = Spectrograms::new(self.signals, &spectra);
            model.learn_with_floors(&Array2::eye(some.nrows()), &floors(self.signals, &some));
            Some(model.entropy_rates().sum())
        };
        let mut allowed = [FIRST_FRAME, FIRST_FRAME / 2, BAND]
            .into_iter()
            .filter_map(|frame| Some((frame, rate(frame)?)));
        let (first, mut least) = allowed.next()?;
        let mut best = first;
        for next in [|frame| frame * 2, |frame| frame / 2] {
            while let frame @ BAND..=LONGEST_FRAME = next(best)
                && let Some(lower) = rate(frame).filter(|&rate| rate < least)
            {
                (best, least) = (frame, lower);
            }
            if best != first {
                break;
            }
        }
        Some(best)
    }

    pub fn spectra(&self, frame: usize) -> Option<Spectra> {
        Spectra::new(self.signals, None, frame, &self.bands, usize::MAX)
    }
}

/// The power of each output's rounding noise.
fn floors(signals: &Signals<'_>, unmixing: &ArrayRef2<f64>) -> Array1<f64> {
    signals.steps(unmixing).pow2() / 12.0 + SILENCE
}

pub(super) struct Spectrograms<'a> {
    signals: &'a Signals<'a>,
    spectra: &'a Spectra,
    sources: Vec<Spectrogram>,
}

impl<'a> Spectrograms<'a> {
    pub fn new(signals: &'a Signals<'a>, spectra: &'a Spectra) -> Self {
        Self { signals, spectra, sources: Vec::new() }
    }

    pub fn coefficients(&self) -> usize {
        self.spectra.frames * self.spectra.bins()
    }

    /// With the empty bands at the little entropy that they have.
    pub fn entropy_rates(&self) -> Array1<f64> {
        self.sources
            .iter()
            .map(|source| self.spectra.with_empty_bands(source.entropy_rate))
            .collect()
    }

    /// The nats that each output's spectrogram saves over Gaussian noise with the spectrum of the
    /// most similar other. What they share, such as the mark of a filter, cannot part them.
    pub fn distinctions(&self) -> Array1<f64> {
        let (count, bins) = (self.sources.len(), self.spectra.bins());
        let power = |(output, bin): (usize, usize)| self.sources[output].powers[bin];
        let powers = Array2::from_shape_fn((count, bins), |at| f64::from(power(at)));
        let ratios = product(&powers, &powers.recip().t());
        let logs =
            powers.map_axis(Axis(1), |row| row.iter().map(|&it| logarithm(it as f32)).sum::<f32>());
        let of_output = |own: usize| {
            let spread = |other| ratios[(own, other)].ln() + f64::from(logs[other]) / bins as f64;
            let least =
                (0..count).filter(|&it| it != own).map(spread).fold(f64::INFINITY, f64::min);
            let borrowed = GAUSSIAN_ENTROPY + (least - powers.row(own).sum().ln()) / 2.0;
            borrowed - self.sources[own].entropy_rate
        };
        (0..count).map(of_output).collect()
    }

    pub fn learn(&mut self, unmixing: &ArrayRef2<f64>) {
        self.learn_with_floors(unmixing, &floors(self.signals, unmixing));
    }

    fn learn_with_floors(&mut self, unmixing: &ArrayRef2<f64>, floors: &Array1<f64>) {
        let (count, spectra) = (unmixing.nrows(), self.spectra);
        let (groups, frames) = spectra.spread_groups(MOST_LEARNED);
        let group_size = (count / 4).clamp(1, ROW_GROUP);
        let fit_group = |first: usize| {
            let rows = unmixing.slice(s![first..count.min(first + group_size), ..]);
            let mut values =
                vec![Vec::<Lanes>::with_capacity(groups.len() * spectra.bins()); rows.nrows()];
            for outputs in groups.iter().copied().flatten().map(|tile| tile.mixed(&rows)) {
                for (row, values) in values.iter_mut().enumerate() {
                    values.extend_from_slice(outputs.row(row).as_chunks().0);
                }
            }
            let fit = |(output, values): (usize, Vec<Lanes>)| {
                Spectrogram::fit(&values, spectra.bins(), frames, floors[output] as f32)
            };
            (first..).zip(values).map(fit).collect::<Vec<_>>()
        };
        let groups = self.signals.threads.map(
            4 * count * frames * spectra.bins(),
            (0..count).step_by(group_size),
            fit_group,
        );
        self.sources = groups.into_iter().flatten().collect();
    }

    pub fn evaluate(&self, unmixing: &ArrayRef2<f64>) -> Evaluation {
        let (count, tiles, kernels) = (unmixing.nrows(), &self.spectra.tiles, Kernels::best());
        let weights = Kernels::weights(unmixing);
        // A row for each output: its scores by the outputs, then its slopes by their squares.
        let sum_batch = |[outputs, scores, slopes]: &mut [Tile; 3],
                         batch: std::ops::Range<usize>| {
            let (mut surprises, mut sums) =
                (Array1::zeros(count), [0, 1].map(|_| Array2::zeros((count, count))));
            for index in batch {
                kernels.mix(&weights, &tiles[index], outputs);
                scores.reshape(count, Tile::LEN);
                slopes.reshape(count, Tile::LEN);
                for (row, source) in self.sources.iter().enumerate() {
                    let written = [&mut *scores, &mut *slopes]
                        .map(|tile| tile.row_mut(row).as_chunks_mut().0);
                    surprises[row] += source.differentiate(
                        index % self.spectra.bands,
                        outputs.row(row).as_chunks().0,
                        written,
                    );
                }
                kernels.add_correlation(scores, outputs, &mut sums[0]);
                (0..count).for_each(|row| {
                    outputs.row_mut(row).iter_mut().for_each(|value| *value *= *value)
                });
                kernels.add_correlation(slopes, outputs, &mut sums[1]);
            }
            ndarray::concatenate![Axis(1), sums[0], sums[1], surprises.insert_axis(Axis(1))]
        };
        let (cost, jobs) = (
            self.coefficients() * count * (16 + count) / 32,
            batches(tiles.len(), 2 * count * count),
        );
        let sums = self.signals.threads.map_with_scratch(cost, jobs, Default::default, sum_batch);
        let means = sums.into_iter().reduce(|total, sums| total + sums).expect("there is a tile")
            / self.coefficients() as f64;
        Evaluation {
            entropies: self
                .sources
                .iter()
                .map(|source| source.base_surprise)
                .collect::<Array1<f64>>()
                + means.column(2 * count),
            score_by_output: means.slice(s![.., ..count]).as_standard_layout().into_owned(),
            curvature: means.slice(s![.., count..2 * count]).as_standard_layout().into_owned(),
        }
    }
}
