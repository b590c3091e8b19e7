//! Fitting the separation of a room, and applying one.

use std::num::NonZeroUsize;

use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray3, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use unmix::{Complex64, ConvolutiveIca, Samples};

use crate::arrays::Table;
use crate::fitting::{Options, Output, apply, as_pairs, as_ranges};
use crate::running::{interruptibly_on, value_error};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ConvolutiveFit>()?;
    module.add_class::<ConvolutiveUnmixing>()?;
    module.add_function(wrap_pyfunction!(fit_convolutive, module)?)
}

#[pyclass(frozen, get_all, module = "unmix._core")]
struct ConvolutiveFit {
    unmixing: Py<ConvolutiveUnmixing>,
    variance_explained: Py<PyArray1<f64>>,
    dependence: Py<PyArray2<f64>>,
    iterations: usize,
    fitted_rows: Vec<(usize, usize)>,
    notices: Vec<String>,
}

#[pyfunction]
fn fit_convolutive(
    py: Python<'_>,
    x: Table<'_>,
    rate: f64,
    options: Options,
) -> PyResult<ConvolutiveFit> {
    let ica = ConvolutiveIca::new(rate)
        .components(options.components)
        .leave_out(as_ranges(&options.leave_out))
        .threads(options.threads);
    let samples = x.samples(options.breaks.clone());
    let samples = &*samples;
    let fit =
        interruptibly_on(py, &options.names, |progress| ica.fit_with_progress(samples, progress))?;
    Ok(ConvolutiveFit {
        unmixing: Py::new(py, ConvolutiveUnmixing { model: fit.unmixing, threads: None })?,
        variance_explained: fit.variance_explained.to_pyarray(py).unbind(),
        dependence: fit.dependence.to_pyarray(py).unbind(),
        iterations: fit.iterations,
        fitted_rows: as_pairs(&fit.fitted_rows),
        notices: options.describe(&fit.notices),
    })
}

#[pyclass(frozen, module = "unmix._core")]
pub struct ConvolutiveUnmixing {
    pub model: unmix::ConvolutiveUnmixing,
    pub threads: Option<NonZeroUsize>,
}

#[pymethods]
impl ConvolutiveUnmixing {
    #[new]
    fn new(
        components: PyReadonlyArray3<'_, Complex64>,
        mixing: PyReadonlyArray3<'_, Complex64>,
        mean: PyReadonlyArray1<'_, f64>,
        reference: usize,
        rate: f64,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let model = unmix::ConvolutiveUnmixing::from_parts(
            components.as_array().to_owned(),
            mixing.as_array().to_owned(),
            mean.as_array().to_owned(),
            reference,
            rate,
        );
        Ok(Self { model: model.map_err(value_error)?, threads })
    }

    /// The arguments that made it, but for the threads.
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let it = &self.model;
        let (components, mixing) = (it.components().to_pyarray(py), it.mixing().to_pyarray(py));
        (components, mixing, it.mean().to_pyarray(py), it.reference(), it.rate()).into_pyobject(py)
    }

    fn sources<'py>(&self, py: Python<'py>, x: Table<'py>, breaks: Vec<usize>) -> Output<'py> {
        apply(py, &x, breaks, self.threads, |x, threads| self.model.sources(x)?.to_array(threads))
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
