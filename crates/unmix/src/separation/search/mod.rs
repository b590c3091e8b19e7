//! The search for the unmixing of white signals that leaves the least mutual information.

mod densities;
mod descent;
mod escape;
mod model;
mod plateau;
mod signals;
mod spikes;

use densities::Densities;
use descent::{Outcome, Tolerance, descend};
use escape::Escape;
use ndarray::Array2;
use signals::Signals;

use super::whitening::Whitened;
use crate::compute::linalg::product;
use crate::density::Detail;
use crate::progress::{Monitor, Stage};
use crate::{Result, Threads};

/// The slope is tiny beside a saddle too, so the cheap descent goes far below the sampling error.
const SMOOTH: Tolerance = Tolerance { keep_model: 0.004, step: 0.002 };
const SHARP: Tolerance = Tolerance { keep_model: 0.3, step: 0.01 };
const SMOOTH_ROWS_FOR_A_WEIGHT: usize = 25;
const LEAST_SMOOTH_ROWS: usize = 32_000;
/// The nats that an escape must save, beyond the noise of learning the densities again.
const GAIN_OF_A_TURN: f64 = 0.002;
const GAIN_OF_A_SHAKE: f64 = 0.02;
/// Fruitless shakes after which a tangle is taken to be true dependence.
const SHAKES: usize = 8;

pub(crate) struct Solution {
    /// For the white signals, with rows of length 1.
    pub unmixing: Array2<f64>,
    pub converged: bool,
    /// Whether no output can be told from a Gaussian.
    pub gaussian: bool,
}

/// Descends from `start`, and then from each escape, for as long as that leads lower.
pub(crate) fn minimise_mutual_information(
    white: &Whitened,
    start: Array2<f64>,
    last_iteration: usize,
    threads: &Threads,
    monitor: &mut Monitor<'_>,
) -> Result<Solution> {
    let signals = Signals::new(white, threads)?;
    let mut search =
        Search { signals: &signals, escape: Escape::new(&signals), last_iteration, monitor };
    let mut best = search.descend_from_afar(start)?;
    while best.outcome.converged
        && let Some(lower) = search.escape_from(&best)?
    {
        best = lower;
    }
    Ok(Solution {
        unmixing: best.outcome.unmixing,
        converged: best.outcome.converged,
        gaussian: best.gaussian,
    })
}

struct Search<'a, 'b> {
    signals: &'a Signals<'a>,
    escape: Escape<'a>,
    last_iteration: usize,
    monitor: &'a mut Monitor<'b>,
}

/// Where a descent with sharp densities ended, and what they were like.
struct Minimum {
    outcome: Outcome,
    multimodal: Vec<usize>,
    gaussian: bool,
}

impl Search<'_, '_> {
    /// Smooth densities on a share of the samples go most of the way, past most traps.
    fn descend_from_afar(&mut self, start: Array2<f64>) -> Result<Minimum> {
        self.monitor.enter(Stage::Descending)?;
        let rows = (SMOOTH_ROWS_FOR_A_WEIGHT * start.len()).max(LEAST_SMOOTH_ROWS);
        let mut smooth = Densities::new(self.signals, rows, Detail::Smooth);
        let mut near = descend(&mut smooth, start, SMOOTH, self.last_iteration, self.monitor)?;
        if near.converged
            && let Some(unmixing) =
                plateau::leave(self.signals, &near.unmixing, &smooth.gaussian(), self.monitor)?
        {
            near = descend(&mut smooth, unmixing, SMOOTH, self.last_iteration, self.monitor)?;
        }
        if near.converged
            && let Some(unmixing) = spikes::take_back(self.signals, &near.unmixing)
        {
            near = descend(&mut smooth, unmixing, SMOOTH, self.last_iteration, self.monitor)?;
        }
        self.sharpen(near.unmixing)
    }

    fn sharpen(&mut self, start: Array2<f64>) -> Result<Minimum> {
        self.monitor.enter(Stage::Sharpening)?;
        let mut sharp = Densities::new(self.signals, self.signals.white.rows(), Detail::Sharp);
        let outcome = descend(&mut sharp, start, SHARP, self.last_iteration, self.monitor)?;
        let count = outcome.unmixing.nrows();
        Ok(Minimum {
            outcome,
            multimodal: sharp.multimodal(),
            gaussian: count > 1 && sharp.gaussian().len() == count,
        })
    }

    /// A lower minimum, if one can be found.
    fn escape_from(&mut self, trap: &Minimum) -> Result<Option<Minimum>> {
        self.monitor.enter(Stage::Escaping)?;
        let unmixing = &trap.outcome.unmixing;
        let is_lower =
            |next: &Minimum, margin: f64| next.outcome.contrast < trap.outcome.contrast - margin;
        let suspects = self.escape.suspects(unmixing);
        if let Some(turn) = self.escape.turn_pairs(unmixing, &suspects) {
            let next = self.sharpen(product(&turn, unmixing))?;
            if is_lower(&next, GAIN_OF_A_TURN) {
                return Ok(Some(next));
            }
        }
        for _ in 0..SHAKES {
            let Some(shake) = self.escape.shake_tangle(&trap.multimodal, &suspects) else { break };
            let next = self.descend_from_afar(product(&shake, unmixing))?;
            if is_lower(&next, GAIN_OF_A_SHAKE) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}
