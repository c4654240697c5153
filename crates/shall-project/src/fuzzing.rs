//! The way in for the fuzz targets: the stages of loading a project, on files in memory.

use shall_core::rule::Names;
use shall_core::timeline::Script;
use shall_core::{Diagnostic, Requirement, Signals};
use shall_read::{Calls, Options, Role, Source};

use crate::config::Config;
use crate::review::{Review, parse_decisions};
use crate::{CONFIG_FILE, Project, Request, Silent, Snapshot, bind, claims, filter, prose, rule_file};

/// A project of these inputs. `stored` has its settings, rules, decisions, baseline and results, told by their endings.
pub fn project(
    requirements: Vec<Requirement>,
    mut signals: Signals,
    stored: &[Source],
    read_scripts: impl FnOnce(&Signals, &Calls) -> Vec<Script>,
) -> Result<Project, Diagnostic> {
    let find = |ending: &str| stored.iter().find(|source| source.location.file.ends_with(ending));
    let overrides = [(Role::Requirements, Vec::new())].into();
    let mut request = Request { folder: env!("CARGO_MANIFEST_DIR").into(), overrides, ..Request::default() };
    let mut project = Project::load(&request, &Silent)?;
    let mut config = find(CONFIG_FILE).map(Config::parse).transpose()?.unwrap_or_default();
    let decisions = find("decisions.toml").map(parse_decisions).transpose()?.unwrap_or_default();
    request.trial = decisions.into_iter().map(|(decision, _)| decision).collect();
    request.trial.iter().filter(|decision| !decision.is_refusal).for_each(|decision| config.adopt(decision));

    let said = &mut Vec::new();
    let (calls, constants) = (config.calls(said), config.constants(said));
    let mut scripts = read_scripts(&signals, &calls);
    bind::learn(&scripts, &mut signals, said);
    prose::read(&mut scripts, &mut signals, &constants, &config, &calls, said);
    let names = Names { signals: &signals, constants: &constants };
    (project.terms, project.settings) = (config.terms(&names, said), config.settings(&names, said));
    let known = &mut bind::Bound::default();
    project.timelines = scripts.into_iter().map(|script| bind::bind(script, &signals, known).0).collect();
    project.selection = filter::select(&requirements, &[], config.filters(), said);
    project.claims = claims::from_tests(&requirements, &project.timelines, said);
    if let Some(rules) = find(".rules") {
        project.entries = rule_file::read(&rules.location, &rules.text(&config.options())?, &names, said);
    }
    project.cases = find(".xml").map(|source| shall_read::read_results(source, &Options::default()).items);
    project.baseline = find(".json").map(Snapshot::parse).transpose()?;
    (project.requirements, project.signals) = (requirements, signals);
    project.adopt(Review::read(&request, &Config::default(), &project.disk)?);
    Ok(project)
}
