//! What a user should know about a fit that succeeded.

use std::fmt;

use ndarray::ArrayRef2;

/// Two sources whose dependence is above this are still mixed.
const MIXED: f64 = 0.1;

/// Something that a fit found in its data, or did about it. Rows and channels count from 0.
///
/// ```
/// let mut recording = unmix::Comparison::default().law(0.5)?.sample(2000, 0);
/// recording.push_column(ndarray::Array1::zeros(2000).view())?;
/// let notices = unmix::Ica::new().fit(&recording)?.notices;
/// assert!(notices.contains(&unmix::Notice::FlatChannels { channels: vec![2] }));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Notice {
    /// These `channels` do not vary, and have no weight in any component.
    FlatChannels { channels: Vec<usize> },
    /// A `channel` repeats the `original`, up to a gain and an offset.
    DuplicateChannel { channel: usize, original: usize },
    /// The data's `rank` is below its number of `channels`.
    LowRank { rank: usize, channels: usize },
    /// In this many `rows` no channel changes, as in padding or digital silence. They were left out.
    FrozenRows { rows: usize },
    /// In this many `rows` one of these `channels` clips or drops out. They were left out.
    StuckChannels { channels: Vec<usize>, rows: usize },
    /// These `rows` hold enormous values that belong to no source. They were left out.
    Glitches { rows: Vec<usize> },
    /// There are no more `rows` than `channels`, so the axes may be swapped.
    MaybeSwapped { rows: usize, channels: usize },
    /// So few `rows` cannot determine this many `components`.
    FewSamples { rows: usize, components: usize },
    /// No component can be told from a Gaussian, so any rotation of them is as good.
    Gaussian,
    /// These `channels` share no sound with the rest, and have no weight in any source.
    StrayChannels { channels: Vec<usize> },
    /// Once they are corrected, the `channels` hold only this many `sources`.
    FewerSources { sources: usize, channels: usize },
    /// The channels hold delayed copies of the sources, which curves and a matrix cannot separate.
    Delayed,
    /// These `components`, of this many in `all`, still depend on another.
    StillMixed { components: Vec<usize>, all: usize },
    /// The search stopped at its limit of `iterations`.
    NotConverged { iterations: usize },
}

impl Notice {
    /// Names the components that are still mixed, by the `dependence` of each pair.
    pub(crate) fn of_dependence(dependence: &ArrayRef2<f64>) -> Option<Self> {
        let all = dependence.nrows();
        let is_mixed =
            |&k: &usize| (0..all).any(|other| other != k && dependence[(k, other)] > MIXED);
        let components = Vec::from_iter((0..all).filter(is_mixed));
        (!components.is_empty()).then_some(Self::StillMixed { components, all })
    }

    /// The message, with these names in place of channel numbers.
    ///
    /// ```
    /// let notice = unmix::Notice::DuplicateChannel { channel: 1, original: 0 };
    /// let names = ["Fz".into(), "Cz".into()];
    /// assert_eq!(notice.describe(&names), r#"channel "Cz" is a duplicate of channel "Fz""#);
    /// ```
    pub fn describe(&self, channels: &[String]) -> String {
        let names = ChannelNames(channels);
        match self {
            Self::FlatChannels { channels } => {
                format!("flat, and left out of the fit: {}", names.list(channels))
            }
            Self::DuplicateChannel { channel, original } => {
                format!(
                    "{} is a duplicate of {}",
                    names.list(&[*channel]),
                    names.list(&[*original])
                )
            }
            Self::LowRank { rank, channels } => format!(
                "the {channels} channels have rank {rank} above their rounding noise, so there are \
                 at most {rank} components; an average reference or an interpolated channel does \
                 this"
            ),
            Self::FrozenRows { rows } => {
                format!(
                    "{rows} samples in which no channel changes (padding or silence) were left out of the fit"
                )
            }
            Self::StuckChannels { channels, rows } => format!(
                "{rows} samples were left out of the fit for clipping or dropouts in {}",
                names.list(channels)
            ),
            Self::Glitches { rows } => format!(
                "enormous glitches were left out of the fit, at {}",
                counted("row", rows.iter().map(usize::to_string))
            ),
            Self::MaybeSwapped { rows, channels } => format!(
                "there are {rows} samples of {channels} channels, so the axes may be swapped: \
                 data is (samples, channels)"
            ),
            Self::FewSamples { rows, components } => format!(
                "{rows} samples are too few for {components} components, which will partly fit noise: \
                 record for longer, or ask for fewer"
            ),
            Self::Gaussian => {
                "every component looks Gaussian, and the densities of Gaussian sources \
                               cannot separate them: the components are an arbitrary rotation"
                    .to_owned()
            }
            Self::StrayChannels { channels } => format!(
                "sharing no sound with the other channels, and left out of the fit: {}",
                names.list(channels)
            ),
            Self::FewerSources { sources, channels } => format!(
                "once corrected, the {channels} channels hold only {sources} source(s) above the \
                 error of their curves"
            ),
            Self::Delayed => {
                "the channels hold delayed copies of the sources, as microphones in a \
                              room do, so no curves were kept: use the convolutive method"
                    .to_owned()
            }
            Self::StillMixed { components, all } => {
                let mixed = counted("component", components.iter().map(usize::to_string));
                let advice = match all {
                    ..=2 => String::new(),
                    _ => format!(
                        ": if there are fewer than {all} sources, ask for that many components \
                         (--components, or n_components in Python)"
                    ),
                };
                format!("{mixed} are still mixed, with a dependence above {MIXED}{advice}")
            }
            Self::NotConverged { iterations } => {
                format!("the fit did not converge in {iterations} iterations")
            }
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(&[]))
    }
}

/// Channels go by name where they have one, and by number otherwise.
pub(crate) struct ChannelNames<'a>(pub &'a [String]);

impl ChannelNames<'_> {
    pub fn list(&self, channels: &[usize]) -> String {
        let name = |&channel: &usize| {
            self.0.get(channel).map_or(channel.to_string(), |name| format!("{name:?}"))
        };
        counted("channel", channels.iter().map(name))
    }
}

/// "row 3", or "rows 3, 4, 5", cut short where the list is long.
fn counted(noun: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let count = items.len();
    let plural = if count == 1 { "" } else { "s" };
    let more = if count > SHOWN { format!(" and {} more", count - SHOWN) } else { String::new() };
    format!("{noun}{plural} {}{more}", items.take(SHOWN).collect::<Vec<_>>().join(", "))
}
