//! `unmix export`

use std::path::PathBuf;

use clap::{Args, ValueHint};
use ndarray::{Array1, Array2, Axis};
use unmix_io::{Destination, Model, write_matrix};

use super::Written;
use crate::console;
use crate::failure::{Failure, Result};
use crate::options::Output;
use crate::writing::{Writing, component_names};

const MICROVOLT: f64 = 1e-6;

/// Write a model's matrices for other tools, EEGLAB's weights and sphere among them
#[derive(Args)]
pub struct Export {
    /// A model.json from `unmix separate` or from Python
    #[arg(value_hint = ValueHint::FilePath)]
    model: PathBuf,

    /// The folder to write to
    #[arg(short = 'o', long = "output", value_name = "DIR", value_hint = ValueHint::DirPath)]
    folder: PathBuf,

    #[command(flatten)]
    output: Output,
}

impl Export {
    pub fn run(&self) -> Result<()> {
        let model = Model::open(&self.model)?;
        let Some(unmixing) = model.unmixing.as_linear() else {
            let cause = format!("a {} model is no pair of matrices", model.method_name());
            return Err(
                Failure::in_file(&self.model, cause).hint("write its sources with `unmix apply`")
            );
        };
        let (components, mixing) = (unmixing.components(), unmixing.mixing());
        let mean = unmixing.mean().insert_axis(Axis(1));
        let (count, width) = components.dim();
        let sources = component_names(count);
        let channels = model.names().unwrap_or_else(|| (0..width).map(|c| c.to_string()).collect());
        let header = |corner: &str, names: &[String]| [&[corner.to_owned()], names].concat();

        // EEGLAB multiplies the two, so the whole unmixing can stand in the sphere.
        let weights = Array2::eye(count);
        let per_microvolt = |volts: Option<f64>| volts.map_or(1.0, |volts| MICROVOLT / volts);
        let sphere = &components * &Array1::from_iter(model.volts().into_iter().map(per_microvolt));
        let position = |c: usize| model.channels.as_ref().map_or(c, |all| all[c].position);
        let numbers = Array2::from_shape_fn((1, width), |(_, c)| position(c) as f64 + 1.0);

        let files = [
            ("components.csv", components, Some((header("component", &channels), &sources))),
            ("mixing.csv", mixing, Some((header("channel", &sources), &channels))),
            ("mean.csv", mean, Some((header("channel", &["mean".into()]), &channels))),
            ("eeglab_icaweights.txt", weights.view(), None),
            ("eeglab_icasphere.txt", sphere.view(), None),
            ("eeglab_icachansind.txt", numbers.view(), None),
        ];
        let mut writing = Writing::new();
        for (name, matrix, names) in files {
            let path = self.folder.join(name);
            let destination = Destination::new(path, self.output.force, &[&self.model])?;
            let names = names.as_ref().map(|(header, rows)| (&header[..], &rows[..]));
            writing.add(write_matrix(matrix, names, &destination)?);
        }
        console::show(&Written::from(writing.commit()?), self.output.json)
    }
}
