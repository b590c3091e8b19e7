use std::fs;

use ndarray::ArrayViewMut2;
use unmix::Samples;
use unmix_io::{Destination, Problem, write_recording};

#[test]
fn nothing_is_overwritten_unasked_and_an_input_never() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, other] = ["in.csv", "link.csv", "other.csv"].map(|it| folder.path().join(it));
    fs::write(&input, "input").unwrap();
    fs::hard_link(&input, &link).unwrap();
    let problem =
        |path, overwrite| Destination::new(path, overwrite, &[&input]).unwrap_err().problem;
    assert!(matches!(problem(&link, true), Problem::WouldReplaceInput));

    let staged = Destination::new(&other, false, &[&input]).unwrap().write(b"ours").unwrap();
    fs::write(&other, "came meanwhile").unwrap();
    assert!(matches!(staged.commit().unwrap_err().problem, Problem::Exists));
    assert!(matches!(problem(&other, false), Problem::Exists));
    assert_eq!(fs::read(&other).unwrap(), b"came meanwhile");

    Destination::new(&other, true, &[&input]).unwrap().write(b"ours").unwrap().commit().unwrap();
    assert_eq!(fs::read(&other).unwrap(), b"ours");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

struct FailsLate;

impl Samples for FailsLate {
    fn size(&self) -> (usize, usize) {
        (300_000, 1)
    }

    fn read(&self, first: usize, _: ArrayViewMut2<'_, f64>) -> unmix::Result<()> {
        if first == 0 { Ok(()) } else { Err(unmix::Error::Read("unplugged".into())) }
    }
}

#[test]
fn a_failure_half_way_leaves_the_old_file_and_no_other() {
    for name in ["a.npy", "a.csv", "a.edf", "a.wav"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "old").unwrap();
        let destination = Destination::new(&path, true, &[]).unwrap();
        let failure = write_recording(&FailsLate, &["x".into()], "", Some(100.0), &destination);
        assert_eq!(failure.unwrap_err().to_string(), "unplugged");
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
