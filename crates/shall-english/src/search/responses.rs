//! The pieces of main clauses: responses, their times, priorities, and what refines an earlier response.

use std::rc::Rc;

use shall_core::rule::{Party, Response};

use super::{Joint, Last, Link, Marker, Part, Path, Search, State};
use crate::class::Class;
use crate::clause::{Claim, Clause, Parse, ends_noun};
use crate::lexicon::Role;
use crate::token::Tokens;
use crate::word::Cost;

impl State {
    /// The cost of a main clause here; `None` if there can be none.
    pub(super) fn main_cost(self) -> Option<Cost> {
        let open_list = if self.in_list { 8 } else { 0 };
        match self.last {
            _ if self.depth > 0 => None,
            Last::Opening => Some(0),
            Last::Marker | Last::Response => None,
            // A cause needs a verb of its own; with another subject after it, it is a title.
            Last::Condition | Last::Joint(Joint { link: Link::None, .. }, true) if self.is_cause => None,
            Last::Condition => (!self.is_trailing).then_some(3 + open_list),
            Last::Joint(Joint { link: Link::And | Link::Or, .. }, true) => self.is_trailing.then_some(2 + open_list),
            Last::Joint(_, true) => Some(open_list),
            Last::Joint(joint, false) => Some(u32::from(joint.link == Link::None)),
        }
    }

    pub(super) fn read_main(&mut self) {
        self.in_list = matches!(self.last, Last::Joint(Joint { link: Link::None, .. }, false)) && self.has_main;
        (self.last, self.marker, self.has_main, self.after_unread, self.is_cause) =
            (Last::Response, None, true, None, false);
    }
}

