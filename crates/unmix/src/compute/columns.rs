//! Arithmetic on each column of a row-major block, vectorised however few the columns are.

use ndarray::{Array1, ArrayRef1, ArrayRef2};

use super::Kernels;

const ROW_MAJOR: &str = "blocks are row-major";

/// Replaces each value by `(value - origin) * gain` of its column.
pub(crate) fn shift_and_scale(
    block: &mut ArrayRef2<f64>,
    origin: &ArrayRef1<f64>,
    gain: &ArrayRef1<f64>,
) {
    let [origin, gain] = [origin, gain].map(|row| row.to_vec().repeat(rows_at_once(row.len())));
    let values = block.as_slice_mut().expect(ROW_MAJOR);
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for rows in values.chunks_mut(origin.len()) {
                for ((value, origin), gain) in rows.iter_mut().zip(&origin).zip(&gain) {
                    *value = (*value - origin) * gain;
                }
            }
        },
    );
}

pub(crate) fn column_sums(block: &ArrayRef2<f64>) -> Array1<f64> {
    reduce_columns(block, |sum, value| sum + value)
}

/// The largest magnitude in each column.
pub(crate) fn column_reaches(block: &ArrayRef2<f64>) -> Array1<f64> {
    reduce_columns(block, |reach, value| if value.abs() > reach { value.abs() } else { reach })
}

/// Starts from 0, and also joins partial results with `join`.
fn reduce_columns(block: &ArrayRef2<f64>, join: impl Fn(f64, f64) -> f64) -> Array1<f64> {
    let (values, columns) = (block.as_slice().expect(ROW_MAJOR), block.ncols());
    let mut partial = vec![0.0; columns * rows_at_once(columns)];
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for rows in values.chunks(partial.len()) {
                partial.iter_mut().zip(rows).for_each(|(own, &value)| *own = join(*own, value));
            }
        },
    );
    let of_column = |column| partial[column..].iter().step_by(columns).copied().fold(0.0, &join);
    (0..columns).map(of_column).collect()
}

/// Enough rows for a long loop, which a whole number of unrolled steps fills.
fn rows_at_once(columns: usize) -> usize {
    const UNROLLED: usize = 32;
    let whole_steps = UNROLLED >> columns.trailing_zeros().min(UNROLLED.ilog2());
    if columns > 8 * UNROLLED {
        1
    } else {
        whole_steps * (8 * UNROLLED).div_ceil(whole_steps * columns)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};

    use super::*;

    #[test]
    fn every_width_agrees_with_plain_arithmetic() {
        for columns in [1, 2, 3, 21, 64, 300] {
            let whole = |(row, column): (usize, usize)| (row * (column + 7) % 101) as f64 - 60.0;
            let mut block = Array2::from_shape_fn((333, columns), whole);
            assert_eq!(column_sums(&block), block.sum_axis(Axis(0)));
            let reaches = block.fold_axis(Axis(0), 0.0, |most, value| value.abs().max(*most));
            assert_eq!(column_reaches(&block), reaches);

            let origin = block.row(5).to_owned();
            let expected = (&block - &origin) * &reaches;
            shift_and_scale(&mut block, &origin, &reaches);
            assert_eq!(block, expected);
        }
    }
}
