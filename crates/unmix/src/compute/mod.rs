//! Vector kernels, linear algebra and threads.

mod columns;
mod copying;
mod elementary;
mod hermitian;
mod kernels;
pub(crate) mod linalg;
mod order;
mod pages;
mod short_time;
mod threads;
mod tile;

pub(crate) use columns::{column_reaches, column_sums, shift_and_scale};
pub(crate) use copying::copy_block;
pub(crate) use elementary::{exponential, logarithm};
pub(crate) use hermitian::hermitian_eigen;
pub(crate) use kernels::{
    Delays, FRAMES, Group, Kernels, Lanes, LogBins, PIECES, Piece, PiecewiseQuadratic, ROW_GROUP,
    Section, StudentCells,
};
pub use kernels::{kernel_benchmarks, vectorised};
pub(crate) use order::most_first;
pub use pages::large_vec;
pub(crate) use short_time::ShortTime;
pub use threads::Threads;
pub(crate) use threads::batches;
pub(crate) use tile::Tile;
