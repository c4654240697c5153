//! Starting the machine for a file, following one test after another, and the limits on both.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shall_core::timeline::{Action, Call, Phase, Script, Void};
use shall_core::{Diagnostic, Location, fold_name};

use super::log::{Effect, Event};
use super::value::{Arguments, Closure, ObjectId, Shape, Value};
use super::{Activation, Machine, Run};
use crate::builtins::Builtins;
use crate::ir::{Block, Function, Name};
use crate::logic::Guard;
use crate::{Host, Interpreted, timeline};

/// The most operations for one test, and for all tests of a file.
const MAX_TEST_FUEL: u64 = 3_000_000;
const MAX_FILE_FUEL: u64 = 30_000_000;
/// The most blocks, expressions and calls inside one another.
const MAX_DEPTH: usize = 1_000;
/// The most modules that one file may import, directly or not.
const MAX_MODULES: usize = 256;

/// Finds and lowers the module that a file imports by a name.
pub(crate) type Finder = fn(&dyn Host, &Location, &str) -> Option<(Location, Block)>;

/// The modules that have been imported, by file.
pub(crate) struct Modules {
    find: Finder,
    by_file: FxHashMap<Location, ObjectId>,
    by_name: FxHashMap<(Arc<str>, Name), Value>,
}

/// A test, before it is followed.
#[derive(Clone, Default)]
pub(crate) struct Case {
    pub name: String,
    pub location: Location,
    pub notes: Vec<(Location, String)>,
    /// Why it never runs, if so.
    pub skipped: Option<String>,
    /// The function at whose statements steps are located, wherever it is called from.
    pub entry: Option<Arc<Function>>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(host: &'a dyn Host, builtins: &'static Builtins, file: &Location, find: Finder) -> Self {
        let mut machine = Self {
            host,
            heap: Default::default(),
            phase: Phase::Setup,
            listeners: Vec::new(),
            volatile: Vec::new(),
            volatile_signals: Vec::new(),
            replaced: Vec::new(),
            cases: FxHashMap::default(),
            calls: FxHashMap::default(),
            undone: Some(Default::default()),
            scripts: Vec::new(),
            diagnostics: Vec::new(),
            builtins,
            memos: Default::default(),
            modules: Modules { find, by_file: FxHashMap::default(), by_name: FxHashMap::default() },
            logic: Default::default(),
            log: Default::default(),
            run: Run::default(),
            live: Guard::TRUE,
            place: file.clone(),
            file: file.at(0),
            stack: Vec::new(),
            classes: Vec::new(),
            entry: None,
            exits: Default::default(),
            round: None,
            thrown: Vec::new(),
            catching: 0,
            handling: None,
            clock: Value::whole(0),
            during: false,
            is_background: false,
            written: Vec::new(),
            changes: 0,
            oldest_written: usize::MAX,
            depth: 0,
            budget: MAX_FILE_FUEL,
            spent: 0,
            helpers: Vec::new(),
            abandoned: None,
            given_up: FxHashMap::default(),
        };
        machine.object(Shape::Scope(None));
        machine.restart();
        machine
    }

    /// Forgets the steps so far, and all that holds on some paths only.
    pub(crate) fn restart(&mut self) {
        self.budget = self.budget.saturating_sub(self.logic.restart());
        let (first_event, first_var) = (self.log.events.len(), self.log.meanings.len());
        self.run = Run {
            passing: Guard::TRUE,
            fuel: MAX_TEST_FUEL,
            first_event,
            first_own_event: first_event,
            first_var,
            ..Run::default()
        };
        self.clock = Value::Number(shall_core::Num::ZERO, super::Sort::Real);
        self.live = Guard::TRUE;
    }

    pub(super) fn stop(&mut self, why: String) {
        self.run.stopped.get_or_insert(why);
    }

    /// Says that something here is past a limit, where the rest of the test can still be followed.
    pub(super) fn warn_of_limit(&mut self, what: &str) {
        let is_told = |last: &Diagnostic| last.code == "limit" && last.location == self.place;
        if !self.diagnostics.last().is_some_and(is_told) {
            let warning = Diagnostic::warning("limit", &self.place, format!("this is not followed: {what}"));
            self.diagnostics.push(warning.help("a statement or call is then an opaque step, and a value is not known"));
        }
    }

