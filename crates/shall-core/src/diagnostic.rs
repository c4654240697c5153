//! Places in users' files, and messages about them.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

/// A line of an input file. In a spreadsheet the line is the row.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// The path as reports show it.
    pub file: Arc<str>,
    /// Counted from 1; 0 stands for the file as a whole.
    pub line: u32,
}

impl Location {
    /// The file as a whole.
    pub fn file(file: impl Into<Arc<str>>) -> Self {
        Self { file: file.into(), line: 0 }
    }

    /// Another line of the same file.
    pub fn at(&self, line: usize) -> Self {
        Self { file: self.file.clone(), line: u32::try_from(line).unwrap_or(u32::MAX) }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        match self.line {
            0 => Ok(()),
            line => f.write_str(":").and_then(|()| f.write_str(itoa::Buffer::new().format(line))),
        }
    }
}

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// An input, or a part of one, could not be read. The command ends with status 2.
    Error,
    /// Something that probably needs a change.
    Warning,
    /// Something worth knowing.
    Note,
}

/// A message about an input.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// Where the cause lies.
    pub location: Location,
    /// A stable name for this kind of message.
    pub code: &'static str,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// The requirements involved.
    pub requirements: Vec<String>,
}

impl Diagnostic {
    fn new(severity: Severity, code: &'static str, location: &Location, message: String) -> Self {
        Self { severity, location: location.clone(), code, message, help: None, requirements: Vec::new() }
    }

    /// A diagnostic of [`Severity::Error`].
    pub fn error(code: &'static str, location: &Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, location, message.into())
    }

    /// A diagnostic of [`Severity::Warning`].
    pub fn warning(code: &'static str, location: &Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, location, message.into())
    }

    /// A diagnostic of [`Severity::Note`].
    pub fn note(code: &'static str, location: &Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, location, message.into())
    }

    /// Adds what to do.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Adds a requirement that is involved.
    pub fn about(mut self, requirement: &str) -> Self {
        self.requirements.push(requirement.to_owned());
        self
    }
}

/// The name that a misspelt `word` most likely stands for, for a "did you mean".
pub fn closest<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.len() / 3).max(1);
    names
        .into_iter()
        .filter(|name| name.len().abs_diff(word.len()) <= allowed)
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}
