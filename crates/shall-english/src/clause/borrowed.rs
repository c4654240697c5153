//! Clauses that borrow from an earlier one: by a pronoun, or by leaving out the subject or the verb.

use super::verb::Verb;
use super::{Clause, Clauses, Context, Parse, Parser, Time, cheapest};
use crate::class::Class;
use crate::lexicon::Role;
use crate::token::Tokens;
use crate::vocabulary::{Inflection, VerbKind};
use crate::word::Cost;
use std::rc::Rc;

use shall_core::rule::Condition;

impl Parser<'_> {
    /// Clauses whose subject or object is "it". Where several earlier subjects fit a response, none is guessed.
    pub(super) fn with_pronoun(&self, at: usize, role: Role, context: &Context) -> Clauses {
        let tokens = self.tokens;
        if context.subjects.is_empty() {
            return Vec::new();
        }
        let doers = self.agents(at).iter().copied().chain([at]).flat_map(|start| self.verbs(start));
        let objects: Vec<_> = doers
            .filter(|verb| verb.kind.is_some() && !verb.is_passive)
            .filter_map(|verb| Some((tokens.phrase(verb.end, Class::Pronoun)?, verb)))
            .collect();
        let mut readings: Clauses = Vec::new();
        for (subject, distance) in context.subjects.iter().rev().take(4).zip(0..) {
            let mut found: Clauses = tokens
                .phrase(at, Class::Pronoun)
                .into_iter()
                .flat_map(|end| self.predicated(&subject.affirmed(), end, role))
                .collect();
            found.extend(objects.iter().flat_map(|(end, verb)| {
                self.said_of(subject, &Verb { has_object: true, ..(*verb).clone() }, *end, role)
            }));
            found.extend(self.value_as_subject(at, role, Some(subject)));
            if found.is_empty() {
                continue;
            }
            // What the system itself sends does not go missing.
            let is_own_loss = |clause: &Clause| {
                matches!(clause.claim.condition(), Some(Condition::Missing(_)))
                    && context.latest[Role::Response as usize]
                        .as_ref()
                        .is_some_and(|response| response.claim.signals() == clause.claim.signals())
            };
            found.retain(|clause| !is_own_loss(&clause.value));
            let is_latest = context.latest[role as usize]
                .as_ref()
                .and_then(|latest| latest.subject.as_ref())
                .is_some_and(|latest| Rc::ptr_eq(latest, subject));
            let cost = if role == Role::Condition { distance } else { 3 * Cost::from(!is_latest) };
            // "If it is missing for longer" goes on about what was missing before.
            let before = context.latest[role as usize].as_ref().and_then(|latest| latest.claim.condition());
            let repeats = |clause: &Clause| role == Role::Condition && is_latest && clause.claim.condition() == before;
            readings.extend(
                cheapest(found)
                    .into_iter()
                    .map(|clause| Parse { cost: if repeats(&clause.value) { 1 } else { cost + 2 }, ..clause }),
            );
        }
        let rivalled = |clause: &Parse<Clause>| {
            readings.iter().any(|other| {
                (other.end, other.cost) == (clause.end, clause.cost) && other.value.claim != clause.value.claim
            })
        };
        readings.iter().filter(|clause| !rivalled(clause)).cloned().collect()
    }

    /// Clauses that borrow the subject, the verb or both: "and exceeds 5", "and the horn to off", "or above 5".
    pub(super) fn continuing(&self, at: usize, role: Role, latest: &Clause) -> Clauses {
        let mut found = Vec::new();
        let borrowed = Verb { times: Vec::new(), is_negated: false, is_only: false, ..latest.verb.clone() };
        let verbs = self.verbs(at);
        if let Some(subject) = &latest.subject {
            for verb in
                verbs.iter().filter(|verb| verb.inflection != Inflection::Noun && latest.verb.lemma != "presence")
            {
                // A quantity that has just risen or fallen is not the thing that "runs".
                if verb.kind == Some(VerbKind::State)
                    && matches!(borrowed.kind, Some(VerbKind::Rise | VerbKind::Fall | VerbKind::Exceed))
                    && role == Role::Condition
                {
                    continue;
                }
                let is_passive = verb.is_passive || (verb.inflection == Inflection::Past && verb.kind.is_some());
                found.extend(self.said_of(subject, &Verb { is_passive, ..verb.clone() }, verb.end, role));
            }
            // In "exceeds 25 for 10 min or 32 for 3 s", both numbers are bounds.
            let is_bound =
                matches!(borrowed.kind, Some(VerbKind::Exceed | VerbKind::Undershoot)) && self.quantity(at).is_some();
            let mut shared = if is_bound || matches!(borrowed.kind, Some(VerbKind::Set | VerbKind::Change)) {
                borrowed.clone()
            } else {
                Verb::copula(at)
            };
            let start = self.modifiers(at, &mut shared);
            // After "is not below 3", a bare "or above 5" may or may not share the "not".
            if !latest.verb.is_negated || shared.is_negated || role == Role::Response {
                found.extend(
                    self.said_of(subject, &shared, start, role).into_iter().filter(|clause| clause.end > start),
                );
            }
            found.iter_mut().for_each(|clause| clause.value.elided = true);
        }
        // The doer goes on to another deed.
        let goes_on = |verb: &&Verb| {
            verb.is_modal
                || verb.inflection == Inflection::Third
                || (verb.inflection == Inflection::Base && latest.verb.is_modal)
        };
        for verb in verbs.iter().filter(|verb| !verb.is_passive || verb.kind.is_none()).filter(goes_on) {
            found.extend(self.acting(verb, role));
        }
        if matches!(borrowed.kind, Some(VerbKind::Set | VerbKind::Change | VerbKind::Limit)) && !latest.verb.is_negated
        {
            for subject in self.subjects(at).iter() {
                let clauses = self.said_of(&subject.value, &borrowed, subject.end, role).into_iter();
                let shared = clauses
                    .filter(|clause| clause.end > subject.end)
                    .map(|clause| clause.map(|clause| Clause { shares_verb: true, ..clause }));
                found.extend(shared.map(|clause| clause.plus(subject.cost)));
            }
        }
        for clause in &mut found {
            // In "shall immediately do this and do that", the deadline holds for both.
            if !clause.value.verb.is_modal && clause.value.verb.times.is_empty() && role == Role::Response {
                clause.value.verb.times.extend(
                    latest.verb.times.iter().filter(|time| matches!(time, Time::Within(_) | Time::Immediately)),
                );
            }
            clause.value.verb.is_modal = role == Role::Response && (clause.value.verb.is_modal || latest.verb.is_modal)
                || crate::segment::has_modal(&self.tokens[at..clause.end]);
            clause.cost += u32::from(clause.value.elided);
        }
        found
    }
}
