//! A fitted linear separation, and what it does to a recording.

use std::num::NonZeroUsize;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, ArrayView2, ArrayViewMut2, Axis};

use crate::compute::linalg::{add_product, product, write_product};
use crate::compute::{column_sums, shift_and_scale};
use crate::examples::example;
use crate::samples::{
    Filtered, Stretches, check_finite, rows_in_a_block, rows_in_a_filtered_block,
};
use crate::{Error, HighPass, Result, Samples, Threads};

/// The matrices between channels and components, and the filter that they were fitted behind.
///
/// Its operations return [`Samples`] that are computed as they are read, so a recording of any
/// length can stream through them. [`Samples::to_array`] gives all of it at once.
///
/// ```
#[doc = example!(unmixing)]
/// assert_eq!(unmixing.components().dot(&unmixing.mixing()), ndarray::Array2::<f64>::eye(2));
/// assert!(unmixing.mean().sum() == 0.0 && unmixing.high_pass().is_none());
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Unmixing {
    components: Array2<f64>,
    mixing: Array2<f64>,
    mean: Array1<f64>,
    high_pass: Option<HighPass>,
}

impl Unmixing {
    /// From the values that the methods of the same names return.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let too_short = array![0.0];
    /// let (components, mixing) = (unmixing.components().to_owned(), unmixing.mixing().to_owned());
    /// assert!(Unmixing::from_parts(components, mixing, too_short, None).is_err());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn from_parts(
        components: Array2<f64>,
        mixing: Array2<f64>,
        mean: Array1<f64>,
        high_pass: Option<HighPass>,
    ) -> Result<Self> {
        let (count, channels) = (components.nrows().max(1), components.ncols().max(1));
        check_matrix("the components", &components, (count, channels))?;
        check_matrix("the mixing matrix", &mixing, (channels, count))?;
        check_matrix("the mean", &mean.view().insert_axis(Axis(0)), (1, channels))?;
        Ok(Self { components, mixing, mean, high_pass })
    }

    /// The (components, channels) matrix from centred channels to sources.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.components.view()
    }

    /// The (channels, components) matrix from sources to centred channels.
    pub fn mixing(&self) -> ArrayView2<'_, f64> {
        self.mixing.view()
    }

    /// Each channel's mean over the fitted samples, after the filter.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The filter that comes before the matrices.
    pub fn high_pass(&self) -> Option<HighPass> {
        self.high_pass
    }

    /// The sources of a recording, filtered if the model has a filter.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let sources = unmixing.sources(&recording)?.to_array(&threads)?;
    /// assert_eq!(sources, array![[2.0, 1.0], [-2.0, -1.0]]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn sources<'a>(&self, recording: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        let sources = Affine::new("the recording", recording, self.components.clone())?;
        let (rows, alone) = (Stretches::of(recording), Threads::new(NonZeroUsize::new(1)));
        let filter = |filter| Filtered::new(recording, &rows, filter, sources.block_rows(), &alone);
        let filtered = self.high_pass.map(filter).transpose()?;
        Ok(Affine { filtered, centre: self.mean.clone(), ..sources })
    }

    /// The channels that these sources would give. What a filter took out does not come back.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let sources = unmixing.sources(&recording)?;
    /// assert_eq!(unmixing.remixed(&sources)?.to_array(&threads)?, recording);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn remixed<'a>(&self, sources: &'a dyn Samples) -> Result<impl Samples + use<'a>> {
        Ok(Affine {
            offset: Some(self.mean.clone()),
            ..Affine::new("the sources", sources, self.mixing.clone())?
        })
    }

    /// The unfiltered recording less the components to `remove`. Each channel keeps its mean, and
    /// whatever lies outside those components is untouched.
    ///
    /// ```
    #[doc = example!(unmixing)]
    /// let cleaned = unmixing.cleaned(&recording, &[1], &threads)?;
    /// assert_eq!(cleaned.to_array(&threads)?, array![[2.0, 0.0], [-2.0, 0.0]]);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn cleaned<'a>(
        &self,
        recording: &'a dyn Samples,
        remove: &[usize],
        threads: &Threads,
    ) -> Result<impl Samples + use<'a>> {
        let remove = chosen_components(remove, self.components.nrows())?;
        let mut removed =
            Affine::new("the recording", recording, self.components.select(Axis(0), &remove))?;
        removed.centre = channel_means(recording, threads)?;
        Ok(Cleaned { removed, subtract: -self.mixing.select(Axis(1), &remove) })
    }
}

