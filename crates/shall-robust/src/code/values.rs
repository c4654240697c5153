//! Writes the statements that make a value: for the search with its slots open, or for a test with them filled.

use std::collections::BTreeSet;

use super::{filled, indented, literal, place, pointer_to};
use crate::ir::types::Class;
use crate::outcome::Language;
use crate::plan::slot::Slot;
use crate::plan::{Buffer, Fresh, Making, Member, Plan, Shape};
use crate::search::case::Value;
use crate::test::{free_name, identifier};

/// The variables of a test so far.
#[derive(Default)]
pub struct Scope {
    names: BTreeSet<String>,
    /// The shared objects, by twice their kind plus which of the two.
    objects: Vec<(usize, String)>,
}

pub struct Writer<'a> {
    pub plan: &'a Plan,
    pub slots: &'a [Slot],
    /// The search has none.
    pub values: Option<&'a [Value]>,
    pub scope: &'a mut Scope,
    /// Declarations of shared objects, which have to outlast any block around `lines`.
    pub hoisted: Vec<String>,
    pub lines: Vec<String>,
    /// The pointer to the object or buffer that was made last, and the buffer's number of elements.
    pub last: (String, String),
}

impl<'a> Writer<'a> {
    pub fn new(plan: &'a Plan, slots: &'a [Slot], values: Option<&'a [Value]>, scope: &'a mut Scope) -> Self {
        Self { plan, slots, values, scope, hoisted: Vec::new(), lines: Vec::new(), last: Default::default() }
    }

    pub fn value(&self, slot: usize) -> Option<u64> {
        Some(self.values?[slot].number)
    }

    /// A name for a new variable.
    pub fn name(&mut self, wanted: &str) -> String {
        let first = match self.values {
            None => "shall_t".into(),
            Some(_) if wanted.is_empty() || wanted == "this" => "object".into(),
            Some(_) => identifier(wanted),
        };
        let first = if self.plan.taken.contains(&first) { format!("the_{first}") } else { first };
        let name = free_name(&first, &|name| self.plan.taken.contains(name) || self.scope.names.contains(name));
        self.scope.names.insert(name.clone());
        name
    }

    /// A `void *` as a pointer to `ty`.
    pub fn converted(&self, ty: &str, value: &str) -> String {
        if self.plan.language == Language::C { value.into() } else { format!("({}){value}", pointer_to(ty, "")) }
    }

    pub fn number(&self, slot: usize, is_argument: bool) -> String {
        let (number, language) = (&self.slots[slot].number, self.plan.language);
        match self.value(slot) {
            Some(value) if is_argument => literal::argument(number, value, language),
            Some(value) => literal::number(number, value, language),
            None if number.class == Class::Real => format!("({})shall_double(shall_v[{slot}])", number.name),
            None if number.name.is_empty() => format!("shall_v[{slot}]"),
            None => format!("({})shall_v[{slot}]", number.name),
        }
    }

    fn count(&self, slot: usize) -> String {
        match self.value(slot) {
            Some(value) => (value as i64).max(0).to_string(),
            None => format!("((long long)shall_v[{slot}] < 0 ? 0 : (size_t)shall_v[{slot}])"),
        }
    }

    /// Writes what `inside` writes, if a slot's value stands in `relation` to `limit`.
    fn when(&mut self, slot: usize, relation: &str, limit: usize, inside: impl FnOnce(&mut Self)) {
        match self.value(slot) {
            Some(value) if relation == "==" && value == limit as u64 || relation == ">" && value > limit as u64 => {
                inside(self)
            }
            Some(_) => {}
            None => {
                let outer = std::mem::take(&mut self.lines);
                inside(self);
                let inner = std::mem::replace(&mut self.lines, outer).join("\n");
                self.lines.push(format!("if (shall_v[{slot}] {relation} {limit}) {{\n{}}}", indented(&inner)));
            }
        }
    }

    /// The variable of a shared object, and whether it is new. The slot must not choose a null pointer.
    pub fn object(&mut self, kind: usize, slot: usize) -> (String, bool) {
        let Some(which) = self.value(slot) else {
            return (format!("shall_objects[{} + (shall_v[{slot}] & 1)]", 2 * kind), false);
        };
        let index = 2 * kind + which as usize;
        if let Some((_, name)) = self.scope.objects.iter().find(|(known, _)| *known == index) {
            return (name.clone(), false);
        }
        let name = self.name(&self.plan.objects[kind].name);
        self.scope.objects.push((index, name.clone()));
        (name, true)
    }

