//! Rows in which a sensor sits on one value: it clips, or it has dropped out.
//!
//! The mixture is not linear there, and the tied values would draw a component on to that channel.

use std::ops::Range;

use ndarray::Array2;

use super::survey::Channel;
use crate::samples::{Stretches, rows_in_a_block};
use crate::{Result, Samples, Threads};

/// With fewer distinct values, a channel is expected to repeat them.
const LEVELS_OF_A_CONTINUOUS_SIGNAL: usize = 32;
const LEAST_REPEATS: usize = 8;
/// Two rails and a dropout.
const MOST_VALUES: usize = 3;

/// The values that recur far more often than any others, among some `sorted` ones of a channel.
pub(super) fn values(sorted: &[f64]) -> Vec<f64> {
    let mut levels: Vec<_> = sorted.chunk_by(|first, second| first == second).collect();
    if levels.len() < LEVELS_OF_A_CONTINUOUS_SIGNAL {
        return Vec::new();
    }
    levels.sort_by_key(|level| std::cmp::Reverse(level.len()));
    let least = LEAST_REPEATS.max(5 * levels[MOST_VALUES].len());
    levels.iter().take_while(|level| level.len() >= least).map(|level| level[0]).collect()
}

/// The rows in which some channel holds one of its stuck values, if they are a minority.
/// Where all channels rest at their centres, it is the sources that are silent.
pub(super) fn rows(
    samples: &dyn Samples,
    live: &Stretches,
    channels: &[Channel],
    threads: &Threads,
) -> Result<Vec<Range<usize>>> {
    if channels.iter().all(|channel| channel.stuck.is_empty()) {
        return Ok(Vec::new());
    }
    let size = rows_in_a_block(channels.len());
    let in_block = |index: usize| {
        let positions = live.block(index, size);
        let mut block = Array2::zeros((positions.len(), channels.len()));
        live.read(samples, positions.start, block.view_mut())?;
        let rows = live.rows_at(positions).flatten().zip(block.rows());
        let faulty = rows.filter(|(_, row)| {
            let mut values = row.iter().zip(channels);
            values.clone().any(|(value, channel)| channel.stuck.contains(value))
                && !values.all(|(&value, channel)| value == channel.centre)
        });
        Result::Ok(faulty.map(|(row, _)| row).collect::<Vec<_>>())
    };
    let blocks =
        threads.try_map(live.len() * channels.len(), 0..live.len().div_ceil(size), in_block);
    let rows = blocks?.concat();
    if 2 * rows.len() > live.len() {
        return Ok(Vec::new());
    }
    Ok(rows.chunk_by(|row, next| row + 1 == *next).map(|run| run[0]..run[0] + run.len()).collect())
}
