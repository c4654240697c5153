//! Texts, and values as texts.

use super::value::Value;
use super::{MAX_ITEMS, Machine};
use crate::ir::Name;

/// How a value that is not known is shown.
pub(super) const UNKNOWN: &str = "?";
/// How deep lists are shown.
const MAX_SHOWN_DEPTH: usize = 3;
const MAX_SHOWN_ITEMS: usize = 16;

impl Machine<'_> {
    /// A value as a step would write it, if it is a number or a label.
    pub(super) fn spelling(&self, value: &Value) -> Option<String> {
        match value {
            Value::Number(number, _) => Some(number.to_decimal()),
            Value::Text(text) => Some(text.to_string()),
            Value::Outside(name) if name.is_constant() => Some(name.path.to_string()),
            _ => None,
        }
    }

    /// A value as an argument of an opaque step or of a line in `[calls]`.
    pub(crate) fn show(&self, value: &Value) -> String {
        self.show_nested(value, 0)
    }

    fn show_nested(&self, value: &Value, depth: usize) -> String {
        let show = |value: &Value| self.show_nested(value, depth + 1);
        let is_small = depth < MAX_SHOWN_DEPTH && self.item_at(value, MAX_SHOWN_ITEMS) == Some(None);
        match value {
            Value::Nothing => "None".to_owned(),
            Value::Object(_) if is_small => match (self.entries(value), self.items(value)) {
                (Some(entries), _) => {
                    let entries: Vec<_> =
                        entries.iter().map(|(key, one)| format!("{}: {}", show(key), show(one))).collect();
                    format!("{{{}}}", entries.join(", "))
                }
                (_, items) => format!("[{}]", items.iter().flatten().map(show).collect::<Vec<_>>().join(", ")),
            },
            _ => {
                let name = || Some(self.name_of(value)?.to_string());
                self.spelling(value).or_else(name).unwrap_or_else(|| UNKNOWN.to_owned())
            }
        }
    }

    pub(super) fn join(&mut self, parts: &[Value], separator: &str) -> Value {
        let known = |part: &Value| self.spelling(part).filter(|_| part.outside().is_none());
        match parts.iter().map(known).collect::<Option<Vec<_>>>().map(|parts| parts.join(separator)) {
            Some(text) if text.len() <= MAX_ITEMS => {
                self.spend(text.len() / 64);
                Value::text(&text)
            }
            text => {
                text.into_iter().for_each(|_| self.warn_of_size());
                self.unknown(&parts.iter().collect::<Vec<_>>())
            }
        }
    }

    /// A format of `printf` filled in. Only the conversions that give a value as it is are followed.
    pub(super) fn printf(&mut self, format: &str, values: &[Value]) -> Value {
        let (mut parts, mut values, mut rest) = (Vec::new(), values.iter(), format);
        while let Some((before, after)) = rest.split_once('%') {
            let end = after.find(|c: char| c == '%' || (c.is_ascii_alphabetic() && c != 'l')).map_or(0, |at| at + 1);
            parts.push(Value::text(before));
            parts.push(match after[..end].trim_start_matches('l') {
                "%" => Value::text("%"),
                "d" | "i" | "u" | "s" => values.next().cloned().unwrap_or_default(),
                _ => Value::Nothing,
            });
            rest = &after[end..];
        }
        parts.push(Value::text(rest));
        self.join(&parts, "")
    }

    fn format(&mut self, format: &str, arguments: &[(Option<Name>, Value)]) -> Option<Value> {
        let (mut parts, mut rest, mut next) = (Vec::new(), format, 0..);
        while let Some((before, after)) = rest.split_once('{') {
            let (slot, after) = after.split_once('}')?;
            let index = if slot.is_empty() { next.next() } else { slot.parse().ok() };
            let named = || arguments.iter().find(|(name, _)| name.as_deref() == Some(slot));
            parts.extend([Value::text(before), index.and_then(|index| arguments.get(index)).or_else(named)?.1.clone()]);
            rest = after;
        }
        parts.push(Value::text(rest));
        Some(self.join(&parts, ""))
    }

    pub(super) fn text_method(&mut self, text: &str, name: &str, arguments: &[(Option<Name>, Value)]) -> Option<Value> {
        let texts: Vec<_> = arguments
            .iter()
            .map_while(|(_, value)| if let Value::Text(text) = value { Some(&**text) } else { None })
            .collect();
        Some(match (name, &texts[..], arguments.len()) {
            ("format", ..) => return self.format(text, arguments),
            ("join", _, 1) => self.join(&self.items(&arguments[0].1)?, text),
            ("lower", _, 0) => Value::text(&text.to_lowercase()),
            ("upper", _, 0) => Value::text(&text.to_uppercase()),
            ("strip", _, 0) => Value::text(text.trim()),
            ("startswith", [start], 1) => Value::whole(text.starts_with(start)),
            ("endswith", [end], 1) => Value::whole(text.ends_with(end)),
            ("replace", [from, to], 2) if !from.is_empty() => {
                self.join(&text.split(from).map(Value::text).collect::<Vec<_>>(), to)
            }
            ("split", _, 0) => self.list(text.split_whitespace().map(Value::text).collect()),
            ("split", [separator], 1) => self.list(text.split(separator).map(Value::text).collect()),
            _ => return None,
        })
    }
}
