//! Self-contained HTML pages with inline SVG charts. They load nothing from elsewhere.
//!
//! [`Separation::report`] is the page on which a user decides what to remove, and [`reproduce`]
//! recomputes the papers behind the method.

mod page;
mod parts;
mod plot;
mod reproduce;
mod separation;
mod subject;
mod unjudged;

pub use parts::Removal;
pub use reproduce::{Finding, Reproduction, reproduce};
pub use separation::Separation;
pub use subject::Subject;
pub use unjudged::Unjudged;
