//! Line charts as inline SVG, coloured by the page's style sheet.

mod axis;
mod chart;
mod series;
mod sketch;

pub(crate) use axis::Axis;
pub(crate) use chart::Chart;
pub(crate) use series::{Colour, Series};
pub(crate) use sketch::Sketch;
