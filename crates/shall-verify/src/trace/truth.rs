//! What is known of a condition at a moment.

use std::rc::Rc;

use shall_core::rule::{Bound, Condition, Constraint, Expr, Source, Timing};
use shall_core::{Duration, Num, SignalId, ValueSet, fold_name};

use super::{At, Trace};

/// What is known of a condition. Ordered so that "and" is the minimum and "or" the maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Truth {
    False,
    Unknown,
    True,
}

impl Truth {
    /// A truth that is known.
    pub fn of(known: bool) -> Self {
        if known { Self::True } else { Self::False }
    }

    /// The opposite.
    pub fn negated(self) -> Self {
        [Self::True, Self::Unknown, Self::False][self as usize]
    }

    /// Whether a signal that has one of the `possible` values is among the `wanted` ones.
    pub fn among(possible: &ValueSet, wanted: &ValueSet) -> Self {
        if possible.is_disjoint(wanted) {
            Self::False
        } else if possible.is_subset(wanted) {
            Self::True
        } else {
            Self::Unknown
        }
    }
}

/// Whether a condition that has lasted at least this long has been held for `time`.
pub(super) fn has_lasted(lasted: Duration, bound: Bound, time: Duration) -> bool {
    if bound == Bound::MoreThan { lasted > time } else { lasted >= time }
}

