//! Finding a model's channels in a recording.

use std::collections::HashSet;

use ndarray::Array1;
use unmix::{AnyUnmixing, HighPass, Unmixing};

use super::Model;
use crate::recording::volts;
use crate::{Problem, Recording, Result, Selection};

/// Rates that come from the rounded times of a table differ by up to this share.
const SAME_RATE: f64 = 1e-4;

/// A model, made ready for one recording.
///
/// ```
/// # use ndarray::array;
/// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
/// let table = "Cz,Fz\nmV,mV\n1,2\n3,4\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// let model = unmix_io::Model::new(unmixing).fitted_to(&recording.select(&[1])?);
/// let in_volts = unmix_io::Recording::from_bytes("task.csv", "Fz,Cz\nV,V\n1,2\n3,4\n".into())?;
/// let matched = model.matched(&in_volts)?;
/// assert_eq!(matched.unmixing.as_linear().unwrap().components(), array![[100.0]]);
/// assert!(matched.notes[0].contains("units"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub struct Matched<'a> {
    /// The model's channels, in the model's order.
    pub signals: Selection<'a>,
    /// The model in the recording's units, with its filter at the recording's rate.
    pub unmixing: AnyUnmixing,
    /// What the user should know about the match.
    pub notes: Vec<String>,
}

impl Model {
    /// Finds the model's channels in `recording` by name, or by position where either has no names
    /// and both have equally many channels.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
    /// let table = "Cz,Fz\nmV,mV\n1,2\n3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// let model = unmix_io::Model::new(unmixing).with_names(vec!["EEG FZ".into()]);
    /// assert_eq!(model.matched(&recording)?.signals.indices(), [1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn matched<'a>(&self, recording: &'a Recording) -> Result<Matched<'a>> {
        let mut notes = Vec::new();
        let signals = recording.select(&self.channels_in(recording, &mut notes)?)?;
        let unmixing = self.adapted(&signals, &mut notes);
        let unmixing = unmixing.map_err(|error| {
            Problem::Unsupported(format!("the model does not fit: {error}"))
                .in_file(recording.path())
        })?;
        Ok(Matched { signals, unmixing, notes })
    }

    /// How many volts one unit of each channel is, where that is known.
    pub fn volts(&self) -> Vec<Option<f64>> {
        let unit = |c: usize| volts(&self.channels.as_ref()?.get(c)?.unit);
        (0..self.unmixing.size().1).map(unit).collect()
    }

    fn channels_in(&self, recording: &Recording, notes: &mut Vec<String>) -> Result<Vec<usize>> {
        let (signals, expected) = (recording.signals(&[]), self.unmixing.size().1);
        let fault = |problem: Problem| Err(problem.in_file(recording.path()));
        let by_name = self.names().map(|names| recording.find(&names));
        match by_name {
            Some(Ok(found)) if found.iter().collect::<HashSet<_>>().len() < found.len() => {
                fault(Problem::Unsupported("two of the model's channels match the same one".into()))
            }
            Some(found) if found.is_ok() || recording.has_names() => found,
            _ => {
                // A model of what `read` gave has the auxiliary and trigger channels too.
                let candidates = [signals.clone(), recording.at_common_rate()];
                let Some(channels) = candidates.into_iter().find(|it| it.len() == expected) else {
                    return fault(Problem::ChannelCount { found: signals.len(), expected });
                };
                if recording.has_names() || self.channels.is_some() {
                    notes.push("channels are matched by position, for want of names".into());
                }
                Ok(channels)
            }
        }
    }

    fn adapted(
        &self,
        signals: &Selection<'_>,
        notes: &mut Vec<String>,
    ) -> unmix::Result<AnyUnmixing> {
        let units = signals.channels().map(|channel| volts(&channel.unit)).zip(self.volts());
        let factors: Array1<f64> =
            units.map(|(theirs, ours)| theirs.zip(ours).map_or(1.0, |(a, b)| a / b)).collect();
        if factors.iter().any(|&factor| factor != 1.0) {
            notes.push("the model is converted to this recording's units of voltage".into());
        }
        let rate = |fitted: f64| signals.rate().unwrap_or(fitted);
        match self.unmixing.in_units(&factors)? {
            AnyUnmixing::Linear(it) => {
                let filter = it.high_pass().map(|it| HighPass::new(it.cutoff(), rate(it.rate())));
                let (components, mixing) = (it.components().to_owned(), it.mixing().to_owned());
                Unmixing::from_parts(components, mixing, it.mean().to_owned(), filter.transpose()?)
                    .map(Into::into)
            }
            AnyUnmixing::Convolutive(it)
                if (rate(it.rate()) / it.rate() - 1.0).abs() > SAME_RATE =>
            {
                Err(unmix::Error::OtherRate { found: rate(it.rate()), fitted: it.rate() })
            }
            unmixing => Ok(unmixing),
        }
    }
}
