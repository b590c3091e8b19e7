//! Bins that widen away from a centre, found from a float's own exponent and mantissa.

use fearless_simd::{f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use crate::compute::Tile;

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
const ONE: i32 = 1f32.to_bits() as i32;

/// Bins of equal width within `scale` of `centre`, twice as wide for the next `2 * scale`, and
/// so on. One table then resolves a narrow peak and holds a Cauchy tail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LogBins {
    pub centre: f32,
    pub scale: f32,
    /// Each doubling of the width has `2^fineness` bins.
    pub fineness: u32,
    /// Doublings on each side. Values further out count in the outermost bins.
    pub octaves: u32,
}

impl LogBins {
    pub fn len(&self) -> usize {
        2 * self.each_side()
    }

    fn each_side(&self) -> usize {
        (self.octaves << self.fineness) as usize
    }

    /// How many doublings above the centre a position lies, or below it if negative.
    pub fn octaves_from_centre(&self, position: f64) -> f64 {
        (position - self.each_side() as f64) / f64::from(1 << self.fineness)
    }

    /// The value at a position that counts bins from the lowest edge.
    #[inline]
    pub fn value(&self, position: f64) -> f64 {
        let signed = position - self.each_side() as f64;
        let bits = 1f64.to_bits() + (signed.abs() * self.bits_in_a_bin()) as i64 as u64;
        f64::from(self.centre)
            + f64::from(self.scale) * (f64::from_bits(bits) - 1.0).copysign(signed)
    }

    /// The inverse of [`Self::value`].
    #[inline]
    pub fn position(&self, value: f64) -> f64 {
        let signed = (value - f64::from(self.centre)) / f64::from(self.scale);
        let bits = (signed.abs() + 1.0).to_bits() - 1f64.to_bits();
        self.each_side() as f64 + (bits as i64 as f64 / self.bits_in_a_bin()).copysign(signed)
    }

    #[inline]
    fn bits_in_a_bin(&self) -> f64 {
        (1i64 << (f64::MANTISSA_DIGITS - 1 - self.fineness)) as f64
    }
}

#[simd]
pub(super) fn count<S: Simd>(
    simd: S,
    bins: &LogBins,
    padded: &[f32],
    len: usize,
    counts: &mut [u32],
) {
    let each_side = bins.each_side() as i32;
    let (per_scale, shift) = (bins.scale.recip(), MANTISSA_BITS - bins.fineness);
    let mut indices = [0i32; Tile::LEN];
    for (values, start) in padded.chunks(Tile::LEN).zip((0..len).step_by(Tile::LEN)) {
        for (lanes, place) in values.as_chunks().0.iter().zip(indices.as_chunks_mut().0) {
            let signed = (f32x16::load_array_ref(simd, lanes) - bins.centre) * per_scale;
            let bits: i32x16<S> = (signed.abs() + 1.0).bitcast();
            let outwards = ((bits - ONE) >> shift).clamp(0, each_side - 1);
            let below_centre = signed.bitcast::<i32x16<S>>() >> 31;
            ((outwards ^ below_centre) + each_side).store_array(place);
        }
        for &index in &indices[..Tile::LEN.min(len - start)] {
            counts[index as usize] += 1;
        }
    }
}
