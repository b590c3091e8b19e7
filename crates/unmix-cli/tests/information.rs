//! `unmix measure` and `unmix reproduce`, run as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use unmix::Comparison;

/// Standard output, or standard error if the command fails.
fn unmix(folder: &Path, arguments: &str) -> Result<String, String> {
    let command = &mut Command::new(env!("CARGO_BIN_EXE_unmix"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// Holds `mix.csv`: a time column, two rounded channels that share 0.280 nats, and a flat one.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let samples = Comparison::default().law(30_f64.to_radians()).unwrap().sample(20_000, 0);
    let rows = samples.rows().into_iter().zip(0..);
    let lines: String = rows
        .map(|(x, row)| format!("{},{:.2},{:.2},0\n", f64::from(row) / 100.0, x[0], x[1]))
        .collect();
    fs::write(folder.path().join("mix.csv"), format!("time,left,right,flat\n{lines}")).unwrap();
    folder
}

#[test]
fn measure_finds_the_exact_values() {
    let folder = folder();
    let measure = |options: &str| -> Value {
        let arguments = format!("measure mix.csv --exclude flat --json{options}");
        serde_json::from_str(&unmix(folder.path(), &arguments).unwrap()).unwrap()
    };
    let law = Comparison::default().law(30_f64.to_radians()).unwrap();
    let (nats, bits) = (measure(""), measure(" --bits"));
    let near = |found: &Value, expected: f64| (found.as_f64().unwrap() - expected).abs() < 0.025;
    assert_eq!(nats["channels"], json!(["left", "right"]));
    assert!(near(&nats["entropy"][1], law.marginals()[1].entropy()));
    assert!(near(&nats["mutual_information"][0][1], law.mutual_information()));
    assert!(near(&bits["mutual_information"][1][0], law.mutual_information() / 2_f64.ln()));
    assert_eq!(measure(" --from 50 --to 60")["samples"], 1000);
    assert!(
        unmix(folder.path(), "measure mix.csv --channels 0-1").unwrap().contains("left     right")
    );
}

#[test]
fn measure_names_what_it_cannot_use() {
    let folder = folder();
    let refusal = unmix(folder.path(), "measure mix.csv").unwrap_err();
    assert!(refusal.contains("\"flat\" is constant") && refusal.contains("--exclude flat"));
    let refusal = unmix(folder.path(), "measure mix.csv --exclude flat --to 0.05").unwrap_err();
    assert!(refusal.contains("mix.csv: too few samples"));
}

#[test]
fn reproduce_writes_its_page_once() {
    let folder = tempfile::tempdir().unwrap();
    assert!(unmix(folder.path(), "reproduce -o out").unwrap().contains("0.795348"));
    let page = fs::read_to_string(folder.path().join("out/index.html")).unwrap();
    assert_eq!(page.matches("<b>Figure ").count(), 10);
    assert!(unmix(folder.path(), "reproduce -o out").unwrap_err().contains("--force"));
}
