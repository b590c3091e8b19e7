//! Finds the frequencies whose outputs came out in another order, and puts them back.
//!
//! They are the spurious minima of this contrast, which no descent can leave. Three things tell
//! which source an output is: when it is active beside all frequencies, when it is active beside
//! the nearby ones, and where it comes from. After Sawada, Mukai, Araki and Makino, "A robust and
//! precise method for solving the permutation problem of frequency-domain blind source separation".

use ndarray::{Array2, ArrayRef2};

use super::bin::{Bin, reorder_rows};
use super::directions::Directions;
use super::spectra::{Spectra, sum};
use crate::Result;
use crate::compute::{Kernels, Tile};
use crate::progress::Monitor;

/// A band is judged by those around it, since its own bins tend to be swapped together.
const BAND: usize = 16;
const BANDS_EACH_SIDE: usize = 2;
/// Nearby bands would confirm one another's swap, so the first rounds do not ask them.
const ROUNDS_FROM_AFAR: usize = 2;
const ROUNDS_WITH_NEIGHBOURS: usize = 3;
/// Keeps a silent frame from favouring any source.
const SILENCE: f32 = 1e-6;

/// Reorders the outputs of each bin. `live` are the channels that are not flat.
pub(super) fn undo(
    spectra: &mut Spectra<'_>,
    live: &[usize],
    monitor: &mut Monitor<'_>,
) -> Result<()> {
    let (threads, cost) = (spectra.threads, spectra.cost());
    let mut activities: Vec<Vec<_>> =
        threads.map(cost, spectra.bins.chunks(BAND), |band| band.iter().map(activity).collect());
    for (rounds, reach) in [(ROUNDS_FROM_AFAR, 0), (ROUNDS_WITH_NEIGHBOURS, BANDS_EACH_SIDE)] {
        let directions = Directions::find(spectra, live);
        for _ in 0..rounds {
            monitor.report()?;
            let bands = spectra.bins.chunks(BAND).zip(&activities);
            let pooled = threads.map(cost, bands, |(bins, activities)| {
                sum(bins.iter().map(|bin| bin.say).zip(activities))
            });
            let everywhere = pattern(pooled.iter());
            let bands = spectra.bins.chunks_mut(BAND).zip(&mut activities).enumerate();
            threads.map(cost, bands, |(band, (bins, activities))| {
                let below = &pooled[band.saturating_sub(reach)..band];
                let nearby = pattern(below.iter().chain(pooled[band + 1..].iter().take(reach)));
                let guide = sum(everywhere.iter().chain(&nearby).map(|pattern| (1.0, pattern)));
                follow(&guide, &directions, band * BAND, bins, activities);
            });
        }
    }
    Ok(())
}

/// Each output's share of the bin's power over time, standardised.
fn activity(bin: &Bin) -> Tile {
    let mut totals = vec![SILENCE * bin.sources() as f32; bin.powers.len()];
    for source in 0..bin.sources() {
        totals.iter_mut().zip(bin.powers.row(source)).for_each(|(total, power)| *total += power);
    }
    let mut shares = bin.powers.clone();
    for source in 0..bin.sources() {
        for (share, total) in shares.row_mut(source).iter_mut().zip(&totals) {
            *share = (*share + SILENCE) / total;
        }
    }
    Kernels::best().standardise(&mut shares);
    shares
}

/// What the activities of some bands have in common, if there are any.
fn pattern<'a>(bands: impl Iterator<Item = &'a Tile>) -> Option<Tile> {
    let mut pattern = sum(bands.map(|band| (1.0, band)));
    Kernels::best().standardise(&mut pattern);
    (pattern.rows() > 0).then_some(pattern)
}

/// Gives each bin, from the `first` on, the order that best fits the `guide` and the `directions`.
fn follow(
    guide: &Tile,
    directions: &Directions,
    first: usize,
    bins: &mut [Bin],
    activities: &mut [Tile],
) {
    let mut likeness = Array2::zeros((guide.rows(), guide.rows()));
    for (index, (bin, activity)) in (first..).zip(bins.iter_mut().zip(activities)) {
        directions.shares(bin, index, &mut likeness);
        likeness *= directions.coherence;
        Kernels::best().add_correlation(activity, guide, &mut likeness);
        let order = best_order(&likeness);
        if !order.is_sorted() {
            bin.reorder(&order);
            reorder_rows(activity, &order);
        }
    }
}

/// The output for each source, so that the (outputs, sources) `likeness` has the largest sum.
fn best_order(likeness: &ArrayRef2<f64>) -> Vec<usize> {
    let count = likeness.nrows();
    // For each set of outputs: the best sum when they go to the first sources, and the last of them.
    let mut best = vec![(0.0, 0); 1 << count];
    for set in 1..best.len() {
        let source = set.count_ones() as usize - 1;
        best[set] = (0..count)
            .filter(|output| set & (1 << output) != 0)
            .map(|output| (best[set ^ (1 << output)].0 + likeness[(output, source)], output))
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .expect("the set is not empty");
    }
    let (mut order, mut set) = (vec![0; count], best.len() - 1);
    for output in order.iter_mut().rev() {
        *output = best[set].1;
        set ^= 1 << *output;
    }
    order
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_best_order_is_not_the_greedy_one() {
        let likeness = array![[9.0, 8.0, 0.0], [0.0, 0.0, 1.0], [8.0, 0.0, 0.0]];
        assert_eq!(best_order(&likeness), [2, 0, 1]);
    }
}
