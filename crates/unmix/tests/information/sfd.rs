//! The estimators of the score function difference, and their comparison.

use ndarray::{Array2, ArrayView2, Axis, array};
use unmix::{
    Comparison, HistogramSfd, JointMixture, KernelSfd, MixtureSfd, PhamSfd, PolynomialSfd,
    SfdEstimator, Threads,
};

use crate::{ESTIMATORS, assert_near, gaussian, largest, rotated};

fn at(degrees: f64) -> Comparison {
    Comparison::default().angles([degrees.to_radians()])
}

#[test]
fn scaling_a_column_divides_its_score_difference() {
    let x = rotated(30.0).sample(1000, 0);
    let scales = array![1e-170, 3e170];
    for estimator in ESTIMATORS {
        let moved = estimator.estimate(((&x + 5.0) * &scales).view()).unwrap();
        assert!(largest(moved * &scales - estimator.estimate(x.view()).unwrap()) < 1e-6);
    }
}

#[test]
fn a_gaussians_score_difference_is_linear() {
    let cases: [(&dyn SfdEstimator, f64); 4] =
        [(&MixtureSfd, 0.01), (&PolynomialSfd, 0.02), (&PhamSfd, 0.15), (&KernelSfd, 0.3)];
    for size in [2, 3] {
        let law = gaussian(size, 0.6);
        let x = law.sample(6000, 0);
        let truth = law.score_difference(x.view()).unwrap();
        for (estimator, share) in cases {
            let error = (estimator.estimate(x.view()).unwrap() - &truth).pow2().sum();
            assert!(error < share * truth.pow2().sum(), "{size}: {}", error / truth.pow2().sum());
        }
    }
}

#[test]
fn each_part_is_uncorrelated_with_its_own_column() {
    let x = rotated(20.0).sample(20_000, 0);
    for (estimator, tolerance) in ESTIMATORS.into_iter().zip([1e-9, 0.15, 0.08, 0.02, 0.02]) {
        let products = estimator.estimate(x.view()).unwrap() * &x;
        products.mean_axis(Axis(0)).unwrap().for_each(|&mean| assert_near(mean, 0.0, tolerance));
    }
}

#[test]
fn gridded_kernel_equals_the_direct_sum_even_with_outliers() {
    let mut x = rotated(30.0).sample(2000, 0);
    x.row_mut(0).assign(&array![60.0, -45.0]);
    let bandwidths = x.std_axis(Axis(0), 0.0) * 2000_f64.powf(-1.0 / 6.0);
    let kernel = Array2::from_diag(&bandwidths.pow2());
    let weights = ndarray::Array1::from_elem(2000, 1.0 / 2000.0);
    let direct =
        JointMixture::new(weights.view(), x.view(), kernel.broadcast((2000, 2, 2)).unwrap());
    let direct = direct.unwrap().score_difference(x.view()).unwrap();
    assert!(largest(KernelSfd.estimate(x.view()).unwrap() - direct) < 1e-3);
}

#[test]
fn classic_estimators_show_their_biases() {
    let energy = |estimator: &dyn SfdEstimator| {
        at(22.5).samples(2000).draws(20).run(estimator).unwrap()[0].energy
    };
    assert_near(energy(&PolynomialSfd), 0.2, 0.03);
    assert_near(energy(&HistogramSfd), 3.3, 0.6);
    assert_near(energy(&PhamSfd), 0.79, 0.08);
    let predicted = KernelSfd::predicted_energy(&rotated(22.5), 2000).unwrap();
    assert_near(predicted, 1.30, 0.01);
    assert_near(energy(&KernelSfd), predicted, 0.08);
}

#[test]
fn polynomial_slope_has_the_wrong_sign_near_the_trap() {
    let point = at(40.0).samples(100_000).draws(4).run(&PolynomialSfd).unwrap()[0];
    assert_near(point.slope, 0.0774, 0.01);
    assert_near(point.true_slope, -0.0729, 1e-4);
}

#[test]
fn mixture_estimator_gets_the_value_right() {
    for degrees in [0.0, 15.0, 30.0, 45.0] {
        let point = at(degrees).draws(40).run(&MixtureSfd).unwrap()[0];
        assert_near(point.energy, point.true_energy, 0.3);
        assert!(point.squared_error < 0.3);
    }
}

#[test]
fn squared_error_exposes_a_wrong_estimate_with_the_right_energy() {
    let law = rotated(30.0);
    let reversed = |x: ArrayView2<'_, f64>| Ok(-law.score_difference(x)?);
    let point = at(30.0).run(&reversed).unwrap()[0];
    assert_near(point.energy, point.true_energy, 0.1);
    assert_near(point.squared_error, 4.0 * point.energy, 1e-9);
}

#[test]
fn thread_count_does_not_change_a_comparison() {
    let (comparison, alone) = (at(30.0).draws(10), Threads::new(std::num::NonZero::new(1)));
    assert_eq!(
        comparison.run(&MixtureSfd).unwrap(),
        comparison.run_on(&MixtureSfd, &alone).unwrap()
    );
}
