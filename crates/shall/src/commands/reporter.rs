//! What all commands do alike: load the project, deliver the report in the chosen form, and decide the exit status.

use serde::Serialize;
use serde_json::json;
use shall_core::{Diagnostic, Location, Severity};
use shall_disk::{Content, shown};
use shall_project::{Project, Request};
use shall_write::{json, text};

use super::Status;
use crate::args::{Destination, Inputs};
use crate::output::{deliver, deliver_bytes, deliver_with, log, log_error};
use crate::progress::Bar;

/// How one command reports.
pub struct Reporter<'a> {
    pub is_json: bool,
    pub destination: &'a Destination,
    /// Whether an `--output` that names one of the inputs is refused.
    pub spares_inputs: bool,
    pub bar: Bar,
}

/// The error for an `--output` that names an input.
pub fn replaces_input(name: &str) -> Diagnostic {
    let error = Diagnostic::error("output-is-input", &Location::file(name), "the report would replace this input");
    error.help("give --output another name")
}

impl Status {
    /// The status behind a gate, whose failures are named on standard error.
    pub fn gated(self, failures: &[String]) -> Self {
        if failures.is_empty() {
            return self;
        }
        log(&format!("the gate failed: {}\n", text::clean(&failures.join("; "))));
        self.max(Self::GateFailed)
    }
}

impl Reporter<'_> {
    pub fn load(&self, inputs: &Inputs) -> Result<Project, Vec<Diagnostic>> {
        self.open(&inputs.request())
    }

    pub fn open(&self, request: &Request) -> Result<Project, Vec<Diagnostic>> {
        let project = Project::load(request, &self.bar).map_err(|error| vec![error])?;
        match self.destination.output.as_deref().filter(|path| self.spares_inputs && project.has_read(path)) {
            Some(path) => Err(vec![replaces_input(&shown(path))]),
            None => Ok(project),
        }
    }

    pub fn refuse(&self, errors: &[Diagnostic]) -> Status {
        self.bar.clear();
        log(&text::diagnostics(None, errors, true));
        if self.is_json {
            let _ = deliver(&json::print(&json::document(json!({}), errors)), None);
        }
        Status::BadInput
    }

    /// Delivers the report in the chosen form. Only the form that is wanted is built.
    pub fn report<B: Serialize>(
        &self,
        diagnostics: &[&Diagnostic],
        as_json: impl FnOnce() -> B,
        as_text: impl FnOnce() -> String,
    ) -> Status {
        self.bar.clear();
        let file = self.destination.output.as_deref();
        let delivered = match self.is_json.then(|| json::document(as_json(), diagnostics.iter().copied())) {
            Some(document) => deliver_with(file, Content::Text, &|writer| json::write(&document, writer)),
            None => deliver(&as_text(), file),
        };
        self.conclude(diagnostics, delivered)
    }

    /// Delivers a text for another program.
    pub fn export(&self, diagnostics: &[&Diagnostic], document: impl AsRef<[u8]>) -> Status {
        self.export_as(Content::Text, diagnostics, document.as_ref())
    }

    /// Delivers a document that has no lines, or whose line ends are a part of it.
    pub fn export_exact(&self, diagnostics: &[&Diagnostic], document: impl AsRef<[u8]>) -> Status {
        self.export_as(Content::Exact, diagnostics, document.as_ref())
    }

    fn export_as(&self, content: Content, diagnostics: &[&Diagnostic], bytes: &[u8]) -> Status {
        self.bar.clear();
        self.conclude(diagnostics, deliver_bytes(bytes, self.destination.output.as_deref(), content))
    }

    fn conclude(&self, diagnostics: &[&Diagnostic], delivered: Result<(), String>) -> Status {
        if let Err(why) = delivered {
            log_error(&why);
            return Status::BadInput;
        }
        let errors: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect();
        // Whoever sees only the status and the log has to learn the cause too.
        errors.iter().take(10).for_each(|error| log_error(&format!("{}: {}", error.location, error.message)));
        if errors.is_empty() { Status::Ran } else { Status::BadInput }
    }

    pub fn messages(&self, project: &Project, diagnostics: &[&Diagnostic]) -> String {
        let shown = diagnostics
            .iter()
            .copied()
            .filter(|diagnostic| self.destination.all || diagnostic.severity != Severity::Note);
        text::diagnostics(Some(project), shown, self.destination.all)
    }
}
