//! An excerpt of a source, as sound.

use std::io::Cursor;

use askama::Template;
use hound::{SampleFormat, WavSpec, WavWriter};
use unmix::Excerpt;

use crate::page::data_url;

/// The samples of all of a page's players. They take 2.9 MB of it.
const ALL_SAMPLES: f64 = 1.1e6;
const MOST_SECONDS: f64 = 10.0;
/// A rate is lowered as far as the second of these, and to the first where excerpts get short.
const RATES: [f64; 2] = [8000.0, 22_050.0];
/// Browsers refuse slower sound.
const LEAST_RATE: f64 = 3000.0;

/// Its `Display` form is an `<audio>` element.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<audio controls preload="metadata" aria-label="Component {{ source }}" src="{{ url }}"></audio>"#
)]
pub(crate) struct Player {
    source: usize,
    url: String,
}

/// How much of each source is played, and how finely.
#[derive(Clone, Copy)]
pub(super) struct Playing {
    pub rows: usize,
    decimation: usize,
    rate: u32,
}

impl Playing {
    pub fn new(rate: f64, sources: usize) -> Option<Self> {
        let samples = ALL_SAMPLES / sources as f64;
        let decimation =
            (rate / (samples / MOST_SECONDS).clamp(RATES[0], RATES[1])).floor().max(1.0);
        (rate >= LEAST_RATE).then_some(Self {
            rows: (samples * decimation).min(MOST_SECONDS * rate) as usize,
            decimation: decimation as usize,
            rate: (rate / decimation).round() as u32,
        })
    }

    pub fn player(self, source: usize, excerpt: &Excerpt) -> Player {
        let file = self.wav(&excerpt.decimated(self.decimation)).expect("memory takes any write");
        Player { source, url: data_url("audio/wav", &file) }
    }

    /// Peaks reach half of full scale, since a source may be loud noise.
    fn wav(self, values: &[f32]) -> hound::Result<Vec<u8>> {
        let peak = values.iter().fold(f32::MIN_POSITIVE, |peak, value| value.abs().max(peak));
        let format = WavSpec {
            channels: 1,
            sample_rate: self.rate,
            bits_per_sample: 16,
            sample_format: SampleFormat::Int,
        };
        let mut file = Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut file, format)?;
        for value in values {
            writer.write_sample((value / peak * f32::from(i16::MAX / 2)).round() as i16)?;
        }
        writer.finalize()?;
        Ok(file.into_inner())
    }
}
