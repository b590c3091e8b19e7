//! Blind source separation that learns each source's density and leaves spurious minima.
//!
//! [`Ica`] fits any [`Samples`], such as an `ndarray` array of (rows, channels), and gives an
//! [`Unmixing`] that turns recordings into sources or cleans them.
//!
//! ```
//! use unmix::{Ica, JointMixture, Mixture, Samples, Threads, Verdict};
//!
//! let bit = Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
//! let recording = JointMixture::rotated(&bit, &bit, 0.7)?.sample(5000, 0);
//!
//! let ica = Ica::new();
//! let unmixing = ica.fit(&recording)?.unmixing;
//! let sources = unmixing.sources(&recording)?.to_array(&Threads::default())?;
//! assert!(unmix::total_correlation(sources.view())? < 0.02);
//! assert_eq!(ica.trust(&unmixing, &recording)?.components[0].verdict, Verdict::Reliable);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Separate with one matrix, and judge the result | [`Ica`], [`Method`], [`Trust`] |
//! | Separate a room, or distorting sensors | [`ConvolutiveIca`], [`PostNonlinearIca`] |
//! | Estimate information | [`entropy`], [`mutual_information`], [`score`], [`SfdEstimator`] |
//! | Study spurious minima | [`Mixture`], [`JointMixture`], [`Landscape`], [`descend`] |
//! | Draw sources | [`Portrait`], [`Scalp`] |

mod compute;
mod density;
mod error;
mod examples;
mod information;
mod notice;
mod portrait;
mod progress;
mod samples;
mod separation;
mod trust;

#[doc(hidden)]
pub use compute::kernel_benchmarks;
pub use compute::{Threads, large_vec, vectorised};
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
pub use portrait::{Excerpt, OnlyRows, Portrait, Scalp, strongest_channels, strongest_pairs};
pub use progress::{Progress, Stage};
pub use samples::{HighPass, Sample, Samples, WithBreaks};
#[doc(hidden)]
pub use separation::pass_benchmark;
pub use separation::{
    AnyUnmixing, ConvolutiveFit, ConvolutiveIca, ConvolutiveUnmixing, Curve, Fit, Ica, Method,
    PostNonlinearFit, PostNonlinearIca, PostNonlinearUnmixing, Unmixing,
};
pub use trust::{Density, Judgement, Reason, Trust, Verdict};
