//! Writing a new EDF+ or BDF+ file, and replacing signals in a copy of an old one.

use std::fs::File;
use std::io::Write;

use ndarray::{ArrayViewMut2, s};
use positioned_io::WriteAt;
use unmix::Samples;

use super::header::{
    DURATION, Header, LABEL, PATIENT, PER_RECORD, RECORDS, SESSION, START, UNIT, VARIANT,
};
use super::{annotations, range};
use crate::binary::{Grid, Layout};
use crate::blocks::Extent;
use crate::error::abridged;
use crate::recording::{Description, Original, Timeline, plain_unit};
use crate::{Annotation, Format, Problem, Selection, limits};

/// The standard's limit of 61,440 bytes a record, less some room for annotations.
const RECORD_BYTES: usize = 60_000;

pub(crate) fn replace(
    file: &mut File,
    header: &Header,
    selection: &Selection<'_>,
    replacements: &dyn Samples,
) -> Result<Vec<String>, Problem> {
    let changes = selection.copy_with(replacements, file)?;

    let all_signals = header.data_signals(&header.columns()?.0);
    let signals: Vec<usize> = selection.indices().iter().map(|&c| all_signals[c]).collect();
    let (mut widened, mut names) = (header.clone(), Vec::new());
    for ((&signal, channel), change) in signals.iter().zip(selection.channels()).zip(changes) {
        let range = header.range(signal)?;
        if let Some(extent) = change.filter(|&extent| !range.covers(extent)) {
            widened.set_range(signal, range.joined(extent))?;
            names.push(channel.name.clone());
        }
    }
    if names.is_empty() {
        return Ok(Vec::new());
    }
    file.write_all_at(0, &widened.bytes)?;
    let (columns, _) = widened.columns()?;
    let columns = signals.iter().map(|&signal| columns[signal]).collect();
    Grid { columns, ..selection.grid }.overwrite(file, replacements, selection.threads())?;
    Ok(vec![format!("the range is widened to hold the new values of {}", abridged(&names))])
}

pub(crate) fn write(
    file: &mut File,
    format: Format,
    description: &Description<'_>,
    samples: &dyn Samples,
) -> Result<Vec<String>, Problem> {
    let (rows, channels) = samples.size();
    limits::EDF_SIGNALS.check(channels as u64 + 1)?;
    let mut header = Header::blank(format, channels + 1);
    let mut notes = Vec::new();
    let records = Records::plan(&mut header, description, rows, &mut notes)?;
    limits::EDF_RECORDS.check(records.count as u64)?;

    let name = if format == Format::Bdf { "BDF" } else { "EDF" };
    let continuity = if records.timeline.segments.len() > 1 { 'D' } else { 'C' };
    header.set(VARIANT, &format!("{name}+{continuity}"));
    header.set(RECORDS, &records.count.to_string());
    for (c, extent) in Extent::of_channels(samples, description.threads)?.into_iter().enumerate() {
        header.set(LABEL.of(c), &description.name(c));
        if header.is_annotations(c) {
            header.set(LABEL.of(c), &format!("_{}", description.name(c)));
        }
        if header.text(LABEL.of(c)) != description.name(c) {
            let (name, label) = (description.name(c), header.text(LABEL.of(c)));
            notes.push(format!("channel {name:?} is labelled {label:?}, to fit the format"));
        }
        header.set(UNIT.of(c), &plain_unit(&description.units[c]));
        header.set(PER_RECORD.of(c), &records.rows_each.to_string());
        header.set_range(c, extent)?;
    }
    let longest = (0..records.count).map(|record| records.annotations(record).len()).max();
    let room = (longest.unwrap_or(0) as u64).div_ceil(header.sample().width());
    header.set(LABEL.of(channels), &format!("{name} Annotations"));
    header.set(PER_RECORD.of(channels), &room.to_string());
    header.set_range(channels, Extent { low: -1.0, high: 1.0 })?;
    file.write_all(&header.bytes)?;

    let (mut columns, record_bytes) = header.columns()?;
    let (start, encoding) = (header.bytes.len() as u64, header.sample().little_endian());
    let layout = Layout { start, records: records.count, record_bytes, encoding };
    let first_list = start + columns.remove(channels).offset;
    let grid = Grid { layout, columns };
    grid.overwrite(file, &Padded { samples, rows: grid.rows() }, description.threads)?;
    for record in 0..records.count {
        file.write_all_at(first_list + record as u64 * record_bytes, &records.annotations(record))?;
    }
    Ok(notes)
}

