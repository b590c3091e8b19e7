//! Sources as the reader sees and hears them.

use std::ops::Range;

use unmix::{Density, Portrait, Samples, Threads};

use super::player::{Player, Playing};
use crate::page::decimal;
use crate::plot::Sketch;

/// A page of a clinical recording.
const CLOSE_UP_SECONDS: f64 = 10.0;
const CLOSE_UP_ROWS_WITHOUT_RATE: usize = 1500;
const CLOSE_UP_ROWS: Range<usize> = 200..100_000;
/// Frames this long resolve the rhythms of the brain and the heart.
const FRAME_SECONDS: f64 = 4.0;
const FRAME_ROWS: Range<usize> = 256..2048;
const SPECTRUM_POINTS: f64 = 150.0;
const SPECTRUM_DECIBELS: f64 = 50.0;
const HISTOGRAM_BINS: usize = 48;

pub(crate) struct Signals {
    pub portrait: Portrait,
    pub(super) rows: usize,
    pub(super) rate: Option<f64>,
    playing: Option<Playing>,
}

impl Signals {
    /// Reads these `rows` of the `sources`. Only `audio` with a rate gets players.
    pub fn read(
        sources: &dyn Samples,
        rows: &[Range<usize>],
        rate: Option<f64>,
        audio: bool,
        threads: &Threads,
    ) -> unmix::Result<Self> {
        let (len, count) = sources.size();
        let playing = rate.filter(|_| audio).and_then(|rate| Playing::new(rate, count));
        let rows_in = |seconds: f64, usual: usize, limits: Range<usize>| {
            rate.map_or(usual, |rate| ((seconds * rate) as usize).clamp(limits.start, limits.end))
        };
        let close_up = rows_in(CLOSE_UP_SECONDS, CLOSE_UP_ROWS_WITHOUT_RATE, CLOSE_UP_ROWS);
        let close_up = close_up.min(CLOSE_UP_ROWS.start.max(len / 2));
        let excerpt = playing.map_or(close_up, |playing| playing.rows);
        let frame = rows_in(FRAME_SECONDS, 2 * FRAME_ROWS.start, FRAME_ROWS);
        let portrait = Portrait::of_rows(sources, rows, excerpt, frame, threads)?;
        Ok(Self { portrait, rows: len, rate, playing })
    }

    pub fn player(&self, source: usize) -> Option<Player> {
        self.playing.map(|playing| playing.player(source, &self.portrait.excerpts[source]))
    }

    /// Beats a minute, for a source that pulses like a heart.
    pub fn pulse(&self, source: usize) -> Option<f64> {
        self.portrait.excerpts[source].pulse(self.rate.filter(|_| self.playing.is_none())?)
    }

    /// Power against frequency, both on logarithmic axes.
    pub fn spectrum(&self, source: usize) -> Sketch {
        let powers = self.portrait.spectra.row(source);
        let last = powers.len().max(3) - 1;
        let step = self.rate.unwrap_or(1.0) / (2 * last) as f64;
        let x = step.log10()..(last as f64 * step).log10();
        let points: Vec<_> = (powers.iter().enumerate().skip(1))
            .map(|(bin, power)| ((bin as f64 * step).log10(), 10.0 * power.log10()))
            .collect();
        let higher = |a: (f64, f64), b: (f64, f64)| if b.1 > a.1 { b } else { a };
        let peak = points.iter().copied().fold((x.start, f64::NEG_INFINITY), higher);
        // The highest of the bins that share a point, so that a narrow line such as hum shows.
        let column = |at: f64| (SPECTRUM_POINTS * (at - x.start) / (x.end - x.start)) as usize;
        let shared = points.chunk_by(|a, b| column(a.0) == column(b.0));
        let curve = shared.filter_map(|points| points.iter().copied().reduce(higher));

        let floor = peak.1 - SPECTRUM_DECIBELS;
        let outline = [(x.start, floor)].into_iter().chain(curve.clone()).chain([(x.end, floor)]);
        let levels = (1..5).map(|k| [x.start, x.end].map(|x| (x, floor + f64::from(10 * k))));
        let decades = x.start.ceil() as i32..=x.end as i32;
        let ticks = decades.map(|decade| (f64::from(decade), self.frequency(10_f64.powi(decade))));
        let caption = match (peak.1.is_finite(), self.rate) {
            (false, _) => "No spectrum".into(),
            (true, None) => "Spectrum, in cycles a sample".into(),
            (true, _) => format!("Spectrum, peak at {}", self.frequency(10_f64.powf(peak.0))),
        };
        Sketch::new("spectrum", caption, x.clone(), floor..peak.1 + 2.0)
            .lines("grid", levels)
            .lines("area", [outline])
            .lines("curve", [curve])
            .ticks(ticks)
    }

    /// The source's histogram, under the density that was learned for it.
    pub fn histogram(&self, source: usize, learned: &Density) -> Sketch {
        let (x, heights) = self.portrait.histogram(source, HISTOGRAM_BINS);
        let points = 3 * HISTOGRAM_BINS;
        let along = (0..=points).map(|at| x.start + (x.end - x.start) * at as f64 / points as f64);
        let curve: Vec<_> = along.map(|value| (value, learned.at(value))).collect();
        let tallest = heights.fold(0.0, |tallest, height| height.max(tallest));
        let top = curve.iter().fold(tallest, |top, point| point.1.max(top)).min(1.5 * tallest);
        Sketch::new("density", "Histogram and learned density".into(), x, 0.0..1.04 * top)
            .bars("bins", &heights.to_vec(), 0.0)
            .lines("curve", [curve])
            .round_ticks("")
    }

    fn frequency(&self, value: f64) -> String {
        let (value, unit) = match self.rate {
            None => (value, ""),
            Some(_) if value < 1000.0 => (value, " Hz"),
            Some(_) => (value / 1000.0, " kHz"),
        };
        let digits = decimal(value, (1.0 - value.log10().floor()).max(0.0) as usize);
        format!("{}{unit}", digits.parse().unwrap_or(value))
    }
}
