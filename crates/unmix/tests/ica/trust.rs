//! Verdicts on mixtures whose truth is known.

use std::f64::consts::TAU;
use std::num::NonZeroUsize;

use ndarray::{Array2, s};
use rand::RngExt;
use unmix::{Error, Ica, Method, Reason, Trust, Verdict};

use crate::mixtures::{Draw, Law, Mixture, VARIED, resonant_mixture};

fn judge(recording: &Array2<f64>) -> Trust {
    Ica::new().trust(&Ica::new().fit(recording).unwrap().unmixing, recording).unwrap()
}

fn count(trust: &Trust, verdict: Verdict) -> usize {
    trust.components.iter().filter(|component| component.verdict == verdict).count()
}

/// The median of the true leak over the predicted one, where every component must be reliable.
fn true_over_predicted(method: Method, mixture: impl Fn(u64) -> Mixture) -> f64 {
    let (ica, mut ratios) = (Ica::new().method(method), Vec::new());
    for mixture in (0..12).map(mixture) {
        let unmixing = ica.fit(&mixture.recording).unwrap().unmixing;
        let trust = ica.trust(&unmixing, &mixture.recording).unwrap();
        assert_eq!(count(&trust, Verdict::Reliable), trust.components.len());
        assert!(!trust.delayed && trust.groups.is_empty());
        let leaks = mixture.leaks(&unmixing.components());
        ratios.extend(leaks.iter().zip(&trust.components).map(|(leak, judged)| leak / judged.leak));
    }
    ratios.sort_by(f64::total_cmp);
    ratios[ratios.len() / 2]
}

#[test]
fn leaks_are_predicted_within_a_factor_of_two() {
    let by_density = true_over_predicted(Method::Density, |seed| {
        Draw::new(seed).mixture(&VARIED.repeat(2), 4000)
    });
    let temporal =
        true_over_predicted(Method::Temporal, |seed| resonant_mixture(seed, 4, &VARIED, 6000));
    assert!(
        (0.5..2.0).contains(&by_density) && (0.5..2.0).contains(&temporal),
        "{by_density}, {temporal}"
    );
}

#[test]
fn gaussian_sources_are_unreliable_unless_alone() {
    for (seed, gaussians) in (0..20).zip([1, 2, 3, 5].into_iter().cycle()) {
        let laws = [&vec![Law::Gaussian; gaussians][..], &VARIED].concat();
        let trust = judge(&Draw::new(seed).mixture(&laws, 4000).recording);
        let too_gaussian = trust
            .components
            .iter()
            .filter(|component| component.reason == Reason::Gaussian)
            .count();
        assert_eq!(
            (too_gaussian, count(&trust, Verdict::Reliable)),
            if gaussians == 1 { (0, 5) } else { (gaussians, 4) },
            "seed {seed}"
        );
    }
}

#[test]
fn gaussian_sources_with_spectra_point_to_the_temporal_method() {
    let trust = judge(&resonant_mixture(1, 3, &[Law::Uniform], 8000).recording);
    assert_eq!(
        trust
            .components
            .iter()
            .filter(|component| component.reason == Reason::GaussianWithOwnSpectrum)
            .count(),
        3
    );
}

#[test]
fn a_ring_is_one_dependent_group() {
    let mut draw = Draw::new(2);
    let mut sources = draw.sources(&[&VARIED[..], &[Law::Laplace]].concat(), 4000);
    for mut row in sources.rows_mut() {
        let (angle, radius) = (draw.0.random_range(0.0..TAU), 1.0 + 0.15 * draw.normal());
        (row[0], row[1]) = (radius * angle.cos(), radius * angle.sin());
    }
    let trust = judge(&draw.mix(&sources).recording);
    assert_eq!((count(&trust, Verdict::Dependent), count(&trust, Verdict::Reliable)), (2, 3));
    let [group] = &trust.groups[..] else { panic!("{:?}", trust.groups) };
    assert_eq!(trust.components[group[0]].reason, Reason::Tied { other: group[1] });
}

#[test]
fn delays_between_two_microphones_are_named() {
    let sources = Draw::new(3).sources(&[Law::Laplace; 2], 10_005);
    let recording = &sources.slice(s![5.., ..]) + 0.7 * &sources.slice(s![..-5, ..;-1]);
    let trust = judge(&recording);
    assert!(trust.warning().unwrap().contains("convolutive"));
    assert_eq!(count(&trust, Verdict::Unreliable), 2);
}

#[test]
fn too_few_samples_are_never_reliable() {
    assert_eq!(
        count(&judge(&Draw::new(4).mixture(&VARIED.repeat(3), 60).recording), Verdict::Reliable),
        0
    );
    assert_eq!(count(&judge(&Draw::new(4).mixture(&VARIED, 6).recording), Verdict::Reliable), 0);
}

#[test]
fn fewer_components_than_channels_are_judged_alike_on_any_thread_count() {
    let mut draw = Draw::new(5);
    let recording = draw
        .sources(&VARIED, 30_000)
        .dot(&draw.mixing(9, 4).t())
        .mapv(|value| value + 0.01 * draw.normal());
    let unmixing = Ica::new().components(4).fit(&recording).unwrap().unmixing;
    let [one, two] = [1, 2].map(|threads| {
        Ica::new().threads(NonZeroUsize::new(threads)).trust(&unmixing, &recording).unwrap()
    });
    assert_eq!(count(&one, Verdict::Reliable), 4);
    assert!(one.components.iter().zip(&two.components).all(|(one, two)| one.leak == two.leak));
    assert!(matches!(
        Ica::new().trust(&unmixing, &Array2::<f64>::ones((100, 9))),
        Err(Error::NotTheRecording)
    ));
}

#[test]
fn discrete_sources_are_not_taken_for_dependent() {
    let trust = judge(&Draw::new(6).mixture(&[Law::Binary(0.0); 3], 5000).recording);
    assert_eq!(count(&trust, Verdict::Reliable), 3);
}

#[test]
fn fewer_components_than_sources_get_a_warning() {
    let (recording, ica) =
        (Draw::new(7).mixture(&VARIED.repeat(2), 5000).recording, Ica::new().components(3));
    assert!(ica.trust(&ica.fit(&recording).unwrap().unmixing, &recording).unwrap().partial);
    assert!(judge(&recording).warning().is_none());
}
