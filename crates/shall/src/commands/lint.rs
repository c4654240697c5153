//! `shall lint`: faults in the requirements and tests themselves, and the gate on them.

use std::collections::BTreeMap;

use clap::{Args, ValueEnum};
use serde_json::json;
use shall_core::{Diagnostic, Severity, closest};
use shall_lint::{LINTS, Lint, Selection};
use shall_write::{export, json, text};

use super::{Outcome, Reporter};
use crate::args::{Destination, Inputs};
use crate::output::log;

/// What `--fail-on` takes besides codes, each with the mildest severity that it fails on.
const SEVERITIES: [(&str, Severity); 2] = [("warning", Severity::Warning), ("note", Severity::Note)];

#[derive(Debug, Args)]
pub struct LintArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<LintFormat>,
    #[command(flatten)]
    pub destination: Destination,
    /// Run only these lints
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = code)]
    select: Vec<String>,
    /// Leave out these lints, or the warnings and notes of the readers that have these codes
    #[arg(long, value_name = "CODE,...", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Exit with 1 on a finding with one of these codes; `warning` stands for any warning, and `note` for any finding
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', value_parser = code_or_severity)]
    fail_on: Vec<String>,
    /// Print the page of a lint, and read no project
    #[arg(long, value_name = "CODE", value_parser = code)]
    explain: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LintFormat {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
}

impl LintArgs {
    pub fn format(&self) -> LintFormat {
        let endings = [("json", LintFormat::Json), ("sarif", LintFormat::Sarif)];
        self.format.or_else(|| self.destination.implied(&endings)).unwrap_or(LintFormat::Text)
    }
}

fn code(word: &str) -> Result<String, String> {
    let codes = || LINTS.iter().map(|lint| lint.code);
    match (Lint::named(word), closest(word, codes())) {
        (Some(_), _) => Ok(word.to_owned()),
        (None, Some(near)) => Err(format!("did you mean `{near}`?")),
        (None, None) => Err(format!("the codes are {}", codes().collect::<Vec<_>>().join(", "))),
    }
}

fn code_or_severity(word: &str) -> Result<String, String> {
    if SEVERITIES.iter().any(|(name, _)| *name == word) { Ok(word.to_owned()) } else { code(word) }
}

/// Why the gate fails, if it does. A gate that has nothing to look at must not pass.
fn gate_failures(fail_on: &[String], selection: &Selection, diagnostics: &[Diagnostic], is_empty: bool) -> Vec<String> {
    let is_named = |name: &str| fail_on.iter().any(|named| named == name);
    let fails = |found: &&Diagnostic| {
        is_named(found.code) || SEVERITIES.iter().any(|&(name, mildest)| is_named(name) && found.severity <= mildest)
    };
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    diagnostics.iter().filter(fails).for_each(|found| *counts.entry(found.code).or_default() += 1);
    let unchecked = fail_on.iter().filter(|code| Lint::named(code).is_some() && !selection.has(code));
    let failures = counts.into_iter().map(|(code, count)| format!("{count} {code}"));
    let idle = (is_empty && !fail_on.is_empty()).then(|| "there are no requirements and no tests".to_owned());
    failures.chain(unchecked.map(|code| format!("{code} is not selected"))).chain(idle).collect()
}

impl Reporter<'_> {
    pub(super) fn lint(&self, arguments: &LintArgs) -> Outcome {
        if let Some(lint) = arguments.explain.as_deref().and_then(Lint::named) {
            return Ok(self.report(
                &[],
                || json!({"code": lint.code, "summary": lint.summary, "page": lint.page()}),
                || lint.page(),
            ));
        }
        let project = self.load(&arguments.inputs)?;
        let selection = Selection { select: arguments.select.clone(), ignore: arguments.ignore.clone() };
        let formal = project.formalize(&self.bar);
        let linted = shall_lint::lint(&project, &formal, &selection);
        let all = self.destination.all;
        let with_notes =
            all || !arguments.select.is_empty() || arguments.fail_on.iter().any(|named| named != "warning");
        let found: Vec<_> = linted.diagnostics.iter().collect();
        let status = match arguments.format() {
            LintFormat::Sarif => self.export(&found, export::lint_sarif(&project, &found)),
            _ => {
                self.report(&found, || json::lint(&project, &linted), || text::lint(&project, &linted, with_notes, all))
            }
        };
        let is_met =
            |word: &&String| project.diagnostics.iter().chain(&formal.diagnostics).any(|found| found.code == *word);
        for (word, hint) in
            arguments.ignore.iter().filter(|word| !is_met(word)).filter_map(|word| Some((word, code(word).err()?)))
        {
            log(&format!("warning: --ignore: nothing has the code `{}`; {hint}\n", text::clean(word)));
        }
        let is_empty = project.selected().is_empty() && project.timelines.is_empty();
        Ok(status.gated(&gate_failures(&arguments.fail_on, &selection, &linted.diagnostics, is_empty)))
    }
}
