//! The white signals under the modified discrete cosine transform.

use std::ops::Range;

use ndarray::ArrayRef2;
use rustdct::DctPlanner;
use rustdct::mdct::window_fn::vorbis_invertible;

use super::super::signals::Signals;
use super::bands::Bands;
use crate::compute::{FRAMES, Tile};
use crate::density::BAND;

/// Fewer frames than this determine no spectrum.
const LEAST_FRAMES: usize = 12;
/// The share of the samples that frames must cover, or they are too long for the stretches.
const LEAST_COVER: f64 = 0.45;

pub(in super::super) struct Spectra {
    /// For each group of [`FRAMES`] frames, a tile for each band.
    pub tiles: Vec<Tile>,
    pub bands: usize,
    pub frames: usize,
    pub frame: usize,
    /// The share of the bins that were left out for being empty.
    empty: f64,
}

impl Spectra {
    /// About `rows` samples of the signals, or of some `outputs`, in frames of `frame` bins.
    /// No frame spans a break.
    pub(super) fn new(
        signals: &Signals<'_>,
        outputs: Option<&ArrayRef2<f64>>,
        frame: usize,
        bands: &Bands,
        rows: usize,
    ) -> Option<Self> {
        let white = signals.white;
        let starts_within =
            |run: Range<usize>| (run.start..(run.end + 1).saturating_sub(2 * frame)).step_by(frame);
        let starts: Vec<_> = white.stretches.positions().flat_map(starts_within).collect();
        let mut bins = bands.usable_bins(frame);
        if starts.len() < LEAST_FRAMES
            || ((starts.len() * frame) as f64) < LEAST_COVER * white.rows() as f64
            || bins.is_empty()
        {
            return None;
        }
        // Counting a few bins twice fills the last band, and does no harm.
        bins = (0..bins.len().next_multiple_of(BAND))
            .map(|at| bins[at * bins.len() / bins.len().next_multiple_of(BAND)])
            .collect();
        let starts: Vec<_> = starts
            .iter()
            .copied()
            .step_by(white.rows().div_ceil(rows.max(4 * LEAST_FRAMES * frame)))
            .collect();

        let transform = DctPlanner::new().plan_mdct(frame, vorbis_invertible::<f32>);
        let count = outputs.map_or(white.dimensions(), |outputs| outputs.nrows());
        let transform_group = |starts: &[usize]| {
            let mut tiles = vec![Tile::zeros(count, Tile::LEN); bins.len() / BAND];
            let (mut coefficients, mut scratch) =
                (vec![0.0; frame], vec![0.0; transform.get_scratch_len()]);
            for (lane, &start) in starts.iter().enumerate() {
                let mut window = white.excerpt(start..start + 2 * frame);
                if let Some(outputs) = outputs {
                    window = window.mixed(outputs);
                }
                for row in 0..count {
                    let (early, late) = window.row(row).split_at(frame);
                    transform.process_mdct_with_scratch(
                        early,
                        late,
                        &mut coefficients,
                        &mut scratch,
                    );
                    for (tile, bins) in tiles.iter_mut().zip(bins.chunks_exact(BAND)) {
                        let places = tile.row_mut(row)[lane..].iter_mut().step_by(FRAMES);
                        places.zip(bins).for_each(|(place, &bin)| *place = coefficients[bin]);
                    }
                }
            }
            tiles
        };
        let groups = signals.threads.map(
            6 * count * starts.len() * frame,
            starts.chunks(FRAMES),
            transform_group,
        );
        let tiles = groups.into_iter().flatten().collect();
        Some(Self {
            tiles,
            bands: bins.len() / BAND,
            frames: starts.len(),
            frame,
            empty: bands.empty_share(),
        })
    }

    pub fn bins(&self) -> usize {
        self.bands * BAND
    }

    /// Groups from all along the recording with about this many `coefficients`, and their frames.
    pub fn spread_groups(&self, coefficients: usize) -> (Vec<&[Tile]>, usize) {
        let step = (self.frames * self.bins()).div_ceil(coefficients);
        let frames = (0..self.frames)
            .step_by(FRAMES * step)
            .map(|first| FRAMES.min(self.frames - first))
            .sum();
        (self.tiles.chunks(self.bands).step_by(step).collect(), frames)
    }

    /// The entropy rate of a signal that has this `rate` in the bins that were kept.
    pub fn with_empty_bands(&self, rate: f64) -> f64 {
        rate + self.empty * super::bands::EMPTY.ln() / 2.0
    }
}
