//! The test of Bahmani, Babaie-Zadeh and Jutten: an estimated SFD beside the exact one, by angle.

use ndarray::{Array2, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{EstimateError, Result, SfdEstimator, checked_estimate};
use crate::information::table::{mean_product, require_samples};
use crate::{JointMixture, Mixture, Threads};

const MOST_SAMPLES: usize = 10_000_000;
const MOST_DRAWS: usize = 1_000_000;

/// Rotates two independent sources, and measures an estimator against the exact SFD at each angle.
///
/// The default is the paper's experiment. Every estimator sees the same draws.
///
/// ```
/// use unmix::{Comparison, KernelSfd, MixtureSfd};
///
/// let comparison = Comparison::default().angles([30_f64.to_radians()]).draws(20);
/// let (kernel, mixture) = (comparison.run(&KernelSfd)?[0], comparison.run(&MixtureSfd)?[0]);
/// assert!(kernel.energy < 0.4 * kernel.true_energy);
/// assert!((mixture.energy - mixture.true_energy).abs() < 0.4);
/// # Ok::<(), unmix::EstimateError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Comparison {
    sources: [Mixture; 2],
    angles: Vec<f64>,
    samples: usize,
    draws: usize,
    seed: u64,
}

/// What a [`Comparison`] found at one angle. Estimated values are means over the draws.
///
/// ```
/// let comparison = unmix::Comparison::default().angles([0.0]).draws(5);
/// let point = comparison.run(&unmix::HistogramSfd)?[0];
/// // The sources are independent, so all of the estimate is error.
/// assert!(point.true_energy < 1e-9 && (point.squared_error - point.energy).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ComparisonPoint {
    /// The angle θ, in radians.
    pub angle: f64,
    /// The estimate's energy, mean ‖β̂‖².
    pub energy: f64,
    /// The exact energy C(θ) = E‖β‖².
    pub true_energy: f64,
    /// The pointwise error, mean ‖β̂ − β‖². A wrong estimate can still have the right energy.
    pub squared_error: f64,
    /// The derivative of the mutual information with respect to θ that the estimate implies.
    pub slope: f64,
    /// The exact derivative.
    pub true_slope: f64,
}

impl Default for Comparison {
    fn default() -> Self {
        let bit = Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5]).expect("the law is valid");
        let angles = (0..=18).map(|step| f64::from(5 * step).to_radians()).collect();
        Self { sources: [bit.clone(), bit], angles, samples: 500, draws: 100, seed: 0 }
    }
}

impl Comparison {
    /// The sources' laws. By default both have modes at ±1 with a standard deviation of 0.5.
    #[must_use]
    pub fn sources(self, a: Mixture, b: Mixture) -> Self {
        Self { sources: [a, b], ..self }
    }

    /// The angles in radians. By default every 5° from 0° to 90°.
    #[must_use]
    pub fn angles(self, angles: impl IntoIterator<Item = f64>) -> Self {
        Self { angles: angles.into_iter().collect(), ..self }
    }

    /// The samples in each draw. By default 500.
    #[must_use]
    pub fn samples(self, samples: usize) -> Self {
        Self { samples, ..self }
    }

    /// The draws at each angle. By default 100.
    #[must_use]
    pub fn draws(self, draws: usize) -> Self {
        Self { draws, ..self }
    }

    /// Chooses the draws. By default 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The joint law of the sources when they are rotated by `angle`.
    ///
    /// ```
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// let law = unmix::Comparison::default().sources(normal.clone(), normal).law(0.5)?;
    /// assert!(law.mutual_information() < 1e-7, "equal Gaussians stay independent at any angle");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn law(&self, angle: f64) -> Result<JointMixture> {
        if !angle.is_finite() {
            return Err(EstimateError::Option("the angles must be finite"));
        }
        Ok(JointMixture::rotated(&self.sources[0], &self.sources[1], angle)?)
    }

    /// Measures `estimator` at each angle, on several threads.
    ///
    /// ```
    /// let comparison = unmix::Comparison::default().angles([0.4]).draws(4).seed(1);
    /// let error = |samples| comparison.clone().samples(samples).run(&unmix::KernelSfd);
    /// assert!(error(4000)?[0].squared_error < error(100)?[0].squared_error);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run(&self, estimator: &(impl SfdEstimator + ?Sized)) -> Result<Vec<ComparisonPoint>> {
        self.run_on(estimator, &Threads::default())
    }

    /// As [`Self::run`], on the given threads.
    ///
    /// ```
    /// use unmix::{Comparison, KernelSfd, Threads};
    ///
    /// let (comparison, one) = (Comparison::default().angles([0.4]), Threads::new(1.try_into().ok()));
    /// assert_eq!(comparison.run_on(&KernelSfd, &one)?, comparison.run(&KernelSfd)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_on(
        &self,
        estimator: &(impl SfdEstimator + ?Sized),
        threads: &Threads,
    ) -> Result<Vec<ComparisonPoint>> {
        require_samples(self.samples, 2)?;
        if self.samples > MOST_SAMPLES {
            let (limit, found) = (MOST_SAMPLES, self.samples);
            return Err(EstimateError::TooManySamples { method: "a comparison", limit, found });
        }
        if !(1..=MOST_DRAWS).contains(&self.draws) {
            return Err(EstimateError::Option("the number of draws must be from 1 to 1,000,000"));
        }
        self.angles.iter().map(|&angle| self.at(angle, estimator, threads)).collect()
    }

    fn at(
        &self,
        angle: f64,
        estimator: &(impl SfdEstimator + ?Sized),
        threads: &Threads,
    ) -> Result<ComparisonPoint> {
        let law = self.law(angle)?;
        let measure = |seed| -> Result<[f64; 3]> {
            let x = law.sample(self.samples, seed);
            let estimate = checked_estimate(estimator, x.view())?;
            let error = &estimate - law.score_difference_at(x.view());
            let slope = turning(&mean_product(estimate.view(), x.view()));
            Ok([energy(&estimate), energy(&error), slope])
        };
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let seeds: Vec<u64> = (0..self.draws).map(|_| rng.random()).collect();
        let draws = threads.try_map(200 * self.samples * self.draws, seeds, measure)?;
        let mean =
            |index: usize| draws.iter().map(|draw| draw[index]).sum::<f64>() / self.draws as f64;
        Ok(ComparisonPoint {
            angle,
            energy: mean(0),
            true_energy: law.score_difference_energy(),
            squared_error: mean(1),
            slope: mean(2),
            true_slope: turning(&law.relative_gradient()),
        })
    }
}

fn energy(field: &Array2<f64>) -> f64 {
    field.pow2().sum() / field.len_of(Axis(0)) as f64
}

/// The part of a relative gradient that lies along a rotation.
fn turning(gradient: &Array2<f64>) -> f64 {
    gradient[[1, 0]] - gradient[[0, 1]]
}
