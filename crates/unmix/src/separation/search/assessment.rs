//! What the source models say about a solution's own errors.

use ndarray::{Array2, ArrayRef2, Axis};

use super::model::SourceModel;
use super::share::Share;
use super::signals::Signals;
use super::{Method, Models};
use crate::density::{Detail, LogSpline};
use crate::separation::Whitened;
use crate::{Result, Threads};

pub(crate) struct Assessment {
    /// The expected power of source j in output i, over that of its own source.
    pub error_variances: Array2<f64>,
    pub densities: Vec<LogSpline>,
    pub described_by_density: Vec<usize>,
    /// The outputs that the method cannot tell from white Gaussian noise.
    pub gaussian: Vec<usize>,
    /// Whether the order of the samples would tell those apart.
    pub spectra_differ: bool,
}

pub(crate) fn assess(
    white: &Whitened,
    unmixing: &ArrayRef2<f64>,
    method: Method,
    threads: &Threads,
) -> Result<Assessment> {
    let signals = Signals::new(white, threads)?;
    let models = Models::new(&signals, method, unmixing)?;
    let mut model = models.of(Share::all(&signals), Detail::Sharp);
    model.learn(unmixing);
    let mut error_variances = model.error_variances(unmixing);
    let is_told_by_density =
        |&(output, nats): &(usize, f64)| model.densities()[output].negentropy > nats;
    model.by_density =
        model.twins().into_iter().filter(is_told_by_density).map(|it| it.0).collect();
    if !model.by_density.is_empty() {
        model.learn(unmixing);
        // The fit kept whichever model parts the twins, and the other would see errors that it lacks.
        let by_density = model.error_variances(unmixing);
        error_variances.zip_mut_with(&by_density, |own, &other| *own = own.min(other));
    }
    let gaussian = model.gaussian();
    Ok(Assessment {
        error_variances,
        spectra_differ: signals.spectra_differ(&unmixing.select(Axis(0), &gaussian))?,
        densities: model.densities().to_vec(),
        described_by_density: model.described_by_density(),
        gaussian,
    })
}
