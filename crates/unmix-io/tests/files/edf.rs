use ndarray::{Array2, s};
use proptest::prelude::*;
use unmix::Samples;
use unmix_io::{Annotation, Format, Kind, Problem, write_recording};

use crate::{
    Output, bytes_of, common, derived, largest_difference, load, open, refusal, replaced, seeded,
    values,
};

/// A file whose signals map the digital range ±1000 to ±500 units.
pub struct Edf {
    bdf: bool,
    variant: &'static str,
    records: usize,
    /// Label, unit and samples per record.
    signals: Vec<(&'static str, &'static str, usize)>,
    /// Each record's annotation signal, if there is one.
    lists: Vec<&'static str>,
}

fn digital(signal: usize, row: usize) -> i32 {
    ((signal * 331 + row * 17) % 2001) as i32 - 1000
}

fn expected(signals: &[usize], rows: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, signals.len()), |(r, c)| f64::from(digital(signals[c], r)) / 2.0)
}

impl Edf {
    fn plain(signals: &[(&'static str, &'static str, usize)], records: usize) -> Self {
        Self { bdf: false, variant: "", records, signals: signals.to_vec(), lists: Vec::new() }
    }

    /// Starts half a second late, and has a gap of four seconds before its last record.
    pub fn with_gap() -> Self {
        let lists = vec![
            "+0.5\x14\x14\0+1\x150.7\x14BAD_move\x14Zähne\x14\0",
            "+1.5\x14\x14\0",
            "+6.5\x14\x14\0+6.7\x14T1\x14\0",
        ];
        let signals = [("Fz", "uV", 10), ("SpO2", "%", 1), ("Cz", "uV", 10), ("Status", "uV", 10)];
        Self { variant: "EDF+D", lists, ..Self::plain(&signals, 3) }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let width = if self.bdf { 3 } else { 2 };
        let mut signals = self.signals.clone();
        signals.extend((!self.lists.is_empty()).then_some(("EDF Annotations", "", 30)));
        let (count, records, variant) = (signals.len(), self.records, self.variant);
        let mut text = format!("{:80}{:80}", "P1 F 02-MAY-1951 X", "Startdate 02-MAR-2002 X X X");
        text += &format!(
            "02.03.0210.20.30{:<8}{variant:44}{records:<8}1       {count:<4}",
            256 * (count + 1)
        );
        text.extend(signals.iter().map(|it| format!("{:16}", it.0)));
        text += &" ".repeat(80 * count);
        text.extend(signals.iter().map(|it| format!("{:8}", it.1)));
        text.extend(["-500", "500", "-1000", "1000"].map(|it| format!("{it:8}").repeat(count)));
        text += &" ".repeat(80 * count);
        text.extend(signals.iter().map(|it| format!("{:<8}", it.2)));
        text += &" ".repeat(32 * count);

        let mut bytes =
            [if self.bdf { b"\xffBIOSEMI" } else { b"0       " }, text.as_bytes()].concat();
        for record in 0..records {
            for (signal, &(_, _, each)) in self.signals.iter().enumerate() {
                for row in record * each..(record + 1) * each {
                    bytes.extend(&digital(signal, row).to_le_bytes()[..width]);
                }
            }
            if let Some(list) = self.lists.get(record) {
                bytes.extend(list.bytes().chain(std::iter::repeat(0)).take(30 * width));
            }
        }
        bytes
    }
}

fn patched(mut bytes: Vec<u8>, at: usize, field: &[u8]) -> Vec<u8> {
    bytes[at..at + field.len()].copy_from_slice(field);
    bytes
}

fn two_channels() -> Vec<u8> {
    Edf::plain(&[("A", "uV", 8), ("B", "uV", 8)], 4).bytes()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_rows_of_any_layout_read_back(
        bdf: bool,
        each in prop_oneof![1usize..40, 5_000usize..20_000],
        records in 1usize..5,
        (from, to) in (0.0..1.0f64, 0.0..1.0f64),
    ) {
        let signals = [("A", "uV", each), ("B", "uV", each + 3), ("C", "uV", each)];
        let recording = open("a.edf", Edf { bdf, ..Edf::plain(&signals, records) }.bytes());
        let rows = each * records;
        let first = (from * rows as f64) as usize;
        let end = first + (to.powi(3) * (rows - first) as f64) as usize;
        let mut block = Array2::zeros((end - first, 2));
        recording.select(&[2, 0]).unwrap().read(first, block.view_mut()).unwrap();
        prop_assert_eq!(block, expected(&[2, 0], rows).slice_move(s![first..end, ..]));
    }
}

