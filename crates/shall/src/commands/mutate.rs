//! `shall mutate`: which faults in the rules the tests would catch.

use clap::Args;
use shall_generate::mutation::{mutants, score};
use shall_project::Progress;
use shall_write::suites::mutated::Mutated;

use super::lookup::wanted;
use super::{Outcome, Reporter};
use crate::args::{Inputs, Report, percent};

#[derive(Debug, Args)]
pub struct MutateArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// Only the rules of this requirement (repeatable)
    #[arg(long)]
    id: Vec<String>,
    /// Exit with 1 if the tests catch less than this share of the mutants that break the rules
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    min_score: Option<f64>,
    #[command(flatten)]
    pub report: Report,
}

impl Reporter<'_> {
    pub(super) fn mutate(&self, args: &MutateArgs) -> Outcome {
        let project = self.load(&args.inputs)?;
        let is_wanted = wanted(&project, &args.id)?;
        let formal = project.formalize(&self.bar);
        let specifications = project.specifications(&formal);
        let model = project.model(&specifications);
        let mut mutants = mutants(&model);
        mutants.retain(|mutant| is_wanted(model.rules[mutant.origin].requirement));
        self.bar.begin("trying mutants", mutants.len());
        let mutants = score(&model, mutants, &project.timelines, &|| self.bar.step());
        let mutated = Mutated { model: &model, timelines: &project.timelines, mutants };
        let diagnostics: Vec<_> = project.relevant(project.diagnostics.iter().chain(&formal.diagnostics));
        let status = self.report(
            &diagnostics,
            || mutated.json(),
            || self.messages(&project, &diagnostics) + &mutated.text(self.destination.all),
        );
        let failure = args.min_score.and_then(|least| match mutated.score() {
            // A gate that has nothing to look at must not pass.
            None => Some("there are no mutants to catch".to_owned()),
            Some(score) => (score < least).then(|| format!("the mutation score {score:.1} % is below {least} %")),
        });
        Ok(status.gated(failure.as_slice()))
    }
}
