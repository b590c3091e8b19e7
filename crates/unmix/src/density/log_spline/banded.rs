//! Symmetric systems with three diagonals beside the main one, solved in linear time.

use super::COEFFICIENTS;

/// Entries of a row from the diagonal rightwards.
pub(super) const BAND: usize = 4;

/// A vector with room for the band to run past its end.
pub(super) type Vector = [f64; COEFFICIENTS + BAND];

/// A symmetric positive definite matrix: `rows[i][k]` is the entry at (i, i + k).
#[derive(Clone)]
pub(super) struct Banded {
    rows: [[f64; BAND]; COEFFICIENTS + BAND],
    size: usize,
}

/// The factors of L D Lᵀ: `rows[i][0]` is 1 / Dᵢ, and the rest is row i of Lᵀ.
pub(super) struct Factors(Banded);

impl Banded {
    pub fn zeros(size: usize) -> Self {
        Self { rows: [[0.0; BAND]; COEFFICIENTS + BAND], size }
    }

    /// Adds `weight · v vᵀ`, for a `v` whose entries start at `first`.
    #[inline(always)]
    pub fn add_outer<const N: usize>(&mut self, first: usize, v: &[f64; N], weight: f64) {
        for (i, row) in self.rows[first..first + N].iter_mut().enumerate() {
            for k in 0..N - i {
                row[k] += weight * v[i] * v[i + k];
            }
        }
    }

    /// `vᵀ self v`, for a `v` whose entries start at `first`.
    #[inline(always)]
    pub fn quadratic_form(&self, first: usize, v: &[f64; BAND]) -> f64 {
        let mut sum = 0.0;
        for (i, row) in self.rows[first..first + BAND].iter().enumerate() {
            let beside: f64 = (1..BAND - i).map(|k| row[k] * v[i + k]).sum();
            sum += v[i] * (row[0] * v[i] + 2.0 * beside);
        }
        sum
    }

    #[inline(always)]
    pub fn factor(mut self) -> Factors {
        for i in 0..self.size {
            let row = self.rows[i];
            let scaled = row.map(|entry| entry / row[0]);
            for (j, factor) in scaled.iter().enumerate().skip(1) {
                for (below, entry) in self.rows[i + j].iter_mut().zip(&row[j..]) {
                    *below -= factor * entry;
                }
            }
            self.rows[i] = scaled;
            self.rows[i][0] = row[0].recip();
        }
        Factors(self)
    }
}

impl Factors {
    #[inline(always)]
    pub fn solve(&self, mut x: Vector) -> Vector {
        let rows = &self.0.rows[..self.0.size];
        for (i, row) in rows.iter().enumerate() {
            for k in 1..BAND {
                x[i + k] -= row[k] * x[i];
            }
        }
        for (i, row) in rows.iter().enumerate().rev() {
            x[i] = (1..BAND).rev().fold(x[i] * row[0], |sum, k| sum - row[k] * x[i + k]);
        }
        x
    }

    /// The inverse's entries within the band, by Takahashi's recurrence.
    #[inline(always)]
    pub fn inverse(&self) -> Banded {
        let mut inverse = Banded::zeros(self.0.size);
        for (i, row) in self.0.rows[..self.0.size].iter().enumerate().rev() {
            for j in (0..BAND).rev() {
                let entry = |k: usize| inverse.rows[i + k.min(j)][k.abs_diff(j)];
                let known: f64 = (1..BAND).map(|k| row[k] * entry(k)).sum();
                inverse.rows[i][j] = if j == 0 { row[0] - known } else { -known };
            }
        }
        inverse
    }
}