/// Each of the `chosen` once, if all are among `count`.
pub(super) fn chosen_components(chosen: &[usize], count: usize) -> Result<Vec<usize>> {
    if let Some(&component) = chosen.iter().find(|&&component| component >= count) {
        return Err(Error::NoSuchComponent { component, count });
    }
    Ok((0..count).filter(|component| chosen.contains(component)).collect())
}

pub(super) fn check_width(what: &'static str, samples: &dyn Samples, width: usize) -> Result<()> {
    let found = samples.size();
    if found.1 == width {
        Ok(())
    } else {
        Err(Error::Shape { what, found, expected: (found.0, width) })
    }
}

pub(super) fn check_matrix(
    what: &'static str,
    matrix: &ArrayRef2<f64>,
    expected: (usize, usize),
) -> Result<()> {
    if matrix.dim() != expected {
        return Err(Error::Shape { what, found: matrix.dim(), expected });
    }
    if matrix.iter().all(|value| value.is_finite()) {
        Ok(())
    } else {
        Err(Error::MatrixNotFinite { what })
    }
}

pub(super) fn read_finite(samples: &dyn Samples, first: usize, rows: usize) -> Result<Array2<f64>> {
    let mut block = Array2::zeros((rows, samples.size().1));
    samples.read(first, block.view_mut())?;
    check_finite(first, &block).map(|()| block)
}

pub(super) fn channel_means(samples: &dyn Samples, threads: &Threads) -> Result<Array1<f64>> {
    let ((rows, channels), size) = (samples.size(), rows_in_a_block(samples.size().1));
    let sum = |first: usize| {
        read_finite(samples, first, size.min(rows - first)).map(|block| column_sums(&block))
    };
    let mut sums = threads.map(rows * channels, (0..rows).step_by(size), sum).into_iter();
    sums.try_fold(Array1::zeros(channels), |mean, sum| Ok(mean + sum? / rows as f64))
}

/// `matrix · (row − centre) + offset`, for each row of the input.
struct Affine<'a> {
    input: &'a dyn Samples,
    filtered: Option<Filtered<'a>>,
    centre: Array1<f64>,
    matrix: Array2<f64>,
    offset: Option<Array1<f64>>,
}

impl<'a> Affine<'a> {
    fn new(what: &'static str, input: &'a dyn Samples, matrix: Array2<f64>) -> Result<Self> {
        let inputs = matrix.ncols();
        check_width(what, input, inputs)?;
        Ok(Self { input, filtered: None, centre: Array1::zeros(inputs), matrix, offset: None })
    }

    /// Larger reads are cut into these, which stay in cache.
    fn block_rows(&self) -> usize {
        rows_in_a_filtered_block(self.centre.len())
    }

    fn centred(&self, mut rows: Array2<f64>) -> Array2<f64> {
        shift_and_scale(&mut rows, &self.centre, &Array1::ones(self.centre.len()));
        rows
    }
}

impl Samples for Affine<'_> {
    fn size(&self) -> (usize, usize) {
        (self.input.size().0, self.matrix.nrows())
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let input = self.filtered.as_ref().map_or(self.input, |filtered| filtered);
        let size = self.block_rows();
        for (mut part, first) in
            block.axis_chunks_iter_mut(Axis(0), size).zip((first..).step_by(size))
        {
            let centred = self.centred(read_finite(input, first, part.nrows())?);
            write_product(&centred, &self.matrix.t(), &mut part);
            if let Some(offset) = &self.offset {
                part += offset;
            }
        }
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        self.input.breaks()
    }
}

struct Cleaned<'a> {
    /// The sources that are removed.
    removed: Affine<'a>,
    /// From those to what is added to the channels.
    subtract: Array2<f64>,
}

impl Samples for Cleaned<'_> {
    fn size(&self) -> (usize, usize) {
        self.removed.input.size()
    }

    fn read(&self, first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        let size = self.removed.block_rows();
        for (mut part, first) in
            block.axis_chunks_iter_mut(Axis(0), size).zip((first..).step_by(size))
        {
            self.removed.input.read(first, part.view_mut())?;
            let centred = self.removed.centred(part.as_standard_layout().into_owned());
            let sources = product(&centred, &self.removed.matrix.t());
            add_product(&sources, &self.subtract.t(), &mut part);
        }
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        self.removed.breaks()
    }
}
