//! How hard a search works.

use super::descent::Tolerance;

/// What describes a source, and so what a separation can use.
///
/// ```
/// use unmix::{Ica, Method};
///
/// let tones = ndarray::Array2::from_shape_fn((2000, 2), |(row, channel)| {
///     (0.3 * row as f64).sin() + channel as f64 * (1.1 * row as f64).sin()
/// });
/// let fit = Ica::new().method(Method::Temporal).fit(&tones)?;
/// assert_eq!(fit.method, Method::Temporal);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Its density alone. The order of the rows does not matter.
    #[default]
    Density,
    /// Its density or its spectrogram, whichever fits it better. Rows are in time order.
    Temporal,
}

/// The descents of a search, in order.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub method: Method,
    /// The search gives up once the monitor has counted this many steps.
    pub last_iteration: usize,
    /// With broad densities, to within the sampling error of a few samples.
    pub(super) first: Phase,
    /// The slope is tiny beside a saddle too, so this one goes far below the sampling error.
    pub(super) past_saddles: Option<Phase>,
    pub(super) sharp: Phase,
}

#[derive(Clone, Copy)]
pub(super) struct Phase {
    pub tolerance: Tolerance,
    /// The samples to use for each weight of the unmixing matrix, and at least.
    rows: (usize, usize),
}

impl Plan {
    pub const DEFAULT_STEPS: usize = 1000;

    /// For the least error.
    pub fn thorough(method: Method, last_iteration: usize) -> Self {
        Self {
            method,
            last_iteration,
            first: Phase::new(0.3, 0.05, (6, 8000)),
            past_saddles: Some(Phase::new(0.004, 0.002, (25, 32_000))),
            sharp: Phase::new(0.3, 0.01, (0, usize::MAX)),
        }
    }

    /// Enough to find the sources that stand out, and to know them from mixtures.
    pub fn rough(method: Method, last_iteration: usize) -> Self {
        let rows = (5, 4000);
        Self {
            method,
            last_iteration,
            first: Phase::new(2.0, 0.5, rows),
            past_saddles: Some(Phase::new(0.2, 0.1, rows)),
            sharp: Phase::new(f64::INFINITY, 3.0, rows),
        }
    }

    /// Dependent sources have no exact solution to close in on.
    pub(super) fn for_dependent_sources(self) -> Self {
        let step = self.sharp.tolerance.step.max(0.05);
        Self { past_saddles: None, sharp: Phase::new(f64::INFINITY, step, self.sharp.rows), ..self }
    }
}

impl Phase {
    fn new(keep_model: f64, step: f64, rows: (usize, usize)) -> Self {
        Self { tolerance: Tolerance { keep_model, step }, rows }
    }

    pub fn rows(&self, outputs: usize) -> usize {
        (self.rows.0 * outputs * outputs).max(self.rows.1)
    }
}
