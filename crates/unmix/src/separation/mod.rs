//! From samples to an unmixing matrix: whiten, then search for the least mutual information.

mod any;
mod convolutive;
mod ica;
mod left_over;
mod options;
mod post_nonlinear;
mod quasi_newton;
mod search;
mod unmixing;
mod whitening;

pub use any::AnyUnmixing;
pub use convolutive::{ConvolutiveFit, ConvolutiveIca, ConvolutiveUnmixing};
pub use ica::{Fit, Ica};
pub(crate) use ica::{in_white_space, spikes};
pub(crate) use left_over::{Ties, delays_are_present};
pub use post_nonlinear::{Curve, PostNonlinearFit, PostNonlinearIca, PostNonlinearUnmixing};
pub use search::{Method, pass_benchmark};
pub(crate) use search::{Plan, assess, minimise_mutual_information};
pub use unmixing::Unmixing;
pub(crate) use whitening::{Whitened, Whitening};
