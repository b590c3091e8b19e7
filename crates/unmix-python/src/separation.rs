//! Fitting a linear separation, and applying one.

use std::num::NonZeroUsize;

use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use unmix::{HighPass, Ica, Method, Samples};

use crate::arrays::Table;
use crate::fitting::{Options, Output, apply, as_ranges};
use crate::running::{interruptibly, interruptibly_on, value_error};
use crate::trust::Trust;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Fit>()?;
    module.add_class::<Unmixing>()?;
    module.add_class::<Trust>()?;
    module.add_function(wrap_pyfunction!(extract, module)?)?;
    module.add_function(wrap_pyfunction!(fit, module)?)
}

/// The options that only a linear fit has.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Linear<'py> {
    temporal: bool,
    start: Option<PyReadonlyArray2<'py, f64>>,
    high_pass: Option<(f64, f64)>,
    max_iterations: usize,
}

#[pyclass(frozen, get_all, module = "unmix._core")]
struct Fit {
    components: Py<PyArray2<f64>>,
    mixing: Py<PyArray2<f64>>,
    mean: Py<PyArray1<f64>>,
    variance_explained: Py<PyArray1<f64>>,
    converged: bool,
    iterations: usize,
    rank: Option<usize>,
    notices: Vec<String>,
}

fn ica(dictionary: &Bound<'_, PyAny>) -> PyResult<(Ica, Options)> {
    let (linear, options): (Linear<'_>, Options) = (dictionary.extract()?, dictionary.extract()?);
    let ica = Ica::new()
        .method(if linear.temporal { Method::Temporal } else { Method::Density })
        .start(linear.start.map(|start| start.as_array().to_owned()))
        .high_pass(filter(linear.high_pass)?)
        .max_iterations(linear.max_iterations)
        .components(options.components)
        .leave_out(as_ranges(&options.leave_out))
        .threads(options.threads);
    Ok((ica, options))
}

#[pyfunction]
fn extract<'py>(py: Python<'py>, x: Table<'py>, count: usize) -> Output<'py> {
    let samples = x.samples(Vec::new());
    let samples = &*samples;
    let rows =
        interruptibly(py, |progress| Ica::new().extract_with_progress(samples, count, progress))?;
    Ok(rows.into_pyarray(py))
}

#[pyfunction]
fn fit(py: Python<'_>, x: Table<'_>, options: &Bound<'_, PyAny>) -> PyResult<Fit> {
    let (ica, options) = ica(options)?;
    let samples = x.samples(options.breaks.clone());
    let samples = &*samples;
    let fit =
        interruptibly_on(py, &options.names, |progress| ica.fit_with_progress(samples, progress))?;
    Ok(Fit {
        components: fit.unmixing.components().to_pyarray(py).unbind(),
        mixing: fit.unmixing.mixing().to_pyarray(py).unbind(),
        mean: fit.unmixing.mean().to_pyarray(py).unbind(),
        variance_explained: fit.variance_explained.into_pyarray(py).unbind(),
        converged: fit.converged,
        iterations: fit.iterations,
        rank: fit.rank,
        notices: options.describe(&fit.notices),
    })
}

pub fn filter(cutoff_and_rate: Option<(f64, f64)>) -> PyResult<Option<HighPass>> {
    cutoff_and_rate
        .map(|(cutoff, rate)| HighPass::new(cutoff, rate))
        .transpose()
        .map_err(value_error)
}

#[pyclass(frozen, module = "unmix._core")]
pub struct Unmixing {
    pub model: unmix::Unmixing,
    pub threads: Option<NonZeroUsize>,
}

#[pymethods]
impl Unmixing {
    #[new]
    fn new(
        components: PyReadonlyArray2<'_, f64>,
        mixing: PyReadonlyArray2<'_, f64>,
        mean: PyReadonlyArray1<'_, f64>,
        high_pass: Option<(f64, f64)>,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let (components, mixing) = (components.as_array().to_owned(), mixing.as_array().to_owned());
        let model = unmix::Unmixing::from_parts(
            components,
            mixing,
            mean.as_array().to_owned(),
            filter(high_pass)?,
        );
        Ok(Self { model: model.map_err(value_error)?, threads })
    }

    fn sources<'py>(&self, py: Python<'py>, x: Table<'py>, breaks: Vec<usize>) -> Output<'py> {
        apply(py, &x, breaks, self.threads, |x, threads| self.model.sources(x)?.to_array(threads))
    }

    fn trust(&self, py: Python<'_>, x: Table<'_>, options: &Bound<'_, PyAny>) -> PyResult<Trust> {
        let (ica, options) = ica(options)?;
        let samples = x.samples(options.breaks);
        let samples = &*samples;
        interruptibly_on(py, &options.names, |progress| {
            ica.trust_with_progress(&self.model, samples, progress)
        })
        .map(Trust)
    }

    fn remixed<'py>(&self, py: Python<'py>, sources: Table<'py>) -> Output<'py> {
        apply(py, &sources, Vec::new(), self.threads, |sources, threads| {
            self.model.remixed(sources)?.to_array(threads)
        })
    }

    fn cleaned<'py>(&self, py: Python<'py>, x: Table<'py>, remove: Vec<usize>) -> Output<'py> {
        apply(py, &x, Vec::new(), self.threads, |x, threads| {
            self.model.cleaned(x, &remove, threads)?.to_array(threads)
        })
    }
}
