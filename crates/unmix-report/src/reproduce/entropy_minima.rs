//! Vrins, Lee and Verleysen: the separable form of entropy, and a spurious minimum.

use std::f64::consts::{FRAC_PI_2, LN_2, PI};

use ndarray::Array1;
use unmix::{Landscape, Mixture};

use super::{Finding, Result, findings, findings_table, listed};
use crate::page::{Block, Figure, Section, decimal};
use crate::plot::{Axis, Chart, Colour, Series};

const THETA_1: f64 = 5.0 * PI / 36.0;
const THETA_3: f64 = 13.0 * PI / 36.0;
/// Where the paper calls the separable form reliable, apart from single angles.
const RELIABLE: [(f64, f64); 2] = [(0.4, 0.55), (1.02, 1.17)];
const SAMPLES: usize = 2000;

/// The paper's laws, and the landscape of its two sources.
struct Case {
    example: Mixture,
    first: Mixture,
    second: Mixture,
    landscape: Landscape,
    /// The angle at which the two middle modes coincide.
    theta_2: f64,
}

pub(super) fn section() -> Result<(Section, Vec<Finding>)> {
    let case = Case::new()?;
    let findings = case.findings()?;
    let blocks = vec![
        Block::text(
            "When the modes of a Gaussian mixture barely overlap, its entropy H has a closed form \
             Ĥ that depends on the modes' weights and widths alone. Mix two such sources into an \
             output Z, and at one angle two of the four modes meet. The entropy dips there \
             although Z holds both sources, so a descent can stop at a wrong answer.",
        ),
        Block::Figures(vec![
            case.example_figure()?,
            case.densities_figure()?,
            case.entropy_figure()?,
            case.sampled_figure()?,
        ]),
        findings_table(&findings),
        Block::text("In equations 8 and 9 of the paper, we read the constant as log √(2πe)."),
    ];
    let section = Section {
        heading: "Can we always trust entropy minima in the ICA context?".into(),
        byline: "Frédéric Vrins, John A. Lee and Michel Verleysen".into(),
        blocks,
    };
    Ok((section, findings))
}

impl Case {
    fn new() -> Result<Self> {
        let example =
            Mixture::new(&[1.0 / 6.0, 0.5, 1.0 / 3.0], &[-5.0, 0.0, 6.0], &[0.4, 1.0, 0.4])?;
        let first = Mixture::new(&[0.5, 0.5], &[-0.995, 0.995], &[0.1, 0.1])?;
        let second = Mixture::new(&[0.6, 0.4], &[-0.81, 1.22], &[0.1, 0.1])?;
        let gap = |law: &Mixture| law.means()[1] - law.means()[0];
        let (landscape, theta_2) =
            (Landscape::exact(&first, &second)?, gap(&second).atan2(gap(&first)));
        Ok(Self { example, first, second, landscape, theta_2 })
    }

    fn output(&self, angle: f64) -> Result<Mixture> {
        Ok(Mixture::linear_combination(&[(angle.sin(), &self.first), (angle.cos(), &self.second)])?)
    }

    /// The landscape's angles and θ₂, in order, with the output at each.
    fn outputs(&self) -> Result<Vec<(f64, Mixture)>> {
        let mut angles = self.landscape.angles.to_vec();
        angles.insert(angles.partition_point(|&angle| angle < self.theta_2), self.theta_2);
        angles.into_iter().map(|angle| Ok((angle, self.output(angle)?))).collect()
    }

