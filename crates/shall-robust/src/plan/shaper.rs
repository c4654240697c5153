//! Finds how to make a value of any type, and which slots that takes.

use std::cell::RefCell;

use super::leaves::{has_pointers, is_standard, narrowed};
use super::objects::{Objects, has_constructor, is_linked};
use super::pairs::{Spot, has_end, lengths};
use super::slot::{Landmarks, Role, Slot};
use super::stubs::Stubs;
use super::survey::Survey;
use super::{Action, Buffer, Deed, Excuse, Fresh, Making, Shape};
use crate::ir::types::{Class, Kind, Number, Type, fields, pure_methods};
use crate::outcome::Language;
use crate::unit::contract::{Contract, Limit, Rule};
use crate::unit::words::says;

/// Past this many slots, the rest of an argument stays zero. The search has room for 512.
const MOST_SLOTS: usize = 300;
pub const MOST_DEPTH: usize = 3;
const MOST_ITEMS: usize = 6;
const USUAL_LENGTH: i128 = 8;
const GUESSED_ROOM: usize = 4096;

pub struct Context<'a> {
    pub survey: &'a Survey<'a>,
    pub objects: &'a Objects<'a>,
    pub stubs: RefCell<Stubs>,
    pub language: Language,
}

impl<'a> Context<'a> {
    pub fn new(survey: &'a Survey<'a>, objects: &'a Objects<'a>) -> Self {
        Self { survey, objects, stubs: RefCell::default(), language: survey.language }
    }
}

/// The reason why no value can be made.
pub type Shaped<T = Shape> = Result<T, String>;

pub struct Shaper<'a> {
    pub context: &'a Context<'a>,
    pub language: Language,
    pub slots: Vec<Slot>,
    pub guards: Vec<String>,
    /// The kinds of the shared objects that are used, each with its slot.
    pub shared: Vec<(usize, usize)>,
    /// The slots that make an argument null, whether that is ruled out, and whether it is a callback.
    pub nulls: Vec<(usize, bool, bool)>,
    /// Whether a comment limits one of the numbers.
    pub has_limits: bool,
    pub landmarks: Landmarks,
    /// The comment of the function, which may also speak of fields.
    pub contract: Option<&'a Contract>,
    /// The most characters in a string.
    pub longest_text: usize,
    /// The records that are being made, outermost first.
    pub within: Vec<u32>,
}

impl<'a> Shaper<'a> {
    pub fn new(context: &'a Context<'a>, landmarks: Landmarks) -> Self {
        let (slots, guards, shared, nulls, within) = Default::default();
        Self {
            context,
            language: context.language,
            slots,
            guards,
            shared,
            nulls,
            has_limits: false,
            landmarks,
            contract: None,
            longest_text: usize::MAX,
            within,
        }
    }

    pub fn action(self, deed: Deed) -> Action {
        Action { deed, slots: self.slots, guards: self.guards, needs: Vec::new(), related: Vec::new() }
    }

