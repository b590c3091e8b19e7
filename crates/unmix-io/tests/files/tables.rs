use ndarray::{Array2, array};
use proptest::prelude::*;
use unmix::Samples;
use unmix_io::write_recording;

use crate::{Output, bytes_of, common, derived, load, open, refusal, replaced, seeded, values};

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_way_of_saving_gives_the_same_table(
        (separator, mark) in prop::sample::select(&[
            (",", "."), (", ", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","),
            ("   ", "."), (" ", ","), ("|", "."), ("\",\"", ","),
        ]),
        end in prop::sample::select(&["\n", "\r\n", "\r", "\n\n"]),
        title in prop::sample::select(&["", "Session 12", "# exported 2020, by 3 devices"]),
        (has_bom, has_header, has_time) in any::<(bool, bool, bool)>(),
        hundredths in prop::collection::vec(-99_999..99_999, 36),
    ) {
        let expected = Array2::from_shape_fn((12, 3), |(r, c)| f64::from(hundredths[3 * r + c]) / 100.0);
        let quote = if separator.contains('"') { "\"" } else { "" };
        let line = |cells: Vec<String>| {
            format!("{quote}{}{quote}{end}", cells[usize::from(!has_time)..].join(separator))
        };
        let mut table = format!("{}{title}{end}", if has_bom { "\u{feff}" } else { "" });
        table.extend(has_header.then(|| line(["Time", "Fz", "Cz", "Pz"].map(String::from).to_vec())));
        for (row, values) in expected.rows().into_iter().enumerate() {
            let numbers = [row as f64 / 50.0].into_iter().chain(values.iter().copied());
            table += &line(numbers.map(|it| format!("{it:.2}").replace('.', mark)).collect());
        }

        let recording = open("a.txt", table.clone());
        let signals = common(&recording);
        prop_assert_eq!(load(&signals), expected.clone(), "{}", table);
        prop_assert_eq!(signals.rate(), has_time.then_some(50.0));
        if has_header || !title.starts_with('#') {
            prop_assert_eq!(signals.names(), if has_header { ["Fz", "Cz", "Pz"] } else { ["0", "1", "2"] });
        }
        prop_assert_eq!(text(replaced(&signals, &expected, "b.txt")), table);
        let thirds = expected / 3.0;
        prop_assert_eq!(values(&open("b.txt", replaced(&signals, &thirds, "b.txt"))), thirds);
    }
}

#[test]
fn headers_as_programs_write_them() {
    let cases = [
        ("# a b\n1.5 2\n-3 4\n", ["a", "b"]),
        ("\"a\" \"b c\"\n\"x\" 1.5 2\n\"y\" -3 4\n", ["a", "b c"]),
        ("0,1\n1.5,2\n-3,4\n", ["0", "1"]),
        (",0,1\n2020-01-01,1.5,2\n2020-01-02,-3,4\n", ["0", "1"]),
        ("time,1,2\n0,1.5,2\n1,-3,4\n", ["1", "2"]),
        ("Rate,250,\ntime,a,b\ns,uV,uV\n0,1.5,2\n,,\n1,-3,4\nThe end\n", ["a", "b"]),
        ("sep=;\na;b;\n1,5;2;\n−3;4;\n", ["a", "b"]),
        ("when,a,b,marker\n2020-01-01 10:00,1.5,2,\n2020-01-01 10:01,-3,4,7\n", ["a", "b"]),
        ("a,b\n1.5,2\na,b\n-0.3D+01,4\n", ["a", "b"]),
    ];
    for (table, names) in cases {
        let recording = open("a.csv", table);
        assert_eq!(common(&recording).names(), names, "{table}");
        assert_eq!(values(&recording), array![[1.5, 2.0], [-3.0, 4.0]], "{table}");
    }
}

#[test]
fn a_first_sample_that_counts_up_is_no_header() {
    for table in ["a,b,c\n0,1,2\n0.5,3,4\n", "# a b c\n0 1 2\n0.5 3 4\n"] {
        let recording = open("a.csv", table);
        assert_eq!(common(&recording).names(), ["a", "b", "c"]);
        assert_eq!(values(&recording), array![[0.0, 1.0, 2.0], [0.5, 3.0, 4.0]]);
    }
}

#[test]
fn unicode_gives_the_same_names_and_a_code_page_is_refused() {
    let table = "Title\nGröße (µV)\tStärke\n1\t2\n";
    let marked = format!("\u{feff}{table}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, marked.clone().into()] {
        let recording = open("a.txt", bytes);
        assert_eq!(common(&recording).names(), ["Größe (µV)", "Stärke"]);
        assert_eq!(text(replaced(&common(&recording), &values(&recording), "b.txt")), marked);
    }
    let latin1: Vec<u8> = table.chars().map(|letter| letter as u8).collect();
    assert!(refusal("a.txt", latin1).contains("line 2: the text is not UTF-8"));
}

#[test]
fn a_table_of_many_pieces_keeps_its_order_and_its_line_numbers() {
    let samples = Array2::from_shape_fn((150_000, 2), |(row, c)| (row * 7919 % 100_003 + c) as f64);
    let (output, names) = (Output::new("a.csv"), ["a", "b"].map(String::from));
    let staged = write_recording(&samples, &names, "", None, &output.destination).unwrap();
    let table = text(bytes_of(staged.commit().unwrap()));
    assert_eq!(values(&open("a.csv", table.replace('\n', "\r\n \r\n"))), samples);
    assert!(refusal("a.csv", table + "1,x\n").contains("line 150002, column \"b\""));
}

