//! A fitted separation of delayed and echoing sources, and what it does to a recording.

use ndarray::{Array1, Array3, ArrayView1, ArrayView3, Axis, s};
use num_complex::Complex64;

use super::filtering::Filtering;
use crate::compute::ShortTime;
use crate::separation::unmixing::{channel_means, check_matrix, check_width, chosen_components};
use crate::{Error, Result, Samples, Threads};

/// The matrices between channels and sources at each frequency, from 0 to half the sampling rate.
///
/// Its operations return [`Samples`] that are computed as they are read, so a recording of any
/// length can stream through them. It must have the [rate](Self::rate) that was fitted.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvolutiveUnmixing {
    components: Array3<Complex64>,
    mixing: Array3<Complex64>,
    mean: Array1<f64>,
    reference: usize,
    rate: f64,
}

impl ConvolutiveUnmixing {
    /// From the values that the methods of the same names return.
    pub fn from_parts(
        components: Array3<Complex64>,
        mixing: Array3<Complex64>,
        mean: Array1<f64>,
        reference: usize,
        rate: f64,
    ) -> Result<Self> {
        super::check_rate(rate)?;
        // An odd number of bins gives frames of a whole number of hops.
        let (bins, count, channels) = components.dim();
        let (bins, count, channels) =
            (bins.max(3) | 1, count.max(1), channels.max(reference.saturating_add(1)));
        check_filters("the components", &components, (bins, count, channels))?;
        check_filters("the mixing matrices", &mixing, (bins, channels, count))?;
        check_matrix("the mean", &mean.view().insert_axis(Axis(0)), (1, channels))?;
        Ok(Self { components, mixing, mean, reference, rate })
    }

    /// The (frequencies, sources, channels) matrices from spectra of centred channels to sources.
    pub fn components(&self) -> ArrayView3<'_, Complex64> {
        self.components.view()
    }

    /// The (frequencies, channels, sources) matrices back. Only the product of a source's column
    /// here and its row in the components has a meaning: its part of each channel.
    pub fn mixing(&self) -> ArrayView3<'_, Complex64> {
        self.mixing.view()
    }

    /// Each channel's mean over the fitted samples, which belongs to no source.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The channel at which the sources are heard: the first that was not flat.
    pub fn reference(&self) -> usize {
        self.reference
    }

    /// The sampling rate in hertz.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The number of samples in a frame.
    pub fn frame_length(&self) -> usize {
        2 * (self.components.dim().0 - 1)
    }

    /// Each source as the reference channel hears it, in its units and row for row.
    pub fn sources<'a>(&self, recording: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        check_width("the recording", recording, self.mean.len())?;
        let heard = self.mixing.slice(s![.., self.reference, ..]).insert_axis(Axis(2));
        let transform = ShortTime::new(self.frame_length());
        Ok(Filtering::new(recording, self.mean.clone(), &self.components * &heard, transform))
    }

    /// The recording less what each channel hears of the sources to `remove`.
    pub fn cleaned<'a>(
        &self,
        recording: &'a dyn Samples,
        remove: &[usize],
        threads: &Threads,
    ) -> Result<impl Samples + use<'a>> {
        check_width("the recording", recording, self.mean.len())?;
        let (bins, count, channels) = self.components.dim();
        let remove = chosen_components(remove, count)?;
        let heard = Array3::from_shape_fn((bins, channels, channels), |(bin, to, from)| {
            let part = |&k: &usize| self.mixing[(bin, to, k)] * self.components[(bin, k, from)];
            remove.iter().map(part).sum()
        });
        let (centre, transform) =
            (channel_means(recording, threads)?, ShortTime::new(self.frame_length()));
        Ok(Filtering::new(recording, centre, heard, transform).subtracted())
    }
}

fn check_filters(
    what: &'static str,
    filters: &Array3<Complex64>,
    expected: (usize, usize, usize),
) -> Result<()> {
    if filters.dim() != expected {
        return Err(Error::FilterShape { what, found: filters.dim(), expected });
    }
    let finite = filters.iter().all(|value| value.is_finite());
    if finite { Ok(()) } else { Err(Error::MatrixNotFinite { what }) }
}