    /// The same, declared with `initial` or else as zeros if it is new.
    pub fn declared_object(&mut self, kind: usize, slot: usize, initial: Option<&str>) -> String {
        let ((name, is_new), ty) = (self.object(kind, slot), &self.plan.objects[kind].ty);
        let initial = initial.map_or(format!("SHALL_NEW({ty})"), str::to_owned);
        self.hoisted.extend(is_new.then(|| format!("{} = {initial};", pointer_to(ty, &name))));
        if self.values.is_some() { name } else { format!("(({}){name})", pointer_to(ty, "")) }
    }

    fn null(&self, ty: &str, is_argument: bool) -> String {
        if is_argument && self.plan.language == Language::Cpp { format!("({ty})NULL") } else { "NULL".into() }
    }

    pub fn expression(&mut self, shape: &Shape, is_argument: bool) -> String {
        match shape {
            Shape::Number(slot) => self.number(*slot, is_argument),
            Shape::Expression(form, inner) => {
                let values: Vec<_> = inner.iter().map(|shape| self.expression(shape, true)).collect();
                filled(form, &values)
            }
            Shape::Nullable(slot, ty, inner) => match self.value(*slot) {
                Some(0) => self.expression(inner, is_argument),
                Some(_) => self.null(ty, is_argument),
                None => format!("(shall_v[{slot}] ? ({ty})NULL : ({ty}){})", self.expression(inner, is_argument)),
            },
            Shape::Buffer(buffer) => self.buffer(buffer),
            Shape::End => format!("{} + {}", self.last.0, self.last.1),
            Shape::Fresh(fresh) => self.fresh(fresh),
            Shape::Shared(kind, slot) if self.value(*slot) == Some(2) => {
                self.null(&pointer_to(&self.plan.objects[*kind].ty, ""), is_argument)
            }
            Shape::Shared(kind, slot) => {
                self.last.0 = self.declared_object(*kind, *slot, None);
                if self.values.is_some() {
                    self.last.0.clone()
                } else {
                    format!("(shall_v[{slot}] == 2 ? NULL : {})", self.last.0)
                }
            }
            Shape::Receiver(kind, slot) => match self.values {
                Some(values) if values[*slot].number == 2 => "NULL".into(),
                Some(_) => format!("&{}", self.declared_object(*kind, *slot, Some("NULL"))),
                None => format!(
                    "({})(shall_v[{slot}] == 2 ? NULL : &{})",
                    pointer_to(&self.plan.objects[*kind].ty, "*"),
                    self.object(*kind, *slot).0
                ),
            },
            Shape::Variadic(choice, slot) => match self.value(*choice) {
                Some(0) => "shall_zeros(256)".into(),
                Some(_) => format!("{}L", self.values.map_or(0, |values| values[*slot].number as i64)),
                None => format!("(shall_v[{choice}] ? (void *)shall_v[{slot}] : shall_zeros(256))"),
            },
        }
    }

    /// The bytes of a slot as an expression, with the number of their elements, of which there are at `most` so many.
    pub fn data(&mut self, slot: usize, name: &str, most: usize) -> (String, String) {
        let (number, language) = (&self.slots[slot].number, self.plan.language);
        let size = number.bits as usize / 8;
        let Some(values) = self.values else {
            return (format!("(const char *)shall_data[{slot}]"), format!("(size_t)(shall_v[{slot}] / {size})"));
        };
        let bytes = &values[slot].bytes[..values[slot].bytes.len().min(most.saturating_mul(size))];
        let is_text =
            size == 1 && (number.class == Class::Char || bytes.len() > 3 && bytes.iter().all(u8::is_ascii_graphic));
        if is_text || bytes.is_empty() {
            return (literal::string(bytes), bytes.len().to_string());
        }
        let spell = |value| {
            if size == 1 && !number.is_signed {
                format!("{value:#04X}")
            } else {
                literal::number(number, value, language)
            }
        };
        let elements: Vec<_> = literal::elements(number, bytes).into_iter().map(spell).collect();
        let rows: Vec<_> = elements.chunks(16).map(|row| row.join(", ")).collect();
        let (name, ty) = (self.name(&format!("{name}_values")), &number.name);
        self.lines.push(format!("static const {ty} {name}[] = {{{}}};", rows.join(",\n    ")));
        (name, elements.len().to_string())
    }

