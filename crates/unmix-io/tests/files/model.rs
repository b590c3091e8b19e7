use ndarray::{Array1, Array2, array};
use proptest::prelude::*;
use unmix::{HighPass, Unmixing};
use unmix_io::{Model, Problem};

use crate::edf::Edf;
use crate::{Output, open, seeded};

/// Every later release must open this file as it stands. Never edit it.
const VERSION_1: &str = include_str!("model-version-1.json");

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
    assert_eq!(model.unmixing, Unmixing::from_parts(components, mixing, mean, filter).unwrap());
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
    assert_eq!(matched.unmixing.high_pass(), HighPass::new(1.0, 10.0).ok());
    assert!((matched.unmixing.components()[(0, 0)] - 1e-3 / 3.0).abs() < 1e-18);
    assert!((matched.unmixing.mixing()[(0, 1)] - 3e3).abs() < 1e-9);

    let problem = |table: &str| model.matched(&open("a.csv", table)).err().map(|it| it.problem);
    assert!(matches!(problem("Fz,Pz\n5,2\n"), Some(Problem::UnknownChannel { .. })));
    assert!(matches!(problem("5,2,3\n"), Some(Problem::ChannelCount { found: 3, expected: 2 })));
    assert!(problem("5,2\n").is_none());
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
