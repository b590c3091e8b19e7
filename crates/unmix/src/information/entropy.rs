//! Differential entropy from samples.

use ndarray::{ArrayView, ArrayView1, ArrayView2, Dimension};

use super::Result;
use super::column::{Rounding, sheppard, sorted, sorting_cost, spacing_entropy, unround};
use super::mutual::among_columns;
use super::table::{Table, covariance};
use crate::Threads;
use crate::compute::linalg::product;

/// The differential entropy of one signal, or of the rows of (samples, columns), in nats.
///
/// For rounded values it is the entropy of the signal before rounding.
///
/// ```
/// let law = unmix::Mixture::new(&[0.6, 0.4], &[-0.81, 1.22], &[0.1, 0.1])?;
/// let estimate = unmix::entropy(law.sample(20_000, 0).view())?;
/// assert!((estimate - law.entropy()).abs() < 0.02);
/// # Ok::<(), unmix::EstimateError>(())
/// ```
pub fn entropy<D: Dimension>(samples: ArrayView<'_, f64, D>) -> Result<f64> {
    let table = Table::joint("x", samples)?;
    if table.width() == 1 {
        return Ok(marginal_entropies(table.values));
    }
    // Before its rounding is undone, which would hide an exact relation among the columns.
    table.require_joint_density()?;
    let (unrounded, roundings) = unround(table.values);
    let standard = Table { values: unrounded.view() }.standardised();
    let correlation = covariance(standard.values.view())?;

    let as_given = marginal_entropies(table.values) - among_columns(table);
    let whitened = correlation.symmetric_whitener().map_or(f64::INFINITY, |whitener| {
        let white = product(&standard.values, &whitener);
        let added: f64 = roundings.iter().map(Rounding::added_entropy).sum();
        let volume = correlation.log_volume() + standard.stds.ln().sum();
        marginal_entropies(white.view()) - among_columns(Table { values: white.view() }) + volume
            - added
    });
    // Rounding adds more to a column once the others have narrowed it down.
    let added_jointly = roundings.iter().enumerate().map(|(axis, rounding)| {
        let alone = (rounding.step() / standard.stds[axis]).powi(2);
        sheppard(alone * correlation.precision[[axis, axis]]) - sheppard(alone)
    });
    // Linear mixtures are simplest once whitened, and skewed columns as given. Either way can only
    // miss dependence, and so overstate the entropy.
    Ok(as_given.min(whitened) - added_jointly.sum::<f64>())
}

fn marginal_entropies(samples: ArrayView2<'_, f64>) -> f64 {
    let cost = sorting_cost(samples.nrows(), samples.ncols() - 1);
    Threads::default().map(cost, samples.columns(), column_entropy).iter().sum()
}

fn column_entropy(column: ArrayView1<'_, f64>) -> f64 {
    // Halving keeps the widest spacing finite.
    let mut values = sorted(column.iter().map(|value| value / 2.0).collect());
    let rounding = Rounding::of_sorted(&values);
    rounding.undo(&mut values, 0);
    spacing_entropy(&sorted(values)) - rounding.added_entropy() + std::f64::consts::LN_2
}
