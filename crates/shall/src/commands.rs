//! Runs a command: loads the project, asks for the report in the chosen form, and decides the exit status.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use shall_core::{Diagnostic, Location, Severity, closest};
use shall_eval::{Answers, Score};
use shall_project::{CONFIG_FILE, Project, discover, write_atomically};
use shall_verify::Coverage;
use shall_write::{json, text};

use crate::args::{Command, Destination, Format, Gate, Inputs, RulesFormat};
use crate::output::{deliver, log};
use crate::progress::Bar;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Ran = 0,
    GateFailed = 1,
    BadInput = 2,
}

/// How one command reports.
struct Reporter<'a> {
    is_json: bool,
    destination: &'a Destination,
    bar: Bar,
}

pub fn run(command: &Command) -> Status {
    let to_terminal = Destination::default();
    let (is_json, destination) = match command {
        Command::Init { format, .. } => (*format == Format::Json, &to_terminal),
        Command::Formalize { format, destination, .. } => (*format == RulesFormat::Json, destination),
        Command::Check { report, .. }
        | Command::Explain { report, .. }
        | Command::Inspect { report, .. }
        | Command::Terms { report, .. }
        | Command::Score { report, .. } => (report.format == Format::Json, &report.destination),
    };
    let reporter = Reporter { is_json, destination, bar: Bar::new() };
    let result = match command {
        Command::Init { folder, force, .. } => reporter.init(folder, *force),
        Command::Check { inputs, gate, .. } => reporter.check(inputs, gate),
        Command::Explain { id, inputs, .. } => reporter.explain(inputs, id),
        Command::Inspect { inputs, .. } => reporter.inspect(inputs),
        Command::Formalize { inputs, id, format, .. } => reporter.formalize(inputs, id, *format),
        Command::Terms { inputs, .. } => reporter.terms(inputs),
        Command::Score { inputs, labels, claims, .. } => reporter.score(inputs, [labels, claims]),
    };
    result.unwrap_or_else(|errors| reporter.refuse(&errors))
}

/// A command's status, or the errors that kept it from giving any report.
type Outcome = Result<Status, Vec<Diagnostic>>;

/// The requirements with an id, in any letter case.
fn find(project: &Project, id: &str) -> Result<Vec<usize>, Vec<Diagnostic>> {
    let with = |same: &dyn Fn(&str) -> bool| {
        (0..project.requirements.len()).filter(|&index| same(&project.requirements[index].id)).collect::<Vec<_>>()
    };
    [with(&|known| known == id), with(&|known| known.eq_ignore_ascii_case(id))]
        .into_iter()
        .find(|found| !found.is_empty())
        .ok_or_else(|| {
            let near = closest(id, project.requirements.iter().map(|requirement| requirement.id.as_str()));
            let help = near
                .map_or("`shall inspect` lists the requirements".to_owned(), |near| format!("did you mean `{near}`?"));
            let error = Diagnostic::error(
                "unknown-requirement",
                &Location::file(CONFIG_FILE),
                format!("no requirement is called `{id}`"),
            )
            .help(help);
            project
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.severity == Severity::Error)
                .cloned()
                .chain([error])
                .collect()
        })
}

/// Why the gate fails, if it does.
fn gate_failures(gate: &Gate, coverage: &Coverage) -> Vec<String> {
    let present = gate.fail_on.iter().filter(|&&verdict| coverage.count(verdict) > 0);
    let verdicts = present.map(|&verdict| format!("{} {}", coverage.count(verdict), verdict.word()));
    let short = gate
        .min_coverage
        .filter(|least| coverage.percent() < *least)
        .map(|least| format!("coverage {:.1} % is below {least} %", coverage.percent()));
    // A gate that has nothing to look at must not pass.
    let is_empty = !gate.fail_on.is_empty() && coverage.requirements.is_empty();
    verdicts.chain(short).chain(is_empty.then(|| "there are no requirements".to_owned())).collect()
}