    pub(super) fn warn_of_size(&mut self) {
        self.warn_of_limit(&format!("a list or text would have more than {} items", super::MAX_ITEMS));
    }

    pub(super) fn spend(&mut self, amount: usize) {
        self.run.fuel = self.run.fuel.saturating_sub(amount as u64);
        self.budget = self.budget.saturating_sub(amount as u64);
        self.spent += amount as u64;
        if !self.helpers.is_empty() {
            self.watch_helpers();
        }
        if self.logic.is_exhausted() || self.run.fuel == 0 || self.budget == 0 {
            self.run_out();
        }
    }

    #[cold]
    fn run_out(&mut self) {
        if self.logic.is_exhausted() {
            self.stop("its paths depend on one another in too many ways".to_owned());
        } else if self.run.fuel == 0 {
            self.stop(format!("following it takes more than {MAX_TEST_FUEL} operations"));
        } else {
            self.stop(format!("following the tests of its file takes more than {MAX_FILE_FUEL} operations"));
        }
    }

    /// Goes one level deeper, unless a limit has stopped the test. The caller then takes the level off `depth` again.
    pub(super) fn descend(&mut self) -> bool {
        if self.depth >= MAX_DEPTH {
            self.stop(format!("its blocks, expressions and calls are nested more than {MAX_DEPTH} deep"));
        }
        if self.run.stopped.is_some() {
            return false;
        }
        self.depth += 1;
        true
    }

    /// Runs statements of a file in a scope.
    pub(crate) fn run_in(&mut self, scope: ObjectId, file: &Location, block: &[crate::ir::Statement]) -> Value {
        let function = Arc::new(Function { location: file.clone(), ..Function::default() });
        self.activate(Activation::of(&function, scope), |machine| machine.execute(block))
    }

    /// Runs a module in a scope of its own. What it does while it loads is no part of any test.
    pub(crate) fn module(&mut self, file: &Location, name: &str, block: &Block) -> ObjectId {
        let live = std::mem::replace(&mut self.live, Guard::TRUE);
        let scope = self.object(Shape::Scope(None));
        self.define(scope, "__name__", Value::text(name));
        self.modules.by_file.insert(file.at(0), scope);
        let (first_event, catching) = (self.log.events.len(), std::mem::take(&mut self.catching));
        let doomed = self.run.doomed.take();
        self.run_in(scope, file, block);
        self.log.events[first_event..].iter_mut().for_each(|event| event.guard = Guard::FALSE);
        (self.live, self.catching, self.run.doomed) = (live, catching, doomed);
        scope
    }

    pub(crate) fn import(&mut self, name: &Name) -> Value {
        let from = self.stack.last().map_or(&self.file, |activation| &activation.function.location).at(0);
        self.import_from(&from, name)
    }

    pub(crate) fn import_from(&mut self, from: &Location, name: &Name) -> Value {
        let key = (from.file.clone(), name.clone());
        if let Some(known) =
            self.modules.by_name.get(&key).filter(|known| known.object().is_none_or(|id| id.0 < self.heap.len()))
        {
            return known.clone();
        }
        let is_open = self.modules.by_file.len() < MAX_MODULES && !self.builtins.has_module(name);
        let module = match is_open.then(|| (self.modules.find)(self.host, from, name)).flatten() {
            Some((file, block)) => Value::Object(match self.modules.by_file.get(&file.at(0)) {
                Some(&scope) => scope,
                None => self.module(&file, name, &block),
            }),
            None => self.named_outside(name.trim_start_matches('.')),
        };
        self.modules.by_name.insert(key, module.clone());
        module
    }

    /// A name that a module does not define: a module in its package, or something that it gets from outside.
    pub(super) fn submodule(&mut self, package: ObjectId, name: &str) -> Value {
        let file = self.modules.by_file.iter().find(|(_, scope)| **scope == package).map(|(file, _)| file.clone());
        match file.filter(|file| file.file.ends_with("__init__.py")) {
            Some(file) => self.import_from(&file, &format!(".{name}").into()),
            None => self.named_outside(name),
        }
    }

    pub(super) fn import_all(&mut self, module: &Value) {
        let scope = self.scope();
        for (name, value) in self.fields_of(module).unwrap_or_default() {
            if let Some(name) = self.name_of(&name).filter(|name| !name.starts_with('_')) {
                self.define(scope, &name, value);
            }
        }
    }

