//! The report on a room or on distorting sensors, whose components get no verdicts.

mod curves;
mod sources;
mod spectrogram;

use std::ops::Range;

use ndarray::{ArrayView1, ArrayView2};
use unmix::{AnyUnmixing, Error, OnlyRows, Samples, Threads};

use crate::page::{Block, Page, Section, decimal};
use crate::parts::{Removal, Signals, strongest_pairs};

/// A post-nonlinear or a convolutive separation, with all that its report says.
pub struct Unjudged<'a> {
    /// The page's heading, such as the recording's name.
    pub title: &'a str,
    /// The channels.
    pub recording: &'a dyn Samples,
    /// The rows that are shown. No other is read, so others may hold NaN.
    pub fitted_rows: &'a [Range<usize>],
    /// A name for each channel.
    pub channels: &'a [String],
    /// Samples per second, where known.
    pub rate: Option<f64>,
    /// Whether each source gets a player. That needs the rate.
    pub audio: bool,
    /// The fitted model.
    pub unmixing: &'a AnyUnmixing,
    /// As the fit gave it.
    pub variance_explained: ArrayView1<'a, f64>,
    /// As the fit gave it.
    pub dependence: ArrayView2<'a, f64>,
    /// What was left out or noticed, a sentence each.
    pub notes: &'a [String],
    /// What the page offers for the ticked components.
    pub removal: Removal,
}

impl Unjudged<'_> {
    /// A whole HTML document that needs no other file. The recording is read a block at a time.
    pub fn report(&self, threads: &Threads) -> unmix::Result<String> {
        let (count, channels) = self.unmixing.size();
        let (found, expected) =
            ((self.variance_explained.len(), self.channels.len()), (count, channels));
        if found != expected {
            return Err(Error::Shape { what: "the variances and names", found, expected });
        }
        let fitted = OnlyRows::new(self.recording, self.fitted_rows);
        let sources = self.unmixing.sources(&fitted)?;
        let signals = Signals::read(&*sources, self.fitted_rows, self.rate, self.audio, threads)?;

        let mut sections = vec![self.overview()];
        if let AnyUnmixing::PostNonlinear(unmixing) = self.unmixing {
            sections.push(curves::section(unmixing, self.channels));
        }
        sections.push(self.sources(&signals));
        let (title, removal) = (self.title.to_owned(), Some(self.removal.clone()));
        Ok(Page { title, summary: self.summary(), sections, removal }.to_string())
    }

    fn is_a_room(&self) -> bool {
        matches!(self.unmixing, AnyUnmixing::Convolutive(_))
    }

    fn summary(&self) -> String {
        let what = match self.unmixing {
            AnyUnmixing::Convolutive(it) => {
                format!("Each source as channel {} hears it", self.channels[it.reference()])
            }
            _ => "The sources behind the sensors' distortion".into(),
        };
        format!("{what}. This method gives no verdicts, so check each one yourself.")
    }

    fn overview(&self) -> Section {
        let (measure, meaning) = if self.is_a_room() {
            (
                "Correlation of loudness",
                "How alike two sources swell and fade, as a mean over frequency. It is near 0 \
                 for independent sources. It cannot show a band that went to the wrong source.",
            )
        } else {
            ("Mutual information (nats)", "It is near 0 for independent sources.")
        };
        let row = |([first, second], shared): ([usize; 2], f64)| {
            vec![format!("IC{first} and IC{second}"), decimal(shared, 3)]
        };
        let pairs = strongest_pairs(&self.dependence);
        let rows = pairs.iter().copied().take(self.variance_explained.len()).map(row);
        let mut blocks: Vec<_> =
            self.notes.iter().map(|note| Block::text(format!("Note: {note}"))).collect();
        if !pairs.is_empty() {
            let caption = "The dependence that remains, in the pairs that have the most";
            blocks.extend([Block::table(caption, ["Pair", measure], rows), Block::text(meaning)]);
        }
        Section { heading: "Overview".into(), byline: String::new(), blocks }
    }
}
