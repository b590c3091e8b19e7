//! Fits against closed forms and finite differences.

use std::f64::consts::{E, PI, SQRT_2};

use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Exp1, StandardNormal};

use super::*;
use crate::compute::Tile;

const SAMPLES: usize = 50_000;

fn fit(step: f64, mut draw: impl FnMut(&mut ChaCha8Rng) -> f64) -> (LogSpline, Vec<f32>) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let tile = Tile::from(&*Array2::from_shape_simple_fn((1, SAMPLES), || draw(&mut rng)));
    let bins = Histogram::bins_for(&mut tile.row(0)[..64].to_vec(), SAMPLES);
    let mut counts = vec![0; bins.len()];
    Kernels::best().count(&bins, &tile, 0, &mut counts);
    (
        LogSpline::fit(&Histogram::new(bins, &counts), SAMPLES as f64, step, Detail::Sharp),
        tile.row(0).to_vec(),
    )
}

fn mean(values: &[f32], of: impl Fn(f32) -> f32) -> f64 {
    values.iter().map(|&value| f64::from(of(value))).sum::<f64>() / values.len() as f64
}

fn sign(rng: &mut ChaCha8Rng) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}

#[test]
fn a_gaussian_has_a_straight_score_and_no_negentropy() {
    let (density, values) = fit(0.0, |rng| rng.sample(StandardNormal));
    let error = mean(&values, |value| (density.surprise.at(value)[1] - value).powi(2));
    assert!(error < 0.01, "{error}");
    assert!(density.negentropy.abs() < 2e-4 && !density.multimodal);
}

#[test]
fn a_laplace_density_has_its_entropy() {
    let (density, values) = fit(0.0, |rng| sign(rng) * rng.sample::<f64, _>(Exp1) / SQRT_2);
    let entropy = 1.0 + SQRT_2.ln();
    assert!((mean(&values, |value| density.surprise.at(value)[0]) - entropy).abs() < 0.015);
    assert!((density.negentropy - ((2.0 * PI * E).ln() / 2.0 - entropy)).abs() < 0.005);
}

#[test]
fn two_modes_have_their_score() {
    let (density, values) =
        fit(0.0, |rng| 0.9 * sign(rng) + 0.4 * rng.sample::<f64, _>(StandardNormal));
    let score = |value: f32| (value - 0.9 * (0.9 * value / 0.16).tanh()) / 0.16;
    let error = mean(&values, |value| (density.surprise.at(value)[1] - score(value)).powi(2));
    assert!(error < 0.01 * mean(&values, |value| score(value).powi(2)), "{error}");
    assert!(density.multimodal);
}

#[test]
fn rounding_leaves_the_entropy_of_the_signal_before_it() {
    let (density, values) =
        fit(0.25, |rng| (4.0 * rng.sample::<f64, _>(StandardNormal)).round() / 4.0);
    assert!(
        (mean(&values, |value| density.surprise.at(value)[0]) - (2.0 * PI * E).ln() / 2.0).abs()
            < 0.015
    );
}

#[test]
fn the_score_is_the_derivative_of_the_surprise() {
    let (density, _) = fit(0.0, |rng| rng.sample::<f64, _>(Exp1) - 1.0);
    for point in (-8..120).map(|tenth| tenth as f32 / 10.0) {
        let [below, above] =
            [point - 0.004, point + 0.004].map(|point| density.surprise.at(point)[0]);
        assert!(
            ((above - below) / 0.008 - density.surprise.at(point)[1]).abs() < 0.01,
            "at {point}"
        );
    }
}