#[test]
fn annotations_and_gaps_are_timed_from_the_first_sample() {
    let recording = open("a.edf", Edf::with_gap().bytes());
    let note = |onset, duration, text: &str| Annotation { onset, duration, text: text.into() };
    let notes =
        [note(0.5, Some(0.7), "BAD_move"), note(0.5, Some(0.7), "Zähne"), note(6.2, None, "T1")];
    assert_eq!(recording.annotations(), notes);
    let signals = recording.select(&recording.signals(&[])).unwrap();
    assert_eq!((signals.rate(), signals.step(0)), (Some(10.0), Some(0.5)));
    assert_eq!(signals.breaks(), [20]);
    assert_eq!(signals.bad_rows().pop(), Some(5..12));
    let rows = [-1.0, 1.9, 4.0, 6.3, 99.0].map(|time| signals.row_at(time).unwrap());
    assert_eq!(rows, [0, 19, 20, 23, 30]);
}

#[test]
fn only_electrodes_at_their_common_rate_are_signals() {
    let signals = [
        ("Fz", "uV", 8),
        ("EEG Temporal", "", 8),
        ("ECG", "mV", 8),
        ("Resp belt", "uV", 8),
        ("AccX", "uV", 8),
        ("Pressure", "mmHg", 8),
        ("Status", "uV", 8),
        ("EMG", "uV", 16),
    ];
    let recording = open("a.edf", Edf::plain(&signals, 1).bytes());
    assert_eq!(recording.signals(&[]), [0, 1, 2]);
    assert_eq!(recording.signals(&[0, 1]), [7]);
    assert_eq!(recording.at_common_rate(), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(recording.channels()[6].kind, Kind::Trigger);
    assert!(matches!(recording.select(&[0, 7]).err().unwrap().problem, Problem::MixedRates(..)));

    let no_units =
        open("a.edf", Edf::plain(&[("a", "", 2), ("SpO2", "", 2), ("b", "", 2)], 1).bytes());
    assert_eq!(no_units.signals(&[]), [0, 2]);
}

#[test]
fn repeated_labels_are_numbered_and_loose_names_are_found() {
    let signals = ["F1", "F1-0", "F1", "EEG Cz..", "pz", "PZ"].map(|label| (label, "uV", 2));
    let recording = open("a.edf", Edf::plain(&signals, 1).bytes());
    assert_eq!(common(&recording).names()[..3], ["F1-1", "F1-0", "F1-2"]);
    assert_eq!(recording.find(&["cz", "PZ"]).unwrap(), [3, 5]);
    assert!(recording.find(&["Pz"]).is_err());
}

#[test]
fn loose_headers_give_the_same_values() {
    let liberties: [(usize, &[u8]); 8] = [
        (236, b"-1      "),
        (236, b"2       "),
        (236, b"   4.0  "),
        (184, b"12345   "),
        (244, b"1,000\0\0\0"),
        (168, b"no date or time!"),
        (256 + 2 * 96, b"\xb5V"),
        (256 + 2 * 104, b"-5,0E+02"),
    ];
    for (at, field) in liberties {
        let recording = open("a.edf", patched(two_channels(), at, field));
        assert_eq!(recording.signals(&[]), [0, 1], "byte {at}");
        assert_eq!(values(&recording), expected(&[0, 1], 32), "byte {at}");
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let whole = two_channels();
    let cases = [
        (whole[..850].to_vec(), "a.edf, byte 850: the file ends after 2 of its 4 data records"),
        (whole[..300].to_vec(), "byte 300: the file ends inside the header of its 2 signals"),
        (patched(whole.clone(), 236, b"99999999"), "after 4 of its 99999999 data records"),
        (patched(whole.clone(), 252, b"9e7 "), "more than the limit of 9999"),
        (patched(whole.clone(), 688, b"99999999"), "after 0 of its 4 data records"),
        (patched(whole.clone(), 488, b"high"), "byte 488: the physical maximum of signal \"B\""),
        (b"neither this nor that. ".repeat(20), "not an EDF or BDF file"),
    ];
    for (bytes, message) in cases {
        let refusal = refusal("a.edf", bytes);
        assert!(refusal.contains(message), "{refusal}");
    }
    let mut backwards = Edf::with_gap();
    backwards.lists[2] = "+1\x14\x14\0";
    assert!(refusal("a.edf", backwards.bytes()).contains("record 2: it starts before"));
}

#[test]
fn replacing_nothing_keeps_every_byte() {
    // The first signal's values lie outside the digital range that it states.
    let outside = patched(two_channels(), 256 + 2 * 120, b"-10     ");
    let bdf = Edf { bdf: true, ..Edf::with_gap() }.bytes();
    for (name, bytes) in [("a.edf", Edf::with_gap().bytes()), ("a.edf", outside), ("a.bdf", bdf)] {
        let recording = open(name, bytes.clone());
        assert_eq!(replaced(&common(&recording), &values(&recording), name), bytes);
    }
}

#[test]
fn a_value_past_the_range_widens_that_channel_alone() {
    let recording = open("a.edf", Edf::with_gap().bytes());
    let signals = recording.select(&[2, 0]).unwrap();
    let mut new = load(&signals);
    new[(7, 0)] = 12_345.678;
    let output = open("a.edf", replaced(&signals, &new, "a.edf"));
    let widened = output.select(&[2, 0]).unwrap();
    assert!(largest_difference(&load(&widened), &new) <= 0.5001 * widened.step(0).unwrap());
    assert!(widened.step(0).unwrap() < 0.2);
    assert_eq!(load(&output.select(&[0, 3]).unwrap()), expected(&[0, 3], 30));
    assert_eq!(load(&output.select(&[1]).unwrap()), expected(&[1], 3));
    assert_eq!(output.annotations(), recording.annotations());
}

#[test]
fn derived_signals_keep_the_timing_at_any_scale() {
    let recording = open("a.edf", Edf::with_gap().bytes());
    for (name, format, scale) in [("s.edf", Format::Edf, 1e-13), ("s.bdf", Format::Bdf, 1e9)] {
        let mut samples = expected(&[0, 1, 2], 30) * scale;
        samples.column_mut(2).fill(0.0);
        let output = open(name, derived(&common(&recording), &samples, name));
        assert_eq!(output.format(), format);
        assert!(largest_difference(&values(&output), &samples) < 0.01 * scale);
        assert_eq!(output.annotations(), recording.annotations());
        assert_eq!(common(&output).row_at(6.3).unwrap(), 23);
    }
}

#[test]
fn rows_that_fill_no_whole_record_are_padded_and_marked() {
    for (rate, padded_rows) in [(250.0, 101), (256.0, 256)] {
        let recording = open("a.csv", "5\n1\n".repeat(50) + "3\n").with_rate(rate).unwrap();
        let output = open("a.edf", derived(&common(&recording), &values(&recording), "a.edf"));
        let signals = common(&output);
        assert_eq!((signals.size().0, signals.rate()), (padded_rows, Some(rate)));
        assert_eq!(signals.bad_rows().pop(), (padded_rows > 101).then_some(101..256));
        assert!((values(&output)[(padded_rows - 1, 0)] - 3.0).abs() < 1e-4);
    }
}

#[test]
fn a_new_file_has_an_ascii_header_and_records_within_the_standards_limit() {
    let samples = expected(&[0, 1], 48_000);
    let (output, names) = (Output::new("a.edf"), ["Zähne", "b"].map(String::from));
    let staged = write_recording(&samples, &names, "µV", Some(48e3), &output.destination).unwrap();
    assert!(staged.notes()[0].contains("labelled \"Z_hne\""));
    let bytes = bytes_of(staged.commit().unwrap());
    let (header, records) = bytes.split_at(4 * 256);
    assert!(header.iter().all(|byte| (b' '..=b'~').contains(byte)));
    let count: usize = str::from_utf8(&header[236..244]).unwrap().trim().parse().unwrap();
    assert!(records.len() / count <= 61_440);
    let recording = open("a.edf", bytes);
    assert_eq!((&*recording.channels()[0].unit, common(&recording).rate()), ("uV", Some(48e3)));
    assert!(largest_difference(&values(&recording), &samples) < 0.01);
}

#[test]
fn seams_that_mne_and_eeglab_mark_are_breaks() {
    let lists = vec![
        "+0\x14\x14\0+0.7\x14EDGE boundary\x14\0",
        "+1\x14\x14\0+1.5\x14boundary\x14\0+9\x14edge\x14\0",
    ];
    let edf = Edf { variant: "EDF+C", lists, ..Edf::plain(&[("Fz", "uV", 10)], 2) };
    assert_eq!(common(&open("a.edf", edf.bytes())).breaks(), [7, 15]);
}

#[test]
fn records_that_straddle_blocks_are_written_whole() {
    let edf = Edf::plain(&[("A", "uV", 1001); 64], 40);
    let recording = open("a.edf", edf.bytes());
    let flipped = -values(&recording);
    assert_eq!(values(&open("a.edf", replaced(&common(&recording), &flipped, "a.edf"))), flipped);
}
