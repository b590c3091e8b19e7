//! Entropy, mutual information and score function differences, exact and from samples.

mod axis;
mod comparison;
mod decorrelation;
mod dependence;
mod descent;
mod entropy;
mod error;
mod exact;
mod fit;
mod half_turn;
mod landscape;
mod mutual;
mod neighbours;
mod ranks;
mod rounding;
mod score;
mod sfd;
mod spacing;
mod table;
mod thinning;
mod ties;

pub use comparison::{Comparison, ComparisonPoint};
pub use descent::{Descent, SfdAlgorithm, descend, descend_exactly};
pub use entropy::entropy;
pub use error::EstimateError;
pub use half_turn::HalfTurn;
pub use landscape::{Landscape, Minimum};
pub use mutual::{mutual_information, pairwise_mutual_information, total_correlation};
pub use score::score;
pub use sfd::{HistogramSfd, KernelSfd, MixtureSfd, PhamSfd, PolynomialSfd, SfdEstimator};

type Result<T> = std::result::Result<T, EstimateError>;
