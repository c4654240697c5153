//! The bounded interpreter.
//!
//! It follows all paths of a test at once. `live` is the condition under which the present statement runs, and a variable
//! that differs between paths holds a choice of values. Paths that fail the test are taken out of `passing`, so that in
//! the end `passing` says what every passing run has read: those are the test's checks.

mod abandon;
mod background;
mod bench;
mod call;
mod collections;
mod compare;
mod convert;
pub(crate) mod doubles;
mod evaluate;
mod execute;
mod frame;
mod heap;
pub(crate) mod log;
mod memo;
mod operate;
mod place;
mod primitives;
mod repeat;
mod session;
mod text;
pub(crate) mod value;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::timeline::{Call, Phase, Script};
use shall_core::{Comparer, Diagnostic, Duration, Location, Num, ValueSet};

pub(crate) use self::background::Listener;
use self::background::Watch;
use self::log::{Log, Meaning};
pub(crate) use self::session::Case;
use self::session::Modules;
use self::value::{Arguments, Moment, Object, ObjectId, Outside, Place, Shape, Sort, Value};
use crate::Host;
use crate::builtins::Builtins;
use crate::ir::{Function, Name};
use crate::logic::{Guard, Logic, Var};

/// The most values that a variable keeps apart for different paths.
const MAX_ALTERNATIVES: usize = 128;
/// The most items in a list, and bytes in a text.
const MAX_ITEMS: usize = 100_000;

/// One call in progress.
struct Activation {
    function: Arc<Function>,
    scope: ObjectId,
    /// The values returned so far.
    results: Vec<(Guard, Value)>,
    /// The paths that wait for a label.
    jumps: Vec<(Name, Guard)>,
    /// Whether steps are located at its statements, and not at those of a caller.
    is_visible: bool,
    /// The call, for an opaque step or a message.
    written: Name,
    arguments: Arguments,
    is_builtin: bool,
}

/// The paths that have left the innermost loop or switch.
#[derive(Clone, Copy, Default)]
struct Exits {
    broken: Guard,
    continued: Guard,
}

/// The round of the innermost loop.
#[derive(Clone, Copy)]
struct Round {
    /// The variable that marks the times read in it. Later variables were made in it.
    marker: Var,
    /// How long it is until the nearest deadline that it has compared the clock with.
    deadline: Option<Duration>,
    /// The most time that the loop's own wait for its deadline has taken before it.
    behind: Duration,
    /// Whether nothing but its deadline, or a failure, can end the loop.
    runs_its_time: bool,
    /// Whether it has taken a frame to stand for all that arrive until then.
    has_listened: bool,
    /// The number of objects when the loop began.
    first_object: usize,
}

/// What belongs to the test being followed.
#[derive(Default)]
struct Run {
    /// What holds on every passing path, beyond what is known of single variables.
    passing: Guard,
    /// Where the test fails whatever the system does.
    doomed: Option<Location>,
    /// Why it never runs, if it says so itself.
    skipped: Option<String>,
    /// Whether it has handed the name of a signal to one of its own functions.
    names_signal: bool,
    /// The limit that ended it.
    stopped: Option<String>,
    fuel: u64,
    first_event: usize,
    /// The first event after the set-up that it shares with other tests.
    first_own_event: usize,
    first_var: usize,
    readings: FxHashMap<(Moment, Name), Var>,
    /// The numbers that the test has last given to signals.
    given: FxHashMap<Name, Num>,
    notes: Vec<(Location, String)>,
    watches: Vec<Watch>,
    /// The identifiers of the frames that stand for any message. Each is what it is first compared with.
    open_ids: FxHashSet<Var>,
    /// The background checks on signals that are not understood.
    unread_checks: Vec<(Call, Location)>,
    /// The lists that built-ins keep between their calls, by name.
    kept: FxHashMap<Name, Value>,
    /// The second halves of fixtures and context managers, each with its scope.
    pending: Vec<(Arc<Function>, ObjectId)>,
}

