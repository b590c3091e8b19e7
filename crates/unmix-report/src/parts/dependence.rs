//! The dependence that remains between pairs of components.

use askama::Template;
use ndarray::ArrayRef2;
use unmix::strongest_pairs;

/// More cells would be smaller than a pixel.
const MOST_SHOWN: usize = 128;
/// The nats at which each shade starts. They are fixed, so that a clean separation looks clean.
const SHADES: [f64; 5] = [0.01, 0.02, 0.05, 0.1, 0.2];

/// Its `Display` form is a `<figure>` element.
#[derive(Template)]
#[template(path = "report/dependence.html")]
pub(crate) struct DependenceMatrix {
    shown: usize,
    count: usize,
    /// Where each shade starts, and its cells as a path.
    shades: Vec<(f64, String)>,
    strongest: Option<([usize; 2], f64)>,
}

impl DependenceMatrix {
    /// From the mutual information of each pair, in nats.
    pub fn new(information: &ArrayRef2<f64>) -> Self {
        let (count, shown) = (information.nrows(), information.nrows().min(MOST_SHOWN));
        let mut shades = SHADES.map(|least| (least, String::new())).to_vec();
        for ((i, j), nats) in information.indexed_iter() {
            let shade = shades.iter_mut().rfind(|shade| *nats >= shade.0);
            if let Some((_, cells)) = shade.filter(|_| i != j && i.max(j) < shown) {
                *cells += &format!("M{j} {i}h1v1h-1z");
            }
        }
        Self { shown, count, shades, strongest: strongest_pairs(information).first().copied() }
    }

    /// The numbered components, each with the percent of a side at which it lies.
    fn ticks(&self) -> impl Iterator<Item = (usize, f64)> {
        let step = [1, 2, 5, 10].into_iter().find(|step| 12 * step >= self.shown).unwrap_or(20);
        (0..self.shown).step_by(step).map(|at| (at, 100.0 * (at as f64 + 0.5) / self.shown as f64))
    }
}
