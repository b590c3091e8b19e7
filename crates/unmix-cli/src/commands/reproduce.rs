//! `unmix reproduce`

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueHint};
use serde::Serialize;
use unmix_io::Destination;
use unmix_report::Finding;

use super::Written;
use crate::console;
use crate::failure::{Failure, Result};
use crate::options::Output;
use crate::writing::Writing;

/// Recompute every figure and number of the two papers behind Unmix, as index.html
#[derive(Args)]
pub struct Reproduce {
    /// The folder to write to
    #[arg(short = 'o', long = "output", value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[arg(default_value = "unmix-reproduce")]
    folder: PathBuf,

    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Summary {
    findings: Vec<Finding>,
    #[serde(flatten)]
    written: Written,
}

impl Reproduce {
    pub fn run(&self) -> Result<()> {
        let destination = Destination::new(self.folder.join("index.html"), self.output.force, &[])?;
        let spinner = console::progress(None).with_message("recomputing both papers");
        spinner.enable_steady_tick(Duration::from_millis(100));
        let page = unmix_report::reproduce().map_err(|error| Failure::new(error.to_string()))?;
        drop(spinner);
        let mut writing = Writing::new();
        writing.add(destination.write(page.html.as_bytes())?);
        let summary = Summary { findings: page.findings, written: writing.commit()?.into() };
        console::show(&summary, self.output.json)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for paper in self.findings.chunk_by(|a, b| a.paper == b.paper) {
            let heading = [paper[0].paper, "Published", "Computed"];
            let rows = paper
                .iter()
                .map(|it| [&it.quantity, &it.published, &it.computed].map(String::as_str));
            let rows: Vec<_> = [heading].into_iter().chain(rows).collect();
            let width = |column: usize| {
                rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max)
            };
            let (first, second) = (width(0), width(1));
            for [quantity, published, computed] in rows {
                writeln!(f, "{quantity:first$}  {published:second$}  {computed}")?;
            }
            writeln!(f)?;
        }
        write!(f, "{}", self.written)
    }
}
