//! For the most dependent pairs: whether any rotation would do better.

use unmix::{Landscape, Portrait};

use super::Separation;
use crate::page::{Block, Figure, Section, decimal};
use crate::parts::strongest_pairs;
use crate::plot::{Axis, Chart, Colour, Series};

const PAIRS: usize = 3;
/// Every this many of a landscape's angles are drawn.
const THINNING: usize = 2;

impl Separation<'_> {
    pub(super) fn landscapes(&self, portrait: &Portrait) -> Option<Section> {
        let pairs = strongest_pairs(&self.trust.dependence).into_iter().take(PAIRS);
        // A pair with too few samples, or too few distinct values, has no landscape to show.
        let figures: Vec<_> = pairs
            .filter_map(|(pair, nats)| {
                Some(figure(pair, nats, &portrait.landscapes(pair[0], pair[1]).ok()?))
            })
            .collect();
        (!figures.is_empty()).then(|| Section {
            heading: "Most dependent pairs".into(),
            byline:
                "The entropy of one output as a pair is rotated into each other. A source lies \
                     at the bottom of a valley. A spurious minimum is a valley in which the output \
                     is still a mixture, and where a plain descent could have stopped."
                    .into(),
            blocks: vec![Block::Figures(figures)],
        })
    }
}

fn figure([from, to]: [usize; 2], nats: f64, [forwards, backwards]: &[Landscape; 2]) -> Figure {
    let turns = [(backwards, -1.0), (forwards, 1.0)];
    let [back, forth] = turns.map(|(landscape, sign)| {
        let points = landscape.angles.iter().zip(&landscape.entropy).step_by(THINNING);
        points.map(|(angle, &entropy)| (sign * angle.to_degrees(), entropy)).collect::<Vec<_>>()
    });
    let ours = [back.last(), forth.first(), forth.last()].into_iter().flatten().copied();
    let spurious = turns.iter().flat_map(|(landscape, sign)| {
        let minima = landscape.entropy_minima.iter().filter(|minimum| minimum.mixing);
        minima.map(move |minimum| (sign * minimum.angle.to_degrees(), minimum.value))
    });
    let spurious: Vec<_> = spurious.collect();

    let ticks = [
        (-90.0, format!("−IC{to}")),
        (-45.0, "−45°".into()),
        (0.0, format!("IC{from}")),
        (45.0, "45°".into()),
        (90.0, format!("IC{to}")),
    ];
    // No signal of unit variance has more entropy than a Gaussian. The span keeps noise small.
    let entropy = Axis::linear("Entropy (nats)").including([1.2, 1.42]);
    let mut chart = Chart::new(Axis::linear("Rotation").ticks(ticks), entropy)
        .with(Series::line(back.iter().rev().chain(&forth).copied(), Colour::Blue))
        .with(Series::markers(ours, Colour::Ink).named("Our solution"));
    let angles: Vec<_> = spurious.iter().map(|minimum| decimal(minimum.0, 0) + "°").collect();
    let minima = if spurious.is_empty() {
        "No spurious minimum.".into()
    } else {
        chart = chart.with(Series::markers(spurious, Colour::Vermilion).named("Spurious minimum"));
        format!("Spurious minimum at {}.", angles.join(", "))
    };
    let caption = format!("They share {} nats. {minima}", decimal(nats, 3));
    Figure::new(format!("Components {from} and {to}"), caption, chart)
}
