//! The model file, as a dictionary of plain values.

use std::path::PathBuf;

use numpy::{PyArray1, PyArray2, PyArrayMethods, ToPyArray};
use pyo3::prelude::*;
use unmix::{Method, Unmixing};
use unmix_io::{ComponentVerdict, Destination, FitSummary, FittedChannel, Model, Verdicts};

use crate::models::SavedModel;
use crate::running::{file_error, value_error};
use crate::separation::filter;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(save, module)?)?;
    module.add_function(wrap_pyfunction!(load, module)?)
}

/// Each component's verdict, leak and reason, then the groups, then whether there are delays.
type Judged = (Vec<(String, f64, String)>, Vec<Vec<usize>>, bool);

/// Each one's name, unit and position.
pub type SavedChannels = Option<Vec<(String, String, usize)>>;
/// Convergence, iterations, rank and the variance explained.
pub type SavedFit = Option<(bool, usize, Option<usize>, Vec<f64>)>;

#[derive(IntoPyObject)]
enum Loaded<'py> {
    Linear(Saved<'py>),
    Other(SavedModel),
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Saved<'py> {
    temporal: bool,
    components: Bound<'py, PyArray2<f64>>,
    mixing: Bound<'py, PyArray2<f64>>,
    mean: Bound<'py, PyArray1<f64>>,
    high_pass: Option<(f64, f64)>,
    rate: Option<f64>,
    channels: SavedChannels,
    fit: SavedFit,
    trust: Option<Judged>,
}

#[pyfunction]
fn save(py: Python<'_>, path: PathBuf, saved: Saved<'_>) -> PyResult<()> {
    let unmixing = Unmixing::from_parts(
        saved.components.to_owned_array(),
        saved.mixing.to_owned_array(),
        saved.mean.to_owned_array(),
        filter(saved.high_pass)?,
    );
    let verdict = |(verdict, leak, reason)| ComponentVerdict { verdict, leak, reason };
    let mut model = Model::new(unmixing.map_err(value_error)?);
    model.method = if saved.temporal { Method::Temporal } else { Method::Density };
    model.rate = saved.rate;
    model.trust = saved.trust.map(|(components, groups, delayed)| Verdicts {
        components: components.into_iter().map(verdict).collect(),
        groups,
        delayed,
    });
    write(py, path, model, saved.channels, saved.fit)
}

pub fn write(
    py: Python<'_>,
    path: PathBuf,
    mut model: Model,
    channels: SavedChannels,
    fit: SavedFit,
) -> PyResult<()> {
    let channel = |(name, unit, position)| FittedChannel { name, unit, position };
    model.channels = channels.map(|all| all.into_iter().map(channel).collect());
    model.fit = fit.map(|(converged, iterations, rank, variance_explained)| FitSummary {
        converged,
        iterations,
        rank,
        variance_explained,
    });
    let write = || model.write(&Destination::new(path, true, &[])?)?.commit();
    py.detach(write).map(drop).map_err(file_error)
}

#[pyfunction]
fn load(py: Python<'_>, path: PathBuf) -> PyResult<Loaded<'_>> {
    let model = py.detach(|| Model::open(path)).map_err(file_error)?;
    if let Some(other) = SavedModel::of(py, &model)? {
        return Ok(Loaded::Other(other));
    }
    let verdict = |it: ComponentVerdict| (it.verdict, it.leak, it.reason);
    let unmixing = model.unmixing.as_linear().expect("the other models have returned");
    Ok(Loaded::Linear(Saved {
        temporal: model.method == Method::Temporal,
        components: unmixing.components().to_pyarray(py),
        mixing: unmixing.mixing().to_pyarray(py),
        mean: unmixing.mean().to_pyarray(py),
        high_pass: unmixing.high_pass().map(|it| (it.cutoff(), it.rate())),
        rate: model.rate,
        channels: channels_of(&model),
        fit: fit_of(&model),
        trust: model
            .trust
            .map(|it| (it.components.into_iter().map(verdict).collect(), it.groups, it.delayed)),
    }))
}

pub fn channels_of(model: &Model) -> SavedChannels {
    let channel = |it: FittedChannel| (it.name, it.unit, it.position);
    model.channels.clone().map(|all| all.into_iter().map(channel).collect())
}

pub fn fit_of(model: &Model) -> SavedFit {
    model.fit.clone().map(|it| (it.converged, it.iterations, it.rank, it.variance_explained))
}
