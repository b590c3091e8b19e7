use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use ndarray::{Array1, Array2, ArrayRef2, Axis, array, s};
use unmix::{
    Curve, Error, Ica, Notice, PostNonlinearFit, PostNonlinearIca, Samples, Stage, Threads,
};

use crate::mixtures::{Draw, Law, Mixture, VARIED, largest, largest_difference, standardised};

/// Saturating, expanding and lopsided.
const SENSORS: [fn(f64) -> f64; 3] =
    [|v| v.tanh() + 0.1 * v, |v| v + 0.5 * v.powi(3), |v| (0.8 * v).exp()];

fn sensed(mixed: &ArrayRef2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(mixed.dim(), |(row, channel)| SENSORS[channel % 3](mixed[(row, channel)]))
}

fn distorted(seed: u64, laws: &[Law], rows: usize) -> Mixture {
    let mut mixture = Draw::new(seed).mixture(laws, rows);
    mixture.mixing /= 1.5;
    Mixture { recording: sensed(&mixture.sources.dot(&mixture.mixing.t())), ..mixture }
}

fn all(samples: unmix::Result<impl Samples>) -> Array2<f64> {
    samples.unwrap().to_array(&Threads::default()).unwrap()
}

fn separate(recording: &Array2<f64>) -> (PostNonlinearFit, Array2<f64>) {
    let fit = PostNonlinearIca::new().fit(recording).unwrap();
    let found = all(fit.unmixing.sources(recording));
    (fit, found)
}

/// The share of a source's power that no output explains, for the worst source.
fn worst_error(sources: &ArrayRef2<f64>, found: &ArrayRef2<f64>) -> f64 {
    let correlations = standardised(sources).t().dot(&standardised(found)) / found.nrows() as f64;
    largest(correlations.pow2().map_axis(Axis(1), |row| 1.0 - largest(row.iter().copied())))
}

#[test]
fn distorted_mixtures_come_apart() {
    for count in 2..=5 {
        let laws: Vec<_> = VARIED.into_iter().cycle().take(count).collect();
        let Mixture { sources, recording, .. } = distorted(count as u64, &laws, 5000);
        let (fit, found) = separate(&recording);
        assert!(fit.unmixing.is_distorted() && fit.converged, "{:?}", fit.notices);
        assert!(worst_error(&sources, &found) < 0.01, "{count}: {}", worst_error(&sources, &found));
        assert!(fit.dependence[(0, 1)] < 0.05);
        assert!(largest((found.var_axis(Axis(0), 0.0) - 1.0).abs()) < 1e-4);
    }
}

#[test]
fn sensors_that_are_flat_about_zero_are_straightened() {
    let sensors: [fn(f64) -> f64; 3] = [|v| v.powi(3), |v| v.powi(3) + 0.1 * v, |v| v * v.abs()];
    let mixing = array![[2.0, 1.0, 1.0], [-1.0, 2.0, 1.0], [1.0, -1.0, 2.0]];
    for (seed, sensor) in (0..).zip(sensors) {
        for count in [2, 3] {
            let sources = Draw::new(seed).sources(&vec![Law::Uniform; count], 5000);
            let mixed = sources.dot(&mixing.slice(s![..count, ..count])) / 3f64.sqrt();
            let (fit, found) = separate(&mixed.mapv(sensor));
            let worst = worst_error(&sources, &found);
            assert!(worst < 0.02 && fit.notices.is_empty(), "{seed}, {count}: {worst}");
        }
    }
}

#[test]
fn a_false_minimum_with_little_dependence_is_left() {
    for (count, seed) in [(2, 0), (2, 1), (5, 0), (5, 2)] {
        let sources = standardised(&Draw::new(seed).sources(&vec![Law::Uniform; count], 5000));
        let mut mixing = 0.9 * Array2::<f64>::eye(count) + 0.1;
        (mixing[(1, 0)], mixing[(0, 1)]) = (-0.49, -0.41);
        let mixed = standardised(&sources.dot(&mixing));
        let worst = worst_error(&sources, &separate(&mixed.mapv(SENSORS[1])).1);
        assert!(worst < 0.01, "{count}, {seed}: {worst}");
    }
}

#[test]
fn outputs_that_stay_dependent_are_named() {
    let mut draw = Draw::new(12);
    // Three sources take turns on two channels.
    let turns = Array2::from_shape_fn((2000, 3), |(row, source)| {
        draw.normal() * if row % 3 == source { 1.0 } else { 0.03 }
    });
    let (fit, _) = separate(&turns.dot(&array![[0.95, 0.3], [0.2, 1.0], [-0.75, 0.65]]));
    let mixed = Notice::StillMixed { components: vec![0, 1], all: 2 };
    assert!(fit.notices.contains(&mixed), "{}", fit.dependence);
}

#[test]
fn a_linear_mixture_keeps_straight_curves_and_the_linear_result() {
    for seed in 0..4 {
        let recording = Draw::new(seed).mixture(&VARIED[seed as usize % 2..], 3000).recording;
        let (fit, found) = separate(&recording);
        let linear = all(Ica::new().fit(&recording).unwrap().unmixing.sources(&recording));
        assert!(!fit.unmixing.is_distorted() && worst_error(&linear, &found) < 1e-3, "{seed}");
    }
}

