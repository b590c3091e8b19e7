//! These models in the model file, and their report.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use ndarray::ArrayView1;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use unmix::{AnyUnmixing, Threads};
use unmix_io::{Destination, Model};
use unmix_report::{Removal, Subject, Unjudged};

use super::convolutive::ConvolutiveUnmixing;
use super::post_nonlinear::PostNonlinearUnmixing;
use crate::arrays::Table;
use crate::fitting::as_ranges;
use crate::model_file::{SavedChannels, SavedFit, channels_of, fit_of, write};
use crate::running::{file_error, value_error};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(save_model, module)?)?;
    module.add_function(wrap_pyfunction!(report_model, module)?)
}

#[derive(FromPyObject, IntoPyObject)]
enum Either {
    PostNonlinear(Py<PostNonlinearUnmixing>),
    Convolutive(Py<ConvolutiveUnmixing>),
}

impl Either {
    fn unpack(&self) -> (AnyUnmixing, Option<NonZeroUsize>) {
        match self {
            Self::PostNonlinear(it) => (it.get().model.clone().into(), it.get().threads),
            Self::Convolutive(it) => (it.get().model.clone().into(), it.get().threads),
        }
    }
}

/// A model file, as a dictionary.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct SavedModel {
    unmixing: Either,
    rate: Option<f64>,
    channels: SavedChannels,
    fit: SavedFit,
}

impl SavedModel {
    /// `None` for a linear model.
    pub fn of(py: Python<'_>, saved: &Model) -> PyResult<Option<Self>> {
        let unmixing = match saved.unmixing.clone() {
            AnyUnmixing::Linear(_) => return Ok(None),
            AnyUnmixing::PostNonlinear(model) => {
                Either::PostNonlinear(Py::new(py, PostNonlinearUnmixing { model, threads: None })?)
            }
            AnyUnmixing::Convolutive(model) => {
                Either::Convolutive(Py::new(py, ConvolutiveUnmixing { model, threads: None })?)
            }
        };
        Ok(Some(Self {
            unmixing,
            rate: saved.rate,
            channels: channels_of(saved),
            fit: fit_of(saved),
        }))
    }
}

#[pyfunction]
fn save_model(py: Python<'_>, path: PathBuf, saved: SavedModel) -> PyResult<()> {
    let mut model = Model::new(saved.unmixing.unpack().0);
    model.rate = model.rate.or(saved.rate);
    write(py, path, model, saved.channels, saved.fit)
}

/// What the page says beyond the model, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Facts<'py> {
    title: String,
    channels: Vec<String>,
    breaks: Vec<usize>,
    fitted_rows: Vec<(usize, usize)>,
    variance_explained: Vec<f64>,
    dependence: PyReadonlyArray2<'py, f64>,
    notes: Vec<String>,
}

#[pyfunction]
fn report_model(
    py: Python<'_>,
    x: Table<'_>,
    unmixing: Either,
    facts: Facts<'_>,
    path: PathBuf,
) -> PyResult<()> {
    let destination = Destination::new(path, true, &[]).map_err(file_error)?;
    let ((unmixing, threads), recording) = (unmixing.unpack(), x.samples(facts.breaks));
    let rate = if let AnyUnmixing::Convolutive(it) = &unmixing { Some(it.rate()) } else { None };
    let separation = Unjudged {
        subject: Subject {
            title: &facts.title,
            recording: &*recording,
            fitted_rows: &as_ranges(&facts.fitted_rows),
            channels: &facts.channels,
            rate,
            audio: rate.is_some(),
            variance_explained: ArrayView1::from(&facts.variance_explained),
            notes: &facts.notes,
            removal: Removal::Python,
        },
        unmixing: &unmixing,
        dependence: facts.dependence.as_array(),
    };
    let page = py.detach(|| separation.report(&Threads::new(threads))).map_err(value_error)?;
    destination.write(page.as_bytes()).and_then(|file| file.commit()).map(drop).map_err(file_error)
}
