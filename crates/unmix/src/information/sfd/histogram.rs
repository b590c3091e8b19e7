//! The histogram estimator.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::{Result, SfdEstimator, columns};

const BINS: usize = 10;

/// Differences of conditional probabilities on a grid of 10 by 10 equal bins. It takes two columns.
///
/// With P(b|a) the share of bin a's samples that have the other column in bin b, and D a bin's
/// width, β = (P(b|a) − P(b|a − 1)) / (D P(b|a)).
///
/// ```
/// use unmix::SfdEstimator;
///
/// # use ndarray::array;
/// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
/// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
/// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
/// let samples = normal.sample(5000, 0);
/// let truth = normal.score_difference(samples.view())?;
/// let error = unmix::HistogramSfd.estimate(samples.view())? - &truth;
/// assert!(error.pow2().sum() < 0.6 * truth.pow2().sum());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default)]
pub struct HistogramSfd;

impl SfdEstimator for HistogramSfd {
    fn estimate(&self, samples: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let table = columns(samples)?;
        table.require_columns("the histogram estimator", "exactly two columns", 2..=2)?;
        let standard = table.standardised();
        let axes = [0, 1].map(|axis| bin(standard.values.column(axis)));
        let mut difference = Array2::zeros(samples.dim());
        for (axis, column) in difference.columns_mut().into_iter().enumerate() {
            let ((own, width), (other, _)) = (&axes[axis], &axes[1 - axis]);
            // The first row is the empty bin to the left of the data.
            let mut conditional = [[0.0; BINS]; BINS + 1];
            own.iter().zip(other).for_each(|(&a, &b)| conditional[a + 1][b] += 1.0);
            for row in &mut conditional {
                let total = row.iter().sum::<f64>().max(1.0);
                row.iter_mut().for_each(|count| *count /= total);
            }
            for (beta, (&a, &b)) in column.into_iter().zip(own.iter().zip(other)) {
                *beta = (1.0 - conditional[a][b] / conditional[a + 1][b]) / width;
            }
        }
        Ok(difference / standard.stds)
    }
}

/// Each value's bin, and the bins' width.
fn bin(values: ArrayView1<'_, f64>) -> (Vec<usize>, f64) {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), &x| (x.min(low), x.max(high)));
    let width = (high - low) / BINS as f64;
    (values.iter().map(|x| (((x - low) / width) as usize).min(BINS - 1)).collect(), width)
}
