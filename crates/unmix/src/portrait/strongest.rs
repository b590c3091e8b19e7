//! What stands out in a separation, for tables and captions.

use ndarray::{ArrayRef1, ArrayRef2};

use crate::compute::most_first;

/// The channels in order of the size of a component's `weights` on them, the largest first.
///
/// ```
/// assert_eq!(unmix::strongest_channels(&ndarray::array![0.5, -2.0, 1.0]), [1, 2, 0]);
/// ```
pub fn strongest_channels(weights: &ArrayRef1<f64>) -> Vec<usize> {
    most_first(weights.iter().map(|weight| weight.abs()))
}

/// Every pair in a symmetric matrix of `dependence`, with its value, the most dependent first.
///
/// ```
/// let dependence = ndarray::array![[0.0, 0.1, 0.7], [0.1, 0.0, 0.2], [0.7, 0.2, 0.0]];
/// assert_eq!(unmix::strongest_pairs(&dependence), [([0, 2], 0.7), ([1, 2], 0.2), ([0, 1], 0.1)]);
/// ```
pub fn strongest_pairs(dependence: &ArrayRef2<f64>) -> Vec<([usize; 2], f64)> {
    let upper = dependence.indexed_iter().filter(|((i, j), _)| i < j);
    let mut pairs: Vec<_> = upper.map(|((i, j), &value)| ([i, j], value)).collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
    pairs
}
