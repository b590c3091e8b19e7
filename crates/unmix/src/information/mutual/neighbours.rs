//! Distances to near neighbours in the maximum norm.
//!
//! A k-d tree whose leaves are as wide as a vector register: all the points of a leaf search
//! together, one in each lane. General tree libraries search one point at a time, and fix the
//! number of dimensions when they are compiled.

use std::array::from_fn;

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;

use crate::Threads;
use crate::compute::Kernels;

/// How many near neighbours each point has.
pub(super) const NEIGHBOURS: usize = 8;
/// Coordinates lie below this.
pub(super) const EXTENT: i32 = 1 << 30;
const LEAF: usize = 16;
const LEAVES_PER_JOB: usize = 64;

type Lanes = [i32; LEAF];

/// The points, in leaves. Every leaf but the last is full.
pub(super) struct Tree {
    dimensions: usize,
    len: usize,
    /// For each leaf, its coordinates along each axis.
    leaves: Vec<Lanes>,
    /// For each node in depth-first order, its least and greatest coordinate along each axis.
    bounds: Vec<[i32; 2]>,
}

/// A node, by its place in depth-first order and the leaves under it.
#[derive(Clone, Copy)]
struct Node {
    index: usize,
    first: usize,
    leaves: usize,
}

impl Node {
    fn children(self) -> [Self; 2] {
        let Self { index, first, leaves } = self;
        let half = leaves / 2;
        let left = Self { index: index + 1, first, leaves: half };
        [left, Self { index: index + 2 * half, first: first + half, leaves: leaves - half }]
    }
}

impl Tree {
    /// `columns` holds each axis's coordinates, from 0 to [`EXTENT`].
    pub fn new(columns: &[Vec<i32>]) -> Self {
        let len = columns[0].len();
        let mut tree = Self { dimensions: columns.len(), len, leaves: vec![], bounds: vec![] };
        let mut rows: Vec<u64> = (0..len as u64).collect();
        tree.build(tree.root(), columns, &mut rows, &mut vec![[0, EXTENT]; columns.len()]);
        tree
    }

    /// The mean of `term` of a point's coordinates and the distances to its near neighbours.
    ///
    /// It is taken over evenly spread leaves that hold about `most` points, or over all.
    pub fn mean<const N: usize>(
        &self,
        most: usize,
        threads: &Threads,
        term: impl Fn(&[i32], [i32; NEIGHBOURS]) -> [f64; N] + Sync,
    ) -> [f64; N] {
        let level = Kernels::best().level();
        let all = self.root().leaves;
        let asked = all.min(most / LEAF);
        let leaves: Vec<usize> = (0..asked).map(|index| spread(index, asked, all)).collect();
        let cost = (asked * LEAF * self.dimensions).saturating_sub(20_000) * 50;
        let sums = threads.map(cost, leaves.chunks(LEAVES_PER_JOB), |leaves| {
            let (mut sum, mut count) = ([0.0; N], 0);
            let (mut point, mut pending) = (vec![0; self.dimensions], Vec::new());
            for &leaf in leaves {
                let radii = dispatch!(level, simd => search(simd, self, leaf, &mut pending));
                for lane in 0..self.filled(leaf) {
                    point.iter_mut().zip(self.leaf(leaf)).for_each(|(to, axis)| *to = axis[lane]);
                    let terms = term(&point, radii.map(|radius| radius[lane]));
                    sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                    count += 1;
                }
            }
            (sum, f64::from(count))
        });
        let count: f64 = sums.iter().map(|job| job.1).sum();
        from_fn(|index| sums.iter().map(|job| job.0[index]).sum::<f64>() / count)
    }

    /// Each of `rows` holds a row in its low half. The high half is scratch space for a sort key.
    fn build(&mut self, node: Node, columns: &[Vec<i32>], rows: &mut [u64], cell: &mut [[i32; 2]]) {
        let row = |keyed: u64| keyed as u32 as usize;
        if node.leaves == 1 {
            for column in columns {
                let lanes: Lanes = from_fn(|lane| column[row(rows[lane.min(rows.len() - 1)])]);
                let range =
                    lanes.iter().fold([EXTENT, 0], |[low, high], &x| [x.min(low), x.max(high)]);
                self.bounds.push(range);
                self.leaves.push(lanes);
            }
            return;
        }
        let axis = (0..cell.len()).max_by_key(|&axis| cell[axis][1] - cell[axis][0]).unwrap_or(0);
        for keyed in rows.iter_mut() {
            *keyed = (columns[axis][row(*keyed)] as u64) << 32 | row(*keyed) as u64;
        }
        let [left, right] = node.children();
        let cut = (*rows.select_nth_unstable(left.leaves * LEAF).1 >> 32) as i32;
        let (lower, upper) = rows.split_at_mut(left.leaves * LEAF);
        self.bounds.extend_from_slice(cell);
        for (child, rows, side) in [(left, lower, 1), (right, upper, 0)] {
            let whole = std::mem::replace(&mut cell[axis][side], cut);
            self.build(child, columns, rows, cell);
            cell[axis][side] = whole;
        }
        for axis in 0..self.dimensions {
            let (a, b) = (self.bounds(left)[axis], self.bounds(right)[axis]);
            self.bounds[node.index * self.dimensions + axis] = [a[0].min(b[0]), a[1].max(b[1])];
        }
    }

