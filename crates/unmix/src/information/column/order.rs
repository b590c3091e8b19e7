//! Sorting finite numbers.

/// The nanoseconds that sorting some columns takes, less what starting threads would cost.
pub fn sorting_cost(count: usize, columns: usize) -> usize {
    (20 * count * columns).saturating_sub(500_000)
}

pub fn sorted(values: Vec<f64>) -> Vec<f64> {
    let mut keys: Vec<i64> = values.into_iter().map(sort_key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(mirror_negatives(key) as u64)).collect()
}

/// An integer in the same order as finite numbers, with both zeros equal.
pub(super) fn sort_key(value: f64) -> i64 {
    mirror_negatives((value + 0.0).to_bits() as i64)
}

fn mirror_negatives(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}
