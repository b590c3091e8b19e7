//! The sizes past which a file is refused. `docs/files.md` states them for users.

use crate::Problem;

pub(crate) struct Limit {
    what: &'static str,
    most: u64,
}

pub(crate) const CHANNELS: Limit = Limit { what: "channels (columns)", most: 100_000 };
pub(crate) const EDF_SIGNALS: Limit = Limit { what: "EDF signals", most: 9_999 };
pub(crate) const EDF_RECORDS: Limit = Limit { what: "EDF data records", most: 99_999_999 };
pub(crate) const NPY_HEADER: Limit = Limit { what: "bytes of header", most: 65_535 };
pub(crate) const WAV_CHANNELS: Limit = Limit { what: "WAV channels", most: 1_024 };
pub(crate) const WAV_CHUNKS: Limit = Limit { what: "WAV chunks", most: 10_000 };

// These are held in memory, unlike the formats that are read a block at a time.
pub(crate) const TABLE: Limit = Limit { what: "bytes of text", most: 4_000_000_000 };
pub(crate) const FLAC: Limit = Limit { what: "bytes of decoded audio", most: 8_000_000_000 };
pub(crate) const MODEL: Limit = Limit { what: "bytes of model", most: 2_000_000_000 };
pub(crate) const ANNOTATIONS: Limit = Limit { what: "annotations", most: 10_000_000 };

impl Limit {
    pub fn check(&self, found: u64) -> Result<(), Problem> {
        if found > self.most {
            return Err(Problem::TooLarge { what: self.what, found, limit: self.most });
        }
        Ok(())
    }
}
