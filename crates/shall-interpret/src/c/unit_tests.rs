//! Unit tests in C and C++: Unity, cmocka and GoogleTest.

use rustc_hash::FxHashSet;
use shall_core::timeline::Phase;
use shall_core::{Location, Lookup};

use super::items::{Definition, Items, Role, items};
use super::lexer::{Class, Token};
use super::preprocess::{Unit, arguments};
use super::{closure, define, load, no_modules};
use crate::builtins::C;
use crate::ir::{Argument, Expr, Kind, Name, Storage};
use crate::machine::value::{ObjectId, Place, Shape, Value};
use crate::machine::{Case, Machine};
use crate::{Host, Interpreted};

/// The most classes that make up one fixture.
const MAX_CLASSES: usize = 64;

const TEST_MACROS: [&str; 5] = ["TEST", "TEST_F", "TEST_P", "IGNORE_TEST", "GTEST_TEST"];
/// The beginnings of the names that Unity's generator of runners takes for tests.
const UNITY_PREFIXES: [&str; 3] = ["test", "spec", "should"];

/// A test with the functions around it.
#[derive(Clone)]
struct Plan<'a> {
    name: String,
    test: &'a Definition,
    /// The class in whose scope it runs.
    fixture: Option<Name>,
    shared: Option<&'a Definition>,
    setup: Option<&'a Definition>,
    teardown: Option<&'a Definition>,
    arguments: Vec<Argument>,
    /// What `GetParam()` gives.
    parameter: Option<Expr>,
    skipped: Option<String>,
}

/// The names in the arguments of each call whose own name begins like this, with that name first.
fn calls(tokens: &[Token], start: &str) -> Vec<Vec<Name>> {
    let found =
        tokens.iter().enumerate().filter(|(_, token)| token.class == Class::Word && token.text.starts_with(start));
    let names = |(at, token): (usize, &Token)| {
        let given = arguments(tokens, at + 1)?.0.into_iter().filter_map(|argument| argument.last());
        Some([token].into_iter().chain(given).map(|token| token.text.clone()).collect())
    };
    found.filter_map(names).collect()
}

/// The variables whose address is taken and of which a field is named like a signal.
fn ports(tokens: &[Token], host: &dyn Host) -> FxHashSet<Name> {
    let is_signal = |name: &str| host.signals().find(name) != Lookup::Unknown;
    let handed: FxHashSet<_> = tokens.windows(2).filter(|pair| pair[0].is("&")).map(|pair| &pair[1].text).collect();
    let fields = tokens.windows(3).filter(|three| three[1].is(".") && handed.contains(&three[0].text));
    fields.filter(|three| is_signal(&three[2].text)).map(|three| three[0].text.clone()).collect()
}

impl Items {
    fn named(&self, name: &str) -> Option<&Definition> {
        self.definitions.iter().find(|one| matches!(one.role, Role::Helper) && &*one.function.name == name)
    }

    fn plan<'a>(&'a self, name: String, test: &'a Definition) -> Plan<'a> {
        let (fixture, shared, setup, teardown, arguments, parameter, skipped) = Default::default();
        Plan { name, test, fixture, shared, setup, teardown, arguments, parameter, skipped }
    }

