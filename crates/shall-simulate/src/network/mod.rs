//! The rules that can affect some signals, compiled for simulation.

mod build;

use rustc_hash::FxHashMap;
use shall_core::rule::{Bound, Condition, Constraint, Demand, Expr, Rule, Source};
use shall_core::{Duration, Lookup, Num, SignalId, ValueSet, fold_name};
use shall_verify::{CaseId, Model, constant_level};

/// Something with a value: a signal, or a named state with the values 0 and 1.
pub(crate) struct Cell {
    pub signal: Option<SignalId>,
    pub domain: ValueSet,
    pub is_output: bool,
    /// Whether it is memory, as a mode is: it keeps its value when no rule applies.
    pub is_memory: bool,
    /// The branches that drive it, each with the place of its effect.
    pub drivers: Vec<(usize, usize)>,
    /// The branches whose unread responses name it.
    pub suspects: Vec<usize>,
}

/// A condition, with its signals looked up.
#[derive(Clone, PartialEq)]
pub(crate) enum Test {
    Among(usize, ValueSet),
    Relation(Expr, Constraint),
    Held(usize),
    /// One of these folded names is stopped.
    Missing(Vec<String>),
    Not(Box<Test>),
    All(Vec<Test>),
    Unknown,
}

/// A condition whose age matters.
#[derive(PartialEq)]
pub(crate) struct Timer {
    pub inner: Test,
    pub bound: Bound,
    pub time: Duration,
    pub reads: Vec<SignalId>,
}

/// Something that happens at an instant.
pub(crate) enum Event {
    Edge {
        cell: usize,
        from: Option<Test>,
        to: Option<Test>,
    },
    /// The condition of a timer ends in time.
    Brief(usize),
    StartUp,
}

/// What a branch demands of one cell.
pub(crate) struct Effect {
    pub cell: usize,
    pub demand: Demand,
    /// The demanded values, if they depend on no signal.
    pub constant: Option<ValueSet>,
    /// The values of this very cell from which the branch starts, if that is its only opening condition.
    pub leaves: Option<ValueSet>,
}

/// One case of a rule.
pub(crate) struct Branch<'a> {
    pub case: CaseId,
    pub rule: &'a Rule,
    /// Places in [`Simulator::events`].
    pub events: Vec<usize>,
    /// What has to stay true.
    pub standing: Vec<Test>,
    /// What has to be true at the start only: levels on what the rule changes, or that its `until` outlasts.
    pub opening: Vec<Test>,
    pub effects: Vec<Effect>,
    /// The branches of its `until`.
    pub releases: Vec<usize>,
    pub reads: Vec<usize>,
    pub has_unread: bool,
    /// The branches that win over it, each with the scope of the priority.
    pub yields_to: Vec<(usize, Test)>,
}

impl Branch<'_> {
    /// Whether its response stands on its own once it is triggered, so that a later rule may replace it.
    pub fn is_momentary(&self) -> bool {
        !self.events.is_empty() || !self.opening.is_empty()
    }
}

/// Simulates some signals, and all that the rules make them depend on.
pub struct Simulator<'a> {
    pub(crate) model: &'a Model<'a>,
    pub(crate) cells: Vec<Cell>,
    pub(crate) branches: Vec<Branch<'a>>,
    pub(crate) timers: Vec<Timer>,
    pub(crate) events: Vec<Event>,
    rules: Vec<usize>,
    signal_cells: FxHashMap<SignalId, usize>,
    state_cells: FxHashMap<String, usize>,
}

impl<'a> Simulator<'a> {
    /// A simulator for these signals.
    pub fn new(model: &'a Model<'a>, signals: impl IntoIterator<Item = SignalId>) -> Self {
        Self::build(model, signals.into_iter().collect(), None)
    }

    /// A simulator in which `rule` stands in for the rule at `index` of the model. It must read and drive no more.
    pub fn replacing(
        model: &'a Model<'a>,
        signals: impl IntoIterator<Item = SignalId>,
        index: usize,
        rule: &'a Rule,
    ) -> Self {
        Self::build(model, signals.into_iter().collect(), Some((index, rule)))
    }

