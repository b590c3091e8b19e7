//! Recordings from files.

use std::path::PathBuf;

use ndarray::Axis;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use unmix::Samples;
use unmix_io::{Channel, Format, Kind, Recording, Selection};

use crate::fitting::as_pairs;
use crate::running::{Signals, file_error};

/// Ctrl-C is heard between blocks of this many values.
const BLOCK_VALUES: usize = 1 << 24;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read, module)?)
}

/// The fields of `unmix.Recording`, as a dictionary.
#[derive(IntoPyObject)]
struct Fields<'py> {
    samples: Bound<'py, PyArray2<f64>>,
    channels: Vec<String>,
    rate: Option<f64>,
    units: Vec<String>,
    signals: Vec<String>,
    others: Vec<String>,
    breaks: Vec<usize>,
    bad: Vec<(usize, usize)>,
}

/// The recording, and the reader's notes on it.
#[pyfunction]
fn read(
    py: Python<'_>,
    path: PathBuf,
    channels: Option<Vec<String>>,
) -> PyResult<(Fields<'_>, Vec<String>)> {
    let recording = py.detach(|| Recording::open(path)).map_err(file_error)?;
    let chosen = channels.map_or_else(|| Ok(recording.at_common_rate()), |it| recording.find(&it));
    let selection = chosen.and_then(|chosen| recording.select(&chosen)).map_err(file_error)?;
    let name = |channel: &Channel| channel.name.clone();
    let fields = Fields {
        samples: load(py, &selection)?,
        channels: selection.names(),
        rate: selection.rate(),
        units: selection.channels().map(|channel| channel.unit.clone()).collect(),
        signals: selection.channels().filter(|it| it.kind == Kind::Signal).map(name).collect(),
        others: selection.others().into_iter().map(name).collect(),
        breaks: selection.breaks(),
        bad: as_pairs(&selection.bad_rows()),
    };
    Ok((fields, recording.notes().to_vec()))
}

/// NumPy allocates, because it asks for huge pages, and raises `MemoryError` where Rust would abort.
fn load<'py>(py: Python<'py>, selection: &Selection<'_>) -> PyResult<Bound<'py, PyArray2<f64>>> {
    let by_channel = matches!(selection.recording().format(), Format::Edf | Format::Bdf);
    let arguments = (selection.size(), "float64", if by_channel { "F" } else { "C" });
    let array =
        py.import("numpy")?.call_method1("empty", arguments)?.cast_into::<PyArray2<f64>>()?;
    let mut writable = array.readwrite();
    let mut values = writable.as_array_mut();
    let rows = (BLOCK_VALUES / values.ncols()).next_power_of_two();
    let mut signals = Signals::new();
    let outcome = py.detach(|| {
        let blocks = values.axis_chunks_iter_mut(Axis(0), rows).enumerate();
        let mut blocks = blocks.take_while(|_| signals.check().is_continue());
        blocks.try_for_each(|(index, block)| selection.load_into(index * rows, block))
    });
    signals.finish()?;
    outcome.map_err(file_error)?;
    Ok(array)
}
