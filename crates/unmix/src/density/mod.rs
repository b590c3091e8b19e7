//! Models of a signal's density, with their scores.

mod histogram;
mod log_spline;
mod mixture;
mod spectrogram;

pub(crate) use histogram::Histogram;
pub(crate) use log_spline::{Detail, LogSpline};
pub(crate) use mixture::{Covariance, fit_mixture};
pub use mixture::{JointMixture, Mixture, MixtureError};
pub(crate) use spectrogram::{BAND, Spectrogram};
