//! What the models beyond one matrix refuse before they start.

use crate::{Error, Result, Samples};

pub(super) fn check_channels(samples: &dyn Samples, most: usize) -> Result<()> {
    match samples.size() {
        (_, channels) if (2..=most).contains(&channels) => Ok(()),
        (rows, channels) => Err(Error::Channels { rows, channels, most }),
    }
}

pub(super) fn check_rows(rows: usize, needed: usize) -> Result<()> {
    if rows < needed { Err(Error::TooShort { rows, needed }) } else { Ok(()) }
}
