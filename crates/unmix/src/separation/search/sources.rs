//! The model of all sources: each by its density, or by its spectrogram where that fits better.

use ndarray::{Array1, Array2, ArrayRef2};

use super::densities::{Densities, evidence_by_chance};
use super::model::{Evaluation, SourceModel};
use super::share::Share;
use super::signals::Signals;
use super::temporal::{GAUSSIAN_ENTROPY, Spectra, Spectrograms};
use crate::density::{Detail, LogSpline};

/// Nats. A spectrogram that is no more distinct than this hardly tells its output from another.
const TWIN: f64 = 0.015;

pub(super) struct Sources<'a> {
    densities: Densities<'a>,
    spectrograms: Option<Spectrograms<'a>>,
    /// For each output, whether its spectrogram describes it.
    timed: Vec<bool>,
    /// The outputs that are left to their densities in any case.
    pub by_density: Vec<usize>,
    effective_samples: Array1<f64>,
    /// Spectrograms leave no saddles, so the smooth descent need not go as far for them.
    discount: f64,
}

impl<'a> Sources<'a> {
    /// The densities take a `share` of the samples. With no `spectra`, they are all there is.
    pub fn new(
        signals: &'a Signals<'a>,
        spectra: Option<&'a Spectra>,
        share: Share<'a>,
        detail: Detail,
    ) -> Self {
        Self {
            densities: Densities::new(signals, share, detail),
            spectrograms: spectra.map(|spectra| Spectrograms::new(signals, spectra)),
            timed: Vec::new(),
            by_density: Vec::new(),
            discount: if detail == Detail::Sharp { 1.0 } else { 10.0 },
            effective_samples: Array1::zeros(0),
        }
    }

    pub fn densities(&self) -> &[LogSpline] {
        self.densities.sources()
    }

    pub fn described_by_density(&self) -> Vec<usize> {
        self.untimed(0..self.timed.len())
    }

    /// The outputs that this model cannot tell from white Gaussian noise.
    pub fn gaussian(&self) -> Vec<usize> {
        self.untimed(self.densities.gaussian())
    }

    pub fn multimodal(&self) -> Vec<usize> {
        self.untimed(self.densities.multimodal())
    }

    /// The outputs whose spectrograms are much like another's, each with the nats that its density
    /// would have to save to tell it apart better.
    pub fn twins(&self) -> Vec<(usize, f64)> {
        let Some(spectrograms) = self.spectrograms_in_use() else { return Vec::new() };
        let evidence = evidence_by_chance(self.timed.len()) / 2.0;
        let by_chance = evidence / self.densities.effective_samples();
        // A short recording's spectra differ by their noise.
        let most = TWIN + 3.0 * evidence / spectrograms.coefficients() as f64;
        let distinctions = spectrograms.distinctions().into_iter().enumerate();
        let twins = distinctions.filter(|&(output, nats)| self.timed[output] && nats < most);
        twins.map(|(output, nats)| (output, nats.max(0.0) + by_chance[output])).collect()
    }

    /// The expected power of source j in output i, over that of its own source.
    pub fn error_variances(&self, unmixing: &ArrayRef2<f64>) -> Array2<f64> {
        let mut variances = self.densities.error_variances(unmixing);
        if let Some(spectrograms) = self.spectrograms_in_use() {
            // A spectrogram accounts for correlation in time, so the Cramér–Rao bound applies.
            let (curvature, samples) =
                (self.evaluate(unmixing).curvature, spectrograms.coefficients() as f64);
            for ((i, j), variance) in
                variances.indexed_iter_mut().filter(|((i, j), _)| self.timed[*i] || self.timed[*j])
            {
                *variance = curvature[(j, i)]
                    / (curvature[(i, j)] * curvature[(j, i)] - 1.0).max(1e-9)
                    / samples;
            }
        }
        variances
    }

    fn untimed(&self, outputs: impl IntoIterator<Item = usize>) -> Vec<usize> {
        outputs.into_iter().filter(|&output| !self.timed[output]).collect()
    }

    fn spectrograms_in_use(&self) -> Option<&Spectrograms<'a>> {
        self.spectrograms.as_ref().filter(|_| self.timed.contains(&true))
    }
}

impl SourceModel for Sources<'_> {
    fn learn(&mut self, unmixing: &ArrayRef2<f64>) {
        self.densities.learn(unmixing);
        self.effective_samples = self.densities.effective_samples().clone();
        self.timed = vec![false; unmixing.nrows()];
        let Some(spectrograms) = &mut self.spectrograms else { return };
        spectrograms.learn(unmixing);
        let samples = spectrograms.coefficients() as f64;
        let by_chance = evidence_by_chance(unmixing.nrows()) / (2.0 * samples);
        for (output, rate) in spectrograms.entropy_rates().into_iter().enumerate() {
            let saving = self.densities.sources()[output].negentropy.max(by_chance);
            if rate < GAUSSIAN_ENTROPY - saving && !self.by_density.contains(&output) {
                (self.timed[output], self.effective_samples[output]) =
                    (true, samples / self.discount);
            }
        }
    }

    fn evaluate(&self, unmixing: &ArrayRef2<f64>) -> Evaluation {
        let Some(spectrograms) = self.spectrograms_in_use() else {
            return self.densities.evaluate(unmixing);
        };
        let mut evaluation = spectrograms.evaluate(unmixing);
        if self.timed.contains(&false) {
            let by_density = self.densities.evaluate(unmixing);
            for output in self.described_by_density() {
                evaluation.entropies[output] = by_density.entropies[output];
                evaluation
                    .score_by_output
                    .row_mut(output)
                    .assign(&by_density.score_by_output.row(output));
                evaluation.curvature.row_mut(output).assign(&by_density.curvature.row(output));
            }
        }
        evaluation
    }

    fn effective_samples(&self) -> &Array1<f64> {
        &self.effective_samples
    }

    fn has_extremes(&self) -> bool {
        self.densities.has_extremes()
    }
}
