//! How hard a search works.

use super::descent::Tolerance;

/// What describes a source, and so what a separation can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Its density alone. The order of the rows does not matter.
    #[default]
    Density,
    /// Its density or its spectrogram, whichever fits it better. Rows are in time order.
    Temporal,
}

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub method: Method,
    /// The search gives up once the monitor has counted this many steps.
    pub last_iteration: usize,
    pub(super) smooth: Phase,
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
        // The slope is tiny beside a saddle too, so the cheap descent goes far below the sampling error.
        let smooth =
            Phase { tolerance: Tolerance { keep_model: 0.004, step: 0.002 }, rows: (25, 32_000) };
        let sharp =
            Phase { tolerance: Tolerance { keep_model: 0.3, step: 0.01 }, rows: (0, usize::MAX) };
        Self { method, last_iteration, smooth, sharp }
    }

    /// Enough to find the sources that stand out, and to know them from mixtures.
    pub fn rough(method: Method, last_iteration: usize) -> Self {
        let smooth = Phase { tolerance: Tolerance { keep_model: 0.2, step: 0.1 }, rows: (5, 4000) };
        let sharp =
            Phase { tolerance: Tolerance { keep_model: f64::INFINITY, step: 3.0 }, ..smooth };
        Self { method, last_iteration, smooth, sharp }
    }
}

impl Phase {
    pub fn rows(&self, outputs: usize) -> usize {
        (self.rows.0 * outputs * outputs).max(self.rows.1)
    }
}
