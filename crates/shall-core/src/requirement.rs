//! A requirement as its document states it.

use crate::Location;

/// One requirement, or a heading between requirements.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirement {
    /// Its identifier, unique in a project.
    pub id: String,
    /// Its statement.
    pub text: String,
    /// Its title, which is no part of the statement.
    pub title: String,
    /// Where the statement begins.
    pub location: Location,
    /// The headings above it, outermost first.
    pub section: Vec<String>,
    /// Further columns or fields, such as ASIL and status.
    pub attributes: Vec<(String, String)>,
    /// Whether the document itself marks it as a heading, as information or as deleted.
    pub informative: bool,
}
