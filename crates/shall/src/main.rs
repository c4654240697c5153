//! The `shall` program: arguments, progress, output and exit status.

mod args;
mod commands;
mod output;
mod progress;

use std::process::ExitCode;

use clap::Parser;

/// Interpreters and parsers recurse to a stated depth, which needs more stack than a thread has by default.
const STACK_BYTES: usize = 64 << 20;

fn main() -> ExitCode {
    let command = args::Cli::parse().command;
    let status = match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(|| commands::run(&command)),
        Err(_) => commands::run(&command),
    };
    ExitCode::from(status as u8)
}
