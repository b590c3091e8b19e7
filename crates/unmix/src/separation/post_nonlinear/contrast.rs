//! The outputs' mutual information around one point, and the step that lowers it.
//!
//! For y = B g(x) it is Σ H(yᵢ) − log|det B| − Σ mean log gᵢ′(xᵢ), up to a constant.
//!
//! Bending a channel partly just bends the source that is strongest in it, which changes no mutual
//! information but would seem to under a fixed density. So each output gets a *warp*: a curve of
//! its own that takes up that part of a step, and is then dropped. What is left of the gradient is
//! that of the score function difference, and a misfit of the densities no longer bends the curves.

use std::ops::{MulAssign, Range};

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, s};

use super::Curve;
use super::bending::{bend, score};
use super::knots::Knots;
use crate::Threads;
use crate::compute::linalg::{log_abs_determinant, product};
use crate::compute::{Kernels, Tile, batches};
use crate::density::{Detail, Histogram, LogSpline};
use crate::separation::whitening::spread;

/// Enough samples for a decile.
const FEW: usize = 64;
/// More samples than this for each parameter do not improve the curvature.
const CURVATURE_ROWS_FOR_A_PARAMETER: usize = 12;

/// Channels of unit variance.
pub(super) struct Signals<'a> {
    pub tiles: Vec<Tile>,
    pub rows: usize,
    pub threads: &'a Threads,
}

#[derive(Clone)]
pub(super) struct Point {
    pub curves: Vec<Curve>,
    pub unmixing: Array2<f64>,
}

impl Point {
    /// The outputs for one tile of channels, the curves' slopes, and the sum of their logarithms.
    fn outputs(&self, channels: &Tile) -> (Tile, Tile, f64) {
        let (mut corrected, mut outputs) = (channels.clone(), Tile::default());
        let (slopes, log_slopes) = bend_rows(&self.curves, &mut corrected);
        Kernels::best().mix(&Kernels::weights(&self.unmixing), &corrected, &mut outputs);
        (outputs, slopes, log_slopes)
    }
}

fn bend_rows(curves: &[Curve], tile: &mut Tile) -> (Tile, f64) {
    let mut slopes = Tile::zeros(tile.rows(), tile.len());
    let row = |(row, curve)| bend(curve, tile.row_mut(row), slopes.row_mut(row));
    let log_slopes = curves.iter().enumerate().map(row).sum();
    (slopes, log_slopes)
}

/// The contrast around a point, under the densities of that point's outputs.
///
/// A step holds the logarithms of the curves' slopes, then those of the warps', and then a square
/// matrix that mixes the outputs, with their shifts on its diagonal.
pub(super) struct Contrast<'a> {
    signals: &'a Signals<'a>,
    /// With outputs of unit variance.
    pub point: Point,
    densities: Vec<LogSpline>,
    warps: Vec<Curve>,
    /// Where each curve lies in a step, then each warp, and then the matrix.
    pub places: Vec<Range<usize>>,
}

impl<'a> Contrast<'a> {
    pub fn around(mut point: Point, signals: &'a Signals<'a>, detail: Detail) -> Self {
        let count = point.curves.len();
        let mut outputs =
            signals.threads.map(signals.cost(), &signals.tiles, |tile| point.outputs(tile).0);
        let deviations = deviations(&outputs, signals.rows).insert_axis(Axis(1));
        point.unmixing /= &deviations;
        let gains = deviations.mapv(|deviation| deviation.recip() as f32);
        outputs.iter_mut().for_each(|tile| tile.view_mut().mul_assign(&gains));

        let learn = |output: usize| {
            let histogram = histogram(&outputs, output, signals.rows);
            let value = |position| histogram.bins().value(position);
            let knots = Knots::place(|shares| histogram.quantile_positions(shares).map(value));
            (LogSpline::fit(&histogram, signals.rows as f64, 0.0, detail), knots.straight())
        };
        let (densities, warps): (Vec<_>, Vec<_>) =
            signals.threads.map(50_000 * count, 0..count, learn).into_iter().unzip();
        let sizes = point.curves.iter().chain(&warps).map(|curve| curve.knots().len());
        let places = sizes.chain([count * count]).scan(0, |end, size| {
            *end += size;
            Some(*end - size..*end)
        });
        Self { signals, places: places.collect(), point, densities, warps }
    }

    pub fn parameters(&self) -> usize {
        self.places[self.places.len() - 1].end
    }

    /// Where a `step` leads, and the contrast there as a sum over the samples of each tile.
    pub fn after(&self, step: &ArrayRef1<f64>) -> (Point, Array1<f64>) {
        let count = self.warps.len();
        let part = |index: usize| step.slice(s![self.places[index].clone()]);
        let mut mix = part(2 * count).to_shape((count, count)).expect("it is square").into_owned();
        let warps: Vec<_> =
            (0..count).map(|k| self.warps[k].moved(part(count + k), mix[(k, k)])).collect();
        mix.diag_mut().fill(1.0);
        let point = Point {
            curves: (0..count).map(|k| self.point.curves[k].moved(part(k), 0.0)).collect(),
            unmixing: product(&mix, &self.point.unmixing),
        };
        let volume = log_abs_determinant(&point.unmixing);
        let sums = self.signals.threads.map(2 * self.signals.cost(), &self.signals.tiles, |tile| {
            let (mut outputs, _, of_curves) = point.outputs(tile);
            let (_, of_warps) = bend_rows(&warps, &mut outputs);
            self.differentiate(&mut outputs) - of_curves - of_warps - volume * tile.len() as f64
        });
        (point, sums.into())
    }

