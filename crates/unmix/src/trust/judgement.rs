//! What is said of one component.

use std::fmt;

use crate::density::LogSpline;
use crate::examples::example;

/// How far one component can be trusted.
///
/// ```
#[doc = example!(trust)]
/// assert!(trust.components.iter().all(|judgement| judgement.leak < 0.01));
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Judgement {
    /// The conclusion.
    pub verdict: Verdict,
    /// The estimated share of its power that belongs to other sources: for a dependent component,
    /// to those outside its group. It counts sampling error, and not the error of a wrong model.
    pub leak: f64,
    /// Why. It displays as one plain sentence, with the way out.
    pub reason: Reason,
    /// The density that was learned for it, at unit variance.
    pub density: Density,
    /// Whether the temporal method found its spectrogram a better description than that density.
    pub described_by_spectrogram: bool,
}

/// The conclusion about one component.
///
/// ```
/// assert_eq!(unmix::Verdict::Dependent.to_string(), "dependent");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It would turn up again in more of the same recording, and little ties it to the others.
    Reliable,
    /// Its group is well separated from the rest, but no rotation makes the group independent.
    Dependent,
    /// The data cannot pin it down.
    Unreliable,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Reliable => "reliable",
            Self::Dependent => "dependent",
            Self::Unreliable => "unreliable",
        })
    }
}

/// The ground for a verdict.
///
/// ```
/// assert!(unmix::Reason::Tied { other: 3 }.to_string().starts_with("It is tied to component 3"));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Reason {
    /// It turns up in both halves of the recording.
    Replicated,
    /// It depends most on the `other` member of its group.
    Tied { other: usize },
    /// It depends on an `other` component, and not even their group is stable.
    Entangled { other: usize },
    /// Neither it nor some other component can be told from a Gaussian.
    Gaussian,
    /// As `Gaussian`, but those components differ in their spectra.
    GaussianWithOwnSpectrum,
    /// It is missing from a half of the recording.
    NotReplicated,
    /// Its sampling error is large.
    FewSamples,
    /// The channels hold delayed copies of the sources.
    Delayed,
}

impl Reason {
    pub(super) fn verdict(self) -> Verdict {
        match self {
            Self::Replicated => Verdict::Reliable,
            Self::Tied { .. } => Verdict::Dependent,
            _ => Verdict::Unreliable,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Replicated => write!(
                formatter,
                "It turns up in both halves of the recording, and little ties it to the others."
            ),
            Self::Tied { other } => write!(
                formatter,
                "It is tied to component {other}, so keep or remove its group as a whole."
            ),
            Self::Entangled { other } => write!(
                formatter,
                "It is tied to component {other} and shifts between halves of the recording, so look at both before removing either."
            ),
            Self::Gaussian => write!(
                formatter,
                "It is too close to Gaussian to be told from others like it, so record for longer or treat them as noise."
            ),
            Self::GaussianWithOwnSpectrum => write!(
                formatter,
                "It is too close to Gaussian to be told from others like it, but their spectra differ, so try the temporal method."
            ),
            Self::NotReplicated => write!(
                formatter,
                "It does not turn up in both halves of the recording, so record for longer or ask for fewer components."
            ),
            Self::FewSamples => write!(
                formatter,
                "There are too few samples to pin it down, so record for longer or ask for fewer components."
            ),
            Self::Delayed => write!(
                formatter,
                "The channels hold delayed copies, which one matrix cannot separate, so use the convolutive method."
            ),
        }
    }
}

/// A learned probability density.
///
/// ```
#[doc = example!(trust)]
/// let sawtooth = &trust.components[1].density;
/// assert!((sawtooth.at(0.0) - 1.0 / 12f64.sqrt()).abs() < 0.05 && sawtooth.at(3.0) < 0.01);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Density(pub(super) LogSpline);

impl Density {
    /// The density at `value`.
    pub fn at(&self, value: f64) -> f64 {
        (-f64::from(self.0.surprise.at(value as f32)[0])).exp()
    }
}
