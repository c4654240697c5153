//! Reports for a terminal.

mod check;
mod excerpt;
mod explain;
mod formalize;
mod gate;
mod inspect;
mod lint;
mod model;
pub mod review;

use anstyle::{AnsiColor, Style};
pub(crate) use shall_project::counted;
use shall_verify::Verdict;

pub use self::check::check;
pub(crate) use self::check::{next_step, open_obligations};
pub use self::excerpt::diagnostics;
pub use self::explain::explain;
pub use self::formalize::{formalize, terms};
pub use self::gate::changes;
pub use self::inspect::{init, inspect};
pub use self::lint::lint;
pub use self::model::machines;

/// The width that text is wrapped to.
const WIDTH: usize = 110;
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

/// Whether a terminal would obey a character instead of showing it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Users' text on one line, with nothing in it that a terminal would obey.
pub fn clean(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c.is_whitespace() {
                ' '
            } else if is_control(c) {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

pub(crate) fn paint(style: Style, text: impl std::fmt::Display) -> String {
    format!("{style}{text}{style:#}")
}

fn style_of(verdict: Verdict) -> Style {
    let colour = match verdict {
        Verdict::Covered => AnsiColor::Green,
        Verdict::Partial => AnsiColor::Yellow,
        Verdict::Uncovered => AnsiColor::Red,
        Verdict::Contradicted => AnsiColor::Magenta,
        Verdict::Undecided | Verdict::Likely => AnsiColor::Cyan,
        Verdict::Informative => return DIM,
    };
    colour.on_default().bold()
}

/// A text cut to a number of characters.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let text = clean(text);
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}

/// The lines of a text that fit a width.
pub(crate) fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in clean(text).split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < width => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// A wrapped paragraph that ends in a line break. Its first line follows `lead`, which is `indent` columns wide.
pub(crate) fn hanging(lead: &str, indent: usize, text: &str) -> String {
    format!("{lead}{}\n", wrap(text, WIDTH.saturating_sub(indent).max(40)).join(&format!("\n{}", " ".repeat(indent))))
}

pub(crate) fn indented(indent: usize, text: &str) -> String {
    hanging(&" ".repeat(indent), indent, text)
}
