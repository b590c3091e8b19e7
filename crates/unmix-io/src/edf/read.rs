//! Opening an EDF or BDF file.

use super::annotations::{self, Clock};
use super::header::{DURATION, Header, LABEL, RECORDS, UNIT, VARIANT};
use super::kinds;
use crate::binary::{Bytes, Layout};
use crate::recording::{Contents, Original};
use crate::{Channel, Problem};

pub(crate) fn read(bytes: Bytes) -> Result<Contents, Problem> {
    let header = Header::read(&bytes)?;
    let (columns, record_bytes) = header.columns()?;
    if record_bytes == 0 {
        return Err(Problem::NoSignals);
    }
    let mut notes = Vec::new();
    let layout = Layout {
        start: header.bytes.len() as u64,
        records: count_records(&header, bytes.len(), record_bytes, &mut notes)?,
        record_bytes,
        encoding: header.sample().little_endian(),
    };
    let record_seconds = header.number(DURATION)?;

    let mut channels = Vec::new();
    for signal in header.data_signals(&columns) {
        let column = columns[signal];
        let label = Some(header.text(LABEL.of(signal))).filter(|label| !label.is_empty());
        let name = label.unwrap_or_else(|| channels.len().to_string());
        if header.scale(signal)?.is_none() {
            notes.push(format!("channel {name:?} has no range, so its values are raw counts"));
        }
        let rate = column.per_record as f64 / record_seconds;
        channels.push(Channel {
            unit: header.text(UNIT.of(signal)),
            rate: (rate.is_normal() && rate > 0.0).then_some(rate),
            step: Some(column.gain.abs()),
            ..Channel::new(name, column)
        });
    }
    kinds::classify(&mut channels);

    let lists = (0..header.signals).filter(|&it| header.is_annotations(it)).map(|it| columns[it]);
    let lists: Vec<_> = lists.filter(|column| column.per_record > 0).collect();
    let fastest = channels.iter().filter_map(|channel| channel.rate).reduce(f64::max);
    let clock = fastest
        .filter(|_| header.text(VARIANT).contains("DF+D"))
        .map(|rate| Clock { record_seconds, tolerance: 0.5 / rate });
    let timeline = annotations::read(&bytes, layout, &lists, clock, &mut notes)?;
    let original = Original::Edf(header);
    Ok(Contents { bytes, layout, channels, has_names: true, timeline, notes, original })
}

/// A recorder states the number of records only when it stops, and some never do.
fn count_records(
    header: &Header,
    file_bytes: u64,
    record_bytes: u64,
    notes: &mut Vec<String>,
) -> Result<usize, Problem> {
    let data_bytes = file_bytes - header.bytes.len() as u64;
    let (held, spare) = ((data_bytes / record_bytes) as usize, data_bytes % record_bytes);
    let is_unknown = matches!(header.text(RECORDS).as_str(), "-1" | "0" | "");
    let stated = if is_unknown { held.max(1) } else { header.count(RECORDS)?.max(1) };
    if held < stated {
        let cause = format!("the file ends after {held} of its {stated} data records");
        return Err(Problem::at_byte(file_bytes, cause));
    }
    if held > stated {
        notes.push(format!(
            "the header counts {stated} records, but all {held} in the file are read"
        ));
    }
    if spare > 0 {
        notes.push(format!("the last {spare} bytes are less than a record, and are not read"));
    }
    Ok(held)
}
