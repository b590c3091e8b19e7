//! Gaussian mixtures against the papers, closed forms and finite differences.

use std::f64::consts::{E, FRAC_PI_2, FRAC_PI_4, LN_2, PI, TAU};

use ndarray::{Array2, Axis, array};
use proptest::prelude::*;
use unmix::{JointMixture, Landscape, Mixture};

use crate::{assert_near, gaussian, gaussian_information, largest, rotated, seeded};

fn sources() -> (Mixture, Mixture) {
    let first = Mixture::new(&[0.5, 0.5], &[-0.995, 0.995], &[0.1, 0.1]).unwrap();
    (first, Mixture::new(&[0.6, 0.4], &[-0.81, 1.22], &[0.1, 0.1]).unwrap())
}

fn any_mixture() -> impl Strategy<Value = Mixture> {
    prop::collection::vec((0.1..1.0, -3.0..3.0, 0.1..2.0), 1..4).prop_map(|modes| {
        let (weights, means, stds): (Vec<f64>, Vec<f64>, Vec<f64>) = modes.into_iter().collect();
        let weights: Vec<f64> = weights.iter().map(|w| w / weights.iter().sum::<f64>()).collect();
        Mixture::new(&weights, &means, &stds).unwrap()
    })
}

#[test]
fn entropies_of_vrins_lee_and_verleysen() {
    let (a, b) = sources();
    assert_near(a.entropy() / LN_2, -0.274833, 1e-6);
    assert_near(b.entropy() / LN_2, -0.303882, 1e-6);
    assert!(a.separable_error() < 1e-12 && b.separable_error() < 1e-12);
    let output =
        |angle: f64| Mixture::linear_combination(&[(angle.sin(), &a), (angle.cos(), &b)]).unwrap();
    assert_near(output(13.0 * PI / 36.0).entropy() / LN_2, 0.696078, 1e-6);
    assert_near(output(13.0 * PI / 36.0).separable_entropy() / LN_2, 0.696118, 1e-6);
    assert_eq!(output(0.795348).order(), 3);
    assert_near(output(0.795348).separable_entropy() / LN_2, 0.210643, 1e-6);
    assert!(
        [0.0, 0.4, 0.55, 0.795348, 1.02, 1.17, FRAC_PI_2]
            .iter()
            .all(|&at| output(at).is_separable())
    );
    assert!([0.1, 0.7, 0.9, 1.5].iter().all(|&at| !output(at).is_separable()));
}

#[test]
fn information_and_energy_of_bahmani_babaie_zadeh_and_jutten() {
    for (degrees, information, energy, slope) in [
        (0.0, 0.0, 0.0, 0.0),
        (10.0, 0.071439, 1.014983, 0.7268),
        (30.0, 0.279680, 3.516952, 0.1487),
        (40.0, 0.277875, 3.078634, -0.0729),
    ] {
        let (law, gradient) = (rotated(degrees), rotated(degrees).relative_gradient());
        assert_near(law.mutual_information(), information, 1e-6);
        assert_near(law.score_difference_energy(), energy, 1e-6);
        assert_near(gradient[[1, 0]] - gradient[[0, 1]], slope, 1e-4);
    }
}

#[test]
fn a_gaussian_has_its_closed_forms() {
    for (size, correlation, tolerance) in
        [(2, 0.5, 1e-9), (2, 0.9999, 1e-9), (3, 0.5, 1e-3), (8, 0.5, 1e-3)]
    {
        let information = gaussian(size, correlation).mutual_information();
        assert_near(information, gaussian_information(size, correlation), tolerance);
    }
    let x = gaussian(2, 0.6).sample(300, 0);
    let expected = x.dot(&(Array2::eye(2) - array![[1.0, -0.6], [-0.6, 1.0]] / 0.64));
    assert!(largest(gaussian(2, 0.6).score_difference(x.view()).unwrap() - expected) < 1e-12);
}

#[test]
fn a_needle_inside_a_wide_mode_is_resolved() {
    let law = Mixture::new(&[0.5, 0.5], &[0.3, 0.0], &[1e-9, 1.0]).unwrap();
    assert_near(law.entropy(), 0.5 * (TAU * E * 1e-9).ln() + LN_2, 1e-6);
}

