//! Statements.

use std::sync::Arc;

use shall_core::Comparer;

use super::Machine;
use super::value::{Place, Shape, Slot, Value};
use crate::ir::{ASSERTION, Expr, Handler, Kind, Name, Statement, Storage, Type};
use crate::logic::Guard;

/// Exceptions that `except Exception` lets through.
const BEYOND_EXCEPTION: [&str; 3] = ["Failed", "SystemExit", "KeyboardInterrupt"];

impl Machine<'_> {
    pub(crate) fn execute(&mut self, block: &[Statement]) {
        if !self.descend() {
            return;
        }
        for statement in block {
            if let (Kind::Label(label), Some(activation)) = (&statement.kind, self.stack.last_mut()) {
                let arriving: Vec<_> = activation.jumps.extract_if(.., |(target, _)| target == label).collect();
                arriving.into_iter().for_each(|(_, guard)| self.rejoin(guard));
            }
            if self.is_running() {
                self.locate_at(statement.line);
                self.statement(statement);
            }
        }
        self.depth -= 1;
    }

    pub(super) fn locate_at(&mut self, line: u32) {
        if let Some(activation) = self.stack.last().filter(|activation| activation.is_visible) {
            let own = &activation.function.location;
            if !Arc::ptr_eq(&self.place.file, &own.file) {
                self.place = own.clone();
            }
            self.place.line = line;
        }
    }

    fn statement(&mut self, statement: &Statement) {
        self.spend(1);
        match &statement.kind {
            Kind::Evaluate(expr) => drop(self.evaluate(expr)),
            Kind::Declare { name, of, value, storage } => self.declare(name, of, value.as_ref(), *storage),
            Kind::If(condition, yes, no) => {
                let condition = self.condition(condition);
                let is_plain = self.live == Guard::TRUE && self.catching == 0 && self.is_running();
                if is_plain && let ([], [Statement { kind: Kind::Raise(_), line }]) = (&yes[..], &no[..]) {
                    self.locate_at(*line);
                    return self.require(condition);
                }
                self.either(condition, |machine, holds| {
                    machine.execute(if holds { yes } else { no });
                    Value::Nothing
                });
            }
            Kind::Loop(repeated) => self.repeat(repeated, statement.line),
            Kind::Switch(value, arms) => self.switch(value, arms),
            Kind::Break => {
                let left = self.leave();
                self.exits.broken = self.logic.or(self.exits.broken, left);
            }
            Kind::Continue => {
                let left = self.leave();
                self.exits.continued = self.logic.or(self.exits.continued, left);
            }
            Kind::Return(expr) => {
                let value = self.evaluate(expr);
                self.give_back(value);
            }
            Kind::Label(_) => {}
            Kind::Goto(label) => {
                let left = self.leave();
                self.stack.last_mut().into_iter().for_each(|activation| activation.jumps.push((label.clone(), left)));
            }
            Kind::Raise(class) => self.raise(class.clone().or(self.handling.clone())),
            Kind::Try { body, handlers, otherwise, finally } => self.attempt(body, handlers, otherwise, finally),
            Kind::With { manager, target, body } => self.manage(manager, target.as_ref(), body),
            Kind::Outer(names) => {
                for name in names {
                    let scope = self.scope();
                    let outer =
                        self.enclosing(scope).and_then(|outer| self.owner(outer, name)).unwrap_or(self.globals());
                    let alias = Some(Place::Field(outer, name.clone())).filter(|_| outer != scope);
                    self.heap[scope.0].fields.entry(name.clone()).or_default().alias = alias;
                }
            }
            Kind::ImportAll(module) => {
                let module = self.evaluate(module);
                self.import_all(&module);
            }
            Kind::Unread { text, names, may_leave } => {
                self.opaque(&format!("({text})"), &Vec::new());
                for name in names {
                    if let Some(scope) = self.owner(self.scope(), name) {
                        self.forget(&Place::Field(scope, name.clone()));
                    }
                }
                let leaves = if *may_leave { self.maybe(&[]) } else { Guard::FALSE };
                self.only_if(leaves, |machine| {
                    let value = machine.unknown(&[]);
                    machine.give_back(value);
                });
            }
        }
    }

    /// Does something on those of the present paths on which a condition holds.
    pub(super) fn only_if(&mut self, condition: Guard, mut run: impl FnMut(&mut Self)) {
        self.either(condition, |machine, holds| {
            if holds {
                run(machine);
            }
            Value::Nothing
        });
    }

    fn give_back(&mut self, value: Value) {
        let left = self.leave();
        let Some(activation) = self.stack.last_mut() else { return };
        // Paths are cheap to join from the oldest on.
        match activation.results.last_mut().filter(|(_, last)| *last == value) {
            Some((paths, _)) => *paths = self.logic.or(*paths, left),
            None => activation.results.push((left, value)),
        }
    }

    fn declare(&mut self, name: &Name, of: &Type, value: Option<&Expr>, storage: Storage) {
        let scope = self.scope();
        let function = self.stack.last().map(|activation| activation.function.location.clone()).unwrap_or_default();
        if storage == Storage::External {
            let alias = match self.signal_named(name).or(self.host.signals().is_empty().then(|| name.clone())) {
                Some(name) if !matches!(of, Type::Array(..) | Type::Struct(_)) => {
                    Place::Signal { name, is_raw: false, at: None }
                }
                _ => Place::Outside(self.outside(name, Vec::new()).into(), name.clone()),
            };
            self.heap[scope.0].fields.insert(name.clone(), Slot { alias: Some(alias), ..Slot::default() });
            return;
        }
        let (mut home, mut key) = (scope, name.clone());
        if storage == Storage::Static {
            (home, key) = (self.globals(), format!("{name} in {function}").into());
            let alias = Some(Place::Field(home, key.clone()));
            self.heap[scope.0].fields.insert(name.clone(), Slot { alias, ..Slot::default() });
            if self.heap[home.0].fields.contains_key(&key) {
                return;
            }
        }
        let given = value.map(|value| self.evaluate(value));
        // A static variable outlives the paths that first reach it.
        let live = self.live;
        self.live = if storage == Storage::Static { Guard::TRUE } else { live };
        let value = self.initial(of, given);
        self.live = live;
        let old = self.heap[home.0].fields.get(&key).filter(|slot| slot.alias.is_none()).map(|slot| slot.value.clone());
        let value = old.map_or(value.clone(), |old| self.updated(self.heap[home.0].born, &old, value));
        self.heap[home.0].fields.insert(key, Slot { value, of: of.clone(), alias: None });
    }

    fn switch(&mut self, value: &Expr, arms: &[(Option<Expr>, Vec<Statement>)]) {
        let value = self.evaluate(value);
        let mut unmatched = self.live;
        let mut entries = Vec::new();
        for (label, _) in arms {
            entries.push(label.as_ref().map(|label| {
                let label = self.evaluate(label);
                let matches = self.compare(Comparer::Equal, &value, &label);
                let entry = self.logic.and(unmatched, matches);
                unmatched = self.logic.without(unmatched, matches);
                entry
            }));
        }
        let outer = std::mem::take(&mut self.exits.broken);
        self.leave();
        for (entry, (_, body)) in entries.into_iter().zip(arms) {
            self.rejoin(entry.unwrap_or_else(|| std::mem::take(&mut unmatched)));
            self.execute(body);
        }
        let broken = std::mem::replace(&mut self.exits.broken, outer);
        let others = self.logic.or(broken, unmatched);
        self.rejoin(others);
    }

    pub(super) fn raise(&mut self, class: Option<Name>) {
        if self.catching == 0 {
            return self.fail();
        }
        let left = self.leave();
        self.thrown.push((left, class));
    }

    /// Runs something, and gives the exceptions that it raises.
    fn catch(&mut self, run: impl FnOnce(&mut Self)) -> Vec<(Guard, Option<Name>)> {
        let outer = std::mem::take(&mut self.thrown);
        self.catching += 1;
        run(self);
        self.catching -= 1;
        let mut by_class: Vec<(Guard, Option<Name>)> = Vec::new();
        for (guard, class) in std::mem::replace(&mut self.thrown, outer) {
            match by_class.iter_mut().find(|(_, known)| *known == class) {
                Some((all, _)) => *all = self.logic.or(*all, guard),
                None => by_class.push((guard, class)),
            }
        }
        by_class
    }

    fn catches(&mut self, handler: &Handler, class: Option<&str>) -> Guard {
        let names = |name: &str| handler.classes.iter().any(|known| &**known == name);
        match class {
            _ if handler.classes.is_empty() || names("BaseException") => Guard::TRUE,
            Some(class) if names(class) => Guard::TRUE,
            Some(class) if BEYOND_EXCEPTION.contains(&class) => Guard::FALSE,
            _ if names("Exception") => Guard::TRUE,
            Some(ASSERTION) => Guard::FALSE,
            // The one may be derived from the other.
            _ => self.maybe(&[]),
        }
    }

    fn attempt(&mut self, body: &[Statement], handlers: &[Handler], otherwise: &[Statement], finally: &[Statement]) {
        let entered = self.live;
        // A `return` in `finally` drops the exception.
        let swallows = finally.iter().any(|statement| matches!(statement.kind, Kind::Return(_)));
        let thrown = if handlers.is_empty() && !swallows {
            self.execute(body);
            Vec::new()
        } else {
            self.catch(|machine| machine.execute(body))
        };
        self.execute(otherwise);
        let mut after = self.leave();
        for (mut uncaught, class) in thrown {
            let outer = std::mem::replace(&mut self.handling, class.clone());
            for handler in handlers {
                let catches = self.catches(handler, class.as_deref());
                let caught = self.logic.and(uncaught, catches);
                uncaught = self.logic.without(uncaught, catches);
                self.resume(caught);
                self.execute(&handler.body);
                after = self.logic.or(after, self.live);
            }
            self.handling = outer;
            self.resume(uncaught);
            if self.is_running() && !swallows {
                self.raise(class);
            }
        }
        if !finally.is_empty() {
            self.resume(entered);
            self.execute(finally);
            after = self.logic.and(after, self.live);
        }
        self.resume(after);
    }

    fn manage(&mut self, manager: &Expr, target: Option<&Expr>, body: &[Statement]) {
        let earlier = self.run.pending.len();
        let manager = self.evaluate(manager);
        let is_instance = manager.object().is_some_and(|id| matches!(self.heap[id.0].shape, Shape::Instance(_)));
        let method = |machine: &mut Self, names: [&str; 2]| {
            let id = manager.object().filter(|_| is_instance)?;
            names.into_iter().find_map(|name| machine.attribute(id, name).filter(|found| found.closure().is_some()))
        };
        let value = match method(self, ["__enter__", "__aenter__"]) {
            Some(enter) => self.call(&enter, &"__enter__".into(), Vec::new()),
            None => manager.clone(),
        };
        if let Some(target) = target {
            self.assign(target, &value);
        }
        let exit = method(self, ["__exit__", "__aexit__"]);
        let may_swallow = self.run.pending.iter().skip(earlier).any(|(function, _)| function.may_swallow);
        let (entered, pending) = (self.live, self.run.pending.split_off(earlier.min(self.run.pending.len())));
        let thrown = if exit.is_some() || may_swallow {
            self.catch(|machine| machine.execute(body))
        } else {
            self.execute(body);
            Vec::new()
        };
        let mut after = self.leave();
        self.resume(entered);
        pending.into_iter().rev().for_each(|(function, scope)| self.finish(&function, scope));
        let mut swallows = if may_swallow { self.maybe(&[]) } else { Guard::FALSE };
        if let Some(exit) = exit {
            let raised = thrown.iter().fold(Guard::FALSE, |all, (guard, _)| self.logic.or(all, *guard));
            let exception = self.either(raised, |machine, is| if is { machine.unknown(&[]) } else { Value::Nothing });
            let result = self.call(&exit, &"__exit__".into(), vec![(None, exception); 3]);
            swallows = self.truth(&result);
        }
        let survived = self.leave();
        for (guard, class) in thrown {
            let guard = self.logic.and(guard, survived);
            self.resume(guard);
            let passes_on = self.logic.not(swallows);
            self.only_if(passes_on, |machine| machine.raise(class.clone()));
            after = self.logic.or(after, self.live);
        }
        let after = self.logic.and(after, survived);
        self.resume(after);
    }
}
