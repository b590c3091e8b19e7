//! A piecewise quadratic whose tables stay in registers and are read by permutes.

#[cfg(target_arch = "x86_64")]
use fearless_simd::Level;
use fearless_simd::{f32x16, prelude::*, u32x16};
use fearless_simd_macros::simd;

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
        }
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
    let origins = Table::load(simd, &function.origins);
    let values = Table::load(simd, &function.values);
    let slopes = Table::load(simd, &function.slopes);
    let curvatures = Table::load(simd, &function.curvatures);
    let (mut value_sum, mut curvature_sum) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for lanes in padded.as_chunks_mut::<16>().0 {
        let point = f32x16::load_array_ref(simd, lanes);
        let mut piece = u32x16::splat(simd, FIRST_ENTRY);
        for level in (0..PIECES.ilog2()).rev() {
            let further = piece + (NEXT_ENTRY << level);
            piece = point.simd_ge(origins.get(further)).select(further, piece);
        }
        let offset = point - origins.get(piece);
        let (first_slope, curvature) = (slopes.get(piece), curvatures.get(piece));
        let slope = curvature.mul_add(offset, first_slope);
        value_sum += (first_slope + slope).mul_add(offset * 0.5, values.get(piece));
        curvature_sum += curvature;
        slope.store_array(lanes);
    }
    padded[len..].fill(0.0);
    let padding = (padded.len() - len) as f64;
    let [value, _, curvature] = function.at(0.0);
    [(value_sum, value), (curvature_sum, curvature)].map(
        #[inline(always)]
        |(sum, at_zero)| f64::from(sum.reduce_sum()) - padding * f64::from(at_zero),
    )
}

#[derive(Clone, Copy)]
struct Table<S: Simd>(f32x16<S>, f32x16<S>);

impl<S: Simd> Table<S> {
    #[inline(always)]
    fn load(simd: S, entries: &[f32; PIECES]) -> Self {
        Self(f32x16::from_slice(simd, &entries[..16]), f32x16::from_slice(simd, &entries[16..]))
    }

    #[inline(always)]
    fn get(self, index: u32x16<S>) -> f32x16<S> {
        #[cfg(target_arch = "x86_64")]
        if let Level::Avx2(avx2) = index.simd.level() {
            let table = [self.0.to_array(), self.1.to_array()];
            return f32x16::load_array(index.simd, get_on_avx2(avx2, &table, &index.to_array()));
        }
        self.0.concat_swizzle_dyn(self.1, index.to_bytes())
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    /// AVX2 permutes bytes only within half a register, which is slow for a table of four.
    #[inline(always)]
    fn get_on_avx2(avx2: Avx2, table: &[[f32; 16]; 2], index: &[u32; 16]) -> [f32; 16] {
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
            let high = _mm256_castsi256_ps(_mm256_slli_epi32::<27>(entry));
            let halves =
                [_mm256_blendv_ps(from(0), from(1), odd), _mm256_blendv_ps(from(2), from(3), odd)];
            let found: f32x8<_> = _mm256_blendv_ps(halves[0], halves[1], high).simd_into(avx2);
            found.store_array(entries);
        }
        entries
    }
);
