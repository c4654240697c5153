//! The tests of a Python file, as pytest and unittest collect and run them.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use shall_core::Location;
use shall_core::timeline::Phase;

use super::{find_module, lower};
use crate::builtins::PYTHON;
use crate::ir::{Name, Takes};
use crate::machine::doubles::REPLACES;
use crate::machine::value::{Arguments, Closure, ObjectId, Outside, Shape, Value};
use crate::machine::{Case, Machine};
use crate::{Host, Interpreted, MAX_TESTS};

/// How many folders above a file are searched for `conftest.py`.
const MAX_CONFTEST_LEVELS: usize = 5;
/// What runs once before several tests, before each, and after each.
const SHARED: [&str; 4] = ["setup_module", "setUpModule", "setup_class", "setUpClass"];
const SETUP: [&str; 4] = ["setup_function", "setup_method", "setUp", "asyncSetUp"];
const TEARDOWN: [&str; 4] = ["teardown_function", "teardown_method", "tearDown", "asyncTearDown"];

/// A test function or method with everything that is said about it.
struct Test {
    name: String,
    function: Rc<Closure>,
    class: Option<ObjectId>,
    marks: Vec<Rc<Outside>>,
    /// The scopes in which its fixtures are looked for, the nearest first.
    scopes: Vec<ObjectId>,
    skipped: Option<String>,
}

/// One set of parameters.
#[derive(Clone, Default)]
struct Variant {
    values: Vec<(Name, Value)>,
    /// For fixtures, the value of `request.param`.
    requests: Vec<(Name, Value)>,
    ids: Vec<String>,
    marks: Vec<Rc<Outside>>,
}

fn kind(mark: &Outside) -> &str {
    mark.path.rsplit('.').next().unwrap_or_default()
}

fn marks_in(machine: &Machine, value: Option<&Value>) -> Vec<Rc<Outside>> {
    let values = value.map(|value| machine.items(value).unwrap_or(vec![value.clone()])).unwrap_or_default();
    values.into_iter().filter_map(|mark| if let Value::Outside(mark) = mark { Some(mark) } else { None }).collect()
}

fn parameters(function: &Closure) -> impl Iterator<Item = &Name> {
    let wanted = function.original().parameters.iter().filter(|one| one.takes == Takes::One && one.default.is_none());
    wanted.map(|one| &one.name).filter(|name| !["self", "cls"].contains(&&***name))
}

/// Finds the tests in a module, or in a class in it.
fn collect(machine: &mut Machine, outer: &Test, class: Option<(&str, ObjectId)>, tests: &mut Vec<Test>) {
    let lineage = class.map_or(vec![Value::Object(outer.scopes[0])], |(_, class)| machine.lineage(class));
    let own: Vec<_> = lineage.iter().filter_map(Value::object).collect();
    let is_unittest = lineage.iter().any(|base| base.outside().is_some_and(|base| base.path.contains("Test")));
    if class.is_some_and(|(name, _)| !name.starts_with("Test") && !is_unittest) {
        return;
    }
    let (mut marks, mut members) = (outer.marks.clone(), std::collections::BTreeMap::new());
    for &scope in own.iter().rev() {
        if let Shape::Class { marks: given, .. } = &machine.heap[scope.0].shape {
            marks.extend(given.iter().flat_map(|mark| marks_in(machine, Some(mark))));
        }
        marks.extend(marks_in(machine, machine.field(scope, "pytestmark")));
        members.extend(machine.heap[scope.0].fields.iter().map(|(name, slot)| (name.clone(), slot.value.clone())));
    }
    let has_constructor = class.is_some() && !is_unittest && members.contains_key("__init__");
    let is_hidden = members.get("__test__") == Some(&Value::whole(0));
    let why = [(has_constructor, "pytest passes over a class that has __init__"), (is_hidden, "__test__ is False")];
    let skipped = outer.skipped.clone().or(why.into_iter().find_map(|(is_so, why)| is_so.then(|| why.to_owned())));
    let scopes: Vec<_> = own.into_iter().filter(|_| class.is_some()).chain(outer.scopes.clone()).collect();
    for (name, value) in members {
        let (full, class_id) =
            (class.map_or(name.to_string(), |(class, _)| format!("{class}::{name}")), class.map(|(_, id)| id));
        let test = |function: &Rc<Closure>| {
            let marks =
                marks.iter().cloned().chain(function.marks.iter().flat_map(|mark| marks_in(machine, Some(mark))));
            Test {
                name: full,
                function: function.clone(),
                class: class_id,
                marks: marks.collect(),
                scopes: scopes.clone(),
                skipped: skipped.clone().or(function.original().after.as_ref().map(|_| "it has a `yield`".to_owned())),
            }
        };
        match &value {
            Value::Function(function) if name.starts_with("test") && function.marked("fixture").next().is_none() => {
                tests.push(test(function))
            }
            Value::Object(id) if class.is_none() && matches!(machine.heap[id.0].shape, Shape::Class { .. }) => {
                let module = Test { marks: marks.clone(), ..test(&outer.function) };
                collect(machine, &module, Some((&name, *id)), tests)
            }
            _ => {}
        }
    }
}