    /// A test that a macro defines, once for each of its parameters.
    fn macro_plans<'a>(&'a self, test: &'a Definition, group: &Name, name: &Name, tokens: &[Token]) -> Vec<Plan<'a>> {
        let of_group = |wanted: &str| {
            let is_it = |one: &&Definition| matches!(&one.role, Role::Macro(names) if names.first() == Some(group));
            self.definitions.iter().filter(is_it).find(|one| &*one.function.name == wanted)
        };
        let run = calls(tokens, "RUN_TEST_CASE");
        let skipped = match () {
            () if group.starts_with("DISABLED_") || name.starts_with("DISABLED_") => Some("its name disables it"),
            () if &*test.function.name == "IGNORE_TEST" => Some("it is ignored"),
            () if !run.is_empty() && run.iter().all(|call| call.last() != Some(name)) => {
                Some("no RUN_TEST_CASE names it")
            }
            () => None,
        };
        let (setup, teardown, fixture) = (of_group("TEST_SETUP"), of_group("TEST_TEAR_DOWN"), Some(group.clone()));
        let plan = Plan {
            setup,
            teardown,
            fixture,
            skipped: skipped.map(str::to_owned),
            ..self.plan(format!("{group}.{name}"), test)
        };
        if &*test.function.name != "TEST_P" {
            return vec![plan];
        }
        let instances = self.macros.iter().filter(|(name, _)| name.starts_with("INSTANTIATE_TEST_"));
        let values = instances.flat_map(|(_, arguments)| match &arguments[..] {
            [_, Argument::Plain(Expr::Name(suite)), Argument::Plain(values), ..] if suite == group => match values {
                Expr::Call { written, arguments, .. } if written.ends_with("Values") => arguments.clone(),
                _ => vec![Argument::Plain(Expr::Unknown(Vec::new()))],
            },
            _ => Vec::new(),
        });
        let instance = |(index, value): (usize, Argument)| {
            let (Argument::Plain(value) | Argument::Spread(value) | Argument::Named(_, value)) = value;
            Plan { name: format!("{}[{index}]", plan.name), parameter: Some(value), ..plan.clone() }
        };
        let plans: Vec<_> = values.enumerate().map(instance).collect();
        if plans.is_empty() {
            vec![Plan { skipped: Some("it is never instantiated".to_owned()), ..plan }]
        } else {
            plans
        }
    }

    /// The tests of a file in the order of their definitions.
    fn plans<'a>(&'a self, file: &Location, tokens: &[Token]) -> Vec<Plan<'a>> {
        let (unity, cmocka) = (calls(tokens, "RUN_TEST"), calls(tokens, "cmocka_unit_test"));
        let groups = calls(tokens, "cmocka_run_group_tests");
        let mut plans = Vec::new();
        for test in self.definitions.iter().filter(|one| one.function.location.file == file.file) {
            let name = &test.function.name;
            let listing = |calls: &'_ [Vec<Name>]| calls.iter().find(|call| call.get(1) == Some(name)).cloned();
            let looks_like_one = UNITY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                && self.definitions.iter().all(|other| !other.mentioned.contains(name));
            let plan = self.plan(name.to_string(), test);
            match &test.role {
                Role::Macro(names) if let ([group, case], true) = (&names[..], TEST_MACROS.contains(&&**name)) => {
                    plans.extend(self.macro_plans(test, group, case, tokens))
                }
                Role::Helper if let Some(call) = listing(&cmocka) => {
                    let part = |word, index: usize| {
                        call.get(index).filter(|_| call[0].contains(word)).and_then(|name| self.named(name))
                    };
                    let shared = groups.first().and_then(|call| self.named(call.iter().rev().nth(1)?));
                    let skipped = groups.is_empty().then(|| "its list of tests is never run".to_owned());
                    plans.push(Plan {
                        shared,
                        setup: part("_setup", 2),
                        teardown: part("_teardown", call.len() - 1),
                        skipped,
                        ..plan
                    });
                }
                Role::Helper if listing(&unity).is_some() || looks_like_one => {
                    let has_runner = !unity.is_empty() || !cmocka.is_empty() || self.named("main").is_some();
                    let skipped = (has_runner && listing(&unity).is_none())
                        .then(|| "the runner in its file leaves it out".to_owned());
                    let plan = Plan { setup: self.named("setUp"), teardown: self.named("tearDown"), skipped, ..plan };
                    let row = |(index, row): (usize, &Vec<Argument>)| Plan {
                        name: format!("{name}[{index}]"),
                        arguments: row.clone(),
                        ..plan.clone()
                    };
                    plans.extend(
                        test.rows.iter().enumerate().map(row).chain(test.rows.is_empty().then(|| plan.clone())),
                    );
                }
                _ => {}
            }
        }
        plans
    }

    /// Makes a global that bears a signal's name that signal, and one that only other code assigns something outside.
    /// Gives those that stubs assign, which change whenever the code under test runs.
    fn connect(&mut self, host: &dyn Host, tests: &FxHashSet<Location>) -> Vec<Name> {
        let is_called = |name: &Name| {
            self.definitions.iter().any(|one| one.mentioned.contains(name))
                || ["setUp", "tearDown", "main"].contains(&&**name)
        };
        let is_stub = |one: &&Definition| {
            matches!(one.role, Role::Helper)
                && !is_called(&one.function.name)
                && !tests.contains(&one.function.location)
        };
        let by_stubs: FxHashSet<_> =
            self.definitions.iter().filter(is_stub).flat_map(|one| one.assigned.clone()).collect();
        let mut volatile = Vec::new();
        for statement in self.globals.iter_mut().flat_map(|(_, block)| block) {
            let Kind::Declare { name, value, storage, .. } = &mut statement.kind else { continue };
            let Some(&(_, is_static)) = self.variables.iter().find(|(variable, _)| variable == name) else { continue };
            let is_signal = matches!(host.signals().find(name), Lookup::Found(id) if !is_static || *host.signals()[id].name == **name);
            if is_signal || host.knows(name) || host.knows(&format!("{name}=")) {
                *storage = Storage::External;
            } else if by_stubs.contains(name) || (!is_static && value.is_none()) {
                volatile.push(name.clone());
            }
        }
        volatile
    }

    /// Adds the members of a class, and of those that it derives from, to a scope. `added` has the classes so far.
    fn instantiate(
        &self,
        machine: &mut Machine,
        scope: ObjectId,
        class: &Name,
        file: &Location,
        added: &mut Vec<Name>,
    ) {
        let is_due = added.len() < MAX_CLASSES && !added.contains(class);
        let Some(fixture) = self.fixtures.iter().find(|fixture| is_due && fixture.name == *class) else {
            return;
        };
        added.push(class.clone());
        fixture.bases.iter().for_each(|base| self.instantiate(machine, scope, base, file, added));
        machine.run_in(scope, file, &fixture.members);
        let methods = self.definitions.iter().filter(|one| matches!(&one.role, Role::Method(owner) if owner == class));
        methods.for_each(|method| define(machine, scope, method));
        member(machine, scope, class);
    }
}

