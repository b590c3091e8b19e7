//! The outputs' mutual information, under source models that were learned at one point.
//!
//! For y = B g(x) it is Σ H(yᵢ) − log|det B| − Σ mean log gᵢ′(xᵢ), up to a constant.
//!
//! Bending a channel partly just bends the source that is strongest in it, which changes no mutual
//! information but would seem to under a fixed density. So each output gets a *warp*: a curve of
//! its own that takes up that part of a step, and is then dropped. What is left of the gradient is
//! that of the score function difference, and a misfit of the densities no longer bends the curves.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayRef1, aview1, s};

use super::Curve;
use super::bending::{Bent, Pulls, score};
use super::knots::Knots;
use super::signals::{Block, Signals};
use super::source::{Source, histogram};
use crate::compute::linalg::{log_abs_determinant, product};
use crate::compute::{Kernels, Tile, batches};
use crate::density::Detail;

/// More samples than this for each parameter do not improve the curvature.
const CURVATURE_ROWS_FOR_A_PARAMETER: usize = 12;

/// A separating system.
#[derive(Clone)]
pub(super) struct Point {
    pub curves: Vec<Curve>,
    pub unmixing: Array2<f64>,
}

/// A point, with a warp on each output.
#[derive(Clone)]
pub(super) struct Warped {
    pub point: Point,
    pub warps: Vec<Curve>,
}

impl Warped {
    /// The curves, and then the warps.
    pub fn all_curves(&self) -> impl Iterator<Item = &Curve> {
        self.point.curves.iter().chain(&self.warps)
    }
}

/// A step holds the logarithms of the curves' slopes, then those of the warps', and then a square
/// matrix that mixes the outputs, with their shifts on its diagonal.
pub(super) struct Contrast<'a> {
    signals: &'a Signals<'a>,
    sources: Vec<Source>,
    /// Where each curve lies in a step, then each warp, and then the matrix.
    pub places: Vec<Range<usize>>,
}

/// Whose loss a change of a sample is put down to, where it also changes later innovations.
#[derive(Clone, Copy, PartialEq)]
enum Blame {
    /// That sample's. The scores have the right sum, for the work of one lag.
    Cause,
    /// Each innovation's. The scores are uncorrelated in time, so their squares give the curvature.
    Effect,
}

impl<'a> Contrast<'a> {
    /// Returns it with the `point` itself, its outputs now of zero mean and unit variance.
    pub fn learn(mut point: Point, signals: &'a Signals<'a>, detail: Detail) -> (Self, Warped) {
        let (count, threads) = (signals.channels(), signals.threads);
        let outputs = threads.map(signals.cost(), &signals.blocks, |block| {
            Bent::new(&point.curves, &block.channels).values.mixed(&point.unmixing)
        });
        let learn = |output: usize| {
            let mut values = Vec::from_iter(outputs.iter().map(|tile| tile.row(output))).concat();
            let (mean, deviation) = standardise(&mut values);
            let histogram = histogram(&values);
            let value = |position| histogram.bins().value(position) + mean / deviation;
            let knots = Knots::place(|shares| histogram.quantile_positions(shares).map(value));
            let warp = knots.straight();
            let warp = warp.moved(Array1::zeros(warp.knots().len()).view(), -mean / deviation);
            let source = Source::learn(&Vec::from_iter(values.chunks(Tile::LEN)), signals, detail);
            (source, warp, deviation)
        };
        let (sources, warps, deviations): (Vec<_>, Vec<_>, Vec<_>) =
            threads.map(50_000 * count, 0..count, learn).into_iter().collect();
        point.unmixing /= &Array1::from(deviations).insert_axis(ndarray::Axis(1));
        let start = Warped { point, warps };
        let sizes = start.all_curves().map(|curve| curve.knots().len());
        let places = sizes.chain([count * count]).scan(0, |end, size| {
            *end += size;
            Some(*end - size..*end)
        });
        (Self { signals, sources, places: places.collect() }, start)
    }

    pub fn parameters(&self) -> usize {
        self.places[self.places.len() - 1].end
    }

