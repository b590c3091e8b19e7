//! `unmix measure`

use std::f64::consts::LN_2;
use std::fmt;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use ndarray::{Array2, Axis};
use serde::Serialize;
use unmix::{EstimateError, Threads};
use unmix_io::Selection;

use super::separate::choice::{Choice, shell_word};
use crate::console::{self, counted};
use crate::failure::{Failure, Result};
use crate::options::Reading;

/// Print each channel's entropy and each pair's mutual information
///
/// Entropy is that of the signal before rounding, in the file's physical units.
#[derive(Args)]
#[command(
    mut_arg("channels", |it| it.help("Only these channels: names, or numbers from 0, as in Fz,Cz or 0-31")),
    mut_arg("from", |it| it.help("Measure from this time on")),
    mut_arg("to", |it| it.help("Measure up to this time"))
)]
pub struct Measure {
    /// EDF, BDF, WAV, FLAC, .npy, or a table such as CSV
    #[arg(value_hint = ValueHint::FilePath)]
    input: PathBuf,

    #[command(flatten)]
    choice: Choice,

    #[command(flatten)]
    reading: Reading,

    /// Give bits in place of nats
    #[arg(long)]
    bits: bool,

    /// Print the result as JSON, with null for an infinite value
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Measures {
    input: String,
    samples: usize,
    unit: &'static str,
    channels: Vec<String>,
    left_out: Vec<String>,
    entropy: Vec<f64>,
    /// A row and a column for each channel. A channel's information about itself is left undefined.
    mutual_information: Vec<Vec<f64>>,
    #[serde(skip)]
    ranked: Vec<([usize; 2], f64)>,
}

impl Measure {
    pub fn run(&self) -> Result<()> {
        self.choice.check()?;
        let recording = self.reading.open(&self.input, None)?;
        let signals = self.choice.signals(&recording)?;
        let (rows, samples) = self.load(&signals)?;
        let threads = Threads::new(self.reading.threads);
        let pairs = unmix::pairwise_mutual_information(samples.view(), &threads);
        let explain = |error| explain(&signals, &rows, error);
        let (unit, nats) = if self.bits { ("bits", LN_2) } else { ("nats", 1.0) };
        let pairs = pairs.map_err(explain)? / nats;
        let entropy = threads.try_map(50 * samples.len(), samples.columns(), unmix::entropy);
        let measures = Measures {
            input: self.input.display().to_string(),
            samples: rows.len(),
            unit,
            channels: signals.names(),
            left_out: signals.others().iter().map(|channel| channel.name.clone()).collect(),
            entropy: entropy.map_err(explain)?.iter().map(|it| it / nats).collect(),
            mutual_information: pairs.rows().into_iter().map(|row| row.to_vec()).collect(),
            ranked: unmix::strongest_pairs(&pairs),
        };
        console::show(&measures, self.json)
    }

    /// The rows that were chosen and are not annotated as bad, and their samples.
    fn load(&self, signals: &Selection<'_>) -> Result<(Vec<usize>, Array2<f64>)> {
        let left_out = self.choice.rows_to_leave_out(signals)?;
        let samples = signals.load()?;
        let mut is_kept = vec![true; samples.nrows()];
        left_out.into_iter().for_each(|rows| is_kept[rows].fill(false));
        let rows: Vec<usize> = (0..samples.nrows()).filter(|&row| is_kept[row]).collect();
        let kept =
            if rows.len() < samples.nrows() { samples.select(Axis(0), &rows) } else { samples };
        Ok((rows, kept))
    }
}

/// An error in the terms of the file. `rows` are those that were measured.
fn explain(signals: &Selection<'_>, rows: &[usize], error: EstimateError) -> Failure {
    let (column, cause) = match error {
        EstimateError::Constant { column, .. } => {
            (column, "is constant, so it has no entropy".into())
        }
        EstimateError::NotFinite { row, column, value, .. } => {
            (column, format!("is {value} at sample {}", rows[row]))
        }
        _ => return Failure::in_file(signals.recording().path(), error),
    };
    let name = &signals.names()[column];
    Failure::in_file(signals.recording().path(), format!("channel \"{name}\" {cause}"))
        .hint(format!("leave the channel out with --exclude {}", shell_word(name)))
}

impl fmt::Display for Measures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, samples, unit, channels, ranked, .. } = self;
        writeln!(f, "{input}: {}, {samples} samples", counted(channels.len(), "channel"))?;
        if !self.left_out.is_empty() {
            writeln!(f, "Left out: {}", self.left_out.join(", "))?;
        }
        let width =
            channels.iter().map(|name| name.chars().count()).fold("Channel".len(), usize::max);
        writeln!(f, "\n{:width$}  Entropy, {unit}", "Channel")?;
        for (name, entropy) in channels.iter().zip(&self.entropy) {
            writeln!(f, "{name:width$}  {entropy:>13.3}")?;
        }
        if !ranked.is_empty() {
            writeln!(f, "\n{0:width$}  {0:width$}  Mutual information, {unit}", "Channel")?;
        }
        ranked.iter().try_for_each(|&([i, j], shared)| {
            writeln!(f, "{:width$}  {:width$}  {shared:>24.3}", channels[i], channels[j])
        })
    }
}
