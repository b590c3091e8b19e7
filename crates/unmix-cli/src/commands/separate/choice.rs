//! Which channels and which rows are fitted.

use std::collections::HashSet;
use std::ops::Range;

use clap::Args;
use unmix::Samples;
use unmix_io::{Channel, Kind, Problem, Recording, Selection};

use crate::failure::{Failure, Result};
use crate::options::{items, non_negative, numbers};

#[derive(Args)]
pub struct Choice {
    /// Fit only these channels: names, or numbers from 0, as in Fz,Cz or 0-31
    #[arg(long, value_name = "LIST")]
    channels: Vec<String>,

    /// Leave these channels out
    #[arg(long, value_name = "LIST")]
    exclude: Vec<String>,

    /// Fit from this time on; the sources still cover the whole recording
    #[arg(long, value_name = "SECONDS", value_parser = non_negative)]
    from: Option<f64>,

    /// Fit up to this time
    #[arg(long, value_name = "SECONDS", value_parser = non_negative)]
    to: Option<f64>,
}

impl Choice {
    pub fn check(&self) -> Result<()> {
        if self.to.is_some_and(|to| to <= self.from.unwrap_or(0.0)) {
            return Err(Failure::usage("--to must be later than --from, and than 0"));
        }
        Ok(())
    }

    pub fn signals<'a>(&self, recording: &'a Recording) -> Result<Selection<'a>> {
        let excluded = find(recording, &self.exclude)?;
        let channels = if self.channels.is_empty() {
            recording.signals(&excluded)
        } else {
            let mut seen: HashSet<usize> = excluded.into_iter().collect();
            find(recording, &self.channels)?.into_iter().filter(|&c| seen.insert(c)).collect()
        };
        recording.select(&channels).map_err(|error| {
            let hint = match &error.problem {
                Problem::NotANumber { column, .. } => {
                    format!("leave the channel out with --exclude {}", shell_word(column))
                }
                Problem::MixedRates(..) => "choose --channels that share a rate".into(),
                _ if recording.channels().is_empty() => return error.into(),
                _ => "name the channels to fit with --channels".into(),
            };
            Failure::from(error).hint(hint)
        })
    }

    /// The rows outside `--from` and `--to`, and those annotated as bad.
    pub fn rows_to_leave_out(&self, signals: &Selection<'_>) -> Result<Vec<Range<usize>>> {
        let rows = signals.size().0;
        let first = self.from.map_or(Ok(0), |time| signals.row_at(time))?;
        let end = self.to.map_or(Ok(rows), |time| signals.row_at(time))?;
        if first >= end && rows > 0 {
            let cause = "no samples lie between --from and --to";
            return Err(Failure::in_file(signals.recording().path(), cause));
        }
        let mut left_out = signals.bad_rows();
        left_out.extend([0..first, end..rows].into_iter().filter(|rows| !rows.is_empty()));
        Ok(left_out)
    }

    /// Why a channel that was not fitted was left out.
    pub fn reason(&self, channel: &Channel, signals: &Selection<'_>) -> &'static str {
        match channel.kind {
            Kind::Time => "time or index",
            Kind::Text => "text",
            _ if !self.channels.is_empty() => "not chosen",
            Kind::Trigger => "trigger",
            Kind::Auxiliary => "not an electrode",
            _ if channel.rate != signals.rate() => "another rate",
            _ => "excluded",
        }
    }
}

/// A name outranks a number. Numbers skip a table's time and text columns.
fn find(recording: &Recording, lists: &[String]) -> Result<Vec<usize>> {
    let counted = recording.measured();
    let mut found = Vec::new();
    for list in lists {
        // A name may hold a comma.
        if let Ok(whole) = recording.find(&[list]) {
            found.extend(whole);
            continue;
        }
        for item in items(list) {
            let by_number =
                |error| numbers(item).and_then(|it| counted.get(it)).map(Vec::from).ok_or(error);
            found.extend(recording.find(&[item]).or_else(by_number)?);
        }
    }
    Ok(found)
}

/// `name` as it can be pasted into a shell.
pub fn shell_word(name: &str) -> String {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "._-/".contains(it));
    if is_plain { name.to_owned() } else { format!("'{}'", name.replace('\'', r"'\''")) }
}
