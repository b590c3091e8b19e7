//! Channels that share no sound with the rest, such as an input with nothing plugged in.
//!
//! Their level says nothing, since a real microphone may have any gain and any units. But once
//! scaled, their noise would take the place of a source, or become the channel at which all are heard.

use ndarray::{Array2, ArrayRef1, ArrayViewMut2, Axis, Zip};
use num_complex::{Complex32, Complex64};

use crate::{Result, Samples, Threads};

/// The coherence beyond chance that shows a shared sound.
const SHARED: f64 = 0.08;
/// Overlapping frames are alike, so this many are worth one.
const FRAMES_FOR_ONE: f64 = 2.4;
/// Bins that are looked at, from all along the spectrum.
const BINS: usize = 512;

/// The `live` channels of steady level outside the main group that hear the same sounds: the one
/// with the most channels whose level `varies`, then with the most channels, and then the first.
///
/// `frames` are (channels, bins) spectra.
pub(super) fn among(
    frames: &[Array2<Complex32>],
    live: &[usize],
    varies: &[bool],
    threads: &Threads,
) -> Vec<usize> {
    let pairs =
        live.iter().flat_map(|&i| live.iter().filter(move |&&j| j < i).map(move |&j| [i, j]));
    let pairs: Vec<_> = pairs.collect();
    let cost = 5 * BINS * frames.len() * pairs.len();
    let shared = threads.map(cost, &pairs, |&pair| coherence(frames, pair) > SHARED);
    // Each channel's group goes by its first member.
    let mut groups = Vec::from_iter(0..varies.len());
    for (pair, _) in pairs.iter().zip(shared).filter(|&(_, shared)| shared) {
        let [one, other] = pair.map(|channel| groups[channel]);
        let joined = groups.iter_mut().filter(|group| **group == one.max(other));
        joined.for_each(|group| *group = one.min(other));
    }
    let standing = |&group: &usize| {
        let members = live.iter().filter(|&&channel| groups[channel] == group);
        (members.clone().filter(|&&channel| varies[channel]).count(), members.count())
    };
    let main = live.iter().rev().copied().max_by_key(standing);
    let (members, mut strays): (Vec<usize>, Vec<usize>) =
        live.iter().partition(|&&channel| Some(groups[channel]) == main);
    // Microphones that each lie close to a source share too little to tell, yet all are wanted.
    let is_clear = members.len() > 1 || members.iter().any(|&member| varies[member]);
    strays.retain(|&channel| is_clear && !varies[channel]);
    strays
}

/// The share of either channel's power that a filter on the other explains, less what chance gives.
/// Bins count by the fourth root of their power, so neither empty ones nor a common hum decide.
fn coherence(frames: &[Array2<Complex32>], pair: [usize; 2]) -> f64 {
    let every = frames[0].ncols().div_ceil(BINS) as isize;
    let bins = ndarray::Slice::new(0, None, every);
    let mut sums = frames[0].row(0).slice_axis(Axis(0), bins).map(|_| (Complex64::ZERO, 0.0, 0.0));
    for frame in frames {
        let [first, second] = pair.map(|channel| frame.row(channel).slice_axis_move(Axis(0), bins));
        Zip::from(&mut sums).and(first).and(second).for_each(|sums, first, second| {
            let product = first * second.conj();
            sums.0 += Complex64::new(product.re.into(), product.im.into());
            sums.1 += f64::from(first.norm_sqr());
            sums.2 += f64::from(second.norm_sqr());
        });
    }
    let (mut explained, mut votes) = (0.0, f64::MIN_POSITIVE);
    for (product, first, second) in sums {
        let powers: f64 = first * second + f64::MIN_POSITIVE;
        let vote = powers.sqrt().sqrt().sqrt();
        (explained, votes) = (explained + vote * product.norm_sqr() / powers, votes + vote);
    }
    explained / votes - FRAMES_FOR_ONE / frames.len() as f64
}

/// A recording in which some channels stand still at their means.
pub(super) struct Muted<'a> {
    pub recording: &'a dyn Samples,
    pub channels: &'a [usize],
    pub mean: &'a ArrayRef1<f64>,
}

impl Samples for Muted<'_> {
    fn size(&self) -> (usize, usize) {
        self.recording.size()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        self.recording.read(first, block.view_mut())?;
        self.channels
            .iter()
            .for_each(|&channel| block.column_mut(channel).fill(self.mean[channel]));
        Ok(())
    }

    fn step(&self, channel: usize) -> Option<f64> {
        self.recording.step(channel)
    }

    fn breaks(&self) -> Vec<usize> {
        self.recording.breaks()
    }
}
