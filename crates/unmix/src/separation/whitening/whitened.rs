//! The white signals, and the ways to draw on them.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayViewMut2};

use super::{Glitch, Whitening};
use crate::compute::linalg::product;
use crate::compute::{Tile, copy_block};
use crate::progress::Monitor;
use crate::samples::Stretches;
use crate::{Notice, Result, Samples, Threads};

pub(crate) struct Whitened {
    /// The signals in time order. All but the last tile are full.
    pub tiles: Vec<Tile>,
    /// The rows that the tiles hold.
    pub stretches: Stretches,
    /// The positions of the samples that lie far out.
    pub extremes: Vec<usize>,
    /// From centred channels to the signals.
    pub whitener: Array2<f64>,
    /// From the signals back to the channels.
    pub colourer: Array2<f64>,
    pub mean: Array1<f64>,
    pub deviations: Array1<f64>,
    /// What one step of each channel's rounding adds to each signal.
    pub rounding: Array2<f64>,
    /// `None` where only the leading axes were computed.
    pub rank: Option<usize>,
    pub glitches: Vec<Glitch>,
    pub notices: Vec<Notice>,
}

impl Whitened {
    pub fn dimensions(&self) -> usize {
        self.whitener.nrows()
    }

    pub fn rows(&self) -> usize {
        self.stretches.len()
    }

    /// The mean share of a channel's variance that the signals do not hold.
    pub fn share_left_out(&self) -> f64 {
        let channels = self
            .colourer
            .rows()
            .into_iter()
            .zip(&self.deviations)
            .filter(|&(_, &deviation)| deviation > 0.0);
        let held: Array1<f64> =
            channels.map(|(weights, &deviation)| (&weights / deviation).pow2().sum()).collect();
        1.0 - held.mean().unwrap_or(1.0)
    }

    /// Whole tiles from all along the recording, with about `rows` samples among them.
    pub fn spread_tiles(&self, rows: usize) -> Vec<&Tile> {
        let count = rows.div_ceil(Tile::LEN).min(self.tiles.len());
        spread(count, self.tiles.len()).map(|tile| &self.tiles[tile]).collect()
    }

    /// At most `rows` single samples from all along the recording, each `lag` later than at lag 0.
    pub fn spread_samples(&self, rows: usize, lag: usize, threads: &Threads) -> Vec<Tile> {
        let positions: Vec<_> =
            spread(rows.min(self.rows()), self.rows()).map(|at| (at + lag) % self.rows()).collect();
        // Nearly each value misses the cache.
        let cost = 5 * positions.len() * self.dimensions();
        threads.map(cost, positions.chunks(Tile::LEN), |positions| self.gather(positions))
    }

    pub fn gather(&self, positions: &[usize]) -> Tile {
        gather(&self.tiles, positions)
    }

    pub fn excerpt(&self, positions: Range<usize>) -> Tile {
        let mut excerpt = Tile::zeros(self.dimensions(), positions.len());
        for index in positions.start / Tile::LEN..positions.end.div_ceil(Tile::LEN) {
            let offset = index * Tile::LEN;
            let (first, end) = (positions.start.max(offset), positions.end.min(offset + Tile::LEN));
            for row in 0..self.dimensions() {
                excerpt.row_mut(row)[first - positions.start..end - positions.start]
                    .copy_from_slice(&self.tiles[index].row(row)[first - offset..end - offset]);
            }
        }
        excerpt
    }

    /// These signals less some positions, whitened again. They stand for its channels.
    pub fn without(
        &self,
        left_out: Vec<Range<usize>>,
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Self> {
        let part =
            Whitening { left_out, ..Whitening::default() }.run(self, &[], threads, monitor)?;
        Ok(Self { rounding: product(&part.whitener, &self.rounding), ..part })
    }
}

impl Samples for Whitened {
    fn size(&self) -> (usize, usize) {
        (self.rows(), self.dimensions())
    }

    fn read(&self, first: usize, block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let excerpt = self.excerpt(first..first + block.nrows());
        copy_block(excerpt.view().t(), block);
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        self.stretches.positions().skip(1).map(|run| run.start).collect()
    }
}

pub(super) fn gather(tiles: &[Tile], positions: &[usize]) -> Tile {
    let mut gathered = Tile::zeros(tiles[0].rows(), positions.len());
    let mut sample = 0;
    for positions in positions.chunk_by(|first, second| first / Tile::LEN == second / Tile::LEN) {
        let tile = &tiles[positions[0] / Tile::LEN];
        for row in 0..tile.rows() {
            let (from, to) = (tile.row(row), &mut gathered.row_mut(row)[sample..]);
            to.iter_mut().zip(positions).for_each(|(to, at)| *to = from[at % Tile::LEN]);
        }
        sample += positions.len();
    }
    gathered
}

/// One index from each of `count` equal parts of `0..len`, jittered so that no period aliases.
pub(crate) fn spread(count: usize, len: usize) -> impl Iterator<Item = usize> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    (0..count).map(move |part| {
        let (start, end) = (part * len / count, (part + 1) * len / count);
        start + ((part as f64 * GOLDEN).fract() * (end - start) as f64) as usize
    })
}
