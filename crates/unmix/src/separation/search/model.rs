//! What the descent needs to know about the sources.

use ndarray::{Array1, Array2, ArrayRef2};

/// A probability model of each output y = W x, where x is white and W has rows of length 1
/// when the model is learned.
pub(crate) trait SourceModel {
    /// Fits each source's model to the outputs of `unmixing`.
    fn learn(&mut self, unmixing: &ArrayRef2<f64>);

    /// Measures the outputs of `unmixing` under the models that were last learned.
    fn evaluate(&self, unmixing: &ArrayRef2<f64>) -> Evaluation;

    /// How many independent samples each output was worth when it was last learned.
    fn effective_samples(&self) -> &Array1<f64>;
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
