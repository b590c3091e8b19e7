//! The entropy, mutual information and SFD energy of Gaussian mixtures, by quadrature.

use std::f64::consts::{E, TAU};

use ndarray::{Array2, Axis};

use crate::compute::linalg::product;
use crate::{JointMixture, Mixture};

impl Mixture {
    /// The differential entropy H, in nats.
    pub fn entropy(&self) -> f64 {
        self.joint().entropy()
    }

    /// The separable form Ĥ of Vrins, Lee and Verleysen (equation 9), in nats.
    ///
    /// It is the entropy that the mixture would have if its modes did not overlap, and so an upper
    /// bound. Coinciding modes count as one.
    pub fn separable_entropy(&self) -> f64 {
        let modes: f64 =
            self.merged().modes().map(|(weight, _, std)| weight * (std / weight).ln()).sum();
        0.5 * (TAU * E).ln() + modes
    }

    /// The relative error ρ = |H − Ĥ| / |H| of the separable form (equation 10).
    pub fn separable_error(&self) -> f64 {
        (self.separable_entropy() / self.entropy() - 1.0).abs()
    }
}

impl JointMixture {
    /// The joint differential entropy, in nats.
    ///
    /// Like the other integrals here, it is good to about eight digits in one or two dimensions,
    /// and to about three in more, or on a plane with over 256 modes.
    pub fn entropy(&self) -> f64 {
        let rule = self.quadrature();
        -rule.weights.dot(&self.log_density_at(rule.points.view()))
    }

    /// The mutual information among the coordinates, in nats.
    pub fn mutual_information(&self) -> f64 {
        (self.marginals().iter().map(Mixture::entropy).sum::<f64>() - self.entropy()).max(0.0)
    }

    /// The energy E‖β‖² of the score function difference.
    pub fn score_difference_energy(&self) -> f64 {
        self.energy_of(self)
    }

    /// E[β xᵀ], the derivative of the mutual information of (I + E) x with respect to E at 0.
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
