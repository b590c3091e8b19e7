//! Entropy, mutual information, score function differences and Gaussian mixtures.

mod convert;
mod measures;
mod mixture;
mod sfd;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<mixture::Mixture>()?;
    module.add_class::<mixture::JointMixture>()?;
    module.add_function(wrap_pyfunction!(measures::entropy, module)?)?;
    module.add_function(wrap_pyfunction!(measures::score, module)?)?;
    module.add_function(wrap_pyfunction!(measures::mutual_information, module)?)?;
    module.add_function(wrap_pyfunction!(measures::total_correlation, module)?)?;
    module.add_function(wrap_pyfunction!(measures::pairwise_mutual_information, module)?)?;
    module.add_function(wrap_pyfunction!(measures::exact_landscape, module)?)?;
    module.add_function(wrap_pyfunction!(measures::estimated_landscape, module)?)?;
    module.add_function(wrap_pyfunction!(sfd::score_difference, module)?)?;
    module.add_function(wrap_pyfunction!(sfd::descend, module)?)?;
    module.add_function(wrap_pyfunction!(sfd::descend_exactly, module)?)?;
    module.add_function(wrap_pyfunction!(sfd::compare_estimator, module)?)
}