impl Test {
    /// The fixtures of its scopes, each under its name, the nearest first.
    fn fixtures(&self, machine: &Machine) -> Vec<(Name, Rc<Closure>)> {
        let of_scope = |scope: &ObjectId| {
            let fixture = |(name, slot): (&Name, &crate::machine::value::Slot)| {
                let function = slot.value.closure()?;
                let given = function.marked("fixture").next()?.argument(usize::MAX, "name");
                Some((given.map_or(name.clone(), |name| machine.show(name).into()), function.clone()))
            };
            let mut found: Vec<_> = machine.heap[scope.0].fields.iter().filter_map(fixture).collect();
            found.sort_by(|a, b| a.0.cmp(&b.0));
            found
        };
        self.scopes.iter().flat_map(of_scope).collect()
    }

    /// The fixtures that it needs, each after those that it needs itself, and those that last longer first.
    fn needs(&self, machine: &Machine) -> Vec<(Name, Rc<Closure>)> {
        fn visit(name: &Name, from: usize, all: &[(Name, Rc<Closure>)], seen: &mut Vec<usize>, order: &mut Vec<usize>) {
            let Some(index) =
                (from..all.len()).find(|&index| all[index].0 == *name).filter(|index| !seen.contains(index))
            else {
                return;
            };
            seen.push(index);
            // A fixture that asks for its own name gets the one that it overrides.
            parameters(&all[index].1)
                .for_each(|next| visit(next, if next == name { index + 1 } else { 0 }, all, seen, order));
            order.push(index);
        }
        let all = self.fixtures(machine);
        let automatic = all.iter().rev().filter(|(_, fixture)| setting(fixture, "autouse") == Some(&Value::whole(1)));
        let used = self.marks.iter().filter(|mark| kind(mark) == "usefixtures").flat_map(|mark| &mark.arguments);
        let names = automatic.map(|(name, _)| name.clone()).chain(used.map(|(_, name)| machine.show(name).into()));
        let (mut seen, mut order) = (Vec::new(), Vec::new());
        names.chain(parameters(&self.function).cloned()).for_each(|name| visit(&name, 0, &all, &mut seen, &mut order));
        order.sort_by_key(|&index| !is_shared(&all[index].1));
        order.into_iter().map(|index| all[index].clone()).collect()
    }

