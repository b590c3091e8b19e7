//! What was done to one recording, and its table of components.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use ndarray::ArrayView1;
use serde::Serialize;
use unmix::{Fit, Samples};
use unmix_io::Selection;

use super::choice::Choice;
use crate::commands::Written;
use crate::console::counted;

/// How many of a component's channels the table names.
const STRONGEST: usize = 3;

#[derive(Serialize)]
pub struct Summary {
    input: String,
    channels: Vec<String>,
    /// The other channels, by the reason for leaving them out.
    left_out: BTreeMap<&'static str, Vec<String>>,
    samples: usize,
    fitted_samples: usize,
    bad_annotations: usize,
    gaps: usize,
    rate: Option<f64>,
    high_pass: Option<f64>,
    rank: Option<usize>,
    converged: bool,
    iterations: usize,
    seconds: f64,
    components: Vec<Component>,
    warnings: Vec<String>,
    #[serde(flatten)]
    pub(super) written: Written,
}

#[derive(Serialize)]
struct Component {
    variance_explained: f64,
    strongest_channels: Vec<String>,
}

impl Summary {
    pub fn new(fit: &Fit, signals: &Selection<'_>, choice: &Choice, time: Duration) -> Self {
        let channels = signals.names();
        let mut left_out = BTreeMap::<_, Vec<_>>::new();
        for channel in signals.others() {
            left_out.entry(choice.reason(channel, signals)).or_default().push(channel.name.clone());
        }
        let mixing = fit.unmixing.mixing();
        let component = |(weights, &variance_explained)| Component {
            variance_explained,
            strongest_channels: strongest(weights).map(|c| channels[c].clone()).collect(),
        };
        Self {
            input: signals.recording().path().display().to_string(),
            left_out,
            samples: signals.size().0,
            fitted_samples: fit.fitted_rows.iter().map(Range::len).sum(),
            bad_annotations: signals.bad_rows().len(),
            gaps: signals.breaks().len(),
            rate: signals.rate(),
            high_pass: fit.unmixing.high_pass().map(|filter| filter.cutoff()),
            rank: fit.rank,
            converged: fit.converged,
            iterations: fit.iterations,
            seconds: time.as_secs_f64(),
            components: mixing
                .columns()
                .into_iter()
                .zip(&fit.variance_explained)
                .map(component)
                .collect(),
            warnings: fit.notices.iter().map(|notice| notice.describe(&channels)).collect(),
            channels,
            written: Written::default(),
        }
    }
}

fn strongest(weights: ArrayView1<'_, f64>) -> impl Iterator<Item = usize> {
    let mut channels: Vec<usize> = (0..weights.len()).collect();
    channels.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
    channels.into_iter().take(STRONGEST)
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, samples, fitted_samples, seconds, .. } = self;
        write!(f, "{input}: {}, {samples} samples", counted(self.channels.len(), "channel"))?;
        if let Some(rate) = self.rate {
            write!(f, " at {} Hz ({:.1} s)", rate as f32, *samples as f64 / rate)?;
        }
        writeln!(f)?;
        for (reason, names) in &self.left_out {
            writeln!(f, "Left out ({reason}): {}", names.join(", "))?;
        }
        if let Some(cutoff) = self.high_pass {
            writeln!(f, "High-passed at {cutoff} Hz, for the fit and for the sources")?;
        }
        if self.gaps > 0 {
            writeln!(f, "Found {}, which no filter crosses", counted(self.gaps, "gap"))?;
        }
        if self.bad_annotations > 0 {
            writeln!(
                f,
                "Left out what lies under {}",
                counted(self.bad_annotations, "BAD annotation")
            )?;
        }
        writeln!(
            f,
            "Fitted {} on {fitted_samples} samples in {seconds:.2} s: {} after {}",
            counted(self.components.len(), "component"),
            if self.converged { "converged" } else { "NOT converged" },
            counted(self.iterations, "iteration"),
        )?;
        writeln!(f, "\nComponent  Variance  Strongest channels")?;
        for (number, component) in self.components.iter().enumerate() {
            let (share, names) =
                (100.0 * component.variance_explained, &component.strongest_channels);
            writeln!(f, "{number:>9}  {share:>7.2}%  {}", names.join(", "))?;
        }
        write!(f, "\n{}", self.written)
    }
}
