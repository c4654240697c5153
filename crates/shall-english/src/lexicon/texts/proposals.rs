//! Signals, labels and parameters that are proposed from the subjects and objects of the texts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use shall_core::{Label, Num, Requirement, Signal, Unit};

use super::phrases::{Outline, Phrase};
use super::{capitalised, identifier, name_key};
use crate::class::Class;
use crate::clause::{Parser, ends_noun};
use crate::lexicon::{Lexicon, polarity};
use crate::token::{Token, Tokens};
use crate::vocabulary::{Inflection, VOCABULARY, VerbKind};
use crate::word::{Word, split_words};

const COMPARISONS: [Class; 4] =
    [Class::CompareGreater, Class::CompareLess, Class::CompareAtLeast, Class::CompareAtMost];

/// What the texts speak of and the lexicon lacks.
#[derive(Clone, Debug, Default)]
pub struct Proposals {
    /// Signals, each marked as learnt.
    pub signals: Vec<Signal>,
    /// Names that signals are compared with, such as `Tmin`. A range's lower end comes before its upper end.
    pub parameters: Vec<String>,
}

/// What one clause says of the values of its subject or object.
#[derive(Default)]
struct Values {
    labels: Vec<String>,
    unit: Option<Unit>,
    is_numeric: bool,
    parameters: Vec<String>,
}

fn is_name(token: &Token) -> bool {
    token.is_word() && (token.is_identifier() || token.text.starts_with(char::is_uppercase))
}

/// Reads on from a verb, or from the end of an object.
fn values_at(tokens: &[Token], mut at: usize) -> Values {
    let mut values = Values::default();
    let kinds: Vec<_> = VOCABULARY.verb(tokens.word(at)).iter().map(|form| form.kind).collect();
    let is_label = tokens.get(at).is_some_and(is_name) || kinds.contains(&VerbKind::State);
    if !kinds.is_empty() && (!is_label || tokens.word(at + 1) == "to") && !kinds.contains(&VerbKind::Press) {
        at += 1;
    }
    at = tokens.skip_any(tokens.skip_any(at, &["to", "in", "into", "of", "at", "=", "==", "!="]), &["position"]);
    let compared = COMPARISONS.iter().chain(&[Class::RangeOutside]).find_map(|&class| tokens.phrase(at, class));
    let compared = compared.or(tokens.any_of(at, &["between"]));
    values.is_numeric = compared.is_some()
        || kinds.iter().any(|kind| matches!(kind, VerbKind::Exceed | VerbKind::Undershoot | VerbKind::Limit));
    at = compared.unwrap_or(at);
    while let Some(token) = tokens.get(at) {
        match token.quantity {
            Some(quantity) => {
                values.is_numeric = true;
                values.unit = values.unit.or(quantity.unit);
            }
            None if values.is_numeric => values.parameters.extend(is_name(token).then(|| token.text.to_owned())),
            None if ends_noun(tokens, at) || token.is(Class::Determiner) || token.is(Class::Immediately) => break,
            None if token.is(Class::Preposition) && token.lower != "on" => break,
            None => values.labels.push(capitalised(token.text)),
        }
        // Only names and numbers go on in a list: "Ready, Charging or Complete", "below Tmin or above Tmax".
        let joint = tokens.skip_any(tokens.skip_any(at + 1, &[","]), &["or", "and"]);
        let next = COMPARISONS.iter().find_map(|&class| tokens.phrase(joint, class)).unwrap_or(joint);
        let is_subject = [Class::Be, Class::Modal].iter().any(|&class| tokens.phrase(next + 1, class).is_some())
            || shall_core::Comparer::parse(tokens.word(next + 1)).is_some();
        let goes_on = tokens.get(next).is_some_and(|next| is_name(next) || next.quantity.is_some());
        if joint == at + 1 || is_subject || !goes_on {
            break;
        }
        at = next;
    }
    values
}

/// What a clause says of a phrase; `None` if the phrase is not its subject, its object or what they are compared with.
fn said_of(outline: &Outline, phrase: &Phrase) -> Option<Values> {
    let tokens = &outline.tokens[..];
    let follows = |classes: &[Class]| {
        let ends_here =
            |at: usize| classes.iter().any(|&class| tokens.phrases(at, class).any(|end| end == phrase.start));
        (phrase.start.saturating_sub(6)..phrase.start).any(ends_here)
    };
    let is_assigned =
        tokens.word(phrase.start.wrapping_sub(1)) == "to" && tokens.word(phrase.start.wrapping_sub(2)) == "set";
    if is_assigned || follows(&COMPARISONS) || follows(&[Class::CompareEqual]) {
        return Some(Values { is_numeric: true, ..Values::default() });
    }
    // "The left door or the right door is open" says it of both.
    let partner = outline.phrases.iter().find(|next| tokens.any_of(phrase.end(), &["and", "or"]) == Some(next.start));
    let shared =
        partner.filter(|_| outline.governing_verb(phrase).is_none() && !follows(&[Class::Preposition, Class::Be]));
    if let Some(verb) = outline.predicate(shared.unwrap_or(phrase)) {
        // "Pressing the button shall ..." says only that it is pressed.
        if outline.governing_verb(phrase).is_none_or(|verb| verb.inflection != Inflection::Gerund) {
            return Some(values_at(tokens, verb));
        }
    }
    let verb = outline.governing_verb(phrase)?;
    let particle = tokens.word(phrase.start - 1);
    Some(match verb.kind {
        _ if ["on", "off"].contains(&particle) => Values { labels: vec![capitalised(particle)], ..Values::default() },
        // These verbs are adjectives too: what has been opened is open.
        VerbKind::State if ["open", "complete"].contains(&verb.lemma) => {
            Values { labels: vec![capitalised(verb.lemma)], ..Values::default() }
        }
        VerbKind::State | VerbKind::Press => Values { labels: vec![capitalised(&verb.state)], ..Values::default() },
        _ => values_at(tokens, phrase.end()),
    })
}