    fn variants(&self, machine: &mut Machine, needs: &[(Name, Rc<Closure>)]) -> Vec<Variant> {
        let of_fixtures = needs.iter().filter_map(|(name, fixture)| {
            Some((
                Value::Text(name.clone()),
                setting(fixture, "params")?.clone(),
                true,
                setting(fixture, "ids").cloned(),
            ))
        });
        let of_marks = self.marks.iter().filter(|mark| kind(mark) == "parametrize").filter_map(|mark| {
            let is_indirect = mark.argument(2, "indirect").is_some_and(|flag| *flag != Value::whole(0));
            Some((
                mark.argument(0, "argnames")?.clone(),
                mark.argument(1, "argvalues")?.clone(),
                is_indirect,
                mark.argument(3, "ids").cloned(),
            ))
        });
        let mut variants = vec![Variant::default()];
        for (names, rows, is_indirect, ids) in of_fixtures.chain(of_marks).collect::<Vec<_>>() {
            let names: Vec<Name> = match &names {
                Value::Text(names) => {
                    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Name::from).collect()
                }
                other => machine.items(other).iter().flatten().map(|name| machine.show(name).into()).collect(),
            };
            let rows = machine.items(&rows).unwrap_or_else(|| vec![machine.unknown(&[])]);
            let mut rows: Vec<_> =
                rows.iter().enumerate().map(|(index, row)| row_of(machine, &names, row, index, is_indirect)).collect();
            for (row, id) in rows.iter_mut().zip(ids.and_then(|ids| machine.items(&ids)).unwrap_or_default()) {
                row.ids = vec![machine.show(&id)];
            }
            let joined = |variant: &Variant, row: &Variant| Variant {
                values: [&variant.values[..], &row.values].concat(),
                requests: [&variant.requests[..], &row.requests].concat(),
                ids: [&variant.ids[..], &row.ids].concat(),
                marks: [&variant.marks[..], &row.marks].concat(),
            };
            variants = variants
                .iter()
                .flat_map(|variant| rows.iter().map(|row| joined(variant, row)))
                .take(MAX_TESTS + 1)
                .collect();
        }
        variants
    }

    /// Calls those of some methods and module functions that exist.
    fn call_each(&self, machine: &mut Machine, instance: Option<ObjectId>, names: &[&str]) {
        for name in names {
            let owner = match instance {
                _ if name.ends_with("_module") || name.ends_with("Module") => {
                    self.scopes.iter().copied().find(|scope| matches!(machine.heap[scope.0].shape, Shape::Scope(_)))
                }
                Some(instance) => Some(instance),
                None => Some(self.scopes[0]),
            };
            if let Some(function) = owner.and_then(|owner| machine.attribute(owner, name)) {
                machine.call(&function, &(*name).into(), Vec::new());
            }
        }
    }

    fn follow(&self, machine: &mut Machine, variant: &Variant, needs: &[(Name, Rc<Closure>)]) {
        self.marks.iter().chain(&variant.marks).for_each(|mark| obey(machine, mark));
        let instance = self.class.map(|class| machine.object(Shape::Instance(Some(class))));
        let mut values: FxHashMap<Name, Value> = variant.values.iter().cloned().collect();
        let arguments = |machine: &mut Machine, function: &Closure, values: &FxHashMap<Name, Value>| -> Arguments {
            let value = |name: &Name| {
                let imported = self
                    .scopes
                    .iter()
                    .find_map(|scope| machine.field(*scope, name).filter(|value| value.outside().is_some()));
                (
                    Some(name.clone()),
                    values.get(name).or(imported).cloned().unwrap_or_else(|| machine.named_outside(name)),
                )
            };
            parameters(function).map(value).collect()
        };
        let bound = |function: &Rc<Closure>| {
            let is_method =
                function.original().parameters.first().is_some_and(|first| ["self", "cls"].contains(&&*first.name));
            Value::Function(
                Closure { receiver: instance.filter(|_| is_method).map(Value::Object), ..(**function).clone() }.into(),
            )
        };
        self.call_each(machine, instance, &SHARED);
        let first_own = needs.iter().position(|(_, fixture)| !is_shared(fixture)).unwrap_or(needs.len());
        for (index, need) in needs.iter().map(Some).chain([None]).enumerate() {
            if index == first_own {
                machine.end_shared();
            }
            let Some((name, fixture)) = need.filter(|(name, _)| variant.values.iter().all(|(given, _)| given != name))
            else {
                continue;
            };
            let request = machine.object(Shape::Builtin("Request".into()));
            variant
                .requests
                .iter()
                .filter(|(of, _)| of == name)
                .for_each(|(_, value)| machine.define(request, "param", value.clone()));
            self.class.iter().for_each(|class| machine.define(request, "cls", Value::Object(*class)));
            values.insert("request".into(), Value::Object(request));
            let arguments = arguments(machine, fixture, &values);
            values.insert(name.clone(), machine.call_quietly(&bound(fixture), name, arguments));
        }
        self.call_each(machine, instance, &SETUP);
        machine.phase = Phase::Main;
        let arguments = arguments(machine, &self.function, &values);
        machine.call(&bound(&self.function), &self.function.function.name, arguments);
        machine.phase = Phase::Teardown;
        self.call_each(machine, instance, &TEARDOWN);
    }
}

fn setting<'a>(fixture: &'a Closure, name: &str) -> Option<&'a Value> {
    fixture.marked("fixture").next()?.argument(usize::MAX, name)
}

fn is_shared(fixture: &Closure) -> bool {
    setting(fixture, "scope").is_some_and(|scope| *scope != Value::text("function"))
}

fn row_of(machine: &mut Machine, names: &[Name], row: &Value, index: usize, is_indirect: bool) -> Variant {
    let param = row.outside().filter(|param| kind(param) == "param");
    let given = match param {
        Some(param) => {
            param.arguments.iter().filter(|(name, _)| name.is_none()).map(|(_, value)| value.clone()).collect()
        }
        None if names.len() == 1 => vec![row.clone()],
        None => machine.items(row).unwrap_or_default(),
    };
    let value = |(position, name): (usize, &Name)| {
        (name.clone(), given.get(position).cloned().unwrap_or_else(|| machine.unknown(&[])))
    };
    let values: Vec<_> = names.iter().enumerate().map(value).collect();
    let id = |(name, value): &(Name, Value)| {
        if value.object().is_some() { format!("{name}{index}") } else { machine.show(value) }
    };
    let ids = match param.and_then(|param| param.argument(usize::MAX, "id")) {
        Some(id) => vec![machine.show(id)],
        None => values.iter().map(id).collect(),
    };
    let marks = marks_in(machine, param.and_then(|param| param.argument(usize::MAX, "marks")));
    if is_indirect {
        Variant { requests: values, ids, marks, ..Variant::default() }
    } else {
        Variant { values, ids, marks, ..Variant::default() }
    }
}

