//! Why a Gaussian mixture cannot be built or evaluated.

/// Why a Gaussian mixture cannot be built or evaluated. Modes and rows count from 0.
///
/// ```
/// let error = unmix::Mixture::new(&[0.5, 0.25], &[0.0, 1.0], &[1.0, 1.0]).unwrap_err();
/// assert_eq!(error, unmix::MixtureError::WeightSum(0.75));
/// ```
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MixtureError {
    /// There are no modes, or they have no dimensions.
    #[error("a mixture needs at least one mode and one dimension")]
    Empty,
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, but found {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The count that the other arguments call for.
        expected: usize,
        /// The count that was given.
        found: usize,
    },
    /// One mode's weight, mean or spread is impossible.
    #[error("mode {mode}: {requirement}")]
    Parameter {
        /// The mode at fault.
        mode: usize,
        /// The rule that it breaks.
        requirement: &'static str,
    },
    /// The weights are not probabilities.
    #[error("the weights must sum to 1, but sum to {0}")]
    WeightSum(f64),
    /// A linear map leaves no density.
    #[error("the coefficients must be finite, and neither all zero nor linearly dependent")]
    SingularMap,
    /// A point is NaN or infinite.
    #[error("the point in row {0} is NaN or infinite")]
    Point(usize),
    /// The result would not fit in memory.
    #[error("the result would have more than {0} modes")]
    TooManyModes(usize),
}

pub(super) fn expect_size(
    what: &'static str,
    expected: usize,
    found: usize,
) -> Result<(), MixtureError> {
    if expected == found { Ok(()) } else { Err(MixtureError::Size { what, expected, found }) }
}
