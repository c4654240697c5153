//! Hands each command to its module.

mod advice;
mod check;
mod check_report;
mod context;
mod describe;
mod eval;
mod explain;
mod formalize;
mod generate;
mod html_report;
mod init;
mod inspect;
mod lint;
mod llm;
mod lookup;
mod metamorphic;
mod model;
mod mutate;
mod reporter;
mod review;
mod robust;
mod robust_assist;
mod robust_review;
mod score;
mod simulate;
mod strings;
mod terms;
mod watch;

use shall_core::Diagnostic;

pub use self::advice::AdviceArgs;
use self::check_report::CheckFormat;
pub use self::check_report::CheckReport;
pub use self::context::ContextArgs;
pub use self::describe::schema_names;
pub use self::eval::EvalArgs;
use self::eval::EvalFormat;
pub use self::generate::GenerateArgs;
pub use self::lint::LintArgs;
use self::lint::LintFormat;
pub use self::metamorphic::MetamorphicCommand;
pub use self::model::ModelArgs;
use self::model::ModelFormat;
pub use self::mutate::MutateArgs;
use self::reporter::Reporter;
pub use self::review::ReviewArgs;
pub use self::robust::RobustArgs;
pub use self::robust_review::RobustReviewArgs;
pub use self::simulate::SimulateArgs;
pub use self::strings::StringsArgs;
use self::strings::StringsFormat;
use crate::args::{Command, Destination, Format, RulesFormat};
use crate::progress::Bar;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Ran = 0,
    GateFailed = 1,
    BadInput = 2,
}

pub fn run(command: &Command) -> Status {
    let to_terminal = Destination::default();
    let (is_json, destination) = match command {
        Command::Init { format, .. } => (*format == Format::Json, &to_terminal),
        Command::Formalize { format, destination, .. } => {
            (RulesFormat::chosen(*format, destination) == RulesFormat::Json, destination)
        }
        Command::Model(args) => (args.format() == ModelFormat::Json, &args.destination),
        Command::Strings(args) => (args.format() == StringsFormat::Json, &args.destination),
        Command::Lint(args) => (args.format() == LintFormat::Json, &args.destination),
        Command::Eval(args) => (args.format() == EvalFormat::Json, &args.destination),
        Command::Check { report, .. } => (report.format() == CheckFormat::Json, &report.destination),
        Command::Metamorphic(own) => (own.reporting().0, own.reporting().1.unwrap_or(&to_terminal)),
        Command::Generate(args) => (args.format == Format::Json, &to_terminal),
        Command::Robust(args) => (args.format == Format::Json, &to_terminal),
        Command::Completions { .. } | Command::Schema { .. } => (false, &to_terminal),
        Command::Mutate(MutateArgs { report, .. })
        | Command::Context(ContextArgs { report, .. })
        | Command::Review(ReviewArgs { report, .. })
        | Command::RobustReview(RobustReviewArgs { report, .. })
        | Command::Simulate(SimulateArgs { report, .. })
        | Command::Explain { report, .. }
        | Command::Inspect { report, .. }
        | Command::Terms { report, .. }
        | Command::Score { report, .. } => (report.format() == Format::Json, &report.destination),
    };
    // A rule file that is written anew keeps the rules that it had.
    let spares_inputs = !matches!(command, Command::Formalize { format, .. } if RulesFormat::chosen(*format, destination) == RulesFormat::Rules);
    let reporter = Reporter { is_json, destination, spares_inputs, bar: Bar::new() };
    let result = match command {
        Command::Init { folder, example: true, .. } => reporter.example(folder),
        Command::Init { folder, force, .. } => reporter.init(folder, *force),
        Command::Check { inputs, report, gate, watch, second_opinion, advice } => {
            reporter.check(inputs, report, gate, *watch, (advice, *second_opinion))
        }
        Command::Eval(args) => reporter.eval(args),
        Command::Context(args) => reporter.context(args),
        Command::Review(args) => reporter.review(args),
        Command::RobustReview(args) => reporter.robust_review(args),
        Command::Completions { shell } => reporter.completions(*shell),
        Command::Schema { name } => reporter.schema(name),
        Command::Explain { id, inputs, results, .. } => reporter.explain(inputs, id, results),
        Command::Inspect { inputs, .. } => reporter.inspect(inputs),
        Command::Formalize { inputs, id, format, .. } => {
            reporter.formalize(inputs, id, RulesFormat::chosen(*format, destination))
        }
        Command::Lint(args) => reporter.lint(args),
        Command::Model(args) => reporter.model(args),
        Command::Generate(args) => reporter.generate(args),
        Command::Metamorphic(command) => reporter.metamorphic(command),
        Command::Mutate(args) => reporter.mutate(args),
        Command::Simulate(args) => reporter.simulate(args),
        Command::Strings(args) => reporter.strings(args),
        Command::Robust(args) => reporter.robust(args),
        Command::Terms { inputs, .. } => reporter.terms(inputs),
        Command::Score { inputs, labels, claims, entities, .. } => reporter.score(inputs, [labels, claims, entities]),
    };
    result.unwrap_or_else(|errors| reporter.refuse(&errors))
}

/// A command's status, or the errors that kept it from giving any report.
type Outcome = Result<Status, Vec<Diagnostic>>;
