//! Which rows of a recording hold sound, and which only silence or the room's own steady noise.

use std::ops::Range;

use ndarray::{Array2, ArrayRef1, Axis, s};

use super::dropouts;
use super::levels::{PHRASE, STEADY, mark_steady};
use crate::samples::{Stretches, check_finite, rows_in_a_block};
use crate::{Notice, Result, Samples, Threads};

/// Levels are measured over moments of this many seconds, and of at least this many rows.
const MOMENT: (f64, usize) = (0.032, 128);
/// The share of the loud level below which nothing counts as sound: 40 dB down.
const FAINT: f64 = 0.01;
/// A steady sound of fewer moments may be one source while the others rest, which tells much.
const LULL: usize = 4 * PHRASE;

pub(super) struct Sounding {
    pub stretches: Stretches,
    /// For each channel, whether its level changes at all. That of a dead input does not.
    pub varies: Vec<bool>,
    /// What was left out because a channel dropped out.
    pub notice: Option<Notice>,
}

impl Sounding {
    /// The `stretches` less their long pauses, in which no channel that varies holds sound, and
    /// less the dropouts of single channels.
    pub fn find(
        samples: &dyn Samples,
        stretches: &Stretches,
        rate: f64,
        threads: &Threads,
    ) -> Result<Self> {
        let moment = ((MOMENT.0 * rate) as usize).min(stretches.len()).max(MOMENT.1);
        let levels = levels(samples, stretches, moment, threads)?;
        let pauses: Vec<_> = levels.columns().into_iter().map(|levels| pauses(&levels)).collect();
        let is_pause = |at: usize| pauses.iter().flatten().all(|pauses| pauses[at]);
        let varies: Vec<_> = pauses.iter().map(Option::is_some).collect();
        let paused = (0..levels.nrows()).filter(|&at| varies.contains(&true) && is_pause(at));
        let paused: Vec<_> = paused.collect();
        let long = paused.chunk_by(|at, next| at + 1 == *next).filter(|run| run.len() >= PHRASE);
        // The moments at either end are kept, for what fades in them.
        let rows = |run: &[usize]| stretches.rows_at(run[1] * moment..run[run.len() - 1] * moment);
        let sounding = stretches.without(long.flat_map(rows));

        let (mut channels, gaps): (Vec<_>, Vec<_>) = dropouts::find(&levels).into_iter().unzip();
        channels.dedup();
        let positions =
            |gap: Range<usize>| gap.start * moment..stretches.len().min(gap.end * moment);
        let heard =
            sounding.without(gaps.into_iter().flat_map(|it| stretches.rows_at(positions(it))));
        let rows = sounding.len() - heard.len();
        let notice = (rows > 0).then_some(Notice::StuckChannels { channels, rows });
        Ok(Self { stretches: heard, varies, notice })
    }
}

/// The (moments, channels) mean size of a step between rows, which ignores offsets and rumble.
fn levels(
    samples: &dyn Samples,
    stretches: &Stretches,
    moment: usize,
    threads: &Threads,
) -> Result<Array2<f64>> {
    let channels = samples.size().1;
    let mut levels = Array2::zeros((stretches.len().div_ceil(moment), channels));
    let together = rows_in_a_block(channels).div_ceil(moment);
    let jobs = levels.axis_chunks_iter_mut(Axis(0), together).enumerate();
    let outcome = threads.try_map(2 * stretches.len() * channels, jobs, |(index, mut levels)| {
        let block = read_finite(samples, stretches, stretches.block(index, together * moment))?;
        for (mut level, rows) in
            levels.outer_iter_mut().zip(block.axis_chunks_iter(Axis(0), moment))
        {
            for (level, values) in level.iter_mut().zip(rows.columns()) {
                let steps = values.iter().zip(values.slice(s![1..])).map(|(a, b)| (b - a).abs());
                *level = steps.sum::<f64>() / values.len() as f64;
            }
        }
        Ok(())
    });
    outcome.map(|_| levels)
}

fn read_finite(
    samples: &dyn Samples,
    stretches: &Stretches,
    positions: Range<usize>,
) -> Result<Array2<f64>> {
    let (mut block, mut filled) = (Array2::zeros((positions.len(), samples.size().1)), 0);
    for rows in stretches.rows_at(positions) {
        let mut part = block.slice_mut(s![filled..filled + rows.len(), ..]);
        samples.read(rows.start, part.view_mut())?;
        check_finite(rows.start, &part)?;
        filled += rows.len();
    }
    Ok(block)
}

/// Whether one channel pauses in each moment, or `None` if its level never changes.
fn pauses(levels: &ArrayRef1<f64>) -> Option<Vec<bool>> {
    let mut sorted = levels.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let few = PHRASE.min(sorted.len() / 10);
    let (quiet, loud) = (*sorted.get(few)?, sorted[sorted.len() - 1 - few]);
    let mut pauses = Vec::from_iter(levels.iter().map(|&level| level <= FAINT * loud));
    mark_steady(levels, LULL, loud / STEADY, &mut pauses);
    (loud > STEADY * quiet).then_some(pauses)
}
