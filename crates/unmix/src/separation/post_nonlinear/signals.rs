//! The samples from which the curves are learned.

use ndarray::{Array1, Array2, ArrayRef2, Axis, s};

use super::Curve;
use super::bending::Bent;
use super::contrast::Point;
use super::knots::Knots;
use super::source::{LAGS, MOMENT, Source};
use crate::compute::Tile;
use crate::compute::linalg::product;
use crate::density::Detail;
use crate::samples::Stretches;
use crate::separation::whitening::{Whitened, spread};
use crate::{Notice, Result, Samples, Threads};

/// The curves are learned from at most this many rows, and the matrix from all.
const MOST_ROWS: usize = 64 * Tile::LEN;
/// Of a longer recording, excerpts of this many rows are taken from all along it.
const EXCERPT: usize = Tile::LEN / 2;
/// Single rows that are enough to measure a dependence.
const SCATTERED_ROWS: usize = 9 * Tile::LEN;
/// A channel is still where it moves by less than this share of what it does when it is lively.
const STILL: f64 = 0.01;
/// The share of rows on some channel's least or greatest value that rules out any smooth curve.
const ON_RAILS: f64 = 0.25;

/// Some rows of each channel, less its centre and over its deviation.
pub(super) struct Signals<'a> {
    pub blocks: Vec<Block>,
    /// Whether the order of the rows tells much about them.
    pub timed: bool,
    /// The samples that count, in all blocks.
    pub count: usize,
    /// Whether rows were left out for clipping.
    pub is_clipped: bool,
    /// Whether much of the rest lies on the channels' extremes, as when most rows are clipped or
    /// the sources have only two levels.
    pub is_on_rails: bool,
    /// Rows from all along the recording, in its own units. Clipped ones are among them.
    pub everywhere: Array2<f64>,
    pub threads: &'a Threads,
    centres: Array1<f64>,
    deviations: Array1<f64>,
}

pub(super) struct Block {
    pub channels: Tile,
    /// 1 for a sample that counts, and 0 for one that only serves as the past of the next few.
    pub counts: Vec<f32>,
}

impl<'a> Signals<'a> {
    /// From the rows that are `white`, which are some of those that were `offered`.
    pub fn new(
        samples: &dyn Samples,
        white: &Whitened,
        offered: &Stretches,
        threads: &'a Threads,
    ) -> Result<Self> {
        let (chosen, mut has_a_past) = excerpts(samples, &white.stretches)?;
        let (centres, deviations) = moments(&chosen);
        let standard = ((chosen - &centres) / &deviations).reversed_axes();
        discount_stillness(&standard, &mut has_a_past);
        let parts = standard.axis_chunks_iter(Axis(1), Tile::LEN).zip(has_a_past.chunks(Tile::LEN));
        let blocks = parts
            .map(|(part, counts)| Block { channels: Tile::from(&*part), counts: counts.into() });
        let glitches = white.glitches.iter().map(|glitch| glitch.row..glitch.row + 1);
        let mut signals = Self {
            blocks: blocks.collect(),
            timed: true,
            count: has_a_past.iter().sum::<f32>() as usize,
            is_clipped: white.notices.iter().any(|it| matches!(it, Notice::StuckChannels { .. })),
            is_on_rails: share_on_rails(&standard) > ON_RAILS,
            everywhere: scattered(samples, &offered.without(glitches))?,
            threads,
            centres,
            deviations,
        };

        // A table that is sorted by one channel has an order, but not that of time.
        let is_sorted = standard
            .outer_iter()
            .any(|channel| channel.iter().is_sorted() || channel.iter().rev().is_sorted());
        if is_sorted || 4 * signals.count < has_a_past.len() || !signals.has_a_timed_channel() {
            (signals.timed, signals.count) = (false, has_a_past.len());
            signals.blocks.iter_mut().for_each(|block| block.counts.fill(1.0));
        }
        Ok(signals)
    }

    pub fn channels(&self) -> usize {
        self.centres.len()
    }

    /// A rough time for passing every sample through its curve, in nanoseconds.
    pub fn cost(&self) -> usize {
        2 * self.count * self.channels()
    }

    pub fn knots(&self) -> Vec<Knots> {
        let place = |channel: usize| {
            let values =
                self.blocks.iter().flat_map(|it| it.channels.row(channel).iter().zip(&it.counts));
            let mut values = Vec::from_iter(values.filter(|it| *it.1 > 0.0).map(|it| *it.0));
            values.sort_unstable_by(f32::total_cmp);
            let quantile =
                |share: f64| values[(share * (values.len() - 1) as f64).round() as usize];
            Knots::place(|shares| shares.map(quantile).map(f64::from))
                .without_slivers()
                .with_tails()
        };
        self.threads.map(10 * self.cost(), 0..self.channels(), place)
    }

    /// The channels after their `curves`, as (rows, channels).
    pub fn corrected(&self, curves: &[Curve]) -> Array2<f64> {
        let rows = self.blocks.iter().map(|block| block.channels.len()).sum();
        let mut all = Array2::zeros((rows, curves.len()));
        for (mut part, block) in all.axis_chunks_iter_mut(Axis(0), Tile::LEN).zip(&self.blocks) {
            let bent = Bent::new(curves, &block.channels);
            part.zip_mut_with(&bent.values.view().t(), |to, &from| *to = from.into());
        }
        all
    }

