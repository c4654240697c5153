//! `shall metamorphic run`: relations against a service or a program.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, value_parser};
use shall_core::Diagnostic;
use shall_metamorphic::report::ran;
use shall_metamorphic::{self as meta, Api, Credentials, Limits, Options, Program, Relation, Runner, Service, Target};
use shall_project::Progress;
use shall_write::text;

use super::super::{Outcome, Reporter, Status};
use super::{Relations, read_api, refusal};
use crate::args::{Destination, words};
use crate::output::log;

#[derive(Debug, Args)]
pub struct RunArgs {
    #[command(flatten)]
    relations: Relations,
    /// OpenAPI 3 or Swagger 2, or a program's schemas, as JSON or YAML
    #[arg(long, value_name = "FILE")]
    api: PathBuf,
    /// The service's address; nothing else is ever called
    #[arg(long, value_name = "URL", required_unless_present = "command", conflicts_with = "command")]
    base_url: Option<String>,
    /// A program with its arguments, which reads JSON from standard input and writes JSON
    #[arg(long, value_name = "COMMAND")]
    command: Option<String>,
    /// Send POST, PUT, PATCH and DELETE too, and stock empty lists
    #[arg(long)]
    allow_writes: bool,
    /// A header for every request; $NAME stands for a variable of the environment (repeatable)
    #[arg(long = "header", short = 'H', value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// A user and their header, as in 'alice=Authorization: Bearer $ALICE'; the first is the usual one (repeatable)
    #[arg(long = "user", value_name = "USER=NAME: VALUE")]
    users: Vec<String>,
    /// A fixed value for a parameter, such as an id in a path (repeatable)
    #[arg(long = "param", value_name = "NAME=VALUE")]
    parameters: Vec<String>,
    /// A field that changes from call to call, and is not to be compared (repeatable)
    #[arg(long, value_name = "FIELD")]
    ignore: Vec<String>,
    /// How many source inputs to draw for each relation
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// Another number gives other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most requests in a second [default: 5, and no limit on loopback]
    #[arg(long, value_name = "N", value_parser = positive)]
    rate: Option<f64>,
    /// The longest wait for one answer
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    #[arg(default_value_t = Limits::default().timeout.as_secs_f64())]
    timeout: f64,
    /// The largest answer that is read
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().max_bytes)]
    max_response: u64,
    /// Also exit with 1 if a relation has one of these statuses
    #[arg(long, value_name = "STATUS,...", value_delimiter = ',', value_parser = ["violated", "vacuous", "error"])]
    fail_on: Vec<String>,
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<RunFormat>,
    #[command(flatten)]
    destination: Destination,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum RunFormat {
    Text,
    Json,
    Junit,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.001..=1e6).contains(number)).ok_or("give a number from 0.001 to 1000000")
}

impl RunArgs {
    /// Whether it reports as JSON, and where to.
    pub(super) fn reporting(&self) -> (bool, Option<&Destination>) {
        (self.format() == RunFormat::Json, Some(&self.destination))
    }

    fn format(&self) -> RunFormat {
        let implied = || self.destination.implied(&[("json", RunFormat::Json), ("xml", RunFormat::Junit)]);
        self.format.or_else(implied).unwrap_or(RunFormat::Text)
    }

    fn runner(&self, api: Api) -> Result<Runner, Vec<Diagnostic>> {
        let variable = |name: &str| std::env::var(name).ok();
        let credentials = Credentials::new(&self.headers, &self.users, &self.parameters, &variable);
        let credentials = credentials.map_err(|(flag, why)| refusal(flag, why))?;
        let limits =
            Limits { timeout: Duration::from_secs_f64(self.timeout), max_bytes: self.max_response, rate: self.rate };
        let target = match (&self.base_url, self.command.as_deref()) {
            (Some(url), _) => {
                Target::Service(Service::new(url, &api, &limits).map_err(|why| refusal("--base-url", why))?)
            }
            (None, command) => {
                let program = words(command.unwrap_or_default()).and_then(|words| Program::new(words, &limits));
                Target::Program(program.map_err(|why| refusal("--command", why))?)
            }
        };
        let (rounds, ignored) = (self.runs.into(), self.ignore.clone());
        Ok(Runner::new(
            api,
            target,
            Options { rounds, seed: self.seed, allows_writes: self.allow_writes, ignored, credentials },
        ))
    }
}

impl Reporter<'_> {
    pub(super) fn run_relations(&self, args: &RunArgs) -> Outcome {
        let mut found = Vec::new();
        let api = read_api(&args.api, &mut found)?;
        let relations = self.relations(&args.relations, Some(&args.api), &mut found)?;
        let mut runner = args.runner(api)?;
        self.bar.begin("running relations", relations.len());
        let run = |relation: Relation| {
            let finding = runner.run(&relation);
            self.bar.step();
            (relation, finding)
        };
        let all: Vec<_> = relations.into_iter().map(run).collect();
        let diagnostics: Vec<_> = found.iter().chain(&runner.diagnostics).collect();
        let messages = text::diagnostics(None, diagnostics.iter().copied(), self.destination.all);
        let status = match args.format() {
            RunFormat::Junit => {
                self.bar.clear();
                log(&messages);
                self.export(&diagnostics, ran::junit(&all, &diagnostics))
            }
            _ => self.report(&diagnostics, || ran::json(&all, args.seed), || messages + &ran::text(&all, args.seed)),
        };
        let fails =
            |own: meta::Status| own == meta::Status::Violated || args.fail_on.iter().any(|word| word == own.word());
        Ok(status.max(if all.iter().any(|(_, finding)| fails(finding.status)) {
            Status::GateFailed
        } else {
            Status::Ran
        }))
    }
}
