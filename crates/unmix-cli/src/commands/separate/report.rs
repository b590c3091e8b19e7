//! `report.html`, and the `unmix clean` command that it offers.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, absolute};

use ndarray::{Array1, Array2};
use unmix::{Fit, Samples, Threads, Trust};
use unmix_report::{Removal, Separation, Subject, Unjudged};

use super::choice::shell_word;
use super::fitted::Fitted;
use crate::failure::{Failure, Result};

/// What the report says beyond the fit and the verdicts.
pub struct Report<'a> {
    pub input: &'a Path,
    pub model: &'a Path,
    /// The file that the command will write.
    pub cleaned: &'a Path,
    pub channels: &'a [String],
    pub rate: Option<f64>,
    pub audio: bool,
    /// What was left out.
    pub notes: Vec<String>,
}

impl Report<'_> {
    pub fn html(
        mut self,
        recording: &dyn Samples,
        fit: &Fit,
        trust: &Trust,
        threads: &Threads,
    ) -> Result<String> {
        self.notes.extend(fit.notices.iter().map(|notice| notice.describe(self.channels)));
        let title = self.title();
        let separation = Separation {
            subject: self.subject(recording, &fit.fitted_rows, &fit.variance_explained, &title)?,
            method: fit.method,
            unmixing: &fit.unmixing,
            trust,
            rank: fit.rank,
            converged: fit.converged,
            iterations: fit.iterations,
        };
        separation.report(threads).map_err(|error| self.failure(&error))
    }

    /// The page of a method that gives only the `dependence` that remains.
    pub fn unjudged_html(
        mut self,
        recording: &dyn Samples,
        fitted: &Fitted,
        dependence: &Array2<f64>,
        threads: &Threads,
    ) -> Result<String> {
        self.notes.extend_from_slice(&fitted.warnings);
        let title = self.title();
        let separation = Unjudged {
            subject: self.subject(recording, &fitted.rows, &fitted.variance_explained, &title)?,
            unmixing: &fitted.model.unmixing,
            dependence: dependence.view(),
        };
        separation.report(threads).map_err(|error| self.failure(&error))
    }

    fn title(&self) -> Cow<'_, str> {
        self.input.file_name().unwrap_or_default().to_string_lossy()
    }

    fn subject<'a>(
        &'a self,
        recording: &'a dyn Samples,
        fitted_rows: &'a [Range<usize>],
        variance_explained: &'a Array1<f64>,
        title: &'a str,
    ) -> Result<Subject<'a>> {
        Ok(Subject {
            title,
            recording,
            fitted_rows,
            channels: self.channels,
            rate: self.rate,
            audio: self.audio,
            variance_explained: variance_explained.view(),
            notes: &self.notes,
            removal: self.removal()?,
        })
    }

    fn removal(&self) -> Result<Removal> {
        Ok(Removal::Command {
            before: format!("unmix clean {} {} --remove", word(self.model)?, word(self.input)?),
            after: format!("-o {}", word(self.cleaned)?),
        })
    }

    fn failure(&self, error: &unmix::Error) -> Failure {
        Failure::in_file(self.input, error.describe(self.channels))
    }
}

/// The whole path, so that the command works from any folder and no name passes for an option.
fn word(path: &Path) -> Result<String> {
    Ok(quoted(absolute(path).map_err(|error| Failure::in_file(path, error))?.as_os_str()))
}

/// Control characters and bytes that are not text would not survive the page, so they are escaped.
fn quoted(word: &OsStr) -> String {
    match word.to_str().filter(|text| !text.contains(char::is_control)) {
        Some(text) => shell_word(text),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn a_shell_reads_each_name_back() {
        let names: [&[u8]; 4] =
            [b"/a b/it's \"$HOME\" `x` !*", b"/a\r\n'b\\", b"/caf\xe9.edf", "/脳波.edf".as_bytes()];
        for name in names {
            let script = format!("printf %s {}", quoted(OsStr::from_bytes(name)));
            assert_eq!(Command::new("bash").args(["-c", &script]).output().unwrap().stdout, name);
        }
    }
}
