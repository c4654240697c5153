//! Delivers a report to standard output or a file.

use std::io::{self, Write};
use std::path::Path;

/// Prints to standard error. Where even that fails, there is nobody left to tell.
pub fn log(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes a report, with colour only on a terminal that wants it. A reader that has gone away is no error.
pub fn deliver(text: &str, file: Option<&Path>) -> Result<(), String> {
    let result = match file {
        Some(path) => shall_project::write_atomically(path, anstream::adapter::strip_str(text).to_string().as_bytes()),
        None => {
            let mut stdout = anstream::stdout().lock();
            stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())
        }
    };
    let place = file.map_or("standard output".to_owned(), |path| path.display().to_string());
    result.or_else(|error| {
        if error.kind() == io::ErrorKind::BrokenPipe {
            Ok(())
        } else {
            Err(format!("{place} cannot be written: {error}"))
        }
    })
}