/// Calls a member of a fixture, if it has one of this name.
fn member(machine: &mut Machine, scope: ObjectId, name: &str) {
    if let Some(method) = machine.field(scope, name).cloned() {
        machine.call(&method, &name.into(), Vec::new());
    }
}

fn follow(machine: &mut Machine, items: &Items, globals: ObjectId, plan: &Plan) {
    let (function, scope) = (&plan.test.function, machine.object(Shape::Scope(Some(globals))));
    let call = |machine: &mut Machine, definition: Option<&Definition>, arguments: &[Argument]| {
        let Some(definition) = definition else { return };
        machine.define(scope, "the test", Value::Function(closure(definition, scope)));
        let call = Expr::name("the test").called(&definition.function.name, arguments.to_vec());
        machine.run_in(scope, &function.location, &[call.at(0)]);
    };
    call(machine, plan.shared, &[]);
    machine.end_shared();
    if let Some(parameter) = &plan.parameter {
        let getter = crate::ir::Function {
            body: vec![Kind::Return(parameter.clone()).at(function.location.line)],
            ..(**function).clone()
        };
        machine.define(scope, "GetParam", crate::machine::value::Closure::value(&getter.into(), Some(scope)));
    }
    plan.fixture.iter().for_each(|class| items.instantiate(machine, scope, class, &function.location, &mut Vec::new()));
    member(machine, scope, "SetUp");
    call(machine, plan.setup, &[]);
    machine.phase = Phase::Main;
    call(machine, Some(plan.test), &plan.arguments);
    machine.phase = Phase::Teardown;
    member(machine, scope, "TearDown");
    call(machine, plan.teardown, &[]);
}

pub(crate) fn read(file: &Location, text: &str, host: &dyn Host) -> Interpreted {
    let unit = Unit::read(file, text, false, &C, host);
    let mut items = items(&unit, ports(&unit.tokens, host));
    let tests = items.plans(file, &unit.tokens).iter().map(|plan| plan.test.function.location.clone()).collect();
    let volatile = items.connect(host, &tests);
    let mut machine = Machine::new(host, &C, file, no_modules);
    machine.diagnostics.extend(unit.diagnostics.iter().cloned());
    let globals = load(&mut machine, file, &items);
    machine.volatile = volatile.into_iter().map(|name| Place::Field(globals, name)).collect();
    for plan in items.plans(file, &unit.tokens) {
        let function = &plan.test.function;
        let (name, location, skipped) = (plan.name.clone(), function.location.clone(), plan.skipped.clone());
        let case = Case { name, location, notes: function.notes.clone(), skipped, entry: Some(function.clone()) };
        machine.isolated(case, |machine| follow(machine, &items, globals, &plan));
    }
    machine.done()
}
