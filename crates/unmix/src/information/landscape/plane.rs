//! The entropy of any mixture of two signals.

use ndarray::Array2;

use crate::information::Result;
use crate::information::column::{sorted, spacing_entropy, spacing_noise, unround};
use crate::information::table::Table;

/// A dip in an estimated curve must be this many standard deviations deep.
const SIGNIFICANT: f64 = 10.0;

/// Two columns with their rounding undone, whose grid would put dips at its diagonals.
pub(super) struct Plane(Array2<f64>);

impl Plane {
    pub fn new(pair: Table<'_>) -> Result<Self> {
        pair.require_joint_density()?;
        Ok(Self(unround(pair.values).0))
    }

    pub fn entropy_along(&self, [first, second]: [f64; 2]) -> f64 {
        let mixed = self.0.rows().into_iter().map(|row| row[0] * first + row[1] * second);
        spacing_entropy(&sorted(mixed.collect()))
    }

    /// The nanoseconds that one direction takes.
    pub fn cost(&self) -> usize {
        30 * self.0.nrows()
    }

    /// The depth in nats of the dips that chance makes.
    pub fn noise(&self) -> f64 {
        SIGNIFICANT * spacing_noise(self.0.nrows())
    }
}
