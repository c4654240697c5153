//! Sets of values, such as the values that pass a check or satisfy a response.

use smallvec::SmallVec;

use crate::Num;

/// How one value relates to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Comparer {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparer {
    /// Reads `=`, `==`, `!=`, `<>`, `<`, `<=`, `>`, `>=` and their mathematical signs.
    pub fn parse(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "=" | "==" => Self::Equal,
            "!=" | "<>" | "≠" => Self::NotEqual,
            "<" => Self::Less,
            "<=" | "≤" => Self::AtMost,
            ">" => Self::Greater,
            ">=" | "≥" => Self::AtLeast,
            _ => return None,
        })
    }

    /// The sign in the rule language.
    pub fn symbol(self) -> &'static str {
        ["=", "!=", "<", "<=", ">", ">="][self as usize]
    }

    /// Whether `value` is in [`ValueSet::compared`] of this and `bound`.
    #[inline]
    pub fn holds(self, value: Num, bound: Num) -> bool {
        match self {
            Self::Equal => value == bound,
            Self::NotEqual => value != bound,
            _ if bound.is_symbol() => false,
            Self::Less => value < bound,
            Self::AtMost => value <= bound,
            Self::Greater => value > bound && value < Num::SYMBOLS,
            Self::AtLeast => value >= bound && value < Num::SYMBOLS,
        }
    }

    /// The comparer that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        [Self::NotEqual, Self::Equal, Self::AtLeast, Self::Greater, Self::AtMost, Self::Less][self as usize]
    }

    /// The comparer that says the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        [Self::Equal, Self::NotEqual, Self::Greater, Self::AtLeast, Self::Less, Self::AtMost][self as usize]
    }
}

/// A place between numbers. A set is a sorted list of such cuts, so open and closed bounds need no special cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Cut {
    Bottom,
    /// Just below the number (`false`) or just above it (`true`).
    At(Num, bool),
    Top,
}

impl Cut {
    fn number(self) -> Option<Num> {
        match self {
            Self::At(number, _) if number != Num::SYMBOLS => Some(number),
            _ => None,
        }
    }
}

/// A union of intervals.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueSet(Intervals);

/// Nearly every set is one interval.
type Intervals = SmallVec<[(Cut, Cut); 1]>;

impl Clone for ValueSet {
    fn clone(&self) -> Self {
        Self(Intervals::from_slice(&self.0))
    }
}

impl ValueSet {
    fn interval(low: Cut, high: Cut) -> Self {
        if low < high { Self(Intervals::from_buf([(low, high)])) } else { Self::default() }
    }

    /// Every value.
    pub fn all() -> Self {
        Self::interval(Cut::Bottom, Cut::Top)
    }

    /// One value.
    pub fn point(value: Num) -> Self {
        Self(Intervals::from_buf([(Cut::At(value, false), Cut::At(value, true))]))
    }

    /// Several values.
    pub fn points(values: impl IntoIterator<Item = Num>) -> Self {
        Self::merged(values.into_iter().map(|value| (Cut::At(value, false), Cut::At(value, true))).collect())
    }

    /// The values from `low` to `high`, both included.
    pub fn between(low: Num, high: Num) -> Self {
        Self::interval(Cut::At(low, false), Cut::At(high, true))
    }

    /// The values `x` for which `x comparer value` holds. Symbols are neither above nor below anything.
    pub fn compared(comparer: Comparer, value: Num) -> Self {
        let top = Cut::At(Num::SYMBOLS, false);
        match comparer {
            Comparer::Equal => Self::point(value),
            Comparer::NotEqual => Self::point(value).complement(),
            _ if value.is_symbol() => Self::default(),
            Comparer::Less => Self::interval(Cut::Bottom, Cut::At(value, false)),
            Comparer::AtMost => Self::interval(Cut::Bottom, Cut::At(value, true)),
            Comparer::Greater => Self::interval(Cut::At(value, true), top),
            Comparer::AtLeast => Self::interval(Cut::At(value, false), top),
        }
    }

    /// The union of intervals, of which none is empty.
    fn merged(mut intervals: Intervals) -> Self {
        if intervals.len() < 2 {
            return Self(intervals);
        }
        intervals.sort_unstable();
        intervals.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(intervals)
    }

    /// Whether no value is in the set.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every value is in the set.
    pub fn is_all(&self) -> bool {
        matches!(self.0[..], [(Cut::Bottom, Cut::Top)])
    }

    /// The only value, if there is exactly one.
    #[inline]
    pub fn single(&self) -> Option<Num> {
        match self.0[..] {
            [(Cut::At(low, false), Cut::At(high, true))] if low == high => Some(low),
            _ => None,
        }
    }

    /// The greatest lower bound, if there is one.
    pub fn lowest(&self) -> Option<Num> {
        self.0.first()?.0.number()
    }

    /// The least upper bound, if there is one.
    pub fn highest(&self) -> Option<Num> {
        self.0.last()?.1.number()
    }

