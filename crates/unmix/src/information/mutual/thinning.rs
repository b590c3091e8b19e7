//! Keeps rows that are close in time from passing for dependence.
//!
//! Two smooth signals trace a curve, on which each sample's nearest neighbours are the samples just
//! before and after it. That looks like dependence even when the signals are unrelated. So such
//! rows are dealt into interleaved sets, and each set is measured by itself.

use super::neighbours::NEIGHBOURS;
use crate::information::column::Ranking;

/// Successive rows may be neighbours this much more often than any two rows are.
const TOLERATED_EXCESS: f64 = 0.02;
const SMALLEST_SET: usize = 60;
const TESTED_PAIRS: usize = 4096;

/// How many interleaved sets the rows should be dealt into: a power of two, and usually 1.
pub(super) fn sets_needed(columns: &[&Ranking]) -> usize {
    let count = columns[0].rows.len();
    let ascending: Vec<u32> = (0..count as u32).collect();
    let ranks: Vec<_> = columns.iter().map(|column| column.by_row(&ascending)).collect();
    let excess = |sets: usize| {
        let share = ((NEIGHBOURS * sets) as f64 / count as f64).powf(1.0 / columns.len() as f64);
        let radius = (0.5 * share * count as f64) as u32;
        let near = |a: usize, b: usize| ranks.iter().all(|rank| rank[a].abs_diff(rank[b]) < radius);
        let rows = (0..count - sets).step_by(count.div_ceil(TESTED_PAIRS));
        let pairs = rows.len() as f64;
        let surplus = rows.map(|row| {
            let unrelated =
                ((row as f64 * std::f64::consts::SQRT_2).fract() * count as f64) as usize;
            i32::from(near(row, row + sets)) - i32::from(near(row, unrelated))
        });
        f64::from(surplus.sum::<i32>()) / pairs
    };
    // Thinning does not part rows that are sorted, and then the least thinning is the best.
    let mut best = (f64::INFINITY, 1);
    let mut sets = 1;
    while best.0 > TOLERATED_EXCESS && count / sets >= SMALLEST_SET.max(8 * columns.len()) {
        let excess = excess(sets);
        if excess < 0.5 * best.0 || excess <= TOLERATED_EXCESS {
            best = (excess, sets);
        }
        sets *= 2;
    }
    best.1
}

/// The ranking within each of `sets` interleaved sets of equal size. Left-over rows are dropped.
pub(super) fn deal(column: &Ranking, sets: usize) -> Vec<Ranking> {
    let (size, bits) = (column.rows.len() / sets, sets.ilog2());
    let empty = |_| Ranking { rows: Vec::with_capacity(size), ties: Vec::new() };
    let mut dealt: Vec<_> = (0..sets).map(empty).collect();
    // For each set, the run of ties that its latest row came from.
    let mut latest = vec![usize::MAX; sets];
    for (run, tied) in column.runs().enumerate() {
        for &row in tied.iter().filter(|&&row| ((row >> bits) as usize) < size) {
            let set = row as usize & (sets - 1);
            let Ranking { rows, ties } = &mut dealt[set];
            if tied.len() > 1 {
                match ties.last_mut() {
                    Some(tie) if latest[set] == run => tie.end += 1,
                    _ => ties.push(rows.len()..rows.len() + 1),
                }
                latest[set] = run;
            }
            rows.push(row >> bits);
        }
    }
    dealt
}
