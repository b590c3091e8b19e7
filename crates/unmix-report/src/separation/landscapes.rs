//! For the most dependent pairs: whether any rotation would do better.

use unmix::{HalfTurn, Method, Portrait, Threads, strongest_pairs};

use super::Separation;
use crate::page::{Block, Figure, Section, decimal};
use crate::plot::{Axis, Chart, Colour, Series};

const PAIRS: usize = 3;
/// The entropy axis holds at least these nats, so that noise on a flat curve looks small.
/// No signal of unit variance has more than a Gaussian's 1.42.
const LEAST_RANGE: [f64; 2] = [1.2, 1.42];

impl Separation<'_> {
    pub(super) fn landscapes(&self, portrait: &Portrait, threads: &Threads) -> Option<Section> {
        let pairs = strongest_pairs(&self.trust.dependence).into_iter().take(PAIRS);
        // A pair with too few samples, or too few distinct values, has no landscape to show.
        let figures: Vec<_> = pairs
            .filter_map(|(pair, nats)| {
                Some(figure(pair, nats, &portrait.half_turn(pair, threads).ok()?))
            })
            .collect();
        let mut byline = "The entropy of an output as one component is rotated into the other. It is \
                          low where the output is far from Gaussian. A spurious minimum is a valley \
                          in which the output is still a mixture, and where a descent could stop."
            .to_owned();
        if self.method == Method::Temporal {
            byline +=
                " The temporal method uses spectra too, so its solution need not lie in a valley.";
        }
        (!figures.is_empty()).then(|| Section {
            heading: "Most dependent pairs".into(),
            byline,
            blocks: vec![Block::Figures(figures)],
        })
    }
}

fn figure([from, to]: [usize; 2], nats: f64, turn: &HalfTurn) -> Figure {
    let curve: Vec<_> = turn.angles.to_degrees().into_iter().zip(turn.entropy.to_vec()).collect();
    let ours = curve.iter().step_by(curve.len() / 2).copied();
    let spurious: Vec<_> =
        turn.spurious.iter().map(|it| (it.angle.to_degrees(), it.value)).collect();

    let labels =
        [format!("−IC{to}"), "−45°".into(), format!("IC{from}"), "45°".into(), format!("IC{to}")];
    let rotation =
        Axis::linear("Rotation").ticks([-90.0, -45.0, 0.0, 45.0, 90.0].into_iter().zip(labels));
    let mut chart = Chart::new(rotation, Axis::linear("Entropy (nats)").including(LEAST_RANGE))
        .with(Series::line(curve.iter().copied(), Colour::Blue))
        .with(Series::markers(ours, Colour::Ink).named("Our solution"));
    let angles: Vec<_> = spurious.iter().map(|minimum| decimal(minimum.0, 0) + "°").collect();
    let minima = if spurious.is_empty() {
        "No spurious minimum.".into()
    } else {
        chart = chart.with(Series::markers(spurious, Colour::Vermilion).named("Spurious minimum"));
        format!("Spurious at {}.", angles.join(", "))
    };
    let caption = format!("They share {} nats. {minima}", decimal(nats, 3));
    Figure::new(format!("Components {from} and {to}"), caption, chart)
}
