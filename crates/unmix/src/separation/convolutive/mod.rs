//! Sources that reach each channel with delays and echoes: options, and a fit from start to end.
//!
//! In short-time spectra a room is one mixing matrix for each frequency.

mod bin;
mod directions;
mod filtering;
mod frames;
mod spectra;
mod swaps;
mod unmixing;

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use frames::Frames;
use ndarray::{Array1, Array2, Array3, Axis};
use spectra::Spectra;
pub use unmixing::ConvolutiveUnmixing;

use super::limits::check_channels;
use super::whitening::Whitening;
use crate::compute::ShortTime;
use crate::progress::Monitor;
use crate::samples::Stretches;
use crate::{Error, Notice, Progress, Result, Samples, Stage, Threads};

/// A step costs the square of this, and the search for swapped bands its power of two.
const MOST_CHANNELS: usize = 8;
const STEPS_TOGETHER: usize = 25;
/// The local steps before each search for swapped bands, and after the last.
const LOCAL_STEPS: [usize; 3] = [15, 10, 5];

/// Separates sources that reach 2 to 8 microphones with delays and echoes.
///
/// Nothing is random: the same samples give the same sources on any thread count.
///
/// ```
/// use ndarray::Array2;
/// use unmix::{ConvolutiveIca, Samples, Threads};
///
/// // Two hisses that swell at their own pace. Each reaches the far microphone 3 samples late.
/// let voice = |pace: f64, t: f64| (pace * t).sin().powi(4) * (pace * 1e3 * t * t).sin();
/// let recording = Array2::from_shape_fn((40_000, 2), |(row, microphone)| {
///     let (t, late) = (row as f64, 3.0 * microphone as f64);
///     voice(0.0011, t - late) + voice(0.0007, t - 3.0 + late)
/// });
///
/// let fit = ConvolutiveIca::new(1000.0).fit(&recording)?;
/// let sources = fit.unmixing.sources(&recording)?.to_array(&Threads::default())?;
///
/// let first = ndarray::Array1::from_shape_fn(40_000, |row| voice(0.0011, row as f64));
/// let error = |source| (&sources.column(source) - &first).pow2().sum() / first.pow2().sum();
/// assert!(error(0).min(error(1)) < 0.01);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ConvolutiveIca {
    rate: f64,
    components: Option<usize>,
    left_out: Vec<Range<usize>>,
    threads: Option<NonZeroUsize>,
}

/// A fitted separation of a room, and how the fit went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConvolutiveFit {
    /// The filters. Sources come in order of their power at the reference channel.
    pub unmixing: ConvolutiveUnmixing,
    /// Each source's power at the reference channel, as a share of that of all sources.
    pub variance_explained: Array1<f64>,
    /// For each pair of sources, the correlation of their loudness over time, as a mean over
    /// frequency. It is near 0 for independent sources, and rises with what they still share.
    pub dependence: Array2<f64>,
    /// The steps of descent that were taken, which are always as many.
    pub iterations: usize,
    /// The runs of rows from which the fitted frames were taken.
    pub fitted_rows: Vec<Range<usize>>,
    /// What the user should be told.
    pub notices: Vec<Notice>,
}

/// What is known of the channels before their spectra are.
struct Channels {
    mean: Array1<f64>,
    deviations: Array1<f64>,
    /// To unit variance, or 0 for a flat channel.
    gain: Array1<f64>,
    /// Those that are not flat.
    live: Vec<usize>,
    sources: usize,
    notices: Vec<Notice>,
}

impl ConvolutiveIca {
    /// For recordings of `rate` samples a second.
    pub fn new(rate: f64) -> Self {
        Self { rate, components: None, left_out: Vec::new(), threads: None }
    }

    /// Separates this many sources. By default there are as many as the channels' rank.
    pub fn components(mut self, count: impl Into<Option<usize>>) -> Self {
        self.components = count.into();
        self
    }

    /// Leaves these rows out of the fit. They may hold NaN.
    pub fn leave_out(mut self, rows: Vec<Range<usize>>) -> Self {
        self.left_out = rows;
        self
    }

    /// Limits the threads, as [`Threads::new`] does.
    pub fn threads(mut self, limit: Option<NonZeroUsize>) -> Self {
        self.threads = limit;
        self
    }

