//! The loops that load and store one channel's evenly spaced numbers.

use unmix::vectorised;

use super::Column;
use super::encoding::Loop;

/// Where a channel's numbers are among some bytes that start with the first.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    pub stride: usize,
    pub big_endian: bool,
}

impl Spacing {
    /// Then the compiler uses vector instructions.
    fn is_plain<const N: usize>(self) -> bool {
        self.stride == N && !self.big_endian
    }

    fn ordered<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self.big_endian {
            bytes.reverse();
        }
        bytes
    }
}

const HOLDS_THE_RUN: &str = "the tile holds the run";

pub(super) struct Load<'a> {
    pub bytes: &'a [u8],
    pub spacing: Spacing,
    pub column: Column,
    pub values: &'a mut [f64],
}

impl Loop for Load<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, _: impl Fn(f64) -> [u8; N]) {
        let Self { bytes, spacing, column: Column { shift, gain, .. }, values } = self;
        let value = move |stored: [u8; N]| (load(stored) + shift) * gain;
        if spacing.is_plain::<N>() {
            let pairs = values.iter_mut().zip(bytes.as_chunks().0);
            return vectorised(
                #[inline(always)]
                move || pairs.for_each(|(to, from)| *to = value(*from)),
            );
        }
        for (to, from) in values.iter_mut().zip(bytes.chunks(spacing.stride)) {
            *to = value(spacing.ordered(*from.first_chunk().expect(HOLDS_THE_RUN)));
        }
    }
}

pub(super) struct Store<'a> {
    pub bytes: &'a mut [u8],
    pub spacing: Spacing,
    pub column: Column,
    pub values: &'a [f64],
    pub changed: &'a mut bool,
}

impl Loop for Store<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, store: impl Fn(f64) -> [u8; N]) {
        let Self { bytes, spacing, column: Column { shift, gain, .. }, values, changed } = self;
        let per_gain = gain.recip();
        // Gives whether the number changed.
        let update = move |stored: &mut [u8; N], value: f64| {
            let differs = ((load(*stored) + shift) * gain).to_bits() != value.to_bits();
            *stored = if differs { store(value * per_gain - shift) } else { *stored };
            differs
        };
        if spacing.is_plain::<N>() {
            let pairs = bytes.as_chunks_mut().0.iter_mut().zip(values);
            *changed |= vectorised(
                #[inline(always)]
                move || pairs.fold(false, |any, (stored, &value)| any | update(stored, value)),
            );
            return;
        }
        for (stored, &value) in bytes.chunks_mut(spacing.stride).zip(values) {
            let stored = stored.first_chunk_mut().expect(HOLDS_THE_RUN);
            let mut number = spacing.ordered(*stored);
            *changed |= update(&mut number, value);
            *stored = spacing.ordered(number);
        }
    }
}
