//! The phrases of the vocabulary as a tree of their words, and the patterns from which it grows.

use rustc_hash::FxHashMap;

use crate::class::{Class, Classes};

/// The phrases that begin with the words on the way here.
#[derive(Debug, Default)]
pub(crate) struct Branch {
    /// The classes that have just these words as a phrase.
    whole: Classes,
    /// The classes that have a longer phrase which begins with them.
    longer: Classes,
    next: Option<Box<FxHashMap<&'static str, Branch>>>,
}

static BARE: Branch = Branch { whole: Classes::NONE, longer: Classes::NONE, next: None };

impl Default for &Branch {
    fn default() -> Self {
        &BARE
    }
}

impl Branch {
    /// Adds a phrase of at most 63 words.
    pub(crate) fn add(&mut self, class: Class, phrase: &[&'static str]) {
        let end = phrase.iter().fold(self, |branch, word| {
            branch.longer = branch.longer.with(class);
            branch.next.get_or_insert_default().entry(word).or_default()
        });
        end.whole = end.whole.with(class);
    }

    /// Where one more word leads.
    pub(crate) fn after(&self, word: &str) -> &Self {
        self.next.as_ref().and_then(|next| next.get(word)).unwrap_or_default()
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

/// Visits each phrase that a pattern stands for. `(a|b)` is a choice, and `[a]` is optional.
pub(crate) fn expand(pattern: &str, visit: &mut dyn FnMut(&str)) {
    expand_after(&mut String::new(), &mut vec![pattern], visit);
}

/// `rest` has the parts of the pattern that are left, the next one last.
fn expand_after(text: &mut String, rest: &mut Vec<&str>, visit: &mut dyn FnMut(&str)) {
    let Some(part) = rest.pop() else { return visit(text) };
    let (length, open) = (text.len(), part.find(['(', '[']).unwrap_or(part.len()));
    text.push_str(&part[..open]);
    let (choices, after) = choices(&part[open..]);
    if choices.is_empty() {
        expand_after(text, rest, visit);
    }
    for choice in choices {
        rest.extend([after, choice]);
        expand_after(text, rest, visit);
        rest.truncate(rest.len() - 2);
    }
    text.truncate(length);
    rest.push(part);
}

/// The choices in the bracket that a pattern begins with, and what follows that bracket.
fn choices(pattern: &str) -> (Vec<&str>, &str) {
    let (mut depth, mut start, mut choices) = (0, 1, Vec::new());
    for (at, byte) in pattern.bytes().enumerate() {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        if depth == 0 || (depth == 1 && byte == b'|') {
            choices.push(&pattern[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            choices.extend((byte == b']').then_some(""));
            return (choices, &pattern[start..]);
        }
    }
    (choices, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn choices_and_options_nest() {
        let mut phrases = Vec::new();
        expand("(a|b[s]) c[ d]", &mut |phrase| phrases.push(phrase.to_owned()));
        assert_eq!(phrases, ["a c d", "a c", "bs c d", "bs c", "b c d", "b c"]);
    }
}
