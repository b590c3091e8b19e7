//! Where each source is, as the delays with which it passes from each channel to the next.

use std::f64::consts::TAU;

use ndarray::{Array2, ArrayRef2};
use num_complex::Complex64;
use realfft::RealFftPlanner;

use super::bin::Bin;
use super::spectra::Spectra;

/// Delays are found to this fraction of a sample, since nearby microphones differ by only a few.
const FINENESS: usize = 8;
const BALANCING_ROUNDS: usize = 3;

pub(super) struct Directions {
    /// The channels that are not flat.
    live: Vec<usize>,
    /// (sources, live channels less one), in radians for each bin.
    delays: Array2<f64>,
    /// From 0 to 1: how well plain delays explain the phases. Echoes lower it.
    pub coherence: f64,
}

impl Directions {
    /// Each delay is the peak of a cross-correlation of phases alone, after Knapp and Carter, "The
    /// generalized correlation method for estimation of time delay".
    pub fn find(spectra: &Spectra<'_>, live: &[usize]) -> Self {
        let len = 2 * (spectra.bins.len() - 1) * FINENESS;
        let transform = RealFftPlanner::<f32>::new().plan_fft_inverse(len);
        let shape = (spectra.sources(), live.len() - 1);
        let peak = |index: usize| {
            let (source, pair) = (index / shape.1, &live[index % shape.1..]);
            let (mut phases, mut lags) = (transform.make_input_vec(), transform.make_output_vec());
            for (phase, bin) in phases.iter_mut().zip(&spectra.bins).skip(1) {
                let turn = bin.mixing[(pair[1], source)] * bin.mixing[(pair[0], source)].conj();
                let vote = turn * f64::from(bin.say) / (turn.norm_sqr().sqrt() + f64::MIN_POSITIVE);
                (phase.re, phase.im) = (vote.re as f32, vote.im as f32);
            }
            transform.process(&mut phases, &mut lags).expect("both ends of the spectrum are zero");
            let higher = |best: usize, lag: usize| if lags[lag] > lags[best] { lag } else { best };
            let lag = (0..len).fold(0, higher);
            (TAU * lag as f64 / len as f64, f64::from(lags[lag]) / 2.0)
        };
        let count = shape.0 * shape.1;
        let peaks = spectra.threads.map(5 * len * count, 0..count, peak);
        Self {
            live: live.to_vec(),
            delays: Array2::from_shape_fn(shape, |(source, pair)| peaks[source * shape.1 + pair].0),
            coherence: peaks.iter().map(|peak| peak.1).sum::<f64>() / count as f64,
        }
    }

    /// Fills (outputs, sources) `shares` with how much of each direction each output lets through,
    /// in the `bin` at this `index`. Rows and columns sum to about 1.
    pub fn shares(&self, bin: &Bin, index: usize, shares: &mut ArrayRef2<f64>) {
        let count = bin.sources();
        for source in 0..count {
            let mut arrival = [Complex64::ONE; super::MOST_CHANNELS];
            for (pair, delay) in self.delays.row(source).iter().enumerate() {
                arrival[pair + 1] = arrival[pair] * Complex64::cis(-delay * index as f64);
            }
            for output in 0..count {
                let terms = self.live.iter().zip(arrival);
                let gain: Complex64 =
                    terms.map(|(&channel, phase)| bin.unmixing[(output, channel)] * phase).sum();
                shares[(output, source)] = gain.norm_sqr() + f64::from(f32::MIN_POSITIVE);
            }
        }
        // Neither an output's scale nor a source's is known.
        for _ in 0..BALANCING_ROUNDS {
            shares.rows_mut().into_iter().for_each(|mut output| output /= output.sum());
            shares.columns_mut().into_iter().for_each(|mut source| source /= source.sum());
        }
    }
}
