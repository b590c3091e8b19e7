//! A row for each source.

use askama::Template;

use super::Unjudged;
use super::spectrogram::Spectrogram;
use crate::page::{Block, Section, percent};
use crate::parts::{Player, Signals};
use crate::plot::Sketch;

#[derive(Template)]
#[template(path = "report/sources.html")]
struct Sources {
    sources: Vec<Source>,
}

struct Source {
    variance: String,
    plots: [Sketch; 3],
    spectrogram: Option<Spectrogram>,
    player: Option<Player>,
}

impl Unjudged<'_> {
    pub(super) fn sources(&self, signals: &Signals) -> Section {
        let rate = self.subject.rate.filter(|_| self.subject.audio || self.is_a_room());
        let source = |(number, &share): (usize, &f64)| Source {
            variance: percent(share),
            plots: [
                signals.close_up(number),
                signals.whole_course(number),
                signals.spectrum(number),
            ],
            spectrogram: rate
                .and_then(|rate| Spectrogram::new(&signals.portrait.excerpts[number], rate)),
            player: signals.player(number),
        };
        let sources = self.subject.variance_explained.iter().enumerate().map(source).collect();
        Section {
            heading: "Sources".into(),
            byline: "The strongest comes first. Tick those to remove.".into(),
            blocks: vec![Block::part(&Sources { sources })],
        }
    }
}
