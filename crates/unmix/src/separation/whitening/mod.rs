//! From raw samples to uncorrelated float32 signals of unit variance, one for each real dimension.
//!
//! The arithmetic is float64 and streams over the samples, so the tiles are the only copy.

mod axes;
mod blocks;
mod glitches;
mod stuck;
mod survey;
mod whitened;

use std::ops::Range;

use axes::Axes;
use blocks::Blocks;
use glitches::Glitch;
use ndarray::{Array1, Array2, ArrayRef2, Axis, s};
use survey::{Channel, Survey};
pub(crate) use whitened::Whitened;
use whitened::gather;
pub(super) use whitened::spread;

use crate::compute::Tile;
use crate::compute::linalg::{nearest_orthonormal_rows, pivots, product};
use crate::progress::Monitor;
use crate::samples::{Filtered, Stretches};
use crate::{Error, HighPass, Notice, Result, Samples, Threads};

/// A pass costs the square of this, and no recording is long enough to determine more.
const MOST_COMPONENTS: usize = 2048;
/// A larger glitch hides smaller ones, so they are found in rounds.
const GLITCH_ROUNDS: usize = 3;

/// What to whiten, and how.
#[derive(Clone, Debug, Default)]
pub(crate) struct Whitening {
    pub components: Option<usize>,
    pub high_pass: Option<HighPass>,
    pub left_out: Vec<Range<usize>>,
    /// An unmixing matrix. Only the space that its outputs span is whitened.
    pub within: Option<Array2<f64>>,
    /// Whether every glitch is trusted.
    pub keeps_glitches: bool,
}

