//! Moments in which one microphone stops hearing the room.
//!
//! They look like a source that only the others hear, and would take the place of a real one.

use std::ops::Range;

use ndarray::{ArrayRef1, ArrayRef2, s};

use super::levels::{PHRASE, STEADY, mark_steady};

/// A noise floor shows as a steady level over this many moments.
const FLOOR: usize = 16;
/// A channel that has dropped out is this many times below the least that the room would give it.
const DEPTH: f64 = 5.0;
/// The ratio of two levels swings by more than this where each microphone has a source of its own.
const SWING: f64 = 30.0;
/// A sound this many times louder than any that both channels heard may be a source close to one.
const UNHEARD_OF: f64 = 4.0;

/// Each dropout's channel and moments, from the (moments, channels) `levels`.
pub(super) fn find(levels: &ArrayRef2<f64>) -> Vec<(usize, Range<usize>)> {
    let (moments, channels) = levels.dim();
    let still = Vec::from_iter(levels.columns().into_iter().map(|levels| stillness(&levels)));
    let mut dropouts = Vec::new();
    for channel in 0..channels {
        let witnesses = (0..channels).filter(|&other| other != channel).filter_map(|other| {
            let both_move = (0..moments).filter(|&at| !still[channel][at] && !still[other][at]);
            Witness::new(levels, [channel, other], &Vec::from_iter(both_move))
        });
        let witnesses = Vec::from_iter(witnesses);
        let quiet = Vec::from_iter((0..moments).filter(|&at| still[channel][at]));
        for run in quiet.chunk_by(|at, next| at + 1 == *next) {
            let (first, end) = (run[0], run[0] + run.len());
            if witnesses.iter().any(|it| it.shows_dropout(&levels.slice(s![first..end, ..]))) {
                // It began and ended within the moments on either side.
                dropouts.push((channel, first.saturating_sub(1)..moments.min(end + 1)));
            }
        }
    }
    dropouts
}

/// Whether a channel stands still in each moment, or holds only a low and steady noise.
fn stillness(levels: &ArrayRef1<f64>) -> Vec<bool> {
    let mut still = Vec::from_iter(levels.iter().map(|&level| level == 0.0));
    let loud = levels.fold(0.0, |most, level| level.max(most));
    mark_steady(levels, FLOOR, loud / (DEPTH * STEADY), &mut still);
    still
}

/// An `other` channel whose level a `channel` follows, as long as both move.
struct Witness {
    channel: usize,
    other: usize,
    /// The least that the channel then has of the other's level.
    share: f64,
    /// The other's loud level then.
    loud: f64,
}

impl Witness {
    fn new(levels: &ArrayRef2<f64>, [channel, other]: [usize; 2], both: &[usize]) -> Option<Self> {
        if both.len() < PHRASE {
            return None;
        }
        let ratios = both.iter().map(|&at| levels[(at, channel)] / levels[(at, other)]);
        let [share, _, greatest] = spread(ratios);
        let [.., loud] = spread(both.iter().map(|&at| levels[(at, other)]));
        (greatest < SWING * share).then_some(Self { channel, other, share, loud })
    }

    /// Whether the channel misses what the other hears, in a `run` of levels.
    fn shows_dropout(&self, run: &ArrayRef2<f64>) -> bool {
        let [[least, usual, most], [faint, _, loud]] =
            [self.channel, self.other].map(|channel| spread(run.column(channel).iter().copied()));
        // A microphone that is only far from the source still rises and falls with it.
        let is_deaf = least == 0.0 || loud / faint > STEADY * (most / least);
        is_deaf && DEPTH * usual < self.share * loud && loud < UNHEARD_OF * self.loud
    }
}

/// The 10th, 50th and 90th percentiles of one or more `values`.
fn spread(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_unstable_by(f64::total_cmp);
    [1, 5, 9].map(|tenths| sorted[sorted.len() * tenths / 10])
}
