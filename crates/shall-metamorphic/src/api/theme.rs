//! The words by which a sentence can speak of an operation's things.

use super::Operation;
use crate::words::{Word, fold, is_named, words};

const VERBS: [&str; 7] = ["create", "read", "update", "delete", "filter", "sort", "pages"];
/// How many words of a summary count.
const MAX_SUMMARY: usize = 12;

#[derive(Debug)]
pub(crate) struct Theme {
    pub noun: Vec<Word>,
    /// What a list with a vague noun stands below: `/stations/items` lists stations.
    pub outer: Vec<Word>,
    /// The other words of its path and its name, without those for what it does.
    pub around: Vec<Word>,
    /// The same of its summary.
    pub summary: Vec<Word>,
}

impl Theme {
    pub(super) fn of(operation: &Operation) -> Self {
        let noun = operation.noun();
        let is_other =
            |own: &Word| own.is_telling() && own.text.len() > 2 && !noun.iter().any(|known| known.stem == own.stem);
        let is_verb = |own: &Word| VERBS.iter().any(|concept| own.is(concept));
        let around = operation.segments().flat_map(words).chain(words(&operation.name));
        let mut around: Vec<_> = around.filter(is_other).filter(|own| !is_named("searching", &own.text)).collect();
        around.sort_by_key(|own| fold(&own.stem));
        around.dedup_by_key(|own| own.stem.clone());
        around.retain(|own| !is_verb(own));
        let summary = words(operation.summary.split('.').next().unwrap_or_default()).into_iter().take(MAX_SUMMARY);
        let summary = summary.filter(|own| is_other(own) && !is_verb(own)).collect();
        let is_vague = !noun.iter().any(|own| own.is_telling() && !is_named("envelope", &own.text));
        let outer = operation.segments().nth(1).filter(|_| is_vague && operation.listing.is_some());
        Self { noun, outer: outer.map(words).unwrap_or_default(), around, summary }
    }
}