impl Whitening {
    /// Leaves out frozen stretches, and any glitch that is not among the `trusted` rows.
    pub fn run(
        &self,
        samples: &dyn Samples,
        trusted: &[usize],
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Whitened> {
        let chosen = Stretches::of(samples).without(self.left_out.iter().cloned());
        let swapped = self.check_size(chosen.len(), samples.size().1)?;
        monitor.report()?;
        let survey = Survey::new(samples, &chosen, threads)?;
        let mut whiten =
            |rows: Stretches| self.whiten(samples, rows, &survey.channels, threads, monitor);
        let white = self.whiten_live_rows(&chosen, &survey, &mut whiten)?;
        let stuck: usize = survey.stuck.iter().map(Range::len).sum();
        let frozen = chosen.len() - stuck - white.rows();
        let mut white = if self.keeps_glitches {
            Whitened { glitches: Vec::new(), ..white }
        } else {
            leave_out_glitches(white, trusted, &mut whiten)?
        };

        white.notices.extend((frozen > 0).then_some(Notice::FrozenRows { rows: frozen }));
        let channels = (0..survey.channels.len())
            .filter(|&channel| !survey.channels[channel].stuck.is_empty());
        white.notices.extend(
            (stuck > 0)
                .then(|| Notice::StuckChannels { channels: channels.collect(), rows: stuck }),
        );
        white.notices.extend(swapped);
        let rows: Vec<_> = white.glitches.iter().map(|glitch| glitch.row).collect();
        white.notices.extend((!rows.is_empty()).then_some(Notice::Glitches { rows }));
        match (self.components, white.tiles[0].rows()) {
            (Some(asked), possible) if asked > possible => {
                Err(Error::Components { asked, possible })
            }
            _ => Ok(white),
        }
    }

    /// Frozen rows are left out, unless they lie in a dimension of their own. Then they are part of
    /// the rank, and displace nothing.
    fn whiten_live_rows(
        &self,
        chosen: &Stretches,
        survey: &Survey,
        whiten: &mut impl FnMut(Stretches) -> Result<Whitened>,
    ) -> Result<Whitened> {
        let mut whiten = |rows: &Stretches| whiten(rows.without(survey.stuck.iter().cloned()));
        let white = whiten(&survey.live)?;
        let lacks_rank = white.rank.is_some()
            && white.dimensions() < self.components.unwrap_or(survey.channels.len());
        if survey.live.len() == chosen.len() || !lacks_rank {
            return Ok(white);
        }
        // A channel that only the padding moves is flat, and no dimension.
        let with_flat = |white: &Whitened| {
            white.dimensions()
                + white.deviations.iter().filter(|&&deviation| deviation == 0.0).count()
        };
        let without_frozen = with_flat(&white);
        drop(white);
        Some(whiten(chosen)?)
            .filter(|white| with_flat(white) > without_frozen)
            .map_or_else(|| whiten(&survey.live), Ok)
    }

    /// Refuses at once what no amount of work could answer.
    fn check_size(&self, rows: usize, channels: usize) -> Result<Option<Notice>> {
        if rows < 2 || channels == 0 {
            return Err(Error::TooSmall { rows, channels });
        }
        let (components, possible) = (self.components.unwrap_or(channels), channels.min(rows - 1));
        match self.components {
            None if rows <= channels => Err(Error::Swapped { rows, channels }),
            Some(asked) if asked == 0 || (asked > possible && channels > MOST_COMPONENTS) => {
                Err(Error::Components { asked, possible })
            }
            _ if components.min(channels) > MOST_COMPONENTS => {
                Err(Error::TooManyComponents { components, limit: MOST_COMPONENTS })
            }
            _ => Ok((rows <= channels).then_some(Notice::MaybeSwapped { rows, channels })),
        }
    }

    /// The result's `glitches` are still among its rows.
    fn whiten(
        &self,
        samples: &dyn Samples,
        stretches: Stretches,
        channels: &[Channel],
        threads: &Threads,
        monitor: &mut Monitor<'_>,
    ) -> Result<Whitened> {
        monitor.report()?;
        let filtered = self
            .high_pass
            .map(|filter| Filtered::new(samples, &stretches, filter, Tile::LEN, threads))
            .transpose()?;
        let samples = filtered.as_ref().map_or(samples, |filtered| filtered);
        let origin = channels
            .iter()
            .map(|channel| if filtered.is_some() { 0.0 } else { channel.centre })
            .collect();
        let gain = channels.iter().map(|channel| channel.reach.recip()).collect();
        let mut blocks = Blocks { samples, stretches: &stretches, threads, origin, gain };
        let mut axes = Axes::find(&mut blocks, channels, self, monitor)?;
        let rank = axes.powers.len();
        if rank == 0 {
            return Err(Error::Flat);
        }
        if axes.complete && rank < channels.len() {
            axes.notices.push(Notice::LowRank { rank, channels: channels.len() });
        }

        monitor.report()?;
        let (whitener, colourer) = sphere(&axes, rank.min(self.components.unwrap_or(rank)))?;
        let whiten_block = |block: &ArrayRef2<f64>| {
            let tile = Tile::from(&*product(&whitener, &block.t()));
            (glitches::extremes(&tile, stretches.len()), tile)
        };
        let (extremes, tiles): (Vec<_>, Vec<_>) =
            blocks.map(whitener.nrows(), whiten_block)?.into_iter().unzip();
        let extremes = extremes
            .iter()
            .enumerate()
            .flat_map(|(tile, samples)| samples.iter().map(move |at| tile * Tile::LEN + at));
        let extremes: Vec<_> = extremes.collect();
        let deviations = blocks.units();
        let Blocks { origin: mean, gain, .. } = blocks;
        let glitch = |position| {
            let (row, mut values) =
                (stretches.row_at(position), Array2::zeros((1, channels.len())));
            samples
                .read(row, values.view_mut())
                .map(|()| Glitch { row, values: &values.row(0) - &mean })
        };
        let glitches = glitches::among(&gather(&tiles, &extremes), stretches.len())?;
        let (whitener, steps) =
            (whitener * &gain, Array1::from_iter(channels.iter().map(|channel| channel.step)));
        Ok(Whitened {
            glitches: glitches
                .into_iter()
                .map(|index| glitch(extremes[index]))
                .collect::<Result<_>>()?,
            tiles,
            extremes,
            rounding: &whitener * &steps,
            whitener,
            colourer: colourer * deviations.view().insert_axis(Axis(1)),
            rank: axes.complete.then_some(rank),
            notices: axes.notices,
            deviations,
            mean,
            stretches,
        })
    }
}

/// Each whitening is dropped before the next is made, since it is as large as the recording.
fn leave_out_glitches(
    mut white: Whitened,
    trusted: &[usize],
    whiten: &mut impl FnMut(Stretches) -> Result<Whitened>,
) -> Result<Whitened> {
    let (rows, dimensions, mut left_out) =
        (white.stretches.clone(), white.dimensions(), Vec::new());
    for _ in 0..GLITCH_ROUNDS {
        let before = left_out.len();
        left_out.extend(white.glitches.drain(..).filter(|glitch| !trusted.contains(&glitch.row)));
        if left_out.len() == before {
            break;
        }
        drop(white);
        white = match whiten(rows.without(left_out.iter().map(|glitch| glitch.row..glitch.row + 1)))
        {
            // Several spikes in a dimension that holds nothing else are a source, and displace none.
            Ok(white)
                if white.dimensions() >= dimensions
                    || left_out.len() <= 2 * (dimensions - white.dimensions()) =>
            {
                white
            }
            outcome @ (Ok(_) | Err(Error::Flat)) => {
                drop(outcome);
                return Ok(Whitened { glitches: Vec::new(), ..whiten(rows)? });
            }
            Err(error) => return Err(error),
        };
    }
    left_out.sort_unstable_by_key(|glitch| glitch.row);
    Ok(Whitened { glitches: left_out, ..white })
}

/// The whitening of the first `count` axes that stays nearest to the channels, and its inverse.
///
/// At full rank this is the symmetric (ZCA) whitening. It is a far better start than the principal
/// axes for sensors that each lie near a source, as electrodes do.
fn sphere(axes: &Axes, count: usize) -> Result<(Array2<f64>, Array2<f64>)> {
    let (directions, amplitudes) =
        (axes.directions.slice(s![.., ..count]), axes.powers.slice(s![..count]).sqrt());
    let rotation = if count == directions.nrows() {
        directions.to_owned()
    } else {
        let mut nearest = pivots(&directions.t())[..count].to_vec();
        nearest.sort_unstable();
        nearest_orthonormal_rows(&directions.select(Axis(0), &nearest))?
            .ok_or(Error::Decomposition)?
    };
    Ok((
        product(&rotation, &(&directions / &amplitudes).t()),
        product(&(&directions * &amplitudes), &rotation.t()),
    ))
}
