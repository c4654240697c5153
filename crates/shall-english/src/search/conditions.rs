//! The pieces of conditions: markers, brackets, clauses, and how long they last.

use std::rc::Rc;

use shall_core::rule::{Bound, Condition};

use super::{Joint, Last, Link, Marker, Part, Path, Search, State};
use crate::class::Class;
use crate::clause::{Clause, Manner, Parse, Time};
use crate::lexicon::Role;
use crate::token::Tokens;

const STRONG: [(Class, Marker); 11] = [
    (Class::MarkerIf, Marker::If),
    (Class::MarkerWhen, Marker::When),
    (Class::MarkerWhile, Marker::While),
    (Class::MarkerUnless, Marker::Unless),
    (Class::MarkerOnly, Marker::Only),
    (Class::MarkerUntil, Marker::Until),
    (Class::MarkerEven, Marker::Even),
    (Class::MarkerNounWhen, Marker::When),
    (Class::MarkerNounWhile, Marker::While),
    (Class::MarkerNounUnless, Marker::Unless),
    (Class::MarkerNounOnly, Marker::Only),
];
const WEAK: [(Class, Marker); 2] = [(Class::MarkerWeakWhile, Marker::While), (Class::MarkerWeakWhen, Marker::When)];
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
        (self.last, self.has_condition) = (Last::Condition, true);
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
        (Marker::If | Marker::When | Marker::Only, Manner::Change) | (Marker::When, Manner::Pressed) => {
            condition.as_edge()
        }
        (Marker::If, Manner::Pressed) if is_pressed_button => condition.as_edge(),
        (Marker::If | Marker::When | Marker::Only | Marker::Until, _) => condition,
        // "at the transition from A to B" is an event, whatever its preposition.
        (Marker::While, Manner::Change) if clause.verb.is_nominal() && !clause.verb.is_gerund() => condition.as_edge(),
        _ => condition.as_level(),
    };
    match clause.verb.times[..] {
        [] => Some(condition),
        [Time::For(bound, time, _)] => {
            Some(Condition::Held(Box::new(condition.as_level()), bound.unwrap_or(Bound::AtLeast), time))
        }
        _ => None,
    }
}

