//! Estimates from samples, and landscapes.

use ndarray::{Ix1, Ix2, IxDyn};
use pyo3::prelude::*;
use unmix::{Landscape, Minimum, Threads};

use super::convert::{Input, Output, detached, map_array, of_array};
use super::mixture::Mixture;

/// Each minimum's angle, its value, and whether it mixes.
type Minima = Vec<(f64, f64, bool)>;
/// The angles, the two curves, the minima of each, and the spurious angles.
type Curves = ([Vec<f64>; 3], [Minima; 2], Vec<f64>);

#[pyfunction]
pub(super) fn entropy(x: Input<'_, IxDyn>) -> PyResult<f64> {
    of_array(&x, unmix::entropy)
}

#[pyfunction]
pub(super) fn score(x: Input<'_, IxDyn>) -> Output<'_, IxDyn> {
    map_array(&x, unmix::score)
}

#[pyfunction]
pub(super) fn mutual_information(x: Input<'_, IxDyn>, y: Input<'_, IxDyn>) -> PyResult<f64> {
    let y = y.as_array();
    of_array(&x, |x| unmix::mutual_information(x, y))
}

#[pyfunction]
pub(super) fn total_correlation(x: Input<'_, Ix2>) -> PyResult<f64> {
    of_array(&x, unmix::total_correlation)
}

#[pyfunction]
pub(super) fn pairwise_mutual_information(x: Input<'_, Ix2>) -> Output<'_, Ix2> {
    map_array(&x, |x| unmix::pairwise_mutual_information(x, &Threads::default()))
}

#[pyfunction]
pub(super) fn exact_landscape(py: Python<'_>, a: &Mixture, b: &Mixture) -> PyResult<Curves> {
    detached(py, || Landscape::exact(&a.0, &b.0)).map(curves)
}

#[pyfunction]
pub(super) fn estimated_landscape(a: Input<'_, Ix1>, b: Input<'_, Ix1>) -> PyResult<Curves> {
    let b = b.as_array();
    of_array(&a, |a| Landscape::estimated(a, b)).map(curves)
}

fn curves(landscape: Landscape) -> Curves {
    let spurious = landscape.spurious();
    let Landscape {
        angles, entropy, mutual_information, entropy_minima, information_minima, ..
    } = landscape;
    let plain =
        |minima: Vec<Minimum>| minima.iter().map(|m| (m.angle, m.value, m.mixing)).collect();
    let curves = [angles, entropy, mutual_information].map(|curve| curve.to_vec());
    (curves, [entropy_minima, information_minima].map(plain), spurious)
}
