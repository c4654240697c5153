//! From the record of all paths of a test to the one timeline that every passing run follows.
//!
//! A reading becomes a check of the values that it can have on a passing run. An event that only some passing runs have
//! is opaque, unless it is a wait: those add up to an await of what the runs have in common when they stop waiting.

mod lints;
mod mention;
mod polling;

use std::collections::{BTreeMap, BTreeSet};

use shall_core::timeline::{Action, Call, Mention, Phase, Step, Written};
use shall_core::{Diagnostic, Duration, Location, Num, ValueSet};

use self::polling::Poll;
use crate::logic::{Guard, Logic, Var};
use crate::machine::log::{Effect, Event, Log, Meaning, Reading, Wait};
use crate::machine::value::Moment;

/// The part of a log that belongs to one test.
pub(crate) struct Record<'a> {
    pub log: &'a Log,
    pub first_event: usize,
    pub first_var: usize,
    pub passing: Guard,
}

#[derive(Clone, Copy, PartialEq)]
enum Occurs {
    Always,
    Sometimes,
    Never,
}

struct Builder<'a> {
    log: &'a Log,
    logic: &'a mut Logic,
    passing: Guard,
    /// The variables of `passing`.
    support: BTreeSet<Var>,
    /// The readings on which passing depends, though it may not pin them down.
    involved: BTreeSet<Var>,
    /// The readings that have made a step.
    used: BTreeSet<Var>,
    /// The readings since the last step.
    pending: Vec<Var>,
    polls: Vec<Poll<'a>>,
    steps: Vec<Step<Mention>>,
    /// Whether the last step stands for a branch.
    is_in_branch: bool,
}

/// The steps of a test, and what is wrong with it.
pub(crate) fn steps(record: &Record, logic: &mut Logic) -> (Vec<Step<Mention>>, Vec<Diagnostic>) {
    let log = record.log;
    let vars = || (record.first_var..log.meanings.len()).map(Var);
    let with_errors = logic.possible(record.passing);
    let may_err = |var: &Var| with_errors.get(var).unwrap_or(logic.known(*var)).contains(Num::ONE);
    let errors: Vec<_> =
        vars().filter(|var| matches!(log.meanings[var.0], Meaning::Error(..))).filter(may_err).collect();
    // An error of the test system says nothing of the system under test, so the runs without one are those that count.
    let mut passing = record.passing;
    for &var in &errors {
        let is_sound = logic.within(var, ValueSet::point(Num::ZERO));
        passing = logic.and(passing, is_sound);
    }
    let passing = logic.assume(passing);
    let support = logic.support([passing]);
    let involved = support.iter().copied().chain(vars().filter(|&var| lints::is_narrowed(log, logic, var)));
    let involved = log.readings_behind(involved).into_iter().collect();
    let mut by_moment: BTreeMap<Moment, Vec<Var>> = BTreeMap::new();
    vars()
        .filter_map(|var| Some((var, log.reading(var)?)))
        .for_each(|(var, one)| by_moment.entry(one.moment).or_default().push(var));
    let mut builder = Builder {
        log,
        logic,
        passing,
        support,
        involved,
        used: BTreeSet::new(),
        pending: Vec::new(),
        polls: Vec::new(),
        steps: Vec::with_capacity(log.events.len() - record.first_event + by_moment.len()),
        is_in_branch: false,
    };
    let events = &log.events[record.first_event..];
    let has_sets = events.iter().any(|event| matches!(event.effect, Effect::Step(Action::Set(_))));
    let readings = |after, during| by_moment.get(&Moment { after, during }).map_or(&[][..], Vec::as_slice);
    let mut during = Vec::new();
    for (index, event) in (record.first_event..).zip(events) {
        builder.pending.extend(readings(index, false));
        during.extend(readings(index, true));
        match (&event.effect, builder.occurs(event.guard)) {
            (_, Occurs::Never) => continue,
            (Effect::Quiet(_), _) if has_sets => continue,
            (Effect::Wait(wait), Occurs::Always) if wait.length.is_none() => {
                builder.fixed_wait(event, wait.most, &during, readings(index + 1, false))
            }
            (Effect::Wait(wait), occurs) => builder.open_wait(event, *wait, occurs == Occurs::Always),
            (Effect::Step(Action::Opaque(call)) | Effect::Quiet(call), _) => {
                builder.step(Action::Opaque(call.clone()), event)
            }
            (Effect::Step(action), Occurs::Always) => builder.step(action.clone(), event),
            (Effect::Step(action), Occurs::Sometimes) => builder.branch(action, event),
        }
        // What was seen during a wait that gave no hold still has a say.
        builder.pending.extend(during.drain(..).filter(|var| !builder.used.contains(var)));
    }
    builder.pending.extend(readings(log.events.len(), false));
    builder.flush();
    let lints = lints::find(record, &mut builder, &errors);
    (builder.steps, lints)
}

