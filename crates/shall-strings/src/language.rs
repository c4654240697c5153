//! What a rule says: a set of strings, as a regular expression with intersection and complement.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::property::Property;

pub type Set = ClassUnicode;

/// The characters of the ranges in `ends`, which holds the first and the last of each: `"azAZ"`.
pub fn ranges(ends: &str) -> Set {
    let ends: Vec<_> = ends.chars().collect();
    Set::new(ends.chunks_exact(2).map(|pair| ClassUnicodeRange::new(pair[0], pair[1])))
}

pub fn characters(text: &str) -> Set {
    Set::new(text.chars().map(|c| ClassUnicodeRange::new(c, c)))
}

pub fn every_character() -> Set {
    except(&Set::empty())
}

pub fn except(set: &Set) -> Set {
    let mut rest = set.clone();
    rest.negate();
    rest
}

pub fn has(set: &Set, c: char) -> bool {
    let at = set.ranges().partition_point(|range| range.end() < c);
    set.ranges().get(at).is_some_and(|range| range.start() <= c)
}

/// The members of a set that are printable ASCII.
pub fn members(set: &Set) -> impl Iterator<Item = char> + Clone + use<> {
    (' '..='~').filter(|&c| has(set, c)).collect::<Vec<_>>().into_iter()
}

pub fn size(set: &Set) -> usize {
    set.iter().map(|range| range.len()).sum()
}

/// How many, from `min` to `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub min: usize,
    pub max: Option<usize>,
}

impl Count {
    pub fn exactly(count: usize) -> Self {
        Self { min: count, max: Some(count) }
    }

