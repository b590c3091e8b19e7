//! Models of a signal's density, with their scores.

mod histogram;
mod log_spline;

pub(crate) use histogram::Histogram;
pub(crate) use log_spline::{Detail, LogSpline};
