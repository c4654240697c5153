//! Noun phrases, lists of them, and what they refer to.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use shall_core::rule::{Expr, Operator};
use shall_core::{Comparer, SignalId};
use smallvec::{SmallVec, smallvec};

use super::{Claim, Parse, Parser, Tie, sort_by_end};
use crate::class::{Class, Classes};
use crate::lexicon::{Referent, Referents, Role, VAGUE, polarity};
use crate::token::{Token, Tokens, span_of};
use crate::vocabulary::VOCABULARY;
use crate::word::{Cost, Word};

const MAX_NOUN_TOKENS: usize = 10;
const MAX_SUBJECTS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantifier {
    All,
    Both,
    Any,
    /// "a" or "an": any one, where the phrase fits several.
    Some,
    None,
}

#[derive(Clone, Debug)]
pub(super) struct Noun {
    pub words: Rc<[Word]>,
    /// The identifier in it or in brackets behind it, and whether the phrase is nothing more.
    name: Option<(&'static str, bool)>,
    pub quantifier: Option<Quantifier>,
    pub span: Range<usize>,
    /// The word at which a phrase such as "in the vehicle" begins.
    place: Option<usize>,
    referents: Rc<[OnceCell<Referents>; 2]>,
}

/// One noun or a list of them, or an expression over signals.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub(super) nouns: Vec<Noun>,
    /// Whether the list is joined by "or".
    pub(super) any: bool,
    /// Whether it is "neither ... nor".
    pub(super) none: bool,
    pub(super) computed: Option<Expr>,
}

impl Subject {
    /// What a pronoun stands for: after "no speed is received", "it" is the speed.
    pub(super) fn affirmed(self: &Rc<Self>) -> Rc<Self> {
        let is_denied = |noun: &Noun| noun.quantifier == Some(Quantifier::None);
        if !self.nouns.iter().any(is_denied) {
            return self.clone();
        }
        let nouns = self
            .nouns
            .iter()
            .map(|noun| Noun { quantifier: noun.quantifier.filter(|_| !is_denied(noun)), ..noun.clone() });
        Rc::new(Self { nouns: nouns.collect(), computed: self.computed.clone(), ..**self })
    }

    /// A signal that no words of the sentence name.
    pub(super) fn of_signal(signal: SignalId) -> Self {
        let referents = Rc::new(
            [(); 2].map(|()| OnceCell::<Referents>::from(Referents::from([(Referent::Signals(smallvec![signal]), 0)]))),
        );
        let noun = Noun { words: Rc::default(), name: None, quantifier: None, span: 0..0, place: None, referents };
        Self { nouns: vec![noun], any: false, none: false, computed: None }
    }

    /// Its words, as the name of a state.
    pub(crate) fn name(&self) -> Option<String> {
        let [noun] = &self.nouns[..] else { return None };
        Some(noun.words.iter().map(|word| word.lower).collect::<Vec<_>>().join(" "))
    }

    /// Whether its head is something that is pushed and let go.
    pub(crate) fn is_button(&self) -> bool {
        self.nouns.iter().any(|noun| noun.words.iter().any(|word| word.sense == "button"))
    }
}

/// Whether a token can be no part of a noun phrase.
pub(crate) fn ends_noun(tokens: &[Token], at: usize) -> bool {
    const CLASSES: Classes = Classes::of(&[
        Class::Modal,
        Class::Be,
        Class::Have,
        Class::Do,
        Class::Negation,
        Class::MarkerIf,
        Class::MarkerWhen,
        Class::MarkerWhile,
        Class::MarkerUnless,
        Class::MarkerUntil,
        Class::And,
        Class::Or,
    ]);
    let Some(token) = tokens.get(at) else { return true };
    let has_unit = token.quantity.is_some_and(|quantity| quantity.unit.is_some());
    let is_grammar = || {
        tokens.opens(at, &CLASSES)
            || matches!(token.lower, "then" | "than" | "otherwise" | "else" | "only" | "which" | "may")
    };
    token.words.is_empty() || has_unit || (!token.quoted && is_grammar())
}

