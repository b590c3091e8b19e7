//! The loops that load and store one channel's evenly spaced numbers.

use ndarray::{ArrayView1, ArrayViewMut1};

use super::Column;
use super::encoding::Loop;

fn ordered<const N: usize>(mut bytes: [u8; N], big_endian: bool) -> [u8; N] {
    if big_endian {
        bytes.reverse();
    }
    bytes
}

pub(super) struct Load<'a> {
    pub bytes: &'a [u8],
    pub stride: usize,
    pub big_endian: bool,
    pub column: Column,
    pub values: ArrayViewMut1<'a, f64>,
}

impl Loop for Load<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, _: impl Fn(f64) -> [u8; N]) {
        let Self { bytes, stride, big_endian, column: Column { shift, gain, .. }, mut values } =
            self;
        let value = |stored: &[u8; N]| (load(ordered(*stored, big_endian)) + shift) * gain;
        // With both sides contiguous the compiler uses vector instructions.
        if let Some(values) = values.as_slice_mut().filter(|_| stride == N) {
            values.iter_mut().zip(bytes.as_chunks().0).for_each(|(to, from)| *to = value(from));
            return;
        }
        for i in 0..values.len() {
            values[i] = value(bytes[i * stride..].first_chunk().expect("the tile holds the run"));
        }
    }
}

pub(super) struct Store<'a> {
    pub bytes: &'a mut [u8],
    pub stride: usize,
    pub big_endian: bool,
    pub column: Column,
    pub values: ArrayView1<'a, f64>,
    pub changed: &'a mut bool,
}

impl Loop for Store<'_> {
    fn run<const N: usize>(self, load: impl Fn([u8; N]) -> f64, store: impl Fn(f64) -> [u8; N]) {
        let Column { shift, gain, .. } = self.column;
        for i in 0..self.values.len() {
            let stored = self.bytes[i * self.stride..].first_chunk_mut();
            let stored = stored.expect("the tile holds the run");
            let old = (load(ordered(*stored, self.big_endian)) + shift) * gain;
            if old.to_bits() != self.values[i].to_bits() {
                *stored = ordered(store(self.values[i] / gain - shift), self.big_endian);
                *self.changed = true;
            }
        }
    }
}
