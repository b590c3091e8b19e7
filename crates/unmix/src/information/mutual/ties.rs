//! Tables in which whole rows repeat: labels, which can simply be counted, and resampled data.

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
    let mut cells = vec![0; count];
    columns.iter().for_each(|column| subdivide(&mut cells, column));
    let mut sizes = vec![0; count];
    cells.iter().for_each(|&cell| sizes[cell as usize] += 1);
    few(sizes.iter().filter(|&&size| size == 1).count()).then(|| {
        let marginal = |column: &&Ranking| counted_entropy(column.runs().map(<[_]>::len), count);
        let joint = counted_entropy(sizes.into_iter().filter(|&size| size > 0), count);
        columns.iter().map(marginal).sum::<f64>() - joint
    })
}

/// Parts the rows of each cell by their values in `column`. A cell is named after one of its rows.
fn subdivide(cells: &mut [u32], column: &Ranking) {
    // For each old cell, the latest run that met it, and the new cell that they make.
    let mut met = vec![(u32::MAX, 0); cells.len()];
    for (run, rows) in (0..).zip(column.runs()) {
        for &row in rows {
            let latest = &mut met[cells[row as usize] as usize];
            if latest.0 != run {
                *latest = (run, row);
            }
            cells[row as usize] = latest.1;
        }
    }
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

/// Of cells with these `sizes`, with Miller and Madow's correction for their number.
fn counted_entropy(sizes: impl Iterator<Item = usize>, total: usize) -> f64 {
    let correction = 0.5 / total as f64;
    let shares = sizes.map(|size| size as f64 / total as f64);
    shares.map(|share| correction - share * share.ln()).sum::<f64>() - correction
}
