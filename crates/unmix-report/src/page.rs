//! The shell that every page shares. All text is escaped when the page is rendered.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::parts::Removal;
use crate::plot::Chart;

/// A whole document. Its `Display` form is the HTML.
#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page {
    pub title: String,
    pub summary: String,
    pub sections: Vec<Section>,
    /// Makes it a page for choosing components, with the style and the script for that.
    pub removal: Option<Removal>,
}

pub(crate) struct Section {
    pub heading: String,
    /// A line under the heading, such as a citation.
    pub byline: String,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Heading(String),
    Text(String),
    /// Side by side, where the window is wide enough.
    Figures(Vec<Figure>),
    Table(Table),
    /// What another template has rendered, and so escaped.
    Part(String),
}

pub(crate) struct Figure {
    /// The caption's opening words, in bold.
    pub label: String,
    pub caption: String,
    pub chart: Chart,
}

/// The first cell of each row names it, and the others are aligned as numbers.
pub(crate) struct Table {
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Block {
    pub fn part(part: &impl Template) -> Self {
        Self::Part(part.to_string())
    }

    pub fn heading(text: impl Into<String>) -> Self {
        Self::Heading(text.into())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn table<'a>(
        caption: impl Into<String>,
        columns: impl IntoIterator<Item = &'a str>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let columns = columns.into_iter().map(String::from).collect();
        Self::Table(Table { caption: caption.into(), columns, rows: rows.into_iter().collect() })
    }
}

impl Figure {
    pub fn new(label: impl Into<String>, caption: impl Into<String>, chart: Chart) -> Self {
        Self { label: label.into(), caption: caption.into(), chart }
    }
}

/// `value` with that many decimals, a true minus sign, and no sign on zero.
pub(crate) fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let negative = value < 0.0 && digits.contains(|digit| !matches!(digit, '0' | '.'));
    if negative { format!("−{digits}") } else { digits }
}

/// A share in percent, with the digits that its size deserves.
pub(crate) fn percent(share: f64) -> String {
    match 100.0 * share {
        ..0.005 => "under 0.01%".into(),
        small @ ..0.995 => format!("{small:.2}%"),
        middle @ ..9.95 => format!("{middle:.1}%"),
        large => format!("{large:.0}%"),
    }
}

/// A file that is part of the page.
pub(crate) fn data_url(media_type: &str, contents: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(contents))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plot::{Axis, Colour, Series};

    #[test]
    fn markup_in_any_text_stays_text() {
        let text = "<script>\"&";
        let axis = || Axis::linear(text).ticks([(0.5, text.to_owned())]);
        let chart = Chart::new(axis(), axis())
            .with(Series::line([(0.0, 0.0), (1.0, 1.0)], Colour::Blue).named(text))
            .note((0.5, 0.5), text);
        let blocks = vec![
            Block::heading(text),
            Block::text(text),
            Block::table(text, [text], [vec![text.into(), text.into()]]),
            Block::Figures(vec![Figure::new(text, text, chart)]),
        ];
        let sections = vec![Section { heading: text.into(), byline: text.into(), blocks }];
        let html =
            Page { title: text.into(), summary: text.into(), sections, removal: None }.to_string();
        assert!(html.contains("script") && !html.contains("<script") && !html.contains("\"&#38;"));
    }

    #[test]
    fn zero_has_no_sign() {
        assert_eq!([-0.004, -0.006, 1.5].map(|value| decimal(value, 2)), ["0.00", "−0.01", "1.50"]);
    }
}
