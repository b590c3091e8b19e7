//! Gaussian mixtures as yardsticks: their exact information, and their fit to samples.

mod exact;
mod fit;

pub(super) use fit::fit_standardised;
