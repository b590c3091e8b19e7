//! A fitted separation of distorted channels, and what it does to a recording.

use ndarray::{Array2, ArrayRef2, ArrayViewMut2, Axis};

use super::Curve;
use crate::compute::linalg::product;
use crate::separation::unmixing::{channel_means, check_width, chosen_components, read_finite};
use crate::{Error, Result, Samples, Threads, Unmixing};

/// A curve that corrects each channel, and the linear separation of the corrected channels.
///
/// Its operations return [`Samples`] that are computed as they are read, so a recording of any
/// length can stream through them.
///
/// ```
#[doc = example!(model)]
/// let unseen = ndarray::array![[0.3, -0.2], [5.0, 5.0]];
/// assert!(model.sources(&unseen)?.to_array(&threads)?.sum().is_finite());
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PostNonlinearUnmixing {
    curves: Vec<Curve>,
    linear: Unmixing,
}

impl PostNonlinearUnmixing {
    /// From one curve for each channel of a `linear` separation that has no filter.
    ///
    /// ```
    #[doc = example!(model)]
    /// let (curves, linear) = (model.curves().to_vec(), model.linear().clone());
    /// assert_eq!(unmix::PostNonlinearUnmixing::from_parts(curves, linear)?, model);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn from_parts(curves: Vec<Curve>, linear: Unmixing) -> Result<Self> {
        let (found, expected) = ((1, curves.len()), (1, linear.mean().len()));
        if found != expected {
            return Err(Error::Shape { what: "the list of curves", found, expected });
        }
        if linear.high_pass().is_some() {
            return Err(Error::FilterBehindCurves);
        }
        Ok(Self { curves, linear })
    }

    /// From each channel's values to corrected ones.
    ///
    /// ```
    #[doc = example!(model)]
    /// let curve = &model.curves()[0];
    /// assert!(curve.at(0.9) - curve.at(0.8) > 2.0 * (curve.at(0.1) - curve.at(0.0)));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// Whether any curve is bent. None is, where the fitted samples showed no distortion.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert!(model.is_distorted());
    /// assert!(!ica.fit(&recording.mapv(f64::atanh))?.unmixing.is_distorted());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn is_distorted(&self) -> bool {
        !self.curves.iter().all(Curve::is_straight)
    }

    /// The matrices between the corrected channels and the components.
    ///
    /// ```
    #[doc = example!(model)]
    /// assert_eq!(model.linear().components().dim(), (2, 2));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn linear(&self) -> &Unmixing {
        &self.linear
    }

    /// The channels of a recording, each after its curve.
    ///
    /// ```
    #[doc = example!(model)]
    /// let corrected = model.corrected(&recording)?.to_array(&threads)?;
    /// assert_eq!(corrected[(7, 1)], model.curves()[1].at(recording[(7, 1)]));
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn corrected<'a>(&'a self, recording: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        corrected(&self.curves, recording)
    }

    /// The sources of a recording.
    ///
    /// ```
    #[doc = example!(model)]
    /// let found = model.sources(&recording)?.to_array(&threads)?;
    /// assert!((found.column(0).std(0.0) - 1.0).abs() < 1e-3);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn sources<'a>(&'a self, recording: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        check_width("the recording", recording, self.curves.len())?;
        let map = |block: Array2<f64>| {
            let centred = through(&self.curves, Curve::at, &block) - self.linear.mean();
            product(&centred, &self.linear.components().t())
        };
        Ok(Mapped { input: recording, width: self.linear.components().nrows(), map })
    }

    /// The channels, distorted as they were recorded, that these sources would give.
    ///
    /// ```
    #[doc = example!(model)]
    /// let back = model.remixed(&model.sources(&recording)?)?.to_array(&threads)?;
    /// assert!((back - recording).abs().sum() < 1e-6);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn remixed<'a>(&'a self, sources: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        check_width("the sources", sources, self.linear.components().nrows())?;
        let map = |block: Array2<f64>| {
            let mixed = product(&block, &self.linear.mixing().t()) + self.linear.mean();
            through(&self.curves, Curve::inverse_at, &mixed)
        };
        Ok(Mapped { input: sources, width: self.curves.len(), map })
    }

    /// What the same sensors would have recorded, had the components to `remove` stood still at
    /// their means.
    ///
    /// ```
    #[doc = example!(model)]
    /// let cleaned = model.cleaned(&recording, &[0], &threads)?;
    /// assert!(model.sources(&cleaned)?.to_array(&threads)?.column(0).std(0.0) < 1e-6);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn cleaned<'a>(
        &'a self,
        recording: &'a dyn Samples,
        remove: &[usize],
        threads: &Threads,
    ) -> Result<impl Samples + use<'a>> {
        let (components, mixing) = (self.linear.components(), self.linear.mixing());
        let remove = chosen_components(remove, components.nrows())?;
        let share = product(&mixing.select(Axis(1), &remove), &components.select(Axis(0), &remove));
        let centre = channel_means(&self.corrected(recording)?, threads)?;
        let map = move |block: Array2<f64>| {
            if remove.is_empty() {
                return block;
            }
            let corrected = through(&self.curves, Curve::at, &block);
            let removed = product(&(&corrected - &centre), &share.t());
            through(&self.curves, Curve::inverse_at, &(corrected - removed))
        };
        Ok(Mapped { input: recording, width: self.curves.len(), map })
    }
}

pub(super) fn corrected<'a>(
    curves: &'a [Curve],
    recording: &'a dyn Samples,
) -> Result<impl Samples + use<'a>> {
    check_width("the recording", recording, curves.len())?;
    let map = |block: Array2<f64>| through(curves, Curve::at, &block);
    Ok(Mapped { input: recording, width: curves.len(), map })
}

pub(super) fn through(
    curves: &[Curve],
    way: impl Fn(&Curve, f64) -> f64,
    block: &ArrayRef2<f64>,
) -> Array2<f64> {
    let mut result = block.to_owned();
    for (mut channel, curve) in result.columns_mut().into_iter().zip(curves) {
        channel.mapv_inplace(|value| way(curve, value));
    }
    result
}

/// Each block of the input, mapped to one of `width` channels.
struct Mapped<'a, F> {
    input: &'a dyn Samples,
    width: usize,
    map: F,
}

impl<F: Fn(Array2<f64>) -> Array2<f64> + Sync> Samples for Mapped<'_, F> {
    fn size(&self) -> (usize, usize) {
        (self.input.size().0, self.width)
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let mapped = (self.map)(read_finite(self.input, first, block.nrows())?);
        block.assign(&mapped);
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        self.input.breaks()
    }
}
