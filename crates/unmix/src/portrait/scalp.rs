//! From weights on electrodes to a field over the head.

use ndarray::{Array1, Array2, ArrayRef2, Axis, s};

use super::electrodes::Electrode;
use crate::compute::linalg::{inverse, product};

const LEAST_ELECTRODES: usize = 4;
/// Keeps the spline finite where two channels share a place.
const SLACK: f64 = 1e-6;

/// The channels that are named after positions of the 10-20 or the 10-10 system.
///
/// ```
/// let names = ["EEG Fp1-REF", "Fc5.", "CZ", "o2", "ECG"].map(String::from);
/// let scalp = unmix::Scalp::of_channels(&names).expect("most are electrodes");
/// assert_eq!(scalp.channels, [0, 1, 2, 3]);
/// assert!(scalp.places[0][1] > 0.7 && scalp.places[2] == [0.0, 0.0]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scalp {
    /// The numbers of those channels.
    pub channels: Vec<usize>,
    /// Where each is, seen from above. Cz is at (0, 0), the nasion at (0, 1) and T10 at (1, 0).
    pub places: Vec<[f64; 2]>,
}

impl Scalp {
    /// `None` where a map would mislead: few channels are electrodes, they lie along one line, or
    /// each is a difference between two.
    ///
    /// ```
    /// let has_map = |names: [&str; 4]| unmix::Scalp::of_channels(&names.map(String::from)).is_some();
    /// assert!(has_map(["Fz", "C3", "C4", "Pz"]) && !has_map(["Fz", "Cz", "Pz", "Oz"]));
    /// ```
    pub fn of_channels(names: &[String]) -> Option<Self> {
        let parse =
            |(channel, name): (usize, &String)| Some((channel, Electrode::of_channel(name)?));
        let (channels, found): (Vec<_>, Vec<_>) =
            names.iter().enumerate().filter_map(parse).unzip();
        let (first, reference) = *found.first()?;
        let places: Vec<_> = found.iter().map(|(electrode, _)| electrode.place()).collect();
        let is_map = channels.len() >= LEAST_ELECTRODES.max(names.len().div_ceil(2))
            && found.iter().all(|(_, other)| *other == reference)
            && found.iter().any(|(electrode, _)| electrode.row != first.row)
            && !are_in_line(&places);
        is_map.then_some(Self { channels, places })
    }

    /// The (points, components) values of thin-plate splines through the (channels, components)
    /// `weights`, whose rows are all the recording's channels.
    ///
    /// ```
    /// let scalp = unmix::Scalp::of_channels(&["Fz", "C3", "C4", "Pz"].map(String::from)).unwrap();
    /// let field = scalp.interpolate(&ndarray::array![[2.0], [1.0], [1.0], [0.0]], &[[0.0, 0.0]]);
    /// assert!((field[[0, 0]] - 1.0).abs() < 1e-6);
    /// ```
    pub fn interpolate(&self, weights: &ArrayRef2<f64>, points: &[[f64; 2]]) -> Array2<f64> {
        let count = self.places.len();
        let mut system = Array2::zeros((count + 3, count + 3));
        let at_electrodes = self.basis(&self.places);
        system.slice_mut(s![..count, ..]).assign(&at_electrodes);
        system.slice_mut(s![.., ..count]).assign(&at_electrodes.t());
        system.diag_mut().slice_mut(s![..count]).fill(SLACK);
        let weights = weights.select(Axis(0), &self.channels);
        product(&self.basis(points), &product(&inverse(&system).slice(s![.., ..count]), &weights))
    }

    /// For each point, a bump about each electrode, and then a plane.
    fn basis(&self, points: &[[f64; 2]]) -> Array2<f64> {
        let count = self.places.len();
        Array2::from_shape_fn((points.len(), count + 3), |(point, term)| {
            let [x, y] = points[point];
            let Some(place) = self.places.get(term) else { return [1.0, x, y][term - count] };
            let squared = (x - place[0]).powi(2) + (y - place[1]).powi(2);
            squared * squared.max(f64::MIN_POSITIVE).ln()
        })
    }
}

fn are_in_line(places: &[[f64; 2]]) -> bool {
    let [x, y] = [0, 1].map(|axis| {
        let along: Array1<f64> = places.iter().map(|place| place[axis]).collect();
        &along - along.sum() / places.len() as f64
    });
    x.dot(&x) * y.dot(&y) - x.dot(&y).powi(2) <= 0.01 * (x.dot(&x) + y.dot(&y)).powi(2)
}