    /// The function of a Python library that Robot Framework knows by a name, and the arguments embedded in the name.
    pub(crate) fn keyword(&mut self, library: &Value, name: &str) -> Option<(Value, Vec<String>)> {
        let id = library.object()?;
        let classes = if let Shape::Instance(Some(class)) = self.heap[id.0].shape {
            self.lineage(class)
        } else {
            vec![library.clone()]
        };
        let folded = fold_name(name);
        for (field, value) in classes.iter().filter_map(|class| self.fields_of(class)).flatten().collect::<Vec<_>>() {
            let (Value::Text(field), Some(function)) = (field, value.closure()) else { continue };
            let given = function.marked("keyword").find_map(|mark| self.name_of(mark.argument(0, "name")?));
            let embedded = given.as_ref().and_then(|pattern| crate::robot::embedded(pattern, name));
            if embedded.is_some() || (fold_name(given.as_ref().unwrap_or(&field)) == folded && !field.starts_with('_'))
            {
                let arguments = embedded.unwrap_or_default().into_iter().map(|(_, text)| text).collect();
                return Some((self.attribute(id, &field)?, arguments));
            }
        }
        None
    }

    /// Follows a test that changes nothing for those after it.
    pub(crate) fn isolated(&mut self, case: Case, run: impl FnOnce(&mut Self)) {
        if self.scripts.len() >= crate::MAX_TESTS {
            return self.stop(format!("it has more than {} tests", crate::MAX_TESTS));
        }
        self.spend(self.heap.len() / 8);
        let (heap, by_file, by_name) = (self.heap.clone(), self.modules.by_file.clone(), self.modules.by_name.clone());
        let (listeners, replaced, nodes) = (self.listeners.len(), self.replaced.len(), self.logic.size());
        self.restart();
        self.test(case, run);
        self.listeners.truncate(listeners);
        self.replaced.truncate(replaced);
        self.logic.truncate(nodes);
        (self.heap, self.modules.by_file, self.modules.by_name) = (heap, by_file, by_name);
    }

    /// Follows a test. The steps since the last one are its set-up.
    pub(crate) fn test(&mut self, case: Case, run: impl FnOnce(&mut Self)) {
        let (live, stack) = (std::mem::replace(&mut self.live, Guard::TRUE), std::mem::take(&mut self.stack));
        (self.entry, self.place) = (Some(case.entry.unwrap_or_default()), case.location.clone());
        run(self);
        self.phase = Phase::Teardown;
        while let Some((function, scope)) = self.run.pending.pop() {
            self.live = Guard::TRUE;
            self.finish(&function, scope);
        }
        let id = format!("{}::{}", self.file.file, case.name);
        let mut script = Script { notes: case.notes, ..Script::new(id, case.location) };
        script.notes.append(&mut self.run.notes);
        script.void = case.skipped.or(self.run.skipped.take()).map(Void::NeverRuns);
        if script.void.is_none() {
            self.note_undoing();
        }
        self.conclude(&mut script);
        self.scripts.push(script);
        self.restart();
        (self.live, self.stack, self.entry, self.phase) = (live, stack, None, Phase::Setup);
    }

    /// Ends the set-up that runs once for all tests of a file. For each test but the first, that lies some time back, and
    /// the tests before may have undone it.
    pub(crate) fn end_shared(&mut self) {
        self.run.first_own_event = self.log.events.len();
        if self.scripts.iter().all(|script| script.void.is_some()) || self.log.events.len() == self.run.first_event {
            return;
        }
        let mut has_sets = false;
        for event in &mut self.log.events[self.run.first_event..] {
            match &event.effect {
                Effect::Step(Action::Set(set))
                    if self.undone.as_ref().is_some_and(|names| !names.contains(&set.signal)) =>
                {
                    has_sets = true
                }
                Effect::Step(Action::Opaque(_)) => {}
                _ => event.guard = Guard::FALSE,
            }
        }
        self.run.first_var = self.log.meanings.len();
        self.run.given.clear();
        if has_sets {
            self.wait_at_most(shall_core::Duration::FOREVER);
        }
    }

    /// Notes the signals that a test sets after the set-up that it shares.
    fn note_undoing(&mut self) {
        for event in self.log.events.iter().skip(self.run.first_own_event).filter(|event| event.guard != Guard::FALSE) {
            match (&event.effect, &mut self.undone) {
                (Effect::Step(Action::Set(set)), Some(names)) if !names.contains(&set.signal) => {
                    names.insert(set.signal.clone());
                }
                (Effect::Step(_) | Effect::Quiet(_), _) => self.undone = None,
                _ => {}
            }
        }
    }

