//! The frequencies that must not steer a fit.
//!
//! A spectrogram gives each bin the same say, however weak or narrow. But a band that a filter or a
//! codec has emptied holds only rounding noise, and mains hum is a source too many.

use ndarray::{Array1, Array2, Array3, Axis, s};

use super::super::signals::Signals;
use super::spectra::Spectra;
use crate::Result;
use crate::compute::FRAMES;
use crate::compute::linalg::{product, symmetric_eigen};
use crate::density::BAND;

/// The power of a bin, beside a mean of 1, below which it is empty.
pub(super) const EMPTY: f64 = 1e-5;
/// A floor above this is taken to be the sources' own.
const NOISE_FLOOR: f64 = 3e-3;
/// How far a band must rise above the rounding noise.
const ABOVE_ROUNDING: f64 = 10.0;
/// A line is this many times stronger than the bins a little way off on both sides.
const LINE: f64 = 3.0;
const FLANK: usize = 3;

/// Each of some equal parts of the spectrum, and whether it is empty or holds a line.
#[derive(Default)]
pub(super) struct Bands {
    empty: Vec<bool>,
    lines: Vec<bool>,
}

impl Bands {
    pub fn find(signals: &Signals<'_>, rows: usize) -> Result<Self> {
        // Lines need fine bins, and enough frames to tell them from chance.
        let frames = [16, 8, 4, 2, 1].map(|bands| bands * BAND);
        let mut spectra =
            frames.into_iter().filter(|frame| signals.white.rows() > 3 * FRAMES * frame);
        let finest =
            spectra.find_map(|frame| Spectra::new(signals, None, frame, &Self::default(), rows));
        let Some(spectra) = finest else { return Ok(Self::default()) };
        let (bins, groups) = (spectra.frame, spectra.tiles.len() / spectra.bands);
        let by_group = powers_by_group(&spectra);
        let powers = by_group.sum_axis(Axis(0)) / spectra.frames as f64;
        // Unlike a note of music, hum never stops. The last group may be short.
        let whole_groups = by_group.slice(s![..groups.max(2) - 1, .., ..]);
        let steady = whole_groups
            .fold_axis(Axis(0), f64::INFINITY, |least, power| power.min(*least))
            / FRAMES as f64;

        // Where a filter has left only noise, the weakest tenth of the spectrum shows its level.
        let mut strongest = powers.fold_axis(Axis(0), 0.0, |most, power| power.max(*most)).to_vec();
        let weakest = *strongest.select_nth_unstable_by(bins / 10, f64::total_cmp).1;
        let empty = if weakest < NOISE_FLOOR { EMPTY.max(2.0 * weakest) } else { EMPTY };
        let rounding = signals.white.rounding.pow2().sum_axis(Axis(1)) / 12.0;
        let is_empty =
            |bin: usize| {
                powers.column(bin).iter().zip(&rounding).all(|(&power, rounding)| {
                    power < empty.max((ABOVE_ROUNDING * rounding).min(0.1))
                })
            };
        let is_line = |bin: usize| {
            let [below, above] = [bin.saturating_sub(FLANK), (bin + FLANK).min(bins - 1)];
            (0..powers.nrows()).any(|signal| {
                steady[(signal, bin)] > LINE * powers[(signal, below)].max(powers[(signal, above)])
            })
        };
        let mut bands = Self {
            empty: (0..bins).map(is_empty).collect(),
            lines: (0..bins).map(is_line).collect(),
        };
        if bands.lines.contains(&true) && bands.hides_a_source(&spectra)? {
            bands.lines.fill(false);
        }
        Ok(bands)
    }

    /// The bins of a `frame` that are not empty, and out of reach of any line.
    pub fn usable_bins(&self, frame: usize) -> Vec<usize> {
        // The window spreads a line over two bins on each side.
        const SPREAD: usize = 2;
        let parts = |first: usize, end: usize| {
            first * self.empty.len() / frame..(end * self.empty.len()).div_ceil(frame)
        };
        let is_usable = |&bin: &usize| {
            let near = parts(bin.saturating_sub(SPREAD), frame.min(bin + SPREAD + 1));
            !self.empty[parts(bin, bin + 1)].contains(&true) && !self.lines[near].contains(&true)
        };
        (0..frame).filter(is_usable).collect()
    }

    pub fn empty_share(&self) -> f64 {
        self.empty.iter().filter(|&&empty| empty).count() as f64 / self.empty.len().max(1) as f64
    }

    /// Whether some mixture of the signals is nothing but lines, as a pure tone is.
    fn hides_a_source(&self, spectra: &Spectra) -> Result<bool> {
        let mut kept = Array1::<f64>::zeros(spectra.frame * FRAMES);
        self.usable_bins(spectra.frame)
            .into_iter()
            .for_each(|bin| kept.slice_mut(s![bin * FRAMES..(bin + 1) * FRAMES]).fill(1.0));
        let count = spectra.tiles[0].rows();
        let mut covariance = Array2::zeros((count, count));
        for (tile, kept) in
            spectra.tiles.iter().zip(kept.exact_chunks(BAND * FRAMES).into_iter().cycle())
        {
            let values = tile.view().mapv(f64::from) * kept;
            covariance += &product(&values, &values.t());
        }
        Ok(symmetric_eigen(&covariance)?.0[count - 1]
            < 0.01 * (spectra.frames * spectra.frame) as f64)
    }
}

/// The sums of squares, as (groups of frames, signals, bins).
fn powers_by_group(spectra: &Spectra) -> Array3<f64> {
    let shape = (spectra.tiles.len() / spectra.bands, spectra.tiles[0].rows(), spectra.bins());
    Array3::from_shape_fn(shape, |(group, signal, bin)| {
        let lanes =
            spectra.tiles[group * spectra.bands + bin / BAND].row(signal).as_chunks::<FRAMES>().0
                [bin % BAND];
        f64::from(lanes.iter().map(|value| value * value).sum::<f32>())
    })
}
