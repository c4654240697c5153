//! What a phrase means, and the operators that work on every kind of meaning.

use super::amount::Amount;
use super::expression::Expression;
use super::place::{Focus, Place, both};
use crate::language::Language::{self, Any, One};
use crate::language::{Set, anything, literal};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Of an optional phrase that is not there. Operators pass over it.
    Absent,
    Amount(Amount),
    Set(Set),
    Text(String),
    Language(Language),
    Focus(Focus),
    Place(Place),
    List(Vec<Value>),
    /// An expression that waits for its `$0`, with the other values that it refers to.
    Function(&'static Expression, Vec<Value>),
}

impl From<Focus> for Value {
    fn from(focus: Focus) -> Self {
        match &focus.0[..] {
            [[before, own, after]] if *before == anything() && *after == anything() => Self::Language(own.clone()),
            _ => Self::Focus(focus),
        }
    }
}

impl Value {
    /// How many nodes its languages have, as a measure of its memory.
    pub fn weight(&self) -> usize {
        match self {
            Self::Language(language) => language.weight(),
            Self::Focus(focus) => focus.weight(),
            Self::Place(place) => place.weight(),
            Self::List(values) | Self::Function(_, values) => values.iter().map(Self::weight).sum(),
            Self::Text(text) => text.len(),
            Self::Absent | Self::Amount(_) | Self::Set(_) => 1,
        }
    }

    pub fn amount(&self) -> Option<&Amount> {
        if let Self::Amount(amount) = self { Some(amount) } else { None }
    }

    pub fn size(&self) -> Option<usize> {
        self.amount()?.number()?.try_into().ok()
    }

    pub fn set(&self) -> Option<&Set> {
        if let Self::Set(set) | Self::Language(One(set)) = self { Some(set) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn place(&self) -> Option<&Place> {
        if let Self::Place(place) = self { Some(place) } else { None }
    }

    pub fn list(&self) -> Option<&[Self]> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    pub fn language(&self) -> Option<Language> {
        match self {
            Self::Set(set) => Some(One(set.clone())),
            Self::Text(text) => Some(literal(text)),
            Self::Language(language) => Some(language.clone()),
            _ => None,
        }
    }

    pub fn focus(&self) -> Option<Focus> {
        if let Self::Focus(focus) = self { Some(focus.clone()) } else { self.language().map(Focus::on) }
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Absent => Some(self),
            Self::Amount(amount) => amount.negated().map(Self::Amount),
            Self::Focus(focus) => focus.negated().map(Self::from),
            other => Some(Self::Language(other.language()?.negated())),
        }
    }

    pub fn and(self, other: Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Absent, own) | (own, Self::Absent) => own,
            (Self::Amount(a), Self::Amount(b)) => Self::Amount(a.and(&b)?),
            (Self::Place(a), Self::Place(b)) => Self::Place(Place::All(vec![a, b])),
            (Self::Set(mut a), Self::Set(b)) => {
                a.intersect(&b);
                Self::Set(a)
            }
            (Self::Language(a), Self::Language(b)) => Self::Language(both(a, b)),
            (a, b) => a.focus()?.and(&b.focus()?)?.into(),
        })
    }

    pub fn or(self, other: Self) -> Option<Self> {
        let ways = |own: Language| if let Any(ways) = own { ways } else { vec![own] };
        Some(match (self, other) {
            (Self::Absent, own) | (own, Self::Absent) => own,
            (Self::Amount(a), Self::Amount(b)) => Self::Amount(a.or(&b)?),
            (Self::Set(mut a), Self::Set(b)) => {
                a.union(&b);
                Self::Set(a)
            }
            (a @ Self::Focus(_), b) | (a, b @ Self::Focus(_)) => {
                Self::Focus(Focus([a.focus()?.0, b.focus()?.0].concat()))
            }
            (a, b) => Self::Language(Any([ways(a.language()?), ways(b.language()?)].concat())),
        })
    }

    pub fn then(self, next: Self) -> Option<Self> {
        Some(match (self, next) {
            (Self::Absent, own) | (own, Self::Absent) => own,
            (a, b) => a.focus()?.then(&b.focus()?)?.into(),
        })
    }
}
