//! Variables, fields and items: finding, reading and assigning them.

use std::rc::Rc;

use super::Machine;
use super::doubles::is_mock;
use super::value::{Closure, ObjectId, Outside, Place, Shape, Slot, Value};
use crate::ir::{Expr, Name, Type};
use crate::logic::Guard;

/// The fields by which a handle to a signal gives its value, each with whether that is the raw one.
const VALUE_FIELDS: [(&str, bool); 8] = [
    ("value", false),
    ("Value", false),
    ("state", false),
    ("phys", false),
    ("physical", false),
    ("raw", true),
    ("raw64", true),
    ("raw_value", true),
];
/// The most classes that are searched for one attribute.
const MAX_CLASSES: usize = 64;

type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Machine<'a>, Place) -> Value;

impl<'a> Machine<'a> {
    pub(crate) fn scope(&self) -> ObjectId {
        self.stack.last().map_or(ObjectId(0), |activation| activation.scope)
    }

    pub(super) fn enclosing(&self, scope: ObjectId) -> Option<ObjectId> {
        if let Shape::Scope(outer) = self.heap[scope.0].shape { outer } else { None }
    }

    pub(super) fn globals(&self) -> ObjectId {
        std::iter::successors(Some(self.scope()), |scope| self.enclosing(*scope)).last().unwrap_or(self.scope())
    }

    /// The innermost scope that has a name.
    pub(super) fn owner(&self, scope: ObjectId, name: &str) -> Option<ObjectId> {
        std::iter::successors(Some(scope), |scope| self.enclosing(*scope))
            .find(|scope| self.heap[scope.0].fields.contains_key(name))
    }

    pub(crate) fn define(&mut self, object: ObjectId, name: &str, value: Value) {
        self.heap[object.0].fields.insert(name.into(), Slot { value, ..Slot::default() });
    }

    pub(crate) fn field(&self, object: ObjectId, name: &str) -> Option<&Value> {
        self.heap[object.0].fields.get(name).map(|slot| &slot.value)
    }

    fn resolve(&self, object: ObjectId, name: &Name) -> Place {
        let alias = self.heap[object.0].fields.get(name).and_then(|slot| slot.alias.clone());
        alias.unwrap_or_else(|| Place::Field(object, name.clone()))
    }

    /// Finds the place that an expression names, which may be another on each path.
    pub(super) fn locate(&mut self, expr: &Expr, is_target: bool, visit: Visit<'_, 'a>) -> Value {
        if !self.descend() {
            return Value::Nothing;
        }
        let value = match expr {
            Expr::Name(name) => {
                let place = self.variable_named(name, is_target);
                visit(self, place)
            }
            Expr::Signal(name) => {
                let held = self.owner(self.scope(), name).map(|scope| self.resolve(scope, name));
                let held = held.map(|place| self.load(&place));
                self.each(held.unwrap_or_default(), |machine, held| {
                    let name = machine.name_of(&held).unwrap_or_else(|| name.clone());
                    // `@Door::State::Open` is a label of a system variable.
                    let is_label = name.rsplit_once("::").is_some_and(|(owner, label)| {
                        machine.declared(owner).is_some_and(|signal| !signal.labelled(label).is_empty())
                    });
                    let label = is_label.then(|| Place::Value(machine.named_outside(&name)));
                    visit(machine, label.unwrap_or(Place::Signal { name, is_raw: false, at: None }))
                })
            }
            Expr::Member(base, name) => {
                self.locate(base, false, &mut |machine, place| match machine.part(place, name) {
                    Ok(part) => visit(machine, part),
                    Err(place) => machine.within(place, expr, visit, |machine, base| machine.member(base, name)),
                })
            }
            Expr::Index(base, index) => {
                let index = self.evaluate(index);
                self.locate(base, false, &mut |machine, place| {
                    machine.within(place, expr, visit, |machine, base| machine.element(base, index.clone()))
                })
            }
            Expr::Dereference(pointer) => self.locate(pointer, false, &mut |machine, place| {
                machine.within(place, expr, visit, |machine, pointer| machine.element(pointer, Value::whole(0)))
            }),
            // In CAPL, `frame.byte(0)` can be assigned.
            Expr::Call { callee, arguments, .. } if let Some(count) = self.byte_selector(callee) => {
                let index =
                    self.arguments(arguments).and_then(|mut index| usize::try_from(index.pop()?.1.integer()?).ok());
                let Expr::Member(frame, _) = &**callee else { return Value::Nothing };
                let frame = self.evaluate(frame);
                let place = self.frame_bytes(&frame, index, count);
                visit(self, place)
            }
            _ => {
                let value = self.evaluate(expr);
                visit(self, Place::Value(value))
            }
        };
        self.depth -= 1;
        value
    }

