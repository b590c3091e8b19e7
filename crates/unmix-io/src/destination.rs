//! Output that appears whole or not at all.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Problem, Result};

/// A path that may be written to.
///
/// Make it before the work starts, so that a refusal comes at once.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// let destination = unmix_io::Destination::new(&path, false, &[])?;
/// assert_eq!(destination.write(b"whole")?.commit()?, destination.path());
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Destination {
    path: PathBuf,
    overwrite: bool,
}

impl Destination {
    /// Refuses a path that is one of `inputs` under any name, and one that exists unless
    /// `overwrite` is set.
    ///
    /// ```
    /// use unmix_io::Destination;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("rest.csv");
    /// std::fs::write(&path, "1,2")?;
    /// assert!(Destination::new(&path, false, &[]).is_err());
    /// assert!(Destination::new(&path, true, &[]).is_ok());
    /// assert!(Destination::new(&path, true, &[&path]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn new(path: impl Into<PathBuf>, overwrite: bool, inputs: &[&Path]) -> Result<Self> {
        let path = path.into();
        let exists = match path.symlink_metadata() {
            Ok(_) => true,
            Err(error) if error.kind() == ErrorKind::NotFound => false,
            Err(error) => return Err(Problem::Io(error).in_file(&path)),
        };
        let is_output = |input: &&Path| same_file::is_same_file(input, &path).unwrap_or(false);
        let problem = if path.exists() && !path.is_file() {
            Problem::Unsupported("this is not an ordinary file, so it cannot be replaced".into())
        } else if exists && inputs.iter().filter(|input| input.is_file()).any(is_output) {
            Problem::WouldReplaceInput
        } else if exists && !overwrite {
            Problem::Exists
        } else {
            return Ok(Self { path, overwrite });
        };
        Err(problem.in_file(&path))
    }

    /// Where the file will be.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `contents`, ready to be committed.
    pub fn write(&self, contents: &[u8]) -> Result<Staged> {
        self.stage(|file| {
            file.write_all(contents)?;
            Ok(Vec::new())
        })
    }

    /// Has `fill` write a temporary file beside the path, and return its notes for the user.
    pub(crate) fn stage(
        &self,
        fill: impl FnOnce(&mut File) -> Result<Vec<String>, Problem>,
    ) -> Result<Staged> {
        let staged = || {
            let mut file = self.temporary_file()?;
            let notes = fill(file.as_file_mut())?;
            // Some file systems report a full disk only now.
            file.as_file().sync_all()?;
            Ok(Staged { file, destination: self.clone(), notes })
        };
        staged().map_err(|problem: Problem| problem.in_file(&self.path))
    }

    fn temporary_file(&self) -> std::io::Result<NamedTempFile> {
        let path = std::path::absolute(&self.path)?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        // Opened here to get the permissions of any new file, not those of a private one.
        let open = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new().prefix(".unmix-").make_in(folder, open)?;
        if let Ok(replaced) = path.metadata() {
            file.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(file)
    }
}

/// A finished file that does not have its name yet. Dropping it deletes it.
///
/// Stage all of a job's files before committing any, so that a failure leaves none.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// let staged = unmix_io::Destination::new(&path, false, &[])?.write(b"whole")?;
/// assert!(staged.notes().is_empty() && !path.exists());
/// staged.commit()?;
/// assert!(path.exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "the file is deleted unless it is committed"]
pub struct Staged {
    file: NamedTempFile,
    destination: Destination,
    notes: Vec<String>,
}

impl Staged {
    /// What the user should know about how the file was written.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Gives the file its name in one step, and returns that name.
    pub fn commit(self) -> Result<PathBuf> {
        let Destination { path, overwrite } = self.destination;
        let named =
            if overwrite { self.file.persist(&path) } else { self.file.persist_noclobber(&path) };
        match named.map_err(|failure| failure.error) {
            Ok(_) => Ok(path),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(Problem::Exists.in_file(&path))
            }
            Err(error) => Err(Problem::Io(error).in_file(&path)),
        }
    }
}
