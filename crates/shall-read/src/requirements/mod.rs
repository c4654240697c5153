//! Readers of requirement documents, one module to a format.

mod html;
mod markdown;
mod outline;
mod sheet;

use shall_core::{Diagnostic, Requirement};

pub(crate) use self::outline::is_id;
use crate::{Found, Options, Role, Source, table};

pub(crate) const EXTENSIONS: &[&str] = &["md", "markdown"];

/// Reads the requirements of one file, in the format that its name shows.
pub fn read_requirements(source: &Source, options: &Options) -> Found<Requirement> {
    read(source, options).unwrap_or_else(Found::from).or_warn_empty(source, "requirements")
}

fn read(source: &Source, options: &Options) -> Result<Found<Requirement>, Diagnostic> {
    Ok(match source.extension().as_str() {
        "md" | "markdown" => outline::requirements(markdown::blocks(source, &source.text(options)?), source, options),
        extension if table::EXTENSIONS.contains(&extension) => {
            sheet::read(&table::read_tables(source, options)?, options)?
        }
        _ => return Err(Role::Requirements.unsupported(source)),
    })
}

/// A document counts as requirements once it gives one of them an id of its own.
pub(crate) fn recognise(source: &Source, options: &Options) -> bool {
    let named = |requirement: &Requirement| requirement.id != requirement.location.to_string();
    read(source, options).is_ok_and(|found| found.items.iter().any(named))
}

/// Whether a text is worded as a demand.
fn demands(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic())
        .any(|word| word.eq_ignore_ascii_case("shall") || word.eq_ignore_ascii_case("must"))
}

/// Whether a field marks its item as something other than a requirement in force.
fn marks_informative(name: &str, value: &str) -> bool {
    let value = table::heading_key(value);
    match table::heading_key(name).as_str() {
        "type" | "objecttype" | "kind" | "category" | "itemtype" | "artifacttype" | "requirementtype" => [
            "heading",
            "header",
            "headline",
            "chapter",
            "section",
            "folder",
            "info",
            "information",
            "informative",
            "note",
            "comment",
        ]
        .contains(&value.as_str()),
        "status" | "state" => ["deleted", "obsolete", "removed", "withdrawn"].contains(&value.as_str()),
        _ => false,
    }
}

/// Adds a field to a requirement, unless it is blank.
fn add_attribute(requirement: &mut Requirement, name: &str, value: &str) {
    if !value.is_empty() && !name.is_empty() {
        requirement.informative |= marks_informative(name, value);
        requirement.attributes.push((name.to_owned(), value.to_owned()));
    }
}
