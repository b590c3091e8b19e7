//! An opened file: its channels, their timing, and the way to their samples.

mod channel;
mod selection;
mod timeline;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use unmix::Threads;

pub use channel::{Channel, Kind};
pub(crate) use channel::{is_trigger, plain_unit, volts};
pub use selection::Selection;
pub use timeline::Annotation;
pub(crate) use timeline::{Segment, Timeline};
pub use write::write_recording;
pub(crate) use write::{Description, Level};

use crate::binary::{Bytes, Column, Grid, Layout};
use crate::{Format, Problem, Result, edf, flac, npy, table, wav};

/// A file of signals. Channels are numbered by their place in [`channels`](Self::channels).
///
/// Opening reads the header and the annotations. The samples of EDF, BDF, WAV and NumPy files stay
/// on disk until a [`Selection`] is read.
///
/// ```
/// let table = "Fz,Cz\n1,2\n3,4\nThe end\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// assert!(recording.path().ends_with("rest.csv") && recording.has_names());
/// assert_eq!(recording.channels().len(), 2);
/// assert!(recording.notes()[0].contains("line 4"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recording {
    path: PathBuf,
    pub(crate) contents: Contents,
    pub(crate) threads: Threads,
}

/// What a format's reader finds.
pub(crate) struct Contents {
    /// The file itself, or the decoded samples of a format that has no fixed layout.
    pub bytes: Bytes,
    pub layout: Layout,
    pub channels: Vec<Channel>,
    pub has_names: bool,
    pub timeline: Timeline,
    pub notes: Vec<String>,
    pub original: Original,
}

/// What it takes to write the file again as it was.
pub(crate) enum Original {
    Edf(edf::Header),
    Wav(wav::Header),
    Flac,
    Npy,
    Table(Box<table::Table>),
}

impl Contents {
    /// For the formats whose channels are known by their numbers alone.
    pub fn unnamed(
        bytes: Bytes,
        grid: Grid,
        rate: Option<f64>,
        step: Option<f64>,
        original: Original,
    ) -> Self {
        let channel = |(c, &column): (usize, &Column)| Channel {
            rate,
            step,
            ..Channel::new(c.to_string(), column)
        };
        Self {
            bytes,
            layout: grid.layout,
            channels: grid.columns.iter().enumerate().map(channel).collect(),
            has_names: false,
            timeline: Timeline::default(),
            notes: Vec::new(),
            original,
        }
    }
}

