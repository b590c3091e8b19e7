//! Linear independent component analysis: its options, and a fit from start to end.

mod extracting;

use std::ops::{ControlFlow, Range};

use ndarray::{Array1, Array2, ArrayRef2, Axis};

use super::Unmixing;
use super::options::{Options, shared_methods};
use super::search::{Method, Plan, Solution, minimise_mutual_information};
use super::whitening::{Whitened, Whitening};
use crate::compute::linalg::{inverse, nearest_orthonormal_rows, normalise_rows, product};
use crate::compute::most_first;
use crate::examples::example;
use crate::progress::Monitor;
use crate::{Error, HighPass, Notice, Progress, Result, Samples, Threads};

/// Below this many samples for each weight, components mostly fit noise.
const SAMPLES_FOR_A_WEIGHT: usize = 2;

/// Separates a linear mixture into components that are as independent as possible.
///
/// Each source's density is learned from the data, so there is nothing to choose, and nothing is
/// random: the same samples give the same components, in any memory order and on any thread count.
///
/// There are as many components as the data's rank, or as the start has rows. Fewer are taken from
/// the leading principal components of the channels, each scaled to unit variance.
///
/// ```
/// use ndarray::{Array2, array};
///
/// let sources = Array2::from_shape_fn((2000, 2), |(row, source)| match source {
///     0 => (row as f64 * 0.05).sin(),
///     _ => (row as f64 * 0.013).fract(),
/// });
/// let mixing = array![[1.0, 0.6], [0.4, 1.0]];
/// let recording = sources.dot(&mixing.t());
///
/// let fit = unmix::Ica::new().fit(&recording)?;
/// let transfer = fit.unmixing.components().dot(&mixing);
/// assert!(fit.converged);
/// assert!(transfer[(0, 1)].abs() < 0.05 && transfer[(1, 0)].abs() < 0.05);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Ica {
    pub(crate) options: Options,
    high_pass: Option<HighPass>,
    start: Option<Array2<f64>>,
    pub(crate) method: Method,
    max_iterations: usize,
}

/// A fitted separation, and how the fit went.
///
/// ```
#[doc = example!(recording)]
/// let fit = ica.fit(&recording)?;
/// assert!(fit.converged && fit.rank == Some(2) && fit.notices.is_empty());
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The matrices. Components have unit variance on the fitted samples, and come in order of the
    /// variance that they explain. Each one's largest weight in the mixing matrix is positive.
    pub unmixing: Unmixing,
    /// What described the sources.
    pub method: Method,
    /// Each component's variance on the channels, over their total. Components that are correlated
    /// overlap, so the shares need not add up to 1.
    pub variance_explained: Array1<f64>,
    /// Whether a further step would be small beside the estimate's own sampling error.
    pub converged: bool,
    /// The steps of descent that were taken.
    pub iterations: usize,
    /// The dimensions that rise above the data's rounding. `None` where a few components were
    /// taken from many hundreds of channels, and the rest were not looked at.
    pub rank: Option<usize>,
    /// The runs of rows that were fitted.
    pub fitted_rows: Vec<Range<usize>>,
    /// What the user should be told.
    pub notices: Vec<Notice>,
}

impl Default for Ica {
    fn default() -> Self {
        Self {
            options: Options::default(),
            high_pass: None,
            start: None,
            method: Method::Density,
            max_iterations: Plan::DEFAULT_STEPS,
        }
    }
}

