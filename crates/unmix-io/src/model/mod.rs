//! A fitted separation, with what it takes to apply it to another recording.

mod file;
mod matching;
mod numbers;
mod verdicts;

use std::fs::File;
use std::path::Path;

use serde::{Deserialize, Serialize};
use unmix::{AnyUnmixing, Fit, Method, PostNonlinearFit};

pub use matching::Matched;
pub use verdicts::{ComponentVerdict, Verdicts};

use crate::{Destination, Problem, Result, Selection, Staged, limits};

/// What `model.json` holds. Every number is read back exactly as it was saved.
///
/// ```
/// use ndarray::array;
/// use unmix::Unmixing;
/// use unmix_io::{Destination, Model};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("model.json");
/// let unmixing = Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
/// let model = Model::new(unmixing);
/// model.write(&Destination::new(&path, false, &[])?)?.commit()?;
/// assert_eq!(Model::open(&path)?, model);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The separation itself.
    pub unmixing: AnyUnmixing,
    /// What described the sources in a linear fit. The matrices apply in the same way for each.
    pub method: Method,
    /// One for each column of the components, unless the fitted samples had no names.
    pub channels: Option<Vec<FittedChannel>>,
    /// The fitted recording's samples per second, where known.
    pub rate: Option<f64>,
    /// How the fit went, where known.
    pub fit: Option<FitSummary>,
    /// How far each component can be trusted, where that was judged.
    pub trust: Option<Verdicts>,
}

/// A channel that a model was fitted on.
///
/// ```
/// # use ndarray::array;
/// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
/// let table = "Cz,Fz\nmV,mV\n1,2\n3,4\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// let model = unmix_io::Model::new(unmixing).fitted_to(&recording.select(&[1])?);
/// let channel = &model.channels.unwrap()[0];
/// assert_eq!((&*channel.name, &*channel.unit, channel.position), ("Fz", "mV", 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedChannel {
    /// The name by which it is found in other recordings.
    pub name: String,
    /// The unit that the matrices expect, or nothing.
    #[serde(default)]
    pub unit: String,
    /// Its place among the fitted recording's [`measured`](crate::Recording::measured) channels,
    /// counted from 0.
    pub position: usize,
}

/// The parts of a [`Fit`] that are saved.
///
/// ```
/// # let recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// let fit = unmix::Ica::new().fit(&recording)?;
/// let summary = unmix_io::FitSummary::from(&fit);
/// assert!(summary.converged && summary.rank == Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FitSummary {
    /// Whether the search came to rest.
    pub converged: bool,
    /// The steps of descent that were taken.
    pub iterations: usize,
    /// The samples' numerical rank, where it was found.
    pub rank: Option<usize>,
    /// Each component's share of the channels' total variance.
    pub variance_explained: Vec<f64>,
}

impl From<&Fit> for FitSummary {
    fn from(fit: &Fit) -> Self {
        let (converged, iterations, rank) = (fit.converged, fit.iterations, fit.rank);
        Self { converged, iterations, rank, variance_explained: fit.variance_explained.to_vec() }
    }
}

impl From<&PostNonlinearFit> for FitSummary {
    fn from(fit: &PostNonlinearFit) -> Self {
        let variance_explained = fit.variance_explained.to_vec();
        let rank = Some(variance_explained.len());
        Self { converged: fit.converged, iterations: fit.iterations, rank, variance_explained }
    }
}

