//! Entropy, mutual information and scores from samples.

use std::f64::consts::{E, LN_2, TAU};

use ndarray::{Array1, Array2, Axis, concatenate, s};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use unmix::{
    JointMixture, Mixture, Threads, entropy, mutual_information, pairwise_mutual_information,
    score, total_correlation,
};

use crate::{assert_near, gaussian, gaussian_information, rotated, seeded};

fn normal_entropy() -> f64 {
    0.5 * (TAU * E).ln()
}

fn uniform(count: usize, seed: u64) -> Array1<f64> {
    ChaCha8Rng::seed_from_u64(seed).random_iter().take(count).collect()
}

fn between(x: &Array1<f64>, y: &Array1<f64>) -> f64 {
    mutual_information(x.view(), y.view()).unwrap()
}

#[test]
fn entropy_of_edges_and_heavy_tails() {
    let u = uniform(50_000, 0);
    assert_near(entropy(u.view()).unwrap(), 0.0, 0.005);
    assert_near(entropy((-u.ln()).view()).unwrap(), 1.0, 0.015);
    assert_near(entropy((&u * TAU).tan().view()).unwrap(), (2.0 * TAU).ln(), 0.03);
    let widest = (u - 0.5) * 2.0 * f64::MAX;
    assert_near(entropy(widest.view()).unwrap(), f64::MAX.ln() + LN_2, 0.005);
}

#[test]
fn entropy_is_that_before_rounding() {
    let x = gaussian(2, 0.5).sample(50_000, 0);
    let (one, both) = (entropy(x.column(0)).unwrap(), entropy(x.view()).unwrap());
    for step in [1e-4, 0.03, 0.5, 1.2] {
        let rounded = (&x / step).round() * step;
        assert_near(entropy(rounded.column(0)).unwrap(), one, 0.01);
        assert_near(entropy(rounded.view()).unwrap(), both, 0.01 + 0.025 * step);
    }
    let uneven = ((&x.column(0) * 10.0).round() / 10.0).exp();
    assert_near(entropy(uneven.view()).unwrap(), normal_entropy(), 0.02);
}

#[test]
fn float_error_does_not_hide_the_rounding() {
    let x = (gaussian(2, 0.0).sample(20_000, 0) * 10.0).round() / 10.0 + 1000.0;
    let mut difference = &x.column(0) - &x.column(1);
    assert_near(entropy(difference.view()).unwrap(), normal_entropy() + LN_2 / 2.0, 0.02);
    difference[0] = 1e7;
    assert_near(entropy(difference.view()).unwrap(), normal_entropy() + LN_2 / 2.0, 0.02);
}

#[test]
fn an_even_grid_has_the_entropy_of_its_range() {
    assert_near(entropy(Array1::linspace(0.0, 1.0, 1000).view()).unwrap(), 0.0, 0.005);
}

#[test]
fn a_bootstrap_sample_has_no_more_dependence_than_its_source() {
    let rows = (uniform(10_000, 0) * 10_000.0).mapv(|row| row as usize).to_vec();
    let x = gaussian(2, 0.5).sample(10_000, 0).select(Axis(0), &rows);
    assert_near(total_correlation(x.view()).unwrap(), gaussian_information(2, 0.5), 0.03);
    assert_near(entropy(x.column(0)).unwrap(), normal_entropy(), 0.04);
}

#[test]
fn joint_entropy_of_strongly_dependent_columns() {
    let x = gaussian(5, 0.99).sample(10_000, 0);
    let expected = 5.0 * normal_entropy() - gaussian_information(5, 0.99);
    assert_near(entropy(x.view()).unwrap(), expected, 0.08);
    assert_near(entropy(x.exp().view()).unwrap(), expected + x.sum() / 10_000.0, 0.08);
    let law = rotated(30.0);
    assert_near(entropy(law.sample(10_000, 0).view()).unwrap(), law.entropy(), 0.04);
}

#[test]
fn information_of_gaussians_from_none_to_extreme() {
    for (size, correlation) in
        [(2, 0.0), (2, 0.5), (2, 0.99), (2, 0.99999), (3, 0.5), (8, 0.0), (8, 0.6)]
    {
        let x = gaussian(size, correlation).sample(20_000, 0);
        let expected = gaussian_information(size, correlation);
        assert_near(total_correlation(x.view()).unwrap(), expected, 0.02 + 0.015 * expected);
    }
}

#[test]
fn information_without_correlation_or_with_sharp_edges() {
    let x = rotated(45.0).sample(20_000, 0);
    assert_near(total_correlation(x.view()).unwrap(), 0.274229, 0.02);
    let x = uniform(20_000, 0);
    assert_near(between(&x, &(&x + uniform(20_000, 1) * 0.2)), 0.1 - 0.2_f64.ln(), 0.03);
    assert_eq!(between(&x, &(-x.exp())), f64::INFINITY);
}

#[test]
fn information_of_labels() {
    let labels = (uniform(10_000, 0) * 5.0).floor();
    assert_near(between(&labels, &(&labels * 2.0 % 5.0)), 5_f64.ln(), 0.001);
    assert_near(between(&labels, &(uniform(10_000, 1) * 3.0).floor()), 0.0, 0.001);
    assert_near(
        between(&labels, &(&labels + uniform(10_000, 1) * 2.0)),
        5_f64.ln() - 0.8 * LN_2,
        0.03,
    );
}

