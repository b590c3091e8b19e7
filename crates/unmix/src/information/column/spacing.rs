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
    let inner = sorted.len().saturating_sub(2 * reach);
    let mut windows = vec![0.0; 2 * reach];
    let mut logs = sum_of_log_gaps(&sorted[..inner], &sorted[sorted.len() - inner..]);
    windows[2 * reach - 1] = inner as f64;
    for centre in (0..reach.min(sorted.len())).chain(reach + inner..=last) {
        // Windows shrink towards the ends, where the density changes fastest.
        let reach = centre.min(last - centre).max(1);
        let (low, high) = (centre.saturating_sub(reach), last.min(centre + reach));
        logs += gap(sorted[low], sorted[high]).ln();
        windows[high - low - 1] += 1.0;
    }
    let mean = |of: fn(f64) -> f64| {
        let terms = windows.iter().zip(1..).map(|(count, gaps)| count * of(f64::from(gaps)));
        terms.sum::<f64>() / sorted.len() as f64
    };
    (logs / sorted.len() as f64 - mean(f64::ln), mean(digamma) - mean(f64::ln))
}

/// Values that only rounding made equal are one step of a float apart.
fn gap(low: f64, high: f64) -> f64 {
    if high > low { high - low } else { low.next_up() - low }
}

/// One logarithm serves several gaps, wherever their product fits in a float.
fn sum_of_log_gaps(lows: &[f64], highs: &[f64]) -> f64 {
    const TOGETHER: usize = 16;
    /// So many factors of this size, or of its inverse, stay in range.
    const LARGE: f64 = 1e18;
    let of_some = |(lows, highs): (&[f64], &[f64])| {
        let gaps = lows.iter().zip(highs).map(|(low, high)| high - low);
        let (product, fits) = gaps.fold((1.0, true), |(product, fits), gap| {
            (product * gap, fits & (1.0 / LARGE..LARGE).contains(&gap))
        });
        if fits {
            return f64::ln(product);
        }
        lows.iter().zip(highs).map(|(&low, &high)| gap(low, high).ln()).sum()
    };
    lows.chunks(TOGETHER).zip(highs.chunks(TOGETHER)).map(of_some).sum()
}

/// The standard deviation of [`spacing_entropy`] beyond what the sample itself imposes.
pub fn spacing_noise(count: usize) -> f64 {
    ((6 * half_window(count) * count) as f64).sqrt().recip()
}
