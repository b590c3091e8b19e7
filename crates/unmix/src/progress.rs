//! Reports on a running fit, and the way to cancel it.

use std::fmt;
use std::ops::ControlFlow;

use crate::{Error, Result};

/// How far a fit has come.
///
/// ```
/// use std::ops::ControlFlow::{Break, Continue};
///
/// let recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// let mut one_step = |progress: unmix::Progress| match progress.iterations {
///     0 => Continue(()),
///     _ => Break(()),
/// };
/// let outcome = unmix::Ica::new().fit_with_progress(&recording, &mut one_step);
/// assert!(matches!(outcome, Err(unmix::Error::Cancelled)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub stage: Stage,
    /// Steps of descent so far, over all stages.
    pub iterations: usize,
}

/// The stages of a fit, in order. Descent resumes after each escape.
///
/// ```
/// let recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// let mut stages = Vec::new();
/// unmix::Ica::new().fit_with_progress(&recording, &mut |progress: unmix::Progress| {
///     stages.push(progress.stage);
///     std::ops::ControlFlow::Continue(())
/// })?;
/// assert!(stages.contains(&unmix::Stage::Descending));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// Checking, filtering and whitening the samples.
    Whitening,
    /// Descending with smooth densities.
    Descending,
    /// Looking for a way out of spurious minima.
    Escaping,
    /// Descending with all the detail that the samples support.
    Sharpening,
    /// Measuring how far each component can be trusted. Its two refits pass through the others.
    Judging,
}

impl fmt::Display for Stage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Whitening => "whitening",
            Self::Descending => "descending",
            Self::Escaping => "checking for spurious minima",
            Self::Sharpening => "sharpening",
            Self::Judging => "judging",
        })
    }
}

/// Keeps a fit's progress, and turns the callback's wish to stop into an error.
pub(crate) struct Monitor<'a> {
    pub progress: Progress,
    callback: Option<&'a mut dyn FnMut(Progress) -> ControlFlow<()>>,
}

impl<'a> Monitor<'a> {
    pub fn new(callback: &'a mut dyn FnMut(Progress) -> ControlFlow<()>) -> Self {
        Self { callback: Some(callback), ..Self::unwatched() }
    }

    /// For work that nobody follows or cancels.
    pub fn unwatched() -> Self {
        Self { progress: Progress { stage: Stage::Whitening, iterations: 0 }, callback: None }
    }

    pub fn enter(&mut self, stage: Stage) -> Result<()> {
        self.progress.stage = stage;
        self.report()
    }

    pub fn count_iteration(&mut self) -> Result<()> {
        self.progress.iterations += 1;
        self.report()
    }

    pub fn report(&mut self) -> Result<()> {
        let Some(callback) = &mut self.callback else { return Ok(()) };
        callback(self.progress).continue_value().ok_or(Error::Cancelled)
    }
}
