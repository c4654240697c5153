//! The phrases that keep requirements from being read, and the signals that they may mean.

use std::collections::BTreeMap;
use std::ops::Range;

use shall_core::{Requirement, SignalId};

use crate::class::Class;
use crate::clause::{Parser, ends_noun};
use crate::lexicon::{Lexicon, polarity};
use crate::reading::Reading;
use crate::token::{Token, Tokens, tokenize, words_of};
use crate::vocabulary::{Inflection, VOCABULARY};

const MAX_CANDIDATES: usize = 4;
/// The least share of a phrase's words that a signal has to have to be offered.
const LEAST_SCORE: f64 = 0.3;

/// A signal that a phrase may mean.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The signal.
    pub signal: SignalId,
    /// The share of the phrase's words that it has, weighted by their rarity: from 0 to 1.
    pub score: f64,
}

/// A phrase that has no meaning, or more than one.
#[derive(Clone, Debug, PartialEq)]
pub struct UnknownPhrase {
    /// The phrase as first written, in lower case unless it is an identifier.
    pub phrase: String,
    /// The indices of the requirements in whose unread clauses it stands.
    pub requirements: Vec<usize>,
    /// Whether it fits all its candidates equally well.
    pub is_tie: bool,
    /// The signals that it may mean, best first.
    pub candidates: Vec<Candidate>,
}

/// The tokens of each noun phrase in an unread clause, as far as the small words around it show.
pub(crate) fn noun_phrases(tokens: &[Token], clause: Range<usize>) -> Vec<Range<usize>> {
    let is_noun_part = |at: usize| {
        let (token, before) = (&tokens[at], tokens.get(at.wrapping_sub(1)));
        let follows = |classes: &[Class]| before.is_some_and(|before| classes.iter().any(|&class| before.is(class)));
        let is_last =
            ends_noun(tokens, at + 1) || tokens[at + 1].is(Class::Preposition) || tokens[at + 1].is(Class::Determiner);
        let is_finite = VOCABULARY
            .verb(token.lower)
            .iter()
            .any(|form| matches!(form.inflection, Inflection::Third | Inflection::Past))
            && is_last
            && !follows(&[Class::Determiner]);
        let is_subject = tokens.phrase(at + 1, Class::Modal).or(tokens.phrase(at + 1, Class::Be)).is_some();
        let is_verb =
            follows(&[Class::Modal, Class::Be, Class::Negation, Class::ModalPermissive]) || (is_finite && !is_subject);
        let is_small = [
            Class::Preposition,
            Class::Determiner,
            Class::Adverb,
            Class::QuantifierAll,
            Class::QuantifierAny,
            Class::QuantifierNone,
            Class::Pronoun,
            Class::Immediately,
        ]
        .iter()
        .any(|&class| token.is(class));
        let compares = tokens.word(at + 1) == "than";
        token.is_word() && !ends_noun(tokens, at) && !is_verb && !is_small && !compares && token.quantity.is_none()
    };
    let positions: Vec<_> = clause.filter(|&at| is_noun_part(at)).collect();
    let runs = positions.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1);
    // A lone word with no article is more likely an adjective or a verb, unless it is a subject or a name.
    let is_noun = |run: &Range<usize>| {
        let is_subject = tokens.phrase(run.end, Class::Modal).or(tokens.phrase(run.end, Class::Be)).is_some();
        let is_introduced = tokens.get(run.start.wrapping_sub(1)).is_some_and(|before| {
            before.is(Class::Determiner) || before.is(Class::Preposition) || before.is(Class::QuantifierAll)
        });
        run.len() > 1
            || is_subject
            || is_introduced
            || tokens[run.start].is_identifier()
            || (run.start > 0 && tokens[run.start].text.starts_with(char::is_uppercase))
    };
    runs.filter(is_noun).collect()
}

/// Whether a noun phrase refers to nothing.
pub(crate) fn is_unknown(parser: &Parser, phrase: &Range<usize>) -> bool {
    let words = words_of(&parser.tokens[phrase.clone()]);
    let is_empty = words.iter().all(|word| word.is(Class::Generic))
        || polarity(&words).is_some()
        || parser.lexicon.ids.contains(parser.tokens[phrase.start].text);
    !is_empty
        && !parser.knows(phrase.clone())
        && !words.last().is_some_and(|head| VOCABULARY.has(Class::Agent, head.lower))
}

/// The unknown phrases of a project, those that block the most requirements first.
pub fn unknown_phrases<'a>(
    readings: impl Iterator<Item = (&'a Requirement, &'a Reading)>,
    lexicon: &Lexicon,
) -> Vec<UnknownPhrase> {
    let mut phrases: BTreeMap<Vec<String>, UnknownPhrase> = BTreeMap::new();
    for (index, (requirement, reading)) in readings.enumerate() {
        let ties = reading.ties.iter().map(|tie| (&tie.span, &tie.signals[..]));
        for (span, tied) in ties.chain(reading.unknown.iter().map(|span| (span, &[][..]))) {
            let tokens = tokenize(&requirement.text[span.clone()]);
            let words = words_of(&tokens);
            let entry = phrases.entry(words.iter().map(|word| word.stem.to_string()).collect()).or_insert_with(|| {
                let ranked = lexicon
                    .resembling(&words)
                    .into_iter()
                    .filter(|(_, score)| *score >= LEAST_SCORE)
                    .take(MAX_CANDIDATES);
                let scored: Vec<_> =
                    if tied.is_empty() { ranked.collect() } else { tied.iter().map(|&signal| (signal, 1.0)).collect() };
                let shown: Vec<_> = tokens
                    .iter()
                    .map(|token| if token.is_identifier() { token.text.to_owned() } else { token.text.to_lowercase() })
                    .collect();
                let candidates = scored.into_iter().map(|(signal, score)| Candidate { signal, score }).collect();
                UnknownPhrase {
                    phrase: shown.join(" "),
                    requirements: Vec::new(),
                    is_tie: !tied.is_empty(),
                    candidates,
                }
            });
            entry.requirements.extend((entry.requirements.last() != Some(&index)).then_some(index));
        }
    }
    let mut phrases: Vec<_> = phrases.into_values().collect();
    let best = |phrase: &UnknownPhrase| phrase.candidates.first().map_or(0.0, |candidate| candidate.score);
    phrases.sort_by(|a, b| {
        b.requirements
            .len()
            .cmp(&a.requirements.len())
            .then(best(b).total_cmp(&best(a)))
            .then_with(|| a.phrase.cmp(&b.phrase))
    });
    phrases
}