impl Reporter<'_> {
    fn load(&self, inputs: &Inputs) -> Result<Project, Vec<Diagnostic>> {
        Project::load(&inputs.request(), &self.bar).map_err(|error| vec![error])
    }

    fn refuse(&self, errors: &[Diagnostic]) -> Status {
        self.bar.clear();
        log(&text::diagnostics(None, errors, true));
        if self.is_json {
            let _ = deliver(&format!("{:#}\n", json::document(json!({}), errors)), None);
        }
        Status::BadInput
    }

    /// Delivers the report in the chosen form. Only the form that is wanted is built.
    fn report(
        &self,
        diagnostics: &[&Diagnostic],
        as_json: impl FnOnce() -> Value,
        as_text: impl FnOnce() -> String,
    ) -> Status {
        self.bar.clear();
        let report = if self.is_json {
            format!("{:#}\n", json::document(as_json(), diagnostics.iter().copied()))
        } else {
            as_text()
        };
        if let Err(why) = deliver(&report, self.destination.output.as_deref()) {
            log(&format!("error: {}\n", text::clean(&why)));
            return Status::BadInput;
        }
        let errors: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).collect();
        // Whoever sees only the status and the log has to learn the cause too.
        errors.iter().take(10).for_each(|error| {
            log(&format!("error: {}\n", text::clean(&format!("{}: {}", error.location, error.message))))
        });
        if errors.is_empty() { Status::Ran } else { Status::BadInput }
    }

    fn messages(&self, project: &Project, diagnostics: &[&Diagnostic]) -> String {
        let shown = diagnostics
            .iter()
            .copied()
            .filter(|diagnostic| self.destination.all || diagnostic.severity != Severity::Note);
        text::diagnostics(Some(project), shown, self.destination.all)
    }

    fn init(&self, folder: &Path, force: bool) -> Outcome {
        let path = folder.join(CONFIG_FILE);
        let name = path.strip_prefix(".").unwrap_or(&path).display().to_string();
        let refuse = |message: String| Diagnostic::error("init", &Location::file(&*name), message);
        if !folder.is_dir() {
            return Err(vec![refuse(format!("`{}` is not a folder", folder.display()))]);
        }
        if path.exists() && !force {
            return Err(vec![
                refuse("this file exists already, and is left as it is".to_owned()).help("--force replaces it"),
            ]);
        }
        let discovery = discover(folder);
        write_atomically(&path, discovery.config().as_bytes())
            .map_err(|error| vec![refuse(format!("this file cannot be written: {error}"))])?;
        let diagnostics: Vec<_> = discovery.diagnostics.iter().collect();
        Ok(self.report(
            &diagnostics,
            || json::init(&discovery, &name),
            || text::diagnostics(None, &discovery.diagnostics, true) + &text::init(&discovery, &name),
        ))
    }

    fn check(&self, inputs: &Inputs, gate: &Gate) -> Outcome {
        let project = self.load(inputs)?;
        let formal = project.formalize(&self.bar);
        let checked = project.check(&formal, &self.bar);
        let diagnostics: Vec<_> =
            project.diagnostics.iter().chain(&formal.diagnostics).chain(&checked.diagnostics).collect();
        let all: Vec<_> = (0..project.requirements.len()).collect();
        let status = self.report(
            &diagnostics,
            || json::check(&project, &formal, &checked.coverage, &all),
            || text::check(&project, &formal, &checked.coverage, &diagnostics, self.destination.all),
        );
        let failures = gate_failures(gate, &checked.coverage);
        if failures.is_empty() {
            return Ok(status);
        }
        log(&format!("the gate failed: {}\n", failures.join("; ")));
        Ok(status.max(Status::GateFailed))
    }

    fn explain(&self, inputs: &Inputs, id: &str) -> Outcome {
        let project = self.load(inputs)?;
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
            let each = chosen
                .iter()
                .map(|&index| text::explain(&project, &formal, index, &checked.coverage.requirements[index]) + "\n");
            each.collect::<String>()
                + &text::diagnostics(Some(&project), diagnostics.iter().copied(), self.destination.all)
        };
        Ok(self.report(&diagnostics, || json::check(&project, &formal, &checked.coverage, &chosen), as_text))
    }

    fn inspect(&self, inputs: &Inputs) -> Outcome {
        let project = self.load(inputs)?;
        let diagnostics: Vec<_> = project.diagnostics.iter().collect();
        let as_text = || {
            text::diagnostics(Some(&project), &project.diagnostics, self.destination.all)
                + &text::inspect(&project, self.destination.all)
        };
        Ok(self.report(&diagnostics, || json::inspect(&project), as_text))
    }

    fn formalize(&self, inputs: &Inputs, ids: &[String], format: RulesFormat) -> Outcome {
        let project = self.load(inputs)?;
        let named = ids.iter().map(|id| find(&project, id)).collect::<Result<Vec<_>, _>>()?.concat();
        let chosen = if ids.is_empty() { (0..project.requirements.len()).collect() } else { named };
        let formal = project.formalize(&self.bar);
        let diagnostics: Vec<_> = project.diagnostics.iter().chain(&formal.diagnostics).collect();
        let as_text = || match format {
            RulesFormat::Rules => shall_write::rule_file(&project, &formal, &chosen),
            _ => self.messages(&project, &diagnostics) + &text::formalize(&project, &formal, &chosen),
        };
        Ok(self.report(&diagnostics, || json::formalize(&project, &formal, &chosen), as_text))
    }

    fn terms(&self, inputs: &Inputs) -> Outcome {
        let project = self.load(inputs)?;
        let formal = project.formalize(&self.bar);
        let phrases = formal.unknown_phrases();
        let diagnostics: Vec<_> = project.diagnostics.iter().chain(&formal.diagnostics).collect();
        Ok(self.report(&diagnostics, || json::terms(&project, &phrases), || text::terms(&project, &phrases)))
    }

    fn score(&self, inputs: &Inputs, [labels, claims]: [&Option<PathBuf>; 2]) -> Outcome {
        let no_answers = |path: &Path, message: &str| {
            vec![Diagnostic::error("no-answers", &Location::file(path.display().to_string()), message)]
        };
        if let Some(missing) = [labels, claims].into_iter().flatten().find(|path| !path.is_file()) {
            return Err(no_answers(missing, "there is no such file"));
        }
        let project = self.load(inputs)?;
        let formal = project.formalize(&self.bar);
        let checked = project.check(&formal, &self.bar);
        let [labels, claims] = [(labels, "labels.csv"), (claims, "claims.csv")]
            .map(|(given, usual)| given.clone().unwrap_or_else(|| inputs.folder.join(usual)));
        let mut found = project.diagnostics.clone();
        let score = Score::new(
            &project,
            &formal,
            &checked.coverage,
            &Answers { labels: &labels, claims: &claims, gold: &inputs.folder.join("gold") },
            &mut found,
        );
        if score.is_empty() && found.is_empty() {
            return Err(no_answers(
                &inputs.folder,
                "this corpus has no labels.csv, claims.csv, gold folder or `meaning` column to score against",
            ));
        }
        let as_text = || score.to_string().lines().map(|line| text::clean(line) + "\n").collect();
        Ok(self.report(&found.iter().collect::<Vec<_>>(), || json!(score), as_text))
    }
}