/// The labels of a signal: one for each meaning, and an opposite where the texts name only one.
fn labels(said: &[String]) -> Vec<Label> {
    let side = |name: &String| polarity(&split_words(name));
    let mut names: Vec<String> = Vec::new();
    for name in said {
        let is_known =
            |known: &String| known.eq_ignore_ascii_case(name) || (side(name).is_some() && side(known) == side(name));
        names.extend((!names.iter().any(is_known)).then(|| name.clone()));
    }
    match &names[..] {
        [] => names = vec!["False".to_owned(), "True".to_owned()],
        [only] => {
            let by_side = side(only).map(|is_on| if is_on { "Off" } else { "On" }.to_owned());
            let opposite = Word::new(only).opposites().next().map(|word| capitalised(word.lower));
            names.extend(opposite.or(by_side));
        }
        _ => {}
    }
    names.into_iter().map(|name| Label { value: Num::symbol(&name), name }).collect()
}

pub(super) fn find(requirements: &[Requirement], lexicon: &Lexicon) -> Proposals {
    let stated = requirements.iter().filter(|requirement| !requirement.informative);
    let outlines: Vec<_> = stated.map(|requirement| (requirement, Outline::new(&requirement.text))).collect();
    let key = |outline: &Outline, words: &Range<usize>| name_key(&identifier(&outline.tokens[words.clone()]));
    let (mut doers, mut owners) = (BTreeSet::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (_, outline) in &outlines {
        for phrase in &outline.phrases {
            doers.extend(outline.deed(phrase).map(|_| key(outline, &phrase.head)));
            let owner = phrase.owner.as_ref().map(|owner| key(outline, owner));
            owners.entry(key(outline, &phrase.head)).or_default().insert(owner);
        }
    }
    let mut proposals = Proposals::default();
    let (mut index_of, mut said) = (BTreeMap::new(), Vec::<Values>::new());
    for (requirement, outline) in &outlines {
        let (tokens, parser) = (&outline.tokens[..], Parser::new(&outline.tokens, lexicon));
        for phrase in outline.phrases.iter().filter(|phrase| !doers.contains(&key(outline, &phrase.head))) {
            let first = &tokens[phrase.head.start];
            let is_value =
                phrase.start == phrase.head.start && outline.predicate(phrase).is_none() && !first.is_identifier();
            let Some(values) = said_of(outline, phrase).filter(|_| !is_value && !lexicon.ids.contains(first.text))
            else {
                continue;
            };
            let is_new =
                |name: &&String| lexicon.constant(&split_words(name)).is_none() && lexicon.exactly(name).is_empty();
            for name in values.parameters.iter().filter(is_new) {
                proposals.parameters.extend((!proposals.parameters.contains(name)).then(|| name.clone()));
            }
            if parser.knows(phrase.head.start..phrase.end()) {
                continue;
            }
            // The owner is part of the name where the head alone says too little: "voltage", or two things' "switch".
            let others = &owners[&key(outline, &phrase.head)];
            let needs_owner =
                others.iter().flatten().count() > 1 || (phrase.head.len() == 1 && !others.contains(&None));
            let owner = phrase.owner.clone().filter(|_| needs_owner).map(|owner| identifier(&tokens[owner]));
            let name = owner.unwrap_or_default() + &identifier(&tokens[phrase.head.clone()]);
            let index = *index_of.entry(name_key(&name)).or_insert_with(|| {
                proposals.signals.push(Signal {
                    learnt: true,
                    location: requirement.location.clone(),
                    ..Signal::named(&name)
                });
                said.push(Values::default());
                said.len() - 1
            });
            if phrase.owner.is_some() {
                let words: Vec<_> = tokens[phrase.head.start..phrase.end()].iter().map(|token| token.text).collect();
                proposals.signals[index].description = words.join(" ");
            }
            let known = &mut said[index];
            known.labels.extend(values.labels);
            known.is_numeric |= values.is_numeric;
            known.unit = known.unit.or(values.unit);
        }
    }
    for (signal, values) in proposals.signals.iter_mut().zip(said) {
        signal.unit = values.unit.map(Unit::symbol).unwrap_or_default().to_owned();
        if !values.is_numeric {
            signal.labels = labels(&values.labels);
        }
    }
    proposals.parameters.retain(|name| !index_of.contains_key(&name_key(name)));
    proposals
}
