//! A fitted separation of delayed and echoing sources, and what it does to a recording.

use ndarray::{Array1, Array3, ArrayView1, ArrayView2, ArrayView3, Axis, s};
use num_complex::Complex64;

use super::filtering::{Filtering, Finish};
use crate::compute::ShortTime;
use crate::separation::unmixing::{channel_means, check_matrix, check_width, chosen_components};
use crate::{Error, Result, Samples, Threads};

/// Where the reference hears less of a source than this share of what another channel does, as
/// their gains go, what it hears is mostly error.
const FAINTEST: f64 = 0.25;

/// The matrices between channels and sources at each frequency, from 0 to half the sampling rate.
///
/// Its operations return [`Samples`] that are computed as they are read, so a recording of any
/// length can stream through them. It must have the [rate](Self::rate) that was fitted.
///
/// ```
#[doc = example!(model)]
/// let later = recording.slice(ndarray::s![30_000.., ..]);
/// assert_eq!(model.sources(&later)?.to_array(&threads)?.dim(), (10_000, 2));
/// # Ok::<(), unmix::Error>(())
/// ```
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
    ///
    /// ```
    #[doc = example!(model)]
    /// let (components, mixing) = (model.components().to_owned(), model.mixing().to_owned());
    /// let mean = model.mean().to_owned();
    /// let copy = unmix::ConvolutiveUnmixing::from_parts(components, mixing, mean, 0, 1000.0)?;
    /// assert_eq!(copy, model);
    /// # Ok::<(), unmix::Error>(())
    /// ```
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
    ///
    /// ```
    #[doc = example!(model)]
    /// assert_eq!(model.components().dim(), (257, 2, 2));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn components(&self) -> ArrayView3<'_, Complex64> {
        self.components.view()
    }

    /// The (frequencies, channels, sources) matrices back. Only the product of a source's column
    /// here and its row in the components has a meaning: its part of each channel.
    ///
    /// ```
    #[doc = example!(model)]
    /// let [there, back] =
    ///     [model.components(), model.mixing()].map(|all| all.index_axis_move(ndarray::Axis(0), 100));
    /// let identity = there.dot(&back);
    /// assert!((identity[(0, 0)] - 1.0).norm() < 1e-6 && identity[(0, 1)].norm() < 1e-6);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn mixing(&self) -> ArrayView3<'_, Complex64> {
        self.mixing.view()
    }

    /// Each channel's mean over the fitted samples, which belongs to no source.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert!(model.mean().iter().all(|mean| mean.abs() < 0.01));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The channel at which the sources are heard: the first that hears the room.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert_eq!(model.reference(), 0);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn reference(&self) -> usize {
        self.reference
    }

    /// The sampling rate in hertz.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert_eq!(model.rate(), 1000.0);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The number of samples in a frame.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert_eq!(model.frame_length(), 512);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn frame_length(&self) -> usize {
        2 * (self.components.dim().0 - 1)
    }

    /// Each source as the reference channel hears it, in its units and row for row.
    ///
    /// ```
    #[doc = example!(model)]
    /// let sum = model.sources(&recording)?.to_array(&threads)?.sum_axis(ndarray::Axis(1));
    /// assert!((sum[700] + model.mean()[0] - recording[(700, 0)]).abs() < 1e-6);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn sources<'a>(&self, recording: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        check_width("the recording", recording, self.mean.len())?;
        let heard = self.mixing.slice(s![.., self.reference, ..]).insert_axis(Axis(2));
        let transform = ShortTime::new(self.frame_length());
        Ok(Filtering::new(recording, self.mean.clone(), &self.components * &heard, transform))
    }

    /// What all channels would hear of these `sources`, which are as the reference hears them.
    ///
    /// That channel is their sum and its mean. The others are estimates, since the reference all but
    /// misses each source at some frequencies.
    ///
    /// ```
    #[doc = example!(model)]
    /// let back = model.remixed(&model.sources(&recording)?)?.to_array(&threads)?;
    /// assert!((back - &recording).pow2().sum() < 0.01 * recording.pow2().sum());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn remixed<'a>(&self, sources: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        let (bins, channels, count) = self.mixing.dim();
        check_width("the sources", sources, count)?;
        let size = |channel: ArrayView2<'_, Complex64>| {
            channel.fold(0.0, |size, it| it.norm().hypot(size))
        };
        let gains = Array1::from_iter(self.mixing.axis_iter(Axis(1)).map(size));
        let onwards = Array3::from_shape_fn((bins, channels, count), |(bin, to, k)| {
            let [there, here] = [to, self.reference].map(|channel| {
                self.mixing[(bin, channel, k)] / gains[channel].max(f64::MIN_POSITIVE)
            });
            let power = here.norm_sqr().max((FAINTEST * there).norm_sqr());
            if power > 0.0 {
                there * here.conj() / power * (gains[to] / gains[self.reference])
            } else {
                Complex64::ZERO
            }
        });
        let transform = ShortTime::new(self.frame_length());
        let filtering = Filtering::new(sources, Array1::zeros(count), onwards, transform);
        Ok(filtering.then(Finish::Add(self.mean.clone())))
    }

    /// The recording less what each channel hears of the sources to `remove`.
    ///
    /// ```
    #[doc = example!(model)]
    /// let one_left = model.cleaned(&recording, &[0], &threads)?.to_array(&threads)?;
    /// assert!(one_left.pow2().sum() < 0.6 * recording.pow2().sum());
    /// # Ok::<(), unmix::Error>(())
    /// ```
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
        Ok(Filtering::new(recording, centre, heard, transform).then(Finish::SubtractFromInput))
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