    /// Separates `samples`, which are (rows, channels) in time order. Of a long recording, a few
    /// hundred frames from all along it are fitted.
    pub fn fit(&self, samples: &dyn Samples) -> Result<ConvolutiveFit> {
        self.fit_with_progress(samples, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::fit`], calling `progress` on this thread every few steps. If that returns
    /// `Break`, the fit ends with [`Error::Cancelled`].
    pub fn fit_with_progress(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<ConvolutiveFit> {
        let (threads, mut monitor) = (Threads::new(self.threads), Monitor::new(progress));
        check_rate(self.rate)?;
        check_channels(samples, MOST_CHANNELS)?;
        let stretches = Stretches::of(samples).without(self.left_out.iter().cloned());
        let transform = ShortTime::new(frames::length(self.rate, stretches.len())?);
        let frames = Frames::to_fit(&stretches, &transform);
        let framed = frames.iter().map(|frame| frame.rows(&transform));
        let channels = self.survey(samples, framed, &threads, &mut monitor)?;

        let scaling = [&*channels.mean, &*channels.gain];
        let mut spectra =
            Spectra::new(samples, &frames, scaling, channels.sources, &transform, &threads)?;
        if channels.sources > 1 {
            separate(&mut spectra, &channels.live, &mut monitor)?;
        }
        self.conclude(&spectra, channels, &stretches, monitor.progress.iterations)
    }

    /// Looks at the `framed` rows as a linear fit does.
    fn survey(
        &self,
        samples: &dyn Samples,
        framed: impl Iterator<Item = Range<usize>>,
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Channels> {
        let left_out = Stretches::of(samples).without(framed).runs().to_vec();
        let whitening = Whitening { components: self.components, left_out, ..Whitening::default() };
        let mut white = whitening.run(samples, &[], threads, monitor)?;
        // Frames are kept whole. The source model gives those with a glitch no weight.
        white.notices.retain(|notice| {
            !matches!(notice, Notice::FrozenRows { .. } | Notice::Glitches { .. })
        });
        let gain = white.deviations.mapv(|size| if size > 0.0 { size.recip() } else { 0.0 });
        Ok(Channels {
            sources: white.dimensions(),
            live: (0..gain.len()).filter(|&channel| gain[channel] > 0.0).collect(),
            gain,
            mean: white.mean,
            deviations: white.deviations,
            notices: white.notices,
        })
    }

    /// Takes the matrices back to the channels' units, with the sources in their stated order.
    fn conclude(
        &self,
        spectra: &Spectra<'_>,
        channels: Channels,
        stretches: &Stretches,
        iterations: usize,
    ) -> Result<ConvolutiveFit> {
        let (bins, count, reference) = (&spectra.bins, channels.sources, channels.live[0]);
        let powers = Array1::from_shape_fn(count, |source| {
            bins.iter().map(|bin| bin.mixing[(reference, source)].norm_sqr()).sum::<f64>()
        });
        let mut order: Vec<_> = (0..count).collect();
        order.sort_by(|&i, &j| powers[j].total_cmp(&powers[i]));
        let Channels { mean, deviations, gain, notices, .. } = channels;
        let components = Array3::from_shape_fn((bins.len(), count, gain.len()), |(bin, k, c)| {
            bins[bin].unmixing[(order[k], c)] * gain[c]
        });
        let mixing = Array3::from_shape_fn((bins.len(), gain.len(), count), |(bin, c, k)| {
            bins[bin].mixing[(c, order[k])] * deviations[c]
        });
        Ok(ConvolutiveFit {
            unmixing: ConvolutiveUnmixing::from_parts(
                components, mixing, mean, reference, self.rate,
            )?,
            variance_explained: powers.select(Axis(0), &order) / powers.sum(),
            dependence: spectra.dependence().select(Axis(0), &order).select(Axis(1), &order),
            iterations,
            fitted_rows: stretches.runs().to_vec(),
            notices,
        })
    }
}

fn separate(spectra: &mut Spectra<'_>, live: &[usize], monitor: &mut Monitor<'_>) -> Result<()> {
    monitor.enter(Stage::Descending)?;
    spectra.descend_together(STEPS_TOGETHER, monitor)?;
    for (round, steps) in LOCAL_STEPS.into_iter().enumerate() {
        if round > 0 {
            monitor.enter(Stage::Escaping)?;
            swaps::undo(spectra, live, monitor)?;
        }
        monitor.enter(Stage::Sharpening)?;
        spectra.descend_locally(steps, monitor)?;
    }
    Ok(())
}

fn check_rate(rate: f64) -> Result<()> {
    if rate.is_finite() && rate > 0.0 { Ok(()) } else { Err(Error::Rate { rate }) }
}
