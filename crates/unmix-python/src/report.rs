//! The report on a linear separation.

use std::path::PathBuf;

use ndarray::ArrayView1;
use pyo3::prelude::*;
use unmix::{Method, Threads};
use unmix_io::Destination;
use unmix_report::{Removal, Separation, Subject};

use crate::arrays::Table;
use crate::running::{file_error, value_error};
use crate::separation::Unmixing;
use crate::trust::Trust;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(report, module)?)
}

/// What the page says beyond the model and the verdicts, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Facts {
    title: String,
    channels: Vec<String>,
    breaks: Vec<usize>,
    rate: Option<f64>,
    audio: bool,
    temporal: bool,
    variance_explained: Vec<f64>,
    rank: Option<usize>,
    converged: bool,
    iterations: usize,
    notes: Vec<String>,
}

#[pyfunction]
fn report(
    py: Python<'_>,
    x: Table<'_>,
    unmixing: &Unmixing,
    trust: &Trust,
    facts: Facts,
    path: PathBuf,
) -> PyResult<()> {
    let destination = Destination::new(path, true, &[]).map_err(file_error)?;
    let separation = Separation {
        subject: Subject {
            title: &facts.title,
            recording: &*x.samples(facts.breaks),
            fitted_rows: &trust.0.rows,
            channels: &facts.channels,
            rate: facts.rate,
            audio: facts.audio,
            variance_explained: ArrayView1::from(&facts.variance_explained),
            notes: &facts.notes,
            removal: Removal::Python,
        },
        method: if facts.temporal { Method::Temporal } else { Method::Density },
        unmixing: &unmixing.model,
        trust: &trust.0,
        rank: facts.rank,
        converged: facts.converged,
        iterations: facts.iterations,
    };
    py.detach(|| {
        let page = separation.report(&Threads::new(unmixing.threads)).map_err(value_error)?;
        destination.write(page.as_bytes()).and_then(|file| file.commit()).map_err(file_error)?;
        Ok(())
    })
}
