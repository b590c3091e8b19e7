//! Gaussian mixtures in one dimension and in many, and their fit to samples.

mod blocks;
mod covariance;
mod em;
mod error;
mod joint;
mod kernels;
mod quadrature;
mod search;
mod univariate;

pub(crate) use covariance::Covariance;
pub use error::MixtureError;
pub use joint::JointMixture;
pub(crate) use search::fit_mixture;
pub use univariate::Mixture;
