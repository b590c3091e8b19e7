//! The source model that knows each output by its density alone.

use std::borrow::Cow;
use std::ops::Range;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, Axis, s};

use super::model::{Evaluation, SourceModel};
use super::share::Share;
use super::signals::Signals;
use crate::compute::linalg::product;
use crate::compute::{Kernels, ROW_GROUP, Tile, batches};
use crate::density::{Detail, Histogram, LogSpline};

/// More samples than this do not improve a density by enough to repay counting them.
const MOST_COUNTED_TILES: usize = 512;

/// Twice the log likelihood ratio that a search in this many dimensions finds in noise.
pub(super) fn evidence_by_chance(dimensions: usize) -> f64 {
    25.0 + 3.0 * dimensions as f64
}

/// For each output: its surprise, its score's slope, and its score times each white signal.
#[derive(Clone)]
pub(super) struct Moments {
    pub entropies: Array1<f64>,
    pub slopes: Array1<f64>,
    pub score_by_signal: Array2<f64>,
}

impl Moments {
    fn add(self, other: Self) -> Self {
        Self {
            entropies: self.entropies + other.entropies,
            slopes: self.slopes + other.slopes,
            score_by_signal: self.score_by_signal + other.score_by_signal,
        }
    }

    fn over(self, rows: usize) -> Self {
        let rows = rows as f64;
        Self {
            entropies: self.entropies / rows,
            slopes: self.slopes / rows,
            score_by_signal: self.score_by_signal / rows,
        }
    }
}

pub(super) struct Densities<'a> {
    signals: &'a Signals<'a>,
    share: Share<'a>,
    detail: Detail,
    sources: Vec<LogSpline>,
    effective_samples: Array1<f64>,
    /// Each output's variance, less the part at the extremes.
    ordinary_power: Array1<f64>,
}

impl<'a> Densities<'a> {
    pub fn new(signals: &'a Signals<'a>, share: Share<'a>, detail: Detail) -> Self {
        Self {
            signals,
            share,
            detail,
            sources: Vec::new(),
            effective_samples: Array1::zeros(0),
            ordinary_power: Array1::zeros(0),
        }
    }

    pub fn sources(&self) -> &[LogSpline] {
        &self.sources
    }

    /// The outputs whose densities are no further from a Gaussian than a search would find in noise.
    pub fn gaussian(&self) -> Vec<usize> {
        let by_chance = evidence_by_chance(self.sources.len());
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
        for tile in
            self.share.tiles.iter().step_by(self.share.tiles.len().div_ceil(MOST_COUNTED_TILES))
        {
            kernels.mix(weights, tile, &mut outputs);
            for (row, (bins, counts)) in bins.iter().zip(&mut counts).enumerate() {
                kernels.count(bins, &outputs, row, counts);
            }
        }
        bins.into_iter().zip(counts).map(|(bins, counts)| Histogram::new(bins, &counts)).collect()
    }

    /// Means over the samples, for outputs that need not be as many as the signals.
    pub(super) fn moments(&self, rows: &ArrayRef2<f64>) -> Moments {
        let weights = Kernels::weights(rows);
        let cost = self.share.rows * rows.nrows() * (16 + rows.ncols()) / 48;
        let sum = |scores: &mut Tile, tiles: Range<usize>| {
            self.sum(&weights, &self.share.tiles[tiles], scores)
        };
        let sums = self.signals.threads.map_with_scratch(
            cost,
            batches(self.share.tiles.len(), rows.len()),
            Tile::default,
            sum,
        );
        sums.into_iter().reduce(Moments::add).expect("there is a tile").over(self.share.rows)
    }

    /// The sandwich estimate. Sums over long parts of the recording allow for correlation in time.
    pub fn error_variances(&self, unmixing: &ArrayRef2<f64>) -> Array2<f64> {
        const PARTS: usize = 16;
        let (white, weights) = (self.signals.white, Kernels::weights(unmixing));
        let (parts, rows) = (PARTS.min(white.rows()), white.rows());
        let sum_part = |scores: &mut Tile, part: usize| {
            let (first, end) = (part * rows / parts, (part + 1) * rows / parts);
            let excerpts = (first..end)
                .step_by(Tile::LEN)
                .map(|first| white.excerpt(first..end.min(first + Tile::LEN)));
            let sums = excerpts.map(|excerpt| self.sum(&weights, &[Cow::Owned(excerpt)], scores));
            sums.reduce(Moments::add).expect("a part has a row").over(rows)
        };
        let parts = self.signals.threads.map_with_scratch(
            rows * unmixing.len() / 32,
            0..parts,
            Tile::default,
            sum_part,
        );
        let whole = parts.iter().cloned().reduce(Moments::add).expect("there is a part");
        let hessian = self.evaluation(unmixing, &whole).hessian();
        let deviation =
            |part: &Moments| &part.score_by_signal - &whole.score_by_signal / parts.len() as f64;
        let squares = parts
            .iter()
            .map(|part| hessian.solve(&product(&deviation(part), &unmixing.t())).pow2());
        squares.fold(Array2::zeros(unmixing.raw_dim()), |total, squares| total + squares)
            * (PARTS as f64 / (PARTS - 1) as f64)
    }

