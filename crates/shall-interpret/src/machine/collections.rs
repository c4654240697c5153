//! Lists, ranges and dictionaries.

use shall_core::{Comparer, Num, ValueSet};

use super::value::{Arguments, Linear, ObjectId, Place, Shape, Sort, Value};
use super::{MAX_ITEMS, Machine};
use crate::ir::Operator;
use crate::logic::Guard;

/// The methods that change a list or dictionary.
const CHANGING: [&str; 11] =
    ["append", "add", "extend", "update", "insert", "pop", "remove", "clear", "sort", "reverse", "setdefault"];

fn is_same_key(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a, _), Value::Number(b, _)) => a == b,
        (Value::Outside(a), Value::Outside(b)) => a.path == b.path && !a.path.is_empty(),
        _ => a == b,
    }
}

impl Machine<'_> {
    pub(crate) fn list(&mut self, items: Vec<Value>) -> Value {
        let list = self.object(Shape::List);
        self.spend(items.len());
        if items.len() > MAX_ITEMS {
            self.warn_of_size();
            self.blur(list);
        } else {
            self.heap[list.0].items = items;
        }
        Value::Object(list)
    }

    /// The item that a loop takes in its round with this index, if there is one; `None` if the items are not known.
    pub(super) fn item_at(&self, items: &Value, index: usize) -> Option<Option<Value>> {
        if let Value::Text(text) = items {
            return Some(text.chars().nth(index).map(|c| Value::text(&c.to_string())));
        }
        let object = Some(&self.heap[items.object()?.0]).filter(|object| object.blurred.is_none())?;
        Some(match object.shape {
            Shape::List => object.items.get(index).cloned(),
            Shape::Dictionary => object.keys.get(index).cloned(),
            Shape::Range(start, step, count) => {
                (index < count).then(|| Value::Number(start + step * Num::int(index as i128), Sort::Whole))
            }
            _ => return None,
        })
    }

    /// All items, if they are known.
    pub(crate) fn items(&self, items: &Value) -> Option<Vec<Value>> {
        self.item_at(items, MAX_ITEMS)?.is_none().then_some(())?;
        match items {
            Value::Text(text) => Some(text.chars().map(|c| Value::text(&c.to_string())).collect()),
            _ => Some((0..).map_while(|index| self.item_at(items, index)?).collect()),
        }
    }

    pub(crate) fn entries(&self, dictionary: &Value) -> Option<Vec<(Value, Value)>> {
        let object = &self.heap[dictionary.object()?.0];
        let entries = object.keys.iter().cloned().zip(object.items.iter().cloned());
        (object.shape == Shape::Dictionary && object.blurred.is_none()).then(|| entries.collect())
    }

    /// The fields of a struct, by name.
    pub(crate) fn fields_of(&self, record: &Value) -> Option<Vec<(Value, Value)>> {
        let mut fields: Vec<_> = self.heap[record.object()?.0].fields.iter().collect();
        fields.sort_by_key(|(name, _)| *name);
        Some(fields.into_iter().map(|(name, slot)| (Value::Text(name.clone()), slot.value.clone())).collect())
    }

    pub(super) fn pair(&self, pair: &Value) -> Option<(Value, Value)> {
        let [key, value] = self.items(pair)?.try_into().ok()?;
        Some((key, value))
    }

    pub(super) fn insert_all(&mut self, dictionary: ObjectId, entries: Option<Vec<(Value, Value)>>) {
        match entries {
            Some(entries) => entries.into_iter().for_each(|(key, value)| self.store_item(dictionary, &key, value)),
            None => self.blur(dictionary),
        }
    }

    fn position(&mut self, id: ObjectId, index: &Value) -> Option<usize> {
        self.spend(self.heap[id.0].keys.len() / 16);
        let object = Some(&self.heap[id.0]).filter(|object| object.blurred.is_none())?;
        if object.shape == Shape::Dictionary {
            return object.keys.iter().position(|key| is_same_key(key, index));
        }
        let (index, length) = (index.integer()?, object.items.len() as i128);
        usize::try_from(if index < 0 { index + length } else { index }).ok().filter(|&index| index < object.items.len())
    }

    pub(super) fn item(&mut self, id: ObjectId, index: &Value) -> Value {
        match (self.heap[id.0].shape.clone(), index) {
            (Shape::Decoded { frame, is_raw, has_labels }, Value::Text(name)) => {
                let reading = self.frame_signal(frame, name, is_raw);
                let is_labelled = self
                    .name_of(&reading)
                    .and_then(|name| self.declared(&name))
                    .is_some_and(|one| !one.labels.is_empty());
                match &reading {
                    Value::Linear(sum) if has_labels && is_labelled => {
                        Linear { sort: Sort::Label, ..(**sum).clone() }.value()
                    }
                    _ => reading,
                }
            }
            (Shape::Instance(Some(_)), _) if let Some(method) = self.attribute(id, "__getitem__") => {
                self.call(&method, &"__getitem__".into(), vec![(None, index.clone())])
            }
            (Shape::Class { .. }, Value::Text(name)) => self.load(&Place::Field(id, name.clone())),
            _ => match self.position(id, index) {
                Some(position) => self.heap[id.0].items[position].clone(),
                None => self.unknown(&[index]),
            },
        }
    }

    /// Whether the number of items can change here and still be known.
    fn can_resize(&mut self, id: ObjectId) -> bool {
        self.note_change(Place::Item(id, Value::Nothing), None, &Value::whole(1));
        let object = &self.heap[id.0];
        object.blurred.is_none() && object.items.len() < MAX_ITEMS && self.logic.implies(object.born, self.live)
    }

    /// Notes that an item is added on the present paths alone, as to a list of errors.
    fn add_somewhere(&mut self, id: ObjectId) {
        let is_empty = self.heap[id.0].items.is_empty();
        let (filled, empty) = self.heap[id.0].blurred.unwrap_or((Guard::of(!is_empty), Guard::of(is_empty)));
        self.heap[id.0].blurred = Some((self.logic.or(filled, self.live), self.logic.without(empty, self.live)));
    }

    pub(super) fn store_item(&mut self, id: ObjectId, index: &Value, value: Value) {
        if matches!(self.heap[id.0].shape, Shape::Instance(Some(_))) {
            let arguments = vec![(None, index.clone()), (None, value)];
            let method = self.attribute(id, "__setitem__").unwrap_or_default();
            return drop(self.call(&method, &"__setitem__".into(), arguments));
        }
        let is_known = !matches!(index, Value::Choice(_) | Value::Linear(_))
            && index.outside().is_none_or(|name| !name.path.is_empty());
        match self.position(id, index) {
            Some(position) => {
                let old = self.heap[id.0].items[position].clone();
                self.note_change(Place::Item(id, index.clone()), Some(&old), &value);
                self.heap[id.0].items[position] = self.updated(self.heap[id.0].born, &old, value);
            }
            None if self.heap[id.0].shape != Shape::Dictionary => self.blur(id),
            None if is_known && self.can_resize(id) => {
                self.heap[id.0].keys.push(index.clone());
                self.heap[id.0].items.push(value);
            }
            None => self.add_somewhere(id),
        }
    }

    pub(super) fn length(&mut self, value: &Value) -> Value {
        let is_blurred = value.object().is_some_and(|id| self.heap[id.0].blurred.is_some());
        match self.items(value) {
            Some(items) => Value::count(items.len()),
            None if is_blurred => {
                let (has_some, some) =
                    (self.truth(value), self.unknown_var(&[], ValueSet::compared(Comparer::AtLeast, Num::ONE)));
                self.either(has_some, |_, has| if has { Value::of(some, Sort::Whole) } else { Value::whole(0) })
            }
            None => self.unknown(&[value]),
        }
    }

    pub(super) fn contains(&mut self, container: &Value, item: &Value) -> Guard {
        let items = match container.object().map(|id| (id, &self.heap[id.0].shape)) {
            Some((id, Shape::Decoded { .. })) => return self.carries(id, item),
            Some((_, &Shape::Range(start, step, count))) if step == Num::ONE => {
                let [low, high] =
                    [0, count as i128 - 1].map(|offset| Value::Number(start + Num::int(offset), Sort::Whole));
                return self.between(item, &low, &high);
            }
            _ => self.items(container).filter(|_| container.object().is_some()),
        };
        match (container, item, items) {
            (Value::Text(whole), Value::Text(part), _) => Guard::of(whole.contains(&**part)),
            (_, _, Some(items)) => items.iter().fold(Guard::FALSE, |any, one| {
                let equal = self.compare(Comparer::Equal, item, one);
                self.logic.or(any, equal)
            }),
            _ => self.maybe(&[container, item]),
        }
    }

    pub(super) fn equal_objects(&mut self, a: &Value, b: &Value) -> Option<Guard> {
        let pairs: Vec<_> = match (self.items(a), self.items(b)) {
            _ if a == b => return Some(Guard::TRUE),
            _ if self.entries(a).is_some() => return None,
            (Some(these), Some(those)) if these.len() != those.len() => return Some(Guard::FALSE),
            (Some(these), Some(those)) => these.into_iter().zip(those).collect(),
            (None, Some(those)) => match self.heap[a.object()?.0].shape {
                Shape::List if those.is_empty() => {
                    let has_some = self.truth(a);
                    return Some(self.logic.not(has_some));
                }
                Shape::Frame { .. } => {
                    let frame = a.object()?;
                    those
                        .into_iter()
                        .enumerate()
                        .map(|(index, byte)| (self.load_bytes(frame, index, 1), byte))
                        .collect()
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(pairs.iter().fold(Guard::TRUE, |all, (one, other)| {
            let equal = self.compare(Comparer::Equal, one, other);
            self.logic.and(all, equal)
        }))
    }

    pub(super) fn combine_lists(&mut self, operator: Operator, left: &Value, right: &Value) -> Option<Value> {
        if let (Operator::BitOr, Some(these), Some(those)) = (operator, self.entries(left), self.entries(right)) {
            let merged = self.object(Shape::Dictionary);
            self.insert_all(merged, Some([these, those].concat()));
            return Some(Value::Object(merged));
        }
        let items = self.items(left)?;
        let items = match operator {
            Operator::Add if right.object().is_some() => [items, self.items(right)?].concat(),
            Operator::Multiply => {
                let count = usize::try_from(right.integer()?).ok()?.saturating_mul(items.len());
                if count > MAX_ITEMS {
                    self.warn_of_size();
                    return None;
                }
                items.iter().cycle().take(count).cloned().collect()
            }
            _ => return None,
        };
        Some(self.list(items))
    }

    /// A method of a list, dictionary, text or number. None of them reaches the system.
    pub(super) fn method(&mut self, name: &str, arguments: Arguments) -> Value {
        let values: Vec<_> = arguments.iter().map(|(_, value)| value.clone()).collect();
        let result = match &values[..] {
            [Value::Text(text), ..] => self.text_method(text, name, &arguments[1..]),
            [receiver @ Value::Object(id), rest @ ..] => {
                self.collection_method(*id, receiver, name, rest, &arguments[1..])
            }
            _ => None,
        };
        if let (None, Some(id)) = (&result, values.first().and_then(Value::object).filter(|_| CHANGING.contains(&name)))
        {
            self.blur(id);
        }
        result.unwrap_or_else(|| self.unknown(&values.iter().collect::<Vec<_>>()))
    }

    fn collection_method(
        &mut self,
        id: ObjectId,
        receiver: &Value,
        name: &str,
        values: &[Value],
        arguments: &[(Option<crate::ir::Name>, Value)],
    ) -> Option<Value> {
        let shape = self.heap[id.0].shape.clone();
        match (name, &shape, values) {
            ("append" | "add", Shape::List, [item]) if self.can_resize(id) => self.heap[id.0].items.push(item.clone()),
            ("append" | "add", Shape::List, [_]) => self.add_somewhere(id),
            ("extend", Shape::List, [more]) if self.can_resize(id) => {
                let more = self.items(more)?;
                self.heap[id.0].items.extend(more)
            }
            ("clear", Shape::List | Shape::Dictionary, []) if self.can_resize(id) => {
                (self.heap[id.0].keys, self.heap[id.0].items) = Default::default()
            }
            ("update", Shape::Dictionary, _) => {
                for (name, value) in arguments {
                    let named = name.as_ref().map(|name| vec![(Value::Text(name.clone()), value.clone())]);
                    let entries = named.or_else(|| self.entries(value)).or_else(|| self.decoded_entries(value));
                    self.insert_all(id, entries);
                }
            }
            ("get", Shape::Decoded { .. }, [key, default @ ..]) => {
                let is_there = self.carries(id, key);
                let default = default.first().cloned().unwrap_or_default();
                return Some(
                    self.either(is_there, |machine, is| if is { machine.item(id, key) } else { default.clone() }),
                );
            }
            ("get" | "setdefault", Shape::Dictionary, [key @ (Value::Text(_) | Value::Number(..)), default @ ..]) => {
                self.entries(receiver)?;
                let default = default.first().cloned().unwrap_or_default();
                if let Some(position) = self.position(id, key) {
                    return Some(self.narrow(self.heap[id.0].items[position].clone()));
                }
                if name == "setdefault" {
                    self.store_item(id, key, default.clone());
                }
                return Some(default);
            }
            ("keys", Shape::Dictionary, []) => return Some(self.list(self.items(receiver)?)),
            ("values", Shape::Dictionary, []) => {
                return Some(self.list(self.entries(receiver)?.into_iter().map(|(_, value)| value).collect()));
            }
            ("items", Shape::Dictionary | Shape::Decoded { .. }, []) => {
                let entries = self.entries(receiver).or_else(|| self.decoded_entries(receiver))?;
                let pairs = entries.into_iter().map(|(key, value)| self.list(vec![key, value])).collect();
                return Some(self.list(pairs));
            }
            ("copy", Shape::List | Shape::Dictionary, []) => return Some(self.copy(receiver)),
            _ => return None,
        }
        Some(Value::Nothing)
    }

    pub(super) fn copy(&mut self, value: &Value) -> Value {
        let Some(id) = value.object() else { return value.clone() };
        self.spend(self.heap[id.0].items.len());
        self.heap.push(super::Object { born: self.live, ..self.heap[id.0].clone() });
        Value::Object(ObjectId(self.heap.len() - 1))
    }
}
