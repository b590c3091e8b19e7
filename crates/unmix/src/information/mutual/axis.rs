//! Places ranks along an axis, where the ranks within any distance can be counted at once.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::neighbours::EXTENT;

/// Each rank has a slot of its own, and a random place in it so that no two distances are equal.
pub(super) struct RankAxis {
    pub positions: Vec<i32>,
    /// For each slot, the number of ranks in the slots before it.
    earlier: Vec<u32>,
    /// A slot is 2 to this power wide.
    shift: u32,
}

impl RankAxis {
    /// The ranks of each of `classes` stand apart, so that no neighbourhood straddles their edges.
    pub fn new(count: usize, classes: &[Range<usize>]) -> Self {
        let mut margins = vec![0; count + 1];
        for class in classes {
            margins[class.start] += class.len();
            margins[class.end] += class.len();
        }
        let slots = count + margins.iter().sum::<usize>();
        let shift = (EXTENT as usize / slots).ilog2();
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let (mut positions, mut earlier) = (Vec::with_capacity(count), Vec::with_capacity(slots));
        for (rank, margin) in (0..count as u32).zip(margins) {
            earlier.extend(std::iter::repeat_n(rank, margin + 1));
            let inside = rng.random::<u32>() & ((1 << shift) - 1);
            positions.push(((earlier.len() - 1) << shift) as i32 + inside as i32);
        }
        Self { positions, earlier, shift }
    }

    /// The number of positions strictly within `radius` of `centre`.
    #[inline]
    pub fn within(&self, centre: i32, radius: i32) -> usize {
        self.below(centre + radius) - self.below(centre - radius + 1)
    }

    fn below(&self, limit: i32) -> usize {
        let slot = (limit.max(0) as usize >> self.shift).min(self.earlier.len() - 1);
        let rank = self.earlier[slot] as usize;
        rank + usize::from(self.positions[rank] < limit)
    }
}