impl Trace<'_> {
    /// The value of a signal in an expression: now, or `before` for an earlier value.
    pub(crate) fn leaf(&self, leaf: &Expr, at: At, before: At) -> Option<Num> {
        match leaf {
            Expr::Signal(signal) => self.known(*signal, at)?.single(),
            Expr::Previous(signal) => self.known(*signal, before)?.single(),
            _ => None,
        }
    }

    /// The moment before the latest stimulus, which is what "previous" means in a condition.
    fn before_stimulus(&self, at: At) -> At {
        (1..=at).rev().find(|&at| !self.moments[at].changed.is_empty()).map_or(0, |stimulus| stimulus - 1)
    }

    fn satisfies(&self, possible: Option<&ValueSet>, constraint: &Constraint, at: At) -> Truth {
        if let (Some(value), Constraint::Compare(comparer, Expr::Number(bound))) =
            (possible.and_then(ValueSet::single), constraint)
        {
            return Truth::of(comparer.holds(value, *bound));
        }
        let wanted = || constraint.values(&|leaf| self.leaf(leaf, at, self.before_stimulus(at)));
        possible.and_then(|possible| Some(Truth::among(possible, &wanted()?))).unwrap_or(Truth::Unknown)
    }

    pub(crate) fn holds(&self, signal: SignalId, constraint: &Constraint, at: At) -> Truth {
        self.satisfies(self.known(signal, at), constraint, at)
    }

    /// The truth of a condition. An edge counts as the level that it leads to.
    pub(crate) fn truth(&self, condition: &Condition, at: At) -> Truth {
        let found = match condition {
            Condition::Level(Expr::Signal(signal), constraint)
            | Condition::Edge { signal, to: Some(constraint), .. } => self.holds(*signal, constraint, at),
            Condition::Level(subject, constraint) => {
                let value = subject.evaluate(&|leaf| self.leaf(leaf, at, self.before_stimulus(at)));
                self.satisfies(value.map(ValueSet::point).as_ref(), constraint, at)
            }
            Condition::Edge { signal, from: Some(from), to: None } => self.holds(*signal, from, at).negated(),
            Condition::Held(inner, bound, time) if !bound.is_brief() => match self.truth(inner, at) {
                Truth::True => {
                    let onset = self.onset(inner, at);
                    let lasted = self.elapsed(onset, at);
                    let is_certain_onset = onset > 0 && self.truth(inner, onset - 1) == Truth::False;
                    match (has_lasted(lasted.min, *bound, *time), has_lasted(lasted.max, *bound, *time)) {
                        (true, _) => Truth::True,
                        (_, false) if is_certain_onset => Truth::False,
                        _ => Truth::Unknown,
                    }
                }
                other => other,
            },
            Condition::Missing(source) => self.is_missing(source, at),
            Condition::State(state) => self.state(state).map_or(Truth::Unknown, |truths| truths[at]),
            Condition::Not(inner) => self.truth(inner, at).negated(),
            Condition::All(parts) => parts.iter().map(|part| self.truth(part, at)).min().unwrap_or(Truth::True),
            Condition::Any(parts) => parts.iter().map(|part| self.truth(part, at)).max().unwrap_or(Truth::False),
            Condition::Edge { .. } | Condition::Held(..) | Condition::StartUp | Condition::Unread(_) => Truth::Unknown,
        };
        if found == Truth::Unknown { self.assumed_truth(condition) } else { found }
    }

    fn assumed_truth(&self, condition: &Condition) -> Truth {
        let mut assumed = self.model.settings.assume.iter().flat_map(Condition::conjuncts);
        let decides = |assumption: &Condition| {
            (assumption == condition || assumption.negated() == *condition).then(|| Truth::of(assumption == condition))
        };
        assumed.find_map(decides).unwrap_or(Truth::Unknown)
    }

    /// The first moment of the unbroken stretch, up to `at`, in which a condition is known true.
    pub(crate) fn onset(&self, condition: &Condition, at: At) -> At {
        let goes_back = |&earlier: &At| {
            self.moments[earlier].epoch == self.moments[at].epoch && self.truth(condition, earlier) == Truth::True
        };
        (0..at).rev().take_while(goes_back).last().unwrap_or(at)
    }

    fn interruption(&self, names: [Option<&str>; 2], at: At) -> Option<(At, bool)> {
        if self.interruptions.is_empty() {
            return None;
        }
        let names = names.map(|name| name.map(fold_name));
        let mut earlier = self.interruptions.iter().rev().filter(|(when, ..)| *when <= at);
        earlier
            .find(|(_, message, _)| names.iter().flatten().any(|name| name == message))
            .map(|(when, _, stopped)| (*when, *stopped))
    }

    fn names_of(&self, signal: SignalId) -> [Option<&str>; 2] {
        let signal = &self.model.signals[signal];
        [Some(&signal.name), signal.message.as_deref()]
    }

    /// What the bench sets on a stopped message does not reach the system.
    pub(super) fn is_stopped(&self, signal: SignalId, at: At) -> bool {
        self.interrupts()
            && self.interruption(self.names_of(signal), at).is_some_and(|(_, stopped)| stopped)
            && !self.model.is_output(signal)
    }

    fn is_missing(&self, source: &Source, at: At) -> Truth {
        let (names, carried) = match source {
            Source::Signal(signal) => (self.names_of(*signal), std::slice::from_ref(signal)),
            Source::Message(message) => ([Some(message.as_str()), None], self.model.signals.in_message(message)),
        };
        match self.interruption(names, at) {
            Some((when, stopped)) if self.moments[when].epoch == self.moments[at].epoch => Truth::of(stopped),
            None if carried.iter().any(|&signal| self.known(signal, at).is_some()) => Truth::False,
            _ => Truth::Unknown,
        }
    }

    /// A named state at every moment; `None` inside its own definition.
    fn state(&self, state: &str) -> Option<Rc<[Truth]>> {
        if !self.settled {
            return None;
        }
        if let Some(known) = self.states.borrow().get(state) {
            return known.clone();
        }
        self.states.borrow_mut().insert(state.to_owned(), None);
        let truths: Rc<[Truth]> = self.follow_state(state).into();
        self.states.borrow_mut().insert(state.to_owned(), Some(truths.clone()));
        Some(truths)
    }

    /// A state holds where a rule begins it. It lasts beyond that rule's trigger if that was an event, or if other
    /// rules end it, until one of them may have fired.
    fn follow_state(&self, state: &str) -> Vec<Truth> {
        let model = self.model;
        let own = Condition::State(state.to_owned());
        let setters = model.setters(state);
        let has_enders = setters.iter().any(|(_, begins)| !begins);
        let episodes: Vec<_> = setters.iter().map(|&(case, _)| self.find_episodes(case, Some(&own))).collect();
        let (mut truth, mut latched) = (Truth::Unknown, false);
        let mut at_moment = |at: At| {
            let (mut demanded, mut possible) = ([false; 2], [false; 2]);
            let mut all_off = true;
            for (&(case, begins), episodes) in setters.iter().zip(&episodes) {
                let timing = &model.compiled(case).rule.timing;
                let is_plain = Timing { immediately: false, within: None, ..timing.clone() } == Timing::default();
                let active = episodes
                    .iter()
                    .find(|episode| if episode.is_event { episode.start == at } else { self.covers(episode, at) });
                let is_held = model.cases[case].literals.iter().any(|literal| matches!(literal, Condition::Held(..)));
                let others = || model.cases[case].literals.iter().filter(|literal| !literal.leaves().contains(&&own));
                let is_off = others().any(|literal| self.truth(literal, at) == Truth::False);
                demanded[usize::from(begins)] |= active.is_some() && is_plain;
                possible[usize::from(begins)] |= self.may_fire(case, at) || (!is_off && (is_held || !is_plain));
                latched |= begins && is_plain && active.is_some_and(|episode| episode.is_event || has_enders);
                all_off &= !begins || is_off;
            }
            if at > 0 && self.moments[at].epoch != self.moments[at - 1].epoch {
                (truth, latched) = (Truth::Unknown, false);
            }
            truth = match (demanded, truth) {
                ([false, true], _) if !possible[0] => Truth::True,
                ([true, false], _) => Truth::False,
                ([false, false], Truth::True) if latched && !possible[0] => Truth::True,
                ([false, false], Truth::False) if !possible[1] => Truth::False,
                ([false, false], _) if all_off && !latched && !setters.is_empty() => Truth::False,
                _ => Truth::Unknown,
            };
            truth
        };
        (0..self.moments.len()).map(&mut at_moment).collect()
    }
}
