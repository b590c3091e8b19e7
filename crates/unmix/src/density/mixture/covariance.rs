//! A covariance matrix together with its Cholesky factors.

use ndarray::Array2;

use crate::compute::linalg::{nearest_orthonormal_rows, product};

/// A variable is a combination of the earlier ones when they leave less of its variance than this.
const LEAST_UNEXPLAINED: f64 = 1e-13;

/// A positive definite matrix S = L Lᵀ.
///
/// A fit factors thousands of 2 x 2 matrices, where plain loops beat a blocked library routine.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Covariance {
    pub matrix: Array2<f64>,
    /// L, lower triangular.
    pub root: Array2<f64>,
    /// L⁻¹, lower triangular.
    pub whitener: Array2<f64>,
    /// S⁻¹.
    pub precision: Array2<f64>,
}

impl Covariance {
    /// Factors `matrix`, or gives the first variable that the earlier ones determine.
    pub fn new(matrix: Array2<f64>) -> Result<Self, usize> {
        let size = matrix.nrows();
        let mut root = Array2::<f64>::zeros((size, size));
        let mut whitener = root.clone();
        for i in 0..size {
            for j in 0..=i {
                let rest =
                    matrix[[i, j]] - (0..j).map(|k| root[[i, k]] * root[[j, k]]).sum::<f64>();
                if j < i {
                    root[[i, j]] = rest / root[[j, j]];
                } else if rest.is_normal() && rest > LEAST_UNEXPLAINED * matrix[[i, i]].abs() {
                    root[[i, i]] = rest.sqrt();
                } else {
                    return Err(i);
                }
            }
            whitener[[i, i]] = root[[i, i]].recip();
            for j in 0..i {
                let known: f64 = (j..i).map(|k| root[[i, k]] * whitener[[k, j]]).sum();
                whitener[[i, j]] = -known / root[[i, i]];
            }
        }
        let precision = Array2::from_shape_fn((size, size), |(i, j)| {
            (i.max(j)..size).map(|k| whitener[[k, i]] * whitener[[k, j]]).sum()
        });
        Ok(Self { matrix, root, whitener, precision })
    }

    /// S^(−1/2): the whitening that changes the variables least, and so treats them all alike.
    pub fn symmetric_whitener(&self) -> Option<Array2<f64>> {
        Some(product(&nearest_orthonormal_rows(&self.root).ok()??, &self.whitener))
    }

    /// log det L, which is half of log det S.
    pub fn log_volume(&self) -> f64 {
        self.root.diag().iter().map(|pivot| pivot.ln()).sum()
    }
}
