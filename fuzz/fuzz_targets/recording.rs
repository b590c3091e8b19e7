//! Any bytes, in any format, are refused or read to their end.

#![no_main]

use libfuzzer_sys::fuzz_target;
use unmix_io::Recording;

fuzz_target!(|bytes: &[u8]| {
    // WAV, FLAC and NumPy files are known by their first bytes under either name.
    for name in ["input.edf", "input.csv"] {
        let Ok(recording) = Recording::from_bytes(name, bytes.to_vec()) else { continue };
        for channels in [recording.signals(&[]), recording.at_common_rate()] {
            let Ok(selection) = recording.select(&channels) else { continue };
            let samples = selection.load().expect("what opens can be read");
            assert_eq!(samples.ncols(), channels.len());
            assert!(selection.bad_rows().iter().all(|rows| rows.end <= samples.nrows()));
        }
    }
});
