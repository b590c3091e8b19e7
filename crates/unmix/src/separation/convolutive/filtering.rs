//! A recording that passes through one matrix for each frequency as it is read.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use ndarray::{Array1, Array2, Array3, ArrayViewMut2, Axis, Zip, s};
use num_complex::Complex64;

use super::frames::Frames;
use crate::compute::ShortTime;
use crate::samples::Stretches;
use crate::{Result, Samples, Threads};

/// The frames at both ends of a chunk are computed twice, so it is many frames long.
const FRAME_LENGTHS_IN_A_CHUNK: usize = 8;

/// Its index, and its rows.
type Chunk = (usize, Arc<Array2<f64>>);

/// What is done with the filters' outputs.
pub(super) enum Finish {
    Nothing,
    Add(Array1<f64>),
    SubtractFromInput,
}

pub(super) struct Filtering<'a> {
    input: &'a dyn Samples,
    stretches: Stretches,
    centre: Array1<f64>,
    /// (outputs, inputs, frequencies)
    responses: Array3<Complex64>,
    transform: ShortTime,
    finish: Finish,
    /// The chunk that each thread last read from, since readers may ask for far fewer rows at a time.
    latest: Mutex<HashMap<ThreadId, Chunk>>,
}

impl<'a> Filtering<'a> {
    /// The `input` less its `centre`, through (frequencies, outputs, inputs) `matrices`.
    pub fn new(
        input: &'a dyn Samples,
        centre: Array1<f64>,
        matrices: Array3<Complex64>,
        transform: ShortTime,
    ) -> Self {
        Self {
            input,
            stretches: Stretches::of(input),
            centre,
            responses: matrices.permuted_axes([1, 2, 0]).as_standard_layout().into_owned(),
            transform,
            finish: Finish::Nothing,
            latest: Mutex::default(),
        }
    }

    pub fn then(self, finish: Finish) -> Self {
        Self { finish, ..self }
    }

    fn chunk_len(&self) -> usize {
        FRAME_LENGTHS_IN_A_CHUNK * self.transform.len()
    }

    fn chunk(&self, index: usize) -> Result<Arc<Array2<f64>>> {
        let latest = || self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, chunk)) = latest().values().find(|(held, _)| *held == index) {
            return Ok(Arc::clone(chunk));
        }
        let rows = self.stretches.block(index, self.chunk_len()).len();
        let mut chunk = Array2::zeros((rows, self.size().1));
        self.fill(index, chunk.view_mut())?;
        let chunk = Arc::new(chunk);
        latest().insert(thread::current().id(), (index, Arc::clone(&chunk)));
        Ok(chunk)
    }

    fn fill(&self, index: usize, mut chunk: ArrayViewMut2<'_, f64>) -> Result<()> {
        let runs = self.stretches.runs();
        for rows in self.stretches.rows_at(self.stretches.block(index, self.chunk_len())) {
            let run = &runs[runs.partition_point(|run| run.end <= rows.start)];
            let (part, rest) = chunk.split_at(Axis(0), rows.len());
            self.filter(&rows, run, part)?;
            chunk = rest;
        }
        Ok(())
    }

    fn filter(
        &self,
        rows: &Range<usize>,
        run: &Range<usize>,
        mut result: ArrayViewMut2<'_, f64>,
    ) -> Result<()> {
        let transform = &self.transform;
        let frames = Frames::over(rows, run, transform);
        let input = frames.read(self.input, &self.centre, transform)?;
        let mut output = Array2::zeros((input.nrows(), result.ncols()));
        for start in (0..frames.indices.len()).map(|frame| frame * transform.hop()) {
            let frame = s![start..start + transform.len(), ..];
            let spectra = self.respond(&transform.analyse(&input.slice(frame)));
            transform.add_synthesis(spectra, &mut output.slice_mut(frame));
        }
        let first = frames.place_of(rows.start, transform);
        let output = output.slice(s![first..first + rows.len(), ..]);
        match &self.finish {
            Finish::Nothing => result.assign(&output),
            Finish::Add(offset) => result.assign(&(&output + offset)),
            Finish::SubtractFromInput => {
                self.input.read(rows.start, result.view_mut())?;
                result -= &output;
            }
        }
        Ok(())
    }

    fn respond(&self, inputs: &Array2<Complex64>) -> Array2<Complex64> {
        let mut outputs = Array2::zeros((self.size().1, inputs.ncols()));
        for (mut output, responses) in outputs.outer_iter_mut().zip(self.responses.outer_iter()) {
            for (response, input) in responses.outer_iter().zip(inputs.outer_iter()) {
                Zip::from(&mut output)
                    .and(response)
                    .and(input)
                    .for_each(|sum, response, input| *sum += response * input);
            }
        }
        outputs
    }
}

impl Samples for Filtering<'_> {
    fn size(&self) -> (usize, usize) {
        (self.stretches.len(), self.responses.dim().0)
    }

    fn read(&self, mut first: usize, mut block: ArrayViewMut2<'_, f64>) -> Result<()> {
        while block.nrows() > 0 {
            let (chunk, start) = (self.chunk(first / self.chunk_len())?, first % self.chunk_len());
            let rows = block.nrows().min(chunk.nrows() - start);
            let (mut part, rest) = block.split_at(Axis(0), rows);
            part.assign(&chunk.slice(s![start..start + rows, ..]));
            (first, block) = (first + rows, rest);
        }
        Ok(())
    }

    fn breaks(&self) -> Vec<usize> {
        self.input.breaks()
    }

    fn to_array(&self, threads: &Threads) -> Result<Array2<f64>> {
        let mut all = Array2::zeros(self.size());
        let cost = 50 * all.len();
        let chunks = all.axis_chunks_iter_mut(Axis(0), self.chunk_len()).enumerate();
        threads.try_map(cost, chunks, |(index, chunk)| self.fill(index, chunk))?;
        Ok(all)
    }
}
