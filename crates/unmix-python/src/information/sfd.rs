//! Score function differences: estimating, comparing and descending.

use std::num::NonZeroUsize;

use ndarray::{Array2, ArrayView2, Ix2};
use numpy::{IntoPyArray, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use unmix::{
    Comparison, EstimateError, HistogramSfd, KernelSfd, MixtureSfd, PhamSfd, PolynomialSfd,
    SfdAlgorithm, SfdEstimator, Threads,
};

use super::convert::{Input, Output, detached, map_array};
use super::mixture::{JointMixture, Mixture};

const METHODS: [(&str, &dyn SfdEstimator); 5] = [
    ("mixture", &MixtureSfd),
    ("polynomial", &PolynomialSfd),
    ("histogram", &HistogramSfd),
    ("kernel", &KernelSfd),
    ("pham", &PhamSfd),
];
const ALGORITHMS: [(&str, SfdAlgorithm); 2] =
    [("gradient", SfdAlgorithm::Gradient), ("projection", SfdAlgorithm::Projection)];

/// An estimator as Python names it. Each call is a chance to notice Ctrl-C.
enum Method {
    Named(&'static dyn SfdEstimator),
    Function(Py<PyAny>),
}

impl Method {
    fn new(method: Bound<'_, PyAny>) -> PyResult<Self> {
        match method.cast::<PyString>() {
            Ok(name) => choose("method", &name.to_cow()?, &METHODS).map(Self::Named),
            Err(_) => Ok(Self::Function(method.unbind())),
        }
    }
}

impl SfdEstimator for Method {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>, EstimateError> {
        let raised = |error: PyErr| EstimateError::Estimator(error.into());
        Python::attach(|py| py.check_signals()).map_err(raised)?;
        match self {
            Self::Named(estimator) => estimator.estimate(samples),
            Self::Function(function) => Python::attach(|py| {
                let estimate = function.bind(py).call1((samples.to_pyarray(py),))?;
                Ok(estimate.extract::<Input<'_, Ix2>>()?.as_array().to_owned())
            })
            .map_err(raised),
        }
    }

    fn law(
        &self,
        samples: ArrayView2<'_, f64>,
    ) -> Result<Option<unmix::JointMixture>, EstimateError> {
        if let Self::Named(estimator) = self { estimator.law(samples) } else { Ok(None) }
    }
}

#[pyfunction]
pub(super) fn score_difference<'py>(x: Input<'py, Ix2>, method: &str) -> Output<'py, Ix2> {
    let estimator = choose("method", method, &METHODS)?;
    map_array(&x, |x| estimator.estimate(x))
}

#[pyfunction]
pub(super) fn descend<'py>(
    x: Input<'py, Ix2>,
    method: Bound<'py, PyAny>,
    algorithm: &str,
) -> Output<'py, Ix2> {
    let (method, algorithm) = (Method::new(method)?, choose("algorithm", algorithm, &ALGORITHMS)?);
    map_array(&x, |x| unmix::descend(x, &method, algorithm).map(|descent| descent.unmixing))
}

#[pyfunction]
pub(super) fn descend_exactly<'py>(
    py: Python<'py>,
    law: &JointMixture,
    algorithm: &str,
) -> Output<'py, Ix2> {
    let algorithm = choose("algorithm", algorithm, &ALGORITHMS)?;
    Ok(detached(py, || unmix::descend_exactly(&law.0, algorithm))?.unmixing.into_pyarray(py))
}

/// One row for each angle, in the order of the Python result's fields.
#[pyfunction]
pub(super) fn compare_estimator(
    method: Bound<'_, PyAny>,
    sources: Option<(Py<Mixture>, Py<Mixture>)>,
    angles: Option<Vec<f64>>,
    samples: usize,
    draws: usize,
    seed: u64,
) -> PyResult<Vec<[f64; 6]>> {
    let (py, method) = (method.py(), Method::new(method)?);
    let mut comparison = Comparison::default().samples(samples).draws(draws).seed(seed);
    if let Some((a, b)) = sources {
        comparison = comparison.sources(a.get().0.clone(), b.get().0.clone());
    }
    if let Some(angles) = angles {
        comparison = comparison.angles(angles);
    }
    // A Python function need not be safe to call from several threads.
    let threads = Threads::new(matches!(method, Method::Function(_)).then_some(NonZeroUsize::MIN));
    let points = detached(py, || comparison.run_on(&method, &threads))?.into_iter();
    Ok(points
        .map(|p| [p.angle, p.energy, p.true_energy, p.squared_error, p.slope, p.true_slope])
        .collect())
}

fn choose<T: Copy>(option: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        PyValueError::new_err(format!("{option} must be one of {names:?}, but is {name:?}"))
    })
}
