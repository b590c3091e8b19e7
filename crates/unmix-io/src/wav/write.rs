//! Writing WAV files that never clip.

use std::fs::File;
use std::io::{Seek, Write};

use unmix::Samples;

use super::{EXTENSIBLE, FLOAT, Header};
use crate::binary::{Grid, Number};
use crate::blocks::Extent;
use crate::recording::{Description, Level};
use crate::{Problem, Selection, limits};

/// Where samples without a level of their own peak: a little below full scale.
const PEAK: f64 = 0.99;

/// What follows the tag in an extensible file's identifier of its encoding.
const IDENTIFIER_TAIL: [u8; 12] = [0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];

pub(crate) fn write(
    file: &mut File,
    description: &Description<'_>,
    samples: &dyn Samples,
) -> Result<Vec<String>, Problem> {
    let mut notes = Vec::new();
    let rate = description.rate.ok_or(Problem::NeedsRate)?;
    let header =
        Header { rate: (rate.round() as u32).max(1), speakers: None, metadata: Vec::new() };
    if f64::from(header.rate) != rate {
        notes.push(format!("WAV holds whole rates, so {rate} Hz is stated as {} Hz", header.rate));
    }
    let mut grid = begin(file, &header, &[], samples)?;
    if description.level == Level::Arbitrary {
        let peak = Extent::of_channels(samples, description.threads)?
            .into_iter()
            .map(Extent::peak)
            .fold(0.0, f64::max);
        if !peak.is_finite() {
            return Err(Problem::Unsupported("audio cannot hold NaN or infinity".into()));
        }
        if peak > 1.0 {
            grid = grid.rescaled(0.0, peak / PEAK);
            notes.push(format!("every channel is scaled by {:.4e}, so none clips", PEAK / peak));
        }
    }
    grid.overwrite(file, samples, description.threads)?;
    Ok(notes)
}

/// `whole` is every channel, with the replacements in place.
pub(crate) fn replace(
    file: &mut File,
    header: &Header,
    selection: &Selection<'_>,
    replacements: &dyn Samples,
    whole: &dyn Samples,
) -> Result<Vec<String>, Problem> {
    let changes = selection.copy_with(replacements, file)?;
    let step = selection.grid.columns[0].gain;
    let range = match selection.grid.layout.encoding.number {
        Number::F32 | Number::F64 => return Ok(Vec::new()),
        Number::MuLaw | Number::ALaw => Extent { low: -0.98, high: 0.98 },
        _ => Extent { low: -1.0 - step / 2.0, high: 1.0 - step / 2.0 },
    };
    if changes.into_iter().flatten().all(|extent| range.covers(extent)) {
        return Ok(Vec::new());
    }

    let (original, mut metadata) = (&selection.recording().contents.bytes, Vec::new());
    for chunk in &header.metadata {
        metadata.extend(original.part(chunk.start, chunk.end - chunk.start, "a chunk")?);
        metadata.resize(metadata.len().next_multiple_of(2), 0);
    }
    file.set_len(0)?;
    file.rewind()?;
    begin(file, header, &metadata, whole)?.overwrite(file, whole, selection.threads())?;
    Ok(vec![
        "the new values pass full scale, so they are stored as floats, which do not clip".into(),
    ])
}

/// Writes the header of a file of floats, and returns where its samples go.
fn begin(
    file: &mut File,
    header: &Header,
    metadata: &[u8],
    samples: &dyn Samples,
) -> Result<Grid, Problem> {
    let (rows, channels) = samples.size();
    limits::WAV_CHANNELS.check(channels as u64)?;
    let needs_doubles = samples.step(0).is_some_and(|step| step < f32::EPSILON.into());
    let number = if needs_doubles { Number::F64 } else { Number::F32 };
    let lead = lead(header, metadata, rows as u64, channels as u64, number.width());
    file.write_all(&lead)?;
    Ok(Grid::interleaved(lead.len() as u64, samples.size(), number.little_endian()))
}

/// Everything before the samples.
fn lead(header: &Header, metadata: &[u8], rows: u64, channels: u64, width: u64) -> Vec<u8> {
    let (rate, row_bytes, bits) = (u64::from(header.rate), channels * width, 8 * width);
    // The plain header is defined for mono and stereo only. A mask of 0 names no loudspeakers.
    let speakers = header.speakers.or((channels > 2).then_some(0));
    let tag = if speakers.is_some() { EXTENSIBLE } else { FLOAT };
    let basics =
        [(tag, 2), (channels, 2), (rate, 4), (rate * row_bytes, 4), (row_bytes, 2), (bits, 2)];
    let mut format = integers(&basics);
    if let Some(speakers) = speakers {
        format.extend(integers(&[(22, 2), (bits, 2), (speakers.into(), 4), (FLOAT, 4)]));
        format.extend(IDENTIFIER_TAIL);
    } else {
        format.extend(integers(&[(0, 2)]));
    }
    let chunk =
        |name: &[u8], body: &[u8]| [name, &integers(&[(body.len() as u64, 4)]), body].concat();
    let mut chunks =
        [&chunk(b"fmt ", &format), &chunk(b"fact", &integers(&[(rows, 4)])), metadata].concat();

    let data_size = rows * row_bytes;
    let file_size = |chunks: &[u8]| 12 + chunks.len() as u64 + data_size;
    let is_long = file_size(&chunks) >= u32::MAX.into();
    if is_long {
        let sizes = [(file_size(&chunks) + 36, 8), (data_size, 8), (rows, 8), (0, 4)];
        chunks.splice(..0, chunk(b"ds64", &integers(&sizes)));
    }
    let size = |size: u64| integers(&[(if is_long { u64::MAX } else { size }, 4)]);
    let name: &[u8] = if is_long { b"RF64" } else { b"RIFF" };
    [name, &size(file_size(&chunks)), b"WAVE", &chunks, b"data", &size(data_size)].concat()
}

/// Each value in as many little-endian bytes as stand beside it, or the most that they hold.
fn integers(fields: &[(u64, usize)]) -> Vec<u8> {
    let bytes = |&(value, width): &(u64, usize)| {
        value.min(u64::MAX >> (64 - 8 * width)).to_le_bytes().into_iter().take(width)
    };
    fields.iter().flat_map(bytes).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn audio_past_four_gigabytes_gets_the_long_form() {
        let header = Header { rate: 48_000, speakers: None, metadata: Vec::new() };
        let lead = lead(&header, &[], 1 << 30, 2, 4);
        let long = |at: usize| u64::from_le_bytes(*lead[at..].first_chunk().unwrap());
        assert_eq!(&lead[..16], b"RF64\xff\xff\xff\xffWAVEds64");
        assert_eq!(long(20), lead.len() as u64 - 8 + (1 << 33));
        assert_eq!((long(28), long(36)), (1 << 33, 1 << 30));
        assert!(lead.ends_with(b"data\xff\xff\xff\xff"));
    }
}
