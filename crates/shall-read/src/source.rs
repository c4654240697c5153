//! A file's bytes, their decoding as text, and what reading them gives.

use shall_core::{Diagnostic, Location};

use crate::encoding;

/// The largest file that is read, and the most that an archive may expand to.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Settings that settle what a file leaves open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The encoding of files that are not Unicode, by its usual label.
    pub encoding: Option<String>,
    /// The delimiter of CSV files.
    pub delimiter: Option<char>,
    /// The decimal mark in tables.
    pub decimal: Option<char>,
    /// The heading of the id column in requirement tables.
    pub id_column: Option<String>,
    /// The heading of the text column in requirement tables.
    pub text_column: Option<String>,
}

/// One input file.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its path as reports show it.
    pub location: Location,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// Gives readers the files that other files include.
pub trait Files: Sync {
    /// The file at `path`, which is relative to the file `from`; or why it cannot be had.
    fn load(&self, from: &Location, path: &str) -> Result<Source, String>;

    /// The files with an ending in the project that `from` belongs to: below the nearest folder that holds a file with
    /// the ending `marker`, or else below its own folder.
    fn around(&self, _from: &Location, _marker: &str, _ending: &str) -> Vec<Source> {
        Vec::new()
    }
}

/// What a reader could read, and what it has to say about the rest.
#[derive(Clone, Debug)]
pub struct Found<T> {
    /// What was read.
    pub items: Vec<T>,
    /// Messages about the input.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Default for Found<T> {
    fn default() -> Self {
        Self { items: Vec::new(), diagnostics: Vec::new() }
    }
}

impl<T> From<Diagnostic> for Found<T> {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { items: Vec::new(), diagnostics: vec![diagnostic] }
    }
}

impl<T> Found<T> {
    /// Adds what another reader found.
    pub fn extend(&mut self, other: Self) {
        self.items.extend(other.items);
        self.diagnostics.extend(other.diagnostics);
    }

    /// Warns about a sound file with nothing in it.
    pub(crate) fn or_warn_empty(mut self, source: &Source, what: &str) -> Self {
        let explains = |one: &Diagnostic| one.severity == shall_core::Severity::Error || one.code == "included-module";
        if self.items.is_empty() && !self.diagnostics.iter().any(explains) {
            self.diagnostics.push(Diagnostic::warning(
                "empty-file",
                &source.location,
                format!("this file holds no {what}"),
            ));
        }
        self
    }
}

impl Source {
    /// A file with this name and content.
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { location: Location::file(name), bytes }
    }

    fn name(&self) -> &str {
        self.location.file.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// Its name without the folder and the ending.
    pub(crate) fn stem(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(stem, _)| stem)
    }

    /// The ending of its name, in lower case.
    pub fn extension(&self) -> String {
        self.name().rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
    }

    /// The content as text, with every character as it is.
    pub(crate) fn decoded(&self, options: &Options) -> Result<std::borrow::Cow<'_, str>, Diagnostic> {
        if self.is_pdf() {
            return Err(Diagnostic::error("not-text", &self.location, "this is not a text file: it is a PDF"));
        }
        let refuse = |why| {
            Diagnostic::error("encoding", &self.location, why)
                .help("use a label such as windows-1252, shift_jis, euc-kr or gbk")
        };
        Ok(encoding::choose(&self.bytes, options).map_err(refuse)?.decode(&self.bytes))
    }

    /// The content as text with `\n` line ends, whatever its encoding.
    pub fn text(&self, options: &Options) -> Result<String, Diagnostic> {
        let text = self.decoded(options)?;
        // DOS editors end a file with Ctrl-Z, and some exporters pad it with zeros.
        let text = text.trim_end_matches(['\u{1a}', '\0']);
        if let Some(at) = text.find('\0') {
            let line = text[..at].matches('\n').count() + 1;
            return Err(Diagnostic::error(
                "not-text",
                &self.location.at(line),
                "this is not a text file: it holds a zero byte",
            ));
        }
        if !text.contains('\r')
            && (text.is_ascii() || !text.contains(['\u{feff}', '\u{a0}', '\u{85}', '\u{2028}', '\u{2029}']))
        {
            return Ok(text.to_owned());
        }
        let text =
            text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n");
        Ok(text.replace('\u{feff}', "").replace('\u{a0}', " "))
    }

    /// What has to be said about the encoding, if it is in doubt or does not fit.
    pub fn doubt(&self, options: &Options) -> Option<Diagnostic> {
        let is_binary = self.bytes.starts_with(b"PK") || self.is_compound_file() || self.is_pdf();
        let doubt = (!is_binary).then(|| encoding::choose(&self.bytes, options))?.ok()?.doubt?;
        let line = self.bytes.iter().take_while(|byte| byte.is_ascii()).filter(|&&byte| byte == b'\n').count() + 1;
        let help = "save the file as UTF-8, or name its encoding in shall.toml: [read] encoding = \"shift_jis\"";
        Some(Diagnostic::warning("encoding", &self.location.at(line), doubt).help(help))
    }

    /// Whether it is an Office file of the binary kind, which those with a password are too.
    pub(crate) fn is_compound_file(&self) -> bool {
        self.bytes.starts_with(b"\xD0\xCF\x11\xE0")
    }

    fn is_pdf(&self) -> bool {
        self.bytes.starts_with(b"%PDF-")
    }
}

/// Finds the line of a byte offset.
pub(crate) struct Lines {
    ends: Vec<usize>,
    before: usize,
}

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self { ends: text.match_indices('\n').map(|(at, _)| at).collect(), before: 0 }
    }

    /// For a text that has this many lines above it.
    pub(crate) fn after(self, before: usize) -> Self {
        Self { before, ..self }
    }

    /// The line, counted from 1.
    pub(crate) fn of(&self, offset: usize) -> usize {
        self.before + self.ends.partition_point(|&end| end < offset) + 1
    }
}

/// A text on one line, with single blanks between its words.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