    pub fn at_least(min: usize) -> Self {
        Self { min, max: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Language {
    One(Set),
    Sequence(Vec<Language>),
    Any(Vec<Language>),
    All(Vec<Language>),
    Not(Box<Language>),
    Repeat(Box<Language>, Count),
    /// Any characters. Its bounds get boundary values.
    Length(Count),
    /// A whole number in decimal digits, with any leading zeros. Its bounds get boundary values.
    Number(Option<i64>, Option<i64>),
    Property(Property),
}

use Language::{All, Any, Length, Not, Number, One, Repeat, Sequence};

pub fn anything() -> Language {
    Length(Count::at_least(0))
}

pub fn nothing() -> Language {
    Any(Vec::new())
}

pub fn literal(text: &str) -> Language {
    Sequence(text.chars().map(|c| One(characters(c.encode_utf8(&mut [0; 4])))).collect())
}

pub fn run(set: &Set, count: Count) -> Language {
    One(set.clone()).times(count)
}

pub fn only(set: &Set) -> Language {
    run(set, Count::at_least(0))
}

/// The strings with so many characters of a set, anywhere in them.
pub fn counted(set: &Set, count: Count) -> Language {
    let others = only(&except(set));
    match *set == every_character() {
        true => Length(count),
        false => Sequence(vec![others.clone(), One(set.clone()).then(others).times(count)]),
    }
}

impl Language {
    /// How many nodes it has.
    pub fn weight(&self) -> usize {
        1 + match self {
            Sequence(parts) | Any(parts) | All(parts) => parts.iter().map(Self::weight).sum(),
            Not(inner) | Repeat(inner, _) => inner.weight(),
            _ => 0,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Not(inner) => *inner,
            other => Not(Box::new(other)),
        }
    }

    pub fn then(self, next: Self) -> Self {
        Sequence(vec![self, next])
    }

    pub fn and(self, other: Self) -> Self {
        All(vec![self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Any(vec![self, other])
    }

    pub fn implies(self, other: Self) -> Self {
        self.negated().or(other)
    }

    pub fn times(self, count: Count) -> Self {
        Repeat(Box::new(self), count)
    }

    pub fn optional(self) -> Self {
        self.times(Count { min: 0, max: Some(1) })
    }

    pub fn at_start(self) -> Self {
        self.then(anything())
    }

    pub fn at_end(self) -> Self {
        anything().then(self)
    }

    pub fn anywhere(self) -> Self {
        Sequence(vec![anything(), self, anything()])
    }

    /// A copy in which `change` may replace each leaf. It is told whether the leaf is under an even number of negations.
    pub fn rewritten(&self, is_positive: bool, change: &mut dyn FnMut(&Self, bool) -> Option<Self>) -> Self {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.rewritten(is_positive, change)).collect();
        match self {
            Sequence(parts) => Sequence(each(parts)),
            Any(parts) => Any(each(parts)),
            All(parts) => All(each(parts)),
            Not(inner) => Not(Box::new(inner.rewritten(!is_positive, change))),
            Repeat(inner, count) => inner.rewritten(is_positive, change).times(*count),
            leaf => change(leaf, is_positive).unwrap_or_else(|| leaf.clone()),
        }
    }

    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Sequence(parts) | Any(parts) | All(parts) => parts.iter().flat_map(Self::leaves).collect(),
            Not(inner) | Repeat(inner, _) => inner.leaves(),
            leaf => vec![leaf],
        }
    }

    pub fn is_regular(&self) -> bool {
        !self.leaves().iter().any(|leaf| matches!(leaf, Self::Property(_)))
    }

    /// A regular language with every string for which the rule `holds`, or fails. It is exact if the rule is regular.
    pub fn envelope(&self, holds: bool) -> Self {
        self.envelope_with(holds, &|_| false)
    }

    /// The same, but with the properties that have a machine still in it.
    pub fn fine_envelope(&self, holds: bool) -> Self {
        self.envelope_with(holds, &|property| property.distinctions().is_some())
    }

    fn envelope_with(&self, holds: bool, kept: &dyn Fn(&Property) -> bool) -> Self {
        let wanted = if holds { self.clone() } else { self.clone().negated() };
        wanted.rewritten(true, &mut |leaf, is_positive| match leaf {
            Self::Property(property) if !kept(property) => {
                Some(if is_positive { property.possible() } else { property.certain() })
            }
            _ => None,
        })
    }

    /// The same rule where upper and lower case count as one.
    pub fn in_any_case(&self) -> Option<Self> {
        let mut is_clear = true;
        let folded = self.rewritten(true, &mut |leaf, _| match leaf {
            One(set) => {
                // A set such as "all but x" loses what its complement gains.
                let is_wide = has(set, char::MAX);
                let mut folded = if is_wide { except(set) } else { set.clone() };
                let letters = members(&folded).filter(char::is_ascii_alphabetic);
                folded.union(&characters(&letters.map(|c| char::from(c as u8 ^ 0x20)).collect::<String>()));
                Some(One(if is_wide { except(&folded) } else { folded }))
            }
            Self::Property(Property::Palindrome) => Some(Self::Property(Property::PalindromeInAnyCase)),
            Self::Property(_) => {
                is_clear = false;
                None
            }
            _ => None,
        });
        is_clear.then_some(folded)
    }

    /// The strings that keep the rule once the characters of a set are taken out.
    pub fn ignoring(&self, set: &Set) -> Self {
        let each = |parts: &[Self]| parts.iter().map(|part| part.ignoring(set)).collect::<Vec<_>>();
        match self {
            One(own) => {
                let mut rest = own.clone();
                rest.difference(set);
                Sequence(vec![only(set), One(rest), only(set)])
            }
            Sequence(parts) => Sequence([vec![only(set)], each(parts)].concat()),
            Any(parts) => Any(each(parts)),
            All(parts) => All(each(parts)),
            Not(inner) => inner.ignoring(set).negated(),
            Repeat(inner, count) => only(set).then(inner.ignoring(set).times(*count)),
            Length(count) => counted(&except(set), *count),
            Number(low, high) => numerals(*low, *high).ignoring(set),
            Self::Property(property) => Self::Property(Property::Without(set.clone(), Box::new(property.clone()))),
        }
    }

    /// The fixed texts of three characters or more in it.
    pub fn words(&self) -> Vec<String> {
        let fixed = |part: &Self| match part {
            // A letter in either case counts as the small one.
            One(set) if size(set) <= 2 => {
                members(set).last().filter(|c| members(set).all(|own| own.eq_ignore_ascii_case(c))).map(String::from)
            }
            _ => None,
        };
        match self {
            Sequence(parts) | Any(parts) | All(parts) => match parts.iter().map(fixed).collect::<Option<String>>() {
                Some(word) if parts.len() >= 3 && matches!(self, Sequence(_)) => vec![word],
                _ => parts.iter().flat_map(Self::words).collect(),
            },
            Not(inner) | Repeat(inner, _) => inner.words(),
            _ => Vec::new(),
        }
    }
}

/// A [`Number`] spelt out in digits.
pub fn numerals(low: Option<i64>, high: Option<i64>) -> Language {
    let mut ways = Vec::new();
    if high.is_none_or(|high| high >= 0) {
        ways.push(naturals(low.unwrap_or(0).max(0).unsigned_abs(), high.map(i64::unsigned_abs)));
    }
    if low.is_none_or(|low| low < 0) {
        let least = high.unwrap_or(-1).min(-1).unsigned_abs();
        ways.push(literal("-").then(naturals(least, low.map(i64::unsigned_abs))));
    }
    Any(ways)
}

fn naturals(low: u64, high: Option<u64>) -> Language {
    if high.is_some_and(|high| high < low) {
        return nothing();
    }
    let (low, high) = (low.to_string(), high.map(|high| high.to_string()));
    let longest = high.as_ref().unwrap_or(&low).len();
    let of_length = |length: usize| {
        let from = if length == low.len() { low.clone() } else { format!("1{}", "0".repeat(length - 1)) };
        let to = high.clone().filter(|_| length == longest).unwrap_or_else(|| "9".repeat(length));
        digits_between(from.as_bytes(), to.as_bytes())
    };
    let mut ways: Vec<_> = (low.len()..=longest).map(of_length).collect();
    if high.is_none() {
        ways.push(One(ranges("19")).then(run(&ranges("09"), Count::at_least(longest))));
    }
    only(&characters("0")).then(Any(ways))
}

/// The numerals from `low` to `high`, which are equally long.
fn digits_between(low: &[u8], high: &[u8]) -> Language {
    let digit = |from: u8, to: u8| One(Set::new([ClassUnicodeRange::new(from.into(), to.into())]));
    let ([from, low @ ..], [to, high @ ..]) = (low, high) else { return literal("") };
    let (zeros, nines) = (vec![b'0'; low.len()], vec![b'9'; low.len()]);
    let free = run(&ranges("09"), Count::exactly(low.len()));
    if low == zeros && high == nines {
        return digit(*from, *to).then(free);
    }
    if from == to {
        return digit(*from, *to).then(digits_between(low, high));
    }
    let mut ways =
        vec![digit(*from, *from).then(digits_between(low, &nines)), digit(*to, *to).then(digits_between(&zeros, high))];
    ways.extend((to - from > 1).then(|| digit(from + 1, to - 1).then(free)));
    Any(ways)
}

/// A whole number without a sign.
pub fn natural(low: i64, high: i64) -> Language {
    Number(Some(low), Some(high))
}
