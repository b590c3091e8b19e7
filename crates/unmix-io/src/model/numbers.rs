//! The fields of a model file that hold each kind of separation.

use ndarray::{
    Array1, Array2, Array3, ArrayRef2, ArrayView2, ArrayView3, Axis, LinalgScalar, stack,
};
use serde::{Deserialize, Serialize};
use unmix::{
    AnyUnmixing, Complex64, ConvolutiveUnmixing, Curve, HighPass, PostNonlinearUnmixing, Unmixing,
};

use super::file::damaged;
use crate::Problem;

/// Far above the rounding of any fit, and below what a changed digit that matters would do.
const INVERSE_TOLERANCE: f64 = 1e-5;
/// A frequency that holds next to nothing has matrices so uneven that their product rounds by more.
const UNEVEN_TOLERANCE: f64 = 1e-10;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Numbers {
    Linear(Linear),
    PostNonlinear(PostNonlinear),
    Convolutive(Convolutive),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Linear {
    // Though it may be null, this must be there: to skip a misspelt one would change results.
    #[serde(deserialize_with = "Option::deserialize")]
    high_pass: Option<Filter>,
    #[serde(flatten)]
    matrices: Matrices,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PostNonlinear {
    curves: Vec<Correction>,
    #[serde(flatten)]
    matrices: Matrices,
}

/// Each matrix is for one frequency, and each of its entries is a real and an imaginary part.
#[derive(Serialize, Deserialize)]
pub(super) struct Convolutive {
    reference: usize,
    mean: Vec<f64>,
    components: Vec<Vec<Vec<[f64; 2]>>>,
    mixing: Vec<Vec<Vec<[f64; 2]>>>,
}

#[derive(Serialize, Deserialize)]
struct Matrices {
    mean: Vec<f64>,
    components: Vec<Vec<f64>>,
    mixing: Vec<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
struct Filter {
    cutoff: f64,
    rate: f64,
}

#[derive(Serialize, Deserialize)]
struct Correction {
    knots: Vec<f64>,
    slopes: Vec<f64>,
    start: f64,
}

impl Numbers {
    pub fn of(unmixing: &AnyUnmixing) -> Self {
        match unmixing {
            AnyUnmixing::Linear(it) => Self::Linear(Linear {
                high_pass: it.high_pass().map(|it| Filter { cutoff: it.cutoff(), rate: it.rate() }),
                matrices: Matrices::of(it),
            }),
            AnyUnmixing::PostNonlinear(it) => {
                let correction = |curve: &Curve| Correction {
                    knots: curve.knots().to_vec(),
                    slopes: curve.slopes().to_vec(),
                    start: curve.values()[0],
                };
                let curves = it.curves().iter().map(correction).collect();
                Self::PostNonlinear(PostNonlinear { curves, matrices: Matrices::of(it.linear()) })
            }
            AnyUnmixing::Convolutive(it) => {
                let pairs = |all: ArrayView3<'_, Complex64>| {
                    all.mapv(|it| [it.re, it.im]).outer_iter().map(rows).collect()
                };
                Self::Convolutive(Convolutive {
                    reference: it.reference(),
                    mean: it.mean().to_vec(),
                    components: pairs(it.components()),
                    mixing: pairs(it.mixing()),
                })
            }
        }
    }

    /// The separation, of a recording at this `rate`.
    pub fn into_unmixing(self, rate: Option<f64>) -> Result<AnyUnmixing, Problem> {
        let unmixing = match self {
            Self::Linear(Linear { high_pass, matrices }) => {
                let filter = high_pass.map(|it| HighPass::new(it.cutoff, it.rate));
                Ok(matrices.into_unmixing(filter.transpose().map_err(damaged)?)?.into())
            }
            Self::PostNonlinear(PostNonlinear { curves, matrices }) => {
                let curve =
                    |it: Correction| Curve::from_parts(it.knots.into(), it.slopes.into(), it.start);
                let curves = curves.into_iter().map(curve).collect::<Result<_, _>>();
                let linear = matrices.into_unmixing(None)?;
                PostNonlinearUnmixing::from_parts(curves.map_err(damaged)?, linear).map(Into::into)
            }
            Self::Convolutive(Convolutive { reference, mean, components, mixing }) => {
                let rate = rate.ok_or_else(|| damaged("its \"rate\" is missing"))?;
                let (components, mixing) =
                    (matrices("components", components)?, matrices("mixing", mixing)?);
                ConvolutiveUnmixing::from_parts(components, mixing, mean.into(), reference, rate)
                    .map(Into::into)
            }
        };
        unmixing.map_err(damaged)
    }
}

impl Matrices {
    fn of(unmixing: &Unmixing) -> Self {
        let (components, mixing) = (rows(unmixing.components()), rows(unmixing.mixing()));
        Self { mean: unmixing.mean().to_vec(), components, mixing }
    }

    fn into_unmixing(self, filter: Option<HighPass>) -> Result<Unmixing, Problem> {
        let (components, mixing) =
            (matrix("components", self.components)?, matrix("mixing", self.mixing)?);
        Unmixing::from_parts(components, mixing, self.mean.into(), filter).map_err(damaged)
    }
}

fn rows<T: Clone>(matrix: ArrayView2<'_, T>) -> Vec<Vec<T>> {
    matrix.outer_iter().map(|row| row.to_vec()).collect()
}

fn matrix<T: Clone>(name: &str, rows: Vec<Vec<T>>) -> Result<Array2<T>, Problem> {
    let width = rows.first().map_or(0, Vec::len);
    if let Some(row) = rows.iter().position(|row| row.len() != width) {
        return Err(damaged(format!("rows 0 and {row} of {name:?} differ in length")));
    }
    Array2::from_shape_vec((rows.len(), width), rows.concat()).map_err(damaged)
}

fn matrices(name: &str, all: Vec<Vec<Vec<[f64; 2]>>>) -> Result<Array3<Complex64>, Problem> {
    let all = all.into_iter().map(|rows| matrix(name, rows)).collect::<Result<Vec<_>, _>>()?;
    let stacked = stack(Axis(0), &Vec::from_iter(all.iter().map(|matrix| matrix.view())))
        .map_err(|_| damaged(format!("{name:?} must hold matrices of one shape")))?;
    Ok(stacked.mapv(|[re, im]| Complex64::new(re, im)))
}

/// Whether the components undo the mixing, at every frequency if there are several.
pub(super) fn are_inverses(unmixing: &AnyUnmixing) -> bool {
    let linear = match unmixing {
        AnyUnmixing::Linear(it) => it,
        AnyUnmixing::PostNonlinear(it) => it.linear(),
        AnyUnmixing::Convolutive(it) => {
            let (components, mixing) = (it.components(), it.mixing());
            return components.outer_iter().zip(mixing.outer_iter()).all(|(components, mixing)| {
                let sizes = components.mapv(Complex64::norm).dot(&mixing.mapv(Complex64::norm));
                let tolerance = INVERSE_TOLERANCE + UNEVEN_TOLERANCE * sizes.sum();
                errors(&components, &mixing).iter().all(|error| error.norm() < tolerance)
            });
        }
    };
    let errors = errors(&linear.components(), &linear.mixing());
    errors.iter().all(|error| error.abs() < INVERSE_TOLERANCE)
}

/// Tries one vector without a pattern, which a changed entry of either matrix would move.
fn errors<T: LinalgScalar + From<f64>>(
    components: &ArrayRef2<T>,
    mixing: &ArrayRef2<T>,
) -> Array1<T> {
    let probe: Array1<T> =
        (0..components.nrows()).map(|i| (2.0 + (i as f64).sin()).into()).collect();
    components.dot(&mixing.dot(&probe)) - probe
}
