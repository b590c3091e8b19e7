//! The one pass over every row: extremes, loudness and a sample.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use super::{block_rows, each_block};
use crate::compute::{Kernels, batches};
use crate::samples::Stretches;
use crate::{Result, Samples, Threads};

const SPANS: usize = 600;
const MOST_WINDOWS: usize = 1024;
const MOST_SAMPLE_ROWS: usize = 1 << 15;
const MOST_SAMPLE_VALUES: usize = 1 << 21;
/// The loudest one in this many windows is passed over, since it tends to be a mishap.
const MISHAPS: usize = 20;

pub(super) struct Sweep {
    cuts: Cuts,
    pub lowest: Array2<f32>,
    pub highest: Array2<f32>,
    pub sample: Array2<f32>,
    /// The (windows, signals) sums of squares.
    energy: Array2<f32>,
    used_in_window: Array1<usize>,
}

/// How the rows are divided.
#[derive(Clone, Copy)]
struct Cuts {
    rows: usize,
    spans: usize,
    /// As long as an excerpt, unless that would make too many.
    window: usize,
    /// One row of each cell joins the sample.
    cell: usize,
}

impl Sweep {
    pub fn new(
        signals: &dyn Samples,
        used: &Stretches,
        excerpt: usize,
        threads: &Threads,
    ) -> Result<Self> {
        let ((rows, count), size) = (signals.size(), block_rows(signals));
        let cuts = Cuts {
            rows,
            spans: SPANS.min(rows),
            window: excerpt.max(rows.div_ceil(MOST_WINDOWS)),
            cell: used.len().div_ceil((MOST_SAMPLE_VALUES / count).clamp(1, MOST_SAMPLE_ROWS)),
        };
        let sweep_batch = |blocks: Range<usize>| {
            let mut part = Self::empty(cuts, count);
            let add = |first, block: &Array2<f64>| part.add(first, block.view());
            each_block(signals, used, blocks.start * size..blocks.end * size, add).map(|()| part)
        };
        let jobs = batches(rows.div_ceil(size), SPANS * count);
        let mut whole = Self::empty(cuts, count);
        for part in threads.map(4 * rows * count, jobs, sweep_batch) {
            whole.merge(&part?);
        }
        Zip::from(&mut whole.lowest).and(&mut whole.highest).for_each(|low, high| {
            if low > high {
                (*low, *high) = (f32::NAN, f32::NAN);
            }
        });
        Ok(whole)
    }

    /// For each signal, the rows of one of its loudest windows.
    pub fn lively_rows(&self) -> Vec<Range<usize>> {
        let Cuts { rows, window, .. } = self.cuts;
        let mut windows: Vec<_> =
            (0..self.energy.nrows()).filter(|&at| self.used_in_window[at] > 0).collect();
        let lively = |energy: ArrayView1<'_, f32>| {
            windows.sort_by(|&i, &j| energy[j].total_cmp(&energy[i]).then(i.cmp(&j)));
            let start = windows[windows.len() / MISHAPS] * window;
            start.min(rows.saturating_sub(window))..rows.min(start + window)
        };
        self.energy.columns().into_iter().map(lively).collect()
    }

    fn empty(cuts: Cuts, count: usize) -> Self {
        let windows = cuts.rows.div_ceil(cuts.window);
        Self {
            cuts,
            lowest: Array2::from_elem((cuts.spans, count), f32::INFINITY),
            highest: Array2::from_elem((cuts.spans, count), f32::NEG_INFINITY),
            sample: Array2::zeros((0, count)),
            energy: Array2::zeros((windows, count)),
            used_in_window: Array1::zeros(windows),
        }
    }

    fn add(&mut self, first: usize, block: ArrayView2<'_, f64>) {
        let Cuts { rows, spans, window: window_rows, cell, .. } = self.cuts;
        let (mut row, end) = (first, first + block.nrows());
        while row < end {
            let (span, window) = (row * spans / rows, row / window_rows);
            let stop = end.min(((span + 1) * rows).div_ceil(spans)).min((window + 1) * window_rows);
            let values = block.slice(s![row - first..stop - first, ..]);
            let totals = [
                self.lowest.row_mut(span),
                self.highest.row_mut(span),
                self.energy.row_mut(window),
            ];
            accumulate(
                values.to_slice().expect(ROW_MAJOR),
                totals.map(|total| total.into_slice().expect(ROW_MAJOR)),
            );
            self.used_in_window[window] += stop - row;
            row = stop;
        }
        for row in scattered(first..end, cell) {
            let values = block.row(row - first).mapv(|value| value as f32);
            self.sample.push_row(values.view()).expect(SAME_WIDTH);
        }
    }

    fn merge(&mut self, later: &Self) {
        self.lowest.zip_mut_with(&later.lowest, |low, other| *low = low.min(*other));
        self.highest.zip_mut_with(&later.highest, |high, other| *high = high.max(*other));
        self.sample.append(Axis(0), later.sample.view()).expect(SAME_WIDTH);
        self.energy += &later.energy;
        self.used_in_window += &later.used_in_window;
    }
}

const ROW_MAJOR: &str = "the arrays are row-major";
const SAME_WIDTH: &str = "every row has a value for each signal";

fn accumulate(values: &[f64], [lowest, highest, energy]: [&mut [f32]; 3]) {
    Kernels::best().vectorise(
        #[inline(always)]
        || {
            for row in values.chunks_exact(energy.len()) {
                let totals = lowest.iter_mut().zip(&mut *highest).zip(&mut *energy);
                for (&value, ((low, high), energy)) in row.iter().zip(totals) {
                    let value = value as f32;
                    (*low, *high) = (low.min(value), high.max(value));
                    *energy += value * value;
                }
            }
        },
    );
}

/// One row from each `cell` of rows, at a place that varies, since even steps would miss a rhythm.
pub(super) fn scattered(rows: Range<usize>, cell: usize) -> impl Iterator<Item = usize> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let place = move |at: usize| at * cell + ((at as f64 * GOLDEN).fract() * cell as f64) as usize;
    (rows.start / cell..rows.end.div_ceil(cell)).map(place).filter(move |row| rows.contains(row))
}
