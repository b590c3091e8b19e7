//! The first lines of the examples that the linear model's items share.

macro_rules! example {
    (recording) => {
        "let tones = ndarray::Array2::from_shape_fn((2000, 2), |(row, source)| match source {
    0 => (row as f64 * 0.37).sin(),
    _ => (row as f64 * 0.0713).fract(),
});
let recording = tones.dot(&ndarray::array![[1.0, 0.6], [0.4, 1.0]]);
let ica = unmix::Ica::new();"
    };
    (trust) => {
        concat!(
            $crate::examples::example!(recording),
            "\nlet trust = ica.trust(&ica.fit(&recording)?.unmixing, &recording)?;"
        )
    };
    (unmixing) => {
        "use ndarray::array;
use unmix::{Samples, Threads, Unmixing};

// The first channel holds both sources, and the second only the second.
let (components, mixing) = (array![[1.0, -1.0], [0.0, 1.0]], array![[1.0, 1.0], [0.0, 1.0]]);
let unmixing = Unmixing::from_parts(components, mixing, array![0.0, 0.0], None)?;
let (recording, threads) = (array![[3.0, 1.0], [-3.0, -1.0]], Threads::default());"
    };
}
pub(crate) use example;
