//! Sets of values as the comparisons of checks.

use rustc_hash::FxHashMap;
use shall_core::timeline::Written;
use shall_core::{Comparer, Num, ValueSet};

use crate::ir::Name;

/// An end of an interval, and whether it belongs to it.
type End = Option<(Num, bool)>;

fn numbers() -> ValueSet {
    ValueSet::compared(Comparer::AtMost, Num::ZERO).union(&ValueSet::compared(Comparer::Greater, Num::ZERO))
}

fn intervals(values: &ValueSet) -> Vec<(End, End)> {
    let (mut rest, mut found) = (values.intersection(&numbers()), Vec::new());
    while !rest.is_empty() {
        let low = rest.lowest().map(|low| (low, rest.contains(low)));
        let from = match low {
            Some((low, is_closed)) => {
                ValueSet::compared(if is_closed { Comparer::AtLeast } else { Comparer::Greater }, low)
            }
            None => numbers(),
        };
        let high = rest.complement().intersection(&from).lowest().map(|high| (high, rest.contains(high)));
        found.push((low, high));
        rest = high.map_or_else(ValueSet::default, |(high, _)| {
            rest.intersection(&ValueSet::compared(Comparer::Greater, high))
        });
    }
    found
}

fn compare(comparer: Comparer, number: Num) -> Written {
    Written::Compare(comparer, number.to_decimal())
}

fn bounds(low: End, high: End) -> Vec<Written> {
    match (low, high) {
        (Some((low, true)), Some((high, true))) if low == high => vec![compare(Comparer::Equal, low)],
        (Some((low, true)), Some((high, true))) => vec![Written::Range(low.to_decimal(), high.to_decimal())],
        _ => {
            let low =
                low.map(|(low, is_closed)| compare(if is_closed { Comparer::AtLeast } else { Comparer::Greater }, low));
            let high =
                high.map(|(high, is_closed)| compare(if is_closed { Comparer::AtMost } else { Comparer::Less }, high));
            low.into_iter().chain(high).collect()
        }
    }
}

/// A set without its gaps; everything, if it has labels that no database numbers.
pub(super) fn hull(values: &ValueSet) -> ValueSet {
    match (values.lowest(), values.highest()) {
        (Some(low), Some(high)) if !high.is_symbol() => ValueSet::between(low, high),
        _ => ValueSet::all(),
    }
}

/// Comparisons that every value of a set passes, and as few others as can be; and whether one of them is enough.
pub(super) fn written(values: &ValueSet, symbols: &FxHashMap<Num, Name>) -> (Vec<Written>, bool) {
    if let Some(only) = values.single().filter(|only| !only.is_symbol()) {
        return (vec![compare(Comparer::Equal, only)], false);
    }
    let has_other_labels = values.contains(Num::symbol("\0"));
    let mut labels: Vec<_> =
        symbols.iter().filter(|(symbol, _)| values.contains(**symbol) != has_other_labels).collect();
    labels.sort_by_key(|(_, name)| *name);
    let pieces = intervals(values);
    let comparer = if has_other_labels { Comparer::NotEqual } else { Comparer::Equal };
    let labels = labels.into_iter().map(|(_, name)| Written::Compare(comparer, name.to_string()));
    let holes =
        pieces.windows(2).map(|pair| Some(pair[0].1?.0).filter(|&end| Some(end) == pair[1].0.map(|(next, _)| next)));
    let holes = holes.collect::<Option<Vec<_>>>().filter(|_| has_other_labels || labels.len() == 0);
    if let (Some(holes), Some(first), Some(last)) = (holes, pieces.first(), pieces.last()) {
        let holes = holes.into_iter().map(|hole| compare(Comparer::NotEqual, hole));
        return (bounds(first.0, last.1).into_iter().chain(holes).chain(labels).collect(), false);
    }
    let single = |&(low, high): &(End, End)| match low.zip(high) {
        Some((low, high)) => bounds(Some((low.0, true)), Some((high.0, true))),
        None => bounds(low, high),
    };
    let any: Vec<_> = pieces.iter().flat_map(single).chain(labels.filter(|_| !has_other_labels)).collect();
    let is_any = any.len() > 1;
    (any, is_any)
}
