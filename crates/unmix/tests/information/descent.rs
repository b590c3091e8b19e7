//! Separation along the score function difference.

use ndarray::{Array2, Axis, array};
use unmix::{MixtureSfd, PolynomialSfd, SfdAlgorithm, descend, descend_exactly};

use crate::{ESTIMATORS, assert_near, rotated};

const ALGORITHMS: [SfdAlgorithm; 2] = [SfdAlgorithm::Gradient, SfdAlgorithm::Projection];

/// The largest share of an output's power that is not from its strongest source.
fn leak(unmixing: &Array2<f64>, mixing: &Array2<f64>) -> f64 {
    let powers = unmixing.dot(mixing).pow2();
    let leaks =
        powers.rows().into_iter().map(|row| 1.0 - row.fold(0.0, |a, &b| b.max(a)) / row.sum());
    leaks.fold(0.0, f64::max)
}

fn rotation(degrees: f64) -> Array2<f64> {
    let (sin, cos) = degrees.to_radians().sin_cos();
    array![[cos, -sin], [sin, cos]]
}

#[test]
fn remark_2_the_polynomial_escapes_and_the_exact_gradient_does_not() {
    let (law, mixing) = (rotated(40.0), rotation(40.0));
    let x = law.sample(10_000, 0);
    for algorithm in ALGORITHMS {
        assert!(
            leak(&descend(x.view(), &PolynomialSfd, algorithm).unwrap().unmixing, &mixing) < 1e-3
        );
        assert_near(leak(&descend_exactly(&law, algorithm).unwrap().unmixing, &mixing), 0.5, 1e-3);
        assert!(leak(&descend(x.view(), &MixtureSfd, algorithm).unwrap().unmixing, &mixing) > 0.45);
    }
}

#[test]
fn every_estimator_separates_a_skewed_mixture_in_odd_units() {
    let mixing = array![[1e3, 4e2], [2e-4, 1e-3]];
    let x = rotated(0.0).sample(4000, 0).dot(&mixing.t()) + 7.0;
    for (estimator, algorithm) in ESTIMATORS.into_iter().flat_map(|e| ALGORITHMS.map(|a| (e, a))) {
        let unmixing = descend(x.view(), estimator, algorithm).unwrap().unmixing;
        assert!(leak(&unmixing, &mixing) < 0.02, "{algorithm:?}: {}", leak(&unmixing, &mixing));
        x.dot(&unmixing.t()).std_axis(Axis(0), 0.0).for_each(|&std| assert_near(std, 1.0, 1e-6));
    }
}

#[test]
fn exact_descent_settles_at_once_on_independent_sources() {
    for algorithm in ALGORITHMS {
        let descent = descend_exactly(&rotated(0.0), algorithm).unwrap();
        assert!(descent.path.len() < 3 && leak(&descent.unmixing, &rotation(0.0)) < 1e-12);
    }
}
