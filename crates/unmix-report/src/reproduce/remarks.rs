//! The two remarks of Bahmani, Babaie-Zadeh and Jutten, put to the test.

use ndarray::Array2;
use unmix::{
    Comparison, ComparisonPoint, Descent, KernelSfd, PolynomialSfd, SfdAlgorithm, descend,
    descend_exactly,
};

use super::Result;
use super::estimators::{ENTRANTS, degrees, quarter_turn};
use crate::page::{Block, Figure, decimal};
use crate::plot::{Axis, Chart, Colour, Series};

/// Halfway to the spurious minimum, where the energy is near its peak.
const GROWTH_DEGREES: f64 = 22.5;
/// Numbers of samples, and the draws of each.
const SIZES: [(usize, usize); 5] = [(125, 200), (500, 100), (2000, 50), (8000, 20), (32_000, 10)];
/// Inside the spurious minimum's basin.
const START_DEGREES: f64 = 40.0;
const DESCENT_SAMPLES: usize = 20_000;

/// Part of the page, and the quantity, published value and computed value of its findings.
type Remark = (Vec<Block>, Vec<(&'static str, &'static str, String)>);

/// Every entrant's result at one number of samples.
struct AtSize {
    samples: usize,
    points: Vec<ComparisonPoint>,
    predicted: f64,
}

/// Remark 1: the estimated energy depends on the number of samples.
pub(super) fn sample_size() -> Result<Remark> {
    let angle = GROWTH_DEGREES.to_radians();
    let measure = |&(samples, draws)| {
        let comparison = Comparison::default().angles([angle]).samples(samples).draws(draws);
        let points = ENTRANTS.iter().map(|entrant| Ok(comparison.run(entrant.estimator)?[0]));
        let predicted = KernelSfd::predicted_energy(&comparison.law(angle)?, samples)?;
        Ok(AtSize { samples, points: points.collect::<Result<_>>()?, predicted })
    };
    let sizes = SIZES.iter().map(measure).collect::<Result<Vec<_>>>()?;
    let exact = sizes[0].points[0].true_energy;
    let curve = |value: &dyn Fn(&AtSize) -> f64| -> Vec<_> {
        sizes.iter().map(|size| (size.samples as f64, value(size))).collect()
    };
    let samples = Axis::logarithmic("samples", SIZES.map(|size| size.0 as f64));
    let mut energies =
        Chart::new(samples.clone(), Axis::logarithmic("energy", [0.1, 0.3, 1.0, 3.0, 10.0]))
            .with(Series::line(curve(&|_| exact), Colour::Ink).dashed().named("Exact"));
    for (index, entrant) in ENTRANTS.iter().enumerate() {
        let points = curve(&|size| size.points[index].energy);
        energies = energies.with(Series::line(points, entrant.colour).marked().named(entrant.name));
    }
    let kernel = Chart::new(samples, Axis::linear("energy").including([0.0]))
        .with(Series::line(curve(&|_| exact), Colour::Ink).dashed().named("Exact"))
        .with(
            Series::line(curve(&|size| size.predicted), Colour::Ink)
                .named("Predicted from smoothing"),
        )
        .with(Series::markers(curve(&|size| size.points[2].energy), Colour::Blue).named("Kernel"));

    let blocks = vec![
        Block::heading("Remark 1: the “normalization error”"),
        Block::text(
            "The paper finds every estimator's energy wrong by an amount that depends on the \
             number of samples, and leaves the cause open. For the kernel it is smoothing: the \
             exact β of the blurred density predicts its energy, with no fitted constant.",
        ),
        Block::Figures(vec![
            Figure::new(
                "Beyond the paper",
                "Energy at 22.5° against the number of samples.",
                energies,
            ),
            Figure::new("Beyond the paper", "The kernel's energy beside the prediction.", kernel),
        ]),
        size_table(&sizes, exact),
    ];
    let at_500 = &sizes[1].points;
    let shares = at_500[..4].iter().map(|point| format!("{:.0}%", 100.0 * point.energy / exact));
    let growth = format!("{:.2} to {:.2}", sizes[0].points[2].energy, sizes[4].points[2].energy);
    let findings = vec![
        (
            "Energy at 22.5° over the truth, Figures 3 to 6",
            "none is correct",
            super::listed(shares),
        ),
        ("Kernel energy, from 125 to 32,000 samples", "depends on the number", growth),
    ];
    Ok((blocks, findings))
}

