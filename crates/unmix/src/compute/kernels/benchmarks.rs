//! The kernels as plain closures, so that a benchmark can time them while they stay private.

use std::hint::black_box;

use ndarray::Array2;

use super::{Kernels, LogBins, PIECES, Piece, PiecewiseQuadratic};
use crate::compute::Tile;

/// One kernel, on one tile.
pub struct KernelBenchmark {
    /// The kernel and its instruction set.
    pub name: String,
    /// Floating-point operations for a product, and values for the others.
    pub operations: u64,
    /// Runs it once.
    pub run: Box<dyn FnMut()>,
}

/// Every kernel of a pass over this many `signals`, on each instruction set of this machine.
pub fn kernel_benchmarks(signals: usize) -> Vec<KernelBenchmark> {
    let wave = |(row, column): (usize, usize)| 2.0 * ((row * Tile::LEN + column) as f64).sin();
    let tile = Tile::from(&*Array2::from_shape_fn((signals, Tile::LEN), wave));
    let values = signals * Tile::LEN;
    let mut all = Vec::new();
    for (set, kernels) in Kernels::available() {
        let mut add = |kernel: &str, operations: usize, mut run: Box<dyn FnMut(&mut Tile)>| {
            let mut tile = tile.clone();
            let run = Box::new(move || run(black_box(&mut tile)));
            all.push(KernelBenchmark {
                name: format!("{kernel}/{set}"),
                operations: operations as u64,
                run,
            });
        };
        let (weights, mut output) = (vec![0.5; signals * signals], Tile::default());
        add(
            "mix",
            2 * signals * values,
            Box::new(move |tile| kernels.mix(&weights, tile, &mut output)),
        );

        let mut sums = Array2::zeros((signals, signals));
        add(
            "correlate",
            2 * signals * values,
            Box::new(move |tile| kernels.add_correlation(tile, tile, &mut sums)),
        );

        // The derivative of this parabola is the value itself, so the tile stays as it is.
        let origins = (0..PIECES).map(|piece| piece as f64 / 8.0 - 2.0);
        let pieces: Vec<_> = origins
            .map(|origin| Piece { origin, value: 0.0, slope: origin, curvature: 1.0 })
            .collect();
        let parabola = PiecewiseQuadratic::new(&pieces);
        let score = move |tile: &mut Tile| {
            (0..signals).for_each(|row| _ = black_box(kernels.differentiate(&parabola, tile, row)))
        };
        add("score", values, Box::new(score));

        let bins = LogBins { centre: 0.0, scale: 0.6, fineness: 7, octaves: 8 };
        let count = move |tile: &mut Tile| {
            let mut counts = vec![0; bins.len()];
            (0..signals).for_each(|row| kernels.count(&bins, tile, row, &mut counts));
            black_box(counts);
        };
        add("count", values, Box::new(count));
    }
    all
}