#[test]
fn information_between_groups_leaves_out_that_within_them() {
    let x = gaussian(5, 0.5).sample(10_000, 0);
    let expected =
        gaussian_information(5, 0.5) - gaussian_information(2, 0.5) - gaussian_information(3, 0.5);
    let (first, second) = x.view().split_at(Axis(1), 2);
    let found = mutual_information(first, second).unwrap();
    assert_near(found, expected, 0.04);
    assert_eq!(
        mutual_information(concatenate![Axis(1), first, first].view(), second).unwrap(),
        found
    );
    let (a, b) = (rotated(30.0).sample(10_000, 1), rotated(30.0).sample(10_000, 2));
    assert_near(mutual_information(a.view(), b.view()).unwrap(), 0.0, 0.03);
}

#[test]
fn smoothness_in_time_is_not_dependence() {
    let smooth = |x: Array2<f64>| {
        let mut sums = Array2::zeros((x.nrows() - 29, 2));
        (0..30).for_each(|lag| sums += &x.slice(s![lag..lag + x.nrows() - 29, ..]));
        sums
    };
    for correlation in [0.0, 0.8] {
        let x = smooth(smooth(gaussian(2, correlation).sample(30_000, 0)));
        for x in [x.clone(), (x / 20.0).round()] {
            assert_near(
                total_correlation(x.view()).unwrap(),
                gaussian_information(2, correlation),
                0.06,
            );
        }
    }
}

#[test]
fn pairwise_information_is_that_of_each_pair() {
    let x = gaussian(3, 0.7).sample(2000, 0);
    let matrix = pairwise_mutual_information(x.view(), &Threads::default()).unwrap();
    for ((i, j), &found) in matrix.indexed_iter() {
        let expected = mutual_information(x.column(i), x.column(j)).unwrap();
        assert!(if i == j { found.is_nan() } else { (found - expected).abs() < 1e-12 });
    }
}

#[test]
fn fit_recovers_a_mixture() {
    let law = Mixture::new(&[0.2, 0.5, 0.3], &[95.0, 100.0, 106.0], &[0.4, 1.0, 0.1]).unwrap();
    let x = law.sample(40_000, 0);
    let fitted = Mixture::fit(x.view(), None).unwrap();
    assert_eq!(fitted.order(), 3);
    assert!(
        (fitted.density(x.view()).unwrap() / law.density(x.view()).unwrap()).ln().abs().mean()
            < Some(0.02)
    );
    assert_eq!(Mixture::fit(x.slice(s![..500]), Some(5)).unwrap().order(), 5);
    assert_eq!(JointMixture::fit(rotated(30.0).sample(2000, 0).view(), None).unwrap().order(), 4);
}

#[test]
fn fit_finds_the_order_of_a_constellation() {
    let levels = Mixture::new(&[0.25; 4], &[0.0, 1.0, 2.0, 3.0], &[0.15; 4]).unwrap();
    let x = JointMixture::rotated(&levels, &levels, 0.4).unwrap().sample(3000, 0);
    assert_eq!(JointMixture::fit(x.view(), None).unwrap().order(), 16);
}

#[test]
fn score_ignores_the_rounding_grid_and_a_glitch() {
    let mut x = gaussian(1, 0.0).sample(20_000, 0).round();
    let error =
        |x: &Array2<f64>| (score(x.view()).unwrap() - x).slice(s![1.., ..]).pow2().mean().unwrap();
    assert!(error(&x) < 0.02);
    x[[0, 0]] = 1e6;
    assert!(error(&x) < 0.02);
    let mut short = gaussian(1, 0.0).sample(500, 0);
    short[[0, 0]] = 1e6;
    assert!(error(&short) < 0.02);
}

#[test]
fn score_of_a_skewed_peak() {
    let gumbel = -(-uniform(20_000, 0).ln()).ln();
    let error = score(gumbel.view()).unwrap() - (1.0 - (-gumbel).exp());
    assert!(error.pow2().mean() < Some(0.015));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn information_ignores_monotone_maps(seed: u64, rows in 10..600_usize, step in 0.001..0.5_f64) {
        let x: Array2<f64> = (gaussian(2, 0.8).sample(rows, seed) / step).round() * step;
        let (a, b) = (x.column(0).to_owned(), x.column(1).to_owned());
        prop_assert_eq!(between(&a, &b), between(&a.exp(), &-b.powi(3)));
    }

    #[test]
    fn scaling_adds_its_logarithm_to_entropy(seed: u64, power in -600.0..600.0_f64) {
        let x = rotated(20.0).sample(300, seed);
        let scaled = entropy((&x * power.exp()).view()).unwrap();
        assert_near(scaled, entropy(x.view()).unwrap() + 2.0 * power, 1e-6);
    }

    #[test]
    fn few_coarse_values_give_a_finite_answer_or_an_error(
        rows in prop::collection::vec(prop::array::uniform2(0..3_u8), 10..40),
    ) {
        let x = Array2::from(rows).mapv(f64::from);
        prop_assert!(entropy(x.view()).map_or(true, f64::is_finite));
        prop_assert!(total_correlation(x.view()).map_or(true, |found| found >= 0.0));
        for estimator in crate::ESTIMATORS {
            prop_assert!(estimator.estimate(x.view()).map_or(true, |beta| beta.sum().is_finite()));
        }
    }
}
