//! What the filter remembers of each channel.

use ndarray::{Array2, ArrayRef2, aview2, s};

use crate::compute::{Delays, Group, Kernels, Section};

/// Rows are padded to a multiple of this many channels.
pub(super) const LANES: usize = size_of::<Group>() / size_of::<f64>();
const DELAYS: usize = size_of::<Delays>() / size_of::<Group>();

#[derive(Clone)]
pub(super) struct State(Vec<Delays>);

impl State {
    pub fn at_rest(channels: usize) -> Self {
        Self(vec![Delays::default(); channels / LANES])
    }

    /// As if the input had always been `row`, so that an offset starts no transient.
    pub fn settled(sections: [Section; 2], row: &[f64]) -> Self {
        let gains = [[-sections[0].gain, sections[0].gain], [0.0; 2]];
        let settle = |values: &Group| gains.map(|of| of.map(|gain| values.map(|it| gain * it)));
        Self(row.as_chunks().0.iter().map(settle).collect())
    }

    /// Filters a row-major `block` forwards from this state, and then backwards from another.
    pub fn sweep(&mut self, backwards: &mut Self, sections: [Section; 2], block: &mut Array2<f64>) {
        let (width, values) = (block.ncols(), block.as_slice_mut().expect("it is row-major"));
        Kernels::best().cascade(sections, &mut self.0, values.chunks_exact_mut(width));
        Kernels::best().cascade(sections, &mut backwards.0, values.chunks_exact_mut(width).rev());
    }

    /// Adds to each channel's delays `matrix` times those of the `other`.
    pub fn add_product(&mut self, matrix: &ArrayRef2<f64>, other: &Self) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            for ((to, from), weight) in matrix.indexed_iter() {
                let pairs = own.as_flattened_mut()[to].iter_mut().zip(other.as_flattened()[from]);
                pairs.for_each(|(own, other)| *own += weight * other);
            }
        }
    }

    pub fn less(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add_product(&-Array2::eye(DELAYS), other);
        difference
    }
}

/// What a run of rows makes of the state in which the forward sweep enters it.
pub(super) struct Carry {
    /// To the state in which that sweep leaves. The backward sweep carries its own alike.
    pub along: Array2<f64>,
    /// To the state in which the backward sweep leaves.
    pub back: Array2<f64>,
}

impl Carry {
    /// Found by filtering silence, with one delay set in each channel.
    pub fn new(sections: [Section; 2], rows: usize) -> Self {
        let (mut along, mut back) = (State::at_rest(LANES), State::at_rest(LANES));
        along.0[0].as_flattened_mut().iter_mut().zip(0..).for_each(|(delay, k)| delay[k] = 1.0);
        along.sweep(&mut back, sections, &mut Array2::zeros((rows, LANES)));
        let matrix =
            |state: State| aview2(state.0[0].as_flattened()).slice(s![.., ..DELAYS]).to_owned();
        Self { along: matrix(along), back: matrix(back) }
    }
}
