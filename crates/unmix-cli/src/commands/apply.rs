//! `unmix apply`

use clap::Args;

use super::Written;
use crate::console;
use crate::failure::Result;
use crate::options::Application;
use crate::writing::Writing;

/// Write the sources of another recording, with channels matched by name
#[derive(Args)]
#[command(after_help = "Example:\n  unmix apply out/model.json task.edf -o task-sources.edf")]
pub struct Apply {
    #[command(flatten)]
    application: Application,
}

impl Apply {
    pub fn run(&self) -> Result<()> {
        let (model, recording, destination) = self.application.open()?;
        let matched = model.matched(&recording)?;
        matched.notes.iter().for_each(|note| console::note(recording.path(), note));
        let writing = Writing::of_sources(&matched.signals, &matched.unmixing, &destination)?;
        console::show(&Written::from(writing.commit()?), self.application.output.json)
    }
}
