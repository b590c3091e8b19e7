//! `unmix-timer JOB FILE` does one job of the Rust library on a recording, and prints its seconds.

use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ndarray::{Array2, s};
use unmix::{
    ConvolutiveIca, HistogramSfd, Ica, KernelSfd, Landscape, Method, MixtureSfd, PhamSfd,
    PolynomialSfd, PostNonlinearIca, Samples, SfdAlgorithm, SfdEstimator, Threads,
};
use unmix_io::Recording;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const AUDIO_RATE: f64 = 16_000.0;
/// A first run that is shorter than this only warms up.
const LONG: Duration = Duration::from_millis(300);
/// The pause that each of the peers gets too.
const REST: Duration = Duration::from_millis(200);

fn main() -> Result<()> {
    let [_, job, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: unmix-timer JOB FILE".into());
    };
    let taken = if job == "read" { time(|| read(path)) } else { time_on(job, &read(path)?) }?;
    println!("{}", taken.as_secs_f64());
    Ok(())
}

fn read(path: &str) -> Result<Array2<f64>> {
    let recording = Recording::open(path)?;
    Ok(recording.select(&recording.at_common_rate())?.to_array(&Threads::default())?)
}

fn time_on(job: &str, x: &Array2<f64>) -> Result<Duration> {
    let (ica, threads) = (Ica::new(), Threads::default);
    let fitted = || ica.fit(&x.slice(s![..x.nrows().min(30_000), ..])).map(|fit| fit.unmixing);
    let estimate = |estimator: &dyn SfdEstimator| time(|| estimator.estimate(x.view()));
    match job {
        "pass" => Ok(unmix::pass_benchmark(x, median_time)?),
        "fit" => time(|| ica.fit(x)),
        "temporal" => time(|| Ica::new().method(Method::Temporal).fit(x)),
        "extract" => time(|| ica.extract(x, 1)),
        "trust" => time(|| ica.fit_and_judge(x, &mut |_| ControlFlow::Continue(()))),
        "post-nonlinear" => time(|| PostNonlinearIca::new().fit(x)),
        "convolutive" => time(|| {
            ConvolutiveIca::new(AUDIO_RATE).fit(x)?.unmixing.sources(x)?.to_array(&threads())
        }),
        "transform" => {
            let unmixing = fitted()?;
            time(|| unmixing.sources(x)?.to_array(&threads()))
        }
        "clean" => {
            let unmixing = fitted()?;
            time(|| unmixing.cleaned(x, &[0, 1], &threads())?.to_array(&threads()))
        }
        "entropy" => time(|| unmix::entropy(x.column(0))),
        "score" => time(|| unmix::score(x.column(0))),
        "information" => time(|| unmix::mutual_information(x.column(0), x.column(1))),
        "landscape" => time(|| Landscape::estimated(x.column(0), x.column(1))),
        "descend" => time(|| unmix::descend(x.view(), &MixtureSfd, SfdAlgorithm::Gradient)),
        "mixture" => estimate(&MixtureSfd),
        "polynomial" => estimate(&PolynomialSfd),
        "histogram" => estimate(&HistogramSfd),
        "kernel" => estimate(&KernelSfd),
        "pham" => estimate(&PhamSfd),
        _ => Err(format!("there is no job called {job}").into()),
    }
}

fn time<T, E: Into<Box<dyn std::error::Error>>>(
    job: impl Fn() -> std::result::Result<T, E>,
) -> Result<Duration> {
    let once = || {
        let started = Instant::now();
        job().map(|result| (started.elapsed(), black_box(result)).0).map_err(E::into)
    };
    let first = once()?;
    if first > LONG {
        return Ok(first);
    }
    // The allocator keeps its memory only from the second run on, as it does in a peer's process.
    once()?;
    std::thread::sleep(REST);
    once()
}

/// Of runs that follow each other at once, as the passes of a fit do.
fn median_time(job: &dyn Fn()) -> Duration {
    let mut times = [(); 51].map(|()| {
        let started = Instant::now();
        job();
        started.elapsed()
    });
    times.sort_unstable();
    times[times.len() / 2]
}