    /// Gives a test the steps that were recorded.
    fn conclude(&mut self, script: &mut Script) {
        let mut last = None;
        if let Some(why) = self.run.stopped.take() {
            let warning = Diagnostic::warning(
                "limit",
                &self.place,
                format!("{} is not followed beyond this line: {why}", script.id),
            );
            self.diagnostics.push(warning.help("the rest of the test counts as one opaque step"));
            last = Some(("(the rest of the test)".to_owned(), self.place.clone()));
        }
        let is_void = self.logic.is_exhausted() || self.run.doomed.is_some();
        if let Some(place) = self.run.doomed.take() {
            let message =
                format!("{} seems to fail here whatever the system does, so its checks do not count", script.id);
            // A test of other code, which names no signal, often rests on mocks that are not followed.
            let is_on_signal = |event: &Event| matches!(event.effect, Effect::Step(Action::Set(_)));
            let has_signals = self.run.names_signal
                || !self.run.readings.is_empty()
                || self.log.events[self.run.first_event..].iter().any(is_on_signal);
            let help = "if it calls a stand-in for the bench, say under [calls] what those calls do";
            self.diagnostics.extend(
                (script.void.is_none() && has_signals)
                    .then(|| Diagnostic::warning("always-fails", &place, message).help(help)),
            );
            last = Some(("(a failure that the system cannot prevent)".to_owned(), place));
        }
        if self.logic.is_exhausted() {
            self.log.events.truncate(self.run.first_event);
            self.budget = self.budget.saturating_sub(self.logic.restart());
        }
        for (call, location) in self.run.unread_checks.drain(..).chain(last.map(|(name, at)| (Call::named(name), at))) {
            let effect = Effect::Step(Action::Opaque(call));
            self.log.events.push(Event { guard: Guard::TRUE, effect, location, phase: Phase::Main });
        }
        let first_var = if is_void { self.log.meanings.len() } else { self.run.first_var };
        let record = timeline::Record {
            log: &self.log,
            first_event: self.run.first_event,
            first_var,
            passing: self.run.passing,
        };
        let (steps, lints) = timeline::steps(&record, &mut self.logic);
        script.steps = steps;
        self.diagnostics.extend(lints.into_iter().filter(|_| script.void.is_none()));
    }

    /// A function that is a test of its own is called.
    pub(super) fn called_case(&mut self, name: &str, closure: &Rc<Closure>, arguments: Arguments) {
        let shown: Vec<_> = arguments.iter().map(|(_, value)| self.show(value)).collect();
        let mut name = if shown.is_empty() { name.to_owned() } else { format!("{name}[{}]", shown.join(",")) };
        let count = self.calls.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            name = format!("{name}#{count}");
        }
        if self.scripts.len() >= crate::MAX_TESTS {
            return self.stop(format!("its file has more than {} tests", crate::MAX_TESTS));
        }
        let function = &closure.function;
        let (location, notes, entry) = (function.location.clone(), function.notes.clone(), Some(function.clone()));
        let (exits, round) = (std::mem::take(&mut self.exits), self.round.take());
        self.test(Case { name, location, notes, entry, skipped: None }, |machine| {
            machine.phase = Phase::Main;
            machine.invoke(closure, &function.name, arguments);
        });
        (self.exits, self.round) = (exits, round);
    }

    /// Why the code that is no part of a test has not run to its end, if so.
    pub(crate) fn skipped(&self) -> Option<String> {
        self.run.skipped.clone()
    }

    pub(crate) fn done(mut self) -> Interpreted {
        self.warn_of_stop();
        let mut seen = rustc_hash::FxHashSet::default();
        self.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        Interpreted { scripts: self.scripts, diagnostics: self.diagnostics }
    }

    /// Reports a limit that was reached outside any test. True if there was none.
    pub(crate) fn warn_of_stop(&mut self) -> bool {
        let stopped = self.run.stopped.take();
        let warning =
            |why| Diagnostic::warning("limit", &self.file, format!("this file is not followed to its end: {why}"));
        self.diagnostics.extend(stopped.as_ref().map(warning));
        stopped.is_none()
    }
}
