//! Readers of tests, one module to a format.

mod steps;

use shall_core::Diagnostic;
use shall_core::timeline::Script;

use crate::{Files, Found, Options, Role, Source};

pub(crate) const EXTENSIONS: &[&str] = &["steps", "txt"];

/// Reads the tests of one file, in the format that its name shows.
pub fn read_tests(source: &Source, files: &dyn Files, options: &Options) -> Found<Script> {
    read(source, files, options).unwrap_or_else(Found::from).or_warn_empty(source, "tests")
}

fn read(source: &Source, files: &dyn Files, options: &Options) -> Result<Found<Script>, Diagnostic> {
    match source.extension().as_str() {
        "steps" | "txt" => {
            Ok(steps::read(&source.location.file, &source.location.at(1), &source.text(options)?, files, options))
        }
        _ => Err(Role::Tests.unsupported(source)),
    }
}

pub(crate) fn recognise(source: &Source, options: &Options) -> bool {
    match source.extension().as_str() {
        "txt" => source.text(options).is_ok_and(|text| steps::recognise(&text)),
        extension => EXTENSIONS.contains(&extension),
    }
}