    fn sum(&self, weights: &[f32], tiles: &[Cow<'_, Tile>], scores: &mut Tile) -> Moments {
        let (kernels, count, signals) =
            (Kernels::best(), self.sources.len(), self.signals.white.dimensions());
        let (mut entropies, mut slopes, mut products) =
            (Array1::zeros(count), Array1::zeros(count), Array2::zeros((count, signals)));
        for tile in tiles {
            // A group's outputs become scores and meet the signals again while all are in cache.
            for first in (0..count).step_by(ROW_GROUP) {
                let group = first..count.min(first + ROW_GROUP);
                kernels.mix(&weights[group.start * signals..group.end * signals], tile, scores);
                for (row, output) in group.clone().enumerate() {
                    let [surprise, slope] =
                        kernels.differentiate(&self.sources[output].surprise, scores, row);
                    entropies[output] += surprise;
                    slopes[output] += slope;
                }
                kernels.add_correlation(scores, tile, &mut products.slice_mut(s![group, ..]));
            }
        }
        Moments { entropies, slopes, score_by_signal: products }
    }

    fn evaluation(&self, unmixing: &ArrayRef2<f64>, moments: &Moments) -> Evaluation {
        Evaluation {
            entropies: moments.entropies.clone(),
            score_by_output: product(&moments.score_by_signal, &unmixing.t()),
            curvature: self.curvature(unmixing, moments.slopes.view()),
        }
    }

    /// For independent outputs, each row is the mean slope of that output's score. But where a few
    /// samples hold an output's power, what counts is the other outputs' scores at just those.
    fn curvature(&self, unmixing: &ArrayRef2<f64>, slopes: ArrayView1<'_, f64>) -> Array2<f64> {
        let slopes = slopes.insert_axis(Axis(1));
        let Some(extremes) = &self.signals.extremes else {
            return Array2::zeros((slopes.len(), slopes.len())) + slopes;
        };
        let (kernels, mut powers) = (Kernels::best(), extremes.mixed(unmixing));
        let (mut scores, mut stiffness) = (powers.clone(), powers.clone());
        for (row, source) in self.sources.iter().enumerate() {
            kernels.differentiate(&source.surprise, &mut scores, row);
            kernels.differentiate(&source.surprise.derivative(), &mut stiffness, row);
            // Either has the mean slope as its mean. At one sample, either can be far too small.
            let pairs = stiffness.row_mut(row).iter_mut().zip(scores.row(row));
            pairs.for_each(|(slope, score)| *slope = slope.max(score * score));
            powers.row_mut(row).iter_mut().for_each(|output| *output *= *output);
        }
        let mut sums = Array2::zeros((slopes.len(), slopes.len()));
        kernels.add_correlation(&stiffness, &powers, &mut sums);
        sums / self.signals.white.rows() as f64 + &slopes * &self.ordinary_power
    }
}

impl SourceModel for Densities<'_> {
    fn learn(&mut self, unmixing: &ArrayRef2<f64>) {
        let count = unmixing.nrows();
        self.effective_samples = self
            .signals
            .effective_samples(unmixing, self.share.span)
            .clamp(0.0, self.share.rows as f64);
        self.ordinary_power = self.signals.ordinary_power(unmixing).unwrap_or_default();
        let steps = self.signals.steps(unmixing);
        let counted = 1.0 / self.share.tiles.len().div_ceil(MOST_COUNTED_TILES) as f64;
        let group_size = (count / 4).clamp(1, 3 * ROW_GROUP);
        let cost = count * (30_000 + self.share.rows);
        let groups = self.signals.threads.map(cost, (0..count).step_by(group_size), |first| {
            let weights =
                Kernels::weights(&unmixing.slice(s![first..count.min(first + group_size), ..]));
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
        self.evaluation(unmixing, &self.moments(unmixing))
    }

    fn effective_samples(&self) -> &Array1<f64> {
        &self.effective_samples
    }

    fn has_extremes(&self) -> bool {
        self.signals.extremes.is_some()
    }
}
