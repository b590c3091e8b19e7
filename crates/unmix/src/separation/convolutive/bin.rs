//! The separation of one frequency.

use ndarray::{Array2, ArrayRef2, Axis, s};
use num_complex::Complex64;

use crate::Result;
use crate::compute::{Kernels, Tile, hermitian_eigen};

/// The relative power below which an axis holds only the rounding of float32 spectra.
const PRECISION: f64 = 1e-13;

/// One frequency's matrices, and the outputs that they give in each fitted frame.
pub(super) struct Bin {
    /// (sources, channels)
    pub unmixing: Array2<Complex64>,
    /// (channels, sources)
    pub mixing: Array2<Complex64>,
    /// Complex, and of unit power.
    outputs: Tile,
    /// The squared sizes of the outputs.
    pub powers: Tile,
    /// Its vote in what all frequencies share. Empty bands have next to none, and no loud one rules.
    pub say: f32,
}

impl Bin {
    /// Starts from the leading principal components of (channels, frames) `spectra`.
    pub fn new(spectra: &ArrayRef2<Complex64>, sources: usize) -> Result<Self> {
        let frames = spectra.ncols();
        let (powers, axes) = hermitian_eigen(&(spectra.dot(&adjoint(spectra)) / frames as f64))?;
        let floor = PRECISION * powers[0] + f64::from(f32::MIN_POSITIVE);
        let amplitudes = powers.slice(s![..sources]).mapv(|power| power.max(floor).sqrt());
        let axes = axes.slice(s![.., ..sources]);
        let (unmixing, mixing) = (adjoint(&(&axes / &amplitudes)), &axes * &amplitudes);
        let mut outputs = Tile::zeros(2 * sources, frames);
        for ((source, frame), value) in unmixing.dot(spectra).indexed_iter() {
            outputs.row_mut(2 * source)[frame] = value.re as f32;
            outputs.row_mut(2 * source + 1)[frame] = value.im as f32;
        }
        let say = amplitudes[0].sqrt() as f32;
        let mut bin = Self { unmixing, mixing, outputs, powers: Tile::zeros(sources, frames), say };
        bin.normalise();
        Ok(bin)
    }

    pub fn sources(&self) -> usize {
        self.powers.rows()
    }

    /// Lowers the outputs' weighted powers, by moving one column of the mixing matrix at a time:
    /// Scheibler and Ono, "Fast and stable blind source separation with rank-1 updates".
    pub fn steer(&mut self, weights: &Tile) {
        let (kernels, sources) = (Kernels::best(), self.sources());
        for along in 0..sources {
            for target in (0..sources).filter(|&target| target != along) {
                let share = kernels.deflate(&mut self.outputs, weights, target, along);
                let share = Complex64::new(share.re.into(), share.im.into());
                for channel in 0..self.mixing.nrows() {
                    let moved = share * self.unmixing[(along, channel)];
                    self.unmixing[(target, channel)] -= moved;
                    let moved = share * self.mixing[(channel, target)];
                    self.mixing[(channel, along)] += moved;
                }
            }
        }
        self.normalise();
    }

    /// Makes output `order[k]` the `k`th.
    pub fn reorder(&mut self, order: &[usize]) {
        self.unmixing = self.unmixing.select(Axis(0), order);
        self.mixing = self.mixing.select(Axis(1), order);
        let parts: Vec<_> = order.iter().flat_map(|output| [2 * output, 2 * output + 1]).collect();
        reorder_rows(&mut self.outputs, &parts);
        reorder_rows(&mut self.powers, order);
    }

    fn normalise(&mut self) {
        for source in 0..self.sources() {
            let factor = Kernels::best().normalise(&mut self.outputs, &mut self.powers, source);
            for channel in 0..self.mixing.nrows() {
                self.unmixing[(source, channel)] *= f64::from(factor);
                self.mixing[(channel, source)] /= f64::from(factor);
            }
        }
    }
}

pub(super) fn reorder_rows(tile: &mut Tile, order: &[usize]) {
    let before = tile.clone();
    for (row, &from) in order.iter().enumerate() {
        tile.row_mut(row).copy_from_slice(before.row(from));
    }
}

fn adjoint(matrix: &ArrayRef2<Complex64>) -> Array2<Complex64> {
    matrix.t().mapv(|value| value.conj())
}
