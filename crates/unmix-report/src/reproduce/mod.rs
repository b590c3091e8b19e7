//! Every figure and number of the two papers behind Unmix, computed afresh.

mod entropy_minima;
mod estimators;
mod remarks;

use unmix::EstimateError;

use crate::page::{Block, Page};

type Result<T> = std::result::Result<T, EstimateError>;

/// The page, and the numbers on it that the papers print too.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reproduction {
    /// A whole HTML document that needs no other file.
    pub html: String,
    /// In the page's order.
    pub findings: Vec<Finding>,
}

/// A published number or claim, beside ours.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The paper's authors.
    pub paper: &'static str,
    /// What is measured.
    pub quantity: String,
    /// The paper's value.
    pub published: String,
    /// Our value.
    pub computed: String,
}

/// Recomputes the papers of Vrins, Lee and Verleysen and of Bahmani, Babaie-Zadeh and Jutten.
///
/// It takes a few seconds, and always gives the same page.
///
/// ```no_run
/// std::fs::write("index.html", unmix_report::reproduce()?.html)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn reproduce() -> Result<Reproduction> {
    let (first, mut findings) = entropy_minima::section()?;
    let (second, more) = estimators::section()?;
    findings.extend(more);
    let page = Page {
        title: "Two papers, reproduced".into(),
        summary:
            "Unmix rests on two warnings: that minimising entropy can end at a mixture of the \
                  sources, and that the usual estimates of the gradient of mutual information have \
                  the wrong size. Every curve and number here was computed with its public library."
                .into(),
        sections: vec![first, second],
        removal: None,
    };
    Ok(Reproduction { html: page.to_string(), findings })
}

/// From each row's quantity, published value and computed value.
fn findings<'a>(
    paper: &'static str,
    rows: impl IntoIterator<Item = (&'a str, &'a str, String)>,
) -> Vec<Finding> {
    let finding = |(quantity, published, computed): (&str, &str, String)| Finding {
        paper,
        quantity: quantity.into(),
        published: published.into(),
        computed,
    };
    rows.into_iter().map(finding).collect()
}

fn findings_table(findings: &[Finding]) -> Block {
    let row = |f: &Finding| vec![f.quantity.clone(), f.published.clone(), f.computed.clone()];
    let columns = ["Quantity", "Published", "Computed"];
    Block::table("The paper's values beside ours", columns, findings.iter().map(row))
}

fn listed(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}
