//! A zero-phase high-pass filter that can be read at any row, with no filtered copy in memory.

mod filtered;
mod state;

use std::f64::consts::PI;

pub(crate) use filtered::Filtered;

use crate::compute::Section;
use crate::{Error, Result};

/// A fourth-order Butterworth high-pass, run forwards and backwards so that nothing is delayed.
///
/// ```
/// let drift_remover = unmix::HighPass::new(1.0, 250.0)?;
/// assert_eq!(drift_remover.cutoff(), 1.0);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HighPass {
    cutoff: f64,
    rate: f64,
}

impl HighPass {
    /// A filter that halves the amplitude at `cutoff`, for samples at `rate`. Both are in hertz.
    ///
    /// ```
    /// assert!(unmix::HighPass::new(200.0, 250.0).is_err());
    /// ```
    pub fn new(cutoff: f64, rate: f64) -> Result<Self> {
        let possible = rate > 0.0 && (1e-6..0.5).contains(&(cutoff / rate));
        if possible { Ok(Self { cutoff, rate }) } else { Err(Error::HighPass { cutoff, rate }) }
    }

    /// The cutoff frequency, in hertz.
    pub fn cutoff(&self) -> f64 {
        self.cutoff
    }

    /// The sampling rate, in hertz.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The bilinear transform of the analogue filter's two pairs of poles.
    fn sections(&self) -> [Section; 2] {
        let warped = (PI * self.cutoff / self.rate).tan();
        [1.0, 3.0].map(|pole| {
            let damping = 2.0 * (pole * PI / 8.0).cos() * warped;
            let gain = 1.0 / (1.0 + damping + warped * warped);
            Section {
                gain,
                feedback: [2.0 * (warped * warped - 1.0) * gain, 1.0 - 2.0 * damping * gain],
            }
        })
    }
}