impl Ica {
    /// The default options.
    ///
    /// ```
    #[doc = example!(recording)]
    /// assert_eq!(ica.fit(&recording)?.method, unmix::Method::Density);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses what describes a source. [`Method::Temporal`] uses the order of the rows, which leaves
    /// far less error on signals with a spectrum or a changing loudness, Gaussian ones included.
    ///
    /// ```
    #[doc = example!(recording)]
    /// let fit = ica.method(unmix::Method::Temporal).fit(&recording)?;
    /// assert_eq!(fit.method, unmix::Method::Temporal);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    /// Starts from this (components, channels) unmixing matrix, and not from the whitened channels.
    ///
    /// ```
    #[doc = example!(recording)]
    /// let first = ica.fit(&recording)?.unmixing;
    /// let again = ica.start(first.components().to_owned()).fit(&recording)?.unmixing;
    /// assert!((&again.mixing() - &first.mixing()).iter().all(|it| it.abs() < 0.02));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn start(mut self, unmixing: impl Into<Option<Array2<f64>>>) -> Self {
        self.start = unmixing.into();
        self
    }

    /// Fits on filtered samples. The filter becomes part of the model.
    ///
    /// ```
    #[doc = example!(recording)]
    /// let filter = unmix::HighPass::new(1.0, 500.0)?;
    /// let unmixing = ica.high_pass(filter).fit(&(recording + 100.0))?.unmixing;
    /// assert!(unmixing.high_pass() == Some(filter) && unmixing.mean()[0].abs() < 0.1);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn high_pass(mut self, filter: impl Into<Option<HighPass>>) -> Self {
        self.high_pass = filter.into();
        self
    }

    /// Gives up after this many steps of descent. The default is 1,000.
    ///
    /// ```
    #[doc = example!(recording)]
    /// assert!(!ica.max_iterations(1).fit(&recording)?.converged);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn max_iterations(mut self, steps: usize) -> Self {
        self.max_iterations = steps;
        self
    }

    shared_methods!(fit: Fit, example: example!(recording));

    /// As [`Self::fit`], calling `progress` on this thread after each step. If that returns
    /// `Break`, the fit ends with [`Error::Cancelled`].
    ///
    /// ```
    #[doc = example!(recording)]
    /// let mut steps = 0;
    /// let fit = ica.fit_with_progress(&recording, &mut |progress: unmix::Progress| {
    ///     steps = progress.iterations;
    ///     std::ops::ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(steps, fit.iterations);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn fit_with_progress(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Fit> {
        let (threads, mut monitor) = (Threads::new(self.options.threads), Monitor::new(progress));
        Ok(self.separate(samples, &threads, &mut monitor)?.0)
    }

    /// The fit, and the white signals that it was made on.
    pub(crate) fn separate(
        &self,
        samples: &dyn Samples,
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Fit, Whitened)> {
        let (whitening, plan) =
            (self.whitening_for(samples)?, Plan::thorough(self.method, self.max_iterations));
        let mut attempt = |trusted: &[usize], start: &dyn Fn(&Whitened) -> Result<Array2<f64>>| {
            let white = whitening.run(samples, trusted, threads, monitor)?;
            let solution =
                minimise_mutual_information(&white, start(&white)?, plan, threads, monitor)?;
            self.conclude(&white, &solution, monitor.progress.iterations).map(|fit| (fit, white))
        };

        let (fit, white) = attempt(&[], &|white| self.first_point(white))?;
        let components = fit.unmixing.components();
        let spikes = spikes(&white, &components);
        if spikes.is_empty() {
            return Ok((fit, white));
        }
        drop(white);
        attempt(&spikes, &|white| {
            in_white_space(&components, white).or_else(|_| self.first_point(white))
        })
    }

    fn whitening_for(&self, samples: &dyn Samples) -> Result<Whitening> {
        let Some(start) = &self.start else { return Ok(self.whitening()) };
        let components = self.options.components.unwrap_or(start.nrows());
        super::unmixing::check_matrix("the start", start, (components, samples.size().1))?;
        Ok(Whitening { components: Some(components), ..self.whitening() })
    }

    fn whitening(&self) -> Whitening {
        let Options { components, left_out, .. } = self.options.clone();
        Whitening { components, left_out, high_pass: self.high_pass, ..Whitening::default() }
    }

    fn first_point(&self, white: &Whitened) -> Result<Array2<f64>> {
        self.start.as_ref().map_or_else(
            || Ok(Array2::eye(white.dimensions())),
            |start| in_white_space(start, white),
        )
    }

    /// Takes the solution back to the channels, in its stated order and signs.
    fn conclude(&self, white: &Whitened, solution: &Solution, iterations: usize) -> Result<Fit> {
        let mixing = product(&white.colourer, &inverse(&solution.unmixing));
        let unit = white.deviations.fold(0.0, |largest, deviation| deviation.max(largest));
        let explained =
            (&mixing / unit).pow2().sum_axis(Axis(0)) / (&white.deviations / unit).pow2().sum();
        let order = most_first(explained.iter().copied());
        let mixing = mixing.select(Axis(1), &order);
        let signs = signs(&mixing);
        let components = product(&solution.unmixing.select(Axis(0), &order), &white.whitener)
            * signs.view().insert_axis(Axis(1));

        let (rows, count, mut notices) = (white.rows(), order.len(), white.notices.clone());
        notices.extend(
            (rows < SAMPLES_FOR_A_WEIGHT * count * count)
                .then_some(Notice::FewSamples { rows, components: count }),
        );
        notices.extend(solution.gaussian.then_some(Notice::Gaussian));
        notices.extend((!solution.converged).then_some(Notice::NotConverged { iterations }));
        Ok(Fit {
            unmixing: Unmixing::from_parts(
                components,
                mixing * signs,
                white.mean.clone(),
                self.high_pass,
            )?,
            method: self.method,
            variance_explained: explained.select(Axis(0), &order),
            converged: solution.converged,
            iterations,
            rank: white.rank,
            fitted_rows: white.stretches.runs().to_vec(),
            notices,
        })
    }
}

/// The rows of those glitches that are values of a source after all.
pub(crate) fn spikes(white: &Whitened, components: &ArrayRef2<f64>) -> Vec<usize> {
    let spikes =
        white.glitches.iter().filter(|it| it.belongs_to_a_source(components, white.rows()));
    spikes.map(|glitch| glitch.row).collect()
}

/// The sign of each column's largest weight.
fn signs(mixing: &ArrayRef2<f64>) -> Array1<f64> {
    let larger = |most: &f64, weight: &f64| if weight.abs() > most.abs() { *weight } else { *most };
    mixing.fold_axis(Axis(0), 0.0, larger).signum()
}

/// The matrix that gives the same outputs from the white signals as `unmixing` from the channels.
pub(crate) fn in_white_space(unmixing: &ArrayRef2<f64>, white: &Whitened) -> Result<Array2<f64>> {
    let mut start = product(unmixing, &white.colourer);
    normalise_rows(&mut start);
    let usable = start.is_square()
        && start.iter().all(|weight| weight.is_finite())
        && nearest_orthonormal_rows(&start)?.is_some();
    if usable { Ok(start) } else { Err(Error::SingularStart) }
}
