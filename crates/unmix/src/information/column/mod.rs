//! What one column shows once it is sorted: its ranks, its rounding and its entropy.

mod grid;
mod order;
mod ranks;
mod rounding;
mod spacing;

pub(crate) use grid::Grid;
pub(super) use order::{sorted, sorting_cost};
pub(super) use ranks::Ranking;
pub(super) use rounding::{Rounding, sheppard, unround};
pub(super) use spacing::{spacing_entropy, spacing_noise};