    fn landmarks(&self) -> [(f64, &'static str); 5] {
        [(0.0, "0"), (THETA_1, "θ₁"), (self.theta_2, "θ₂"), (THETA_3, "θ₃"), (FRAC_PI_2, "π/2")]
    }

    fn findings(&self) -> Result<Vec<Finding>> {
        let Self { example, first, second, .. } = self;
        let (low, middle, high) =
            (self.output(THETA_1)?, self.output(self.theta_2)?, self.output(THETA_3)?);
        let bits = |nats: f64| decimal(nats / LN_2, 6);
        let both =
            |law: &Mixture| format!("{}, {}", bits(law.separable_entropy()), bits(law.entropy()));
        let tenths = |values: Array1<f64>| listed(values.iter().map(|&value| decimal(value, 1)));
        let stds = [&low, &middle, &high].into_iter().flat_map(Mixture::stds);
        let mut widths: Vec<_> = stds.map(|std| decimal(std, 6)).collect();
        widths.dedup();
        let errors = [first, second].map(|law| format!("{:.0e}", law.separable_error()));
        let spurious = self.landscape.spurious().into_iter().map(|angle| decimal(angle, 6));
        let outputs = self.outputs()?;
        let reliable =
            outputs.iter().filter(|(at, _)| RELIABLE.iter().any(|(a, b)| (a..=b).contains(&at)));
        let worst = reliable.map(|(_, law)| law.separable_error()).fold(0.0, f64::max);
        let percent = |share: f64| format!("{}%", decimal(100.0 * share, 4));
        let rows = [
            ("Three modes: Ĥ and H, bits", "not given", both(example)),
            ("Three modes: relative error ρ", "0.02%", percent(example.separable_error())),
            ("H(s₁), bits", "−0.27", bits(first.entropy())),
            ("H(s₂), bits", "−0.30", bits(second.entropy())),
            ("ρ(s₁) and ρ(s₂)", "below 1e-12", listed(errors)),
            ("Angle of the spurious minimum", "arctan(2.03 / 1.99) = 0.795348", listed(spurious)),
            ("Weights of the modes at θ₁ = 5π/36", "0.3, 0.3, 0.2, 0.2", tenths(low.weights())),
            ("Weights of the modes at θ₂", "0.3, 0.5, 0.2", tenths(middle.weights())),
            ("Weights of the modes at θ₃ = 13π/36", "0.3, 0.2, 0.3, 0.2", tenths(high.weights())),
            ("Widths of those modes", "0.1", listed(widths)),
            ("Ĥ and H at θ₁, bits", "Ĥ = 0.70", both(&low)),
            ("Ĥ and H at θ₂, bits", "Ĥ = 0.21", both(&middle)),
            ("Ĥ and H at θ₃, bits", "Ĥ as at θ₁", both(&high)),
            (
                "Angles with separable modes",
                "0, 0.4 to 0.55, θ₂, 1.02 to 1.17, π/2",
                separable(&outputs),
            ),
            ("Largest ρ in the paper's two ranges", "reliable", percent(worst)),
        ];
        Ok(findings("Vrins, Lee and Verleysen", rows))
    }

    fn example_figure(&self) -> Result<Figure> {
        let chart = Chart::new(Axis::linear("u"), Axis::linear("density"))
            .with(Series::line(density(&self.example, 10.0)?, Colour::Blue).filled());
        let caption = "A separable density with three modes, of weights 1/6, 1/2 and 1/3.";
        Ok(Figure::new("Figure 1", caption, chart))
    }

    fn densities_figure(&self) -> Result<Figure> {
        const ROW: f64 = 2.6;
        let rows = self.landmarks().into_iter().zip([4.0, 3.0, 2.0, 1.0, 0.0].map(|row| ROW * row));
        let ticks = rows.clone().map(|((_, name), floor)| (floor, name.to_owned()));
        let mut chart =
            Chart::new(Axis::linear("z"), Axis::linear("density at each angle θ").ticks(ticks));
        for ((angle, _), floor) in rows {
            let colour = if angle == self.theta_2 { Colour::Vermilion } else { Colour::Blue };
            let raised =
                density(&self.output(angle)?, 2.0)?.map(|(z, density)| (z, floor + density));
            chart = chart.with(Series::line(raised, colour).filled());
        }
        let caption = "The density of Z = s₁ sin θ + s₂ cos θ at five angles, all on one scale. \
                       Two modes become four, and three where the middle pair meets at θ₂.";
        Ok(Figure::new("Figure 2", caption, chart))
    }

    fn entropy_figure(&self) -> Result<Figure> {
        let closed_form = self
            .landmarks()
            .into_iter()
            .map(|(angle, _)| Ok((angle, self.output(angle)?.separable_entropy() / LN_2)));
        let closed_form =
            Series::markers(closed_form.collect::<Result<Vec<_>>>()?, Colour::Vermilion);
        let chart = self
            .landscape_chart(&self.landscape, "Exact H")
            .with(closed_form.named("Separable form Ĥ"));
        let chart = RELIABLE.into_iter().fold(chart, |chart, (from, to)| chart.band(from, to));
        let caption = "The entropy of Z against the angle. The paper calls Ĥ reliable in the \
                       shaded ranges. It leaves out both ends, where this curve is exact too.";
        Ok(Figure::new("Figure 3", caption, chart))
    }

    fn sampled_figure(&self) -> Result<Figure> {
        let (first, second) = (self.first.sample(SAMPLES, 0), self.second.sample(SAMPLES, 1));
        let chart = self
            .landscape_chart(&Landscape::estimated(first.view(), second.view())?, "Estimated")
            .with(entropy_line(&self.landscape, Colour::Ink).dashed().named("Exact H"));
        let caption =
            format!("The same curve from {SAMPLES} samples of each source, without their laws.");
        Ok(Figure::new("Beyond the paper", caption, chart))
    }

    fn landscape_chart(&self, landscape: &Landscape, name: &str) -> Chart {
        let ticks = self.landmarks().map(|(angle, name)| (angle, name.to_owned()));
        let chart = Chart::new(Axis::linear("angle θ").ticks(ticks), Axis::linear("entropy, bits"))
            .with(entropy_line(landscape, Colour::Blue).named(name));
        let spurious = landscape.entropy_minima.iter().filter(|minimum| minimum.mixing);
        spurious.fold(chart, |chart, minimum| {
            chart.note((minimum.angle, minimum.value / LN_2 - 0.1), "spurious minimum")
        })
    }
}

fn entropy_line(landscape: &Landscape, colour: Colour) -> Series {
    let bits = &landscape.entropy / LN_2;
    Series::line(landscape.angles.iter().copied().zip(bits), colour)
}

fn density(law: &Mixture, reach: f64) -> Result<impl Iterator<Item = (f64, f64)> + use<>> {
    let points = Array1::linspace(-reach, reach, 401);
    let densities = law.density(points.view())?;
    Ok(points.into_iter().zip(densities))
}

/// The ranges of angles at which the output is separable.
fn separable(outputs: &[(f64, Mixture)]) -> String {
    let runs = outputs.chunk_by(|a, b| a.1.is_separable() == b.1.is_separable());
    listed(runs.filter(|run| run[0].1.is_separable()).map(|run| match run {
        [first, .., last] => format!("{:.2} to {:.2}", first.0, last.0),
        _ => decimal(run[0].0, 2),
    }))
}
