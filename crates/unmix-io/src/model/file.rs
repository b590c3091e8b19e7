//! The JSON form of a model. `docs/model-file.md` describes it, and how it may grow.

use std::collections::HashSet;
use std::io::{BufReader, Read};

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use unmix::{HighPass, Method, Unmixing};

use super::{FitSummary, FittedChannel, Model, Verdicts};
use crate::Problem;

const FORMAT: &str = "unmix-model";
/// Rises only when a file would be misread by a release that skips the fields it does not know.
const VERSION: u64 = 1;
const ICA: &str = "ica";
const TEMPORAL: &str = "temporal";

/// Far above the rounding of any fit, and below what a changed digit that matters would do.
const INVERSE_TOLERANCE: f64 = 1e-5;

/// What every version and method has, and all that is read before those are known to be ours.
#[derive(Serialize, Deserialize)]
struct Envelope {
    format: String,
    version: u64,
    #[serde(default)]
    method: String,
    #[serde(default)]
    written_by: String,
}

#[derive(Serialize, Deserialize)]
struct Linear {
    // Though they may be null, these must be there: to skip a misspelt one would change results.
    #[serde(deserialize_with = "Option::deserialize")]
    channels: Option<Vec<FittedChannel>>,
    #[serde(deserialize_with = "Option::deserialize")]
    high_pass: Option<Filter>,
    rate: Option<f64>,
    fit: Option<FitSummary>,
    trust: Option<Verdicts>,
    mean: Vec<f64>,
    components: Vec<Vec<f64>>,
    mixing: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct Filter {
    cutoff: f64,
    rate: f64,
}

#[derive(Serialize)]
struct File {
    #[serde(flatten)]
    envelope: Envelope,
    #[serde(flatten)]
    body: Linear,
}

pub(super) fn encode(model: &Model) -> Result<String, Problem> {
    check(model)?;
    let Model { unmixing, method, channels, rate, fit, trust } = model.clone();
    let rows = |matrix: ArrayView2<'_, f64>| matrix.outer_iter().map(|row| row.to_vec()).collect();
    let envelope = Envelope {
        format: FORMAT.into(),
        version: VERSION,
        method: match method {
            Method::Density => ICA,
            Method::Temporal => TEMPORAL,
        }
        .into(),
        written_by: concat!("unmix ", env!("CARGO_PKG_VERSION")).into(),
    };
    let body = Linear {
        channels,
        high_pass: unmixing.high_pass().map(|it| Filter { cutoff: it.cutoff(), rate: it.rate() }),
        rate,
        fit,
        trust,
        mean: unmixing.mean().to_vec(),
        components: rows(unmixing.components()),
        mixing: rows(unmixing.mixing()),
    };
    Ok(serde_json::to_string_pretty(&File { envelope, body }).map_err(damaged)? + "\n")
}

pub(super) fn decode(text: impl Read) -> Result<Model, Problem> {
    let json: Value = serde_json::from_reader(BufReader::new(text))
        .map_err(|error| if error.is_io() { Problem::Io(error.into()) } else { damaged(error) })?;
    if json["format"] != FORMAT {
        return Err(damaged(format!("its \"format\" is not {FORMAT:?}")));
    }
    let Envelope { version, method, .. } = Envelope::deserialize(&json).map_err(damaged)?;
    match (version, method.as_str()) {
        (VERSION, ICA) => linear(&json, Method::Density),
        (VERSION, TEMPORAL) => linear(&json, Method::Temporal),
        (0, _) | (VERSION, "") => Err(damaged("its \"version\" or \"method\" is missing")),
        (VERSION, _) => Err(Problem::NewerModel(format!("its method is {method:?}"))),
        _ => Err(Problem::NewerModel(format!("its version is {version}, and not {VERSION}"))),
    }
}

fn linear(json: &Value, method: Method) -> Result<Model, Problem> {
    let Linear { channels, high_pass, rate, fit, trust, mean, components, mixing } =
        Linear::deserialize(json).map_err(damaged)?;
    let filter =
        high_pass.map(|it| HighPass::new(it.cutoff, it.rate)).transpose().map_err(damaged)?;
    let (components, mixing) = (matrix("components", components)?, matrix("mixing", mixing)?);
    let unmixing =
        Unmixing::from_parts(components, mixing, mean.into(), filter).map_err(damaged)?;
    let model = Model { unmixing, method, channels, rate, fit, trust };
    check(&model).map(|()| model)
}

fn matrix(name: &str, rows: Vec<Vec<f64>>) -> Result<Array2<f64>, Problem> {
    let width = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|row| row.len() != width) {
        return Err(damaged(format!("rows 0 and {row} of {name:?} differ in length")));
    }
    Array2::from_shape_vec((rows.len(), width), rows.concat()).map_err(damaged)
}

fn check(Model { unmixing, channels, rate, fit, trust, .. }: &Model) -> Result<(), Problem> {
    let (count, width) = unmixing.components().dim();
    let names = channels
        .as_ref()
        .map(|all| (all.len(), all.iter().map(|it| &it.name).collect::<HashSet<_>>().len()));
    let shares = fit.as_ref().map(|fit| &fit.variance_explained);
    if names.is_some_and(|counts| counts != (width, width)) {
        Err(damaged(format!("\"channels\" must name {width} different channels")))
    } else if rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
        Err(damaged("\"rate\" must be positive"))
    } else if shares.is_some_and(|it| it.len() != count || !it.iter().all(|it| it.is_finite())) {
        Err(damaged(format!("\"variance_explained\" must hold {count} numbers")))
    } else if trust.as_ref().is_some_and(|trust| !trust.are_for(count)) {
        Err(damaged(format!("\"trust\" must judge {count} components")))
    } else if !are_inverses(unmixing) {
        Err(damaged("\"components\" and \"mixing\" are not each other's inverse"))
    } else {
        Ok(())
    }
}

/// Tries one vector without a pattern, which a changed entry of either matrix would move.
fn are_inverses(unmixing: &Unmixing) -> bool {
    let (components, mixing) = (unmixing.components(), unmixing.mixing());
    let probe: ndarray::Array1<f64> =
        (0..components.nrows()).map(|i| 2.0 + (i as f64).sin()).collect();
    let errors = components.dot(&mixing.dot(&probe)) - probe;
    errors.iter().all(|error| error.abs() < INVERSE_TOLERANCE)
}

fn damaged(cause: impl ToString) -> Problem {
    Problem::DamagedModel(cause.to_string())
}
