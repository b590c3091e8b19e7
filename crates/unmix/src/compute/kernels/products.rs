//! The two matrix products of a pass, on blocks that stay in registers.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::compute::Tile;

/// Rows computed together. Six by four vectors fill AVX-512's registers, six by two AVX2's.
pub(crate) const ROW_GROUP: usize = 6;

/// Calls `$kernel::<_, ROWS, VECTORS>` with the block shape for `$rows` rows.
macro_rules! with_block_shape {
    ($rows:expr, $kernel:ident($($argument:expr),*)) => {
        with_block_shape!(@rows $rows, $kernel($($argument),*), 1 2 3 4 5 6)
    };
    (@rows $rows:expr, $kernel:ident $arguments:tt, $($count:literal)*) => {
        match $rows {
            $(
                $count if S::f32s::LEN == 16 => $kernel::<S, $count, 4> $arguments,
                $count => $kernel::<S, $count, 2> $arguments,
            )*
            _ => unreachable!("a group has 1 to ROW_GROUP rows"),
        }
    };
}

#[simd]
pub(super) fn mix<S: Simd>(simd: S, weights: &[f32], input: &Tile, output: &mut Tile) {
    for first in (0..output.rows()).step_by(ROW_GROUP) {
        let rows = first..output.rows().min(first + ROW_GROUP);
        let (weights, output) = (&weights[first * input.rows()..], output.padded_mut(rows.clone()));
        with_block_shape!(rows.len(), mix_group(simd, weights, input, output));
    }
}

#[simd]
fn mix_group<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    weights: &[f32],
    input: &Tile,
    output: &mut [f32],
) {
    let (lanes, depth, stride) = (S::f32s::LEN, input.rows(), input.stride());
    let weights: [&[f32]; ROWS] = from_fn(|row| &weights[row * depth..][..depth]);
    let input = input.padded(0..depth);
    for start in (0..stride).step_by(VECTORS * lanes) {
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
        for k in 0..depth {
            let strip = &input[k * stride + start..][..VECTORS * lanes];
            let strip: [_; VECTORS] = from_fn(
                #[inline(always)]
                |v| load(simd, strip, v),
            );
            for (sums, weights) in sums.iter_mut().zip(weights) {
                let weight = S::f32s::splat(simd, weights[k]);
                for (sum, values) in sums.iter_mut().zip(strip) {
                    *sum = values.mul_add(weight, *sum);
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            let strip = &mut output[row * stride + start..][..VECTORS * lanes];
            for (sum, place) in sums.iter().zip(strip.chunks_exact_mut(lanes)) {
                sum.store_slice(place);
            }
        }
    }
}

#[simd]
pub(super) fn correlate<S: Simd>(simd: S, left: &Tile, right: &Tile, sums: &mut [f64]) {
    for first in (0..left.rows()).step_by(ROW_GROUP) {
        let rows = first..left.rows().min(first + ROW_GROUP);
        let (left, sums) = (left.padded(rows.clone()), &mut sums[first * right.rows()..]);
        with_block_shape!(rows.len(), correlate_group(simd, left, right, sums));
    }
}

#[simd]
fn correlate_group<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    left: &[f32],
    right: &Tile,
    totals: &mut [f64],
) {
    let (columns, stride) = (right.rows(), right.stride());
    let left: [&[f32]; ROWS] = from_fn(|row| &left[row * stride..][..stride]);
    let right = right.padded(0..columns);
    for first in (0..columns).step_by(COLUMNS) {
        // The last block repeats a row where it has too few, and drops those sums.
        let right: [&[f32]; COLUMNS] =
            from_fn(|column| &right[(first + column).min(columns - 1) * stride..][..stride]);
        let mut sums = [[S::f32s::splat(simd, 0.0); COLUMNS]; ROWS];
        for v in 0..stride / S::f32s::LEN {
            let right: [_; COLUMNS] = from_fn(
                #[inline(always)]
                |column| load(simd, right[column], v),
            );
            for (sums, left) in sums.iter_mut().zip(left) {
                let left = load(simd, left, v);
                for (sum, right) in sums.iter_mut().zip(right) {
                    *sum = left.mul_add(right, *sum);
                }
            }
        }
        for (row, sums) in sums.iter().enumerate() {
            let sums: [f32; COLUMNS] = from_fn(
                #[inline(always)]
                |column| sums[column].reduce_sum(),
            );
            for (total, sum) in totals[row * columns..][first..columns].iter_mut().zip(sums) {
                *total += f64::from(sum);
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], vector: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[vector * S::f32s::LEN..][..S::f32s::LEN])
}
