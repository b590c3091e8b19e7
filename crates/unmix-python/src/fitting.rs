//! What every model needs to be fitted and applied from Python.

use std::num::NonZeroUsize;
use std::ops::Range;

use ndarray::Array2;
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use unmix::{Notice, Samples, Threads};

use crate::arrays::Table;
use crate::running::value_error;

/// The options of a fit, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    pub components: Option<usize>,
    pub threads: Option<NonZeroUsize>,
    pub breaks: Vec<usize>,
    pub leave_out: Vec<(usize, usize)>,
    pub names: Vec<String>,
}

impl Options {
    pub fn describe(&self, notices: &[Notice]) -> Vec<String> {
        notices.iter().map(|notice| notice.describe(&self.names)).collect()
    }
}

pub fn as_ranges(rows: &[(usize, usize)]) -> Vec<Range<usize>> {
    rows.iter().map(|&(start, stop)| start..stop).collect()
}

pub fn as_pairs(rows: &[Range<usize>]) -> Vec<(usize, usize)> {
    rows.iter().map(|rows| (rows.start, rows.end)).collect()
}

pub type Output<'py> = PyResult<Bound<'py, PyArray2<f64>>>;

/// The result of an `operation` on `input`, computed with the GIL released.
pub fn apply<'py>(
    py: Python<'py>,
    input: &Table<'py>,
    breaks: Vec<usize>,
    threads: Option<NonZeroUsize>,
    operation: impl FnOnce(&dyn Samples, &Threads) -> unmix::Result<Array2<f64>> + Send,
) -> Output<'py> {
    let samples = input.samples(breaks);
    let samples = &*samples;
    let output = py.detach(|| operation(samples, &Threads::new(threads)));
    Ok(output.map_err(value_error)?.into_pyarray(py))
}
