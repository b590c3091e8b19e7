//! A Gaussian mixture in any number of dimensions.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, ArrayView3, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::blocks::Blocks;
use super::error::expect_size;
use super::{Covariance, Mixture, MixtureError};
use crate::Threads;

type Result<T> = std::result::Result<T, MixtureError>;

/// Weights that were rounded to a few digits still count as summing to 1.
const WEIGHT_SUM_TOLERANCE: f64 = 1e-3;
const MOST_MODES: usize = 100_000;

/// One weighted Gaussian.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Mode {
    pub weight: f64,
    pub mean: Array1<f64>,
    pub covariance: Covariance,
    /// The logarithm of the weighted density at the mean.
    pub log_height: f64,
}

impl Mode {
    pub fn new(weight: f64, mean: Array1<f64>, covariance: Covariance) -> Self {
        let log_height = weight.ln() - covariance.log_volume() - 0.5 * mean.len() as f64 * TAU.ln();
        Self { weight, mean, covariance, log_height }
    }

    pub fn reweighted(self, factor: f64) -> Self {
        Self::new(self.weight * factor, self.mean, self.covariance)
    }
}

/// A Gaussian mixture in any number of dimensions, whose scores and information are known exactly.
///
/// Points are arrays of (points, dimensions).
///
/// ```
/// use unmix::{JointMixture, Mixture};
///
/// let bit = Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
/// let mixed = JointMixture::rotated(&bit, &bit, 45_f64.to_radians())?;
/// assert!((mixed.mutual_information() - 0.274229).abs() < 1e-6);
/// assert!((mixed.score_difference_energy() - 2.951498).abs() < 1e-6);
/// # Ok::<(), unmix::MixtureError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct JointMixture {
    pub(super) modes: Vec<Mode>,
}

