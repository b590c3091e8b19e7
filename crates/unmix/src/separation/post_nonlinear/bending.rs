//! A curve on many samples at once, in loops that are vectorised.

use super::Curve;
use crate::compute::{Kernels, Tile, logarithm};

/// A tile of signals after a curve for each.
pub(super) struct Bent {
    pub values: Tile,
    pub slopes: Tile,
    /// The derivatives of the slopes.
    pub growths: Tile,
}

impl Bent {
    pub fn new(curves: &[Curve], inputs: &Tile) -> Self {
        let [mut values, mut slopes, mut growths] =
            [(); 3].map(|()| Tile::zeros(inputs.rows(), inputs.len()));
        for (row, curve) in curves.iter().enumerate() {
            let results = [values.row_mut(row), slopes.row_mut(row), growths.row_mut(row)];
            bend(curve, inputs.row(row), results);
        }
        Self { values, slopes, growths }
    }

    /// The sum of the slopes' logarithms, over the samples that `counts` marks.
    pub fn log_slopes(&self, counts: &[f32]) -> f64 {
        (0..self.slopes.rows()).map(|row| log_sum(self.slopes.row(row), counts)).sum()
    }
}

fn bend(curve: &Curve, inputs: &[f32], [values, slopes, growths]: [&mut [f32]; 3]) {
    let (knots, at_knots, last) = (curve.knots(), curve.slopes(), curve.knots().len() - 1);
    let [start, low, high, below, above] =
        [curve.values()[0], knots[0], knots[last], at_knots[0], at_knots[last]].map(|it| it as f32);
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for ((value, slope), x) in values.iter_mut().zip(&mut *slopes).zip(inputs) {
                *value = start + below * (x - low).min(0.0) + above * (x - high).max(0.0);
                *slope = below;
            }
            for k in 0..last {
                let piece = Piece::of(curve, k);
                let [left, right] = [at_knots[k], at_knots[k + 1]].map(|it| it as f32);
                let rise = (right - left) * piece.per_width;
                let results = values.iter_mut().zip(&mut *slopes).zip(&mut *growths);
                for (((value, slope), growth), &x) in results.zip(inputs) {
                    let share = piece.share_below(x);
                    let here = left * (1.0 - share) + right * share;
                    *value += share * piece.width * 0.5 * (left + here);
                    *slope = if share > 0.0 { here } else { *slope };
                    *growth += if (share > 0.0) & (share < 1.0) { rise } else { 0.0 };
                }
            }
        },
    );
}

/// The sum of the logarithms of at most a tile's length of `values`, each times its weight.
pub(super) fn log_sum(values: &[f32], weights: &[f32]) -> f64 {
    let mut terms = [0.0; Tile::LEN];
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for ((term, &value), weight) in terms.iter_mut().zip(values).zip(weights) {
                *term = weight * logarithm(value);
            }
            f64::from(ndarray::aview1(&terms).sum())
        },
    )
}

/// How each sample's loss changes with some signals: by their present values, and then by each of
/// the values before.
pub(super) struct Pulls(pub Vec<Tile>);

impl Pulls {
    /// Adds to `scores` what each sample's loss gains when the signal in this `row` is `moved`.
    #[inline(always)]
    pub fn add_along(&self, row: usize, moved: &[f32], scores: &mut [f32]) {
        for (lag, pulls) in self.0.iter().enumerate().take(moved.len()) {
            let samples = scores[lag..].iter_mut().zip(&pulls.row(row)[lag..]);
            samples.zip(moved).for_each(|((score, pull), moved)| *score += pull * moved);
        }
    }
}

/// Fills a row of `scores` for each knot, from the `first` on, with each sample's derivative of
/// its loss less `counts · log curve′(x)`, by the logarithm of the knot's slope.
///
/// The curve took the signal in this `row` from the `inputs`, with these `slopes`.
pub(super) fn score(
    curve: &Curve,
    [inputs, slopes, counts]: [&[f32]; 3],
    (pulls, row): (&Pulls, usize),
    scores: &mut Tile,
    first: usize,
) {
    let (last, anchor) = (curve.knots().len() - 1, curve.knots()[curve.anchor()] as f32);
    let [mut per_slope, mut moved] = [[0.0; Tile::LEN]; 2];
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for ((per_slope, counts), slope) in per_slope.iter_mut().zip(counts).zip(slopes) {
                *per_slope = counts / slope;
            }
            for (k, &own) in curve.slopes().iter().enumerate() {
                let before = if k > 0 { Piece::of(curve, k - 1) } else { Piece::ALL_BELOW };
                let after = if k < last { Piece::of(curve, k) } else { Piece::ALL_ABOVE };
                let ((_, at_anchor), own) = (hat(before, after, anchor), own as f32);
                let scores = scores.row_mut(first + k);
                let results = scores.iter_mut().zip(&mut moved);
                for ((score, moved), (&x, per_slope)) in results.zip(inputs.iter().zip(&per_slope))
                {
                    let (height, area) = hat(before, after, x);
                    (*score, *moved) = (-own * height * per_slope, own * (area - at_anchor));
                }
                pulls.add_along(row, &moved[..inputs.len()], scores);
            }
        },
    );
}

/// What a knot between these pieces adds to the slope at `x`, and the integral of that.
#[inline(always)]
fn hat(before: Piece, after: Piece, x: f32) -> (f32, f32) {
    let (up, down) = (before.share_below(x), after.share_below(x));
    (up - down, 0.5 * (before.width * up * up + after.width * down * (2.0 - down)))
}

#[derive(Clone, Copy)]
struct Piece {
    start: f32,
    width: f32,
    per_width: f32,
}

impl Piece {
    /// Empty pieces, for the outer side of the outermost knots.
    const ALL_BELOW: Self = Self { start: f32::MIN, width: 0.0, per_width: 1.0 };
    const ALL_ABOVE: Self = Self { start: f32::MAX, width: 0.0, per_width: 1.0 };

    #[inline(always)]
    fn of(curve: &Curve, index: usize) -> Self {
        let knots = curve.knots();
        let width = (knots[index + 1] - knots[index]) as f32;
        Self { start: knots[index] as f32, width, per_width: width.recip() }
    }

    #[inline(always)]
    fn share_below(self, x: f32) -> f32 {
        ((x - self.start) * self.per_width).clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bending_agrees_with_the_curve_inside_and_beyond_its_knots() {
        let curve =
            Curve::new(vec![-2.0, -0.5, 0.0, 1.0, 3.0], vec![0.3, 2.0, 1.0, 4.0, 0.5], -1.0);
        let inputs = [-5.0, -2.0, -1.1, 0.0, 0.4, 2.9, 7.0];
        let [mut values, mut slopes, mut growths] = [[0.0; 7]; 3];
        bend(&curve, &inputs, [&mut values, &mut slopes, &mut growths]);
        for ((x, value), slope) in inputs.map(f64::from).into_iter().zip(values).zip(slopes) {
            assert!((curve.at(x) - f64::from(value)).abs() < 1e-5, "{x}");
            let difference = (curve.at(x + 1e-6) - curve.at(x - 1e-6)) / 2e-6;
            assert!((difference - f64::from(slope)).abs() < 1e-5, "{x}");
            assert!((curve.inverse_at(curve.at(x)) - x).abs() < 1e-12, "{x}");
        }
        assert_eq!([growths[0], growths[4], growths[6]], [0.0, 3.0, 0.0]);
    }
}
