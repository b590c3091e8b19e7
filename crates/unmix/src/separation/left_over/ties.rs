//! The dependence that remains between components, judged by its size.

use ndarray::{Array2, ArrayRef2};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Threads;
use crate::compute::{Tile, logarithm};
use crate::separation::Whitened;

const SAMPLES: usize = 9 * Tile::LEN;
const LEVELS: usize = 8;
/// Between the levels. They crowd in the tails, where heartbeats and blinks do their depending.
const PERCENTILES: [usize; LEVELS - 1] = [3, 9, 27, 50, 73, 91, 97];
/// Without it, a level's edge within tied values would sort them by the slightest leak.
const DITHER: f32 = 0.1;
/// Nats. Real components are never exactly independent, and below this it hardly shows.
const TIED: f64 = 0.1;

pub(crate) struct Ties {
    pub information: Array2<f64>,
    tied: Array2<bool>,
}

impl Ties {
    pub fn new(white: &Whitened, unmixing: &ArrayRef2<f64>, threads: &Threads) -> Self {
        let outputs: Vec<_> = white
            .spread_samples(SAMPLES, 0, threads)
            .iter()
            .map(|tile| tile.mixed(unmixing))
            .collect();
        let (count, rows) = (unmixing.nrows(), SAMPLES.min(white.rows()));
        let levels = threads.map(10 * count * rows, 0..count, |output| {
            let mut rng = ChaCha8Rng::seed_from_u64(output as u64);
            let values = outputs.iter().flat_map(|tile| tile.row(output));
            levels_of(
                &values.map(|value| value + rng.random_range(-DITHER..DITHER)).collect::<Vec<_>>(),
            )
        });
        // Shifting one signal in time keeps how slowly each moves, so it shows what chance gives.
        let lower = threads.map(count * count * rows, 0..count, |i| {
            let mut shifted = levels[i].clone();
            shifted.rotate_left(rows * 3 / 8);
            let with = |other: &Vec<u8>| [&levels[i], &shifted].map(|own| information(own, other));
            levels[..i].iter().map(with).collect::<Vec<_>>()
        });
        let pairs = Array2::from_shape_fn((count, count), |(i, j)| {
            lower[i.max(j)].get(i.min(j)).copied().unwrap_or_default()
        });
        Self {
            information: pairs.mapv(|[found, by_chance]| (found - by_chance).max(0.0)),
            tied: pairs.mapv(|[found, by_chance]| found - by_chance > TIED.max(2.0 * by_chance)),
        }
    }

    /// The component to which this one is most strongly tied, if it is tied to any.
    pub fn strongest(&self, component: usize) -> Option<usize> {
        let strength = |other: usize| self.information[(component, other)];
        self.partners(component).max_by(|&i, &j| strength(i).total_cmp(&strength(j)))
    }

    /// The sets of two or more components that ties connect.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for component in 0..self.tied.nrows() {
            let is_partner = |member: &usize| self.tied[(component, *member)];
            let mut joined: Vec<_> =
                groups.extract_if(.., |group| group.iter().any(is_partner)).flatten().collect();
            joined.push(component);
            joined.sort_unstable();
            groups.push(joined);
        }
        groups.retain(|group| group.len() > 1);
        groups.sort_unstable();
        groups
    }

    fn partners(&self, component: usize) -> impl Iterator<Item = usize> {
        (0..self.tied.nrows()).filter(move |&other| self.tied[(component, other)])
    }
}

fn levels_of(values: &[f32]) -> Vec<u8> {
    let mut sorted: Vec<_> = values.iter().step_by(values.len().div_ceil(1024)).copied().collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let edges = PERCENTILES.map(|percentile| sorted[percentile * sorted.len() / 100]);
    values.iter().map(|value| edges.iter().map(|edge| u8::from(value > edge)).sum()).collect()
}

/// The mutual information of the table of two signals' levels.
fn information(first: &[u8], second: &[u8]) -> f64 {
    let mut table = [[0u32; LEVELS]; LEVELS];
    for (&i, &j) in first.iter().zip(second) {
        table[usize::from(i) % LEVELS][usize::from(j) % LEVELS] += 1;
    }
    let rows = table.map(|row| row.iter().sum());
    let columns: [u32; LEVELS] =
        std::array::from_fn(|column| table.iter().map(|row| row[column]).sum());
    let entropy = |counts: &[u32]| {
        let shares = counts.iter().map(|&count| count as f32 / first.len() as f32);
        f64::from(shares.map(|share| -share * logarithm(share)).sum::<f32>())
    };
    entropy(&rows) + entropy(&columns) - entropy(table.as_flattened())
}
