//! The inner loops, each written once and compiled for every instruction set.

mod benchmarks;
mod bins;
mod cascade;
mod cells;
mod piecewise;
mod products;
mod spectra;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

pub use benchmarks::kernel_benchmarks;
pub(crate) use bins::LogBins;
pub(crate) use cascade::{Delays, Group, Section};
pub(crate) use cells::{FRAMES, Lanes, StudentCells};
use fearless_simd::{Level, Simd, dispatch};
use ndarray::ArrayRef2;
pub(crate) use piecewise::{PIECES, Piece, PiecewiseQuadratic};
pub(crate) use products::ROW_GROUP;

use super::Tile;

/// Runs `work` compiled for this machine's widest vector instructions, as the file readers do.
/// Only what is inlined into it gains, so mark the closure `#[inline(always)]`.
///
/// ```
/// let mut values = vec![1.5; 100];
/// unmix::vectorised(#[inline(always)] || values.iter_mut().for_each(|value| *value *= 2.0));
/// assert_eq!(values, [3.0; 100]);
/// ```
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Kernels::best().vectorise(work)
}

/// The kernels of one instruction set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernels(Level);

impl Kernels {
    /// The widest that this machine runs, or the one that `UNMIX_SIMD` names.
    pub fn best() -> Self {
        static BEST: OnceLock<Kernels> = OnceLock::new();
        *BEST.get_or_init(|| {
            let available = Self::available();
            let wanted = std::env::var("UNMIX_SIMD").unwrap_or_default();
            available.iter().find(|(name, _)| *name == wanted).unwrap_or(&available[0]).1
        })
    }

    /// Each instruction set of this machine with its name, widest first.
    pub fn available() -> Vec<(&'static str, Self)> {
        let native = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", native.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", native.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", native.as_sse4_2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", native.as_neon().map(Simd::level)),
            ("baseline", Some(Level::baseline())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some((name, Self(level?)))).collect()
    }

    /// For kernels that live beside the one model that needs them.
    pub fn level(self) -> Level {
        self.0
    }

    /// Runs `work` compiled for this instruction set. Only what is inlined into it gains, so mark
    /// the closure `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorise<T>(self, work: impl FnOnce() -> T) -> T {
        dispatch!(self.0, _ => work())
    }

    /// `output = weights · input`, for row-major `weights` with a column for each input row.
    pub fn mix(self, weights: &[f32], input: &Tile, output: &mut Tile) {
        output.reshape(weights.len() / input.rows(), input.len());
        dispatch!(self.0, simd => products::mix(simd, weights, input, output));
    }

    /// A matrix as the weights that [`Self::mix`] takes.
    pub fn weights(matrix: &ArrayRef2<f64>) -> Vec<f32> {
        matrix.iter().map(|&weight| weight as f32).collect()
    }

    /// `sums += left · rightᵀ`
    pub fn add_correlation(self, left: &Tile, right: &Tile, sums: &mut ArrayRef2<f64>) {
        debug_assert_eq!((left.len(), sums.dim()), (right.len(), (left.rows(), right.rows())));
        let sums = sums.as_slice_mut().expect("sums are row-major");
        dispatch!(self.0, simd => products::correlate(simd, left, right, false, sums));
    }

    /// `sums += signals · signalsᵀ`, on and below the diagonal. What lies above is of no use.
    pub fn add_lower_gram(self, signals: &Tile, sums: &mut ArrayRef2<f64>) {
        let sums = sums.as_slice_mut().expect("sums are row-major");
        dispatch!(self.0, simd => products::correlate(simd, signals, signals, true, sums));
    }

    /// Replaces each value of a row by the derivative of `function` there. Returns the sums of the
    /// function and of its second derivative.
    pub fn differentiate(
        self,
        function: &PiecewiseQuadratic,
        tile: &mut Tile,
        row: usize,
    ) -> [f64; 2] {
        let len = tile.len();
        let values = tile.padded_mut(row..row + 1);
        dispatch!(self.0, simd => piecewise::differentiate(simd, function, values, len))
    }

    /// The energy of each cell of this `size`. The `values` run through the bins again and again.
    pub fn energies(self, size: usize, precisions: &[f32], values: &[Lanes]) -> Vec<Lanes> {
        dispatch!(self.0, simd => cells::energies(simd, size, precisions, values))
    }

    /// For each bin, the sum of its squared values, each times its cell's weight.
    pub fn weighted_powers(
        self,
        cells: StudentCells,
        precisions: &[f32],
        values: &[Lanes],
    ) -> Vec<f32> {
        dispatch!(self.0, simd => cells::weighted_powers(simd, cells, precisions, values))
    }

    /// Writes the scores of the `values` and the scores' slopes, and returns the cells' surprise.
    pub fn differentiate_cells(
        self,
        cells: StudentCells,
        precisions: &[f32],
        values: &[Lanes],
        scores_and_slopes: [&mut [Lanes]; 2],
    ) -> f32 {
        dispatch!(self.0, simd => cells::differentiate(simd, cells, precisions, values, scores_and_slopes))
    }

    /// Adds each value of a row to the count of its bin.
    pub fn count(self, bins: &LogBins, tile: &Tile, row: usize, counts: &mut [u32]) {
        let values = tile.padded(row..row + 1);
        dispatch!(self.0, simd => bins::count(simd, bins, values, tile.len(), counts));
    }
}
