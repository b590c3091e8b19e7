//! Whether the sources grow loud and quiet together, as those of real EEG do.
//!
//! Then no unmixing makes them independent. The contrast goes on falling for dozens of steps that
//! are far below the sampling error, and which fit unseen samples no better.

use ndarray::{Array1, ArrayRef2, Axis};

use super::signals::Signals;
use crate::compute::most_first;
use crate::density::LogSpline;

/// Among fewer outputs, one mixed pair could pass for it.
const FEWEST_OUTPUTS: usize = 12;
/// Independent sources that are still partly mixed stay below this correlation.
const SHARED: f64 = 0.006;
const STANDARD_ERRORS: f64 = 4.0;
/// Standard deviations. Beyond them a few samples would decide.
const LOUDEST: f32 = 2.0;

/// Judges by the less Gaussian half of the outputs, which are the first to come apart. Spiky ones
/// are passed over, since between their spikes they hold only what leaks from the others.
pub(super) fn is_shared(
    signals: &Signals<'_>,
    unmixing: &ArrayRef2<f64>,
    densities: &[LogSpline],
) -> bool {
    let mut order = most_first(densities.iter().map(|density| density.negentropy));
    order.retain(|&output| !densities[output].is_spiky());
    if order.len() < FEWEST_OUTPUTS {
        return false;
    }
    let clearest = unmixing.select(Axis(0), &order[..order.len() / 2]);
    let outputs: Vec<_> = signals.probe.iter().map(|tile| tile.mixed(&clearest)).collect();
    let of_output = |output: usize| loudness(outputs.iter().flat_map(|tile| tile.row(output)));
    let (count, rows) = (clearest.nrows(), signals.probe_rows());
    let total =
        (0..count).map(of_output).fold(Array1::<f32>::zeros(rows), |total, own| total + own);

    let pairs = (count * (count - 1)) as f64;
    let mean_correlation = (f64::from(total.dot(&total)) - count as f64) / pairs;
    mean_correlation > SHARED.max(STANDARD_ERRORS * (2.0 / (pairs * rows as f64)).sqrt())
}

/// The size of each value, centred and scaled so that the squares add up to 1.
fn loudness<'a>(values: impl Iterator<Item = &'a f32>) -> Array1<f32> {
    let mut sizes: Array1<f32> = values.map(|value| value.abs().min(LOUDEST)).collect();
    sizes -= sizes.mean().unwrap_or(0.0);
    &sizes / (sizes.dot(&sizes).sqrt() + f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::Threads;
    use crate::density::Detail;
    use crate::progress::Monitor;
    use crate::separation::search::densities::Densities;
    use crate::separation::search::model::SourceModel;
    use crate::separation::search::share::Share;
    use crate::separation::whitening::Whitening;

    /// Whether 16 Gaussian signals seem to share their loudness, once each value is multiplied by
    /// a `gain` of its row and column.
    fn seem_to_share(gain: impl Fn(usize, usize) -> f64) -> bool {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let sources = Array2::from_shape_fn((8000, 16), |(row, column)| {
            gain(row, column) * rng.sample::<f64, _>(StandardNormal)
        });
        let threads = Threads::default();
        let white =
            Whitening::default().run(&sources, &[], &threads, &mut Monitor::unwatched()).unwrap();
        let (signals, unmixing) = (Signals::new(&white, &threads).unwrap(), Array2::eye(16));
        let mut model = Densities::new(&signals, Share::all(&signals), Detail::Broad);
        model.learn(&unmixing);
        is_shared(&signals, &unmixing, model.sources())
    }

    #[test]
    fn only_a_common_swell_is_shared() {
        let swell =
            |row: usize, cycles: usize| 1.0 + 0.3 * (row as f64 * cycles as f64 / 100.0).sin();
        assert!(seem_to_share(|row, _| swell(row, 1)));
        assert!(!seem_to_share(|row, column| swell(row, 1 + column)));
        assert!(!seem_to_share(|row, column| f64::from((row * (column + 1)) % 97 == column)));
    }
}
