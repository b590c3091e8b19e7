//! Gaussian mixtures.

use ndarray::{Ix1, Ix2, Ix3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

use super::convert::{Input, Output, detached, exception, map_array, of_array};

#[pyclass(frozen, module = "unmix._core")]
pub(super) struct Mixture(pub unmix::Mixture);

#[pymethods]
impl Mixture {
    #[new]
    fn new(weights: Vec<f64>, means: Vec<f64>, stds: Vec<f64>) -> PyResult<Self> {
        unmix::Mixture::new(&weights, &means, &stds).map(Self).map_err(exception)
    }

    #[staticmethod]
    fn fit(x: Input<'_, Ix1>, order: Option<usize>) -> PyResult<Self> {
        of_array(&x, |x| unmix::Mixture::fit(x, order)).map(Self)
    }

    #[staticmethod]
    fn linear_combination(py: Python<'_>, terms: Vec<(f64, Py<Self>)>) -> PyResult<Self> {
        let terms: Vec<_> = terms.iter().map(|(factor, law)| (*factor, &law.get().0)).collect();
        detached(py, || unmix::Mixture::linear_combination(&terms)).map(Self)
    }

    fn parameters(&self) -> [Vec<f64>; 3] {
        [self.0.weights(), self.0.means(), self.0.stds()].map(|values| values.to_vec())
    }

    fn joint(&self) -> JointMixture {
        JointMixture(self.0.joint().clone())
    }

    fn separable_entropy(&self) -> f64 {
        self.0.separable_entropy()
    }

    fn separable_error(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.separable_error())
    }

    fn is_separable(&self) -> bool {
        self.0.is_separable()
    }
}

#[pyclass(frozen, module = "unmix._core")]
pub(super) struct JointMixture(pub unmix::JointMixture);

type Parameters<'py> =
    (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray2<f64>>, Bound<'py, PyArray3<f64>>);

#[pymethods]
impl JointMixture {
    #[new]
    fn new(
        weights: Input<'_, Ix1>,
        means: Input<'_, Ix2>,
        spreads: Input<'_, Ix3>,
    ) -> PyResult<Self> {
        let (means, spreads) = (means.as_array(), spreads.as_array());
        of_array(&weights, |weights| unmix::JointMixture::new(weights, means, spreads)).map(Self)
    }

    #[staticmethod]
    fn fit(x: Input<'_, Ix2>, order: Option<usize>) -> PyResult<Self> {
        of_array(&x, |x| unmix::JointMixture::fit(x, order)).map(Self)
    }

    #[staticmethod]
    fn independent(py: Python<'_>, sources: Vec<Py<Mixture>>) -> PyResult<Self> {
        let sources: Vec<_> = sources.iter().map(|source| &source.get().0).collect();
        detached(py, || unmix::JointMixture::independent(&sources)).map(Self)
    }

    #[staticmethod]
    fn rotated(py: Python<'_>, a: &Mixture, b: &Mixture, angle: f64) -> PyResult<Self> {
        detached(py, || unmix::JointMixture::rotated(&a.0, &b.0, angle)).map(Self)
    }

    fn transformed(&self, matrix: Input<'_, Ix2>) -> PyResult<Self> {
        of_array(&matrix, |matrix| self.0.transformed(matrix)).map(Self)
    }

    fn marginals(&self) -> Vec<Mixture> {
        self.0.marginals().into_iter().map(Mixture).collect()
    }

    fn parameters<'py>(&self, py: Python<'py>) -> Parameters<'py> {
        let Self(law) = self;
        (
            law.weights().into_pyarray(py),
            law.means().into_pyarray(py),
            law.covariances().into_pyarray(py),
        )
    }

    fn density<'py>(&self, x: Input<'py, Ix2>) -> Output<'py, Ix1> {
        map_array(&x, |x| self.0.density(x))
    }

    fn log_density<'py>(&self, x: Input<'py, Ix2>) -> Output<'py, Ix1> {
        map_array(&x, |x| self.0.log_density(x))
    }

    fn joint_score<'py>(&self, x: Input<'py, Ix2>) -> Output<'py, Ix2> {
        map_array(&x, |x| self.0.joint_score(x))
    }

    fn marginal_score<'py>(&self, x: Input<'py, Ix2>) -> Output<'py, Ix2> {
        map_array(&x, |x| self.0.marginal_score(x))
    }

    fn score_difference<'py>(&self, x: Input<'py, Ix2>) -> Output<'py, Ix2> {
        map_array(&x, |x| self.0.score_difference(x))
    }

    fn sample<'py>(&self, py: Python<'py>, count: usize, seed: u64) -> Output<'py, Ix2> {
        // A failed allocation would end the interpreter.
        let values = count.saturating_mul(self.0.dimensions());
        Vec::<f64>::new().try_reserve(values).map_err(|e| PyMemoryError::new_err(e.to_string()))?;
        Ok(py.detach(|| self.0.sample(count, seed)).into_pyarray(py))
    }

    fn entropy(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.entropy())
    }

    fn mutual_information(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.mutual_information())
    }

    fn score_difference_energy(&self, py: Python<'_>) -> f64 {
        py.detach(|| self.0.score_difference_energy())
    }

    fn predicted_kernel_energy(&self, py: Python<'_>, samples: usize) -> PyResult<f64> {
        detached(py, || unmix::KernelSfd::predicted_energy(&self.0, samples))
    }
}