    pub fn add(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    pub fn is_full(&self) -> bool {
        self.slots.len() > MOST_SLOTS
    }

    pub fn excuse(&mut self, excuse: Excuse, condition: &str) {
        self.guards.push(excuse.when(condition));
    }

    /// Excuses all faults but those of a null argument, which would come first.
    pub fn excuse_all(&mut self, excuse: Excuse) {
        self.excuse(excuse, "!shall_nulls");
    }

    pub fn spell(&self, ty: Type) -> Shaped<String> {
        ty.spell(self.language).ok_or_else(|| "it has a parameter whose type has no name".to_owned())
    }

    pub fn number(&mut self, role: Role, name: &str, number: Number, rule: &Rule) -> usize {
        let mut slot = Slot::number(role, number, rule, &self.landmarks);
        if role == Role::Length || says(name, "length") && slot.number.class == Class::Integer {
            slot.prefer(USUAL_LENGTH);
        } else if says(name, "index") || rule.limits.iter().any(|limit| matches!(limit, ("<", Limit::Name(..)))) {
            slot.prefer(0);
        }
        let (index, own) = (self.slots.len(), slot.open_quantity(self.slots.len()));
        let mut demands: Vec<_> =
            slot.limits.iter().map(|(operator, limit)| format!("{own} {operator} {limit:?}L")).collect();
        demands.extend(rule.is_finite.then(|| format!("__builtin_isfinite({own})")));
        if rule.is_vague {
            let valid =
                slot.number.enumerators.iter().map(|(_, value)| *value as u64).filter(|&value| slot.is_valid(value));
            let valid: Vec<_> =
                valid.chain([slot.usual]).map(|value| format!("shall_v[{index}] == {value}ULL")).collect();
            demands.push(format!("({})", valid.join(" || ")));
        }
        self.has_limits |= !demands.is_empty() || !rule.limits.is_empty();
        if !demands.is_empty() {
            self.excuse(Excuse::Precondition, &format!("!({})", demands.join(" && ")));
        }
        self.add(slot)
    }

    /// The greatest length of a buffer: a little more than anything that the code compares with.
    fn longest(&self) -> i128 {
        self.landmarks
            .integers
            .iter()
            .filter(|&&mark| mark <= 5000)
            .map(|&mark| i128::from(mark) + 8)
            .max()
            .unwrap_or(0)
            .max(300)
    }

    /// The shapes of parameters or of fields, where lengths fit their pointers. A field that is an aggregate has none.
    pub fn group(&mut self, spots: &[Spot<'a>], depth: usize, are_fields: bool) -> Vec<Option<Shaped>> {
        let mut lengths = lengths(spots, self.language, are_fields);
        for (length, spot) in lengths.iter_mut().zip(spots) {
            let record = spot.ty.target().and_then(Type::record);
            *length = length.filter(|_| {
                record.is_none_or(|record| {
                    spot.is_indexed == Some(true) || self.context.objects.find(record).is_none() && !is_linked(record)
                })
            });
        }
        let mut slots = vec![None; spots.len()];
        for (at, spot) in spots.iter().enumerate() {
            if let Kind::Number(number) = spot.ty.kind(self.language) {
                let role = if lengths.contains(&Some(at)) { Role::Length } else { Role::Value };
                slots[at] = Some(self.number(role, &spot.name, narrowed(number, spot.width), &spot.rule));
            }
        }
        self.relations(spots, &slots);
        let shape = |(at, spot): (usize, &Spot<'a>)| match (slots[at], spot.ty.kind(self.language)) {
            (Some(slot), _) => Some(Ok(Shape::Number(slot))),
            (_, Kind::Pointer(target))
                if matches!(target.kind(self.language), Kind::Number(_))
                    && !are_fields
                    && (has_end(spots, at) || at > 0 && has_end(spots, at - 1)) =>
            {
                let length = (has_end(spots, at)).then(|| self.add(Slot::choice(Role::Choice, 0, 64, 8)));
                Some(length.map_or(Ok(Shape::End), |length| self.target(spot, target, Some(length), depth)))
            }
            (_, Kind::Pointer(_)) => Some(self.pointer(spot, lengths[at].and_then(|length| slots[length]), depth)),
            (_, Kind::Array(..)) if are_fields => None,
            (_, Kind::Record(record)) if are_fields && !has_constructor(record) && !is_standard(record) => None,
            _ => Some(self.value(spot, depth)),
        };
        spots.iter().enumerate().map(shape).collect()
    }

    fn relations(&mut self, spots: &[Spot], slots: &[Option<usize>]) {
        for (spot, slot) in spots.iter().zip(slots).filter_map(|(spot, slot)| Some((spot, (*slot)?))) {
            for (operator, limit) in &spot.rule.limits {
                let Limit::Name(other, offset) = limit else { continue };
                let Some(other) = spots.iter().position(|spot| spot.name == *other).and_then(|at| slots[at]) else {
                    continue;
                };
                let (left, right) = (self.slots[slot].open_quantity(slot), self.slots[other].open_quantity(other));
                self.excuse(Excuse::Precondition, &format!("!({left} {operator} {right} + {offset:?}L)"));
            }
        }
    }

    /// The shape of one thing that has nothing to do with its neighbours.
    pub fn value(&mut self, spot: &Spot<'a>, depth: usize) -> Shaped {
        let whole = |shape| Shape::Expression("*$0".into(), vec![shape]);
        match spot.ty.kind(self.language) {
            Kind::Number(number) => {
                Ok(Shape::Number(self.number(Role::Value, &spot.name, narrowed(number, spot.width), &spot.rule)))
            }
            Kind::Pointer(_) => self.pointer(spot, None, depth),
            Kind::Reference(target) => match target.kind(self.language) {
                Kind::Number(_) | Kind::Pointer(_) if target.is_const() || spot.ty.is_rvalue_reference() => {
                    self.value(&Spot { ty: target, ..spot.clone() }, depth)
                }
                Kind::Function(_) => self.callback(spot, target),
                // What has been moved from must not be an object that later calls use.
                Kind::Record(record) if spot.ty.is_rvalue_reference() => {
                    let own = Spot { ty: target, ..spot.clone() };
                    let moved = if is_standard(record) {
                        self.single(&own, target, depth)
                    } else {
                        self.constructed(&own, target, depth)
                    };
                    Ok(Shape::Expression("std::move(*$0)".into(), vec![moved?]))
                }
                _ if spot.ty.is_rvalue_reference() => self.value(&Spot { ty: target, ..spot.clone() }, depth),
                _ => self.single(spot, target, depth).map(whole),
            },
            Kind::Record(record) if record.is("NonTrivial") && self.context.objects.find(record).is_none() => {
                Ok(Shape::Expression("std::move(*$0)".into(), vec![self.single(spot, spot.ty, depth)?]))
            }
            Kind::Record(_) => self.single(spot, spot.ty, depth).map(whole),
            _ => Err(format!("no value can be made for `{}`, because of its type", spot.name)),
        }
    }

    fn pointer(&mut self, spot: &Spot<'a>, length: Option<usize>, depth: usize) -> Shaped {
        let target = spot.ty.target().unwrap_or(Type(None));
        let ty = self.spell(spot.ty.unqualified())?;
        let is_link = target.record().is_some_and(|record| self.within.contains(&record.id));
        let is_callback = matches!(target.kind(self.language), Kind::Function(_));
        if is_link && says(&spot.name, "back-link") || depth > MOST_DEPTH || self.is_full() {
            self.excuse_all(Excuse::Inconsistent);
            return Ok(Shape::Expression(format!("({ty})NULL"), Vec::new()));
        }
        if is_link && depth == MOST_DEPTH {
            return Ok(Shape::Expression(format!("({ty})NULL"), Vec::new()));
        }
        if spot.rule.is_formed {
            self.excuse_all(Excuse::Precondition);
        }
        let shape = if is_callback { self.callback(spot, target)? } else { self.target(spot, target, length, depth)? };
        if let (Shape::Shared(_, slot), 0) = (&shape, depth) {
            self.slots[*slot] = Slot::choice(Role::Null(2), 0, 2, self.slots[*slot].usual);
            self.nulls.push((*slot, spot.rule.is_non_null, false));
            return Ok(shape);
        }
        let slot = self.add(Slot::choice(
            if is_link { Role::Choice } else { Role::Null(1) },
            0,
            1,
            u64::from(is_link && depth > 1),
        ));
        if depth == 0 {
            self.nulls.push((slot, spot.rule.is_non_null, is_callback));
        } else if !is_link {
            self.excuse(Excuse::Inconsistent, &format!("shall_v[{slot}]"));
        }
        Ok(Shape::Nullable(slot, ty, Box::new(shape)))
    }

    /// A pointer that is not null.
    fn target(&mut self, spot: &Spot<'a>, target: Type<'a>, length: Option<usize>, depth: usize) -> Shaped {
        let documented = spot.rule.limits.iter().find_map(|limit| match limit {
            (">=" | "==", Limit::Value(least)) if (1.0..=65536.0).contains(least) => Some(*least as usize),
            _ => None,
        });
        if let Some((length, least)) = length.zip(documented) {
            self.excuse(Excuse::Precondition, &format!("shall_v[{length}] < {least}"));
        }
        let extent = spot.extent.or(documented.filter(|_| !spot.rule.is_computed));
        let is_row = length.is_some() || extent.is_some() || spot.is_indexed == Some(true);
        let byte = Number::plain("unsigned char", 8, false);
        match target.kind(self.language) {
            Kind::Void => Ok(self.buffer(spot, byte, true, length, extent)),
            Kind::Number(number) if matches!(number.class, Class::Bool | Class::Enum) || number.bits > 64 => {
                match is_row {
                    true => self.row(spot, target, length, depth),
                    false => self.single(spot, target, depth),
                }
            }
            Kind::Number(number)
                if is_row
                    || spot.is_indexed.is_none()
                    || spot.is_passed && (number.is_byte() || target.is_const() || !says(&spot.name, "length"))
                    || number.class == Class::Char && target.is_const() =>
            {
                Ok(self.buffer(spot, number, target.is_const(), length, extent))
            }
            Kind::Record(record) if record.name() == "__va_list_tag" => Err("it takes a va_list".into()),
            _ if is_row => self.row(spot, target, length, depth),
            _ => self.single(spot, target, depth),
        }
    }

    pub fn buffer(
        &mut self,
        spot: &Spot,
        element: Number,
        is_input: bool,
        length: Option<usize>,
        extent: Option<usize>,
    ) -> Shape {
        let is_text = element.class == Class::Char && extent.is_none() && (is_input || length.is_none());
        let longest = if is_text { self.longest().min(self.longest_text as i128) } else { self.longest() };
        let is_guess = length.is_none() && extent.is_none() && !(is_text && is_input && !says(&spot.name, "character"));
        let length = match (length, extent) {
            (Some(length), _) => length,
            (None, Some(extent)) => self.add(Slot::choice(Role::Choice, extent as i128, extent as i128, extent as u64)),
            (None, None) if is_guess => self.add(Slot::choice(Role::Choice, longest, longest, longest as u64)),
            (None, None) => {
                let slot =
                    Slot::number(Role::Length, Number::plain("size_t", 64, false), &Rule::default(), &self.landmarks);
                self.add(Slot { usual: 0, ..slot })
            }
        };
        if extent.is_none() {
            self.slots[length].confine(-1, longest);
        }
        let size = element.bits as usize / 8;
        let most = self.slots[length].most.clamp(1, 400) as usize * size;
        let data =
            self.add(Slot::bytes(element.clone(), most, is_text, Some(length).filter(|_| !is_guess), &self.landmarks));
        let room = is_guess.then(|| GUESSED_ROOM.max(2 * longest as usize) / size.min(4));
        Shape::Buffer(Buffer { name: spot.name.clone(), element, data, length, is_text, room })
    }

    /// A pointer to several things that are not plain numbers.
    fn row(&mut self, spot: &Spot<'a>, element: Type<'a>, length: Option<usize>, depth: usize) -> Shaped {
        let ty = self.spell(element.unqualified())?;
        if element.record().is_some_and(|record| record.is("NonTrivial") || record.is("FwdDecl")) {
            self.excuse_all(Excuse::GuessedSize);
            return self.single(spot, element, depth);
        }
        let count = length.unwrap_or_else(|| self.add(Slot::choice(Role::Choice, 0, 4, 2)));
        // A row without a length may end with a null pointer, or be as long as anything.
        let spare = match (length, element.target()) {
            (None, _) => spot.extent.unwrap_or(64),
            (_, Some(_)) => 1,
            _ => 0,
        };
        if length.is_none() && spot.extent.is_none() {
            self.excuse_all(Excuse::GuessedSize);
        }
        let mut items = Vec::new();
        while items.len() < MOST_ITEMS && (items.is_empty() || !self.is_full()) {
            items.push(self.members("", &Spot::new(&spot.name, element), depth + 1));
        }
        // Where zeros will do for the rest, the row may be long.
        let most = if has_pointers(element, self.language) || length.is_none() {
            items.len() as i128
        } else {
            self.longest().min(300)
        };
        self.slots[count].confine(0, most);
        self.slots[count].prefer(2);
        Ok(Shape::Fresh(Fresh {
            name: spot.name.clone(),
            ty,
            making: Making::Row(count, spare, items),
            members: Vec::new(),
        }))
    }

    /// A pointer to one object.
    pub fn single(&mut self, spot: &Spot<'a>, ty: Type<'a>, depth: usize) -> Shaped {
        let fresh = |ty, making, members| Ok(Shape::Fresh(Fresh { name: spot.name.clone(), ty, making, members }));
        let spelt = self.spell(ty.unqualified())?;
        let Some(record) = ty.record() else {
            let members = self.members("", &Spot { ty, is_indexed: None, ..spot.clone() }, depth + 1);
            return fresh(spelt, Making::Zeroed, members);
        };
        let is_value = depth > 0 && spot.ty.target().is_none()
            || (ty.is_const() || spot.ty.target().is_none()) && self.has_plain_constructor(record);
        match self.context.objects.find(record) {
            Some(kind) if !(is_value && self.context.objects.0[kind].is_class || self.within.contains(&record.id)) => {
                Ok(self.shared(kind))
            }
            _ if record.is("FwdDecl") => fresh(spelt, Making::Guessed(256), Vec::new()),
            _ if is_standard(record) => self.standard(spot, record, spelt, depth),
            _ if has_constructor(record) || record.is("NonTrivial") || !pure_methods(record).is_empty() => {
                self.constructed(spot, ty, depth)
            }
            _ => {
                let members = self.members("", &Spot::new(&spot.name, ty), depth + 1);
                let is_open_ended = fields(record).last().is_some_and(
                    |last| matches!(last.ty.kind(self.language), Kind::Array(_, lengths) if lengths[..] <= [1][..]),
                );
                // The links of a node may be only a part of a larger record.
                let making = if is_open_ended
                    || is_linked(record) && fields(record).iter().all(|field| field.ty.target().is_some())
                {
                    Making::Guessed(ty.bytes() + GUESSED_ROOM)
                } else {
                    Making::Zeroed
                };
                fresh(spelt, making, members)
            }
        }
    }

    pub fn shared(&mut self, kind: usize) -> Shape {
        let earlier: Vec<_> = self.shared.iter().filter(|(known, _)| *known == kind).map(|(_, slot)| *slot).collect();
        let slot = self.add(Slot::choice(Role::Choice, 0, 1, earlier.len() as u64 % 2));
        earlier.iter().for_each(|other| {
            self.excuse(Excuse::Inconsistent, &format!("shall_v[{other}] == shall_v[{slot}] && shall_v[{slot}] < 2"))
        });
        self.shared.push((kind, slot));
        Shape::Shared(kind, slot)
    }
}
