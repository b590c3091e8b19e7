//! `unmix demo`

mod scalp;

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use clap::{Args, ValueHint};
use ndarray::{Array1, Array2, Axis};
use serde::Serialize;
use unmix::{Fit, HighPass, Ica, Samples, Threads, Unmixing};
use unmix_io::{Destination, Model, write_recording};

use self::scalp::{RATE, SECONDS, Scalp};
use super::Written;
use super::separate::EEG_HIGH_PASS;
use super::separate::report::Report;
use crate::console;
use crate::failure::{Failure, Result};
use crate::options::Output;
use crate::writing::{Writing, component_names};

/// Make a lifelike EEG recording, separate it, and say how close that came to the truth
#[derive(Args)]
pub struct Demo {
    /// Keep the recording, the true and the found sources, the model and the report in this folder
    #[arg(short = 'o', long = "output", value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,

    /// Make another recording
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Outcome {
    channels: Vec<String>,
    seconds: f64,
    sources: Vec<Recovery>,
    #[serde(flatten)]
    written: Written,
}

/// How well one true source shows: in the channel, and in the component, most like it.
#[derive(Serialize)]
struct Recovery {
    name: String,
    channel: String,
    channel_correlation: f64,
    component: usize,
    component_correlation: f64,
}

impl Demo {
    pub fn run(&self) -> Result<()> {
        let scalp = Scalp::new(self.seed);
        let filter = HighPass::new(EEG_HIGH_PASS, RATE).map_err(failed)?;
        let started = Instant::now();
        let fit = Ica::new().high_pass(filter).fit(&scalp.channels).map_err(failed)?;
        let seconds = started.elapsed().as_secs_f64();
        let found = sources(&fit.unmixing, &scalp.channels).map_err(failed)?;

        // The truth and the channels pass through the same filter, to compare like with like.
        let truth = filtered(&scalp.sources, filter).map_err(failed)?;
        let channels = closest(&truth, &filtered(&scalp.channels, filter).map_err(failed)?);
        let rows = scalp.source_names.iter().zip(channels).zip(closest(&truth, &found));
        let recoveries = rows.map(|((name, channel), component)| Recovery {
            name: name.clone(),
            channel: scalp.channel_names[channel.0].clone(),
            channel_correlation: channel.1,
            component: component.0,
            component_correlation: component.1,
        });
        let sources = recoveries.collect();

        let written = self.keep(&scalp, &found, &fit)?;
        let outcome = Outcome { channels: scalp.channel_names, seconds, sources, written };
        console::show(&outcome, self.output.json)
    }

    fn keep(&self, scalp: &Scalp, found: &Array2<f64>, fit: &Fit) -> Result<Written> {
        let Some(folder) = &self.folder else { return Ok(Written::default()) };
        let destination = |name| Destination::new(folder.join(name), self.output.force, &[]);
        let recordings = [
            ("recording.edf", &scalp.channels, &scalp.channel_names, "uV"),
            ("truth.edf", &scalp.sources, &scalp.source_names, ""),
            ("sources.edf", found, &component_names(found.ncols()), ""),
        ];
        let mut writing = Writing::new();
        for (name, samples, names, unit) in recordings {
            writing.add(write_recording(samples, names, unit, Some(RATE), &destination(name)?)?);
        }
        let mut model = Model::new(fit.unmixing.clone()).with_names(scalp.channel_names.clone());
        model.fit = Some(fit.into());
        let trust = Ica::new().trust(&fit.unmixing, &scalp.channels).map_err(failed)?;
        model.trust = Some((&trust).into());
        writing.add(model.write(&destination("model.json")?)?);
        let report = Report {
            input: &folder.join("recording.edf"),
            model: &folder.join("model.json"),
            cleaned: &folder.join("clean.edf"),
            channels: &scalp.channel_names,
            rate: Some(RATE),
            audio: false,
            notes: Vec::new(),
        };
        let page = report.html(&scalp.channels, fit, &trust, &Threads::default())?;
        writing.add(destination("report.html")?.write(page.as_bytes())?);
        Ok(writing.commit()?.into())
    }
}

fn failed(error: unmix::Error) -> Failure {
    Failure::new(error.to_string())
}

fn sources(unmixing: &Unmixing, samples: &Array2<f64>) -> unmix::Result<Array2<f64>> {
    unmixing.sources(samples)?.to_array(&Threads::default())
}

fn filtered(samples: &Array2<f64>, filter: HighPass) -> unmix::Result<Array2<f64>> {
    let (identity, zeros) = (Array2::eye(samples.ncols()), Array1::zeros(samples.ncols()));
    sources(&Unmixing::from_parts(identity.clone(), identity, zeros, Some(filter))?, samples)
}

/// For each true source, the column most correlated with it, and how much. All are centred.
fn closest(truth: &Array2<f64>, columns: &Array2<f64>) -> Vec<(usize, f64)> {
    let normalised = |it: &Array2<f64>| it / it.pow2().sum_axis(Axis(0)).sqrt();
    let correlations = normalised(truth).t().dot(&normalised(columns)).abs();
    let higher = |a: (usize, f64), b: (usize, f64)| if b.1 > a.1 { b } else { a };
    correlations
        .outer_iter()
        .map(|row| row.iter().copied().enumerate().fold((0, 0.0), higher))
        .collect()
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sources, channels, seconds) = (self.sources.len(), self.channels.len(), self.seconds);
        writeln!(
            f,
            "Mixed {sources} sources into {channels} EEG channels: {SECONDS} s at {RATE} Hz, with drift and noise."
        )?;
        writeln!(f, "Separated them in {seconds:.2} s, from the channels alone.\n")?;
        writeln!(f, "Correlation with the truth:\n")?;
        writeln!(f, "True source     Best channel  Best component")?;
        for it in &self.sources {
            let (before, after) = (it.channel_correlation, it.component_correlation);
            writeln!(
                f,
                "{:<15} {:<5} {before:.4}  IC{:<5} {after:.4}",
                it.name, it.channel, it.component
            )?;
        }
        let worst = self.sources.iter().map(|it| it.component_correlation).fold(1.0, f64::min);
        writeln!(f, "\nEvery source came back with a correlation of {worst:.4} or more.")?;
        if self.written.written.is_empty() {
            writeln!(f, "Keep the files with `unmix demo -o DIR`, or try `unmix separate FILE`.")?;
        }
        write!(f, "{}", self.written)
    }
}
