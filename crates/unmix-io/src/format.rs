//! The kinds of file, and how each is recognised.

use std::path::Path;

use crate::{Problem, Result};

/// A kind of file that holds a recording.
///
/// ```
/// let recording = unmix_io::Recording::from_bytes("rest", "1 2".into())?;
/// assert_eq!(recording.format(), unmix_io::Format::Table);
/// assert_eq!(recording.format().extension(), "csv");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// EDF and EDF+, with 16-bit samples.
    Edf,
    /// BDF and BDF+, with 24-bit samples.
    Bdf,
    /// WAV, RIFX and RF64.
    Wav,
    /// FLAC, which is read but not written.
    Flac,
    /// NumPy's `.npy`.
    Npy,
    /// CSV and other tables of text.
    Table,
}

/// Each format's usual extension comes first.
const EXTENSIONS: [(&str, Format); 12] = [
    ("edf", Format::Edf),
    ("rec", Format::Edf),
    ("bdf", Format::Bdf),
    ("wav", Format::Wav),
    ("wave", Format::Wav),
    ("flac", Format::Flac),
    ("npy", Format::Npy),
    ("csv", Format::Table),
    ("tsv", Format::Table),
    ("txt", Format::Table),
    ("dat", Format::Table),
    ("asc", Format::Table),
];

impl Format {
    /// The format in which `path` will be written, which its extension chooses.
    ///
    /// ```
    /// use unmix_io::Format;
    ///
    /// assert_eq!(Format::of_output("clean.EDF".as_ref())?, Format::Edf);
    /// assert!(Format::of_output("clean.flac".as_ref()).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of_output(path: &Path) -> Result<Self> {
        Self::named_by(path).filter(|&format| format != Self::Flac).ok_or_else(|| {
            let known = ".edf, .bdf, .wav, .npy, .csv, .tsv, .txt or .dat";
            Problem::Unsupported(format!("an output's name must end in {known}")).in_file(path)
        })
    }

    /// The format's usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        let usual = EXTENSIONS.iter().find(|(_, format)| *format == self);
        usual.expect("every format has an extension").0
    }

    /// A file's first bytes outrank its name. A file that neither identifies is tried as a table.
    pub(crate) fn of_input(path: &Path, start: &[u8]) -> Self {
        let named = Self::named_by(path);
        // A table may start with a zero and blanks too, but EDF's header has no line ends.
        let is_edf = start.starts_with(b"0       ") && start.get(170) == Some(&b'.');
        match start {
            [0xff, b'B', b'I', b'O', ..] => Self::Bdf,
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Self::Npy,
            [b'f', b'L', b'a', b'C', ..] => Self::Flac,
            _ if start.get(8..12) == Some(b"WAVE") && start[0] == b'R' => Self::Wav,
            _ if is_edf && named != Some(Self::Table) && !start.contains(&b'\n') => Self::Edf,
            _ => named.unwrap_or(Self::Table),
        }
    }

    fn named_by(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let known = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        known.map(|&(_, format)| format)
    }
}
