//! EDF and BDF, with and without the plus.
//!
//! The formats are those of Kemp, Värri, Rosa, Nielsen and Gade, "A simple format for exchange of
//! digitized polygraphic recordings", and of Kemp and Olivan, "European data format 'plus'". BDF is
//! BioSemi's 24-bit form of them.

mod annotations;
mod header;
mod kinds;
mod range;
mod read;
mod write;

pub(crate) use header::Header;
pub(crate) use read::read;
pub(crate) use write::{replace, write};
