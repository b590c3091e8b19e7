//! Why a separation cannot be done.

use std::fmt;

use crate::notice::{ChannelNames, Notice};

/// The result of a separation, or of applying one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a separation cannot be done. Rows, channels and components count from 0.
///
/// ```
/// let error = unmix::Ica::new().fit(&ndarray::Array2::<f64>::ones((100, 2))).unwrap_err();
/// assert!(matches!(error, unmix::Error::Flat));
/// ```
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Error {
    /// The `value` at this `row` and `channel` is NaN or infinite.
    NotFinite { row: usize, channel: usize, value: f64 },
    /// Fewer than two `rows` are left to fit, or there are no `channels`.
    TooSmall { rows: usize, channels: usize },
    /// There are no more `rows` than `channels`, so the axes are probably swapped.
    Swapped { rows: usize, channels: usize },
    /// No channel varies by more than its rounding.
    Flat,
    /// More components were `asked` for than are `possible`, or none.
    Components { asked: usize, possible: usize },
    /// The data would give more `components` than the `limit`.
    TooManyComponents { components: usize, limit: usize },
    /// An array, named by `what`, has the shape `found` where `expected` is needed.
    Shape { what: &'static str, found: (usize, usize), expected: (usize, usize) },
    /// A matrix, named by `what`, holds NaN or infinity.
    MatrixNotFinite { what: &'static str },
    /// The start's rows do not span the space of the components.
    SingularStart,
    /// The recording does not vary in every component of the model that is judged on it.
    NotTheRecording,
    /// There is no such `component` among `count`.
    NoSuchComponent { component: usize, count: usize },
    /// No filter has this `cutoff` at this sampling `rate`.
    HighPass { cutoff: f64, rate: f64 },
    /// The method takes 2 to `most` channels, and not this many `channels` of `rows` samples.
    Channels { rows: usize, channels: usize, most: usize },
    /// The method `needed` more `rows`.
    TooShort { rows: usize, needed: usize },
    /// This sampling `rate` is not a positive number.
    Rate { rate: f64 },
    /// Filters that were `fitted` at one sampling rate do not apply at the rate that was `found`.
    OtherRate { found: f64, fitted: f64 },
    /// Matrices for each frequency, named by `what`, have the shape `found` and not `expected`.
    FilterShape {
        what: &'static str,
        found: (usize, usize, usize),
        expected: (usize, usize, usize),
    },
    /// A channel adds nothing to the others, so no curve can be learned: for this cause, if known.
    Redundant(Option<Notice>),
    /// These are not the knots and slopes of an increasing curve.
    NotACurve,
    /// Curves were put before a separation that has a filter.
    FilterBehindCurves,
    /// An eigenvalue decomposition did not converge.
    Decomposition,
    /// The progress callback asked to stop.
    Cancelled,
    /// A [`Samples`](crate::Samples) source failed to deliver.
    Read(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The message, with these names in place of channel numbers.
    ///
    /// ```
    /// let error = unmix::Error::NotFinite { row: 7, channel: 1, value: f64::NAN };
    /// assert_eq!(error.to_string(), "row 7, channel 1: the value is NaN");
    /// let names = ["Fz".into(), "Cz".into()];
    /// assert_eq!(error.describe(&names), r#"row 7, channel "Cz": the value is NaN"#);
    /// ```
    pub fn describe(&self, channels: &[String]) -> String {
        let names = ChannelNames(channels);
        match *self {
            Self::NotFinite { row, channel, value } => {
                let value = if value.is_nan() { "NaN" } else { "infinity" };
                format!("row {row}, {}: the value is {value}", names.list(&[channel]))
            }
            Self::TooSmall { rows, channels } => format!(
                "there are {rows} sample(s) of {channels} channel(s) to fit, \
                 and separation needs at least 2 samples and 1 channel"
            ),
            Self::Swapped { rows, channels } => format!(
                "there are {rows} samples of {channels} channels, so the recording is too short or its axes \
                 are swapped: pass (samples, channels), or ask for fewer components than samples"
            ),
            Self::Flat => "every channel is flat, so there is nothing to separate".to_owned(),
            Self::Components { asked, possible } => {
                format!("{asked} components were asked for, but this data allows 1 to {possible}")
            }
            Self::TooManyComponents { components, limit } => {
                format!("{components} components are past the limit of {limit}: ask for fewer")
            }
            Self::Shape { what, found, expected } => {
                format!("the shape of {what} is {found:?}, where {expected:?} is needed")
            }
            Self::MatrixNotFinite { what } => format!("there is NaN or infinity in {what}"),
            Self::SingularStart => {
                "the rows of the start give linearly dependent signals".to_owned()
            }
            Self::NotTheRecording => "the recording does not vary in every component of the \
                                      model: is it the one that was fitted?"
                .to_owned(),
            Self::NoSuchComponent { component, count } => {
                format!("there is no component {component}: the {count} components count from 0")
            }
            Self::HighPass { cutoff, rate } => format!(
                "a high-pass at {cutoff} Hz is not possible at a rate of {rate} Hz: \
                 it must lie between a millionth and a half of the rate"
            ),
            Self::Channels { rows, channels, most } => format!(
                "there are {rows} samples of {channels} channel(s), \
                 and this method takes 2 to {most} channels"
            ),
            Self::TooShort { rows, needed } => {
                format!("there are {rows} sample(s) to fit, and this method needs {needed}")
            }
            Self::Rate { rate } => format!("the sampling rate must be above 0 Hz, not {rate}"),
            Self::OtherRate { found, fitted } => format!(
                "its filters are for {fitted} Hz, and the recording is at {found} Hz: resample it"
            ),
            Self::FilterShape { what, found, expected } => {
                format!("the shape of {what} is {found:?}, where {expected:?} is needed")
            }
            Self::Redundant(ref cause) => {
                let cause = match cause {
                    Some(Notice::FlatChannels { channels }) => {
                        format!("there is no signal in {}", names.list(channels))
                    }
                    Some(duplicate @ Notice::DuplicateChannel { .. }) => {
                        duplicate.describe(channels)
                    }
                    _ => "one channel is a mixture of the others".to_owned(),
                };
                format!("{cause}, so its distortion cannot be learned: use fewer channels")
            }
            Self::NotACurve => "a curve needs two or more increasing knots, \
                                with a finite and positive slope at each"
                .to_owned(),
            Self::FilterBehindCurves => "a model with curves cannot have a filter".to_owned(),
            Self::Decomposition => "an eigenvalue decomposition did not converge".to_owned(),
            Self::Cancelled => "cancelled".to_owned(),
            Self::Read(ref cause) => cause.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(&[]))
    }
}

impl std::error::Error for Error {}
