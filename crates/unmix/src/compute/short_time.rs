//! Spectra of overlapping frames, and the way back from them.

use std::f64::consts::PI;
use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayRef2, Zip};
use num_complex::Complex64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

const SIZES_MATCH: &str = "the buffers come from the plan";

/// The short-time Fourier transform with a sine window, on the way in and on the way out.
pub(crate) struct ShortTime {
    window: Array1<f64>,
    forward: Arc<dyn RealToComplex<f64>>,
    backward: Arc<dyn ComplexToReal<f64>>,
}

impl ShortTime {
    /// How many frames hold each sample.
    pub const OVERLAP: usize = 4;

    /// For frames of `len` samples, a multiple of [`Self::OVERLAP`].
    pub fn new(len: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            window: (0..len).map(|at| (PI * (at as f64 + 0.5) / len as f64).sin()).collect(),
            forward: planner.plan_fft_forward(len),
            backward: planner.plan_fft_inverse(len),
        }
    }

    pub fn len(&self) -> usize {
        self.window.len()
    }

    pub fn hop(&self) -> usize {
        self.len() / Self::OVERLAP
    }

    pub fn bins(&self) -> usize {
        self.len() / 2 + 1
    }

    /// The (signals, bins) spectra of one frame of (samples, signals).
    pub fn analyse(&self, frame: &ArrayRef2<f64>) -> Array2<Complex64> {
        let mut spectra = Array2::zeros((frame.ncols(), self.bins()));
        let (mut tapered, mut scratch) = (vec![0.0; self.len()], self.forward.make_scratch_vec());
        for (signal, mut spectrum) in frame.columns().into_iter().zip(spectra.rows_mut()) {
            Zip::from(&mut tapered)
                .and(signal)
                .and(&self.window)
                .for_each(|tapered, value, window| *tapered = value * window);
            let spectrum = spectrum.as_slice_mut().expect("the spectra are row-major");
            self.forward
                .process_with_scratch(&mut tapered, spectrum, &mut scratch)
                .expect(SIZES_MATCH);
        }
        spectra
    }

    /// Adds to a `frame` of (samples, signals) its share of the signals with these `spectra`.
    pub fn add_synthesis(&self, mut spectra: Array2<Complex64>, frame: &mut ArrayRef2<f64>) {
        // The squares of the windows over any sample sum to half their number.
        let gain = 2.0 / (Self::OVERLAP * self.len()) as f64;
        let (mut values, mut scratch) = (vec![0.0; self.len()], self.backward.make_scratch_vec());
        for (signal, mut spectrum) in frame.columns_mut().into_iter().zip(spectra.rows_mut()) {
            // A real signal has no phase at either end of its spectrum.
            (spectrum[0].im, spectrum[self.bins() - 1].im) = (0.0, 0.0);
            let spectrum = spectrum.as_slice_mut().expect("the spectra are row-major");
            self.backward
                .process_with_scratch(spectrum, &mut values, &mut scratch)
                .expect(SIZES_MATCH);
            Zip::from(signal)
                .and(&values)
                .and(&self.window)
                .for_each(|sum, value, window| *sum += gain * value * window);
        }
    }
}
