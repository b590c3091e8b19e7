//! Results go to standard output. Everything else goes to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::failure::{Failure, Result};

/// Prints a result for people, or as one line of JSON.
pub fn show(result: &(impl Display + Serialize), json: bool) -> Result<()> {
    let text = if json {
        serde_json::to_string(result).map_err(|error| Failure::new(error.to_string()))?
    } else {
        result.to_string().lines().map(printable).collect::<Vec<_>>().join("\n")
    };
    print(format!("{text}\n").as_bytes())
}

pub fn print(bytes: &[u8]) -> Result<()> {
    let mut output = std::io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        // A reader such as `head` has seen enough, and the files are still wanted.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("standard output: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn tell(label: &str, message: &str) {
    // With the stream closed there is nobody left to tell.
    let _ = writeln!(std::io::stderr(), "{label}: {}", printable(message));
}

pub fn note(path: &std::path::Path, message: &str) {
    tell("note", &format!("{}: {message}", path.display()));
}

/// Names come from files, and must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// "1 channel", or "3 channels".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A bar for `length` steps, or a spinner. Either shows only on a terminal, and leaves no trace.
pub fn progress(length: Option<u64>) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{msg} {wide_bar} {percent}%"),
        None => (ProgressBar::no_length(), "{spinner} {wide_msg} {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
