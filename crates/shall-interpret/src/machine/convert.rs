//! What declared types do to values.

use shall_core::Num;

use super::value::{Linear, Shape, Slot, Sort, Value};
use super::{MAX_ITEMS, Machine};
use crate::ir::Type;

impl Machine<'_> {
    /// A value as a variable of this type holds it.
    pub(super) fn convert(&mut self, to: &Type, value: Value) -> Value {
        match (to, &value) {
            (Type::Any | Type::Foreign, _) => value,
            (_, Value::Choice(all)) => {
                let converted = all.iter().map(|(guard, one)| (*guard, self.convert(to, one.clone()))).collect();
                self.choice(converted)
            }
            (Type::Truth, _) => {
                let truth = self.truth(&value);
                self.boolean(truth)
            }
            (Type::Real, Value::Number(..) | Value::Linear(_) | Value::Text(_)) => {
                value.linear().map_or(value.clone(), |sum| Linear { sort: Sort::Real, ..sum }.value())
            }
            (&Type::Whole { bits, is_signed }, _) => {
                let whole = self.truncate(value);
                self.wrap(whole, bits, is_signed)
            }
            (Type::Struct(_), Value::Object(_)) => self.initial(to, Some(value)),
            _ => value,
        }
    }

    fn wrap(&mut self, value: Value, bits: u32, is_signed: bool) -> Value {
        let count = 1_i128 << bits;
        let lowest = if is_signed { -count / 2 } else { 0 };
        match &value {
            Value::Number(..) if let Some(number) = value.integer() => {
                Value::whole((number - lowest).rem_euclid(count) + lowest)
            }
            Value::Linear(sum) => {
                let signal = sum.var().and_then(|var| self.declared(&self.log.reading(var)?.signal));
                let range = signal.and_then(|signal| signal.min.zip(signal.max));
                let fits = range.is_none_or(|(min, max)| Num::int(lowest) <= min && max < Num::int(lowest + count));
                if fits { value } else { self.unknown(&[&value]) }
            }
            Value::Bits(some) if some.positions.iter().skip(bits as usize).any(Option::is_some) => self.unknown(&[]),
            _ => value,
        }
    }

    /// The first value of a variable of this type, from its initialiser if it has one.
    pub(super) fn initial(&mut self, of: &Type, given: Option<Value>) -> Value {
        if !self.descend() {
            return Value::Nothing;
        }
        // A record takes as much memory as many plain values.
        self.spend(if matches!(of, Type::Struct(_)) { 16 } else { 1 });
        let value = match (of, given) {
            (Type::Message(message), given) => {
                let message = self.evaluate(message);
                self.new_frame(&message, given)
            }
            (Type::Array(..), Some(text @ Value::Text(_))) => text,
            (Type::Array(element, length), given) => {
                let length = length.as_ref().and_then(|length| self.evaluate(length).integer());
                self.array(element, length.and_then(|length| length.try_into().ok()), given)
            }
            (Type::Struct(fields), given) if given.as_ref().is_none_or(|given| given.object().is_some()) => {
                let (record, items) =
                    (self.object(Shape::Instance(None)), given.as_ref().and_then(|given| self.items(given)));
                for (index, (name, of)) in fields.iter().enumerate() {
                    let named = given.as_ref().and_then(|given| self.field(given.object()?, name));
                    let value = self.initial(of, named.or(items.as_ref().and_then(|items| items.get(index))).cloned());
                    self.heap[record.0].fields.insert(name.clone(), Slot { value, of: of.clone(), alias: None });
                }
                Value::Object(record)
            }
            (_, Some(given)) => self.convert(of, given),
            (Type::Foreign, None) => self.unknown(&[]),
            (Type::Real, None) => Value::Number(Num::ZERO, Sort::Real),
            (_, None) => Value::whole(0),
        };
        self.depth -= 1;
        value
    }

    fn array(&mut self, element: &Type, length: Option<usize>, given: Option<Value>) -> Value {
        let items = given.as_ref().map_or(Some(Vec::new()), |given| self.items(given));
        match items {
            Some(items) if length.is_none_or(|length| length <= MAX_ITEMS / 100 || length == items.len()) => {
                let mut items = items.into_iter();
                let items = (0..length.unwrap_or(items.len())).map(|_| self.initial(element, items.next())).collect();
                self.list(items)
            }
            // A large buffer is not worth following.
            _ => {
                if length > Some(MAX_ITEMS) {
                    self.warn_of_size();
                }
                let list = self.object(Shape::List);
                self.blur(list);
                Value::Object(list)
            }
        }
    }
}