    fn buffer(&mut self, buffer: &Buffer) -> String {
        let (name, ty, count) = (
            self.name(if buffer.name.is_empty() { "buffer" } else { &buffer.name }),
            &buffer.element.name,
            self.count(buffer.length),
        );
        let (data, given) = self.data(buffer.data, &name, count.parse().unwrap_or(usize::MAX));
        let bytes =
            |count: &str| if buffer.element.bits == 8 { count.to_owned() } else { format!("{count} * sizeof({ty})") };
        let is_whole = given == count && self.values.is_some_and(|values| !values[buffer.data].bytes.contains(&0));
        let made = match buffer.room {
            Some(room) if self.values.is_none() => {
                format!("shall_guessed(shall_zeros({0}), {0})", bytes(&room.to_string()))
            }
            Some(room) => format!("shall_zeros({})", bytes(&room.to_string())),
            None if buffer.is_text && is_whole => format!("shall_text({data})"),
            None if buffer.is_text => format!("shall_long_text({data}, {given}, {count})"),
            None if given == "0" => format!("shall_zeros({})", bytes(&count)),
            None => format!("shall_array({data}, {given}, {count}, sizeof({ty}))"),
        };
        let made = if made.contains("_text(") && ty == "char" { made } else { self.converted(ty, &made) };
        self.lines.push(format!("{} = {made};", pointer_to(ty, &name)));
        self.lines.extend(
            (buffer.room.is_some() && given != "0").then(|| format!("shall_copy({name}, {data}, {});", bytes(&given))),
        );
        self.last = (name.clone(), count);
        name
    }

    fn fresh(&mut self, fresh: &Fresh) -> String {
        let (name, ty) = (self.name(&fresh.name), &fresh.ty);
        let declared = pointer_to(ty, &name);
        match &fresh.making {
            Making::Zeroed => self.lines.push(format!("{declared} = SHALL_NEW({ty});")),
            Making::Guessed(size) => {
                let made = if self.values.is_some() {
                    format!("shall_zeros({size})")
                } else {
                    format!("shall_guessed(shall_zeros({size}), {size})")
                };
                self.lines.push(format!("{declared} = {};", self.converted(ty, &made)));
            }
            Making::Row(count, spare, items) => {
                let total = self.value(*count).map_or(format!("({} + {spare})", self.count(*count)), |count| {
                    (count as usize + spare).to_string()
                });
                self.lines.push(format!(
                    "{declared} = {};",
                    self.converted(ty, &format!("shall_zeros({total} * sizeof *{name})"))
                ));
                for (index, members) in items.iter().enumerate() {
                    self.when(*count, ">", index, |writer| writer.members(&format!("&{name}[{index}]"), members, true));
                }
            }
            Making::Constructed(choice, alternatives) if !alternatives.is_empty() => {
                let target = if self.values.is_some() { &declared } else { &name };
                self.lines.extend(self.values.is_none().then(|| format!("{declared} = NULL;")));
                for (index, arguments) in alternatives.iter().enumerate() {
                    self.when(*choice, "==", index, |writer| {
                        let list: Vec<_> = arguments.iter().map(|shape| writer.expression(shape, true)).collect();
                        writer.lines.push(format!("{target} = shall_kept(new {ty}({}));", list.join(", ")));
                    });
                }
            }
            Making::Constructed(..) | Making::Filled(..) => {
                self.lines.push(format!("{declared} = shall_kept(new {ty}());"))
            }
        }
        if let Making::Filled(count, items) = &fresh.making {
            for (index, item) in items.iter().enumerate() {
                self.when(*count, ">", index, |writer| {
                    let value = writer.expression(item, true);
                    writer.lines.push(format!("{name}->insert({name}->end(), {value});"));
                });
            }
        }
        self.members(&name, &fresh.members, !matches!(fresh.making, Making::Constructed(..)));
        self.last.0 = name.clone();
        name
    }

    /// Sets parts of what `pointer` points to. Where that `is_zeroed`, a test need not set zeros.
    pub fn members(&mut self, pointer: &str, members: &[Member], is_zeroed: bool) {
        for member in members {
            match member {
                Member::Value(_, Shape::Number(slot), _) if is_zeroed && self.value(*slot) == Some(0) => {}
                Member::Value(path, shape, cast) => {
                    let (value, place) = (self.expression(shape, false), place(pointer, path));
                    let place = cast.as_ref().map_or(place.clone(), |cast| format!("*({cast})&{place}"));
                    let value = if cast.as_ref().is_some_and(|cast| cast.ends_with("void **")) {
                        format!("(void *){value}")
                    } else {
                        value
                    };
                    self.lines.extend((!is_zeroed || !value.ends_with("NULL")).then(|| format!("{place} = {value};")));
                }
                Member::Bytes(path, slot) => {
                    let (data, given) = self.data(
                        *slot,
                        path.rsplit('.').next().filter(|name| !name.is_empty()).unwrap_or("array"),
                        usize::MAX,
                    );
                    self.lines.extend(
                        (given != "0").then(|| format!("shall_copy({}, {data}, {given});", place(pointer, path))),
                    );
                }
                Member::Choice(slot, alternatives) => {
                    for (index, members) in alternatives.iter().enumerate() {
                        self.when(*slot, "==", index, |writer| writer.members(pointer, members, is_zeroed));
                    }
                }
            }
        }
    }
}
