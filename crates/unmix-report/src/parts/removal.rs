//! The bar that turns ticked components into something to paste.

use askama::Template;

/// How the reader of a report removes the components that they have ticked.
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