pub(crate) struct Machine<'a> {
    pub host: &'a dyn Host,
    pub heap: heap::Heap,
    pub phase: Phase,
    pub listeners: Vec<Listener>,
    /// Variables that code which is not followed may change whenever time passes.
    pub volatile: Vec<Place>,
    /// Signals that such code may set.
    pub volatile_signals: Vec<Name>,
    /// The names of the functions, objects and signals that have been replaced by stand-ins.
    replaced: Vec<Name>,
    /// The functions that begin a test when they are called, by their place, with their names.
    pub cases: FxHashMap<Location, Name>,
    /// How often each of those has been called.
    calls: FxHashMap<String, usize>,
    /// The signals that the tests so far have set; `None` if they may have done anything.
    undone: Option<FxHashSet<String>>,
    pub scripts: Vec<Script>,
    pub diagnostics: Vec<Diagnostic>,
    builtins: &'static Builtins,
    memos: memo::Memos<'a>,
    modules: Modules,
    logic: Logic,
    log: Log,
    run: Run,
    live: Guard,
    place: Location,
    /// The file whose tests are read.
    file: Location,
    stack: Vec<Activation>,
    /// The classes whose bodies are being run.
    classes: Vec<ObjectId>,
    /// The function of the test itself.
    entry: Option<Arc<Function>>,
    exits: Exits,
    round: Option<Round>,
    /// The exceptions on their way to a handler; the class of one that an opaque step raised is not known.
    thrown: Vec<(Guard, Option<Name>)>,
    /// How many handlers are waiting.
    catching: usize,
    /// The class of the exception being handled.
    handling: Option<Name>,
    /// Seconds since some start.
    clock: Value,
    /// Whether readings are of any instant of the next wait.
    during: bool,
    is_background: bool,
    /// The places whose values have changed, since the outermost loop began.
    written: Vec<Place>,
    /// How often a variable has got another known value, or a list other items.
    changes: u64,
    /// The oldest object that the present call has changed.
    oldest_written: usize,
    depth: usize,
    /// What is left for all tests of the file.
    budget: u64,
    /// The operations so far.
    spent: u64,
    helpers: Vec<abandon::Helper>,
    /// The index of the helper that is being given up.
    abandoned: Option<usize>,
    /// How often the function at each place has been given up.
    given_up: FxHashMap<Location, usize>,
}

