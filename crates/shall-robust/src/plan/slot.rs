//! A slot: one choice in an action, with the values that are worth trying.

use crate::ir::types::{Class, Number};
use crate::test::Category;
use crate::unit::contract::{Limit, Rule};
use crate::unit::words::says;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A number that the unit is given.
    Value,
    /// The length of a buffer, which the unit is told.
    Length,
    /// What a stub returns.
    Result,
    /// This value of it makes an argument null.
    Null(u64),
    /// Anything else that shapes the test.
    Choice,
}

/// Whole numbers are kept as 64 bits with their sign extended, and real ones as the bits of a `double`.
#[derive(Clone, Debug)]
pub struct Slot {
    pub role: Role,
    /// Its type, or that of an element.
    pub number: Number,
    pub least: i128,
    /// For bytes, how many there may be.
    pub most: i128,
    pub usual: u64,
    /// Whether it is a field that a test need not mention while it is zero.
    pub is_field: bool,
    pub hints: Vec<u64>,
    /// The hints that lie at or beside a limit in the code or its comments.
    pub boundaries: Vec<u64>,
    /// The documented limits.
    pub limits: Vec<(&'static str, f64)>,
    /// If it holds bytes, whether they are text, and the slot with their length.
    pub bytes: Option<(bool, Option<usize>)>,
}

/// The constants with which the code compares.
#[derive(Clone, Default)]
pub struct Landmarks {
    pub integers: Vec<i64>,
    pub reals: Vec<f64>,
}

const REALS: [f64; 13] =
    [0.0, 1.0, -1.0, 0.5, 2.0, 10.0, 100.0, -100.0, 1e-9, 1e9, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

impl Slot {
    /// A choice among the numbers from `least` to `most`.
    pub fn choice(role: Role, least: i128, most: i128, usual: u64) -> Self {
        let hints = (least..=most.min(least + 8)).chain([most]).map(|value| value as u64).collect();
        let number = Number::plain("unsigned long long", 64, false);
        Self {
            role,
            number,
            least,
            most,
            usual,
            is_field: false,
            hints,
            boundaries: Vec::new(),
            limits: Vec::new(),
            bytes: None,
        }
    }

    pub fn bytes(element: Number, most: usize, is_text: bool, length: Option<usize>, landmarks: &Landmarks) -> Self {
        let hints = landmarks.integers.iter().map(|&value| value as u64).collect();
        Self { number: element, hints, bytes: Some((is_text, length)), ..Self::choice(Role::Value, 0, most as i128, 0) }
    }

    pub fn number(role: Role, number: Number, rule: &Rule, landmarks: &Landmarks) -> Self {
        let limits = rule.limits.iter().filter_map(|(operator, limit)| match limit {
            Limit::Value(value) => Some((*operator, *value)),
            Limit::Name(..) => None,
        });
        let limits: Vec<_> = limits.chain(rule.is_non_zero.then_some(("!=", 0.0))).collect();
        let (least, most) = number.range();
        let mut slot = Self { number, least, most, hints: Vec::new(), limits, ..Self::choice(role, 0, 0, 0) };
        let documented = slot.limits.iter().map(|(_, value)| *value);
        let (plain, marks): (Vec<u64>, Vec<u64>) = if slot.is_real() {
            let top = if slot.number.bits == 32 { f64::from(f32::MAX) } else { f64::MAX };
            let marks = documented
                .chain(landmarks.reals.iter().copied())
                .flat_map(|mark| [mark, mark + mark.abs().max(1.0) / 1e3, mark - mark.abs().max(1.0) / 1e3]);
            (
                REALS.into_iter().chain([top, -top]).map(|value| slot.real(value)).collect(),
                marks.map(|value| slot.real(value)).collect(),
            )
        } else {
            let named = slot.number.enumerators.iter().map(|(_, value)| *value);
            let plain = named.clone().chain(named.max().map(|last| last + 1)).chain([
                0,
                1,
                2,
                -1,
                100,
                most,
                least,
                most - 1,
                least + 1,
                most / 2 + 1,
            ]);
            let marks = documented
                .map(|value| value as i128)
                .chain(landmarks.integers.iter().map(|&value| slot.wrapped(value.into())));
            let fitting = |values: Vec<i128>| {
                values.into_iter().filter(|value| (least..=most).contains(value)).map(|value| value as u64).collect()
            };
            (fitting(plain.collect()), fitting(marks.flat_map(|mark| [mark, mark - 1, mark + 1]).collect()))
        };
        for value in plain.into_iter().chain(marks.iter().copied()) {
            if !slot.hints.contains(&value) {
                slot.hints.push(value);
            }
        }
        slot.boundaries = marks;
        slot.prefer(if slot.number.class == Class::Enum {
            slot.number.enumerators.first().map_or(0, |(_, value)| *value)
        } else {
            1
        });
        slot
    }

    /// Makes this the usual value, or else the first hint that keeps the documented limits.
    pub fn prefer(&mut self, value: i128) {
        let first = if self.is_real() { self.real(value as f64) } else { value.clamp(self.least, self.most) as u64 };
        let finite = self.hints.iter().copied().filter(|&hint| self.category(hint) != Some(Category::Overflow));
        self.usual = [first].into_iter().chain(finite).find(|&value| self.is_valid(value)).unwrap_or(first);
    }

    /// Narrows a whole number to a range.
    pub fn confine(&mut self, least: i128, most: i128) {
        (self.least, self.most) = (self.least.max(least), self.most.min(most).max(self.least.max(least)));
        let hints = std::mem::take(&mut self.hints).into_iter().chain([self.most as u64, self.least as u64]);
        self.hints = hints.filter(|&hint| (self.least..=self.most).contains(&self.whole(hint))).collect();
        self.prefer(self.whole(self.usual));
    }

    /// The value that a test has here if it does not matter.
    pub fn simplest(&self) -> u64 {
        if self.is_field && self.is_valid(0) && self.least <= 0 { 0 } else { self.usual }
    }

    pub fn is_real(&self) -> bool {
        self.number.class == Class::Real
    }

    /// A real number as this slot holds it.
    pub fn real(&self, value: f64) -> u64 {
        if self.number.bits == 32 { f64::from(value as f32) } else { value }.to_bits()
    }

    /// The instructions have no unsigned constants.
    fn wrapped(&self, value: i128) -> i128 {
        if value < 0 && !self.number.is_signed { value + self.most + 1 } else { value }
    }

    pub fn whole(&self, value: u64) -> i128 {
        if self.number.is_signed { i128::from(value as i64) } else { i128::from(value) }
    }

    pub fn quantity(&self, value: u64) -> f64 {
        if self.is_real() { f64::from_bits(value) } else { self.whole(value) as f64 }
    }

    /// The enumerator with this value.
    pub fn name_of(&self, value: u64) -> Option<&str> {
        self.number.enumerator(self.whole(value))
    }

    pub fn is_valid(&self, value: u64) -> bool {
        let quantity = self.quantity(value);
        let keeps = |&(operator, limit): &(&str, f64)| match operator {
            "<" => quantity < limit,
            "<=" => quantity <= limit,
            ">" => quantity > limit,
            ">=" => quantity >= limit,
            "==" => quantity == limit,
            _ => quantity != limit,
        };
        let is_named =
            self.number.class != Class::Enum || self.name_of(value).is_some_and(|name| !self.is_sentinel(name));
        is_named
            && quantity.is_finite()
            && self.limits.iter().all(keeps)
            && (self.role != Role::Length || quantity >= 0.0)
    }

    fn is_sentinel(&self, name: &str) -> bool {
        self.number.enumerators.last().is_some_and(|(last, _)| last == name)
            && says(name.rsplit(['_', ':']).next().unwrap_or(name), "sentinel")
    }

    /// Whether a stub that returns this value says that it has failed.
    fn is_failure(&self, value: u64) -> bool {
        match (self.number.class, self.name_of(value)) {
            (Class::Bool, _) => value == 0,
            (Class::Enum, Some(name)) => says(name, "failure") && !says(name, "success"),
            (Class::Integer, _) => self.whole(value) < 0,
            _ => false,
        }
    }

    /// The category of a test that has this value here, if the value is remarkable.
    pub fn category(&self, value: u64) -> Option<Category> {
        let (least, most) = self.number.range();
        let is_extreme = match self.number.class {
            Class::Real => self.quantity(value).abs() >= 1e9,
            Class::Integer => {
                self.whole(value) >= most - 1
                    || self.whole(value) <= least + 1 && least < 0
                    || self.whole(value).abs() >= 1 << 24
            }
            _ => false,
        };
        match self.role {
            Role::Null(null) => (value == null).then_some(Category::NullPointer),
            Role::Choice => None,
            _ if self.bytes.is_some() || value == self.simplest() => None,
            Role::Result if self.is_failure(value) => Some(Category::FailingCallee),
            _ if !self.is_valid(value) => Some(Category::InvalidValue),
            _ if is_extreme => Some(Category::Overflow),
            _ if self.number.class == Class::Bool || self.number.class == Class::Enum || value == self.usual => None,
            _ => (self.boundaries.contains(&value) || self.quantity(value) == 0.0).then_some(Category::Boundary),
        }
    }

    /// The slot's value in the search, as a number that can be compared with any other.
    pub fn open_quantity(&self, index: usize) -> String {
        match (self.is_real(), self.number.is_signed) {
            (true, _) => format!("(long double)shall_double(shall_v[{index}])"),
            (false, true) => format!("(long double)(long long)shall_v[{index}]"),
            (false, false) => format!("(long double)shall_v[{index}]"),
        }
    }
}
