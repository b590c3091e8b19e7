//! How an excerpt's spectrum changes over time.

use ndarray::{Array2, Axis, aview1};

use super::Excerpt;
use crate::compute::ShortTime;

impl Excerpt {
    /// The (bins, columns) powers in `columns` frames that are spread evenly over it. The bins run
    /// from 0 to half the rate, and a frame is about `frame` rows long, or as long as fits.
    ///
    /// It has no bins where the excerpt is too short for any frame.
    ///
    /// ```
    /// let signal = ndarray::Array2::from_shape_fn((1000, 1), |(row, _)| [1.0, -1.0][row % 2]);
    /// let excerpt = &unmix::Portrait::new(&signal, 1000, 64, &Default::default())?.excerpts[0];
    /// let powers = excerpt.spectrogram(64, 10);
    /// assert!(powers.dim() == (33, 10) && powers[[32, 0]] > 1000.0 * powers[[0, 0]]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn spectrogram(&self, frame: usize, columns: usize) -> Array2<f64> {
        let len = frame.min(self.values.len()) / ShortTime::OVERLAP * ShortTime::OVERLAP;
        if len == 0 {
            return Array2::zeros((0, columns));
        }
        let transform = ShortTime::new(len);
        let mut powers = Array2::zeros((transform.bins(), columns));
        for (index, mut column) in powers.columns_mut().into_iter().enumerate() {
            let start = index * (self.values.len() - len) / (columns - 1).max(1);
            let frame = aview1(&self.values[start..start + len]).mapv(f64::from);
            let spectrum = transform.analyse(&frame.insert_axis(Axis(1)));
            column.zip_mut_with(&spectrum.row(0), |power, value| *power = value.norm_sqr());
        }
        powers
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    #[test]
    fn each_tone_shows_in_its_own_bin_and_time() {
        let tone = |row: usize| (TAU * row as f32 * if row < 500 { 0.125 } else { 0.25 }).sin();
        let powers = Excerpt { first: 0, values: (0..1000).map(tone).collect() }.spectrogram(64, 2);
        let peak =
            |column| (0..33).max_by(|&a, &b| powers[(a, column)].total_cmp(&powers[(b, column)]));
        assert_eq!((peak(0), peak(1)), (Some(8), Some(16)));
    }
}
