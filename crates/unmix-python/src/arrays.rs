//! NumPy arrays as samples, with no copy.

use numpy::{PyArray2, PyReadonlyArray2, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use unmix::{Samples, WithBreaks};

/// A (rows, channels) array in any memory order. Python converts other types to float64.
pub enum Table<'py> {
    Float64(PyReadonlyArray2<'py, f64>),
    Float32(PyReadonlyArray2<'py, f32>),
    Int32(PyReadonlyArray2<'py, i32>),
    Int16(PyReadonlyArray2<'py, i16>),
}

// Not derived: that words an error for each type that it tries, and loses a Ctrl-C meanwhile.
impl<'py> FromPyObject<'_, 'py> for Table<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        // Rust cannot read unaligned values in place, such as a field of packed records.
        let is_aligned = object.cast::<PyUntypedArray>()?.is_aligned();
        let array = if is_aligned { object.to_owned() } else { object.call_method0("copy")? };
        Ok(if array.is_instance_of::<PyArray2<f32>>() {
            Self::Float32(array.extract()?)
        } else if array.is_instance_of::<PyArray2<i32>>() {
            Self::Int32(array.extract()?)
        } else if array.is_instance_of::<PyArray2<i16>>() {
            Self::Int16(array.extract()?)
        } else {
            Self::Float64(array.extract()?)
        })
    }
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