/// Whether the name of a decorator or context manager says that it lets its test fail.
pub(super) fn is_excuse(name: &str) -> bool {
    let name = shall_core::fold_name(name);
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["xfail"]) || (has(&["known", "expect", "allow", "ignore", "may"]) && has(&["fail", "issue", "bug", "defect"]))
}

/// Whether a `conftest.py` keeps pytest from collecting a file.
fn is_ignored(machine: &Machine, conftest: ObjectId, file: &Location) -> bool {
    let paths = machine.field(conftest, "collect_ignore").and_then(|paths| machine.items(paths)).unwrap_or_default();
    let parts = format!("/{}/", file.file);
    paths
        .iter()
        .any(|path| matches!(path, Value::Text(path) if parts.contains(&format!("/{}/", path.trim_matches('/')))))
}

/// Skips the test where a mark says so. A test that is expected to fail cannot fail the suite either.
fn obey(machine: &mut Machine, mark: &Outside) {
    let condition = mark.argument(0, "condition").cloned();
    let (condition, why) = match kind(mark) {
        "skip" => (Value::whole(1), "it is marked as skipped"),
        "skipif" | "skipIf" => (condition.unwrap_or(Value::whole(1)), "it is marked as skipped"),
        "skipUnless" => (machine.negation(&condition.unwrap_or_default()), "it is marked as skipped"),
        "xfail" | "expectedFailure" => (condition.unwrap_or(Value::whole(1)), "it is expected to fail"),
        _ if &*mark.path == REPLACES => return machine.replace(mark),
        name if is_excuse(name) && !mark.path.starts_with("pytest.mark.") => {
            (Value::whole(1), "it is expected to fail")
        }
        _ => return,
    };
    // A condition may be a text, which pytest evaluates.
    let condition = if matches!(condition, Value::Text(_)) { machine.unknown(&[]) } else { condition };
    machine.skip_if(&condition, &mark.path, why);
}

pub(crate) fn read(file: &Location, text: &str, host: &dyn Host) -> Interpreted {
    let block = match lower(file, text) {
        Ok(block) => block,
        Err(error) => return Interpreted { diagnostics: vec![error], ..Interpreted::default() },
    };
    let mut machine = Machine::new(host, &PYTHON, file, find_module);
    let above = (0..=MAX_CONFTEST_LEVELS).map(|level| format!("{}conftest.py", "../".repeat(level)));
    let conftests: Vec<_> = above.filter_map(|path| machine.import_from(file, &path.into()).object()).collect();
    let is_left_out = conftests.iter().any(|&conftest| is_ignored(&machine, conftest, file));
    let scopes = [machine.module(file, "the tests", &block)].into_iter().chain(conftests).collect();
    let Value::Function(function) = Closure::value(&Default::default(), None) else { return machine.done() };
    let skipped = machine.skipped().or(is_left_out.then(|| "`collect_ignore` names its file".to_owned()));
    let module = Test { name: String::new(), function, class: None, marks: Vec::new(), scopes, skipped };
    machine.warn_of_stop();
    let mut tests = Vec::new();
    collect(&mut machine, &module, None, &mut tests);
    tests.sort_by_key(|test| {
        (
            test.class.map(|class| class.0).filter(|_| test.function.original().location.file != file.file),
            test.function.original().location.line,
        )
    });
    for test in &tests {
        let (needs, function) = (test.needs(&machine), test.function.original());
        for variant in test.variants(&mut machine, &needs) {
            let name = if variant.ids.is_empty() {
                test.name.clone()
            } else {
                format!("{}[{}]", test.name, variant.ids.join("-"))
            };
            let marked = test.marks.iter().filter(|mark| kind(mark) != "parametrize").flat_map(|mark| &mark.arguments);
            let notes = function
                .notes
                .iter()
                .cloned()
                .chain(marked.map(|(_, value)| (function.location.clone(), machine.show(value))));
            let (location, skipped) = (function.location.clone(), test.skipped.clone());
            let case = Case { name, location, notes: notes.collect(), skipped, entry: Some(function.clone()) };
            machine.isolated(case, |machine| test.follow(machine, &variant, &needs));
        }
    }
    machine.done()
}
