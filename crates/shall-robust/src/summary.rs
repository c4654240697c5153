//! The outcome of a run as text and as JSON.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};
use shall_core::Severity;
use shall_project::counted;

use crate::outcome::{Condition, Count, FileCoverage, Function, Outcome, TestRun, Totals, Verdict};
use crate::test::{Basis, Category};

/// How many items of a list the text shows, unless it is to show all.
const FEW: usize = 12;

impl Outcome {
    fn functions(&self) -> impl Iterator<Item = &Function> {
        self.units.iter().flat_map(|unit| &unit.functions)
    }

    fn uncovered(&self) -> impl Iterator<Item = (&FileCoverage, &Condition, &'static str)> {
        self.coverage.files.iter().flat_map(|file| {
            file.conditions.iter().filter_map(move |condition| Some((file, condition, condition.missing()?)))
        })
    }

    pub(crate) fn percentages(&self, totals: Totals) -> Value {
        let mcdc = self.coverage.has_mcdc.then(|| totals.mcdc.percent());
        json!({"statement": totals.statement.percent(), "decision": totals.decision.percent(), "mcdc": mcdc, "counts": totals})
    }

    /// The fields of the JSON document.
    pub fn json(&self, output: &Path) -> Value {
        let findings = self.findings.iter().map(|finding| {
            json!({"function": finding.function, "kind": finding.fault.kind, "file": &*finding.location.file, "line": finding.location.line,
                "test": finding.test, "category": finding.category, "message": finding.fault.message})
        });
        let aside = self.set_aside.iter().map(|one| json!({"function": one.function, "file": &*one.location.file, "line": one.location.line, "reason": one.reason}));
        let functions = self.functions().map(|function| {
            json!({"name": function.name, "file": &*function.location.file, "line": function.location.line,
                "coverage": self.percentages(self.coverage.of(function)), "unharnessed": function.unharnessed})
        });
        let uncovered = self.uncovered().map(|(file, condition, missing)| {
            json!({"file": file.file, "line": condition.start.0, "column": condition.start.1, "condition": condition.text, "missing": missing})
        });
        let test = |TestRun { test, verdict, .. }: &TestRun| {
            let (expected, source) = match &test.basis {
                Basis::Recorded => ("recorded", None),
                Basis::NoFault => ("no-fault", None),
                Basis::Stated(source) | Basis::Unmet(source) => ("stated", Some(source)),
            };
            json!({"name": test.name, "unit": test.unit, "function": test.function, "category": test.category, "origin": test.origin,
                "expected": expected, "source": source, "passes": *verdict == Verdict::Passed})
        };
        json!({
            "coverage": self.percentages(self.coverage.totals()),
            "tests": self.tests.len(),
            "findings": findings.collect::<Value>(),
            "set_aside": aside.collect::<Value>(),
            "functions": functions.collect::<Value>(),
            "uncovered": uncovered.collect::<Value>(),
            "suite": self.tests.iter().map(test).collect::<Value>(),
            "output": output.display().to_string(),
        })
    }

    fn findings_text(&self) -> String {
        let mut text = String::new();
        for finding in &self.findings {
            let file = self.units.iter().find_map(|unit| unit.file_at(&finding.location));
            let line = file
                .and_then(|file| file.text.lines().nth(finding.location.line.saturating_sub(1) as usize))
                .unwrap_or_default();
            let (kind, category) = (finding.fault.kind, finding.category.name());
            let _ = writeln!(
                text,
                "finding[{kind}]: {}: {}\n --> {}\n  | {}",
                finding.function,
                finding.fault.message,
                finding.location,
                line.trim()
            );
            let _ = writeln!(text, "  = test: {} ({category})\n", finding.test);
        }
        text
    }

    /// The report for a terminal. Unless it `shows_all`, long lists are cut short.
    pub fn text(&self, output: &Path, shows_all: bool) -> String {
        let list = |title: &str, items: Vec<String>| {
            let shown = if shows_all { items.len() } else { items.len().min(FEW) };
            let more = (shown < items.len()).then(|| format!("and {} more; --all shows them", items.len() - shown));
            let lines: String = items[..shown].iter().chain(&more).map(|item| format!("  {item}\n")).collect();
            if lines.is_empty() { lines } else { format!("{title}\n{lines}\n") }
        };
        let unharnessed = self
            .functions()
            .filter_map(|one| Some(format!("{}: {}: {}", one.location, one.name, one.unharnessed.as_ref()?)));
        let uncovered = self.uncovered().map(|(file, one, missing)| {
            format!("{}:{}:{}: `{}` {missing}", file.file, one.start.0, one.start.1, one.text)
        });
        let aside = self.set_aside.iter().map(|one| format!("{}: {}: {}", one.location, one.function, one.reason));
        let mut text = self.findings_text()
            + &list("No test can call these functions, which still count in the coverage:", unharnessed.collect())
            + &list("Faults that are no findings:", aside.collect())
            + &list("Uncovered conditions:", uncovered.collect());
        let (totals, tests) = (self.coverage.totals(), counted(self.tests.len(), "test"));
        let _ = writeln!(
            text,
            "Wrote {tests} for {} to {}; `make` there runs them.\n",
            counted(self.functions().count(), "function"),
            output.display()
        );
        for category in Category::ALL {
            let count = self.tests.iter().filter(|run| run.test.category == category).count();
            text.extend((count > 0).then(|| format!("  {:<20}{count:>5}\n", category.name())));
        }
        let share = |count: Count| format!("{:.1} % ({} of {})", count.percent(), count.covered, count.total);
        let mcdc = if self.coverage.has_mcdc { share(totals.mcdc) } else { "not measured".into() };
        let _ = writeln!(
            text,
            "\nCoverage: statement {}, decision {}, MC/DC {mcdc}.",
            share(totals.statement),
            share(totals.decision)
        );
        text + &if self.findings.is_empty() {
            if self.diagnostics.iter().any(|one| one.severity == Severity::Error) {
                "No findings in what could be tested; see the errors above.\n"
            } else {
                "No findings.\n"
            }
            .into()
        } else {
            format!("{}.\n", counted(self.findings.len(), "finding"))
        }
    }
}
