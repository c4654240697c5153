//! Who the texts say is the system, and who sends or receives each signal.

use std::collections::BTreeMap;

use shall_core::{Requirement, SignalId};

use super::identifier;
use super::phrases::{Outline, Phrase};
use crate::class::Class;
use crate::clause::Parser;
use crate::lexicon::{Lexicon, Role, VAGUE};
use crate::token::{Tokens, words_of};
use crate::vocabulary::VOCABULARY;

/// The participants that the texts name.
#[derive(Clone, Debug, Default)]
pub struct Parties {
    /// For each requirement, the subject that has to act: "the charge controller shall ...".
    pub doers: Vec<Option<String>>,
    /// For each signal, those who are said to own, send or receive it, in the order of the texts.
    pub partners: BTreeMap<SignalId, Vec<String>>,
}

pub(super) fn find(requirements: &[Requirement], lexicon: &Lexicon) -> Parties {
    let mut found = Parties::default();
    for requirement in requirements {
        let outline = Outline::new(&requirement.text);
        let (tokens, parser) = (&outline.tokens[..], Parser::new(&outline.tokens, lexicon));
        let is_signal = |words: &std::ops::Range<usize>| {
            lexicon.referents(&words_of(&tokens[words.clone()]), Role::Condition).iter().any(|(_, cost)| *cost < VAGUE)
        };
        let mut note = |thing: &Phrase, party: &std::ops::Range<usize>| {
            // The longest reading says most of which signal is meant.
            let named = parser.signals_at(thing.start).iter().filter(|named| named.end <= thing.end());
            for signal in named.max_by_key(|named| named.end).into_iter().flat_map(|named| named.value.clone()) {
                found.partners.entry(signal).or_default().push(identifier(&tokens[party.clone()]));
            }
        };
        let mut doer = None;
        for (index, phrase) in outline.phrases.iter().enumerate() {
            if let Some(owner) = phrase.owner.as_ref().filter(|owner| !is_signal(owner)) {
                note(phrase, owner);
            }
            if is_signal(&phrase.head) {
                continue;
            }
            if let Some(verb) = outline.deed(phrase) {
                if tokens.phrase(phrase.end(), Class::Modal).is_some() {
                    doer.get_or_insert_with(|| identifier(&tokens[phrase.head.clone()]));
                } else if let Some(object) = outline.phrases.get(index + 1).filter(|object| object.start <= verb + 2) {
                    note(object, &phrase.head);
                }
            }
            let link = tokens.word(phrase.start.wrapping_sub(1));
            let thing = index.checked_sub(1).map(|before| &outline.phrases[before]);
            let is_sent = |thing: &Phrase| {
                let verb = outline.predicate(thing).and_then(|at| VOCABULARY.verb(tokens.word(at)).first());
                verb.or(outline.governing_verb(thing)).is_some_and(|verb| VOCABULARY.has(Class::Sending, verb.lemma))
            };
            let is_party = |thing: &&Phrase| {
                let from = outline.predicate(thing).unwrap_or(thing.end());
                let is_named = match link {
                    "by" | "from" => tokens[phrase.head.end - 1].is(Class::Agent),
                    _ => link == "to" && is_sent(thing) && phrase.start < phrase.head.start,
                };
                is_named && outline.is_one_clause(from..phrase.start)
            };
            thing.filter(is_party).into_iter().for_each(|thing| note(thing, &phrase.head));
        }
        found.doers.push(doer);
    }
    found
}
