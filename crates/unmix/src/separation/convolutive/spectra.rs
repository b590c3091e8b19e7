//! All frequencies together, and the source models that tie them.
//!
//! Each output is taken as Gaussian with a variance that changes from frame to frame. A step
//! estimates those variances, and then steers every frequency to suit them.

use ndarray::{Array1, Array2};
use num_complex::Complex64;

use super::bin::Bin;
use super::listening::FrameSpectra;
use crate::compute::{Kernels, Tile};
use crate::progress::Monitor;
use crate::{Result, Threads};

/// The bins of one job.
const BAND: usize = 64;
/// Variances are never taken to be below these shares of their mean.
const SHARED_FLOOR: f32 = 1e-3;
const LOCAL_FLOOR: f32 = 1e-2;
/// What a bin's own power, and that of the bins 1, 2 and 3 away, add to its local variance.
const NEIGHBOURHOOD: [f32; 4] = [0.4, 0.1, 0.1, 0.1];
/// Local steps are taken several at a time, while a band is in cache.
const STEPS_IN_CACHE: usize = 5;

pub(super) struct Spectra<'a> {
    /// By rising frequency. Their votes sum to 1.
    pub bins: Vec<Bin>,
    pub threads: &'a Threads,
}

impl<'a> Spectra<'a> {
    /// Starts each frequency from the leading principal components of the `frames`.
    pub fn new(frames: FrameSpectra, sources: usize, threads: &'a Threads) -> Result<Self> {
        let (channels, bins) = frames[0].dim();
        let cost = 40 * frames.len() * channels * bins;
        let gather = |bin: usize| {
            let spectra = Array2::from_shape_fn((channels, frames.len()), |(channel, frame)| {
                let value = frames[frame][(channel, bin)];
                Complex64::new(value.re.into(), value.im.into())
            });
            Bin::new(&spectra, sources)
        };
        let bands = threads.map(cost, (0..bins).step_by(BAND), |first| {
            (first..bins.min(first + BAND)).map(gather).collect::<Vec<_>>()
        });
        let mut bins = bands.into_iter().flatten().collect::<Result<Vec<_>>>()?;
        let votes: f32 = bins.iter().map(|bin| bin.say).sum();
        bins.iter_mut().for_each(|bin| bin.say /= votes);
        Ok(Self { bins, threads })
    }

    pub fn sources(&self) -> usize {
        self.bins[0].sources()
    }

    /// A rough time for one step, in nanoseconds.
    pub fn cost(&self) -> usize {
        self.bins.len() * self.sources().pow(2) * self.bins[0].powers.len()
    }

    /// Steps in which a source has one variance at all frequencies, which keeps its bands together:
    /// independent vector analysis.
    pub fn descend_together(&mut self, steps: usize, monitor: &mut Monitor<'_>) -> Result<()> {
        let (kernels, mut weights) = (Kernels::best(), None);
        for _ in 0..=steps {
            let bands = self.threads.map(self.cost(), self.bins.chunks_mut(BAND), |band| {
                if let Some(weights) = &weights {
                    band.iter_mut().for_each(|bin| bin.steer(weights));
                }
                sum(band.iter().map(|bin| (bin.say, &bin.powers)))
            });
            let mut variances = sum(bands.iter().map(|band| (1.0, band)));
            kernels.invert(&mut variances, SHARED_FLOOR);
            if weights.replace(variances).is_some() {
                monitor.count_iteration()?;
            }
        }
        Ok(())
    }

    /// Steps in which the variance is that of the nearest frequencies. This follows each harmonic
    /// and so separates far better, but no longer keeps distant bands together.
    pub fn descend_locally(&mut self, steps: usize, monitor: &mut Monitor<'_>) -> Result<()> {
        let (kernels, reach) = (Kernels::best(), NEIGHBOURHOOD.len() - 1);
        let step = |weights: &mut Tile, band: &mut [Bin]| {
            for at in 0..band.len() {
                let near = at.saturating_sub(reach)..band.len().min(at + reach + 1);
                let terms = near.map(|near| (NEIGHBOURHOOD[near.abs_diff(at)], &band[near].powers));
                kernels.blend(terms, weights);
                kernels.invert(weights, LOCAL_FLOOR);
                band[at].steer(weights);
            }
        };
        for _ in 0..steps / STEPS_IN_CACHE {
            self.threads.map_with_scratch(
                self.cost() * STEPS_IN_CACHE,
                self.bins.chunks_mut(BAND),
                Tile::default,
                |weights, band| (0..STEPS_IN_CACHE).for_each(|_| step(weights, band)),
            );
            monitor.progress.iterations += STEPS_IN_CACHE;
            monitor.report()?;
        }
        Ok(())
    }

    /// For each pair of sources, the square of the correlation of their sizes over time, once that
    /// is averaged over frequency.
    pub fn dependence(&self) -> Array2<f64> {
        let (kernels, count) = (Kernels::best(), self.sources());
        let bands = self.threads.map(self.cost(), self.bins.chunks(BAND), |band| {
            let mut sums = Array2::zeros((count, count));
            for bin in band {
                let mut sizes = bin.powers.clone();
                sizes.view_mut().mapv_inplace(f32::sqrt);
                kernels.standardise(&mut sizes);
                kernels.add_correlation(&sum([(bin.say, &sizes)]), &sizes, &mut sums);
            }
            sums.into_flat()
        });
        let sums: Array1<f64> =
            bands.iter().fold(Array1::zeros(count * count), |sums, band| sums + band);
        let mut shares = Array2::from_shape_fn((count, count), |(i, j)| {
            sums[i * count + j].clamp(0.0, 1.0).powi(2)
        });
        shares.diag_mut().fill(1.0);
        shares
    }
}

/// The sum of one or more tiles, each times its factor.
pub(super) fn sum<'a>(terms: impl IntoIterator<Item = (f32, &'a Tile)>) -> Tile {
    let mut sum = Tile::default();
    Kernels::best().blend(terms, &mut sum);
    sum
}
