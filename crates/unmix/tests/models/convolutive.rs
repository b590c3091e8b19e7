use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, concatenate, s};
use unmix::{
    ConvolutiveFit, ConvolutiveIca, ConvolutiveUnmixing, Error, Notice, Samples, Stage, Threads,
    WithBreaks,
};

use crate::mixtures::{Draw, largest, largest_difference};

const RATE: f64 = 1000.0;
const ROWS: usize = 20_000;

/// What each microphone hears of each source, as (rows, microphones).
struct Room(Vec<Array2<f64>>);

impl Room {
    /// Noises whose loudness changes, each with its own delay between microphones and many echoes.
    fn new(seed: u64, sources: usize, microphones: usize, rows: usize) -> Self {
        let mut draw = Draw::new(seed);
        let heard = |source: usize| {
            let levels = Array1::from_shape_simple_fn(rows / 500 + 1, || draw.normal().powi(2));
            let sound = Array1::from_shape_fn(rows, |row| levels[row / 500] * draw.normal());
            let mut heard = Array2::zeros((rows, microphones));
            for (microphone, mut heard) in heard.columns_mut().into_iter().enumerate() {
                let direct = 8 + source * microphone - microphone;
                for delay in direct..direct + 20 {
                    let gain = if delay == direct { 1.0 } else { 0.1 * draw.normal() };
                    heard.slice_mut(s![delay..]).scaled_add(gain, &sound.slice(s![..rows - delay]));
                }
            }
            heard
        };
        Self((0..sources).map(heard).collect())
    }

    fn recording(&self) -> Array2<f64> {
        self.0.iter().skip(1).fold(self.0[0].clone(), |sum, heard| sum + heard)
    }

    /// The relative error of the source that is found least well, as this microphone hears it.
    fn worst_error(&self, found: &ArrayRef2<f64>, microphone: usize) -> f64 {
        largest(self.0.iter().map(|heard| {
            let errors =
                found.columns().into_iter().map(|it| error(&it, &heard.column(microphone)));
            errors.fold(f64::INFINITY, f64::min)
        }))
    }
}

fn error(found: &ArrayRef1<f64>, truth: &ArrayRef1<f64>) -> f64 {
    (found - truth).pow2().sum() / truth.pow2().sum()
}

fn separate(ica: ConvolutiveIca, recording: &dyn Samples) -> (ConvolutiveFit, Array2<f64>) {
    let fit = ica.fit(recording).unwrap();
    let sources = fit.unmixing.sources(recording).unwrap().to_array(&Threads::default()).unwrap();
    (fit, sources)
}

#[test]
fn each_source_comes_back_as_the_first_microphone_hears_it() {
    for (seed, sources, microphones) in [(1, 2, 2), (2, 3, 3), (3, 2, 8), (4, 4, 5)] {
        let room = Room::new(seed, sources, microphones, 2 * ROWS);
        let ica = ConvolutiveIca::new(RATE).components(sources);
        let (fit, found) = separate(ica, &room.recording());
        let worst = room.worst_error(&found, 0);
        assert!(worst < 0.05, "{sources} of {microphones}: {worst}");
        assert!(fit.dependence[(0, 1)] < 0.1 && (fit.dependence[(0, 0)] - 1.0).abs() < 1e-4);
        let powers = found.pow2().sum_axis(Axis(0));
        assert!(largest((&powers / powers.sum() - fit.variance_explained).abs()) < 0.02);
        assert!(powers.iter().rev().is_sorted());
    }
}

#[test]
fn the_sources_sum_to_the_first_channel_in_any_units() {
    let recording = Room::new(5, 2, 2, 4321).recording() * ndarray::array![1e-30, 1e30] + 1e-29;
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
    let sum = found.sum_axis(Axis(1)) + fit.unmixing.mean()[0];
    assert!(error(&sum, &recording.column(0)) < 1e-20);
}

#[test]
fn cleaning_takes_a_source_from_every_channel_and_nothing_else() {
    let (room, threads) = (Room::new(6, 2, 2, ROWS), Threads::default());
    let recording = room.recording() + 7.0;
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
    let clean = |remove: &[usize]| fit.unmixing.cleaned(&recording, remove, &threads);
    let kept = usize::from(error(&found.column(0), &room.0[0].column(0)) < 0.5);
    let cleaned = clean(&[0]).unwrap().to_array(&threads).unwrap() - 7.0;
    assert!(error(&cleaned.flatten(), &room.0[kept].flatten()) < 0.03);
    assert_eq!(clean(&[]).unwrap().to_array(&threads).unwrap(), recording);
    assert!(matches!(clean(&[2]), Err(Error::NoSuchComponent { component: 2, count: 2 })));
}

