//! A component's weights on the channels: a map of the scalp, or bars.

use askama::Template;
use ndarray::{Array2, ArrayRef2, ArrayView1, Axis};
use unmix::Scalp;

use crate::page::data_url;
use crate::plot::Sketch;

/// The side of a map's picture. The browser smooths it.
const PIXELS: usize = 48;
/// Shades on each side of zero.
const LEVELS: u8 = 24;
/// Negative, zero and positive. Blue against red stays distinct under colour blindness.
const COLOURS: [[f64; 3]; 5] = [
    [12.0, 70.0, 140.0],
    [110.0, 175.0, 220.0],
    [248.0, 247.0, 245.0],
    [245.0, 160.0, 105.0],
    [170.0, 40.0, 10.0],
];
/// The radius of the head in a map's drawing.
const HEAD: f64 = 100.0;
const MOST_NAMED_BARS: usize = 16;
/// Names that would take more letters than this, side by side, are turned on end.
const LETTERS_ACROSS: usize = 26;
const MOST_BARS: usize = 300;

/// The fields of all components over the head.
pub(crate) struct Maps {
    /// The channels that are electrodes, in increasing order.
    channels: Vec<usize>,
    /// (electrodes, components)
    weights: Array2<f64>,
    /// (pixels, components)
    fields: Array2<f64>,
    /// In the drawing's coordinates.
    places: Vec<[f64; 2]>,
}

/// Its `Display` form is an `<svg>` element, whose drawing has the id `map-N`.
#[derive(Template)]
#[template(path = "report/map.svg")]
pub(crate) struct ScalpMap {
    component: usize,
    picture: String,
    electrodes: String,
    /// A plus or a minus at each strong pole, so that colour is not the only cue.
    poles: String,
}

impl Maps {
    /// `None` unless the `channels` are named after electrodes.
    pub fn new(channels: &[String], mixing: &ArrayRef2<f64>) -> Option<Self> {
        let scalp = Scalp::of_channels(channels)?;
        // The outermost electrodes of the 10-20 system lie at 0.8.
        let edge = 1.08 * scalp.places.iter().fold(0.8, |edge, [x, y]| x.hypot(*y).max(edge));
        let along = |pixel: usize| edge * ((2 * pixel + 1) as f64 / PIXELS as f64 - 1.0);
        let pixels = 0..PIXELS * PIXELS;
        let points: Vec<_> = pixels.map(|at| [along(at % PIXELS), -along(at / PIXELS)]).collect();
        Some(Self {
            weights: mixing.select(Axis(0), &scalp.channels),
            fields: scalp.interpolate(mixing, &points),
            places: scalp.places.iter().map(|[x, y]| [HEAD * x / edge, -HEAD * y / edge]).collect(),
            channels: scalp.channels,
        })
    }

    pub fn of(&self, component: usize) -> ScalpMap {
        let weights = self.weights.column(component);
        let largest = largest(weights);
        let level = |value: &f64| ((value / largest).clamp(-1.0, 1.0) + 1.0) * f64::from(LEVELS);
        let shades = self.fields.column(component).map(|value| level(value).round() as u8).to_vec();
        let pole = |sign: f64, mark: &str| {
            let at = (0..weights.len())
                .max_by(|&i, &j| (sign * weights[i]).total_cmp(&(sign * weights[j])))?;
            let [x, y] = self.places[at];
            (sign * weights[at] > 0.6 * largest).then(|| format!("M{x:.0} {y:.0}{mark}"))
        };
        let poles = [pole(1.0, "m-7 0h14m-7-7v14"), pole(-1.0, "m-7 0h14")];
        ScalpMap {
            component,
            picture: data_url("image/png", &picture(&shades).expect("the picture has its size")),
            electrodes: self.places.iter().map(|[x, y]| format!("M{x:.0} {y:.0}h0")).collect(),
            poles: poles.into_iter().flatten().collect(),
        }
    }
}

fn picture(shades: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let palette = (0..=2 * LEVELS).flat_map(|shade| {
        let along = 2.0 * f64::from(shade) / f64::from(LEVELS);
        let stop = (along as usize).min(COLOURS.len() - 2);
        let (from, to, share) = (COLOURS[stop], COLOURS[stop + 1], along - stop as f64);
        [0, 1, 2].map(|part| (from[part] + share * (to[part] - from[part])) as u8)
    });
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, PIXELS as u32, PIXELS as u32);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.collect::<Vec<_>>());
    let mut writer = encoder.write_header()?;
    writer.write_image_data(shades)?;
    writer.finish()?;
    Ok(file)
}

/// A bar for each channel that is on no map, if there is any. Where there are hundreds, the
/// strongest of a few neighbours stands for them.
pub(crate) fn bars(
    weights: ArrayView1<'_, f64>,
    names: &[String],
    maps: Option<&Maps>,
) -> Option<Sketch> {
    let is_mapped =
        |channel| maps.is_some_and(|maps| maps.channels.binary_search(&channel).is_ok());
    let channels: Vec<_> = (0..weights.len()).filter(|&channel| !is_mapped(channel)).collect();
    let (count, top) = (channels.len(), largest(weights));
    let weights = weights.select(Axis(0), &channels) / top;
    let strongest = *unmix::strongest_channels(&weights).first()?;
    let shared = weights.axis_chunks_iter(Axis(0), count.div_ceil(MOST_BARS));
    let heights: Vec<_> =
        shared.map(|weights| weights[unmix::strongest_channels(&weights)[0]]).collect();
    let side =
        |limit: fn(f64, f64) -> f64| heights.iter().map(|&it| limit(it, 0.0)).collect::<Vec<_>>();

    let named = if count <= MOST_NAMED_BARS { 0..count } else { strongest..strongest + 1 };
    let ticks: Vec<_> = named.map(|bar| (bar as f64 + 0.5, names[channels[bar]].clone())).collect();
    let fit_across =
        ticks.iter().all(|tick| (tick.1.chars().count() + 1) * ticks.len() <= LETTERS_ACROSS);
    let class = if fit_across { "weights" } else { "weights on-end" };
    let caption = if maps.is_some() { "Other channels" } else { "Weights on the channels" };
    let lowest = if heights.iter().any(|&height| height < 0.0) { -1.0 } else { 0.0 };
    let sketch = Sketch::new(class, caption.into(), 0.0..count as f64, lowest..1.0)
        .lines("grid", [[(0.0, 0.0), (count as f64, 0.0)]])
        .bars("positive", &side(f64::max), 0.12)
        .bars("negative", &side(f64::min), 0.12);
    Some(sketch.ticks(ticks))
}

/// The names of the few channels on which a component weighs most.
pub(crate) fn strongest_channels(weights: ArrayView1<'_, f64>, channels: &[String]) -> String {
    let strongest = unmix::strongest_channels(&weights).into_iter().take(3);
    strongest.map(|channel| channels[channel].as_str()).collect::<Vec<_>>().join(", ")
}

fn largest(weights: ArrayView1<'_, f64>) -> f64 {
    weights.fold(f64::MIN_POSITIVE, |largest, weight| weight.abs().max(largest))
}
