//! Waits that may end early or not take place, with the readings between them, as one await.

use std::collections::BTreeMap;

use shall_core::timeline::Action;
use shall_core::{Duration, ValueSet};

use super::{Builder, Occurs};
use crate::ir::Name;
use crate::logic::{Guard, Var};
use crate::machine::log::{Event, Reading, Wait};

/// One wait of a series in which each takes place only if the first did.
pub(super) struct Poll<'a> {
    /// The readings since the wait before.
    pub before: Vec<Var>,
    pub event: &'a Event,
    pub wait: Wait,
    /// Whether the next wait may take place without this one.
    pub is_inner: bool,
}

/// The values that signals have when a series ends, each with one of its readings.
type Outcome = BTreeMap<Name, (Var, ValueSet)>;

/// A series with this many waits has shown what it waits for, if it ends with each of its rounds.
const MAX_TRIED_POLLS: usize = 8;

impl Builder<'_> {
    /// Whether a wait belongs to the series though the last one need not have taken place, as where one loop that
    /// polls lies in another. That is so if the series has awaited nothing by itself.
    pub(super) fn repeats(&mut self, event: &Event) -> bool {
        let polls = std::mem::take(&mut self.polls);
        let is_nested = polls.iter().any(|poll| poll.is_inner);
        let is_inside = polls.first().is_some_and(|first| {
            let skips_first = self.logic.without(event.guard, first.event.guard);
            !self.logic.can_both(self.passing, skips_first)
        });
        let repeats = is_inside && (is_nested || (polls.len() <= MAX_TRIED_POLLS && self.outcome(&polls).0.is_empty()));
        self.polls = polls;
        self.polls.last_mut().filter(|_| repeats).into_iter().for_each(|last| last.is_inner = true);
        repeats
    }

    pub(super) fn close_polls(&mut self) {
        let polls = std::mem::take(&mut self.polls);
        let Some(first) = polls.first() else { return };
        let event = first.event;
        let (mut outcome, timeout) = self.outcome(&polls);
        // Readings that only steer the series make no step of their own.
        let all = || polls.iter().flat_map(|poll| &poll.before).chain(&self.pending);
        let is_awaited =
            |var: &Var| self.log.reading(*var).is_some_and(|reading| outcome.contains_key(&reading.signal));
        let steering: Vec<_> =
            all().copied().filter(is_awaited).filter(|&var| *self.logic.known(var) == ValueSet::all()).collect();
        self.used.extend(steering);
        self.checks(&first.before);
        let (least, absent) = self.before_the_end(&polls);
        if least > Duration::ZERO {
            let held: Vec<_> =
                absent.iter().flat_map(|(&var, values)| self.conjunction(var, values, &event.location)).collect();
            let action =
                if held.is_empty() { Action::Wait(least) } else { Action::Hold { checks: held, duration: least } };
            self.push(action, &event.location, event.phase);
        }
        if least >= timeout && least > Duration::ZERO {
            return;
        }
        for &var in &self.pending {
            let ends_it = |reading: &&Reading| !reading.moment.during && reading.phase == event.phase;
            let Some(reading) = self.log.reading(var).filter(ends_it) else { continue };
            let known = self.logic.known(var);
            if *known != ValueSet::all() {
                let values =
                    outcome.get(&reading.signal).map_or(known.clone(), |(_, values)| values.intersection(known));
                outcome.insert(reading.signal.clone(), (var, values));
                self.used.insert(var);
            }
        }
        let (checks, any) = match outcome.values().collect::<Vec<_>>()[..] {
            [(var, values)] if let (checks, true) = self.mentions(*var, values) => (checks, true),
            ref all => {
                (all.iter().flat_map(|(var, values)| self.conjunction(*var, values, &event.location)).collect(), false)
            }
        };
        if !checks.is_empty() || !self.is_in_branch {
            self.push(Action::Await { checks, any, timeout: timeout - least }, &event.location, event.phase);
        }
        // What else was read on the way may have had a say, at a time that is not known.
        let passed =
            polls[1..].iter().flat_map(|poll| &poll.before).filter(|&&var| *self.logic.known(var) == ValueSet::all());
        let mut signals = std::collections::BTreeSet::new();
        let (first, again): (Vec<Var>, Vec<Var>) = passed
            .filter(|var| self.involved.contains(var))
            .partition(|&&var| signals.insert(self.log.reading(var).map(|reading| &reading.signal)));
        self.checks(&first);
        self.used.extend(again);
    }

    /// What holds wherever a passing run leaves a series, and the latest time at which one does.
    fn outcome(&mut self, polls: &[Poll]) -> (Outcome, Duration) {
        let (mut outcome, mut timeout): (Option<Outcome>, _) = (None, Duration::ZERO);
        let (mut fixed, mut overlapping) = (Duration::ZERO, Duration::ZERO);
        // The paths that have a wait from each index on.
        let mut later = vec![Guard::FALSE; polls.len() + 1];
        let is_nested = polls.iter().any(|poll| poll.is_inner);
        for (index, poll) in polls.iter().enumerate().rev() {
            later[index] = if is_nested { self.logic.or(poll.event.guard, later[index + 1]) } else { poll.event.guard };
        }
        for (index, later) in later.into_iter().enumerate() {
            let last = index.checked_sub(1).map(|last| &polls[last]);
            if let Some(last) = last {
                let most = self.longest(last);
                (fixed, overlapping) =
                    if last.wait.overlaps { (fixed, overlapping + most) } else { (fixed + most, Duration::ZERO) };
            }
            let next = polls.get(index);
            let reached = last.map_or(Guard::TRUE, |last| last.event.guard);
            let exit = self.logic.without(reached, later);
            if self.occurs(exit) == Occurs::Never {
                continue;
            }
            timeout = timeout.max(fixed + overlapping);
            let mut readings = next.map_or(&self.pending, |next| &next.before).clone();
            // A pause in the set-up awaits nothing that the test proper checks.
            let is_beyond = |var: Var| self.log.reading(var).is_some_and(|one| one.phase != polls[0].event.phase);
            readings.retain(|&var| last.is_none() || !is_beyond(var));
            let here = self.at_exit(exit, &readings);
            outcome = Some(match outcome {
                None => here,
                Some(mut all) => {
                    all.retain(|signal, _| here.contains_key(signal));
                    all.iter_mut().for_each(|(signal, (_, values))| *values = values.union(&here[signal].1));
                    all
                }
            });
        }
        let mut outcome = outcome.unwrap_or_default();
        outcome.retain(|_, (_, values)| *values != ValueSet::all());
        (outcome, Duration::in_whole_micros(timeout).min(Duration::FOREVER))
    }

    /// The values of the readings at one exit.
    fn at_exit(&mut self, exit: Guard, readings: &[Var]) -> Outcome {
        let (mut outcome, exit) = (Outcome::new(), self.logic.simplify(exit));
        for &var in readings {
            let Some(reading) = self.log.reading(var).filter(|reading| !reading.moment.during) else { continue };
            let mut values = self.logic.values(exit, var);
            // The exit alone mostly says it, and is much the smaller diagram.
            if values == ValueSet::all() && self.involved.contains(&var) {
                let passes = self.logic.and(self.passing, exit);
                let passes = self.logic.simplify(passes);
                values = self.logic.values(passes, var);
            }
            if values != ValueSet::all() {
                outcome.insert(reading.signal.clone(), (var, values));
            }
        }
        outcome
    }

    /// The longest that a wait takes on a passing run: less than its time-out, if the test measures it.
    fn longest(&mut self, poll: &Poll) -> Duration {
        let Some(length) = poll.wait.length else { return poll.wait.most };
        let lengths = if self.support.contains(&length) {
            let passes = self.logic.and(self.passing, poll.event.guard);
            self.logic.values(passes, length)
        } else {
            self.logic.known(length).clone()
        };
        lengths.highest().and_then(Duration::from_seconds).map_or(poll.wait.most, |most| most.min(poll.wait.most))
    }

    /// For a single wait on a condition: how long it takes at least, and the values that signals have until then.
    fn before_the_end(&mut self, polls: &[Poll]) -> (Duration, BTreeMap<Var, ValueSet>) {
        let [Poll { event, wait: Wait { most, length: Some(length), until, .. }, .. }] = polls else {
            return Default::default();
        };
        if self.occurs(event.guard) != Occurs::Always {
            return Default::default();
        }
        let measured = self.logic.known(*length).lowest().and_then(Duration::from_seconds).unwrap_or_default();
        let Some((until, values)) = until.map(|until| (until, self.log.unless.get(&until))) else {
            return (Duration::in_whole_micros(measured), BTreeMap::new());
        };
        let least = if self.occurs(until) == Occurs::Never { *most } else { measured };
        // The condition holds at the very end of a measured wait, which may be just then.
        let least = if least < *most { least - Duration::millis(1) } else { least };
        (Duration::in_whole_micros(least), values.cloned().unwrap_or_default())
    }
}
