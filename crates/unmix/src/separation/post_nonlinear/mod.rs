//! Channels that each bend a linear mixture: options, and a fit from start to end.
//!
//! After Taleb and Jutten, "Source separation in post-nonlinear mixtures".

/// How the examples begin.
macro_rules! example {
    () => {
        "let sources = ndarray::Array2::from_shape_fn((2000, 2), |(row, k)| {
    2.0 * ((row * row) as f64 * [0.618_034, 0.414_214][k]).fract() - 1.0
});
let recording = sources.dot(&ndarray::array![[1.5, 0.6], [-0.7, 1.5]]).mapv(f64::tanh);
let ica = unmix::PostNonlinearIca::new();"
    };
    (model) => {
        concat!(
            "use unmix::{Samples, Threads};\n\n",
            example!(),
            "\nlet (model, threads) = (ica.fit(&recording)?.unmixing, Threads::default());"
        )
    };
}

mod bending;
mod contrast;
mod curve;
mod descent;
mod evidence;
mod knots;
mod prior;
mod remains;
mod search;
mod signals;
mod source;
mod unmixing;

use std::ops::{ControlFlow, Range};

pub use curve::Curve;
use knots::Knots;
use ndarray::{Array1, Array2};
use remains::Remains;
use search::{Mixture, find_curves, relay};
use signals::Signals;
pub use unmixing::PostNonlinearUnmixing;

use super::options::{Options, check_channels, check_rows, shared_methods};
use super::whitening::Whitening;
use crate::progress::Monitor;
use crate::{Error, Fit, Ica, Notice, Progress, Result, Samples, Threads};

/// The curvature costs the square of the number of weights, which is itself the square of this.
const MOST_CHANNELS: usize = 16;
const LEAST_ROWS: usize = 100;

/// Separates a linear mixture that each of 2 to 16 sensors has bent through an increasing curve of
/// its own, as a saturating amplifier does. It finds as many sources as the corrected channels hold.
///
/// Rows may come in any order, but where that is the order of time, it is used. Where the samples
/// show no distortion the curves stay straight, and the result is that of [`Ica`].
///
/// ```
/// use unmix::{Samples, Threads};
///
#[doc = example!()]
/// let fit = ica.fit(&recording)?;
/// let found = fit.unmixing.sources(&recording)?.to_array(&Threads::default())?;
///
/// let correlations = found.t().dot(&sources) / sources.std_axis(ndarray::Axis(0), 0.0) / 2000.0;
/// assert_eq!(correlations.iter().filter(|it| it.abs() > 0.995).count(), 2);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PostNonlinearIca {
    options: Options,
}

