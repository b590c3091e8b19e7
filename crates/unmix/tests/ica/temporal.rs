//! What the order of the samples adds.

use ndarray::{Array2, Axis, s};
use unmix::{Fit, HighPass, Ica, Method, Samples, Verdict, WithBreaks};

use crate::mixtures::{Draw, Law, VARIED, resonant_mixture};

fn fit(samples: &dyn Samples) -> Fit {
    Ica::new().method(Method::Temporal).fit(samples).unwrap()
}

#[test]
fn gaussian_sources_are_told_apart_by_their_spectra() {
    let mixture = resonant_mixture(1, 5, &[], 8000);
    let fit = fit(&mixture.recording);
    assert!(fit.notices.is_empty(), "{:?}", fit.notices);
    assert!(mixture.worst_leak(&fit) < 0.002);
}

#[test]
fn white_gaussian_sources_are_told_apart_by_their_loudness() {
    let mut draw = Draw::new(2);
    let loudness = |(row, source): (usize, usize)| {
        (3.0 * (row as f64 / (200.0 + 77.0 * source as f64)).sin()).exp()
    };
    let sources =
        draw.sources(&[Law::Gaussian; 3], 20_000) * Array2::from_shape_fn((20_000, 3), loudness);
    let mixture = draw.mix(&sources);
    let by_density = Ica::new().fit(&mixture.recording).unwrap();
    assert!(mixture.worst_leak(&fit(&mixture.recording)) < mixture.worst_leak(&by_density) / 2.0);
}

#[test]
fn data_with_no_time_structure_loses_nothing() {
    let recording = Draw::new(3).mixture(&VARIED, 8000).recording;
    assert_eq!(fit(&recording).unmixing, Ica::new().fit(&recording).unwrap().unmixing);
}

#[test]
fn each_source_takes_the_model_that_fits_it() {
    let (mixture, ica) =
        (resonant_mixture(4, 3, &VARIED, 8000), Ica::new().method(Method::Temporal));
    let fit = ica.fit(&mixture.recording).unwrap();
    assert!(mixture.worst_leak(&fit) < 0.005);
    let transfer = fit.unmixing.components().dot(&mixture.mixing);
    for (component, judgement) in
        ica.trust(&fit.unmixing, &mixture.recording).unwrap().components.iter().enumerate()
    {
        assert_eq!(
            judgement.described_by_spectrogram,
            transfer.slice(s![component, ..3]).pow2().sum() > 0.5
        );
        assert_eq!(judgement.verdict, unmix::Verdict::Reliable);
    }
}

#[test]
fn mains_hum_does_not_steer_the_fit() {
    let mixture = resonant_mixture(5, 4, &[], 16_000);
    let hum = Array2::from_shape_fn((16_000, 4), |(row, channel)| {
        2.0 * (1.1 * row as f64 + channel as f64).sin()
    });
    assert!(mixture.worst_leak(&fit(&(&mixture.recording + &hum))) < 0.002);
}

#[test]
fn the_noise_in_an_emptied_band_does_not_steer_the_fit() {
    let mut draw = Draw::new(6);
    let mut sources = resonant_mixture(6, 3, &[], 16_000).sources;
    for _ in 0..12 {
        let next = &sources.slice(s![1.., ..]) + &sources.slice(s![..-1, ..]);
        sources = next / 2.0;
    }
    let mixture = draw.mix(&sources);
    let noisy = mixture.recording.mapv(|value| value + 0.003 * draw.normal());
    assert!(mixture.worst_leak(&fit(&noisy)) < 0.005);
}

#[test]
fn no_frame_spans_two_epochs() {
    // Within an epoch an offset is one bin. Across a seam it would be a click in every bin.
    let (mixture, mut draw) = (resonant_mixture(7, 4, &[], 20_000), Draw::new(8));
    let mut samples = mixture.recording.clone();
    for mut epoch in samples.axis_chunks_iter_mut(Axis(0), 250) {
        epoch += &ndarray::Array1::from_shape_simple_fn(4, || draw.normal());
    }
    let in_epochs =
        fit(&WithBreaks { samples: samples.view(), breaks: (250..20_000).step_by(250).collect() });
    assert!(mixture.worst_leak(&in_epochs) < 0.005);
}

#[test]
fn digital_silence_is_harmless() {
    let mut sources = resonant_mixture(9, 3, &[], 20_000).sources;
    sources.slice_mut(s![2000..9000, 0]).fill(0.0);
    sources.slice_mut(s![7000..12_000, ..]).fill(0.0);
    let mixture = Draw::new(9).mix(&sources);
    assert!(mixture.worst_leak(&fit(&mixture.recording)) < 0.002);
}

#[test]
fn a_few_cycles_of_periodic_signals_are_separated() {
    let sources = Array2::from_shape_fn((2000, 3), |(row, source)| {
        let time = row as f64 / 250.0;
        [(2.0 * time).sin(), (3.0 * time).sin().signum(), time.fract()][source]
    });
    for seed in 0..5 {
        let mixture = Draw::new(seed).mix(&sources);
        assert!(mixture.worst_leak(&fit(&mixture.recording)) < 0.02, "seed {seed}");
    }
}

#[test]
fn a_filter_that_colours_all_sources_alike_leaves_them_to_their_densities() {
    let mut draw = Draw::new(4);
    let sources = draw.sources(&[Law::Laplace; 4], 30_000);
    let mixture = draw.mix(&sources);
    let ica = Ica::new().method(Method::Temporal).high_pass(HighPass::new(1.0, 100.0).unwrap());
    let fit = ica.fit(&mixture.recording).unwrap();
    let transfer = fit.unmixing.components().dot(&mixture.mixing).pow2();
    assert!(transfer.rows().into_iter().all(|row| row.iter().any(|&it| it > 0.99 * row.sum())));
    let trust = ica.trust(&fit.unmixing, &mixture.recording).unwrap();
    assert!(trust.components.iter().all(|it| it.verdict == Verdict::Reliable));
}
