//! A made-up EEG recording whose sources are known.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis, stack};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub const RATE: f64 = 250.0;
pub const SECONDS: usize = 120;
const ROWS: usize = SECONDS * RATE as usize;

/// Electrodes of the 10-20 system, on a head of radius 1 seen from above with the nose at +y.
const ELECTRODES: [(&str, [f64; 2]); 8] = [
    ("Fp1", [-0.3, 0.95]),
    ("Fp2", [0.3, 0.95]),
    ("Fz", [0.0, 0.5]),
    ("T7", [-1.0, 0.0]),
    ("C3", [-0.5, 0.0]),
    ("C4", [0.5, 0.0]),
    ("T8", [1.0, 0.0]),
    ("Oz", [0.0, -1.0]),
];

/// Each amplifier's own noise, in microvolts. No separation can remove it.
const SENSOR_NOISE: f64 = 0.1;

struct Source {
    name: &'static str,
    signal: fn(&mut Dice) -> Array1<f64>,
    place: [f64; 2],
    /// The distance at which its field has fallen to half.
    reach: f64,
    /// Its standard deviation in microvolts, right above it.
    strength: f64,
}

const fn source(
    name: &'static str,
    signal: fn(&mut Dice) -> Array1<f64>,
    place: [f64; 2],
    reach: f64,
    strength: f64,
) -> Source {
    Source { name, signal, place, reach, strength }
}

const SOURCES: [Source; 8] = [
    source("blinks", blinks, [-0.2, 1.2], 0.6, 50.0),
    source("glances", glances, [0.7, 1.0], 0.6, 25.0),
    source("heartbeat", heartbeat, [-1.3, -0.2], 0.9, 12.0),
    source("alpha bursts", |dice| rhythm(dice, 10.0), [0.1, -0.9], 0.8, 20.0),
    source("beta bursts", |dice| rhythm(dice, 21.0), [-0.45, 0.05], 0.5, 9.0),
    source("frontal theta", |dice| rhythm(dice, 6.0), [0.0, 0.45], 0.5, 12.0),
    source("jaw muscle", muscle, [1.1, 0.0], 0.5, 15.0),
    source("mains hum", hum, [0.45, -0.1], 0.9, 8.0),
];

pub struct Scalp {
    pub source_names: Vec<String>,
    /// (rows, sources), each of unit variance.
    pub sources: Array2<f64>,
    pub channel_names: Vec<String>,
    /// (rows, channels), in microvolts.
    pub channels: Array2<f64>,
}

impl Scalp {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice(ChaCha8Rng::seed_from_u64(seed));
        let signals = SOURCES.map(|source| {
            let signal = (source.signal)(&mut dice);
            (&signal - signal.sum() / ROWS as f64) / signal.std(0.0)
        });
        let sources =
            stack(Axis(1), &signals.each_ref().map(|it| it.view())).expect("equal lengths");
        let mixing = Array2::from_shape_fn((SOURCES.len(), ELECTRODES.len()), |(s, e)| {
            let (Source { place, reach, strength, .. }, [x, y]) = (&SOURCES[s], ELECTRODES[e].1);
            strength / (1.0 + ((x - place[0]).hypot(y - place[1]) / reach).powi(2))
        });
        let mut channels = sources.dot(&mixing);
        for mut channel in channels.columns_mut() {
            let (offset, drift) = (200.0 * dice.normal(), 0.5 * dice.normal());
            channel += &over_time(|time| offset + drift * time + SENSOR_NOISE * dice.normal());
        }
        Self {
            source_names: SOURCES.iter().map(|source| source.name.into()).collect(),
            sources,
            channel_names: ELECTRODES.iter().map(|(name, _)| (*name).into()).collect(),
            channels,
        }
    }
}

struct Dice(ChaCha8Rng);

impl Dice {
    fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// Copies of `shape`, a function of the seconds from its event, at intervals within `pauses`.
    fn events(&mut self, pauses: std::ops::Range<f64>, shape: fn(f64) -> f64) -> Array1<f64> {
        let (mut last, mut next) = (f64::NEG_INFINITY, self.0.random_range(pauses.clone()));
        over_time(|time| {
            if time > next {
                (last, next) = (next, next + self.0.random_range(pauses.clone()));
            }
            shape(time - last) + shape(time - next)
        })
    }
}

fn over_time(mut value: impl FnMut(f64) -> f64) -> Array1<f64> {
    (0..ROWS).map(|row| value(row as f64 / RATE)).collect()
}

fn bump(time: f64, width: f64) -> f64 {
    (-(time / width).powi(2)).exp()
}

/// The lid shuts faster than it opens.
fn blinks(dice: &mut Dice) -> Array1<f64> {
    dice.events(1.0..7.0, |time| bump(time, if time < 0.0 { 0.05 } else { 0.12 }))
}

/// The gaze jumps, and rests.
fn glances(dice: &mut Dice) -> Array1<f64> {
    let (mut gaze, mut target) = (0.0, 0.0);
    over_time(|_| {
        if dice.0.random_bool(1.0 / RATE) {
            target = dice.normal();
        }
        gaze += 0.2 * (target - gaze);
        gaze
    })
}

/// The P, Q, R, S and T waves, about 70 times a minute.
fn heartbeat(dice: &mut Dice) -> Array1<f64> {
    dice.events(0.78..0.92, |time| {
        let waves = [
            (-0.17, 0.03, 0.1),
            (-0.03, 0.01, -0.1),
            (0.0, 0.013, 1.0),
            (0.03, 0.01, -0.25),
            (0.25, 0.06, 0.25),
        ];
        waves.iter().map(|(at, width, height)| height * bump(time - at, *width)).sum()
    })
}

/// A wave near `hertz` that waxes and wanes.
fn rhythm(dice: &mut Dice, hertz: f64) -> Array1<f64> {
    let mut phase = 0.0;
    dice.events(1.0..4.0, |time| 0.04 + bump(time, 0.4)).mapv(|size| {
        phase += TAU * hertz / RATE + 0.05 * dice.normal();
        size * phase.sin()
    })
}

fn muscle(dice: &mut Dice) -> Array1<f64> {
    dice.events(4.0..14.0, |time| 0.03 + bump(time, 0.7)).mapv(|size| size * dice.normal())
}

fn hum(_: &mut Dice) -> Array1<f64> {
    over_time(|time| (TAU * 50.02 * time).sin())
}