#[test]
fn exact_landscape_lists_every_minimum() {
    let (a, b) = sources();
    let landscape = Landscape::exact(&a, &b).unwrap();
    let minima = &landscape.entropy_minima;
    assert_eq!(Vec::from_iter(minima.iter().map(|minimum| minimum.mixing)), [false, true, false]);
    assert_near(minima[1].angle, 0.795348, 1e-6);
    assert_near(minima[1].value / LN_2, 0.210643, 1e-6);
    assert_eq!((minima[0].angle, minima[2].angle), (0.0, FRAC_PI_2));

    let bit = &rotated(0.0).marginals()[0];
    let landscape = Landscape::exact(bit, bit).unwrap();
    assert_near(landscape.information_minima[1].angle, FRAC_PI_4, 1e-5);
    assert_near(landscape.information_minima[1].value, 0.274229, 1e-6);

    let normal = &gaussian(1, 0.0).marginals()[0];
    assert!(Landscape::exact(normal, normal).unwrap().entropy_minima.is_empty());
}

#[test]
fn a_very_narrow_minimum_is_found() {
    let law = |gap: f64| Mixture::new(&[0.5, 0.5], &[0.0, gap], &[3e-4, 3e-4]).unwrap();
    let spurious = Landscape::exact(&law(1.0), &law(1.3)).unwrap().spurious();
    assert_eq!(spurious.len(), 1);
    assert_near(spurious[0], 1.3_f64.atan(), 1e-6);
}

#[test]
fn estimated_landscape_follows_the_exact_one_and_ignores_noise() {
    let (a, b) = sources();
    let exact = Landscape::exact(&a, &b).unwrap();
    let found = Landscape::estimated(a.sample(4000, 0).view(), b.sample(4000, 1).view()).unwrap();
    assert!((&found.entropy - &exact.entropy).iter().all(|error| error.abs() < 0.06));
    assert!(
        (&found.mutual_information - &exact.mutual_information)
            .iter()
            .all(|error| error.abs() < 0.1)
    );
    assert_eq!((found.entropy_minima.len(), found.spurious().len()), (3, 1));
    assert_near(found.spurious()[0], 0.795348, 0.02);
    for seed in 0..10 {
        let x = gaussian(2, 0.0).sample(1000, seed);
        assert_eq!(Landscape::estimated(x.column(0), x.column(1)).unwrap().spurious(), [0.0; 0]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn separable_form_is_an_upper_bound(law in any_mixture()) {
        prop_assert!(law.entropy() <= law.separable_entropy() + 1e-9);
    }

    #[test]
    fn rotation_keeps_the_joint_entropy(a in any_mixture(), b in any_mixture(), angle in 0.0..TAU) {
        let joint = JointMixture::rotated(&a, &b, angle).unwrap();
        assert_near(joint.entropy(), a.entropy() + b.entropy(), 1e-6);
    }

    #[test]
    fn joint_score_is_the_slope_of_the_log_density(a in any_mixture(), b in any_mixture()) {
        let law = JointMixture::rotated(&a, &b, 0.5).unwrap();
        let (x, step) = (law.sample(200, 0), array![0.6e-6, 0.8e-6]);
        let surprise = |x: Array2<f64>| -law.log_density(x.view()).unwrap();
        let expected = law.joint_score(x.view()).unwrap().dot(&step) * 2.0;
        let error = surprise(&x + &step) - surprise(&x - &step) - expected;
        prop_assert!(largest(error.insert_axis(Axis(0))) < 1e-11);
    }

    #[test]
    fn theorem_1_matches_finite_differences(
        a in any_mixture(),
        b in any_mixture(),
        change in prop::array::uniform2(prop::array::uniform2(-1.0..1.0)),
    ) {
        let (law, change) = (JointMixture::rotated(&a, &b, 0.5).unwrap(), ndarray::arr2(&change));
        let moved = |by: f64| law.transformed((Array2::eye(2) + &change * by).view()).unwrap();
        let slope = (moved(1e-4).mutual_information() - moved(-1e-4).mutual_information()) / 2e-4;
        assert_near((law.relative_gradient() * &change).sum(), slope, 1e-4 * (1.0 + slope.abs()));
    }
}

#[test]
fn samples_obey_the_score_identities() {
    let law = rotated(25.0);
    let x = law.sample(200_000, 0);
    let mean_product = |a: Array2<f64>, b: &Array2<f64>| a.t().dot(b) / 200_000.0;
    assert!(
        largest(mean_product(law.joint_score(x.view()).unwrap(), &x) - Array2::<f64>::eye(2))
            < 0.02
    );
    let own = mean_product(law.score_difference(x.view()).unwrap(), &(&x * 3.0).sin());
    assert!(own.diag().iter().all(|mean| mean.abs() < 0.01));
}
