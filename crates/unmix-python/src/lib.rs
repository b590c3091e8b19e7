//! `unmix._core`: converts between Python and Rust values, and adds no mathematics.

mod arrays;
mod command;
mod fitting;
mod information;
mod model_file;
mod models;
mod recording;
mod report;
mod running;
mod separation;
mod trust;

use pyo3::prelude::*;

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    command::register(module)?;
    recording::register(module)?;
    model_file::register(module)?;
    report::register(module)?;
    separation::register(module)?;
    models::register(module)?;
    information::register(module)?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))
}
