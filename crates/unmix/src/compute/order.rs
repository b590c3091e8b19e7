//! Ranking.

/// The indices of `values` from the largest to the smallest. Equal ones keep their order.
pub(crate) fn most_first(values: impl IntoIterator<Item = f64>) -> Vec<usize> {
    let mut ranked: Vec<_> = values.into_iter().enumerate().collect();
    ranked.sort_by(|(_, first), (_, second)| second.total_cmp(first));
    ranked.into_iter().map(|(index, _)| index).collect()
}
