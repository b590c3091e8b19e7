//! A smooth increasing curve, and its inverse.

use ndarray::{Array1, ArrayView1};

use crate::{Error, Result};

/// A smooth increasing curve. Its slope runs straight from knot to knot, and stays as it is beyond
/// the outermost ones.
///
/// ```
/// use ndarray::array;
///
/// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
/// assert_eq!([-1.0, 1.0, 3.0].map(|x| curve.at(x)), [9.0, 11.5, 17.0]);
/// assert_eq!(curve.inverse_at(11.5), 1.0);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    knots: Vec<f64>,
    slopes: Vec<f64>,
    values: Vec<f64>,
}

impl Curve {
    /// From two or more increasing `knots`, the positive slope at each, and the value at the first.
    ///
    /// ```
    /// # use ndarray::array;
    /// assert!(unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, -3.0], 10.0).is_err());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn from_parts(knots: Array1<f64>, slopes: Array1<f64>, start: f64) -> Result<Self> {
        if knots.len() < 2 || knots.len() != slopes.len() {
            return Err(Error::NotACurve);
        }
        let curve = Self::new(knots.to_vec(), slopes.to_vec(), start);
        let increases = curve.knots.is_sorted_by(|low, high| low < high)
            && curve.slopes.iter().all(|&slope| slope > 0.0)
            && curve.values.iter().all(|value| value.is_finite());
        if increases { Ok(curve) } else { Err(Error::NotACurve) }
    }

    pub(super) fn new(knots: Vec<f64>, slopes: Vec<f64>, start: f64) -> Self {
        let mut values = vec![start; knots.len()];
        for k in 1..knots.len() {
            values[k] =
                values[k - 1] + (knots[k] - knots[k - 1]) * slopes[k - 1].midpoint(slopes[k]);
        }
        Self { knots, slopes, values }
    }

    /// Where its pieces meet. Those of a fitted curve span the samples that it was fitted on.
    ///
    /// ```
    /// # use ndarray::array;
    /// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
    /// assert_eq!(curve.knots(), array![0.0, 2.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn knots(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.knots)
    }

    /// The slope at each knot.
    ///
    /// ```
    /// # use ndarray::array;
    /// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
    /// assert_eq!(curve.slopes(), array![1.0, 3.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn slopes(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.slopes)
    }

    /// The value at each knot.
    ///
    /// ```
    /// # use ndarray::array;
    /// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
    /// assert_eq!(curve.values(), array![10.0, 14.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn values(&self) -> ArrayView1<'_, f64> {
        ArrayView1::from(&self.values)
    }

    /// Whether its slope is the same everywhere.
    pub(super) fn is_straight(&self) -> bool {
        self.slopes.iter().all(|&slope| slope == self.slopes[0])
    }

    /// The value at `x`.
    ///
    /// ```
    /// # use ndarray::array;
    /// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
    /// assert_eq!(curve.at(1.0), 11.5);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn at(&self, x: f64) -> f64 {
        let (k, inside) = piece(&self.knots, x);
        let offset = x - self.knots[k];
        let growth = if inside { self.growth(k) * offset / self.width(k) } else { 0.0 };
        self.values[k] + offset * self.slopes[k] * (1.0 + growth / 2.0)
    }

    /// Where it has this `value`.
    ///
    /// ```
    /// # use ndarray::array;
    /// let curve = unmix::Curve::from_parts(array![0.0, 2.0], array![1.0, 3.0], 10.0)?;
    /// assert_eq!(curve.inverse_at(17.0), 3.0);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn inverse_at(&self, value: f64) -> f64 {
        let (k, inside) = piece(&self.values, value);
        let straight = (value - self.values[k]) / self.slopes[k];
        let growth = if inside { self.growth(k) * straight / self.width(k) } else { 0.0 };
        // The root of the quadratic, in the form that does not cancel.
        self.knots[k] + 2.0 * straight / (1.0 + (1.0 + 2.0 * growth).max(0.0).sqrt())
    }

    /// The knot that stays in place when the slopes change.
    pub(super) fn anchor(&self) -> usize {
        self.knots.len() / 2
    }

    /// With each slope's logarithm moved by its `steps`, and the anchor's value by `shift`.
    pub(super) fn moved(&self, steps: ArrayView1<'_, f64>, shift: f64) -> Self {
        let slopes = (&self.slopes() * &steps.exp()).to_vec();
        let mut moved = Self::new(self.knots.clone(), slopes, 0.0);
        let start = self.values[self.anchor()] + shift - moved.values[self.anchor()];
        moved.values.iter_mut().for_each(|value| *value += start);
        moved
    }

    fn width(&self, piece: usize) -> f64 {
        self.knots[piece + 1] - self.knots[piece]
    }

    /// By what share the slope grows over a piece.
    fn growth(&self, piece: usize) -> f64 {
        self.slopes[piece + 1] / self.slopes[piece] - 1.0
    }
}

/// The last of the `edges` at or below `x`, or else the first, and whether `x` lies between two.
fn piece(edges: &[f64], x: f64) -> (usize, bool) {
    // Counting has no branch to mispredict, unlike a binary search.
    let below = edges.iter().filter(|&&edge| edge <= x).count();
    (below.saturating_sub(1), (1..edges.len()).contains(&below))
}
