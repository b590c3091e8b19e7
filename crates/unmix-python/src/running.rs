//! Long work with the GIL released, which Ctrl-C can still stop, and its errors as exceptions.

use std::io;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use unmix::Progress;
use unmix_io::Problem;

/// Taking the GIL can wait on other Python threads, so it is not done at every step.
const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work`, whose progress callback stops it when a signal handler raises.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> unmix::Result<T> + Send,
) -> PyResult<T> {
    interruptibly_on(py, &[], work)
}

/// As [`interruptibly`], where an error calls the `channels` by their names.
pub fn interruptibly_on<T: Send>(
    py: Python<'_>,
    channels: &[String],
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> unmix::Result<T> + Send,
) -> PyResult<T> {
    let mut signals = Signals::new();
    let outcome = py.detach(|| work(&mut |_| signals.check()));
    signals.finish()?;
    outcome.map_err(|error| PyValueError::new_err(error.describe(channels)))
}

/// Runs Python's signal handlers now and then, for work that has released the GIL.
pub struct Signals {
    checked: Instant,
    raised: Option<PyErr>,
}

impl Signals {
    pub fn new() -> Self {
        Self { checked: Instant::now(), raised: None }
    }

    /// `Break` once a handler has raised.
    pub fn check(&mut self) -> ControlFlow<()> {
        if self.raised.is_none() && self.checked.elapsed() > BETWEEN_SIGNAL_CHECKS {
            self.raised = Python::attach(|py| py.check_signals()).err();
            self.checked = Instant::now();
        }
        if self.raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// What a handler raised, if anything.
    pub fn finish(self) -> PyResult<()> {
        self.raised.map_or(Ok(()), Err)
    }
}

pub fn value_error(error: impl std::error::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The matching `OSError` where the system refused, and `ValueError` where the file is at fault.
pub fn file_error(error: unmix_io::Error) -> PyErr {
    match &error.problem {
        Problem::Io(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        _ => PyValueError::new_err(error.to_string()),
    }
}
