//! `shall explain`: one requirement with its evidence.

use shall_core::{Diagnostic, Severity};
use shall_project::Request;
use shall_write::{json, text};

use super::lookup::find;
use super::{Outcome, Reporter};
use crate::args::{Inputs, Results};

impl Reporter<'_> {
    pub(super) fn explain(&self, inputs: &Inputs, id: &str, results: &Results) -> Outcome {
        let project = self.open(&Request { results: results.paths.clone(), ..inputs.request() })?;
        let chosen = find(&project, id)?;
        let formal = project.formalize(&self.bar);
        let checked = project.check(&formal, &self.bar);
        let matters = |diagnostic: &&Diagnostic| {
            diagnostic.severity == Severity::Error
                || diagnostic.requirements.contains(&project.requirements[chosen[0]].id)
        };
        let diagnostics: Vec<_> =
            project.diagnostics.iter().chain(&formal.diagnostics).chain(&checked.diagnostics).filter(matters).collect();
        let as_text = || {
            let each = chosen.iter().map(|&index| text::explain(&project, &formal, index, &checked) + "\n");
            each.collect::<String>()
                + &text::diagnostics(Some(&project), diagnostics.iter().copied(), self.destination.all)
        };
        Ok(self.report(&diagnostics, || json::check(&project, &formal, &checked, chosen.clone(), None), as_text))
    }
}
