//! `shall check`: the verdicts, and the gate on them.

use std::mem::ManuallyDrop;

use shall_assist::ModelJudge;
use shall_core::{Diagnostic, Location};
use shall_project::{Checked, Fault, Formal, Project, Request};
use shall_write::{Advice, Findings};

use super::advice::Matter;
use super::{AdviceArgs, CheckFormat, CheckReport, Outcome, Reporter};
use crate::args::{Gate, Inputs};

impl Reporter<'_> {
    pub(super) fn check(
        &self,
        inputs: &Inputs,
        report: &CheckReport,
        gate: &Gate,
        is_watching: bool,
        (asking, judge): (&AdviceArgs, Option<ModelJudge>),
    ) -> Outcome {
        if let Some(fault) =
            gate.fail_on.iter().find(|fault| matches!(fault, Fault::Run(_)) && gate.results.paths.is_empty())
        {
            let message = format!("`{}` needs the results of the tests", fault.word());
            let error = Diagnostic::error("no-results", &Location::file("--fail-on"), message);
            return Err(vec![error.help("name a JUnit file with --results")]);
        }
        let request =
            Request { results: gate.results.paths.clone(), baseline: gate.baseline.clone(), ..inputs.request() };
        if is_watching {
            return self.watch(&request, report, gate);
        }
        // The program ends after this, and freeing a large project piece by piece takes seconds.
        let project = ManuallyDrop::new(self.open(&request)?);
        let formal = ManuallyDrop::new(project.formalize(&self.bar));
        let mut checked = ManuallyDrop::new(project.check(&formal, &self.bar));
        let matter = Matter { request: &request, project: &project, formal: &formal, checked: &checked };
        let (advice, diagnostics) = self.advise(matter, asking, judge)?;
        checked.diagnostics.extend(diagnostics);
        if !matches!(report.format(), CheckFormat::Text | CheckFormat::Json) {
            checked.diagnostics.extend(advice.iter().flat_map(|advice| advice.notes(&project)));
        }
        self.judge(&project, &formal, &checked, advice.as_ref(), report, gate)
    }

    /// Delivers the report, and says whether the gate holds.
    pub(super) fn judge(
        &self,
        project: &Project,
        formal: &Formal,
        checked: &Checked,
        advice: Option<&Advice>,
        report: &CheckReport,
        gate: &Gate,
    ) -> Outcome {
        let diagnostics =
            project.relevant(project.diagnostics.iter().chain(&formal.diagnostics).chain(&checked.diagnostics));
        let status =
            self.report_check(report, &Findings { project, formal, checked, diagnostics: &diagnostics }, advice)?;
        Ok(status.gated(&project.gate(formal, checked, &gate.fail_on, gate.min_coverage)))
    }
}