impl Search<'_> {
    pub(super) fn responses(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        if state.depth == 0 && !matches!(state.last, Last::Marker | Last::Condition) {
            for time in self.parser.times(at) {
                let after = if state.last == Last::Response { Last::Response } else { Last::Opening };
                let is_after_main = matches!(state.last, Last::Joint(Joint { link: Link::None, .. }, false));
                let timed = |last: Last| {
                    path.then(Part::Time(time.value), time.end, time.cost, |state| {
                        (state.last, state.after_time) = (last, true)
                    })
                };
                next.extend([timed(after)].into_iter().chain(is_after_main.then(|| timed(Last::Response))));
            }
        }
        if let Some((quantity, end)) =
            tokens.phrase(at, Class::Hysteresis).and_then(|start| Some((self.parser.quantity(start)?, start + 1)))
        {
            next.extend((state.last != Last::Marker).then(|| path.then(Part::Hysteresis(quantity), end, 0, |_| {})));
        }
        if state.last == Last::Response {
            self.elaborations(path, at, next);
        }
        if state.is_cause && state.last == Last::Condition && state.depth == 0 {
            self.parser.effects(at).into_iter().for_each(|clause| self.response(path, clause, 0, next));
        }
        let Some(cost) = state.main_cost() else { return };
        let mut clauses = self.parser.clauses(at, Role::Response, &path.context, true);
        if state.is_cause {
            // "causes a lockout".
            let states = self.parser.clauses(at, Role::Condition, &path.context, false).into_iter();
            clauses.extend(states.filter(|clause| {
                clause.value.verb.is_absent()
                    && clause.value.claim.signals().iter().all(|&signal| !self.parser.lexicon.is_input(signal))
            }));
        }
        for clause in clauses {
            self.response(path, clause, cost, next);
        }
        self.special_mains(path, at, cost, next);
    }

    /// "with a brightness of 50 %" and "by setting the flag" say more of the response before them.
    fn elaborations(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        let joint = Joint { has_comma: false, link: Link::And };
        if let Some(start) = tokens.any_of(at, &["with", "and"]) {
            let joined = path.then(Part::Joint(joint), start, 2, |state| state.last = Last::Joint(joint, false));
            self.parser.attributes(start).into_iter().for_each(|clause| self.response(&joined, clause, 0, next));
        }
        if let Some(start) = tokens.any_of(at, &["by"]) {
            let joined = path.then(Part::Means, start, 8, |state| {
                (state.last, state.after_unread) = (Last::Joint(joint, false), None)
            });
            let clauses = self.parser.clauses(start, Role::Response, &path.context, false).into_iter();
            clauses
                .filter(|clause| clause.value.verb.is_nominal() && !clause.value.verb.is_handling())
                .for_each(|clause| self.response(&joined, clause, 0, next));
        }
    }

    fn response(&self, path: &Path, parse: Parse<Clause>, mut cost: Cost, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        let (at, mut clause) = (path.end(), parse.value);
        let has_own_modal = crate::segment::has_modal(&tokens[at..parse.end])
            || tokens[at..parse.end].iter().any(|token| token.is(Class::ModalPermissive));
        let latest = path.context.latest[Role::Response as usize].as_ref().filter(|_| state.has_main);
        if let Last::Joint(joint, false) = state.last {
            // What follows unread words with no verb of its own may be a part of what they say.
            if state
                .after_unread
                .is_some_and(|is_negated| !has_own_modal && (is_negated || !clause.verb.is_imperative()))
            {
                return;
            }
            // The "not" of "shall not A or B" holds for both. After "and" it may or may not.
            if latest.is_some_and(|latest| latest.verb.is_negated)
                && !has_own_modal
                && (clause.elided || clause.verb.is_imperative())
            {
                match joint.link {
                    Link::Or => (clause.claim, clause.verb.is_negated) = (clause.claim.negated_if(true), true),
                    _ if tokens.word(at - 1) == "but" => {}
                    _ => return,
                }
            }
        }
        let follows_cause = matches!(state.last, Last::Joint(Joint { link: Link::Then | Link::And, .. }, _));
        let is_terse = clause.verb.is_absent() && !self.with_unread;
        if clause.verb.is_nominal() && !(is_terse || (follows_cause && (state.is_cause || !clause.verb.is_absent()))) {
            return;
        }
        let defined = || {
            Some(vec![Response::State(clause.subject.as_ref()?.name()?, true)])
                .filter(|_| clause.verb.is_definitional && matches!(clause.claim, Claim::Holds(_)))
        };
        let Some(responses) = clause.claim.responses(self.parser.lexicon.signals).or_else(defined) else { return };
        let is_demand = clause.verb.is_modal || clause.verb.is_imperative();
        if is_demand
            && state.has_main
            && !state.has_modal
            && matches!(state.last, Last::Joint(Joint { link: Link::None | Link::Then, .. }, _))
        {
            return;
        }
        // Where one clause of a sentence has "shall", a clause without it is more likely a condition.
        cost += parse.cost
            + if is_demand {
                5 * Cost::from(state.has_main && !state.has_modal)
            } else {
                1 + 4 * Cost::from(state.has_modal)
            };
        let clause = Rc::new(clause);
        let read = |state: &mut State| {
            state.read_main();
            state.has_modal |= is_demand;
        };
        next.push(
            path.then(Part::Response(responses, clause.clone()), parse.end, cost, read)
                .remembering(Role::Response, Some(&clause)),
        );
    }

    fn special_mains(&self, path: &Path, at: usize, cost: Cost, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        let main = |part: Part, end: usize, extra: Cost| path.then(part, end, cost + extra, State::read_main);
        for (class, excludes) in [(Class::Exception, true), (Class::Restriction, false)] {
            next.extend(
                tokens
                    .phrases(at, class)
                    .filter(|_| !path.state.has_main)
                    .map(|end| main(Part::Restriction { excludes }, end, 0)),
            );
        }
        for winner in if self.has_priority { self.sides(at) } else { Vec::new() } {
            for loser in tokens.phrase(winner.end, Class::Priority).into_iter().flat_map(|start| self.sides(start)) {
                next.push(main(Part::Priority(winner.value.clone(), loser.value), loser.end, winner.cost + loser.cost));
            }
        }
        // The subject of these needs no meaning of its own.
        let Some(verb) =
            (at + 1..tokens.len()).find(|&at| ends_noun(tokens, at) || tokens.phrase(at, Class::Means).is_some())
        else {
            return;
        };
        let after_be = tokens.phrase(tokens.skip(verb, Class::Modal), Class::Be);
        next.extend(
            after_be
                .and_then(|start| tokens.phrase(tokens.skip_any(start, &["left"]), Class::Unspecified))
                .map(|end| main(Part::Unspecified, end, 0)),
        );
        if let (Some(start), [.., last]) = (after_be, &tokens[at..verb])
            && ["ratio", "frequency", "rate", "cycle"].contains(&last.lower)
            && tokens[at..verb - 1].iter().all(|token| {
                token.is(Class::Determiner)
                    || ["pulse", "flashing", "flash", "blink", "blinking", "duty", "on", "off"].contains(&token.lower)
            })
        {
            next.extend(
                self.parser
                    .flashing_value(start, last.lower)
                    .map(|flashing| main(Part::Flashing(flashing.value), flashing.end, 0)),
            );
        }
        if let Some((end, clause)) = tokens.phrase(verb, Class::Means).zip(self.parser.defined_state(at..verb)) {
            let responses = clause.claim.responses(self.parser.lexicon.signals).unwrap_or_default();
            let defined = main(Part::Response(responses, Rc::new(clause)), verb, 0);
            next.push(defined.then(Part::Marker(Marker::If), end, 0, |state| state.begin_condition(Marker::If, false)));
        }
    }

    /// The sides of a priority that begin at a position: one party, or a list of requirements.
    fn sides(&self, at: usize) -> Vec<Parse<Vec<Party>>> {
        let tokens = self.parser.tokens;
        let is_requirement = |party: &Party| matches!(party, Party::Requirement(_));
        let mut found: Vec<_> = self.parties(at).into_iter().map(|party| party.map(|party| vec![party])).collect();
        let mut list = found.iter().find(|side| side.value.iter().all(is_requirement)).cloned();
        while let Some(side) = list.take() {
            let next = tokens.skip(tokens.skip_any(side.end, &[","]), Class::And);
            let more = self.parties(next).into_iter().find(|party| next > side.end && is_requirement(&party.value));
            list = more.map(|party| party.map(|party| [side.value, vec![party]].concat()));
            found.extend(list.clone());
        }
        found
    }

    /// The parties to a priority that begin at a position: a requirement, or a function that a condition sets off.
    fn parties(&self, at: usize) -> Vec<Parse<Party>> {
        let (tokens, lexicon) = (self.parser.tokens, self.parser.lexicon);
        let mut found = Vec::new();
        let requirement =
            |id: &str, end| lexicon.ids.contains(id).then(|| Parse::new(Party::Requirement(id.to_owned()), end, 0));
        let start = tokens.skip(tokens.skip(at, Class::Reference), Class::Reference);
        found.extend(tokens.get(start).and_then(|token| requirement(token.text, start + 1)));
        if tokens.word(at) == "this" {
            found.extend(requirement(
                self.own_id,
                tokens.skip_any(tokens.skip(at + 1, Class::Reference), &["rule", "function", "behaviour", "behavior"]),
            ));
        }
        let run = (at..tokens.len()).take_while(|&at| !ends_noun(tokens, at)).take(6);
        found.extend(run.filter_map(|last| requirement(tokens[last].gloss.as_ref()?, last + 1)));
        for clause in self
            .parser
            .clauses(at, Role::Condition, &Default::default(), false)
            .into_iter()
            .filter(|clause| clause.value.verb.is_nominal() || clause.value.subject.is_none())
        {
            let end = tokens.skip_any(clause.end, &["function", "request", "control"]);
            found.extend(
                clause
                    .value
                    .claim
                    .condition()
                    .map(|condition| Parse::new(Party::Condition(condition.as_level()), end, clause.cost + 1)),
            );
        }
        found
    }
}
