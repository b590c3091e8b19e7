//! Sorting finite numbers.

/// The nanoseconds that sorting some columns takes, less what starting threads would cost.
pub fn sorting_cost(count: usize, columns: usize) -> usize {
    (20 * count * columns).saturating_sub(500_000)
}

pub fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by_key(|&value| sort_key(value));
    values
}

/// An integer in the same order as finite numbers, with both zeros equal.
pub(super) fn sort_key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}
