//! Long work with the GIL released, which Ctrl-C can still stop.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use unmix::Progress;

/// Taking the GIL can wait on other Python threads, so it is not done at every step.
const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work`, whose progress callback stops it when a signal handler raises.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> unmix::Result<T> + Send,
) -> PyResult<T> {
    let (mut raised, mut checked) = (None, Instant::now());
    let outcome = py.detach(|| {
        work(&mut |_| {
            if checked.elapsed() > BETWEEN_SIGNAL_CHECKS {
                raised = Python::attach(|py| py.check_signals()).err();
                checked = Instant::now();
            }
            if raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })
    });
    raised.map_or_else(|| outcome.map_err(value_error), Err)
}

pub fn value_error(error: impl std::error::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}