    /// Visits a place inside each value that another place may hold.
    fn within(
        &mut self,
        outer: Place,
        expr: &Expr,
        visit: Visit<'_, 'a>,
        mut inner: impl FnMut(&mut Self, Value) -> Place,
    ) -> Value {
        let base = self.load(&outer);
        let is_choice = matches!(base, Value::Choice(_));
        self.each(base, |machine, base| {
            if is_choice && base == Value::Nothing {
                machine.raise(Some("AttributeError".into()));
                return base;
            }
            match inner(machine, base) {
                Place::Outside(outside, _) => {
                    let place = machine.outside_place(outside, &expr.path());
                    visit(machine, place)
                }
                place => visit(machine, place),
            }
        })
    }

    fn variable_named(&mut self, name: &Name, is_target: bool) -> Place {
        let scope = self.scope();
        let is_builtin = self.stack.last().is_some_and(|activation| activation.is_builtin);
        let assigns_locally = is_target && (is_builtin || self.builtins.dialect.assigns_locally);
        match self.owner(scope, name) {
            _ if assigns_locally => self.resolve(scope, name),
            Some(owner) => self.resolve(owner, name),
            None if let Some(place) = self.loosely_named(name).filter(|_| !is_builtin) => place,
            None if self.builtins.dialect.has_signal_variables && !is_builtin => {
                let outside = self.outside(name, Vec::new());
                self.outside_place(outside.into(), name)
            }
            None => Place::Outside(self.outside(name, Vec::new()).into(), name.clone()),
        }
    }

    /// A global whose name differs only in letter case, in a language that allows it.
    fn loosely_named(&self, name: &str) -> Option<Place> {
        let globals =
            (self.builtins.dialect.ignores_case && self.builtins_named(name).is_empty()).then(|| self.globals())?;
        let is_function = |slot: &Slot| slot.value.closure().is_some();
        let fields = self.heap[globals.0].fields.iter();
        let found = fields.filter(|(known, slot)| known.eq_ignore_ascii_case(name) && is_function(slot));
        found.map(|(known, _)| known).min().map(|known| self.resolve(globals, known))
    }

    /// A place outside is a signal if its last name or index is that of one.
    pub(super) fn outside_place(&mut self, outside: Rc<Outside>, written: &str) -> Place {
        let last = outside.path.rsplit(['.']).next().unwrap_or_default();
        let index = outside.arguments.last().filter(|_| outside.is_indexed).and_then(|(_, index)| self.name_of(index));
        match self
            .signal_named(index.as_deref().unwrap_or(last))
            .filter(|_| !self.is_mapped(written).contains(&true) && !is_mock(&outside))
        {
            Some(name) => Place::Signal { name, is_raw: false, at: outside.taken },
            None => Place::Outside(outside, written.into()),
        }
    }

    /// The raw or physical value of a signal.
    fn part(&self, place: Place, field: &str) -> Result<Place, Place> {
        let Some(&(_, is_raw)) = VALUE_FIELDS.iter().find(|(known, _)| *known == field) else { return Err(place) };
        match place {
            Place::Signal { name, at, .. } => Ok(Place::Signal { name, is_raw, at }),
            Place::FrameSignal { frame, name, .. } => Ok(Place::FrameSignal { frame, name, is_raw }),
            other => Err(other),
        }
    }

    fn member(&mut self, base: Value, name: &Name) -> Place {
        let value_field = VALUE_FIELDS.iter().find(|(known, _)| *known == &**name);
        match base {
            Value::Object(id) if matches!(self.heap[id.0].shape, Shape::Frame { .. }) => self.frame_member(id, name),
            Value::Object(id) => self.resolve(id, name),
            Value::Pointer(place) => {
                let base = self.load(&place);
                if matches!(base, Value::Pointer(_)) {
                    Place::Value(self.unknown(&[]))
                } else {
                    self.member(base, name)
                }
            }
            Value::Outside(outside) => match (self.handled_signal(&outside), value_field) {
                (Some(name), Some(&(_, is_raw))) => Place::Signal { name, is_raw, at: None },
                _ => self.beyond(&outside, Some(name), None),
            },
            // A member of an enumeration is its value, and a reading compares like its label.
            _ if value_field.is_some() || (&**name == "name" && matches!(base, Value::Linear(_))) => Place::Value(base),
            _ => Place::Value(self.method_of("value", base, name)),
        }
    }

    pub(super) fn method_of(&mut self, kind: &str, receiver: Value, name: &str) -> Value {
        let method = self.outside(&format!("{kind}.{name}"), vec![(None, receiver)]);
        Value::Outside(Outside { is_method: true, ..method }.into())
    }

