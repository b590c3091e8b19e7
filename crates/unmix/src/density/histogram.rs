//! A fine histogram, read as a distribution function.

use crate::compute::LogBins;

/// Counts on [`LogBins`], with each bin's samples spread evenly over it.
#[derive(Clone, Debug)]
pub(crate) struct Histogram {
    bins: LogBins,
    /// The first bin that is not empty.
    first: usize,
    /// At each edge from there on: how many samples lie below, and the integral of that number.
    below: Vec<[f64; 2]>,
}

impl Histogram {
    /// Bins for this many `rows` of a signal of unit variance, placed by a few of its values.
    pub fn bins_for(few_values: &mut [f32], rows: usize) -> LogBins {
        few_values.sort_unstable_by(f32::total_cmp);
        let decile = |k: usize| few_values[k * few_values.len() / 10];
        // Quartiles would meet where half the values are tied, and so reward ties with finer bins.
        // Where nearly all are, the scale is what float32 can resolve.
        let scale = ((decile(9) - decile(1)) / 4.0).max(1e-5);
        let furthest = 2.0 * (rows as f32).sqrt();
        LogBins {
            centre: decile(5),
            scale,
            fineness: 7,
            octaves: (furthest / scale + 1.0).log2() as u32 + 1,
        }
    }

    /// From counts that are not all zero.
    pub fn new(bins: LogBins, counts: &[u32]) -> Self {
        let first = counts.iter().position(|&count| count > 0).unwrap_or(0);
        let last = counts.iter().rposition(|&count| count > 0).unwrap_or(0);
        let mut below = Vec::with_capacity(last - first + 2);
        let (mut count, mut integral, mut edge) = (0.0, 0.0, bins.value(first as f64));
        below.push([count, integral]);
        below.extend((first..last + 1).map(|bin| {
            let (added, next_edge) = (f64::from(counts[bin]), bins.value(bin as f64 + 1.0));
            integral += (count + added / 2.0) * (next_edge - edge);
            (count, edge) = (count + added, next_edge);
            [count, integral]
        }));
        Self { bins, first, below }
    }

    pub fn bins(&self) -> &LogBins {
        &self.bins
    }

    pub fn total(&self) -> f64 {
        self.below[self.below.len() - 1][0]
    }

    /// The positions on the bins below which these increasing `shares` of the samples lie.
    pub fn quantile_positions<const N: usize>(&self, shares: [f64; N]) -> [f64; N] {
        let mut bin = 0;
        shares.map(|share| {
            let count = share * self.total();
            bin += self.below[bin + 1..self.below.len() - 1]
                .iter()
                .take_while(|edge| edge[0] < count)
                .count();
            let (start, end) = (self.below[bin][0], self.below[bin + 1][0]);
            (self.first + bin) as f64 + (count - start) / (end - start)
        })
    }

    /// How many samples lie below `value`, once each is spread evenly over `width`.
    #[inline(always)]
    pub fn blurred_below(&self, value: f64, width: f64) -> f64 {
        (self.integral(value + width / 2.0) - self.integral(value - width / 2.0)) / width
    }

    #[inline(always)]
    fn integral(&self, value: f64) -> f64 {
        let position = self.bins.position(value) - self.first as f64;
        if position <= 0.0 {
            return 0.0;
        }
        let bin = (position as usize).min(self.below.len() - 1);
        let [count, integral] = self.below[bin];
        let added = self.below.get(bin + 1).map_or(0.0, |next| next[0] - count);
        let past_edge = value - self.bins.value((self.first + bin) as f64);
        integral + past_edge * (count + added * (position - bin as f64) / 2.0)
    }
}
