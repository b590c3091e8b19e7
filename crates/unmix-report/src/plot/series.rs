//! One set of points on a chart, and how it is drawn.

pub(super) type Point = (f64, f64);

/// From Okabe and Ito's palette, which stays distinct under colour blindness.
///
/// Each colour has a marker shape of its own too, so that colour is never the only cue.
#[derive(Clone, Copy)]
pub(crate) enum Colour {
    Ink,
    Blue,
    Vermilion,
    Green,
    Orange,
    Purple,
}

#[derive(Clone, Copy)]
pub(super) enum Stroke {
    None,
    Solid,
    Dashed,
    /// Solid, and tinted down to the straight line between its ends.
    Filled,
}

pub(crate) struct Series {
    pub(super) points: Vec<Point>,
    pub(super) colour: Colour,
    pub(super) stroke: Stroke,
    pub(super) marked: bool,
    /// Its entry in the legend.
    pub(super) name: Option<String>,
}

impl Series {
    /// A line through the points. Those that are not finite are left out.
    pub fn line(points: impl IntoIterator<Item = Point>, colour: Colour) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { points, colour, stroke: Stroke::Solid, marked: false, name: None }
    }

    pub fn markers(points: impl IntoIterator<Item = Point>, colour: Colour) -> Self {
        Self { stroke: Stroke::None, ..Self::line(points, colour).marked() }
    }

    pub fn marked(self) -> Self {
        Self { marked: true, ..self }
    }

    pub fn dashed(self) -> Self {
        Self { stroke: Stroke::Dashed, ..self }
    }

    pub fn filled(self) -> Self {
        Self { stroke: Stroke::Filled, ..self }
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}

impl Colour {
    /// Its class in the style sheet, and its marker as a path relative to the point.
    pub(super) fn style(self) -> (&'static str, &'static str) {
        match self {
            Self::Ink => ("ink", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"),
            Self::Blue => ("blue", "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"),
            Self::Vermilion => ("vermilion", "m0-4l4 4l-4 4l-4-4z"),
            Self::Green => ("green", "m-3-3h6v6h-6z"),
            Self::Orange => ("orange", "m0-4.5l4 7h-8z"),
            Self::Purple => ("purple", "m0 4.5l4-7h-8z"),
        }
    }
}

impl Stroke {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Solid => "solid",
            Self::Dashed => "dashed",
            Self::Filled => "filled",
        }
    }
}
