//! A fitted separation under whichever mixing model.

use ndarray::{Array2, ArrayRef1, Axis};

use super::unmixing::check_matrix;
use super::{ConvolutiveUnmixing, Curve, PostNonlinearUnmixing, Unmixing};
use crate::examples::example;
use crate::{Result, Samples, Threads};

/// A fitted separation under any of the mixing models, with the operations that they share.
///
/// ```
#[doc = example!(unmixing)]
/// let any = unmix::AnyUnmixing::from(unmixing.clone());
/// assert_eq!((any.size(), any.as_linear()), ((2, 2), Some(&unmixing)));
/// assert_eq!(any.weights(), unmixing.mixing());
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum AnyUnmixing {
    /// One matrix.
    Linear(Unmixing),
    /// A curve for each channel, and then one matrix.
    PostNonlinear(PostNonlinearUnmixing),
    /// One matrix for each frequency.
    Convolutive(ConvolutiveUnmixing),
}

impl AnyUnmixing {
    /// The number of components and of channels.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Linear(it) => it.components().dim(),
            Self::PostNonlinear(it) => it.linear().components().dim(),
            Self::Convolutive(it) => it.components().index_axis(Axis(0), 0).dim(),
        }
    }

    /// The separation, if it is one matrix and no more.
    pub fn as_linear(&self) -> Option<&Unmixing> {
        if let Self::Linear(linear) = self { Some(linear) } else { None }
    }

    /// The (channels, components) weight of each component on each channel: after the curves if
    /// there are any, and as a root mean square over frequency if it depends on that.
    pub fn weights(&self) -> Array2<f64> {
        match self {
            Self::Linear(it) => it.mixing().to_owned(),
            Self::PostNonlinear(it) => it.linear().mixing().to_owned(),
            Self::Convolutive(it) => {
                let sizes = it.mixing().fold_axis(Axis(0), 0.0, |size, it| it.norm().hypot(*size));
                sizes / (it.mixing().dim().0 as f64).sqrt()
            }
        }
    }

    /// The sources of a recording.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let any = unmix::AnyUnmixing::from(unmixing.clone());
    /// assert_eq!(any.sources(&recording)?.to_array(&threads)?.row(0), array![2.0, 1.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn sources<'a>(&'a self, recording: &'a dyn Samples) -> Result<Box<dyn Samples + 'a>> {
        Ok(match self {
            Self::Linear(it) => Box::new(it.sources(recording)?),
            Self::PostNonlinear(it) => Box::new(it.sources(recording)?),
            Self::Convolutive(it) => Box::new(it.sources(recording)?),
        })
    }

    /// The recording without the components to `remove`.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let any = unmix::AnyUnmixing::from(unmixing.clone());
    /// assert_eq!(any.cleaned(&recording, &[1], &threads)?.to_array(&threads)?.row(0), array![2.0, 0.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn cleaned<'a>(
        &'a self,
        recording: &'a dyn Samples,
        remove: &[usize],
        threads: &Threads,
    ) -> Result<Box<dyn Samples + 'a>> {
        Ok(match self {
            Self::Linear(it) => Box::new(it.cleaned(recording, remove, threads)?),
            Self::PostNonlinear(it) => Box::new(it.cleaned(recording, remove, threads)?),
            Self::Convolutive(it) => Box::new(it.cleaned(recording, remove, threads)?),
        })
    }

    /// The same separation for channels in other units, each of which is `factors` of the old ones.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let in_halves = unmix::AnyUnmixing::from(unmixing).in_units(&array![0.5, 0.5])?;
    /// let doubled = recording * 2.0;
    /// assert_eq!(in_halves.sources(&doubled)?.to_array(&threads)?.row(0), array![2.0, 1.0]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn in_units(&self, factors: &ArrayRef1<f64>) -> Result<Self> {
        let (factors, down) = (factors.view(), factors.view().insert_axis(Axis(1)));
        check_matrix("the factors", &down, (self.size().1, 1))?;
        Ok(match self {
            Self::Linear(it) => Self::Linear(Unmixing::from_parts(
                &it.components() * &factors,
                &it.mixing() / &down,
                &it.mean() / &factors,
                it.high_pass(),
            )?),
            Self::PostNonlinear(it) => {
                let convert = |(curve, &factor): (&Curve, &f64)| {
                    let start = curve.values()[0];
                    Curve::from_parts(&curve.knots() / factor, &curve.slopes() * factor, start)
                };
                let curves = it.curves().iter().zip(factors).map(convert).collect::<Result<_>>()?;
                PostNonlinearUnmixing::from_parts(curves, it.linear().clone())?.into()
            }
            Self::Convolutive(it) => Self::Convolutive(ConvolutiveUnmixing::from_parts(
                &it.components() * &factors,
                &it.mixing() / &down,
                &it.mean() / &factors,
                it.reference(),
                it.rate(),
            )?),
        })
    }
}

impl From<Unmixing> for AnyUnmixing {
    fn from(unmixing: Unmixing) -> Self {
        Self::Linear(unmixing)
    }
}

impl From<PostNonlinearUnmixing> for AnyUnmixing {
    fn from(unmixing: PostNonlinearUnmixing) -> Self {
        Self::PostNonlinear(unmixing)
    }
}

impl From<ConvolutiveUnmixing> for AnyUnmixing {
    fn from(unmixing: ConvolutiveUnmixing) -> Self {
        Self::Convolutive(unmixing)
    }
}
