//! What describes one output: the linear method's density, of its values or of its innovations.
//!
//! Real signals swell and fade slowly, so over a few seconds they seem dependent by chance, and
//! curves would bend to take that away. Their innovations are independent: what a linear prediction
//! leaves of them, over their loudness at the time. A distortion also stands out far more there.
//! After Larue, Jutten and Hosseini, "Markovian source separation in post-nonlinear mixtures".

use ndarray::{Array2, aview1, s};

use super::signals::{Block, Signals};
use crate::compute::linalg::inverse;
use crate::compute::{Kernels, Tile};
use crate::density::{Detail, Histogram, LogSpline};
use crate::separation::whitening::spread;

/// The past samples that predict the next.
pub(super) const LAGS: usize = 8;
/// White noise of this power is assumed, or the prediction would trust the sensors' own noise.
const NOISE: f64 = 1e-3;
/// The samples that share a loudness.
pub(super) const MOMENT: usize = 32;
/// No moment is taken to be quieter than this share of the mean power.
const QUIETEST: f32 = 1e-6;
/// The nats a sample that innovations must save. Fitting a loudness to noise saves a sixth of it.
const GAIN_OF_TIME: f64 = 0.1;
/// Enough samples for a decile.
const FEW: usize = 64;

pub(super) struct Source {
    /// The weight of the present sample in an innovation, and then those of the past ones.
    pub filter: Vec<f32>,
    /// For each block, what takes a filtered sample to unit variance, or 0 if it does not count.
    pub gains: Vec<Vec<f32>>,
    pub density: LogSpline,
    /// For each block, the sum of the logarithms of the gains that count.
    log_gains: Vec<f64>,
}

impl Source {
    /// From the `values` in each block of an output of zero mean and unit variance.
    pub fn learn(values: &[&[f32]], signals: &Signals<'_>, detail: Detail) -> Self {
        let counts = signals.blocks.iter().map(|block| block.counts.clone());
        let plain = Self::new(vec![1.0], counts.collect(), values, signals, detail);
        if !signals.timed {
            return plain;
        }
        let filter = prediction_filter(values, signals);
        let gains = inverse_loudness(&filter, values, signals);
        let timed = Self::new(filter, gains, values, signals, detail);
        let saving = |source: &Self| {
            source.density.negentropy + source.log_gains.iter().sum::<f64>() / signals.count as f64
        };
        if saving(&timed) > saving(&plain) + GAIN_OF_TIME { timed } else { plain }
    }

    fn new(
        filter: Vec<f32>,
        gains: Vec<Vec<f32>>,
        values: &[&[f32]],
        signals: &Signals<'_>,
        detail: Detail,
    ) -> Self {
        let mut innovations = Vec::with_capacity(signals.count);
        for (values, gains) in values.iter().zip(&gains) {
            let counted = filtered(&filter, values).into_iter().zip(gains).filter(|it| *it.1 > 0.0);
            innovations.extend(counted.map(|(value, gain)| value * gain));
        }
        let density = LogSpline::fit(&histogram(&innovations), signals.count as f64, 0.0, detail);
        let log_gains = gains.iter().zip(&signals.blocks);
        let log_gains =
            log_gains.map(|(gains, block)| super::bending::log_sum(gains, &block.counts));
        Self { log_gains: log_gains.collect(), filter, gains, density }
    }

    pub fn is_timed(&self) -> bool {
        self.filter.len() > 1
    }

    /// Minus the log density of an output's `values` in the block at this `index`. They are
    /// replaced by its derivatives by the filtered values.
    pub fn differentiate(&self, index: usize, values: &mut [f32]) -> f64 {
        let (gains, mut tile) = (&self.gains[index], Tile::zeros(1, values.len()));
        convolve(&self.filter, values, tile.row_mut(0));
        tile.row_mut(0).iter_mut().zip(gains).for_each(|(value, gain)| *value *= gain);
        let [surprise, _] = Kernels::best().differentiate(&self.density.surprise, &mut tile, 0);
        for ((value, score), gain) in values.iter_mut().zip(tile.row(0)).zip(gains) {
            *value = score * gain;
        }
        let uncounted = gains.iter().filter(|&&gain| gain == 0.0).count() as f64;
        surprise - uncounted * f64::from(self.density.surprise.at(0.0)[0]) - self.log_gains[index]
    }
}

/// The filter that leaves the least power.
fn prediction_filter(values: &[&[f32]], signals: &Signals<'_>) -> Vec<f32> {
    let mut products = Array2::eye(LAGS + 1) * NOISE * signals.count as f64;
    for (values, block) in values.iter().zip(&signals.blocks) {
        let mut lagged = Tile::zeros(LAGS + 1, values.len());
        for lag in 0..values.len().min(LAGS + 1) {
            let places = lagged.row_mut(lag)[lag..].iter_mut().zip(&block.counts[lag..]);
            places.zip(*values).for_each(|((place, counts), value)| *place = counts * value);
        }
        Kernels::best().add_correlation(&lagged, &lagged, &mut products);
    }
    let weights = inverse(&products.slice(s![1.., 1..]))
        .dot(&products.column(0).slice_axis(ndarray::Axis(0), (1..).into()));
    [1.0].into_iter().chain(weights.iter().map(|weight| -weight as f32)).collect()
}

/// The gains that give the filtered `values` unit power in each moment.
fn inverse_loudness(filter: &[f32], values: &[&[f32]], signals: &Signals<'_>) -> Vec<Vec<f32>> {
    let mut moments = Vec::new();
    for (values, block) in values.iter().zip(&signals.blocks) {
        let counted = aview1(&filtered(filter, values)).pow2() * aview1(&block.counts);
        let parts =
            counted.axis_chunks_iter(ndarray::Axis(0), MOMENT).zip(block.counts.chunks(MOMENT));
        moments.extend(parts.map(|(powers, counts)| (powers.sum(), aview1(counts).sum())));
    }
    let mean = moments.iter().map(|moment| moment.0).sum::<f32>() / signals.count as f32;
    let floor = QUIETEST * mean + f32::EPSILON.powi(2);
    let mut gains =
        moments.iter().map(|(power, count)| (power / count.max(1.0) + floor).powf(-0.5));
    let of_block = |block: &Block| {
        let mut counts = block.counts.clone();
        for (moment, gain) in counts.chunks_mut(MOMENT).zip(&mut gains) {
            moment.iter_mut().for_each(|counts| *counts *= gain);
        }
        counts
    };
    signals.blocks.iter().map(of_block).collect()
}

fn filtered(filter: &[f32], values: &[f32]) -> Vec<f32> {
    let mut result = vec![0.0; values.len()];
    convolve(filter, values, &mut result);
    result
}

/// Adds the filtered `values` to the `sums`.
fn convolve(filter: &[f32], values: &[f32], sums: &mut [f32]) {
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for (lag, weight) in filter.iter().enumerate().take(values.len()) {
                sums[lag..].iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
            }
        },
    );
}

pub(super) fn histogram(values: &[f32]) -> Histogram {
    let mut few: Vec<_> = spread(FEW, values.len()).map(|at| values[at]).collect();
    let bins = Histogram::bins_for(&mut few, values.len());
    let (mut counts, mut tile) = (vec![0; bins.len()], Tile::zeros(1, values.len()));
    tile.row_mut(0).copy_from_slice(values);
    Kernels::best().count(&bins, &tile, 0, &mut counts);
    Histogram::new(bins, &counts)
}