#[test]
fn the_decimal_mark_comes_from_anywhere_in_the_table_or_is_asked_for() {
    let last = |table: String| values(&open("a.csv", table)).last().copied();
    assert_eq!(last("0;0\n".repeat(500) + "1;2,5\n"), Some(2.5));
    assert_eq!(last("7;0,25\n3;1.234\n".into()), Some(1234.0));
    assert_eq!(last("7\t0.25\n3\t1,234\n".into()), Some(1234.0));
    assert_eq!(last("7;0,25\n3;1 234,5\n".into()), Some(1234.5));
    assert!(refusal("a.csv", "7\t987\n3\t1,234\n").contains("line 2: \"1,234\" may hold decimals"));
}

#[test]
fn faults_name_their_line_and_column() {
    let cases = [
        (
            "Fz,Cz\r\n1,2\r\n\r\nn/a,4\r\n5,6\r\n",
            "a.csv, line 4, column \"Fz\": \"n/a\" is not a number",
        ),
        ("Fz,Cz\n1,?\n3,4\n5,6\n", "line 2, column \"Cz\": \"?\""),
        ("Fz,Cz\n1,2\n#N/A,4\n5,6\n", "line 3, column \"Fz\""),
        ("Fz,Cz\n1,2\n3,NaN\n5,6\n", "line 3, column \"Cz\""),
        ("1,2,3\n4,5,6\n1,2,3\n7,8", "line 4: this row has 2 cells, where others have 3"),
        ("5,2\n3,4,5\n6,7\n8,9\n", "line 2: this row has 3 cells"),
        ("5,2\nlost,lost\n6,7\n8,9\n", "line 2: this row has no numbers"),
        ("time,a\n0,2\n1,4\nTotal,6\n", "line 4, column \"time\""),
        ("a,b,c\n1,(2),(3)\n4,5,6\n7,8,9\n", "line 2, column \"b\": \"(2)\""),
        ("\0\u{3}\n1\n2\n", "no table of numbers"),
        ("Dear reader\n", "no table of numbers"),
        ("", "the file is empty"),
    ];
    for (table, message) in cases {
        let refusal = refusal("a.csv", table);
        assert!(refusal.contains(message), "{refusal}");
    }
    let flawed = open("a.csv", "Fz,Cz\n1,2\nn/a,4\n");
    assert_eq!(load(&flawed.select(&flawed.signals(&[0])).unwrap()), array![[2.0], [4.0]]);
}

#[test]
fn a_time_column_gives_the_rate_and_the_gaps() {
    let table = |name: &str, time: &dyn Fn(f64) -> f64| {
        let rows = (0..600).map(|row| format!("{:.3},{}\n", time(row.into()), row * 7 % 5));
        open("a.csv", format!("{name},x\n{}", rows.collect::<String>()))
    };
    assert_eq!(common(&table("t", &|row| row / 256.0)).rate(), Some(256.0));
    assert_eq!(common(&table("Time [ms]", &|row| row * 4.0)).rate(), Some(250.0));
    assert_eq!(common(&table("", &|row| row)).rate(), None);
    let paused = table("time", &|row| row / 100.0 + if row < 200.0 { 0.0 } else { 10.0 });
    assert_eq!(common(&paused).breaks(), [200]);
    assert_eq!(
        (common(&paused).names(), common(&paused).row_at(13.0).unwrap()),
        (vec!["x".into()], 300)
    );
}

#[test]
fn the_printed_precision_is_the_step() {
    let step = |print: fn(f64) -> String| {
        let rows = (0..100).map(|row| print(50.0 * f64::from(row).sin()) + "\n");
        common(&open("a.txt", rows.collect::<String>())).step(0)
    };
    assert_eq!(step(|it| format!("{it:.2}")), Some(0.01));
    assert_eq!(step(|it| format!("{it:.4e}")), Some(0.001));
    assert_eq!(step(|it| format!("{it:.18e}")), None);
}

#[test]
fn only_changed_cells_are_spelled_anew() {
    let recording = open(
        "a.csv",
        "My title\r\ntime;a;b;note\r\n0,00;1,50;2,50;x\r\n0,10;3,50;4,50;\"y;z\"\r\n",
    );
    let output = replaced(&recording.select(&[2]).unwrap(), &array![[2.5], [0.125]], "b.csv");
    assert_eq!(
        text(output),
        "My title\r\ntime;a;b;note\r\n0,00;1,50;2,50;x\r\n0,10;3,50;0,125;\"y;z\"\r\n"
    );
    let sources = derived(&common(&recording), &array![[0.5], [-1.0]], "s.csv");
    assert_eq!(text(sources), "time;IC0\n0,0;0,5\n0,1;-1,0\n");
}

#[test]
fn names_stay_text_in_a_spreadsheet_and_read_back() {
    let names = ["=1+1", "-A2", "007", "a;=b", "x\"y"].map(String::from);
    let (output, samples) = (Output::new("a.csv"), Array2::from_elem((2, 5), 0.5));
    let staged = write_recording(&samples, &names, "", None, &output.destination).unwrap();
    let table = text(bytes_of(staged.commit().unwrap()));
    assert!(table.starts_with("'=1+1,'-A2,'007,\"a;=b\",\"x\"\"y\"\n"), "{table}");
    assert_eq!(common(&open("a.csv", table)).names(), names);

    let unsafe_input = open("a.csv", "=A1,b\n1,2\n");
    assert_eq!(
        text(replaced(&common(&unsafe_input), &array![[1.0, 2.0]], "a.csv")),
        "'=A1,b\n1,2\n"
    );
}
