//! A row for each component, under an index of their maps or close-ups.

use std::convert::Infallible;

use askama::Template;
use unmix::{Judgement, Method, Threads};

use super::Separation;
use crate::page::{Block, Section, percent};
use crate::parts::{Maps, Player, ScalpMap, Signals, bars, strongest_channels};
use crate::plot::Sketch;

/// Fewer rows than this are as quick to scroll through.
const LEAST_INDEXED: usize = 5;
const NANOSECONDS_TO_DRAW: usize = 200_000;

#[derive(Template)]
#[template(path = "report/components.html")]
struct Components<'a> {
    indexed: bool,
    mapped: bool,
    components: Vec<Component<'a>>,
}

struct Component<'a> {
    number: usize,
    judgement: &'a Judgement,
    variance: String,
    leak: String,
    /// What describes it, where the method had a choice.
    model: Option<&'static str>,
    group: Option<&'a Vec<usize>>,
    pulse: Option<f64>,
    strongest: String,
    map: Option<ScalpMap>,
    /// For the channels that are on no map.
    bars: Option<Sketch>,
    plots: [Sketch; 4],
    player: Option<Player>,
}

impl Separation<'_> {
    pub(super) fn components(
        &self,
        signals: &Signals,
        maps: Option<&Maps>,
        threads: &Threads,
    ) -> Section {
        let count = self.trust.components.len();
        let draw = |number| Ok::<_, Infallible>(self.component(number, signals, maps));
        let Ok(components) = threads.try_map(count * NANOSECONDS_TO_DRAW, 0..count, draw);
        let components =
            Components { indexed: count >= LEAST_INDEXED, mapped: maps.is_some(), components };
        Section {
            heading: "Components".into(),
            byline: "In order of the variance that they explain. Tick those to remove.".into(),
            blocks: vec![Block::part(&components)],
        }
    }

    fn component(&self, number: usize, signals: &Signals, maps: Option<&Maps>) -> Component<'_> {
        let (judgement, mixing) = (&self.trust.components[number], self.unmixing.mixing());
        let model = if judgement.described_by_spectrogram { "spectrogram" } else { "density" };
        Component {
            number,
            judgement,
            variance: percent(self.subject.variance_explained[number]),
            leak: percent(judgement.leak),
            model: (self.method == Method::Temporal).then_some(model),
            group: self.trust.groups.iter().find(|group| group.contains(&number)),
            pulse: signals.pulse(number),
            strongest: strongest_channels(mixing.column(number), self.subject.channels),
            map: maps.map(|maps| maps.of(number)),
            bars: bars(mixing.column(number), self.subject.channels, maps),
            plots: [
                signals.close_up(number),
                signals.whole_course(number),
                signals.spectrum(number),
                signals.histogram(number, &judgement.density),
            ],
            player: signals.player(number),
        }
    }
}
