//! Finding the samples among a WAV file's chunks.

use std::ops::Range;

use super::{A_LAW, EXTENSIBLE, FLOAT, Header, MU_LAW, PCM};
use crate::binary::{Bytes, Encoding, Grid, Number};
use crate::recording::{Contents, Original};
use crate::{Problem, limits};

/// What programs put for the size of the samples when they write to a pipe.
const UNKNOWN_SIZES: [u64; 4] = [0xffff_ffff, 0x8000_0000, 0x7fff_ffff, 0x7fff_f000];

pub(crate) fn read(bytes: Bytes) -> Result<Contents, Problem> {
    let lead = bytes.part(0, 12, "the header")?;
    if !matches!(&lead[..4], b"RIFF" | b"RIFX" | b"RF64" | b"BW64") || &lead[8..] != b"WAVE" {
        return Err(Problem::at_byte(0, "this is not a WAV file"));
    }
    let big_endian = lead.starts_with(b"RIFX");
    let Chunks { format, data, metadata } = Chunks::find(&bytes, big_endian)?;
    let fields =
        bytes.part(format.start, (format.end - format.start).clamp(16, 40), "the format")?;
    let field = |range: Range<usize>| fields.get(range).map_or(0, |it| integer(it, big_endian));
    let (channels, rate, row_bytes, bits) =
        (field(2..4), field(4..8), field(12..14), field(14..16));
    let is_extensible = field(0..2) == EXTENSIBLE;
    // The first field of the identifier that extensible files have in place of a tag.
    let tag = if is_extensible { field(24..28) } else { field(0..2) };

    let number = number(tag, bits)?;
    if channels == 0 || rate == 0 || row_bytes < channels * number.width() {
        let cause =
            format!("{channels} channels of {bits} bits at {rate} Hz, {row_bytes} bytes a row");
        return Err(Problem::at_byte(format.start, format!("the format is impossible: {cause}")));
    }
    limits::WAV_CHANNELS.check(channels)?;
    let rows = ((data.end - data.start) / row_bytes) as usize;
    let mut grid =
        Grid::interleaved(data.start, (rows, channels as usize), Encoding { number, big_endian });
    // ALSA puts 24 bits in the low bytes of four, and says so only by the length of a row.
    grid.layout.record_bytes = row_bytes;
    (0..).zip(&mut grid.columns).for_each(|(c, it)| it.offset = c * (row_bytes / channels));

    let unit = |bits: u64| 0.5f64.powi(bits as i32 - 1);
    let grid = match number {
        Number::F32 | Number::F64 => grid,
        Number::MuLaw | Number::ALaw => grid.rescaled(0.0, unit(16)),
        Number::U8 => grid.rescaled(-128.0, unit(8)),
        _ => grid.rescaled(0.0, unit(8 * number.width())),
    };
    let valid_bits = Some(field(18..20)).filter(|it| is_extensible && (1..bits).contains(it));
    let step = (tag == PCM).then(|| unit(valid_bits.unwrap_or(bits)));
    let speakers = is_extensible.then(|| field(20..24) as u32);
    let header = Header { rate: rate as u32, speakers, metadata };
    Ok(Contents::unnamed(bytes, grid, Some(rate as f64), step, Original::Wav(header)))
}

fn number(tag: u64, bits: u64) -> Result<Number, Problem> {
    match (tag, bits.div_ceil(8)) {
        (PCM, 1) => Ok(Number::U8),
        (PCM, 2) => Ok(Number::I16),
        (PCM, 3) => Ok(Number::I24),
        (PCM, 4) => Ok(Number::I32),
        (FLOAT, 4) => Ok(Number::F32),
        (FLOAT, 8) => Ok(Number::F64),
        (MU_LAW, 1) => Ok(Number::MuLaw),
        (A_LAW, 1) => Ok(Number::ALaw),
        _ => Err(Problem::Unsupported(format!(
            "the samples have {bits} bits in encoding {tag}; only integers of up to 32 bits, \
             floats, mu-law and A-law can be read"
        ))),
    }
}

fn integer(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
    if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
}

struct Chunks {
    format: Range<u64>,
    data: Range<u64>,
    metadata: Vec<Range<u64>>,
}

impl Chunks {
    fn find(bytes: &Bytes, big_endian: bool) -> Result<Self, Problem> {
        let (mut format, mut data, mut long_size, mut metadata) = (None, None, None, Vec::new());
        let (mut at, mut count) = (12, 0);
        while at + 8 <= bytes.len() {
            count += 1;
            limits::WAV_CHUNKS.check(count)?;
            let head = bytes.part(at, 8, "a chunk's header")?;
            let (name, start, left) = (&head[..4], at + 8, bytes.len() - at - 8);
            let size = match (name, integer(&head[4..], big_endian)) {
                (b"data", 0xffff_ffff) => long_size.unwrap_or(left),
                (b"data", size) if size == 0 || UNKNOWN_SIZES.contains(&size) && size > left => {
                    left
                }
                (_, size) => size,
            };
            if size > left || !name.iter().all(|byte| (b' '..=b'~').contains(byte)) {
                // Taggers and recorders leave all sorts of bytes after the audio.
                if data.is_some() {
                    break;
                }
                let name = name.escape_ascii();
                let cause = format!("chunk \"{name}\" claims {size} bytes, and {left} are left");
                return Err(Problem::at_byte(at, cause));
            }
            match name {
                b"fmt " => format = Some(start..start + size),
                b"data" => data = data.or(Some(start..start + size)),
                b"ds64" => {
                    long_size = Some(integer(&bytes.part(start + 8, 8, "its sizes")?, false))
                }
                // These describe the samples as they were.
                b"fact" | b"PEAK" => {}
                _ if big_endian => {}
                _ => metadata.push(at..start + size),
            }
            at = start + size.next_multiple_of(2);
        }
        let missing = |what| Problem::at_byte(bytes.len(), format!("the file ends without {what}"));
        let format = format.ok_or_else(|| missing("a format"))?;
        Ok(Self { format, data: data.ok_or_else(|| missing("samples"))?, metadata })
    }
}
