//! A curve on many samples at once, in loops that are vectorised.

use super::Curve;
use crate::compute::{Kernels, Tile, logarithm};

/// Passes `values` through the `curve`, puts its slope at each in `slopes`, and returns the sum of
/// their logarithms.
pub(super) fn bend(curve: &Curve, values: &mut [f32], slopes: &mut [f32]) -> f64 {
    let (knots, at_knots, last) = (curve.knots(), curve.slopes(), curve.knots().len() - 1);
    let mut inputs = [0.0; Tile::LEN];
    let inputs = &mut inputs[..values.len()];
    inputs.copy_from_slice(values);
    let [start, low, high, below, above] =
        [curve.values()[0], knots[0], knots[last], at_knots[0], at_knots[last]].map(|it| it as f32);
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for ((value, slope), x) in values.iter_mut().zip(&mut *slopes).zip(&*inputs) {
                *value = start + below * (x - low).min(0.0) + above * (x - high).max(0.0);
                *slope = below;
            }
            for k in 0..last {
                let piece = Piece::of(curve, k);
                let [left, right] = [at_knots[k], at_knots[k + 1]].map(|it| it as f32);
                for ((value, slope), &x) in values.iter_mut().zip(&mut *slopes).zip(&*inputs) {
                    let share = piece.share_below(x);
                    let here = left * (1.0 - share) + right * share;
                    *value += share * piece.width * 0.5 * (left + here);
                    *slope = if share > 0.0 { here } else { *slope };
                }
            }
            inputs.iter_mut().zip(&*slopes).for_each(|(log, &slope)| *log = logarithm(slope));
            f64::from(ndarray::aview1(inputs).sum())
        },
    )
}

/// Fills a row of `scores` for each knot, from the `first` on, with each sample's derivative of
/// `loss(curve(x)) − log curve′(x)` by the logarithm of the knot's slope.
///
/// `pulls` are the loss's derivatives, and `slopes` the curve's.
pub(super) fn score(
    curve: &Curve,
    [inputs, pulls, slopes]: [&[f32]; 3],
    scores: &mut Tile,
    first: usize,
) {
    let (last, anchor) = (curve.knots().len() - 1, curve.knots()[curve.anchor()] as f32);
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for (k, &own) in curve.slopes().iter().enumerate() {
                let before = if k > 0 { Piece::of(curve, k - 1) } else { Piece::ALL_BELOW };
                let after = if k < last { Piece::of(curve, k) } else { Piece::ALL_ABOVE };
                let (_, at_anchor) = hat(before, after, anchor);
                let samples = inputs.iter().zip(pulls).zip(slopes);
                for (score, ((&x, pull), slope)) in
                    scores.row_mut(first + k).iter_mut().zip(samples)
                {
                    let (height, area) = hat(before, after, x);
                    *score = own as f32 * (pull * (area - at_anchor) - height / slope);
                }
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
    use ndarray::Array1;

    use super::*;

    fn curve() -> Curve {
        Curve::new(vec![-2.0, -0.5, 0.0, 1.0, 3.0], vec![0.3, 2.0, 1.0, 4.0, 0.5], -1.0)
    }

    #[test]
    fn bending_agrees_with_the_curve_inside_and_beyond_its_knots() {
        let inputs = [-5.0, -2.0, -1.1, 0.0, 0.4, 2.9, 7.0];
        let (mut values, mut slopes) = (inputs, [0.0; 7]);
        bend(&curve(), &mut values, &mut slopes);
        for ((x, value), slope) in inputs.map(f64::from).into_iter().zip(values).zip(slopes) {
            assert!((curve().at(x) - f64::from(value)).abs() < 1e-5, "{x}");
            let difference = (curve().at(x + 1e-6) - curve().at(x - 1e-6)) / 2e-6;
            assert!((difference - f64::from(slope)).abs() < 1e-5, "{x}");
            assert!((curve().inverse_at(curve().at(x)) - x).abs() < 1e-12, "{x}");
        }
    }

    #[test]
    fn scores_agree_with_finite_differences() {
        // The loss is half the square, so its pull is the curve's value.
        let bent = |curve: &Curve, x: f32| {
            let (mut value, mut slope) = ([x], [0.0]);
            let log_slope = bend(curve, &mut value, &mut slope);
            (value, slope, f64::from(value[0]).powi(2) / 2.0 - log_slope)
        };
        for x in [-2.0, -1.1, -0.2, 0.4, 2.9] {
            let ((pull, slope, _), mut scores) = (bent(&curve(), x), Tile::zeros(5, 1));
            score(&curve(), [&[x], &pull, &slope], &mut scores, 0);
            for knot in 0..5 {
                let [down, up] = [-0.01, 0.01].map(|size| {
                    let step = Array1::from_shape_fn(5, |k| if k == knot { size } else { 0.0 });
                    bent(&curve().moved(step.view(), 0.0), x).2
                });
                let found = f64::from(scores.row(knot)[0]);
                assert!((found - (up - down) / 0.02).abs() < 5e-3, "{x}, {knot}");
            }
        }
    }
}
