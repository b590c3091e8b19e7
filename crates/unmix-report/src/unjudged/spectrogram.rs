//! An excerpt of a source, as a picture of its power over time and frequency.

use askama::Template;
use ndarray::{ArrayRef2, s};
use unmix::Excerpt;

use crate::page::data_url;

const COLUMNS: usize = 600;
/// Frames this long resolve the harmonics of a voice.
const FRAME_SECONDS: f64 = 0.032;
const LEAST_FRAME: usize = 64;
/// Little of speech or music lies above this many hertz.
const HIGHEST: f64 = 6000.0;
const DECIBELS: f64 = 60.0;
const LEVELS: u8 = 24;
/// Shows on a light page and on a dark one.
const INK: [u8; 3] = [0x1f, 0x7f, 0xd0];

/// Its `Display` form is a `<figure>` element.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<figure class="sketch spectrogram"><figcaption>Spectrogram of the close-up: 0 to {{ highest|fmt("{:.0}") }} Hz, over {{ self::DECIBELS }} dB</figcaption><img alt="" src="{{ url }}"></figure>"#
)]
pub(super) struct Spectrogram {
    highest: f64,
    url: String,
}

impl Spectrogram {
    /// `None` where the excerpt is too short.
    pub fn new(excerpt: &Excerpt, rate: f64) -> Option<Self> {
        let powers = excerpt.spectrogram(LEAST_FRAME.max((FRAME_SECONDS * rate) as usize), COLUMNS);
        let last = powers.nrows().checked_sub(1)?;
        let spacing = rate / (2 * last) as f64;
        let last = last.min((HIGHEST / spacing).round() as usize);
        let file = picture(&powers.slice(s![..=last;-1, ..])).expect("the picture has its size");
        Some(Self { highest: last as f64 * spacing, url: data_url("image/png", &file) })
    }
}

/// The more power, the more opaque.
fn picture(powers: &ArrayRef2<f64>) -> Result<Vec<u8>, png::EncodingError> {
    let peak = powers.fold(f64::MIN_POSITIVE, |peak, power| power.max(peak));
    let level = |power: &f64| {
        (f64::from(LEVELS) * (1.0 + 10.0 * (power / peak).log10() / DECIBELS)).round() as u8
    };
    let opacity = |level: u8| (255.0 * (f64::from(level) / f64::from(LEVELS)).powf(1.3)) as u8;
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, powers.ncols() as u32, powers.nrows() as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(INK.repeat(usize::from(LEVELS) + 1));
    encoder.set_trns(Vec::from_iter((0..=LEVELS).map(opacity)));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&Vec::from_iter(powers.iter().map(level)))?;
    writer.finish()?;
    Ok(file)
}
