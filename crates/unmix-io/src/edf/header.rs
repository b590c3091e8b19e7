//! The header: fields of text with fixed widths, kept as bytes so that nothing is lost.

use std::ops::Range;

use crate::binary::{Bytes, Column, Number};
use crate::{Format, Problem, limits};

/// The bytes that the general fields take, and that each signal's fields take.
const BLOCK: usize = 256;

/// A field of the whole file, or of each signal.
#[derive(Clone, Copy)]
pub(super) struct Field {
    name: &'static str,
    start: usize,
    width: usize,
    signal: Option<usize>,
}

const fn field(name: &'static str, start: usize, width: usize) -> Field {
    Field { name, start, width, signal: None }
}

pub(super) const VERSION: Field = field("version", 0, 8);
pub(super) const PATIENT: Field = field("patient", 8, 80);
pub(super) const SESSION: Field = field("recording", 88, 80);
pub(super) const START: Field = field("start", 168, 16);
pub(super) const HEADER_BYTES: Field = field("header size", 184, 8);
pub(super) const VARIANT: Field = field("variant", 192, 44);
pub(super) const RECORDS: Field = field("number of records", 236, 8);
pub(super) const DURATION: Field = field("record duration", 244, 8);
pub(super) const SIGNALS: Field = field("number of signals", 252, 4);

pub(super) const LABEL: Field = field("label", 0, 16);
pub(super) const UNIT: Field = field("unit", 96, 8);
pub(super) const PHYSICAL_MIN: Field = field("physical minimum", 104, 8);
pub(super) const PHYSICAL_MAX: Field = field("physical maximum", 112, 8);
pub(super) const DIGITAL_MIN: Field = field("digital minimum", 120, 8);
pub(super) const DIGITAL_MAX: Field = field("digital maximum", 128, 8);
pub(super) const PER_RECORD: Field = field("samples per record", 216, 8);

impl Field {
    pub fn of(self, signal: usize) -> Self {
        Self { signal: Some(signal), ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Header {
    pub format: Format,
    pub(super) signals: usize,
    pub(super) bytes: Vec<u8>,
}

impl Header {
    pub(super) fn read(file: &Bytes) -> Result<Self, Problem> {
        let bytes = file.part(0, BLOCK as u64, "the header")?;
        let format = if bytes[0] == 0xff { Format::Bdf } else { Format::Edf };
        let general = Self { format, signals: 0, bytes };
        if format == Format::Edf && general.number(VERSION).is_err() {
            return Err(Problem::at_byte(0, "this is not an EDF or BDF file"));
        }
        // The field for the header's size is often wrong, and never needed.
        let signals = general.count(SIGNALS)?;
        limits::EDF_SIGNALS.check(signals as u64)?;
        let what = format!("the header of its {signals} signals");
        Ok(Self { format, signals, bytes: file.part(0, (BLOCK * (signals + 1)) as u64, &what)? })
    }

    pub(super) fn blank(format: Format, signals: usize) -> Self {
        let mut header = Self { format, signals, bytes: vec![b' '; BLOCK * (signals + 1)] };
        let version = if format == Format::Bdf { b"\xffBIOSEMI" } else { b"0       " };
        header.bytes[..VERSION.width].copy_from_slice(version);
        header.set(HEADER_BYTES, &header.bytes.len().to_string());
        header.set(SIGNALS, &signals.to_string());
        header
    }

    pub(super) fn sample(&self) -> Number {
        if self.format == Format::Bdf { Number::I24 } else { Number::I16 }
    }

    /// The standard asks for ASCII padded with blanks. Devices also write Latin-1, and pad with
    /// zeros.
    pub(super) fn text(&self, field: Field) -> String {
        let text = encoding_rs::mem::decode_latin1(&self.bytes[self.place(field)]);
        text.split('\0').next().unwrap_or_default().trim().to_owned()
    }

    pub(super) fn number(&self, field: Field) -> Result<f64, Problem> {
        let number = self.text(field).replace(',', ".").parse().ok();
        number.filter(|it: &f64| it.is_finite()).ok_or_else(|| self.fault(field, "a number"))
    }

    pub(super) fn count(&self, field: Field) -> Result<usize, Problem> {
        let number = self.number(field)?;
        let is_count = number.fract() == 0.0 && (0.0..1e8).contains(&number);
        is_count.then_some(number as usize).ok_or_else(|| self.fault(field, "a count"))
    }

    /// Cuts `text` to the field's width, in the printable ASCII that the standard asks for.
    pub(super) fn set(&mut self, field: Field, text: &str) {
        let byte = |letter: char| match letter {
            ' '..='~' => letter as u8,
            'µ' | 'μ' => b'u',
            _ => b'_',
        };
        let padded = text.chars().map(byte).chain(std::iter::repeat(b' '));
        let place = self.place(field);
        self.bytes[place].iter_mut().zip(padded).for_each(|(to, from)| *to = from);
    }

    pub(super) fn is_annotations(&self, signal: usize) -> bool {
        let label = self.text(LABEL.of(signal)).to_lowercase();
        label == "edf annotations" || label == "bdf annotations"
    }

    /// The signal behind each of the recording's channels.
    pub(super) fn data_signals(&self, columns: &[Column]) -> Vec<usize> {
        let has_samples = |&it: &usize| columns[it].per_record > 0 && !self.is_annotations(it);
        (0..self.signals).filter(has_samples).collect()
    }

    /// Every signal's place and scale, and the bytes that a record takes.
    pub(super) fn columns(&self) -> Result<(Vec<Column>, u64), Problem> {
        let (mut columns, mut offset) = (Vec::new(), 0);
        for signal in 0..self.signals {
            let mut column = Column::unscaled(offset, self.count(PER_RECORD.of(signal))?);
            offset += column.per_record as u64 * self.sample().width();
            if let Some((shift, gain)) = self.scale(signal)? {
                column = Column { shift, gain, ..column };
            }
            columns.push(column);
        }
        Ok((columns, offset))
    }

    /// A signal's shift and gain, unless its ranges are blank or empty.
    pub(super) fn scale(&self, signal: usize) -> Result<Option<(f64, f64)>, Problem> {
        let fields = [PHYSICAL_MIN, PHYSICAL_MAX, DIGITAL_MIN, DIGITAL_MAX].map(|it| it.of(signal));
        if self.is_annotations(signal) || fields.iter().any(|&it| self.text(it).is_empty()) {
            return Ok(None);
        }
        let [low, high, digital_low, digital_high] = fields.map(|it| self.number(it));
        let (high, digital_high) = (high?, digital_high?);
        let gain = (high - low?) / (digital_high - digital_low?);
        let shift = high / gain - digital_high;
        Ok((gain.is_normal() && shift.is_finite()).then_some((shift, gain)))
    }

    fn place(&self, field: Field) -> Range<usize> {
        let start = match field.signal {
            Some(signal) => BLOCK + field.start * self.signals + signal * field.width,
            None => field.start,
        };
        start..start + field.width
    }

    fn fault(&self, field: Field, expected: &str) -> Problem {
        let owner = field.signal.map(|it| format!(" of signal {:?}", self.text(LABEL.of(it))));
        let (name, owner, text) = (field.name, owner.unwrap_or_default(), self.text(field));
        let cause = format!("the {name}{owner} is {text:?}, which is not {expected}");
        Problem::at_byte(self.place(field).start as u64, cause)
    }
}
