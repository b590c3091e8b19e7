//! Descent on the outputs' mutual information, Σ H(yᵢ) − log|det W|.
//!
//! It is L-BFGS on the relative gradient, preconditioned by one 2 x 2 block of the Hessian for each
//! pair of outputs. The source model is learned again every few steps.

use ndarray::{Array2, ArrayRef2, Axis, Ix2, Zip};

use super::model::{BlockHessian, SourceModel};
use crate::Result;
use crate::compute::linalg::{log_abs_determinant, normalise_rows, product};
use crate::progress::Monitor;
use crate::separation::quasi_newton::{MEMORY, Memory, Terrain};

/// Learning costs about two steps, and pays for itself after three.
const STEPS_WITH_ONE_MODEL: usize = 3;
/// Nats for each output. Real signals fit no model exactly, and would gain this little for ever.
const LEAST_GAIN: f64 = 2e-5;
/// No output turns by more radians than this in one step.
const REACH: f64 = 1.0;

/// When to stop, as squared steps over their sampling variance.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// A model that was learned this near to its own minimum is kept. Learning it again and again
    /// would draw the outputs towards its noise.
    pub keep_model: f64,
    pub step: f64,
}

/// Where a descent ended.
#[derive(Clone)]
pub(crate) struct Outcome {
    /// Its rows have length 1.
    pub unmixing: Array2<f64>,
    /// The mutual information there, up to a constant.
    pub contrast: f64,
    pub converged: bool,
}

/// Descends until no output's next step matters, or the monitor has counted `last_iteration`.
pub(crate) fn descend(
    model: &mut impl SourceModel,
    mut unmixing: Array2<f64>,
    tolerance: Tolerance,
    last_iteration: usize,
    monitor: &mut Monitor<'_>,
) -> Result<Outcome> {
    let (mut least_contrast, mut least_significance) = (f64::INFINITY, f64::INFINITY);
    let least_gain = LEAST_GAIN * unmixing.nrows() as f64;
    loop {
        normalise_rows(&mut unmixing);
        model.learn(&unmixing);
        let log_determinant = log_abs_determinant(&unmixing);
        let (mut here, mut memory) =
            (Slope::at(unmixing, log_determinant, model), Memory::default());
        let first = here.significance;
        // Learning has noise of its own, which could lead in circles.
        let progressed = here.contrast < least_contrast - least_gain || first < least_significance;
        (least_contrast, least_significance) =
            (here.contrast.min(least_contrast), first.min(least_significance));
        let is_last_model = first < tolerance.keep_model || !progressed;
        let (steps, enough) = if is_last_model {
            (usize::MAX, tolerance.step)
        } else {
            (STEPS_WITH_ONE_MODEL, tolerance.step.max(first / 50.0))
        };
        for step in 0..steps {
            if here.significance < enough {
                break;
            }
            if monitor.progress.iterations >= last_iteration {
                return Ok(here.into_outcome(false));
            }
            // Where not even a short step along the gradient helps, only rounding is left.
            let Some(next) = memory.step(&here, |step| here.after(step, model)) else { break };
            let gain = here.contrast - next.contrast;
            here = next;
            monitor.count_iteration()?;
            let crawls = step > 2 * MEMORY && gain < least_gain;
            if crawls || gain * model.effective_samples()[0] < tolerance.step / 100.0 {
                break;
            }
        }
        if is_last_model {
            return Ok(here.into_outcome(true));
        }
        // The next model must look at its point anyway, so the step there costs no pass.
        unmixing = match memory.guess(&here).filter(|_| !model.has_extremes()) {
            Some(step) => here.moved(&step),
            None => here.unmixing,
        };
    }
}

/// The contrast around a point, against steps E that take W to exp(E) W. E's diagonal is zero, as
/// scale is left to the model, so no step changes the determinant.
struct Slope {
    unmixing: Array2<f64>,
    log_determinant: f64,
    contrast: f64,
    gradient: Array2<f64>,
    hessian: BlockHessian,
    /// The square of the Newton step over its sampling variance, as the worst output's mean.
    significance: f64,
}

impl Slope {
    fn at(unmixing: Array2<f64>, log_determinant: f64, model: &impl SourceModel) -> Self {
        let evaluation = model.evaluate(&unmixing);
        let hessian = evaluation.hessian();
        let mut gradient = evaluation.score_by_output;
        gradient.diag_mut().fill(0.0);
        let gains = hessian.solve(&gradient) * &gradient;
        let of_outputs =
            (gains.sum_axis(Axis(0)) + gains.sum_axis(Axis(1))) * model.effective_samples();
        let weights_of_an_output = 2 * (gains.nrows().max(2) - 1);
        Self {
            contrast: evaluation.entropies.sum() - log_determinant,
            significance: of_outputs.fold(0.0, |worst, gain| gain.max(worst))
                / weights_of_an_output as f64,
            unmixing,
            log_determinant,
            gradient,
            hessian,
        }
    }

    fn after(&self, step: &ArrayRef2<f64>, model: &impl SourceModel) -> Self {
        Self::at(self.moved(step), self.log_determinant, model)
    }

    fn moved(&self, step: &ArrayRef2<f64>) -> Array2<f64> {
        product(&exponential(step), &self.unmixing)
    }

    fn into_outcome(mut self, converged: bool) -> Outcome {
        normalise_rows(&mut self.unmixing);
        Outcome { unmixing: self.unmixing, contrast: self.contrast, converged }
    }
}

impl Terrain<Ix2> for Slope {
    fn contrast(&self) -> f64 {
        self.contrast
    }

    fn gradient(&self) -> &Array2<f64> {
        &self.gradient
    }

    fn precondition(&self, gradient: &Array2<f64>) -> Array2<f64> {
        self.hessian.solve(gradient)
    }

    /// Shortens the steps of the outputs that would turn further than their model holds.
    fn within_reach(&self, mut step: Array2<f64>) -> Array2<f64> {
        let shrink = step.map_axis(Axis(1), |row| (REACH / row.dot(&row).sqrt()).min(1.0));
        Zip::indexed(&mut step).for_each(|(i, j), entry| *entry *= shrink[i].min(shrink[j]));
        step
    }
}

/// By scaling and squaring. Unlike I + E, it turns a pair without stretching it.
fn exponential(step: &ArrayRef2<f64>) -> Array2<f64> {
    let size = step.abs().sum_axis(Axis(1)).fold(0.0, |most, row| row.max(most));
    let squarings = (4.0 * size).log2().ceil().max(0.0) as i32;
    let (small, identity) = (step / 2f64.powi(squarings), Array2::eye(step.nrows()));
    let square = product(&small, &small);
    let series =
        product(&square, &(&identity / 2.0 + &small / 6.0 + &square / 24.0)) + small + identity;
    (0..squarings).fold(series, |power, _| product(&power, &power))
}
