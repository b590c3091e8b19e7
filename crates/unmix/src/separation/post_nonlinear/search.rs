//! The search for the curves that leave the least mutual information.

use std::f64::consts::{FRAC_PI_3, FRAC_PI_6};
use std::ops::ControlFlow;

use ndarray::Array2;

use super::Curve;
use super::contrast::Point;
use super::descent::{Outcome, descend};
use super::evidence::{most_dependent, shows_distortion};
use super::knots::Knots;
use super::prior::Prior;
use super::remains::Remains;
use super::signals::Signals;
use crate::density::Detail;
use crate::progress::{Monitor, Stage};
use crate::{Error, Ica, Result};

/// The nats a sample that another matrix must save, beyond the noise of learning the densities.
const GAIN_OF_AN_ESCAPE: f64 = 0.01;
const ESCAPES: usize = 4;
/// A quarter turn only swaps two outputs, so these leave no angle far from a start.
const TURNS: [f64; 2] = [FRAC_PI_6, FRAC_PI_3];

/// What the channels turned out to hold.
pub(super) enum Mixture {
    Distorted(Outcome),
    Linear,
    /// Delayed copies, which no curve can undo, though some would seem to help.
    Delayed,
}

/// Descends from several starts, and takes the mixture as linear unless curves are clearly better.
pub(super) fn find_curves(
    signals: &Signals<'_>,
    knots: &[Knots],
    linear: &Ica,
    monitor: &mut Monitor<'_>,
) -> Result<Mixture> {
    if signals.is_on_rails {
        return Ok(Mixture::Linear);
    }
    let mut search = Search { signals, linear, monitor };
    let straight = search.without_bending(knots)?;
    let mut near = search.approach(straight.point.clone())?;
    let gaussian = search.separate(knots.iter().map(Knots::gaussianising).collect())?;
    if let Some(start) = &gaussian {
        let other = search.approach(start.point.clone())?;
        near = if other.contrast < near.contrast { other } else { near };
    }
    let mut bent = search.settle(near.point)?;
    if let Some(start) = gaussian {
        bent = search.untangle(bent, &start.point)?;
    }

    let is_distorted = shows_distortion(&straight, &bent, signals)?;
    let best = if is_distorted { bent } else { straight };
    Ok(if Remains::new(&signals.outputs(&best.point), signals.threads)?.are_delayed() {
        Mixture::Delayed
    } else if is_distorted {
        Mixture::Distorted(best)
    } else {
        Mixture::Linear
    })
}

struct Search<'a, 'b> {
    signals: &'a Signals<'a>,
    linear: &'a Ica,
    monitor: &'a mut Monitor<'b>,
}

impl Search<'_, '_> {
    /// The best that a matrix alone can do. A linear fit finds it, unless the sources use time.
    fn without_bending(&mut self, knots: &[Knots]) -> Result<Outcome> {
        let straight = self.separate(knots.iter().map(Knots::straight).collect())?;
        let straight = straight.ok_or(Error::Redundant(None))?;
        if !self.signals.timed {
            return Ok(straight);
        }
        self.monitor.enter(Stage::Descending)?;
        descend(straight.point, self.signals, Detail::Sharp, Prior::Rigid, self.monitor)
    }

    /// Smooth densities go most of the way, past most traps.
    fn approach(&mut self, start: Point) -> Result<Outcome> {
        self.monitor.enter(Stage::Descending)?;
        descend(start, self.signals, Detail::Smooth, Prior::Fixed, self.monitor)
    }

    fn sharpen(&mut self, near: Point) -> Result<Outcome> {
        self.monitor.enter(Stage::Sharpening)?;
        let prior = Prior::learned(near.curves.len());
        descend(near, self.signals, Detail::Sharp, prior, self.monitor)
    }

    /// Descends from `near`, and again whenever a linear fit finds a better matrix for the curves.
    fn settle(&mut self, near: Point) -> Result<Outcome> {
        let mut best = self.sharpen(near)?;
        for _ in 0..ESCAPES {
            self.monitor.enter(Stage::Escaping)?;
            let to_beat = best.contrast - GAIN_OF_AN_ESCAPE * self.signals.count as f64;
            let escape = self.separate(best.point.curves.clone())?;
            let Some(escape) = escape.filter(|escape| escape.contrast < to_beat) else { break };
            let near = self.approach(escape.point)?;
            let next = self.sharpen(near.point)?;
            if next.contrast >= best.contrast {
                break;
            }
            best = next;
        }
        Ok(best)
    }

    /// While two outputs of the `best` depend on each other, descends again with a pair turned.
    ///
    /// A sensor that is flat about zero piles its samples up there. Each channel then looks like a
    /// sparse source, and a linear fit leaves them unmixed. Curves also grow to suit a false minimum,
    /// so those of the `gaussian` start are tried first.
    fn untangle(&mut self, mut best: Outcome, gaussian: &Point) -> Result<Outcome> {
        for round in 0..ESCAPES {
            let Some(pair) = most_dependent(&best.point, self.signals)? else { break };
            let to_beat = best.contrast - GAIN_OF_AN_ESCAPE * self.signals.count as f64;
            let first = if round == 0 { most_dependent(gaussian, self.signals)? } else { None };
            let first = first.map(|pair| (gaussian.clone(), pair));
            let own = [gaussian, &best.point].map(|Point { curves, .. }| {
                (Point { curves: curves.clone(), unmixing: best.point.unmixing.clone() }, pair)
            });
            for (start, pair) in first.into_iter().chain(own) {
                for angle in TURNS {
                    let near = self.approach(turned(&start, pair, angle))?;
                    let next = self.sharpen(near.point)?;
                    best = if next.contrast < best.contrast { next } else { best };
                }
                if best.contrast < to_beat {
                    break;
                }
            }
            if best.contrast >= to_beat {
                break;
            }
        }
        Ok(best)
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

/// The `point` with two of its outputs rotated into each other.
fn turned(point: &Point, (i, j): (usize, usize), angle: f64) -> Point {
    let (mut turn, (sin, cos)) = (Array2::eye(point.curves.len()), angle.sin_cos());
    (turn[(i, i)], turn[(i, j)], turn[(j, i)], turn[(j, j)]) = (cos, sin, -sin, cos);
    Point { curves: point.curves.clone(), unmixing: turn.dot(&point.unmixing) }
}

/// Lets a linear fit within this one be cancelled.
pub(super) fn relay(monitor: &mut Monitor<'_>) -> ControlFlow<()> {
    if monitor.report().is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
