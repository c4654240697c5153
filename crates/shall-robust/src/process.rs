//! Runs other programs, with a limit on their time.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// How a program ended.
pub struct Ended {
    pub is_success: bool,
    /// Whether it was stopped at the limit.
    pub is_late: bool,
    pub stdout: String,
    pub stderr: String,
}

/// The limit for compilers and LLVM's tools, which only a broken one reaches.
pub const TOOL_LIMIT: Duration = Duration::from_secs(900);

/// Runs a program to its end or to `limit`, and reads at most `most` bytes of each of its outputs.
pub fn run(command: &mut Command, limit: Duration, most: u64) -> io::Result<Ended> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    // An interrupt waits until the program is stopped, which could otherwise go on making files.
    let busy = shall_disk::Busy::begin();
    let mut child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let start = Instant::now();
    let status = loop {
        match child.try_wait()? {
            Some(status) => break Some(status),
            None if start.elapsed() > limit || busy.is_interrupted() => {
                child.kill()?;
                child.wait()?;
                break None;
            }
            None => {
                std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_millis(1), Duration::from_millis(30)))
            }
        }
    };
    drop(busy);
    let read = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.take(most).read_to_end(&mut bytes)?;
        io::Result::Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    let is_success = status.is_some_and(|status| status.success());
    Ok(Ended { is_success, is_late: status.is_none(), stdout: read(stdout)?, stderr: read(stderr)? })
}

/// Runs a compiler or another tool. The result is what it printed, or else its errors.
pub fn tool(command: &mut Command) -> Result<String, String> {
    match run(command, TOOL_LIMIT, u64::MAX) {
        Ok(ended) if ended.is_success => Ok(ended.stdout),
        Ok(ended) => Err(ended.stderr),
        Err(error) => Err(format!("error: {} cannot be run: {error}", command.get_program().display())),
    }
}

/// The first line of a tool's errors that says what is wrong.
pub fn first_error(errors: &str) -> &str {
    let telling = errors.lines().find(|line| line.contains("error:") || line.contains("undefined"));
    telling.or(errors.lines().next()).unwrap_or("it ended without a message")
}
