//! `shall generate`: the missing tests.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use shall_core::timeline::Timeline;
use shall_core::{Diagnostic, Location};
use shall_disk::shown;
use shall_generate::Planner;
use shall_generate::tour::{Criterion, MAX_PATHS, Tour};
use shall_model::Machine;
use shall_project::{Output, OutputFolder, Progress, Project};
use shall_verify::Model;
use shall_write::scripts::{self, Language};
use shall_write::suites::generated::{Generation, Plan};

use super::lookup::errors;
use super::model::Selection;
use super::{Outcome, Reporter};
use crate::args::{Format, Inputs};

#[derive(Debug, Args)]
pub struct GenerateArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write the tests into
    #[arg(long, short, value_name = "OUT")]
    output: PathBuf,
    /// Write tests for every obligation, not only for those that no test meets
    #[arg(long)]
    all: bool,
    /// The language of the tests
    #[arg(long = "as", value_name = "LANGUAGE", default_value = "steps", value_parser = language())]
    language: Language,
    /// What the tests have to cover
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// With --by paths, the changes of state in a path [default: 6, or fewer where that makes over 32 paths]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=64))]
    depth: Option<u16>,
    #[command(flatten)]
    selection: Selection,
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
enum By {
    /// The obligations of the level
    #[default]
    Obligations,
    /// Each state of `shall model`
    States,
    /// Each transition of `shall model`
    Transitions,
    /// Each transition, and each path from the start up to a depth
    Paths,
}

impl GenerateArgs {
    fn criterion(&self) -> Option<Criterion> {
        match self.by {
            By::Obligations => None,
            By::States => Some(Criterion::States),
            By::Transitions => Some(Criterion::Transitions),
            By::Paths => Some(Criterion::Paths(self.depth.map(usize::from))),
        }
    }

    /// A warning for each machine whose paths are shorter than --depth asks.
    fn shortened(&self, tour: &Tour, machines: &[Machine]) -> Vec<Diagnostic> {
        let is_short =
            |(_, depth): &(_, &usize)| self.by == By::Paths && self.depth.is_some_and(|asked| **depth < asked.into());
        let warn = |(machine, depth): (&Machine, &usize)| {
            let message =
                format!("the paths of {} stop at depth {depth}, as more would make over {MAX_PATHS}", machine.name);
            Diagnostic::warning("too-many-paths", &Location::file(shown(&self.output)), message)
        };
        machines.iter().zip(&tour.depths).filter(is_short).map(warn).collect()
    }
}

pub(super) fn language() -> impl TypedValueParser<Value = Language> {
    let find =
        |word: String| Language::ALL.into_iter().find(|language| language.word() == word).unwrap_or(Language::Steps);
    PossibleValuesParser::new(Language::ALL.map(Language::word)).map(find)
}

/// The project's tests, without those that this run replaces.
pub(super) fn existing(project: &Project, base: &Path, folder: &OutputFolder) -> Vec<Timeline> {
    let replaceable = folder.replaceable();
    let is_replaced = |timeline: &Timeline| {
        let file = Path::new(&*timeline.location.file);
        let paths = [base.join(file), file.to_owned()].into_iter();
        !replaceable.is_empty()
            && paths.filter_map(|path| path.canonicalize().ok()).any(|path| replaceable.contains(&path))
    };
    project.timelines.iter().filter(|timeline| !is_replaced(timeline)).cloned().collect()
}

impl Reporter<'_> {
    pub(super) fn generate(&self, args: &GenerateArgs) -> Outcome {
        let project = self.load(&args.inputs)?;
        let folder = OutputFolder::open(&args.output, args.language.word()).map_err(|error| vec![error])?;
        // A folder of tests that is about to be made is no fault of the project.
        let existed = args.output.exists();
        let to_project = folder.path_to(&args.inputs.folder).map_err(|error| vec![error])?;
        let is_missing = |diagnostic: &Diagnostic| diagnostic.code == "missing-file";
        let project =
            if !existed && project.diagnostics.iter().any(is_missing) { self.load(&args.inputs)? } else { project };
        let errors: Vec<_> = errors(&project).cloned().collect();
        if project.requirements.is_empty() && !errors.is_empty() {
            return Err(errors);
        }
        let formal = project.formalize(&self.bar);
        let specifications = project.specifications(&formal);
        let signals = project.signals_with_stated_labels(&specifications);
        let model = Model::new(&specifications, &signals, project.settings());
        let is_wanted = args.selection.requirements(&project)?;
        let (mut own, machines): (_, Vec<Machine>);
        let mut plan = if let Some(criterion) = args.criterion() {
            machines = args.selection.machines(&project, &project.declared_basis(&formal))?;
            self.bar.begin("planning tests", machines.len());
            let tour = Planner::new(&model).tour(&machines, criterion, &|| self.bar.step());
            own = args.shortened(&tour, &machines);
            Plan::Tour(tour, &machines)
        } else {
            let existing = if args.all { Vec::new() } else { existing(&project, &args.inputs.folder, &folder) };

            self.bar.begin("planning tests", model.obligations.len());
            own = Vec::new();
            let planner = Planner::new(&model).dismissing(project.dismissed_among(&existing));
            Plan::Suite(planner.suite(&existing, &is_wanted, &|| self.bar.step()))
        };
        let files = scripts_of(&mut plan, &model, args, &to_project, &mut own);
        let is_test = |index: usize| index == 0 || args.language == Language::Steps;
        let outputs = files.iter().enumerate().map(|(index, file)| Output {
            name: &file.name,
            content: &file.content,
            is_test: is_test(index),
        });
        // With a part left out or unread, the earlier tests for that part would look stale.
        let is_whole = errors.is_empty() && (0..project.requirements.len()).all(is_wanted);
        let files = folder.write(&outputs.collect::<Vec<_>>(), is_whole, &mut own).map_err(|error| vec![error])?;
        let diagnostics: Vec<_> = project.relevant(
            project
                .diagnostics
                .iter()
                .filter(|diagnostic| diagnostic.code != "empty-folder")
                .chain(&formal.diagnostics)
                .chain(&own),
        );
        let generation = Generation {
            model: &model,
            plan,
            by: ["obligations", "states", "transitions", "paths"][args.by as usize],
            folder: shown(&args.output),
            format: args.language.word(),
            files,
        };
        Ok(self.report(
            &diagnostics,
            || generation.json(),
            || self.messages(&project, &diagnostics) + &generation.text(),
        ))
    }
}

/// The files of a suite. A test that the language cannot express is taken out of the suite, with a warning.
fn scripts_of(
    plan: &mut Plan,
    model: &Model,
    args: &GenerateArgs,
    to_project: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<scripts::File> {
    let timelines: Vec<_> = plan.tests().iter().map(|test| test.timeline.clone()).collect();
    let written = scripts::write(args.language, &timelines, model.signals, to_project);
    for (index, why) in written.left_out.iter().rev() {
        let message = format!("{} cannot be written as {}: {why}", timelines[*index].id, args.language.word());
        plan.withdraw(*index, &message);
        diagnostics.push(Diagnostic::warning("unwritable-test", &Location::file(shown(&args.output)), message));
    }
    written.files
}