impl Search<'_> {
    /// Whether a word that has to open a condition stands here.
    pub(super) fn is_strong_marker(&self, at: usize) -> bool {
        let tokens = self.parser.tokens;
        let is_loose = ["outside", "following", "where", "once"].contains(&tokens.word(at))
            && at > 0
            && tokens.word(at - 1) != ",";
        let is_complement = at > 0 && tokens[at - 1].is(Class::Be);
        !is_loose
            && !is_complement
            && (STRONG.iter().any(|&(class, _)| tokens.phrase(at, class).is_some())
                || tokens.phrase(at, Class::MarkerUnreadable).is_some())
    }

    pub(super) fn conditions(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        if state.last != Last::Marker && state.depth == 0 {
            self.markers(path, at, next);
        }
        if state.last == Last::Condition {
            if state.depth > 0 && tokens.word(at) == ")" {
                next.push(path.then(Part::Close, at + 1, path.open_list_cost(), |state| {
                    (state.depth, state.in_list) = (state.depth - 1, false)
                }));
            }
            self.times_of_condition(path, at, next);
            self.implied_joints(path, at, next);
        }
        let Some(marker) = state.marker.filter(|_| state.wants_condition()) else { return };
        if tokens.word(at) == "(" && state.depth < MAX_DEPTH {
            next.push(path.then(Part::Open, at + 1, 1, |state| {
                (state.last, state.depth, state.in_list) = (Last::Marker, state.depth + 1, false)
            }));
        }
        // In "on in Run and off in Idle", "off" is a response.
        if ["on", "off"].contains(&tokens.word(at))
            && ["in", "during"].contains(&tokens.word(at + 1))
            && state.is_trailing
            && state.last != Last::Marker
        {
            return;
        }
        let has_comma = matches!(state.last, Last::Joint(Joint { has_comma: true, link: Link::None }, _));
        // "while not" and "if not" negate the clause after them.
        let negation = tokens.any_of(at, &["not"]).filter(|_| !state.is_weak);
        for (start, is_negated) in [(at, false)].into_iter().chain(negation.map(|start| (start, true))) {
            let continues = match state.last {
                Last::Joint(joint, _) => joint.link != Link::None || !self.with_unread,
                _ => !state.is_weak,
            };
            for clause in self.parser.clauses(start, Role::Condition, &path.context, continues) {
                // Beside unread words, a bare noun is more likely a part of them than a condition of its own.
                if self.with_unread && clause.value.verb.is_absent() && !self.may_end_phrase(clause.end) {
                    continue;
                }
                // What follows "with" is a circumstance, and no event.
                let marker = if tokens.word(at.wrapping_sub(1)) == "with" && state.last != Last::Marker {
                    Marker::While
                } else {
                    marker
                };
                let Some(condition) =
                    condition_of(&clause.value, marker).filter(|_| self.suits_marker(path, at, &clause.value))
                else {
                    continue;
                };
                let part = Part::Condition(
                    if is_negated { condition.negated() } else { condition },
                    (clause.value.elided || tokens.word(at.wrapping_sub(1)) == "with") && state.last != Last::Marker,
                );
                let cost = clause.cost
                    + u32::from(has_comma)
                    + 3 * u32::from(is_negated)
                    + 7 * u32::from(clause.value.elided && state.last == Last::Marker);
                next.push(
                    path.then(part, clause.end, cost, State::read_condition)
                        .remembering(Role::Condition, Some(&Rc::new(clause.value))),
                );
            }
        }
    }

    fn may_end_phrase(&self, at: usize) -> bool {
        let ends = |token: &crate::token::Token| {
            token.words.is_empty() || token.is(Class::Determiner) || token.is(Class::And) || token.is(Class::Or)
        };
        self.parser.tokens.get(at).is_none_or(ends) || self.is_strong_marker(at) || !self.parser.times(at).is_empty()
    }

    /// "is in Run with no fault" and "if in Standby the button is pressed" have an "and" that is not spoken.
    fn implied_joints(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        // The place holds for all that follows, as if a comma stood after it.
        let joint = Joint { has_comma: tokens.word(at) != "with", link: Link::And };
        let opens_with_place =
            path.trail.as_ref().is_some_and(|trail| ["in", "during"].contains(&tokens.word(trail.0.tokens.start)));
        let end = tokens.any_of(at, &["with"]).or((opens_with_place && !path.state.is_weak).then_some(at));
        next.extend(
            end.map(|end| path.then(Part::Joint(joint), end, 4, |state| state.last = Last::Joint(joint, true))),
        );
    }

    /// "after 45 s in Purge" is a state that has lasted.
    fn lasting_states(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        for time in self
            .parser
            .times(at)
            .iter()
            .filter(|time| ["in", "of", "with"].contains(&self.parser.tokens.word(time.end)))
        {
            let Time::After(length, None) = time.value else { continue };
            let marked = path
                .then(Part::Marker(Marker::When), time.end + 1, 0, |state| state.begin_condition(Marker::When, false));
            for clause in self
                .parser
                .clauses(time.end + 1, Role::Condition, &path.context, false)
                .into_iter()
                .filter(|clause| clause.value.verb.is_nominal())
            {
                let Some(inner) = condition_of(&clause.value, Marker::While) else { continue };
                let held = Part::Condition(Condition::Held(Box::new(inner), Bound::AtLeast, length), false);
                next.push(
                    marked
                        .then(held, clause.end, clause.cost.saturating_sub(2), State::read_condition)
                        .remembering(Role::Condition, Some(&Rc::new(clause.value))),
                );
            }
        }
    }

    /// After a mere preposition, the name of a flag may be a place ("on the display") and no condition.
    fn suits_marker(&self, path: &Path, at: usize, clause: &Clause) -> bool {
        if !path.state.is_weak || path.state.last != Last::Marker {
            return true;
        }
        let is_of_inputs = || clause.claim.signals().iter().all(|&signal| self.parser.lexicon.is_input(signal));
        let latest = path.context.latest[Role::Condition as usize].as_ref();
        match self.parser.tokens.word(at.wrapping_sub(1)) {
            // In "no key is present in the rear zone", the place belongs to the clause before.
            "in" | "at" | "on"
                if clause.claim.signals().iter().all(|&signal| self.parser.lexicon.is_flag(signal))
                    && latest.is_some_and(|latest| latest.claim.signals() == clause.claim.signals()) =>
            {
                false
            }
            "by" => clause.verb.is_nominal() && (clause.verb.is_handling() || is_of_inputs()),
            "on" | "at" | "in" | "for" | "under" if clause.is_bare_flag() => is_of_inputs() || !path.state.has_main,
            _ => true,
        }
    }

    fn markers(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        let begin = |marker, end, cost, is_weak| {
            path.then(Part::Marker(marker), end, cost + path.open_list_cost(), |state| {
                state.begin_condition(marker, is_weak)
            })
        };
        for (class, marker) in STRONG {
            next.extend(tokens.phrases(at, class).map(|end| begin(marker, end, 0, false)));
        }
        for (class, marker) in WEAK {
            next.extend(tokens.phrase(at, class).map(|end| begin(marker, end, 6, true)));
        }
        if matches!(state.last, Last::Response | Last::Condition) && ["above", "below"].contains(&tokens.word(at)) {
            next.push(begin(Marker::While, at, if state.last == Last::Response { 6 } else { 12 }, true));
        }
        if state.after_time {
            next.extend(tokens.phrases(at, Class::TimeOf).map(|end| begin(Marker::When, end, 0, false)));
            next.extend(
                tokens
                    .phrases(at, Class::TimeAnchor)
                    .chain(tokens.phrase(at, Class::TimeItself))
                    .map(|end| path.then(Part::Filler, end, 12, |_| {})),
            );
        }
        if state.last == Last::Opening && !state.has_main {
            let at_start = tokens.phrase(at, Class::Initially).map(|end| {
                begin(Marker::When, at, 0, false).then(
                    Part::Condition(Condition::StartUp, false),
                    end,
                    0,
                    State::read_condition,
                )
            });
            next.extend(at_start);
            next.extend(tokens.any_of(at, &["should"]).map(|end| begin(Marker::If, end, 2, false)));
            // In terse writing, whatever stands before an arrow or a colon is the condition.
            let arrow = (at + 1..tokens.len()).find(|&at| ["->", "=>", "→", ":"].contains(&tokens.word(at)));
            let is_terse = arrow.is_some_and(|arrow| !crate::segment::has_modal(&tokens[..arrow]))
                && !self.is_strong_marker(at)
                && !state.has_condition;
            next.extend(is_terse.then(|| begin(Marker::If, at, 3, false)));
        }
        if !state.has_main
            && matches!(state.last, Last::Opening | Last::Joint(Joint { link: Link::None | Link::Then, .. }, true))
        {
            self.causes(&begin(Marker::When, at, 4, false), at, next);
        }
        self.lasting_states(path, at, next);
    }

    /// A cause as the subject of its sentence: "Pressing the button locks the doors".
    fn causes(&self, marked: &Path, at: usize, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        let may_cause = |clause: &Parse<Clause>| match clause.value.verb.is_nominal() {
            true if clause.value.verb.is_absent() => !self.with_unread,
            is_nominal => {
                is_nominal
                    || (at..clause.end).any(|at| tokens.word(at) == "being")
                    || (clause.value.verb.lacks_verb() && clause.value.subject.is_some())
            }
        };
        for clause in self.parser.clauses(at, Role::Condition, &marked.context, false).into_iter().filter(may_cause) {
            let Some(condition) = condition_of(&clause.value, Marker::When) else { continue };
            let read = |state: &mut State| {
                state.read_condition();
                state.is_cause = !tokens[at].is(Class::Preposition);
            };
            let cause = marked.then(Part::Condition(condition, false), clause.end, clause.cost, read);
            next.push(cause.remembering(Role::Condition, Some(&Rc::new(clause.value))));
        }
    }

    fn times_of_condition(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let latest = path.context.latest[Role::Condition as usize].as_ref();
        let is_missing = latest
            .and_then(|clause| clause.claim.condition())
            .is_some_and(|condition| matches!(condition, Condition::Missing(_)));
        let is_positive = latest.is_some_and(|clause| !clause.verb.is_negated);
        let tokens = self.parser.tokens;
        let for_all = tokens
            .any_of(tokens.skip_any(at, &[","]), &["both", "all", "simultaneously", "together"])
            .or(tokens.phrase(tokens.skip_any(at, &[","]), Class::Lasts));
        let start = for_all.map(|end| tokens.skip_any(end, &[","]));
        // Between two commas after a leading condition, a duration is that condition's.
        let set_off = tokens
            .any_of(at, &[","])
            .filter(|_| !path.state.is_trailing)
            .into_iter()
            .flat_map(|start| self.parser.times(start));
        let set_off = set_off.filter(|time| tokens.word(time.end) == "," && matches!(time.value, Time::For(..)));
        for time in self.parser.times(start.unwrap_or(at)).iter().chain(set_off) {
            let part = match time.value {
                Time::For(bound, time, _) => Part::Held(bound.unwrap_or(Bound::AtLeast), time, for_all.is_some()),
                Time::Within(time) if is_missing => Part::Held(Bound::AtLeast, time, false),
                other if path.state.is_trailing && is_positive && path.state.depth == 0 => Part::Time(other),
                _ => continue,
            };
            next.push(path.then(part, time.end, time.cost, |_| {}));
        }
    }
}
