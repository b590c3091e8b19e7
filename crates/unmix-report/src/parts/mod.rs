//! The pieces of a report that do not depend on how the sources were mixed.

mod dependence;
mod player;
mod removal;
mod signals;
mod time_course;
mod weights;

pub(crate) use dependence::DependenceMatrix;
pub(crate) use player::Player;
pub use removal::Removal;
pub(crate) use signals::Signals;
pub(crate) use weights::{Maps, ScalpMap, bars, strongest_channels};
