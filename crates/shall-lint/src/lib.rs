//! Finds faults in the requirements and tests themselves: conflicts, gaps, wrong values, loose wording, idle tests.
//!
//! This crate is internal to `shall`. The program is the public interface; nothing here is stable.
//!
//! Each lint is one file in `lints/`, with its page, its message and its check. Those that need a solver ask `logic/`.
//!
//! ```
//! use shall_project::{Project, Request, Silent};
//!
//! let request = Request { folder: "../../examples/body-controller".into(), ..Request::default() };
//! let project = Project::load(&request, &Silent).unwrap();
//! let linted = shall_lint::lint(&project, &project.formalize(&Silent), &shall_lint::Selection::default());
//! assert!(linted.diagnostics.iter().any(|found| found.code == "conflict" && found.requirements == ["WIP-1", "WIP-8"]));
//! ```

mod lints;
mod logic;
mod misfit;
mod page;
mod quality;
mod subject;
mod words;

use rayon::prelude::*;
use shall_core::{Diagnostic, Severity};
use shall_project::{Formal, Project};

pub use lints::LINTS;
pub use logic::{Conflict, Duty, Kind, Place, Rulebook, Schedule};
pub use page::{EXAMPLE_SIGNALS, Example, Lint, manual};
pub use quality::{Criterion, Quality};
use subject::Subject;

/// Which codes a user wants to see.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these; with none, all.
    pub select: Vec<String>,
    /// Never these.
    pub ignore: Vec<String>,
}

impl Selection {
    /// Whether a code is wanted.
    pub fn has(&self, code: &str) -> bool {
        let is_in = |codes: &[String]| codes.iter().any(|listed| listed == code);
        (self.select.is_empty() || is_in(&self.select)) && !is_in(&self.ignore)
    }
}

/// The result of `lint`.
pub struct Linted {
    /// The selected findings and messages about the inputs, and all errors, by file and line.
    pub diagnostics: Vec<Diagnostic>,
    /// The conflicts and races behind the selected findings.
    pub conflicts: Vec<Conflict>,
    /// The class of each requirement; `None` for an informative one.
    pub quality: Vec<Option<Quality>>,
}

/// Runs the selected lints on all rules, and keeps the findings that concern a requirement which passes the filters.
pub fn lint(project: &Project, formal: &Formal, selection: &Selection) -> Linted {
    let specifications = project.specifications(formal);
    let needs_conflicts = lints::ON_CONFLICTS.iter().any(|lint| selection.has(lint.code));
    let subject = Subject::new(project, formal, &specifications, needs_conflicts);
    let checks: Vec<_> = LINTS.iter().filter(|lint| selection.has(lint.code)).filter_map(|lint| lint.check).collect();
    let mut diagnostics: Vec<Diagnostic> = checks.par_iter().flat_map_iter(|check| check(&subject)).collect();
    let is_wanted = |diagnostic: &&Diagnostic| diagnostic.severity == Severity::Error || selection.has(diagnostic.code);
    diagnostics.extend(project.diagnostics.iter().chain(&formal.diagnostics).filter(is_wanted).cloned());
    let mut seen = rustc_hash::FxHashSet::default();
    diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
    let mut diagnostics: Vec<_> = project.relevant(&diagnostics).into_iter().cloned().collect();
    diagnostics.sort_by(|a, b| (&a.location, a.severity).cmp(&(&b.location, b.severity)));
    let quality = (0..project.requirements.len()).into_par_iter().map(|at| Quality::of(&subject, at)).collect();
    let mut conflicts = subject.conflicts.found;
    let is_reported = |conflict: &Conflict| conflict.requirements().into_iter().any(|at| project.is_selected(at));
    conflicts.retain(|conflict| selection.has(lints::reporting(conflict.kind).code) && is_reported(conflict));
    Linted { diagnostics, conflicts, quality }
}
