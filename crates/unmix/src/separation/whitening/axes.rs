//! The principal axes of channels scaled to unit variance, as far as they rise above rounding.

use ndarray::{Array1, Array2, ArrayRef2, Axis, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Whitening;
use super::blocks::Blocks;
use super::survey::Channel;
use crate::compute::column_sums;
use crate::compute::linalg::{add_lower_gram, orthonormal_columns, product, symmetric_eigen};
use crate::progress::Monitor;
use crate::{Notice, Result};

/// Rounding noise alone gives 1, and a signal that was rounded twice gives 2.
const ABOVE_NOISE: f64 = 3.0;
/// The relative power below which a float64 covariance is itself noise.
const COVARIANCE_PRECISION: f64 = 1e-14;
/// With more channels than this, a few leading axes are found without the whole covariance.
const WIDE: usize = 512;
const SPARE_AXES: usize = 16;
const SUBSPACE_ITERATIONS: usize = 4;

pub(super) struct Axes {
    /// Orthonormal columns, the most powerful first.
    pub directions: Array2<f64>,
    pub powers: Array1<f64>,
    /// Whether every axis was looked at, so that their number is the rank.
    pub complete: bool,
    pub notices: Vec<Notice>,
}

impl Axes {
    /// Finds the axes, and leaves `blocks` centred and of unit variance, with flat channels at zero.
    pub fn find(
        blocks: &mut Blocks<'_>,
        channels: &[Channel],
        wanted: &Whitening,
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        let count = channels.len();
        let within = wanted.within.as_ref().filter(|unmixing| unmixing.nrows() < count);
        let leading = wanted
            .components
            .map(|wanted| wanted + SPARE_AXES)
            .filter(|&leading| count > WIDE.max(2 * leading));
        let all = within.is_none() && leading.is_none();
        let moments = Moments::new(blocks, all)?;
        let (scales, noise) = standardise(blocks, &moments, channels);
        let flat: Vec<_> = (0..count).filter(|&channel| scales[channel] == 0.0).collect();
        let mut notices =
            Vec::from_iter((!flat.is_empty()).then_some(Notice::FlatChannels { channels: flat }));

        let (powers, directions) = match (within, leading) {
            (Some(unmixing), _) => {
                axes_within(blocks, &orthonormal_columns(&(unmixing * &blocks.units()).t()))?
            }
            (None, Some(leading)) => {
                axes_within(blocks, &leading_space(blocks, leading, monitor)?)?
            }
            (None, None) => {
                let correlation = moments.covariance * &scales * scales.view().insert_axis(Axis(1));
                notices.extend(duplicates(&correlation, &noise));
                symmetric_eigen(&correlation)?
            }
        };
        let floor = COVARIANCE_PRECISION * powers[0];
        let real = |&axis: &usize| {
            // A given space is not judged against the noise again.
            let noise =
                if within.is_some() { 0.0 } else { directions.column(axis).pow2().dot(&noise) };
            powers[axis] > floor.max(ABOVE_NOISE * noise)
        };
        let real: Vec<_> = (0..powers.len()).filter(real).collect();
        Ok(Self {
            directions: directions.select(Axis(1), &real),
            complete: all || real.len() < powers.len(),
            powers: powers.select(Axis(0), &real),
            notices,
        })
    }
}

struct Moments {
    mean: Array1<f64>,
    variance: Array1<f64>,
    /// The lower triangle, or empty if it was not asked for.
    covariance: Array2<f64>,
}

impl Moments {
    fn new(blocks: &Blocks<'_>, with_covariance: bool) -> Result<Self> {
        let channels = blocks.channels();
        let second_rows = if with_covariance { channels } else { 1 };
        let moments = blocks.mean((1 + second_rows, channels), |block, sums| {
            let (mut first, mut second) = sums.view_mut().split_at(Axis(0), 1);
            first += &column_sums(block);
            if with_covariance {
                add_lower_gram(block, &mut second);
            } else {
                second += &block.pow2().sum_axis(Axis(0));
            }
        })?;
        let (mean, second) = (moments.row(0).to_owned(), moments.slice(s![1.., ..]));
        if with_covariance {
            let covariance = &second - &mean * &mean.view().insert_axis(Axis(1));
            Ok(Self { variance: covariance.diag().to_owned(), mean, covariance })
        } else {
            Ok(Self {
                variance: &second.row(0) - mean.pow2(),
                mean,
                covariance: Array2::zeros((0, 0)),
            })
        }
    }
}

/// Returns the factor by which each channel was scaled, and the power of its rounding noise after.
fn standardise(
    blocks: &mut Blocks<'_>,
    moments: &Moments,
    channels: &[Channel],
) -> (Array1<f64>, Array1<f64>) {
    blocks.origin += &(&moments.mean / &blocks.gain);
    let (mut scales, mut noise) = (Array1::zeros(channels.len()), Array1::zeros(channels.len()));
    for (index, channel) in channels.iter().enumerate() {
        let (variance, gain) = (moments.variance[index], blocks.gain[index]);
        let power = variance + (channel.centre * gain).powi(2);
        let rounding = (channel.step * gain).powi(2) / 12.0 + channel.precision.powi(2) * power;
        if variance > ABOVE_NOISE * rounding {
            (scales[index], noise[index]) = (variance.sqrt().recip(), rounding / variance);
        }
    }
    blocks.gain *= &scales;
    (scales, noise)
}

fn duplicates(correlation: &ArrayRef2<f64>, noise: &Array1<f64>) -> impl Iterator<Item = Notice> {
    (0..noise.len()).filter_map(move |channel| {
        let repeats = |&original: &usize| {
            let apart = 1.0 - correlation[(channel, original)].powi(2);
            apart <= (noise[channel] + noise[original]).min(0.01) + COVARIANCE_PRECISION
        };
        (0..channel).find(repeats).map(|original| Notice::DuplicateChannel { channel, original })
    })
}

/// Subspace iteration: Halko, Martinsson and Tropp, "Finding structure with randomness".
fn leading_space(
    blocks: &Blocks<'_>,
    count: usize,
    monitor: &mut Monitor<'_>,
) -> Result<Array2<f64>> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut basis =
        Array2::from_shape_simple_fn((blocks.channels(), count), || rng.random_range(-1.0..1.0));
    for _ in 0..SUBSPACE_ITERATIONS {
        monitor.report()?;
        let image = blocks.mean(basis.dim(), |block, sum| {
            *sum += &product(&block.t(), &product(block, &basis))
        })?;
        basis = orthonormal_columns(&image);
    }
    Ok(basis)
}

/// The powers and directions of the axes within the span of orthonormal columns.
fn axes_within(blocks: &Blocks<'_>, basis: &ArrayRef2<f64>) -> Result<(Array1<f64>, Array2<f64>)> {
    let count = basis.ncols();
    let within =
        blocks.mean((count, count), |block, sum| add_lower_gram(&product(block, basis), sum))?;
    let (powers, rotation) = symmetric_eigen(&within)?;
    Ok((powers, product(basis, &rotation)))
}
