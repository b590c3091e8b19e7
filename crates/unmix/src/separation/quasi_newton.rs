//! The optimiser of every contrast: L-BFGS on top of the contrast's own estimate of its Hessian.
//!
//! After Ablin, Cardoso and Gramfort, "Faster independent component analysis by preconditioning
//! with Hessian approximations".

use std::collections::VecDeque;

use ndarray::{Array, ArrayRef, Dimension};

/// The steps that are remembered.
pub(super) const MEMORY: usize = 7;
const BACKTRACKS: usize = 4;

/// A contrast around one point, against steps that are arrays of dimension `D`.
pub(super) trait Terrain<D: Dimension> {
    fn contrast(&self) -> f64;

    fn gradient(&self) -> &Array<f64, D>;

    /// The inverse of a positive definite estimate of the Hessian, times `gradient`.
    fn precondition(&self, gradient: &Array<f64, D>) -> Array<f64, D>;

    /// The `step`, shortened where it would go further than the contrast can be trusted.
    fn within_reach(&self, step: Array<f64, D>) -> Array<f64, D>;
}

/// Recent steps, the latest first. They hold only as long as the contrast stays the same function.
#[derive(Default)]
pub(super) struct Memory<D: Dimension>(VecDeque<Secant<D>>);

struct Secant<D: Dimension> {
    step: Array<f64, D>,
    /// What the step did to the gradient.
    change: Array<f64, D>,
    /// The inner product of the two.
    curvature: f64,
}

impl<D: Dimension> Memory<D> {
    /// A lower point than `here`, if a step finds one. `after` says where a step leads.
    pub fn step<T: Terrain<D>>(
        &mut self,
        here: &T,
        after: impl Fn(&Array<f64, D>) -> T,
    ) -> Option<T> {
        let mut step = here.within_reach(self.direction(here));
        for _ in 0..BACKTRACKS {
            let expected = inner(&step, here.gradient());
            if expected >= 0.0 {
                break;
            }
            let next = after(&step);
            let change = next.contrast() - here.contrast();
            if change < 0.0 {
                self.remember(step, next.gradient() - here.gradient());
                return Some(next);
            }
            // The minimum of the parabola through what is known.
            step *= (expected / (2.0 * (expected - change))).max(0.1);
        }
        if std::mem::take(&mut self.0).is_empty() { None } else { self.step(here, after) }
    }

    /// The next step, untried, if the last one found the contrast curved as at a minimum.
    pub fn guess(&self, here: &impl Terrain<D>) -> Option<Array<f64, D>> {
        let step = (!self.0.is_empty()).then(|| here.within_reach(self.direction(here)));
        step.filter(|step| inner(step, here.gradient()) < 0.0)
    }

    fn remember(&mut self, step: Array<f64, D>, change: Array<f64, D>) {
        let curvature = inner(&step, &change);
        if curvature > 0.0 {
            self.0.push_front(Secant { step, change, curvature });
            self.0.truncate(MEMORY);
        }
    }

    /// The two-loop recursion.
    fn direction(&self, here: &impl Terrain<D>) -> Array<f64, D> {
        let mut residual = -here.gradient();
        let mut shares = Vec::with_capacity(MEMORY);
        for Secant { step, change, curvature } in &self.0 {
            let share = inner(step, &residual) / curvature;
            residual.scaled_add(-share, change);
            shares.push(share);
        }
        let mut direction = here.precondition(&residual);
        for (Secant { step, change, curvature }, share) in self.0.iter().zip(shares).rev() {
            let correction = share - inner(change, &direction) / curvature;
            direction.scaled_add(correction, step);
        }
        direction
    }
}

fn inner<D: Dimension>(left: &ArrayRef<f64, D>, right: &ArrayRef<f64, D>) -> f64 {
    left.flatten().dot(&right.flatten())
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Ix1, array};

    use super::*;

    /// Rosenbrock's valley, whose only minimum is at (1, 1).
    struct Valley {
        at: Array1<f64>,
        gradient: Array1<f64>,
    }

    impl Valley {
        fn at(at: Array1<f64>) -> Self {
            let (x, wall) = (at[0], at[1] - at[0].powi(2));
            Self { at, gradient: array![2.0 * (x - 1.0) - 400.0 * x * wall, 200.0 * wall] }
        }
    }

    impl Terrain<Ix1> for Valley {
        fn contrast(&self) -> f64 {
            (1.0 - self.at[0]).powi(2) + 100.0 * (self.at[1] - self.at[0].powi(2)).powi(2)
        }

        fn gradient(&self) -> &Array1<f64> {
            &self.gradient
        }

        fn precondition(&self, gradient: &Array1<f64>) -> Array1<f64> {
            gradient / 10.0
        }

        fn within_reach(&self, step: Array1<f64>) -> Array1<f64> {
            &step / step.dot(&step).sqrt().max(1.0)
        }
    }

    #[test]
    fn a_crude_hessian_is_enough_to_follow_a_curved_valley() {
        let (mut here, mut memory) = (Valley::at(array![-1.2, 1.0]), Memory::default());
        for _ in 0..100 {
            let Some(next) = memory.step(&here, |step| Valley::at(&here.at + step)) else { break };
            here = next;
        }
        assert!(here.at.iter().all(|value| (value - 1.0).abs() < 1e-4), "{}", here.at);
    }
}
