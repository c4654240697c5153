//! Calls: of what `[calls]` explains, of the test's own functions, of built-ins, and of anything else.

use std::rc::Rc;
use std::sync::Arc;

use shall_core::timeline::{Action, Phase};

use super::doubles::is_mock;
use super::log::{Effect, Event};
use super::value::{Arguments, Closure, Moment, ObjectId, Outside, Place, Shape, Slot, Value};
use super::{Activation, Machine};
use crate::ir::{Argument, Expr, Function, Name, Takes};
use crate::logic::Guard;

/// The most calls that may be in progress at once.
const MAX_CALL_DEPTH: usize = 64;

impl Machine<'_> {
    pub(super) fn call_written(&mut self, callee: &Expr, written: &Name, arguments: &[Argument]) -> Value {
        if self.byte_selector(callee).is_some() {
            let call = callee.clone().called(written, arguments.to_vec());
            return self.locate(&call, false, &mut |machine, place| machine.load(&place));
        }
        if let Expr::Name(name) = callee
            && let Some(name) = name.strip_prefix('_')
            && self.stack.last().is_some_and(|activation| activation.is_builtin)
        {
            return match self.arguments(arguments) {
                Some(_) if !self.is_running() => Value::Nothing,
                Some(arguments) => self.primitive(name, arguments.into_iter().map(|(_, value)| value).collect()),
                None => self.opaque(written, &Vec::new()),
            };
        }
        let mut call = |machine: &mut Self, callee: Value| {
            let arguments = machine.by_reference(&callee, arguments);
            match machine.arguments(&arguments) {
                Some(arguments) => machine.call(&callee, written, arguments),
                None => machine.opaque(written, &Vec::new()),
            }
        };
        if let Some(callee) = self.named_as_written(callee, written) {
            return call(self, callee);
        }
        self.locate(callee, false, &mut |machine, place| {
            let callee = match place {
                Place::Outside(outside, _) => Value::Outside(outside),
                // A function may bear the name of a signal.
                Place::Signal { .. } => machine.named_outside(written),
                place => machine.load(&place),
            };
            machine.each(callee, &mut call)
        })
    }

    /// A callee such as `time.sleep`, if it lies outside and is just what it is written as. Most are.
    fn named_as_written(&self, callee: &Expr, written: &Name) -> Option<Value> {
        let Expr::Member(base, member) = callee else { return None };
        let Expr::Name(base) = &**base else { return None };
        let slot = std::iter::successors(Some(self.scope()), |scope| self.enclosing(*scope))
            .find_map(|scope| self.heap[scope.0].fields.get(base))?;
        let owner = slot.value.outside().filter(|owner| slot.alias.is_none() && owner.is_name())?;
        let is_same = written.strip_prefix(&*owner.path).and_then(|rest| rest.strip_prefix('.')) == Some(member);
        is_same.then(|| Value::Outside(Outside { path: written.clone(), ..Outside::of(owner.var) }.into()))
    }

    pub(super) fn builtins_named(&self, name: &str) -> Rc<[&'static Arc<Function>]> {
        self.memos.builtins.get(name, || self.builtins.named(name).into())
    }

    /// The first built-in of this name that takes this many arguments.
    fn builtin(&self, name: &str, count: usize) -> Option<&'static Arc<Function>> {
        self.builtins_named(name).iter().copied().find(|function| function.accepts(count))
    }

    /// Arguments, with the address in place of each that the callee takes by reference.
    fn by_reference<'e>(&self, callee: &Value, arguments: &'e [Argument]) -> std::borrow::Cow<'e, [Argument]> {
        let builtin = || self.builtin(&callee.outside()?.path, arguments.len());
        let function = callee.closure().map(|closure| &closure.function).or_else(builtin);
        let takes_reference = |index: usize| {
            function
                .and_then(|function| function.parameters.get(index))
                .is_some_and(|one| one.takes == Takes::Reference)
        };
        if !(0..arguments.len()).any(takes_reference) {
            return arguments.into();
        }
        let argument = |(index, argument): (usize, &Argument)| match argument {
            Argument::Plain(expr) if takes_reference(index) => Argument::Plain(Expr::Address(expr.clone().into())),
            other => other.clone(),
        };
        arguments.iter().enumerate().map(argument).collect()
    }

    pub(crate) fn call(&mut self, callee: &Value, written: &Name, arguments: Arguments) -> Value {
        if !self.is_running() {
            return Value::Nothing;
        }
        let is_builtin = self.stack.last().is_some_and(|activation| activation.is_builtin);
        if !is_builtin && self.builtins.dialect.assigns_locally {
            if self.is_replaced(written) || callee.outside().is_some_and(is_mock) {
                return self.opaque(written, &arguments);
            }
            callee.outside().into_iter().for_each(|outside| self.note_patch(&outside.path, &arguments));
        }
        let own_name = self.full_name(callee);
        let names = [&**written, own_name.as_deref().unwrap_or(written)];
        if !is_builtin && let Some(value) = self.mapped(&names, &arguments) {
            return value;
        }
        match callee {
            Value::Function(closure) => self.call_own(closure, written, arguments),
            Value::Outside(outside) => self.call_outside(outside, written, arguments),
            Value::Object(class) if matches!(self.heap[class.0].shape, Shape::Class { .. }) => {
                self.instantiate(*class, written, arguments)
            }
            _ => self.opaque(written, &arguments),
        }
    }

    /// The name of a callee where it is defined, such as `Bench.set`.
    fn full_name(&self, callee: &Value) -> Option<Name> {
        let Some(closure) = callee.closure() else { return callee.outside().map(|outside| outside.path.clone()) };
        let receiver = closure.receiver.as_ref().and_then(Value::object).map(|id| &self.heap[id.0].shape);
        match receiver {
            Some(Shape::Instance(Some(class))) if let Shape::Class { name, .. } = &self.heap[class.0].shape => {
                Some(format!("{name}.{}", closure.function.name).into())
            }
            _ => Some(closure.function.name.clone()),
        }
    }

    fn call_outside(&mut self, outside: &Outside, written: &Name, arguments: Arguments) -> Value {
        let is_method = outside.is_method;
        let with_earlier = || [&outside.arguments[..], &arguments].concat();
        if self.handled_signal(outside).is_some() {
            return self
                .mapped(&[&outside.path], &with_earlier())
                .unwrap_or_else(|| self.opaque(&outside.path, &with_earlier()));
        }
        let count = arguments.len() + if is_method { outside.arguments.len() } else { 0 };
        if let Some(function) = self.builtin(&outside.path, count) {
            let all = if is_method { with_earlier() } else { arguments };
            let closure =
                Closure { function: function.clone(), scope: None, receiver: None, marks: Vec::new(), other: None };
            return self.invoke(&closure, if is_method { written } else { &outside.path }, all);
        }
        if is_method && let Some(name) = outside.path.strip_prefix("value.") {
            return self.method(name, with_earlier());
        }
        self.opaque_result(written, arguments)
    }

    /// An opaque call and what it returns.
    pub(super) fn opaque_result(&mut self, written: &Name, arguments: Arguments) -> Value {
        self.opaque(written, &arguments);
        self.returned(written, arguments)
    }

    fn returned(&mut self, written: &Name, arguments: Arguments) -> Value {
        let is_snapshot = self.phase == Phase::Main
            && !written.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        // A handle remembers the signal that it was made for.
        let is_handle = arguments.iter().any(|(_, value)| self.signal_in(value).is_some());
        let taken = is_snapshot.then_some(Moment { after: self.log.events.len(), during: false });
        let result = self.outside(written, arguments);
        Value::Outside(
            Outside {
                taken,
                is_result: true,
                arguments: if is_handle { result.arguments.clone() } else { Vec::new() },
                ..result
            }
            .into(),
        )
    }

    fn instantiate(&mut self, class: ObjectId, written: &Name, arguments: Arguments) -> Value {
        let lineage = self.lineage(class);
        if lineage.iter().filter_map(Value::outside).any(|base| base.path.ends_with("Enum")) {
            return arguments.into_iter().next().map(|(_, value)| value).unwrap_or_default();
        }
        let instance = self.object(Shape::Instance(Some(class)));
        match self.attribute(instance, "__init__") {
            Some(init) => drop(self.call_quietly(&init, written, arguments)),
            // A data class takes the fields that it declares.
            None => {
                let declared = self.attribute(class, "__annotations__").and_then(|names| self.items(&names));
                let mut declared = declared.unwrap_or_default().into_iter();
                for (name, value) in arguments {
                    if let Some(name) = name.or_else(|| self.name_of(&declared.next()?)) {
                        self.define(instance, &name, value);
                    }
                }
            }
        }
        Value::Object(instance)
    }

    /// Calls a function for which `[calls]` is not asked: a constructor, or a fixture, which is often named like its class.
    pub(crate) fn call_quietly(&mut self, callee: &Value, written: &Name, arguments: Arguments) -> Value {
        match callee.closure() {
            Some(closure) => self.call_own(closure, written, arguments),
            None => self.opaque(written, &arguments),
        }
    }

    fn call_own(&mut self, closure: &Rc<Closure>, written: &Name, arguments: Arguments) -> Value {
        let mut overloads = std::iter::successors(Some(closure), |closure| closure.other.as_ref());
        let fitting = overloads.find(|one| one.function.accepts(arguments.len()));
        let closure = fitting.filter(|_| self.builtins.dialect.has_overloads).unwrap_or(closure);
        if let Some(name) = self.cases.get(&closure.function.location).filter(|_| self.entry.is_none()).cloned() {
            self.called_case(&name, closure, arguments);
            return Value::Nothing;
        }
        // A generator runs only when something iterates over it, as a fixture's or a context manager's decorator does.
        if closure.function.after.is_some() && closure.marks.is_empty() {
            return self.opaque(written, &arguments);
        }
        self.run.names_signal =
            self.run.names_signal || arguments.iter().any(|(_, value)| self.signal_in(value).is_some());
        let is_in_test = self.stack.iter().any(|activation| activation.is_visible);
        let (first_event, first_var, first_object) = (self.log.events.len(), self.log.meanings.len(), self.heap.len());
        let oldest = std::mem::replace(&mut self.oldest_written, usize::MAX);
        let (live, passing) = (self.live, self.run.passing);
        let value = if is_in_test {
            self.try_helper(closure, written, &arguments)
        } else {
            self.invoke(closure, written, arguments.clone())
        };
        let has_written = self.oldest_written < first_object;
        self.oldest_written = self.oldest_written.min(oldest);
        let has_read =
            (first_var..self.log.meanings.len()).any(|var| self.log.reading(crate::logic::Var(var)).is_some());
        // A cached function may give an earlier reading.
        if has_read && ["lru_cache", "cache"].iter().any(|name| closure.marked(name).next().is_some()) {
            return self.unknown(&[&value]);
        }
        if is_in_test && !has_read && self.abandoned.is_none() {
            self.name_after_caller(written, &arguments, first_event, live, has_written);
            let is_opaque =
                |event: &Event| event.guard == live && matches!(event.effect, Effect::Step(Action::Opaque(_)));
            let mut events = self.log.events[first_event..].iter().filter(|event| event.guard != Guard::FALSE);
            // How a call that is just one opaque step may have failed tells nothing, and would pile up.
            if events.next().is_some_and(is_opaque)
                && events.next().is_none()
                && self.is_running()
                && self.catching == 0
            {
                (self.live, self.run.passing) = (live, passing);
                if matches!(value, Value::Choice(_)) {
                    return self.returned(written, arguments);
                }
            }
        }
        value
    }

    /// An opaque step is best named after the team's own function, for which a line in `[calls]` is easy to write.
    fn name_after_caller(
        &mut self,
        written: &str,
        arguments: &Arguments,
        first: usize,
        live: Guard,
        has_written: bool,
    ) {
        let names_signal = arguments.iter().any(|(_, value)| self.signal_in(value).is_some());
        let (mut opaque, mut others) = (Vec::new(), 0);
        for event in &self.log.events[first..] {
            match &event.effect {
                Effect::Step(Action::Opaque(call)) => opaque.push(call),
                Effect::Wait(_) if names_signal => {}
                Effect::Quiet(_) => {}
                _ => others += 1,
            }
        }
        let inner_names_signal =
            opaque.iter().flat_map(|call| &call.arguments).any(|(_, text)| self.signal_named(text).is_some());
        let effect = match opaque.len() {
            _ if others > 0 || (inner_names_signal && !names_signal) => return,
            0 if has_written && names_signal && self.log.events.len() == first => {
                Effect::Quiet(self.described(written, arguments))
            }
            0 => return,
            // With no signal to go by, a helper without arguments says less than the calls in it.
            _ if arguments.is_empty() && opaque.iter().any(|call| !call.arguments.is_empty()) => return,
            _ => Effect::Step(Action::Opaque(self.described(written, arguments))),
        };
        let Some(earlier) = self.log.events.get_mut(first..).filter(|events| !events.is_empty()) else {
            return self.emit(effect);
        };
        // The events keep their number, as readings count them.
        earlier.iter_mut().for_each(|event| event.guard = Guard::FALSE);
        let last = earlier.len() - 1;
        (earlier[last].effect, earlier[last].guard) = (effect, live);
    }

    /// Runs the body of a function.
    pub(super) fn invoke(&mut self, closure: &Closure, written: &Name, arguments: Arguments) -> Value {
        let function = &closure.function;
        let depth = self.stack.iter().filter(|activation| Arc::ptr_eq(&activation.function, function)).count();
        // Recursion that depends on what is not known would double the paths at each level.
        let is_too_deep = self.stack.len() >= MAX_CALL_DEPTH;
        if is_too_deep {
            self.warn_of_limit(&format!("calls are nested more than {MAX_CALL_DEPTH} deep"));
        }
        if is_too_deep || (depth > 2 && self.live != Guard::TRUE) {
            return self.opaque(written, &arguments);
        }
        let scope = self.object(Shape::Scope(closure.scope));
        let is_builtin = function.location.file.is_empty();
        let is_entry = self.entry.as_ref().is_some_and(|entry| Arc::ptr_eq(entry, function));
        let is_visible = !is_builtin && (is_entry || !self.stack.iter().any(|activation| activation.is_visible));
        let all =
            closure.receiver.iter().map(|receiver| (None, receiver.clone())).chain(arguments.iter().cloned()).collect();
        let activation = Activation {
            is_visible,
            is_builtin,
            written: written.clone(),
            arguments,
            ..Activation::of(function, scope)
        };
        let value = self.activate(activation, |machine| {
            machine.bind(function, scope, all);
            machine.execute(&function.body);
        });
        if function.after.is_some() {
            self.run.pending.push((function.clone(), scope));
        }
        self.convert(&function.returns, value)
    }

    /// Runs what follows the `yield` of a function.
    pub(super) fn finish(&mut self, function: &Arc<Function>, scope: ObjectId) {
        let is_visible = !self.stack.iter().any(|activation| activation.is_visible);
        let activation = Activation { is_visible, ..Activation::of(function, scope) };
        self.activate(activation, |machine| machine.execute(function.after.as_deref().unwrap_or_default()));
    }

    pub(super) fn activate(&mut self, activation: Activation, run: impl FnOnce(&mut Self)) -> Value {
        let (exits, place) = (std::mem::take(&mut self.exits), self.place.clone());
        self.stack.push(activation);
        run(self);
        // A jump backwards is not followed.
        for (label, guard) in self.stack.last_mut().map(|top| std::mem::take(&mut top.jumps)).unwrap_or_default() {
            let live = std::mem::replace(&mut self.live, guard);
            let value = self.opaque(&format!("(goto {label})"), &Vec::new());
            self.stack.last_mut().into_iter().for_each(|top| top.results.push((guard, value.clone())));
            self.live = live;
        }
        let mut results = self.stack.pop().map(|top| top.results).unwrap_or_default();
        if !results.is_empty() {
            results.push((self.leave(), Value::Nothing));
        }
        let all = results.iter().fold(self.live, |all, (guard, _)| self.logic.or(all, *guard));
        self.resume(all);
        self.exits = exits;
        if self.stack.iter().any(|activation| activation.is_visible) {
            self.place = place;
        }
        results.retain(|(guard, _)| self.is_possible(*guard));
        results.reverse();
        self.choice(results)
    }

    fn bind(&mut self, function: &Function, scope: ObjectId, mut arguments: Arguments) {
        let mut named: Vec<_> = arguments.extract_if(.., |(name, _)| name.is_some()).collect();
        let mut plain = arguments.into_iter().map(|(_, value)| value);
        for parameter in &function.parameters {
            let value = match parameter.takes {
                Takes::Rest => self.list(plain.by_ref().collect()),
                Takes::Named => {
                    let entries = named.drain(..).map(|(name, value)| (Value::Text(name.unwrap_or_default()), value));
                    let (dictionary, entries) = (self.object(Shape::Dictionary), entries.collect());
                    self.insert_all(dictionary, Some(entries));
                    Value::Object(dictionary)
                }
                Takes::One | Takes::Reference => {
                    let by_name = named.iter().position(|(name, _)| name.as_ref() == Some(&parameter.name));
                    match (by_name.map(|index| named.remove(index).1).or_else(|| plain.next()), &parameter.default) {
                        (Some(value), _) => value,
                        (None, Some(default)) => self.evaluate(default),
                        (None, None) => self.named_outside(&parameter.name),
                    }
                }
            };
            let slot = match value {
                Value::Pointer(place) if parameter.takes == Takes::Reference => {
                    Slot { alias: Some((*place).clone()), ..Slot::default() }
                }
                value => Slot { value: self.convert(&parameter.of, value), of: parameter.of.clone(), alias: None },
            };
            self.heap[scope.0].fields.insert(parameter.name.clone(), slot);
        }
    }
}

impl Activation {
    pub(super) fn of(function: &Arc<Function>, scope: ObjectId) -> Self {
        Self {
            function: function.clone(),
            scope,
            results: Vec::new(),
            jumps: Vec::new(),
            is_visible: false,
            written: function.name.clone(),
            arguments: Vec::new(),
            is_builtin: false,
        }
    }
}
