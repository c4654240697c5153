//! Pronouns that may stand for several things, or for none.

use std::cell::LazyCell;
use std::ops::Range;

use shall_core::Diagnostic;
use shall_english::{Phrase, PhraseKind};

use crate::subject::{Subject, Text};
use crate::words::{self, quoted};
use crate::{Example, Lint};

pub(super) static LINT: Lint = Lint {
    code: "unclear-pronoun",
    summary: "An \"it\", \"they\" or \"this\" that may stand for several things, or for nothing in the requirement.",
    explanation: "
The candidates are the signals and nouns earlier in the requirement that agree with the pronoun in number, except those
after a preposition and whoever acts. Those of its own sentence go first, and for \"its\" and \"their\" those of its own
clause. \"Otherwise it\" and \"it shall be possible\" are clear. Repeat the name.",
    example: Example::of_requirements(
        &["If the lamp is on and the chime is on, it shall be switched off."],
        "in R1, \"it\" may mean \"the lamp\" or \"the chime\"",
    ),
    check: Some(check),
};

/// The signal's phrase, the name or the noun with its article that begins at a position.
fn noun_at(text: Text, at: usize) -> Option<Range<usize>> {
    let phrases = text.phrases;
    let is_name = |at: usize| {
        phrases.get(at).is_some_and(|phrase| matches!(phrase.kind, PhraseKind::Signals(_) | PhraseKind::Identifier))
    };
    let is_noun_part = |&at: &usize| {
        let ends = ["verb", "preposition", "determiner", "ends a noun"].iter().any(|list| words::is(list, phrases, at));
        phrases[at].kind == PhraseKind::Word && !ends && !phrases[at].lower.ends_with("ed")
    };
    let start = words::entry_at("determiner", phrases, at);
    let end = if is_name(start.unwrap_or(at)) {
        start.unwrap_or(at)
    } else {
        (start?..phrases.len()).take_while(is_noun_part).last()?
    };
    Some(at..end + 1)
}

/// Something that a pronoun may stand for.
struct Noun<'a> {
    written: &'a str,
    /// The position of its last phrase.
    last: usize,
    is_plural: bool,
}

/// Adds the noun in these phrases to the candidates, in place of an earlier mention of it.
fn mention<'a>(text: Text<'a>, noun: Range<usize>, candidates: &mut Vec<Noun<'a>>) {
    let (phrases, last) = (text.phrases, noun.end - 1);
    if words::follows("preposition", phrases, noun.start) || words::is("agent", phrases, last) {
        return;
    }
    candidates.retain(|other| match &phrases[last].kind {
        kind @ PhraseKind::Signals(_) => *kind != phrases[other.last].kind,
        _ => phrases[other.last].lower != phrases[last].lower,
    });
    let head = phrases[last].lower.rsplit(' ').next().unwrap_or_default();
    let is_plural = head.ends_with('s') && !head.ends_with("ss") && !head.ends_with("us");
    candidates.push(Noun { written: text.quote(noun), last, is_plural });
}

/// For each phrase, the positions of the last end of a sentence and of a clause before it, or else 0.
fn beginnings(phrases: &[Phrase]) -> Vec<(usize, usize)> {
    let (mut sentence, mut clause, mut found) = (0, 0, Vec::new());
    for (at, phrase) in phrases.iter().enumerate() {
        found.push((sentence, clause));
        if words::is("ends a sentence", phrases, at) {
            sentence = at;
        }
        if phrase.lower == "," || words::is("ends a clause", phrases, at) {
            clause = at;
        }
    }
    found
}

/// The unclear pronouns of a text, each with what it may mean.
pub(crate) fn unclear_pronouns(text: Text<'_>) -> Vec<(&str, Vec<&str>)> {
    let (phrases, mut found, mut nouns, mut next) = (text.phrases, Vec::new(), Vec::new(), 0);
    let beginnings = LazyCell::new(|| beginnings(phrases));
    for at in text.demanding() {
        if at >= next
            && let Some(noun) = noun_at(text, at)
        {
            next = noun.end;
            mention(text, noun, &mut nouns);
        }
        let is_pointer = words::is("pointer", phrases, at) && words::is("verb", phrases, at + 1);
        let is_plural = words::is("pronoun for several", phrases, at);
        let is_pronoun = is_pointer || is_plural || words::is("pronoun for one", phrases, at);
        let after_comma = at - usize::from(at > 0 && phrases[at - 1].lower == ",");
        if !is_pronoun
            || words::is("needs no referent", phrases, at)
            || words::follows("other case", phrases, after_comma)
        {
            continue;
        }
        let (sentence, clause) = beginnings[at];
        let nearest = if words::is("possessive", phrases, at) { clause.max(sentence) } else { sentence };
        let since = |start: usize| -> Vec<&str> {
            let later = nouns.iter().filter(|noun| noun.last >= start);
            later.filter(|noun| is_pointer || noun.is_plural == is_plural).map(|noun| noun.written).collect()
        };
        let candidates =
            [nearest, sentence, 0].into_iter().map(since).find(|some| !some.is_empty()).unwrap_or_default();
        let follows_no_noun = next == 0;
        found.extend((candidates.len() > 1 || follows_no_noun).then(|| (text.quote(at..at + 1), candidates)));
    }
    found
}

fn check(subject: &Subject) -> Vec<Diagnostic> {
    let finding = |text: Text| {
        let (pronoun, candidates) = unclear_pronouns(text).into_iter().next()?;
        let meaning = if candidates.is_empty() {
            "refers to nothing before it".to_owned()
        } else {
            format!("may mean {}", quoted(candidates, "or"))
        };
        Some(subject.warning(LINT.code, &[text.requirement], format!("in {}, \"{pronoun}\" {meaning}", text.id)))
    };
    subject.texts().filter_map(finding).collect()
}
