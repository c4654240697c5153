//! `shall simulate`: the tests against the rules.

use clap::Args;
use rayon::prelude::*;
use shall_core::timeline::Timeline;
use shall_core::{Diagnostic, Location, closest};
use shall_project::{CONFIG_FILE, Progress, Project};
use shall_simulate::{Outcome as Passing, Simulator};
use shall_write::suites::simulated::Simulated;

use super::{Outcome, Reporter};
use crate::args::{Inputs, Report};

#[derive(Debug, Args)]
pub struct SimulateArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// Only the tests whose id has this text, each with its outputs over time (repeatable)
    #[arg(long, value_name = "ID")]
    test: Vec<String>,
    /// Exit with 1 if a check has one of these outcomes
    #[arg(long, value_name = "OUTCOME,...", value_delimiter = ',', value_parser = ["open", "fail"])]
    fail_on: Vec<String>,
    #[command(flatten)]
    pub report: Report,
}

fn chosen<'p>(project: &'p Project, ids: &[String]) -> Result<Vec<&'p Timeline>, Vec<Diagnostic>> {
    let unknown =
        ids.iter().filter(|id| project.timelines.iter().all(|timeline| !timeline.id.contains(*id))).map(|id| {
            let near = closest(id, project.timelines.iter().map(|timeline| timeline.id.as_str()));
            let help =
                near.map_or("`shall inspect` lists the tests".to_owned(), |near| format!("did you mean `{near}`?"));
            Diagnostic::error("unknown-test", &Location::file(CONFIG_FILE), format!("no test has `{id}` in its id"))
                .help(help)
        });
    let errors: Vec<_> = unknown.collect();
    let is_chosen = |timeline: &&Timeline| ids.is_empty() || ids.iter().any(|id| timeline.id.contains(id));
    if errors.is_empty() {
        Ok(project.timelines.iter().filter(|timeline| timeline.void.is_none()).filter(is_chosen).collect())
    } else {
        Err(errors)
    }
}

impl Reporter<'_> {
    pub(super) fn simulate(&self, args: &SimulateArgs) -> Outcome {
        let project = self.load(&args.inputs)?;
        let timelines = chosen(&project, &args.test)?;
        let formal = project.formalize(&self.bar);
        let specifications = project.specifications(&formal);
        let model = project.model(&specifications);
        self.bar.begin("simulating tests", timelines.len());
        let run = |timeline| {
            let simulation = Simulator::for_test(&model, timeline).run(timeline);
            self.bar.step();
            (timeline, simulation)
        };
        let simulated = Simulated { model: &model, tests: timelines.into_par_iter().map(run).collect() };
        let diagnostics: Vec<_> = project.diagnostics.iter().chain(&formal.diagnostics).collect();
        let is_detailed = self.destination.all || !args.test.is_empty();
        let status = self.report(
            &diagnostics,
            || simulated.json(),
            || self.messages(&project, &diagnostics) + &simulated.text(is_detailed),
        );
        let checks = simulated.tests.iter().flat_map(|(_, simulation)| &simulation.checks);
        let is_refused = |outcome: Passing| args.fail_on.iter().any(|word| word == outcome.word());
        let count = checks.filter(|check| is_refused(check.outcome)).count();
        let failure = (count > 0).then(|| format!("{count} of the checks came out as {}", args.fail_on.join(" or ")));
        Ok(status.gated(failure.as_slice()))
    }
}
