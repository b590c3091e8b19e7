//! Recordings and model files for Unmix.
//!
//! A [`Recording`] is an EDF, BDF, WAV, FLAC, NumPy or table file. Choosing some of its channels
//! gives a [`Selection`], which is a [`unmix::Samples`] that reads from disk as it is asked. Results
//! go to a [`Destination`], which never holds a half-written file.
//!
//! ```
//! use ndarray::array;
//! use unmix_io::{Destination, Recording};
//!
//! # let folder = tempfile::tempdir()?;
//! # let (input, output) = (folder.path().join("in.csv"), folder.path().join("out.npy"));
//! std::fs::write(&input, "time (s);Fz;Cz\n0,0;1,5;-2\n0,5;2,5;4\n")?;
//! let recording = Recording::open(&input)?;
//! let signals = recording.select(&recording.at_common_rate())?;
//! assert_eq!(signals.names(), ["Fz", "Cz"]);
//! assert_eq!(signals.rate(), Some(2.0));
//!
//! let doubled = signals.load()? * 2.0;
//! assert_eq!(doubled, array![[3.0, -4.0], [5.0, 8.0]]);
//! let destination = Destination::new(&output, false, &[&input])?;
//! signals.write_replaced(&doubled, &destination)?.commit()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod blocks;
mod destination;
mod edf;
mod error;
mod flac;
mod format;
mod limits;
mod model;
mod npy;
mod recording;
mod table;
mod wav;

pub use destination::{Destination, Staged};
pub use error::{Error, Problem, Result};
pub use format::Format;
pub use model::{ComponentVerdict, FitSummary, FittedChannel, Matched, Model, Verdicts};
pub use recording::{Annotation, Channel, Kind, Recording, Selection, write_recording};
pub use table::write_matrix;
