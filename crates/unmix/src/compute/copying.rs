//! Copying a block of numbers into float64, quickly for either memory order.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};

use super::vectorised;

/// So many columns fill a cache line of each row.
const COLUMNS: usize = 8;

pub(crate) fn copy_block<T: Copy + Into<f64>>(
    from: ArrayView2<'_, T>,
    mut to: ArrayViewMut2<'_, f64>,
) {
    if let (Some(to), Some(from)) = (to.as_slice_mut(), from.as_slice()) {
        return vectorised(
            #[inline(always)]
            || to.iter_mut().zip(from).for_each(|(to, &from)| *to = from.into()),
        );
    }
    if from.strides()[0] != 1 || from.nrows() < COLUMNS {
        return to.zip_mut_with(&from, |to, &from| *to = from.into());
    }
    let groups = from.axis_chunks_iter(Axis(1), COLUMNS);
    for (from, mut to) in groups.zip(to.axis_chunks_iter_mut(Axis(1), COLUMNS)) {
        if from.ncols() == COLUMNS && to.strides()[1] == 1 {
            transpose(from, to);
            continue;
        }
        for (from, mut to) in from.columns().into_iter().zip(to.columns_mut()) {
            to.zip_mut_with(&from, |to, &from| *to = from.into());
        }
    }
}

/// From a full group of contiguous columns to contiguous rows.
fn transpose<T: Copy + Into<f64>>(from: ArrayView2<'_, T>, mut to: ArrayViewMut2<'_, f64>) {
    const CONTIGUOUS: &str = "its stride is 1";
    let rows = from.nrows();
    let columns: [&[T]; COLUMNS] =
        std::array::from_fn(|column| &from.column(column).to_slice().expect(CONTIGUOUS)[..rows]);
    for (mut row, at) in to.outer_iter_mut().zip(0..rows) {
        let row = &mut row.as_slice_mut().expect(CONTIGUOUS)[..COLUMNS];
        row.iter_mut().zip(&columns).for_each(|(to, column)| *to = column[at].into());
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, ShapeBuilder, s};

    use super::*;

    #[test]
    fn every_pair_of_orders_keeps_each_value_in_its_place() {
        for (columns, orders) in
            [1, 3, 8, 21].into_iter().flat_map(|it| (0..4).map(move |k| (it, k)))
        {
            let value = |(row, column): (usize, usize)| (100 * row + column) as i16;
            let whole = Array2::from_shape_fn((40, columns).set_f(orders % 2 == 1), value);
            for from in [whole.slice(s![5..25, ..]), whole.slice(s![..;-2, ..;-1])] {
                let mut to = Array2::zeros((20, columns).set_f(orders > 1));
                copy_block(from, to.view_mut());
                assert_eq!(to, from.mapv(f64::from));
            }
        }
    }
}