/// A preposition belongs to a noun phrase only in the manner of "lamp on the left" and "state of charge".
fn joins_noun(tokens: &[Token], at: usize) -> bool {
    let word = tokens.word(at);
    let is_stray_article = tokens[at].is(Class::Determiner)
        && at > 0
        && tokens[at - 1].is_word()
        && !tokens[at - 1].is(Class::Preposition);
    !(tokens[at].is(Class::Preposition) || is_stray_article)
        || ["of", "over", "under", "outside", "inside"].contains(&word)
        || (["on", "at", "in", "for", "from", "to"].contains(&word)
            && tokens.word(at + 1) == "the"
            && !["status", "state", "mode"].contains(&tokens.word(at + 2)))
        || (["to", "for"].contains(&word)
            && at > 0
            && tokens[at - 1].words.last().is_some_and(|head| head.is(Class::Commanded) || head.is(Class::Device))
            && !ends_noun(tokens, at + 2))
        || (word == "on"
            && tokens.get(at + 1).is_some_and(|next| {
                next.words.last().is_some_and(|word| word.is(Class::Device) || word.is(Class::Commanded))
            }))
}

/// Whether a reading is as good as the best. Among vague readings, a better label does not make a better signal.
fn is_tied(best: Cost, other: Cost) -> bool {
    other == best || (best > VAGUE && other <= best + 3)
}

