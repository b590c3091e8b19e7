//! Options that several commands share.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use unmix::Threads;
use unmix_io::{Destination, Model, Recording};

use crate::console;
use crate::failure::Result;

/// How a command treats its output.
#[derive(Args)]
pub struct Output {
    /// Replace output files that exist (never an input)
    #[arg(long)]
    pub force: bool,

    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

/// How a recording is read and worked on.
#[derive(Args)]
pub struct Reading {
    /// The sampling rate, for files that hold none
    #[arg(long, value_name = "HZ", value_parser = positive)]
    rate: Option<f64>,

    /// Use at most this many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

impl Reading {
    /// `usual_rate` serves where neither the user nor the file gives one.
    pub fn open(&self, path: &Path, usual_rate: Option<f64>) -> Result<Recording> {
        let recording = Recording::open_on(path, Threads::new(self.threads))?;
        recording.notes().iter().for_each(|note| console::note(path, note));
        let holds_none = recording.channels().iter().all(|channel| channel.rate.is_none());
        match self.rate.or(usual_rate.filter(|_| holds_none)) {
            Some(rate) => Ok(recording.with_rate(rate)?),
            None => Ok(recording),
        }
    }
}

/// A saved model, a recording to use it on, and a file for the result.
#[derive(Args)]
pub struct Application {
    /// A model.json from `unmix separate` or from Python
    #[arg(value_hint = ValueHint::FilePath)]
    pub model: PathBuf,

    /// A recording that has the model's channels
    #[arg(value_hint = ValueHint::FilePath)]
    pub input: PathBuf,

    /// The file to write, whose extension chooses its format
    #[arg(short = 'o', long = "output", value_name = "FILE", value_hint = ValueHint::FilePath)]
    file: PathBuf,

    #[command(flatten)]
    pub reading: Reading,

    #[command(flatten)]
    pub output: Output,
}

impl Application {
    pub fn open(&self) -> Result<(Model, Recording, Destination)> {
        unmix_io::Format::of_output(&self.file)?;
        let inputs = [self.model.as_path(), &self.input];
        let destination = Destination::new(&self.file, self.output.force, &inputs)?;
        let model = Model::open(&self.model)?;
        let recording = self.reading.open(&self.input, model.rate)?;
        Ok((model, recording, destination))
    }
}

pub fn non_negative(text: &str) -> std::result::Result<f64, String> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    number.ok_or_else(|| "it must be a number, 0 or more".into())
}

fn positive(text: &str) -> std::result::Result<f64, String> {
    let number = non_negative(text).ok().filter(|&number| number > 0.0);
    number.ok_or_else(|| "it must be a number above 0".into())
}

/// The items of a list with commas, without any empty ones.
pub fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// What `3` or `3-7` stands for.
pub fn numbers(item: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = item.split_once('-').unwrap_or((item, item));
    Some(first.trim().parse().ok()?..=last.trim().parse().ok()?).filter(|it| !it.is_empty())
}
