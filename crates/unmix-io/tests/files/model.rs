use ndarray::{Array1, Array2, array};
use proptest::prelude::*;
use unmix::{HighPass, Threads, Unmixing};
use unmix_io::{Model, Problem};

use crate::edf::Edf;
use crate::{Output, open, seeded};

/// Every later release must open these files as they stand. Never edit them.
const VERSION_1: &str = include_str!("model-version-1.json");
const POST_NONLINEAR_1: &str = include_str!("model-post-nonlinear-1.json");
const CONVOLUTIVE_1: &str = include_str!("model-convolutive-1.json");

fn parse(text: &str) -> unmix_io::Result<Model> {
    Model::from_bytes("model.json", text.as_bytes())
}

fn saved_and_opened(model: &Model) -> Model {
    let output = Output::new("model.json");
    Model::open(model.write(&output.destination).unwrap().commit().unwrap()).unwrap()
}

#[test]
fn a_model_of_version_1_opens_whole() {
    let model = parse(VERSION_1).unwrap();
    let (components, mixing) =
        (array![[1.0 / 3.0, -0.1], [0.0, 0.1]], array![[3.0, 3.0], [0.0, 10.0]]);
    let (mean, filter) = (array![0.1 + 0.2, -1e-300], HighPass::new(1.0, 250.0).ok());
    assert_eq!(
        model.unmixing,
        Unmixing::from_parts(components, mixing, mean, filter).unwrap().into()
    );
    assert_eq!(model.names().unwrap(), ["Cz", "Fz"]);
    assert_eq!((model.volts(), model.rate), (vec![Some(1e-3), Some(1e-6)], Some(250.0)));
    let fit = model.fit.clone().unwrap();
    assert_eq!((fit.converged, fit.iterations, fit.rank), (true, 17, Some(2)));
    assert_eq!(fit.variance_explained, [0.75, 0.25]);
    assert_eq!(saved_and_opened(&model), model);
    assert_eq!(parse(&VERSION_1.replace("\"fit\"", "\"later\": [1], \"fit\"")).unwrap(), model);
}

#[test]
fn newer_and_damaged_models_are_told_apart() {
    let problem = |old, new| parse(&VERSION_1.replace(old, new)).unwrap_err().problem;
    for (old, new) in [("\"version\": 1", "\"version\": 2"), ("\"ica\"", "\"other\"")] {
        assert!(matches!(problem(old, new), Problem::NewerModel(_)), "{new}");
    }
    let damage = [
        ("unmix-model", "other"),
        ("high_pass", "highpass"),
        ("\"Fz\"", "\"Cz\""),
        ("[3.0, 3.0]", "[3.0]"),
        ("[3.0, 3.0]", "[3.0, 3.1]"),
        (", -1e-300", ""),
        ("10.0]]\n}", "10"),
    ];
    for (old, new) in damage {
        assert!(matches!(problem(old, new), Problem::DamagedModel(_)), "{old}");
    }
}

#[test]
fn a_model_follows_the_names_units_and_rate_of_a_recording() {
    let (model, recording) = (parse(VERSION_1).unwrap(), open("a.edf", Edf::with_gap().bytes()));
    let matched = model.matched(&recording).unwrap();
    assert_eq!(matched.signals.indices(), [2, 0]);
    let linear = matched.unmixing.as_linear().unwrap();
    assert_eq!(linear.high_pass(), HighPass::new(1.0, 10.0).ok());
    assert!((linear.components()[(0, 0)] - 1e-3 / 3.0).abs() < 1e-18);
    assert!((linear.mixing()[(0, 1)] - 3e3).abs() < 1e-9);

    let problem = |table: &str| model.matched(&open("a.csv", table)).err().map(|it| it.problem);
    assert!(matches!(problem("Fz,Pz\n5,2\n"), Some(Problem::UnknownChannel { .. })));
    assert!(matches!(problem("5,2,3\n"), Some(Problem::ChannelCount { found: 3, expected: 2 })));
    assert!(problem("5,2\n").is_none());
}

fn sources(model: &Model, table: &str) -> Array2<f64> {
    let recording = open("a.csv", table);
    let matched = model.matched(&recording).unwrap();
    matched.unmixing.sources(&matched.signals).unwrap().to_array(&Threads::default()).unwrap()
}

#[test]
fn a_post_nonlinear_model_of_version_1_opens_whole() {
    let model = parse(POST_NONLINEAR_1).unwrap();
    assert_eq!(sources(&model, "b,a\n2,1\n0,3\n"), array![[10.5, 2.0], [20.0, -2.0]]);
    assert_eq!(saved_and_opened(&model), model);
}

#[test]
fn a_convolutive_model_of_version_1_opens_whole_and_keeps_to_its_rate() {
    let model = parse(CONVOLUTIVE_1).unwrap();
    let found = sources(&model, "time,a,b\n0,4,1\n0.1,0,2\n0.2,1,-1\n");
    assert!((found - array![[2.0, 1.0], [-3.0, 2.0], [1.0, -1.0]]).abs().sum() < 1e-12);
    assert_eq!(saved_and_opened(&model), model);
    let faster = model.matched(&open("a.csv", "time,a,b\n0,4,1\n0.05,0,2\n0.1,1,-1\n")).err();
    assert!(faster.unwrap().to_string().contains("for 10 Hz"));
}

#[test]
fn damaged_curves_and_filters_are_refused() {
    let damage = [
        (POST_NONLINEAR_1, "[1.0, 3.0]", "[1.0, -3.0]"),
        (POST_NONLINEAR_1, "[0.0, 2.0]", "[2.0, 0.0]"),
        (POST_NONLINEAR_1, "curves", "curve"),
        (CONVOLUTIVE_1, "\"reference\": 0", "\"reference\": 2"),
        (CONVOLUTIVE_1, "\"rate\": 10.0,", ""),
        (CONVOLUTIVE_1, "[0, -0.5]", "[0, 0.5]"),
        (CONVOLUTIVE_1, "[[0, 2], [0, -2]], ", ""),
    ];
    for (text, old, new) in damage {
        let problem = parse(&text.replace(old, new)).unwrap_err().problem;
        assert!(matches!(problem, Problem::DamagedModel(_)), "{old}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn every_number_comes_back_exactly(
        digits in prop::collection::vec((1.0..10.0f64, -300..300), 8),
    ) {
        let gains: Array1<f64> = digits.iter().map(|&(it, power)| it * 10f64.powi(power)).collect();
        let (components, mixing) = (Array2::from_diag(&gains), Array2::from_diag(&gains.recip()));
        let model = Model::new(Unmixing::from_parts(components, mixing, -gains, None).unwrap());
        prop_assert_eq!(saved_and_opened(&model), model);
    }
}
