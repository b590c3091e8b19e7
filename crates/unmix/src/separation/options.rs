//! The options that all the models share, and what some refuse before they start.

use std::num::NonZeroUsize;
use std::ops::Range;

use crate::samples::Stretches;
use crate::{Error, Result, Samples};

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub components: Option<usize>,
    pub left_out: Vec<Range<usize>>,
    pub threads: Option<NonZeroUsize>,
}

impl Options {
    /// The rows that may be fitted.
    pub fn stretches(&self, samples: &dyn Samples) -> Stretches {
        Stretches::of(samples).without(self.left_out.iter().cloned())
    }
}

/// Gives a builder the methods that set its `options`, and `fit` from its `fit_with_progress`.
/// The `example` makes a builder called `ica` and a `recording` of two channels.
macro_rules! shared_methods {
    (fit: $fit:ty, example: $example:expr) => {
        /// Finds this many sources, where there are fewer than the default would find.
        ///
        /// ```
        #[doc = $example]
        /// assert_eq!(ica.components(1).fit(&recording)?.variance_explained.len(), 1);
        /// # Ok::<(), unmix::Error>(())
        /// ```
        pub fn components(mut self, count: impl Into<Option<usize>>) -> Self {
            self.options.components = count.into();
            self
        }

        /// Leaves these rows out of the fit. They may hold NaN, and no filter runs across them.
        ///
        /// ```
        #[doc = $example]
        /// assert_eq!(ica.leave_out(vec![0..100]).fit(&recording)?.fitted_rows[0].start, 100);
        /// # Ok::<(), unmix::Error>(())
        /// ```
        pub fn leave_out(mut self, rows: Vec<std::ops::Range<usize>>) -> Self {
            self.options.left_out = rows;
            self
        }

        /// Limits the threads, as [`Threads::new`](crate::Threads::new) does. No result changes.
        ///
        /// ```
        #[doc = $example]
        /// let alone = ica.clone().threads(std::num::NonZeroUsize::new(1));
        /// assert_eq!(alone.fit(&recording)?.unmixing, ica.fit(&recording)?.unmixing);
        /// # Ok::<(), unmix::Error>(())
        /// ```
        pub fn threads(mut self, limit: Option<std::num::NonZeroUsize>) -> Self {
            self.options.threads = limit;
            self
        }

        /// Separates `samples`, which are (rows, channels).
        ///
        /// ```
        #[doc = $example]
        /// assert_eq!(ica.fit(&recording)?.variance_explained.len(), 2);
        /// # Ok::<(), unmix::Error>(())
        /// ```
        pub fn fit(&self, samples: &dyn $crate::Samples) -> $crate::Result<$fit> {
            self.fit_with_progress(samples, &mut |_| std::ops::ControlFlow::Continue(()))
        }
    };
}
pub(super) use shared_methods;

pub(super) fn check_channels(samples: &dyn Samples, most: usize) -> Result<()> {
    match samples.size() {
        (_, channels) if (2..=most).contains(&channels) => Ok(()),
        (rows, channels) => Err(Error::Channels { rows, channels, most }),
    }
}

pub(super) fn check_rows(rows: usize, needed: usize) -> Result<()> {
    if rows < needed { Err(Error::TooShort { rows, needed }) } else { Ok(()) }
}