/// A fitted separation of distorted channels, and how the fit went.
///
/// ```
#[doc = example!()]
/// let fit = ica.fit(&recording)?;
/// assert!(fit.converged && fit.unmixing.is_distorted() && fit.dependence[(0, 1)] < 0.1);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PostNonlinearFit {
    /// The curves, which give channels of about unit variance, and the matrices behind them.
    /// Components have the scale, order and signs of a linear [`Fit`] to those channels.
    pub unmixing: PostNonlinearUnmixing,
    /// Each component's share of the corrected channels' total variance.
    pub variance_explained: Array1<f64>,
    /// For each pair of components, how much of one's variation the other explains: 0 where they
    /// are independent, and 1 on the diagonal. It is 1 − exp(−2 I), for mutual information I.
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
    ///
    /// ```
    /// let ica = unmix::PostNonlinearIca::new();
    /// assert!(ica.fit(&ndarray::Array2::<f64>::zeros((500, 2))).is_err());
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    shared_methods!(fit: PostNonlinearFit, example: example!());

    /// As [`Self::fit`], calling `progress` on this thread after each step. If that returns
    /// `Break`, the fit ends with [`Error::Cancelled`].
    ///
    /// ```
    #[doc = example!()]
    /// let stopped = ica.fit_with_progress(&recording, &mut |_| std::ops::ControlFlow::Break(()));
    /// assert!(matches!(stopped, Err(unmix::Error::Cancelled)));
    /// ```
    pub fn fit_with_progress(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PostNonlinearFit> {
        let (threads, mut monitor) = (Threads::new(self.options.threads), Monitor::new(progress));
        check_channels(samples, MOST_CHANNELS)?;
        let (signals, rank) = self.survey(samples, &threads, &mut monitor)?;
        let (knots, linear) = (signals.knots(), Ica::new().threads(self.options.threads));
        // Curves would have given each channel a dimension of its own.
        let channels = signals.channels();
        let low_rank = (rank < channels).then_some(rank);
        let mixture = match low_rank {
            Some(_) => Mixture::Linear,
            None => find_curves(&signals, &knots, &linear, &mut monitor)?,
        };

        let linear = linear.leave_out(self.options.left_out.clone());
        let mut fit_behind = |curves: &[Curve], linear: Ica| {
            let corrected = unmixing::corrected(curves, samples)?;
            linear.fit_with_progress(&corrected, &mut |_| relay(&mut monitor))
        };
        let (curves, fit) = match &mixture {
            Mixture::Distorted(found) => self.finish(found, &signals, linear, fit_behind)?,
            Mixture::Linear | Mixture::Delayed => {
                let straight = Vec::from_iter(knots.iter().map(Knots::straight));
                let (curves, _) = signals.in_channel_units(&straight)?;
                let components = self.options.components.or(low_rank);
                let mut fit = fit_behind(&curves, linear.components(components))?;
                let lost = low_rank.map(|rank| Notice::LowRank { rank, channels });
                fit.notices.extend(lost.filter(|lost| !fit.notices.contains(lost)));
                fit.notices.extend(matches!(mixture, Mixture::Delayed).then_some(Notice::Delayed));
                (curves, fit)
            }
        };
        let fit = conclude(curves, fit, &signals, monitor.progress.iterations)?;
        // Unless one was mixed from the others after they were bent, as an average reference is.
        if low_rank.is_some() && Notice::of_dependence(&fit.dependence).is_some() {
            return Err(Error::Redundant(None));
        }
        Ok(fit)
    }

    /// The rows that a linear fit would begin with: those that are not frozen, clipped or glitches.
    /// Also returns their rank.
    fn survey<'a>(
        &self,
        samples: &dyn Samples,
        threads: &'a Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Signals<'a>, usize)> {
        let (left_out, channels) = (self.options.left_out.clone(), samples.size().1);
        if let Some(asked) = self.options.components.filter(|it| !(1..=channels).contains(it)) {
            return Err(Error::Components { asked, possible: channels });
        }
        let white =
            Whitening { left_out, ..Whitening::default() }.run(samples, &[], threads, monitor)?;
        check_rows(white.rows(), LEAST_ROWS)?;
        let is_idle = |it: &&Notice| {
            matches!(it, Notice::FlatChannels { .. } | Notice::DuplicateChannel { .. })
        };
        if let Some(cause) = white.notices.iter().find(is_idle) {
            return Err(Error::Redundant(Some(cause.clone())));
        }
        let signals = Signals::new(samples, &white, &self.options.stretches(samples), threads)?;
        Ok((signals, white.dimensions()))
    }

    /// The curves that were `found`, in the channels' units, and the matrix for all rows behind them.
    fn finish(
        &self,
        found: &descent::Outcome,
        signals: &Signals<'_>,
        linear: Ica,
        fit_behind: impl FnOnce(&[Curve], Ica) -> Result<Fit>,
    ) -> Result<(Vec<Curve>, Fit)> {
        let (curves, sizes) = signals.in_channel_units(&found.point.curves)?;
        let (asked, channels) = (self.options.components, curves.len());
        let sources = asked.map_or_else(|| evidence::count_sources(&found.point, signals), Ok)?;
        let start = &found.point.unmixing * &sizes;
        let mut fit = if sources < channels {
            fit_behind(&curves, linear.components(sources))?
        } else if signals.timed {
            // Densities alone would undo what time has shown, so they only scale and order the rows.
            let mut fit = fit_behind(&curves, linear.start(start).max_iterations(0))?;
            fit.notices.retain(|it| !matches!(it, Notice::NotConverged { .. } | Notice::Gaussian));
            fit.converged = true;
            fit
        } else {
            fit_behind(&curves, linear.start(start))?
        };
        if asked.is_none() && sources < channels {
            fit.notices.push(Notice::FewerSources { sources, channels });
        }
        fit.converged &= found.converged;
        Ok((curves, fit))
    }
}

fn conclude(
    curves: Vec<Curve>,
    fit: Fit,
    signals: &Signals<'_>,
    iterations: usize,
) -> Result<PostNonlinearFit> {
    let Fit { unmixing, variance_explained, converged, fitted_rows, mut notices, .. } = fit;
    notices.retain(|notice| !matches!(notice, Notice::NotConverged { .. }));
    notices.extend((!converged).then_some(Notice::NotConverged { iterations }));
    let unmixing = PostNonlinearUnmixing::from_parts(curves, unmixing)?;
    let sources = unmixing.sources(&signals.everywhere)?.to_array(signals.threads)?;
    let dependence = Remains::new(&sources, signals.threads)?.dependence();
    if !notices.contains(&Notice::Delayed) {
        notices.extend(Notice::of_dependence(&dependence));
    }
    Ok(PostNonlinearFit {
        unmixing,
        variance_explained,
        dependence,
        converged,
        iterations,
        fitted_rows,
        notices,
    })
}
