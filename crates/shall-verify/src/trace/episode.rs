//! The stretches of a test in which a rule's scope and trigger are known to be true.

use std::rc::Rc;

use shall_core::Duration;
use shall_core::rule::{Bound, Condition, Expr, Literal, Response};
use shall_core::timeline::Phase;
use smallvec::{SmallVec, smallvec};

use super::truth::has_lasted;
use super::{At, Kind, Origin, Span, Trace, Truth};
use crate::model::CaseId;

/// A time from which the trigger counts.
#[derive(Clone, Debug)]
struct Anchor {
    /// Where only a check shows the trigger, it came about somewhere between these two.
    earliest: At,
    latest: At,
    /// How long it has to be held from there.
    held: Option<(Bound, Duration)>,
}

/// One occurrence of a trigger.
#[derive(Clone, Debug)]
pub(crate) struct Episode {
    pub start: At,
    /// The first moment after it.
    pub end: At,
    /// The last moment before the trigger; `None` if it was true from the test's beginning.
    pub before: Option<At>,
    /// Whether the trigger is an event, such as an edge, as opposed to a level.
    pub is_event: bool,
    /// When an edge was undone.
    pub undone: Option<At>,
    /// The case of the `until` that ends it.
    pub released_by: Option<CaseId>,
    /// Whether it is an edge whose earlier value is unknown.
    pub is_assumed: bool,
    anchors: SmallVec<[Anchor; 1]>,
}