impl<'a> Builder<'a> {
    fn occurs(&mut self, guard: Guard) -> Occurs {
        match self.logic.can_both(self.passing, guard) {
            false => Occurs::Never,
            true if self.logic.implies(self.passing, guard) => Occurs::Always,
            true => Occurs::Sometimes,
        }
    }

    fn push(&mut self, action: Action<Mention>, location: &Location, phase: Phase) {
        self.steps.push(Step { action, location: location.clone(), phase });
        self.is_in_branch = false;
    }

    fn step(&mut self, action: Action<Mention>, event: &Event) {
        self.flush();
        self.push(action, &event.location, event.phase);
    }

    /// A step that only some passing runs take. Those that follow one another are one opaque step.
    fn branch(&mut self, action: &Action<Mention>, event: &Event) {
        let named = action.operands().iter().map(|operand| (None, operand.signal.clone()));
        let mut arguments: Vec<_> = named.collect();
        arguments
            .extend(self.pending.iter().filter_map(|&var| Some((None, self.log.reading(var)?.signal.to_string()))));
        let is_in_branch = self.is_in_branch && self.polls.is_empty();
        self.flush();
        match self.steps.last_mut() {
            Some(Step { action: Action::Opaque(call), .. }) if is_in_branch && self.is_in_branch => {
                call.arguments.extend(arguments)
            }
            _ => {
                let call = Call { arguments, ..Call::named(crate::BRANCH) };
                self.push(Action::Opaque(call), &event.location, event.phase)
            }
        }
        self.is_in_branch = true;
    }

