//! What is left between the outputs of a separation, whichever model made it.

mod delays;
mod ties;

pub(crate) use delays::are_present as delays_are_present;
pub(crate) use ties::Ties;
