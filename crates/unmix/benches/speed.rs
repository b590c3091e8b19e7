//! The kernels on each instruction set of this machine, and whole fits.

#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::Exp1;
use unmix::{Ica, Method};

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernels");
    for signals in [8, 64] {
        for mut kernel in unmix::kernel_benchmarks(signals) {
            group.throughput(Throughput::Elements(kernel.operations));
            group.bench_function(BenchmarkId::new(&kernel.name, signals), |bencher| {
                bencher.iter(&mut kernel.run)
            });
        }
    }
}

/// Skewed and flat sources in turn, under a dense matrix.
fn mixture(channels: usize, rows: usize) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let sources: Array2<f64> = Array2::from_shape_fn((rows, channels), |(_, source)| {
        if source % 2 == 0 { rng.sample(Exp1) } else { rng.random() }
    });
    sources.dot(&Array2::from_shape_simple_fn((channels, channels), || rng.random_range(-1.0..1.0)))
}

fn fits(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fit");
    group.sample_size(10);
    for (channels, rows) in [(2, 1000), (8, 20_000), (64, 100_000)] {
        let (recording, size) = (mixture(channels, rows), format!("{channels} x {rows}"));
        for method in [Method::Density, Method::Temporal] {
            let id = BenchmarkId::new(format!("{method:?}"), &size);
            group.bench_function(id, |bencher| {
                bencher.iter(|| Ica::new().method(method).fit(&recording))
            });
        }
    }
}

criterion_group!(benches, kernels, fits);
criterion_main!(benches);
