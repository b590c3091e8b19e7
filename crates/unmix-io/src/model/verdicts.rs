//! The verdicts on a model's components, as they are saved.

use serde::{Deserialize, Serialize};
use unmix::{Judgement, Trust};

/// The parts of a [`Trust`] that are saved.
///
/// ```
/// # let recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// let fit = unmix::Ica::new().fit(&recording)?;
/// let verdicts = unmix_io::Verdicts::from(&unmix::Ica::new().trust(&fit.unmixing, &recording)?);
/// assert!(verdicts.components.len() == 2 && verdicts.groups.is_empty() && !verdicts.delayed);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdicts {
    /// One for each component, in order.
    pub components: Vec<ComponentVerdict>,
    /// Components that can only be trusted together.
    pub groups: Vec<Vec<usize>>,
    /// Whether the channels hold delayed copies, which one matrix cannot separate.
    pub delayed: bool,
}

/// The parts of a [`Judgement`] that are saved.
///
/// ```
/// # let recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// let fit = unmix::Ica::new().fit(&recording)?;
/// let trust = unmix::Ica::new().trust(&fit.unmixing, &recording)?;
/// assert_eq!(unmix_io::ComponentVerdict::from(&trust.components[0]).verdict, "reliable");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentVerdict {
    /// `reliable`, `dependent` or `unreliable`.
    pub verdict: String,
    /// The estimated share of its power that belongs to other sources.
    pub leak: f64,
    /// One plain sentence.
    pub reason: String,
}

impl From<&Trust> for Verdicts {
    fn from(trust: &Trust) -> Self {
        let components = trust.components.iter().map(ComponentVerdict::from).collect();
        Self { components, groups: trust.groups.clone(), delayed: trust.delayed }
    }
}

impl From<&Judgement> for ComponentVerdict {
    fn from(of: &Judgement) -> Self {
        Self { verdict: of.verdict.to_string(), leak: of.leak, reason: of.reason.to_string() }
    }
}

impl Verdicts {
    pub(super) fn are_for(&self, count: usize) -> bool {
        self.components.len() == count
            && self.components.iter().all(|component| (0.0..=1.0).contains(&component.leak))
            && self.groups.iter().flatten().all(|&member| member < count)
    }
}
