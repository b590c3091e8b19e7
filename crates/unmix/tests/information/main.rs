//! Entropy, mutual information and score function differences against their true values.

mod descent;
mod exact;
mod measures;
mod refusals;
mod sfd;

use ndarray::{Array2, array};
use unmix::{
    Comparison, HistogramSfd, JointMixture, KernelSfd, MixtureSfd, PhamSfd, PolynomialSfd,
    SfdEstimator,
};

const ESTIMATORS: [&dyn SfdEstimator; 5] =
    [&PolynomialSfd, &HistogramSfd, &KernelSfd, &PhamSfd, &MixtureSfd];

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

fn largest(values: Array2<f64>) -> f64 {
    values.iter().map(|value| value.abs()).max_by(f64::total_cmp).unwrap()
}

/// The case of Bahmani, Babaie-Zadeh and Jutten.
fn rotated(degrees: f64) -> JointMixture {
    Comparison::default().law(degrees.to_radians()).unwrap()
}

/// Unit variances, and the same correlation between every two columns.
fn gaussian(size: usize, correlation: f64) -> JointMixture {
    let shape = Array2::eye(size) * (1.0 - correlation) + correlation;
    let (mean, shape) = (Array2::zeros((1, size)), shape.insert_axis(ndarray::Axis(0)));
    JointMixture::new(array![1.0].view(), mean.view(), shape.view()).unwrap()
}

fn gaussian_information(size: usize, correlation: f64) -> f64 {
    let others = (size - 1) as f64;
    -0.5 * (others * (1.0 - correlation).ln() + (1.0 + others * correlation).ln())
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0);
    proptest::test_runner::Config {
        cases: 16,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
