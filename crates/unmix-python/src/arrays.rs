//! NumPy arrays as samples, with no copy.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use unmix::{Samples, WithBreaks};

/// A (rows, channels) array in any memory order. Python converts other types to float64.
#[derive(FromPyObject)]
pub enum Table<'py> {
    Float64(PyReadonlyArray2<'py, f64>),
    Float32(PyReadonlyArray2<'py, f32>),
    Int32(PyReadonlyArray2<'py, i32>),
    Int16(PyReadonlyArray2<'py, i16>),
}

impl Table<'_> {
    pub fn samples(&self, breaks: Vec<usize>) -> Box<dyn Samples + '_> {
        match self {
            Self::Float64(array) => Box::new(WithBreaks { samples: array.as_array(), breaks }),
            Self::Float32(array) => Box::new(WithBreaks { samples: array.as_array(), breaks }),
            Self::Int32(array) => Box::new(WithBreaks { samples: array.as_array(), breaks }),
            Self::Int16(array) => Box::new(WithBreaks { samples: array.as_array(), breaks }),
        }
    }
}
