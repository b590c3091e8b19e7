//! `unmix completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::failure::Result;
use crate::{Arguments, console};

/// Print a script that completes commands and options in a shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(unmix completions bash)")]
pub struct Completions {
    /// The shell that will run the script
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "unmix", &mut script);
        console::print(&script)
    }
}
