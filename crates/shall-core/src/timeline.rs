//! Tests as timelines of steps.
//!
//! Readers give a [`Script`], whose signals and values are still words. Binding it to the signal database gives a
//! [`Timeline`].

use crate::{Comparer, Duration, Location, SignalId, ValueSet};

/// The part of a test that a step belongs to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// Preparation.
    Setup,
    /// The test proper.
    #[default]
    Main,
    /// Restoration.
    Teardown,
}

/// What a step does. `T` is a signal with a value or a test on it.
#[derive(Clone, Debug, PartialEq)]
pub enum Action<T> {
    /// Gives a signal a value.
    Set(T),
    /// Lets time pass.
    Wait(Duration),
    /// Fails the test unless a signal passes now.
    Check(T),
    /// Waits until the checks pass, and fails the test at the time-out.
    Await {
        /// The checks.
        checks: Vec<T>,
        /// Whether one passing check is enough.
        any: bool,
        /// The longest wait.
        timeout: Duration,
    },
    /// Fails the test unless the checks pass at every instant of a duration.
    Hold {
        /// The checks.
        checks: Vec<T>,
        /// How long.
        duration: Duration,
    },
    /// Stops a message.
    Stop(String),
    /// Starts a message again.
    Start(String),
    /// Anything else.
    Opaque(Call),
}

/// A step that was not understood.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// The function or keyword, or the sentence of a prose step.
    pub name: String,
    /// Its arguments as written, each with its name if it has one.
    pub arguments: Vec<(Option<String>, String)>,
    /// What kind of prose it is, if it is prose.
    pub prose: Option<Prose>,
}

/// What a step in prose is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prose {
    /// Something to do or to bring about.
    Action,
    /// Something to observe.
    Expectation,
}

impl Call {
    /// A call without arguments.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl<T> Action<T> {
    /// The word for this kind of step.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Set(_) => "set",
            Self::Wait(_) => "wait",
            Self::Check(_) => "check",
            Self::Await { .. } => "await",
            Self::Hold { .. } => "hold",
            Self::Stop(_) => "stop",
            Self::Start(_) => "start",
            Self::Opaque(_) => "opaque",
        }
    }

    /// The checks that the step makes.
    pub fn checks(&self) -> &[T] {
        match self {
            Self::Check(check) => std::slice::from_ref(check),
            Self::Await { checks, .. } | Self::Hold { checks, .. } => checks,
            _ => &[],
        }
    }

    /// What the step sets or checks.
    pub fn operands(&self) -> &[T] {
        match self {
            Self::Set(operand) => std::slice::from_ref(operand),
            _ => self.checks(),
        }
    }
}

/// One step of a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Step<T> {
    /// What it does.
    pub action: Action<T>,
    /// Where it is written.
    pub location: Location,
    /// The part of the test that it belongs to.
    pub phase: Phase,
}

/// A value as a test writes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Written {
    /// A comparison with a number, a label, or a label with its raw number. A set always has `Equal`.
    Compare(Comparer, String),
    /// A range, both ends included.
    Range(String, String),
    /// A value that the reader could not work out.
    Unknown,
}

/// A signal and a value, both as the test writes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The signal's name.
    pub signal: String,
    /// Its message, where the test says.
    pub message: Option<String>,
    /// The value set, or the values that pass.
    pub value: Written,
    /// The line, where a step spans several.
    pub line: u32,
}

/// A signal and its values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// The signal.
    pub signal: SignalId,
    /// The values that it may have after a set, or that pass a check; `None` if they could not be read.
    pub values: Option<ValueSet>,
    /// The value as messages show it, such as `= On`.
    pub shown: String,
    /// The line, where a step spans several.
    pub line: u32,
}

/// Why a test is evidence for nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Void {
    /// It has an error.
    Invalid,
    /// It is skipped or never called, for this reason.
    NeverRuns(String),
}

/// One test.
#[derive(Clone, Debug, PartialEq)]
pub struct Test<T> {
    /// Its file, plus `::name` where a file holds several.
    pub id: String,
    /// Where it begins.
    pub location: Location,
    /// Its names, titles, tags and comments, in which requirement ids claim a link.
    pub notes: Vec<(Location, String)>,
    /// Requirement ids from a column or field that is meant for them.
    pub links: Vec<String>,
    /// Its steps.
    pub steps: Vec<Step<T>>,
    /// Why it is evidence for nothing, if so.
    pub void: Option<Void>,
}

impl<T> Test<T> {
    /// A test with no steps yet.
    pub fn new(id: impl Into<String>, location: Location) -> Self {
        Self { id: id.into(), location, notes: Vec::new(), links: Vec::new(), steps: Vec::new(), void: None }
    }
}

/// A test as read, with names still unresolved.
pub type Script = Test<Mention>;

/// A test bound to the signal database.
pub type Timeline = Test<Operand>;
