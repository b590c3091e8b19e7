//! The whitened signals, with what is known about the samples of any mixture of them.

use ndarray::{Array1, Array2, ArrayRef2, Axis};

use crate::compute::linalg::{nearest_orthonormal_rows, product, symmetric_eigen};
use crate::compute::{Kernels, Tile};
use crate::separation::whitening::Whitened;
use crate::{Result, Threads};

/// Enough samples for a decile.
const FEW: usize = 64;
const PROBE: usize = 9 * Tile::LEN;
/// Enough samples for a correlation between neighbours.
const FOR_CORRELATION: usize = 4 * Tile::LEN;
/// A smooth periodic signal would seem worth nothing, yet it has a well defined density.
const LEAST_EFFECTIVE_SAMPLES: f64 = 500.0;
const MOST_ROWS_FOR_A_SAMPLE: f64 = 10.0;

pub(crate) struct Signals<'a> {
    pub white: &'a Whitened,
    pub threads: &'a Threads,
    /// A few samples from all along the recording.
    pub few: Tile,
    /// Enough of them to see how a pair of outputs depends.
    pub probe: Vec<Tile>,
    /// The largest samples, where they hold much of the power in some direction.
    pub extremes: Option<Tile>,
    /// The covariances of the sum of neighbouring samples, and of their difference.
    neighbours: [Array2<f64>; 2],
}

impl<'a> Signals<'a> {
    pub fn new(white: &'a Whitened, threads: &'a Threads) -> Result<Self> {
        let count = white.dimensions();
        let [now, next] = [0, 1].map(|lag| white.spread_samples(FOR_CORRELATION, lag, threads));
        let neighbours = [1.0, -1.0].map(|sign| {
            let mut sums = Array2::zeros((count, count));
            for (mut both, next) in now.iter().cloned().zip(&next) {
                both.view_mut().scaled_add(sign, &next.view());
                Kernels::best().add_correlation(&both, &both, &mut sums);
            }
            sums
        });
        let few = white.spread_samples(FEW, 0, threads).remove(0);
        let probe = white.spread_samples(PROBE, 0, threads);
        Ok(Self { white, threads, few, probe, extremes: extremes(white)?, neighbours })
    }

    pub fn probe_rows(&self) -> usize {
        PROBE.min(self.white.rows())
    }

    /// How many independent samples `rows` neighbouring ones of each output are worth.
    pub fn effective_samples(&self, unmixing: &ArrayRef2<f64>, rows: usize) -> Array1<f64> {
        let [sum, difference] = self
            .neighbours
            .each_ref()
            .map(|covariance| (product(unmixing, covariance) * unmixing).sum_axis(Axis(1)));
        let squared_correlation =
            ((&sum - &difference) / (sum + difference + f64::MIN_POSITIVE)).pow2();
        // The factor for a first-order autoregression.
        let most = (rows as f64 / LEAST_EFFECTIVE_SAMPLES).clamp(1.0, MOST_ROWS_FOR_A_SAMPLE);
        squared_correlation
            .mapv(|squared| rows as f64 / ((1.0 + squared) / (1.0 - squared)).min(most))
    }

    /// Whether some mixtures of these outputs are more correlated in time than others.
    pub fn spectra_differ(&self, outputs: &ArrayRef2<f64>) -> Result<bool> {
        let Some(outputs) =
            (outputs.nrows() > 1).then(|| nearest_orthonormal_rows(outputs)).transpose()?.flatten()
        else {
            return Ok(false);
        };
        let [sum, difference] = self
            .neighbours
            .each_ref()
            .map(|covariance| product(&product(&outputs, covariance), &outputs.t()));
        let (count, rows) = (outputs.nrows(), FOR_CORRELATION.min(self.white.rows()) as f64);
        // One minus the correlation. Unlike that, its sampling error shrinks with it.
        let roughness = symmetric_eigen(
            &(2.0 * &difference / (sum + &difference).diag().mean().unwrap_or(1.0)),
        )?
        .0;
        Ok(roughness[0] > roughness[count - 1] * (1.0 + 4.0 * (count as f64 / rows).sqrt()).powi(2))
    }

    /// The share of each output's power that lies outside the extremes, if there are any.
    pub fn ordinary_power(&self, unmixing: &ArrayRef2<f64>) -> Option<Array1<f64>> {
        let at_extremes = product(unmixing, &self.extremes.as_ref()?.view().mapv(f64::from));
        Some(
            (1.0 - at_extremes.pow2().sum_axis(Axis(1)) / self.white.rows() as f64)
                .clamp(1e-10, 1.0),
        )
    }

    /// The widest spacing that the channels' rounding leaves in each output.
    pub fn steps(&self, unmixing: &ArrayRef2<f64>) -> Array1<f64> {
        product(unmixing, &self.white.rounding)
            .fold_axis(Axis(1), 0.0, |widest, step| step.abs().max(*widest))
    }
}

fn extremes(white: &Whitened) -> Result<Option<Tile>> {
    const MUCH: f64 = 0.4;
    let tile = white.gather(&white.extremes);
    let values = tile.view().mapv(f64::from);
    let heavy = tile.len() > 0
        && symmetric_eigen(&product(&values, &values.t()))?.0[0] > MUCH * white.rows() as f64;
    Ok(heavy.then_some(tile))
}
