//! A piecewise quadratic whose tables stay in registers and are read by permutes.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;
use fearless_simd::{f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

use crate::compute::Tile;

/// How many pieces the tables hold.
pub(crate) const PIECES: usize = 32;

/// A quadratic, by its value and derivatives at `origin`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Piece {
    pub origin: f64,
    pub value: f64,
    pub slope: f64,
    pub curvature: f64,
}

/// Each piece holds from its origin to the next one's. The first also holds to the left.
#[derive(Clone, Debug)]
pub(crate) struct PiecewiseQuadratic {
    origins: [f32; PIECES],
    values: [f32; PIECES],
    slopes: [f32; PIECES],
    curvatures: [f32; PIECES],
    count: usize,
}

impl PiecewiseQuadratic {
    /// From 1 to [`PIECES`] pieces, by increasing origin.
    pub fn new(pieces: &[Piece]) -> Self {
        let table = |field: fn(&Piece) -> f64| {
            std::array::from_fn(|k| field(&pieces[k.min(pieces.len() - 1)]) as f32)
        };
        Self {
            origins: table(|piece| piece.origin),
            values: table(|piece| piece.value),
            slopes: table(|piece| piece.slope),
            curvatures: table(|piece| piece.curvature),
            count: pieces.len(),
        }
    }

    pub fn derivative(&self) -> Self {
        Self { values: self.slopes, slopes: self.curvatures, curvatures: [0.0; PIECES], ..*self }
    }

    /// The value and its first two derivatives at one point.
    pub fn at(&self, point: f32) -> [f32; 3] {
        let k = self.origins[1..].partition_point(|&origin| origin <= point);
        let offset = point - self.origins[k];
        let slope = self.slopes[k] + self.curvatures[k] * offset;
        [self.values[k] + 0.5 * (self.slopes[k] + slope) * offset, slope, self.curvatures[k]]
    }
}

/// Permutes select bytes, so a lane's index is the four byte positions of its table entry.
const FIRST_ENTRY: u32 = u32::from_le_bytes([0, 1, 2, 3]);
const NEXT_ENTRY: u32 = u32::from_le_bytes([4; 4]);

#[simd]
pub(super) fn differentiate<S: Simd>(
    simd: S,
    function: &PiecewiseQuadratic,
    padded: &mut [f32],
    len: usize,
) -> [f64; 2] {
    let [values, curvatures] = if function.count <= PIECES / 2 {
        differentiate_within::<S, { PIECES / 2 }>(simd, function, padded)
    } else {
        differentiate_within::<S, PIECES>(simd, function, padded)
    };
    if len == padded.len() {
        return [values.into(), curvatures.into()];
    }
    padded[len..].fill(0.0);
    let (padding, [value, _, curvature]) = ((padded.len() - len) as f32, function.at(0.0));
    [f64::from(values - padding * value), f64::from(curvatures - padding * curvature)]
}

/// For a function with no more pieces than `SIZE`.
#[simd]
fn differentiate_within<S: Simd, const SIZE: usize>(
    simd: S,
    function: &PiecewiseQuadratic,
    padded: &mut [f32],
) -> [f32; 2] {
    // Each step of a search waits for the last, so a strip's searches advance side by side.
    const VECTORS: usize = Tile::STRIP / 16;
    let origins = Table::<S, SIZE>::load(simd, &function.origins);
    let values = Table::<S, SIZE>::load(simd, &function.values);
    let slopes = Table::<S, SIZE>::load(simd, &function.slopes);
    let curvatures = Table::<S, SIZE>::load(simd, &function.curvatures);
    let (mut value_sum, mut curvature_sum) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for strip in padded.as_chunks_mut::<16>().0.as_chunks_mut::<VECTORS>().0 {
        let mut pieces = [u32x16::splat(simd, FIRST_ENTRY); VECTORS];
        for level in (0..SIZE.ilog2()).rev() {
            for (piece, lanes) in pieces.iter_mut().zip(&*strip) {
                let further = *piece + (NEXT_ENTRY << level);
                *piece = f32x16::load_array_ref(simd, lanes)
                    .simd_ge(origins.get(further))
                    .select(further, *piece);
            }
        }
        for (piece, lanes) in pieces.into_iter().zip(strip) {
            let offset = f32x16::load_array_ref(simd, lanes) - origins.get(piece);
            let (first_slope, curvature) = (slopes.get(piece), curvatures.get(piece));
            let slope = curvature.mul_add(offset, first_slope);
            value_sum += (first_slope + slope).mul_add(offset * 0.5, values.get(piece));
            curvature_sum += curvature;
            slope.store_array(lanes);
        }
    }
    [value_sum.reduce_sum(), curvature_sum.reduce_sum()]
}

/// Of which only the first `SIZE` entries are read.
#[derive(Clone, Copy)]
struct Table<S: Simd, const SIZE: usize>(f32x16<S>, f32x16<S>);

impl<S: Simd, const SIZE: usize> Table<S, SIZE> {
    #[inline(always)]
    fn load(simd: S, entries: &[f32; PIECES]) -> Self {
        Self(f32x16::from_slice(simd, &entries[..16]), f32x16::from_slice(simd, &entries[16..]))
    }

    #[inline(always)]
    fn get(self, index: u32x16<S>) -> f32x16<S> {
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx2(avx2) = index.simd.level() {
            let (table, is_whole) = ([self.0.to_array(), self.1.to_array()], SIZE == PIECES);
            return f32x16::load_array(
                index.simd,
                get_on_avx2(avx2, &table, is_whole, &index.to_array()),
            );
        }
        if SIZE == PIECES {
            self.0.concat_swizzle_dyn(self.1, index.to_bytes())
        } else {
            self.0.swizzle_dyn(index.to_bytes())
        }
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// AVX2 permutes bytes only within half a register, which is slow for a table of four.
    #[inline(always)]
    fn get_on_avx2(
        avx2: Avx2,
        table: &[[f32; 16]; 2],
        is_whole: bool,
        index: &[u32; 16],
    ) -> [f32; 16] {
        use core::arch::x86_64::*;
        use fearless_simd::{f32x8, u32x8};

        let quarters = table.as_flattened().as_chunks::<8>().0;
        let mut entries = [0.0; 16];
        for (bytes, entries) in index.as_chunks::<8>().0.iter().zip(entries.as_chunks_mut().0) {
            let entry = _mm256_srli_epi32::<2>(u32x8::load_array_ref(avx2, bytes).into());
            let from = |k: usize| {
                _mm256_permutevar8x32_ps(f32x8::load_array_ref(avx2, &quarters[k]).into(), entry)
            };
            let odd = _mm256_castsi256_ps(_mm256_slli_epi32::<28>(entry));
            let mut found = _mm256_blendv_ps(from(0), from(1), odd);
            if is_whole {
                let high = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(entry));
                found = _mm256_blendv_ps(found, _mm256_blendv_ps(from(2), from(3), odd), high);
            }
            f32x8::simd_from(avx2, found).store_array(entries);
        }
        entries
    }
);
