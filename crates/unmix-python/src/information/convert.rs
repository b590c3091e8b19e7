//! Runs an estimate without the GIL, and turns its errors into exceptions.

use ndarray::{Array, ArrayView, Dimension};
use numpy::{IntoPyArray, PyArray, PyReadonlyArray};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use unmix::EstimateError;

pub(super) type Input<'py, D> = PyReadonlyArray<'py, f64, D>;
pub(super) type Output<'py, D> = PyResult<Bound<'py, PyArray<f64, D>>>;

pub(super) fn exception(error: impl Into<EstimateError>) -> PyErr {
    match error.into() {
        // The exception that a caller's own estimator raised goes back to it as it was.
        EstimateError::Estimator(cause) => {
            cause.downcast().map_or_else(|other| PyRuntimeError::new_err(other.to_string()), |e| *e)
        }
        error @ EstimateError::Unsettled(_) => PyRuntimeError::new_err(error.to_string()),
        error => PyValueError::new_err(error.to_string()),
    }
}

pub(super) fn detached<T: Send, E: Into<EstimateError> + Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, E> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(exception)
}

/// `work` of one array.
pub(super) fn of_array<D: Dimension, T: Send, E: Into<EstimateError> + Send>(
    input: &Input<'_, D>,
    work: impl FnOnce(ArrayView<'_, f64, D>) -> Result<T, E> + Send,
) -> PyResult<T> {
    let view = input.as_array();
    detached(input.py(), || work(view))
}

/// As [`of_array`], where the result is an array too.
pub(super) fn map_array<'py, D: Dimension, O: Dimension, E: Into<EstimateError> + Send>(
    input: &Input<'py, D>,
    work: impl FnOnce(ArrayView<'_, f64, D>) -> Result<Array<f64, O>, E> + Send,
) -> Output<'py, O> {
    Ok(of_array(input, work)?.into_pyarray(input.py()))
}