impl Recording {
    /// Opens a file in any [`Format`], which its first bytes or else its extension tell.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("rest.txt");
    /// std::fs::write(&path, "1,5;2\n3;4,5\n")?;
    /// assert_eq!(unmix_io::Recording::open(&path)?.select(&[0])?.load()?.sum(), 4.5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_on(path, Threads::default())
    }

    /// As [`open`](Self::open), with the `threads` that will parse it, load it and write its results.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("rest.txt");
    /// std::fs::write(&path, "1 2 3")?;
    /// let one_thread = unmix::Threads::new(1.try_into().ok());
    /// assert_eq!(unmix_io::Recording::open_on(&path, one_thread)?.channels().len(), 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_on(path: impl AsRef<Path>, threads: Threads) -> Result<Self> {
        let path = path.as_ref();
        let opened = Bytes::open(path).and_then(|bytes| Self::parse(path, bytes, threads));
        opened.map_err(|problem| problem.in_file(path))
    }

    /// Reads `bytes` as [`open`](Self::open) would read a file called `name`.
    ///
    /// ```
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", "1,2".into())?;
    /// assert!(!recording.has_names() && recording.channels()[1].name == "1");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_bytes(name: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self> {
        let name = name.as_ref();
        Self::parse(name, Bytes::Memory(bytes), Threads::default())
            .map_err(|problem| problem.in_file(name))
    }

    fn parse(path: &Path, bytes: Bytes, threads: Threads) -> Result<Self, Problem> {
        if bytes.len() == 0 {
            return Err(Problem::at_byte(0, "the file is empty"));
        }
        let start = bytes.part(0, bytes.len().min(256), "its first bytes")?;
        let mut contents = match Format::of_input(path, &start) {
            Format::Edf | Format::Bdf => edf::read(bytes),
            Format::Wav => wav::read(bytes),
            Format::Flac => flac::read(&bytes),
            Format::Npy => npy::read(bytes),
            Format::Table => table::read(&bytes, &threads),
        }?;
        channel::make_names_unique(&mut contents.channels);
        Ok(Self { path: path.to_owned(), contents, threads })
    }

    /// Gives a NumPy file or a table its sampling rate in hertz, in place of any that a time column
    /// suggests. A file whose header states another rate is refused.
    ///
    /// ```
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", "1,2".into())?;
    /// assert_eq!(recording.with_rate(250.0)?.channels()[0].rate, Some(250.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_rate(mut self, rate: f64) -> Result<Self> {
        let refusal = |cause| Err(Problem::Unsupported(cause).in_file(&self.path));
        if !(rate.is_finite() && rate > 0.0) {
            return refusal(format!("{rate} Hz is not a sampling rate"));
        }
        let Some(&common) = self.at_common_rate().first() else { return Ok(self) };
        let common = self.channels()[common].clone();
        match common.rate {
            Some(stated) if stated != rate && self.format() != Format::Table => {
                return refusal(format!("the file states {stated} Hz, not {rate} Hz"));
            }
            Some(suggested) => self.contents.timeline.stretch(suggested / rate),
            None => {}
        }
        for channel in &mut self.contents.channels {
            let ratio = channel.column.per_record as f64 / common.column.per_record as f64;
            channel.rate = Some(rate * ratio);
        }
        Ok(self)
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The format that the file turned out to have.
    pub fn format(&self) -> Format {
        match &self.contents.original {
            Original::Edf(header) => header.format,
            Original::Wav(_) => Format::Wav,
            Original::Flac => Format::Flac,
            Original::Npy => Format::Npy,
            Original::Table(_) => Format::Table,
        }
    }

    /// Every channel or column, apart from EDF's annotation signals.
    pub fn channels(&self) -> &[Channel] {
        &self.contents.channels
    }

    /// Whether the file names its channels. If not, they are called `0`, `1` and so on.
    pub fn has_names(&self) -> bool {
        self.contents.has_names
    }

    /// The annotations of an EDF+ or BDF+ file, in the file's order.
    pub fn annotations(&self) -> &[Annotation] {
        &self.contents.timeline.annotations
    }

    /// What the user should know about liberties that the file takes.
    pub fn notes(&self) -> &[String] {
        &self.contents.notes
    }

    /// Every channel but a table's time and text columns: those that users count.
    ///
    /// ```
    /// let table = "time,Fz,Cz,marker\n0,1,2,0\n0.5,3,4,7\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!(recording.measured(), [1, 2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn measured(&self) -> Vec<usize> {
        self.of_kinds(&[Kind::Signal, Kind::Auxiliary, Kind::Trigger])
    }

    /// The [`measured`](Self::measured) channels at the most common rate. Of equally common rates,
    /// the highest wins.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!(recording.select(&recording.at_common_rate())?.names(), ["Fz", "Cz"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn at_common_rate(&self) -> Vec<usize> {
        self.keep_common_rate(self.measured())
    }

    /// The channels to separate unless the user says otherwise: those of [`Kind::Signal`] that
    /// are not `excluded`, at the rate most common among them.
    ///
    /// ```
    /// let table = "time,Fz,Cz,marker\n0,1,2,0\n0.5,3,4,7\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!((recording.signals(&[]), recording.signals(&[1])), (vec![1, 2], vec![2]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn signals(&self, excluded: &[usize]) -> Vec<usize> {
        let mut signals = self.of_kinds(&[Kind::Signal]);
        signals.retain(|channel| !excluded.contains(channel));
        self.keep_common_rate(signals)
    }

    /// The channel that each of `names` means.
    ///
    /// A name need not be exact if only one channel fits it: letter case, padding dots and a
    /// leading `EEG ` are then overlooked.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!(recording.find(&["EEG CZ..", "fz"])?, [2, 1]);
    /// assert!(recording.find(&["Pz"]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let index = channel::Index::new(self.channels());
        let find = |name: &str| {
            index.get(name).ok_or_else(|| {
                let known = self.channels().iter().map(|channel| channel.name.clone()).collect();
                Problem::UnknownChannel { name: name.to_owned(), known }.in_file(&self.path)
            })
        };
        names.iter().map(|name| find(name.as_ref())).collect()
    }

    /// The samples of `channels`, in that order. They must share a rate and hold only numbers.
    ///
    /// # Panics
    ///
    /// If one is not an index into [`channels`](Self::channels).
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// assert_eq!(recording.select(&[2, 1])?.load()?, ndarray::array![[2.0, 1.0], [4.0, 3.0]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn select(&self, channels: &[usize]) -> Result<Selection<'_>> {
        Selection::new(self, channels).map_err(|problem| problem.in_file(&self.path))
    }

    pub(crate) fn of_kinds(&self, kinds: &[Kind]) -> Vec<usize> {
        (0..self.channels().len()).filter(|&c| kinds.contains(&self.channels()[c].kind)).collect()
    }

    fn keep_common_rate(&self, channels: Vec<usize>) -> Vec<usize> {
        let mut by_rate = BTreeMap::<usize, Vec<usize>>::new();
        for c in channels {
            by_rate.entry(self.channels()[c].column.per_record).or_default().push(c);
        }
        by_rate.into_values().max_by_key(Vec::len).unwrap_or_default()
    }
}
