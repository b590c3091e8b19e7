//! The source model that knows each output by its density alone.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Axis, s};

use super::model::{Evaluation, SourceModel};
use super::signals::{Signals, single_precision};
use crate::compute::linalg::product;
use crate::compute::{Kernels, ROW_GROUP, Tile, batches};
use crate::density::{Detail, Histogram, LogSpline};

/// More samples than this do not improve a density by enough to repay counting them.
const MOST_COUNTED_TILES: usize = 512;

pub(crate) struct Densities<'a> {
    signals: &'a Signals<'a>,
    tiles: Vec<&'a Tile>,
    rows: usize,
    detail: Detail,
    sources: Vec<LogSpline>,
    effective_samples: Array1<f64>,
    /// Each output's variance, less the part at the extremes.
    ordinary_power: Array1<f64>,
}

impl<'a> Densities<'a> {
    /// A model of about `rows` of the samples.
    pub fn new(signals: &'a Signals<'a>, rows: usize, detail: Detail) -> Self {
        // Without its extremes, a share of the samples would be far from white.
        let tiles =
            signals.white.spread_tiles(if signals.extremes.is_some() { usize::MAX } else { rows });
        let rows = tiles.iter().map(|tile| tile.len()).sum();
        Self {
            signals,
            tiles,
            rows,
            detail,
            sources: Vec::new(),
            effective_samples: Array1::zeros(0),
            ordinary_power: Array1::zeros(0),
        }
    }

    /// The outputs whose densities are no further from a Gaussian than a search would find in noise.
    pub fn gaussian(&self) -> Vec<usize> {
        // Twice the log likelihood ratio, which grows with the dimensions that were searched.
        let by_chance = 25.0 + 3.0 * self.sources.len() as f64;
        let evidence =
            |output: usize| 2.0 * self.effective_samples[output] * self.sources[output].negentropy;
        (0..self.sources.len()).filter(|&output| evidence(output) < by_chance).collect()
    }

    pub fn multimodal(&self) -> Vec<usize> {
        (0..self.sources.len()).filter(|&output| self.sources[output].multimodal).collect()
    }

    /// The histograms of the outputs that these `weights` give.
    fn histograms(&self, weights: &[f32]) -> Vec<Histogram> {
        let (kernels, mut outputs) = (Kernels::best(), Tile::default());
        kernels.mix(weights, &self.signals.few, &mut outputs);
        let bins: Vec<_> = (0..outputs.rows())
            .map(|row| Histogram::bins_for(outputs.row_mut(row), self.signals.white.rows()))
            .collect();
        let mut counts: Vec<_> = bins.iter().map(|bins| vec![0; bins.len()]).collect();
        for tile in self.tiles.iter().step_by(self.tiles.len().div_ceil(MOST_COUNTED_TILES)) {
            kernels.mix(weights, tile, &mut outputs);
            for (row, (bins, counts)) in bins.iter().zip(&mut counts).enumerate() {
                kernels.count(bins, &outputs, row, counts);
            }
        }
        bins.into_iter().zip(counts).map(|(bins, counts)| Histogram::new(bins, &counts)).collect()
    }

    /// A row for each output: the sums of its score times each white signal, of its surprise and
    /// of its score's slope.
    fn sum(
        &self,
        weights: &[f32],
        tiles: Range<usize>,
        scores: &mut Tile,
    ) -> (Vec<f64>, Vec<[f64; 2]>) {
        let (kernels, count) = (Kernels::best(), self.sources.len());
        let (mut products, mut sums) = (vec![0.0; count * count], vec![[0.0; 2]; count]);
        for tile in &self.tiles[tiles] {
            // A group's outputs become scores and meet the signals again while all are in cache.
            for first in (0..count).step_by(ROW_GROUP) {
                let group = first..count.min(first + ROW_GROUP);
                let entries = group.start * count..group.end * count;
                kernels.mix(&weights[entries.clone()], tile, scores);
                for (row, output) in group.enumerate() {
                    let [surprise, slope] =
                        kernels.differentiate(&self.sources[output].surprise, scores, row);
                    sums[output] = [sums[output][0] + surprise, sums[output][1] + slope];
                }
                kernels.correlate(scores, tile, &mut products[entries]);
            }
        }
        (products, sums)
    }

    /// For independent outputs, each row is the mean slope of that output's score. But where a few
    /// samples hold an output's power, what counts is the other outputs' scores at just those.
    fn curvature(&self, weights: &[f32], slopes: ArrayView1<'_, f64>) -> Array2<f64> {
        let slopes = slopes.insert_axis(Axis(1));
        let Some(extremes) = &self.signals.extremes else {
            return Array2::zeros((slopes.len(), slopes.len())) + slopes;
        };
        let mut outputs = Tile::default();
        Kernels::best().mix(weights, extremes, &mut outputs);
        let powers = outputs.view().mapv(f64::from).pow2() / self.rows as f64;
        // Either has the mean slope as its mean. At a single sample, either can be far too small.
        let stiffness = Array2::from_shape_fn(powers.raw_dim(), |(row, sample)| {
            let [_, score, slope] = self.sources[row].surprise.at(outputs.row(row)[sample]);
            f64::from(slope.max(score * score))
        });
        product(&stiffness, &powers.t()) + &slopes * &self.ordinary_power
    }
}

impl SourceModel for Densities<'_> {
    fn learn(&mut self, unmixing: &ArrayRef2<f64>) {
        let count = unmixing.nrows();
        self.effective_samples = self.signals.effective_samples(unmixing, self.rows);
        self.ordinary_power = self.signals.ordinary_power(unmixing).unwrap_or_default();
        let steps = self.signals.steps(unmixing);
        let counted = 1.0 / self.tiles.len().div_ceil(MOST_COUNTED_TILES) as f64;
        let group_size = (count / 4).clamp(1, 3 * ROW_GROUP);
        let cost = count * (30_000 + self.rows);
        let groups = self.signals.threads.map(cost, (0..count).step_by(group_size), |first| {
            let weights =
                single_precision(&unmixing.slice(s![first..count.min(first + group_size), ..]));
            let fit = |(output, histogram): (usize, Histogram)| {
                LogSpline::fit(
                    &histogram,
                    counted * self.effective_samples[output],
                    steps[output],
                    self.detail,
                )
            };
            (first..).zip(self.histograms(&weights)).map(fit).collect::<Vec<_>>()
        });
        self.sources = groups.into_iter().flatten().collect();
    }

    fn evaluate(&self, unmixing: &ArrayRef2<f64>) -> Evaluation {
        let (count, weights) = (unmixing.nrows(), single_precision(unmixing));
        let (cost, jobs) =
            (self.rows * count * (16 + count) / 48, batches(self.tiles.len(), count * count));
        let (mut products, mut sums) =
            (Array2::<f64>::zeros((count, count)), Array2::<f64>::zeros((count, 2)));
        let job = |scores: &mut Tile, tiles| self.sum(&weights, tiles, scores);
        for batch in self.signals.threads.map_with_scratch(cost, jobs, Tile::default, job) {
            products +=
                &Array2::from_shape_vec((count, count), batch.0).expect("the products are square");
            sums += &Array2::from(batch.1);
        }
        let means = sums / self.rows as f64;
        Evaluation {
            entropies: means.column(0).to_owned(),
            score_by_output: product(&products, &unmixing.t()) / self.rows as f64,
            curvature: self.curvature(&weights, means.column(1)),
        }
    }

    fn effective_samples(&self) -> &Array1<f64> {
        &self.effective_samples
    }
}
