//! What a verb and the words after it say of a subject.

use shall_core::rule::{Condition, Constraint, Expr, Operator, Source};
use shall_core::{Comparer, Num, SignalId};

use super::noun::{Noun, Quantifier};
use super::value::{Target, around};
use super::verb::Verb;
use super::{Claim, Parse, Parser, Says, Subject, cheapest};
use crate::lexicon::{Referent, Role, VAGUE, polarity};
use crate::token::{Tokens, word_runs, words_of};
use crate::vocabulary::VerbKind;
use crate::word::Word;

type Claims = Vec<Parse<Claim>>;

/// The claims of several members that end at the same place, joined.
fn together(members: Vec<Claims>, any: bool) -> Claims {
    let Some((first, others)) = members.split_first() else { return Vec::new() };
    let joined = |claim: &Parse<Claim>| {
        let rest: Vec<_> =
            others.iter().map(|member| member.iter().find(|other| other.end == claim.end)).collect::<Option<_>>()?;
        let cost = rest.iter().map(|other| other.cost).fold(claim.cost, u32::max);
        let claims = [claim].into_iter().chain(rest).map(|claim| claim.value.clone());
        Some(Parse::new(Claim::joined(claims.collect(), any), claim.end, cost))
    };
    first.iter().filter_map(joined).collect()
}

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
        let mut verbs = vec![(verb.clone(), at)];
        verbs.extend(self.with_particle(verb, at));
        let count = subject.nouns.len();
        let for_verb = |(verb, at): &(Verb, usize)| {
            let members =
                subject.nouns.iter().zip(0..).map(|(noun, index)| self.of_noun(noun, (index, count), verb, *at, role));
            let claims = together(members.collect(), subject.any);
            claims.into_iter().map(|claim| claim.map(|claim| claim.negated_if(subject.none))).collect::<Claims>()
        };
        cheapest(verbs.iter().flat_map(for_verb).collect())
    }

    fn of_noun(&self, noun: &Noun, place: (usize, usize), verb: &Verb, at: usize, role: Role) -> Claims {
        let any = matches!(noun.quantifier, Some(Quantifier::Any | Quantifier::Some | Quantifier::None))
            && role == Role::Condition;
        let negated = |claims: Claims| {
            claims.into_iter().map(|claim| claim.map(|claim| claim.negated_if(verb.is_negated))).collect::<Claims>()
        };
        let mut found = Vec::new();
        for (referent, cost) in self.referents(noun, role) {
            let claims = match referent {
                Referent::Signals(ids) => {
                    let target = |(&signal, index): (&SignalId, usize)| match ids.len() {
                        1 => Target { signal, index: place.0, count: place.1, is_difference: false },
                        count => Target { signal, index, count, is_difference: false },
                    };
                    let mut claims = together(
                        ids.iter()
                            .zip(0..)
                            .map(|member| negated(self.of_signal(target(member), verb, at, role)))
                            .collect(),
                        any,
                    );
                    claims.extend(negated(self.term_as_value(verb, at)));
                    claims
                }
                // With nothing said of it, as in "during purge", a label is more likely meant than a like name.
                Referent::Label(condition) if verb.lemma == "presence" => {
                    found.push(Parse::new(
                        Claim::Holds(condition).negated_if(verb.is_negated),
                        at,
                        cost.saturating_sub(VAGUE + 4),
                    ));
                    continue;
                }
                Referent::Condition(condition) | Referent::Label(condition) => {
                    negated(self.of_condition(&condition, verb, at))
                }
                Referent::State(state) => negated(self.of_condition(&Condition::State(state), verb, at)),
                Referent::Message(message) => negated(self.of_source(Source::Message(message), verb, at)),
            };
            found.extend(claims.into_iter().map(|claim| claim.plus(cost)));
        }
        let measured = (at..self.tokens.len())
            .take(10)
            .find(|&at| self.quantity(at).is_some())
            .filter(|_| role == Role::Condition && found.is_empty());
        for signal in measured.into_iter().flat_map(|_| self.lexicon.measures_of(&noun.words)) {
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
        found.extend(self.with_predicate_in_name(noun, any, verb, at, role));
        let claims = self.untied(found, noun).into_iter();
        claims.map(|claim| claim.map(|claim| claim.negated_if(noun.quantifier == Some(Quantifier::None)))).collect()
    }

    /// The words for a state that a verb brings or that follow it, each with its end.
    fn state_words(&self, verb: &Verb, at: usize) -> Vec<(Vec<Word>, usize)> {
        let tokens = self.tokens;
        let following = |start: usize| {
            let ends = (start + 1..=tokens.len().min(start + 3))
                .take_while(|&end| tokens[end - 1].is_word() && !super::ends_noun(tokens, end - 1));
            ends.map(move |end| (words_of(&tokens[start..end]), end))
        };
        match verb.kind {
            Some(VerbKind::State | VerbKind::Press) => [&verb.state, &verb.written]
                .into_iter()
                .filter(|words| !words.is_empty())
                .map(|words| (words.clone(), at))
                .collect(),
            Some(VerbKind::Set | VerbKind::Change) => following(tokens.skip_any(at, &["to", "as"]))
                .chain(self.is_bare_set(verb).then(|| (vec![Word::new("on")], at)))
                .collect(),
            None | Some(VerbKind::Remain | VerbKind::Keep) => following(at).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether a verb with no value after it means "on": "the flag is set", "a warning is displayed".
    fn is_bare_set(&self, verb: &Verb) -> bool {
        [
            "set", "report", "signal", "indicate", "display", "show", "request", "select", "command", "send", "output",
            "receive",
        ]
        .contains(&verb.lemma)
    }

    /// "the door is open" where the flag is called `DoorOpen`, and terms that hold a thing together with its state.
    fn with_predicate_in_name(&self, noun: &Noun, any: bool, verb: &Verb, at: usize, role: Role) -> Claims {
        let (tokens, lexicon) = (self.tokens, self.lexicon);
        let mut found = Vec::new();
        if noun.words.is_empty() {
            return found;
        }
        let wrap = |constraint: Constraint| match verb.kind {
            Some(VerbKind::Remain | VerbKind::Keep) => Says::Remains(constraint),
            _ => Says::Is(constraint),
        };
        let mut add_term = |words: &[Word], end| {
            if let Some(Referent::Condition(condition)) = lexicon
                .term(&[&noun.words, words].concat())
                .filter(|_| lexicon.term(&noun.words) != lexicon.term(&[&noun.words, words].concat()))
            {
                found.push(Parse::new(Claim::Holds(condition.clone()).negated_if(verb.is_negated), end, 0));
            }
        };
        self.state_words(verb, at).iter().for_each(|(words, end)| add_term(words, *end));
        if lexicon.has_terms()
            && matches!(verb.kind, None | Some(VerbKind::Set | VerbKind::Change | VerbKind::Keep | VerbKind::Remain))
        {
            for end in word_runs(tokens, at, 6)
                .filter(|&end| !tokens[end - 1].is("preposition") && !tokens[end - 1].is("determiner"))
            {
                let raw = tokens[end - 1].raw.map(|raw| Word::new(&raw.to_string()));
                add_term(&[words_of(&tokens[at..end]), raw.iter().cloned().collect()].concat(), end);
                raw.into_iter().for_each(|raw| add_term(&[raw], end));
            }
        }
        for (words, end) in self
            .state_words(verb, at)
            .into_iter()
            .filter(|(words, _)| !words.iter().all(|word| word.is("generic") || word.lower == "on"))
        {
            let with_particle = tokens
                .any_of(end, &["out", "up", "down"])
                .map(|after| ([&words[..], &tokens[end].words].concat(), after));
            for (said, end) in [(words.clone(), end)]
                .into_iter()
                .chain(with_particle)
                .filter(|_| noun.quantifier != Some(Quantifier::Both))
            {
                let things = lexicon.labelled_things(&noun.words, &said, role).into_iter();
                found.extend(things.map(|(id, value, cost)| {
                    Parse::new(Claim::of(id, wrap(value)).negated_if(verb.is_negated), end, cost)
                }));
            }
            let opposites = words
                .first()
                .filter(|_| words.len() == 1)
                .into_iter()
                .flat_map(Word::opposites)
                .map(|opposite| (vec![opposite], false));
            for (words, is_so) in [(words.clone(), true)].into_iter().chain(opposites) {
                let phrase = [&noun.words[..], &words].concat();
                let has_it = |id: SignalId| {
                    lexicon.is_flag(id)
                        && words.iter().filter(|word| !word.is("generic")).all(|word| lexicon.names_state(id, word))
                };
                let claim = |id: SignalId| {
                    Some(
                        Claim::of(id, wrap(lexicon.switched(id, is_so).filter(|_| has_it(id))?))
                            .negated_if(verb.is_negated),
                    )
                };
                let extra = 2 + u32::from(!is_so);
                found.extend(
                    lexicon
                        .signals_named(&phrase, role)
                        .into_iter()
                        .filter_map(|(id, cost)| Some(Parse::new(claim(id)?, end, cost + extra))),
                );
                for family in self.families(noun, &phrase, role) {
                    let claims: Option<Vec<_>> = family.into_iter().map(claim).collect();
                    found.extend(claims.map(|claims| Parse::new(Claim::joined(claims, any), end, VAGUE - 2 + extra)));
                }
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
                .filter(|&end| !tokens[end - 1].is("preposition") && !tokens[end - 1].is("determiner"))
            {
                if let Some(Referent::Condition(condition)) = self.lexicon.term(&words_of(&tokens[start..end])) {
                    found.push(Parse::new(Claim::entered(condition.clone(), verb.kind), end, 1));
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
            .filter_map(|(words, end)| Some(Parse::new(holds(polarity(&words)?), end, 2)))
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
                let positive = self.tokens.phrase(at, "available").filter(|_| verb.is_negated || verb.is_only);
                self.tokens.phrase(at, "unavailable").map(|end| (end, false)).or(positive.map(|end| (end, true)))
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
                        .phrase(at, "missing")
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
        } else if let Some(((end, is_allowed), on)) = self.inhibition(verb, at).zip(self.lexicon.switched(signal, true))
        {
            // A signal may itself be the inhibition, and then has a label for it.
            let claim = Claim::of(signal, Says::Is(on)).negated_if(!is_allowed);
            found.extend((!self.lexicon.is_input(signal)).then_some(Parse::new(claim, end, 5)));
        }
        cheapest(found)
    }

    /// The constraints after an optional preposition.
    fn after(&self, prepositions: &[&str], at: usize, target: Target) -> Vec<Parse<Says>> {
        self.tokens.any_of(at, prepositions).into_iter().flat_map(|start| self.constraints(start, target)).collect()
    }

    fn unchanged(&self, at: usize) -> Vec<Parse<Says>> {
        let start = self.tokens.skip_any(at, &["at", "in", "to", "on"]);
        let classes = [("value.last valid", Says::LastValid), ("value.previous", Says::Unchanged)];
        classes
            .into_iter()
            .flat_map(|(class, says)| {
                self.tokens
                    .phrases(start, class)
                    .map(move |end| Parse::new(says.clone(), end, 2 * u32::from(end == start + 1)))
            })
            .collect()
    }

    fn sayings(&self, target: Target, verb: &Verb, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let compares = |comparer| {
            self.compared(comparer, at, target).into_iter().map(|parse| parse.map(Says::Compares)).collect::<Vec<_>>()
        };
        // After "in", a word such as "stopped" is a label of something, not a way of saying "off".
        let is_value = |value: &Parse<Says>| {
            polarity(&words_of(&tokens[at + 1..value.end])).is_none()
                || self.lexicon.label(target.signal, &words_of(&tokens[at + 1..value.end])).is_some()
        };
        let plain = || {
            [
                self.constraints(at, target),
                self.after(&["in", "at", "on"], at, target).into_iter().filter(is_value).collect(),
            ]
            .concat()
        };
        match verb.kind {
            None => [self.unchanged(at), plain(), self.transitions(self.constraints(at, target), &["->", "→"], target)]
                .concat(),
            Some(VerbKind::State | VerbKind::Press) => self.stated(target, verb, at),
            Some(VerbKind::Set | VerbKind::Change) => self.set(target, verb, at),
            Some(VerbKind::Leave) => {
                let values = self.constraints(at, target);
                let left = values.iter().filter_map(|value| {
                    Some(Parse::new(Says::Changes(Some(constraint_of(&value.value)?), None), value.end, value.cost))
                });
                left.chain(self.transitions(values.clone(), &["for", "towards", "to"], target)).collect()
            }
            Some(VerbKind::Remain | VerbKind::Keep) => {
                let lasts = |parse: Parse<Says>| match parse.value.clone() {
                    Says::Is(value) if verb.kind == Some(VerbKind::Remain) || verb.lemma == "keep" => {
                        parse.map(|_| Says::Remains(value))
                    }
                    Says::Compares(value @ Constraint::Compare(Comparer::Equal, _))
                        if verb.kind == Some(VerbKind::Remain) =>
                    {
                        parse.map(|_| Says::Remains(value))
                    }
                    _ => parse,
                };
                let mut found = [self.unchanged(at), plain().into_iter().map(lasts).collect()].concat();
                if role == Role::Response
                    && verb.kind == Some(VerbKind::Keep)
                    && (verb.is_passive || verb.has_object)
                    && verb.lemma != "leave"
                {
                    found.push(Parse::new(Says::Unchanged, at, 4));
                } else if role == Role::Condition && ["hold", "persist", "last"].contains(&verb.lemma) {
                    found.extend(
                        self.lexicon
                            .switched(target.signal, true)
                            .map(|on| Parse::new(Says::Is(on), tokens.skip_any(at, &["down"]), 4)),
                    );
                }
                found
            }
            Some(VerbKind::Equal) => {
                let values = [self.constraints(at, target), self.after(&["to", "with"], at, target)].concat();
                values
                    .into_iter()
                    .filter_map(|value| {
                        Some(Parse::new(Says::Compares(constraint_of(&value.value)?), value.end, value.cost))
                    })
                    .collect()
            }
            Some(VerbKind::Differ) => self.differing(target, at),
            Some(VerbKind::Exceed) => compares(Comparer::Greater),
            Some(VerbKind::Undershoot) => compares(Comparer::Less),
            Some(VerbKind::Reach) => self.reaching(target, at, role),
            Some(VerbKind::Rise | VerbKind::Fall) => self.moving(target, verb, at, role),
            Some(VerbKind::Limit) => {
                let limit = |value: Parse<Says>| match constraint_of(&value.value)? {
                    Constraint::Compare(Comparer::Equal, bound) => {
                        Some(value.map(|_| Says::Limit(Constraint::Compare(Comparer::AtMost, bound))))
                    }
                    bound @ (Constraint::Compare(..) | Constraint::Between(..)) => {
                        Some(value.map(|_| Says::Limit(bound)))
                    }
                    _ => None,
                };
                [self.after(&["to", "at"], at, target), self.constraints(at, target)]
                    .concat()
                    .into_iter()
                    .filter_map(limit)
                    .collect()
            }
            Some(VerbKind::Flash) => {
                // Where a label says "flashing", the signal commands it and does not flash itself.
                let labelled = self
                    .lexicon
                    .flashing_label(target.signal)
                    .map(|value| Parse::new(Says::Is(Constraint::equal(value)), at, 0));
                let flashings = self.flashings(at).into_iter().filter(|flashing| {
                    labelled.is_none() && (flashing.end > at || ["flash", "blink"].contains(&verb.lemma))
                });
                flashings.map(|flashing| flashing.map(Says::Flashes)).chain(labelled.clone()).collect()
            }
            Some(VerbKind::Inhibit | VerbKind::Lose) => Vec::new(),
        }
    }

    /// A verb that names the state: "opens", "is activated", "runs at 50 %".
    fn stated(&self, target: Target, verb: &Verb, at: usize) -> Vec<Parse<Says>> {
        let lexicon = self.lexicon;
        if verb.lemma == "presence" {
            return lexicon
                .switched(target.signal, true)
                .filter(|_| lexicon.is_flag(target.signal))
                .map(|on| Parse::new(Says::Is(on), at, 4))
                .into_iter()
                .collect();
        }
        let states = self.state_words(verb, at).into_iter().filter_map(|(words, end)| {
            lexicon.state(target.signal, &words).map(|(state, cost)| Parse::new(Says::Is(state), end, cost))
        });
        let mut found: Vec<_> = states.collect();
        // Among Closed and Closing, "is closing" is the second.
        if let Some((values, 0)) = lexicon.label(target.signal, &verb.written) {
            found =
                vec![Parse::new(Says::Is(Constraint::one_of(values.into_iter().map(Expr::Number).collect())), at, 0)];
        }
        // A valve with a position in per cent is closed at zero, and fully open at its maximum.
        let signal = &lexicon.signals[target.signal];
        if verb.lemma == "close" && signal.labels.is_empty() && signal.unit == "%" {
            found.push(Parse::new(Says::Is(Constraint::equal(Num::ZERO)), at, 6));
        }
        let is_on = polarity(&verb.state) != Some(false);
        let prepositions: &[&str] = if is_on { &["at", "with", "to", "in", "on"] } else { &["to"] };
        let is_listed = !verb.lemma.is_empty() && !verb.is_absent();
        found.extend(self.after(prepositions, at, target).into_iter().filter(|_| is_listed));
        // "is pressed Down".
        let is_label = |value: &Parse<Says>| {
            matches!(value.value, Says::Is(_))
                && lexicon.label(target.signal, &words_of(&self.tokens[at..value.end])).is_some()
        };
        found.extend(
            self.constraints(at, target)
                .into_iter()
                .filter(is_label)
                .filter(|_| is_listed && is_on && !lexicon.is_flag(target.signal)),
        );
        // "is pressed more than 40 %".
        found.extend(
            self.constraints(self.tokens.skip_any(at, &["by"]), target)
                .into_iter()
                .filter(is_bound)
                .filter(|_| is_listed && is_on),
        );
        found.extend(
            self.flashings(at)
                .into_iter()
                .filter(|flashing| flashing.end > at && is_on && is_listed)
                .map(|flashing| flashing.map(Says::Flashes).plus(2)),
        );
        found
    }

    /// The changes from each of the earlier values to a value after one of these words.
    fn transitions(&self, earlier: Vec<Parse<Says>>, joints: &[&str], target: Target) -> Vec<Parse<Says>> {
        let onward = |from: Parse<Says>| {
            let later = self.after(joints, self.tokens.skip_any(from.end, &["back"]), target).into_iter();
            later.filter_map(move |to| {
                Some(Parse::new(
                    Says::Changes(Some(constraint_of(&from.value)?), Some(constraint_of(&to.value)?)),
                    to.end,
                    from.cost + to.cost,
                ))
            })
        };
        earlier.into_iter().flat_map(onward).collect()
    }

    /// The position after the "down" of "step down to".
    pub(super) fn past_direction(&self, at: usize) -> usize {
        self.tokens
            .any_of(at, &["down", "up", "over", "on", "back"])
            .filter(|&next| ["to", "into"].contains(&self.tokens.word(next)))
            .unwrap_or(at)
    }

    /// A verb with a value: "is set to 5", "changes from A to B", "reports Fault".
    fn set(&self, target: Target, verb: &Verb, at: usize) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let own = tokens.skip_any(at, &["its", "the"]);
        let start = tokens
            .any_of(own, &["state", "states", "value", "mode", "position"])
            .filter(|&end| ["from", "to"].contains(&tokens.word(end)))
            .unwrap_or(at);
        let mut found = [
            self.after(&["to", "into", "in", "at", "as", "with", "on", "of"], self.past_direction(start), target),
            self.unchanged(at),
        ]
        .concat();
        found.extend(self.constraints(at, target).into_iter().map(|value| value.plus(1)));
        let earlier = self.after(&["from"], start, target);
        found.extend(earlier.iter().filter_map(|from| {
            Some(Parse::new(Says::Changes(Some(constraint_of(&from.value)?), None), from.end, from.cost + 2))
        }));
        found.extend(self.transitions(earlier, &["to", "into"], target));
        found.extend(self.transitions(self.constraints(at, target), &["->", "→"], target));
        if ["change", "alter", "modify", "update", "toggle"].contains(&verb.lemma) {
            found.push(Parse::new(Says::Changes(None, None), tokens.skip(at, "value.previous"), 3));
        }
        if self.is_bare_set(verb) && self.lexicon.is_flag(target.signal) {
            found.extend(self.lexicon.switched(target.signal, true).map(|on| Parse::new(Says::Is(on), at, 4)));
        }
        found
    }

    /// "differs from the setpoint by more than 2 K".
    fn differing(&self, target: Target, at: usize) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let margin = |at: usize| {
            let start = tokens.any_of(at, &["by"]).and_then(|start| tokens.phrase(start, "compare.greater"));
            start.into_iter().flat_map(|start| self.amounts(start, target))
        };
        let bases = |at: usize| tokens.any_of(at, &["from"]).into_iter().flat_map(|start| self.values(start, target));
        let outside = |base: &Parse<Expr>, amount: &Parse<Expr>| {
            Parse::new(around(&base.value, &amount.value).negated(), base.end.max(amount.end), base.cost + amount.cost)
        };
        let mut found = Vec::new();
        for base in bases(at) {
            found.extend(margin(base.end).map(|amount| outside(&base, &amount)));
            found.push(base.map(|base| Constraint::Compare(Comparer::NotEqual, base)));
        }
        for amount in margin(at) {
            found.extend(bases(amount.end).map(|base| outside(&base, &amount)));
        }
        found.into_iter().map(|constraint| constraint.map(Says::Compares)).collect()
    }

    /// A number is reached from below, unless it is the lowest that the signal has.
    fn reaching(&self, target: Target, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let signal = &self.lexicon.signals[target.signal];
        let or_exceeds =
            tokens.any_of(at, &["or"]).and_then(|verb| tokens.any_of(verb, &["exceeds", "exceed", "exceeded"]));
        let reached = |says: Says| match says {
            Says::Compares(Constraint::Compare(Comparer::Equal, value))
            | Says::Is(Constraint::Compare(Comparer::Equal, value))
                if role == Role::Condition
                    && !signal.enumerated
                    && value.constant().is_none_or(|value| Some(value) != signal.min && value != Num::ZERO) =>
            {
                Says::Compares(Constraint::Compare(Comparer::AtLeast, value))
            }
            other => other,
        };
        self.constraints(or_exceeds.unwrap_or(at), target).into_iter().map(|value| value.map(reached)).collect()
    }

    /// "rises above 5", "drops to 3", "is increased by 1".
    fn moving(&self, target: Target, verb: &Verb, at: usize, role: Role) -> Vec<Parse<Says>> {
        let tokens = self.tokens;
        let rises = verb.kind == Some(VerbKind::Rise) || (verb.lemma == "ramp" && tokens.word(at) == "up");
        let at = tokens.skip_any(at, &["up", "down", "back"]);
        let (bound, operator) =
            if rises { (Comparer::AtLeast, Operator::Add) } else { (Comparer::AtMost, Operator::Subtract) };
        let mut found: Vec<_> = self
            .constraints(at, target)
            .into_iter()
            .filter(|value| is_bound(value) || tokens.phrase(at, "range.outside").is_some())
            .collect();
        let or_beyond = tokens
            .any_of(at, &["to"])
            .and_then(|start| tokens.phrase(start, if rises { "or more" } else { "or less" }));
        found.extend(
            or_beyond
                .into_iter()
                .flat_map(|start| self.compared(bound, start, target))
                .map(|value| value.map(Says::Compares)),
        );
        found.extend(self.after(&["to"], at, target).into_iter().map(|value| {
            value.map(|says| match says {
                Says::Compares(Constraint::Compare(Comparer::Equal, value)) if role == Role::Condition => {
                    Says::Compares(Constraint::Compare(bound, value))
                }
                other => other,
            })
        }));
        let earlier = Expr::Previous(target.signal);
        let stepped = |amount: Expr| {
            Says::Compares(Constraint::Compare(Comparer::Equal, Expr::binary(operator, earlier.clone(), amount)))
        };
        for start in tokens
            .any_of(at, &["by"])
            .or(["add", "subtract"].contains(&verb.lemma).then_some(at))
            .into_iter()
            .filter(|_| role == Role::Response)
        {
            let percent = self.quantity(start).filter(|quantity| {
                quantity.unit.is_some_and(|unit| unit.symbol() == "%")
                    && self.lexicon.signals[target.signal].unit != "%"
            });
            let share = percent.map(|percent| {
                Parse::new(
                    Expr::binary(Operator::Multiply, earlier.clone(), Expr::Number(percent.value.percent_of(Num::ONE))),
                    start + 1,
                    0,
                )
            });
            let amounts = share.map_or_else(|| self.amounts(start, target), |share| vec![share]).into_iter();
            found.extend(amounts.map(|amount| {
                Parse::new(stepped(amount.value), tokens.skip_any(amount.end, &["step", "steps"]), amount.cost)
            }));
        }
        if role == Role::Response && ["increment", "decrement"].contains(&verb.lemma) {
            found.push(Parse::new(stepped(Expr::Number(Num::ONE)), at, 2));
        }
        found
    }
}

fn is_bound(value: &Parse<Says>) -> bool {
    matches!(&value.value, Says::Compares(Constraint::Compare(comparer, _)) if *comparer != Comparer::Equal)
}

fn constraint_of(says: &Says) -> Option<Constraint> {
    match says {
        Says::Is(constraint) | Says::Compares(constraint) => Some(constraint.clone()),
        _ => None,
    }
}
