//! Samples that have been checked: enough of them, all finite, and no column constant.

use ndarray::{Array1, Array2, ArrayView, ArrayView2, Axis, Dimension, Ix2};

use super::{EstimateError, Result};
use crate::compute::linalg::product;
use crate::density::Covariance;

const LEAST_SAMPLES: usize = 10;
/// Ranks must fit in 32 bits, with room between them.
const MOST_SAMPLES: usize = 100_000_000;

/// A checked table of (samples, columns).
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    pub values: ArrayView2<'a, f64>,
}

/// Columns of zero mean and unit variance, and the map that restores them.
pub(super) struct Standardised {
    pub values: Array2<f64>,
    pub means: Array1<f64>,
    pub stds: Array1<f64>,
}

impl<'a> Table<'a> {
    /// Takes one signal as a table of one column. `input` names the argument in errors.
    pub fn new<D: Dimension>(input: &'static str, samples: ArrayView<'a, f64, D>) -> Result<Self> {
        let axes = samples.ndim();
        let samples = samples.into_dyn();
        let values = if axes == 1 { samples.insert_axis(Axis(1)) } else { samples }
            .into_dimensionality::<Ix2>()
            .map_err(|_| EstimateError::Axes { input, axes })?;
        let table = Self { values };
        table.require_columns("an estimate", "at least one column", 1..)?;
        require_samples(table.len(), 1)?;
        table.limit_samples("an estimate", MOST_SAMPLES)?;
        require_finite(input, values)?;
        let constant = values.columns().into_iter().position(|c| c.iter().all(|&v| v == c[0]));
        constant.map_or(Ok(table), |column| Err(EstimateError::Constant { input, column }))
    }

    /// As [`Self::new`], with enough samples to describe all the columns together.
    pub fn joint<D: Dimension>(
        input: &'static str,
        samples: ArrayView<'a, f64, D>,
    ) -> Result<Self> {
        let table = Self::new(input, samples)?;
        require_samples(table.len(), table.width()).map(|()| table)
    }

    pub fn len(&self) -> usize {
        self.values.nrows()
    }

    pub fn width(&self) -> usize {
        self.values.ncols()
    }

    pub fn require_columns(
        &self,
        method: &'static str,
        needed: &'static str,
        allowed: impl std::ops::RangeBounds<usize>,
    ) -> Result<()> {
        let found = self.width();
        allowed.contains(&found).then_some(()).ok_or(EstimateError::Columns {
            method,
            needed,
            found,
        })
    }

    pub fn limit_samples(&self, method: &'static str, limit: usize) -> Result<()> {
        let found = self.len();
        (found <= limit).then_some(()).ok_or(EstimateError::TooManySamples { method, limit, found })
    }

    pub fn require_same_length(&self, other: &Table<'_>) -> Result<()> {
        let (ours, theirs) = (self.len(), other.len());
        (ours == theirs).then_some(()).ok_or(EstimateError::UnequalLengths(ours, theirs))
    }

    /// Refuses a column that is a linear combination of the others.
    pub fn require_joint_density(&self) -> Result<()> {
        covariance(self.standardised().values.view()).map(drop)
    }

    pub fn standardised(&self) -> Standardised {
        let mut values = self.values.to_owned();
        let (mut means, mut stds) = (Array1::zeros(self.width()), Array1::zeros(self.width()));
        for (index, mut column) in values.columns_mut().into_iter().enumerate() {
            // A power of two loses no digits, and keeps the squares of any units in range.
            let largest = column.fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
            let unit = largest.log2().floor().min(1023.0).exp2();
            column /= unit;
            let mean = column.sum() / self.len() as f64;
            column -= mean;
            let std = (column.dot(&column) / self.len() as f64).sqrt();
            column /= std;
            (means[index], stds[index]) = (mean * unit, std * unit);
        }
        Standardised { values, means, stds }
    }
}

pub(super) fn require_samples(found: usize, columns: usize) -> Result<()> {
    let needed = LEAST_SAMPLES.max(4 * columns);
    (found >= needed).then_some(()).ok_or(EstimateError::TooFewSamples { found, columns, needed })
}

pub(super) fn require_finite(input: &'static str, values: ArrayView2<'_, f64>) -> Result<()> {
    if values.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let faulty = values.indexed_iter().find(|(_, value)| !value.is_finite());
    faulty.map_or(Ok(()), |((row, column), &value)| {
        Err(EstimateError::NotFinite { input, row, column, value })
    })
}

/// mean[a bᵀ] over the rows.
pub(super) fn mean_product(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    product(&a.t(), &b) / a.nrows() as f64
}

/// The covariance of centred samples.
pub(super) fn covariance(centred: ArrayView2<'_, f64>) -> Result<Covariance> {
    Covariance::new(mean_product(centred, centred)).map_err(EstimateError::Redundant)
}