impl JointMixture {
    /// From weights that sum to 1, means of (modes, dimensions) and a covariance for each mode.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let (weights, means) = (array![0.25, 0.75], array![[0.0, 0.0], [4.0, 4.0]]);
    /// let shapes = array![[[1.0, 0.0], [0.0, 1.0]], [[2.0, 0.5], [0.5, 1.0]]];
    /// let law = unmix::JointMixture::new(weights.view(), means.view(), shapes.view())?;
    /// assert_eq!((law.order(), law.dimensions()), (2, 2));
    /// assert_eq!((law.weights(), law.means(), law.covariances()), (weights, means, shapes));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(
        weights: ArrayView1<'_, f64>,
        means: ArrayView2<'_, f64>,
        covariances: ArrayView3<'_, f64>,
    ) -> Result<Self> {
        let (count, rows, columns) = covariances.dim();
        expect_size("means, one for each weight", weights.len(), means.nrows())?;
        expect_size("spreads, one for each weight", weights.len(), count)?;
        expect_size("rows in each covariance", means.ncols(), rows)?;
        expect_size("columns in each covariance", means.ncols(), columns)?;
        if means.is_empty() {
            return Err(MixtureError::Empty);
        }
        let total = weights.sum();
        let build = |mode: usize| {
            let fault = |requirement| MixtureError::Parameter { mode, requirement };
            let (mean, matrix) = (means.row(mode), covariances.index_axis(Axis(0), mode));
            if !(weights[mode] > 0.0 && weights[mode].is_finite()) {
                return Err(fault("the weight must be positive and finite"));
            }
            if !mean.iter().all(|value| value.is_finite()) {
                return Err(fault("the mean must be finite"));
            }
            let covariance = Covariance::new(matrix.to_owned())
                .ok()
                .filter(|_| is_symmetric(matrix))
                .ok_or(fault("the covariance must be finite, symmetric and positive definite"))?;
            Ok(Mode::new(weights[mode] / total, mean.to_owned(), covariance))
        };
        let modes = (0..count).map(build).collect::<Result<_>>()?;
        if (total - 1.0).abs() > WEIGHT_SUM_TOLERANCE {
            return Err(MixtureError::WeightSum(total));
        }
        Ok(Self { modes })
    }

    /// The joint law of independent `sources`, with a mode for each choice of one mode from each.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// let pair = unmix::JointMixture::independent(&[&bit, &bit])?;
    /// assert!(pair.order() == 4 && pair.mutual_information() < 1e-7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn independent(sources: &[&Mixture]) -> Result<Self> {
        let count = sources
            .iter()
            .try_fold(1, |count, source| Some(count * source.order()).filter(|&n| n <= MOST_MODES))
            .ok_or(MixtureError::TooManyModes(MOST_MODES))?;
        let size = sources.len();
        let mut weights = Array1::ones(count);
        let mut means = Array2::zeros((count, size));
        let mut covariances = Array3::zeros((count, size, size));
        for index in 0..count {
            let mut choices = index;
            for (axis, source) in sources.iter().enumerate() {
                let mode = &source.joint().modes[choices % source.order()];
                choices /= source.order();
                weights[index] *= mode.weight;
                means[[index, axis]] = mode.mean[0];
                covariances[[index, axis, axis]] = mode.covariance.matrix[[0, 0]];
            }
        }
        Self::new(weights.view(), means.view(), covariances.view())
    }

    /// The law of (a cos θ − b sin θ, a sin θ + b cos θ) for independent a and b, with θ in
    /// radians.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// let turned = unmix::JointMixture::rotated(&bit, &bit, 0.5)?;
    /// assert!((turned.entropy() - 2.0 * bit.entropy()).abs() < 1e-6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn rotated(a: &Mixture, b: &Mixture, angle: f64) -> Result<Self> {
        let (sin, cos) = angle.sin_cos();
        Self::independent(&[a, b])?.transformed(ndarray::aview2(&[[cos, -sin], [sin, cos]]))
    }

    /// The law of `matrix` times x. The rows of `matrix` must be linearly independent.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let difference = normal.transformed(array![[1.0, -1.0]].view())?;
    /// assert!((difference.covariance()[[0, 0]] - 0.8).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn transformed(&self, matrix: ArrayView2<'_, f64>) -> Result<Self> {
        expect_size("coefficients in each row", self.dimensions(), matrix.ncols())?;
        if matrix.is_empty() {
            return Err(MixtureError::Empty);
        }
        self.map_modes(|mean, covariance| {
            (matrix.dot(mean), matrix.dot(covariance).dot(&matrix.t()))
        })
    }

    /// The law of each coordinate alone.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// assert_eq!(normal.marginals()[1].stds(), array![1.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn marginals(&self) -> Vec<Mixture> {
        let marginal = |axis: usize| {
            let modes = self.modes.iter();
            Mixture::from_modes(modes.map(|mode| {
                (mode.weight, mode.mean[axis], mode.covariance.matrix[[axis, axis]].sqrt())
            }))
        };
        (0..self.dimensions()).map(marginal).collect()
    }

    /// The number of coordinates.
    pub fn dimensions(&self) -> usize {
        self.modes[0].mean.len()
    }

    /// The number of modes.
    pub fn order(&self) -> usize {
        self.modes.len()
    }

    /// Each mode's probability.
    pub fn weights(&self) -> Array1<f64> {
        self.modes.iter().map(|mode| mode.weight).collect()
    }

    /// Each mode's mean, as (modes, dimensions).
    pub fn means(&self) -> Array2<f64> {
        Array2::from_shape_fn((self.order(), self.dimensions()), |(k, i)| self.modes[k].mean[i])
    }

    /// Each mode's covariance, as (modes, dimensions, dimensions).
    pub fn covariances(&self) -> Array3<f64> {
        let shape = (self.order(), self.dimensions(), self.dimensions());
        Array3::from_shape_fn(shape, |(k, i, j)| self.modes[k].covariance.matrix[[i, j]])
    }

    /// The covariance of the whole mixture.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// assert_eq!(bit.joint().covariance(), ndarray::array![[1.25]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn covariance(&self) -> Array2<f64> {
        let centre = self.weights().dot(&self.means());
        let mut total = Array2::zeros((self.dimensions(), self.dimensions()));
        for mode in &self.modes {
            total.scaled_add(
                mode.weight,
                &(outer(&(&mode.mean - &centre)) + &mode.covariance.matrix),
            );
        }
        total
    }

    /// The density at each point.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let peak = normal.density(array![[0.0, 0.0]].view())?[0];
    /// assert!((peak * std::f64::consts::TAU - 1.0 / 0.8).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn density(&self, points: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        Ok(self.log_density(points)?.mapv_into(f64::exp))
    }

    /// The logarithm of the density at each point, which stays accurate far out in the tails.
    ///
    /// ```
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// let logs = normal.joint().log_density(ndarray::aview2(&[[0.0], [200.0]]))?;
    /// assert!((logs[0] - logs[1] - 5000.0).abs() < 1e-9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn log_density(&self, points: ArrayView2<'_, f64>) -> Result<Array1<f64>> {
        self.check(points).map(|()| self.log_density_at(points))
    }

    /// The joint score φ = −∇ log p at each point.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let score = normal.joint_score(array![[1.0, 0.6]].view())?;
    /// assert!((score - array![[1.0, 0.0]]).abs().sum() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn joint_score(&self, points: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.check(points).map(|()| self.joint_score_at(points))
    }

    /// The marginal score ψ at each point: the score of each coordinate alone.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let score = normal.marginal_score(array![[1.0, 0.6]].view())?;
    /// assert!((score - array![[1.0, 0.6]]).abs().sum() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn marginal_score(&self, points: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.check(points).map(|()| self.marginal_score_at(points))
    }

    /// The score function difference β = ψ − φ at each point.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let difference = normal.score_difference(array![[1.0, 0.6]].view())?;
    /// assert!((difference - array![[0.0, 0.6]]).abs().sum() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn score_difference(&self, points: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.check(points).map(|()| self.score_difference_at(points))
    }

    /// `count` independent draws. The same `seed` gives the same draws.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// let draws = normal.sample(10_000, 7);
    /// assert!((draws.column(0).dot(&draws.column(1)) / 10_000.0 - 0.6).abs() < 0.05);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(&self, count: usize, seed: u64) -> Array2<f64> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut thresholds = self.weights().to_vec();
        (1..thresholds.len()).for_each(|k| thresholds[k] += thresholds[k - 1]);
        thresholds.pop();
        let mut draws = Array2::zeros((count, self.dimensions()));
        for mut draw in draws.rows_mut() {
            let chance: f64 = rng.random();
            let mode = &self.modes[thresholds.partition_point(|&sum| sum <= chance)];
            draw.assign(&mode.mean);
            for direction in mode.covariance.root.columns() {
                draw.scaled_add(rng.sample(StandardNormal), &direction);
            }
        }
        draws
    }

    /// The mixture with each mode's mean and covariance replaced by `change` of them.
    pub(crate) fn map_modes(
        &self,
        change: impl Fn(&Array1<f64>, &Array2<f64>) -> (Array1<f64>, Array2<f64>),
    ) -> Result<Self> {
        let modes = self.modes.iter().map(|mode| {
            let (mean, matrix) = change(&mode.mean, &mode.covariance.matrix);
            let covariance = Covariance::new(matrix).map_err(|_| MixtureError::SingularMap)?;
            Ok(Mode::new(mode.weight, mean, covariance))
        });
        Ok(Self { modes: modes.collect::<Result<_>>()? })
    }

    pub(crate) fn log_density_at(&self, points: ArrayView2<'_, f64>) -> Array1<f64> {
        Blocks::new(points).log_density(&self.modes, &Threads::default())
    }

    pub(crate) fn joint_score_at(&self, points: ArrayView2<'_, f64>) -> Array2<f64> {
        Blocks::new(points).score(&self.modes, &Threads::default())
    }

    pub(crate) fn score_difference_at(&self, points: ArrayView2<'_, f64>) -> Array2<f64> {
        self.marginal_score_at(points) - self.joint_score_at(points)
    }

    fn marginal_score_at(&self, points: ArrayView2<'_, f64>) -> Array2<f64> {
        let mut scores = points.to_owned();
        for (marginal, mut column) in
            self.marginals().iter().zip(scores.axis_chunks_iter_mut(Axis(1), 1))
        {
            let score = marginal.joint().joint_score_at(column.view());
            column.assign(&score);
        }
        scores
    }

    fn check(&self, points: ArrayView2<'_, f64>) -> Result<()> {
        expect_size("coordinates in each point", self.dimensions(), points.ncols())?;
        let faulty = points.indexed_iter().find(|(_, value)| !value.is_finite());
        faulty.map_or(Ok(()), |((row, _), _)| Err(MixtureError::Point(row)))
    }
}

/// v vᵀ.
pub(super) fn outer(vector: &Array1<f64>) -> Array2<f64> {
    Array2::from_shape_fn((vector.len(), vector.len()), |(i, j)| vector[i] * vector[j])
}

fn is_symmetric(matrix: ArrayView2<'_, f64>) -> bool {
    matrix.indexed_iter().all(|((i, j), value)| {
        (value - matrix[[j, i]]).abs() <= 1e-6 * matrix[[i, i]].sqrt() * matrix[[j, j]].sqrt()
    })
}
