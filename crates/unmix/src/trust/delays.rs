//! Whether the channels hold delayed copies of the sources.
//!
//! Any instantaneous mixture of independent sources has real cross-spectra, however badly it was
//! separated. So a steady imaginary part shows a delay: Nolte and others, "Identifying true brain
//! interaction from EEG data using the imaginary part of coherency".

use ndarray::{Array2, Array3, ArrayRef2, Axis, s};

use crate::compute::ShortTime;
use crate::separation::Whitened;

const FRAME: usize = 256;
const MOST_FRAMES: usize = 96;
const LEAST_FRAMES: usize = 8;
/// The leading components tell.
const MOST_OUTPUTS: usize = 8;
/// Brain rhythms and heartbeats lag too, but only in a few bands or between a few components.
const STEADY: f64 = 0.05;

pub(super) fn are_present(white: &Whitened, unmixing: &ArrayRef2<f64>) -> bool {
    let (count, frames) =
        (unmixing.nrows().min(MOST_OUTPUTS), (white.rows() / FRAME).min(MOST_FRAMES));
    if count < 2 || frames < LEAST_FRAMES {
        return false;
    }
    let transform = ShortTime::new(FRAME);
    let mut lags = Array3::<f64>::zeros((count, count, transform.bins()));
    for first in (0..frames).map(|frame| frame * (white.rows() - FRAME) / (frames - 1)) {
        let outputs = white.excerpt(first..first + FRAME).mixed(&unmixing.slice(s![..count, ..]));
        let outputs = outputs.view().t().mapv(f64::from);
        // Phases alone, so that a few loud frames cannot agree by chance.
        let phases = transform
            .analyse(&outputs)
            .mapv(|value| value / (value.norm_sqr().sqrt() + f64::MIN_POSITIVE));
        for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
            ndarray::Zip::from(lags.slice_mut(s![i, j, ..]))
                .and(phases.row(i))
                .and(phases.row(j))
                .for_each(|lag, own, other| *lag += (own * other.conj()).im / frames as f64);
        }
    }
    let lower: Array2<f64> =
        lags.pow2().mean_axis(Axis(2)).expect("there are bins") - 0.5 / frames as f64;
    let strongest = |i: usize| {
        (0..count).filter(|&j| j != i).map(|j| lower[(i.max(j), i.min(j))]).fold(0.0, f64::max)
    };
    let mut strongest: Vec<_> = (0..count).map(strongest).collect();
    strongest.sort_by(f64::total_cmp);
    strongest[(count - 1) / 2] > STEADY
}
