//! Vector kernels, linear algebra and threads.

mod elementary;
mod kernels;
pub(crate) mod linalg;
mod threads;
mod tile;

pub(crate) use elementary::{exponential, logarithm};
pub(crate) use kernels::{Kernels, LogBins, PIECES, Piece, PiecewiseQuadratic, ROW_GROUP};
pub use threads::Threads;
pub(crate) use threads::batches;
pub(crate) use tile::Tile;
