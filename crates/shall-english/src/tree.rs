//! The phrases of the vocabulary as a tree of their words.
//!
//! The patterns stand for some 40,000 phrases, so a branch grows only when a text first leads there.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::class::{Class, Classes};
use crate::pattern;

/// The phrases that begin with the words on the way here.
#[derive(Debug, Default)]
pub(crate) struct Branch {
    /// The classes that have just these words as a phrase.
    whole: Classes,
    /// The classes that have a longer phrase which begins with them.
    longer: Classes,
    /// The patterns of the words that can follow.
    rests: Vec<(Class, String)>,
    next: OnceLock<FxHashMap<String, Branch>>,
}

static BARE: Branch = Branch { whole: Classes::NONE, longer: Classes::NONE, rests: Vec::new(), next: OnceLock::new() };

impl Default for &Branch {
    fn default() -> Self {
        &BARE
    }
}

impl Branch {
    /// Adds the phrases of a pattern, each of at most 63 words.
    pub(crate) fn add(&mut self, class: Class, pattern: &str) {
        if pattern::may_be_blank(pattern) {
            self.whole = self.whole.with(class);
        }
        if !pattern.is_empty() {
            self.longer = self.longer.with(class);
            self.rests.push((class, pattern.to_owned()));
        }
    }

    fn grow(&self) -> FxHashMap<String, Self> {
        let mut next: FxHashMap<String, Self> = FxHashMap::default();
        for (class, rest) in &self.rests {
            pattern::first_words(rest, &mut |word, rest| next.entry(word.to_owned()).or_default().add(*class, rest));
        }
        next
    }

    /// Where one more word leads.
    pub(crate) fn after(&self, word: &str) -> &Self {
        self.next.get_or_init(|| self.grow()).get(word).unwrap_or_default()
    }

    /// Whether the words so far are a phrase of a class.
    #[inline]
    pub(crate) fn is(&self, class: Class) -> bool {
        self.whole.has(class)
    }

    #[inline]
    pub(crate) fn is_any(&self, classes: &Classes) -> bool {
        self.whole.meets(classes)
    }

    /// Whether more words can make a phrase of a class.
    #[inline]
    pub(crate) fn leads_to(&self, class: Class) -> bool {
        self.longer.has(class)
    }

    #[inline]
    pub(crate) fn leads_to_any(&self, classes: &Classes) -> bool {
        self.longer.meets(classes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_gives_just_its_phrases() {
        let mut tree = Branch::default();
        tree.add(Class::And, "[the] (a|b[s] x) c [d]");
        tree.add(Class::And, "||");
        let has = |phrase: &str| phrase.split(' ').fold(&tree, Branch::after).is(Class::And);
        assert!(["a c", "the a c d", "b x c", "the bs x c d", "||"].into_iter().all(has));
        assert!(!["the", "a", "a d", "b c", "as c", "a c d d"].into_iter().any(has));
    }
}
