//! The command line.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use shall_project::{Fault, Filter, Request, Role};

/// Tells whether tests really check English requirements, with evidence by line.
#[derive(Debug, Parser)]
#[command(
    version,
    after_help = "Exit status: 0 the command ran; 1 a gate failed; 2 bad usage, or an input could not be read."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Find the inputs in a folder and write shall.toml
    Init {
        /// The folder to search
        #[arg(default_value = ".", value_name = "DIR")]
        folder: PathBuf,
        /// Replace an existing shall.toml
        #[arg(long)]
        force: bool,
        /// Write a small project to try, into a new or empty folder
        #[arg(long, conflicts_with = "force")]
        example: bool,
        /// The form of the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Give a verdict for every requirement
    Check {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        report: crate::commands::CheckReport,
        #[command(flatten)]
        gate: Gate,
        /// Check again whenever an input changes, and say what that has changed
        #[arg(long, short, conflicts_with_all = ["llm_url", "llm_model", "second_opinion"])]
        watch: bool,
        /// Also ask the model about undecided pairs, as this judge of `eval`; that changes no verdict
        #[arg(long, value_name = "JUDGE", num_args = 0..=1, require_equals = true, default_missing_value = "zero-shot")]
        second_opinion: Option<shall_assist::ModelJudge>,
        #[command(flatten)]
        advice: crate::commands::AdviceArgs,
    },
    /// Accept, correct or reject rules and proposals, confirm or dismiss links, and waive obligations
    Review(crate::commands::ReviewArgs),
    /// Show one requirement: its text, rules, obligations, evidence and nearest misses
    Explain {
        /// The requirement's id
        id: String,
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        results: Results,
        #[command(flatten)]
        report: Report,
    },
    /// Show how the inputs were read
    Inspect {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        report: Report,
    },
    /// Show each requirement with the words read and its rules
    Formalize {
        #[command(flatten)]
        inputs: Inputs,
        /// Only this requirement (repeatable)
        #[arg(long)]
        id: Vec<String>,
        /// The form of the report [default: that of the ending of --output, or text]
        #[arg(long, value_enum)]
        format: Option<RulesFormat>,
        #[command(flatten)]
        destination: Destination,
    },
    /// Find faults in the requirements and tests themselves: conflicts, gaps, loose wording, idle tests
    Lint(crate::commands::LintArgs),
    /// Show the rules as state machines, with their unreachable states and dead ends
    Model(crate::commands::ModelArgs),
    /// Write the missing tests
    Generate(crate::commands::GenerateArgs),
    /// Show which faults in the rules the tests would catch
    Mutate(crate::commands::MutateArgs),
    /// Run the tests against the rules, and show the checks that a correct system may fail
    Simulate(crate::commands::SimulateArgs),
    /// Give test values for requirements on strings, and the reason where none can exist
    Strings(crate::commands::StringsArgs),
    /// Show what a C or C++ repository has on a function: its types, callers, tests, requirements and documents
    Context(crate::commands::ContextArgs),
    /// Write robustness tests for C and C++ files, run them under sanitizers, and report defects and coverage
    Robust(crate::commands::RobustArgs),
    /// Approve, reject or refine the tests that `robust` has written
    RobustReview(crate::commands::RobustReviewArgs),
    /// Derive relations between two calls from requirements, and run them against a service or a simulator
    #[command(subcommand)]
    Metamorphic(crate::commands::MetamorphicCommand),
    /// List the unknown phrases, with candidate signals and lines for [terms]
    Terms {
        #[command(flatten)]
        inputs: Inputs,
        #[command(flatten)]
        report: Report,
    },
    /// Measure judges of coverage on labelled, perturbed and synthetic pairs
    Eval(crate::commands::EvalArgs),
    /// Score a corpus against its known answers, and list each disagreement
    Score {
        #[command(flatten)]
        inputs: Inputs,
        /// Verdicts for pairs [default: labels.csv in DIR]
        #[arg(long, value_name = "FILE")]
        labels: Option<PathBuf>,
        /// The true links [default: claims.csv in DIR]
        #[arg(long, value_name = "FILE")]
        claims: Option<PathBuf>,
        /// The entities that the requirement models should have [default: entities.csv in DIR]
        #[arg(long, value_name = "FILE")]
        entities: Option<PathBuf>,
        #[command(flatten)]
        report: Report,
    },
    /// Print the script that lets a shell complete commands and flags
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Print the JSON Schema of shall.toml (`config`), or of a command's JSON
    Schema {
        #[arg(value_parser = crate::commands::schema_names())]
        name: String,
    },
}

