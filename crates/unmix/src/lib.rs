//! Blind source separation that learns each source's density and leaves spurious minima.
//!
//! [`Ica`] fits any [`Samples`], such as an `ndarray` array of (rows, channels), and gives an
//! [`Unmixing`] that turns recordings into sources or cleans them.

mod compute;
mod density;
mod error;
mod notice;
mod progress;
mod samples;
mod separation;

pub use compute::Threads;
pub use error::{Error, Result};
pub use notice::Notice;
pub use progress::{Progress, Stage};
pub use samples::{HighPass, Sample, Samples, WithBreaks};
pub use separation::{Fit, Ica, Unmixing};
