//! The exponential and the logarithm with no branch or call, so that loops over them are vectorised.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;

/// eˣ within 1e-5 of itself, saturating beyond e^±87.
#[inline(always)]
pub(crate) fn exponential(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = (3u32 << (MANTISSA_BITS - 1)) as f32;
    let x = x.clamp(-87.0, 87.0);
    let shifted = x * LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2;
    let series = [120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(1.0 / 720.0, |sum, factorial| sum * rest + 1.0 / factorial);
    f32::from_bits(f32::to_bits(series).wrapping_add(shifted.to_bits() << MANTISSA_BITS))
}

/// The natural logarithm of a positive number, within 1e-5. Zero gives about −88.
#[inline(always)]
pub(crate) fn logarithm(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let mantissa = f32::from_bits((x.to_bits() as i32 - (exponent << MANTISSA_BITS)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    exponent as f32 * LN_2
        + ratio * (2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_match_the_standard_library() {
        for x in (-8600..8600).map(|hundredth| hundredth as f32 / 100.0) {
            assert!((exponential(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
            assert!((logarithm(x.exp()) - x).abs() < 1e-5, "{x}");
        }
    }
}
