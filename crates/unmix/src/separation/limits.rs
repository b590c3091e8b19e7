//! What the models beyond one matrix refuse before they start.

use crate::{Error, Result, Samples};

pub(super) fn check_channels(samples: &dyn Samples, most: usize) -> Result<()> {
    match samples.size() {
        (_, channels) if (2..=most).contains(&channels) => Ok(()),
        (rows, channels) => Err(Error::Channels { rows, channels, most }),
    }
}
