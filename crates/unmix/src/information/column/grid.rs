//! Whether values lie on an even grid, as a converter's do.

/// Every tested gap is this near to a whole number of steps.
const TOLERANCE: f64 = 0.05;

/// A step that explains the gaps between some values.
pub(crate) struct Grid {
    pub step: f64,
    /// How many gaps bear it out. Any two values lie on some grid.
    pub evidence: usize,
}

impl Grid {
    /// Tests the gaps of up to `most_steps`, since wider ones multiply the step's own error.
    pub fn of_gaps(gaps: impl Iterator<Item = f64> + Clone, most_steps: u8) -> Option<Self> {
        let step = gaps.clone().reduce(f64::min)?;
        let is_tested = |&steps: &f64| steps < f64::from(most_steps) + 0.5;
        let tested = gaps.map(|gap| gap / step).filter(is_tested);
        let is_even = tested.clone().all(|steps| (steps - steps.round()).abs() < TOLERANCE);
        is_even.then(|| Self { step, evidence: tested.count() })
    }
}
