//! What the descent needs to know about the sources.

use ndarray::{Array1, Array2, ArrayRef2, Axis, Zip};

/// The Hessian of two Gaussian outputs is singular.
const LEAST_CURVATURE: f64 = 0.002;

/// A probability model of each output y = W x, where x is white and W has rows of length 1
/// when the model is learned.
pub(crate) trait SourceModel {
    /// Fits each source's model to the outputs of `unmixing`.
    fn learn(&mut self, unmixing: &ArrayRef2<f64>);

    /// Measures the outputs of `unmixing` under the models that were last learned.
    fn evaluate(&self, unmixing: &ArrayRef2<f64>) -> Evaluation;

    /// How many independent samples each output was worth when it was last learned.
    fn effective_samples(&self) -> &Array1<f64>;

    /// Whether a few samples hold much of the power. Then even a short step can overshoot.
    fn has_extremes(&self) -> bool;
}

/// Means over the samples, where ψ is the score: the derivative of minus the log density.
pub(crate) struct Evaluation {
    /// Minus the log density of each output.
    pub entropies: Array1<f64>,
    /// ψᵢ yⱼ
    pub score_by_output: Array2<f64>,
    /// ψᵢ′ yⱼ², or an approximation of it.
    pub curvature: Array2<f64>,
}

impl Evaluation {
    pub(super) fn hessian(&self) -> BlockHessian {
        // Zero for an exact model. The curvature of a nearly Gaussian pair is smaller than its error.
        let excess = (&self.score_by_output.diag() - 1.0).insert_axis(Axis(1));
        BlockHessian::new(&self.curvature - excess)
    }
}

/// The Hessian of independent outputs: [[cᵢⱼ, 1], [1, cⱼᵢ]] for each pair, made positive definite.
pub(super) struct BlockHessian {
    /// The diagonal entry of the inverse block, and the one beside it.
    own: Array2<f64>,
    opposite: Array2<f64>,
}

impl BlockHessian {
    fn new(curvature: Array2<f64>) -> Self {
        let (mut own, mut opposite) = (transposed(&curvature), curvature);
        Zip::from(&mut own).and(&mut opposite).for_each(|own, opposite| {
            let (ji, ij) = (*own, *opposite);
            let least_eigenvalue = (ij + ji - ((ij - ji).powi(2) + 4.0).sqrt()) / 2.0;
            let lift = (LEAST_CURVATURE - least_eigenvalue).max(0.0);
            *opposite = -1.0 / ((ij + lift) * (ji + lift) - 1.0);
            *own = -(ji + lift) * *opposite;
        });
        Self { own, opposite }
    }

    pub fn solve(&self, gradient: &Array2<f64>) -> Array2<f64> {
        transposed(gradient) * &self.opposite + &self.own * gradient
    }
}

/// A row-major copy, on which the arithmetic that follows is vectorised.
fn transposed(matrix: &ArrayRef2<f64>) -> Array2<f64> {
    let mut transposed = Array2::zeros(matrix.t().raw_dim());
    transposed.assign(&matrix.t());
    transposed
}
