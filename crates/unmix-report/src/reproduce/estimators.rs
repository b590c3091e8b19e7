//! Bahmani, Babaie-Zadeh and Jutten: estimators of the score function difference against the truth.

use std::f64::consts::FRAC_PI_2;

use unmix::{
    Comparison, ComparisonPoint, HistogramSfd, KernelSfd, MixtureSfd, PhamSfd, PolynomialSfd,
    SfdEstimator,
};

use super::{Finding, Result, findings, findings_table, listed, remarks};
use crate::page::{Block, Figure, Section, decimal};
use crate::plot::{Axis, Chart, Colour, Series};

/// An estimator, and how the page shows it.
pub(super) struct Entrant {
    pub name: &'static str,
    pub estimator: &'static dyn SfdEstimator,
    pub colour: Colour,
    caption: &'static str,
}

/// In the order of the paper's Figures 3 to 7.
pub(super) const ENTRANTS: [Entrant; 5] = [
    Entrant {
        name: "Polynomial",
        estimator: &PolynomialSfd,
        colour: Colour::Green,
        caption: "The polynomial method sees almost no dependence at 45°.",
    },
    Entrant {
        name: "Histogram",
        estimator: &HistogramSfd,
        colour: Colour::Orange,
        caption: "The histogram method's noise has energy of its own, even for independent \
                  sources.",
    },
    Entrant {
        name: "Kernel",
        estimator: &KernelSfd,
        colour: Colour::Blue,
        caption: "The kernel method smooths most of the energy away.",
    },
    Entrant {
        name: "Pham",
        estimator: &PhamSfd,
        colour: Colour::Purple,
        caption: "Pham's method smooths more still.",
    },
    Entrant {
        name: "Mixture (ours)",
        estimator: &MixtureSfd,
        colour: Colour::Vermilion,
        caption: "Our own mixture estimator, in the place of the authors' method. Theirs is \
                  defined in another paper, and Unmix does not include it.",
    },
];

/// An exact quantity at each whole degree of the quarter turn.
type Curve = Vec<(f64, f64)>;
/// One entrant's results, every 5°.
type Results = Vec<ComparisonPoint>;

pub(super) fn section() -> Result<(Section, Vec<Finding>)> {
    let comparison = Comparison::default().angles((0..=9).map(|at| f64::from(5 * at).to_radians()));
    let (mut information, mut energy) = (Curve::new(), Curve::new());
    for degrees in (0..=45).map(f64::from) {
        let law = comparison.law(degrees.to_radians())?;
        information.push((degrees, law.mutual_information()));
        energy.push((degrees, law.score_difference_energy()));
    }
    let [information, energy] =
        [information, energy].map(|half| mirrored(half, |it| it.0 = 90.0 - it.0));
    let reflect = |it: &mut ComparisonPoint| {
        (it.angle, it.slope, it.true_slope) = (FRAC_PI_2 - it.angle, -it.slope, -it.true_slope);
    };
    let results = ENTRANTS.iter().map(|it| Ok(mirrored(comparison.run(it.estimator)?, reflect)));
    let results = results.collect::<Result<Vec<_>>>()?;
    let (growth, growth_findings) = remarks::sample_size()?;
    let (trap, trap_findings) = remarks::trap(&results[0])?;

    let dips = information.windows(3).filter(|near| near[1].1 < near[0].1.min(near[2].1));
    let exact = [
        ("Energy C at 0° and 90°", "0, 0", listed([0, 90].map(|at| decimal(energy[at].1, 6)))),
        ("Spurious minimum of I", "45°", listed(dips.map(|near| format!("{}°", near[1].0)))),
    ];
    let findings = findings(
        "Bahmani, Babaie-Zadeh and Jutten",
        exact.into_iter().chain(growth_findings).chain(trap_findings),
    );

    let mut figures = exact_figures(&information, &energy);
    figures.extend(ENTRANTS.iter().zip(&results).zip(3..).map(|((entrant, results), number)| {
        Figure::new(format!("Figure {number}"), entrant.caption, entrant.chart(results, &energy))
    }));
    figures.push(error_figure(&results));
    let mut blocks = vec![
        Block::text(
            "The score function difference β is the gradient of mutual information. The paper \
             rotates two independent sources, each with modes at ±1 of width 0.5, and compares the \
             exact energy C = E‖β‖² with that of five estimators. Each point below is the mean of \
             100 draws of 500 samples, as there. The case is symmetric about 45°, so the curves \
             are computed up to there and mirrored. The paper gives these results as curves and \
             claims, without tables. It also leaves the estimators' settings open, so the heights \
             of its curves may differ from ours.",
        ),
        Block::Figures(figures),
        findings_table(&findings),
        energy_table(&information, &results),
    ];
    blocks.extend(growth.into_iter().chain(trap));
    blocks.push(Block::text(
        "Equation 19 of the paper lacks its minus sign, and the means in equation 17 should be \
         ±sin θ.",
    ));
    let section = Section {
        heading: "Performance comparison of different score function difference estimation methods"
            .into(),
        byline: "Bahman Bahmani, Massoud Babaie-Zadeh and Christian Jutten".into(),
        blocks,
    };
    Ok((section, findings))
}

