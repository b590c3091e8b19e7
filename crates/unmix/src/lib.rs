//! Blind source separation that learns each source's density and leaves spurious minima.
//!
//! [`Ica`] fits any [`Samples`], such as an `ndarray` array of (rows, channels), and gives an
//! [`Unmixing`] that turns recordings into sources or cleans them.

mod compute;
mod density;
mod error;
mod information;
mod notice;
mod portrait;
mod progress;
mod samples;
mod separation;
mod trust;

pub use compute::Threads;
#[doc(hidden)]
pub use compute::kernel_benchmarks;
pub use density::{JointMixture, Mixture, MixtureError};
pub use error::{Error, Result};
pub use information::{
    Comparison, ComparisonPoint, Descent, EstimateError, HalfTurn, HistogramSfd, KernelSfd,
    Landscape, Minimum, MixtureSfd, PhamSfd, PolynomialSfd, SfdAlgorithm, SfdEstimator, descend,
    descend_exactly, entropy, mutual_information, pairwise_mutual_information, score,
    total_correlation,
};
pub use notice::Notice;
pub use num_complex::Complex64;
pub use portrait::{Excerpt, OnlyRows, Portrait, Scalp};
pub use progress::{Progress, Stage};
pub use samples::{HighPass, Sample, Samples, WithBreaks};
pub use separation::{
    AnyUnmixing, ConvolutiveFit, ConvolutiveIca, ConvolutiveUnmixing, Curve, Fit, Ica, Method,
    PostNonlinearFit, PostNonlinearIca, PostNonlinearUnmixing, Unmixing,
};
pub use trust::{Density, Judgement, Reason, Trust, Verdict};
