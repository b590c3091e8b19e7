//! Reads a recording into memory, and prints the shortest of five times in seconds.

use std::time::{Duration, Instant};

use unmix_io::Recording;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: read FILE")?;
    let mut shortest = Duration::MAX;
    for _ in 0..5 {
        let started = Instant::now();
        let recording = Recording::open(&path)?;
        std::hint::black_box(recording.select(&recording.at_common_rate())?.load()?);
        shortest = shortest.min(started.elapsed());
    }
    println!("{}", shortest.as_secs_f64());
    Ok(())
}
