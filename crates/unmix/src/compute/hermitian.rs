//! The one decomposition that complex spectra need.

use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayRef2};
use num_complex::Complex64;

use crate::{Error, Result};

/// The eigenvalues of a Hermitian matrix, largest first, and its eigenvectors as columns.
pub(crate) fn hermitian_eigen(
    matrix: &ArrayRef2<Complex64>,
) -> Result<(Array1<f64>, Array2<Complex64>)> {
    let copy = Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)]);
    let eigen = copy.self_adjoint_eigen(Side::Lower).map_err(|_| Error::Decomposition)?;
    let values = eigen.S().column_vector().iter().rev().map(|value| value.re).collect();
    let vectors = eigen.U().reverse_cols();
    Ok((values, Array2::from_shape_fn(vectors.shape(), |index| vectors[index])))
}
