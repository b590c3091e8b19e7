//! Entropy, mutual information and score function differences, exact and from samples.
//!
//! Each module uses only those before it: `table` checks the input, `column` studies one column,
//! `mutual` measures dependence, and `entropy` joins those two. `mixture` gives exact values and
//! fitted densities, on which `score`, `sfd` and `landscape` build.

mod column;
mod entropy;
mod error;
mod landscape;
mod mixture;
mod mutual;
mod score;
mod sfd;
mod table;

pub(crate) use column::Grid;
pub use entropy::entropy;
pub use error::EstimateError;
pub use landscape::{HalfTurn, Landscape, Minimum};
pub use mutual::{mutual_information, pairwise_mutual_information, total_correlation};
pub use score::score;
pub use sfd::{
    Comparison, ComparisonPoint, Descent, HistogramSfd, KernelSfd, MixtureSfd, PhamSfd,
    PolynomialSfd, SfdAlgorithm, SfdEstimator, descend, descend_exactly,
};

type Result<T> = std::result::Result<T, EstimateError>;
