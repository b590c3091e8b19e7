//! Mutual information from samples: between two variables, among many, and of every pair.

mod axis;
mod decorrelation;
mod dependence;
mod neighbours;
mod thinning;
mod ties;

use ndarray::{Array2, ArrayView, ArrayView2, Dimension};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use self::dependence::{Dependence, one_thread};
use self::thinning::sets_needed;
use self::ties::without_copies;
use super::Result;
use super::column::{Ranking, sorting_cost};
use super::table::{Table, require_samples};
use crate::Threads;

/// A wider table probably has its samples and columns swapped.
const MOST_PAIRED_COLUMNS: usize = 2048;

/// The mutual information between `x` and `y`, in nats.
///
/// Each is one signal or a table of (samples, columns), and may be continuous, rounded or discrete.
/// Only the order of each column's values is used, so a strictly monotone map of a column changes
/// nothing. It is infinite when one continuous column is a monotone function of another.
///
/// ```
/// use ndarray::array;
/// use unmix::JointMixture;
///
/// let shape = array![[[1.0, 0.75], [0.75, 1.0]]];
/// let law = JointMixture::new(array![1.0].view(), array![[0.0, 0.0]].view(), shape.view())?;
/// let samples = law.sample(5000, 0);
/// let estimate = unmix::mutual_information(samples.column(0), samples.column(1))?;
/// assert!((estimate - law.mutual_information()).abs() < 0.03);
/// # Ok::<(), unmix::EstimateError>(())
/// ```
pub fn mutual_information<D: Dimension, E: Dimension>(
    x: ArrayView<'_, f64, D>,
    y: ArrayView<'_, f64, E>,
) -> Result<f64> {
    let (x, y) = (Table::new("x", x)?, Table::new("y", y)?);
    x.require_same_length(&y)?;
    require_samples(x.len(), x.width() + y.width())?;
    let threads = Threads::default();
    let mut columns = rank(&[x, y], &threads);
    let second = distinct(columns.split_off(x.width()));
    let mut columns = distinct(columns);
    let first = columns.len();
    columns.extend(second);
    let mut columns = untie(columns);

    let dependence = Dependence::default();
    let sets = sets_needed(&Vec::from_iter(&columns));
    let among = |columns: &[Ranking]| dependence.in_sets(&Vec::from_iter(columns), sets, &threads);
    let together = among(&columns);
    if columns.len() == 2 || together.is_infinite() {
        return Ok(together.max(0.0));
    }
    // Shuffling y leaves the dependence within x and within y, and the estimator's bias with it.
    let mut destinations: Vec<u32> = (0..columns[0].rows.len() as u32).collect();
    destinations.shuffle(&mut ChaCha8Rng::seed_from_u64(u64::MAX));
    columns[first..].iter_mut().for_each(|column| *column = column.moved(&destinations));
    Ok((together - among(&columns)).max(0.0))
}

/// The mutual information among all the columns, Σ H(xᵢ) − H(x), in nats.
///
/// For two columns it equals [`mutual_information`].
///
/// ```
/// let law = unmix::Comparison::default().law(0.5)?;
/// let estimate = unmix::total_correlation(law.sample(5000, 0).view())?;
/// assert!((estimate - law.mutual_information()).abs() < 0.04);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn total_correlation(samples: ArrayView2<'_, f64>) -> Result<f64> {
    let table = Table::joint("x", samples)?;
    table.require_columns("mutual information", "at least two columns", 2..)?;
    Ok(among_columns(table).max(0.0))
}

/// The mutual information of each pair of columns, in nats, with NaN on the diagonal.
///
/// ```
/// let bit = unmix::Mixture::new(&[0.5, 0.5], &[-1.0, 1.0], &[0.5, 0.5])?;
/// let (a, b) = (bit.sample(5000, 0), bit.sample(5000, 1));
/// let table = ndarray::stack![ndarray::Axis(1), a, b, &a + &b];
/// let pairs = unmix::pairwise_mutual_information(table.view(), &unmix::Threads::default())?;
/// assert!(pairs[[0, 1]] < 0.02 && pairs[[0, 2]] > 0.3 && pairs[[0, 0]].is_nan());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn pairwise_mutual_information(
    samples: ArrayView2<'_, f64>,
    threads: &Threads,
) -> Result<Array2<f64>> {
    let table = Table::new("x", samples)?;
    table.require_columns("a table of pairs", "at most 2048 columns", ..=MOST_PAIRED_COLUMNS)?;
    let (columns, size) = (untie(rank(&[table], threads)), table.width());
    let dependence = Dependence::default();
    let pairs: Vec<_> = (0..size).flat_map(|i| (0..i).map(move |j| (j, i))).collect();
    let estimates = threads.map(200 * table.len() * pairs.len(), &pairs, |&(i, j)| {
        dependence.among(&[&columns[i], &columns[j]], &one_thread()).max(0.0)
    });
    let mut matrix = Array2::from_elem((size, size), f64::NAN);
    for (&(i, j), estimate) in pairs.iter().zip(estimates) {
        (matrix[[i, j]], matrix[[j, i]]) = (estimate, estimate);
    }
    Ok(matrix)
}

/// The total correlation, which noise can make slightly negative.
pub(super) fn among_columns(table: Table<'_>) -> f64 {
    let threads = Threads::default();
    let columns = untie(rank(&[table], &threads));
    Dependence::default().among(&Vec::from_iter(&columns), &threads)
}

fn rank(tables: &[Table<'_>], threads: &Threads) -> Vec<Ranking> {
    let columns: Vec<_> = tables.iter().flat_map(|table| table.values.columns()).collect();
    without_copies(threads.map(sorting_cost(tables[0].len(), columns.len()), columns, Ranking::of))
}

fn untie(columns: Vec<Ranking>) -> Vec<Ranking> {
    columns.into_iter().zip(2..).map(|(column, seed)| column.untied(seed)).collect()
}

/// A column that repeats another of the same variable tells nothing more.
fn distinct(columns: Vec<Ranking>) -> Vec<Ranking> {
    let mut kept = Vec::new();
    for column in columns {
        if !kept.contains(&column) {
            kept.push(column);
        }
    }
    kept
}
