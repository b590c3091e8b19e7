//! The verdicts on a separation.

use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;

#[pyclass(frozen, module = "unmix._core")]
pub struct Trust(pub unmix::Trust);

#[pymethods]
impl Trust {
    /// Each component's verdict, leak, reason and whether its spectrogram describes it.
    #[getter]
    fn components(&self) -> Vec<(String, f64, String, bool)> {
        let fields = |of: &unmix::Judgement| {
            (of.verdict.to_string(), of.leak, of.reason.to_string(), of.described_by_spectrogram)
        };
        self.0.components.iter().map(fields).collect()
    }

    #[getter]
    fn groups(&self) -> Vec<Vec<usize>> {
        self.0.groups.clone()
    }

    #[getter]
    fn dependence<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray2<f64>> {
        self.0.dependence.to_pyarray(py)
    }

    #[getter]
    fn delayed(&self) -> bool {
        self.0.delayed
    }

    #[getter]
    fn warning(&self) -> Option<&'static str> {
        self.0.warning()
    }
}
