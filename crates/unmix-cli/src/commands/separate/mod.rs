//! `unmix separate`

pub(super) mod choice;
mod fitted;
mod folders;
pub(super) mod report;
mod summary;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueEnum, ValueHint};
use unmix::{ConvolutiveIca, HighPass, Ica, PostNonlinearIca, Threads};
use unmix_io::{Destination, Format, Problem, Selection};

use self::choice::Choice;
use self::fitted::{Findings, Fitted};
use self::report::Report;
use self::summary::Summary;
use crate::console::{self, counted};
use crate::failure::{Failure, INTERRUPTED, Result};
use crate::options::{Output, Reading, non_negative};
use crate::writing::Writing;

/// Slow drifts would otherwise take up components, so EEG is fitted above this many hertz.
pub const EEG_HIGH_PASS: f64 = 1.0;

/// Separate recordings into their sources, and save each one's model
#[derive(Args)]
#[command(after_help = "Examples:
  unmix separate rest.edf -o out
  unmix separate night/*.bdf --exclude EXG7,EXG8 --from 30 -o out
  unmix separate meeting.wav --method convolutive")]
pub struct Separate {
    /// EDF, BDF, WAV, FLAC, .npy, or tables such as CSV
    #[arg(required = true, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    inputs: Vec<PathBuf>,

    /// The folder to write to; several inputs each get a folder in it [default: NAME-unmix]
    #[arg(short = 'o', long = "output", value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: Option<PathBuf>,

    /// How many components to find [default: the rank of the data]
    #[arg(long, value_name = "N")]
    components: Option<NonZeroUsize>,

    #[command(flatten)]
    choice: Choice,

    /// Filter out what is slower than this; 0 for no filter [default: 1 for EDF and BDF, else 0]
    #[arg(long, value_name = "HZ", value_parser = non_negative)]
    high_pass: Option<f64>,

    /// How to separate [default: temporal for audio, else ica]
    #[arg(long, value_enum)]
    method: Option<Method>,

    #[command(flatten)]
    reading: Reading,

    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// One matrix, from the sources' densities
    Ica,
    /// One matrix, from their densities or spectrograms: less error, where rows are in time order
    Temporal,
    /// Sensors that each distort the mixture, as saturating amplifiers do
    PostNonlinear,
    /// Microphones in a room, which hear each source with delays and echoes
    Convolutive,
}

impl Separate {
    pub fn run(&self) -> Result<()> {
        self.choice.check()?;
        self.check_method()?;
        let folders = folders::for_inputs(&self.inputs, self.folder.as_deref())?;
        if let ([input], [folder]) = (&self.inputs[..], &folders[..]) {
            return console::show(&self.separate(input, folder)?, self.output.json);
        }
        let mut failures = 0;
        for (input, folder) in self.inputs.iter().zip(&folders) {
            match self.separate(input, folder) {
                Ok(summary) => console::show(&summary, self.output.json)?,
                Err(failure) if failure.status == INTERRUPTED => return Err(failure),
                Err(failure) => {
                    failures += 1;
                    failure.report();
                    if self.output.json {
                        let input = input.display().to_string();
                        let line = serde_json::json!({ "input": input, "error": failure.message });
                        console::show(&line, true)?;
                    }
                }
            }
        }
        match failures {
            0 => Ok(()),
            _ => Err(Failure::new(format!(
                "{failures} of {} failed",
                counted(folders.len(), "input")
            ))),
        }
    }

    fn separate(&self, input: &Path, folder: &Path) -> Result<Summary> {
        let inputs: Vec<&Path> = self.inputs.iter().map(PathBuf::as_path).collect();
        let destination =
            |name: &str| Destination::new(folder.join(name), self.output.force, &inputs);
        let model_file = destination("model.json")?;
        let report_file = destination("report.html")?;
        let recording = self.reading.open(input, None)?;
        let extension = output_extension(input, recording.format());
        let sources_file = destination(&format!("sources.{extension}"))?;
        let signals = self.choice.signals(&recording)?;
        signals.check_output(&sources_file)?;

        let is_audio = matches!(recording.format(), Format::Wav | Format::Flac);
        let usual = if is_audio { Method::Temporal } else { Method::Ica };
        let started = Instant::now();
        let fitted = self.fit(self.method.unwrap_or(usual), &signals)?;
        for warning in &fitted.warnings {
            console::tell("warning", &format!("{}: {warning}", input.display()));
        }
        let mut summary = Summary::new(&fitted, &signals, &self.choice, started.elapsed());

        let report = Report {
            input,
            model: model_file.path(),
            cleaned: &folder.join(format!("clean.{extension}")),
            channels: &signals.names(),
            rate: signals.rate(),
            audio: is_audio,
            notes: summary.omissions(),
        };
        let threads = Threads::new(self.reading.threads);
        let page = match &fitted.findings {
            Findings::Judged(judged) => report.html(&signals, &judged.0, &judged.1, &threads),
            Findings::Dependence(left) => report.unjudged_html(&signals, &fitted, left, &threads),
        }?;
        let mut writing = Writing::of_sources(&signals, &fitted.model.unmixing, &sources_file)?;
        writing.add(fitted.model.write(&model_file)?);
        writing.add(report_file.write(page.as_bytes())?);
        summary.written = writing.commit()?.into();
        Ok(summary)
    }

    fn check_method(&self) -> Result<()> {
        let filters = self.high_pass.is_some_and(|cutoff| cutoff > 0.0);
        if filters && matches!(self.method, Some(Method::PostNonlinear | Method::Convolutive)) {
            return Err(Failure::usage("--high-pass goes only with --method ica or temporal"));
        }
        Ok(())
    }

    fn fit(&self, method: Method, signals: &Selection<'_>) -> Result<Fitted> {
        let (components, threads) = (self.components.map(NonZeroUsize::get), self.reading.threads);
        let left_out = self.choice.rows_to_leave_out(signals)?;
        let linear = |method| {
            let ica = Ica::new().method(method).components(components).threads(threads);
            Fitted::linear(
                &ica.high_pass(self.filter(signals)?).leave_out(left_out.clone()),
                signals,
            )
        };
        match method {
            Method::Ica => linear(unmix::Method::Density),
            Method::Temporal => linear(unmix::Method::Temporal),
            Method::PostNonlinear => {
                let ica = PostNonlinearIca::new().components(components).leave_out(left_out);
                Fitted::post_nonlinear(&ica.threads(threads), signals)
            }
            Method::Convolutive => {
                let ica = ConvolutiveIca::new(rate(signals)?).components(components);
                Fitted::convolutive(&ica.leave_out(left_out).threads(threads), signals)
            }
        }
    }

    fn filter(&self, signals: &Selection<'_>) -> Result<Option<HighPass>> {
        let recording = signals.recording();
        let is_eeg = matches!(recording.format(), Format::Edf | Format::Bdf);
        // Signals as slow as a thermometer's would have nothing left.
        let is_fast = signals.rate().is_none_or(|rate| rate >= 10.0 * EEG_HIGH_PASS);
        let usual = (is_eeg && is_fast).then_some(EEG_HIGH_PASS);
        let Some(cutoff) = self.high_pass.or(usual).filter(|&cutoff| cutoff > 0.0) else {
            return Ok(None);
        };
        HighPass::new(cutoff, rate(signals)?)
            .map(Some)
            .map_err(|error| Failure::about(signals, error))
    }
}

fn rate(signals: &Selection<'_>) -> Result<f64> {
    let path = signals.recording().path().to_owned();
    Ok(signals.rate().ok_or(unmix_io::Error { path, problem: Problem::NeedsRate })?)
}

/// The input's own extension where that names its format, and else the format's usual one.
fn output_extension(input: &Path, format: Format) -> String {
    let format = if format == Format::Flac { Format::Wav } else { format };
    let own = input.extension().filter(|_| Format::of_output(input).ok() == Some(format));
    own.and_then(|it| it.to_str()).unwrap_or(format.extension()).to_lowercase()
}
