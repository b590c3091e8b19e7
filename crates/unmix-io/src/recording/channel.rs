//! What a channel is, and what it is called.

use std::collections::{HashMap, HashSet};

use crate::binary::Column;

/// One signal of a recording, or one column of a table.
///
/// ```
/// let table = "time,Fz\ns,uV\n0,1\n0.5,3\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// let channel = &recording.channels()[1];
/// assert_eq!((&*channel.name, &*channel.unit, channel.rate), ("Fz", "uV", Some(2.0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Channel {
    /// A name that no other channel of the recording has. Repeated labels get `-0`, `-1` and so on.
    pub name: String,
    /// The physical unit as the file spells it, or nothing.
    pub unit: String,
    /// Samples per second, where known.
    pub rate: Option<f64>,
    /// What the channel seems to hold.
    pub kind: Kind,
    /// The spacing of the values that the channel can hold, where known.
    pub step: Option<f64>,
    pub(crate) column: Column,
    /// The line and text of a column's first cell that is not a number.
    pub(crate) flaw: Option<(usize, String)>,
}

/// What a channel seems to hold, going by its name, unit and place.
///
/// ```
/// use unmix_io::Kind::{Signal, Time, Trigger};
///
/// let table = "time,Fz,Cz,marker\n0,1,2,0\n0.5,3,4,7\n";
/// let recording = unmix_io::Recording::from_bytes("rest.csv", table.into())?;
/// assert!(recording.channels().iter().map(|it| it.kind).eq([Time, Signal, Signal, Trigger]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A signal to separate.
    Signal,
    /// Oxygen, breathing, motion or the like, beside electrical signals.
    Auxiliary,
    /// Event codes.
    Trigger,
    /// A table's time or index column.
    Time,
    /// A table's column of text.
    Text,
}

impl Channel {
    pub(crate) fn new(name: String, column: Column) -> Self {
        let (unit, kind) = (String::new(), Kind::Signal);
        Self { name, unit, rate: None, kind, step: None, column, flaw: None }
    }
}

/// Devices also write the micro sign in UTF-8 and Shift JIS, which EDF's reader takes for Latin-1.
const MICRO_SIGNS: [&str; 5] = ["µ", "μ", "Âµ", "Î¼", "\u{83}Ê"];

/// `unit` with a `u` for its micro sign.
pub(crate) fn plain_unit(unit: &str) -> String {
    let rest = MICRO_SIGNS.iter().find_map(|sign| unit.strip_prefix(sign));
    rest.map_or_else(|| unit.to_owned(), |rest| format!("u{rest}"))
}

/// How many volts `unit` is, if it is a voltage.
pub(crate) fn volts(unit: &str) -> Option<f64> {
    let unit = plain_unit(unit).to_lowercase();
    let unit = unit.strip_suffix("olts").or(unit.strip_suffix("olt")).unwrap_or(&unit);
    match unit.strip_suffix('v')? {
        "" => Some(1.0),
        "m" | "milli" => Some(1e-3),
        "u" | "micro" => Some(1e-6),
        "n" | "nano" => Some(1e-9),
        _ => None,
    }
}

pub(crate) fn is_trigger(name: &str) -> bool {
    const WORDS: &str = "status trigger triggers trig dtrig trg stim sti event events marker \
                         markers mkr annotation annotations label";
    let mut words = name.split(|letter: char| !letter.is_alphabetic());
    words.any(|word| WORDS.split(' ').any(|known| word.eq_ignore_ascii_case(known)))
}

/// Numbers repeated names as MNE does, so that a model means the same channels there.
pub(super) fn make_names_unique(channels: &mut [Channel]) {
    let mut taken = HashSet::new();
    let mut next_suffix = HashMap::new();
    for channel in &*channels {
        if !taken.insert(channel.name.clone()) {
            next_suffix.insert(channel.name.clone(), 0usize..);
        }
    }
    for channel in channels {
        if let Some(suffixes) = next_suffix.get_mut(&channel.name) {
            let mut names = suffixes.map(|suffix| format!("{}-{suffix}", channel.name));
            let free = names.find(|name| taken.insert(name.clone()));
            channel.name = free.expect("suffixes outnumber channels");
        }
    }
}

/// Finds channels by their exact names, or by a looser spelling that fits only one.
pub(super) struct Index<'a> {
    exact: HashMap<&'a str, usize>,
    loose: HashMap<String, Option<usize>>,
}

impl<'a> Index<'a> {
    pub fn new(channels: &'a [Channel]) -> Self {
        let mut index = Self { exact: HashMap::new(), loose: HashMap::new() };
        for (c, Channel { name, .. }) in channels.iter().enumerate() {
            index.exact.insert(name, c);
            index.loose.entry(loosened(name)).and_modify(|only| *only = None).or_insert(Some(c));
        }
        index
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| *self.loose.get(&loosened(name))?)
    }
}

fn loosened(name: &str) -> String {
    let name = name.trim().to_lowercase();
    name.trim_start_matches("eeg ").trim_end_matches('.').to_owned()
}
