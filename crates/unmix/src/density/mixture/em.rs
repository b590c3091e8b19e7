//! Expectation–maximisation for a Gaussian mixture of a given order.

use ndarray::{Array1, Array2};

use super::Covariance;
use super::blocks::{Blocks, Moments};
use super::joint::Mode;
use crate::Threads;

/// Each covariance is drawn towards the typical one with the weight of this many samples, which
/// keeps a mode from collapsing onto a few points.
const PRIOR_SAMPLES: f64 = 2.0;
/// A mode that holds fewer samples than this is dropped.
const LEAST_SAMPLES: f64 = 0.5;
/// Keeps a mode factorable when its points lie exactly on a line.
const RIDGE: f64 = 1e-12;

/// How much the modes' covariances may differ.
#[derive(Debug, Clone, Copy)]
pub(super) enum Form {
    /// Not at all.
    Shared,
    /// In size alone.
    Scaled,
    /// In size and shape.
    Free,
}

/// When to stop: after `steps`, or once a step changes the log-likelihood by less than `gain`.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub steps: usize,
    pub gain: f64,
}

/// Modes, and how well they explain the points that they were fitted to.
#[derive(Clone)]
pub(super) struct Fit {
    pub modes: Vec<Mode>,
    pub form: Form,
    pub log_likelihood: f64,
}

impl Fit {
    /// The log-likelihood less the Bayesian information criterion's penalty. More is better.
    pub fn evidence(&self, samples: usize) -> f64 {
        let (order, size) = (self.modes.len(), self.modes[0].mean.len());
        let shape = size * (size + 1) / 2;
        let spreads = match self.form {
            Form::Shared => shape,
            Form::Scaled => shape + order - 1,
            Form::Free => shape * order,
        };
        let parameters = order * (size + 1) - 1 + spreads;
        self.log_likelihood - 0.5 * parameters as f64 * (samples as f64).ln()
    }
}

/// What every run of EM on one data set shares.
pub(super) struct Em<'a> {
    /// For each axis, the least variance that a mode may have along it with the others held fixed.
    pub floors: &'a [f64],
    pub threads: &'a Threads,
}

impl Em<'_> {
    /// Improves `start` by at least one step. Gives `None` if a covariance degenerates.
    pub fn run(&self, points: &Blocks, start: &[Mode], form: Form, effort: Effort) -> Option<Fit> {
        let (mut log_likelihood, mut moments) = points.expect(start, self.threads);
        let mut modes = start.to_vec();
        for _ in 0..effort.steps {
            let before = log_likelihood;
            modes = self.maximise(&modes, &moments, form)?;
            (log_likelihood, moments) = points.expect(&modes, self.threads);
            if (log_likelihood - before).abs() < effort.gain {
                break;
            }
        }
        log_likelihood.is_finite().then_some(Fit { modes, form, log_likelihood })
    }

    fn maximise(&self, modes: &[Mode], moments: &[Moments], form: Form) -> Option<Vec<Mode>> {
        let size = self.floors.len();
        // The harmonic mean, because a few wide modes in a heavy tail would swamp the plain one.
        let precision =
            weighted_sum(size, modes.iter().map(|m| (m.weight, &m.covariance.precision)));
        let typical = Covariance::new(precision).ok()?;
        let alive = || modes.iter().zip(moments).filter(|(_, sums)| sums.count >= LEAST_SAMPLES);
        let total: f64 = alive().map(|(_, sums)| sums.count).sum();
        let weights: Vec<f64> = alive().map(|(_, sums)| sums.count / total).collect();
        let scatters: Vec<_> = alive().map(|(_, sums)| scatter(sums, &typical.precision)).collect();
        let covariances: Option<Vec<_>> = match form {
            Form::Free => scatters.into_iter().map(|matrix| self.floored(matrix)).collect(),
            Form::Shared => self
                .floored(weighted_sum(size, weights.iter().copied().zip(&scatters)))
                .map(|shared| vec![shared; weights.len()]),
            Form::Scaled => {
                let volume =
                    |scatter: &Array2<f64>| (&typical.matrix * scatter).sum() / size as f64;
                let volumes: Vec<f64> = scatters.iter().map(volume).collect();
                let shares = weights.iter().zip(&volumes).map(|(weight, volume)| weight / volume);
                let shape = weighted_sum(size, shares.zip(&scatters));
                volumes.iter().map(|&volume| self.floored(&shape * volume)).collect()
            }
        };
        let mean = |(mode, sums): (&Mode, &Moments)| {
            Array1::from_shape_fn(size, |axis| mode.mean[axis] + sums.first[axis] / sums.count)
        };
        let parts = weights.into_iter().zip(alive().map(mean)).zip(covariances?);
        let modes: Vec<_> = parts.map(|((w, mean), spread)| Mode::new(w, mean, spread)).collect();
        (!modes.is_empty()).then_some(modes)
    }

    fn floored(&self, mut matrix: Array2<f64>) -> Option<Covariance> {
        matrix.diag_mut().map_inplace(|variance| *variance *= 1.0 + RIDGE);
        let covariance = Covariance::new(matrix).ok()?;
        let lack = |axis: usize| self.floors[axis] - covariance.precision[[axis, axis]].recip();
        if (0..self.floors.len()).all(|axis| lack(axis) <= 0.0) {
            return Some(covariance);
        }
        let mut widened = covariance.matrix.clone();
        widened.diag_mut().indexed_iter_mut().for_each(|(axis, v)| *v += lack(axis).max(0.0));
        Covariance::new(widened).ok()
    }
}

/// The covariance of a mode's points about their own mean, drawn towards `typical`.
fn scatter(sums: &Moments, typical: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(typical.dim(), |(i, j)| {
        let own = sums.second[[i.max(j), i.min(j)]] - sums.first[i] * sums.first[j] / sums.count;
        (own + PRIOR_SAMPLES * typical[[i, j]]) / (sums.count + PRIOR_SAMPLES)
    })
}

fn weighted_sum<'a>(
    size: usize,
    terms: impl Iterator<Item = (f64, &'a Array2<f64>)>,
) -> Array2<f64> {
    let mut sum = Array2::zeros((size, size));
    terms.for_each(|(weight, matrix)| sum.scaled_add(weight, matrix));
    sum
}
