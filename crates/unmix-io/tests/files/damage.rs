//! Whatever is done to a file, it is either refused or read whole and written back unchanged.

use proptest::prelude::*;
use proptest::sample::Index;
use unmix_io::Recording;

use crate::audio::{flac, wav};
use crate::edf::Edf;
use crate::npy::npy;
use crate::{load, open, replaced, seeded};

fn sound_files() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("a.edf", Edf::with_gap().bytes()),
        ("a.wav", wav(1, 16, &[7; 40])),
        ("a.flac", flac(3)),
        ("a.npy", npy(">i2", true, "(5, 2)", &[3; 20])),
        ("a.csv", "Title\ntime;a;\"b\"\n0,1;1,5;2\n0,2;3;-4e2\n0,3;5;6\n".into()),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2_000, ..seeded() })]

    #[test]
    fn damage_never_panics(
        (name, mut bytes) in prop::sample::select(sound_files()),
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), prop::sample::select(b"0129-e., ;\n\"\0\xff")]),
            1..6,
        ),
        cut in prop::option::weighted(0.2, any::<Index>()),
    ) {
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(bytes.len(), |it| it.index(bytes.len())));
        let Ok(recording) = Recording::from_bytes(name, bytes) else { return Ok(()) };
        let Ok(signals) = recording.select(&recording.at_common_rate()) else { return Ok(()) };
        let samples = load(&signals);
        if name != "a.flac" {
            let again = open(name, replaced(&signals, &samples, name));
            let read_again = load(&again.select(signals.indices()).unwrap());
            prop_assert_eq!(read_again.mapv(f64::to_bits), samples.mapv(f64::to_bits));
        }
    }
}
