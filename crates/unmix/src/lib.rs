//! Blind source separation that learns each source's density and leaves spurious minima.

mod compute;
mod error;
mod samples;

pub use compute::Threads;
pub use error::{Error, Result};
pub use samples::{Sample, Samples};
