//! Summaries for the eye, against closed forms and brute force.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use unmix::{Excerpt, OnlyRows, Portrait, Samples, Scalp, Threads};

fn noise(rows: usize, signals: usize) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    Array2::from_shape_simple_fn((rows, signals), || rng.sample(StandardNormal))
}

fn portrait(signals: &Array2<f64>) -> Portrait {
    Portrait::new(signals, 2500, 256, &Threads::default()).unwrap()
}

/// Ten seconds at 250 Hz.
fn excerpt(signal: impl Fn(f64) -> f64) -> Excerpt {
    let values = Array2::from_shape_fn((2500, 1), |(row, _)| signal(row as f64 / 250.0));
    portrait(&values).excerpts.remove(0)
}

fn scalp(names: &str) -> Option<Scalp> {
    Scalp::of_channels(&names.split(',').map(String::from).collect::<Vec<_>>())
}

#[test]
fn spectra_and_histograms_are_densities() {
    let mut signals = 2.0 * noise(60_000, 2);
    signals
        .column_mut(1)
        .assign(&(0..60_000).map(|row| (TAU * f64::from(row) / 8.0).sin()).collect::<Array1<_>>());
    let portrait = portrait(&signals);
    // A variance of 4, spread over half a cycle a sample.
    assert!((portrait.spectra.slice(s![0, 2..127]).mean().unwrap() / 8.0 - 1.0).abs() < 0.03);
    assert!((portrait.spectra.slice(s![1, 30..35]).sum() / 256.0 - 0.5).abs() < 0.01);

    let (range, density) = portrait.histogram(0, 40);
    for (bin, found) in density.iter().enumerate() {
        let value = range.start + (range.end - range.start) * (bin as f64 + 0.5) / 40.0;
        assert!((found - (-value * value / 8.0).exp() / (4.0 * TAU).sqrt()).abs() < 0.015);
    }
}

#[test]
fn any_rows_give_their_own_extremes_and_excerpts() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..40 {
        let rows = rng.random_range(8..40_000);
        let start = rng.random_range(1..rows - 3);
        let hole = start..rng.random_range(start..rows - 1);
        let mut signals = noise(rows, 3);
        signals.slice_mut(s![hole.clone(), ..]).fill(f64::NAN);
        let kept = [0..hole.start, hole.end..rows];
        let found = Portrait::of_rows(&signals, &kept, 700, 256, &Threads::default()).unwrap();

        let mut highest = Array2::from_elem(found.highest.dim(), f32::NAN);
        for ((row, signal), &value) in signals.indexed_iter() {
            let high = &mut highest[(row * found.highest.nrows() / rows, signal)];
            *high = high.max(value as f32);
        }
        assert!(
            highest.iter().zip(&found.highest).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
        );
        assert!(found.spectra.iter().all(|power| power.is_finite()));
        assert!(found.sample.iter().all(|value| value.is_finite()));
        for (signal, Excerpt { first, values, .. }) in found.excerpts.iter().enumerate() {
            let truth =
                signals.slice(s![*first..first + values.len(), signal]).mapv(|it| it as f32);
            assert!(!values.is_empty() && truth.to_vec() == *values);
        }
        let blanked = OnlyRows::new(&signals, &kept).to_array(&Threads::default()).unwrap();
        assert_eq!(blanked, signals.mapv(|value| if value.is_nan() { 0.0 } else { value }));
    }
}

#[test]
fn an_excerpt_holds_the_only_event() {
    let mut signals = noise(30_000, 2);
    (signals[(21_234, 0)], signals[(29_990, 1)]) = (80.0, 80.0);
    assert!(portrait(&signals).excerpts.iter().all(|excerpt| excerpt.values.contains(&80.0)));
}

#[test]
fn decimation_keeps_low_tones_and_drops_those_that_would_alias() {
    let peak = |hertz: f64| {
        let values = excerpt(|time| (TAU * hertz * time).sin()).decimated(5);
        values[50..450].iter().fold(0.0, |peak, value| value.abs().max(peak))
    };
    assert!((peak(11.0) - 1.0).abs() < 0.01 && peak(31.0) < 0.01);
}

#[test]
fn pulses_have_a_pace_and_waves_have_none() {
    for pace in [45.0, 72.0, 134.0, 200.0] {
        let beats = excerpt(|time| (-((time % (60.0 / pace) - 0.1) / 0.015).powi(2)).exp());
        assert!((beats.pulse(250.0).unwrap() / pace - 1.0).abs() < 0.02, "{pace}");
    }
    let two_spikes = excerpt(|time| f64::from(time == 8.0 || time == 8.8));
    assert_eq!(two_spikes.pulse(250.0), None);
    for hertz in [0.3, 0.5, 1.0, 1.5, 3.0, 10.0, 50.0] {
        assert_eq!(excerpt(|time| (TAU * hertz * time).sin()).pulse(250.0), None, "{hertz}");
    }
    assert!(portrait(&noise(2500, 50)).excerpts.iter().all(|it| it.pulse(250.0).is_none()));
}

#[test]
fn electrodes_lie_where_the_system_puts_them() {
    let places = scalp("Cz,Fz,T7,C4,Oz,T10,Fp1,P8,F3").unwrap().places;
    let ring = |degrees: f64| [0.8 * degrees.to_radians().sin(), 0.8 * degrees.to_radians().cos()];
    let expected = [
        [0.0, 0.0],
        [0.0, 0.4],
        ring(-90.0),
        [0.4, 0.0],
        ring(180.0),
        [1.0, 0.0],
        ring(-18.0),
        ring(126.0),
    ];
    for (found, expected) in places.iter().zip(expected) {
        assert!((found[0] - expected[0]).hypot(found[1] - expected[1]) < 1e-7, "{expected:?}");
    }
    // F3 is as far from Fz as from F7.
    let arc = |a: [f64; 2], b: [f64; 2]| {
        let [p, q] = [a, b].map(|[x, y]| (x.hypot(y) * TAU / 4.0, x.atan2(y)));
        p.0.cos() * q.0.cos() + p.0.sin() * q.0.sin() * (p.1 - q.1).cos()
    };
    assert!((arc(places[8], places[1]) - arc(places[8], ring(-54.0))).abs() < 1e-9);
}

#[test]
fn names_are_read_as_people_write_them() {
    let plain = scalp("Fp1,FC5,T7,O2").unwrap().places;
    for names in [
        "EEG FP1-REF,EEG FC5-REF,EEG T3-REF,EEG O2-REF",
        "Fp1.,Fc5.,T7..,O2..",
        "fp1-A2,eeg_fc5:M2, t3 ,O2-A1",
    ] {
        assert_eq!(scalp(names).unwrap().places, plain, "{names}");
    }
    for names in [
        "Fp1-F7,F7-T7,T7-P7,P7-O1",
        "C1,C2,C3,C4",
        "P1,P2,P3,P4",
        "Fz,Cz,Pz,Oz",
        "Fz,C3,C4",
        "0,1,é,",
    ] {
        assert!(scalp(names).is_none(), "{names}");
    }
}

#[test]
fn a_map_passes_through_its_weights() {
    let scalp = scalp("Fp1,ECG,Fp2,C3,Cz,C4,O1").unwrap();
    let weights = noise(7, 2);
    let error =
        scalp.interpolate(&weights, &scalp.places) - weights.select(Axis(0), &scalp.channels);
    assert!(error.iter().all(|error| error.abs() < 1e-3));
}
