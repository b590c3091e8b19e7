//! Chooses a mixture's order and covariance form: split the modes that fit worst while BIC rises,
//! then merge those that are most alike while it still does.

use ndarray::{Array1, ArrayView2, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::blocks::Blocks;
use super::em::{Effort, Em, Fit, Form};
use super::joint::{Mode, outer};
use super::{Covariance, JointMixture};
use crate::Threads;

/// The order is chosen on at most this many points. The final fit uses them all.
const SEARCHED_POINTS: usize = 32_768;
/// The search ends after this many rounds without a better mixture.
const PATIENCE: usize = 3;
const MOST_ROUNDS: usize = 64;
/// The order grows no further than this by itself.
const MOST_MODES: usize = 48;
/// How far two halves start from their parent's mean, in its standard deviations.
const SPLIT_OFFSET: f64 = 0.85;
const RANDOM_SPLITS: usize = 2;

/// Fits points of zero mean and the given covariance, with `order` modes or as many as BIC favours.
///
/// `floors` is each axis's least variance. Gives `None` if the points cannot support the order.
pub(crate) fn fit_mixture(
    points: ArrayView2<'_, f64>,
    covariance: Covariance,
    floors: &[f64],
    order: Option<usize>,
) -> Option<JointMixture> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let count = points.nrows();
    let rows = rand::seq::index::sample(&mut rng, count, count.min(SEARCHED_POINTS)).into_vec();
    let searched = points.select(Axis(0), &rows);
    let em = Em { floors, threads: &Threads::default() };
    let mut search =
        Search { points: searched.view(), blocks: Blocks::new(searched.view()), em, rng };

    let gaussian = Mode::new(1.0, Array1::zeros(points.ncols()), covariance);
    let start = search.best_form(&[gaussian])?;
    let best = match order {
        Some(order) => search.grow_to(start, order)?,
        None => {
            let grown = search.grow_while_better(start);
            search.merge_while_better(grown)
        }
    };
    let effort = Effort { steps: (100 * SEARCHED_POINTS / count).clamp(20, 300), gain: 0.002 };
    let polished = search.em.run(&Blocks::new(points), &best.modes, best.form, effort);
    let complete = polished.filter(|fit| fit.modes.len() == best.modes.len());
    Some(JointMixture { modes: complete.unwrap_or(best).modes })
}

struct Search<'a> {
    points: ArrayView2<'a, f64>,
    blocks: Blocks,
    em: Em<'a>,
    rng: ChaCha8Rng,
}

