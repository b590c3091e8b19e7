//! One source at a time, by minimum entropy: the setting of Vrins, Lee and Verleysen.
//!
//! Descent on one output ends in whichever minimum is nearest: a mixing one, or any source's. So a
//! rough joint search on a share of the samples first finds the sources and ranks them.

use ndarray::{Array2, ArrayRef2, Axis};

use super::densities::Densities;
use super::model::SourceModel;
use super::share::Share;
use super::signals::Signals;
use super::{Method, Plan, minimise_mutual_information};
use crate::compute::linalg::{normalise_rows, orthonormal_columns, product};
use crate::compute::most_first;
use crate::density::Detail;
use crate::progress::Monitor;
use crate::separation::Whitened;
use crate::{Result, Threads};

/// The rough ranking can be wrong by a few places.
const SPARE_CANDIDATES: usize = 2;
const MOST_STEPS: usize = 12;

/// The rows that give the `count` sources of least entropy from the white signals, least first.
pub(crate) fn extract(
    white: &Whitened,
    count: usize,
    threads: &Threads,
    monitor: &mut Monitor<'_>,
) -> Result<Array2<f64>> {
    let plan = Plan::rough(Method::Density, Plan::DEFAULT_STEPS);
    let rough = minimise_mutual_information(
        white,
        Array2::eye(white.dimensions()),
        plan,
        threads,
        monitor,
    )?;
    let signals = Signals::new(white, threads)?;
    let mut model = Densities::new(&signals, Share::all(&signals), Detail::Sharp);
    let mut found: Vec<(Array2<f64>, f64)> = Vec::new();
    for &candidate in most_first(rough.negentropies).iter().take(count + SPARE_CANDIDATES) {
        monitor.report()?;
        let start = rough.unmixing.select(Axis(0), &[candidate]);
        let mut next = minimise_entropy(&mut model, start.clone(), None);
        // A weak candidate can slide on to a source that is already found.
        if found.iter().any(|(row, _)| product(row, &next.0.t())[(0, 0)].abs() > 0.5) {
            let earlier = Array2::from_shape_fn((start.ncols(), found.len()), |(signal, k)| {
                found[k].0[(0, signal)]
            });
            next = minimise_entropy(&mut model, start, Some(&orthonormal_columns(&earlier)));
        }
        found.push(next);
    }
    let order = most_first(found.iter().map(|found| found.1));
    Ok(Array2::from_shape_fn((count, white.dimensions()), |(k, signal)| {
        found[order[k]].0[(0, signal)]
    }))
}

/// Newton's method on the unit sphere, at right angles to the orthonormal columns to `avoid`.
/// Returns the row and its output's negentropy.
fn minimise_entropy(
    model: &mut Densities<'_>,
    start: Array2<f64>,
    avoid: Option<&ArrayRef2<f64>>,
) -> (Array2<f64>, f64) {
    let allowed = |mut row: Array2<f64>| {
        if let Some(avoid) = avoid {
            row -= &product(&product(&row, avoid), &avoid.t());
        }
        normalise_rows(&mut row);
        row
    };
    let mut row = allowed(start);
    for _ in 0..MOST_STEPS {
        model.learn(&row);
        let here = model.moments(&row);
        let along = product(&here.score_by_signal, &row.t())[(0, 0)];
        let curvature = (here.slopes[0] - along).max(0.05);
        let step = (&here.score_by_signal - &row * along) / curvature;
        let mut trials = [1.0, 0.3, 0.1].into_iter().map(|length| allowed(&row - &step * length));
        let Some(lower) =
            trials.find(|trial| model.moments(trial).entropies[0] < here.entropies[0])
        else {
            break;
        };
        let moved = (&lower - &row).pow2().mean().unwrap_or(0.0);
        row = lower;
        if moved * curvature * model.effective_samples()[0] < 0.1 {
            break;
        }
    }
    (row, model.sources()[0].negentropy)
}
