//! The two matrix products of a pass, on blocks that stay in registers.

#![allow(clippy::needless_range_loop, reason = "constant indices keep the sums in registers")]

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::compute::Tile;

/// Rows computed together. Six by four vectors fill AVX-512's registers, six by two AVX2's.
pub(crate) const ROW_GROUP: usize = 6;

/// The values in a cache line.
const LINE: usize = 16;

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
    let weights = rows::<_, ROWS>(weights, depth, 0);
    let input = input.padded(0..depth);
    for start in (0..stride).step_by(VECTORS * lanes) {
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
        for (k, row) in (0..depth).zip(input.chunks_exact(stride)) {
            let strip = &row[start..][..VECTORS * lanes];
            for row in 0..ROWS {
                let weight = S::f32s::splat(simd, weights[row][k]);
                for v in 0..VECTORS {
                    sums[row][v] = load(simd, strip, v).mul_add(weight, sums[row][v]);
                }
            }
        }
        for row in 0..ROWS {
            let strip = &mut output[row * stride + start..][..VECTORS * lanes];
            for v in 0..VECTORS {
                sums[row][v].store_slice(&mut strip[v * lanes..][..lanes]);
            }
        }
    }
}

#[simd]
pub(super) fn correlate<S: Simd>(
    simd: S,
    left: &Tile,
    right: &Tile,
    is_lower: bool,
    sums: &mut [f64],
) {
    for first in (0..left.rows()).step_by(ROW_GROUP) {
        let rows = first..left.rows().min(first + ROW_GROUP);
        let (left, sums) = (left.padded(rows.clone()), &mut sums[first * right.rows()..]);
        let wanted = if is_lower { rows.end } else { right.rows() };
        with_block_shape!(rows.len(), correlate_group(simd, left, right, wanted, sums));
    }
}

#[simd]
fn correlate_group<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    left: &[f32],
    right: &Tile,
    wanted_columns: usize,
    totals: &mut [f64],
) {
    let (columns, lines) = (right.rows(), right.stride() / LINE);
    let left = rows::<_, ROWS>(left.as_chunks::<LINE>().0, lines, 0);
    for first in (0..wanted_columns).step_by(COLUMNS) {
        let right =
            rows::<_, COLUMNS>(right.padded(0..columns).as_chunks::<LINE>().0, lines, first);
        let mut sums = [[S::f32s::splat(simd, 0.0); COLUMNS]; ROWS];
        for line in 0..lines {
            for v in 0..LINE / S::f32s::LEN {
                for row in 0..ROWS {
                    let left = load(simd, &left[row][line], v);
                    for column in 0..COLUMNS {
                        let right = load(simd, &right[column][line], v);
                        sums[row][column] = left.mul_add(right, sums[row][column]);
                    }
                }
            }
        }
        let sums = sum_lanes::<S>(sums.as_flattened_mut());
        for row in 0..ROWS {
            let totals = &mut totals[row * columns..][first..columns];
            for (total, &sum) in totals.iter_mut().zip(&sums[row * COLUMNS..][..COLUMNS]) {
                *total += f64::from(sum);
            }
        }
    }
}

/// Rows `first..` of `len` entries each. Where they run out, the last one is repeated.
#[inline(always)]
fn rows<T, const COUNT: usize>(entries: &[T], len: usize, first: usize) -> [&[T]; COUNT] {
    let mut rows = [&entries[..len]; COUNT];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &entries[((first + index) * len).min(entries.len() - len)..][..len];
    }
    rows
}

/// The sum of each vector's lanes. Folding them in pairs takes a third of the usual shuffles.
#[inline(always)]
fn sum_lanes<S: Simd>(vectors: &mut [S::f32s]) -> [f32; 2 * LINE] {
    let mut count = vectors.len();
    for _ in 0..S::f32s::LEN.ilog2() {
        for pair in 0..count.div_ceil(2) {
            let (even, odd) =
                vectors[2 * pair].deinterleave(vectors[(2 * pair + 1).min(count - 1)]);
            vectors[pair] = even + odd;
        }
        count = count.div_ceil(2);
    }
    let mut sums = [0.0; _];
    for (vector, place) in vectors[..count].iter().zip(sums.chunks_exact_mut(S::f32s::LEN)) {
        vector.store_slice(place);
    }
    sums
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], vector: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[vector * S::f32s::LEN..][..S::f32s::LEN])
}
