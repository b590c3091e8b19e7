//! The way off a plateau on which many flat sources add up to outputs that look Gaussian.
//!
//! There each output's learned density is mostly noise, and holds the output where it is. But flat
//! sources make the outputs' powers anticorrelated at every rotation, which shows that they are
//! there. The fixed-point iteration on kurtosis then finds them: Hyvärinen and Oja, "A fast
//! fixed-point algorithm for independent component analysis".

use ndarray::{Array2, ArrayRef2, Axis};

use super::signals::Signals;
use crate::Result;
use crate::compute::linalg::{nearest_orthonormal_rows, product};
use crate::compute::{Kernels, Tile, batches};
use crate::progress::Monitor;

/// Descent finds its own way among fewer outputs than this.
const FEWEST: usize = 6;
const MOST_STEPS: usize = 100;
const STANDARD_ERRORS: f64 = 5.0;

/// A better unmixing, if the `gaussian` outputs of this one hide flat sources.
pub(super) fn leave(
    signals: &Signals<'_>,
    unmixing: &ArrayRef2<f64>,
    gaussian: &[usize],
    monitor: &mut Monitor<'_>,
) -> Result<Option<Array2<f64>>> {
    if gaussian.len() < FEWEST {
        return Ok(None);
    }
    let Some(mut rows) = nearest_orthonormal_rows(&unmixing.select(Axis(0), gaussian))? else {
        return Ok(None);
    };
    let samples = signals.effective_samples(&rows, signals.white.rows()).mean().unwrap_or(1.0);
    let by_chance = STANDARD_ERRORS * gaussian.len() as f64 * (8.0 / samples).sqrt();
    let mut moments = Moments::new(signals, &rows);
    if moments.power_covariance > -by_chance {
        return Ok(None);
    }
    let enough = (moments.power_covariance / 5.0).min(-by_chance);
    for _ in 0..MOST_STEPS {
        let mut step = 3.0 * Array2::<f64>::eye(gaussian.len()) - &moments.cube_by_output;
        // The sign of an output's own kurtosis is noise here. That of the sources is known.
        step.diag_mut().mapv_inplace(f64::abs);
        let Some(turn) = nearest_orthonormal_rows(&step)? else { break };
        rows = product(&turn, &rows);
        monitor.count_iteration()?;
        moments = Moments::new(signals, &rows);
        if moments.power_covariance > enough {
            break;
        }
    }
    let mut unmixing = unmixing.to_owned();
    gaussian
        .iter()
        .zip(rows.rows())
        .for_each(|(&output, row)| unmixing.row_mut(output).assign(&row));
    Ok(Some(unmixing))
}

struct Moments {
    /// The mean of yᵢ³ yⱼ.
    cube_by_output: Array2<f64>,
    /// The covariance of yᵢ² and yⱼ², summed over all i ≠ j.
    power_covariance: f64,
}

impl Moments {
    fn new(signals: &Signals<'_>, rows: &ArrayRef2<f64>) -> Self {
        let (count, tiles, weights) = (rows.nrows(), &signals.white.tiles, Kernels::weights(rows));
        let (cost, jobs) =
            (signals.white.rows() * weights.len() / 48, batches(tiles.len(), count * count));
        let sums = signals.threads.map(cost, jobs, |batch| {
            let (mut cubes, mut squared_power, mut outputs) =
                (Array2::zeros((count, count)), 0.0, Tile::default());
            for tile in &tiles[batch] {
                Kernels::best().mix(&weights, tile, &mut outputs);
                squared_power +=
                    outputs.powers().iter().map(|&power| f64::from(power).powi(2)).sum::<f64>();
                let mut cubed = outputs.clone();
                (0..count).for_each(|row| {
                    cubed.row_mut(row).iter_mut().for_each(|value| *value = value.powi(3))
                });
                Kernels::best().add_correlation(&cubed, &outputs, &mut cubes);
            }
            (cubes, squared_power)
        });
        let samples = signals.white.rows() as f64;
        let cube_by_output =
            sums.iter().fold(Array2::zeros((count, count)), |total, sums| total + &sums.0)
                / samples;
        let squared_power = sums.iter().map(|sums| sums.1).sum::<f64>() / samples;
        Self {
            power_covariance: squared_power
                - cube_by_output.diag().sum()
                - (count * (count - 1)) as f64,
            cube_by_output,
        }
    }
}
