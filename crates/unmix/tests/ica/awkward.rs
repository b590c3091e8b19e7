//! Ordinary data that trips other tools.

use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use unmix::{Error, Fit, HighPass, Ica, Method, Notice, Samples, Threads, WithBreaks};

use crate::mixtures::{Draw, Law, Mixture, VARIED, assert_recovers, largest, largest_difference};

const ROWS: usize = 4000;

fn mixture() -> Mixture {
    Draw::new(1).mixture(&VARIED, ROWS)
}

/// These sources have no time structure, so the temporal method must find just the same.
fn fit(samples: &dyn Samples) -> Fit {
    let [by_density, temporal] = [Method::Density, Method::Temporal]
        .map(|method| Ica::new().method(method).fit(samples).unwrap());
    assert_eq!(temporal.notices, by_density.notices);
    let transfer = temporal.unmixing.components().dot(&by_density.unmixing.mixing());
    assert!(transfer.diag().iter().all(|gain| (gain - 1.0).abs() < 0.01), "{transfer:.3}");
    // Whatever can be fitted can be judged.
    Ica::new().trust(&by_density.unmixing, samples).unwrap();
    by_density
}

#[track_caller]
fn assert_separates(recording: &Array2<f64>) -> Fit {
    let fit = fit(recording);
    assert_recovers(&mixture().sources, &fit, recording);
    fit
}

fn average_referenced() -> Array2<f64> {
    let channels = mixture().sources.dot(&Draw::new(2).mixing(5, 4).t());
    &channels - channels.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1))
}

#[test]
fn an_average_reference_costs_one_rank_however_it_was_rounded() {
    let exact = average_referenced();
    let single = exact.mapv(|value| f64::from((50.0 * value + 1000.0) as f32));
    let integers = (200.0 * &exact).round();
    let volts = &integers * 0.195e-6 + 3e-5;
    for recording in [exact, single, integers, volts] {
        assert_eq!(
            assert_separates(&recording).notices,
            [Notice::LowRank { rank: 4, channels: 5 }]
        );
    }
}

#[test]
fn the_rounding_is_remembered_through_the_filter() {
    let recording = (200.0 * average_referenced()).mapv(|value| value.round() as i16);
    assert_eq!(
        Ica::new().high_pass(HighPass::new(1.0, 250.0).unwrap()).fit(&recording).unwrap().rank,
        Some(4)
    );
}

#[test]
fn an_interpolated_channel_adds_no_component() {
    let recording = mixture().recording;
    let interpolated =
        recording.slice(s![.., ..3]).mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
    assert_separates(
        &concatenate![Axis(1), recording, interpolated].mapv(|value| f64::from(value as f32)),
    );
}

#[test]
fn flat_and_duplicate_channels_are_named() {
    let recording = mixture().recording;
    let copy = &recording.slice(s![.., 1..2]) * -3.0 + 7.0;
    let fit = assert_separates(&concatenate![
        Axis(1),
        Array2::from_elem((ROWS, 1), 3.3),
        recording,
        copy
    ]);
    assert_eq!(
        fit.notices[..2],
        [
            Notice::FlatChannels { channels: vec![0] },
            Notice::DuplicateChannel { channel: 5, original: 2 }
        ]
    );
    assert_eq!(
        fit.notices[1].describe(&["a", "b", "Fz", "d", "e", "Cz"].map(String::from)),
        r#"channel "Cz" is a duplicate of channel "Fz""#
    );
}

#[test]
fn units_and_offsets_do_not_matter() {
    let recording = mixture().recording;
    for gain in [1e-13, 1e-200, 1e200] {
        let components = &fit(&(&recording * gain)).unmixing.components() * gain;
        assert!(
            largest_difference(&components, &fit(&recording).unmixing.components()) < 1e-3,
            "{gain}"
        );
    }
    assert_separates(&(&recording * &array![1e-6, 1e-6, 1e-13, 1e-13]));
    assert_separates(&(recording + 1e7));
}

#[test]
fn widely_spread_eigenvalues_keep_their_rank() {
    let mut draw = Draw::new(3);
    let sources = draw.sources(&[Law::Exponential; 200], 20_000);
    let recording =
        (sources * Array1::logspace(10.0, 0.0, -5.5, 200)).dot(&draw.mixing(200, 200).t());
    let fit = Ica::new().max_iterations(3).fit(&recording).unwrap();
    let variances = fit
        .unmixing
        .sources(&recording)
        .unwrap()
        .to_array(&Threads::default())
        .unwrap()
        .var_axis(Axis(0), 0.0);
    assert_eq!(fit.rank, Some(200));
    assert!(largest((variances - 1.0).abs()) < 0.01);
}

