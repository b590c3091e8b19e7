//! Rooms and distorting sensors through the public interface, on mixtures whose truth is known.

mod convolutive;
#[allow(dead_code, reason = "the linear tests use the rest")]
#[path = "../ica/mixtures.rs"]
mod mixtures;
mod post_nonlinear;