/// How a new file is cut into records.
struct Records {
    count: usize,
    rows_each: usize,
    rate: f64,
    timeline: Timeline,
}

impl Records {
    /// Follows the origin if that is EDF or BDF. Fills in the header's identity and timing.
    fn plan(
        header: &mut Header,
        description: &Description<'_>,
        rows: usize,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let rate = description.rate.ok_or(Problem::NeedsRate)?;
        header.set(PATIENT, "X X X X");
        header.set(SESSION, "Startdate X X X X");
        header.set(START, "01.01.8500.00.00");
        let mut timeline = Timeline::default();
        let mut rows_each =
            rows_per_record(rows, rate, header.signals * header.sample().width() as usize);
        if let Some(origin) = description.origin {
            let contents = &origin.recording().contents;
            if let Original::Edf(old) = &contents.original {
                header.set(START, &old.text(START));
                // Only the plus formats give these fields the structure that readers expect.
                if old.text(VARIANT).contains("DF+") {
                    header.set(PATIENT, &old.text(PATIENT));
                    header.set(SESSION, &old.text(SESSION));
                }
                (timeline, rows_each) = (contents.timeline.clone(), origin.grid.per_record());
            } else {
                let join = |row| Annotation {
                    onset: row as f64 / rate,
                    duration: None,
                    text: "EDGE boundary".into(),
                };
                timeline.annotations = origin.breaks().into_iter().map(join).collect();
            }
        }
        header.set(DURATION, &range::nearest(rows_each as f64 / rate));

        let count = rows.div_ceil(rows_each);
        let padding = count * rows_each - rows;
        if padding > 0 {
            // The name is MNE's for the same thing.
            let text = "BAD_ACQ_SKIP".to_owned();
            notes.push(format!("the last record is filled with {padding} samples marked {text}"));
            let (onset, duration) = (rows as f64 / rate, Some(padding as f64 / rate));
            timeline.annotations.push(Annotation { onset, duration, text });
        }
        let seconds = header.number(DURATION)?;
        if seconds == 0.0 {
            return Err(Problem::Unsupported(format!("EDF cannot state a rate of {rate:e} Hz")));
        }
        Ok(Self { count, rows_each, rate: rows_each as f64 / seconds, timeline })
    }

    /// Every record has room for the longest list, so the annotations are shared out evenly.
    fn annotations(&self, record: usize) -> Vec<u8> {
        let Timeline { annotations, delay, .. } = &self.timeline;
        let share = annotations.chunks(annotations.len().div_ceil(self.count).max(1)).nth(record);
        let onset = self.timeline.time_of(record * self.rows_each, self.rows_each, self.rate);
        annotations::encode(onset, share.unwrap_or_default(), *delay)
    }
}

/// At most a second's rows, in a record that states the rate exactly and needs no padding if it can.
fn rows_per_record(rows: usize, rate: f64, row_bytes: usize) -> usize {
    let second = (rate.round() as usize).clamp(1, 1_000_000);
    let is_exact = |&count: &usize| {
        range::nearest(count as f64 / rate).parse().is_ok_and(|it: f64| count as f64 / it == rate)
    };
    let mut exact = (1..=second.min(RECORD_BYTES / row_bytes)).rev().filter(is_exact);
    let whole = exact.clone().find(|&count| rows.is_multiple_of(count));
    whole.or_else(|| exact.next()).unwrap_or(second)
}

/// Samples whose last row is repeated, to fill the last record.
struct Padded<'a> {
    samples: &'a dyn Samples,
    rows: usize,
}

impl Samples for Padded<'_> {
    fn size(&self) -> (usize, usize) {
        (self.rows, self.samples.size().1)
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
        let last = self.samples.size().0 - 1;
        let first = first.min(last);
        let real = block.nrows().min(last + 1 - first);
        self.samples.read(first, block.slice_mut(s![..real, ..]))?;
        let (filled, mut padding) = block.multi_slice_mut((s![real - 1, ..], s![real.., ..]));
        padding.assign(&filled);
        Ok(())
    }
}