impl Model {
    /// A model of a bare array. Set the other fields where they are known.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
    /// let model = unmix_io::Model::new(unmixing);
    /// assert_eq!((model.method_name(), model.names()), ("ica", None));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(unmixing: impl Into<AnyUnmixing>) -> Self {
        let unmixing = unmixing.into();
        let rate = match &unmixing {
            AnyUnmixing::Linear(it) => it.high_pass().map(|filter| filter.rate()),
            AnyUnmixing::PostNonlinear(_) => None,
            AnyUnmixing::Convolutive(it) => Some(it.rate()),
        };
        Self { unmixing, method: Method::Density, channels: None, rate, fit: None, trust: None }
    }

    /// The model of a linear fit to `signals`.
    ///
    /// ```
    /// # let samples = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
    /// # let rows = samples.outer_iter().map(|row| format!("{},{}\n", row[0], row[1]));
    /// # let table = String::from("Fz,Cz\n") + &rows.collect::<String>();
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// let signals = recording.select(&recording.signals(&[]))?;
    /// let model = unmix_io::Model::of(&unmix::Ica::new().fit(&signals)?, &signals);
    /// assert!(model.names() == Some(signals.names()) && model.fit.is_some());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn of(fit: &Fit, signals: &Selection<'_>) -> Self {
        let model = Self::new(fit.unmixing.clone()).fitted_to(signals);
        Self { method: fit.method, fit: Some(fit.into()), ..model }
    }

    /// Takes the channels and the rate from `signals`.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
    /// let table = "Cz,Fz\nmV,mV\n1,2\n3,4\n";
    /// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
    /// let model = unmix_io::Model::new(unmixing).fitted_to(&recording.select(&[1])?);
    /// assert_eq!(model.volts(), [Some(1e-3)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn fitted_to(self, signals: &Selection<'_>) -> Self {
        let recording = signals.recording();
        let measured = recording.measured();
        let channels = signals.channels().zip(signals.indices()).map(|(channel, index)| {
            let position = measured.partition_point(|it| it < index);
            FittedChannel { name: channel.name.clone(), unit: channel.unit.clone(), position }
        });
        // Numbers serve as names only where they tell which channels were chosen.
        let has_names = recording.has_names() || signals.indices() != recording.signals(&[]);
        Self { channels: has_names.then(|| channels.collect()), rate: signals.rate(), ..self }
    }

    /// Names the channels, which are in the order of the matrices and have no stated unit.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
    /// let model = unmix_io::Model::new(unmixing).with_names(vec!["Fz".into()]);
    /// assert_eq!(model.names().unwrap(), ["Fz"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_names(self, names: Vec<String>) -> Self {
        let channel = |(position, name)| FittedChannel { name, unit: String::new(), position };
        Self { channels: Some(names.into_iter().enumerate().map(channel).collect()), ..self }
    }

    /// The channels' names, if they have any.
    pub fn names(&self) -> Option<Vec<String>> {
        Some(self.channels.as_ref()?.iter().map(|channel| channel.name.clone()).collect())
    }

    /// Reads a model file. A damaged one is refused, and so is one that needs a later release.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.json");
    /// std::fs::write(&path, r#"{"format": "unmix-model", "version": 2}"#)?;
    /// let problem = unmix_io::Model::open(&path).unwrap_err().problem;
    /// assert!(matches!(problem, unmix_io::Problem::NewerModel(_)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let file = File::open(path)?;
            limits::MODEL.check(file.metadata()?.len())?;
            file::decode(file)
        };
        read().map_err(|problem: Problem| problem.in_file(path))
    }

    /// Reads `bytes` as [`open`](Self::open) would read a file called `name`.
    ///
    /// ```
    /// let json = br#"{"format": "unmix-model", "version": 1, "method": "ica", "channels": null,
    ///                 "high_pass": null, "mean": [3], "components": [[0.1]], "mixing": [[10]]}"#;
    /// assert_eq!(unmix_io::Model::from_bytes("model.json", json)?.unmixing.size(), (1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        file::decode(bytes).map_err(|problem| problem.in_file(name.as_ref()))
    }

    /// Writes the model file. A model that could not be read back is refused.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let unmixing = unmix::Unmixing::from_parts(array![[0.1]], array![[10.0]], array![3.0], None)?;
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("model.json");
    /// let destination = unmix_io::Destination::new(&path, false, &[])?;
    /// unmix_io::Model::new(unmixing).write(&destination)?.commit()?;
    /// assert!(std::fs::read_to_string(&path)?.contains(r#""format": "unmix-model""#));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write(&self, destination: &Destination) -> Result<Staged> {
        let text = file::encode(self).map_err(|problem| problem.in_file(destination.path()))?;
        destination.write(text.as_bytes())
    }
}
