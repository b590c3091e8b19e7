//! The search for the curves that leave the least mutual information.

use std::ops::ControlFlow;

use ndarray::{Array1, Axis};

use super::Curve;
use super::contrast::{Point, Signals};
use super::descent::{Outcome, descend};
use super::knots::Knots;
use crate::density::Detail;
use crate::progress::{Monitor, Stage};
use crate::{Error, Ica, Result};

/// The nats that curves must save for each of their knots. Chance alone gives a half.
const GAIN_OF_A_KNOT: f64 = 1.5;
/// The nats a sample that show a distortion, however unevenly they are saved.
const PLAIN_GAIN: f64 = 0.05;
const PARTS: usize = 16;
/// The nats a sample that another matrix must save, beyond the noise of learning the densities.
const GAIN_OF_AN_ESCAPE: f64 = 0.01;
const ESCAPES: usize = 4;

/// Descends from two starts, and keeps straight curves unless bent ones are clearly better.
pub(super) fn find_curves(
    signals: &Signals<'_>,
    knots: &[Knots],
    linear: &Ica,
    monitor: &mut Monitor<'_>,
) -> Result<Outcome> {
    let mut search = Search { signals, linear, monitor };
    let straight = search.separate(knots.iter().map(Knots::straight).collect())?;
    let straight = straight.ok_or(Error::Redundant(None))?;
    let gaussian = search.separate(knots.iter().map(Knots::gaussianising).collect())?;
    let mut bent = search.settle(straight.point.clone())?;
    if let Some(start) = gaussian {
        let other = search.settle(start.point)?;
        bent = if other.contrast() < bent.contrast() { other } else { bent };
    }
    Ok(if shows_distortion(&straight, &bent, signals) { bent } else { straight })
}

/// Whether `bent` curves save more than chance would, or than real sources share anyway.
///
/// Neighbouring samples are alike, which inflates what chance saves. By how much shows in how
/// unevenly the saving is spread over the recording: for independent samples its variance is about
/// twice its size.
fn shows_distortion(straight: &Outcome, bent: &Outcome, signals: &Signals<'_>) -> bool {
    let savings = &straight.contrasts - &bent.contrasts;
    let (saved, rows) = (savings.sum(), signals.rows as f64);
    let even: Array1<f64> = signals.tiles.iter().map(|it| saved * it.len() as f64 / rows).collect();
    let (uneven, part) = (savings - &even, even.len().div_ceil(PARTS));
    let variance: f64 = uneven.axis_chunks_iter(Axis(0), part).map(|it| it.sum().powi(2)).sum();
    let knots: usize = bent.point.curves.iter().map(|curve| curve.knots().len()).sum();
    let inflation = variance / (2.0 * saved);
    let enough = GAIN_OF_A_KNOT * knots as f64;
    saved > enough && (saved > inflation * enough || saved > PLAIN_GAIN * rows)
}

struct Search<'a, 'b> {
    signals: &'a Signals<'a>,
    linear: &'a Ica,
    monitor: &'a mut Monitor<'b>,
}

impl Search<'_, '_> {
    /// Descends from `start`, and again whenever a linear fit finds a better matrix for the curves.
    fn settle(&mut self, start: Point) -> Result<Outcome> {
        let mut best = self.descend(start)?;
        for _ in 0..ESCAPES {
            self.monitor.enter(Stage::Escaping)?;
            let to_beat = best.contrast() - GAIN_OF_AN_ESCAPE * self.signals.rows as f64;
            let escape = self.separate(best.point.curves.clone())?;
            let Some(escape) = escape.filter(|escape| escape.contrast() < to_beat) else { break };
            let next = self.descend(escape.point)?;
            if next.contrast() >= best.contrast() {
                break;
            }
            best = next;
        }
        Ok(best)
    }

    fn descend(&mut self, start: Point) -> Result<Outcome> {
        self.monitor.enter(Stage::Descending)?;
        let near = descend(start, self.signals, Detail::Smooth, self.monitor)?;
        self.monitor.enter(Stage::Sharpening)?;
        descend(near.point, self.signals, Detail::Sharp, self.monitor)
    }

    /// These `curves` with the matrix that a linear fit finds behind them, unless they have made
    /// one channel a mixture of the others.
    fn separate(&mut self, curves: Vec<Curve>) -> Result<Option<Outcome>> {
        let corrected = self.signals.corrected(&curves);
        let fit = self.linear.fit_with_progress(&corrected, &mut |_| relay(self.monitor))?;
        let point = Point { curves, unmixing: fit.unmixing.components().to_owned() };
        Ok(point.unmixing.is_square().then(|| Outcome::at(point, self.signals)))
    }
}

/// Lets a linear fit within this one be cancelled.
pub(super) fn relay(monitor: &mut Monitor<'_>) -> ControlFlow<()> {
    if monitor.report().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
