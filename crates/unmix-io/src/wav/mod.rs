//! WAV files, with their big-endian (RIFX) and 64-bit (RF64) forms.
//!
//! The audio crates read neither of those forms, nor at a position from several threads. Past its
//! short header, a WAV file is a plain array.

mod read;
mod write;

use std::ops::Range;

pub(crate) use read::read;
pub(crate) use write::{replace, write};

const PCM: u64 = 1;
const FLOAT: u64 = 3;
const A_LAW: u64 = 6;
const MU_LAW: u64 = 7;
const EXTENSIBLE: u64 = 0xfffe;

/// What must survive when a file is written again in another encoding.
pub(crate) struct Header {
    rate: u32,
    /// Which loudspeakers the channels are for.
    speakers: Option<u32>,
    /// Titles, time stamps, cue points and the like, each with its name and size.
    metadata: Vec<Range<u64>>,
}
