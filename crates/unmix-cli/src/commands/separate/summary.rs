//! What was done to one recording, and its table of components.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use ndarray::ArrayView1;
use serde::Serialize;
use unmix::{AnyUnmixing, Samples};
use unmix_io::{ComponentVerdict, Selection};

use super::choice::Choice;
use super::fitted::{Findings, Fitted};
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
    /// `None` where the method takes a fixed number of steps.
    converged: Option<bool>,
    iterations: usize,
    seconds: f64,
    method: &'static str,
    components: Vec<Component>,
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Vec<usize>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delayed: Option<bool>,
    /// What it is of the components whose dependence is given, where they are not judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    dependence_measure: Option<&'static str>,
    /// Whether curves were kept, where the method learns any.
    #[serde(skip_serializing_if = "Option::is_none")]
    distorted: Option<bool>,
    /// The channel at which the sources of a room are heard.
    #[serde(skip_serializing_if = "Option::is_none")]
    reference: Option<String>,
    warnings: Vec<String>,
    #[serde(flatten)]
    pub(super) written: Written,
}

#[derive(Serialize)]
struct Component {
    variance_explained: f64,
    strongest_channels: Vec<String>,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Finding {
    Verdict(ComponentVerdict),
    /// The most that it shares with any other component.
    Unjudged {
        dependence: f64,
    },
}

impl Summary {
    pub fn new(fitted: &Fitted, signals: &Selection<'_>, choice: &Choice, time: Duration) -> Self {
        let channels = signals.names();
        let mut left_out = BTreeMap::<_, Vec<_>>::new();
        for channel in signals.others() {
            left_out.entry(choice.reason(channel, signals)).or_default().push(channel.name.clone());
        }
        let (model, weights) = (&fitted.model, fitted.model.unmixing.weights());
        let finding = |number: usize| match &fitted.findings {
            Findings::Judged(judged) => Finding::Verdict((&judged.1.components[number]).into()),
            Findings::Dependence(pairs) => {
                let others = (0..pairs.nrows()).filter(|&other| other != number);
                let shared = others.map(|other| pairs[(number, other)]);
                Finding::Unjudged { dependence: shared.reduce(f64::max).unwrap_or(0.0) }
            }
        };
        let component = |(number, &variance_explained): (usize, &f64)| Component {
            finding: finding(number),
            variance_explained,
            strongest_channels: strongest(weights.column(number))
                .map(|c| channels[c].clone())
                .collect(),
        };
        let filter = model.unmixing.as_linear().and_then(|linear| linear.high_pass());
        Self {
            input: signals.recording().path().display().to_string(),
            left_out,
            samples: signals.size().0,
            fitted_samples: fitted.rows.iter().map(Range::len).sum(),
            bad_annotations: signals.bad_rows().len(),
            gaps: signals.breaks().len(),
            rate: signals.rate(),
            high_pass: filter.map(|filter| filter.cutoff()),
            rank: model.fit.as_ref().and_then(|fit| fit.rank),
            converged: model.fit.as_ref().map(|fit| fit.converged),
            iterations: fitted.iterations,
            seconds: time.as_secs_f64(),
            components: fitted.variance_explained.iter().enumerate().map(component).collect(),
            method: model.method_name(),
            groups: model.trust.as_ref().map(|trust| trust.groups.clone()),
            delayed: model.trust.as_ref().map(|trust| trust.delayed),
            dependence_measure: match model.unmixing {
                AnyUnmixing::Linear(_) => None,
                AnyUnmixing::PostNonlinear(_) => Some("value"),
                AnyUnmixing::Convolutive(_) => Some("loudness"),
            },
            distorted: match &model.unmixing {
                AnyUnmixing::PostNonlinear(it) => Some(it.is_distorted()),
                _ => None,
            },
            reference: match &model.unmixing {
                AnyUnmixing::Convolutive(it) => Some(channels[it.reference()].clone()),
                _ => None,
            },
            warnings: fitted.warnings.clone(),
            channels,
            written: Written::default(),
        }
    }
}

fn strongest(weights: ArrayView1<'_, f64>) -> impl Iterator<Item = usize> {
    unmix::strongest_channels(&weights).into_iter().take(STRONGEST)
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
            "{} {} ({method}) on {fitted_samples} samples in {seconds:.2} s: {}{}",
            if self.dependence_measure.is_some() { "Fitted" } else { "Fitted and judged" },
            counted(self.components.len(), "component"),
            match self.converged {
                Some(true) => "converged after ",
                Some(false) => "NOT converged after ",
                None => "",
            },
            counted(self.iterations, "iteration"),
        )?;
        match self.distorted {
            Some(true) => writeln!(f, "Kept a curve for each channel, which the report draws")?,
            Some(false) => writeln!(f, "Kept no curves, so the sources are those of a linear fit")?,
            None => {}
        }
        if let Some(channel) = &self.reference {
            writeln!(f, "Each source is as channel {channel} hears it")?;
        }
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
        let findings = match self.dependence_measure {
            None => "Verdict        Leak  Reason",
            Some(_) => "Dependence",
        };
        writeln!(f, "\nComponent  Variance  {findings}  Strongest channels")?;
        for (number, component) in self.components.iter().enumerate() {
            let finding = match &component.finding {
                Finding::Verdict(ComponentVerdict { verdict, leak, reason }) => {
                    let note =
                        reasons.iter().position(|known| known == reason).unwrap_or_else(|| {
                            reasons.push(reason);
                            reasons.len() - 1
                        });
                    let (leak, note) = (100.0 * leak, format!("[{}]", note + 1));
                    format!("{verdict:10}  {leak:>6.2}%  {note:>6}")
                }
                Finding::Unjudged { dependence } => format!("{dependence:>10.3}"),
            };
            let (share, names) =
                (100.0 * component.variance_explained, &component.strongest_channels);
            writeln!(f, "{number:>9}  {share:>7.2}%  {finding}  {}", names.join(", "))?;
        }
        writeln!(f)?;
        if let Some(measure) = self.dependence_measure {
            writeln!(
                f,
                "Dependence is the most that another component tells about its {measure},"
            )?;
            writeln!(f, "from 0 to 1. A good separation leaves under 0.1. There are no verdicts.")?;
        }
        for (note, reason) in (1..).zip(reasons) {
            writeln!(f, "[{note}] {reason}")?;
        }
        for group in self.groups.iter().flatten() {
            let members: Vec<_> = group.iter().map(usize::to_string).collect();
            writeln!(f, "Keep or remove together: {}", members.join(","))?;
        }
        Ok(())
    }
}
