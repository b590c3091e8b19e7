//! What the report on a separation holds. The Python tests use it in a browser.

use std::ops::Range;

use ndarray::{Array2, array, s};
use unmix::{HighPass, Ica, Method, Mixture, Threads};
use unmix_report::{Removal, Separation, Subject};

fn mixed(rows: usize, channels: usize) -> Array2<f64> {
    let law = Mixture::new(&[0.8, 0.2], &[0.0, 0.0], &[0.4, 2.0]).unwrap();
    let sources = law.sample(rows * channels, 0).into_shape_with_order((rows, channels)).unwrap();
    sources.dot(&(Array2::<f64>::eye(channels) + 0.3))
}

fn report(ica: &Ica, recording: &Array2<f64>, adjust: impl Fn(&mut Separation<'_>)) -> String {
    let fit = ica.fit(recording).unwrap();
    let mut separation = Separation {
        subject: Subject {
            title: "test",
            recording,
            fitted_rows: &fit.fitted_rows,
            channels: &Vec::from_iter((0..recording.ncols()).map(|channel| channel.to_string())),
            rate: Some(250.0),
            audio: false,
            variance_explained: fit.variance_explained.view(),
            notes: &[],
            removal: Removal::Python,
        },
        method: fit.method,
        unmixing: &fit.unmixing,
        trust: &ica.trust(&fit.unmixing, recording).unwrap(),
        rank: fit.rank,
        converged: fit.converged,
        iterations: fit.iterations,
    };
    adjust(&mut separation);
    let html = separation.report(&Threads::default()).unwrap();
    let text =
        html.split("base64,").map(|part| part.split_once('"').unwrap().1).collect::<String>();
    assert!(!text.contains("NaN") && !text.contains("inf "));
    html
}

#[test]
fn rows_that_were_left_out_may_hold_anything() {
    let (mut recording, holes): (_, [Range<usize>; 2]) = (mixed(6000, 3), [0..100, 2000..2500]);
    let ica = Ica::new().high_pass(HighPass::new(1.0, 250.0).unwrap()).leave_out(holes.to_vec());
    let before = report(&ica, &recording, |_| ());
    holes.into_iter().for_each(|hole| recording.slice_mut(s![hole, ..]).fill(f64::NAN));
    assert!(report(&ica, &recording, |_| ()) == before);
    assert!(before.contains("600 were left out") && before.contains("High-pass at 1 Hz"));
}

#[test]
fn the_smallest_recordings_have_a_report() {
    for (rows, channels) in [(3, 1), (5, 2), (20, 2), (100, 1), (700, 3)] {
        for rate in [None, Some(1e-3), Some(48_000.0), Some(1e9)] {
            let html = report(&Ica::new(), &mixed(rows, channels), |it| {
                (it.subject.rate, it.subject.audio) = (rate, true)
            });
            assert_eq!(html.matches("<article").count(), channels);
        }
    }
}

#[test]
fn sixty_four_sounds_fit_in_five_megabytes() {
    let ica = Ica::new().max_iterations(0);
    let html = report(&ica, &mixed(40_000, 64), |it| {
        (it.subject.rate, it.subject.audio) = (Some(11_025.0), true)
    });
    assert_eq!(html.matches("<audio").count(), 64);
    assert!(html.len() < 5_000_000, "{} bytes", html.len());
    assert!(html.contains("Not converged"));
}

#[test]
fn a_spurious_minimum_is_marked_where_there_is_one() {
    let law = Mixture::new(&[0.5, 0.5], &[-0.995, 0.995], &[0.1, 0.1]).unwrap();
    let sources = law.sample(8000, 0).into_shape_with_order((4000, 2)).unwrap();
    let html = report(&Ica::new(), &sources.dot(&array![[1.0, 0.6], [0.4, 1.0]]), |_| ());
    let angles = html.split_once("Spurious at ").unwrap().1.split_once("°.").unwrap().0;
    let angles: Vec<f64> =
        angles.replace('−', "-").split("°, ").map(|it| it.parse().unwrap()).collect();
    assert!(angles.len() == 2 && (angles[0] + 45.0).abs() < 2.0 && (angles[1] - 45.0).abs() < 2.0);
    assert!(report(&Ica::new(), &mixed(4000, 2), |_| ()).contains("No spurious minimum"));
}

#[test]
fn the_temporal_method_says_which_model_each_source_took() {
    let mut recording = mixed(8000, 2);
    let mut last = 0.0;
    recording.column_mut(0).mapv_inplace(|value| {
        last = 0.95 * last + value;
        last
    });
    recording.column_mut(1).assign(&mixed(16_000, 1).slice(s![..8000, 0]));
    let html = report(&Ica::new().method(Method::Temporal), &recording, |_| ());
    assert!(html.contains("<dd>spectrogram</dd>") && html.contains("<dd>density</dd>"));
    assert!(!report(&Ica::new(), &recording, |_| ()).contains("Described by"));
}
