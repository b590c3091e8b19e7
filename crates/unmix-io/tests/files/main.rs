//! Reading and writing files that the tests build byte by byte.

mod audio;
mod damage;
mod destination;
mod edf;
mod model;
mod npy;
mod tables;

use std::path::PathBuf;

use ndarray::Array2;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use unmix_io::{Destination, Recording, Selection};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn open(name: &str, bytes: impl Into<Vec<u8>>) -> Recording {
    Recording::from_bytes(name, bytes.into()).unwrap_or_else(|error| panic!("{error}"))
}

fn common(recording: &Recording) -> Selection<'_> {
    recording.select(&recording.at_common_rate()).unwrap_or_else(|error| panic!("{error}"))
}

fn load(selection: &Selection<'_>) -> Array2<f64> {
    selection.load().unwrap()
}

fn values(recording: &Recording) -> Array2<f64> {
    load(&common(recording))
}

/// The message with which opening the file, or selecting its channels, fails.
fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> String {
    let recording = Recording::from_bytes(name, bytes.into());
    recording.and_then(|it| it.select(&it.at_common_rate()).map(drop)).unwrap_err().to_string()
}

fn largest_difference(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    assert_eq!(a.dim(), b.dim());
    (a - b).iter().map(|it| it.abs()).max_by(f64::total_cmp).unwrap()
}

/// An output file in a folder of its own.
struct Output {
    destination: Destination,
    _folder: TempDir,
}

impl Output {
    fn new(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let destination = Destination::new(folder.path().join(name), false, &[]).unwrap();
        Self { destination, _folder: folder }
    }
}

fn bytes_of(path: PathBuf) -> Vec<u8> {
    std::fs::read(path).unwrap()
}

/// The file `name` that holds the recording with `samples` in place of `selection`.
fn replaced(selection: &Selection<'_>, samples: &Array2<f64>, name: &str) -> Vec<u8> {
    let output = Output::new(name);
    bytes_of(selection.write_replaced(samples, &output.destination).unwrap().commit().unwrap())
}

/// The file `name` that holds `samples`, as channels `IC0`, `IC1` and so on.
fn derived(selection: &Selection<'_>, samples: &Array2<f64>, name: &str) -> Vec<u8> {
    let names: Vec<_> = (0..samples.ncols()).map(|c| format!("IC{c}")).collect();
    let output = Output::new(name);
    let staged = selection.write_derived(samples, &names, &output.destination).unwrap();
    bytes_of(staged.commit().unwrap())
}
