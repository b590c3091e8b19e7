//! Replacing cells in a copy of a table.

use std::fs::File;
use std::io::{BufWriter, Write};

use encoding_rs::{Encoding, UTF_8};
use ndarray::{Array2, s};
use unmix::Samples;

use super::Table;
use super::dialect::{guarded, is_formula};
use super::lines::{BYTE_ORDER_MARK, Lines};
use crate::blocks::rows_per_block;
use crate::{Problem, Selection};

/// Copies the text, and spells anew only the cells whose value changes.
pub(crate) fn replace(
    file: &mut File,
    table: &Table,
    selection: &Selection<'_>,
    replacements: &dyn Samples,
) -> Result<(), Problem> {
    let Table { dialect, shape, .. } = table;
    let text = &*UTF_8.decode(&table.file).0;
    let mut output = BufWriter::with_capacity(1 << 16, file);
    let mut lines = Lines::new(*dialect);
    let mut copied = 0;
    // Spreadsheets know UTF-8 by its mark.
    if Encoding::for_bom(&table.file).is_some() {
        lines.text += BYTE_ORDER_MARK;
    }
    if let Some(header) =
        shape.header.as_ref().filter(|_| shape.names.iter().any(|it| is_formula(it)))
    {
        lines.text += &text[..header.start];
        shape.names.iter().for_each(|name| lines.cell(&guarded(name)));
        copied = header.end;
    }
    lines.drain_into(&mut output)?;

    let mut column_of_cell = vec![None; shape.names.len()];
    for (column, &channel) in selection.indices().iter().enumerate() {
        column_of_cell[table.cells[channel]] = Some(column);
    }
    let (rows, channels) = replacements.size();
    let step = rows_per_block(channels).min(rows);
    let (mut block, mut index) = (Array2::zeros((step, channels)), 0);
    shape.for_each_sample(text, *dialect, |row| {
        if index % step == 0 {
            replacements.read(index, block.slice_mut(s![..step.min(rows - index), ..]))?;
        }
        let values = block.row(index % step);
        index += 1;
        let mut is_changed = false;
        for (c, cell) in row.cells.iter().enumerate() {
            let value = column_of_cell.get(c).copied().flatten().map(|column| values[column]);
            match value.filter(|&value| dialect.mark.parse(cell) != Some(value)) {
                Some(value) => {
                    lines.number(value);
                    is_changed = true;
                }
                None => lines.cell(cell),
            }
        }
        if !is_changed {
            return lines.drain_into(&mut std::io::sink());
        }
        output.write_all(&text.as_bytes()[copied..row.span.start])?;
        copied = row.span.end;
        lines.drain_into(&mut output)
    })?;
    output.write_all(&text.as_bytes()[copied..])?;
    Ok(output.flush()?)
}
