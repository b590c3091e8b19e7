use ndarray::{Array2, array};
use proptest::prelude::*;

use crate::{common, derived, open, refusal, replaced, seeded, values};

pub fn npy(kind: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn every_type_reads_in_either_byte_and_memory_order() {
    macro_rules! stored {
        ($($kind:literal $type:ty),*) => {
            [$(($kind, [1, 2, 3, 4, 5, 100].map(|it| (it as $type).to_be_bytes().to_vec()))),*]
        };
    }
    let types = stored!("u1" u8, "u2" u16, "u4" u32, "u8" u64, "i1" i8, "i2" i16, "i4" i32, "i8" i64, "f4" f32, "f8" f64);
    for (kind, big) in types {
        let little = big.clone().map(|bytes| bytes.into_iter().rev().collect::<Vec<_>>());
        for (kind, data) in
            [(format!(">{kind}"), big.concat()), (format!("<{kind}"), little.concat())]
        {
            let by_rows = values(&open("a.npy", npy(&kind, false, "(3, 2)", &data)));
            assert_eq!(by_rows, array![[1.0, 2.0], [3.0, 4.0], [5.0, 100.0]], "{kind}");
            let by_columns = values(&open("a.npy", npy(&kind, true, "(3, 2)", &data)));
            assert_eq!(by_columns, array![[1.0, 4.0], [2.0, 5.0], [3.0, 100.0]], "{kind}");
        }
    }
    let halves = open("a.npy", npy("<f2", false, "(2,)", &[0, 0x3c, 0, 0xc1]));
    assert_eq!(values(&halves), array![[1.0], [-2.5]]);
}

#[test]
fn unusable_arrays_are_refused_with_the_cause() {
    let cases = [
        ("<c16", "(1, 1)", "only real numbers"),
        ("|O", "(1, 1)", "only real numbers"),
        ("<f8", "(1, 1, 1)", "3 dimensions"),
        ("<f8", "(0, 2)", "no signals"),
        ("<f8", "(3, 1)", "3 x 1 samples need 24 bytes"),
        ("<f8", "(18446744073709551615, 9)", "the file ends"),
        ("<f8", "(2, 5000000)", "limit of 100000"),
        ("<f8", "(-1, 2)", "not a tuple of sizes"),
    ];
    for (kind, shape, message) in cases {
        let refusal = refusal("a.npy", npy(kind, false, shape, &[0; 16]));
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn integers_stay_exact_until_they_change_and_then_become_floats() {
    let bytes = npy("<i8", true, "(1, 2)", &[i64::MAX - 1, 4].map(i64::to_le_bytes).concat());
    let recording = open("a.npy", bytes.clone());
    assert_eq!(replaced(&common(&recording), &values(&recording), "a.npy"), bytes);
    let changed = replaced(&recording.select(&[1]).unwrap(), &array![[0.25]], "a.npy");
    assert_eq!(values(&open("a.npy", changed)), array![[i64::MAX as f64, 0.25]]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..seeded() })]

    #[test]
    fn arrays_and_tables_hold_every_number_exactly(
        numbers in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::NEGATIVE | prop::num::f64::POSITIVE, 60),
        name in prop::sample::select(&["a.npy", "a.csv", "a.tsv"]),
    ) {
        let origin = open("a.npy", npy("|u1", false, "(20,)", &[0; 20]));
        let samples = Array2::from_shape_vec((20, 3), numbers).unwrap();
        prop_assert_eq!(values(&open(name, derived(&common(&origin), &samples, name))), samples);
    }
}
