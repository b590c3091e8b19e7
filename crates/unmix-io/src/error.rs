//! Why a file cannot be read or written.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`Problem`], and the file that has it.
///
/// ```
/// let error = unmix_io::Recording::from_bytes("rest.edf", Vec::new()).err().unwrap();
/// assert_eq!(error.to_string(), "rest.edf, byte 0: the file is empty");
/// ```
#[derive(Debug, thiserror::Error)]
pub struct Error {
    /// The file that was being read or written.
    pub path: PathBuf,
    /// What went wrong.
    pub problem: Problem,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, problem) = (self.path.display(), &self.problem);
        match problem {
            // The fault lies with whatever fed the writer, which names its own file.
            Problem::Samples(_) => write!(f, "{problem}"),
            Problem::Malformed { .. } | Problem::NotANumber { .. } => {
                write!(f, "{path}, {problem}")
            }
            _ => write!(f, "{path}: {problem}"),
        }
    }
}

/// What is wrong with a file, or with what was asked of it.
///
/// ```
/// let table = "Fz,Cz\n1,2\nn/a,4\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// let problem = recording.select(&[0]).err().unwrap().problem;
/// assert!(matches!(problem, unmix_io::Problem::NotANumber { line: 3, .. }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused.
    #[error(transparent)]
    Io(#[from] std::io::Error),

    /// The file is cut short, or breaks its format's rules.
    #[error("{place}: {cause}")]
    Malformed {
        /// Where in the file, such as `line 12` or `byte 236`.
        place: String,
        /// What was found there.
        cause: String,
    },

    /// A table's cell holds something else than a finite number.
    #[error("line {line}, column {column:?}: {text:?} is not a number")]
    NotANumber {
        /// The line, counted from 1.
        line: usize,
        /// The column's name.
        column: String,
        /// What the cell holds.
        text: String,
    },

    /// The file is sound, but of a kind that cannot be read or written.
    #[error("{0}")]
    Unsupported(String),

    /// The file is past a stated limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// How many there are.
        found: u64,
        /// How many there may be.
        limit: u64,
    },

    /// There is no channel to work on.
    #[error("there are no signals to work on")]
    NoSignals,

    /// No channel has this name.
    #[error("there is no channel {name:?}; the channels are {}", abridged(.known))]
    UnknownChannel {
        /// The name that was asked for.
        name: String,
        /// The names that the file has.
        known: Vec<String>,
    },

    /// Channels that must share their rows are sampled at different rates.
    #[error("channels {0:?} and {1:?} are sampled at different rates")]
    MixedRates(String, String),

    /// The number of channels is not the one that is needed.
    #[error("there are {found} channels where {expected} are needed")]
    ChannelCount {
        /// How many there are.
        found: usize,
        /// How many are needed.
        expected: usize,
    },

    /// The job needs a sampling rate, and the recording holds none.
    #[error("the sampling rate is needed, and the recording holds none")]
    NeedsRate,

    /// The output file is there already.
    #[error("the file exists")]
    Exists,

    /// The output file is one of the inputs.
    #[error("the output would replace an input")]
    WouldReplaceInput,

    /// A model file is not one, or not whole.
    #[error("not a usable Unmix model: {0}")]
    DamagedModel(String),

    /// A model file needs a later release.
    #[error("the model needs a newer release of Unmix: {0}")]
    NewerModel(String),

    /// The samples that were to be written could not be had.
    #[error(transparent)]
    Samples(#[from] unmix::Error),
}

impl Problem {
    pub(crate) fn malformed(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Malformed { place: place.into(), cause: cause.into() }
    }

    pub(crate) fn at_byte(byte: u64, cause: impl Into<String>) -> Self {
        Self::malformed(format!("byte {byte}"), cause)
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }
}

pub(crate) fn abridged(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("{name:?}")).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