impl Parser<'_> {
    /// Every noun phrase that begins at a position, whether or not it refers to anything, shortest first.
    pub(super) fn nouns(&self, at: usize) -> &[Parse<Noun>] {
        self.once(at, |found| &found.nouns, || self.find_nouns(at))
    }

    fn find_nouns(&self, at: usize) -> Vec<Parse<Noun>> {
        let tokens = self.tokens;
        let quantifiers = [
            (Class::QuantifierNone, Quantifier::None),
            (Class::QuantifierAll, if tokens.word(at) == "both" { Quantifier::Both } else { Quantifier::All }),
            (Class::QuantifierAny, Quantifier::Any),
        ];
        let quantified =
            quantifiers.into_iter().find_map(|(class, quantifier)| Some((tokens.phrase(at, class)?, Some(quantifier))));
        let determined = tokens
            .phrase(at, Class::Determiner)
            .map(|end| (end, tokens.any_of(at, &["a", "an"]).map(|_| Quantifier::Some)));
        // A signal may be called `A`.
        let is_named = tokens.get(at).is_some_and(|token| {
            token.text.len() == 1
                && self.lexicon.exactly(token.text).iter().any(|referent| self.is_spelt(referent, token.text))
        });
        let starts = quantified.or(determined).into_iter().chain(
            (is_named || quantified.or(determined).is_none() || quantified.is_some_and(|(end, _)| end == at + 1))
                .then_some((at, None)),
        );
        let mut nouns = Vec::new();
        // "out of Park" does not name Park.
        for (start, quantifier) in starts
            .filter(|&(start, _)| [tokens.word(start), tokens.word(start + 1)] != ["out", "of"] || tokens[start].quoted)
        {
            let is_inside = |&end: &usize| {
                !ends_noun(tokens, end - 1)
                    && (joins_noun(tokens, end - 1)
                        || (end == start + 1 && is_named)
                        || (end > start + 1 && self.lexicon.joins([end - 2, end - 1, end].map(|at| tokens.word(at)))))
            };
            for end in (start + 1..=start + MAX_NOUN_TOKENS).take_while(is_inside) {
                let last = &tokens[end - 1];
                if ((last.is(Class::Preposition) && !["inside", "outside"].contains(&last.lower))
                    || last.is(Class::Determiner))
                    && !(is_named && end == at + 1)
                {
                    continue;
                }
                nouns.push(Parse::new(self.noun(start..end, quantifier), end, 0));
            }
        }
        nouns
    }

    fn is_spelt(&self, referent: &Referent, name: &str) -> bool {
        matches!(referent, Referent::Signals(ids) if ids.iter().all(|&id| self.lexicon.signals[id].name == name))
    }

    fn noun(&self, range: Range<usize>, quantifier: Option<Quantifier>) -> Noun {
        let tokens = &self.tokens[range.clone()];
        let is_filler = |token: &&Token| {
            !token.is_identifier()
                && token
                    .words
                    .iter()
                    .all(|word| word.is(Class::Generic) || word.lower == "frame" || word.lower == "bus")
        };
        let telling: SmallVec<[_; MAX_NOUN_TOKENS]> = if tokens.len() == 1 {
            tokens.iter().collect()
        } else {
            tokens.iter().filter(|token| !is_filler(token)).collect()
        };
        let glossed = tokens.last().and_then(|last| last.gloss).filter(|gloss| !self.lexicon.exactly(gloss).is_empty());
        let name = match telling[..] {
            _ if glossed.is_some() => glossed.map(|gloss| (gloss, true)),
            [only] if only.is_identifier() || (only.text.len() == 1 && only.is_word()) || tokens.len() == 1 => {
                Some((only.text, only.is_identifier() || only.text.len() == 1))
            }
            [.., last] if last.is_identifier() => Some((last.text, false)),
            _ => None,
        };
        let is_place =
            |&at: &usize| ["in", "of", "outside", "inside"].contains(&tokens.word(at)) && tokens.word(at + 1) == "the";
        let is_whole_system =
            tokens.last().is_some_and(|last| ["vehicle", "car", "system", "machine", "device"].contains(&last.lower));
        let place = (1..tokens.len()).filter(|_| is_whole_system).rfind(is_place);
        let place = place.map(|at| self.words(range.start..range.start + at).len());
        // In "the lamp on the left", "on" is no state.
        let is_kept = |&at: &usize| !(tokens.word(at) == "on" && tokens.word(at + 1) == "the");
        let words: Rc<[Word]> = match (0..tokens.len()).all(|at| is_kept(&at)) {
            true => self.words(range).into(),
            false => (0..tokens.len()).filter(is_kept).flat_map(|at| tokens[at].words).copied().collect(),
        };
        Noun {
            place: place.filter(|&at| at < words.len()),
            words,
            name,
            quantifier,
            span: span_of(tokens),
            referents: Rc::default(),
        }
    }

    /// What a noun can refer to.
    pub(super) fn referents<'n>(&self, noun: &'n Noun, role: Role) -> &'n [(Referent, Cost)] {
        noun.referents[role as usize].get_or_init(|| self.find_referents(noun, role))
    }

    fn find_referents(&self, noun: &Noun, role: Role) -> Referents {
        let lexicon = self.lexicon;
        let exact = noun.name.map(|(name, _)| lexicon.exactly(name)).unwrap_or_default();
        let is_whole = noun.name.is_some_and(|(_, is_whole)| is_whole);
        if is_whole && !exact.is_empty() {
            return exact.into_iter().map(|referent| (referent, 0)).collect();
        }
        let (plain, families) = (lexicon.referents(&noun.words, role), self.families(noun, &noun.words, role));
        let is_plain = !is_whole
            && exact.is_empty()
            && families.is_empty()
            && noun.quantifier != Some(Quantifier::Both)
            && !plain.is_empty();
        if is_plain || lexicon.term(&noun.words).is_some() {
            return plain;
        }
        let mut found = plain.to_vec();
        if is_whole {
            // An identifier is one name. It may be misspelt, but it is no loose description of another.
            let is_declared = |referent: &Referent| matches!(referent, Referent::Signals(ids) if ids.iter().all(|&id| !lexicon.signals[id].learnt && lexicon.word_count(id) == noun.words.len()));
            found.retain(|(referent, cost)| {
                matches!(referent, Referent::Label(_))
                    || (*cost < VAGUE && (is_declared(referent) || matches!(referent, Referent::Condition(_))))
            });
        }
        let is_described = |referent: &Referent| matches!(referent, Referent::Signals(ids) if noun.words.iter().all(|word| word.is(Class::Generic) || ids.iter().all(|&id| lexicon.describes(id, word))));
        let is_allowed = |referent: &Referent| role == Role::Condition || !self.is_input(referent);
        found.extend(exact.into_iter().filter(is_described).map(|referent| {
            let cost = if is_allowed(&referent) { 0 } else { VAGUE + 8 };
            (referent, cost)
        }));
        found.extend(families.into_iter().map(|family| (Referent::Signals(family.into()), VAGUE - 1)));
        if noun.quantifier == Some(Quantifier::Both) {
            found.retain(|(referent, _)| !matches!(referent, Referent::Signals(ids) if ids.len() == 1));
        }
        // "the voltage in the vehicle" is the voltage.
        if let Some(at) = noun.place.filter(|_| found.is_empty()) {
            found = lexicon
                .referents(&noun.words[..at], role)
                .iter()
                .map(|(referent, cost)| (referent.clone(), cost + 3))
                .collect();
        }
        // "an activated lamp is switched off" is about the lamp.
        if let [first, rest @ ..] = &noun.words[..]
            && found.is_empty()
            && role == Role::Response
            && !rest.is_empty()
            && polarity(std::slice::from_ref(first)) == Some(true)
        {
            found = lexicon.referents(rest, role).iter().map(|(referent, cost)| (referent.clone(), cost + 6)).collect();
        }
        if found.is_empty() { Referents::default() } else { found.into() }
    }

    /// The groups of signals that a noun with these words means each, or any, of.
    pub(super) fn families(&self, noun: &Noun, words: &[Word], role: Role) -> Vec<Vec<SignalId>> {
        let is_plural = noun.words.last().is_some_and(|head| head.lower.ends_with('s') && !head.stem.ends_with('s'));
        let is_quantified =
            noun.quantifier.is_some_and(|quantifier| quantifier != Quantifier::Some || role == Role::Condition);
        if !(is_quantified || (is_plural && role == Role::Response)) {
            return Vec::new();
        }
        let mut families = self.lexicon.family(words, role, noun.quantifier == Some(Quantifier::Both));
        families.retain(|family| is_quantified || self.lexicon.is_symmetric(family));
        families
    }

    fn is_input(&self, referent: &Referent) -> bool {
        matches!(referent, Referent::Signals(ids) if ids.iter().any(|&id| self.lexicon.is_input(id)))
    }

    /// The cheapest claim for each end. Where different claims tie, there is none, and the tie is noted.
    pub(super) fn untied(&self, mut claims: Vec<Parse<Claim>>, noun: &Noun) -> Vec<Parse<Claim>> {
        if claims.len() < 2 {
            return claims;
        }
        sort_by_end(&mut claims);
        let settle = |rivals: &[Parse<Claim>]| {
            let tied = rivals
                .iter()
                .take_while(|other| is_tied(rivals[0].cost, other.cost))
                .map(|claim| claim.value.signals());
            // A strict parser has not seen all that a noun may mean.
            self.agreed(tied, (!self.is_strict.get()).then_some(noun)).map(|_| rivals[0].clone())
        };
        claims.chunk_by(|a, b| a.end == b.end).filter_map(settle).collect()
    }

    /// The signals that all tied readings are about. If they differ, that is noted of the noun.
    fn agreed<T: AsRef<[SignalId]>>(&self, mut tied: impl Iterator<Item = T>, noun: Option<&Noun>) -> Option<T> {
        let best = tied.next()?;
        let Some(other) = tied.find(|other| other.as_ref() != best.as_ref()) else { return Some(best) };
        let (span, mut signals) = (noun?.span.clone(), Vec::new());
        tied.chain([best, other]).for_each(|ids| signals.extend_from_slice(ids.as_ref()));
        signals.sort_unstable();
        signals.dedup();
        self.ties.borrow_mut().push(Tie { span, signals });
        None
    }

    /// The one signal, or list of signals, that a noun names beyond doubt.
    pub(crate) fn signals_at(&self, at: usize) -> &[Parse<Vec<SignalId>>] {
        self.once(at, |found| &found.signals, || self.find_signals(at))
    }

    fn find_signals(&self, at: usize) -> Vec<Parse<Vec<SignalId>>> {
        let for_noun = |noun: &Parse<Noun>| {
            let named =
                self.referents(&noun.value, Role::Condition).iter().filter_map(|(referent, cost)| match referent {
                    Referent::Signals(ids) => Some((ids, *cost)),
                    _ => None,
                });
            let least = named.clone().map(|(_, cost)| cost).min()?;
            let tied = named.filter(|(_, cost)| is_tied(least, *cost)).map(|(ids, _)| ids);
            Some(Parse::new(self.agreed(tied, Some(&noun.value))?.to_vec(), noun.end, least))
        };
        self.nouns(at).iter().filter_map(for_noun).collect()
    }

    /// Every subject or object that begins at a position.
    pub(super) fn subjects(&self, at: usize) -> &[Parse<Rc<Subject>>] {
        self.once(
            at,
            |found| &found.subjects,
            || self.find_subjects(at).into_iter().map(|subject| subject.map(Rc::new)).collect(),
        )
    }

    fn find_subjects(&self, at: usize) -> Vec<Parse<Subject>> {
        let tokens = self.tokens;
        let mut found = self.computed_subjects(at);
        let goes_on = |noun: &Parse<Noun>| {
            tokens.word(noun.end) == "," || tokens.opens(noun.end, &const { Classes::of(&[Class::And, Class::Or]) })
        };
        if !matches!(tokens.word(at), "both" | "either" | "neither") && !self.nouns(at).iter().any(goes_on) {
            let alone = |noun: Noun| Subject { nouns: vec![noun], any: false, none: false, computed: None };
            found.extend(self.nouns(at).iter().map(|noun| noun.clone().map(alone)));
            return found;
        }
        let starts = [(at, false)].into_iter().chain(
            tokens.any_of(at, &["both", "either", "neither"]).map(|start| (start, tokens.word(at) == "neither")),
        );
        for (start, none) in starts {
            let mut lists: Vec<(Vec<Noun>, Option<bool>, usize)> = vec![(Vec::new(), None, start)];
            while let Some((nouns, any, from)) = lists.pop().filter(|_| found.len() < MAX_SUBJECTS) {
                for noun in self.nouns(from) {
                    let nouns = [&nouns[..], std::slice::from_ref(&noun.value)].concat();
                    if (nouns.len() == 1 && start == at) || (any.is_some() && (none || tokens.word(at) != "neither")) {
                        let subject = Subject {
                            nouns: self.with_shared_head(nouns.clone()),
                            any: any == Some(true),
                            none,
                            computed: None,
                        };
                        found.push(Parse::new(subject, noun.end, 0));
                    }
                    let joint = tokens.skip_any(noun.end, &[","]);
                    let words = [(Class::Or, true), (Class::And, false)]
                        .into_iter()
                        .find_map(|(class, is_or)| Some((tokens.phrase(joint, class)?, is_or)));
                    match words {
                        _ if nouns.len() == 8 => {}
                        Some((end, is_or)) if any.is_none_or(|any| any == is_or) && tokens.word(joint) != "but" => {
                            lists.push((nouns, Some(is_or), end))
                        }
                        None if joint > noun.end && any.is_none() => lists.push((nouns, None, joint)),
                        _ => {}
                    }
                }
            }
        }
        found
    }

    /// In "the left and right lamps" and "the low or high beam", the first noun shares the rest of the last.
    fn with_shared_head(&self, mut nouns: Vec<Noun>) -> Vec<Noun> {
        let Some(last) = nouns.last().filter(|last| nouns.len() > 1 && last.words.len() > 1).cloned() else {
            return nouns;
        };
        let is_modifier = |word: &Word| word.is(Class::Position) || word.opposites().next().is_some();
        for noun in nouns.iter_mut().rev().skip(1) {
            let is_fragment = noun.words.iter().all(is_modifier)
                || self.referents(noun, Role::Condition).iter().all(|(_, cost)| *cost >= VAGUE);
            let joined = |from: usize| [&noun.words[..], &last.words[from..]].concat();
            let mut longer = (1..last.words.len()).map(joined);
            let most = if noun.words.iter().all(is_modifier) { VAGUE + 1 } else { VAGUE - 1 };
            if let Some(words) = longer.find(|words| {
                is_fragment && self.lexicon.referents(words, Role::Condition).iter().any(|(_, cost)| *cost <= most)
            }) {
                *noun = Noun { words: words.into(), name: None, place: None, referents: Rc::default(), ..noun.clone() };
            }
        }
        nouns
    }

    /// "the difference between A and B", "the magnitude of A", `A - B`.
    fn computed_subjects(&self, at: usize) -> Vec<Parse<Subject>> {
        let tokens = self.tokens;
        let single = |at: usize| {
            self.signals_at(at).iter().filter_map(|ids| {
                Some(Parse::new(Expr::Signal(*ids.value.first().filter(|_| ids.value.len() == 1)?), ids.end, ids.cost))
            })
        };
        let abs = |value: Expr| Expr::Apply(Operator::Abs, vec![value]);
        let mut found: Vec<Parse<Expr>> =
            tokens.phrase(at, Class::MagnitudeOf).into_iter().flat_map(single).map(|value| value.map(abs)).collect();
        let has_sign = (at..tokens.len())
            .take(8)
            .take_while(|&at| Comparer::parse(tokens.word(at)).is_none())
            .any(|at| ["-", "+", "minus", "plus"].contains(&tokens.word(at)));
        let leads = [(Class::DifferenceOf, &["and"][..], Operator::Subtract), (Class::SumOf, &["and"], Operator::Add)];
        let worded = leads
            .into_iter()
            .filter_map(|(class, joints, operator)| Some((tokens.phrase(at, class)?, joints, operator)));
        let signed = [(at, &["-", "minus"][..], Operator::Subtract), (at, &["+", "plus"], Operator::Add)]
            .into_iter()
            .filter(|_| has_sign);
        for (start, joints, operator) in worded.chain(signed) {
            for left in single(start) {
                for right in tokens.any_of(left.end, joints).into_iter().flat_map(single) {
                    let value = Expr::Apply(operator, vec![left.value.clone(), right.value]);
                    found.push(Parse::new(
                        if start > at && operator == Operator::Subtract { abs(value) } else { value },
                        right.end,
                        left.cost + right.cost,
                    ));
                }
            }
        }
        found
            .into_iter()
            .map(|value| {
                value.map(|value| Subject { nouns: Vec::new(), any: false, none: false, computed: Some(value) })
            })
            .collect()
    }

    /// The ends of the short phrases with "the" that name no signal.
    pub(super) fn plain_names(&self, at: usize) -> Vec<usize> {
        let tokens = self.tokens;
        let is_inside = |&end: &usize| {
            tokens.word(at) == "the" && !ends_noun(tokens, end - 1) && !tokens[end - 1].is(Class::Preposition)
        };
        let names_nothing = |&end: &usize| {
            self.lexicon.referents(self.words(at + 1..end), Role::Condition).iter().all(|(_, cost)| *cost >= VAGUE)
        };
        (at + 2..=at + 3).take_while(is_inside).filter(names_nothing).collect()
    }

    /// The ends of the phrases that name a doer: the system, one of its units, or a person. Anything else before a
    /// verb may be a cause, and is never passed over.
    pub(crate) fn agents(&self, at: usize) -> &[usize] {
        self.once(at, |found| &found.agents, || self.find_agents(at))
    }

    fn find_agents(&self, at: usize) -> Vec<usize> {
        let tokens = self.tokens;
        let start = tokens.skip(at, Class::Determiner);
        let is_inside = |&end: &usize| {
            !ends_noun(tokens, end - 1)
                && !tokens[end - 1].is(Class::Preposition)
                && !tokens[end - 1].is(Class::Determiner)
        };
        let is_doer = |&end: &usize| {
            let head = &tokens[end - 1];
            let is_listed = head.words.last().is_some_and(|word| word.is_a(Class::Agent))
                || self.lexicon.is_node(&tokens[end - 1..end])
                || (end > start + 1 && self.lexicon.is_node(&tokens[start..end]));
            let is_acronym =
                (2..=6).contains(&head.text.len()) && head.is_word() && !head.text.contains(char::is_lowercase);
            let is_proper =
                start > at && tokens[start..end].iter().all(|token| token.text.starts_with(char::is_uppercase));
            let is_modal_next = tokens.phrase(end, Class::Modal).is_some() && start > at && tokens.word(at) == "the";
            let names_signal = || {
                self.lexicon.exactly(head.text).len()
                    + self
                        .lexicon
                        .referents(self.words(start..end), Role::Condition)
                        .iter()
                        .filter(|(_, cost)| *cost < VAGUE)
                        .count()
                    > 0
            };
            let is_event = || {
                tokens[start..end].iter().any(|token| {
                    !VOCABULARY.verb(token.lower).is_empty()
                        || token.words.iter().any(|word| {
                            word.is(Class::Essential) || word.is(Class::Device) || word.is(Class::Commanded)
                        })
                })
            };
            // "The ECU" is the doer even beside a signal called `ECU_State`.
            let is_unit = is_acronym && start > at && is_modal_next && self.lexicon.exactly(head.text).is_empty();
            is_listed || is_unit || ((is_acronym || is_proper || (is_modal_next && !is_event())) && !names_signal())
        };
        (start + 1..=start + 5).take_while(is_inside).filter(is_doer).collect()
    }
}
