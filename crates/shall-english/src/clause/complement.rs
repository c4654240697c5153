//! What a verb and the words after it say of a subject.

use shall_core::SignalId;
use shall_core::rule::{Condition, Constraint, Source};
use smallvec::SmallVec;

use super::noun::{Noun, Quantifier};
use super::value::Target;
use super::verb::Verb;
use super::{Claim, Parse, Parser, Says, Subject, cheapest};
use crate::class::Class;
use crate::lexicon::{Referent, Role, VAGUE, polarity};
use crate::token::{Tokens, word_runs};
use crate::vocabulary::VerbKind;
use crate::word::Word;

type Claims = Vec<Parse<Claim>>;

/// The claims of several members that end at the same place, joined.
fn together(mut members: impl Iterator<Item = Claims>, any: bool) -> Claims {
    let first = members.next().unwrap_or_default();
    let others: Vec<_> = members.collect();
    if others.is_empty() {
        return first;
    }
    let joined = |claim: &Parse<Claim>| {
        let rest: Vec<_> =
            others.iter().map(|member| member.iter().find(|other| other.end == claim.end)).collect::<Option<_>>()?;
        let cost = rest.iter().map(|other| other.cost).fold(claim.cost, u32::max);
        let claims = [claim].into_iter().chain(rest).map(|claim| claim.value.clone());
        Some(Parse::new(Claim::joined(claims.collect(), any), claim.end, cost))
    };
    first.iter().filter_map(joined).collect()
}

fn negated_if(claims: Claims, negate: bool) -> Claims {
    if negate { claims.into_iter().map(|claim| claim.map(|claim| claim.negated_if(true))).collect() } else { claims }
}

/// Words with the position after them.
type Runs<'w> = SmallVec<[(&'w [Word], usize); 4]>;