impl Machine<'_> {
    pub(crate) fn is_running(&self) -> bool {
        self.live != Guard::FALSE && self.run.stopped.is_none() && self.abandoned.is_none()
    }

    fn variable(&mut self, meaning: Meaning, values: ValueSet) -> Var {
        self.log.meanings.push(meaning);
        self.logic.variable(values)
    }

    fn unknown_var(&mut self, from: &[&Value], values: ValueSet) -> Var {
        let mut vars = Vec::new();
        for value in from {
            vars.extend(value.vars());
            if let Value::Choice(alternatives) = value {
                alternatives.iter().take(2).for_each(|(guard, _)| vars.extend(self.logic.possible(*guard).into_keys()));
            }
        }
        let mut readings = self.log.readings_behind(vars);
        readings.drain(..readings.len().saturating_sub(MAX_ALTERNATIVES));
        self.variable(Meaning::Unknown(readings), values)
    }

    /// A value that depends on others in a way that is not followed.
    pub(crate) fn unknown(&mut self, from: &[&Value]) -> Value {
        Value::Outside(Outside::of(self.unknown_var(from, ValueSet::all())).into())
    }

    /// A condition that may or may not hold.
    fn maybe(&mut self, from: &[&Value]) -> Guard {
        let var = self.unknown_var(from, ValueSet::all());
        self.logic.within(var, ValueSet::compared(Comparer::NotEqual, Num::ZERO))
    }

    /// Something that the test's files do not define.
    pub(crate) fn outside(&mut self, path: &str, arguments: Arguments) -> Outside {
        let from: Vec<_> = arguments.iter().map(|(_, value)| value).collect();
        let var = self.unknown_var(&from, ValueSet::all());
        Outside { path: path.into(), arguments, ..Outside::of(var) }
    }

    pub(crate) fn named_outside(&mut self, path: &str) -> Value {
        Value::Outside(self.outside(path, Vec::new()).into())
    }

    pub(crate) fn object(&mut self, shape: Shape) -> ObjectId {
        self.heap.push(Object { shape, born: self.live, ..Object::default() });
        ObjectId(self.heap.len() - 1)
    }

    /// Whether a condition holds on some path that has not failed.
    fn is_possible(&mut self, guard: Guard) -> bool {
        self.logic.can_both(guard, self.run.passing)
    }

    /// Makes these the present paths. Those that have failed no longer matter, so they may be taken in.
    fn resume(&mut self, guard: Guard) {
        let guard = self.logic.simplify(guard);
        self.live = match guard {
            Guard::TRUE => guard,
            _ if !self.is_possible(guard) => Guard::FALSE,
            _ if self.logic.implies(self.run.passing, guard) => Guard::TRUE,
            _ => guard,
        };
    }

    /// Adds paths to the present ones.
    fn rejoin(&mut self, guard: Guard) {
        let all = self.logic.or(self.live, guard);
        self.resume(all);
    }

    /// Ends the present paths here, and gives them.
    fn leave(&mut self) -> Guard {
        std::mem::replace(&mut self.live, Guard::FALSE)
    }

    /// The present paths do not pass the test.
    pub(crate) fn fail(&mut self) {
        let failed = self.leave();
        if self.abandoned.is_some() {
            return;
        }
        let passing = self.logic.without(self.run.passing, failed);
        match self.logic.simplify(passing) {
            Guard::FALSE => self.run.doomed = self.run.doomed.take().or_else(|| Some(self.place.clone())),
            passing => self.run.passing = self.logic.assume(passing),
        }
    }

    /// Fails the paths on which a condition does not hold. All paths have to be here, with no handler waiting.
    fn require(&mut self, condition: Guard) {
        let passing = self.logic.and(self.run.passing, condition);
        match self.logic.simplify(passing) {
            Guard::FALSE => self.fail(),
            passing => self.run.passing = self.logic.assume(passing),
        }
    }

    /// Runs something for each of several exclusive conditions, and joins the results.
    fn branch<T>(&mut self, arms: Vec<(Guard, T)>, mut run: impl FnMut(&mut Self, T) -> Value) -> Value {
        let (before, mut after, mut results) = (self.live, Guard::FALSE, Vec::new());
        for (guard, arm) in arms {
            let live = self.logic.and(before, guard);
            self.resume(live);
            if self.is_running() {
                let value = run(self, arm);
                if self.live != Guard::FALSE {
                    after = self.logic.or(after, self.live);
                    results.push((guard, value));
                }
            }
        }
        self.resume(after);
        self.choice(results)
    }

    /// Runs one thing where a condition holds, and another where it does not.
    fn either(&mut self, condition: Guard, mut run: impl FnMut(&mut Self, bool) -> Value) -> Value {
        if condition == Guard::TRUE || condition == Guard::FALSE {
            return run(self, condition == Guard::TRUE);
        }
        let opposite = self.logic.not(condition);
        self.branch(vec![(condition, true), (opposite, false)], run)
    }

    /// Runs something for each value that a choice may be.
    fn each(&mut self, value: Value, mut run: impl FnMut(&mut Self, Value) -> Value) -> Value {
        match value {
            Value::Choice(alternatives) => self.branch(alternatives.to_vec(), run),
            single => run(self, single),
        }
    }

    /// The value that is each of these under its guard. The guards exclude one another, and the newest comes first.
    fn choice(&mut self, mut given: Vec<(Guard, Value)>) -> Value {
        if matches!(&given[..], [(guard, only)] if *guard != Guard::FALSE && !matches!(only, Value::Choice(_))) {
            self.spend(1);
            return given.swap_remove(0).1;
        }
        let mut alternatives: Vec<(Guard, Value)> = Vec::new();
        for (guard, value) in given {
            let inner = if let Value::Choice(inner) = value { inner.to_vec() } else { vec![(Guard::TRUE, value)] };
            for (part, value) in inner {
                let guard = self.logic.and(guard, part);
                match alternatives.iter_mut().find(|(_, known)| *known == value) {
                    _ if guard == Guard::FALSE => {}
                    Some((known, _)) => *known = self.logic.or(*known, guard),
                    None => alternatives.push((guard, value)),
                }
            }
            if alternatives.len() > MAX_ALTERNATIVES {
                self.widen(&mut alternatives);
            }
        }
        self.spend(alternatives.len());
        match alternatives.len() {
            0 | 1 => alternatives.pop().map(|(_, value)| value).unwrap_or_default(),
            _ => Value::Choice(alternatives.into()),
        }
    }

    /// Keeps the newest, the lowest and the highest of too many values, as those are what tests compare counters with.
    fn widen(&mut self, alternatives: &mut Vec<(Guard, Value)>) {
        let numbers = || alternatives.iter().filter_map(|(_, value)| value.number());
        let ends = [numbers().min(), numbers().max()];
        let rest: Vec<_> = alternatives
            .extract_if(1.., |(_, value)| value.number().is_none() || !ends.contains(&value.number()))
            .collect();
        let bounds: Option<Vec<_>> = rest.iter().map(|(_, value)| self.bounds(&value.linear()?)).collect();
        let hull = bounds.and_then(|all| all.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
        let var = self.unknown_var(&[], hull.map_or_else(ValueSet::all, |(low, high)| ValueSet::between(low, high)));
        let guard = rest.into_iter().rev().fold(Guard::FALSE, |all, (guard, _)| self.logic.or(all, guard));
        alternatives.push((guard, Value::of(var, Sort::Real)));
    }

    /// A value without the alternatives that the present paths rule out.
    pub(crate) fn narrow(&mut self, value: Value) -> Value {
        let Value::Choice(alternatives) = &value else { return value };
        if self.live != Guard::FALSE && self.logic.implies(self.live, alternatives[0].0) {
            return alternatives[0].1.clone();
        }
        self.spend(alternatives.len());
        let is_possible = |(guard, _): &&(Guard, Value)| {
            let here = self.logic.and(*guard, self.live);
            self.is_possible(here)
        };
        let mut left: Vec<_> = alternatives.iter().filter(is_possible).cloned().collect();
        match left.len() {
            0 => self.unknown(&[]),
            1 => left.remove(0).1,
            _ => Value::Choice(left.into()),
        }
    }

    /// 1 where a condition holds, and 0 elsewhere.
    fn boolean(&mut self, condition: Guard) -> Value {
        let opposite = self.logic.not(condition);
        self.choice(vec![(condition, Value::whole(1)), (opposite, Value::whole(0))])
    }

    /// The value of a variable once it has been assigned on the present paths.
    fn updated(&mut self, born: Guard, old: &Value, new: Value) -> Value {
        if self.logic.implies(born, self.live) {
            return new;
        }
        let elsewhere = self.logic.not(self.live);
        // In a loop, the present paths mostly lie within those of the last assignment, and the older ones stay as they are.
        if let (Value::Choice(all), false) = (old, matches!(new, Value::Choice(_)))
            && all.len() < MAX_ALTERNATIVES
            && all.iter().all(|(_, one)| *one != new)
            && self.logic.implies(self.live, all[0].0)
        {
            let rest =
                Some((self.logic.and(all[0].0, elsewhere), all[0].1.clone())).filter(|one| one.0 != Guard::FALSE);
            return Value::Choice([(self.live, new)].into_iter().chain(rest).chain(all[1..].iter().cloned()).collect());
        }
        self.choice(vec![(self.live, new), (elsewhere, old.clone())])
    }
}
