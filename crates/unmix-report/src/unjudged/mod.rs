//! The report on a room or on distorting sensors, whose components get no verdicts.

mod curves;
mod sources;
mod spectrogram;

use ndarray::ArrayView2;
use unmix::{AnyUnmixing, Threads, strongest_pairs};

use crate::Subject;
use crate::page::{Block, Section, decimal};

/// A post-nonlinear or a convolutive separation, with all that its report says.
///
/// ```
/// use unmix_report::{Removal, Subject, Unjudged};
///
/// let recording = ndarray::Array2::from_shape_fn((2000, 2), |(row, channel)| {
///     let row = row as f64;
///     ((row * 0.05).sin() + [2.0, -1.0][channel] * (row * 0.013).fract()).tanh()
/// });
/// let fit = unmix::PostNonlinearIca::new().fit(&recording)?;
/// let separation = Unjudged {
///     subject: Subject {
///         title: "Two probes",
///         recording: &recording,
///         fitted_rows: &fit.fitted_rows,
///         channels: &["pH".into(), "Na".into()],
///         rate: None,
///         audio: false,
///         variance_explained: fit.variance_explained.view(),
///         notes: &[],
///         removal: Removal::Python,
///     },
///     unmixing: &fit.unmixing.into(),
///     dependence: fit.dependence.view(),
/// };
/// assert!(separation.report(&Default::default())?.contains("Learned curves"));
/// # Ok::<(), unmix::Error>(())
/// ```
pub struct Unjudged<'a> {
    /// The recording, and what is said of it.
    pub subject: Subject<'a>,
    /// The fitted model.
    pub unmixing: &'a AnyUnmixing,
    /// As the fit gave it.
    pub dependence: ArrayView2<'a, f64>,
}

impl Unjudged<'_> {
    /// A whole HTML document that needs no other file. The recording is read a block at a time.
    pub fn report(&self, threads: &Threads) -> unmix::Result<String> {
        self.subject.check(self.unmixing.size())?;
        let fitted = self.subject.fitted();
        let signals = self.subject.read(&*self.unmixing.sources(&fitted)?, threads)?;

        let mut sections = vec![self.overview()];
        if let AnyUnmixing::PostNonlinear(unmixing) = self.unmixing {
            sections.push(curves::section(unmixing, self.subject.channels));
        }
        sections.push(self.sources(&signals));
        Ok(self.subject.page(self.summary(), sections))
    }

    fn is_a_room(&self) -> bool {
        matches!(self.unmixing, AnyUnmixing::Convolutive(_))
    }

    fn summary(&self) -> String {
        let what = match self.unmixing {
            AnyUnmixing::Convolutive(it) => {
                format!("Each source as channel {} hears it", self.subject.channels[it.reference()])
            }
            _ => "The sources behind the sensors' distortion".into(),
        };
        format!("{what}. This method gives no verdicts, so check each one yourself.")
    }

    fn overview(&self) -> Section {
        let (what, caveat) = if self.is_a_room() {
            ("loudness", " It cannot show a band that went to the wrong source.")
        } else {
            ("value", "")
        };
        let meaning = format!(
            "How much one source tells about the {what} of the other, from 0 to 1. \
             A good separation leaves under 0.1.{caveat}"
        );
        let row = |([first, second], shared): ([usize; 2], f64)| {
            vec![format!("IC{first} and IC{second}"), decimal(shared, 3)]
        };
        let pairs = strongest_pairs(&self.dependence);
        let rows = pairs.iter().copied().take(self.subject.variance_explained.len()).map(row);
        let mut blocks: Vec<_> =
            self.subject.notes.iter().map(|note| Block::text(format!("Note: {note}"))).collect();
        if !pairs.is_empty() {
            let caption = "The dependence that remains, in the pairs that have the most";
            blocks.extend([
                Block::table(caption, ["Pair", "Dependence"], rows),
                Block::text(meaning),
            ]);
        }
        Section { heading: "Overview".into(), byline: String::new(), blocks }
    }
}
