//! What `shall robust` does beside generating: decisions, stated results, a model, existing tests and the HTML report.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use serde_json::{Value, json};
use shall_core::{Diagnostic, Location};
use shall_disk::{Content, shown};
use shall_project::{CONFIG_FILE, Preferences, Progress};
use shall_robust::model::{Confinement, Consultant, Consultation, Options, Permission};
use shall_robust::report::{Existing, Report};
use shall_robust::review::{Item, LastRun, REVIEW_FILE, Review, Ruling};
use shall_robust::{Choices, Knowledge, Origin, Outcome, Session, check_stated};
use shall_write::html::robust_report;

use super::context::{IndexArgs, REPOSITORY};
use super::llm::{HEADING, LlmArgs, Models, needs_model};
use crate::output::deliver_bytes;

const PAGE: &str = "report.html";
/// A repository that nobody has named, and that no model needs, is indexed up to this many files.
const MOST_FILES_UNASKED: usize = 3000;
/// A folder of sources with one of these names is a part of a project, not the whole.
const SOURCE_FOLDERS: [&str; 4] = ["src", "source", "sources", "lib"];

#[derive(Debug, Args)]
pub struct AssistArgs {
    /// A source file of the existing tests or their framework, for the coverage before and after (repeatable)
    #[arg(long, value_name = "FILE")]
    tests: Vec<PathBuf>,
    /// A further flag for compiling and linking the existing tests (repeatable)
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true, requires = "tests")]
    tests_flag: Vec<String>,
    /// The decisions of `shall robust-review` [default: review.toml in OUT]
    #[arg(long, value_name = "FILE")]
    review: Option<PathBuf>,
    /// The folder with the requirements and documents [default: the nearest with shall.toml or .git]
    #[arg(long, value_name = "DIR", help_heading = REPOSITORY)]
    repository: Option<PathBuf>,
    #[command(flatten)]
    index: IndexArgs,
    #[command(flatten)]
    llm: LlmArgs,
    /// Compile and run the code that the model writes, in a bubblewrap sandbox where that is installed
    #[arg(long, help_heading = HEADING)]
    run_model_code: bool,
    /// Run a model's code without the sandbox
    #[arg(long, help_heading = HEADING)]
    no_sandbox: bool,
    /// The most questions to ask
    #[arg(long, value_name = "N", default_value_t = 60, help_heading = HEADING)]
    llm_limit: usize,
    /// How often one test is asked for, with the compiler's errors or the missing coverage
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=10), help_heading = HEADING)]
    llm_rounds: u8,
    /// The most tokens of retrieved context in a question
    #[arg(long, value_name = "TOKENS", default_value_t = 1500, value_parser = value_parser!(u32).range(50..), help_heading = HEADING)]
    llm_budget: u32,
    /// Ask about this function only (repeatable)
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    llm_function: Vec<String>,
}

/// All that has been read and checked before the search, so that a fault in it costs no time.
pub struct Assistant<'a> {
    arguments: &'a AssistArgs,
    session: &'a Session,
    output: &'a Path,
    review: Review,
    knowledge: Knowledge,
    models: Models,
    existing: Vec<shall_robust::TestRun>,
    diagnostics: Vec<Diagnostic>,
}

/// What the assistant adds to the report of a run.
pub struct Additions {
    page: PathBuf,
    existing: Option<Existing>,
    consulted: Option<(String, Consultation)>,
}

/// The project that a source file belongs to.
fn root_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    let is_home = |folder: &Path| std::env::home_dir().is_some_and(|home| home == folder);
    let marked =
        folder.ancestors().find(|up| [CONFIG_FILE, ".git"].iter().any(|mark| up.join(mark).exists()) && !is_home(up));
    let whole = folder.parent().filter(|_| SOURCE_FOLDERS.iter().any(|name| folder.ends_with(name)));
    marked.or(whole).unwrap_or(folder).to_owned()
}

impl AssistArgs {
    pub fn prepare<'a>(
        &'a self,
        session: &'a Session,
        output: &'a Path,
        bar: &dyn Progress,
    ) -> Result<Assistant<'a>, Vec<Diagnostic>> {
        let one = |error| vec![error];
        let review = Review::read(&self.review.clone().unwrap_or_else(|| output.join(REVIEW_FILE))).map_err(one)?;
        let first =
            session.units().into_iter().flat_map(|unit| unit.files).next().map(|file| file.path).unwrap_or_default();
        let root = self.repository.clone().unwrap_or_else(|| root_of(&first));
        let (preferences, mut diagnostics) = (Preferences::of(&root).map_err(one)?, Vec::new());
        let models = self.llm.clients(preferences.llm.as_ref(), output, false, &mut diagnostics)?;
        if models.clients.is_empty() && (self.run_model_code || !self.llm_function.is_empty()) {
            return Err(needs_model(
                if self.run_model_code { "--run-model-code" } else { "--llm-function" },
                diagnostics,
            ));
        }
        let mut repository = self.index.repository(&root, &preferences);
        repository.excluded.push(output.to_owned());
        repository.most_files = (self.repository.is_none() && models.clients.is_empty()).then_some(MOST_FILES_UNASKED);
        let index = self.index.open(&repository, output, bar).map_err(one)?;
        // A missing brace in some other file is no news here; requirements that cannot be read are.
        let is_named = |file: &str| {
            repository
                .requirements
                .iter()
                .filter_map(|path| repository.name_of(path))
                .any(|name| file.starts_with(&name))
        };
        diagnostics.extend(
            index
                .diagnostics
                .iter()
                .filter(|one| one.code != "partly-indexed" || is_named(&one.location.file))
                .cloned(),
        );
        let existing = if self.tests.is_empty() {
            Vec::new()
        } else {
            session.existing(&self.tests, &self.tests_flag).map_err(one)?
        };
        Ok(Assistant {
            arguments: self,
            session,
            output,
            review,
            knowledge: Knowledge { repository, index },
            models,
            existing,
            diagnostics,
        })
    }
}

