//! Runs relations against a service or a program.

mod action;
mod binding;
mod credentials;
mod draw;
mod functions;
mod generate;
mod http;
mod machine;
mod paging;
mod program;
mod session;
mod transform;
mod trial;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use shall_core::Diagnostic;

use self::action::Stop;
pub use self::credentials::Credentials;
use self::draw::Dice;
pub(crate) use self::generate::range;
pub use self::http::Service;
use self::machine::{Machine, Round};
pub(crate) use self::paging::first_page;
pub use self::program::Program;
use self::session::Session;
use self::trial::Trial;
use crate::{Api, Checked, Relation, check};

/// After this many relations in a row that got no answer, the others are not tried.
const MAX_OUTAGES: usize = 3;

/// The system under test.
pub enum Target {
    /// An HTTP service.
    Service(Service),
    /// A program that takes and gives JSON.
    Program(Program),
    /// These answers in turn, whatever is asked. It is for the fuzz targets.
    #[doc(hidden)]
    Answers(Vec<serde_json::Value>),
}

/// What one call may take.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The longest wait for an answer.
    pub timeout: Duration,
    /// The size of an answer.
    pub max_bytes: u64,
    /// Requests in a second. Without it there is no limit on loopback, and a low one elsewhere.
    pub rate: Option<f64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), max_bytes: 8 << 20, rate: None }
    }
}

fn too_large(name: &str, most: u64) -> Stop {
    Stop::Unreachable(format!("an answer of `{name}` has over {most} bytes (--max-response)"))
}

/// How relations are run.
#[derive(Clone, Default)]
pub struct Options {
    /// How many source inputs are drawn for a relation.
    pub rounds: usize,
    /// Another seed gives other inputs.
    pub seed: u64,
    /// Whether a service may be sent more than GET.
    pub allows_writes: bool,
    /// Further fields that change from call to call.
    pub ignored: Vec<String>,
    /// Headers, users and fixed parameters.
    pub credentials: Credentials,
}

/// How a relation has fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It held each time, and something was compared.
    Held,
    /// It failed, and again each time that it was repeated.
    Violated,
    /// Nothing was compared.
    Vacuous,
    /// It could not be run, or the answers were unstable.
    Error,
}

impl Status {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Held, Self::Violated, Self::Vacuous, Self::Error];

    /// The word for it.
    pub fn word(self) -> &'static str {
        ["held", "violated", "vacuous", "error"][self as usize]
    }
}

/// One call of those that show a violation.
#[derive(Clone, Debug)]
pub struct Call {
    /// The number of its input.
    pub input: i64,
    /// It as a command for a shell.
    pub command: String,
    /// The HTTP status, or the exit status.
    pub status: i64,
    /// How its answer begins.
    pub answer: String,
}

/// What running one relation has shown. No text in it holds a credential.
#[derive(Clone, Debug)]
pub struct Finding {
    /// How it has fared.
    pub status: Status,
    /// Why, unless it held.
    pub reason: String,
    /// The different cases in which something was compared.
    pub runs: usize,
    /// The cases in which nothing could be.
    pub skipped: usize,
    /// The calls that were made for it.
    pub requests: usize,
    /// The line of the conclusion that failed, or 0.
    pub line: usize,
    /// The lines of the conclusions that never had anything to compare, where others had.
    pub idle_lines: Vec<usize>,
    /// The calls that reproduce a failure, in their order.
    pub calls: Vec<Call>,
    /// Whether a failure came from answers that change by themselves.
    pub is_unstable: bool,
}

impl Finding {
    fn new(status: Status, reason: String) -> Self {
        let (idle_lines, calls) = (Vec::new(), Vec::new());
        Self { status, reason, runs: 0, skipped: 0, requests: 0, line: 0, idle_lines, calls, is_unstable: false }
    }
}

/// Checks and runs relations, one after another.
pub struct Runner {
    machine: binding::Shared,
    engine: rhai::Engine,
    outages: usize,
    /// The errors of the relations, and of the connection.
    pub diagnostics: Vec<Diagnostic>,
}

impl Runner {
    /// A runner for one system.
    pub fn new(api: Api, target: Target, options: Options) -> Self {
        let session = Session::new(Arc::new(api), target, options);
        let machine = Rc::new(RefCell::new(Machine { session, round: Round::default() }));
        Self { engine: binding::engine(&machine), machine, outages: 0, diagnostics: Vec::new() }
    }

    /// Why a relation is not run, if it is not.
    fn obstacle(&self, checked: &Checked) -> Option<Finding> {
        let session = &self.machine.borrow().session;
        let barred =
            checked.operations.iter().find(|&&at| !session.may_send(at)).map(|&at| &session.api.operations[at]);
        let (status, reason) = match (checked.errors().next(), barred) {
            (Some(error), _) => (Status::Error, error.message.clone()),
            _ if !checked.missing.is_empty() => {
                (Status::Error, format!("the API lacks {}", checked.missing.join(", ")))
            }
            (_, Some(own)) => {
                (Status::Vacuous, format!("`{}` is a {}, which needs --allow-writes", own.name, own.method))
            }
            _ if self.outages >= MAX_OUTAGES => (Status::Error, "earlier relations got no answer".to_owned()),
            _ => return None,
        };
        Some(Finding::new(status, format!("not run: {reason}")))
    }

    /// Checks a relation, and runs it if it passes.
    pub fn run(&mut self, relation: &Relation) -> Finding {
        let checked = check(relation, &self.machine.borrow().session.api);
        self.diagnostics.extend(checked.diagnostics.iter().cloned());
        if let Some(finding) = self.obstacle(&checked) {
            return finding;
        }
        let Ok(code) = self.engine.compile(&relation.text) else { return Finding::new(Status::Error, String::new()) };
        let (seed, rounds, before) = {
            let session = &mut self.machine.borrow_mut().session;
            let writes = checked.operations.iter().any(|&at| session.has_effect(at));
            session.comparer.now =
                std::time::UNIX_EPOCH.elapsed().ok().filter(|_| !writes).map(|since| since.as_secs_f64());
            let seed = Dice::new(session.options.seed, Default::default()).stream(&relation.name).u64(..);
            (seed, if writes { session.options.rounds.div_ceil(2) } else { session.options.rounds }, session.calls)
        };
        let trial = Trial { machine: &self.machine, engine: &self.engine, code: &code };
        let result = trial.run(seed, rounds);
        self.outages = if matches!(result, Err(Stop::Unreachable(_))) { self.outages + 1 } else { 0 };
        let finding = result.unwrap_or_else(|stop| {
            let (code, why) = match stop {
                Stop::Unreachable(why) => ("no-answer", trial.cleaned(&why)),
                Stop::Broken(why) | Stop::Undecided(why) => ("relation-failed", trial.cleaned(&why)),
                Stop::Violated => ("relation-failed", String::new()),
            };
            self.diagnostics.push(Diagnostic::error(code, &relation.location, why.clone()));
            Finding::new(Status::Error, why)
        });
        let session = &mut self.machine.borrow_mut().session;
        session.clear_up(!finding.calls.is_empty());
        Finding { requests: session.calls - before, ..finding }
    }
}
