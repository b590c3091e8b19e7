//! The entropy, mutual information and SFD energy of Gaussian mixtures, by quadrature.

use std::f64::consts::{E, TAU};

use ndarray::{Array2, Axis};

use crate::compute::linalg::product;
use crate::{JointMixture, Mixture};

impl Mixture {
    /// The differential entropy H, in nats.
    ///
    /// ```
    /// use std::f64::consts::{E, TAU};
    ///
    /// let normal = unmix::Mixture::new(&[1.0], &[0.0], &[2.0])?;
    /// assert!((normal.entropy() - 0.5 * (TAU * E * 4.0).ln()).abs() < 1e-8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn entropy(&self) -> f64 {
        self.joint().entropy()
    }

    /// The separable form Ĥ of Vrins, Lee and Verleysen (equation 9), in nats.
    ///
    /// It is the entropy that the mixture would have if its modes did not overlap, and so an upper
    /// bound. Coinciding modes count as one.
    ///
    /// ```
    /// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
    /// let mode = unmix::Mixture::new(&[1.0], &[0.0], &[0.5])?;
    /// assert!((bit.separable_entropy() - mode.entropy() - 2_f64.ln()).abs() < 1e-8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn separable_entropy(&self) -> f64 {
        let modes: f64 =
            self.merged().modes().map(|(weight, _, std)| weight * (std / weight).ln()).sum();
        0.5 * (TAU * E).ln() + modes
    }

    /// The relative error ρ = |H − Ĥ| / |H| of the separable form (equation 10).
    ///
    /// ```
    /// let law = |std| unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[std, std]);
    /// assert!(law(0.1)?.separable_error() < 1e-7 && law(0.5)?.separable_error() > 0.01);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn separable_error(&self) -> f64 {
        (self.separable_entropy() / self.entropy() - 1.0).abs()
    }
}

impl JointMixture {
    /// The joint differential entropy, in nats.
    ///
    /// Like the other integrals here, it is good to about eight digits in one or two dimensions,
    /// and to about three in more, or on a plane with over 256 modes.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// assert!((normal.entropy() - 1.0 - (0.8 * std::f64::consts::TAU).ln()).abs() < 1e-7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn entropy(&self) -> f64 {
        let rule = self.quadrature();
        -rule.weights.dot(&self.log_density_at(rule.points.view()))
    }

    /// The mutual information among the coordinates, in nats.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// assert!((normal.mutual_information() + 0.8_f64.ln()).abs() < 1e-7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn mutual_information(&self) -> f64 {
        (self.marginals().iter().map(Mixture::entropy).sum::<f64>() - self.entropy()).max(0.0)
    }

    /// The energy E‖β‖² of the score function difference.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// assert!((normal.score_difference_energy() - 2.0 * 0.36 / 0.64).abs() < 1e-7);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn score_difference_energy(&self) -> f64 {
        self.energy_of(self)
    }

    /// E[β xᵀ], the derivative of the mutual information of (I + E) x with respect to E at 0.
    ///
    /// ```
    /// # use ndarray::array;
    /// # let (weights, means) = (array![1.0], array![[0.0, 0.0]]);
    /// let covariances = array![[[1.0, 0.6], [0.6, 1.0]]];
    /// let normal = unmix::JointMixture::new(weights.view(), means.view(), covariances.view())?;
    /// assert!((normal.relative_gradient() - array![[0.0, 0.6], [0.6, 0.0]]).abs().sum() < 1e-6);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn relative_gradient(&self) -> Array2<f64> {
        let rule = self.quadrature();
        let differences = self.score_difference_at(rule.points.view());
        product(&(differences * rule.weights.insert_axis(Axis(1))).t(), &rule.points)
    }

    /// The energy of `model`'s score function difference, on points drawn from this mixture.
    pub(crate) fn energy_of(&self, model: &Self) -> f64 {
        let rule = self.quadrature();
        rule.weights.dot(&model.score_difference_at(rule.points.view()).pow2().sum_axis(Axis(1)))
    }
}
