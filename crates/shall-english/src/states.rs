//! Finds the named states that have no signal: phrases that one sentence brings about and another depends on.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use shall_core::rule::{Response, Statement};

use crate::class::Class;
use crate::clause::ends_noun;
use crate::lexicon::{Lexicon, Role, polarity};
use crate::reading::Reading;
use crate::token::{Token, Tokens, tokenize, words_of};
use crate::vocabulary::{VOCABULARY, VerbKind};

const MAX_NAME_WORDS: usize = 4;

/// The tokens of the state that an unread response brings about, and whether the response says what the word means.
fn state_in(tokens: &[Token]) -> Option<(&[Token], bool)> {
    let start = tokens.skip(0, Class::Determiner);
    let verb = (start..tokens.len()).find(|&at| {
        ends_noun(tokens, at)
            || tokens.phrase(at, Class::Means).or(tokens.phrase(at, Class::Definitional)).is_some() && at > start
    })?;
    let mut at = tokens.skip(tokens.skip(verb, Class::Modal), Class::Negation);
    let is_passive = tokens.phrase(at, Class::Be).is_some();
    at = tokens.skip(tokens.skip(at, Class::Be), Class::Adverb);
    let defines = tokens.phrase(verb, Class::Means).is_some() || tokens.phrase(at, Class::Definitional).is_some();
    let forms = VOCABULARY.verb(tokens.word(at));
    let enters = forms.iter().any(|form| form.lemma == "enter" || form.kind == VerbKind::Leave);
    let switches =
        forms.iter().any(|form| form.kind == VerbKind::State && ["on", "off"].contains(&form.state.as_str()));
    let name = if defines
        || (is_passive
            && (polarity(&words_of(&tokens[at.min(tokens.len())..])).is_some() || (enters && at + 1 == tokens.len())))
    {
        &tokens[start..verb]
    } else if !is_passive && (enters || switches) {
        &tokens[tokens.skip(at + 1, Class::Determiner)..]
    } else {
        return None;
    };
    let is_plain = start < verb
        && name.iter().all(|token| {
            token.is_word() && !token.is(Class::Preposition) && !token.is_identifier() && !token.is(Class::Pronoun)
        })
        && !(0..name.len()).any(|at| ends_noun(name, at));
    (is_plain && (1..=MAX_NAME_WORDS).contains(&name.len())).then_some((name, defines))
}

pub(crate) fn discover(readings: &[Reading], lexicon: &Lexicon) -> BTreeSet<String> {
    let rules = || {
        readings
            .iter()
            .flat_map(|reading| &reading.statements)
            .filter_map(|statement| if let Statement::Rule(rule) = statement { Some(rule) } else { None })
    };
    let stems = |tokens: &[Token]| words_of(tokens).into_iter().map(|word| word.stem).collect::<Vec<_>>();
    let mut candidates: FxHashMap<Vec<_>, String> = FxHashMap::default();
    let mut found = BTreeSet::new();
    for rule in rules().filter(|rule| !rule.condition().is_always() || rule.responses.len() == 1) {
        for words in rule
            .responses
            .iter()
            .filter_map(|response| if let Response::Unread(words) = response { Some(words) } else { None })
        {
            let tokens = tokenize(words);
            let Some((name, defines)) =
                state_in(&tokens).filter(|(name, _)| lexicon.referents(&words_of(name), Role::Condition).is_empty())
            else {
                continue;
            };
            let text = name.iter().map(|token| token.lower).collect::<Vec<_>>().join(" ");
            if defines {
                found.insert(text);
            } else {
                candidates.entry(stems(name)).or_insert(text);
            }
        }
    }
    for clause in rules().filter(|_| !candidates.is_empty()).flat_map(|rule| rule.unread_conditions()) {
        let clause = stems(&tokenize(clause));
        found.extend(
            (1..=MAX_NAME_WORDS)
                .flat_map(|length| clause.windows(length))
                .filter_map(|window| candidates.get(window).cloned()),
        );
    }
    found
}
