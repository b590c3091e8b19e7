//! From a recording and its separation to the verdicts.

use std::ops::ControlFlow;

use super::{Trust, judge};
use crate::examples::example;
use crate::progress::Monitor;
use crate::separation::{Whitening, in_white_space, spikes};
use crate::{Error, Fit, Ica, Progress, Result, Samples, Stage, Threads, Unmixing};

impl Ica {
    /// As [`Self::fit_with_progress`] and then [`Self::trust`], but samples of full rank are
    /// read only for the fit.
    ///
    /// ```
    #[doc = example!(recording)]
    /// let mut go_on = |_| std::ops::ControlFlow::Continue(());
    /// let (fit, trust) = ica.fit_and_judge(&recording, &mut go_on)?;
    /// assert_eq!(trust.rows, fit.fitted_rows);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fit_and_judge(
        &self,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(Fit, Trust)> {
        let threads = Threads::new(self.options.threads);
        let (fit, white) = self.separate(samples, &threads, &mut Monitor::new(progress))?;
        // Fewer dimensions are judged within their own span, and without any padding.
        if white.dimensions() < samples.size().1 {
            drop(white);
            return self.trust_with_progress(&fit.unmixing, samples, progress).map(|it| (fit, it));
        }
        let outputs = in_white_space(&fit.unmixing.components(), &white)?;
        let mut progress = while_judging(progress);
        let monitor = &mut Monitor::new(&mut progress);
        Ok((fit, judge(&white, &outputs, self.method, &threads, monitor)?))
    }

    /// Judges each component of `unmixing` on `samples`, which are normally the ones that it was
    /// fitted to. The method, the rows that are left out and the threads are taken from `self`.
    ///
    /// ```
    #[doc = example!(trust)]
    /// assert_eq!(trust.components.len(), 2);
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn trust(&self, unmixing: &Unmixing, samples: &dyn Samples) -> Result<Trust> {
        self.trust_with_progress(unmixing, samples, &mut |_| ControlFlow::Continue(()))
    }

    /// As [`Self::trust`], with `progress` as in [`Self::fit_with_progress`].
    ///
    /// ```
    #[doc = example!(recording)]
    /// let unmixing = ica.fit(&recording)?.unmixing;
    /// let mut stop = |_| std::ops::ControlFlow::Break(());
    /// assert!(ica.trust_with_progress(&unmixing, &recording, &mut stop).is_err());
    /// # Ok::<(), unmix::Error>(())
    /// ```
    pub fn trust_with_progress(
        &self,
        unmixing: &Unmixing,
        samples: &dyn Samples,
        progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Trust> {
        let mut progress = while_judging(progress);
        let (threads, mut monitor) =
            (Threads::new(self.options.threads), Monitor::new(&mut progress));
        let (components, found) = (unmixing.components(), samples.size());
        if found.1 != components.ncols() {
            return Err(Error::Shape {
                what: "the recording",
                found,
                expected: (found.0, components.ncols()),
            });
        }
        let mut whitening = Whitening {
            components: Some(components.nrows()),
            high_pass: unmixing.high_pass(),
            left_out: self.options.left_out.clone(),
            within: Some(components.to_owned()),
            keeps_glitches: false,
        };
        let mismatch = |error| match error {
            Error::Components { .. } | Error::Flat | Error::SingularStart => Error::NotTheRecording,
            error => error,
        };
        let mut white = match whitening.run(samples, &[], &threads, &mut monitor).map_err(mismatch)
        {
            // A component may be nothing but spikes.
            Err(Error::NotTheRecording) => {
                whitening.keeps_glitches = true;
                whitening.run(samples, &[], &threads, &mut monitor).map_err(mismatch)
            }
            white => white,
        }?;
        let spikes = spikes(&white, &components);
        if !spikes.is_empty() {
            drop(white);
            white = whitening.run(samples, &spikes, &threads, &mut monitor).map_err(mismatch)?;
        }
        let outputs = in_white_space(&components, &white).map_err(mismatch)?;
        judge(&white, &outputs, self.method, &threads, &mut monitor)
    }
}

/// Reports the stages of the refits as one.
fn while_judging(
    progress: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> impl FnMut(Progress) -> ControlFlow<()> {
    |at| progress(Progress { stage: Stage::Judging, ..at })
}
