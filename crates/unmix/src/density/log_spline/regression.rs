//! Poisson regression of the cells' counts on a spline, under a prior that is learned with it.

use super::INTERVALS;
use super::banded::{BAND, Banded, Vector};
use super::cells::{Cells, PerCell};
use super::knots::{Knots, dot};
use crate::compute::logarithm;

/// Newton steps. The prior is updated after all but the last two.
const STEPS: usize = 6;
/// From this step on the fit is near enough to correct the cells by.
const ROUGH_FIT: usize = 2;
const FIRST_VARIANCE: f64 = 0.1;
/// Keeps the fall at a hard edge finite.
const MOST_VARIANCE: f64 = 10.0;
/// Degrees of freedom beyond a Gaussian's, whose score would give the descent no direction.
const LEAST_FREEDOM: f64 = 3.0;
/// The weight of the shared variance in each jump's own, against 1 for a well determined jump.
const POOLING: f64 = 0.25;

/// The coefficients of minus the log density.
#[inline(always)]
pub(super) fn fit(cells: &mut Cells, knots: &Knots) -> Vector {
    let mut prior = Prior::new(knots);
    let (mut surprises, mut least) = (surprises_of(cells, 1.0, 0.1), surprises_of(cells, 4.0, 4.0));
    let mut coefficients = [0.0; _];
    for step in 0..STEPS {
        let (mut system, target) = newton_system(cells, &surprises);
        prior.add_precision(&mut system);
        let factors = system.factor();
        coefficients = factors.solve(target);
        if step == ROUGH_FIT {
            cells.correct_exposures(knots, &coefficients);
            least = surprises_of(cells, 4.0, 4.0);
        }
        // The next step starts from no more than a few times each cell's count, or it would be slow.
        surprises = cells.surprises(&coefficients);
        surprises
            .iter_mut()
            .zip(&least)
            .for_each(|(surprise, least)| *surprise = surprise.max(*least));
        if step + 2 < STEPS {
            prior.learn(&coefficients, &factors.inverse());
        }
    }
    coefficients
}

/// The surprises at which each cell expects `times` its count, `plus` some.
#[inline(always)]
fn surprises_of(cells: &Cells, times: f64, plus: f64) -> PerCell {
    let mut surprises = cells.exposures;
    for (surprise, count) in surprises.iter_mut().zip(&cells.counts) {
        *surprise = f64::from(logarithm((*surprise / (times * count + plus)) as f32));
    }
    surprises
}

/// The normal equations of the likelihood, expanded around `surprises`.
#[inline(always)]
fn newton_system(cells: &Cells, surprises: &PerCell) -> (Banded, Vector) {
    let (mut weights, mut responses) = (cells.expected(surprises), *surprises);
    for ((weight, response), count) in weights.iter_mut().zip(&mut responses).zip(&cells.counts) {
        let expected = *weight;
        // A cell with far more samples than expected would make the step overshoot.
        *weight = expected.max(count / 2.0) + 1e-9;
        *response = *weight * *response + expected - count;
    }
    let (mut system, mut target) = (Banded::zeros(cells.intervals + 2), [0.0; _]);
    for interval in 0..cells.intervals {
        for cell in cells.of(interval) {
            system.add_outer(interval, &cells.weights[cell], weights[cell]);
            for (target, basis) in
                target[interval..interval + 3].iter_mut().zip(cells.weights[cell])
            {
                *target += basis * responses[cell];
            }
        }
    }
    (system, target)
}

/// A Gaussian for the jump in the second derivative at each inner knot.
struct Prior {
    jumps: Vec<[f64; BAND]>,
    variances: [f64; INTERVALS],
    shared: f64,
}

impl Prior {
    #[inline(always)]
    fn new(knots: &Knots) -> Self {
        let jumps =
            (0..knots.intervals() - 1).map(|interval| knots.jump_weights(interval)).collect();
        Self { jumps, variances: [FIRST_VARIANCE; _], shared: FIRST_VARIANCE }
    }

    #[inline(always)]
    fn add_precision(&self, system: &mut Banded) {
        for (first, (jump, variance)) in self.jumps.iter().zip(self.variances).enumerate() {
            system.add_outer(first, jump, variance.recip());
        }
    }

    /// The fixed-point update of MacKay, "Bayesian interpolation", pooled over the jumps.
    #[inline(always)]
    fn learn(&mut self, coefficients: &Vector, covariance: &Banded) {
        let mut evidence = [(0.0, 0.0); INTERVALS];
        let (mut power, mut freedom) = (0.0, 0.0);
        for (first, (jump, variance)) in self.jumps.iter().zip(self.variances).enumerate() {
            let determined =
                (1.0 - covariance.quadratic_form(first, jump) / variance).clamp(1e-9, 1.0);
            evidence[first] = (dot(jump, &coefficients[first..]).powi(2), determined);
            power += evidence[first].0 / variance;
            freedom += determined;
        }
        let change = (power / freedom).max((LEAST_FREEDOM / freedom).powi(2).min(4.0));
        self.shared = (self.shared * change).clamp(1e-12, MOST_VARIANCE);
        for (variance, (power, determined)) in self.variances.iter_mut().zip(evidence) {
            *variance =
                ((power + POOLING * self.shared) / (determined + POOLING)).min(MOST_VARIANCE);
        }
    }
}
