//! Fitting the separation of distorted channels, and applying one.

use std::num::NonZeroUsize;

use ndarray::{Axis, stack};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use unmix::{Curve, PostNonlinearIca, Samples, Unmixing};

use crate::arrays::Table;
use crate::fitting::{Options, Output, apply, as_pairs, as_ranges};
use crate::running::{interruptibly_on, value_error};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PostNonlinearFit>()?;
    module.add_class::<PostNonlinearUnmixing>()?;
    module.add_function(wrap_pyfunction!(fit_post_nonlinear, module)?)
}

#[pyclass(frozen, get_all, module = "unmix._core")]
struct PostNonlinearFit {
    unmixing: Py<PostNonlinearUnmixing>,
    variance_explained: Py<PyArray1<f64>>,
    dependence: Py<PyArray2<f64>>,
    converged: bool,
    iterations: usize,
    fitted_rows: Vec<(usize, usize)>,
    notices: Vec<String>,
}

#[pyfunction]
fn fit_post_nonlinear(
    py: Python<'_>,
    x: Table<'_>,
    options: Options,
) -> PyResult<PostNonlinearFit> {
    let ica = PostNonlinearIca::new()
        .components(options.components)
        .leave_out(as_ranges(&options.leave_out))
        .threads(options.threads);
    let samples = x.samples(options.breaks.clone());
    let samples = &*samples;
    let fit =
        interruptibly_on(py, &options.names, |progress| ica.fit_with_progress(samples, progress))?;
    Ok(PostNonlinearFit {
        unmixing: Py::new(py, PostNonlinearUnmixing { model: fit.unmixing, threads: None })?,
        variance_explained: fit.variance_explained.to_pyarray(py).unbind(),
        dependence: fit.dependence.to_pyarray(py).unbind(),
        converged: fit.converged,
        iterations: fit.iterations,
        fitted_rows: as_pairs(&fit.fitted_rows),
        notices: options.describe(&fit.notices),
    })
}

#[pyclass(frozen, module = "unmix._core")]
pub struct PostNonlinearUnmixing {
    pub model: unmix::PostNonlinearUnmixing,
    pub threads: Option<NonZeroUsize>,
}

#[pymethods]
impl PostNonlinearUnmixing {
    #[new]
    fn new(
        curves: Vec<PyReadonlyArray2<'_, f64>>,
        components: PyReadonlyArray2<'_, f64>,
        mixing: PyReadonlyArray2<'_, f64>,
        mean: PyReadonlyArray1<'_, f64>,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let curve = |table: &PyReadonlyArray2<'_, f64>| match table.as_array() {
            table if table.nrows() == 0 || table.ncols() != 3 => Err(unmix::Error::NotACurve),
            table => {
                let [knots, slopes] = [0, 2].map(|column| table.column(column).to_owned());
                Curve::from_parts(knots, slopes, table[(0, 1)])
            }
        };
        let model = || {
            let [components, mixing] = [components, mixing].map(|it| it.as_array().to_owned());
            let linear =
                Unmixing::from_parts(components, mixing, mean.as_array().to_owned(), None)?;
            let curves = curves.iter().map(curve).collect::<unmix::Result<_>>()?;
            unmix::PostNonlinearUnmixing::from_parts(curves, linear)
        };
        Ok(Self { model: model().map_err(value_error)?, threads })
    }

    /// The arguments that made it, but for the threads. A curve has a row for each knot: its place,
    /// and the value and the slope there.
    fn parts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let table =
            |it: &Curve| stack![Axis(1), it.knots(), it.values(), it.slopes()].to_pyarray(py);
        let (curves, it) =
            (Vec::from_iter(self.model.curves().iter().map(table)), self.model.linear());
        let (components, mixing) = (it.components().to_pyarray(py), it.mixing().to_pyarray(py));
        (curves, components, mixing, it.mean().to_pyarray(py)).into_pyobject(py)
    }

    fn is_distorted(&self) -> bool {
        self.model.is_distorted()
    }

    fn corrected<'py>(&self, py: Python<'py>, x: Table<'py>) -> Output<'py> {
        apply(py, &x, Vec::new(), self.threads, |x, threads| {
            self.model.corrected(x)?.to_array(threads)
        })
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
