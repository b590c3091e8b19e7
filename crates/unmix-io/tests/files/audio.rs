use ndarray::{Array2, array};
use unmix::Samples;

use crate::{common, derived, largest_difference, open, refusal, replaced, values};

const TITLE: &[u8] = b"LIST\x03\0\0\0abc\0";

/// Stereo at 8 kHz, with a chunk of odd length before the samples.
pub fn wav(tag: u16, bits: u16, data: &[u8]) -> Vec<u8> {
    let format = [tag, 2, 8000, 0, 0, 0, 2 * bits.div_ceil(8), bits].map(u16::to_le_bytes).concat();
    let size = (data.len() as u32).to_le_bytes();
    [b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0", &format[..], TITLE, b"data", &size, data].concat()
}

/// Stereo, 16 bits at 8 kHz, in verbatim frames of 16 rows, as RFC 9639 lays them out.
pub fn flac(frames: u8) -> Vec<u8> {
    let checksum = |bytes: &[u8], polynomial: u16| {
        let shift = |sum: u16, _| (sum << 1) ^ if sum >> 15 == 1 { polynomial } else { 0 };
        bytes.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u16::from(byte) << 8, shift))
    };
    let stream = (8000u64 << 44 | 1 << 41 | 15 << 36 | (16 * u64::from(frames))).to_be_bytes();
    let mut bytes = [&b"fLaC\x80\0\0\x22\0\x10\0\x10\0\0\0\0\0\0"[..], &stream, &[0; 16]].concat();
    for number in 0..frames {
        let mut frame = vec![0xff, 0xf8, 0x64, 0x18, number, 15];
        frame.push((checksum(&frame, 0x0700) >> 8) as u8);
        for sign in [1, -1] {
            frame.push(2);
            frame.extend(
                (0..16).flat_map(|row| (sign * (16 * i16::from(number) + row)).to_be_bytes()),
            );
        }
        frame.extend(checksum(&frame, 0x8005).to_be_bytes());
        bytes.extend(frame);
    }
    bytes
}

#[test]
fn each_encoding_is_scaled_to_full_scale() {
    let cases: [(u16, u16, &[u8], [f64; 2]); 8] = [
        (1, 8, &[0, 192], [-1.0, 0.5]),
        (1, 12, &[0, 0x80, 0, 0x40], [-1.0, 0.5]),
        (1, 24, &[0, 0, 0x80, 0, 0, 0x40], [-1.0, 0.5]),
        (1, 32, &[0, 0, 0, 0x80, 0, 0, 0, 0x40], [-1.0, 0.5]),
        (3, 32, &[2f32, -0.25].map(f32::to_le_bytes).concat(), [2.0, -0.25]),
        (3, 64, &[0.1, -3.0].map(f64::to_le_bytes).concat(), [0.1, -3.0]),
        (7, 8, &[0, 0xfe], [-32124.0 / 32768.0, 8.0 / 32768.0]),
        (6, 8, &[0x2a, 0xd5], [-32256.0 / 32768.0, 8.0 / 32768.0]),
    ];
    for (tag, bits, data, expected) in cases {
        let bytes = wav(tag, bits, data);
        let recording = open("a.wav", bytes.clone());
        assert_eq!(values(&recording), array![expected], "encoding {tag}, {bits} bits");
        let signals = common(&recording);
        assert_eq!(replaced(&signals, &array![expected], "a.wav"), bytes);
        let new = array![[0.3, -0.6]];
        let output = replaced(&signals, &new, "a.wav");
        assert_eq!(output.len(), bytes.len());
        assert!(largest_difference(&values(&open("a.wav", output)), &new) < 0.016);
    }
    assert_eq!(common(&open("a.wav", wav(1, 12, &[0; 4]))).step(0), Some(1.0 / 2048.0));
}

#[test]
fn values_past_full_scale_are_kept_as_floats_with_the_metadata() {
    let recording = open("a.wav", wav(1, 16, &[0, 0x40, 0, 0xc0]));
    let output = replaced(&recording.select(&[1]).unwrap(), &array![[1.0]], "a.wav");
    assert!(output.windows(TITLE.len()).any(|window| window == TITLE));
    assert_eq!(values(&open("a.wav", output)), array![[0.5, 1.0]]);
}

#[test]
fn loud_sources_are_scaled_down_together() {
    let recording = open("a.wav", wav(1, 8, &[0; 4]));
    let output =
        open("a.wav", derived(&common(&recording), &array![[5.0, 1.0], [0.0, -10.0]], "a.wav"));
    assert!(largest_difference(&values(&output), &array![[0.495, 0.099], [0.0, -0.99]]) < 1e-7);
    assert_eq!(common(&output).rate(), Some(8000.0));
}

#[test]
fn a_streamed_file_runs_to_its_end_and_a_cut_one_is_refused() {
    let mut bytes = wav(1, 16, &[1; 40]);
    assert!(refusal("a.wav", &bytes[..70]).contains("byte 48: chunk \"data\" claims 40 bytes"));
    bytes[52..56].fill(0xff);
    assert_eq!(common(&open("a.wav", bytes)).size(), (10, 2));
    assert!(refusal("a.wav", wav(2, 4, &[0; 4])).contains("4 bits in encoding 2"));
}

#[test]
fn flac_is_decoded_and_written_as_wav_at_its_own_level() {
    let recording = open("a.flac", flac(3));
    let expected = Array2::from_shape_fn((48, 2), |(row, c)| [1.0, -1.0][c] * row as f64 / 32768.0);
    assert_eq!(values(&recording), expected);
    assert_eq!(values(&open("a.wav", replaced(&common(&recording), &expected, "a.wav"))), expected);
}

#[test]
fn flac_with_a_frame_cut_or_damaged_is_refused() {
    let mut bytes = flac(4);
    assert!(refusal("a.flac", &bytes[..bytes.len() - 10]).contains("sample 48"));
    bytes[42 + 75 + 20] ^= 1;
    assert!(refusal("a.flac", bytes).contains("sample 16"));
}

#[test]
fn more_than_two_channels_get_the_extensible_header() {
    let recording = open("a.wav", wav(1, 8, &[0; 2]));
    for (channels, tag) in [(2, [3, 0]), (3, [0xfe, 0xff])] {
        let samples = Array2::from_elem((1, channels), 0.25);
        let bytes = derived(&common(&recording), &samples, "a.wav");
        assert_eq!(bytes[20..22], tag);
        assert_eq!(values(&open("a.wav", bytes)), samples);
    }
}