#[derive(Debug, Args)]
pub struct Inputs {
    /// The folder that holds shall.toml
    #[arg(default_value = ".", value_name = "DIR")]
    pub folder: PathBuf,
    /// A file or folder of requirements, in place of those in shall.toml (repeatable)
    #[arg(long, value_name = "PATH")]
    requirements: Vec<PathBuf>,
    /// A file or folder of signal databases, in place of those in shall.toml (repeatable)
    #[arg(long, value_name = "PATH")]
    signals: Vec<PathBuf>,
    /// A file or folder of tests, in place of those in shall.toml (repeatable)
    #[arg(long, value_name = "PATH")]
    tests: Vec<PathBuf>,
    /// A file or folder of claimed links, in place of those in shall.toml (repeatable)
    #[arg(long, value_name = "PATH")]
    links: Vec<PathBuf>,
    /// Only requirements with such an attribute, section or document: ASIL=B,C or status!=draft (repeatable)
    #[arg(long = "where", value_name = "NAME=VALUE,...")]
    filters: Vec<Filter>,
    /// Which situations have to be tested [default: `level` in shall.toml, or stated]
    #[arg(long, value_enum)]
    level: Option<Level>,
}

impl Inputs {
    pub fn request(&self) -> Request {
        let given = [
            (Role::Requirements, &self.requirements),
            (Role::Signals, &self.signals),
            (Role::Tests, &self.tests),
            (Role::Links, &self.links),
        ];
        let overrides =
            given.into_iter().filter(|(_, paths)| !paths.is_empty()).map(|(role, paths)| (role, paths.clone()));
        let level = self.level.map(|level| shall_verify::Level::ALL[level as usize]);
        Request {
            folder: self.folder.clone(),
            overrides: overrides.collect(),
            filters: self.filters.clone(),
            level,
            ..Request::default()
        }
    }
}

#[derive(Debug, Args)]
pub struct Report {
    /// The form of the report [default: that of the ending of --output, or text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    pub destination: Destination,
}

impl Report {
    pub fn format(&self) -> Format {
        self.format.or_else(|| self.destination.implied(&[("json", Format::Json)])).unwrap_or_default()
    }
}

#[derive(Debug, Default, Args)]
pub struct Destination {
    /// Write the report to a file
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show everything, not only what matters most
    #[arg(long)]
    pub all: bool,
}

impl Destination {
    /// The form that the ending of the output file stands for.
    pub fn implied<T: Copy>(&self, endings: &[(&str, T)]) -> Option<T> {
        let own = self.output.as_ref()?.extension()?;
        endings.iter().find(|(ending, _)| own.eq_ignore_ascii_case(ending)).map(|(_, format)| *format)
    }
}

#[derive(Debug, Args)]
pub struct Gate {
    /// Exit with 1 if a requirement has one of these verdicts or states
    #[arg(long, value_name = "VERDICT,...", value_delimiter = ',', value_parser = fault(), ignore_case = true)]
    pub fail_on: Vec<Fault>,
    /// Exit with 1 if less than this share of the requirements is covered
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub min_coverage: Option<f64>,
    /// Exit with 1 if anything is worse than in this earlier JSON report, and say what has changed
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    #[command(flatten)]
    pub results: Results,
}

#[derive(Debug, Args)]
pub struct Results {
    /// A JUnit file with the results of the tests, or a folder of them (repeatable)
    #[arg(long = "results", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

fn fault() -> impl TypedValueParser<Value = Fault> {
    PossibleValuesParser::new(Fault::all().map(Fault::word)).try_map(|word| word.parse())
}

/// A command line split as a shell would. On Windows, `\` stands between folders and escapes nothing.
pub fn words(command: &str) -> Result<Vec<String>, String> {
    let command = if cfg!(windows) { command.replace('\\', "\\\\") } else { command.to_owned() };
    shell_words::split(&command).map_err(|error| error.to_string())
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches(['%', ' '])
        .parse()
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or("give a number from 0 to 100")
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Level {
    /// Each alternative, response and time that the requirement states
    Stated,
    /// Also each threshold from both sides, and each value behind "is not"
    Boundary,
    /// Also each condition shown to affect the response on its own
    Mcdc,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum RulesFormat {
    #[default]
    Text,
    Json,
    /// A rule file, to edit by hand
    Rules,
    /// Requirement models in ifak's requirements description language
    Irdl,
    /// Requirement models as a sequence diagram
    Mermaid,
    /// Requirement models as sequence diagrams
    Plantuml,
    /// The questions of `lint` on conflicts, for Z3 or cvc5
    Smtlib,
}

impl RulesFormat {
    /// The form that is asked for, or else implied.
    pub fn chosen(given: Option<Self>, destination: &Destination) -> Self {
        use RulesFormat::*;
        let endings =
            [("json", Json), ("rules", Rules), ("irdl", Irdl), ("mmd", Mermaid), ("puml", Plantuml), ("smt2", Smtlib)];
        given.or_else(|| destination.implied(&endings)).unwrap_or_default()
    }
}
