//! Whether the channels hold delayed copies of the sources.
//!
//! Any instantaneous mixture of independent sources has real cross-spectra, however badly it was
//! separated. So a steady imaginary part shows a delay: Nolte and others, "Identifying true brain
//! interaction from EEG data using the imaginary part of coherency".

use ndarray::{Array1, Array3, ArrayRef2, ArrayView1, Axis, Zip, s};
use num_complex::Complex64;

use crate::compute::ShortTime;
use crate::separation::Whitened;

/// A fixed number of frames makes the test one of size. Short recordings get short frames.
const FRAMES: usize = 128;
const LONGEST_FRAME: usize = 512;
const SHORTEST_FRAME: usize = 16;
const MOST_OUTPUTS: usize = 6;
/// The power of a bin, beside the mean, below which a filter has emptied it.
const EMPTY: f64 = 1e-4;
/// The median squared lag, over its mean by chance, that shows a delay.
const STEADY: f64 = 2.2;
/// The share of an output that a filter on another must explain, to show one.
const COHERENT: f64 = 0.15;

/// Brain rhythms and heartbeats lag too, but only in some bands or between some components.
/// So every output must follow another in most of the spectrum.
///
/// Delays that mirror each other cancel in the imaginary part. They still leave the outputs
/// coherent, which tells as long as they `are_pinned`, and not just left mixed.
pub(crate) fn are_present(white: &Whitened, unmixing: &ArrayRef2<f64>, are_pinned: bool) -> bool {
    let outputs = unmixing.slice(s![..;-(unmixing.nrows().div_ceil(MOST_OUTPUTS) as isize), ..]);
    let frame = (2 * white.rows() / FRAMES + 1).next_power_of_two().min(2 * LONGEST_FRAME) / 2;
    let count = outputs.nrows();
    if count < 2 || frame < SHORTEST_FRAME {
        return false;
    }
    let spectra = CrossSpectra::new(white, &outputs, frame);
    let follows =
        |i: usize, j: usize| spectra.lags(i, j) || (are_pinned && spectra.is_coherent(i, j));
    (0..count).all(|i| (0..count).any(|j| i != j && follows(i.max(j), i.min(j))))
}

/// Sums over the frames, as (output, output up to that one, bin that is not empty).
struct CrossSpectra {
    products: Array3<Complex64>,
    /// The sines of the differences in phase. Unlike products, a few loud frames cannot sway them.
    sines: Array3<f64>,
}

impl CrossSpectra {
    fn new(white: &Whitened, outputs: &ArrayRef2<f64>, frame: usize) -> Self {
        let (transform, count) = (ShortTime::new(frame), outputs.nrows());
        let shape = (count, count, transform.bins());
        let (mut products, mut sines) = (Array3::<Complex64>::zeros(shape), Array3::zeros(shape));
        for first in (0..FRAMES).map(|index| index * (white.rows() - frame) / (FRAMES - 1)) {
            let excerpt = white.excerpt(first..first + frame).mixed(outputs);
            let spectra = transform.analyse(&excerpt.view().t().mapv(f64::from));
            for (i, j) in (0..count).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let sums =
                    Zip::from(products.slice_mut(s![i, j, ..])).and(sines.slice_mut(s![i, j, ..]));
                sums.and(spectra.row(i)).and(spectra.row(j)).for_each(|sum, sine, own, other| {
                    let product = own * other.conj();
                    *sum += product;
                    *sine += product.im / (product.norm_sqr().sqrt() + f64::MIN_POSITIVE);
                });
            }
        }
        let powers: Array1<f64> =
            (0..shape.2).map(|bin| (0..count).map(|i| products[(i, i, bin)].re).sum()).collect();
        let least = EMPTY * powers.sum() / powers.len() as f64;
        let occupied: Vec<_> = (0..powers.len()).filter(|&bin| powers[bin] >= least).collect();
        Self {
            products: products.select(Axis(2), &occupied),
            sines: sines.select(Axis(2), &occupied),
        }
    }

    /// The phase must also turn with frequency. Converters that sample their channels one after
    /// another lag by less than a sample, which hardly turns it, and does no harm.
    fn lags(&self, i: usize, j: usize) -> bool {
        const APART: usize = 4;
        let sines = self.sines.slice(s![i, j, ..]);
        let turns: Array1<f64> = sines
            .iter()
            .zip(sines.iter().skip(APART))
            .map(|(low, high)| (high - low).powi(2))
            .collect();
        !turns.is_empty()
            && median(sines.pow2().view()) * 2.0 / FRAMES as f64 > STEADY
            && median(turns.view()) / FRAMES as f64 > STEADY / 2.0
    }

    fn is_coherent(&self, i: usize, j: usize) -> bool {
        let powers = [i, j].map(|own| {
            self.products.slice(s![own, own, ..]).mapv(|power| power.re + f64::MIN_POSITIVE)
        });
        let coherence = self.products.slice(s![i, j, ..]).mapv(|product| product.norm_sqr())
            / &powers[0]
            / &powers[1];
        // Where one output is all but silent, the slightest leak is coherent. So weigh by power too.
        median(coherence.view()) > COHERENT
            && powers.iter().all(|powers| coherence.dot(powers) > COHERENT * powers.sum())
    }
}

fn median(values: ArrayView1<'_, f64>) -> f64 {
    *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}
