//! CAPL test modules: which test cases run, and what their handlers do meanwhile.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use shall_core::Location;
use shall_core::timeline::Phase;

use super::items::{Definition, Items, Role, items};
use super::preprocess::Unit;
use super::{closure, load, no_modules};
use crate::builtins::CAPL;
use crate::ir::{Expr, Name};
use crate::machine::value::{ObjectId, Place, Value};
use crate::machine::{Case, Listener, Machine};
use crate::{Host, Interpreted};

/// The events of messages, and of signals and variables.
const MESSAGE_EVENTS: [&str; 3] = ["message", "linframe", "linmessage"];
const SIGNAL_EVENTS: [&str; 7] =
    ["signal", "signal_update", "signal_change", "sysvar", "sysvar_update", "sysvar_change", "envvar"];
/// The events that come before any test, and after all.
const START_EVENTS: [&str; 2] = ["prestart", "start"];
const STOP_EVENTS: [&str; 2] = ["prestop", "stopmeasurement"];

/// The names that a definition and the functions that it calls assign, and those that they read.
fn touched<'a>(definition: &'a Definition, items: &'a Items) -> (FxHashSet<&'a Name>, FxHashSet<&'a Name>) {
    let (mut assigned, mut mentioned, mut open) = (FxHashSet::default(), FxHashSet::default(), vec![definition]);
    while let Some(next) = open.pop() {
        assigned.extend(&next.assigned);
        for name in next.mentioned.iter().filter(|name| mentioned.insert(*name)) {
            open.extend(items.definitions.iter().filter(|called| called.function.name == *name));
        }
    }
    (assigned, mentioned)
}

/// Starts the handlers. A variable is not known if a handler that is not followed assigns it, or if its value depends on
/// how often a handler has run. Nor is a signal that a timer sets.
fn listen(machine: &mut Machine, globals: ObjectId, items: &Items) {
    let (mut volatile, mut signals) = (BTreeSet::new(), BTreeSet::new());
    for definition in &items.definitions {
        let Role::Handler(event, subject) = &definition.role else { continue };
        let (event, handler) = (event.as_str(), closure(definition, globals));
        let (assigned, mentioned) = touched(definition, items);
        let is_message = MESSAGE_EVENTS.contains(&event);
        if START_EVENTS.contains(&event) {
            machine.call(&Value::Function(handler), &definition.function.name, Vec::new());
        } else if (is_message || SIGNAL_EVENTS.contains(&event)) && !matches!(subject, Expr::Unknown(_)) {
            let subject = machine.run_in(
                globals,
                &definition.function.location,
                &[crate::ir::Kind::Return(subject.clone()).at(0)],
            );
            machine.listeners.push(Listener { handler, subject, is_message });
            volatile.extend(assigned.intersection(&mentioned).copied());
        } else if !STOP_EVENTS.contains(&event) {
            let is_timer = event == "timer";
            let is_started = |name: &Name| items.definitions.iter().any(|other| other.mentioned.contains(name));
            if is_timer && matches!(subject, Expr::Name(timer) if is_started(timer)) {
                signals.extend(assigned.iter().filter_map(|name| name.strip_prefix('$')).map(Name::from));
            }
            volatile.extend(assigned);
        }
    }
    machine.volatile_signals = signals.into_iter().collect();
    let is_global = |name: &&Name| items.variables.iter().any(|(global, _)| global == *name);
    machine.volatile = volatile.into_iter().filter(is_global).map(|name| Place::Field(globals, name.clone())).collect();
}

fn start<'a>(file: &Location, text: &str, host: &'a dyn Host) -> (Machine<'a>, ObjectId, Items) {
    let unit = Unit::read(file, text, true, &CAPL, host);
    let items = items(&unit, FxHashSet::default());
    let mut machine = Machine::new(host, &CAPL, file, no_modules);
    machine.diagnostics.extend(unit.diagnostics);
    let globals = load(&mut machine, file, &items);
    listen(&mut machine, globals, &items);
    (machine, globals, items)
}

/// Follows a test case that nothing in its module calls. Its parameters are not known.
fn follow(machine: &mut Machine, globals: ObjectId, definition: &Definition, skipped: Option<String>) {
    let function = &definition.function;
    let (name, location) = (function.name.to_string(), function.location.clone());
    let case = Case { name, location, notes: function.notes.clone(), skipped, entry: Some(function.clone()) };
    machine.test(case, |machine| {
        let arguments = function.parameters.iter().map(|_| (None, machine.unknown(&[]))).collect();
        machine.phase = Phase::Main;
        machine.call(&Value::Function(closure(definition, globals)), &function.name, arguments);
    });
}

/// With a `MainTest`, a module runs what that calls. Without one, a test unit or an XML module picks its test cases.
pub(crate) fn read(file: &Location, text: &str, host: &dyn Host) -> Interpreted {
    let (mut machine, globals, items) = start(file, text, host);
    let cases = || items.definitions.iter().filter(|definition| matches!(definition.role, Role::Case));
    machine.cases = cases().map(|case| (case.function.location.clone(), case.function.name.clone())).collect();
    let main = items.definitions.iter().find(|definition| definition.function.name.eq_ignore_ascii_case("MainTest"));
    let is_sequence = |definition: &&Definition| {
        definition.is_exported
            && matches!(definition.role, Role::Helper)
            && definition.function.accepts(0)
            && cases().any(|case| definition.mentioned.contains(&case.function.name))
    };
    for caller in main.into_iter().chain(items.definitions.iter().filter(is_sequence)) {
        machine.call(&Value::Function(closure(caller, globals)), &caller.function.name, Vec::new());
        machine.warn_of_stop();
        machine.restart();
    }
    let called: FxHashSet<_> = machine.scripts.iter().map(|script| script.location.clone()).collect();
    for case in
        cases().filter(|case| case.function.location.file == file.file && !called.contains(&case.function.location))
    {
        let skipped = main.filter(|_| !case.is_exported).map(|_| "MainTest does not call it".to_owned());
        follow(&mut machine, globals, case, skipped);
    }
    machine.done()
}

/// The steps of one test case or function of a module, as an XML module calls it. The arguments are numbers or names.
pub(crate) fn call(
    file: &Location,
    text: &str,
    name: &str,
    arguments: &[String],
    host: &dyn Host,
) -> Option<Interpreted> {
    let (mut machine, globals, items) = start(file, text, host);
    let definition = items.definitions.iter().find(|definition| definition.function.name.eq_ignore_ascii_case(name))?;
    // Other test cases may have run before this one.
    let own = touched(definition, &items).0;
    let others = items.definitions.iter().filter(|other| other.is_exported || other.is_test_code);
    let others = others.filter(|other| other.function.location != definition.function.location);
    let changed: BTreeSet<_> = others.flat_map(|other| touched(other, &items).0).collect();
    for (name, _) in items.variables.iter().filter(|(name, _)| changed.contains(name) || own.contains(name)) {
        machine.outdate(globals, name, changed.contains(name));
    }
    let function = &definition.function;
    let case = Case {
        location: function.location.clone(),
        notes: function.notes.clone(),
        entry: Some(function.clone()),
        ..Case::default()
    };
    machine.test(case, |machine| {
        let arguments = arguments.iter().map(|text| (None, machine.written_value(text))).collect();
        machine.phase = Phase::Main;
        machine.call(&Value::Function(closure(definition, globals)), &function.name, arguments);
    });
    Some(machine.done())
}