#[test]
fn cauchy_sources_in_float32_are_separated() {
    for seed in 0..10 {
        let mixture = Draw::new(seed).mixture(&[Law::Cauchy; 5], 10_000);
        assert!(
            mixture.worst_leak(&fit(&mixture.recording.mapv(|value| value as f32))) < 1e-3,
            "seed {seed}"
        );
    }
}

#[test]
fn no_component_locks_on_to_ties() {
    let Mixture { sources, recording, .. } = mixture();
    let coarse = fit(&(4.0 * &recording).mapv(|value| value.round() as i8));
    assert_recovers(&sources, &coarse, &recording);
    assert_recovers(&sources, &fit(&recording.clamp(-3.0, 3.0)), &recording);
}

#[test]
fn clipping_and_dropouts_are_left_out_and_named() {
    let Mixture { sources, recording, .. } = mixture();
    let (mut clipped, mut dropped) = (recording.clone(), recording.clone());
    clipped.slice_mut(s![.., ..2]).mapv_inplace(|value| value.clamp(-2.2, 2.2));
    dropped.slice_mut(s![..500, 3]).fill(0.0);
    let [clipped, dropped] = [clipped, dropped].map(|faulty| fit(&faulty));
    assert_recovers(&sources, &clipped, &recording);
    assert_recovers(&sources, &dropped, &recording);
    assert!(
        matches!(&clipped.notices[..], [Notice::StuckChannels { channels, .. }] if channels == &[0, 1])
    );
    assert_eq!(dropped.notices, [Notice::StuckChannels { channels: vec![3], rows: 500 }]);
}

#[test]
fn padding_and_silence_are_left_out() {
    let recording = mixture().recording + 500.0;
    let padded = concatenate![Axis(0), recording, Array2::zeros((3000, 4))];
    assert_eq!(assert_separates(&padded).notices, [Notice::FrozenRows { rows: 3000 }]);
}

#[test]
fn padding_in_a_dimension_of_its_own_counts_towards_the_rank() {
    let padded = concatenate![Axis(0), average_referenced() + 5.0, Array2::zeros((100, 5))];
    let spare =
        concatenate![Axis(1), padded, padded.slice(s![.., ..1]), Array2::ones((ROWS + 100, 1))];
    let fit = Ica::new().fit(&spare).unwrap();
    assert_eq!(fit.rank, Some(5));
    let trust = Ica::new().trust(&fit.unmixing, &spare).unwrap();
    assert_eq!(trust.components.len(), 5);

    let mut go_on = |_| std::ops::ControlFlow::Continue(());
    let at_once = Ica::new().fit_and_judge(&spare, &mut go_on).unwrap().1;
    assert_eq!((at_once.rows, at_once.dependence), (trust.rows, trust.dependence));
}

#[test]
fn glitches_capture_no_component() {
    let Mixture { sources, recording, .. } = mixture();
    let mut glitched = recording.clone();
    let glitches = [
        (5, 0, 1e3),
        (900, 1, -1e9),
        (901, 1, 2e3),
        (2000, 1, 1e3),
        (3000, 2, 1e5),
        (3999, 3, 500.0),
    ];
    glitches.iter().for_each(|&(row, channel, size)| glitched[(row, channel)] += size);
    let fit = fit(&glitched);
    assert_recovers(&sources, &fit, &recording);
    assert_eq!(fit.notices, [Notice::Glitches { rows: glitches.map(|glitch| glitch.0).to_vec() }]);
}

#[test]
fn a_source_of_rare_spikes_is_found() {
    for (height, share) in [(30.0, 0.01), (1e3, 0.002), (1e12, 0.002)] {
        let mixture =
            Draw::new(4).mixture(&[Law::Spikes(height, share), Law::Laplace, Law::Uniform], ROWS);
        assert_recovers(&mixture.sources, &fit(&mixture.recording), &mixture.recording);
    }
}

