//! The search for the unmixing of white signals that leaves the least mutual information.

mod densities;
mod descent;
mod escape;
mod model;
mod signals;

use densities::Densities;
use descent::{Outcome, Point, descend};
use escape::Escape;
use model::SourceModel;
use ndarray::Array2;
use signals::Signals;

use super::whitening::Whitened;
use crate::density::Detail;
use crate::progress::{Monitor, Stage};
use crate::{Result, Threads};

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
    let signals = Signals::new(white, threads);
    let mut search =
        Search { signals: &signals, escape: Escape::new(&signals), last_iteration, monitor };
    let mut best = search.descend_from_afar(Point::new(start))?;
    while best.outcome.converged
        && let Some(lower) = search.escape_from(&best)?
    {
        best = lower;
    }
    Ok(Solution {
        unmixing: best.outcome.point.unmixing,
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
    fn descend_from_afar(&mut self, start: Point) -> Result<Minimum> {
        self.monitor.enter(Stage::Descending)?;
        let rows = (25 * start.unmixing.len()).max(32_000);
        let mut smooth = Densities::new(self.signals, rows, Detail::Smooth);
        let near = descend(&mut smooth, start, 0.1, self.last_iteration, self.monitor)?;
        self.sharpen(near.point)
    }

    fn sharpen(&mut self, start: Point) -> Result<Minimum> {
        self.monitor.enter(Stage::Sharpening)?;
        let mut sharp = Densities::new(self.signals, self.signals.white.rows(), Detail::Sharp);
        let outcome = descend(&mut sharp, start, 0.01, self.last_iteration, self.monitor)?;
        let count = sharp.sources.len();
        // Twice the log likelihood ratio that a search finds in noise grows with its dimensions.
        let by_chance = 25.0 + 3.0 * count as f64;
        let mut sources = sharp.sources.iter().zip(sharp.effective_samples());
        Ok(Minimum {
            outcome,
            multimodal: (0..count).filter(|&output| sharp.sources[output].multimodal).collect(),
            gaussian: count > 1
                && sources.all(|(source, samples)| 2.0 * samples * source.negentropy < by_chance),
        })
    }

    /// A lower minimum, if one can be found.
    fn escape_from(&mut self, trap: &Minimum) -> Result<Option<Minimum>> {
        self.monitor.enter(Stage::Escaping)?;
        let point = &trap.outcome.point;
        let is_lower =
            |next: &Minimum, margin: f64| next.outcome.contrast < trap.outcome.contrast - margin;
        let suspects = self.escape.suspects(&point.unmixing);
        if let Some(turn) = self.escape.turn_pairs(&point.unmixing, &suspects) {
            let next = self.sharpen(point.remixed(&turn))?;
            if is_lower(&next, 0.002) {
                return Ok(Some(next));
            }
        }
        for _ in 0..SHAKES {
            let Some(shake) = self.escape.shake_tangle(&trap.multimodal, &suspects) else { break };
            let next = self.descend_from_afar(point.remixed(&shake))?;
            if is_lower(&next, 0.02) {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}
