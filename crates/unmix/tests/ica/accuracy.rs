//! How near the truth a fit comes, beside what is possible.

use ndarray::Array2;
use unmix::Ica;

use crate::mixtures::{Draw, Law, VARIED, assert_recovers};

#[test]
fn the_error_is_near_the_cramer_rao_bound() {
    // A Laplace source has Fisher information 2, so each of the others leaks 2 / (2² − 1) / N into it.
    let (rows, bound) = (8000, 5.0 * 2.0 / 3.0 / 8000.0);
    let leak = |seed| {
        let mixture = Draw::new(seed).mixture(&[Law::Laplace; 6], rows);
        mixture
            .leaks(&Ica::new().fit(&mixture.recording).unwrap().unmixing.components())
            .mean()
            .unwrap()
    };
    let ratio = (0..20).map(leak).sum::<f64>() / 20.0 / bound;
    assert!((0.8..1.35).contains(&ratio), "{ratio}");
}

#[test]
fn sources_of_every_shape_are_separated_together() {
    let mixture = Draw::new(1)
        .mixture(&[VARIED.repeat(5), vec![Law::Ternary, Law::Gaussian]].concat(), 10_000);
    let fit = Ica::new().fit(&mixture.recording).unwrap();
    assert!(fit.converged && fit.notices.is_empty(), "{:?}", fit.notices);
    assert!(mixture.worst_leak(&fit) < 0.01);
}

#[test]
fn smooth_periodic_signals_are_separated() {
    let sources = Array2::from_shape_fn((4000, 3), |(row, source)| {
        let time = row as f64 / 100.0;
        [(2.0 * time).sin(), (3.1 * time).sin().signum(), (0.9 * time).fract()][source]
    });
    let recording = sources.dot(&Draw::new(2).mixing(3, 3).t());
    assert_recovers(&sources, &Ica::new().fit(&recording).unwrap(), &recording);
}

#[test]
fn square_waves_with_no_noise_are_separated() {
    let sources =
        Array2::from_shape_fn((9000, 2), |(row, source)| (row / [70, 113][source] % 2) as f64);
    let recording = sources.dot(&Draw::new(3).mixing(2, 2).t());
    assert_recovers(&sources, &Ica::new().fit(&recording).unwrap(), &recording);
}

#[test]
fn sources_that_share_their_loudness_are_found() {
    let mut draw = Draw::new(0);
    let loudness = Array2::from_shape_simple_fn((20_000, 1), || (0.25 * draw.normal()).exp());
    let sources = draw.sources(&[Law::Laplace; 16], 20_000) * loudness;
    let mixture = draw.mix(&sources);
    let fit = Ica::new().fit(&mixture.recording).unwrap();
    assert!(fit.converged && mixture.worst_leak(&fit) < 0.005);
}
