//! Why an estimate cannot be made.

use crate::MixtureError;

/// Why an estimate cannot be made. Rows and columns count from 0.
///
/// ```
/// let error = unmix::entropy(ndarray::aview1(&[7.0; 100])).unwrap_err();
/// assert!(matches!(error, unmix::EstimateError::Constant { column: 0, .. }));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EstimateError {
    /// The array is neither a signal nor a table.
    #[error("{input} must be one signal or a table of (samples, columns), but has {axes} axes")]
    Axes {
        /// The argument's name.
        input: &'static str,
        /// The number of axes that it has.
        axes: usize,
    },
    /// There are too few rows.
    #[error("too few samples: found {found}, but {columns} column(s) need at least {needed}")]
    TooFewSamples {
        /// The number of rows.
        found: usize,
        /// The number of columns.
        columns: usize,
        /// The least number of rows for that many columns.
        needed: usize,
    },
    /// There are too many rows for this method.
    #[error("{method} takes at most {limit} samples, but there are {found}")]
    TooManySamples {
        /// The method that refuses.
        method: &'static str,
        /// The most rows that it takes.
        limit: usize,
        /// The number of rows.
        found: usize,
    },
    /// The method is not defined for this many columns.
    #[error("{method} needs {needed}, but there are {found}")]
    Columns {
        /// The method that refuses.
        method: &'static str,
        /// The columns that it takes, in words.
        needed: &'static str,
        /// The number of columns.
        found: usize,
    },
    /// Two arguments that describe the same samples differ in length.
    #[error("the inputs have unequal lengths: {0} and {1} samples")]
    UnequalLengths(usize, usize),
    /// A value is NaN or infinite.
    #[error("{input}, row {row}, column {column}: {value} is not a finite number")]
    NotFinite {
        /// The argument's name.
        input: &'static str,
        /// The value's row.
        row: usize,
        /// The value's column.
        column: usize,
        /// The value.
        value: f64,
    },
    /// A column never changes.
    #[error("{input}, column {column} is constant, so it has no density")]
    Constant {
        /// The argument's name.
        input: &'static str,
        /// The constant column.
        column: usize,
    },
    /// A column follows exactly from the others.
    #[error("column {0} is a linear combination of those before it, so they have no joint density")]
    Redundant(usize),
    /// A cubic cannot be fitted to a column.
    #[error("column {0} has too few distinct values for a cubic, or repeats another column")]
    NoCubic(usize),
    /// The samples do not support the mixture that was asked for.
    #[error("the samples cannot support a mixture of {0} mode(s)")]
    Order(usize),
    /// An option is out of range.
    #[error("{0}")]
    Option(&'static str),
    /// An estimator returned an array of the wrong size.
    #[error("the estimator was given samples of shape {expected:?}, but returned shape {found:?}")]
    EstimateShape {
        /// The samples' rows and columns.
        expected: (usize, usize),
        /// The estimate's rows and columns.
        found: (usize, usize),
    },
    /// A descent was still moving when its steps ran out.
    #[error("the descent did not settle within {0} steps")]
    Unsettled(usize),
    /// A Gaussian mixture cannot be built or evaluated.
    #[error(transparent)]
    Mixture(#[from] MixtureError),
    /// A caller's own [`SfdEstimator`](crate::SfdEstimator) failed.
    #[error(transparent)]
    Estimator(Box<dyn std::error::Error + Send + Sync>),
}
