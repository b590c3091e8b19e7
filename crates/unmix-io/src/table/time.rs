//! A table's time and index columns.

use crate::recording::Segment;

/// A step this many times the usual one is a gap, and not a clock's jitter.
const GAP: f64 = 5.0;

fn words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether `name` means time or a count of rows, whatever the column holds.
pub(super) fn names_time(name: &str) -> bool {
    const WORDS: &str = "time times timestamp timestamps datetime seconds elapsed index sample \
                         samples zeit temps tiempo";
    const COMPANIONS: [&str; 8] = ["in", "unix", "lsl", "stamp", "number", "no", "nr", "id"];
    let words = words(name);
    let is_main = |word: &String| WORDS.split(' ').any(|known| known == word);
    let is_companion =
        |word: &String| COMPANIONS.contains(&word.as_str()) || seconds(word).is_some();
    words.iter().any(is_main) && words.iter().all(|word| is_main(word) || is_companion(word))
}

fn seconds(unit: &str) -> Option<f64> {
    match unit {
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "μs" | "microseconds" => Some(1e-6),
        "ns" | "nanoseconds" => Some(1e-9),
        "min" | "minutes" => Some(60.0),
        _ => None,
    }
}

/// Whether `values` rise as no signal does: never falling, and standing still at most as a
/// coarsely printed clock would.
pub(super) fn rises_steadily(values: impl Iterator<Item = f64>) -> bool {
    const ENOUGH: usize = 7;
    let (mut previous, mut rows, mut rises) = (f64::NEG_INFINITY, 0, 0);
    for value in values {
        if value < previous || value.is_nan() {
            return false;
        }
        (rows, rises) = (rows + 1, rises + usize::from(value > previous));
        previous = value;
    }
    rises > ENOUGH && 20 * rises > rows
}

/// The sampling rate and the stretches between gaps, if the column tells them.
///
/// Without a unit, steps below 1 are taken for seconds. Larger ones could be anything.
pub(super) fn timing(name: &str, unit: &str, times: &[f64]) -> Option<(f64, Vec<Segment>)> {
    let steps = || times.windows(2).map(|pair| pair[1] - pair[0]);
    let mut rises: Vec<f64> = steps().filter(|&step| step > 0.0).collect();
    if rises.is_empty() || steps().any(|step| step < 0.0) {
        return None;
    }
    let middle = rises.len() / 2;
    let usual = *rises.select_nth_unstable_by(middle, f64::total_cmp).1;
    let stated = words(&format!("{unit} {name}")).iter().find_map(|word| seconds(word));
    let unit = stated.or((usual < 1.0).then_some(1.0))?;

    let mut segments = vec![Segment { first_record: 0, onset: 0.0 }];
    let (mut span, mut count) = (0.0, 0.0);
    for (row, step) in (1..).zip(steps()) {
        if step > GAP * usual {
            segments.push(Segment { first_record: row, onset: (times[row] - times[0]) * unit });
        } else {
            (span, count) = (span + step, count + 1.0);
        }
    }
    // Times are printed rounded. A whole rate that explains them to half a step is the real one.
    let rate = count / (span * unit);
    let is_whole = (count / (rate.round() * unit) - span).abs() < usual / 2.0;
    let rate = if is_whole { rate.round() } else { rate };
    rate.is_normal().then_some((rate, segments))
}
