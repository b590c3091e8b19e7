//! The correction that was learned for each channel.

use ndarray::Array1;
use unmix::{Curve, PostNonlinearUnmixing};

use crate::page::{Block, Figure, Section, decimal};
use crate::plot::{Axis, Chart, Colour, Series};

const POINTS_IN_A_PIECE: usize = 6;

pub(super) fn section(unmixing: &PostNonlinearUnmixing, channels: &[String]) -> Section {
    let byline = if !unmixing.is_distorted() {
        "No curve did clearly better than a line, so these are straight and the sources are those of ICA."
    } else {
        "Each undoes its sensor's distortion. Beyond the range that is drawn, it goes on straight."
    };
    let figures =
        unmixing.curves().iter().zip(channels).map(|(curve, channel)| figure(curve, channel));
    let blocks = vec![Block::Figures(figures.collect())];
    Section { heading: "Learned curves".into(), byline: byline.into(), blocks }
}

fn figure(curve: &Curve, channel: &str) -> Figure {
    let (knots, slopes) = (curve.knots(), curve.slopes());
    let point = |x: f64| (x, curve.at(x));
    let along = knots
        .windows(2)
        .into_iter()
        .flat_map(|ends| Array1::linspace(ends[0], ends[1], POINTS_IN_A_PIECE));
    let ends = [knots[0], knots[knots.len() - 1]];
    let chart = Chart::new(Axis::linear("Recorded value"), Axis::linear("Corrected value"))
        .with(Series::line(ends.map(point), Colour::Ink).dashed())
        .with(Series::line(along.map(point), Colour::Blue));
    let steepest = slopes.fold(0.0, |most, slope| slope.max(most));
    let flattest = slopes.fold(steepest, |least, slope| slope.min(least));
    let caption = format!("Its slope varies by a factor of {}.", decimal(steepest / flattest, 1));
    Figure::new(format!("Channel {channel}"), caption, chart)
}