/// The literals of a case, by how they are followed through time.
#[derive(Default)]
struct Parts<'a> {
    events: SmallVec<[&'a Literal; 4]>,
    /// Levels, and held levels, that have to stay true.
    standing: SmallVec<[&'a Literal; 4]>,
    /// Levels on what the rule itself changes, or that an `until` outlasts: true at the start only.
    opening: SmallVec<[&'a Literal; 4]>,
}

/// A held level without its time; any other literal as it is.
fn untimed(literal: &Literal) -> &Condition {
    match literal {
        Condition::Held(inner, ..) => inner,
        _ => literal,
    }
}

impl Trace<'_> {
    pub(crate) fn episodes(&self, case: CaseId) -> Rc<[Episode]> {
        if let Some(known) = self.episodes.borrow().get(&case) {
            return known.clone();
        }
        let found: Rc<[Episode]> = self.find_episodes(case, None).into();
        self.episodes.borrow_mut().insert(case, found.clone());
        found
    }

    /// The episode in which the trigger is true at a moment or, for a hold, at some time of its `length`.
    pub(crate) fn episode_at(&self, case: CaseId, at: At, length: Duration) -> Option<Episode> {
        let episodes = self.episodes(case);
        let episode = episodes[..episodes.partition_point(|episode| episode.start <= at)].last()?;
        (at < episode.end
            && self.unripe(episode, at, length).is_none()
            && self.doubtful_output(case, episode, at).is_none())
        .then(|| episode.clone())
    }

    pub(super) fn covers(&self, episode: &Episode, at: At) -> bool {
        (episode.start..episode.end).contains(&at) && self.unripe(episode, at, Duration::ZERO).is_none()
    }

    /// How long a trigger has been held and has to be, if that is not yet enough.
    pub(crate) fn unripe(&self, episode: &Episode, at: At, length: Duration) -> Option<(Span, Bound, Duration)> {
        episode.anchors.iter().find_map(|anchor| {
            let ((bound, time), lasted) = (anchor.held?, self.elapsed(anchor.latest, at));
            (!has_lasted(lasted.min + length, bound, time)).then_some((lasted, bound, time))
        })
    }

    /// The time from the trigger to `length` after a moment.
    pub(crate) fn since(&self, episode: &Episode, at: At, length: Duration) -> Span {
        let each = episode.anchors.iter().map(|anchor| {
            let held = anchor.held.map(|(_, time)| time).unwrap_or_default();
            Span {
                min: self.elapsed(anchor.latest, at).min + length - held,
                max: self.elapsed(anchor.earliest, at).max + length - held,
            }
        });
        each.reduce(|a, b| Span { min: a.min.min(b.min), max: a.max.min(b.max) }).unwrap_or_default()
    }

    /// A level on an output that an event needs, and that is known neither before the event nor at the check.
    pub(crate) fn doubtful_output(&self, case: CaseId, episode: &Episode, at: At) -> Option<&Literal> {
        let before = episode.before.filter(|_| episode.is_event)?;
        self.parts(case, None).standing.into_iter().filter(|literal| self.is_on_output(literal)).find(|literal| {
            let [then, now] = [before, at].map(|at| self.truth(untimed(literal), at));
            now == Truth::False || then.max(now) != Truth::True
        })
    }

    fn is_on_output(&self, literal: &Literal) -> bool {
        literal.reads(&mut |signal| self.model.is_output(signal))
    }

    fn parts<'s>(&'s self, case: CaseId, ignored: Option<&Condition>) -> Parts<'s> {
        let (rule, case) = (&self.model.compiled(case).rule, &self.model.cases[case]);
        let is_driven = |signal| {
            rule.responses.iter().any(|response| matches!(response, Response::Signal(own, _) if *own == signal))
        };
        let outlasted = |literal: &Literal| {
            rule.timing.until.is_some() && !literal.leaves().iter().any(|leaf| rule.scope.leaves().contains(leaf))
        };
        let mut parts = Parts::default();
        for literal in
            case.literals.iter().filter(|literal| ignored.is_none_or(|ignored| !literal.leaves().contains(&ignored)))
        {
            match literal {
                Condition::Edge { .. } | Condition::StartUp => parts.events.push(literal),
                Condition::Held(_, bound, _) if bound.is_brief() => parts.events.push(literal),
                _ if !case.bare && (literal.reads(&mut { is_driven }) || outlasted(literal)) => {
                    parts.opening.push(literal)
                }
                _ => parts.standing.push(literal),
            }
        }
        parts
    }

    /// Finds the episodes of a case, leaving out its literals on the state `ignored`.
    pub(super) fn find_episodes(&self, case: CaseId, ignored: Option<&Condition>) -> Vec<Episode> {
        let parts = self.parts(case, ignored);
        let mut episodes: Vec<Episode> = Vec::new();
        let mut was_true = false;
        let is_on_input = |literal: &&Literal| {
            matches!(untimed(literal), Condition::Level(Expr::Signal(signal), wanted) if !wanted.reads(&mut |_| true)
                && !self.model.is_output(*signal) && self.observations(*signal).is_empty())
        };
        // What the test only sets stays as it is until the next stimulus.
        let is_of_inputs = parts.opening.is_empty() && parts.standing.iter().all(is_on_input);
        for at in 0..self.moments.len() {
            let is_opaque = matches!(self.moments[at].kind, Kind::Opaque(_));
            let is_true =
                !is_opaque && if is_of_inputs && self.is_quiet(at) { was_true } else { self.levels_hold(&parts, at) };
            let opened = if is_opaque {
                None
            } else if parts.events.is_empty() {
                (is_true && !was_true).then(|| self.level_at(&parts, at))
            } else {
                self.event_at(&parts, at)
            };
            was_true = is_true;
            if let Some(open) = episodes.last_mut().filter(|open| open.end == At::MAX) {
                // What the rule itself changes cannot open a second episode inside the first.
                let restarts = opened.is_some() && open.is_event;
                if is_opaque || restarts || !((is_true && parts.opening.is_empty()) || self.continues(&parts, open, at))
                {
                    open.end = at;
                } else {
                    if open.undone.is_none() && parts.events.iter().any(|event| self.is_undone(event, open.start, at)) {
                        open.undone = Some(at);
                    }
                    if let Some(release) = self.release_at(case, at) {
                        (open.end, open.released_by) = (at, Some(release));
                    }
                    continue;
                }
            }
            episodes.extend(opened.filter(|_| self.release_at(case, at).is_none()));
        }
        episodes.iter_mut().for_each(|episode| episode.end = episode.end.min(self.moments.len()));
        episodes
    }

    /// Whether a moment only waits or looks, and does not follow an opaque step.
    fn is_quiet(&self, at: At) -> bool {
        matches!(self.moments[at].kind, Kind::Wait | Kind::Look)
            && !matches!(self.moments[at - 1].kind, Kind::Opaque(_))
    }

    fn release_at(&self, case: CaseId, at: At) -> Option<CaseId> {
        let releases = self.model.compiled(case).releases.iter().filter(|_| !self.model.cases[case].bare);
        let is_due = |&release: &CaseId| {
            self.episode_at(release, at, Duration::ZERO).is_some_and(|episode| !episode.is_event || episode.start == at)
        };
        releases.copied().find(is_due)
    }

    /// A stimulus may itself end what is known of an output, so an opening level is read just before it.
    fn opening_holds(&self, literal: &Literal, at: At) -> bool {
        let set_now = |signal| self.history(signal, at).last().is_some_and(|fact| fact.at == at);
        let just_before =
            self.moments[at].kind == Kind::Stimulus && self.is_on_output(literal) && !literal.reads(&mut { set_now });
        self.truth(untimed(literal), if just_before { at - 1 } else { at }) == Truth::True
    }

    fn levels_hold(&self, parts: &Parts, at: At) -> bool {
        parts.events.is_empty()
            && parts.standing.iter().all(|literal| self.truth(untimed(literal), at) == Truth::True)
            && parts.opening.iter().all(|literal| self.opening_holds(literal, at))
    }

    fn continues(&self, parts: &Parts, open: &Episode, at: At) -> bool {
        let stands = |literal: &&Literal| match self.truth(untimed(literal), at) {
            Truth::True => true,
            Truth::Unknown => open.is_event && self.is_on_output(literal),
            Truth::False => false,
        };
        // A held opening level has to last until its time is up.
        let broken_early = |literal: &&Literal| {
            matches!(literal, Condition::Held(..))
                && self.truth(untimed(literal), at) == Truth::False
                && self.unripe(open, at, Duration::ZERO).is_some()
        };
        let after_start_up =
            parts.events.contains(&&Condition::StartUp) && at > 1 && !self.moments[at].changed.is_empty();
        parts.standing.iter().all(stands) && !parts.opening.iter().any(broken_early) && !after_start_up
    }

    /// The earliest moment at which something that only the check at `at` shows can have come about.
    fn earliest(&self, at: At) -> At {
        let is_plain_check = self.moments[at].kind == Kind::Look && self.elapsed(at - 1, at).max == Duration::ZERO;
        let is_cause = |&at: &At| {
            !self.moments[at].changed.is_empty() || matches!(self.moments[at].kind, Kind::Start | Kind::Opaque(_))
        };
        if is_plain_check { (0..at).rev().find(is_cause).unwrap_or(0) } else { at }
    }

    /// The episode of levels that have become true at a moment.
    fn level_at(&self, parts: &Parts, at: At) -> Episode {
        let levels = || parts.standing.iter().chain(&parts.opening);
        let mut earliest = self.earliest(at);
        // Where only a check completes the trigger, it may have been true since the inputs were set.
        let inputs = levels().filter(|literal| earliest < at && !self.is_on_output(literal));
        let inputs = Condition::all(inputs.map(|literal| untimed(literal).clone()));
        if earliest < at && !inputs.is_always() {
            let outputs_off = |&at: &At| levels().any(|literal| self.truth(untimed(literal), at) == Truth::False);
            let onset = self.onset(&inputs, at);
            earliest = (onset..earliest).rev().find(outputs_off).map_or(onset.min(earliest), |off| off + 1);
        }
        let mut anchors: SmallVec<_> = smallvec![Anchor { earliest, latest: at, held: None }];
        for literal in levels() {
            if let Condition::Held(inner, bound, time) = literal {
                let latest = self.onset(inner, at);
                anchors.push(Anchor { earliest: self.earliest(latest), latest, held: Some((*bound, *time)) });
            }
        }
        let before = (self.moments[earliest].kind != Kind::Start
            && !matches!(self.moments[earliest].kind, Kind::Opaque(_)))
        .then(|| earliest - 1);
        Episode {
            start: at,
            end: At::MAX,
            before,
            is_event: false,
            undone: None,
            released_by: None,
            is_assumed: false,
            anchors,
        }
    }

    /// Several edges in one alternative hold together when the last of them comes.
    fn event_at(&self, parts: &Parts, at: At) -> Option<Episode> {
        let mut fired = parts.events.iter().filter_map(|event| self.fires(event, at)).peekable();
        fired.peek()?;
        let is_assumed = fired.all(|certain| !certain);
        let earliest = self.earliest(at);
        let before = earliest.saturating_sub(1);
        let holds = |event: &&Literal| {
            self.fires(event, at).is_some()
                || (matches!(event, Condition::Edge { from: None, .. }) && self.truth(event, at) == Truth::True)
        };
        let stands = |literal: &&Literal| match self.is_on_output(literal) {
            true if !matches!(literal, Condition::Held(..)) => {
                self.truth(literal, before) != Truth::False || self.truth(literal, at) == Truth::True
            }
            _ => self.truth(literal, at) == Truth::True,
        };
        let is_true = parts.events.iter().all(holds)
            && parts.standing.iter().all(stands)
            && parts.opening.iter().all(|literal| self.opening_holds(literal, at));
        let anchors = smallvec![Anchor { earliest, latest: at, held: None }];
        is_true.then_some(Episode {
            start: at,
            end: At::MAX,
            before: Some(before),
            is_event: true,
            undone: None,
            released_by: None,
            is_assumed,
            anchors,
        })
    }

    /// Whether an event happens at a moment, and if so whether that is certain.
    fn fires(&self, event: &Literal, at: At) -> Option<bool> {
        match event {
            // Inputs that are set before anything else happens are those that the system starts with.
            Condition::StartUp => {
                let first = usize::from(self.moments.get(1).is_some_and(|moment| moment.kind == Kind::Stimulus));
                (at == first).then_some(false)
            }
            Condition::Held(inner, bound, time) => {
                let ends = at > 0 && self.truth(inner, at) == Truth::False && self.truth(inner, at - 1) == Truth::True;
                let onset = ends
                    .then(|| self.onset(inner, at - 1))
                    .filter(|&onset| self.moments[onset].kind == Kind::Stimulus)?;
                let lasted = self.elapsed(onset, at).max;
                (lasted < *time || (lasted == *time && *bound == Bound::AtMost)).then_some(true)
            }
            Condition::Edge { signal, from, to } => {
                let [.., fact] = self.history(*signal, at) else { return None };
                if fact.at != at || fact.origin == Origin::Initial || self.moments[at].kind == Kind::Wait {
                    return None;
                }
                // An output's edge shows in two checks that differ; a set needs no earlier value.
                let is_set = fact.origin == Origin::Set;
                let earlier = self
                    .history(*signal, at - 1)
                    .last()
                    .filter(|earlier| self.moments[earlier.at].epoch == self.moments[at].epoch);
                let earlier = if is_set { self.last_known(*signal, at - 1) } else { Some(earlier?) };
                let was = |constraint: &shall_core::rule::Constraint| {
                    let wanted = constraint.values(&|leaf| self.leaf(leaf, at - 1, at - 1));
                    earlier
                        .zip(wanted)
                        .map_or(Truth::Unknown, |(earlier, wanted)| Truth::among(&earlier.values, &wanted))
                };
                let had_it = match (to, earlier) {
                    (Some(to), _) => was(to),
                    (None, Some(earlier)) if earlier.values.is_disjoint(&fact.values) => Truth::False,
                    (None, Some(_)) => Truth::True,
                    (None, None) => Truth::Unknown,
                };
                let arrives = (to.is_none() && from.is_none()) || self.truth(event, at) == Truth::True;
                let departs = from.as_ref().is_none_or(|from| was(from) == Truth::True);
                let is_new = had_it == Truth::False || (had_it == Truth::Unknown && is_set);
                (arrives && departs && is_new).then_some(had_it == Truth::False)
            }
            _ => None,
        }
    }

    fn is_undone(&self, event: &Literal, start: At, at: At) -> bool {
        match event {
            Condition::Edge { signal, from: None, to: None } => self.moments[at].changed.contains(signal) && at > start,
            Condition::Edge { signal, .. } => {
                self.truth(event, at) != Truth::True
                    && self.history(*signal, at).last().is_some_and(|fact| fact.at > start)
            }
            _ => false,
        }
    }

    /// Whether an episode is no more than a part of the test's preparation, with an edge that may be none.
    pub(crate) fn is_incidental(&self, episode: &Episode) -> bool {
        episode.is_assumed && self.moments[episode.start].phase != Phase::Main
    }
}
