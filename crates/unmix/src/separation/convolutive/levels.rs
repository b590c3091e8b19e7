//! What counts as lasting and as steady in a channel's levels, moment by moment.

use ndarray::ArrayRef1;

/// A pause of fewer moments is part of the sound. A click of fewer does not set what is loud.
pub(super) const PHRASE: usize = 32;
/// Levels within this factor of each other are those of a steady noise.
pub(super) const STEADY: f64 = 2.0;

/// Marks each run of at least this many `moments` whose levels are steady and below the `ceiling`.
pub(super) fn mark_steady(
    levels: &ArrayRef1<f64>,
    moments: usize,
    ceiling: f64,
    marks: &mut [bool],
) {
    for (first, window) in levels.windows(moments).into_iter().enumerate() {
        let (least, most) = window.fold((f64::INFINITY, 0.0), |(least, most), &level| {
            (level.min(least), level.max(most))
        });
        if most <= STEADY * least && most < ceiling {
            marks[first..first + moments].fill(true);
        }
    }
}
