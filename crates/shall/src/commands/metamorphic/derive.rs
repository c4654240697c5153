//! `shall metamorphic derive`: relations from requirements, and follow-up tests from tests.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Value, json};
use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_generate::follow_up::{FollowUp, FollowUps, follow_ups};
use shall_metamorphic::report::derived;
use shall_metamorphic::{Adviser, Api, Derivation, Sources, derive};
use shall_project::{CONFIG_FILE, Fate, Output, OutputFolder, Project, Role};
use shall_write::scripts::{self, Language};
use shall_write::text::clean;

use super::super::llm::{HEADING, LlmArgs};
use super::super::lookup::errors;
use super::super::{Outcome, Reporter, generate};
use super::read_api;
use crate::args::{Format, Inputs};

const PLACEHOLDERS: &str = "placeholders.json";
const FOLLOW_UPS: &str = "follow-ups";

#[derive(Debug, Args)]
pub struct DeriveArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// OpenAPI 3 or Swagger 2, or a program's schemas, as JSON or YAML [default: placeholders]
    #[arg(long, value_name = "FILE")]
    api: Option<PathBuf>,
    /// The folder to write the relations into
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// Also derive what the API's parameters suggest by themselves [default: where there are no requirements]
    #[arg(long, requires = "api")]
    from_api: bool,
    /// The language of follow-up tests
    #[arg(long = "as", value_name = "LANGUAGE", default_value = "steps", value_parser = generate::language())]
    language: Language,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    #[command(flatten)]
    llm: LlmArgs,
    /// The most requirements to ask about
    #[arg(long, value_name = "N", default_value_t = 200, help_heading = HEADING)]
    llm_limit: usize,
}

impl DeriveArgs {
    fn derivation(
        &self,
        project: &Project,
        api: Option<&Api>,
        found: &mut Vec<Diagnostic>,
    ) -> Result<Derivation, Vec<Diagnostic>> {
        let requirements: Vec<_> = project.selected().into_iter().map(|index| &project.requirements[index]).collect();
        let passages =
            if requirements.len() == project.requirements.len() { project.loose_passages() } else { Vec::new() };
        let models = self.llm.models(project, &self.inputs.folder, false, found)?;
        let adviser = models.clients.first().map(|client| Adviser {
            client,
            documentation: &models.documentation,
            limit: self.llm_limit,
        });
        let assumes = self.from_api || (api.is_some() && project.requirements.is_empty() && passages.is_empty());
        let own = derive(Sources {
            requirements: &requirements,
            passages: &passages,
            api,
            assumes,
            adviser: adviser.as_ref(),
        });
        if let Some(asked) = &own.consultation {
            found.extend(models.conclude_for(&asked.model, asked.usage, &asked.failures));
        }
        Ok(own)
    }
}

/// A model's relations are kept on a list of their own, so that a run with no model leaves them alone.
fn write_relations(
    own: &Derivation,
    path: &Path,
    is_whole: bool,
    found: &mut Vec<Diagnostic>,
) -> Result<Vec<(String, Fate)>, Diagnostic> {
    let outputs = |is_proposal: bool| {
        let relations = own.relations().map(|one| &one.relation).filter(move |one| one.is_proposal() == is_proposal);
        relations.map(|one| Output { name: &one.location.file, content: &one.text, is_test: false })
    };
    let placeholders = own.placeholders.as_ref().map(|content| Output { name: PLACEHOLDERS, content, is_test: false });
    let folder = OutputFolder::open(path, "relations")?;
    let mut files = folder.write(&outputs(false).chain(placeholders).collect::<Vec<_>>(), is_whole, found)?;
    if let Some(asked) = &own.consultation {
        let has_all = asked.unasked == 0 && asked.failures.iter().all(|failure| failure.code() == "llm-invalid");
        files.extend(OutputFolder::open(path, "proposals")?.write(
            &outputs(true).collect::<Vec<_>>(),
            is_whole && has_all,
            found,
        )?);
    }
    found.retain(|diagnostic| diagnostic.code != "other-format");
    Ok(files)
}

fn follow_up_text(own: &FollowUps) -> String {
    let made = own.tests.iter().map(|test| format!("  {}: {}\n", test.timeline.id, clean(&test.statement)));
    let left = own.left_out.iter().map(|(test, why)| format!("  {}: {why}\n", clean(test)));
    let section =
        |heading: &str, lines: String| if lines.is_empty() { lines } else { format!("{heading}:\n{lines}\n") };
    section(&format!("Follow-up tests, in {FOLLOW_UPS}"), made.collect()) + &section("No follow-up", left.collect())
}

