//! Turning a table's text into channels.

use encoding_rs::UTF_8;
use unmix::Threads;

use super::body::Body;
use super::dialect::{Dialect, at_line};
use super::shape::{Shape, no_table};
use super::{Table, time};
use crate::binary::{Bytes, Grid, Number};
use crate::recording::{Contents, Original, Timeline};
use crate::{Channel, Kind, Problem, limits};

/// Any binary file has a zero among this many bytes.
const TEXT_SAMPLE: usize = 1 << 16;

pub(crate) fn read(bytes: &Bytes, threads: &Threads) -> Result<Contents, Problem> {
    limits::TABLE.check(bytes.len())?;
    let file = bytes.part(0, bytes.len(), "the table")?;
    let (text, _, is_malformed) = UTF_8.decode(&file);
    // Some bytes of any binary file happen to spell numbers.
    if text.bytes().take(TEXT_SAMPLE).any(|byte| byte == 0) {
        return Err(no_table());
    }
    if is_malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let cause = "the text is not UTF-8; save the table as UTF-8 (in Excel, as \"CSV UTF-8\")";
        return Err(at_line(&text, at, cause));
    }
    let (dialect, sample) = Dialect::sniff(&text);
    let shape = Shape::of(&sample)?;
    let dialect = dialect.with_mark(&text, shape.start, &shape.numeric)?;

    let mut notes = Vec::new();
    let body = Body::parse(&text, dialect, &shape, threads, &mut notes)?;
    let (cells, mut channels): (_, Vec<Channel>) =
        body.channels(&text, &shape)?.into_iter().unzip();
    let mut timeline = Timeline::default();
    let mut clocks = channels.iter().filter(|channel| channel.kind == Kind::Time);
    let timing = clocks.find_map(|clock| {
        let times: Vec<f64> = body.column(clock.column.offset as usize / 8).collect();
        time::timing(&clock.name, &clock.unit, &times)
    });
    if let Some((rate, segments)) = timing {
        channels.iter_mut().for_each(|channel| channel.rate = Some(rate));
        timeline.segments = segments;
    }
    Ok(Contents {
        layout: Grid::interleaved(0, body.size(), Number::F64.little_endian()).layout,
        bytes: Bytes::Memory(body.values.into_flattened()),
        channels,
        has_names: shape.header.is_some(),
        timeline,
        notes,
        original: Original::Table(Box::new(Table { file, dialect, shape, cells })),
    })
}