    fn root(&self) -> Node {
        Node { index: 0, first: 0, leaves: self.len.div_ceil(LEAF) }
    }

    #[inline(always)]
    fn filled(&self, leaf: usize) -> usize {
        LEAF.min(self.len - leaf * LEAF)
    }

    #[inline(always)]
    fn leaf(&self, leaf: usize) -> &[Lanes] {
        &self.leaves[leaf * self.dimensions..][..self.dimensions]
    }

    #[inline(always)]
    fn bounds(&self, node: Node) -> &[[i32; 2]] {
        &self.bounds[node.index * self.dimensions..][..self.dimensions]
    }
}

/// One leaf from the `index`th of `parts` equal stretches. A fixed stride would always take the
/// same corner of each subtree.
fn spread(index: usize, parts: usize, leaves: usize) -> usize {
    let (start, end) = (index * leaves / parts, (index + 1) * leaves / parts);
    start + ((index as f64 * std::f64::consts::SQRT_2).fract() * (end - start) as f64) as usize
}

/// The distances from each point of `leaf` to its near neighbours, nearest first.
#[simd]
fn search<S: Simd>(_: S, tree: &Tree, leaf: usize, pending: &mut Vec<Node>) -> [Lanes; NEIGHBOURS] {
    let own = tree.leaf(leaf);
    // In increasing order. The first is each point's distance from itself.
    let mut nearest = [[i32::MAX; LEAF]; NEIGHBOURS + 1];
    pending.push(tree.root());
    while let Some(node) = pending.pop() {
        let gaps = distances(own, tree.bounds(node).iter().copied());
        let reaches = gaps.iter().zip(&nearest[NEIGHBOURS]);
        if !reaches.fold(false, |any, (gap, radius)| any | (gap < radius)) {
            continue;
        }
        if node.leaves > 1 {
            let [left, right] = node.children();
            pending.extend(if leaf < right.first { [right, left] } else { [left, right] });
            continue;
        }
        let others = tree.leaf(node.first);
        for other in 0..tree.filled(node.first) {
            let mut carried = distances(own, others.iter().map(|axis| [axis[other]; 2]));
            for kept in &mut nearest {
                for (kept, carried) in kept.iter_mut().zip(&mut carried) {
                    (*kept, *carried) = ((*kept).min(*carried), (*kept).max(*carried));
                }
            }
        }
    }
    from_fn(|k| nearest[k + 1])
}

/// The distance from each point to a box.
#[inline(always)]
fn distances(points: &[Lanes], bounds: impl Iterator<Item = [i32; 2]>) -> Lanes {
    let mut distances = [0; LEAF];
    for (axis, [low, high]) in points.iter().zip(bounds) {
        for (distance, &x) in distances.iter_mut().zip(axis) {
            *distance = (*distance).max(low.wrapping_sub(x)).max(x.wrapping_sub(high));
        }
    }
    distances
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn radii_are_those_of_a_full_search() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (len, dimensions) in (NEIGHBOURS + 1..200).zip((1..=5).cycle()) {
            let mut column = |_| (0..len).map(|_| rng.random_range(0..1000)).collect();
            let columns: Vec<Vec<i32>> = (0..dimensions).map(&mut column).collect();
            let is_wrong = |point: &[i32], radii: [i32; NEIGHBOURS]| {
                let distance = |row: usize| {
                    point.iter().zip(&columns).map(|(x, axis)| (x - axis[row]).abs()).max()
                };
                let mut all: Vec<_> = (0..len).filter_map(distance).collect();
                all.sort_unstable();
                [f64::from(all[1..=NEIGHBOURS] != radii)]
            };
            assert_eq!(Tree::new(&columns).mean(usize::MAX, &Threads::default(), is_wrong), [0.0]);
        }
    }
}
