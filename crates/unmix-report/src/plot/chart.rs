//! Lays a chart out in pixels, for its template to draw.

use std::fmt;

use askama::Template;

use super::series::Point;
use super::{Axis, Series};

const WIDTH: f64 = 480.0;
const HEIGHT: f64 = 320.0;
/// The space around the plotting area: left, right, top and bottom.
const MARGINS: [f64; 4] = [60.0, 20.0, 12.0, 44.0];
const LEGEND_ROW: f64 = 18.0;
/// The width of a legend's sample with the gaps around it, and of a typical letter.
const LEGEND_KEY: f64 = 48.0;
const LETTER: f64 = 6.6;

/// Series on a pair of axes. Its `Display` form is an `<svg>` element.
pub(crate) struct Chart {
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    notes: Vec<(Point, String)>,
    bands: Vec<(f64, f64)>,
}

impl Chart {
    pub fn new(x: Axis, y: Axis) -> Self {
        Self { x, y, series: Vec::new(), notes: Vec::new(), bands: Vec::new() }
    }

    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Words centred on a point.
    pub fn note(mut self, point: Point, text: impl Into<String>) -> Self {
        self.notes.push((point, text.into()));
        self
    }

    /// Shades a stretch of the horizontal axis.
    pub fn band(mut self, from: f64, to: f64) -> Self {
        self.bands.push((from, to));
        self
    }

    /// The legend's samples and names, in as many rows as they need.
    fn legend(&self) -> (Vec<Trace>, Vec<Label<'_>>) {
        let (mut x, mut y) = (MARGINS[0], MARGINS[2]);
        let named = self.series.iter().filter_map(|series| Some((series, series.name.as_deref()?)));
        let entries = named.map(|(series, text)| {
            let width = LEGEND_KEY + LETTER * text.chars().count() as f64;
            if x + width > WIDTH && x > MARGINS[0] {
                (x, y) = (MARGINS[0], y + LEGEND_ROW);
            }
            let sample = Trace::new(series, &[(x, y), (x + 22.0, y)], &[(x + 11.0, y)]);
            let label = Label { x: x + 28.0, y, text };
            x += width;
            (sample, label)
        });
        entries.unzip()
    }
}

impl fmt::Display for Chart {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut traces, legend) = self.legend();
        let top = legend.last().map_or(MARGINS[2], |label| label.y + LEGEND_ROW);
        let (left, right, bottom) = (MARGINS[0], WIDTH - MARGINS[1], HEIGHT - MARGINS[3]);
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = self.x.fit(points().map(|point| point.0), (left, right));
        let y = self.y.fit(points().map(|point| point.1), (bottom, top));
        let place = |point: &Point| (x.pixel(point.0), y.pixel(point.1));
        traces.extend(self.series.iter().map(|series| {
            let pixels: Vec<Point> = series.points.iter().map(place).collect();
            Trace::new(series, &pixels, &pixels)
        }));
        let notes = self.notes.iter().map(|(point, text)| Label::new(place(point), text));
        let drawing = Drawing {
            area: [left, right, top, bottom],
            x_label: &self.x.label,
            y_label: &self.y.label,
            x_ticks: x
                .ticks
                .iter()
                .map(|(at, text)| Label::new((x.pixel(*at), bottom), text))
                .collect(),
            y_ticks: y
                .ticks
                .iter()
                .map(|(at, text)| Label::new((left, y.pixel(*at)), text))
                .collect(),
            bands: self.bands.iter().map(|&(from, to)| (x.pixel(from), x.pixel(to))).collect(),
            notes: notes.collect(),
            traces,
            legend,
        };
        drawing.fmt(formatter)
    }
}

#[derive(Template)]
#[template(path = "chart.svg")]
struct Drawing<'a> {
    /// Left, right, top and bottom.
    area: [f64; 4],
    x_label: &'a str,
    y_label: &'a str,
    x_ticks: Vec<Label<'a>>,
    y_ticks: Vec<Label<'a>>,
    bands: Vec<(f64, f64)>,
    traces: Vec<Trace>,
    notes: Vec<Label<'a>>,
    legend: Vec<Label<'a>>,
}

struct Label<'a> {
    x: f64,
    y: f64,
    text: &'a str,
}

impl<'a> Label<'a> {
    fn new((x, y): Point, text: &'a str) -> Self {
        Self { x, y, text }
    }
}

/// A series as SVG paths.
struct Trace {
    colour: &'static str,
    stroke: &'static str,
    line: String,
    markers: String,
}

impl Trace {
    fn new(series: &Series, line: &[Point], markers: &[Point]) -> Self {
        let (colour, marker) = series.colour.style();
        let markers = markers.iter().filter(|_| series.marked);
        Self {
            colour,
            stroke: series.stroke.class(),
            line: line.iter().map(|(x, y)| format!("{x:.1},{y:.1} ")).collect(),
            markers: markers.map(|(x, y)| format!("M{x:.1} {y:.1}{marker}")).collect(),
        }
    }
}
