//! The search for the unmixing of white signals that leaves the least mutual information.

mod assessment;
mod benchmark;
mod densities;
mod descent;
mod escape;
mod extraction;
mod loudness;
mod model;
mod plan;
mod plateau;
mod share;
mod signals;
mod sources;
mod spikes;
mod temporal;

pub(crate) use assessment::assess;
pub use benchmark::pass_benchmark;
use descent::{Outcome, descend};
use escape::Escape;
pub(crate) use extraction::extract;
use ndarray::{Array1, Array2, ArrayRef2};
pub use plan::Method;
use plan::Phase;
pub(crate) use plan::Plan;
use share::Share;
use signals::Signals;
use sources::Sources;
use temporal::{Framing, Spectra};

use super::whitening::Whitened;
use crate::compute::linalg::{log_abs_determinant, product};
use crate::density::{Detail, LogSpline};
use crate::progress::{Monitor, Stage};
use crate::{Result, Threads};

/// The nats that an escape must save, beyond the noise of learning the densities again.
const GAIN_OF_A_TURN: f64 = 0.002;
const GAIN_OF_A_SHAKE: f64 = 0.02;
/// The rise that is put down to the noise of learning, once spikes are taken back.
const RISE_BY_CHANCE: f64 = 0.02;
/// With no more outputs than this, a temporal fit is checked against one by densities alone, which
/// is taken if it saves this many nats an output.
const MOST_FOR_A_SECOND_OPINION: usize = 12;
const GAIN_OF_A_SECOND_OPINION: f64 = 0.08;
/// Fruitless shakes after which a tangle is taken to be true dependence.
const SHAKES: usize = 8;

/// Where a descent with sharp densities ended, and what its outputs are like.
pub(crate) struct Solution {
    /// For the white signals, with rows of length 1.
    pub unmixing: Array2<f64>,
    pub converged: bool,
    /// Whether no output can be told from white Gaussian noise.
    pub gaussian: bool,
    contrast: f64,
    negentropies: Array1<f64>,
    described_by_density: Vec<usize>,
    twins: Vec<(usize, f64)>,
    multimodal: Vec<usize>,
    has_spikes: bool,
}

/// Descends from `start`, and then from each escape, for as long as that leads lower.
pub(crate) fn minimise_mutual_information(
    white: &Whitened,
    start: Array2<f64>,
    plan: Plan,
    threads: &Threads,
    monitor: &mut Monitor<'_>,
) -> Result<Solution> {
    let signals = Signals::new(white, threads)?;
    let mut search = Search {
        models: Models::new(&signals, plan.method, &start)?,
        escape: Escape::new(&signals),
        plan,
        monitor,
    };
    let near = search.approach(start)?;
    search.models.choose_frames(&near);
    let best = search.settle(near)?;
    let best = search.part_twins(&best)?.unwrap_or(best);
    // Independent signals are independent at each instant too. A few cycles of a periodic signal
    // fill too few bins for a spectrogram to see that, and then the densities know better.
    let count = best.unmixing.nrows();
    if best.converged
        && best.described_by_density.len() < count
        && count <= MOST_FOR_A_SECOND_OPINION
    {
        drop(search);
        let mut plan = plan;
        plan.method = Method::Density;
        let by_density =
            minimise_mutual_information(white, Array2::eye(count), plan, threads, monitor)?;
        if by_density.converged
            && by_density.information_at_an_instant()
                < best.information_at_an_instant() - GAIN_OF_A_SECOND_OPINION * count as f64
        {
            return Ok(by_density);
        }
    }
    Ok(best)
}

impl Solution {
    /// The outputs' mutual information with time ignored, up to a constant.
    fn information_at_an_instant(&self) -> f64 {
        -self.negentropies.sum() - log_abs_determinant(&self.unmixing)
    }
}

struct Search<'a, 'b> {
    models: Models<'a>,
    escape: Escape<'a>,
    plan: Plan,
    monitor: &'a mut Monitor<'b>,
}

impl Search<'_, '_> {
    /// Smooth densities on a share of the samples go most of the way, past most traps.
    fn approach(&mut self, start: Array2<f64>) -> Result<Array2<f64>> {
        self.monitor.enter(Stage::Descending)?;
        let (signals, Plan { first, last_iteration, .. }) = (self.models.signals, self.plan);
        let share = Share::scattered(signals, first.rows(start.nrows()));
        let mut model = self.models.of(share, Detail::Broad);
        let Outcome { unmixing, .. } =
            descend(&mut model, start, first.tolerance, last_iteration, self.monitor)?;
        if loudness::is_shared(signals, &unmixing, model.densities()) {
            self.plan = self.plan.for_dependent_sources();
        }
        let has_spikes = model.densities().iter().any(LogSpline::is_spiky);
        drop(model);
        let Some(phase) = self.plan.past_saddles else { return Ok(unmixing) };
        // Without spikes, broad densities are much the same as smooth ones.
        let unmixing =
            if has_spikes { self.pass_saddles(unmixing, phase, Detail::Broad)? } else { unmixing };
        self.pass_saddles(unmixing, phase, Detail::Smooth)
    }

