//! A small plot that stretches to fill its place, where shape matters more than exact values.

use std::fmt::Write;
use std::ops::Range;

use askama::Template;

use super::axis::round_ticks;
use super::series::Point;

/// Its `Display` form is a `<figure>` element. Layers are styled by their class.
#[derive(Template)]
#[template(path = "sketch.html")]
pub(crate) struct Sketch {
    class: &'static str,
    id: Option<String>,
    caption: String,
    x: Range<f64>,
    y: Range<f64>,
    layers: Vec<(&'static str, String)>,
    /// In percent of the width.
    ticks: Vec<(f64, String)>,
}

impl Sketch {
    /// Coordinates are whole numbers up to these, which keeps hundreds of plots small.
    pub const WIDTH: f64 = 1200.0;
    pub const HEIGHT: f64 = 120.0;

    pub fn new(class: &'static str, caption: String, x: Range<f64>, y: Range<f64>) -> Self {
        Self { class, id: None, caption, x, y, layers: Vec::new(), ticks: Vec::new() }
    }

    /// Lets the page draw it again elsewhere.
    pub fn id(self, id: String) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Those of the ticks that fit.
    pub fn ticks(mut self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        let placed = ticks.into_iter().map(|(at, text)| (100.0 * share(&self.x, at), text));
        self.ticks = placed.filter(|(at, _)| (0.0..100.0).contains(at)).collect();
        self
    }

    pub fn round_ticks(self, unit: &str) -> Self {
        let ticks = round_ticks((self.x.start, self.x.end));
        self.ticks(ticks.into_iter().map(|(at, text)| (at, text + unit)))
    }

    /// Lines through each set of points. What lies beyond the plot is drawn at its edge.
    pub fn lines<P: IntoIterator<Item = Point>>(
        mut self,
        class: &'static str,
        lines: impl IntoIterator<Item = P>,
    ) -> Self {
        let (mut path, mut digits) = (String::new(), itoa::Buffer::new());
        for line in lines {
            let mut pixels = line.into_iter().map(|point| self.pixel(point));
            let Some(mut last) = pixels.next() else { continue };
            let _ = write!(path, "M{} {}l0 0", last.0, last.1);
            for next in pixels {
                for step in [next.0 - last.0, next.1 - last.1] {
                    // A minus sign parts two numbers as well as a space.
                    path.extend((step >= 0).then_some(' '));
                    path += digits.format(step);
                }
                last = next;
            }
        }
        self.layers.push((class, path));
        self
    }

    /// Bars from zero to each of the `heights`, side by side over the whole width.
    pub fn bars(self, class: &'static str, heights: &[f64], gap: f64) -> Self {
        let (start, width) = (self.x.start, (self.x.end - self.x.start) / heights.len() as f64);
        let corners = heights.iter().enumerate().flat_map(|(bar, &height)| {
            let [left, right] = [gap, 1.0 - gap].map(|side| start + (bar as f64 + side) * width);
            [(left, 0.0), (left, height), (right, height), (right, 0.0)]
        });
        self.lines(class, [corners])
    }

    /// Tints a stretch from top to bottom.
    pub fn band(self, class: &'static str, x: Range<f64>) -> Self {
        let Range { start: low, end: high } = self.y;
        self.lines(class, [[(x.start, low), (x.start, high), (x.end, high), (x.end, low)]])
    }

    fn pixel(&self, (x, y): Point) -> (i32, i32) {
        let whole = |share: f64, size: f64| (share.clamp(0.0, 1.0) * size + 0.5) as i32;
        (whole(share(&self.x, x), Self::WIDTH), whole(1.0 - share(&self.y, y), Self::HEIGHT))
    }
}

fn share(range: &Range<f64>, value: f64) -> f64 {
    (value - range.start) / (range.end - range.start)
}