    /// The largest negentropy among the densities.
    pub fn sharpest(&self) -> f64 {
        self.sources.iter().fold(0.0, |most, source| source.density.negentropy.max(most))
    }

    /// Where a `step` leads.
    pub fn after(&self, from: &Warped, step: &ArrayRef1<f64>) -> Warped {
        let count = self.sources.len();
        let part = |index: usize| step.slice(s![self.places[index].clone()]);
        let mut mix = part(2 * count).to_shape((count, count)).expect("it is square").into_owned();
        let warps = (0..count).map(|k| from.warps[k].moved(part(count + k), mix[(k, k)])).collect();
        mix.diag_mut().fill(1.0);
        let curves = (0..count).map(|k| from.point.curves[k].moved(part(k), 0.0)).collect();
        Warped { point: Point { curves, unmixing: product(&mix, &from.point.unmixing) }, warps }
    }

    /// Its value as a sum over all samples.
    pub fn value(&self, at: &Warped) -> f64 {
        let (blocks, volume) =
            (0..self.signals.blocks.len(), log_abs_determinant(&at.point.unmixing));
        let value = |index| self.pass(at, volume, index).contrast;
        self.signals.threads.map(2 * self.signals.cost(), blocks, value).iter().sum()
    }

    /// Its value and gradient, as sums over all samples.
    pub fn slope(&self, at: &Warped) -> (f64, Array1<f64>) {
        let (size, volume) = (self.parameters(), log_abs_determinant(&at.point.unmixing));
        let of_block = |scores: &mut Tile, index: usize| {
            let pass = self.pass(at, volume, index);
            self.score(at, &pass, Blame::Cause, scores);
            let sum = |row: usize| f64::from(aview1(scores.row(row)).sum());
            (pass.contrast, Array1::from_shape_fn(size, sum))
        };
        let (cost, blocks) = (self.signals.count * size / 2, 0..self.signals.blocks.len());
        let sums = self.signals.threads.map_with_scratch(cost, blocks, Tile::default, of_block);
        sums.into_iter()
            .reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1))
            .expect("there is a block")
    }

    /// The sum of the squares of each sample's own gradient. Near the minimum that equals the
    /// Hessian, and it is never indefinite.
    pub fn curvature(&self, at: &Warped) -> Array2<f64> {
        let (size, blocks) = (self.parameters(), &self.signals.blocks);
        let every = (self.signals.count / (CURVATURE_ROWS_FOR_A_PARAMETER * size)).max(1);
        let chosen = Vec::from_iter((0..blocks.len()).step_by(every));
        let of_batch = |scores: &mut Tile, batch: Range<usize>| {
            let mut squares = Array2::zeros((size, size));
            for &index in &chosen[batch] {
                self.score(at, &self.pass(at, 0.0, index), Blame::Effect, scores);
                Kernels::best().add_correlation(scores, scores, &mut squares);
            }
            squares
        };
        let (cost, jobs) = (chosen.len() * 10 * size * size, batches(chosen.len(), size * size));
        let sums = self.signals.threads.map_with_scratch(cost, jobs, Tile::default, of_batch);
        let squares = sums.into_iter().reduce(|sum, next| sum + next).expect("there is a block");
        squares * (blocks.len() as f64 / chosen.len() as f64)
    }

    /// Takes the block at this `index` through the system, whose matrix has this log `volume`.
    fn pass(&self, at: &Warped, volume: f64, index: usize) -> Pass<'_> {
        let block = &self.signals.blocks[index];
        let corrected = Bent::new(&at.point.curves, &block.channels);
        let outputs = corrected.values.mixed(&at.point.unmixing);
        let warped = Bent::new(&at.warps, &outputs);
        let mut scores = warped.values.clone();
        let surprises = self.sources.iter().enumerate();
        let surprise: f64 =
            surprises.map(|(k, it)| it.differentiate(index, scores.row_mut(k))).sum();
        let stretch = corrected.log_slopes(&block.counts)
            + warped.log_slopes(&block.counts)
            + volume * f64::from(aview1(&block.counts).sum());
        Pass { block, corrected, outputs, warped, scores, contrast: surprise - stretch }
    }

    /// Each sample's derivative of the contrast, with a row for each entry of a step.
    fn score(&self, at: &Warped, pass: &Pass<'_>, blame: Blame, scores: &mut Tile) {
        let (count, len, counts) = (self.sources.len(), pass.outputs.len(), &pass.block.counts[..]);
        if scores.len() != len {
            *scores = Tile::zeros(self.parameters(), len);
        }
        let on_warped = self.through_filters(&pass.scores, blame);
        let on_outputs = pass.through_warps(&on_warped);
        let back = at.point.unmixing.t();
        let on_channels = Pulls(on_outputs.0.iter().map(|pulls| pulls.mixed(&back)).collect());
        for k in 0..count {
            let channel = [pass.block.channels.row(k), pass.corrected.slopes.row(k), counts];
            score(&at.point.curves[k], channel, (&on_channels, k), scores, self.places[k].start);
            let output = [pass.outputs.row(k), pass.warped.slopes.row(k), counts];
            score(&at.warps[k], output, (&on_warped, k), scores, self.places[count + k].start);
            for other in 0..count {
                let row = scores.row_mut(self.places[2 * count].start + k * count + other);
                row.fill(0.0);
                if other == k {
                    on_warped.add_along(k, &[1.0; Tile::LEN][..len], row);
                } else {
                    on_outputs.add_along(k, pass.outputs.row(other), row);
                }
            }
        }
    }

    /// From the derivatives by the filtered outputs to those by the warped ones.
    fn through_filters(&self, scores: &Tile, blame: Blame) -> Pulls {
        let longest = self.sources.iter().map(|source| source.filter.len()).max().unwrap_or(1);
        let lags = if blame == Blame::Effect { longest } else { 1 };
        let mut pulls = vec![Tile::zeros(scores.rows(), scores.len()); lags];
        for (k, source) in self.sources.iter().enumerate() {
            for (lag, weight) in source.filter.iter().enumerate().take(scores.len()) {
                let (pulls, scores) = match blame {
                    Blame::Cause => (pulls[0].row_mut(k), &scores.row(k)[lag..]),
                    Blame::Effect => (pulls[lag].row_mut(k), scores.row(k)),
                };
                pulls.iter_mut().zip(scores).for_each(|(pull, score)| *pull += weight * score);
            }
        }
        Pulls(pulls)
    }
}

