//! Stretches of a string, and what it means to say something of them.

use crate::language::Language::{self, All, Any, Not, Sequence};
use crate::language::{anything, literal};

/// The most alternatives that a focus may have.
const MAX_WAYS: usize = 48;

/// Stretches of a string: alternatives for what is before one, in it and after it.
///
/// A noun ("a digit"), a modifier ("after a hyphen") and a predicate ("is followed by a letter") are all of this type,
/// which is why they combine freely.
#[derive(Clone, Debug, PartialEq)]
pub struct Focus(pub Vec<[Language; 3]>);

pub fn both(a: Language, b: Language) -> Language {
    let parts = |own: Language| match own {
        All(parts) => parts,
        own => Vec::from_iter((own != anything()).then_some(own)),
    };
    let mut all = [parts(a), parts(b)].concat();
    if all.len() > 1 { All(all) } else { all.pop().unwrap_or_else(anything) }
}

fn is_ban(language: &Language) -> bool {
    match language {
        All(parts) => parts.iter().all(is_ban),
        other => matches!(other, Not(_)) || *other == anything(),
    }
}

impl Focus {
    pub fn weight(&self) -> usize {
        self.0.iter().flatten().map(Language::weight).sum()
    }

    pub fn on(own: Language) -> Self {
        Self(vec![[anything(), own, anything()]])
    }

    /// One language of what `of` makes of each alternative.
    pub fn joined(&self, of: impl Fn([Language; 3]) -> Language) -> Language {
        let mut ways: Vec<_> = self.0.iter().cloned().map(of).collect();
        if ways.len() == 1 { ways.remove(0) } else { Any(ways) }
    }

    /// The strings that have such a stretch.
    pub fn exists(&self) -> Language {
        self.joined(|way| Sequence(way.into()))
    }

    pub fn mapped(&self, change: impl Fn([Language; 3]) -> [Language; 3]) -> Self {
        Self(self.0.iter().cloned().map(change).collect())
    }

    fn paired(&self, other: &Self, join: impl Fn([Language; 3], [Language; 3]) -> [Language; 3]) -> Option<Self> {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        (self.0.len() * other.0.len() <= MAX_WAYS)
            .then(|| Self(pairs.map(|(a, b)| join(a.clone(), b.clone())).collect()))
    }

    pub fn and(&self, other: &Self) -> Option<Self> {
        self.paired(other, |[a, b, c], [x, y, z]| [both(a, x), both(b, y), both(c, z)])
    }

    /// One stretch and then another. Only what is demanded beyond the two is kept.
    pub fn then(&self, next: &Self) -> Option<Self> {
        self.paired(next, |[before, first, _], [_, second, after]| [before, first.then(second), after])
    }

    pub fn negated(&self) -> Option<Self> {
        self.0.iter().try_fold(Self::on(anything()), |all, way| {
            let missed = (0..3).filter(|&side| way[side] != anything());
            let only = |side| [0, 1, 2].map(|own| if own == side { way[own].clone().negated() } else { anything() });
            all.and(&Self(missed.map(only).collect()))
        })
    }

    fn always(&self, such: &Self) -> Option<Language> {
        Some(self.and(&such.negated()?)?.exists().negated())
    }

    /// Everything before the stretch.
    pub fn before(&self) -> Self {
        self.mapped(|[before, own, after]| [literal(""), before, own.then(after)])
    }

    /// Everything after it.
    pub fn after(&self) -> Self {
        self.mapped(|[before, own, after]| [before.then(own), after, literal("")])
    }
}

/// The subject of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// A stretch that a demand needs to be there, and the stretches that a ban is about.
    The(Focus, Focus),
    /// However many such stretches there are.
    Each(Focus),
    All(Vec<Place>),
    Within(Box<Place>, Box<Place>),
}

impl Place {
    pub fn weight(&self) -> usize {
        match self {
            Self::The(a, b) => a.weight() + b.weight(),
            Self::Each(focus) => focus.weight(),
            Self::All(places) => places.iter().map(Self::weight).sum(),
            Self::Within(a, b) => a.weight() + b.weight(),
        }
    }

    pub fn the(focus: Focus) -> Self {
        Self::The(focus.clone(), focus)
    }

    /// What is between two marks. Marks of one kind are both counted from the ends of the whole string.
    pub fn between(from: &Focus, to: &Focus) -> Option<Self> {
        let ([[_, opening, rest]], [[_, closing, beyond]]) = (&from.0[..], &to.0[..]) else { return None };
        let (after, before) = (Box::new(Self::the(from.after())), Box::new(Self::the(to.before())));
        if opening != closing && *beyond == anything() {
            return Some(Self::Within(before, after));
        }
        (*rest == anything() && from != to).then_some(Self::Within(after, before))
    }

    /// The strings in which this place is as `such` says.
    pub fn is(&self, such: &Focus) -> Option<Language> {
        match self {
            Self::The(_, loosely) if such.0.iter().flatten().all(is_ban) => loosely.always(such),
            Self::The(focus, _) => Some(focus.and(such)?.exists()),
            Self::Each(focus) => focus.always(such),
            Self::All(places) => places.iter().map(|place| place.is(such)).collect::<Option<_>>().map(All),
            Self::Within(inner, outer) => outer.is(&Focus::on(inner.is(such)?)),
        }
    }

    /// The strings that have a thing nowhere else.
    pub fn confines(&self, thing: &Focus) -> Option<Language> {
        let Self::The(_, focus) = self else { return None };
        let absent = thing.exists().negated();
        let outside = Focus(vec![[absent.clone(), anything(), absent.clone()]]);
        Some(focus.and(&outside)?.exists().or(absent))
    }
}
