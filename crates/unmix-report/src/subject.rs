//! What every report is about, whichever method made the separation.

use std::ops::Range;

use ndarray::ArrayView1;
use unmix::{Error, OnlyRows, Samples, Threads};

use crate::page::{Page, Section};
use crate::parts::{Removal, Signals};

/// The recording that a report shows. [`Separation`](crate::Separation) has an example.
pub struct Subject<'a> {
    /// The page's heading, such as the recording's name.
    pub title: &'a str,
    /// The channels, unfiltered.
    pub recording: &'a dyn Samples,
    /// The rows that are shown. No other is read, so others may hold NaN.
    pub fitted_rows: &'a [Range<usize>],
    /// A name for each channel. Names of electrodes give scalp maps of a linear separation.
    pub channels: &'a [String],
    /// Samples per second, where known.
    pub rate: Option<f64>,
    /// Whether each source gets a player. That needs the rate.
    pub audio: bool,
    /// Each component's share of the variance, as the fit gave it.
    pub variance_explained: ArrayView1<'a, f64>,
    /// What was left out or noticed, a sentence each. The model's filter needs none.
    pub notes: &'a [String],
    /// What the page offers for the ticked components.
    pub removal: Removal,
}

impl Subject<'_> {
    /// Whether it suits a model of this many components and channels.
    pub(crate) fn check(&self, (components, channels): (usize, usize)) -> unmix::Result<()> {
        check_length("the channels' names", self.channels.len(), channels)?;
        check_length("the variance explained", self.variance_explained.len(), components)
    }

    pub(crate) fn fitted(&self) -> OnlyRows<'_> {
        OnlyRows::new(self.recording, self.fitted_rows)
    }

    pub(crate) fn read(&self, sources: &dyn Samples, threads: &Threads) -> unmix::Result<Signals> {
        Signals::read(sources, self.fitted_rows, self.rate, self.audio, threads)
    }

    pub(crate) fn page(&self, summary: String, sections: Vec<Section>) -> String {
        let (title, removal) = (self.title.to_owned(), Some(self.removal.clone()));
        Page { title, summary, sections, removal }.to_string()
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> unmix::Result<()> {
    if found == expected {
        return Ok(());
    }
    Err(Error::Shape { what, found: (1, found), expected: (1, expected) })
}
