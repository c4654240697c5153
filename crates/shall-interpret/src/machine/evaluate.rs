//! Expressions.

use std::rc::Rc;

use super::Machine;
use super::log::Meaning;
use super::value::{Arguments, Closure, Outside, Place, Shape, Sort, Value};
use crate::ir::{Argument, Expr, Name, Operator, Statement};
use crate::logic::Guard;

impl Machine<'_> {
    pub(crate) fn evaluate(&mut self, expr: &Expr) -> Value {
        if !self.is_running() || !self.descend() {
            return Value::Nothing;
        }
        self.spend(1);
        let value = self.value_of(expr);
        self.depth -= 1;
        value
    }

    /// The paths on which an expression is true.
    pub(crate) fn condition(&mut self, expr: &Expr) -> Guard {
        if let Expr::Binary(Operator::Compare(comparer), left, right) = expr
            && self.is_running()
        {
            self.spend(1);
            let (left, right) = (self.evaluate(left), self.evaluate(right));
            return self.compare(*comparer, &left, &right);
        }
        let value = self.evaluate(expr);
        self.truth(&value)
    }

    pub(crate) fn negation(&mut self, value: &Value) -> Value {
        let holds = self.truth(value);
        let opposite = self.logic.not(holds);
        self.boolean(opposite)
    }

    fn value_of(&mut self, expr: &Expr) -> Value {
        match expr {
            Expr::Nothing => Value::Nothing,
            Expr::Whole(number) => Value::Number(*number, Sort::Whole),
            Expr::Real(number) => Value::Number(*number, Sort::Real),
            Expr::Text(text) => Value::Text(text.clone()),
            Expr::Name(_) | Expr::Signal(_) | Expr::Member(..) | Expr::Index(..) | Expr::Dereference(_) => {
                self.locate(expr, false, &mut |machine, place| machine.load(&place))
            }
            Expr::Address(target) => self.locate(target, false, &mut |_, place| Value::Pointer(place.into())),
            Expr::Call { callee, written, arguments } => self.call_written(callee, written, arguments),
            Expr::Not(operand) => {
                let value = self.evaluate(operand);
                self.negation(&value)
            }
            Expr::Binary(operator, left, right) => {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.operate(*operator, left, right)
            }
            Expr::And(left, right) | Expr::Or(left, right) => {
                let first = self.evaluate(left);
                let (holds, goes_on) = (self.truth(&first), matches!(expr, Expr::And(..)));
                self.either(holds, |machine, holds| {
                    if holds == goes_on { machine.evaluate(right) } else { machine.narrow(first.clone()) }
                })
            }
            Expr::Conditional(parts) => {
                let holds = self.condition(&parts[0]);
                self.either(holds, |machine, holds| machine.evaluate(&parts[if holds { 1 } else { 2 }]))
            }
            Expr::Assign(target, value) => {
                let value = self.evaluate(value);
                self.assign(target, &value);
                value
            }
            Expr::Sequence(parts) => parts.iter().fold(Value::Nothing, |_, part| self.evaluate(part)),
            Expr::List(items) => match self.arguments(items) {
                Some(items) => self.initialiser(items),
                None => self.unknown(&[]),
            },
            Expr::Dictionary(entries) => self.dictionary_of(entries),
            Expr::Format(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.evaluate(part)).collect();
                self.join(&parts, "")
            }
            Expr::Function(function) => Closure::value(function, Some(self.scope_for_closures())),
            Expr::Class { name, bases, body } => self.class(name, bases, body),
            Expr::Decorated(decorators, inner) => {
                let decorators: Vec<_> = decorators.iter().map(|decorator| self.decorator(decorator)).collect();
                let inner = self.evaluate(inner);
                decorators.into_iter().rev().fold(inner, |inner, decorator| self.decorate(inner, decorator))
            }
            Expr::Import(name) => self.import(name),
            Expr::Cast(to, value) => {
                let value = self.evaluate(value);
                self.convert(to, value)
            }
            Expr::PastLimit(what) => {
                self.warn_of_limit(what);
                self.unknown(&[])
            }
            Expr::Unknown(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.evaluate(part)).collect();
                self.unknown(&parts.iter().collect::<Vec<_>>())
            }
        }
    }

    /// The values of arguments; `None` if it is not known how many there are.
    pub(super) fn arguments(&mut self, arguments: &[Argument]) -> Option<Arguments> {
        let (mut values, mut is_whole) = (Arguments::with_capacity(arguments.len()), true);
        for argument in arguments {
            match argument {
                Argument::Plain(expr) => values.push((None, self.evaluate(expr))),
                Argument::Named(name, expr) => values.push((Some(name.clone()), self.evaluate(expr))),
                Argument::Spread(expr) => {
                    let spread = self.evaluate(expr);
                    match (self.entries(&spread), self.items(&spread)) {
                        (Some(entries), _) => {
                            values.extend(entries.into_iter().map(|(key, value)| (Some(self.show(&key).into()), value)))
                        }
                        (_, Some(items)) => values.extend(items.into_iter().map(|item| (None, item))),
                        _ => is_whole = false,
                    }
                }
            }
        }
        is_whole.then_some(values)
    }

    /// A list; or, where items have names as in a C initialiser, a struct.
    fn initialiser(&mut self, items: Arguments) -> Value {
        if items.iter().all(|(name, _)| name.is_none()) {
            return self.list(items.into_iter().map(|(_, item)| item).collect());
        }
        let record = self.object(Shape::Instance(None));
        for (name, value) in items {
            self.define(record, &name.unwrap_or_default(), value);
        }
        Value::Object(record)
    }

    /// Each plain entry is a list of a key and a value.
    fn dictionary_of(&mut self, entries: &[Argument]) -> Value {
        let dictionary = self.object(Shape::Dictionary);
        for entry in entries {
            let pairs = match entry {
                Argument::Named(key, value) => Some(vec![(Value::Text(key.clone()), self.evaluate(value))]),
                Argument::Plain(pair) => {
                    let pair = self.evaluate(pair);
                    self.pair(&pair).map(|pair| vec![pair])
                }
                Argument::Spread(other) => {
                    let other = self.evaluate(other);
                    self.entries(&other)
                }
            };
            self.insert_all(dictionary, pairs);
        }
        Value::Object(dictionary)
    }

    fn class(&mut self, name: &Name, bases: &[Expr], body: &[Statement]) -> Value {
        let bases = bases.iter().map(|base| self.evaluate(base)).collect();
        let class = self.object(Shape::Scope(Some(self.scope())));
        let outer = self.stack.last_mut().map(|activation| std::mem::replace(&mut activation.scope, class));
        self.classes.push(class);
        self.execute(body);
        self.classes.pop();
        if let (Some(activation), Some(outer)) = (self.stack.last_mut(), outer) {
            activation.scope = outer;
        }
        self.heap[class.0].shape = Shape::Class { name: name.clone(), bases, marks: Vec::new() };
        Value::Object(class)
    }

    /// The body of a class is no scope for its methods.
    fn scope_for_closures(&self) -> super::ObjectId {
        let mut scope = self.scope();
        while let Some(outer) = self.enclosing(scope).filter(|_| self.classes.contains(&scope)) {
            scope = outer;
        }
        scope
    }

    /// A decorator that the project defines is applied. Any other is kept as a mark.
    fn decorate(&mut self, inner: Value, decorator: Value) -> Value {
        let is_own = decorator.closure().is_some_and(|closure| closure.scope.is_some());
        match &inner {
            Value::Function(closure) if is_own => {
                let outer = self.call(&decorator, &"a decorator".into(), vec![(None, inner.clone())]);
                match outer.closure() {
                    Some(wrapper) if wrapper != closure => {
                        let marks = [&wrapper.marks[..], &closure.marks].concat();
                        Value::Function(Rc::new(Closure { marks, other: Some(closure.clone()), ..(**wrapper).clone() }))
                    }
                    _ => outer,
                }
            }
            Value::Function(closure) => {
                let marks = closure.marks.iter().cloned().chain([decorator]).collect();
                Value::Function(Rc::new(Closure { marks, ..(**closure).clone() }))
            }
            Value::Object(id) => {
                if let Shape::Class { marks, .. } = &mut self.heap[id.0].shape {
                    marks.push(decorator);
                }
                inner
            }
            _ => inner,
        }
    }

    pub(crate) fn assign(&mut self, target: &Expr, value: &Value) {
        let Expr::List(targets) = target else {
            self.note_assignment(target, value);
            self.locate(target, true, &mut |machine, place| {
                let value = machine.narrow(value.clone());
                machine.store(&place, value);
                Value::Nothing
            });
            return;
        };
        self.each(value.clone(), |machine, value| {
            let is_plain = targets.iter().all(|target| matches!(target, Argument::Plain(_)));
            let items = machine.items(&value).filter(|items| is_plain && items.len() == targets.len());
            for (index, target) in targets.iter().enumerate() {
                let (Argument::Plain(target) | Argument::Spread(target) | Argument::Named(_, target)) = target;
                let item = items.as_ref().map_or_else(|| machine.unknown(&[&value]), |items| items[index].clone());
                machine.assign(target, &item);
            }
            Value::Nothing
        });
    }

    /// Something outside, one name or index further on.
    pub(super) fn beyond(&mut self, outside: &Outside, name: Option<&str>, index: Option<Value>) -> Place {
        let path: Name = match name {
            Some(name) if !outside.path.is_empty() => [&outside.path, name].join(".").into(),
            _ => outside.path.clone(),
        };
        let (is_indexed, earlier) = (index.is_some(), outside.arguments.iter().filter(|_| !outside.is_method));
        let arguments = earlier.cloned().chain(index.map(|index| (None, index))).collect();
        let var = self.variable(Meaning::Unknown(self.log.readings_behind([outside.var])), shall_core::ValueSet::all());
        let further = Outside { path, arguments, is_indexed, is_method: false, var, ..*outside };
        Place::Outside(further.into(), Name::default())
    }
}
