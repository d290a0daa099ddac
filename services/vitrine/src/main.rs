use std::process::ExitCode;

use clap::Parser;
use vitrine::commands::Cli;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // This keeps huge pages, but lets the freed parts of one go back to the system.
    mimalloc::option_set(mimalloc::sys::mi_option_allow_thp, 1);
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("vitrine: {error:#}");
            ExitCode::FAILURE
        }
    }
}