#[test]
fn neither_threads_nor_the_size_of_a_read_change_the_result() {
    let recording = Room::new(7, 3, 3, ROWS).recording();
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
    let alone = ConvolutiveIca::new(RATE).threads(NonZeroUsize::new(1)).fit(&recording).unwrap();
    assert_eq!(fit.unmixing, alone.unmixing);
    let (sources, mut read) = (fit.unmixing.sources(&recording).unwrap(), found.clone() * 0.0);
    for (index, block) in read.axis_chunks_iter_mut(Axis(0), 777).enumerate().rev() {
        sources.read(777 * index, block).unwrap();
    }
    assert_eq!(read, found);
}

#[test]
fn no_frame_reaches_across_a_break() {
    let recording = Room::new(8, 2, 2, ROWS).recording();
    let broken = WithBreaks { samples: recording.view(), breaks: vec![3, 5001] };
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &broken);
    let after = recording.slice(s![5001.., ..]);
    let alone = fit.unmixing.sources(&after).unwrap().to_array(&Threads::default()).unwrap();
    assert!(largest_difference(&alone, &found.slice(s![5001.., ..])) < 1e-9);
}

#[test]
fn a_long_recording_is_fitted_on_frames_from_all_along_it() {
    let mut room = Room::new(9, 2, 2, 10 * ROWS);
    room.0[1].slice_mut(s![..7 * ROWS, ..]).fill(0.0);
    let (_, found) = separate(ConvolutiveIca::new(RATE), &room.recording());
    assert!(room.worst_error(&found, 0) < 0.02);
}

#[test]
fn silence_and_flat_or_repeated_channels_do_no_harm() {
    let mut room = Room::new(10, 2, 2, 2 * ROWS);
    room.0.iter_mut().for_each(|heard| heard.slice_mut(s![9000..25_000, ..]).fill(0.0));
    let (recording, flat) = (room.recording(), Array2::zeros((2 * ROWS, 1)));
    let awkward = concatenate![Axis(1), flat, recording, recording.slice(s![.., ..1])];
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &awkward);
    assert_eq!((fit.unmixing.reference(), found.ncols()), (1, 2));
    assert!(room.worst_error(&found, 0) < 0.03);
    assert!(fit.notices.contains(&Notice::FlatChannels { channels: vec![0] }));
    assert!(fit.notices.contains(&Notice::DuplicateChannel { channel: 3, original: 1 }));

    let (_, only) = separate(ConvolutiveIca::new(RATE), &recording.select(Axis(1), &[0, 0]));
    assert!(only.ncols() == 1 && error(&only.column(0), &recording.column(0)) < 1e-3);
}

#[test]
fn a_channel_that_shares_no_sound_is_passed_over_at_any_level() {
    let (room, mut draw) = (Room::new(12, 2, 2, ROWS), Draw::new(0));
    for level in [1.0 / 32768.0, 10.0] {
        let dither = Array2::from_shape_simple_fn((ROWS, 1), || draw.normal().round() * level);
        let recording = concatenate![Axis(1), dither, room.recording()];
        let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
        assert_eq!(fit.notices, [Notice::StrayChannels { channels: vec![0] }]);
        assert!(fit.unmixing.reference() == 1 && room.worst_error(&found, 0) < 0.03);
    }
}

#[test]
fn quiet_microphones_and_those_close_to_a_source_are_kept() {
    let mut room = Room::new(13, 2, 2, ROWS);
    let quiet = room.recording() * ndarray::array![1.0, 1e-5];
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &quiet);
    assert!(fit.notices.is_empty() && room.worst_error(&found, 0) < 0.03);

    (0..2).for_each(|source| room.0[source].column_mut(1 - source).mapv_inplace(|it| it * 0.01));
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &room.recording());
    assert!(fit.notices.is_empty() && found.ncols() == 2);

    let one_twice = room.recording().select(Axis(1), &[0, 0, 1]);
    assert_eq!(separate(ConvolutiveIca::new(RATE), &one_twice).1.ncols(), 2);
}

#[test]
fn a_microphone_that_drops_out_costs_only_those_rows() {
    let (room, mut draw) = (Room::new(16, 2, 2, 2 * ROWS), Draw::new(0));
    let early = Room(room.0.iter().map(|heard| heard.slice(s![..ROWS, ..]).to_owned()).collect());
    for (floor, rows) in [(0.0, 14_000), (1e-3, 14_000), (0.0, 1000)] {
        let mut recording = room.recording();
        recording.slice_mut(s![26_000..26_000 + rows, 1]).mapv_inplace(|_| floor * draw.normal());
        let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
        let worst = early.worst_error(&found.slice(s![..ROWS, ..]), 0);
        assert!(worst < 0.03, "{floor}, {rows}: {worst}");
        let [Notice::StuckChannels { channels, rows: lost }] = &fit.notices[..] else {
            panic!("{:?}", fit.notices)
        };
        assert!(channels == &[1] && lost.abs_diff(rows) < 1000, "{lost} of {rows}");
    }
}

