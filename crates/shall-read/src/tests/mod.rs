//! Readers of tests, one module to a format.

mod calls;
mod code;
mod gherkin;
mod pkg;
mod recording;
mod sentences;
mod sheet;
mod steps;
mod vtt;
mod vxt;
mod xml;

use shall_core::timeline::Script;
use shall_core::{Diagnostic, Location, Signals};

pub use self::calls::Calls;
pub use self::steps::STEP_FUNCTIONS;
use crate::{Files, Found, Options, Role, Source, table};

pub(crate) const EXTENSIONS: &[&str] = &[
    "steps", "txt", "feature", "md", "markdown", "vxt", "vtt", "pkg", "xml", "can", "capl", "cin", "robot", "py", "c",
    "cc", "cpp", "cxx",
];

/// What a reader of tests may consult beyond the file itself.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// The files that it may include.
    pub files: &'a dyn Files,
    /// The settings for reading.
    pub options: &'a Options,
    /// The declared signals.
    pub signals: &'a Signals,
    /// What the team's own functions do.
    pub calls: &'a Calls,
}

impl Context<'_> {
    /// The text of each file with an ending, in the project around a file. A file that ends in `marker` is at its top.
    fn texts_around(&self, from: &Location, marker: &str, ending: &str) -> Vec<(Location, String)> {
        let text = |source: Source| Some((source.location.clone(), source.text(self.options).ok()?));
        self.files.around(from, marker, ending).into_iter().filter_map(text).collect()
    }
}

/// Reads the tests of one file, in the format that its name shows.
pub fn read_tests(source: &Source, context: &Context) -> Found<Script> {
    read(source, context).unwrap_or_else(Found::from).or_warn_empty(source, "tests")
}

fn read(source: &Source, context: &Context) -> Result<Found<Script>, Diagnostic> {
    match source.extension().as_str() {
        "steps" | "txt" => {
            Ok(steps::read(&source.location.file, &source.location.at(1), &source.text(context.options)?, context))
        }
        "feature" => gherkin::read(source, context),
        "md" | "markdown" => sheet::markdown::read(source, context),
        "vxt" | "vtt" | "pkg" | "xml" => xml::read(source, context),
        extension if let Some(language) = code::language(extension) => code::read(language, source, context),
        extension if table::EXTENSIONS.contains(&extension) => {
            sheet::read(&table::read_tables(source, context.options)?, context)
        }
        _ => Err(Role::Tests.unsupported(source)),
    }
}

/// Whether a file is source code, of which a folder of tests may hold any amount that defines none.
pub fn is_code(source: &Source) -> bool {
    code::language(&source.extension()).is_some()
}

pub(crate) fn recognise(source: &Source, options: &Options) -> bool {
    match source.extension().as_str() {
        "steps" | "feature" => true,
        "txt" => source.text(options).is_ok_and(|text| steps::recognise(&text)),
        "md" | "markdown" => sheet::markdown::recognise(source, options),
        "vxt" | "vtt" | "pkg" | "xml" => xml::recognise(source, options),
        extension if let Some(language) = code::language(extension) => code::recognise(language, source, options),
        _ => table::read_tables(source, options).is_ok_and(|tables| tables.iter().any(sheet::recognise)),
    }
}
