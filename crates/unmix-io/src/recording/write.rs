//! The three kinds of output: new samples, samples derived from a recording, and a recording with
//! some channels replaced.

use std::fs::File;
use std::path::Path;

use ndarray::{Array2, ArrayViewMut2, s};
use unmix::{Samples, Threads};

use super::{Channel, Kind, Original, Selection};
use crate::{Destination, Format, Problem, Result, Staged, edf, npy, table, wav};

/// Everything about a new file but its samples.
pub(crate) struct Description<'a> {
    pub path: &'a Path,
    pub names: Option<Vec<String>>,
    pub units: Vec<String>,
    pub rate: Option<f64>,
    pub level: Level,
    /// The channels whose timing and annotations the new file shares.
    pub origin: Option<&'a Selection<'a>>,
    pub threads: &'a Threads,
}

/// What the size of the samples means, which matters to audio files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    /// They are sound on its own scale, which must be kept.
    Audio,
    /// They may be scaled to fit.
    Arbitrary,
}

impl Description<'_> {
    pub fn name(&self, channel: usize) -> String {
        self.names.as_ref().map_or_else(|| channel.to_string(), |names| names[channel].clone())
    }

    fn write(
        &self,
        file: &mut File,
        format: Format,
        samples: &dyn Samples,
    ) -> Result<Vec<String>, Problem> {
        if samples.size().0 == 0 || samples.size().1 == 0 {
            return Err(Problem::NoSignals);
        }
        check_channels(samples, self.units.len())?;
        let mut notes = match format {
            Format::Edf | Format::Bdf => return edf::write(file, format, self, samples),
            Format::Wav | Format::Flac => wav::write(file, self, samples)?,
            Format::Npy => npy::write(file, samples, self.threads).map(|()| Vec::new())?,
            Format::Table => table::write(file, self, samples).map(|()| Vec::new())?,
        };
        if self.origin.is_some_and(|origin| !origin.recording().annotations().is_empty()) {
            notes.push("only EDF and BDF files hold annotations, so they are left out".into());
        }
        Ok(notes)
    }
}

/// Writes `samples` in the format that the destination's extension chooses.
///
/// `names` has one for each channel, and all channels are in `unit`.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("made.csv");
/// let destination = unmix_io::Destination::new(&path, false, &[])?;
/// let (samples, names) = (ndarray::array![[1.5], [-2.0]], ["Fz".into()]);
/// unmix_io::write_recording(&samples, &names, "uV", Some(2.0), &destination)?.commit()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "time (s),Fz\n0.0,1.5\n0.5,-2.0\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_recording(
    samples: &dyn Samples,
    names: &[String],
    unit: &str,
    rate: Option<f64>,
    destination: &Destination,
) -> Result<Staged> {
    let path = destination.path();
    let format = Format::of_output(path)?;
    let (names, units) = (Some(names.to_vec()), vec![unit.to_owned(); names.len()]);
    let (level, threads) = (Level::Arbitrary, &Threads::default());
    let description = Description { path, names, units, rate, level, origin: None, threads };
    destination.stage(|file| description.write(file, format, samples))
}

