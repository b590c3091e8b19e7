//! Which components can be trusted, and why the others cannot.
//!
//! A component's sampling error predicts its leak, but a fit also finds structure in noise, and the
//! prediction believes it. So each component must turn up again in both halves of the recording too.

mod halves;
mod judgement;
mod judging;

use std::ops::Range;

use halves::Halves;
pub use judgement::{Density, Judgement, Reason, Verdict};
use ndarray::{Array2, ArrayRef2};

use crate::examples::example;
use crate::progress::Monitor;
use crate::separation::{Method, Ties, Whitened, assess, delays_are_present};
use crate::{Result, Threads};

/// The most of a trusted component's power that may be expected from other sources.
const MOST_LEAK: f64 = 0.04;
/// The most of its power that the nearest component of either half may miss.
const MOST_MISSED: f64 = 0.15;
/// The share of the channels that is more than sensor noise.
const MOST_LEFT_OUT: f64 = 0.01;

/// What can be said of a separation on the evidence of one recording.
///
/// ```
/// use ndarray::Array2;
/// use rand::{RngExt, SeedableRng};
/// use unmix::{Ica, Verdict};
///
/// let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
/// let sources = Array2::from_shape_simple_fn((3000, 2), || rng.random::<f64>());
/// let recording = sources.dot(&ndarray::array![[1.0, 0.6], [0.4, 1.0]]);
///
/// let ica = Ica::new();
/// let trust = ica.trust(&ica.fit(&recording)?.unmixing, &recording)?;
/// assert!(trust.components.iter().all(|component| component.verdict == Verdict::Reliable));
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trust {
    /// One for each component, in order.
    pub components: Vec<Judgement>,
    /// Components that can only be trusted together. Each `Dependent` one is in one group.
    pub groups: Vec<Vec<usize>>,
    /// The mutual information that remains between each pair, in nats, less what chance gives.
    /// It is taken on eight levels of each, so strong dependence is understated.
    pub dependence: Array2<f64>,
    /// Whether the channels hold delayed copies of the sources, which one matrix cannot separate.
    pub delayed: bool,
    /// Whether the components leave out part of the channels. Any further sources then leak into
    /// them unseen.
    pub partial: bool,
    /// The runs of rows that were judged.
    pub rows: Vec<Range<usize>>,
}

impl Trust {
    /// A sentence on the model as a whole, if it does not suit the recording.
    ///
    /// ```
    #[doc = example!(recording)]
    /// let one = ica.clone().components(1).fit(&recording)?.unmixing;
    /// assert!(ica.trust(&one, &recording)?.warning().is_some());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn warning(&self) -> Option<&'static str> {
        self.delayed
            .then_some(
                "The channels hold delayed copies of the sources, as microphones in a room do. \
             One matrix cannot separate them: use the convolutive method.",
            )
            .or(self.partial.then_some(
                "There are fewer components than the channels hold, so other sources may be mixed \
             into them. The verdicts and leaks do not count those.",
            ))
    }
}

/// Judges the outputs of `unmixing`, which takes the white signals and has rows of length 1.
fn judge(
    white: &Whitened,
    unmixing: &ArrayRef2<f64>,
    method: Method,
    threads: &Threads,
    monitor: &mut Monitor<'_>,
) -> Result<Trust> {
    let assessment = assess(white, unmixing, method, threads)?;
    let ties = Ties::new(white, unmixing, threads);
    let partial = white.share_left_out() > MOST_LEFT_OUT;
    // The leading components of more sources than were asked for lag and cohere in any case.
    let delayed = !partial && delays_are_present(white, unmixing, assessment.gaussian.len() < 2);
    let halves = Halves::fit(white, unmixing, method, threads, monitor)?;

    // The leak from outside a set of components into one of them, and what the halves miss of it.
    let errors = |component: usize, set: &[usize]| {
        let outside = (0..unmixing.nrows()).filter(|other| !set.contains(other));
        let ratio: f64 =
            outside.fold(0.0, |sum, other| sum + assessment.error_variances[(component, other)]);
        let missed = halves.missed(component, set);
        // Half the samples add as much error as all of them leave, but one draw of it is noisy.
        ((ratio / (1.0 + ratio)).max((missed[0] + missed[1]) / 4.0), missed[0].max(missed[1]))
    };
    let is_pinned = |(leak, missed): (f64, f64)| leak <= MOST_LEAK && missed <= MOST_MISSED;
    let mut groups = ties.groups();
    groups.retain(|group| !delayed && group.iter().all(|&member| is_pinned(errors(member, group))));

    let judge_one = |(component, density)| {
        let group = groups.iter().find(|group| group.contains(&component));
        let (leak, missed) = errors(component, group.map_or(&[component], Vec::as_slice));
        let gaussian = assessment.gaussian.len() > 1 && assessment.gaussian.contains(&component);
        let reason = match ties.strongest(component) {
            Some(other) if group.is_some() => Reason::Tied { other },
            _ if delayed => Reason::Delayed,
            _ if gaussian && assessment.spectra_differ => Reason::GaussianWithOwnSpectrum,
            _ if gaussian => Reason::Gaussian,
            Some(other) => Reason::Entangled { other },
            None if missed > MOST_MISSED && halves.are_fitted() => Reason::NotReplicated,
            None if !is_pinned((leak, missed)) => Reason::FewSamples,
            None => Reason::Replicated,
        };
        let described_by_spectrogram = !assessment.described_by_density.contains(&component);
        Judgement {
            verdict: reason.verdict(),
            leak,
            reason,
            density: Density(density),
            described_by_spectrogram,
        }
    };
    let components = assessment.densities.iter().cloned().enumerate().map(judge_one).collect();
    Ok(Trust {
        components,
        groups,
        dependence: ties.information,
        delayed,
        partial,
        rows: white.stretches.runs().to_vec(),
    })
}