#[test]
fn slow_sources_that_look_dependent_by_chance_bend_no_curve() {
    for seed in 0..6 {
        let few = Draw::new(seed).mixture(&VARIED[..3], 1000).recording;
        let slow = Array2::from_shape_fn((12_000, 3), |(row, channel)| {
            let (at, share) = (row / 12, (row % 12) as f64 / 120.0);
            few[(at, channel)] * (1.0 - share) + few[((at + 1) % 1000, channel)] * share
        });
        assert!(!separate(&slow).0.unmixing.is_distorted(), "{seed}");
    }
}

/// Resonances that swell and fade, as voices do.
fn sounds(seed: u64, rows: usize) -> Array2<f64> {
    let (mut draw, mut sounds) = (Draw::new(seed), Array2::zeros((rows, 2)));
    for (mut sound, pitch) in sounds.columns_mut().into_iter().zip([1.85, 1.6]) {
        let levels = Array1::from_shape_simple_fn(rows / 800 + 1, || 0.1 + draw.normal().abs());
        for row in 2..rows {
            let ringing = pitch * sound[row - 1] - 0.92 * sound[row - 2];
            sound[row] = ringing + levels[row / 800] * draw.normal();
        }
    }
    standardised(&sounds)
}

#[test]
fn saturated_sounds_come_apart_even_after_a_near_silence() {
    for (seed, silence) in [(0, 0), (1, 300)] {
        let mut sources = sounds(seed, 12_000) + array![0.0, 4.0];
        sources.slice_mut(s![..silence, ..]).mapv_inplace(|value| value * 1e-5);
        let recording = sensed(&(sources.dot(&array![[1.0, 0.5], [0.2, 0.4]]) - array![2.0, 0.0]));
        let (fit, found) = separate(&recording);
        let worst = worst_error(&sources.slice(s![300.., ..]), &found.slice(s![300.., ..]));
        assert!(fit.unmixing.is_distorted() && worst < 0.01, "{seed}: {worst}");
    }
}

#[test]
fn clipping_and_sources_of_two_levels_leave_the_linear_result() {
    for seed in 0..3 {
        let mut draw = Draw::new(seed);
        let mixed = standardised(&draw.mixture(&VARIED[..3], 3000).recording);
        let [some, most] = [1.8, 0.9].map(|rail| mixed.clamp(-rail, rail));
        let binary = draw.mixture(&vec![Law::Binary(0.0); 2 + seed as usize], 3000).recording;
        for recording in [some, most, binary] {
            let (fit, found) = separate(&recording);
            let linear = all(Ica::new().fit(&recording).unwrap().unmixing.sources(&recording));
            assert!(!fit.unmixing.is_distorted() && worst_error(&linear, &found) < 0.01, "{seed}");
        }
    }
}

#[test]
fn a_room_bends_no_curve_and_is_named() {
    let sounds = sounds(2, 12_000);
    let recording = &sounds.slice(s![5.., ..]) + 0.7 * &sounds.slice(s![..-5, ..;-1]);
    let (fit, _) = separate(&recording);
    assert!(!fit.unmixing.is_distorted() && fit.notices.contains(&Notice::Delayed));
}

#[test]
fn three_sources_on_four_channels_all_come_back() {
    let mut draw = Draw::new(3);
    let sources = draw.sources(&VARIED[..3], 5000);
    let recording = sensed(&(sources.dot(&draw.mixing(4, 3).t()) / 1.5));
    let (fit, found) = separate(&recording);
    assert!(fit.notices.contains(&Notice::FewerSources { sources: 3, channels: 4 }));
    assert!(found.ncols() == 3 && worst_error(&sources, &found) < 0.01);
}

#[test]
fn two_sources_on_four_straight_channels_come_back() {
    let mut draw = Draw::new(5);
    let sources = draw.sources(&[Law::Uniform; 2], 3000);
    let recording = sources.dot(&draw.mixing(4, 2).t());
    let (fit, found) = separate(&recording);
    assert_eq!(fit.notices, [Notice::LowRank { rank: 2, channels: 4 }]);
    assert!(found.ncols() == 2 && worst_error(&sources, &found) < 0.01);

    let bent = sources.dot(&array![[2.0, 1.0], [-1.0, 2.0]]).powi(3);
    let with_their_sum = bent.dot(&array![[1.0, 0.0, 1.0], [0.0, 1.0, 1.0]]);
    assert!(matches!(PostNonlinearIca::new().fit(&with_their_sum), Err(Error::Redundant(None))));
}

#[test]
fn a_faint_source_is_kept_although_it_depends_on_the_others() {
    let mut draw = Draw::new(4);
    let loudness = draw.sources(&[Law::Gaussian], 5000).exp();
    let sources = draw.sources(&[Law::Uniform; 3], 5000) * loudness;
    let mixed = standardised(&(sources * array![1.0, 1.0, 0.005]).dot(&draw.mixing(3, 3)));
    let (fit, found) = separate(&mixed);
    assert!(!fit.unmixing.is_distorted() && found.ncols() == 3, "{:?}", fit.notices);
}

