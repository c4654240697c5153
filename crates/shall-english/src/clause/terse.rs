//! Clauses without a telling verb: defined terms, bare nouns, thresholds and "gives a warning".

use super::verb::Verb;
use super::{Claim, Clause, Clauses, Parse, Parser, Subject, ends_noun};
use crate::class::Class;
use crate::lexicon::{Referent, Role};
use crate::token::Tokens;
use crate::vocabulary::{Inflection, VerbKind};
use shall_core::Comparer;
use shall_core::rule::Condition;
use std::rc::Rc;

impl Parser<'_> {
    /// A term that is a whole clause, such as "ignition is on", with or without a "not" in it.
    pub(super) fn whole_terms(&self, at: usize) -> Clauses {
        let mut found = Vec::new();
        if !self.lexicon.has_terms() {
            return found;
        }
        let (mut verb, mut words, mut positive) = (Verb::copula(at), Vec::new(), Vec::new());
        for (token, end) in
            self.tokens.iter().skip(at).take(12).zip(at + 1..).take_while(|(token, _)| !token.words.is_empty())
        {
            if token.is(Class::Modal) {
                verb.is_modal = true;
                continue;
            }
            words.extend(token.words.iter().cloned());
            positive.extend(token.words.iter().filter(|_| token.lower != "not").cloned());
            let can_end = !(token.words.is_empty()
                || token.is(Class::Determiner)
                || token.is(Class::Be)
                || ["of", "to", "in", "into", "not"].contains(&token.lower));
            let readings = [(&words, false), (&positive, true)].into_iter().filter(|_| can_end);
            if let Some((Referent::Condition(condition), is_negated)) =
                readings.into_iter().find_map(|(words, negated)| Some((self.lexicon.term(words)?, negated)))
            {
                let claim = Claim::holding(condition).negated_if(is_negated);
                found.push(Parse::new(Clause::new(claim, Verb { is_negated, ..verb.clone() }, None), end, 0));
            }
        }
        found
    }

    /// Conditions with no finite verb: "overvoltage", "activated wipers", "a speed of 50 km/h", "a button press".
    pub(super) fn verbless(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let bare = |claim: Claim, end, cost| Parse::new(Clause::new(claim, Verb::copula(end), None), end, cost);
        let start_up = tokens.phrase(at, Class::StartUp).into_iter().chain(tokens.phrase(at, Class::StartUpClause));
        let mut found: Clauses = start_up.map(|end| bare(Claim::Holds(Condition::StartUp), end, 9)).collect();
        let negated = tokens.any_of(at, &["not", "!"]);
        if ["in", "during"].contains(&tokens.word(at)) {
            found.extend(self.entering(&Verb::presence(at + 1).with_kind(None), Role::Condition));
        }
        found.extend(self.thresholds(at));
        for subject in self.subjects(negated.unwrap_or(at)).iter() {
            let mut readings = self.said_of(
                &subject.value,
                &Verb { is_negated: negated.is_some(), ..Verb::presence(subject.end) },
                subject.end,
                Role::Condition,
            );
            for start in tokens.any_of(subject.end, &["of"]).into_iter().filter(|_| negated.is_none()) {
                readings.extend(self.said_of(&subject.value, &Verb::copula(start), start, Role::Condition));
            }
            let is_nominal = |verb: &&Verb| {
                !verb.is_modal
                    && !verb.is_passive
                    && verb.kind.is_some()
                    && (verb.inflection != Inflection::Base || verb.kind == Some(VerbKind::Press))
            };
            for verb in self
                .verbs(subject.end)
                .iter()
                .filter(|verb| !verb.is_finite() || verb.inflection == Inflection::Base)
                .filter(is_nominal)
                .filter(|_| negated.is_none())
            {
                readings.extend(self.said_of(&subject.value, verb, verb.end, Role::Condition));
            }
            // In "the door closed and the key removed", each noun has its own participle.
            let extra = if subject.value.nouns.len() > 1 { 12 } else { 4 };
            let is_only_a_verb =
                tokens.get(subject.end - 1).is_some_and(|last| subject.end == at + 1 && last.is(Class::On));
            found.extend(
                readings.into_iter().filter(|_| !is_only_a_verb).map(|clause| clause.plus(subject.cost + extra)),
            );
        }
        let adjective = tokens.skip(tokens.skip(at, Class::Determiner), Class::Adverb);
        if let Some(token) = tokens.get(adjective).filter(|token| token.is_word() && !ends_noun(tokens, adjective)) {
            let verb = Verb {
                state: token.words,
                kind: Some(VerbKind::State),
                lemma: "unsaid",
                is_passive: true,
                ..Verb::copula(adjective + 1)
            };
            for subject in self.subjects(adjective + 1).iter() {
                let clauses = self.said_of(&subject.value, &verb, subject.end, Role::Condition).into_iter();
                found.extend(
                    clauses.filter(|clause| clause.end == subject.end).map(|clause| clause.plus(subject.cost + 3)),
                );
            }
        }
        found
    }

    /// "above a temperature of 260 °C", "from a speed of 10 km/h upwards".
    pub(super) fn thresholds(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let mut found = Vec::new();
        let leads = [(Class::CompareGreater, Comparer::Greater), (Class::CompareLess, Comparer::Less)]
            .into_iter()
            .filter_map(|(class, comparer)| Some((tokens.phrase(at, class)?, comparer)));
        // "15 <= Angle <= 70" and "below 15 deg angle" have the number first.
        for (start, number) in [at, at + 1]
            .into_iter()
            .filter_map(|start| Some((start, (start..start + 2).find(|&number| self.quantity(number).is_some())?)))
        {
            let before = tokens
                .phrase(at, Class::CompareGreater)
                .map(|_| Comparer::Greater)
                .or(tokens.phrase(at, Class::CompareLess).map(|_| Comparer::Less))
                .filter(|_| start > at);
            let after = Comparer::parse(tokens.word(number + 1))
                .filter(|_| start == at && (number == at || tokens.word(at) == "-"))
                .map(Comparer::mirrored);
            let Some(comparer) = before.or(after) else { continue };
            let implied = self
                .quantity(number)
                .and_then(|quantity| quantity.unit)
                .filter(|_| before.is_some())
                .and_then(|unit| self.lexicon.only_measure(unit));
            let implied = implied.map(|signal| Parse::new(Rc::new(Subject::of_signal(signal)), number + 1, 12));
            for subject in self.subjects(number + 1 + usize::from(after.is_some())).iter().chain(&implied) {
                let bounds = self
                    .said_of(&subject.value, &Verb::copula(start), start, Role::Condition)
                    .into_iter()
                    .filter(|clause| clause.end == number + 1);
                for (claim, cost) in bounds.filter_map(|clause| {
                    Some((clause.value.claim.with_comparer(comparer)?, clause.cost + subject.cost))
                }) {
                    let clause = |claim, end| {
                        Parse::new(Clause::new(claim, Verb::copula(end), Some(subject.value.clone())), end, cost)
                    };
                    let more = self
                        .said_of(&subject.value, &Verb::copula(subject.end), subject.end, Role::Condition)
                        .into_iter()
                        .filter(|_| Comparer::parse(tokens.word(subject.end)).is_some());
                    found.extend(
                        more.map(|other| clause(Claim::All(vec![claim.clone(), other.value.claim]), other.end)),
                    );
                    found.push(clause(claim, subject.end));
                }
            }
        }
        for (start, comparer) in leads.chain(tokens.any_of(at, &["from"]).map(|start| (start, Comparer::AtLeast))) {
            for subject in self.subjects(start).iter().filter(|subject| tokens.word(subject.end) == "of") {
                for clause in
                    self.said_of(&subject.value, &Verb::copula(subject.end + 1), subject.end + 1, Role::Condition)
                {
                    let end = if comparer == Comparer::AtLeast {
                        tokens.any_of(clause.end, &["upwards", "upward", "onwards", "on", "up"])
                    } else {
                        Some(clause.end)
                    };
                    if let Some((claim, end)) = clause.value.claim.with_comparer(comparer).zip(end) {
                        found.push(Parse::new(
                            Clause::new(claim, Verb::presence(end), Some(subject.value.clone())),
                            end,
                            clause.cost + subject.cost,
                        ));
                    }
                }
            }
        }
        found
    }

    /// "all other conditions (see R1) are fulfilled". The reading of that requirement fills it in later.
    pub(super) fn other_conditions(&self, at: usize) -> Option<Parse<Clause>> {
        let tokens = self.tokens;
        tokens.phrases(at, Class::OtherConditions).find_map(|end| {
            let named =
                tokens.get(end).map(|token| (token.text, end + 1)).filter(|(id, _)| self.lexicon.ids.contains(*id));
            let (id, end) =
                named.or(tokens[end - 1].gloss.map(|id| (id, end))).filter(|(id, _)| self.lexicon.ids.contains(*id))?;
            let claim = Claim::Holds(crate::analogy::other_conditions_of(id));
            Some(Parse::new(
                Clause::new(claim, Verb { is_passive: true, ..Verb::copula(end) }, None),
                tokens.phrase(end, Class::AreMet)?,
                0,
            ))
        })
    }

    /// Responses whose verb is empty and whose deed is a noun: "flashing is started for the lamp", "the last valid
    /// value of the speed is held", "a change into Drive is not allowed".
    pub(super) fn light_verbs(&self, at: usize) -> Clauses {
        let tokens = self.tokens;
        let mut found = Vec::new();
        if let Some(start) = tokens.phrase(at, Class::FlashingBegins) {
            let verb = Verb {
                lemma: "flash",
                is_modal: crate::segment::has_modal(&tokens[at..start]),
                ..Verb::copula(start).with_kind(Some(VerbKind::Flash))
            };
            found.extend(
                self.subjects(start)
                    .iter()
                    .flat_map(|subject| self.said_of(&subject.value, &verb, subject.end, Role::Response)),
            );
        }
        for end in tokens
            .phrases(at, Class::ValueLastValid)
            .chain(tokens.phrases(at, Class::ValuePrevious))
            .filter(|&end| tokens.word(end) == "of")
        {
            for subject in self.subjects(end + 1).iter() {
                let Some(verb) = self
                    .verbs(subject.end)
                    .iter()
                    .find(|verb| verb.is_passive && matches!(verb.kind, Some(VerbKind::Keep | VerbKind::Set)))
                else {
                    continue;
                };
                let clauses =
                    self.said_of(&subject.value, &verb.clone().with_kind(None), at, Role::Response).into_iter();
                found
                    .extend(clauses.filter(|clause| clause.end == end).map(|clause| Parse { end: verb.end, ..clause }));
            }
        }
        let deeds = self.verbs(tokens.skip(at, Class::Determiner)).iter().filter(|verb| !verb.is_finite());
        for deed in deeds.flat_map(|verb| self.acting(verb, Role::Response)) {
            if let Some(end) = tokens.phrase(deed.end, Class::Happens) {
                let verb = Verb { is_modal: true, ..deed.value.verb.clone() };
                found.push(Parse::new(
                    Clause::new(deed.value.claim.clone(), verb, deed.value.subject.clone()),
                    end,
                    deed.cost,
                ));
            }
            for verb in self.verbs(deed.end).iter().filter(|verb| verb.is_passive) {
                if let Some((end, _)) =
                    self.inhibition(verb, verb.end).filter(|(_, is_allowed)| *is_allowed == verb.is_negated)
                {
                    let clause = Clause::new(
                        deed.value.claim.clone().negated_if(true),
                        Verb { is_negated: true, ..verb.clone() },
                        deed.value.subject.clone(),
                    );
                    found.push(Parse::new(clause, end, deed.cost + 1));
                }
            }
        }
        found
    }
}
