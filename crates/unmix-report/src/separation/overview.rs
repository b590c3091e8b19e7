//! What to know before looking at any component.

use std::ops::Range;

use askama::Template;
use unmix::{Method, Verdict};

use super::Separation;
use crate::page::{Block, Section};
use crate::parts::DependenceMatrix;

const MEANINGS: [(Verdict, &str); 3] = [
    (Verdict::Reliable, "Would turn up again in more of the same recording."),
    (Verdict::Dependent, "Tied to others. Keep or remove each group as a whole."),
    (Verdict::Unreliable, "The data cannot pin these down. Each may still be a mixture."),
];

#[derive(Template)]
#[template(path = "report/overview.html")]
struct Overview<'a> {
    warning: Option<&'static str>,
    /// Each verdict, what it means and how many components have it.
    tallies: [(Verdict, &'static str, usize); 3],
    facts: Vec<(&'static str, String)>,
    groups: &'a [Vec<usize>],
    notes: &'a [String],
    dependence: DependenceMatrix,
}

impl Separation<'_> {
    pub(super) fn summary(&self) -> String {
        let (reliable, count) = (self.count(Verdict::Reliable), self.trust.components.len());
        let components = if count == 1 { "component" } else { "components" };
        let together = match self.count(Verdict::Dependent) {
            0 => String::new(),
            dependent => format!(", and {dependent} more in groups"),
        };
        let caveat = if self.converged { "" } else { " The fit did not converge." };
        format!("{reliable} of {count} {components} can be trusted{together}.{caveat}")
    }

    pub(super) fn overview(&self) -> Section {
        let overview = Overview {
            warning: self.trust.warning(),
            tallies: MEANINGS.map(|(verdict, meaning)| (verdict, meaning, self.count(verdict))),
            facts: self.facts(),
            groups: &self.trust.groups,
            notes: self.subject.notes,
            dependence: DependenceMatrix::new(&self.trust.dependence),
        };
        let blocks = vec![Block::part(&overview)];
        Section { heading: "Overview".into(), byline: String::new(), blocks }
    }

    fn count(&self, verdict: Verdict) -> usize {
        self.trust.components.iter().filter(|component| component.verdict == verdict).count()
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let (rows, channels) = self.subject.recording.size();
        let timing = self.subject.rate.map_or(String::new(), |rate| {
            format!(" at {} Hz ({:.1} s)", rate as f32, rows as f64 / rate)
        });
        let filter = self.unmixing.high_pass().map_or("None".into(), |filter| {
            format!("High-pass at {} Hz, for the fit and for these plots", filter.cutoff())
        });
        let fitted =
            match rows.saturating_sub(self.subject.fitted_rows.iter().map(Range::len).sum()) {
                0 => "all fitted".into(),
                left_out => format!("of which {left_out} were left out"),
            };
        let rank = self.rank.map_or("Not measured".into(), |rank| rank.to_string());
        let outcome = if self.converged { "Converged" } else { "Not converged" };
        let method = match self.method {
            Method::Temporal => "temporal method",
            _ => "ICA",
        };
        vec![
            ("Samples", format!("{rows}{timing}, {fitted}")),
            ("Channels", channels.to_string()),
            ("Rank", rank),
            ("Filter", filter),
            ("Fit", format!("{outcome} at iteration {} ({method})", self.iterations)),
        ]
    }
}
