//! `unmix clean`

use std::ops::RangeInclusive;

use clap::Args;
use unmix::Threads;

use super::Written;
use crate::console;
use crate::failure::{Failure, Result};
use crate::options::{Application, items, numbers};
use crate::writing::Writing;

/// Write a recording without some components, and otherwise unchanged
#[derive(Args)]
#[command(after_help = "Example:\n  unmix clean out/model.json rest.edf --remove 0,3 -o clean.edf")]
pub struct Clean {
    /// The components to remove, such as 0,3 or 0-2; "" removes nothing
    #[arg(long, value_name = "LIST", value_parser = components, required = true)]
    remove: Vec<Vec<RangeInclusive<usize>>>,

    #[command(flatten)]
    application: Application,
}

impl Clean {
    pub fn run(&self) -> Result<()> {
        let Application { model: model_path, reading, output, .. } = &self.application;
        let (model, recording, destination) = self.application.open()?;
        let matched = model.matched(&recording)?;
        matched.notes.iter().for_each(|note| console::note(recording.path(), note));
        let (signals, unmixing) = (&matched.signals, &matched.unmixing);

        // One number past the last component is enough to be refused, however long the range.
        let most = unmixing.size().0 + 1;
        let remove: Vec<usize> =
            self.remove.concat().into_iter().flat_map(|it| it.take(most)).collect();
        let cleaned = unmixing.cleaned(signals, &remove, &Threads::new(reading.threads));
        let cleaned = cleaned.map_err(|error| match error {
            unmix::Error::NoSuchComponent { .. } => Failure::in_file(model_path, error),
            _ => Failure::about(signals, error),
        })?;

        let mut writing = Writing::new();
        writing.stream(signals, &*cleaned, |it| signals.write_replaced(it, &destination))?;
        console::show(&Written::from(writing.commit()?), output.json)
    }
}

fn components(list: &str) -> std::result::Result<Vec<RangeInclusive<usize>>, String> {
    let parse = |item: &str| {
        numbers(&item.to_uppercase().replace("IC", ""))
            .ok_or_else(|| format!("{item:?} is not a component's number, or a range of them"))
    };
    items(list).map(parse).collect()
}
