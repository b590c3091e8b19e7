//! The report on a linear separation: the page on which a user decides what to remove.

mod components;
mod landscapes;
mod overview;

use std::ops::Range;

use ndarray::ArrayView1;
use unmix::{Error, Method, OnlyRows, Samples, Threads, Trust, Unmixing};

use crate::page::Page;
use crate::parts::{Maps, Removal, Signals};

/// A separation and the verdicts on it, with all that its report says.
///
/// ```
/// use ndarray::{Array2, array};
/// use unmix::{Ica, Method, Threads};
/// use unmix_report::{Removal, Separation};
///
/// let sources = Array2::from_shape_fn((2000, 2), |(row, source)| match source {
///     0 => (row as f64 * 0.05).sin(),
///     _ => (row as f64 * 0.013).fract(),
/// });
/// let recording = sources.dot(&array![[1.0, 0.6], [0.4, 1.0]]);
/// let fit = Ica::new().fit(&recording)?;
/// let separation = Separation {
///     title: "Two tones",
///     recording: &recording,
///     fitted_rows: &fit.fitted_rows,
///     channels: &["left".into(), "right".into()],
///     rate: None,
///     audio: false,
///     method: Method::Density,
///     unmixing: &fit.unmixing,
///     trust: &Ica::new().trust(&fit.unmixing, &recording)?,
///     variance_explained: fit.variance_explained.view(),
///     rank: fit.rank,
///     converged: fit.converged,
///     iterations: fit.iterations,
///     notes: &[],
///     removal: Removal::Python,
/// };
/// assert!(separation.report(&Threads::default())?.contains("Two tones"));
/// # Ok::<(), unmix::Error>(())
/// ```
pub struct Separation<'a> {
    /// The page's heading, such as the recording's name.
    pub title: &'a str,
    /// The channels, unfiltered.
    pub recording: &'a dyn Samples,
    /// The rows that are shown. No other is read, so others may hold NaN.
    pub fitted_rows: &'a [Range<usize>],
    /// A name for each channel. Names of electrodes give scalp maps.
    pub channels: &'a [String],
    /// Samples per second, where known.
    pub rate: Option<f64>,
    /// Whether each source gets a player. That needs the rate.
    pub audio: bool,
    /// The method of the fit.
    pub method: Method,
    /// The fitted model.
    pub unmixing: &'a Unmixing,
    /// The verdicts on it.
    pub trust: &'a Trust,
    /// Each component's share of the channels' variance.
    pub variance_explained: ArrayView1<'a, f64>,
    /// The data's rank, where it was measured.
    pub rank: Option<usize>,
    /// Whether the fit converged.
    pub converged: bool,
    /// The steps that the fit took.
    pub iterations: usize,
    /// What was left out or noticed, a sentence each. The model's filter needs none.
    pub notes: &'a [String],
    /// What the page offers for the ticked components.
    pub removal: Removal,
}

impl Separation<'_> {
    /// A whole HTML document that needs no other file. The recording is read a block at a time.
    pub fn report(&self, threads: &Threads) -> unmix::Result<String> {
        self.check_lengths()?;
        let fitted = OnlyRows::new(self.recording, self.fitted_rows);
        let sources = self.unmixing.sources(&fitted)?;
        let signals = Signals::read(&sources, self.fitted_rows, self.rate, self.audio, threads)?;
        let maps = Maps::new(self.channels, &self.unmixing.mixing());

        let mut sections = vec![self.overview(), self.components(&signals, maps.as_ref())];
        sections.extend(self.landscapes(&signals.portrait, threads));
        let (title, removal) = (self.title.to_owned(), Some(self.removal.clone()));
        Ok(Page { title, summary: self.summary(), sections, removal }.to_string())
    }

    fn check_lengths(&self) -> unmix::Result<()> {
        let (components, channels) = self.unmixing.components().dim();
        let lengths = [
            ("the channels' names", self.channels.len(), channels),
            ("the verdicts", self.trust.components.len(), components),
            ("the variance explained", self.variance_explained.len(), components),
        ];
        match lengths.into_iter().find(|(_, found, expected)| found != expected) {
            Some((what, found, expected)) => {
                Err(Error::Shape { what, found: (1, found), expected: (1, expected) })
            }
            None => Ok(()),
        }
    }
}
