//! The bar that turns ticked components into something to paste.

use askama::Template;

/// How the reader of a report removes the components that they have ticked.
///
/// ```
/// let (before, after) = ("unmix clean model.json a.edf --remove".into(), "-o b.edf".into());
/// let bar = unmix_report::Removal::Command { before, after }.to_string();
/// assert!(bar.contains("unmix clean model.json"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Template)]
#[template(path = "report/removal.html")]
pub enum Removal {
    /// With a shell command, in which the list of components stands between two texts.
    Command {
        /// Quoted for the shell, and ending in `--remove`.
        before: String,
        /// Quoted for the shell.
        after: String,
    },
    /// With `ica.clean(x, remove=[...])`.
    Python,
}
