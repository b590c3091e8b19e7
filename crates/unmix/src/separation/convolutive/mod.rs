//! Sources that reach each channel with delays and echoes: options, and a fit from start to end.
//!
//! In short-time spectra a room is one mixing matrix for each frequency.

/// How the examples begin.
macro_rules! example {
    () => {
        "// Two hisses that swell at their own pace. Each reaches the far microphone 3 samples late.
let voice = |pace: f64, t: f64| (pace * t).sin().powi(4) * (pace * 1e3 * t * t).sin();
let recording = ndarray::Array2::from_shape_fn((40_000, 2), |(row, microphone)| {
    let (t, late) = (row as f64, 3.0 * microphone as f64);
    voice(0.0011, t - late) + voice(0.0007, t - 3.0 + late)
});
let ica = unmix::ConvolutiveIca::new(1000.0);"
    };
    (model) => {
        concat!(
            "use unmix::{Samples, Threads};\n\n",
            example!(),
            "\nlet (model, threads) = (ica.fit(&recording)?.unmixing, Threads::default());"
        )
    };
}

mod bin;
mod directions;
mod dropouts;
mod filtering;
mod frames;
mod levels;
mod listening;
mod sounding;
mod spectra;
mod strays;
mod swaps;
mod unmixing;

use std::ops::{ControlFlow, Range};

use listening::{Channels, Listener};
use ndarray::{Array1, Array2, Array3, Axis};
use spectra::Spectra;
pub use unmixing::ConvolutiveUnmixing;

use super::options::{Options, check_channels, shared_methods};
use crate::compute::most_first;
use crate::progress::Monitor;
use crate::{Error, Notice, Progress, Result, Samples, Stage, Threads};

/// A step costs the square of this, and the search for swapped bands its power of two.
const MOST_CHANNELS: usize = 8;
const STEPS_TOGETHER: usize = 25;
/// The local steps before each search for swapped bands, and after the last.
const LOCAL_STEPS: [usize; 3] = [15, 10, 5];

/// Separates sources that reach 2 to 8 microphones with delays and echoes.
///
/// Rows are in time order. A few hundred frames are fitted, from all along the parts that hold sound.
/// There are as many sources as channels, less those that are flat, repeated or hear none of the
/// room. Nothing is random: the same samples give the same sources on any thread count.
///
/// ```
/// use unmix::{Samples, Threads};
///
#[doc = example!()]
/// let fit = ica.fit(&recording)?;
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
    options: Options,
}

/// A fitted separation of a room, and how the fit went.
///
/// ```
#[doc = example!()]
/// let fit = ica.fit(&recording)?;
/// assert!(fit.notices.is_empty() && fit.dependence[(0, 1)] < 0.1);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConvolutiveFit {
    /// The filters. Sources come in order of their power at the reference channel.
    pub unmixing: ConvolutiveUnmixing,
    /// Each source's power at the reference channel, as a share of that of all sources.
    pub variance_explained: Array1<f64>,
    /// For each pair of sources, how much of the variation in one's loudness the other explains: 0
    /// where they are independent, and 1 on the diagonal. It is a squared correlation.
    pub dependence: Array2<f64>,
    /// The steps of descent that were taken, which are always as many.
    pub iterations: usize,
    /// The runs of rows that hold sound, from which the fitted frames were taken.
    pub fitted_rows: Vec<Range<usize>>,
    /// What the user should be told.
    pub notices: Vec<Notice>,
}

impl ConvolutiveIca {
    /// For recordings of `rate` samples a second, which sets the length of a frame.
    ///
    /// ```
    /// let recording = ndarray::Array2::<f64>::zeros((500, 2));
    /// let refusal = unmix::ConvolutiveIca::new(0.0).fit(&recording);
    /// assert!(matches!(refusal, Err(unmix::Error::Rate { .. })));
    /// ```
    pub fn new(rate: f64) -> Self {
        Self { rate, options: Options::default() }
    }

    shared_methods!(fit: ConvolutiveFit, example: example!());

    /// As [`Self::fit`], calling `progress` on this thread every few steps. If that returns
    /// `Break`, the fit ends with [`Error::Cancelled`].
    ///
    /// ```
    #[doc = example!()]
    /// let stopped = ica.fit_with_progress(&recording, &mut |_| std::ops::ControlFlow::Break(()));
    /// assert!(matches!(stopped, Err(unmix::Error::Cancelled)));
    /// ```
    pub fn fit_with_progress(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<ConvolutiveFit> {
        let Options { components, threads, .. } = self.options;
        let (threads, mut monitor) = (Threads::new(threads), Monitor::new(progress));
        check_rate(self.rate)?;
        check_channels(samples, MOST_CHANNELS)?;
        let stretches = self.options.stretches(samples);
        let listener = Listener { rate: self.rate, components, stretches, threads: &threads };
        let (channels, frames) = listener.listen(samples, &mut monitor)?;

        let mut spectra = Spectra::new(frames, channels.sources, &threads)?;
        if channels.sources > 1 {
            separate(&mut spectra, &channels.live, &mut monitor)?;
        }
        self.conclude(&spectra, channels, monitor.progress.iterations)
    }

    /// Takes the matrices back to the channels' units, with the sources in their stated order.
    fn conclude(
        &self,
        spectra: &Spectra<'_>,
        channels: Channels,
        iterations: usize,
    ) -> Result<ConvolutiveFit> {
        let (bins, count, reference) = (&spectra.bins, channels.sources, channels.live[0]);
        let powers = Array1::from_shape_fn(count, |source| {
            bins.iter().map(|bin| bin.mixing[(reference, source)].norm_sqr()).sum::<f64>()
        });
        let order = most_first(powers.iter().copied());
        let Channels { mean, deviations, gain, stretches, mut notices, .. } = channels;
        let components = Array3::from_shape_fn((bins.len(), count, gain.len()), |(bin, k, c)| {
            bins[bin].unmixing[(order[k], c)] * gain[c]
        });
        let mixing = Array3::from_shape_fn((bins.len(), gain.len(), count), |(bin, c, k)| {
            bins[bin].mixing[(c, order[k])] * deviations[c]
        });
        let dependence = spectra.dependence().select(Axis(0), &order).select(Axis(1), &order);
        notices.extend(Notice::of_dependence(&dependence));
        Ok(ConvolutiveFit {
            unmixing: ConvolutiveUnmixing::from_parts(
                components, mixing, mean, reference, self.rate,
            )?,
            variance_explained: powers.select(Axis(0), &order) / powers.sum(),
            dependence,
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
