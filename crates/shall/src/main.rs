//! The `shall` program: arguments, progress, output and exit status.

mod args;
mod commands;
mod interrupt;
mod output;
mod progress;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Status;

/// Reading and judging make many small, short-lived values, which the system's allocators are slow at.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Interpreters and parsers recurse to a stated depth, which needs more stack than a thread has by default.
const STACK_BYTES: usize = 64 << 20;

/// The command. A usage error quotes the arguments, which may be the names of anybody's files, so it is told with their
/// control codes taken out.
fn command() -> Result<args::Command, clap::Error> {
    let cleaned = || std::env::args_os().map(|argument| shall_write::text::clean(&argument.to_string_lossy()));
    let parsed = args::Cli::try_parse().map(|cli| cli.command);
    parsed.map_err(|error| args::Cli::try_parse_from(cleaned()).err().unwrap_or(error))
}

/// Prints a usage error, the help or the version.
fn tell(usage: &clap::Error) -> Status {
    let printed = output::printed(usage.print()).map_err(|why| output::log_error(&why));
    if printed.is_err() || usage.use_stderr() { Status::BadInput } else { Status::Ran }
}

fn main() -> ExitCode {
    let command = match command() {
        Ok(command) => command,
        Err(usage) => return ExitCode::from(tell(&usage) as u8),
    };
    interrupt::listen();
    let status = match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(|| commands::run(&command)),
        Err(_) => commands::run(&command),
    };
    ExitCode::from(status as u8)
}
