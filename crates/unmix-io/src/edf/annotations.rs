//! EDF+'s time-stamped annotation lists, which also say when each record starts.

use positioned_io::ReadAt;

use crate::binary::{Bytes, Column, Layout};
use crate::recording::{Segment, Timeline};
use crate::{Annotation, Problem, limits};

const END_OF_TEXT: char = '\x14';
const END_OF_ONSET: char = '\x15';

/// How a discontinuous file's records are timed.
pub(super) struct Clock {
    pub record_seconds: f64,
    /// A record that is later than expected by more than this follows a gap.
    pub tolerance: f64,
}

/// Reads the annotation signals. Without a `clock`, the records follow each other.
pub(super) fn read(
    bytes: &Bytes,
    layout: Layout,
    signals: &[Column],
    clock: Option<Clock>,
    notes: &mut Vec<String>,
) -> Result<Timeline, Problem> {
    let mut timeline = Timeline::default();
    let (mut buffer, mut first_unreadable) = (Vec::new(), None);
    for record in (0..layout.records).take_while(|_| !signals.is_empty()) {
        let mut stamp = None;
        for signal in signals {
            buffer.resize(signal.per_record * layout.encoding.number.width() as usize, 0);
            let start = layout.start + record as u64 * layout.record_bytes + signal.offset;
            bytes.read_exact_at(start, &mut buffer)?;
            for list in buffer.split(|&byte| byte == 0).filter(|it| !it.trim_ascii().is_empty()) {
                match parse_list(&String::from_utf8_lossy(list), &mut timeline.annotations) {
                    Some(onset) => stamp = stamp.or(onset),
                    None => first_unreadable = first_unreadable.or(Some(record)),
                }
                limits::ANNOTATIONS.check(timeline.annotations.len() as u64)?;
            }
        }
        match &clock {
            _ if record == 0 => timeline.delay = stamp.unwrap_or(0.0),
            Some(clock) => clock.place(record, stamp, &mut timeline)?,
            None => {}
        }
    }
    timeline.annotations.iter_mut().for_each(|annotation| annotation.onset -= timeline.delay);
    notes.extend(first_unreadable.map(|record| {
        format!("annotations without a readable time are skipped, the first in record {record}")
    }));
    Ok(timeline)
}

/// Adds a list's annotations. A list whose first text is empty stamps its record, and gives that
/// time. An unreadable list gives nothing.
fn parse_list(list: &str, annotations: &mut Vec<Annotation>) -> Option<Option<f64>> {
    let (times, texts) = list.split_once(END_OF_TEXT)?;
    let (onset, duration) = times.split_once(END_OF_ONSET).unwrap_or((times, ""));
    // The bound is three thousand years, and keeps sums of times finite.
    let seconds =
        |it: &str| it.trim().replace(',', ".").parse().ok().filter(|it: &f64| it.abs() < 1e11);
    let onset = seconds(onset)?;
    let duration = if duration.is_empty() { None } else { Some(seconds(duration)?.max(0.0)) };
    let said = texts.split(END_OF_TEXT).filter(|text| !text.is_empty());
    annotations.extend(said.map(|text| Annotation { onset, duration, text: text.to_owned() }));
    Some((texts.is_empty() || texts.starts_with(END_OF_TEXT)).then_some(onset))
}

impl Clock {
    fn place(
        &self,
        record: usize,
        stamp: Option<f64>,
        timeline: &mut Timeline,
    ) -> Result<(), Problem> {
        let fault = |cause| Problem::malformed(format!("record {record}"), cause);
        let onset = stamp.ok_or_else(|| fault("it does not say when it starts"))? - timeline.delay;
        let last = timeline.segments[timeline.segments.len() - 1];
        let expected = last.onset + (record - last.first_record) as f64 * self.record_seconds;
        if onset > expected + self.tolerance {
            timeline.segments.push(Segment { first_record: record, onset });
        } else if onset < expected - self.record_seconds / 2.0 {
            return Err(fault("it starts before the previous record ends"));
        }
        Ok(())
    }
}

/// The annotation signal of a record that starts at `onset` and holds `annotations`.
pub(super) fn encode(onset: f64, annotations: &[Annotation], delay: f64) -> Vec<u8> {
    let mut lists = format!("{}{END_OF_TEXT}{END_OF_TEXT}\0", decimal(onset + delay));
    for Annotation { onset, duration, text } in annotations {
        lists += &decimal(onset + delay);
        if let Some(duration) = duration {
            lists += &format!("{END_OF_ONSET}{}", &decimal(*duration)[1..]);
        }
        lists += &format!("{END_OF_TEXT}{text}{END_OF_TEXT}\0");
    }
    lists.into_bytes()
}

/// Signed, to a tenth of a microsecond, as fine as a record's duration can be stated.
fn decimal(seconds: f64) -> String {
    format!("{seconds:+.7}").trim_end_matches('0').trim_end_matches('.').to_owned()
}
