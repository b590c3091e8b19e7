//! FLAC files, decoded into memory at their own sample width.

use std::io::Cursor;

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;

use crate::binary::{Bytes, Grid, Number};
use crate::recording::{Contents, Original};
use crate::{Problem, limits};

pub(crate) fn read(bytes: &Bytes) -> Result<Contents, Problem> {
    limits::FLAC.check(bytes.len())?;
    let file = Cursor::new(bytes.part(0, bytes.len(), "the audio")?);
    let stream = MediaSourceStream::new(Box::new(file), Default::default());
    let in_header = |error: Error| Problem::malformed("header", error.to_string());
    let mut reader = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
        .map_err(in_header)?;

    let incomplete = || Problem::malformed("header", "it does not describe the audio");
    let track = reader.default_track(TrackType::Audio).ok_or_else(incomplete)?;
    let audio = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or_else(incomplete)?;
    let channels = audio.channels.as_ref().ok_or_else(incomplete)?.count();
    let (bits, rate) = audio.bits_per_sample.zip(audio.sample_rate).ok_or_else(incomplete)?;
    let number = if bits <= 16 { Number::I16 } else { Number::I32 };
    let row_bytes = channels as u64 * number.width();
    let stated_rows = track.num_frames;
    limits::FLAC.check(stated_rows.unwrap_or(0).saturating_mul(row_bytes))?;
    let mut decoder = symphonia::default::get_codecs()
        .make_audio_decoder(audio, &AudioDecoderOptions::default())
        .map_err(in_header)?;

    let (mut decoded, mut frame) = (Vec::new(), Vec::<i32>::new());
    let mut rows = 0;
    let at = |row: u64, cause: String| Problem::malformed(format!("sample {row}"), cause);
    while let Some(packet) = reader.next_packet().map_err(|error| at(rows, error.to_string()))? {
        // The reader skips frames that fail their checksum.
        if u64::try_from(packet.pts.get()) != Ok(rows) {
            return Err(at(rows, "a frame is damaged or missing".into()));
        }
        let audio = decoder.decode(&packet).map_err(|error| at(rows, error.to_string()))?;
        audio.copy_to_vec_interleaved(&mut frame);
        let start = decoded.len();
        decoded.resize(start + frame.len() * number.width() as usize, 0);
        match number {
            Number::I16 => {
                fill(&mut decoded[start..], &frame, |it| ((it >> 16) as i16).to_le_bytes())
            }
            _ => fill(&mut decoded[start..], &frame, i32::to_le_bytes),
        }
        rows = decoded.len() as u64 / row_bytes;
        limits::FLAC.check(decoded.len() as u64)?;
    }
    if let Some(stated) = stated_rows.filter(|&stated| rows < stated) {
        return Err(at(rows, format!("the audio ends, but the header promises {stated} samples")));
    }

    let gain = 0.5f64.powi(8 * number.width() as i32 - 1);
    let grid = Grid::interleaved(0, (rows as usize, channels), number.little_endian());
    let (rate, step) = (Some(rate.into()), Some(0.5f64.powi(bits as i32 - 1)));
    Ok(Contents::unnamed(
        Bytes::Memory(decoded),
        grid.rescaled(0.0, gain),
        rate,
        step,
        Original::Flac,
    ))
}

fn fill<const N: usize>(bytes: &mut [u8], frame: &[i32], stored: impl Fn(i32) -> [u8; N]) {
    bytes.as_chunks_mut().0.iter_mut().zip(frame).for_each(|(to, &value)| *to = stored(value));
}
