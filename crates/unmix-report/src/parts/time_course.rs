//! A source against time: all of it, and a close-up.

use std::ops::Range;

use super::Signals;
use crate::plot::Sketch;

const CLOSE_UP_COLUMNS: usize = 600;
/// The plot's range holds all but one in this many spans, and as much again.
const RARE: usize = 100;

impl Signals {
    /// The extremes of the whole recording, with the place of the close-up marked.
    pub fn whole_course(&self, source: usize) -> Sketch {
        let (lows, highs) =
            (self.portrait.lowest.column(source), self.portrait.highest.column(source));
        let (x, unit) = self.times(0..self.rows, self.rows);
        let spans: Vec<_> = (lows.iter().zip(highs).enumerate())
            .map(|(span, (&low, &high))| {
                ((span as f64 + 0.5) * x.end / lows.len() as f64, f64::from(low), f64::from(high))
            })
            .collect();
        let outlines = spans.split(|span| span.1.is_nan()).map(|run| {
            let (upper, lower) = (run.iter().map(|it| (it.0, it.2)), run.iter().rev());
            upper.chain(lower.map(|it| (it.0, it.1)))
        });
        let reach = |extremes: Vec<f64>| {
            let mut sizes: Vec<_> = extremes.into_iter().filter(|size| !size.is_nan()).collect();
            sizes.sort_by(|a, b| b.total_cmp(a));
            sizes.first().map_or(1.0, |most| most.min(2.0 * sizes[sizes.len() / RARE].max(2.0)))
        };
        let y = -reach(spans.iter().map(|it| -it.1).collect())
            ..reach(spans.iter().map(|it| it.2).collect());
        Sketch::new("whole", "Whole recording".into(), x, y)
            .lines("envelope", outlines)
            .band("window", self.times(self.close_up_rows(source), self.rows).0)
            .round_ticks(unit)
    }

    /// The source's excerpt, whose drawing has the id `close-up-N`. Where samples share a column,
    /// their extremes are drawn in order.
    pub fn close_up(&self, source: usize) -> Sketch {
        let values = &self.portrait.excerpts[source].values;
        let (x, unit) = self.times(self.close_up_rows(source), values.len());
        let step = (x.end - x.start) / values.len() as f64;
        let points: Vec<_> = (values.iter().enumerate())
            .map(|(at, &value)| (x.start + at as f64 * step, f64::from(value)))
            .collect();
        let extremes = |points: &[(f64, f64)]| {
            let by_value = |a: &&(f64, f64), b: &&(f64, f64)| a.1.total_cmp(&b.1);
            let low = *points.iter().min_by(by_value).unwrap_or(&(0.0, 0.0));
            [low, *points.iter().max_by(by_value).unwrap_or(&low)]
        };
        let columns = points.chunks(points.len().div_ceil(CLOSE_UP_COLUMNS).max(1)).map(extremes);
        let line =
            columns.flat_map(|[low, high]| if low.0 < high.0 { [low, high] } else { [high, low] });
        let [low, high] = extremes(&points);
        Sketch::new("close-up", "Close-up".into(), x.clone(), low.1..high.1)
            .id(format!("close-up-{source}"))
            .lines("trace", [line])
            .round_ticks(unit)
    }

    fn close_up_rows(&self, source: usize) -> Range<usize> {
        let excerpt = &self.portrait.excerpts[source];
        excerpt.first..excerpt.first + excerpt.values.len()
    }

    /// The times of some rows, in the unit that suits a plot of `shown` rows.
    fn times(&self, rows: Range<usize>, shown: usize) -> (Range<f64>, &'static str) {
        let (rows_in_a_unit, unit) = match self.rate {
            None => (1.0, ""),
            Some(rate) => match shown as f64 / rate {
                ..600.0 => (rate, " s"),
                ..18_000.0 => (60.0 * rate, " min"),
                _ => (3600.0 * rate, " h"),
            },
        };
        (rows.start as f64 / rows_in_a_unit..rows.end as f64 / rows_in_a_unit, unit)
    }
}
