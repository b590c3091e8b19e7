//! Writing a command's files: all of them or none, with progress shown and Ctrl-C heeded.

use std::path::PathBuf;

use indicatif::ProgressBar;
use ndarray::ArrayViewMut2;
use unmix::{AnyUnmixing, Samples};
use unmix_io::{Destination, Selection, Staged};

use crate::console;
use crate::failure::{Failure, Result};
use crate::interrupt::Deferred;

/// Files that get their names together, or are deleted together.
pub struct Writing {
    // Dropped in this order, so that no interrupt ends the process before the files are gone.
    staged: Vec<Staged>,
    interrupt: Deferred,
}

impl Writing {
    pub fn new() -> Self {
        Self { staged: Vec::new(), interrupt: Deferred::new() }
    }

    pub fn add(&mut self, staged: Staged) {
        self.staged.push(staged);
    }

    /// Adds the file that `write` makes of `samples`, which come from `signals`.
    pub fn stream(
        &mut self,
        signals: &Selection<'_>,
        samples: &dyn Samples,
        write: impl FnOnce(&dyn Samples) -> unmix_io::Result<Staged>,
    ) -> Result<()> {
        let bar = console::progress(Some(samples.size().0 as u64)).with_message("writing");
        let staged = write(&Watched { samples, bar, interrupt: &self.interrupt });
        self.add(staged.map_err(|error| match error.problem {
            unmix_io::Problem::Samples(cause) => Failure::about(signals, cause),
            _ => error.into(),
        })?);
        Ok(())
    }

    pub fn commit(mut self) -> Result<Vec<PathBuf>> {
        if self.interrupt.was_requested() {
            return Err(Failure::interrupted());
        }
        let commit = |staged: Staged| {
            let notes = staged.notes().to_vec();
            let path = staged.commit()?;
            notes.iter().for_each(|note| console::note(&path, note));
            Ok(path)
        };
        self.staged.drain(..).map(commit).collect()
    }

    /// Starts with the file of the sources of `signals`.
    pub fn of_sources(
        signals: &Selection<'_>,
        unmixing: &AnyUnmixing,
        destination: &Destination,
    ) -> Result<Self> {
        let sources = unmixing.sources(signals).map_err(|error| Failure::about(signals, error))?;
        let names = component_names(sources.size().1);
        let mut writing = Self::new();
        writing.stream(signals, &*sources, |it| signals.write_derived(it, &names, destination))?;
        Ok(writing)
    }
}

pub fn component_names(count: usize) -> Vec<String> {
    (0..count).map(|component| format!("IC{component}")).collect()
}

/// Samples that report each read, and stop at an interrupt.
struct Watched<'a> {
    samples: &'a dyn Samples,
    bar: ProgressBar,
    interrupt: &'a Deferred,
}

impl Samples for Watched<'_> {
    fn size(&self) -> (usize, usize) {
        self.samples.size()
    }

    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
        if self.interrupt.was_requested() {
            return Err(unmix::Error::Cancelled);
        }
        // Some formats take a pass for the range before the one that writes.
        if Some(self.bar.position()) >= self.bar.length() {
            self.bar.set_message("writing, pass 2");
            self.bar.set_position(0);
        }
        self.bar.inc(block.nrows() as u64);
        self.samples.read(first, block)
    }

    fn step(&self, channel: usize) -> Option<f64> {
        self.samples.step(channel)
    }

    fn breaks(&self) -> Vec<usize> {
        self.samples.breaks()
    }
}
