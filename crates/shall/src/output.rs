//! Delivers a report to standard output or a file.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use shall_disk::{Content, Writing, shown};
use shall_write::text::{clean, is_control};

static IS_ABANDONED: AtomicBool = AtomicBool::new(false);

/// Whether whoever read standard output has gone away.
pub fn is_abandoned() -> bool {
    IS_ABANDONED.load(Ordering::Relaxed)
}

/// A text in which a terminal finds nothing to obey but line breaks, tabs and, if it `has_colours`, those.
///
/// Reports clean users' text themselves. This is the net under them.
fn tamed(text: &str, has_colours: bool) -> Cow<'_, str> {
    let is_colour = |rest: &str| {
        let parameters = rest.strip_prefix("\x1b[").filter(|_| has_colours);
        parameters
            .is_some_and(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
    };
    let is_wild = |&(at, c): &(usize, char)| {
        is_control(c) && !matches!(c, '\n' | '\t') && !text[at..].starts_with("\r\n") && !is_colour(&text[at..])
    };
    match text.char_indices().any(|one| is_wild(&one)) {
        true => text.char_indices().map(|one| if is_wild(&one) { '\u{fffd}' } else { one.1 }).collect(),
        false => text.into(),
    }
}

/// Prints to standard error. Where even that fails, there is nobody left to tell.
pub fn log(text: &str) {
    let _ = anstream::stderr().write_all(tamed(text, true).as_bytes());
}

/// Names an error on standard error.
pub fn log_error(why: &str) {
    log(&format!("error: {}\n", clean(why)));
}

/// Writes a report, with colour only on a terminal that wants it.
pub fn deliver(text: &str, file: Option<&Path>) -> Result<(), String> {
    let text = tamed(text, true);
    match file {
        Some(_) => deliver_bytes(anstream::adapter::strip_str(&text).to_string().as_bytes(), file, Content::Text),
        None => print(anstream::stdout().lock(), &|stdout| stdout.write_all(text.as_bytes())),
    }
}

/// Writes a document as it is, except to a terminal.
pub fn deliver_bytes(bytes: &[u8], file: Option<&Path>, content: Content) -> Result<(), String> {
    let text = (file.is_none() && io::stdout().is_terminal()).then(|| String::from_utf8_lossy(bytes));
    let text = text.as_deref().map(|text| tamed(text, false));
    deliver_with(file, content, &|writer| writer.write_all(text.as_deref().map_or(bytes, str::as_bytes)))
}

/// Lets a document write itself. A file is written whole or not at all, in a folder that is made if need be.
pub fn deliver_with(file: Option<&Path>, content: Content, write: Writing) -> Result<(), String> {
    match file {
        Some(path) => explained(shall_disk::write_with(path, content, write), &shown(path)),
        None => print(io::stdout().lock(), write),
    }
}

fn print(mut stdout: impl Write, write: Writing) -> Result<(), String> {
    printed(write(&mut stdout).and_then(|()| stdout.flush()))
}

/// What a write to standard output has come to.
pub fn printed(result: io::Result<()>) -> Result<(), String> {
    explained(result, "standard output")
}

/// A reader that has gone away is no error.
fn explained(result: io::Result<()>, place: &str) -> Result<(), String> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("{place} cannot be written: {error}")),
        Err(_) => {
            IS_ABANDONED.store(true, Ordering::Relaxed);
            Ok(())
        }
        Ok(()) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::tamed;

    #[test]
    fn only_colours_and_line_breaks_get_through() {
        let text = "\x1b[1;31ma\x1b[0m\r\n\tb\x1b[2J\x1b]0;t\x07\r\u{9b}1m\u{202e}";
        assert_eq!(
            tamed(text, true),
            "\x1b[1;31ma\x1b[0m\r\n\tb\u{fffd}[2J\u{fffd}]0;t\u{fffd}\u{fffd}\u{fffd}1m\u{fffd}"
        );
        assert_eq!(tamed("\x1b[8mhidden", false), "\u{fffd}[8mhidden");
    }
}