impl Parser<'_> {
    /// What a verb, with the words from `at` on, says of a subject.
    pub(super) fn claims(&self, subject: &Subject, verb: &Verb, at: usize, role: Role) -> Claims {
        if let Some((computed, signal)) =
            subject.computed.as_ref().and_then(|computed| Some((computed, computed.leading_signal()?)))
        {
            let about = |claim: Parse<Claim>| match claim.value {
                Claim::About(_, says @ Says::Compares(_)) => Some(Parse::new(
                    Claim::About(computed.clone(), says).negated_if(verb.is_negated),
                    claim.end,
                    claim.cost,
                )),
                _ => None,
            };
            let target = Target { signal, index: 0, count: 1, is_difference: true };
            return self.of_signal(target, verb, at, role).into_iter().filter_map(about).collect();
        }
        let count = subject.nouns.len();
        let for_verb = |verb: &Verb, at: usize| {
            let members =
                subject.nouns.iter().zip(0..).map(|(noun, index)| self.of_noun(noun, (index, count), verb, at, role));
            negated_if(together(members, subject.any), subject.none)
        };
        let mut found = for_verb(verb, at);
        if let Some((verb, at)) = self.with_particle(verb, at) {
            found.extend(for_verb(&verb, at));
        }
        cheapest(found)
    }

    fn of_noun(&self, noun: &Noun, place: (usize, usize), verb: &Verb, at: usize, role: Role) -> Claims {
        let any = matches!(noun.quantifier, Some(Quantifier::Any | Quantifier::Some | Quantifier::None))
            && role == Role::Condition;
        let negated = |claims: Claims| negated_if(claims, verb.is_negated);
        let mut found = Vec::new();
        for &(ref referent, cost) in self.referents(noun, role) {
            let claims = match referent {
                Referent::Signals(_) if self.is_too_vague(cost) => continue,
                Referent::Signals(ids) => {
                    let target = |(&signal, index): (&SignalId, usize)| match ids.len() {
                        1 => Target { signal, index: place.0, count: place.1, is_difference: false },
                        count => Target { signal, index, count, is_difference: false },
                    };
                    let mut claims = together(
                        ids.iter().zip(0..).map(|member| negated(self.of_signal(target(member), verb, at, role))),
                        any,
                    );
                    claims.extend(negated(self.term_as_value(verb, at)));
                    claims
                }
                // With nothing said of it, as in "during purge", a label is more likely meant than a like name.
                Referent::Label(condition) if verb.lemma == "presence" => {
                    found.push(Parse::new(
                        Claim::holding(condition).negated_if(verb.is_negated),
                        at,
                        cost.saturating_sub(VAGUE + 4),
                    ));
                    continue;
                }
                Referent::Condition(condition) | Referent::Label(condition) => {
                    negated(self.of_condition(condition, verb, at))
                }
                Referent::State(state) => negated(self.of_condition(&Condition::State(state.clone()), verb, at)),
                Referent::Message(message) => negated(self.of_source(Source::Message(message.clone()), verb, at)),
            };
            found.extend(claims.into_iter().map(|claim| claim.plus(cost)));
        }
        let may_be_measured = role == Role::Condition
            && found.is_empty()
            && !self.is_too_vague(VAGUE + 2)
            && self.tokens.iter().skip(at).take(10).any(|token| token.quantity.is_some());
        for signal in if may_be_measured { self.lexicon.measures_of(&noun.words) } else { Vec::new() } {
            let has_unit = |claim: &Parse<Claim>| {
                (at..claim.end).any(|at| {
                    self.quantity(at).is_some_and(|quantity| {
                        quantity.unit.is_some()
                            || self
                                .tokens
                                .get(at + 1)
                                .is_some_and(|next| next.text == self.lexicon.signals[signal].unit)
                    })
                })
            };
            let claims = self
                .of_signal(Target { signal, index: 0, count: 1, is_difference: false }, verb, at, role)
                .into_iter()
                .filter(has_unit);
            found.extend(negated(claims.map(|claim| claim.plus(VAGUE + 2)).collect()));
        }
        if !noun.words.is_empty() {
            found.extend(self.with_predicate_in_term(noun, verb, at));
            found.extend(self.with_predicate_in_name(noun, any, verb, at, role));
        }
        negated_if(self.untied(found, noun), noun.quantifier == Some(Quantifier::None))
    }

    /// The words for a state that a verb brings or that follow it.
    pub(super) fn state_words(&self, verb: &Verb, at: usize) -> Runs<'_> {
        let tokens = self.tokens;
        let mut found = Runs::new();
        let mut add_following = |start: usize| {
            let ends = (start + 1..tokens.len().min(start + 3) + 1)
                .take_while(|&end| tokens[end - 1].is_word() && !super::ends_noun(tokens, end - 1));
            ends.for_each(|end| found.push((self.words(start..end), end)));
        };
        match verb.kind {
            Some(VerbKind::State | VerbKind::Press) => found.extend(
                [verb.state, verb.written].into_iter().filter(|words| !words.is_empty()).map(|words| (words, at)),
            ),
            Some(VerbKind::Set | VerbKind::Change) => {
                add_following(tokens.skip_any(at, &["to", "as"]));
                found.extend(self.is_bare_set(verb).then(|| (Word::new("on").alone(), at)));
            }
            None | Some(VerbKind::Remain | VerbKind::Keep) => add_following(at),
            _ => {}
        }
        found
    }

    /// Whether a verb with no value after it means "on": "the flag is set", "a warning is displayed".
    pub(super) fn is_bare_set(&self, verb: &Verb) -> bool {
        [
            "set", "report", "signal", "indicate", "display", "show", "request", "select", "command", "send", "output",
            "receive",
        ]
        .contains(&verb.lemma)
    }

    /// Terms that hold a thing together with its state.
    fn with_predicate_in_term(&self, noun: &Noun, verb: &Verb, at: usize) -> Claims {
        let (tokens, lexicon) = (self.tokens, self.lexicon);
        let mut found = Vec::new();
        if !lexicon.has_terms() {
            return found;
        }
        let mut add = |words: &[Word], end| {
            if let Some(term @ Referent::Condition(condition)) = lexicon.term(&[&noun.words, words].concat())
                && lexicon.term(&noun.words) != Some(term)
            {
                found.push(Parse::new(Claim::holding(condition).negated_if(verb.is_negated), end, 0));
            }
        };
        self.state_words(verb, at).into_iter().for_each(|(words, end)| add(words, end));
        if matches!(verb.kind, None | Some(VerbKind::Set | VerbKind::Change | VerbKind::Keep | VerbKind::Remain)) {
            for end in word_runs(tokens, at, 6)
                .filter(|&end| !tokens[end - 1].is(Class::Preposition) && !tokens[end - 1].is(Class::Determiner))
            {
                let raw = tokens[end - 1].raw.map(|raw| Word::new(&raw.to_string()));
                add(&[self.words(at..end), raw.as_slice()].concat(), end);
                raw.into_iter().for_each(|raw| add(&[raw], end));
            }
        }
        found
    }

    /// "the door is open" where the flag is called `DoorOpen`, or where a signal of the door has the label `Open`.
    fn with_predicate_in_name(&self, noun: &Noun, any: bool, verb: &Verb, at: usize, role: Role) -> Claims {
        let (tokens, lexicon) = (self.tokens, self.lexicon);
        let mut found = Vec::new();
        let claim_of = |id: SignalId, value: Constraint| {
            let remains = matches!(verb.kind, Some(VerbKind::Remain | VerbKind::Keep));
            Claim::of(id, if remains { Says::Remains(value) } else { Says::Is(value) }).negated_if(verb.is_negated)
        };
        for (words, end) in self.state_words(verb, at) {
            if words.iter().all(|word| word.is(Class::Generic) || word.lower == "on") {
                continue;
            }
            if noun.quantifier != Some(Quantifier::Both) && !self.is_too_vague(VAGUE + 2) {
                let with_particle = tokens
                    .any_of(end, &["out", "up", "down"])
                    .map(|after| ([words, tokens[end].words].concat(), after));
                for (said, end) in
                    [(words, end)].into_iter().chain(with_particle.iter().map(|(said, end)| (&said[..], *end)))
                {
                    let things = lexicon.labelled_things(&noun.words, said, role).into_iter();
                    found.extend(things.map(|(id, value, cost)| Parse::new(claim_of(id, value), end, cost)));
                }
            }
            let mut add_flags = |words: &[Word], is_so: bool| {
                let telling = || words.iter().filter(|word| !word.is(Class::Generic));
                if !telling().all(|word| lexicon.may_be_named_state(word)) {
                    return;
                }
                let phrase: SmallVec<[_; 12]> = noun.words.iter().chain(words).copied().collect();
                let claim = |id: SignalId| {
                    let has_it = lexicon.is_flag(id) && telling().all(|word| lexicon.names_state(id, word));
                    Some(claim_of(id, has_it.then(|| lexicon.switched(id, is_so))??))
                };
                let extra = 2 + u32::from(!is_so);
                let named = lexicon
                    .signals_named(&phrase, role)
                    .into_iter()
                    .filter(|(_, cost)| !self.is_too_vague(cost + extra));
                found.extend(named.filter_map(|(id, cost)| Some(Parse::new(claim(id)?, end, cost + extra))));
                for family in self.families(noun, &phrase, role) {
                    let claims: Option<Vec<_>> = family.into_iter().map(claim).collect();
                    found.extend(claims.map(|claims| Parse::new(Claim::joined(claims, any), end, VAGUE - 2 + extra)));
                }
            };
            add_flags(words, true);
            if let [word] = words
                && !word.is(Class::Contrary)
            {
                word.opposites().for_each(|opposite| add_flags(&[opposite], false));
            }
        }
        found
    }

    /// "the lever is in position 'turn left'", where the position is a term.
    fn term_as_value(&self, verb: &Verb, at: usize) -> Claims {
        let tokens = self.tokens;
        let mut found = Vec::new();
        if !self.lexicon.has_terms()
            || !matches!(
                verb.kind,
                None | Some(VerbKind::Set | VerbKind::Change | VerbKind::Keep | VerbKind::Leave | VerbKind::Remain)
            )
        {
            return found;
        }
        for start in self.value_starts(tokens.skip_any(at, &["in", "to", "into", "at"]), None) {
            for end in (start + 1..=tokens.len().min(start + 6))
                .take_while(|&end| tokens[end - 1].is_word() && !super::ends_noun(tokens, end - 1))
                .filter(|&end| !tokens[end - 1].is(Class::Preposition) && !tokens[end - 1].is(Class::Determiner))
            {
                if let Some(Referent::Condition(condition)) = self.lexicon.term(self.words(start..end)) {
                    found.push(Parse::new(Claim::entered((**condition).clone(), verb.kind), end, 1));
                }
            }
        }
        found
    }

    /// "subvoltage is present", "sport mode is deactivated".
    fn of_condition(&self, condition: &Condition, verb: &Verb, at: usize) -> Claims {
        let holds = |is_so: bool| match (is_so, verb.kind) {
            (true, Some(VerbKind::Remain)) => Claim::entered(condition.clone(), verb.kind),
            (true, _) => Claim::Holds(condition.clone()),
            (false, _) => Claim::Holds(condition.negated()),
        };
        let mut found: Claims = self
            .state_words(verb, at)
            .into_iter()
            .filter_map(|(words, end)| Some(Parse::new(holds(polarity(words)?), end, 2)))
            .collect();
        match (verb.kind, verb.lemma) {
            (Some(VerbKind::Leave), _) | (_, "enter") => {
                found.push(Parse::new(Claim::entered(condition.clone(), verb.kind), at, 1))
            }
            (Some(VerbKind::Remain), _) | (_, "reach") => found.push(Parse::new(holds(true), at, 2)),
            _ => {
                found.extend(self.inhibition(verb, at).map(|(end, is_allowed)| {
                    Parse::new(Claim::Holds(condition.clone()).negated_if(!is_allowed), end, 2)
                }))
            }
        }
        found
    }

    /// The end of "is inhibited" or of "is not available", and whether the word itself is the positive one.
    pub(super) fn inhibition(&self, verb: &Verb, at: usize) -> Option<(usize, bool)> {
        match verb.kind {
            Some(VerbKind::Inhibit) => Some((at, false)),
            None => {
                let positive = self.tokens.phrase(at, Class::Available).filter(|_| verb.is_negated || verb.is_only);
                self.tokens.phrase(at, Class::Unavailable).map(|end| (end, false)).or(positive.map(|end| (end, true)))
            }
            _ => None,
        }
    }

    /// "is missing", "times out", "is not received".
    fn of_source(&self, source: Source, verb: &Verb, at: usize) -> Claims {
        let tokens = self.tokens;
        let missing = Claim::missing(source);
        let mut found = Vec::new();
        match (verb.kind, verb.lemma) {
            (Some(VerbKind::Lose), "time") => {
                found.extend(tokens.any_of(at, &["out"]).map(|end| Parse::new(missing, end, 0)))
            }
            (Some(VerbKind::Lose), _) => found.push(Parse::new(missing, at, 1)),
            (_, "receive" | "update") => {
                found.push(Parse::new(missing.negated_if(true), at, if verb.is_negated { 0 } else { 6 }))
            }
            (None | Some(VerbKind::Change | VerbKind::Remain), _) => {
                found.extend(
                    tokens.any_of(at, &["available"]).map(|end| Parse::new(missing.clone().negated_if(true), end, 7)),
                );
                found.extend(
                    tokens
                        .phrase(at, Class::Missing)
                        .or(tokens.any_of(at, &["unavailable"]))
                        .map(|end| Parse::new(missing, end, 4)),
                );
            }
            _ => {}
        }
        found
    }

    fn of_signal(&self, target: Target, verb: &Verb, at: usize, role: Role) -> Claims {
        let signal = target.signal;
        let mut found: Claims = self
            .sayings(target, verb, at, role)
            .into_iter()
            .map(|says| says.map(|says| Claim::of(signal, says)))
            .collect();
        if role == Role::Condition {
            // The loss of a flame is a value of its detector, where the loss of a speed is a lost signal.
            let absent = (verb.lemma == "lose").then(|| self.lexicon.label(signal, &[Word::new("absent")])).flatten();
            found.extend(
                absent.map(|(values, _)| Parse::new(Claim::of(signal, Says::Is(Constraint::equal(values[0]))), at, 0)),
            );
            found.extend(self.of_source(Source::Signal(signal), verb, at));
        } else if let Some((end, is_allowed)) = self.inhibition(verb, at)
            && let Some(on) = self.lexicon.switched(signal, true)
        {
            // A signal may itself be the inhibition, and then has a label for it.
            let claim = Claim::of(signal, Says::Is(on)).negated_if(!is_allowed);
            found.extend((!self.lexicon.is_input(signal)).then_some(Parse::new(claim, end, 5)));
        }
        cheapest(found)
    }
}
