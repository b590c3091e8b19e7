//! What was done to one recording, and its table of components.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use ndarray::ArrayView1;
use serde::Serialize;
use unmix::{Fit, Method, Samples, Trust};
use unmix_io::{ComponentVerdict, Selection};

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
    method: &'static str,
    components: Vec<Component>,
    groups: Vec<Vec<usize>>,
    delayed: bool,
    warnings: Vec<String>,
    #[serde(flatten)]
    pub(super) written: Written,
}

#[derive(Serialize)]
struct Component {
    variance_explained: f64,
    strongest_channels: Vec<String>,
    #[serde(flatten)]
    trust: ComponentVerdict,
}

impl Summary {
    pub fn new(
        fit: &Fit,
        trust: &Trust,
        signals: &Selection<'_>,
        choice: &Choice,
        time: Duration,
    ) -> Self {
        let channels = signals.names();
        let mut left_out = BTreeMap::<_, Vec<_>>::new();
        for channel in signals.others() {
            left_out.entry(choice.reason(channel, signals)).or_default().push(channel.name.clone());
        }
        let mixing = fit.unmixing.mixing();
        let component = |((weights, &variance_explained), judgement)| Component {
            trust: ComponentVerdict::from(judgement),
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
                .zip(&trust.components)
                .map(component)
                .collect(),
            method: match fit.method {
                Method::Density => "ica",
                Method::Temporal => "temporal",
            },
            groups: trust.groups.clone(),
            delayed: trust.delayed,
            warnings: warnings(fit, trust, &channels),
            channels,
            written: Written::default(),
        }
    }
}

pub fn warnings(fit: &Fit, trust: &Trust, channels: &[String]) -> Vec<String> {
    let notices = fit.notices.iter().map(|notice| notice.describe(channels));
    notices.chain(trust.warning().map(String::from)).collect()
}

fn strongest(weights: ArrayView1<'_, f64>) -> impl Iterator<Item = usize> {
    let mut channels: Vec<usize> = (0..weights.len()).collect();
    channels.sort_by(|&a, &b| weights[b].abs().total_cmp(&weights[a].abs()));
    channels.into_iter().take(STRONGEST)
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { input, samples, fitted_samples, seconds, method, .. } = self;
        write!(f, "{input}: {}, {samples} samples", counted(self.channels.len(), "channel"))?;
        if let Some(rate) = self.rate {
            write!(f, " at {} Hz ({:.1} s)", rate as f32, *samples as f64 / rate)?;
        }
        writeln!(f)?;
        for line in self.omissions() {
            writeln!(f, "{line}")?;
        }
        if let Some(cutoff) = self.high_pass {
            writeln!(f, "High-passed at {cutoff} Hz, for the fit and for the sources")?;
        }
        writeln!(
            f,
            "Fitted and judged {} ({method}) on {fitted_samples} samples in {seconds:.2} s: {} after {}",
            counted(self.components.len(), "component"),
            if self.converged { "converged" } else { "NOT converged" },
            counted(self.iterations, "iteration"),
        )?;
        self.write_table(f)?;
        write!(f, "\n{}", self.written)
    }
}

impl Summary {
    /// The channels, gaps and stretches that the fit did without, a line each.
    pub fn omissions(&self) -> Vec<String> {
        let line =
            |(reason, names): (_, &Vec<_>)| format!("Left out ({reason}): {}", names.join(", "));
        let mut lines: Vec<_> = self.left_out.iter().map(line).collect();
        if self.gaps > 0 {
            lines.push(format!("Found {}, which no filter crosses", counted(self.gaps, "gap")));
        }
        if self.bad_annotations > 0 {
            let annotations = counted(self.bad_annotations, "BAD annotation");
            lines.push(format!("Left out what lies under {annotations}"));
        }
        lines
    }

    /// Each reason is a sentence and most are shared, so they follow the table as notes.
    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut reasons: Vec<&str> = Vec::new();
        writeln!(f, "\nComponent  Variance  Verdict        Leak  Reason  Strongest channels")?;
        for (number, component) in self.components.iter().enumerate() {
            let ComponentVerdict { verdict, leak, reason } = &component.trust;
            let note = reasons.iter().position(|known| known == reason).unwrap_or_else(|| {
                reasons.push(reason);
                reasons.len() - 1
            });
            let (share, leak, note) =
                (100.0 * component.variance_explained, 100.0 * leak, format!("[{}]", note + 1));
            let names = component.strongest_channels.join(", ");
            writeln!(
                f,
                "{number:>9}  {share:>7.2}%  {verdict:10}  {leak:>6.2}%  {note:>6}  {names}"
            )?;
        }
        writeln!(f)?;
        for (note, reason) in (1..).zip(reasons) {
            writeln!(f, "[{note}] {reason}")?;
        }
        for group in &self.groups {
            let members: Vec<_> = group.iter().map(usize::to_string).collect();
            writeln!(f, "Keep or remove together: {}", members.join(","))?;
        }
        Ok(())
    }
}
