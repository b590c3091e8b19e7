//! Tables in which whole rows repeat: labels, which can simply be counted, and resampled data.

use rustc_hash::FxHashMap;

use crate::information::column::Ranking;

/// Counting is accurate while no more than one row in this many is the only one of its kind.
const ROWS_PER_LONER: usize = 100;
/// Repeated rows are copies when there are this many kinds, each with few rows.
const LEAST_ORIGINALS: usize = 100;
const MOST_COPIES: usize = 8;

/// The mutual information among discrete columns, if nearly every combination occurs repeatedly.
pub(super) fn counted_information(columns: &[&Ranking]) -> Option<f64> {
    let count = columns[0].rows.len();
    let few = |loners: usize| loners * ROWS_PER_LONER <= count;
    if !columns
        .iter()
        .all(|column| few(count - column.ties.iter().map(|run| run.len()).sum::<usize>()))
    {
        return None;
    }
    let (mut cells, mut marginals) = (vec![0; count], 0.0);
    for column in columns {
        let labels = column.labels();
        marginals += counted_entropy(&sizes(&labels));
        let mut first_rows = FxHashMap::default();
        for ((cell, label), row) in cells.iter_mut().zip(labels).zip(0..) {
            *cell = *first_rows.entry((*cell, label)).or_insert(row);
        }
    }
    let sizes = sizes(&cells);
    few(sizes.iter().filter(|&&size| size == 1).count())
        .then(|| marginals - counted_entropy(&sizes))
}

/// Keeps one of each row, if the only ties are those of copied rows, as in a bootstrap sample.
///
/// A copy would be its original's nearest neighbour in every column, and pass for dependence.
pub(super) fn without_copies(columns: Vec<Ranking>) -> Vec<Ranking> {
    let count = columns[0].rows.len();
    let originals = count - columns[0].ties.iter().map(|run| run.len() - 1).sum::<usize>();
    if originals == count
        || originals < LEAST_ORIGINALS.max(count / MOST_COPIES).max(4 * columns.len())
    {
        return columns;
    }
    let labels = columns[0].labels();
    if columns[1..].iter().any(|column| column.labels() != labels) {
        return columns;
    }
    let mut kept = 0..;
    let places: Vec<Option<u32>> =
        labels.iter().zip(0..).map(|(&label, row)| (label == row).then(|| kept.next())?).collect();
    let thinned = columns.iter().map(|column| Ranking {
        rows: column.rows.iter().filter_map(|&row| places[row as usize]).collect(),
        ties: Vec::new(),
    });
    thinned.collect()
}

/// How often each label occurs. Labels are rows.
fn sizes(labels: &[u32]) -> Vec<u32> {
    let mut sizes = vec![0; labels.len()];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes.retain(|&size| size > 0);
    sizes
}

/// With Miller and Madow's correction for the number of cells.
fn counted_entropy(sizes: &[u32]) -> f64 {
    let total = f64::from(sizes.iter().sum::<u32>());
    let shares = sizes.iter().map(|&size| f64::from(size) / total);
    shares.map(|share| -share * share.ln()).sum::<f64>() + (sizes.len() - 1) as f64 / (2.0 * total)
}
