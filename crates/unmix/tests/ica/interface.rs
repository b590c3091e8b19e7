//! What is promised of every fit, whatever the data.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use ndarray::{Array2, Axis, ShapeBuilder, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unmix::{Error, Ica, Method, Notice, Samples, Stage, Threads};

use crate::mixtures::{Draw, VARIED, largest, largest_difference, resonant_mixture};

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn components_are_scaled_ordered_and_signed(seed: u64, channels in 1..9usize, count in 1..9usize, rows in 20..1500usize) {
        let recording = Draw::new(seed).mixture(&VARIED.repeat(2)[..channels], rows).recording + 3.0;
        let (count, threads) = (count.min(channels), Threads::default());
        let fit = Ica::new().components(count).fit(&recording).unwrap();
        let (unmixing, mixing) = (&fit.unmixing, fit.unmixing.mixing());
        let sources = unmixing.sources(&recording).unwrap().to_array(&threads).unwrap();
        prop_assert!(largest((sources.pow2().mean_axis(Axis(0)).unwrap() - 1.0).abs()) < 1e-9);
        prop_assert!(largest_difference(&unmixing.components().dot(&mixing), &Array2::eye(count)) < 1e-9);
        let explained = mixing.pow2().sum_axis(Axis(0)) / recording.var_axis(Axis(0), 0.0).sum();
        prop_assert!(largest((&explained - &fit.variance_explained).abs()) < 1e-9);
        prop_assert!(explained.iter().is_sorted_by(|first, second| first >= second));
        prop_assert!(mixing.columns().into_iter().all(|weights| largest(weights.abs()) == largest(weights.to_vec())));

        let clean = |remove: &[usize]| unmixing.cleaned(&recording, remove, &threads).unwrap().to_array(&threads).unwrap();
        prop_assert_eq!(&clean(&[]), &recording);
        let first = sources.slice(s![.., ..1]).dot(&mixing.slice(s![.., ..1]).t());
        prop_assert!(largest_difference(&(clean(&[0, 0]) + first), &recording) < 1e-9);
        let remixed = unmixing.remixed(&sources).unwrap().to_array(&threads).unwrap();
        prop_assert!(count < channels || largest_difference(&remixed, &recording) < 1e-9);
    }

    #[test]
    fn tiny_tied_and_extreme_input_never_panics(
        rows in 0..40usize,
        channels in 0..5usize,
        values in prop::collection::vec(prop::sample::select(vec![0.0, 1.0, -1.0, 0.3, 1e-320, 1e9, 1e308, -1e308]), 1..60),
    ) {
        let recording = Array2::from_shape_fn((rows, channels), |(row, channel)| values[(row * 5 + channel) % values.len()]);
        let ica = Ica::new().method(if rows % 2 == 0 { Method::Density } else { Method::Temporal });
        if let Ok(fit) = ica.fit(&recording) {
            let leaks = ica.trust(&fit.unmixing, &recording).map(|trust| trust.components).unwrap_or_default();
            prop_assert!(leaks.iter().all(|component| (0.0..=1.0).contains(&component.leak)));
            prop_assert!(fit.variance_explained.iter().all(|share| share.is_finite()));
        }
    }
}

#[test]
fn neither_threads_nor_memory_order_change_a_bit() {
    let recording = resonant_mixture(1, 4, &VARIED.repeat(4), 30_000).recording;
    let mut column_major = Array2::zeros(recording.raw_dim().f());
    column_major.assign(&recording);
    let fit = |samples: &dyn Samples, threads| {
        [Method::Density, Method::Temporal].map(|method| {
            Ica::new()
                .method(method)
                .threads(NonZeroUsize::new(threads))
                .fit(samples)
                .unwrap()
                .unmixing
        })
    };
    assert_eq!(fit(&recording, 1), fit(&recording, 4));
    assert_eq!(fit(&recording, 1), fit(&column_major, 2));
}

#[test]
fn a_good_start_saves_steps_and_ends_at_the_same_place() {
    let recording = Draw::new(2).mixture(&VARIED.repeat(3), 8000).recording;
    let first = Ica::new().fit(&recording).unwrap();
    let again = Ica::new().start(first.unmixing.components().to_owned()).fit(&recording).unwrap();
    assert!(again.iterations < first.iterations);
    assert!(largest_difference(&again.unmixing.components(), &first.unmixing.components()) < 0.01);
}

#[test]
fn a_bad_start_is_refused() {
    let recording = Draw::new(3).mixture(&VARIED, 500).recording;
    let fit = |start: Array2<f64>| Ica::new().start(start).fit(&recording).unwrap_err();
    assert!(matches!(fit(Array2::eye(3)), Error::Shape { found: (3, 3), expected: (3, 4), .. }));
    assert!(matches!(fit(Array2::ones((4, 4))), Error::SingularStart));
    assert!(matches!(fit(Array2::zeros((4, 4))), Error::SingularStart));
    assert!(matches!(fit(Array2::eye(4) * f64::NAN), Error::MatrixNotFinite { .. }));
}

#[test]
fn a_fit_that_runs_out_of_steps_says_so() {
    let fit = Ica::new()
        .max_iterations(2)
        .fit(&Draw::new(4).mixture(&VARIED.repeat(3), 4000).recording)
        .unwrap();
    assert!(!fit.converged);
    assert_eq!(fit.notices, [Notice::NotConverged { iterations: 2 }]);
}

#[test]
fn progress_is_reported_and_can_cancel() {
    let (recording, mut seen) = (Draw::new(5).mixture(&VARIED, 4000).recording, Vec::new());
    let fit = Ica::new().fit_with_progress(&recording, &mut |progress| {
        seen.push(progress);
        ControlFlow::Continue(())
    });
    assert_eq!(seen.last().unwrap().iterations, fit.unwrap().iterations);
    for stage in [Stage::Whitening, Stage::Descending, Stage::Sharpening, Stage::Escaping] {
        assert!(seen.iter().any(|progress| progress.stage == stage));
        let mut stop = |progress: unmix::Progress| {
            if progress.stage == stage { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        assert!(matches!(
            Ica::new().fit_with_progress(&recording, &mut stop),
            Err(Error::Cancelled)
        ));
    }
}