    fn element(&mut self, base: Value, index: Value) -> Place {
        match base {
            Value::Pointer(place) if index == Value::whole(0) => (*place).clone(),
            Value::Outside(outside) => self.beyond(&outside, None, Some(index)),
            Value::Object(id) => match self.heap[id.0].shape.clone() {
                Shape::Frame { .. } => self.frame_bytes(&base, index.integer().and_then(|n| n.try_into().ok()), 1),
                _ => Place::Item(id, index),
            },
            other => {
                let item = index.integer().and_then(|index| self.item_at(&other, index.try_into().ok()?)).flatten();
                Place::Value(item.unwrap_or_else(|| self.unknown(&[&other])))
            }
        }
    }

    /// A class and those that it derives from, the nearest first.
    pub(crate) fn lineage(&self, class: ObjectId) -> Vec<Value> {
        let (mut found, mut open) = (Vec::new(), vec![Value::Object(class)]);
        while let Some(next) = open.pop().filter(|_| found.len() < MAX_CLASSES) {
            if let Some(Shape::Class { bases, .. }) = next.object().map(|id| &self.heap[id.0].shape) {
                open.extend(bases.iter().rev().cloned());
            }
            found.push(next);
        }
        found
    }

    /// A field of an object or of its class, with a method bound to the object.
    pub(crate) fn attribute(&mut self, id: ObjectId, name: &str) -> Option<Value> {
        let class = match self.heap[id.0].shape {
            Shape::Instance(Some(class)) if self.field(id, name).is_none() => class,
            Shape::Class { .. } => id,
            _ => return self.field(id, name).cloned(),
        };
        let found = self.lineage(class).iter().find_map(|class| self.field(class.object()?, name))?.clone();
        Some(self.bound(found, id, class))
    }

    pub(super) fn bound(&mut self, found: Value, id: ObjectId, class: ObjectId) -> Value {
        let Some(method) = found.closure() else { return found };
        let has = |mark| method.marked(mark).next().is_some();
        let receiver = match () {
            () if has("classmethod") => class,
            () if has("staticmethod") || id == class => return found,
            () => id,
        };
        let bound = Value::Function(Closure { receiver: Some(Value::Object(receiver)), ..(**method).clone() }.into());
        if has("property") || has("cached_property") {
            return self.call(&bound, &method.function.name, Vec::new());
        }
        bound
    }

    /// What an object gives for a name that it does not define.
    fn missing(&mut self, id: ObjectId, name: &Name) -> Value {
        match self.heap[id.0].shape.clone() {
            Shape::Builtin(kind) => {
                let getter: Name = format!("shall::{kind}.{name}::value").into();
                if self.builtins_named(&getter).is_empty() {
                    return self.method_of(&format!("@{kind}"), Value::Object(id), name);
                }
                let function = self.named_outside(&getter);
                let value = self.call(&function, &getter, vec![(None, Value::Object(id))]);
                if self.live == Guard::TRUE {
                    self.define(id, name, value.clone());
                }
                value
            }
            Shape::Instance(Some(class)) => {
                let base = self.lineage(class).iter().find_map(|base| Some(base.outside()?.path.clone()));
                self.named_outside(&format!("{}.{name}", base.as_deref().unwrap_or("self")))
            }
            Shape::Scope(_) => self.submodule(id, name),
            Shape::Class { .. } | Shape::Instance(None) => self.unknown(&[]),
            _ => self.method_of("value", Value::Object(id), name),
        }
    }

    pub(super) fn load(&mut self, place: &Place) -> Value {
        let value = match place {
            Place::Field(id, name) => self.attribute(*id, name).unwrap_or_else(|| self.missing(*id, name)),
            Place::Item(id, index) => self.each(index.clone(), |machine, index| machine.item(*id, &index)),
            Place::Signal { name, is_raw, at } => self.read(name, *is_raw, *at),
            Place::FrameSignal { frame, name, is_raw } => self.frame_signal(*frame, name, *is_raw),
            Place::FrameBytes { frame, first, count } => self.load_bytes(*frame, *first, *count),
            Place::Outside(outside, written) => {
                // A line in `[calls]` may say that an attribute or an item gives a signal.
                let call = Some(written)
                    .filter(|name| self.is_mapped(name)[0])
                    .map(|name| self.described(name, &outside.arguments));
                let meaning = call.and_then(|call| self.host.expand(&call)).filter(|(steps, _)| steps.is_empty());
                let mapped =
                    meaning.and_then(|(_, signal)| signal).map(|signal| self.read(&signal, false, outside.taken));
                mapped.unwrap_or_else(|| Value::Outside(outside.clone()))
            }
            Place::Value(value) => value.clone(),
        };
        self.narrow(value)
    }

