//! Channels that each bend a linear mixture: options, and a fit from start to end.
//!
//! After Taleb and Jutten, "Source separation in post-nonlinear mixtures".

mod bending;
mod contrast;
mod curve;
mod descent;
mod knots;
mod search;
mod unmixing;

use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use contrast::{Point, Signals};
pub use curve::Curve;
use knots::Knots;
use ndarray::{Array1, Array2, Axis};
use search::{find_curves, relay};
pub use unmixing::PostNonlinearUnmixing;

use super::limits::{check_channels, check_rows};
use super::whitening::{Whitening, spread};
use crate::compute::Tile;
use crate::progress::Monitor;
use crate::samples::Stretches;
use crate::{
    Error, Fit, Ica, Notice, Progress, Result, Samples, Threads, pairwise_mutual_information,
};

/// A step costs the square of the number of weights, which is itself the square of this.
const MOST_CHANNELS: usize = 16;
const LEAST_ROWS: usize = 100;
/// The curves are learned from at most this many rows, and the matrix from all.
const MOST_ROWS: usize = 64 * Tile::LEN;

/// Separates a linear mixture that each of 2 to 16 sensors has bent through an increasing curve of
/// its own, as a saturating amplifier does. There are as many sources as channels.
///
/// Where the samples show no distortion the curves stay straight, and the result is that of [`Ica`].
///
/// ```
/// use ndarray::{Array2, array};
/// use unmix::{PostNonlinearIca, Samples, Threads};
///
/// let sources = Array2::from_shape_fn((3000, 2), |(row, source)| match source {
///     0 => (row as f64 * 0.05).sin(),
///     _ => 2.0 * (row as f64 * 0.0131).fract() - 1.0,
/// });
/// let recording = sources.dot(&array![[1.5, 0.6], [-0.7, 1.5]]).mapv(f64::tanh);
///
/// let fit = PostNonlinearIca::new().fit(&recording)?;
/// let found = fit.unmixing.sources(&recording)?.to_array(&Threads::default())?;
///
/// let correlations = found.t().dot(&sources) / sources.std_axis(ndarray::Axis(0), 0.0) / 3000.0;
/// assert!(fit.unmixing.is_distorted());
/// assert_eq!(correlations.iter().filter(|it| it.abs() > 0.995).count(), 2);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PostNonlinearIca {
    left_out: Vec<Range<usize>>,
    threads: Option<NonZeroUsize>,
}

/// A fitted separation of distorted channels, and how the fit went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PostNonlinearFit {
    /// The curves, which give channels of about unit variance, and the matrices behind them.
    /// Components have the scale, order and signs of a linear [`Fit`] to those channels.
    pub unmixing: PostNonlinearUnmixing,
    /// Each component's share of the corrected channels' total variance.
    pub variance_explained: Array1<f64>,
    /// The mutual information in nats that is left between each pair of components, with NaN on
    /// the diagonal.
    pub dependence: Array2<f64>,
    /// Whether both the curves and the matrix came to rest.
    pub converged: bool,
    /// The steps of descent on the curves, over all starts.
    pub iterations: usize,
    /// The runs of rows that were fitted.
    pub fitted_rows: Vec<Range<usize>>,
    /// What the user should be told.
    pub notices: Vec<Notice>,
}

impl PostNonlinearIca {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Leaves these rows out of the fit. They may hold NaN.
    pub fn leave_out(mut self, rows: Vec<Range<usize>>) -> Self {
        self.left_out = rows;
        self
    }

    /// Limits the threads, as [`Threads::new`] does.
    pub fn threads(mut self, limit: Option<NonZeroUsize>) -> Self {
        self.threads = limit;
        self
    }