    fn reading(&self, var: Var) -> Option<&'a Reading> {
        self.log.reading(var)
    }

    /// Where a reading is judged, which is where a person looks for the check.
    fn place_of(reading: &Reading) -> &Location {
        reading.compared.as_ref().map_or(&reading.location, |(place, _)| place)
    }

    fn mentions(&self, var: Var, values: &ValueSet) -> (Vec<Mention>, bool) {
        let Some(reading) = self.reading(var) else { return (Vec::new(), false) };
        let (written, is_any) = mention::written(values, &self.log.symbols);
        let line = Self::place_of(reading).line;
        let mention = |value| Mention { signal: reading.signal.to_string(), message: None, value, line };
        (written.into_iter().map(mention).collect(), is_any)
    }

    /// The checks of a reading that all hold, for a step that takes no alternatives.
    fn conjunction(&self, var: Var, values: &ValueSet, file: &Location) -> Vec<Mention> {
        let (mut mentions, is_any) = self.mentions(var, values);
        if is_any {
            mentions = self.mentions(var, &mention::hull(values)).0;
        }
        let is_elsewhere = self.reading(var).is_some_and(|reading| Self::place_of(reading).file != file.file);
        mentions.iter_mut().filter(|_| is_elsewhere).for_each(|mention| mention.line = file.line);
        mentions
    }

    fn checks(&mut self, readings: &[Var]) {
        for &var in readings {
            let Some(reading) = self.reading(var).filter(|_| !self.used.contains(&var)) else { continue };
            let (place, values) = (Self::place_of(reading), self.logic.known(var).clone());
            let (mut checks, any) =
                if reading.moment.during { Default::default() } else { self.mentions(var, &values) };
            if checks.is_empty() && self.involved.contains(&var) {
                checks.push(Mention {
                    signal: reading.signal.to_string(),
                    message: None,
                    value: Written::Unknown,
                    line: place.line,
                });
            }
            self.used.extend((!checks.is_empty()).then_some(var));
            if any {
                self.push(Action::Await { checks, any, timeout: Duration::ZERO }, place, reading.phase);
            } else {
                checks.into_iter().for_each(|check| self.push(Action::Check(check), place, reading.phase));
            }
        }
    }

    /// Ends the waits that are open, and makes the checks that are due.
    fn flush(&mut self) {
        self.close_polls();
        let pending = std::mem::take(&mut self.pending);
        self.checks(&pending);
    }

    /// A wait of a fixed time. It is a hold if something watches a signal throughout, and an await if a handler notes
    /// that a signal has had a value.
    fn fixed_wait(&mut self, event: &Event, time: Duration, during: &[Var], after: &[Var]) {
        let before = self.pending.clone();
        let mut held = Vec::new();
        for &var in during {
            let checks = self.conjunction(var, &self.logic.known(var).clone(), &event.location);
            self.used.extend((!checks.is_empty()).then_some(var));
            held.extend(checks);
        }
        let mut seen = Vec::new();
        for &var in during.iter().filter(|_| held.is_empty()) {
            let signal = self.reading(var).map(|reading| &reading.signal);
            let around =
                before.iter().chain(after).filter(|&&other| self.reading(other).map(|one| &one.signal) == signal);
            let around: Vec<_> = around.copied().collect();
            if let Some(values) = self.latched(var, &around).filter(|_| seen.is_empty()) {
                seen = self.conjunction(var, &values, &event.location);
                let unsettled = around.into_iter().filter(|&other| self.logic.known(other).is_all());
                self.used.extend(unsettled.chain([var]).collect::<Vec<_>>());
            }
        }
        // That hides the ticks by which loops are kept short of their deadlines.
        let time = time.in_whole_micros();
        let action = match (held.is_empty(), seen.is_empty()) {
            (false, _) => Action::Hold { checks: held, duration: time },
            (_, false) => Action::Await { checks: seen, any: false, timeout: time },
            _ => Action::Wait(time),
        };
        self.step(action, event);
    }

    /// The values of which a signal must have one at some instant of a wait, or else at one of its ends.
    fn latched(&mut self, during: Var, around: &[Var]) -> Option<ValueSet> {
        let candidates = self.support.contains(&during).then(|| self.logic.edges_of(self.passing, during))?;
        candidates.into_iter().find(|values| {
            let never = around.iter().chain([&during]).fold(self.passing, |all, &var| {
                let other = self.logic.within(var, values.complement());
                self.logic.and(all, other)
            });
            self.logic.simplify(never) == Guard::FALSE
                // If it must have them at an end anyway, the wait adds nothing.
                && around.iter().all(|&var| !self.logic.known(var).is_subset(values))
        })
    }

    fn open_wait(&mut self, event: &'a Event, wait: Wait, is_certain: bool) {
        let goes_on = self.polls.last().is_some_and(|last| {
            let skips_last = self.logic.without(event.guard, last.event.guard);
            !is_certain && !self.logic.can_both(self.passing, skips_last)
        });
        let goes_on = goes_on || (!is_certain && self.repeats(event));
        if !goes_on {
            self.close_polls();
        }
        self.polls.push(Poll { before: std::mem::take(&mut self.pending), event, wait, is_inner: false });
    }
}
