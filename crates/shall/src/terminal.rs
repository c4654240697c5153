//! Talks with a person: questions, answers and their editor.

use std::io::{BufRead, IsTerminal};
use std::path::Path;
use std::process::Command;

use shall_disk::Temporary;

use crate::args::words;
use crate::output::deliver;

/// Whether a person both types the input and sees the output.
pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

pub fn say(text: &str) {
    let _ = deliver(text, None);
}

/// One line from the person; `None` at the end of the input.
pub fn ask(prompt: &str) -> Option<String> {
    say(prompt);
    let mut line = Vec::new();
    let count = std::io::stdin().lock().read_until(b'\n', &mut line).ok()?;
    if count == 0 || !std::io::stdin().is_terminal() {
        say("\n");
    }
    (count > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned())
}

/// The editor that the person has chosen, if any.
pub fn editor() -> Option<String> {
    ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok()).find(|name| !name.trim().is_empty())
}

/// Lets an editor change a text in the language of rules.
pub fn in_editor(editor: &str, draft: &str) -> Result<String, String> {
    let file = Temporary::file(".rules").and_then(|file| std::fs::write(file.path(), draft).map(|()| file));
    let file = file.map_err(|error| format!("no file can be made for the editor: {error}"))?;
    let words = if Path::new(editor).is_file() { vec![editor.to_owned()] } else { words(editor)? };
    let (program, arguments) = words.split_first().ok_or("the editor's name is blank")?;
    match Command::new(program).args(arguments).arg(file.path()).status() {
        Ok(status) if status.success() => {
            shall_project::read_text(file.path()).map(|(_, text)| text).map_err(|error| error.message)
        }
        Ok(status) => Err(format!("`{editor}` ended with {status}")),
        Err(error) => Err(format!("`{editor}` cannot be started: {error}")),
    }
}
