//! The commands, run as a user runs them.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use ndarray::{Array2, Axis};
use serde_json::{Value, json};
use tempfile::TempDir;
use unmix_io::{Model, Recording};

/// A folder to work in, holding `mix.csv`: a time column, and two mixtures of a sine and a saw.
struct Folder(TempDir);

fn sine_and_saw(row: usize) -> [f64; 2] {
    [(row as f64 * 0.37).sin(), (row as f64 * 0.0913).fract()]
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let line = |row| {
            let [a, b] = sine_and_saw(row);
            format!("{},{},{}\n", row as f64 / 100.0, a + b + 7.0, 0.5 * a - 2.0 * b)
        };
        let rows: String = (0..2000).map(line).collect();
        fs::write(folder.path("mix.csv"), format!("time,left,right\n{rows}")).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_unmix"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error, of a command that must end with `status`.
    fn run(&self, status: i32, arguments: &str) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}: {err}");
        (out, err)
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(0, &format!("{arguments} --json")).0).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn samples(&self, name: &str) -> Array2<f64> {
        let recording = Recording::open(self.path(name)).unwrap();
        recording.select(&recording.at_common_rate()).unwrap().load().unwrap()
    }
}

#[test]
fn the_demo_finds_every_source_and_leaves_files_only_when_asked() {
    let folder = Folder::new();
    for source in folder.json("demo")["sources"].as_array().unwrap() {
        assert!(source["component_correlation"].as_f64().unwrap() > 0.99, "{source}");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);

    folder.run(0, "demo -o demo");
    folder.run(0, "clean demo/model.json demo/recording.edf --remove= -o same.edf");
    assert_eq!(folder.bytes("same.edf"), folder.bytes("demo/recording.edf"));
    let summary = folder.json("separate demo/recording.edf --exclude oz,0-1 --from 10 --to 30");
    assert_eq!(summary["left_out"], json!({ "excluded": ["Fp1", "Fp2", "Oz"] }));
    assert_eq!([&summary["high_pass"], &summary["fitted_samples"]], [&json!(1.0), &json!(5000)]);
    assert_eq!(folder.samples("recording-unmix/sources.edf").dim(), (30_000, 5));
}

#[test]
fn apply_repeats_the_sources_and_clean_removes_one() {
    let folder = Folder::new();
    folder.run(0, "separate mix.csv -o out");
    folder.run(0, "apply out/model.json mix.csv -o again.csv");
    assert_eq!(folder.bytes("again.csv"), folder.bytes("out/sources.csv"));

    // The sine explains most of the variance, so the saw is left.
    folder.run(0, "clean out/model.json mix.csv --remove 0 -o clean.npy");
    let (before, after) = (folder.samples("mix.csv"), folder.samples("clean.npy"));
    assert!((&after - &before).sum_axis(Axis(0)).iter().all(|shift| shift.abs() < 1e-8));
    assert!((0..2000).all(|row| (after[(row, 0)] - 7.0 - sine_and_saw(row)[1]).abs() < 0.03));
}

#[test]
fn exported_matrices_are_exact() {
    let folder = Folder::new();
    folder.run(0, "separate mix.csv -o out");
    folder.run(0, "export out/model.json -o out");
    let unmixing =
        Model::open(folder.path("out/model.json")).unwrap().unmixing.as_linear().unwrap().clone();
    assert_eq!(folder.samples("out/components.csv"), unmixing.components());
    assert_eq!(folder.samples("out/mixing.csv"), unmixing.mixing());
    let weights = folder.samples("out/eeglab_icaweights.txt");
    assert_eq!(weights.dot(&folder.samples("out/eeglab_icasphere.txt")), unmixing.components());
    assert_eq!(folder.bytes("out/eeglab_icachansind.txt"), b"1.0\t2.0\n");
}