    fn pass_saddles(
        &mut self,
        start: Array2<f64>,
        phase: Phase,
        detail: Detail,
    ) -> Result<Array2<f64>> {
        let (signals, last) = (self.models.signals, self.plan.last_iteration);
        let share = Share::of_tiles(signals, phase.rows(start.nrows()));
        let mut model = self.models.of(share, detail);
        let mut near = descend(&mut model, start, phase.tolerance, last, self.monitor)?;
        if near.converged
            && let Some(start) =
                plateau::leave(signals, &near.unmixing, &model.gaussian(), self.monitor)?
        {
            near = descend(&mut model, start, phase.tolerance, last, self.monitor)?;
        }
        if near.converged
            && let Some(start) = spikes::take_back(&near.unmixing, model.densities())
        {
            // A few samples hardly show in the contrast, so it need not fall. But it must not rise.
            let next = descend(&mut model, start, phase.tolerance, last, self.monitor)?;
            near = if next.contrast < near.contrast + RISE_BY_CHANCE { next } else { near };
        }
        Ok(near.unmixing)
    }

    fn sharpen(&mut self, start: Array2<f64>) -> Result<Solution> {
        self.monitor.enter(Stage::Sharpening)?;
        let (Plan { sharp, last_iteration, .. }, count) = (self.plan, start.nrows());
        let share = Share::of_tiles(self.models.signals, sharp.rows(count));
        let mut model = self.models.of(share, Detail::Sharp);
        let Outcome { unmixing, contrast, converged } =
            descend(&mut model, start, sharp.tolerance, last_iteration, self.monitor)?;
        Ok(Solution {
            unmixing,
            converged,
            contrast,
            gaussian: count > 1 && model.gaussian().len() == count,
            negentropies: model.densities().iter().map(|density| density.negentropy).collect(),
            described_by_density: model.described_by_density(),
            twins: model.twins(),
            multimodal: model.multimodal(),
            has_spikes: model.densities().iter().any(LogSpline::is_spiky),
        })
    }

    /// Sharpens, and then escapes for as long as that leads lower.
    fn settle(&mut self, near: Array2<f64>) -> Result<Solution> {
        let mut best = self.sharpen(near)?;
        while best.converged
            && let Some(lower) = self.escape_from(&best)?
        {
            best = lower;
        }
        Ok(best)
    }

    /// Sources with one spectrum stay mixed under spectrograms, however well those fit. This is the
    /// solution with such outputs left to their densities, if that is clearly better.
    fn part_twins(&mut self, mixed: &Solution) -> Result<Option<Solution>> {
        if !mixed.converged || mixed.twins.len() < 2 {
            return Ok(None);
        }
        let (twins, needed): (Vec<_>, Vec<_>) = mixed.twins.iter().copied().unzip();
        self.models.by_density = twins;
        let near = self.approach(mixed.unmixing.clone())?;
        let parted = self.settle(near)?;
        let saving = mixed.information_at_an_instant() - parted.information_at_an_instant();
        Ok((parted.converged && saving > needed.iter().sum()).then_some(parted))
    }

    /// A lower minimum, if one can be found.
    fn escape_from(&mut self, trap: &Solution) -> Result<Option<Solution>> {
        self.monitor.enter(Stage::Escaping)?;
        if trap.described_by_density.len() < 2 {
            return Ok(None);
        }
        let suspects = self.escape.suspects(&trap.unmixing);
        if let Some(turn) =
            self.escape.turn_pairs(&trap.unmixing, &trap.described_by_density, &suspects)
        {
            let turned = product(&turn, &trap.unmixing);
            // A sharp density of spikes has its minimum too near to be found from a coarse turn.
            let near = if trap.has_spikes && self.plan.past_saddles.is_some() {
                self.approach(turned)?
            } else {
                turned
            };
            let next = self.sharpen(near)?;
            if next.contrast < trap.contrast - GAIN_OF_A_TURN {
                return Ok(Some(next));
            }
        }
        for _ in 0..SHAKES {
            let Some(shake) = self.escape.shake_tangle(&trap.multimodal, &suspects) else { break };
            let near = self.approach(product(&shake, &trap.unmixing))?;
            let next = self.sharpen(near)?;
            if next.contrast < trap.contrast - GAIN_OF_A_SHAKE {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }
}

/// What a method's source models are learned from.
struct Models<'a> {
    signals: &'a Signals<'a>,
    framing: Option<Framing<'a>>,
    spectra: Option<Spectra>,
    /// The outputs that get no spectrogram.
    by_density: Vec<usize>,
}

impl<'a> Models<'a> {
    fn new(signals: &'a Signals<'a>, method: Method, unmixing: &ArrayRef2<f64>) -> Result<Self> {
        let framing = (method == Method::Temporal).then(|| Framing::new(signals)).transpose()?;
        let mut models = Self { signals, framing, spectra: None, by_density: Vec::new() };
        models.choose_frames(unmixing);
        Ok(models)
    }

    /// Takes the frame length that suits these outputs.
    fn choose_frames(&mut self, unmixing: &ArrayRef2<f64>) {
        let Some(framing) = &self.framing else { return };
        let frame = framing.best_frame(unmixing);
        if frame != self.spectra.as_ref().map(|spectra| spectra.frame) {
            // The old spectra go first, since they are as large as the recording.
            self.spectra = None;
            self.spectra = frame.and_then(|frame| framing.spectra(frame));
        }
    }

    fn of(&self, share: Share<'a>, detail: Detail) -> Sources<'_> {
        let mut sources = Sources::new(self.signals, self.spectra.as_ref(), share, detail);
        sources.by_density.clone_from(&self.by_density);
        sources
    }
}
