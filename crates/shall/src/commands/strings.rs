//! `shall strings`: test values for requirements on strings.

use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use shall_core::{Diagnostic, Location};
use shall_strings::model::{Consultation, Request, consult};
use shall_strings::{Options, Program, Solver, write};

use super::llm::{HEADING, LlmArgs, needs_model};
use super::{Outcome, Reporter};
use crate::args::{Destination, Inputs};
use crate::output::log;

#[derive(Debug, Args)]
pub struct StringsArgs {
    #[command(flatten)]
    inputs: Inputs,
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<StringsFormat>,
    #[command(flatten)]
    pub destination: Destination,
    /// Take every combination of kept and broken rules up to this many; past it, each rule alone and each pair
    #[arg(long, value_name = "N", default_value_t = Options::default().combinations, value_parser = value_parser!(u64).range(0..=4096))]
    combinations: u64,
    /// How many values to give for each scenario
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(1..=100))]
    values: u8,
    /// Another number gives other values
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// What to ask about the scenarios that would otherwise stay unknown
    #[arg(long, value_enum, default_value_t = SolverChoice::Auto)]
    solver: SolverChoice,
    /// How long the solver may work on each variable
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = value_parser!(u64).range(1..=86_400))]
    solver_timeout: u64,
    #[command(flatten)]
    llm: LlmArgs,
    /// The most questions to ask
    #[arg(long, value_name = "N", default_value_t = 200, help_heading = HEADING)]
    llm_limit: usize,
    /// Also ask for values and regular expressions for unread requirements, which stay unverified
    #[arg(long, help_heading = HEADING)]
    unverified: bool,
    /// Also ask about the impossible scenarios, for precision and recall
    #[arg(long, help_heading = HEADING)]
    measure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum StringsFormat {
    Text,
    Json,
    /// One row for each value
    Csv,
    /// A Scenario Outline with Examples for each variable
    Gherkin,
    /// A parametrized test for each variable
    Pytest,
    /// The scenarios as questions to Z3 or cvc5
    Smtlib,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum SolverChoice {
    /// Z3 if it is installed, or else cvc5, or else none
    Auto,
    Z3,
    Cvc5,
    None,
}

impl StringsArgs {
    fn solver(&self) -> Result<Option<Solver>, Program> {
        let named = |program: Program| if program.is_installed() { Ok(Some(program)) } else { Err(program) };
        let program = match self.solver {
            SolverChoice::Auto => [Program::Z3, Program::Cvc5].into_iter().find(|program| program.is_installed()),
            SolverChoice::Z3 => named(Program::Z3)?,
            SolverChoice::Cvc5 => named(Program::Cvc5)?,
            SolverChoice::None => None,
        };
        Ok(program.map(|program| Solver { program, time: Duration::from_secs(self.solver_timeout) }))
    }

    pub fn format(&self) -> StringsFormat {
        use StringsFormat::{Csv, Gherkin, Json, Pytest, Smtlib, Text};
        let endings = [("json", Json), ("csv", Csv), ("feature", Gherkin), ("py", Pytest), ("smt2", Smtlib)];
        self.format.or_else(|| self.destination.implied(&endings)).unwrap_or(Text)
    }
}

fn not_installed(program: Program) -> Diagnostic {
    let error =
        Diagnostic::error("no-solver", &Location::file("--solver"), format!("`{}` is not on the PATH", program.name()));
    error.help("install it, or leave the flag out")
}

impl Reporter<'_> {
    pub(super) fn strings(&self, arguments: &StringsArgs) -> Outcome {
        let project = self.load(&arguments.inputs)?;
        let requirements: Vec<_> = project.selected().into_iter().map(|index| &project.requirements[index]).collect();
        let solver = arguments.solver().map_err(|program| vec![not_installed(program)])?;
        let StringsArgs { combinations, values, seed, .. } = *arguments;
        let options = Options { combinations, values: values.into(), seed, solver };
        let mut found = Vec::new();
        let models = arguments.llm.models(&project, &arguments.inputs.folder, false, &mut found)?;
        if models.clients.is_empty() && (arguments.unverified || arguments.measure) {
            return Err(needs_model(if arguments.measure { "--measure" } else { "--unverified" }, found));
        }
        let mut analysis = shall_strings::analyse(&requirements, &options);
        let request =
            Request { limit: arguments.llm_limit, measures: arguments.measure, serves_unread: arguments.unverified };
        let consulted = models.clients.first().map(|client| consult(&mut analysis.variables, client, request));
        if let Some(own) = &consulted {
            found.extend(own.diagnostics.iter().cloned().chain(models.conclude_for(
                &own.model,
                own.usage,
                &own.failures,
            )));
        }
        let scores = || consulted.as_ref().map(Consultation::text).unwrap_or_default();
        let variables = &analysis.variables;
        let diagnostics = project.relevant(project.diagnostics.iter().chain(&analysis.diagnostics).chain(&found));
        let messages = || self.messages(&project, &diagnostics);
        let document = match arguments.format() {
            StringsFormat::Text | StringsFormat::Json => {
                let text = || messages() + &write::text(variables, self.destination.all) + &scores();
                let json = || {
                    let mut fields = write::json(variables);
                    fields["model"] = consulted.as_ref().map(Consultation::json).into();
                    fields
                };
                return Ok(self.report(&diagnostics, json, text));
            }
            StringsFormat::Csv => write::csv(variables),
            StringsFormat::Gherkin => write::gherkin(variables),
            StringsFormat::Pytest => write::pytest(variables),
            StringsFormat::Smtlib => write::smtlib(variables),
        };
        self.bar.clear();
        log(&(messages() + &scores()));
        Ok(match arguments.format() {
            StringsFormat::Csv => self.export_exact(&diagnostics, document),
            _ => self.export(&diagnostics, document),
        })
    }
}
