//! The patterns of the vocabulary: words, in which `(a|b)` is a choice and `[a]` is optional.

use smallvec::SmallVec;

/// Visits each word that a pattern can begin with, and the pattern of what follows that word.
pub(crate) fn first_words(pattern: &str, visit: &mut dyn FnMut(&str, &str)) {
    let pattern = pattern.trim_ascii_start();
    let (word, rest) = pattern.split_at(pattern.find([' ', '(', '[']).unwrap_or(pattern.len()));
    if let Some((choices, after)) = choices(rest) {
        choices.into_iter().for_each(|choice| first_words(&[word, choice, after].concat(), visit));
    } else if !word.is_empty() {
        visit(word, rest.trim_ascii_start());
    }
}

/// Whether a pattern can stand for no words at all.
pub(crate) fn may_be_blank(pattern: &str) -> bool {
    let pattern = pattern.trim_ascii_start();
    choices(pattern)
        .map_or(pattern.is_empty(), |(choices, after)| choices.into_iter().any(may_be_blank) && may_be_blank(after))
}

/// The choices in the bracket that a pattern begins with, and what follows that bracket.
fn choices(pattern: &str) -> Option<(SmallVec<[&str; 16]>, &str)> {
    let (mut depth, mut start, mut choices) = (0, 1, pattern.starts_with(['(', '[']).then(SmallVec::new)?);
    for (at, byte) in pattern.bytes().enumerate() {
        depth += i32::from(matches!(byte, b'(' | b'[')) - i32::from(matches!(byte, b')' | b']'));
        if depth == 0 || (depth == 1 && byte == b'|') {
            choices.push(&pattern[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            choices.extend((byte == b']').then_some(""));
            return Some((choices, &pattern[start..]));
        }
    }
    None
}

/// Whether a pattern stands for these words.
pub(crate) fn matches(pattern: &str, words: &[&str]) -> bool {
    let [first, others @ ..] = words else { return may_be_blank(pattern) };
    let mut is_found = false;
    first_words(pattern, &mut |word, rest| is_found = is_found || (word == *first && matches(rest, others)));
    is_found
}