/// One block at each stage of the system.
struct Pass<'a> {
    block: &'a Block,
    corrected: Bent,
    outputs: Tile,
    warped: Bent,
    /// The derivatives of the surprise by the filtered outputs.
    scores: Tile,
    contrast: f64,
}

impl Pass<'_> {
    /// From the pulls on the warped outputs to those on the outputs, which also move the warps' slopes.
    fn through_warps(&self, on_warped: &Pulls) -> Pulls {
        let (Bent { slopes, growths, .. }, mut lags) = (&self.warped, on_warped.0.clone());
        for k in 0..slopes.rows() {
            for (lag, pulls) in lags.iter_mut().enumerate().take(slopes.len()) {
                let pulls = pulls.row_mut(k)[lag..].iter_mut();
                pulls.zip(slopes.row(k)).for_each(|(pull, slope)| *pull *= slope);
            }
            let stretches = growths.row(k).iter().zip(slopes.row(k)).zip(&self.block.counts);
            for (pull, ((growth, slope), counts)) in lags[0].row_mut(k).iter_mut().zip(stretches) {
                *pull -= counts * growth / slope;
            }
        }
        Pulls(lags)
    }
}

/// Returns the mean and the deviation that the `values` had.
fn standardise(values: &mut [f32]) -> (f64, f64) {
    let mut values = ndarray::aview_mut1(values);
    let mean = values.sum() / values.len() as f32;
    values -= mean;
    let deviation = (values.dot(&values) / values.len() as f32).sqrt().max(f32::MIN_POSITIVE);
    values /= deviation;
    (mean.into(), deviation.into())
}
