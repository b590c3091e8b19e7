//! NumPy's `.npy` files, as `numpy.lib.format` describes them.

use std::fs::File;
use std::io::{Seek, Write};

use unmix::{Samples, Threads};

use crate::binary::{Bytes, Column, Encoding, Grid, Layout, Number};
use crate::recording::{Contents, Original};
use crate::{Problem, Selection, limits};

const MAGIC: &[u8] = b"\x93NUMPY";

pub(crate) fn read(bytes: Bytes) -> Result<Contents, Problem> {
    let (header, start) = header(&bytes)?;
    let encoding = encoding(entry(&header, "descr")?)?;
    let (rows, channels) = shape(entry(&header, "shape")?)?;
    limits::CHANNELS.check(channels as u64)?;

    let width = encoding.number.width();
    let (needed, held) = (rows as u128 * channels as u128 * width as u128, bytes.len() - start);
    if needed > held.into() {
        let cause = format!("the file ends, but {rows} x {channels} samples need {needed} bytes");
        return Err(Problem::at_byte(bytes.len(), cause));
    }
    let grid = if entry(&header, "fortran_order")?.starts_with("True") {
        let column = |c| Column::unscaled(c * rows as u64 * width, rows);
        let layout = Layout { start, records: 1, record_bytes: needed as u64, encoding };
        Grid { layout, columns: (0..channels as u64).map(column).collect() }
    } else {
        Grid::interleaved(start, (rows, channels), encoding)
    };
    let step = (!encoding.number.is_float()).then_some(1.0);
    Ok(Contents::unnamed(bytes, grid, None, step, Original::Npy))
}

/// The text of the header's dictionary, and where the samples start.
fn header(bytes: &Bytes) -> Result<(String, u64), Problem> {
    let lead = bytes.part(0, 12, "the header")?;
    let (start, length) = match lead.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, _, _]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[2 | 3, _, a, b, c, d]) => (12, u32::from_le_bytes([a, b, c, d])),
        _ => return Err(Problem::at_byte(0, "this is not a NumPy file of version 1, 2 or 3")),
    };
    limits::NPY_HEADER.check(length.into())?;
    let text = bytes.part(start, length.into(), "the header")?;
    Ok((String::from_utf8_lossy(&text).replace('"', "'"), start + u64::from(length)))
}

/// The header from the value of `key` on. A plain array's three values are too simple to need a
/// parser of Python, and those take exponential time on nested brackets.
fn entry<'a>(header: &'a str, key: &str) -> Result<&'a str, Problem> {
    let after_key = header.split_once(&format!("'{key}'")).map(|(_, after)| after.trim_start());
    let value = after_key.and_then(|after| after.strip_prefix(':')).map(str::trim_start);
    value.ok_or_else(|| Problem::malformed("header", format!("it has no {key:?}")))
}

fn encoding(entry: &str) -> Result<Encoding, Problem> {
    let quoted = entry.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let name = quoted.unwrap_or("structured");
    let number = match name.trim_start_matches(['<', '>', '|', '=']) {
        "u1" | "b1" => Number::U8,
        "u2" => Number::U16,
        "u4" => Number::U32,
        "u8" => Number::U64,
        "i1" => Number::I8,
        "i2" => Number::I16,
        "i4" => Number::I32,
        "i8" => Number::I64,
        "f2" => Number::F16,
        "f4" => Number::F32,
        "f8" => Number::F64,
        _ => {
            return Err(Problem::Unsupported(format!(
                "the array's type is {name:?}; only real numbers of up to 64 bits can be read"
            )));
        }
    };
    Ok(Encoding { number, big_endian: name.starts_with('>') })
}

fn shape(entry: &str) -> Result<(usize, usize), Problem> {
    let tuple = entry.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let lengths: Option<Vec<usize>> = tuple.and_then(|(inside, _)| {
        let parts = inside.split(',').map(str::trim).filter(|part| !part.is_empty());
        // Python 2 wrote long integers with an L.
        parts.map(|part| part.trim_end_matches('L').parse().ok()).collect()
    });
    match lengths.as_deref() {
        None => Err(Problem::malformed("header", "the shape is not a tuple of sizes")),
        Some(lengths) if lengths.contains(&0) => Err(Problem::NoSignals),
        Some(&[rows]) => Ok((rows, 1)),
        Some(&[rows, channels]) => Ok((rows, channels)),
        Some(lengths) => Err(Problem::Unsupported(format!(
            "the array has {} dimensions, but a recording has two: samples and channels",
            lengths.len()
        ))),
    }
}

pub(crate) fn write(
    file: &mut File,
    samples: &dyn Samples,
    threads: &Threads,
) -> Result<(), Problem> {
    // The samples start at a multiple of 64 bytes, and any shape fits in 128.
    const LENGTH: u8 = 128 - 10;
    let size = samples.size();
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {size:?}, }}");
    let header = format!("{header:0$}\n", usize::from(LENGTH) - 1);
    file.write_all(&[MAGIC, &[1, 0, LENGTH, 0], header.as_bytes()].concat())?;
    Grid::interleaved(128, size, Number::F64.little_endian())
        .overwrite(file, samples, threads)
        .map(drop)
}

/// `whole` is every channel, with the replacements in place.
pub(crate) fn replace(
    file: &mut File,
    selection: &Selection<'_>,
    replacements: &dyn Samples,
    whole: &dyn Samples,
) -> Result<Vec<String>, Problem> {
    let changes = selection.copy_with(replacements, file)?;
    let is_fine = matches!(selection.grid.layout.encoding.number, Number::F32 | Number::F64);
    if is_fine || changes.iter().all(Option::is_none) {
        return Ok(Vec::new());
    }
    file.set_len(0)?;
    file.rewind()?;
    write(file, whole, selection.threads())?;
    Ok(vec!["the input's type cannot hold the new values, so the array is float64".into()])
}
