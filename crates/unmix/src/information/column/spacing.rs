//! The entropy of one continuous variable, from the spacings of its sorted samples.

use statrs::function::gamma::digamma;

/// The most bias that clumps can explain, as a multiple of that for random samples.
const MOST_UNEVEN: f64 = 3.0;

/// Half the number of spacings in a window. Wider windows blur gaps, and narrower ones add noise.
fn half_window(count: usize) -> usize {
    ((count as f64).powf(0.25) / 2.0).round().max(2.0) as usize
}

/// Vasicek's estimator, with its bias removed.
///
/// Uneven gaps lower the estimate by a known amount for random samples, by nothing for an even
/// grid, and by more for samples that come in clumps. Two window sizes tell which it is.
pub fn spacing_entropy(sorted: &[f64]) -> f64 {
    let reach = half_window(sorted.len());
    let ((narrow, narrow_bias), (wide, wide_bias)) =
        (windowed(sorted, reach / 2), windowed(sorted, reach));
    let unevenness = ((narrow - wide) / (narrow_bias - wide_bias)).clamp(0.0, MOST_UNEVEN);
    wide - unevenness * wide_bias + digamma(sorted.len() as f64 + 1.0)
}

/// The mean logarithm of the gap near each sample, and its bias for random samples.
fn windowed(sorted: &[f64], reach: usize) -> (f64, f64) {
    let last = sorted.len() - 1;
    let (mut logs, mut windows) = (0.0, vec![0.0; 2 * reach]);
    for centre in 0..=last {
        // Windows shrink towards the ends, where the density changes fastest.
        let reach = reach.min(centre).min(last - centre).max(1);
        let (low, high) = (centre.saturating_sub(reach), last.min(centre + reach));
        // Values that only rounding made equal are one step of a float apart.
        logs += (sorted[high].max(sorted[low].next_up()) - sorted[low]).ln();
        windows[high - low - 1] += 1.0;
    }
    let mean = |of: fn(f64) -> f64| {
        let terms = windows.iter().zip(1..).map(|(count, gaps)| count * of(f64::from(gaps)));
        terms.sum::<f64>() / sorted.len() as f64
    };
    (logs / sorted.len() as f64 - mean(f64::ln), mean(digamma) - mean(f64::ln))
}

/// The standard deviation of [`spacing_entropy`] beyond what the sample itself imposes.
pub fn spacing_noise(count: usize) -> f64 {
    ((6 * half_window(count) * count) as f64).sqrt().recip()
}
