//! The mixing models that one matrix cannot undo.

mod convolutive;
mod files;
mod post_nonlinear;

pub use files::SavedModel;
use pyo3::prelude::*;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    convolutive::register(module)?;
    files::register(module)?;
    post_nonlinear::register(module)
}
