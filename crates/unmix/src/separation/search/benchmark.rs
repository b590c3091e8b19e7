//! One pass of descent as a plain closure, so that a benchmark can time it while it stays private.

use std::hint::black_box;

use ndarray::Array2;

use super::densities::Densities;
use super::model::SourceModel;
use super::share::Share;
use super::signals::Signals;
use crate::density::Detail;
use crate::progress::Monitor;
use crate::separation::whitening::Whitening;
use crate::{Result, Samples, Threads};

/// Hands `time` a pass over all the `samples`: the outputs, their scores, and the gradient.
pub fn pass_benchmark<T>(samples: &dyn Samples, time: impl FnOnce(&dyn Fn()) -> T) -> Result<T> {
    let threads = Threads::default();
    let white = Whitening::default().run(samples, &[], &threads, &mut Monitor::unwatched())?;
    let (signals, unmixing) = (Signals::new(&white, &threads)?, Array2::eye(white.dimensions()));
    let mut model = Densities::new(&signals, Share::all(&signals), Detail::Sharp);
    model.learn(&unmixing);
    Ok(time(&|| _ = black_box(model.evaluate(&unmixing))))
}
