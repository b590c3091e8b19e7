//! From a recording to the unmixing rows of a few of its sources.

use std::ops::ControlFlow;

use ndarray::{Array2, Axis};

use super::{Ica, signs};
use crate::compute::linalg::product;
use crate::examples::example;
use crate::progress::Monitor;
use crate::separation::search::extract;
use crate::{Error, Progress, Result, Samples, Threads};

impl Ica {
    /// The (count, channels) unmixing rows of the `count` sources of least entropy, least first.
    ///
    /// Each is a minimum of one output's entropy at unit variance, and never a mixing one. For a few
    /// sources among many channels, this costs less than a fit. The start and the method are unused.
    ///
    /// ```
    /// use ndarray::{Array2, array};
    ///
    /// let sources = Array2::from_shape_fn((2000, 2), |(row, source)| match source {
    ///     0 => (row as f64 * 0.013).fract(),
    ///     _ => (row as f64 * 0.05).sin(),
    /// });
    /// let mixing = array![[1.0, 0.6], [0.4, 1.0]];
    /// let sine = unmix::Ica::new().extract(&sources.dot(&mixing.t()), 1)?.dot(&mixing);
    /// assert!(sine[(0, 0)].abs() < 0.05 * sine[(0, 1)].abs());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn extract(&self, samples: &dyn Samples, count: usize) -> Result<Array2<f64>> {
        self.extract_with_progress(samples, count, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::extract`], with `progress` as in [`Self::fit_with_progress`].
    ///
    /// ```
    #[doc = example!(recording)]
    /// let mut stop = |_| std::ops::ControlFlow::Break(());
    /// assert!(ica.extract_with_progress(&recording, 1, &mut stop).is_err());
    /// ```
    pub fn extract_with_progress(
        &self,
        samples: &dyn Samples,
        count: usize,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Array2<f64>> {
        let (threads, mut monitor) = (Threads::new(self.options.threads), Monitor::new(progress));
        let white = self.whitening().run(samples, &[], &threads, &mut monitor)?;
        if !(1..=white.dimensions()).contains(&count) {
            return Err(Error::Components { asked: count, possible: white.dimensions() });
        }
        let rows = extract(&white, count, &threads, &mut monitor)?;
        let signs = signs(&product(&white.colourer, &rows.t()));
        Ok(product(&rows, &white.whitener) * signs.insert_axis(Axis(1)))
    }
}
