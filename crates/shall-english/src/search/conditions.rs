//! The pieces of conditions: markers, brackets, clauses, and how long they last.

use std::rc::Rc;

use shall_core::rule::{Bound, Condition};

use super::{Joint, Last, Link, Marker, Part, Path, Search, State};
use crate::clause::{Clause, Manner, Time};
use crate::lexicon::Role;
use crate::token::Tokens;

const STRONG: [(&str, Marker); 11] = [
    ("marker.if", Marker::If),
    ("marker.when", Marker::When),
    ("marker.while", Marker::While),
    ("marker.unless", Marker::Unless),
    ("marker.only", Marker::Only),
    ("marker.until", Marker::Until),
    ("marker.even", Marker::Even),
    ("marker.noun.when", Marker::When),
    ("marker.noun.while", Marker::While),
    ("marker.noun.unless", Marker::Unless),
    ("marker.noun.only", Marker::Only),
];
const WEAK: [(&str, Marker); 2] = [("marker.weak.while", Marker::While), ("marker.weak.when", Marker::When)];
const MAX_DEPTH: u8 = 6;

impl State {
    /// Whether a condition may come next.
    pub(super) fn wants_condition(self) -> bool {
        match self.last {
            Last::Marker => true,
            Last::Joint(joint, true) => joint.link != Link::Then,
            _ => false,
        }
    }

    pub(super) fn read_condition(&mut self) {
        if let Last::Joint(joint, _) = self.last {
            self.in_list = joint.link == Link::None;
        }
        self.last = Last::Condition;
    }

    pub(super) fn begin_condition(&mut self, marker: Marker, is_weak: bool) {
        self.is_trailing = match self.last {
            Last::Response | Last::Joint(Joint { link: Link::None, .. }, false) => self.has_main,
            Last::Opening | Last::Joint(_, false) => false,
            _ => self.is_trailing,
        };
        (self.last, self.marker, self.is_weak, self.in_list) = (Last::Marker, Some(marker), is_weak, false);
    }
}

/// The condition that a clause states after a marker.
fn condition_of(clause: &Clause, marker: Marker) -> Option<Condition> {
    let condition = clause.claim.condition().filter(|_| !clause.verb.is_modal && !clause.verb.is_only)?;
    let is_pressed_button = clause.subject.as_ref().is_some_and(|subject| subject.is_button());
    let condition = match (marker, clause.verb.manner()) {
        (Marker::If | Marker::When | Marker::Only, Manner::Change) | (Marker::When, Manner::Pressed) => condition.as_edge(),
        (Marker::If, Manner::Pressed) if is_pressed_button => condition.as_edge(),
        (Marker::If | Marker::When | Marker::Only | Marker::Until, _) => condition,
        _ => condition.as_level(),
    };
    match clause.verb.times[..] {
        [] => Some(condition),
        [Time::For(bound, time, _)] => Some(Condition::Held(Box::new(condition.as_level()), bound.unwrap_or(Bound::AtLeast), time)),
        _ => None,
    }
}

