//! The order of a column's samples, which is all that mutual information depends on.

use std::ops::Range;

use ndarray::ArrayView1;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::order::sort_key;

/// A column's rows in order of their values.
#[derive(Clone, PartialEq)]
pub struct Ranking {
    /// The row at each rank.
    pub rows: Vec<u32>,
    /// The runs of ranks that hold equal values.
    pub ties: Vec<Range<usize>>,
}

impl Ranking {
    /// The same for every strictly monotone map of `column`, rising or falling. Ties are in row
    /// order.
    pub fn of(column: ArrayView1<'_, f64>) -> Self {
        let falls =
            column.iter().find(|&&value| value != column[0]).is_some_and(|&v| v < column[0]);
        let sign = if falls { -1.0 } else { 1.0 };
        let mut keyed: Vec<_> = column.iter().map(|&v| sort_key(sign * v)).zip(0..).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        let (mut ties, mut start) = (Vec::new(), 0);
        for run in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            if run.len() > 1 {
                run.sort_unstable();
                ties.push(start..start + run.len());
            }
            start += run.len();
        }
        Self { rows: keyed.into_iter().map(|(_, row)| row).collect(), ties }
    }

    /// With tied rows in a random order, which adds no information and removes none.
    pub fn untied(mut self, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        for run in &self.ties {
            self.rows[run.clone()].shuffle(&mut rng);
        }
        self
    }

    /// The ranking of the column after each row has moved to its place in `destinations`.
    pub fn moved(&self, destinations: &[u32]) -> Self {
        let rows = self.rows.iter().map(|&row| destinations[row as usize]).collect();
        Self { rows, ties: self.ties.clone() }
    }

    /// The rows that hold each value, in order.
    pub fn runs(&self) -> impl Iterator<Item = &[u32]> {
        let (mut ties, mut next) = (self.ties.iter().peekable(), 0);
        std::iter::from_fn(move || {
            let run = ties.next_if(|run| run.start == next).cloned().unwrap_or(next..next + 1);
            next = run.end;
            self.rows.get(run)
        })
    }

    /// For each row, the first row that has the same value.
    pub fn labels(&self) -> Vec<u32> {
        let mut by_rank = self.rows.clone();
        for run in &self.ties {
            let rows = &mut by_rank[run.clone()];
            rows.fill(rows.iter().copied().fold(u32::MAX, u32::min));
        }
        self.by_row(&by_rank)
    }

    /// For each row, the item of `by_rank` at its rank.
    pub fn by_row<T: Copy + Default>(&self, by_rank: &[T]) -> Vec<T> {
        let mut items = vec![T::default(); self.rows.len()];
        self.rows.iter().zip(by_rank).for_each(|(&row, &item)| items[row as usize] = item);
        items
    }
}
