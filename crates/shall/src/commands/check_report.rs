//! The forms that the report of `shall check` can take.

use std::io::IsTerminal;

use clap::{Args, ValueEnum};
use shall_core::{Diagnostic, Location};
use shall_write::{Advice, Findings, export, json, text};

use super::{Outcome, Reporter};
use crate::args::Destination;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    /// One page that works offline, with timing diagrams
    Html,
    /// A test case for each requirement, for a CI server
    Junit,
    /// SARIF 2.1.0, for code scanning and editors
    Sarif,
    /// A row for each requirement
    Csv,
    /// An Excel workbook
    Xlsx,
    /// For a merge request or a wiki
    #[value(alias = "md")]
    Markdown,
    /// The requirements with their verdicts as attributes; an archive if --output ends in .reqifz
    Reqif,
}

/// The endings of `--output` that choose a form.
const ENDINGS: &[(&str, CheckFormat)] = &[
    ("json", CheckFormat::Json),
    ("html", CheckFormat::Html),
    ("htm", CheckFormat::Html),
    ("xml", CheckFormat::Junit),
    ("sarif", CheckFormat::Sarif),
    ("csv", CheckFormat::Csv),
    ("xlsx", CheckFormat::Xlsx),
    ("md", CheckFormat::Markdown),
    ("reqif", CheckFormat::Reqif),
    ("reqifz", CheckFormat::Reqif),
];

#[derive(Debug, Args)]
pub struct CheckReport {
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<CheckFormat>,
    /// The name of the project, for the head of the HTML report
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    pub destination: Destination,
}

impl CheckReport {
    pub fn format(&self) -> CheckFormat {
        self.format.or_else(|| self.destination.implied(ENDINGS)).unwrap_or(CheckFormat::Text)
    }
}

impl Reporter<'_> {
    pub(super) fn report_check(&self, report: &CheckReport, findings: &Findings, advice: Option<&Advice>) -> Outcome {
        let &Findings { project, formal, checked, diagnostics } = findings;
        Ok(match report.format() {
            CheckFormat::Text | CheckFormat::Json => self.report(
                diagnostics,
                || json::check(project, formal, checked, project.selected(), advice),
                || {
                    text::check(project, formal, checked, diagnostics, self.destination.all)
                        + &advice.map(|advice| advice.text(project)).unwrap_or_default()
                },
            ),
            CheckFormat::Html => self.export(diagnostics, self.html_report(findings, report.title.as_deref())),
            CheckFormat::Junit => self.export(diagnostics, export::junit(findings)),
            CheckFormat::Sarif => self.export(diagnostics, export::sarif(findings)),
            CheckFormat::Csv => {
                self.export_exact(diagnostics, export::csv(findings, self.destination.output.is_some()))
            }
            CheckFormat::Xlsx if self.destination.output.is_none() && std::io::stdout().is_terminal() => {
                let error =
                    Diagnostic::error("no-output", &Location::file("--format"), "a workbook cannot be shown here");
                return Err(vec![error.help("name a file with --output")]);
            }
            CheckFormat::Xlsx => self.export_exact(diagnostics, export::xlsx(findings).map_err(|error| vec![error])?),
            CheckFormat::Markdown => self.export(diagnostics, export::markdown(findings, self.destination.all)),
            CheckFormat::Reqif => {
                let is_archive = self.destination.implied(&[("reqifz", ())]).is_some();
                let bytes = if is_archive { export::reqifz(findings) } else { export::reqif(findings).map(Vec::from) };
                self.export_exact(diagnostics, bytes.map_err(|error| vec![error])?)
            }
        })
    }
}
