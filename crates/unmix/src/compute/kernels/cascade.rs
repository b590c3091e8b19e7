//! A recursive high-pass filter of two sections, on eight channels at a time.

use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::Kernels;

/// One value of each of the channels that are filtered side by side.
pub(crate) type Group = [f64; 8];
/// The two delays of each section, for a group of channels.
pub(crate) type Delays = [[Group; 2]; 2];

/// gain · (1 − z⁻¹)² / (1 + feedback₀ z⁻¹ + feedback₁ z⁻²)
#[derive(Clone, Copy)]
pub(crate) struct Section {
    pub gain: f64,
    pub feedback: [f64; 2],
}

impl Kernels {
    /// Filters the `rows` in place. Each holds a group for each of the `delays`.
    pub fn cascade<'a>(
        self,
        sections: [Section; 2],
        delays: &mut [Delays],
        rows: impl Iterator<Item = &'a mut [f64]>,
    ) {
        dispatch!(self.0, simd => cascade(simd, sections, delays, rows));
    }
}

#[simd]
fn cascade<'a, S: Simd>(
    simd: S,
    sections: [Section; 2],
    delays: &mut [Delays],
    rows: impl Iterator<Item = &'a mut [f64]>,
) {
    for row in rows {
        for (group, delays) in row.as_chunks_mut().0.iter_mut().zip(&mut *delays) {
            let mut values = f64x8::load_array_ref(simd, group);
            for (Section { gain, feedback }, [near, far]) in sections.into_iter().zip(delays) {
                let input = values * gain;
                values = input + f64x8::load_array_ref(simd, near);
                let ahead = f64x8::load_array_ref(simd, far) - input * 2.0;
                values.mul_add(-feedback[0], ahead).store_array(near);
                values.mul_add(-feedback[1], input).store_array(far);
            }
            values.store_array(group);
        }
    }
}
