//! Bytes on disk or in memory, read at any position from any thread.
//!
//! Positioned reads keep resident memory small, and turn a file that shrinks while it is open into
//! an error. A memory map does neither.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use positioned_io::{Cursor, ReadAt};
use unmix::large_vec;

use crate::{Problem, limits};

pub(crate) enum Bytes {
    File { file: File, len: u64 },
    Memory(Vec<u8>),
}

impl Bytes {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok(Self::File { file, len: metadata.len() });
        }
        // A pipe has no positions, so it is held whole.
        let mut held = Vec::new();
        while (&file).take(1 << 24).read_to_end(&mut held)? > 0 {
            limits::TABLE.check(held.len() as u64)?;
        }
        Ok(Self::Memory(held))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File { len, .. } => *len,
            Self::Memory(bytes) => bytes.len() as u64,
        }
    }

    /// The `count` bytes from `start`, which hold `what`. Nothing is allocated unless they exist.
    pub fn part(&self, start: u64, count: u64, what: &str) -> Result<Vec<u8>, Problem> {
        if start.saturating_add(count) > self.len() {
            return Err(Problem::at_byte(self.len(), format!("the file ends inside {what}")));
        }
        let mut part = large_vec(0, count as usize);
        self.read_exact_at(start, &mut part)?;
        Ok(part)
    }

    pub fn copy_to(&self, output: &mut impl Write) -> io::Result<()> {
        io::copy(&mut io::BufReader::with_capacity(1 << 20, Cursor::new(self)), output).map(drop)
    }
}

impl ReadAt for Bytes {
    fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File { file, .. } => file.read_at(position, buffer),
            Self::Memory(bytes) => bytes.read_at(position, buffer),
        }
    }
}
