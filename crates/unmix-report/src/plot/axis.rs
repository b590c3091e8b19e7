//! An axis: its range, its ticks, and where a value falls along it.

use crate::page::decimal;

/// About how many intervals lie between automatic ticks.
const INTERVALS: f64 = 6.0;

#[derive(Clone)]
pub(crate) struct Axis {
    pub(super) label: String,
    logarithmic: bool,
    /// Values that the range must hold, beside the data.
    included: Vec<f64>,
    ticks: Option<Vec<(f64, String)>>,
}

/// An axis fitted to its data, and laid between two pixel positions.
pub(super) struct Scale {
    logarithmic: bool,
    range: (f64, f64),
    pixels: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Its range is the data's, widened to round numbers.
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), logarithmic: false, included: Vec::new(), ticks: None }
    }

    pub fn logarithmic(label: impl Into<String>, ticks: impl IntoIterator<Item = f64>) -> Self {
        let ticks = ticks.into_iter().map(|tick| (tick, tick.to_string()));
        Self { logarithmic: true, ..Self::linear(label).ticks(ticks) }
    }

    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.included.extend(values);
        self
    }

    /// These ticks in place of round numbers. The range holds them and the data, and no more.
    pub fn ticks(self, ticks: impl IntoIterator<Item = (f64, String)>) -> Self {
        Self { ticks: Some(ticks.into_iter().collect()), ..self }
    }

    pub(super) fn fit(&self, data: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Scale {
        let data: Vec<f64> = data.chain(self.included.iter().copied()).collect();
        let ticks = self.ticks.clone().unwrap_or_else(|| round_ticks(extent(data.iter().copied())));
        let range = extent(data.into_iter().chain(ticks.iter().map(|tick| tick.0)));
        Scale { logarithmic: self.logarithmic, range, pixels, ticks }
    }
}

impl Scale {
    pub fn pixel(&self, value: f64) -> f64 {
        let along =
            |value: f64| if self.logarithmic { value.max(self.range.0).ln() } else { value };
        let (low, high) = (along(self.range.0), along(self.range.1));
        self.pixels.0 + (self.pixels.1 - self.pixels.0) * (along(value) - low) / (high - low)
    }
}

/// The least and the greatest value, moved apart if they are the same.
fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or_default();
    (low, if high > low { high } else { low + low.abs().max(1.0) })
}

/// Multiples of 1, 2 or 5 times a power of ten that cover the range.
pub(super) fn round_ticks((low, high): (f64, f64)) -> Vec<(f64, String)> {
    let rough = (high - low) / INTERVALS;
    let decade = 10_f64.powf(rough.log10().floor());
    let step = decade * [1.0, 2.0, 5.0].into_iter().find(|m| m * decade >= rough).unwrap_or(10.0);
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
    let (first, last) = ((low / step + 1e-6).floor() as i64, (high / step - 1e-6).ceil() as i64);
    (first..=last).map(|n| (n as f64 * step, decimal(n as f64 * step, decimals))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(data: &[f64]) -> Vec<String> {
        let scale = Axis::linear("").fit(data.iter().copied(), (0.0, 1.0));
        assert!(data.iter().all(|&value| (0.0..=1.0).contains(&scale.pixel(value))));
        scale.ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_and_cover_the_data() {
        assert_eq!(labels(&[-0.3, 0.7]), ["−0.4", "−0.2", "0.0", "0.2", "0.4", "0.6", "0.8"]);
        assert_eq!(labels(&[0.0, 3500.0]), ["0", "1000", "2000", "3000", "4000"]);
    }

    #[test]
    fn flat_or_missing_data_still_has_a_range() {
        assert!(labels(&[5.0, 5.0]).len() > 1 && labels(&[]).len() > 1);
    }
}