impl Search<'_> {
    fn grow_while_better(&mut self, start: Fit) -> Fit {
        let (mut best, mut current, mut failures) = (start.clone(), start, 0);
        for _ in 0..MOST_ROUNDS {
            let order = current.modes.len();
            if failures == PATIENCE || order >= MOST_MODES {
                break;
            }
            let Some(grown) = self.grow(&current, 1 + order / 6) else { break };
            current = grown;
            failures += 1;
            if self.evidence(&current) > self.evidence(&best) {
                (best, failures) = (current.clone(), 0);
            }
        }
        best
    }

    fn merge_while_better(&self, mut best: Fit) -> Fit {
        while let Some(merged) = merge_closest(&best.modes).and_then(|modes| self.best_form(&modes))
            && self.evidence(&merged) > self.evidence(&best)
        {
            best = merged;
        }
        best
    }

    fn grow_to(&mut self, mut fit: Fit, order: usize) -> Option<Fit> {
        for _ in 0..MOST_ROUNDS {
            let missing = order.checked_sub(fit.modes.len())?;
            if missing == 0 {
                return Some(fit);
            }
            fit = self.grow(&fit, missing.min(1 + fit.modes.len() / 6))?;
        }
        None
    }

    /// Splits the `splits` modes that gain most from it, and refits all.
    fn grow(&mut self, fit: &Fit, splits: usize) -> Option<Fit> {
        let chances: Vec<f64> = (0..self.blocks.len()).map(|_| self.rng.random()).collect();
        let mut members = vec![Vec::new(); fit.modes.len()];
        let origins = self.blocks.origins(&fit.modes, &chances, self.em.threads);
        origins.into_iter().enumerate().for_each(|(row, mode)| members[mode].push(row));

        let mut offers: Vec<_> = (0..members.len())
            .filter_map(|index| Some((index, self.best_split(&fit.modes[index], &members[index])?)))
            .collect();
        if offers.is_empty() {
            return None;
        }
        offers.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
        let mut modes = fit.modes.clone();
        for (index, (_, halves)) in offers.into_iter().take(splits) {
            let [first, second] = halves.map(|half| half.reweighted(modes[index].weight));
            modes[index] = first;
            modes.push(second);
        }
        self.best_form(&modes)
    }

    /// The two halves that best explain a mode's own points, and their gain over a single Gaussian.
    fn best_split(&mut self, mode: &Mode, rows: &[usize]) -> Option<(f64, [Mode; 2])> {
        if rows.len() < 2 * (mode.mean.len() + 1) {
            return None;
        }
        let own = Blocks::new(self.points.select(Axis(0), rows).view());
        let whole = [mode.clone().reweighted(mode.weight.recip())];
        let whole = self.em.run(&own, &whole, Form::Free, Effort { steps: 1, gain: 0.0 })?;
        let starts = splits(&whole.modes[0], &mut self.rng);
        let effort = Effort { steps: 8, gain: 0.05 };
        let best = starts
            .iter()
            .filter_map(|start| self.em.run(&own, start, Form::Free, effort))
            .max_by(|a, b| a.log_likelihood.total_cmp(&b.log_likelihood))?;
        Some((best.log_likelihood - whole.log_likelihood, best.modes.try_into().ok()?))
    }

    fn best_form(&self, start: &[Mode]) -> Option<Fit> {
        let effort = Effort { steps: 60, gain: 0.05 + 1e-5 * self.blocks.len() as f64 };
        // In one dimension a covariance has no shape, so the last two forms are the same.
        let forms = if self.points.ncols() == 1 { 2 } else { 3 };
        [Form::Shared, Form::Free, Form::Scaled][..forms]
            .iter()
            .filter_map(|&form| self.em.run(&self.blocks, start, form, effort))
            .max_by(|a, b| self.evidence(a).total_cmp(&self.evidence(b)))
    }

    fn evidence(&self, fit: &Fit) -> f64 {
        fit.evidence(self.blocks.len())
    }
}

/// `modes` with one pair made a single Gaussian: the pair that gains the least entropy by it.
fn merge_closest(modes: &[Mode]) -> Option<Vec<Mode>> {
    let merge = |(i, j): (usize, usize)| {
        let (a, b) = (&modes[i], &modes[j]);
        let weight = a.weight + b.weight;
        let (share, shift) = (b.weight / weight, &b.mean - &a.mean);
        let matrix = (&a.covariance.matrix + outer(&shift) * share) * (1.0 - share)
            + &b.covariance.matrix * share;
        let merged = Mode::new(weight, &a.mean + shift * share, Covariance::new(matrix).ok()?);
        let spread = |mode: &Mode| mode.weight * mode.covariance.log_volume();
        Some((spread(&merged) - spread(a) - spread(b), i, j, merged))
    };
    let pairs = (0..modes.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
    let (_, i, j, merged) = pairs.filter_map(merge).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut modes = modes.to_vec();
    modes[i] = merged;
    modes.swap_remove(j);
    Some(modes)
}

/// Ways to halve a mode: side by side along several directions, and a core inside a halo.
fn splits(mode: &Mode, rng: &mut ChaCha8Rng) -> Vec<[Mode; 2]> {
    let Covariance { matrix, root, precision, .. } = &mode.covariance;
    let half = |weight, mean, matrix| Some(Mode::new(weight, mean, Covariance::new(matrix).ok()?));
    let unit =
        |direction: Array1<f64>| &direction / direction.dot(&precision.dot(&direction)).sqrt();
    let mut random = || root.dot(&mode.mean.map(|_| rng.sample::<f64, _>(StandardNormal)));

    let longest = (0..8).fold(unit(random()), |direction, _| unit(matrix.dot(&direction)));
    let others = (0..if mode.mean.len() > 1 { RANDOM_SPLITS } else { 0 }).map(|_| unit(random()));
    let side_by_side = others.chain([longest]).map(|direction| {
        let offset = direction * SPLIT_OFFSET;
        let narrower = matrix - outer(&offset);
        Some([
            half(0.5, &mode.mean - &offset, narrower.clone())?,
            half(0.5, &mode.mean + &offset, narrower)?,
        ])
    });
    let core = half(0.75, mode.mean.clone(), matrix * 0.4);
    let halo = half(0.25, mode.mean.clone(), matrix * 2.8);
    side_by_side.chain([core.zip(halo).map(Into::into)]).flatten().collect()
}