fn add_follow_ups(fields: &mut Value, own: &FollowUps) {
    let test = |FollowUp { source, change, statement, timeline }: &FollowUp| {
        json!({
            "name": timeline.id,
            "source": source,
            "change": change.word(),
            "statement": statement,
            "requirements": timeline.links,
        })
    };
    fields["follow_ups"] = own.tests.iter().map(test).collect();
    fields["no_follow_up"] = own.left_out.iter().map(|(test, why)| json!({"test": test, "reason": why})).collect();
}

impl Reporter<'_> {
    pub(super) fn derive_relations(&self, args: &DeriveArgs) -> Outcome {
        let (mut request, mut found) = (args.inputs.request(), Vec::new());
        let api = args.api.as_ref().map(|path| read_api(path, &mut found)).transpose()?;
        // The description alone is enough of a project.
        if api.is_some() && !request.folder.join(CONFIG_FILE).exists() {
            request.overrides.entry(Role::Requirements).or_default();
        }
        let project = self.open(&request)?;
        let errors: Vec<_> = errors(&project).cloned().collect();
        if project.requirements.is_empty() && !errors.is_empty() {
            return Err(errors);
        }
        let is_on_signals = api.is_none() && !project.timelines.is_empty();
        let derivation = if is_on_signals && !args.llm.names_a_model() {
            Derivation::default()
        } else {
            args.derivation(&project, api.as_ref(), &mut found)?
        };
        // With a part left out or unread, the earlier files for that part would look stale.
        let is_whole = errors.is_empty() && project.selected().len() == project.requirements.len();
        let mut files =
            write_relations(&derivation, &args.output, is_whole, &mut found).map_err(|error| vec![error])?;
        let tests = if is_on_signals {
            self.follow_ups(&project, args, is_whole, &mut files, &mut found)?
        } else {
            FollowUps::default()
        };
        let is_idle = |own: &&Diagnostic| {
            own.code == "missing-id" || (own.code == "empty-file" && !derivation.entries.is_empty())
        };
        let diagnostics = project.relevant(project.diagnostics.iter().filter(|own| !is_idle(own)).chain(&found));
        let as_json = || {
            let mut fields = derived::json(&derivation);
            add_follow_ups(&mut fields, &tests);
            fields["files"] = files.iter().map(|(name, fate)| json!({"name": name, "status": fate.word()})).collect();
            fields
        };
        let as_text = || {
            let folder = shown(&args.output);
            let relations =
                (!is_on_signals || !derivation.entries.is_empty()).then(|| derived::text(&derivation, &folder));
            let count = is_on_signals
                .then(|| format!("Follow-up tests: {}, from {} tests\n", tests.tests.len(), project.timelines.len()));
            [
                self.messages(&project, &diagnostics),
                follow_up_text(&tests),
                relations.unwrap_or_default(),
                count.unwrap_or_default(),
            ]
            .concat()
        };
        Ok(self.report(&diagnostics, as_json, as_text))
    }

    fn follow_ups(
        &self,
        project: &Project,
        args: &DeriveArgs,
        is_whole: bool,
        files: &mut Vec<(String, Fate)>,
        found: &mut Vec<Diagnostic>,
    ) -> Result<FollowUps, Vec<Diagnostic>> {
        let path = args.output.join(FOLLOW_UPS);
        let folder = OutputFolder::open(&path, args.language.word()).map_err(|error| vec![error])?;
        let to_project = folder.path_to(&args.inputs.folder).map_err(|error| vec![error])?;
        let specifications = project.specifications(&project.formalize(&self.bar));
        let signals = project.signals_with_stated_labels(&specifications);
        let model = shall_verify::Model::new(&specifications, &signals, project.settings());
        let mut own = follow_ups(&model, &generate::existing(project, &args.inputs.folder, &folder));
        let timelines: Vec<_> = own.tests.iter().map(|test| test.timeline.clone()).collect();
        let (written, incomplete) = scripts::rewrite(args.language, &timelines, &signals, &to_project);
        if !incomplete.is_empty() {
            let message = format!("a comment stands for a call of the bench in {}", incomplete.join(", "));
            let warning = Diagnostic::warning("incomplete-test", &Location::file(shown(&path)), message);
            found.push(warning.help("put the calls in before you run these tests"));
        }
        for (index, why) in written.left_out.iter().rev() {
            let message = format!(
                "{} cannot be written as {}: {why}",
                own.tests.remove(*index).timeline.id,
                args.language.word()
            );
            found.push(Diagnostic::warning("unwritable-test", &Location::file(shown(&path)), message));
        }
        let outputs =
            written.files.iter().map(|file| Output { name: &file.name, content: &file.content, is_test: false });
        let fates = folder.write(&outputs.collect::<Vec<_>>(), is_whole, found).map_err(|error| vec![error])?;
        files.extend(fates.into_iter().map(|(name, fate)| (format!("{FOLLOW_UPS}/{name}"), fate)));
        Ok(own)
    }
}