#[test]
fn gaussian_sources_are_never_passed_in_silence() {
    for (count, rows) in [(2, 300), (3, 50_000), (12, 5000)] {
        let recording = Draw::new(5).mixture(&vec![Law::Gaussian; count], rows).recording;
        assert!(fit(&recording).notices.contains(&Notice::Gaussian), "{count} x {rows}");
    }
}

#[test]
fn too_many_components_is_an_error_that_gives_the_possible_number() {
    let fit = |count, samples: &dyn Samples| Ica::new().components(count).fit(samples).unwrap_err();
    assert!(matches!(fit(5, &average_referenced()), Error::Components { asked: 5, possible: 4 }));
    assert!(matches!(fit(9, &average_referenced()), Error::Components { asked: 9, possible: 4 }));
    assert!(matches!(
        fit(4, &mixture().recording.slice(s![..3, ..])),
        Error::Components { asked: 4, possible: 2 }
    ));
}

#[test]
fn swapped_axes_are_refused() {
    assert!(matches!(
        Ica::new().fit(&mixture().recording.t()),
        Err(Error::Swapped { rows: 4, channels: ROWS })
    ));
}

#[test]
fn a_few_components_come_from_more_channels_than_samples() {
    let mut draw = Draw::new(6);
    let sources = draw.sources(&VARIED, 1000);
    let noise = Array2::from_shape_simple_fn((1000, 2500), || draw.normal());
    let recording = sources.dot(&draw.mixing(2500, 4).t()) * 50.0 + noise;
    let fit = Ica::new().components(4).fit(&recording).unwrap();
    assert_recovers(&sources, &fit, &recording);
    assert_eq!(
        (fit.rank, fit.notices),
        (None, vec![Notice::MaybeSwapped { rows: 1000, channels: 2500 }])
    );
}

#[test]
fn with_a_high_pass_offsets_reach_neither_sources_nor_cleaning() {
    let Mixture { sources, recording, .. } = mixture();
    let drift = Array2::from_shape_fn((ROWS, 4), |(row, channel)| {
        2e4 * channel as f64 + row as f64 / 400.0
    });
    let (drifting, threads) = (&recording + &drift, Threads::default());
    let fit = Ica::new().high_pass(HighPass::new(1.0, 250.0).unwrap()).fit(&drifting).unwrap();
    assert_recovers(&sources, &fit, &recording);
    let found = fit.unmixing.sources(&drifting).unwrap().to_array(&threads).unwrap();
    assert!(largest(found.mean_axis(Axis(0)).unwrap().abs()) < 1e-9);
    let cleaned =
        fit.unmixing.cleaned(&drifting, &[0, 2], &threads).unwrap().to_array(&threads).unwrap();
    assert!(largest((cleaned - drifting).mean_axis(Axis(0)).unwrap().abs()) < 1e-9);
}

#[test]
fn bad_stretches_and_gaps_reach_neither_the_fit_nor_the_filter() {
    let Mixture { sources, recording, .. } = mixture();
    let mut samples = recording.clone();
    samples.slice_mut(s![1000..1200, 1]).fill(f64::NAN);
    samples.slice_mut(s![2500.., ..2]).mapv_inplace(|value| value + 1e4);
    let ica = Ica::new()
        .high_pass(HighPass::new(1.0, 250.0).unwrap())
        .leave_out(vec![1000..1200, 3900..9999]);
    let fit = ica.fit(&WithBreaks { samples, breaks: vec![2500] }).unwrap();
    assert_recovers(&sources, &fit, &recording);
    assert_eq!(fit.fitted_rows, [0..1000, 1200..2500, 2500..3900]);
}

#[test]
fn every_epoch_is_used() {
    let Mixture { sources, recording, .. } = mixture();
    let fit =
        fit(&WithBreaks { samples: recording.view(), breaks: (50..ROWS).step_by(50).collect() });
    assert_recovers(&sources, &fit, &recording);
    assert_eq!(fit.fitted_rows.iter().map(|rows| rows.len()).sum::<usize>(), ROWS);
}

#[test]
fn a_value_that_is_not_finite_is_located() {
    for value in [f64::NAN, f64::NEG_INFINITY] {
        let mut recording = mixture().recording;
        recording[(3210, 2)] = value;
        assert!(matches!(
            Ica::new().fit(&recording),
            Err(Error::NotFinite { row: 3210, channel: 2, .. })
        ));
    }
}