impl Selection<'_> {
    /// Refuses at once an output that the other methods could not write for want of a format or
    /// a rate.
    ///
    /// ```
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", "1,2".into())?;
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("sources.wav");
    /// let destination = unmix_io::Destination::new(&path, false, &[])?;
    /// let problem = recording.select(&[0])?.check_output(&destination).unwrap_err().problem;
    /// assert!(matches!(problem, unmix_io::Problem::NeedsRate));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_output(&self, destination: &Destination) -> Result<Format> {
        let format = Format::of_output(destination.path())?;
        if self.rate().is_none() && !matches!(format, Format::Npy | Format::Table) {
            return Err(Problem::NeedsRate.in_file(self.recording().path()));
        }
        Ok(format)
    }

    /// Writes signals that were computed from these channels, row for row, such as their sources.
    ///
    /// The file has the recording's rate, and its start, gaps and annotations where the format can
    /// hold them.
    ///
    /// # Panics
    ///
    /// If `samples` has another number of rows than the selection.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("sources.csv");
    /// let destination = unmix_io::Destination::new(&path, false, &[])?;
    /// let (sources, names) = (ndarray::array![[7.0], [8.0]], ["IC0".into()]);
    /// recording.select(&[1, 2])?.write_derived(&sources, &names, &destination)?.commit()?;
    /// assert_eq!(std::fs::read_to_string(&path)?, "time,IC0\n0.0,7.0\n0.5,8.0\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_derived(
        &self,
        samples: &dyn Samples,
        names: &[String],
        destination: &Destination,
    ) -> Result<Staged> {
        assert_eq!(samples.size().0, self.size().0, "derived samples must keep their rows");
        let format = self.check_output(destination)?;
        let description = Description {
            names: Some(names.to_vec()),
            units: vec![String::new(); names.len()],
            level: Level::Arbitrary,
            ..self.description(destination.path())
        };
        destination.stage(|file| description.write(file, format, samples))
    }

    /// Writes the whole recording, with `samples` in place of these channels.
    ///
    /// In the recording's own format everything else stays as it is, and so does every sample
    /// whose value is the same. No value is clipped: the range or the encoding widens instead.
    /// Another format gets the channels at this rate, and the notes name any others.
    ///
    /// # Panics
    ///
    /// If `samples` has another size than the selection.
    ///
    /// ```
    /// let table = "time,Fz,Cz\n0,1,2\n0.5,3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("clean.csv");
    /// let destination = unmix_io::Destination::new(&path, false, &[])?;
    /// recording.select(&[2])?.write_replaced(&ndarray::array![[2.0], [9.5]], &destination)?.commit()?;
    /// assert_eq!(std::fs::read_to_string(&path)?, "time,Fz,Cz\n0,1,2\n0.5,3,9.5\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_replaced(
        &self,
        samples: &dyn Samples,
        destination: &Destination,
    ) -> Result<Staged> {
        assert_eq!(samples.size(), self.size(), "replacements must have the same size");
        let (recording, path) = (self.recording(), destination.path());
        let format = self.check_output(destination)?;
        let whole = Replaced::new(self, samples)?;
        let description = whole.all.description(path);
        destination.stage(|file| match (&recording.contents.original, format) {
            (Original::Edf(header), _) if header.format == format => {
                edf::replace(file, header, self, samples)
            }
            (Original::Wav(header), Format::Wav) => {
                wav::replace(file, header, self, samples, &whole)
            }
            (Original::Npy, Format::Npy) => npy::replace(file, self, samples, &whole),
            (Original::Table(table), Format::Table) if table.suits(recording.path(), path) => {
                table::replace(file, table, self, samples).map(|()| Vec::new())
            }
            _ => {
                let mut notes = description.write(file, format, &whole)?;
                let lost = whole.all.others().into_iter().filter(|it| it.kind != Kind::Time);
                notes.extend(lost.map(|it| {
                    format!("channel {:?} fits only the input's format, so it is left out", it.name)
                }));
                Ok(notes)
            }
        })
    }

    fn description<'a>(&'a self, path: &'a Path) -> Description<'a> {
        let is_audio = matches!(self.recording().format(), Format::Wav | Format::Flac);
        Description {
            path,
            names: self.recording().has_names().then(|| self.names()),
            units: self.channels().map(|channel| channel.unit.clone()).collect(),
            rate: self.rate(),
            level: if is_audio { Level::Audio } else { Level::Arbitrary },
            origin: Some(self),
            threads: self.threads(),
        }
    }
}

fn check_channels(samples: &dyn Samples, expected: usize) -> Result<(), Problem> {
    let found = samples.size().1;
    if found == expected { Ok(()) } else { Err(Problem::ChannelCount { found, expected }) }
}

/// Every channel at a selection's rate, with new values for the selected ones.
struct Replaced<'a> {
    all: Selection<'a>,
    /// The column of `all` that each column of `replacements` goes to.
    targets: Vec<usize>,
    replacements: &'a dyn Samples,
}

impl<'a> Replaced<'a> {
    fn new(selection: &Selection<'a>, replacements: &'a dyn Samples) -> Result<Self> {
        let recording = selection.recording();
        let fits = |it: &Channel| {
            it.column.per_record == selection.grid.per_record()
                && it.flaw.is_none()
                && it.kind != Kind::Time
        };
        let channels = recording.channels().iter().enumerate();
        let mut all: Vec<usize> = channels.filter(|(_, it)| fits(it)).map(|(c, _)| c).collect();
        all.extend(selection.indices());
        all.sort_unstable();
        all.dedup();
        let targets =
            selection.indices().iter().map(|c| all.partition_point(|it| it < c)).collect();
        Ok(Self { all: recording.select(&all)?, targets, replacements })
    }
}

impl Samples for Replaced<'_> {
    fn size(&self) -> (usize, usize) {
        self.all.size()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
        let mut new = Array2::zeros((block.nrows(), self.targets.len()));
        self.replacements.read(first, new.view_mut())?;
        self.all.read(first, block.view_mut())?;
        for (&target, values) in self.targets.iter().zip(new.columns()) {
            block.slice_mut(s![.., target]).assign(&values);
        }
        Ok(())
    }

    fn step(&self, channel: usize) -> Option<f64> {
        self.all.step(channel)
    }
}
