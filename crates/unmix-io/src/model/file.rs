//! The JSON form of a model. `docs/model-file.md` describes it, and how it may grow.

use std::collections::HashSet;
use std::io::{BufReader, Read};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use unmix::{AnyUnmixing, Method};

use super::numbers::{Numbers, are_inverses};
use super::{FitSummary, FittedChannel, Model, Verdicts};
use crate::Problem;

const FORMAT: &str = "unmix-model";
/// Rises only when a file would be misread by a release that skips the fields it does not know.
const VERSION: u64 = 1;
const ICA: &str = "ica";
const TEMPORAL: &str = "temporal";
const POST_NONLINEAR: &str = "post-nonlinear";
const CONVOLUTIVE: &str = "convolutive";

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

/// What every method has beside its numbers.
#[derive(Serialize, Deserialize)]
struct Facts {
    // Though it may be null, this must be there: to skip a misspelt one would change results.
    #[serde(deserialize_with = "Option::deserialize")]
    channels: Option<Vec<FittedChannel>>,
    rate: Option<f64>,
    fit: Option<FitSummary>,
    trust: Option<Verdicts>,
}

#[derive(Serialize)]
struct File {
    #[serde(flatten)]
    envelope: Envelope,
    #[serde(flatten)]
    facts: Facts,
    #[serde(flatten)]
    numbers: Numbers,
}

impl Model {
    /// The method's name, as the model file and the command line spell it.
    pub fn method_name(&self) -> &'static str {
        match (&self.unmixing, self.method) {
            (AnyUnmixing::Linear(_), Method::Density) => ICA,
            (AnyUnmixing::Linear(_), Method::Temporal) => TEMPORAL,
            (AnyUnmixing::PostNonlinear(_), _) => POST_NONLINEAR,
            (AnyUnmixing::Convolutive(_), _) => CONVOLUTIVE,
        }
    }
}

pub(super) fn encode(model: &Model) -> Result<String, Problem> {
    check(model)?;
    let envelope = Envelope {
        format: FORMAT.into(),
        version: VERSION,
        method: model.method_name().into(),
        written_by: concat!("unmix ", env!("CARGO_PKG_VERSION")).into(),
    };
    let Model { unmixing, channels, rate, fit, trust, .. } = model.clone();
    let facts = Facts { channels, rate, fit, trust };
    let file = File { envelope, facts, numbers: Numbers::of(&unmixing) };
    // With a line for each number, thousands of matrices would be mostly indentation.
    let text = match unmixing {
        AnyUnmixing::Convolutive(_) => serde_json::to_string(&file),
        _ => serde_json::to_string_pretty(&file),
    };
    Ok(text.map_err(damaged)? + "\n")
}

pub(super) fn decode(text: impl Read) -> Result<Model, Problem> {
    let json: Value = serde_json::from_reader(BufReader::new(text))
        .map_err(|error| if error.is_io() { Problem::Io(error.into()) } else { damaged(error) })?;
    if json["format"] != FORMAT {
        return Err(damaged(format!("its \"format\" is not {FORMAT:?}")));
    }
    let Envelope { version, method, .. } = Envelope::deserialize(&json).map_err(damaged)?;
    let numbers = match (version, method.as_str()) {
        (VERSION, ICA | TEMPORAL) => Deserialize::deserialize(&json).map(Numbers::Linear),
        (VERSION, POST_NONLINEAR) => Deserialize::deserialize(&json).map(Numbers::PostNonlinear),
        (VERSION, CONVOLUTIVE) => Deserialize::deserialize(&json).map(Numbers::Convolutive),
        (0, _) | (VERSION, "") => return Err(damaged("its \"version\" or \"method\" is missing")),
        (VERSION, _) => return Err(Problem::NewerModel(format!("its method is {method:?}"))),
        _ => {
            return Err(Problem::NewerModel(format!(
                "its version is {version}, and not {VERSION}"
            )));
        }
    };
    let Facts { channels, rate, fit, trust } = Facts::deserialize(&json).map_err(damaged)?;
    let unmixing = numbers.map_err(damaged)?.into_unmixing(rate)?;
    let method = if method == TEMPORAL { Method::Temporal } else { Method::Density };
    let model = Model { unmixing, method, channels, rate, fit, trust };
    check(&model).map(|()| model)
}

fn check(Model { unmixing, channels, rate, fit, trust, .. }: &Model) -> Result<(), Problem> {
    let (count, width) = unmixing.size();
    let names = channels
        .as_ref()
        .map(|all| (all.len(), all.iter().map(|it| &it.name).collect::<HashSet<_>>().len()));
    let shares = fit.as_ref().map(|fit| &fit.variance_explained);
    if names.is_some_and(|counts| counts != (width, width)) {
        Err(damaged(format!("\"channels\" must name {width} different channels")))
    } else if rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
        Err(damaged("\"rate\" must be positive"))
    } else if matches!(unmixing, AnyUnmixing::Convolutive(it) if Some(it.rate()) != *rate) {
        Err(damaged("\"rate\" must be that of the filters"))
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

pub(super) fn damaged(cause: impl ToString) -> Problem {
    Problem::DamagedModel(cause.to_string())
}