#[test]
fn close_microphones_keep_the_turns_of_the_other_speaker() {
    for (bleed, floor) in
        [([0.0; 2], 0.0), ([0.0; 2], 1e-3), ([0.0, 0.03], 1e-3), ([1e-3, 1.0], 0.0)]
    {
        let (mut room, mut draw) = (Room::new(17, 2, 2, ROWS), Draw::new(0));
        for (source, heard) in room.0.iter_mut().enumerate() {
            heard.slice_mut(s![source * ROWS / 2..(source + 1) * ROWS / 2, ..]).fill(0.0);
            heard.column_mut(1 - source).mapv_inplace(|it| it * bleed[source]);
        }
        let recording = room.recording().mapv(|it| it + floor * draw.normal());
        let fit = ConvolutiveIca::new(RATE).fit(&recording).unwrap();
        assert!(fit.notices.is_empty(), "{bleed:?}, {floor}: {:?}", fit.notices);
    }
}

#[test]
fn sources_that_are_split_over_spare_microphones_are_named() {
    let fit = ConvolutiveIca::new(RATE).fit(&Room::new(3, 2, 5, ROWS).recording()).unwrap();
    assert!(matches!(fit.notices[..], [Notice::StillMixed { all: 5, .. }]), "{:?}", fit.notices);
    assert!(fit.notices[0].to_string().contains("--components"));
}

#[test]
fn long_silence_or_hiss_changes_neither_the_frames_nor_the_result() {
    let (room, mut draw) = (Room::new(14, 2, 2, 6000), Draw::new(0));
    let (alone, found) = separate(ConvolutiveIca::new(RATE), &room.recording());
    for level in [0.0, 0.03] {
        let lull = Array2::from_shape_simple_fn((300_000, 2), || level * draw.normal());
        let recording = concatenate![Axis(0), lull, room.recording()];
        let (fit, late) = separate(ConvolutiveIca::new(RATE), &recording);
        assert_eq!(fit.unmixing.frame_length(), alone.unmixing.frame_length());
        let worst = room.worst_error(&late.slice(s![300_000.., ..]), 0);
        assert!(worst < 2.0 * room.worst_error(&found, 0), "{level}: {worst}");
    }
}

#[test]
fn remixing_gives_every_channel_back() {
    let recording = Room::new(15, 2, 2, ROWS).recording() * ndarray::array![1.0, 100.0];
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &recording);
    let back = fit.unmixing.remixed(&found).unwrap().to_array(&Threads::default()).unwrap();
    assert!(error(&back.column(0), &recording.column(0)) < 1e-12);
    assert!(error(&back.column(1), &recording.column(1)) < 0.01);
}

#[test]
fn tones_that_leave_most_frequencies_empty_give_finite_sources() {
    let tones = Array2::from_shape_fn((ROWS, 3), |(row, channel)| {
        (row as f64 * 0.3 + channel as f64).sin() + f64::from((row + channel) % 2 == 0)
    });
    let (fit, found) = separate(ConvolutiveIca::new(RATE), &tones);
    assert!(found.iter().chain(&fit.dependence).all(|value| value.is_finite()));
}

#[test]
fn what_cannot_be_separated_is_refused() {
    let mut recording = Room::new(11, 2, 2, 2000).recording();
    let ica = ConvolutiveIca::new(RATE);
    let refusal = |samples: &dyn Samples| ica.fit(samples).unwrap_err();
    for channels in [1, 9] {
        assert!(matches!(refusal(&Array2::<f64>::ones((900, channels))), Error::Channels { .. }));
    }
    assert!(matches!(refusal(&Array2::<f64>::zeros((900, 2))), Error::Flat));
    assert!(matches!(refusal(&recording.slice(s![..99, ..])), Error::TooShort { rows: 99, .. }));
    assert!(matches!(ConvolutiveIca::new(f64::NAN).fit(&recording), Err(Error::Rate { .. })));
    let three = ica.clone().components(3).fit(&recording);
    assert!(matches!(three, Err(Error::Components { asked: 3, possible: 2 })));
    let cancelled = ica.fit_with_progress(&recording, &mut |progress| match progress.stage {
        Stage::Escaping => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert!(matches!(cancelled, Err(Error::Cancelled)));

    recording[(1234, 1)] = f64::NAN;
    assert!(matches!(refusal(&recording), Error::NotFinite { row: 1234, channel: 1, .. }));
    let model = ica.leave_out(vec![0..9, 1200..1300]).fit(&recording).unwrap().unmixing;
    assert!(matches!(model.sources(&recording.t()), Err(Error::Shape { .. })));
    let (components, mixing) = (model.components(), model.mixing().slice_move(s![1.., .., ..]));
    let (components, mixing, mean) = (components.to_owned(), mixing.to_owned(), model.mean());
    let uneven = ConvolutiveUnmixing::from_parts(components, mixing, mean.to_owned(), 0, RATE);
    assert!(matches!(uneven, Err(Error::FilterShape { .. })));
}