#[test]
fn refusals_give_their_cause_and_status_and_change_nothing() {
    let folder = Folder::new();
    folder.run(0, "separate mix.csv -o out");
    folder.run(0, "separate mix.csv -o out --force");
    fs::write(folder.path("bare.csv"), "left,right\n5,2\n1,n/a\n").unwrap();
    let cases = [
        (1, "separate mix.csv -o out", "--force"),
        (1, "clean out/model.json mix.csv --remove 0 -o ./mix.csv --force", "replace an input"),
        (1, "clean out/model.json mix.csv --remove 1-99999999999 -o a.csv", "no component 2"),
        (1, "apply out/model.json mix.csv -o a.flac", "must end in"),
        (1, "apply mix.csv mix.csv -o a.csv", "not a usable Unmix model"),
        (1, "separate mix.csv --components 3", "1 to 2"),
        (1, "separate mix.csv --channels middle", "no channel \"middle\""),
        (1, "separate mix.csv --from 99", "no samples lie between"),
        (1, "separate bare.csv", "--exclude right"),
        (1, "separate bare.csv --exclude right --high-pass 1", "--rate"),
        (2, "separate mix.csv --from 3 --to 2", "later than"),
        (2, "separate mix.csv --rate 0", "above 0"),
        (2, "clean out/model.json mix.csv -o a.csv", "--remove"),
    ];
    for (status, arguments, message) in cases {
        let (out, err) = folder.run(status, arguments);
        assert!(out.is_empty() && err.contains(message), "{arguments}: {err}");
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn one_bad_input_does_not_stop_the_rest() {
    let folder = Folder::new();
    let (out, err) = folder.run(1, "separate missing.edf mix.csv -o all --json");
    let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines[0]["error"].is_string() && lines[1]["converged"] == true);
    assert!(err.contains("1 of 2 inputs failed") && folder.path("all/mix/model.json").exists());
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run(0, "completions bash").0.contains("--high-pass"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_while_writing_leaves_no_file() {
    let folder = Folder::new();
    folder.run(0, "separate mix.csv -o out");
    let header =
        b"\x93NUMPY\x01\0\x3c\0{'descr':'|u1','fortran_order':False,'shape':(90000000,2)} \n";
    fs::write(folder.path("long.npy"), header).unwrap();
    let long = fs::File::options().append(true).open(folder.path("long.npy")).unwrap();
    long.set_len(200_000_000).unwrap();

    let mut child = folder.command("apply out/model.json long.npy -o new/a.csv").spawn().unwrap();
    let files = || fs::read_dir(folder.path("new")).map_or(0, Iterator::count);
    while files() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files()), (Some(130), 0));
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_no_file() {
    let folder = Folder::new();
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" separate mix.csv -o out";
    let mut limited = Command::new("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_unmix")]).current_dir(folder.path(""));
    let output = limited.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("sources.csv"));
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 0);
}

#[test]
fn verdicts_and_the_method_are_printed_and_saved() {
    let folder = Folder::new();
    for (name, method) in [("ica", unmix::Method::Density), ("temporal", unmix::Method::Temporal)] {
        let summary = folder.json(&format!("separate mix.csv --method {name} -o {name}"));
        let model = Model::open(folder.path(name).join("model.json")).unwrap();
        assert_eq!((&summary["method"], model.method), (&json!(name), method));
        for (number, saved) in model.trust.unwrap().components.iter().enumerate() {
            assert_eq!(saved.verdict, "reliable");
            assert_eq!(summary["components"][number]["reason"], saved.reason);
        }
    }
}

#[test]
fn audio_is_separated_by_the_temporal_method() {
    let folder = Folder::new();
    folder.run(0, "separate mix.csv -o table");
    folder.run(0, "apply table/model.json mix.csv -o sounds.wav");
    assert_eq!(folder.json("separate sounds.wav -o audio")["method"], "temporal");
}

#[test]
fn rooms_and_distorting_sensors_take_the_whole_path() {
    let folder = Folder::new();
    for (method, shown) in [("post-nonlinear", "Learned curves"), ("convolutive", "Spectrogram")] {
        let summary = folder.json(&format!("separate mix.csv --method {method} -o {method}"));
        assert_eq!(summary["method"], method);
        assert!(summary["components"][1]["dependence"].is_f64());
        let page = String::from_utf8(folder.bytes(&format!("{method}/report.html"))).unwrap();
        assert!(page.contains(shown) && page.contains("dependence that remains"));
        assert!(!page.contains("class=\"verdict") && summary["components"][1]["verdict"].is_null());

        let both = format!("{method}/model.json mix.csv --force");
        folder.run(0, &format!("apply {both} -o again.csv"));
        assert_eq!(folder.bytes("again.csv"), folder.bytes(&format!("{method}/sources.csv")));
        folder.run(0, &format!("clean {both} --remove 0,1 -o still.csv"));
        assert!(folder.samples("still.csv").std_axis(Axis(0), 0.0).sum() < 1e-3);
        folder.run(0, &format!("clean {both} --remove= -o same.csv"));
        assert_eq!(folder.bytes("same.csv"), folder.bytes("mix.csv"));
        assert!(folder.run(1, &format!("export {method}/model.json -o x")).1.contains(method));
        folder.run(2, &format!("separate mix.csv --method {method} --high-pass 1"));
    }
    let (said, _) = folder.run(0, "separate mix.csv --method post-nonlinear --components 1");
    assert!(said.contains("Fitted 1 component") && said.contains("Kept no curves"), "{said}");
}
