//! Points and weights that turn an expectation under a mixture into a sum.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView2, s};

use super::JointMixture;

/// The positive half of the eight-point Gauss–Legendre rule on [−1, 1]: nodes and weights.
const GAUSS_LEGENDRE: [(f64, f64); 4] = [
    (0.183_434_642_495_649_8, 0.362_683_783_378_362),
    (0.525_532_409_916_329, 0.313_706_645_877_887_3),
    (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
    (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
];
/// A Gaussian has no mass, to double precision, beyond this many standard deviations.
const REACH: f64 = 8.5;
/// The shortest panel for a slanted mode, as a share of its spread along the first axis.
const FINEST_PANEL: f64 = 1.0 / 16.0;
/// With more modes, a grid on the plane takes too long.
const MOST_MODES_IN_PLANE: usize = 256;
/// The quasi-random points that serve where a grid cannot: in all, and at least for each mode.
const SCATTERED_POINTS: (usize, usize) = (1 << 19, 64);

/// The expectation of f is Σ `weights` f(`points`).
pub(crate) struct Quadrature {
    pub points: Array2<f64>,
    pub weights: Array1<f64>,
}

/// A stretch of an axis that holds mass, and the longest panel that resolves it.
struct Stretch {
    mean: f64,
    std: f64,
    panel: f64,
}

impl JointMixture {
    /// A rule that is good to about eight digits in one or two dimensions, and three in more.
    pub(crate) fn quadrature(&self) -> Quadrature {
        let nodes: Vec<f64> = match self.dimensions() {
            1 => self.first_axis().into_iter().flatten().collect(),
            2 if self.order() <= MOST_MODES_IN_PLANE => self.plane(),
            _ => return self.scattered(),
        };
        let size = self.dimensions();
        let nodes = ArrayView2::from_shape((nodes.len() / (size + 1), size + 1), &nodes)
            .expect("each node is its coordinates and a volume");
        let points = nodes.slice(s![.., ..size]).to_owned();
        let weights = self.log_density_at(points.view()).exp() * nodes.column(size);
        Quadrature { points, weights }
    }

    fn first_axis(&self) -> Vec<[f64; 2]> {
        let stretches = self.modes.iter().map(|mode| {
            let std = mode.covariance.root[[0, 0]];
            let across = mode.covariance.precision[[0, 0]].sqrt().recip();
            Stretch { mean: mode.mean[0], std, panel: across.max(FINEST_PANEL * std) }
        });
        line(&stretches.collect::<Vec<_>>())
    }

    /// For each node of the first axis, a rule that follows the modes along the second.
    fn plane(&self) -> Vec<f64> {
        let mut nodes = Vec::new();
        for [x, width] in self.first_axis() {
            let stretches = self.modes.iter().filter_map(|mode| {
                let root = &mode.covariance.root;
                let offset = (x - mode.mean[0]) / root[[0, 0]];
                let (mean, std) = (mode.mean[1] + root[[1, 0]] * offset, root[[1, 1]]);
                (offset.abs() < REACH).then_some(Stretch { mean, std, panel: std })
            });
            let column = line(&stretches.collect::<Vec<_>>());
            nodes.extend(column.into_iter().flat_map(|[y, height]| [x, y, width * height]));
        }
        nodes
    }

    /// The same quasi-random normal points under each mode.
    fn scattered(&self) -> Quadrature {
        let each = (SCATTERED_POINTS.0 / self.order()).max(SCATTERED_POINTS.1);
        let normal = quasi_normal(each, self.dimensions());
        let mut points = Array2::zeros((each * self.order(), self.dimensions()));
        for (index, mode) in self.modes.iter().enumerate() {
            let own = normal.dot(&mode.covariance.root.t()) + &mode.mean;
            points.slice_mut(s![index * each..(index + 1) * each, ..]).assign(&own);
        }
        let weight = |row: usize| self.modes[row / each].weight / each as f64;
        Quadrature { weights: Array1::from_shape_fn(points.nrows(), weight), points }
    }
}

/// Nodes and widths along one axis, in panels as short as the narrowest mode present needs.
fn line(stretches: &[Stretch]) -> Vec<[f64; 2]> {
    let mut nodes = Vec::new();
    let mut left = f64::NEG_INFINITY;
    loop {
        let (mut right, mut occupied) = (f64::INFINITY, false);
        for Stretch { mean, std, panel } in stretches {
            let start = mean - REACH * std;
            if left < start {
                right = right.min(start.max(left + panel));
            } else if left < mean + REACH * std {
                (right, occupied) = (right.min((left + panel).max(left.next_up())), true);
            }
        }
        if right == f64::INFINITY {
            return nodes;
        }
        if occupied {
            let half = (right - left) / 2.0;
            for (node, weight) in GAUSS_LEGENDRE {
                nodes.extend([-node, node].map(|node| [left + half * (1.0 + node), half * weight]));
            }
        }
        left = right;
    }
}

/// A Kronecker sequence on the square roots of the primes, made normal by the Box–Muller map.
fn quasi_normal(count: usize, dimensions: usize) -> Array2<f64> {
    let primes = (2_u32..).filter(|&n| (2..=n.isqrt()).all(|divisor| n % divisor != 0));
    let strides: Vec<f64> = primes.take(dimensions + 1).map(|p| f64::from(p).sqrt()).collect();
    Array2::from_shape_fn((count, dimensions), |(row, axis)| {
        let uniform = |axis: usize| ((row as f64 + 0.5) * strides[axis]).fract();
        let radius = (-2.0 * (1.0 - uniform(axis & !1)).ln()).sqrt();
        radius * (TAU * (uniform(axis | 1) + (axis % 2) as f64 / 4.0)).cos()
    })
}
