//! Starts from which descent alone would end with mixed outputs.

use ndarray::{Array2, Axis};
use unmix::Ica;

use crate::mixtures::{Draw, Law, Mixture};

/// Starts where each output is a sum of `size` sources, with the signs of a Hadamard matrix.
fn assert_escapes(law: Law, count: usize, size: usize, rows: usize, runs: u64) {
    let trap = Array2::from_shape_fn((count, count), |(i, j)| {
        match (i / size == j / size, (i & j & (size - 1)).count_ones() % 2) {
            (false, _) => 0.0,
            (true, 0) => 1.0,
            (true, _) => -1.0,
        }
    });
    for seed in 0..runs {
        let mixture = Draw::new(seed).mixture(&vec![law; count], rows);
        let fit = Ica::new().start(trap.dot(&unmixing(&mixture))).fit(&mixture.recording).unwrap();
        assert!(mixture.worst_leak(&fit) < 0.05, "seed {seed}");
    }
}

/// The mixing matrix is a rotation with scaled rows, so this is its inverse.
fn unmixing(mixture: &Mixture) -> Array2<f64> {
    &mixture.mixing.t() / &mixture.mixing.pow2().sum_axis(Axis(1))
}

#[test]
fn the_minimum_of_vrins_lee_and_verleysen_is_left() {
    assert_escapes(Law::Binary(0.1), 2, 2, 1000, 30);
}

#[test]
fn the_minimum_of_bahmani_babaie_zadeh_and_jutten_is_left() {
    assert_escapes(Law::Binary(0.5), 2, 2, 2000, 30);
}

#[test]
fn many_paired_minima_are_left() {
    assert_escapes(Law::Binary(0.1), 24, 2, 6000, 3);
}

#[test]
fn minima_that_mix_more_than_two_sources_are_left() {
    assert_escapes(Law::Binary(0.1), 4, 4, 2000, 30);
    assert_escapes(Law::Binary(0.1), 16, 16, 8000, 10);
}

#[test]
fn sources_with_no_kurtosis_are_found() {
    for seed in 0..10 {
        let mixture = Draw::new(seed).mixture(&[Law::Ternary; 8], 6000);
        assert!(
            mixture.worst_leak(&Ica::new().fit(&mixture.recording).unwrap()) < 0.01,
            "seed {seed}"
        );
    }
}

#[test]
fn many_flat_sources_are_found_behind_peaked_ones() {
    let laws = [vec![Law::Binary(0.7); 70], vec![Law::Exponential; 20]].concat();
    let mixture = Draw::new(1).mixture(&laws, 40_000);
    assert!(mixture.worst_leak(&Ica::new().fit(&mixture.recording).unwrap()) < 0.05);
}

#[test]
fn sources_that_are_mostly_silent_are_found() {
    for (share, count) in [(0.1, 8), (0.02, 6)] {
        for seed in 0..6 {
            let mixture = Draw::new(seed).mixture(&vec![Law::Sparse(share); count], 12_000);
            let leak = mixture.worst_leak(&Ica::new().fit(&mixture.recording).unwrap());
            assert!(leak < 0.01, "{leak} with {share} of the samples and seed {seed}");
        }
    }
}
