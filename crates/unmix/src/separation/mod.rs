//! From samples to an unmixing matrix: whiten, then search for the least mutual information.

mod convolutive;
mod ica;
mod limits;
mod search;
mod unmixing;
mod whitening;

pub use convolutive::{ConvolutiveFit, ConvolutiveIca, ConvolutiveUnmixing};
pub use ica::{Fit, Ica};
pub use unmixing::Unmixing;