    /// The gradient, and the sum of the squares of each sample's own gradient. Near the minimum
    /// that equals the Hessian, and it is never indefinite.
    pub fn derivatives(&self) -> (Array1<f64>, Array2<f64>) {
        let (kernels, size, tiles) = (Kernels::best(), self.parameters(), &self.signals.tiles);
        let every = (self.signals.rows / (CURVATURE_ROWS_FOR_A_PARAMETER * size)).max(1);
        let sum = |scores: &mut Tile, batch: Range<usize>| {
            let (mut gradient, mut squares) = (Array1::zeros(size), Array2::zeros((size, size)));
            for index in batch {
                self.score(&tiles[index], scores);
                for (row, sum) in gradient.iter_mut().enumerate() {
                    *sum += f64::from(ndarray::aview1(scores.row(row)).sum());
                }
                if index % every == 0 {
                    kernels.add_correlation(scores, scores, &mut squares);
                }
            }
            (gradient, squares)
        };
        let (cost, jobs) = (self.signals.rows * size, batches(tiles.len(), size * size));
        let sums = self.signals.threads.map_with_scratch(cost, jobs, Tile::default, sum);
        let (gradient, squares) = sums
            .into_iter()
            .reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1))
            .expect("there is a tile");
        let squared: usize = tiles.iter().step_by(every).map(Tile::len).sum();
        (gradient, squares * (self.signals.rows as f64 / squared as f64))
    }

    /// Each sample's derivative of the contrast, with a row for each entry of a step.
    fn score(&self, channels: &Tile, scores: &mut Tile) {
        let (count, len) = (self.warps.len(), channels.len());
        if scores.len() != len {
            *scores = Tile::zeros(self.parameters(), len);
        }
        let (outputs, slopes, _) = self.point.outputs(channels);
        let (mut on_outputs, mut on_channels) = (outputs.clone(), Tile::default());
        self.differentiate(&mut on_outputs);
        let back = Kernels::weights(&self.point.unmixing.t());
        Kernels::best().mix(&back, &on_outputs, &mut on_channels);
        let ones = &[1.0; Tile::LEN][..len];
        for k in 0..count {
            let channel = [channels.row(k), on_channels.row(k), slopes.row(k)];
            score(&self.point.curves[k], channel, scores, self.places[k].start);
            let output = [outputs.row(k), on_outputs.row(k), ones];
            score(&self.warps[k], output, scores, self.places[count + k].start);
            for other in 0..count {
                let by = if other == k { ones } else { outputs.row(other) };
                let row = scores.row_mut(self.places[2 * count].start + k * count + other);
                for ((score, pull), by) in row.iter_mut().zip(on_outputs.row(k)).zip(by) {
                    *score = pull * by;
                }
            }
        }
    }

    /// Replaces outputs by their scores, and returns the sum of their surprises.
    fn differentiate(&self, outputs: &mut Tile) -> f64 {
        let row = |(row, density): (usize, &LogSpline)| {
            Kernels::best().differentiate(&density.surprise, outputs, row)[0]
        };
        self.densities.iter().enumerate().map(row).sum()
    }
}

impl Signals<'_> {
    /// A rough time for passing every sample through its curve, in nanoseconds.
    fn cost(&self) -> usize {
        2 * self.rows * self.tiles[0].rows()
    }

    /// The channels after their `curves`, as (rows, channels).
    pub fn corrected(&self, curves: &[Curve]) -> Array2<f64> {
        let mut all = Array2::zeros((self.rows, curves.len()));
        for (mut part, tile) in all.axis_chunks_iter_mut(Axis(0), Tile::LEN).zip(&self.tiles) {
            let mut tile = tile.clone();
            bend_rows(curves, &mut tile);
            part.zip_mut_with(&tile.view().t(), |to, &from| *to = from.into());
        }
        all
    }
}

fn deviations(tiles: &[Tile], rows: usize) -> Array1<f64> {
    let mean_of = |power: &dyn Fn(&ArrayRef2<f32>) -> Array1<f32>| {
        let sums = tiles.iter().map(|tile| power(&tile.view()).mapv(f64::from));
        sums.fold(Array1::zeros(tiles[0].rows()), |total, sum| total + sum) / rows as f64
    };
    let means = mean_of(&|tile| tile.sum_axis(Axis(1)));
    let centre = means.mapv(|mean| mean as f32).insert_axis(Axis(1));
    mean_of(&|tile| (&tile.view() - &centre).pow2().sum_axis(Axis(1))).sqrt()
}

fn histogram(tiles: &[Tile], row: usize, rows: usize) -> Histogram {
    let value = |at: usize| tiles[at / Tile::LEN].row(row)[at % Tile::LEN];
    let mut few: Vec<_> = spread(FEW, rows).map(value).collect();
    let bins = Histogram::bins_for(&mut few, rows);
    let mut counts = vec![0; bins.len()];
    tiles.iter().for_each(|tile| Kernels::best().count(&bins, tile, row, &mut counts));
    Histogram::new(bins, &counts)
}
