//! Why a command stops, and the way out that the user is shown.

use std::path::Path;

use unmix_io::{Problem, Selection};

use crate::console;

pub const FAILED: u8 = 1;
pub const WRONG_USAGE: u8 = 2;
/// What shells report for a program that Ctrl-C ended.
pub const INTERRUPTED: u8 = 130;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub status: u8,
    hint: Option<String>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), status: FAILED, hint: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self { status: WRONG_USAGE, ..Self::new(message) }
    }

    pub fn interrupted() -> Self {
        Self { status: INTERRUPTED, ..Self::new("interrupted; no unfinished file is left") }
    }

    pub fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::new(format!("{}: {cause}", path.display()))
    }

    /// An error of the mathematics, in the terms of the file that it is about.
    pub fn about(signals: &Selection<'_>, error: unmix::Error) -> Self {
        let failure = Self::in_file(signals.recording().path(), error.describe(&signals.names()));
        match error {
            unmix::Error::Cancelled => Self::interrupted(),
            unmix::Error::Read(cause) => Self::new(cause.to_string()),
            unmix::Error::HighPass { .. } => {
                failure.hint("choose another --high-pass, or 0 for none")
            }
            unmix::Error::Components { .. } | unmix::Error::TooManyComponents { .. } => {
                failure.hint("set their number with --components")
            }
            unmix::Error::Channels { channels: 2.., .. } | unmix::Error::Redundant(_) => {
                failure.hint("choose them with --channels or --exclude")
            }
            _ => failure,
        }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Prints the failure, and returns the exit status.
    pub fn report(&self) -> u8 {
        console::tell("error", &self.message);
        self.hint.iter().for_each(|hint| console::tell("  hint", hint));
        self.status
    }
}

impl From<unmix_io::Error> for Failure {
    fn from(error: unmix_io::Error) -> Self {
        let failure = Self::new(error.to_string());
        match error.problem {
            Problem::Samples(unmix::Error::Cancelled) => Self::interrupted(),
            Problem::Exists => failure.hint("replace it with --force, or choose another -o"),
            Problem::WouldReplaceInput => failure.hint("choose another -o"),
            Problem::NeedsRate => failure.hint("give it with --rate HZ"),
            Problem::TooLarge { what, .. } if what.contains("columns") => {
                failure.hint("rows are samples and columns are channels; are they swapped?")
            }
            _ => failure,
        }
    }
}
