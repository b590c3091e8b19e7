//! Single samples so large that each would take a component for itself.

use ndarray::{Array1, Array2, ArrayRef2, Axis};

use crate::Result;
use crate::compute::Tile;
use crate::compute::linalg::{product, symmetric_eigen};

/// Up to this many enormous samples in one direction are glitches. More are a source of spikes.
const MOST_IN_A_DIRECTION: f64 = 32.0;
/// A glitch lies at least this many standard deviations out, however short the recording.
const LEAST_DISTANCE: f64 = 50.0;

/// A row that was left out, and its values less the channels' means.
#[derive(Clone, Debug)]
pub(crate) struct Glitch {
    pub row: usize,
    pub values: Array1<f64>,
}

impl Glitch {
    /// Whether one component explains it, within the error of a fit to `rows` samples. Then it is
    /// a value of a heavy-tailed source, and belongs in the fit.
    pub fn belongs_to_a_source(&self, components: &ArrayRef2<f64>, rows: usize) -> bool {
        let powers = components.dot(&self.values).pow2();
        let error = (10.0 * powers.len() as f64 / rows as f64).min(0.02);
        powers.iter().any(|&power| power > (1.0 - error) * powers.sum())
    }
}

/// The samples of a whitened tile that lie far out, among `rows` in all.
pub(super) fn extremes(tile: &Tile, rows: usize) -> Vec<usize> {
    let by_chance = LEAST_DISTANCE + 3.0 * tile.rows() as f64;
    let (powers, large) = (tile.powers(), by_chance.max(rows as f64 / 1024.0) as f32);
    (0..tile.len()).filter(|&sample| powers[sample] > large).collect()
}

/// Those of the `extremes` that each hold more power, in their own direction, than all the
/// ordinary samples together.
pub(super) fn among(extremes: &Tile, rows: usize) -> Result<Vec<usize>> {
    let (powers, rows) = (extremes.powers(), rows as f64);
    let is_suspect = |&sample: &usize| f64::from(powers[sample]) > rows / MOST_IN_A_DIRECTION;
    let suspects: Vec<_> = (0..extremes.len()).filter(is_suspect).collect();
    if suspects.is_empty() {
        return Ok(suspects);
    }
    let values = extremes.view().select(Axis(1), &suspects).mapv(f64::from);
    let ordinary = Array2::eye(values.nrows()) - product(&values, &values.t()) / rows;
    let (powers, axes) = symmetric_eigen(&ordinary)?;
    // What float32 leaves of the ordinary samples' power may be zero or less.
    let distances =
        product(&values.t(), &axes).pow2().dot(&powers.mapv(|power| power.max(1e-6).recip()));
    let enormous = rows.max(LEAST_DISTANCE.powi(2));
    Ok(suspects
        .into_iter()
        .zip(distances)
        .filter(|&(_, distance)| distance > enormous)
        .map(|(at, _)| at)
        .collect())
}
