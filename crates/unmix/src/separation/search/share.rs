//! The samples that one descent looks at.

use std::borrow::Cow;

use super::signals::Signals;
use crate::compute::Tile;

/// Single samples are copied, so there is a limit to them.
const MOST_SCATTERED_VALUES: usize = 1 << 24;

pub(super) struct Share<'a> {
    pub tiles: Vec<Cow<'a, Tile>>,
    pub rows: usize,
    /// How many neighbouring rows they stand for.
    pub span: usize,
}

impl<'a> Share<'a> {
    pub fn all(signals: &Signals<'a>) -> Self {
        Self::of_tiles(signals, usize::MAX)
    }

    /// About this many `rows`, in whole tiles from all along the recording.
    pub fn of_tiles(signals: &Signals<'a>, rows: usize) -> Self {
        // Without its extremes, a share of the samples would be far from white.
        let tiles =
            signals.white.spread_tiles(if signals.extremes.is_some() { usize::MAX } else { rows });
        let rows = tiles.iter().map(|tile| tile.len()).sum();
        Self { tiles: tiles.into_iter().map(Cow::Borrowed).collect(), rows, span: rows }
    }

    /// About this many single `rows`. Where neighbours are correlated, those tell more than tiles.
    pub fn scattered(signals: &Signals<'a>, rows: usize) -> Self {
        let (white, rows) = (signals.white, rows.next_multiple_of(Tile::LEN));
        if 3 * rows > 2 * white.rows() {
            return Self::all(signals);
        }
        if rows * white.dimensions() > MOST_SCATTERED_VALUES {
            return Self::of_tiles(signals, rows);
        }
        let tiles = white.spread_samples(rows, 0, signals.threads);
        Self { tiles: tiles.into_iter().map(Cow::Owned).collect(), rows, span: white.rows() }
    }
}
