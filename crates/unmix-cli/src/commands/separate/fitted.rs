//! A fit by any of the methods, in the terms that the summary and the report share.

use std::ops::{ControlFlow, Range};

use ndarray::{Array1, Array2};
use unmix::{ConvolutiveIca, Fit, Ica, Notice, PostNonlinearIca, Progress, Trust};
use unmix_io::{Model, Selection};

use crate::console::{self, counted};
use crate::failure::{Failure, Result};

pub struct Fitted {
    pub model: Model,
    pub rows: Vec<Range<usize>>,
    pub iterations: usize,
    pub variance_explained: Array1<f64>,
    pub warnings: Vec<String>,
    pub findings: Findings,
}

/// What is known of how well the components came apart.
pub enum Findings {
    /// Only linear fits are judged.
    Judged(Box<(Fit, Trust)>),
    /// What each pair still shares, in the method's own measure.
    Dependence(Array2<f64>),
}

impl Fitted {
    pub fn linear(ica: &Ica, signals: &Selection<'_>) -> Result<Self> {
        let (fit, trust) = with_spinner(signals, |show| ica.fit_and_judge(signals, show))?;
        let (mut model, mut warnings) = (Model::of(&fit, signals), describe(&fit.notices, signals));
        model.trust = Some((&trust).into());
        warnings.extend(trust.warning().map(String::from));
        Ok(Self {
            model,
            rows: fit.fitted_rows.clone(),
            iterations: fit.iterations,
            variance_explained: fit.variance_explained.clone(),
            warnings,
            findings: Findings::Judged(Box::new((fit, trust))),
        })
    }

    pub fn post_nonlinear(ica: &PostNonlinearIca, signals: &Selection<'_>) -> Result<Self> {
        let fit = with_spinner(signals, |show| ica.fit_with_progress(signals, show))?;
        let mut model = Model::new(fit.unmixing.clone()).fitted_to(signals);
        model.fit = Some((&fit).into());
        Ok(Self {
            model,
            rows: fit.fitted_rows,
            iterations: fit.iterations,
            variance_explained: fit.variance_explained,
            warnings: describe(&fit.notices, signals),
            findings: Findings::Dependence(fit.dependence),
        })
    }

    pub fn convolutive(ica: &ConvolutiveIca, signals: &Selection<'_>) -> Result<Self> {
        let fit = with_spinner(signals, |show| ica.fit_with_progress(signals, show))?;
        Ok(Self {
            model: Model::new(fit.unmixing).fitted_to(signals),
            rows: fit.fitted_rows,
            iterations: fit.iterations,
            variance_explained: fit.variance_explained,
            warnings: describe(&fit.notices, signals),
            findings: Findings::Dependence(fit.dependence),
        })
    }
}

fn describe(notices: &[Notice], signals: &Selection<'_>) -> Vec<String> {
    notices.iter().map(|notice| notice.describe(&signals.names())).collect()
}

fn with_spinner<T>(
    signals: &Selection<'_>,
    work: impl FnOnce(&mut dyn FnMut(Progress) -> ControlFlow<()>) -> unmix::Result<T>,
) -> Result<T> {
    let spinner = console::progress(None);
    let mut show = |progress: Progress| {
        let steps = counted(progress.iterations, "iteration");
        spinner.set_message(format!("{} ({steps})", progress.stage));
        spinner.tick();
        ControlFlow::Continue(())
    };
    work(&mut show).map_err(|error| Failure::about(signals, error))
}