/// A quarter turn from its first half. The law at 90° − θ is that at θ with its columns swapped.
fn mirrored<T: Copy>(half: Vec<T>, reflect: impl Fn(&mut T)) -> Vec<T> {
    let mut rest: Vec<T> = half.iter().rev().skip(1).copied().collect();
    rest.iter_mut().for_each(reflect);
    [half, rest].concat()
}

impl Entrant {
    /// A named line of `value` against the angle.
    pub fn series(
        &self,
        results: &[ComparisonPoint],
        value: fn(&ComparisonPoint) -> f64,
    ) -> Series {
        let points = results.iter().map(|point| (point.angle.to_degrees(), value(point)));
        Series::line(points, self.colour).marked().named(self.name)
    }

    fn chart(&self, results: &Results, exact: &Curve) -> Chart {
        Chart::new(quarter_turn("angle θ"), Axis::linear("energy").including([0.0]))
            .with(Series::line(exact.clone(), Colour::Ink).dashed().named("Exact"))
            .with(self.series(results, |point| point.energy))
    }
}

pub(super) fn quarter_turn(label: &str) -> Axis {
    degrees(label, (0..=90).step_by(15))
}

pub(super) fn degrees(label: &str, ticks: impl Iterator<Item = i32>) -> Axis {
    Axis::linear(label).ticks(ticks.map(|degrees| (f64::from(degrees), format!("{degrees}°"))))
}

fn exact_figures(information: &Curve, energy: &Curve) -> Vec<Figure> {
    let chart = |label, curve: &Curve| {
        Chart::new(quarter_turn("angle θ"), Axis::linear(label))
            .with(Series::line(curve.clone(), Colour::Ink))
    };
    let dip = (45.0, information[45].1 - 0.02);
    vec![
        Figure::new(
            "Figure 1",
            "The exact mutual information I of the rotated sources.",
            chart("mutual information, nats", information).note(dip, "spurious minimum"),
        ),
        Figure::new(
            "Figure 2",
            "The exact energy C of the score function difference.",
            chart("energy", energy),
        ),
    ]
}

fn error_figure(results: &[Results]) -> Figure {
    let errors = Axis::logarithmic("mean squared error", [0.01, 0.1, 1.0, 10.0]);
    let chart = ENTRANTS.iter().zip(results).fold(
        Chart::new(quarter_turn("angle θ"), errors),
        |chart, (entrant, results)| {
            chart.with(entrant.series(results, |point| point.squared_error))
        },
    );
    let caption = "The error at each sample, mean ‖β̂ − β‖². A wrong estimate can have the right \
                   energy, but cannot have a small error.";
    Figure::new("Beyond the paper", caption, chart)
}

fn energy_table(information: &Curve, results: &[Results]) -> Block {
    let row = |index: usize| {
        let exact = &results[0][index];
        let degrees = exact.angle.to_degrees().round() as usize;
        let mut row = vec![
            format!("{degrees}°"),
            decimal(information[degrees].1, 6),
            decimal(exact.true_energy, 6),
        ];
        row.extend(results.iter().map(|results| decimal(results[index].energy, 3)));
        row
    };
    let columns =
        ["θ", "Exact I", "Exact C"].into_iter().chain(ENTRANTS.map(|entrant| entrant.name));
    let caption = "Mutual information in nats, and each estimator's energy";
    Block::table(caption, columns, (0..=results[0].len() / 2).map(row))
}
