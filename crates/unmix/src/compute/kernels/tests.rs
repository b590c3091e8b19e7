//! Each instruction set of this machine against a plain reference.

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

fn random(seed: u64, rows: usize, columns: usize) -> Array2<f32> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.random_range(-3.0..3.0))
}

fn tile(signals: &Array2<f32>) -> Tile {
    Tile::from(&*signals.mapv(f64::from))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn products_match_ndarray(rows in 1..20usize, depth in 1..20usize, len in 1..600usize) {
        let (weights, input) = (random(1, rows, depth), random(2, depth, len));
        let mixed = weights.dot(&input);
        let correlated = mixed.mapv(f64::from).dot(&input.mapv(f64::from).t());
        let input = tile(&input);
        for (name, kernels) in Kernels::available() {
            // A used tile must not leak old values into the padding.
            let mut output = tile(&random(3, 20, 640));
            kernels.mix(weights.as_slice().unwrap(), &input, &mut output);
            prop_assert!((&output.view() - &mixed).iter().all(|error| error.abs() < 1e-4), "{name}");
            let mut sums = Array2::ones((rows, depth));
            kernels.add_correlation(&output, &input, &mut sums);
            let close = |(sum, exact): (&f64, &f64)| (sum - 1.0 - exact).abs() < 0.01;
            prop_assert!(sums.iter().zip(&correlated).all(close), "{name}");
        }
    }

    #[test]
    fn derivatives_match_a_linear_search(count in 1..=PIECES, len in 1..600usize) {
        let pieces: Vec<_> = (random(4, count, 3).mapv(f64::from).rows().into_iter().enumerate())
            .map(|(k, c)| Piece { origin: k as f64 / 8.0 - 2.0, value: c[0], slope: c[1], curvature: c[2] })
            .collect();
        let points = random(5, 1, len);
        for (name, kernels) in Kernels::available() {
            let (function, mut slopes, mut bends) = (PiecewiseQuadratic::new(&pieces), tile(&points), tile(&points));
            let [mut value, mut curvature] = kernels.differentiate(&function, &mut slopes, 0);
            kernels.differentiate(&function.derivative(), &mut bends, 0);
            for ((point, slope), &bend) in points.mapv(f64::from).into_iter().zip(slopes.row(0)).zip(bends.row(0)) {
                let piece = pieces.iter().rfind(|piece| piece.origin <= point).unwrap_or(&pieces[0]);
                let offset = point - piece.origin;
                prop_assert!((piece.slope + piece.curvature * offset - f64::from(*slope)).abs() < 1e-4, "{name}");
                prop_assert_eq!(f64::from(bend), piece.curvature, "{}", name);
                value -= piece.value + piece.slope * offset + piece.curvature * offset * offset / 2.0;
                curvature -= piece.curvature;
            }
            prop_assert!(value.abs() < 0.01 && curvature.abs() < 0.01, "{name}: {value}, {curvature}");
        }
    }

    #[test]
    fn cells_match_the_student_t(size in 3..9usize, freedom in 0.5..50f32) {
        let (cells, values) = (StudentCells { size, freedom }, random(7, 2 * size, FRAMES));
        let precisions = random(8, 2 * size, 1).abs().into_flat().to_vec();
        let energy = |bin: usize, frame: usize| {
            (bin / size * size..).take(size).map(|bin| precisions[bin] * values[(bin, frame)].powi(2)).sum::<f32>()
        };
        let weights = Array2::from_shape_fn(values.raw_dim(), |(bin, frame)| (freedom + size as f32) / (freedom + energy(bin, frame)));
        let logs = (0..2 * FRAMES).map(|cell| (energy(cell / FRAMES * size, cell % FRAMES) / freedom).ln_1p());
        let surprise = logs.sum::<f32>() * (freedom + size as f32) / 2.0;
        let (lanes, close) = (values.as_slice().unwrap().as_chunks().0, |found: f32, exact: f32| (found - exact).abs() <= 1e-3 * exact.abs());
        for (name, kernels) in Kernels::available() {
            let (mut scores, mut slopes) = (lanes.to_vec(), lanes.to_vec());
            prop_assert!(close(kernels.differentiate_cells(cells, &precisions, lanes, [&mut scores, &mut slopes]), surprise), "{name}");
            let (energies, powers) = (kernels.energies(size, &precisions, lanes), kernels.weighted_powers(cells, &precisions, lanes));
            for ((bin, frame), weight) in weights.indexed_iter() {
                prop_assert!(close(energies[bin / size][frame], energy(bin, frame)), "{name}");
                prop_assert!(close(scores[bin][frame], weight * precisions[bin] * values[(bin, frame)]), "{name}");
                prop_assert!(close(powers[bin], weights.row(bin).dot(&values.row(bin).pow2())), "{name}");
            }
        }
    }

    #[test]
    fn values_count_between_their_edges(fineness in 0..5u32, octaves in 1..6u32, len in 1..1000usize) {
        let bins = LogBins { centre: 0.25, scale: 0.5, fineness, octaves };
        let inner_edges: Vec<_> = (1..bins.len()).map(|edge| bins.value(edge as f64)).collect();
        let points = random(6, 1, len);
        let mut expected = vec![0; bins.len()];
        for point in points.mapv(f64::from) {
            expected[inner_edges.partition_point(|&edge| edge <= point)] += 1;
            prop_assert!((bins.value(bins.position(point)) - point).abs() < 1e-9);
        }
        for (name, kernels) in Kernels::available() {
            let mut counts = vec![0; bins.len()];
            kernels.count(&bins, &tile(&points), 0, &mut counts);
            prop_assert_eq!(&counts, &expected, "{}", name);
        }
    }
}
