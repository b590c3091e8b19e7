//! One module for each command.

mod apply;
mod clean;
mod completions;
mod demo;
mod export;
mod measure;
mod reproduce;
mod separate;

use std::fmt;
use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;

use crate::failure::Result;

#[derive(Subcommand)]
pub enum Command {
    Demo(demo::Demo),
    Separate(separate::Separate),
    Apply(apply::Apply),
    Clean(clean::Clean),
    Export(export::Export),
    Measure(measure::Measure),
    Reproduce(reproduce::Reproduce),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(&self) -> Result<()> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Separate(command) => command.run(),
            Self::Apply(command) => command.run(),
            Self::Clean(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Measure(command) => command.run(),
            Self::Reproduce(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

/// The files that a command wrote. Paths need not be Unicode, and JSON must be.
#[derive(Default, Serialize)]
struct Written {
    written: Vec<String>,
}

impl From<Vec<PathBuf>> for Written {
    fn from(paths: Vec<PathBuf>) -> Self {
        Self { written: paths.iter().map(|path| path.display().to_string()).collect() }
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.iter().try_for_each(|path| writeln!(f, "Wrote {path}"))
    }
}
