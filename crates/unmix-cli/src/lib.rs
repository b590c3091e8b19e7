//! The `unmix` command as a function, so that the Python package can offer the same one.

mod commands;
mod console;
mod failure;
mod interrupt;
mod options;
mod writing;

use std::ffi::OsString;

use clap::Parser;

/// Blind source separation (ICA) of EEG, audio and tables.
///
/// Start with `unmix demo`, or with `unmix separate FILE`.
#[derive(Parser)]
#[command(name = "unmix", bin_name = "unmix", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command whose `arguments` start with the program's name, and returns its exit status:
/// 0, 1 for a failure, 2 for wrong usage, or 130 when interrupted.
///
/// This is meant as a process's main job. From then on Ctrl-C and SIGTERM end the process, once
/// any unfinished file is deleted. A host with a handler of its own, such as Python, should first
/// put the default one back.
///
/// ```
/// assert_eq!(unmix_cli::run(["unmix", "--version"]), 0);
/// assert_eq!(unmix_cli::run(["unmix", "separate"]), 2);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Arguments::try_parse_from(arguments) {
        Ok(Arguments { command }) => command.run().map_or_else(|failure| failure.report(), |()| 0),
        Err(usage) => {
            // With the stream closed there is nobody left to tell.
            let _ = usage.print();
            if usage.use_stderr() { failure::WRONG_USAGE } else { 0 }
        }
    }
}

/// Runs the examples of the manual's page on Rust.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