impl Assistant<'_> {
    fn confinement(&mut self, is_allowed: bool) -> Confinement {
        let permission = match (is_allowed, self.arguments.no_sandbox) {
            (false, _) => Permission::Denied,
            (true, false) => Permission::Sandboxed,
            (true, true) => Permission::Unconfined,
        };
        Confinement::new(permission, self.session, &self.knowledge.repository.root, &mut self.diagnostics)
    }

    fn consult(
        &mut self,
        outcome: &mut Outcome,
        confinement: &Confinement,
        bar: &dyn Progress,
    ) -> Result<Option<(String, Consultation)>, Diagnostic> {
        let Some(client) = self.models.clients.first() else {
            let count = self.review.decisions.values().filter(|one| one.decision == Ruling::Refine).count();
            self.diagnostics.extend((count > 0).then(|| {
                Diagnostic::note(
                    "not-refined",
                    &self.review.place,
                    format!("this run has no model; tests that wait to be refined: {count}"),
                )
                .help("name a model with --llm-url, or edit the test's `body` in this file and approve it")
            }));
            return Ok(None);
        };
        let AssistArgs { llm_limit, llm_rounds, llm_budget, llm_function, .. } = self.arguments;
        let options = &Options {
            limit: *llm_limit,
            rounds: (*llm_rounds).into(),
            budget: *llm_budget as usize,
            functions: llm_function.clone(),
        };
        let Self { session, knowledge, review, .. } = &*self;
        let done = Consultant { session, knowledge, review, client, confinement, options }.consult(outcome, bar)?;
        self.diagnostics.extend(self.models.conclude_for(client.model(), done.usage, &done.failures));
        Ok(Some((client.model().to_owned(), done)))
    }

    /// The whole run: the generated tests with those that people have kept, then the stated results, then the model's.
    pub fn generate(&mut self, bar: &dyn Progress) -> Result<(Outcome, Additions), Diagnostic> {
        let session = self.session;
        let (approved, kept): (Vec<_>, Vec<_>) =
            self.review.kept(&session.units()).into_iter().partition(|test| test.origin == Origin::Model);
        let mut outcome =
            session.generate(&Choices { kept: &kept, is_rejected: &|test| self.review.is_rejected(test) }, bar);
        // To approve a model's test is to allow that one test to run.
        let confinement = self.confinement(self.arguments.run_model_code || !approved.is_empty());
        if !approved.is_empty() {
            outcome.tests.extend(confinement.run(session, &approved));
            outcome.coverage = session.coverage(&outcome.tests.iter().collect::<Vec<_>>())?;
        }
        check_stated(session, &self.knowledge, &self.review, &mut outcome)?;
        let confinement = if self.arguments.run_model_code { confinement } else { Confinement::default() };
        let consulted = self.consult(&mut outcome, &confinement, bar)?;
        self.review.judge(&mut outcome);
        let existing = Existing::measure(session, &self.existing, &mut outcome)?;
        outcome.diagnostics.append(&mut self.diagnostics);
        Ok((outcome, Additions { page: self.output.join(PAGE), existing, consulted }))
    }

    /// Writes the record for a review, and the page.
    pub fn write(&self, outcome: &Outcome, additions: &Additions) -> Result<(), Diagnostic> {
        let nothing = Consultation::default();
        let consulted = additions.consulted.as_ref().map_or(&nothing, |(_, done)| done);
        let item = |run: &shall_robust::TestRun| {
            let refined = consulted.refinements.iter().find(|(new, _)| *new == run.test.name);
            Item { replaces: refined.map(|(_, old)| old.clone()), ..Item::new(run, self.session.code(&run.test)) }
        };
        let run = LastRun::new(consulted.proposals.iter().cloned().chain(outcome.tests.iter().map(item)).collect());
        run.write(self.output)?;
        let diagnostics: Vec<_> = outcome.diagnostics.iter().collect();
        let report = Report {
            outcome,
            existing: additions.existing.as_ref(),
            items: &run.items,
            review: &self.review,
            diagnostics: &diagnostics,
        };
        let title = outcome.units.iter().map(|unit| unit.name.as_str()).collect::<Vec<_>>().join(", ");
        let refuse = |why: String| Diagnostic::error("bad-output", &Location::file(shown(&additions.page)), why);
        if std::fs::read(&additions.page)
            .is_ok_and(|old| !String::from_utf8_lossy(&old).contains("name=\"generator\" content=\"shall "))
        {
            return Err(refuse("this is no report of shall's, so it is not replaced".to_owned())
                .help("move it, or give --output another folder"));
        }
        deliver_bytes(
            robust_report(&title, &report.data(), &report.summary()).as_bytes(),
            Some(&additions.page),
            Content::Record,
        )
        .map_err(refuse)
    }
}

impl Additions {
    /// Adds its fields to the JSON document of the run.
    pub fn json(&self, outcome: &Outcome, mut fields: Value) -> Value {
        fields["report"] = shown(&self.page).into();
        fields["existing"] = json!(self.existing.as_ref().map(|existing| existing.json(outcome)));
        fields["model"] = json!(self.consulted.as_ref().map(|(model, done)| done.json(model)));
        fields
    }

    pub fn text(&self) -> String {
        let consulted = self.consulted.as_ref().map(|(model, done)| done.text(model));
        let parts =
            [consulted, self.existing.as_ref().map(Existing::text), Some(format!("Report: {}\n", self.page.display()))];
        parts.into_iter().flatten().collect()
    }
}
