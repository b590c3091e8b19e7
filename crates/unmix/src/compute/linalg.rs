//! Float64 linear algebra: faer, on `ndarray` values and on the calling thread.

use faer::linalg::matmul::{matmul, triangular};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array1, Array2, ArrayRef2, Axis};

use crate::{Error, Result};

pub(crate) fn product(left: &ArrayRef2<f64>, right: &ArrayRef2<f64>) -> Array2<f64> {
    let mut result = Array2::zeros((left.nrows(), right.ncols()));
    write_product(left, right, &mut result);
    result
}

/// `result = left · right`
pub(crate) fn write_product(
    left: &ArrayRef2<f64>,
    right: &ArrayRef2<f64>,
    result: &mut ArrayRef2<f64>,
) {
    matmul(as_faer_mut(result), Accum::Replace, as_faer(left), as_faer(right), 1.0, Par::Seq);
}

/// `sums += left · right`
pub(crate) fn add_product(
    left: &ArrayRef2<f64>,
    right: &ArrayRef2<f64>,
    sums: &mut ArrayRef2<f64>,
) {
    matmul(as_faer_mut(sums), Accum::Add, as_faer(left), as_faer(right), 1.0, Par::Seq);
}

/// Adds `rowsᵀ · rows` to the lower triangle of `sums`.
pub(crate) fn add_lower_gram(rows: &ArrayRef2<f64>, sums: &mut ArrayRef2<f64>) {
    use triangular::BlockStructure::{Rectangular, TriangularLower};
    let (rows, sums) = (as_faer(rows), as_faer_mut(sums));
    triangular::matmul(
        sums,
        TriangularLower,
        Accum::Add,
        rows.transpose(),
        Rectangular,
        rows,
        Rectangular,
        1.0,
        Par::Seq,
    );
}

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns.
/// Only the lower triangle is read.
pub(crate) fn symmetric_eigen(matrix: &ArrayRef2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let eigen =
        as_faer(matrix).self_adjoint_eigen(Side::Lower).map_err(|_| Error::Decomposition)?;
    let values = eigen.S().column_vector().iter().rev().copied().collect();
    Ok((values, from_faer(eigen.U().reverse_cols())))
}

/// The inverse of a square matrix. That of a singular one is not finite.
pub(crate) fn inverse(matrix: &ArrayRef2<f64>) -> Array2<f64> {
    from_faer(as_faer(matrix).partial_piv_lu().inverse().as_ref())
}

/// The logarithm of the size of a square matrix's determinant.
pub(crate) fn log_abs_determinant(matrix: &ArrayRef2<f64>) -> f64 {
    as_faer(matrix)
        .partial_piv_lu()
        .U()
        .diagonal()
        .column_vector()
        .iter()
        .map(|pivot| pivot.abs().ln())
        .sum()
}

/// Orthonormal columns with the span of `matrix`'s, which has no more columns than rows.
pub(crate) fn orthonormal_columns(matrix: &ArrayRef2<f64>) -> Array2<f64> {
    from_faer(as_faer(matrix).qr().compute_thin_Q().as_ref())
}

/// The indices of `matrix`'s columns, each as far as can be from the span of those before it.
pub(crate) fn pivots(matrix: &ArrayRef2<f64>) -> Vec<usize> {
    as_faer(matrix).col_piv_qr().P().arrays().0.to_vec()
}

/// The nearest matrix with orthonormal rows, or `None` if the rows are linearly dependent.
pub(crate) fn nearest_orthonormal_rows(matrix: &ArrayRef2<f64>) -> Result<Option<Array2<f64>>> {
    let (powers, axes) = symmetric_eigen(&product(matrix, &matrix.t()))?;
    let independent = powers.iter().all(|&power| power > 1e-14 * powers[0]);
    Ok(independent.then(|| product(&product(&(&axes / &powers.sqrt()), &axes.t()), matrix)))
}

/// Scales each row to length 1, and returns the lengths that they had.
pub(crate) fn normalise_rows(matrix: &mut Array2<f64>) -> Array1<f64> {
    let lengths = matrix.map_axis(Axis(1), |row| row.dot(&row).sqrt());
    *matrix /= &lengths.view().insert_axis(Axis(1));
    lengths
}

#[allow(unsafe_code)]
fn as_faer(matrix: &ArrayRef2<f64>) -> MatRef<'_, f64> {
    let ((rows, columns), strides) = (matrix.dim(), matrix.strides());
    // SAFETY: the pointer, shape and strides are those of an array that stays borrowed.
    unsafe { MatRef::from_raw_parts(matrix.as_ptr(), rows, columns, strides[0], strides[1]) }
}

#[allow(unsafe_code)]
fn as_faer_mut(matrix: &mut ArrayRef2<f64>) -> MatMut<'_, f64> {
    let ((rows, columns), strides) = (matrix.dim(), [matrix.strides()[0], matrix.strides()[1]]);
    // SAFETY: as in `as_faer`, and ndarray lets no two entries of a mutable array share memory.
    unsafe {
        MatMut::from_raw_parts_mut(matrix.as_mut_ptr(), rows, columns, strides[0], strides[1])
    }
}

fn from_faer(matrix: MatRef<'_, f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}
