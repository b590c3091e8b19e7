//! What remains between outputs, by measures that owe nothing to the contrast.

use ndarray::Array2;

use crate::compute::linalg::normalise_rows;
use crate::progress::Monitor;
use crate::separation::whitening::{Whitened, Whitening};
use crate::separation::{Ties, delays_are_present};
use crate::{Result, Threads};

pub(super) struct Remains<'a> {
    white: Whitened,
    /// From the white signals back to the outputs.
    unmixing: Array2<f64>,
    threads: &'a Threads,
}

impl<'a> Remains<'a> {
    /// Between the columns of `outputs`.
    pub fn new(outputs: &Array2<f64>, threads: &'a Threads) -> Result<Self> {
        let whitening = Whitening { keeps_glitches: true, ..Whitening::default() };
        let white = whitening.run(outputs, &[], threads, &mut Monitor::unwatched())?;
        let mut unmixing = white.colourer.clone();
        normalise_rows(&mut unmixing);
        Ok(Self { white, unmixing, threads })
    }

    /// Each pair's mutual information in nats, beyond chance and on a coarse grid.
    pub fn information(&self) -> Array2<f64> {
        Ties::new(&self.white, &self.unmixing, self.threads).information
    }

    /// That information as a share from 0 to 1: the squared correlation of two Gaussians that have
    /// as much. After Linfoot, "An informational measure of correlation".
    pub fn dependence(&self) -> Array2<f64> {
        let mut shares = 1.0 - (-2.0 * self.information()).exp();
        shares.diag_mut().fill(1.0);
        shares
    }

    /// Whether the outputs hold delayed copies of each other.
    pub fn are_delayed(&self) -> bool {
        delays_are_present(&self.white, &self.unmixing, true)
    }
}
