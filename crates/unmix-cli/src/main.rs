//! The `unmix` command.

fn main() -> std::process::ExitCode {
    unmix_cli::run(std::env::args_os()).into()
}
