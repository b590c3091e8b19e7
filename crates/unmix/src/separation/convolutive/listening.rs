//! From a recording to the spectra that are worth fitting: its sounding frames, on the channels
//! that hear the room.

use ndarray::{Array1, Array2, Axis};
use num_complex::Complex32;

use super::frames::{self, Frames};
use super::sounding::Sounding;
use super::strays::{self, Muted};
use crate::compute::ShortTime;
use crate::progress::Monitor;
use crate::samples::Stretches;
use crate::separation::whitening::Whitening;
use crate::{Notice, Result, Samples, Threads};

/// What is known of the channels.
pub(super) struct Channels {
    pub mean: Array1<f64>,
    pub deviations: Array1<f64>,
    /// To unit variance, or 0 for a channel that is passed over.
    pub gain: Array1<f64>,
    /// Those that are not.
    pub live: Vec<usize>,
    pub sources: usize,
    /// The rows that hold sound.
    pub stretches: Stretches,
    pub notices: Vec<Notice>,
}

/// The (channels, bins) spectra of frames, of channels of zero mean and unit variance.
pub(super) type FrameSpectra = Vec<Array2<Complex32>>;

pub(super) struct Listener<'a> {
    pub rate: f64,
    pub components: Option<usize>,
    pub stretches: Stretches,
    pub threads: &'a Threads,
}

impl Listener<'_> {
    pub fn listen(
        &self,
        recording: &dyn Samples,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Channels, FrameSpectra)> {
        let (all, frames, varies) = self.listen_to_all(recording, monitor)?;
        let strays = strays::among(&frames, &all.live, &varies, self.threads);
        if strays.is_empty() {
            return Ok((all, frames));
        }
        drop(frames);
        let muted = Muted { recording, channels: &strays, mean: &all.mean };
        let (mut rest, frames, _) = self.listen_to_all(&muted, monitor)?;
        rest.notices.retain(|notice| !matches!(notice, Notice::FlatChannels { .. }));
        let flat = all.notices.into_iter().filter(|it| matches!(it, Notice::FlatChannels { .. }));
        rest.notices.extend(flat.chain([Notice::StrayChannels { channels: strays }]));
        Ok((rest, frames))
    }

    /// Also returns whether each channel's level varies.
    fn listen_to_all(
        &self,
        samples: &dyn Samples,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Channels, FrameSpectra, Vec<bool>)> {
        let Sounding { stretches, varies, notice } =
            Sounding::find(samples, &self.stretches, self.rate, self.threads)?;
        let transform = ShortTime::new(frames::length(self.rate, stretches.len())?);
        let frames = Frames::to_fit(&stretches, &transform);
        let framed = frames.iter().map(|frame| frame.rows(&transform));
        let left_out = Stretches::of(samples).without(framed).runs().to_vec();
        let whitening = Whitening { components: self.components, left_out, ..Whitening::default() };
        let white = whitening.run(samples, &[], self.threads, monitor)?;
        let gain = white.deviations.mapv(|size| if size > 0.0 { size.recip() } else { 0.0 });
        let channels = Channels {
            sources: white.dimensions(),
            live: (0..gain.len()).filter(|&channel| gain[channel] > 0.0).collect(),
            gain,
            mean: white.mean,
            deviations: white.deviations,
            notices: relevant(white.notices).into_iter().chain(notice).collect(),
            stretches,
        };
        drop(white.tiles);

        let analyse = |frame: &Frames| {
            let spectra = transform.analyse(&frame.read(samples, &channels.mean, &transform)?);
            let scaled = spectra * channels.gain.view().insert_axis(Axis(1));
            Result::Ok(scaled.mapv(|value| Complex32::new(value.re as f32, value.im as f32)))
        };
        let cost = 20 * frames.len() * transform.len() * varies.len();
        let spectra = self.threads.try_map(cost, &frames, analyse)?;
        Ok((channels, spectra, varies))
    }
}

/// Those of a linear fit's `notices` that hold here too.
fn relevant(mut notices: Vec<Notice>) -> Vec<Notice> {
    let lost_rank = |notice: &Notice| match notice {
        Notice::FlatChannels { channels } => channels.len(),
        Notice::DuplicateChannel { .. } => 1,
        _ => 0,
    };
    let explained: usize = notices.iter().map(lost_rank).sum();
    notices.retain(|notice| match *notice {
        Notice::LowRank { rank, channels } => rank + explained < channels,
        // Frames are kept whole, so no single rows are left out.
        Notice::FrozenRows { .. } | Notice::Glitches { .. } | Notice::StuckChannels { .. } => false,
        _ => true,
    });
    notices
}