    pub(super) fn store(&mut self, place: &Place, value: Value) {
        match place {
            Place::Field(id, name) => {
                if let Some(setter) = self.setter(*id, name) {
                    return drop(self.call(&setter, name, vec![(None, value)]));
                }
                self.store_field(*id, name, value)
            }
            Place::Item(id, index) => self.store_item(*id, index, value),
            Place::Signal { name, at: Some(_), .. } => drop(self.opaque(&format!("{name}="), &vec![(None, value)])),
            Place::Signal { name, is_raw, .. } => self.set(name, *is_raw, value),
            Place::FrameSignal { frame, name, is_raw } => self.store_frame_signal(*frame, name, *is_raw, value),
            Place::FrameBytes { frame, first, count } => self.store_bytes(*frame, *first, *count, value),
            Place::Outside(outside, written) => {
                let arguments = outside.arguments.iter().cloned().chain([(None, value)]).collect();
                let name = format!("{written}=");
                if self.mapped(&[&name], &arguments).is_none() {
                    self.opaque(&name, &arguments);
                }
            }
            Place::Value(Value::Outside(_)) => drop(self.opaque("(an assignment that is not followed)", &Vec::new())),
            Place::Value(_) => {}
        }
    }

    /// The method that runs when a property is assigned.
    fn setter(&mut self, id: ObjectId, name: &str) -> Option<Value> {
        matches!(self.heap[id.0].shape, Shape::Instance(Some(_))).then(|| self.attribute(id, &format!("{name}=")))?
    }

    pub(super) fn store_field(&mut self, id: ObjectId, name: &Name, value: Value) {
        let slot = self.heap[id.0].fields.get(name).cloned();
        let value = self.convert(slot.as_ref().map_or(&Type::Any, |slot| &slot.of), value);
        self.note_change(Place::Field(id, name.clone()), slot.as_ref().map(|slot| &slot.value), &value);
        let value = match slot {
            Some(slot) => self.updated(self.heap[id.0].born, &slot.value, value),
            None => value,
        };
        self.heap[id.0].fields.entry(name.clone()).or_default().value = value;
    }

    pub(super) fn note_change(&mut self, place: Place, old: Option<&Value>, new: &Value) {
        let (Place::Field(id, _) | Place::Item(id, _)) = place else { return };
        self.oldest_written = self.oldest_written.min(id.0);
        // What was made in this round of a loop cannot carry anything over to the next.
        if self.round.is_some_and(|round| id.0 < round.first_object) {
            let old = old.map(|old| self.narrow(old.clone()));
            if old.as_ref() != Some(new) {
                let is_plain = |value: &Value| matches!(value, Value::Number(..) | Value::Text(_));
                let has_plain = matches!(new, Value::Choice(all) if all.iter().any(|(_, one)| is_plain(one)));
                self.changes += u64::from(is_plain(new) || has_plain);
                self.written.push(place);
            }
        }
    }

    /// Makes a variable unknown, along with what it holds.
    pub(super) fn forget(&mut self, place: &Place) {
        let is_data = match place {
            Place::Field(id, name) => self.heap[id.0]
                .fields
                .get(name)
                .is_some_and(|slot| slot.alias.is_none() && slot.value.closure().is_none()),
            Place::Item(..) => true,
            _ => false,
        };
        if is_data {
            let old = self.load(place);
            match old.object() {
                Some(id) => self.blur(id),
                None => {
                    let unknown = self.unknown(&[]);
                    self.store(place, unknown)
                }
            }
        }
    }

    /// Notes that code which is not followed may have changed a variable, or only an earlier run of the same code.
    /// A frame keeps what is written to it from now on.
    pub(crate) fn outdate(&mut self, scope: ObjectId, name: &Name, by_others: bool) {
        let frame = self.field(scope, name).and_then(Value::object);
        match frame.filter(|frame| matches!(self.heap[frame.0].shape, Shape::Frame { .. })) {
            Some(frame) if by_others => {
                let signals = std::mem::take(&mut self.heap[frame.0].keys);
                for key in signals.iter().filter_map(|key| self.name_of(key)).collect::<Vec<_>>() {
                    self.heap[frame.0].fields.remove(&key);
                }
                self.define(frame, super::frame::OUTDATED, Value::Nothing);
            }
            Some(_) => {}
            None => self.forget(&Place::Field(scope, name.clone())),
        }
    }

    /// Makes the content of a list, dictionary, struct or frame unknown.
    pub(super) fn blur(&mut self, id: ObjectId) {
        match self.heap[id.0].shape {
            Shape::List | Shape::Dictionary | Shape::Frame { .. } => {
                self.heap[id.0].blurred = Some((Guard::FALSE, Guard::FALSE))
            }
            Shape::Instance(None) => {
                let mut names: Vec<_> = self.heap[id.0].fields.keys().cloned().collect();
                names.sort();
                for name in names {
                    let unknown = self.unknown(&[]);
                    self.define(id, &name, unknown);
                }
            }
            _ => {}
        }
    }
}
