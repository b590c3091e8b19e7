//! From samples to an unmixing matrix: whiten, then search for the least mutual information.

mod ica;
mod search;
mod unmixing;
mod whitening;

pub use ica::{Fit, Ica};
pub use unmixing::Unmixing;