#[test]
fn a_model_applies_to_new_samples_and_inverts_far_beyond_its_range() {
    let Mixture { sources, recording, .. } = distorted(6, &[Law::Uniform; 3], 8000);
    let model = PostNonlinearIca::new().fit(&recording.slice(s![..4000, ..])).unwrap().unmixing;
    let found = all(model.sources(&recording.slice(s![4000.., ..])));
    assert!(worst_error(&sources.slice(s![4000.., ..]), &found) < 0.01);
    let wide = recording * 10.0;
    assert!(largest_difference(&all(model.remixed(&all(model.sources(&wide)))), &wide) < 1e-8);
}

#[test]
fn cleaning_gives_what_the_sensors_would_have_recorded() {
    let Mixture { mut sources, mixing, recording } = distorted(7, &[Law::Uniform; 3], 5000);
    let ((fit, found), threads) = (separate(&recording), Threads::default());
    let first = (0..3).find(|&k| found.column(k).dot(&sources.column(0)).abs() > 4500.0).unwrap();
    sources.column_mut(0).fill(0.0);
    let truth = sensed(&sources.dot(&mixing.t()));
    let cleaned = all(fit.unmixing.cleaned(&recording, &[first], &threads));
    assert!((&cleaned - &truth).pow2().sum() < 0.005 * truth.pow2().sum());
    assert_eq!(all(fit.unmixing.cleaned(&recording, &[], &threads)), recording);
}

#[test]
fn threads_change_nothing_and_units_next_to_nothing() {
    let recording = distorted(8, &VARIED[..3], 40_000).recording;
    let (fit, found) = separate(&recording);
    let alone = PostNonlinearIca::new().threads(NonZeroUsize::new(1)).fit(&recording).unwrap();
    assert_eq!(fit.unmixing, alone.unmixing);
    let (_, in_other_units) = separate(&((recording + 1000.0) * array![1e-200, 1.0, 1e200]));
    assert!(worst_error(&found, &in_other_units) < 1e-3);
}

#[test]
fn rounding_and_a_glitch_do_little_harm() {
    let Mixture { sources, recording, .. } = distorted(9, &[Law::Uniform; 2], 5000);
    let mut recording = (recording * 100.0).round();
    recording[(4999, 0)] = 1e9;
    let (_, found) = separate(&recording);
    assert!(worst_error(&sources.slice(s![..4999, ..]), &found.slice(s![..4999, ..])) < 0.01);
}

#[test]
fn data_that_fits_no_such_model_gives_finite_sources_or_a_reason() {
    let mut draw = Draw::new(10);
    let one_source = sensed(&draw.sources(&[Law::Uniform], 1000).select(Axis(1), &[0, 0, 0]));
    let two_levels = draw.sources(&[Law::Binary(0.0); 2], 1000);
    let [gaussian, cauchy] =
        [Law::Gaussian, Law::Cauchy].map(|law| draw.mixture(&[law; 3], 1000).recording);
    for recording in [one_source, two_levels, gaussian, cauchy] {
        match PostNonlinearIca::new().fit(&recording) {
            Ok(fit) => assert!(all(fit.unmixing.sources(&recording)).sum().is_finite()),
            Err(error) => assert!(matches!(error, Error::Redundant(_)), "{error}"),
        }
    }
}

#[test]
fn what_cannot_be_separated_is_refused() {
    let (mut recording, ica) =
        (distorted(11, &VARIED[..2], 500).recording, PostNonlinearIca::new());
    let refusal = |samples: &dyn Samples| ica.fit(samples).unwrap_err();
    assert!(matches!(refusal(&Array2::<f64>::ones((900, 17))), Error::Channels { most: 16, .. }));
    assert!(matches!(refusal(&recording.slice(s![..99, ..])), Error::TooShort { rows: 99, .. }));
    let repeated = refusal(&recording.select(Axis(1), &[0, 1, 0])).to_string();
    assert!(repeated.starts_with("channel 2 is a duplicate of channel 0"), "{repeated}");
    let cancelled = ica.fit_with_progress(&recording, &mut |progress| match progress.stage {
        Stage::Escaping => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(matches!(cancelled, Err(Error::Cancelled)));
    recording[(123, 1)] = f64::NAN;
    assert!(matches!(refusal(&recording), Error::NotFinite { row: 123, channel: 1, .. }));
    assert!(ica.leave_out(vec![0..9, 120..130]).fit(&recording).is_ok());

    let curves: [(&[f64], &[f64]); 4] = [
        (&[0.0], &[1.0]),
        (&[0.0, 0.0], &[1.0, 1.0]),
        (&[0.0, 1.0], &[1.0, 0.0]),
        (&[0.0, f64::INFINITY], &[1.0, 1.0]),
    ];
    for (knots, slopes) in curves {
        let [knots, slopes] = [knots, slopes].map(|values| Array1::from(values.to_vec()));
        assert!(matches!(Curve::from_parts(knots, slopes, 0.0), Err(Error::NotACurve)));
    }
}
