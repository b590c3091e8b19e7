//! A short stretch of one signal, in full detail.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, Axis, s};

use super::{each_block, overlap};
use crate::samples::Stretches;
use crate::{Result, Samples, Threads};

/// Beats come 40 to 220 times a minute, which spans the hearts of athletes and of foetuses.
const BEAT_SECONDS: Range<f64> = 0.27..1.5;
/// Beats are compared at this resolution, so that they need not be quite regular.
const BEAT_STEP_SECONDS: f64 = 0.02;

/// Consecutive values of one signal.
///
/// ```
/// let ramp = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| row as f64);
/// let loudest = &unmix::Portrait::new(&ramp, 100, 64, &Default::default())?.excerpts[0];
/// assert_eq!((loudest.first, loudest.values[0]), (900, 900.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Excerpt {
    /// The row of the first value.
    pub first: usize,
    /// The values.
    pub values: Vec<f32>,
}

impl Excerpt {
    /// Every `factor`th value, after a filter has taken out what would alias.
    ///
    /// ```
    /// let signal = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| [3.0, 1.0][row % 2]);
    /// let excerpt = &unmix::Portrait::new(&signal, 1000, 64, &Default::default())?.excerpts[0];
    /// let halved = excerpt.decimated(2);
    /// assert!(halved.len() == 500 && (halved[250] - 2.0).abs() < 0.01);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn decimated(&self, factor: usize) -> Vec<f32> {
        if factor <= 1 {
            return self.values.clone();
        }
        let reach = 16 * factor;
        let taps = Array1::from_shape_fn(2 * reach + 1, |tap| {
            let lag = tap as f64 - reach as f64;
            let phase = 0.9 * PI * lag / factor as f64;
            let sinc = if tap == reach { 1.0 } else { phase.sin() / phase };
            (sinc * (1.0 + (PI * lag / reach as f64).cos())) as f32
        });
        let (taps, silence) = (&taps / taps.sum(), vec![0.0; reach]);
        let padded = [&silence[..], &self.values, &silence].concat();
        padded
            .windows(taps.len())
            .step_by(factor)
            .map(|it| taps.dot(&ArrayView1::from(it)))
            .collect()
    }

    /// Beats a minute, if it is a train of sharp pulses at the pace of a heart. `rate` is in hertz.
    ///
    /// ```
    /// let signal = ndarray::Array2::from_shape_fn((2500, 1), |(row, _)| f64::from(row % 200 == 9));
    /// let excerpt = &unmix::Portrait::new(&signal, 2500, 64, &Default::default())?.excerpts[0];
    /// assert_eq!(excerpt.pulse(250.0).map(f64::round), Some(75.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pulse(&self, rate: f64) -> Option<f64> {
        let step = (rate * BEAT_STEP_SECONDS).round().max(1.0) as usize;
        let slopes: Vec<f64> = self.values.windows(2).map(|it| f64::from(it[1] - it[0])).collect();
        let power = |slopes: &[f64]| slopes.iter().map(|slope| slope * slope).sum::<f64>();
        let powers: Array1<f64> = slopes.windows(3 * step).step_by(step).map(power).collect();
        let mean = powers.mean()?;
        let swings = powers - mean;
        // A sine has a periodic power too, but its variance is at most half its squared mean.
        let is_pulsed = swings.dot(&swings) > 0.56 * mean * mean * swings.len() as f64;
        let lag_of = |seconds: f64| (seconds * rate / step as f64) as usize;
        let (shortest, longest) = (lag_of(BEAT_SECONDS.start), lag_of(BEAT_SECONDS.end));
        let likeness: Vec<f64> = (0..=longest.min(swings.len() / 4))
            .map(|lag| swings.slice(s![lag..]).dot(&swings.slice(s![..swings.len() - lag])))
            .collect();
        let apart = likeness.iter().position(|&it| it < 0.0).filter(|_| is_pulsed)?;
        let best = likeness[apart..].iter().fold(0.0, |best, it| it.max(best));
        let is_peak = |lag: usize| likeness[lag] > likeness[lag + 1] && likeness[lag] > 0.7 * best;
        let lag = (apart..likeness.len() - 1).find(|&lag| is_peak(lag))?;
        let [before, peak, after] = [lag - 1, lag, lag + 1].map(|lag| likeness[lag]);
        let exact = lag as f64 + 0.5 * (before - after) / (before - 2.0 * peak + after);
        // Two stray spikes are alike too, but only a beat goes on through every third.
        let products = &swings.slice(s![lag..]) * &swings.slice(s![..swings.len() - lag]);
        let mut thirds = products.axis_chunks_iter(Axis(0), products.len().div_ceil(3));
        let goes_on = thirds.all(|third| third.sum() > 0.1 * peak);
        (lag >= shortest && peak > 0.3 * likeness[0] && goes_on)
            .then(|| 60.0 * rate / (exact * step as f64))
    }
}

/// For each signal, at most `len` unbroken rows of its window. A shared window is read once.
pub(super) fn read(
    signals: &dyn Samples,
    used: &Stretches,
    windows: &[Range<usize>],
    len: usize,
    threads: &Threads,
) -> Result<Vec<Excerpt>> {
    let mut sharing = BTreeMap::<_, Vec<_>>::new();
    for (signal, window) in windows.iter().enumerate() {
        let rows = overlap(used, window.clone()).max_by_key(Range::len).unwrap_or_default();
        sharing.entry((rows.start, rows.end.min(rows.start + len))).or_default().push(signal);
    }
    let read_shared = |(&(first, end), chosen): (&(usize, usize), &Vec<usize>)| {
        let mut excerpts = vec![Excerpt { first, values: Vec::new() }; chosen.len()];
        each_block(signals, used, first..end, |_, block: &Array2<f64>| {
            for (excerpt, &signal) in excerpts.iter_mut().zip(chosen) {
                excerpt.values.extend(block.column(signal).iter().map(|&value| value as f32));
            }
        })?;
        Result::Ok(excerpts)
    };
    let found = threads.map(4 * sharing.len() * len * windows.len(), &sharing, read_shared);
    let mut excerpts = vec![Excerpt::default(); windows.len()];
    for (chosen, found) in sharing.values().zip(found) {
        chosen.iter().zip(found?).for_each(|(&signal, excerpt)| excerpts[signal] = excerpt);
    }
    Ok(excerpts)
}
