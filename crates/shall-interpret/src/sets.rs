//! Sets of values by number. A test has few different ones, and combines them very often.

use rustc_hash::FxHashMap;
use shall_core::ValueSet;

/// A set in a [`Sets`]. Equal sets have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Set(usize);

impl Set {
    pub(crate) const EMPTY: Self = Self(0);
    pub(crate) const ALL: Self = Self(1);

    /// A set and its complement are numbered in a pair.
    pub(crate) fn complement(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub(crate) struct Sets {
    values: Vec<ValueSet>,
    numbers: FxHashMap<ValueSet, Set>,
    intersections: FxHashMap<(Set, Set), Set>,
}

impl Default for Sets {
    fn default() -> Self {
        let mut sets = Self { values: Vec::new(), numbers: FxHashMap::default(), intersections: FxHashMap::default() };
        sets.number(ValueSet::default());
        sets
    }
}

impl Sets {
    pub(crate) fn number(&mut self, values: ValueSet) -> Set {
        if values.is_all() {
            return Set::ALL;
        }
        if let Some(&known) = self.numbers.get(&values) {
            return known;
        }
        let (set, complement) = (Set(self.values.len()), values.complement());
        self.numbers.extend([(values.clone(), set), (complement.clone(), set.complement())]);
        self.values.extend([values, complement]);
        set
    }

    pub(crate) fn values(&self, set: Set) -> &ValueSet {
        &self.values[set.0]
    }

    pub(crate) fn intersection(&mut self, a: Set, b: Set) -> Set {
        match (a, b) {
            (Set::ALL, other) | (other, Set::ALL) => other,
            _ if a == b => a,
            _ if a == b.complement() || a == Set::EMPTY || b == Set::EMPTY => Set::EMPTY,
            _ if let Some(&known) = self.intersections.get(&(a, b)) => known,
            _ => {
                let both = self.number(self.values(a).intersection(self.values(b)));
                self.intersections.insert((a, b), both);
                both
            }
        }
    }

    pub(crate) fn union(&mut self, a: Set, b: Set) -> Set {
        self.intersection(a.complement(), b.complement()).complement()
    }
}
