//! Self-contained HTML pages with inline SVG charts. They load nothing and run no script.

mod page;
mod plot;
mod reproduce;

pub use reproduce::{Finding, Reproduction, reproduce};
