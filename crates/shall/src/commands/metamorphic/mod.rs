//! `shall metamorphic`: its commands, the reading of relations, and `check` and `export`.

mod derive;
mod run;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use shall_core::{Diagnostic, Location, Severity};
use shall_disk::shown;
use shall_metamorphic::report::derived;
use shall_metamorphic::{self as meta, Api, ENDING, Relation};
use shall_project::read_text;
use shall_write::text;

use super::reporter::replaces_input;
use super::{Outcome, Reporter};
use crate::args::{Destination, Format, Report};

#[derive(Debug, Subcommand)]
pub enum MetamorphicCommand {
    /// Derive relations from requirements; for tests on signals, write follow-up tests
    Derive(derive::DeriveArgs),
    /// Check relations against an API, and call nothing
    Check {
        #[command(flatten)]
        relations: Relations,
        /// OpenAPI 3 or Swagger 2, or a program's schemas, as JSON or YAML
        #[arg(long, value_name = "FILE")]
        api: PathBuf,
        #[command(flatten)]
        report: Report,
    },
    /// Run relations against an HTTP service or a program
    #[command(after_help = "Exit status: 0 none was violated; 1 one was, or --fail-on applies; \
        2 bad usage, a faulty relation or no answer.")]
    Run(run::RunArgs),
    /// Write relations in SMRL
    Export {
        #[command(flatten)]
        relations: Relations,
        #[command(flatten)]
        report: Report,
    },
}

#[derive(Debug, Args)]
pub struct Relations {
    /// The folder that holds the relations, or the file of one
    #[arg(value_name = "OUT")]
    path: PathBuf,
    /// Only the relation with this name, or those of this requirement (repeatable)
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

fn refusal(flag: &str, why: String) -> Vec<Diagnostic> {
    vec![Diagnostic::error("bad-setting", &Location::file(flag), why)]
}

impl MetamorphicCommand {
    /// Whether it reports as JSON, and where to if not to the terminal.
    pub fn reporting(&self) -> (bool, Option<&Destination>) {
        match self {
            Self::Derive(args) => (args.format == Format::Json, None),
            Self::Run(args) => args.reporting(),
            Self::Check { report, .. } | Self::Export { report, .. } => {
                (report.format() == Format::Json, Some(&report.destination))
            }
        }
    }
}

fn read_api(path: &Path, diagnostics: &mut Vec<Diagnostic>) -> Result<Api, Vec<Diagnostic>> {
    let (location, text) = read_text(path).map_err(|error| vec![error])?;
    let beside = |other: &str| Some(read_text(&path.parent()?.join(other)).ok()?.1);
    let (api, found) = Api::read(&location, &text, &beside).map_err(|error| vec![error])?;
    diagnostics.extend(found);
    Ok(api)
}

/// A name in pieces, so that `R-2` comes before `R-10`.
fn natural(name: &str) -> Vec<(usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run)).collect()
}

impl Relations {
    fn read(&self, diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<Relation>, Vec<Diagnostic>> {
        let is_relation = |path: &PathBuf| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ENDING));
        let paths: Vec<_> = match std::fs::read_dir(&self.path) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).filter(is_relation).collect(),
            Err(_) => vec![self.path.clone()],
        };
        let mut all = Vec::new();
        for path in paths {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            match read_text(&path).and_then(|(location, text)| Relation::read(&name, &location, &text)) {
                Ok(relation) => all.push(relation),
                Err(error) => diagnostics.push(error),
            }
        }
        all.sort_by(|a, b| natural(&a.name).cmp(&natural(&b.name)));
        let is_meant = |own: &Relation, name: &String| own.name == *name || own.requirement == *name;
        if let Some(unknown) = self.only.iter().find(|name| !all.iter().any(|own| is_meant(own, name))) {
            return Err(refusal("--only", format!("no relation and no requirement is called `{unknown}`")));
        }
        all.retain(|own| self.only.is_empty() || self.only.iter().any(|name| is_meant(own, name)));
        if all.is_empty() && diagnostics.iter().all(|own| own.severity != Severity::Error) {
            let error =
                Diagnostic::error("no-relations", &Location::file(shown(&self.path)), "this folder holds no relations");
            diagnostics
                .push(error.help(format!("`shall metamorphic derive` writes them, as files that end in .{ENDING}")));
        }
        if all.is_empty() { Err(std::mem::take(diagnostics)) } else { Ok(all) }
    }
}

impl Reporter<'_> {
    pub(super) fn metamorphic(&self, command: &MetamorphicCommand) -> Outcome {
        match command {
            MetamorphicCommand::Derive(args) => self.derive_relations(args),
            MetamorphicCommand::Run(args) => self.run_relations(args),
            MetamorphicCommand::Check { relations, api, .. } => self.check_relations(relations, api),
            MetamorphicCommand::Export { relations, .. } => self.export_relations(relations),
        }
    }

    /// Reads the relations, and refuses a report that would replace one of them or the API's description.
    fn relations(
        &self,
        own: &Relations,
        api: Option<&Path>,
        found: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Relation>, Vec<Diagnostic>> {
        let all = own.read(found)?;
        let output = self.destination.output.as_ref().and_then(|path| path.canonicalize().ok());
        let mut inputs = all.iter().map(|relation| Path::new(&*relation.location.file)).chain(api);
        match inputs.find(|path| output.is_some() && path.canonicalize().ok() == output) {
            Some(path) => Err(vec![replaces_input(&shown(path))]),
            None => Ok(all),
        }
    }

    fn check_relations(&self, own: &Relations, path: &Path) -> Outcome {
        let mut found = Vec::new();
        let api = read_api(path, &mut found)?;
        let checked = |relation: Relation| (relation.clone(), meta::check(&relation, &api));
        let all: Vec<_> = self.relations(own, Some(path), &mut found)?.into_iter().map(checked).collect();
        let diagnostics: Vec<_> =
            found.iter().chain(all.iter().flat_map(|(_, checked)| &checked.diagnostics)).collect();
        let as_text = || text::diagnostics(None, diagnostics.iter().copied(), true) + &derived::check_text(&all);
        Ok(self.report(&diagnostics, || derived::check_json(&all), as_text))
    }

    fn export_relations(&self, own: &Relations) -> Outcome {
        let mut found = Vec::new();
        let (document, errors) = meta::smrl(&self.relations(own, None, &mut found)?);
        let diagnostics: Vec<_> = found.iter().chain(&errors).collect();
        Ok(self.report(&diagnostics, || serde_json::json!({"smrl": document}), || document.clone()))
    }
}