    /// Separates `samples`, which are (rows, channels) in any order.
    pub fn fit(&self, samples: &dyn Samples) -> Result<PostNonlinearFit> {
        self.fit_with_progress(samples, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::fit`], calling `progress` on this thread after each step. If that returns
    /// `Break`, the fit ends with [`Error::Cancelled`].
    pub fn fit_with_progress(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PostNonlinearFit> {
        let (threads, mut monitor) = (Threads::new(self.threads), Monitor::new(progress));
        check_channels(samples, MOST_CHANNELS)?;
        let chosen = Chosen::new(samples, &self.survey(samples, &threads, &mut monitor)?)?;
        let signals = chosen.signals(&threads);
        let linear = Ica::new().threads(self.threads);
        let found = find_curves(&signals, &chosen.knots(), &linear, &mut monitor)?;
        let (curves, start) = chosen.in_channel_units(found.point, &signals)?;

        let Fit { unmixing, variance_explained, converged, fitted_rows, mut notices, .. } = linear
            .start(start)
            .leave_out(self.left_out.clone())
            .fit_with_progress(&unmixing::corrected(&curves, samples)?, &mut |_| {
                relay(&mut monitor)
            })?;
        let unmixing = PostNonlinearUnmixing::from_parts(curves, unmixing)?;
        let sources = unmixing.sources(&chosen.rows)?.to_array(&threads)?;
        let iterations = monitor.progress.iterations;
        notices
            .extend((converged && !found.converged).then_some(Notice::NotConverged { iterations }));
        Ok(PostNonlinearFit {
            unmixing,
            dependence: pairwise_mutual_information(sources.view(), &threads)
                .map_err(|_| Error::Flat)?,
            variance_explained,
            converged: converged && found.converged,
            iterations,
            fitted_rows,
            notices,
        })
    }

    /// The rows that a linear fit would begin with: those that are neither frozen nor glitches.
    fn survey(
        &self,
        samples: &dyn Samples,
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Stretches> {
        let whitening = Whitening { left_out: self.left_out.clone(), ..Whitening::default() };
        let white = whitening.run(samples, &[], threads, monitor)?;
        check_rows(white.rows(), LEAST_ROWS)?;
        if white.dimensions() < samples.size().1 {
            return Err(Error::Redundant(white.notices.into_iter().next()));
        }
        Ok(white.stretches)
    }
}

/// The rows from which the curves are learned.
struct Chosen {
    rows: Array2<f64>,
    /// (channels, rows), less each channel's centre and over its deviation.
    standard: Array2<f64>,
    centres: Array1<f64>,
    deviations: Array1<f64>,
}

impl Chosen {
    fn new(samples: &dyn Samples, stretches: &Stretches) -> Result<Self> {
        let mut rows = Array2::zeros((stretches.len().min(MOST_ROWS), samples.size().1));
        if rows.nrows() == stretches.len() {
            stretches.read(samples, 0, rows.view_mut())?;
        } else {
            let places = spread(rows.nrows(), stretches.len());
            for (row, place) in rows.axis_chunks_iter_mut(Axis(0), 1).zip(places) {
                stretches.read(samples, place, row)?;
            }
        }
        let (centres, deviations) = moments(&rows);
        let standard = ((&rows - &centres) / &deviations).reversed_axes();
        Ok(Self { rows, standard, centres, deviations })
    }

    fn signals<'a>(&self, threads: &'a Threads) -> Signals<'a> {
        let parts = self.standard.axis_chunks_iter(Axis(1), Tile::LEN);
        let tiles = parts.map(|part| Tile::from(&*part)).collect();
        Signals { tiles, rows: self.standard.ncols(), threads }
    }

    fn knots(&self) -> Vec<Knots> {
        let place = |mut values: Vec<f64>| {
            values.sort_unstable_by(f64::total_cmp);
            let last = (values.len() - 1) as f64;
            Knots::place(|shares| shares.map(|share| values[(share * last).round() as usize]))
                .with_tails()
        };
        self.standard.outer_iter().map(|channel| place(channel.to_vec())).collect()
    }

    /// Curves from the channels' own units to zero mean and unit variance, and the matrix for them.
    fn in_channel_units(
        &self,
        point: Point,
        signals: &Signals<'_>,
    ) -> Result<(Vec<Curve>, Array2<f64>)> {
        let (means, sizes) = moments(&signals.corrected(&point.curves));
        let convert = |(k, curve): (usize, &Curve)| {
            Curve::from_parts(
                &curve.knots() * self.deviations[k] + self.centres[k],
                &curve.slopes() / sizes[k] / self.deviations[k],
                (curve.values()[0] - means[k]) / sizes[k],
            )
        };
        let curves = point.curves.iter().enumerate().map(convert).collect::<Result<_>>()?;
        Ok((curves, point.unmixing * sizes))
    }
}

/// Each column's mean and deviation. That of a constant is taken as 1.
fn moments(rows: &Array2<f64>) -> (Array1<f64>, Array1<f64>) {
    // Squares would overflow in some units.
    let reach = rows.fold_axis(Axis(0), f64::MIN_POSITIVE, |most, value| value.abs().max(*most));
    let scaled = rows / &reach;
    let deviations = scaled.std_axis(Axis(0), 0.0) * &reach;
    let means = scaled.sum_axis(Axis(0)) / rows.nrows() as f64 * reach;
    (means, deviations.mapv(|deviation| if deviation > 0.0 { deviation } else { 1.0 }))
}
