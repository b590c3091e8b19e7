//! Seeded sources and mixtures, and measures of how well they were separated.

use ndarray::{Array1, Array2, ArrayRef2, Axis};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Cauchy, Exp1, StandardNormal};
use unmix::Fit;

#[derive(Clone, Copy, Debug)]
pub enum Law {
    Gaussian,
    Laplace,
    Uniform,
    Exponential,
    Cauchy,
    /// ±1, with Gaussian noise of this size.
    Binary(f64),
    /// −1, 0 and 1 in the ratio 1 : 4 : 1, which has no kurtosis.
    Ternary,
    /// Gaussian, with a spike of this height in this share of the samples.
    Spikes(f64, f64),
    /// Laplace in this share of the samples, and exactly zero in the rest.
    Sparse(f64),
}

/// Peaked, flat, skewed and two-moded.
pub const VARIED: [Law; 4] = [Law::Laplace, Law::Uniform, Law::Exponential, Law::Binary(0.4)];

pub struct Draw(pub ChaCha8Rng);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    fn value(&mut self, law: Law) -> f64 {
        let sign = if self.0.random() { 1.0 } else { -1.0 };
        match law {
            Law::Gaussian => self.normal(),
            Law::Laplace => sign * self.0.sample::<f64, _>(Exp1),
            Law::Uniform => self.0.random(),
            Law::Exponential => self.0.sample(Exp1),
            Law::Cauchy => self.0.sample(Cauchy::new(0.0, 1.0).unwrap()),
            Law::Binary(noise) => sign + noise * self.normal(),
            Law::Ternary => sign * f64::from(self.0.random_ratio(1, 3)) + 0.1 * self.normal(),
            Law::Sparse(share) => f64::from(self.0.random_bool(share)) * self.value(Law::Laplace),
            Law::Spikes(height, share) => {
                height * f64::from(self.0.random_bool(share)) + self.normal()
            }
        }
    }

    /// Centred sources of unit variance, as (rows, sources).
    pub fn sources(&mut self, laws: &[Law], rows: usize) -> Array2<f64> {
        standardised(&Array2::from_shape_fn((rows, laws.len()), |(_, source)| {
            self.value(laws[source])
        }))
    }

    /// A dense, well conditioned (channels, sources) matrix.
    pub fn mixing(&mut self, channels: usize, sources: usize) -> Array2<f64> {
        let mut matrix = Array2::from_shape_simple_fn((channels, sources), || self.normal());
        for source in 0..sources {
            let earlier = matrix.slice(ndarray::s![.., ..source]).to_owned();
            let column =
                &matrix.column(source) - earlier.dot(&earlier.t().dot(&matrix.column(source)));
            matrix.column_mut(source).assign(&(&column / column.dot(&column).sqrt()));
        }
        let gains = Array1::from_shape_simple_fn(channels, || self.0.random_range(1.0..2.0));
        matrix * gains.insert_axis(Axis(1))
    }

    pub fn mixture(&mut self, laws: &[Law], rows: usize) -> Mixture {
        let sources = self.sources(laws, rows);
        self.mix(&sources)
    }

    pub fn mix(&mut self, sources: &Array2<f64>) -> Mixture {
        let (sources, mixing) =
            (standardised(sources), self.mixing(sources.ncols(), sources.ncols()));
        Mixture { recording: sources.dot(&mixing.t()), sources, mixing }
    }
}

pub struct Mixture {
    pub sources: Array2<f64>,
    pub mixing: Array2<f64>,
    pub recording: Array2<f64>,
}

impl Mixture {
    /// The share of each output's power that is not from its strongest source.
    pub fn leaks(&self, components: &ArrayRef2<f64>) -> Array1<f64> {
        let powers = components.dot(&self.mixing).pow2();
        powers.map_axis(Axis(1), |powers| 1.0 - largest(powers.iter().copied()) / powers.sum())
    }

    pub fn worst_leak(&self, fit: &Fit) -> f64 {
        largest(self.leaks(&fit.unmixing.components()))
    }
}

pub fn standardised(signals: &ArrayRef2<f64>) -> Array2<f64> {
    (&signals.view() - signals.mean_axis(Axis(0)).unwrap()) / signals.std_axis(Axis(0), 0.0)
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |most, value| if value > most || value.is_nan() { value } else { most })
}

pub fn largest_difference(first: &ArrayRef2<f64>, second: &ArrayRef2<f64>) -> f64 {
    largest((first - second).abs())
}

/// Asserts that each source has one component, in the first rows of `recording`, and no more.
#[track_caller]
pub fn assert_recovers(sources: &ArrayRef2<f64>, fit: &Fit, recording: &ArrayRef2<f64>) {
    let rows = recording.slice(ndarray::s![..sources.nrows(), ..]);
    let outputs = standardised(&rows.dot(&fit.unmixing.components().t()));
    assert_eq!(outputs.ncols(), sources.ncols(), "{:?}", fit.notices);
    let correlations = (standardised(sources).t().dot(&outputs) / sources.nrows() as f64).abs();
    let best = correlations.map_axis(Axis(1), |row| largest(row.iter().copied()));
    assert!(best.iter().all(|&correlation| correlation > 0.99), "{best}");
}

/// White noise through a resonance at this `angle`, in radians a sample.
pub fn resonance(draw: &mut Draw, radius: f64, angle: f64, rows: usize) -> Array1<f64> {
    let mut last = [0.0; 2];
    Array1::from_shape_simple_fn(rows, || {
        last = [
            2.0 * radius * angle.cos() * last[0] - radius * radius * last[1] + draw.normal(),
            last[0],
        ];
        last[0]
    })
}

/// Gaussian sources that differ only in their spectra, and then sources of the other `laws`.
pub fn resonant_mixture(seed: u64, resonances: usize, laws: &[Law], rows: usize) -> Mixture {
    let mut draw = Draw::new(seed);
    let mut sources = draw.sources(&[&vec![Law::Gaussian; resonances], laws].concat(), rows);
    for source in 0..resonances {
        sources.column_mut(source).assign(&resonance(
            &mut draw,
            0.9,
            0.3 + 0.5 * source as f64,
            rows,
        ));
    }
    draw.mix(&sources)
}