    /// The values outside the set.
    pub fn complement(&self) -> Self {
        let starts = [Cut::Bottom].into_iter().chain(self.0.iter().map(|interval| interval.1));
        let ends = self.0.iter().map(|interval| interval.0).chain([Cut::Top]);
        Self(starts.zip(ends).filter(|(low, high)| low < high).collect())
    }

    /// The values in either set.
    pub fn union(&self, other: &Self) -> Self {
        match () {
            () if other.is_empty() => self.clone(),
            () if self.is_empty() => other.clone(),
            () => Self::merged([&self.0[..], &other.0[..]].concat().into()),
        }
    }

    fn overlaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (Cut, Cut)> + 'a {
        let pairs = self.0.iter().flat_map(|a| other.0.iter().map(|b| (a.0.max(b.0), a.1.min(b.1))));
        pairs.filter(|(low, high)| low < high)
    }

    /// The values in both sets.
    pub fn intersection(&self, other: &Self) -> Self {
        match (&self.0[..], &other.0[..]) {
            ([a], [b]) => Self::interval(a.0.max(b.0), a.1.min(b.1)),
            _ => Self(self.overlaps(other).collect()),
        }
    }

    /// Whether no value is in both sets.
    #[inline]
    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.0.iter().all(|a| other.0.iter().all(|b| a.1 <= b.0 || b.1 <= a.0))
    }

    /// Whether every value of this set is in the other.
    #[inline]
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().all(|a| other.0.iter().any(|b| b.0 <= a.0 && a.1 <= b.1))
    }

    /// Whether the value is in the set.
    pub fn contains(&self, value: Num) -> bool {
        self.0.iter().any(|(low, high)| *low <= Cut::At(value, false) && Cut::At(value, true) <= *high)
    }

    /// Shrinks each interval to the grid `origin + n × step`, and joins intervals with no grid point between them.
    /// Two sets with the same grid points then compare as equal.
    pub fn on_grid(&self, origin: Num, step: Num) -> Self {
        let snap = |cut: Cut, upward: bool| {
            let Cut::At(value, above) = cut else { return cut };
            let Some(steps) = (value - origin).over(step).filter(|_| value < Num::SYMBOLS) else { return cut };
            let index = match (upward, above) {
                (true, false) => steps.ceil(),
                (true, true) => steps.floor() + Num::ONE,
                (false, true) => steps.floor(),
                (false, false) => steps.ceil() - Num::ONE,
            };
            Cut::At(origin + index * step, !upward)
        };
        let snapped = self.0.iter().map(|(low, high)| (snap(*low, true), snap(*high, false)));
        let mut intervals: Intervals = snapped.filter(|(low, high)| low < high).collect();
        intervals.dedup_by(|next, kept| {
            let adjacent = kept.1.number().zip(next.0.number()).is_some_and(|(end, start)| start - end <= step);
            if adjacent {
                kept.1 = next.1;
            }
            adjacent
        });
        Self(intervals)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(comparer: &str, value: i128) -> ValueSet {
        ValueSet::compared(Comparer::parse(comparer).unwrap(), Num::int(value))
    }

    #[test]
    fn open_and_closed_bounds_differ() {
        assert!(set("=", 7).is_subset(&set(">", 5)));
        assert!(!set(">=", 5).is_subset(&set(">", 5)));
        assert!(set("<", 5).is_disjoint(&set(">=", 5)));
        assert_eq!(set("<=", 5).intersection(&set(">=", 5)).single(), Some(Num::int(5)));
        assert_eq!(set("!=", 5).union(&set("=", 5)), ValueSet::all());
    }

    #[test]
    fn a_grid_makes_neighbouring_bounds_equal() {
        let whole = |set: ValueSet| set.on_grid(Num::ZERO, Num::ONE);
        assert_eq!(whole(set("<", 5)), whole(set("<=", 4)));
        assert_eq!(whole(ValueSet::points([1, 2, 3].map(Num::int))), ValueSet::between(Num::int(1), Num::int(3)));
        assert!(whole(set(">", 1).intersection(&set("<", 2))).is_empty());
    }

    #[test]
    fn a_comparison_agrees_with_its_set() {
        let values = [Num::ZERO, Num::ratio(1, 2), Num::ONE, Num::symbol("On"), Num::symbol("Off")];
        for comparer in ["=", "!=", "<", "<=", ">", ">="].map(|sign| Comparer::parse(sign).unwrap()) {
            for (value, bound) in values.into_iter().flat_map(|value| values.map(|bound| (value, bound))) {
                assert_eq!(comparer.holds(value, bound), ValueSet::compared(comparer, bound).contains(value));
            }
        }
    }

    #[test]
    fn a_symbol_has_no_order() {
        let active = Num::symbol("Active");
        assert!(!set(">", 0).contains(active) && !set("<", 0).contains(active) && set("!=", 0).contains(active));
    }
}
