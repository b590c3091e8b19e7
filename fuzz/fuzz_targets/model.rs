//! Any bytes are refused, or give a model that can be tried on a recording.

#![no_main]

use libfuzzer_sys::fuzz_target;
use unmix_io::{Model, Recording};

fuzz_target!(|bytes: &[u8]| {
    let Ok(model) = Model::from_bytes("model.json", bytes) else { return };
    let recording = Recording::from_bytes("a.csv", b"Fz,Cz\n5,2\n1,4\n".to_vec()).unwrap();
    if let Ok(matched) = model.matched(&recording) {
        assert_eq!(matched.signals.indices().len(), model.unmixing.size().1);
    }
});
