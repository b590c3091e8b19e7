//! A Gaussian mixture in one dimension.

use ndarray::{Array1, Array2, ArrayView1, Axis, aview1};

use super::joint::Mode;
use super::{Covariance, JointMixture, MixtureError};

type Result<T> = std::result::Result<T, MixtureError>;

/// Modes coincide when their means and spreads differ by less than this share of a spread.
const COINCIDENT: f64 = 1e-3;
/// A mode's support, in standard deviations on either side of its mean.
const SUPPORT: f64 = 3.0;
/// Between these, a standard deviation has a square that is an ordinary number.
const SPREADS: std::ops::RangeInclusive<f64> = 1e-150..=1e150;

/// A Gaussian mixture in one dimension: the K-normal density of Vrins, Lee and Verleysen.
///
/// ```
/// use std::f64::consts::LN_2;
///
/// let weights = [1.0 / 6.0, 1.0 / 2.0, 1.0 / 3.0];
/// let law = unmix::Mixture::new(&weights, &[-5.0, 0.0, 6.0], &[0.4, 1.0, 0.4])?;
/// assert!(law.is_separable());
/// assert!((law.entropy() / LN_2 - 2.844651).abs() < 1e-6);
/// assert!((law.separable_entropy() / LN_2 - 2.845279).abs() < 1e-6);
/// # Ok::<(), unmix::MixtureError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture(JointMixture);

impl Mixture {
    /// From each mode's weight, mean and standard deviation. The weights must sum to 1.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// assert_eq!((bit.order(), bit.joint().dimensions()), (2, 1));
    /// assert!(bit.weights() == bit.stds() && bit.means()[0] == -1.0);
    /// assert!(unmix::Mixture::new(&[0.5], &[0.0], &[1.0]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(weights: &[f64], means: &[f64], stds: &[f64]) -> Result<Self> {
        if let Some(mode) = stds.iter().position(|std| !SPREADS.contains(std)) {
            let requirement = "the standard deviation must be positive, from 1e-150 to 1e150";
            return Err(MixtureError::Parameter { mode, requirement });
        }
        let variances = aview1(stds).pow2().insert_axis(Axis(1)).insert_axis(Axis(2));
        JointMixture::new(aview1(weights), aview1(means).insert_axis(Axis(1)), variances.view())
            .map(Self)
    }

    /// The law of a weighted sum of independent mixtures, with coinciding modes merged.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// let sum = unmix::Mixture::linear_combination(&[(1.0, &bit), (1.0, &bit)])?;
    /// assert_eq!(sum.means().to_vec(), [-2.0, 0.0, 2.0]);
    /// assert_eq!(sum.weights().to_vec(), [0.25, 0.5, 0.25]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn linear_combination(terms: &[(f64, &Mixture)]) -> Result<Self> {
        let mut terms = terms.iter().filter(|(coefficient, _)| *coefficient != 0.0);
        let &(coefficient, first) = terms.next().ok_or(MixtureError::SingularMap)?;
        let mut sum = Self(first.0.transformed(ndarray::aview2(&[[coefficient]]))?).merged();
        for &(coefficient, term) in terms {
            let pair = JointMixture::independent(&[&sum, term])?;
            sum = Self(pair.transformed(ndarray::aview2(&[[1.0, coefficient]]))?).merged();
        }
        Ok(sum)
    }

    /// The number of modes.
    pub fn order(&self) -> usize {
        self.0.order()
    }

    /// Each mode's probability.
    pub fn weights(&self) -> Array1<f64> {
        self.0.weights()
    }

    /// Each mode's mean.
    pub fn means(&self) -> Array1<f64> {
        self.modes().map(|(_, mean, _)| mean).collect()
    }

    /// Each mode's standard deviation.
    pub fn stds(&self) -> Array1<f64> {
        self.modes().map(|(_, _, std)| std).collect()
    }

    /// The same law, as a joint mixture of one dimension.
    pub fn joint(&self) -> &JointMixture {
        &self.0
    }

    /// The density at each point.
    ///
    /// ```
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// let peak = normal.density(ndarray::aview1(&[0.0]))?[0];
    /// assert!((peak - 0.5 / std::f64::consts::TAU.sqrt()).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn density(&self, points: ArrayView1<'_, f64>) -> Result<Array1<f64>> {
        self.0.density(points.insert_axis(Axis(1)))
    }

    /// The score −p′/p at each point.
    ///
    /// ```
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// assert!((normal.score(ndarray::aview1(&[3.0]))?[0] - 3.0 / 4.0).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn score(&self, points: ArrayView1<'_, f64>) -> Result<Array1<f64>> {
        Ok(self.0.joint_score(points.insert_axis(Axis(1)))?.remove_axis(Axis(1)))
    }

    /// `count` independent draws. The same `seed` gives the same draws.
    ///
    /// ```
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// assert!((normal.sample(10_000, 7).std(0.0) - 2.0).abs() < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(&self, count: usize, seed: u64) -> Array1<f64> {
        self.0.sample(count, seed).remove_axis(Axis(1))
    }

    /// Whether the modes lie in disjoint intervals, each three standard deviations to either side.
    ///
    /// Coinciding modes count as one.
    ///
    /// ```
    /// let law = |std| unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[std, std]);
    /// assert!(law(0.3)?.is_separable() && !law(0.4)?.is_separable());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn is_separable(&self) -> bool {
        let modes: Vec<_> = self.merged().modes().collect();
        modes.windows(2).all(|pair| pair[1].1 - pair[0].1 >= SUPPORT * (pair[0].2 + pair[1].2))
    }

    /// The modes in order of their means, with those that coincide made one.
    pub(crate) fn merged(&self) -> Self {
        let mut modes: Vec<_> = self.modes().collect();
        modes.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut merged: Vec<(f64, f64, f64)> = Vec::new();
        for (weight, mean, std) in modes {
            let near = |a: f64, b: f64| (a - b).abs() <= COINCIDENT * std;
            let mut same_mean = merged.iter_mut().rev().take_while(|other| near(other.1, mean));
            let Some(twin) = same_mean.find(|other| near(other.2, std)) else {
                merged.push((weight, mean, std));
                continue;
            };
            let (share, shift) = (weight / (twin.0 + weight), mean - twin.1);
            let variance =
                (1.0 - share) * (twin.2.powi(2) + share * shift * shift) + share * std * std;
            *twin = (twin.0 + weight, twin.1 + share * shift, variance.sqrt());
        }
        Self::from_modes(merged)
    }

    /// Each mode's weight, mean and standard deviation.
    pub(crate) fn modes(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.0.modes.iter().map(|mode| (mode.weight, mode.mean[0], mode.covariance.root[[0, 0]]))
    }

    /// From the weights, means and standard deviations of modes that are known to be valid.
    pub(super) fn from_modes(modes: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let cell = |value| Array2::from_elem((1, 1), value);
        let modes = modes.into_iter().map(|(weight, mean, std)| {
            let covariance = Covariance {
                matrix: cell(std * std),
                root: cell(std),
                whitener: cell(std.recip()),
                precision: cell(std.powi(-2)),
            };
            Mode::new(weight, Array1::from_elem(1, mean), covariance)
        });
        Self(JointMixture { modes: modes.collect() })
    }
}
