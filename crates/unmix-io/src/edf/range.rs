//! A signal's physical range, which must be stated in eight characters.

use super::header::{DIGITAL_MAX, DIGITAL_MIN, Header, LABEL, PHYSICAL_MAX, PHYSICAL_MIN};
use crate::Problem;
use crate::blocks::Extent;

const WIDTH: usize = 8;

impl Header {
    /// The values that a signal can take without leaving its stated or its storable range.
    pub(super) fn range(&self, signal: usize) -> Result<Extent, Problem> {
        let (lowest, highest) = self.storable();
        let Some((shift, gain)) = self.scale(signal)? else {
            return Ok(Extent { low: lowest, high: highest });
        };
        let end = |field| -> Result<f64, Problem> {
            Ok((self.number(field)?.clamp(lowest, highest) + shift) * gain)
        };
        let (a, b) = (end(DIGITAL_MIN.of(signal))?, end(DIGITAL_MAX.of(signal))?);
        Ok(Extent { low: a.min(b), high: a.max(b) })
    }

    /// Spreads every digital value over the narrowest range that can be stated and covers `extent`.
    pub(super) fn set_range(&mut self, signal: usize, extent: Extent) -> Result<(), Problem> {
        let Extent { low, high } = extent;
        let high = if high > low { high } else { low + low.abs().max(1.0) };
        let Some((low, high)) = outward(low, -1.0).zip(outward(high, 1.0)) else {
            let name = self.text(LABEL.of(signal));
            return Err(Problem::Unsupported(format!(
                "channel {name:?} has values that EDF cannot hold: NaN, infinite or enormous"
            )));
        };
        let (lowest, highest) = self.storable();
        self.set(PHYSICAL_MIN.of(signal), &low);
        self.set(PHYSICAL_MAX.of(signal), &high);
        self.set(DIGITAL_MIN.of(signal), &lowest.to_string());
        self.set(DIGITAL_MAX.of(signal), &highest.to_string());
        Ok(())
    }

    fn storable(&self) -> (f64, f64) {
        let half = f64::from(1 << (8 * self.sample().width() - 1));
        (-half, half - 1.0)
    }
}

/// The nearest number that fits a field and lies at or past `value` in the direction of `sign`.
fn outward(value: f64, sign: f64) -> Option<String> {
    if !value.is_finite() {
        return None;
    }
    let past = |unit: f64| sign * (sign * value / unit).ceil() * unit + 0.0;
    let plain =
        (0..WIDTH - 1).map(|places| format!("{:.places$}", past(0.1f64.powi(places as i32))));
    let power = if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 };
    let scientific =
        (0..4).map(|places| format!("{:.places$e}", past(10f64.powi(power - places as i32))));
    // Some readers know no exponents, so those are only for what digits alone state badly.
    let needs_exponent = !(1e-3..1e7).contains(&value.abs());
    let excess = |text: &String| sign * (text.parse().unwrap_or(f64::NAN) - value);
    plain
        .chain(scientific.filter(|_| needs_exponent))
        .filter(|text| text.len() <= WIDTH && (0.0..f64::INFINITY).contains(&excess(text)))
        .min_by(|a, b| excess(a).total_cmp(&excess(b)))
}

/// The number nearest to a positive `value` that fits a field.
pub(super) fn nearest(value: f64) -> String {
    let mut texts = (0..WIDTH - 1).rev().map(|places| format!("{value:.places$}"));
    let text = texts.find(|text| text.len() <= WIDTH).unwrap_or_else(|| format!("{value:.2e}"));
    text.parse::<f64>().map(|it| it.to_string()).ok().filter(|it| it.len() <= WIDTH).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_bound_fits_covers_and_is_close(
            digits in -10.0..10.0f64, power in -30..30, sign in prop::sample::select(&[-1.0, 1.0]),
        ) {
            let value = digits * 10f64.powi(power);
            let text = outward(value, sign).unwrap();
            let excess = sign * (text.parse::<f64>().unwrap() - value);
            prop_assert!(text.len() <= WIDTH);
            prop_assert!((0.0..=0.1 * value.abs()).contains(&excess), "{value} as {text}");
        }
    }
}