    /// The signals that it follows: those asked for, and those that they depend on.
    pub fn signals(&self) -> impl Iterator<Item = SignalId> {
        self.cells.iter().filter_map(|cell| cell.signal)
    }

    /// The places in the model of the rules that it follows, in their order.
    pub fn rules(&self) -> &[usize] {
        &self.rules
    }

    /// The named states that it follows.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.state_cells.keys().map(String::as_str)
    }

    /// Whether an output keeps its value when no rule applies, because the rules that drive it depend on it.
    pub fn is_memory(&self, signal: SignalId) -> bool {
        self.cell(signal).is_some_and(|cell| self.cells[cell].is_memory)
    }

    pub(crate) fn cell(&self, signal: SignalId) -> Option<usize> {
        self.signal_cells.get(&signal).copied()
    }

    /// The values with which a cell satisfies a demand. One between two steps is satisfied by either.
    pub(crate) fn possible(&self, cell: usize, values: &ValueSet) -> ValueSet {
        let Some(signal) = self.cells[cell].signal.map(|signal| &self.model.signals[signal]) else {
            return values.clone();
        };
        let possible = signal.restrict(&values.single().map_or_else(|| values.clone(), |value| signal.quantize(value)));
        if possible.is_empty() { self.cells[cell].domain.clone() } else { possible }
    }

    fn timer(&self, inner: &Condition, bound: Bound, time: Duration) -> Timer {
        Timer { inner: self.test(inner), bound, time, reads: inner.signals() }
    }

    fn find_timer(&self, inner: &Condition, bound: Bound, time: Duration) -> Option<usize> {
        let timer = self.timer(inner, bound, time);
        self.timers.iter().position(|other| *other == timer)
    }

    /// A condition as a test. An edge counts as the level that it leads to.
    pub(crate) fn test(&self, condition: &Condition) -> Test {
        let not = |test: Test| Test::Not(Box::new(test));
        if let Some((signal, values)) = constant_level(condition) {
            return self.cell(signal).map_or(Test::Unknown, |cell| Test::Among(cell, values));
        }
        match condition {
            Condition::Level(subject, constraint) => Test::Relation(subject.clone(), constraint.clone()),
            Condition::Edge { signal, to: Some(to), .. } => Test::Relation(Expr::Signal(*signal), to.clone()),
            Condition::Held(inner, bound, time) if !bound.is_brief() => self
                .find_timer(inner, *bound, *time)
                .map_or_else(|| Test::All(vec![self.test(inner), Test::Unknown]), Test::Held),
            Condition::Missing(Source::Signal(signal)) => Test::Missing(self.names_of(*signal)),
            Condition::Missing(Source::Message(message)) => Test::Missing(vec![fold_name(message)]),
            Condition::State(state) => {
                self.state_cells.get(state).map_or(Test::Unknown, |&cell| Test::Among(cell, ValueSet::point(Num::ONE)))
            }
            Condition::Not(inner) => not(self.test(inner)),
            Condition::All(parts) => Test::All(parts.iter().map(|part| self.test(part)).collect()),
            Condition::Any(parts) => not(Test::All(parts.iter().map(|part| not(self.test(part))).collect())),
            _ => Test::Unknown,
        }
    }

    /// The folded names by which a step stops a signal.
    pub(crate) fn names_of(&self, signal: SignalId) -> Vec<String> {
        let signal = &self.model.signals[signal];
        [&signal.name].into_iter().chain(&signal.message).map(|name| fold_name(name)).collect()
    }

    /// The input cells that stopping or starting a message concerns.
    pub(crate) fn carried_by(&self, message: &str) -> Vec<usize> {
        let signals = self.model.signals;
        let named = if let Lookup::Found(signal) = signals.find(message) { Some(signal) } else { None };
        let cells = signals.in_message(message).iter().copied().chain(named).filter_map(|signal| self.cell(signal));
        cells.filter(|&cell| !self.cells[cell].is_output).collect()
    }
}