impl Search<'_> {
    /// Whether a word that has to open a condition stands here.
    pub(super) fn is_strong_marker(&self, at: usize) -> bool {
        let tokens = self.parser.tokens;
        let is_loose = ["outside", "following", "where", "once"].contains(&tokens.word(at)) && at > 0 && tokens.word(at - 1) != ",";
        !is_loose && (STRONG.iter().any(|(class, _)| tokens.phrase(at, class).is_some()) || tokens.phrase(at, "marker.unreadable").is_some())
    }

    pub(super) fn conditions(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        if state.last != Last::Marker && state.depth == 0 {
            self.markers(path, at, next);
        }
        if state.last == Last::Condition {
            if state.depth > 0 && tokens.word(at) == ")" {
                next.push(path.then(Part::Close, at + 1, path.open_list_cost(), |state| (state.depth, state.in_list) = (state.depth - 1, false)));
            }
            self.times_of_condition(path, at, next);
        }
        let Some(marker) = state.marker.filter(|_| state.wants_condition()) else { return };
        if tokens.word(at) == "(" && state.depth < MAX_DEPTH {
            next.push(path.then(Part::Open, at + 1, 1, |state| (state.last, state.depth, state.in_list) = (Last::Marker, state.depth + 1, false)));
        }
        let has_comma = matches!(state.last, Last::Joint(Joint { has_comma: true, link: Link::None }, _));
        // "while not" and "if not" negate the clause after them.
        let negation = tokens.any_of(at, &["not"]).filter(|_| !state.is_weak);
        for (start, is_negated) in [(at, false)].into_iter().chain(negation.map(|start| (start, true))) {
            for clause in self.parser.clauses(start, Role::Condition, &path.context, matches!(state.last, Last::Joint(..)) || !state.is_weak) {
                let Some(condition) = condition_of(&clause.value, marker).filter(|_| self.suits_marker(path, at, &clause.value)) else { continue };
                let part = Part::Condition(if is_negated { condition.negated() } else { condition }, clause.value.elided && state.last != Last::Marker);
                let cost = clause.cost + u32::from(has_comma) + 3 * u32::from(is_negated || (clause.value.elided && state.last == Last::Marker));
                next.push(path.then(part, clause.end, cost, State::read_condition).remembering(Role::Condition, Some(&Rc::new(clause.value))));
            }
        }
    }

    /// After a mere preposition, the name of a flag may be a place ("on the display") and no condition.
    fn suits_marker(&self, path: &Path, at: usize, clause: &Clause) -> bool {
        if !path.state.is_weak || path.state.last != Last::Marker {
            return true;
        }
        let is_of_inputs = || clause.claim.signals().iter().all(|&signal| self.parser.lexicon.is_input(signal));
        match self.parser.tokens.word(at.wrapping_sub(1)) {
            "by" => clause.verb.is_nominal() && (clause.verb.is_handling() || is_of_inputs()),
            "on" | "at" | "in" | "for" | "under" if clause.is_bare_flag() => is_of_inputs() || !path.state.has_main,
            _ => true,
        }
    }

    fn markers(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        let begin = |marker, end, cost, is_weak| path.then(Part::Marker(marker), end, cost + path.open_list_cost(), |state| state.begin_condition(marker, is_weak));
        for (class, marker) in STRONG {
            next.extend(tokens.phrases(at, class).map(|end| begin(marker, end, 0, false)));
        }
        for (class, marker) in WEAK {
            next.extend(tokens.phrase(at, class).map(|end| begin(marker, end, 6, true)));
        }
        if state.after_time {
            next.extend(tokens.phrases(at, "time.of").map(|end| begin(Marker::When, end, 0, false)));
            next.extend(tokens.phrases(at, "time.anchor").map(|end| path.then(Part::Filler, end, 12, |_| {})));
        }
        if state.last == Last::Opening && !state.has_main {
            let at_start = tokens.phrase(at, "initially").map(|end| begin(Marker::When, at, 0, false).then(Part::Condition(Condition::StartUp, false), end, 0, State::read_condition));
            next.extend(at_start);
            self.causes(&begin(Marker::When, at, 4, false), at, next);
        }
    }

    /// A cause as the subject of its sentence: "Pressing the button locks the doors".
    fn causes(&self, marked: &Path, at: usize, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        for clause in self.parser.clauses(at, Role::Condition, &marked.context, false).into_iter().filter(|clause| clause.value.verb.is_nominal()) {
            let Some(condition) = condition_of(&clause.value, Marker::When) else { continue };
            let cause = marked.then(Part::Condition(condition, false), clause.end, clause.cost, State::read_condition);
            let cause = cause.remembering(Role::Condition, Some(&Rc::new(clause.value)));
            // What follows has to be its verb, or more about the cause; another subject would make it a title.
            let follows = tokens.get(clause.end).is_some_and(|token| !token.is("determiner") && !token.is("be") && !token.words.is_empty());
            next.extend(follows.then_some(cause));
        }
    }

    fn times_of_condition(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let latest = path.context.latest[Role::Condition as usize].as_ref();
        let is_missing = latest.and_then(|clause| clause.claim.condition()).is_some_and(|condition| matches!(condition, Condition::Missing(_)));
        let is_positive = latest.is_some_and(|clause| !clause.verb.is_negated);
        for time in self.parser.times(at) {
            let part = match time.value {
                Time::For(bound, time, _) => Part::Held(bound.unwrap_or(Bound::AtLeast), time),
                Time::Within(time) if is_missing => Part::Held(Bound::AtLeast, time),
                other if path.state.is_trailing && is_positive && path.state.depth == 0 => Part::Time(other),
                _ => continue,
            };
            next.push(path.then(part, time.end, time.cost, |_| {}));
        }
    }
}
