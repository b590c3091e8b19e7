//! Fitting a linear separation, and applying one.

use std::num::NonZeroUsize;

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use unmix::{HighPass, Ica, Method, Samples, Threads};

use crate::arrays::Table;
use crate::running::{interruptibly, interruptibly_on, value_error};
use crate::trust::Trust;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Fit>()?;
    module.add_class::<Unmixing>()?;
    module.add_class::<Trust>()?;
    module.add_function(wrap_pyfunction!(extract, module)?)?;
    module.add_function(wrap_pyfunction!(fit, module)?)
}

/// The options of a fit, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options<'py> {
    temporal: bool,
    components: Option<usize>,
    start: Option<PyReadonlyArray2<'py, f64>>,
    high_pass: Option<(f64, f64)>,
    max_iterations: usize,
    threads: Option<NonZeroUsize>,
    breaks: Vec<usize>,
    leave_out: Vec<(usize, usize)>,
    names: Vec<String>,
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

impl Options<'_> {
    fn ica(&self) -> PyResult<Ica> {
        Ok(Ica::new()
            .method(if self.temporal { Method::Temporal } else { Method::Density })
            .components(self.components)
            .start(self.start.as_ref().map(|start| start.as_array().to_owned()))
            .high_pass(filter(self.high_pass)?)
            .leave_out(self.leave_out.iter().map(|&(start, stop)| start..stop).collect())
            .max_iterations(self.max_iterations)
            .threads(self.threads))
    }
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
fn fit(py: Python<'_>, x: Table<'_>, options: Options<'_>) -> PyResult<Fit> {
    let ica = options.ica()?;
    let samples = x.samples(options.breaks);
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
        notices: fit.notices.iter().map(|notice| notice.describe(&options.names)).collect(),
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

type Output<'py> = PyResult<Bound<'py, PyArray2<f64>>>;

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
        self.apply(py, &*x.samples(breaks), |x, threads| self.model.sources(x)?.to_array(threads))
    }

    fn trust(&self, py: Python<'_>, x: Table<'_>, options: Options<'_>) -> PyResult<Trust> {
        let (ica, samples) = (options.ica()?, x.samples(options.breaks));
        let samples = &*samples;
        interruptibly_on(py, &options.names, |progress| {
            ica.trust_with_progress(&self.model, samples, progress)
        })
        .map(Trust)
    }

    fn remixed<'py>(&self, py: Python<'py>, sources: Table<'py>) -> Output<'py> {
        self.apply(py, &*sources.samples(Vec::new()), |sources, threads| {
            self.model.remixed(sources)?.to_array(threads)
        })
    }

    fn cleaned<'py>(&self, py: Python<'py>, x: Table<'py>, remove: Vec<usize>) -> Output<'py> {
        self.apply(py, &*x.samples(Vec::new()), |x, threads| {
            self.model.cleaned(x, &remove, threads)?.to_array(threads)
        })
    }
}

impl Unmixing {
    fn apply<'py>(
        &self,
        py: Python<'py>,
        samples: &dyn Samples,
        operation: impl FnOnce(&dyn Samples, &Threads) -> unmix::Result<Array2<f64>> + Send,
    ) -> Output<'py> {
        let output = py.detach(|| operation(samples, &Threads::new(self.threads)));
        Ok(output.map_err(value_error)?.into_pyarray(py))
    }
}
