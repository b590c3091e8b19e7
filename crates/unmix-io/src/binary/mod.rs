//! Numbers at computable places in a file. Every format's samples are read and written this way.

mod bytes;
mod encoding;
mod grid;
mod panel;
mod run;

pub(crate) use bytes::Bytes;
pub(crate) use encoding::{Encoding, Number};
pub(crate) use grid::{Column, Grid, Layout};