    /// What a `point` makes of them, as (rows, outputs).
    pub fn outputs(&self, point: &Point) -> Array2<f64> {
        product(&self.corrected(&point.curves), &point.unmixing.t())
    }

    /// What it makes of the rows from [`Self::everywhere`].
    pub fn outputs_everywhere(&self, point: &Point) -> Array2<f64> {
        let standard = (&self.everywhere - &self.centres) / &self.deviations;
        product(&super::unmixing::through(&point.curves, Curve::at, &standard), &point.unmixing.t())
    }

    /// The same `curves` from the channels' own units to zero mean and unit variance, and the
    /// deviations that they gave before.
    pub fn in_channel_units(&self, curves: &[Curve]) -> Result<(Vec<Curve>, Array1<f64>)> {
        let (means, sizes) = moments(&self.corrected(curves));
        let convert = |(k, curve): (usize, &Curve)| {
            Curve::from_parts(
                &curve.knots() * self.deviations[k] + self.centres[k],
                &curve.slopes() / sizes[k] / self.deviations[k],
                (curve.values()[0] - means[k]) / sizes[k],
            )
        };
        Ok((curves.iter().enumerate().map(convert).collect::<Result<_>>()?, sizes))
    }

    fn has_a_timed_channel(&self) -> bool {
        (0..self.channels()).any(|channel| {
            let values: Vec<_> = self.blocks.iter().map(|it| it.channels.row(channel)).collect();
            Source::learn(&values, self, Detail::Sharp).is_timed()
        })
    }
}

/// The rows to learn from, and 1 for each whose past lies before it in the same block, or else 0.
fn excerpts(samples: &dyn Samples, stretches: &Stretches) -> Result<(Array2<f64>, Vec<f32>)> {
    let mut chosen = Array2::zeros((stretches.len().min(MOST_ROWS), samples.size().1));
    let (count, mut has_a_past) = (chosen.nrows().div_ceil(EXCERPT), Vec::new());
    let places = spread(count, count.max(stretches.len() / EXCERPT));
    for (excerpt, place) in chosen.axis_chunks_iter_mut(Axis(0), EXCERPT).zip(places) {
        stretches.read(samples, place * EXCERPT, excerpt)?;
        for run in stretches.rows_at(stretches.block(place, EXCERPT)) {
            has_a_past.extend((0..run.len()).map(|before| f32::from(before >= LAGS)));
        }
    }
    Ok((chosen, has_a_past))
}

/// Zeroes the `counts` of the moments in which all `channels` are still. Their values all but tie,
/// so a curve would gain without limit by growing steep there.
fn discount_stillness(channels: &ArrayRef2<f64>, counts: &mut [f32]) {
    let mut moves = vec![false; counts.len().div_ceil(MOMENT)];
    for channel in channels.outer_iter() {
        let moments = channel.axis_chunks_iter(Axis(0), MOMENT);
        let levels = Vec::from_iter(
            moments.map(|it| (&it.slice(s![1..]) - &it.slice(s![..-1])).abs().sum()),
        );
        let lively =
            *levels.clone().select_nth_unstable_by(levels.len() * 9 / 10, f64::total_cmp).1;
        moves.iter_mut().zip(levels).for_each(|(moves, level)| *moves |= level >= STILL * lively);
    }
    counts
        .chunks_mut(MOMENT)
        .zip(moves)
        .filter(|it| !it.1)
        .for_each(|(counts, _)| counts.fill(0.0));
}

/// The share of the rows in which one of the `channels` has its least or its greatest value.
fn share_on_rails(channels: &ArrayRef2<f64>) -> f64 {
    let rails = |channel: ndarray::ArrayView1<'_, f64>| {
        channel.fold([f64::MAX, f64::MIN], |[low, high], &it| [it.min(low), it.max(high)])
    };
    let rails = Vec::from_iter(channels.outer_iter().map(rails));
    let rows = channels.columns().into_iter();
    let on_rails = rows.filter(|row| row.iter().zip(&rails).any(|(it, rails)| rails.contains(it)));
    // Each extreme is some row's value.
    on_rails.count().saturating_sub(2 * rails.len()) as f64 / channels.ncols() as f64
}

/// Single rows from all along the `stretches`. A run of equal ones, such as padding, gives one.
fn scattered(samples: &dyn Samples, stretches: &Stretches) -> Result<Array2<f64>> {
    let mut rows = Array2::zeros((stretches.len().min(SCATTERED_ROWS), samples.size().1));
    let places = spread(rows.nrows(), stretches.len());
    for (row, place) in rows.axis_chunks_iter_mut(Axis(0), 1).zip(places) {
        stretches.read(samples, place, row)?;
    }
    let is_new = |&row: &usize| row == 0 || rows.row(row) != rows.row(row - 1);
    Ok(rows.select(Axis(0), &Vec::from_iter((0..rows.nrows()).filter(is_new))))
}

/// Each column's mean and deviation. That of a constant is taken as 1.
pub(super) fn moments(rows: &Array2<f64>) -> (Array1<f64>, Array1<f64>) {
    // Squares would overflow in some units.
    let reach = rows.fold_axis(Axis(0), f64::MIN_POSITIVE, |most, value| value.abs().max(*most));
    let scaled = rows / &reach;
    let deviations = scaled.std_axis(Axis(0), 0.0) * &reach;
    let means = scaled.sum_axis(Axis(0)) / rows.nrows() as f64 * reach;
    (means, deviations.mapv(|deviation| if deviation > 0.0 { deviation } else { 1.0 }))
}
