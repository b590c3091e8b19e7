//! Telling the signals to separate from the rest.

use crate::recording::{is_trigger, volts};
use crate::{Channel, Kind};

/// How the labels of other sensors start. Their units are no guide, since many devices give every
/// channel in microvolts.
const SENSORS: [&str; 28] = [
    "spo2", "sao2", "osat", "oxy", "pleth", "ppg", "co2", "etco2", "resp", "breath", "airflow",
    "flow", "nasal", "thor", "chest", "abd", "snor", "therm", "acc", "gyro", "motion", "position",
    "gsr", "eda", "battery", "counter", "light", "sound",
];

/// Words that are sensors only when they stand whole, unlike "temporal" and "posterior".
const WHOLE_WORDS: [&str; 4] = ["temp", "temperature", "pos", "hr"];

pub(super) fn classify(channels: &mut [Channel]) {
    for channel in &mut *channels {
        if is_trigger(&channel.name) || channel.unit.eq_ignore_ascii_case("boolean") {
            channel.kind = Kind::Trigger;
        }
    }
    // Without any electrode to stand beside, the other sensors are the signals.
    let tests: [fn(&Channel) -> bool; 2] = [is_electrode, |it| !is_sensor(&it.name)];
    let signals = || channels.iter().filter(|channel| channel.kind == Kind::Signal);
    let Some(is_wanted) = tests.into_iter().find(|test| signals().any(test)) else { return };
    for channel in channels.iter_mut().filter(|it| it.kind == Kind::Signal && !is_wanted(it)) {
        channel.kind = Kind::Auxiliary;
    }
}

fn is_electrode(Channel { name, unit, .. }: &Channel) -> bool {
    let is_typed = ["EEG", "EOG", "ECG", "EKG", "EMG"].iter().any(|it| name.starts_with(it));
    match volts(unit) {
        Some(_) => is_typed || !is_sensor(name),
        None => is_typed && unit.is_empty(),
    }
}

fn is_sensor(name: &str) -> bool {
    // Before a number, "ACC" is a depth electrode in the cingulate cortex as often as not.
    let is_contact =
        |word: &str| word.strip_prefix("acc").is_some_and(|it| it.parse::<u8>().is_ok());
    name.to_lowercase().split(|letter: char| !letter.is_alphanumeric()).any(|word| {
        let starts_as_sensor = SENSORS.iter().any(|sensor| word.starts_with(sensor));
        WHOLE_WORDS.contains(&word) || starts_as_sensor && !is_contact(word)
    })
}
