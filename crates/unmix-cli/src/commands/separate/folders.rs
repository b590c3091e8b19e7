//! The folder for each input's results.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use crate::failure::{Failure, Result};

/// Names folders after their inputs, with as much of each path as it takes to tell all apart.
pub fn for_inputs(inputs: &[PathBuf], output: Option<&Path>) -> Result<Vec<PathBuf>> {
    if let ([_], Some(output)) = (inputs, output) {
        return Ok(vec![output.to_owned()]);
    }
    let deepest = inputs.iter().map(|input| input.components().count()).max().unwrap_or(1);
    let details = [false, true]
        .into_iter()
        .flat_map(|extension| (1..=deepest).map(move |depth| (depth, extension)));
    let mut namings = details.map(|(depth, extension)| {
        inputs.iter().map(|input| name(input, depth, extension)).collect::<Vec<_>>()
    });
    // Some file systems ignore letter case.
    let all_differ = |names: &Vec<OsString>| {
        names.iter().map(|name| name.to_ascii_lowercase()).collect::<HashSet<_>>().len()
            == names.len()
    };
    let names = namings.find(all_differ).ok_or_else(|| {
        Failure::usage("two inputs have the same name, so their results would share a folder")
    })?;
    let folder = |mut name: OsString| match output {
        Some(output) => output.join(name),
        None => {
            name.push("-unmix");
            name.into()
        }
    };
    Ok(names.into_iter().map(folder).collect())
}

fn name(input: &Path, depth: usize, with_extension: bool) -> OsString {
    // Without its extension, "...csv" would name the folder above.
    let is_hidden = input.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
    let path =
        if with_extension || is_hidden { input.to_owned() } else { input.with_extension("") };
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    let parts: Vec<_> = parts.map(Component::as_os_str).collect();
    parts[parts.len().saturating_sub(depth)..].join("-".as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folders(inputs: &[&str], output: Option<&str>) -> Result<Vec<PathBuf>> {
        for_inputs(&inputs.iter().map(PathBuf::from).collect::<Vec<_>>(), output.map(Path::new))
    }

    #[test]
    fn names_are_as_short_as_tells_them_apart() {
        let cases: [(&[&str], _, &[&str]); 5] = [
            (&["data/a.edf"], None, &["a-unmix"]),
            (&["data/a.edf", "b.edf"], Some("o"), &["o/a", "o/b"]),
            (&["/x/s1/eeg.edf", "../s2/EEG.edf"], Some("o"), &["o/s1-eeg", "o/s2-EEG"]),
            (&["a.edf", "a.csv"], Some("o"), &["o/a.edf", "o/a.csv"]),
            (&["...csv", "a.csv"], Some("o"), &["o/...csv", "o/a"]),
        ];
        for (inputs, output, expected) in cases {
            assert!(folders(inputs, output).unwrap().iter().eq(expected.iter().map(Path::new)));
        }
        assert!(folders(&["a.edf", "./a.edf"], None).is_err());
    }
}