fn size_table(sizes: &[AtSize], exact: f64) -> Block {
    let row = |size: &AtSize| {
        let results =
            size.points.iter().map(|p| format!("{:.3} ({:.3})", p.energy, p.squared_error));
        [size.samples.to_string()]
            .into_iter()
            .chain(results)
            .chain([decimal(size.predicted, 3)])
            .collect()
    };
    let columns = ["Samples"].into_iter().chain(ENTRANTS.map(|entrant| entrant.name));
    let caption =
        format!("Energy (and squared error) at 22.5°, where the exact energy is {exact:.3}");
    Block::table(caption, columns.chain(["Predicted for the kernel"]), sizes.iter().map(row))
}

/// Remark 2: a poor estimator escapes the spurious minimum. `results` are the polynomial's.
pub(super) fn trap(results: &[ComparisonPoint]) -> Result<Remark> {
    let law = Comparison::default().law(START_DEGREES.to_radians())?;
    let samples = law.sample(DESCENT_SAMPLES, 0);
    let both = |algorithm| -> Result<_> {
        Ok([descend_exactly(&law, algorithm)?, descend(samples.view(), &PolynomialSfd, algorithm)?])
    };
    let (gradient, projection) = (both(SfdAlgorithm::Gradient)?, both(SfdAlgorithm::Projection)?);
    let path = |descent: &Descent| -> Vec<_> {
        descent
            .path
            .iter()
            .zip(0..)
            .map(|(matrix, step)| (f64::from(step), remaining(matrix)))
            .collect()
    };
    let polynomial = &ENTRANTS[0];
    let exact_slope = results.iter().map(|point| (point.angle.to_degrees(), point.true_slope));
    let slopes = Chart::new(quarter_turn("angle θ"), Axis::linear("dI/dθ, nats a radian"))
        .with(Series::line(exact_slope, Colour::Ink).dashed().named("Exact"))
        .with(polynomial.series(results, |point| point.slope));
    let paths =
        Chart::new(Axis::linear("step"), degrees("angle that remains", (0..=45).step_by(15)))
            .with(Series::line(path(&gradient[0]), Colour::Ink).dashed().named("Exact"))
            .with(
                Series::line(path(&gradient[1]), polynomial.colour).marked().named(polynomial.name),
            );

    let blocks = vec![
        Block::heading("Remark 2: a poor estimator escapes the trap"),
        Block::text(
            "Near 45° the exact slope of the mutual information leads into the spurious minimum. \
             The polynomial estimator's slope has the opposite sign there, and leads to the \
             sources.",
        ),
        Block::Figures(vec![
            Figure::new(
                "Beyond the paper",
                "The slope of the mutual information, every 5°.",
                slopes,
            ),
            Figure::new(
                "Beyond the paper",
                "Gradient descent from 40°, the polynomial's on 20,000 samples.",
                paths,
            ),
        ]),
    ];
    let ends = |index: usize| {
        super::listed(
            [&gradient, &projection]
                .map(|runs| format!("{}°", decimal(remaining(&runs[index].unmixing), 1))),
        )
    };
    let findings = vec![
        ("Gradient and projection from 40°, exact β", "trapped at 45°", ends(0)),
        ("Gradient and projection from 40°, polynomial", "not trapped", ends(1)),
    ];
    Ok((blocks, findings))
}

/// The degrees by which the sources are still rotated after `unmixing`.
fn remaining(unmixing: &Array2<f64>) -> f64 {
    let turned = (unmixing[[0, 1]] - unmixing[[1, 0]]).atan2(unmixing[[0, 0]] + unmixing[[1, 1]]);
    START_DEGREES - turned.to_degrees()
}
