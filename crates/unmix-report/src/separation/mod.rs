//! The report on a linear separation: the page on which a user decides what to remove.

mod components;
mod landscapes;
mod overview;

use unmix::{Method, Threads, Trust, Unmixing};

use crate::parts::Maps;
use crate::subject::{Subject, check_length};

/// A separation and the verdicts on it, with all that its report says.
///
/// ```
/// use ndarray::{Array2, array};
/// use unmix::{Ica, Method, Threads};
/// use unmix_report::{Removal, Separation, Subject};
///
/// let sources = Array2::from_shape_fn((2000, 2), |(row, source)| match source {
///     0 => (row as f64 * 0.05).sin(),
///     _ => (row as f64 * 0.013).fract(),
/// });
/// let recording = sources.dot(&array![[1.0, 0.6], [0.4, 1.0]]);
/// let fit = Ica::new().fit(&recording)?;
/// let separation = Separation {
///     subject: Subject {
///         title: "Two tones",
///         recording: &recording,
///         fitted_rows: &fit.fitted_rows,
///         channels: &["left".into(), "right".into()],
///         rate: None,
///         audio: false,
///         variance_explained: fit.variance_explained.view(),
///         notes: &[],
///         removal: Removal::Python,
///     },
///     method: Method::Density,
///     unmixing: &fit.unmixing,
///     trust: &Ica::new().trust(&fit.unmixing, &recording)?,
///     rank: fit.rank,
///     converged: fit.converged,
///     iterations: fit.iterations,
/// };
/// assert!(separation.report(&Threads::default())?.contains("Two tones"));
/// # Ok::<(), unmix::Error>(())
/// ```
pub struct Separation<'a> {
    /// The recording, and what is said of it.
    pub subject: Subject<'a>,
    /// The method of the fit.
    pub method: Method,
    /// The fitted model.
    pub unmixing: &'a Unmixing,
    /// The verdicts on it.
    pub trust: &'a Trust,
    /// The data's rank, where it was measured.
    pub rank: Option<usize>,
    /// Whether the fit converged.
    pub converged: bool,
    /// The steps that the fit took.
    pub iterations: usize,
}

impl Separation<'_> {
    /// A whole HTML document that needs no other file. The recording is read a block at a time.
    pub fn report(&self, threads: &Threads) -> unmix::Result<String> {
        let (subject, size) = (&self.subject, self.unmixing.components().dim());
        subject.check(size)?;
        check_length("the verdicts", self.trust.components.len(), size.0)?;
        let signals = subject.read(&self.unmixing.sources(&subject.fitted())?, threads)?;
        let maps = Maps::new(subject.channels, &self.unmixing.mixing());

        let mut sections = vec![self.overview(), self.components(&signals, maps.as_ref(), threads)];
        sections.extend(self.landscapes(&signals.portrait, threads));
        Ok(subject.page(self.summary(), sections))
    }
}
