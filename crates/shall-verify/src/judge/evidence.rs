//! Whether one check shows a response: the conditions for a met obligation.

use shall_core::rule::{Condition, Constraint, Demand, Expr, Lasting, Literal};
use shall_core::{Comparer, Duration, Num, ValueSet};

use super::{Finding, Judge, Nearness, Outcome, Survey, best};
use crate::implication::implies;
use crate::level::Level;
use crate::model::{CaseId, Contrast, Driver};
use crate::trace::{At, Episode, Observation, Origin, Truth};

type Shown<T> = Result<T, Finding>;

impl<'t> Judge<'t> {
    pub(super) fn survey(&self, episode: &Episode) -> Survey<'t> {
        let mut survey =
            Survey { episode: episode.clone(), seen: Vec::new(), present: Vec::new(), absent: Vec::new(), miss: None };
        let all = self.trace.observations(self.signal);
        for check in all[all.partition_point(|check| check.at < episode.start)..]
            .iter()
            .take_while(|check| check.at < episode.end)
        {
            let shown = self.is_triggered(episode, check).and_then(|()| {
                survey.seen.push(check);
                let wanted = self.wanted(self.driver, episode, check.at).map_err(|why| self.spoilt(check, why))?;
                if check.values.is_disjoint(&wanted) {
                    survey.absent.push(check);
                }
                self.is_strong(check, &wanted)?;
                self.is_proof(episode, check, &wanted)
            });
            match shown {
                Ok(assumptions) => survey.present.push((check, assumptions)),
                Err(miss) => survey.miss = best(survey.miss.take().into_iter().chain([miss])),
            }
        }
        survey
    }

    fn spoilt(&self, check: &Observation, why: String) -> Finding {
        Finding::miss(Nearness::NoProof, &check.location, format!("{}, but {why}", self.checks(check)))
    }

    fn text(&self, literals: &[Literal]) -> String {
        Condition::all(literals.iter().cloned()).text(self.model.signals)
    }

    fn is_triggered(&self, episode: &Episode, check: &Observation) -> Shown<()> {
        let early = |why: String| {
            Err(Finding::miss(Nearness::NotYetTriggered, &check.location, format!("{}{why}", self.checks(check))))
        };
        if let Some((lasted, bound, time)) = self.trace.unripe(episode, check.at, check.length) {
            return early(format!(" when the trigger has lasted {lasted}; it has to last {} {time}", bound.words()));
        }
        match self.trace.doubtful_output(self.driver.case, episode, check.at) {
            Some(literal) => early(format!(", but nothing shows {}", literal.text(self.model.signals))),
            None => Ok(()),
        }
    }

    /// The values that satisfy a driver's response at a moment, or why they are not known.
    pub(super) fn wanted(&self, driver: Driver, episode: &Episode, at: At) -> Result<ValueSet, String> {
        let signal = &self.model.signals[self.signal];
        let earlier = |id| episode.before.and_then(|before| self.trace.known(id, before));
        let Some((_, demand)) = self.model.demand(driver) else { return Ok(ValueSet::default()) };
        let Some(constraint) = demand.constraint() else {
            return match demand {
                Demand::Flashes(_) => Ok(signal.restrict(&ValueSet::compared(Comparer::NotEqual, self.dark()))),
                _ => earlier(self.signal).filter(|values| values.single().is_some()).cloned().ok_or_else(|| {
                    format!("the value of {} before the trigger is not known, so a change would go unseen", self.name)
                }),
            };
        };
        let leaf = |leaf: &Expr| match leaf {
            Expr::Previous(id) => earlier(*id)?.single(),
            _ => self.trace.leaf(leaf, at, at),
        };
        let values = constraint.values(&leaf).ok_or_else(|| {
            let operands: Vec<_> =
                constraint.operands().iter().map(|operand| operand.text(None, self.model.signals)).collect();
            format!("the value of {} is not known there", operands.join(" and "))
        })?;
        // A computed value that falls between two steps of the signal is satisfied by either.
        Ok(signal.restrict(&match (&constraint, values.single()) {
            (Constraint::Compare(Comparer::Equal, _), Some(value)) => signal.quantize(value),
            _ => values,
        }))
    }

    /// The value of the signal between two flashes.
    pub(super) fn dark(&self) -> Num {
        self.model.dark(self.signal)
    }

    /// Every value that passes the check has to satisfy the response.
    fn is_strong(&self, check: &Observation, wanted: &ValueSet) -> Shown<()> {
        let signal = &self.model.signals[self.signal];
        let response = std::fmt::from_fn(|f| {
            f.write_str(
                &self.model.compiled(self.driver.case).rule.responses[self.driver.response].text(self.model.signals),
            )
        });
        let miss = |nearness, why: String| {
            Err(Finding::miss(nearness, &check.location, format!("{}{why}", self.checks(check))))
        };
        if check.values.is_disjoint(wanted) {
            return miss(Nearness::WrongValue, format!("; the requirement says {response}"));
        }
        if self.model.domain(self.signal).is_subset(&check.values) {
            return miss(Nearness::WeakCheck, ", which cannot fail".to_owned());
        }
        if !check.values.is_subset(wanted) {
            let stray = signal.restrict(&check.values.intersection(&wanted.complement()));
            let example = [stray.lowest(), stray.highest()]
                .into_iter()
                .flatten()
                .find(|&value| stray.contains(value) && !value.is_symbol());
            let passes = example.map_or("other values".to_owned(), |value| signal.show(value));
            return miss(
                Nearness::WeakCheck,
                format!(", which also passes for {passes}; the requirement says {response}"),
            );
        }
        if matches!(self.demand, Demand::Limit(_)) && !self.reaches_limit(&check.values, wanted) {
            return miss(Nearness::WeakCheck, format!(", well inside the limit; the requirement says {response}"));
        }
        Ok(())
    }

    fn reaches_limit(&self, passing: &ValueSet, wanted: &ValueSet) -> bool {
        let signal = &self.model.signals[self.signal];
        let (domain, step) = (self.model.domain(self.signal), signal.step.unwrap_or(Num::ZERO));
        let reaches = |bound: fn(&ValueSet) -> Option<Num>| {
            bound(wanted) != bound(domain)
                && bound(passing).zip(bound(wanted)).is_some_and(|(a, b)| (a - b).abs() <= step)
        };
        reaches(ValueSet::highest) || reaches(ValueSet::lowest)
    }

    /// Whether a check that passes only for the response proves that this trigger causes it.
    fn is_proof(&self, episode: &Episode, check: &Observation, wanted: &ValueSet) -> Shown<Vec<String>> {
        let case = &self.model.cases[self.driver.case];
        let spoil = |why: String| Err(self.spoilt(check, why));
        if let Some(&rival) = case.rivals.iter().find(|&&rival| self.is_rival(rival, episode, check)) {
            return spoil(format!("the alternative {} is true as well", self.text(&self.model.cases[rival].literals)));
        }
        if episode.start == check.at && check.length == Duration::ZERO && case.reads.contains(&self.signal) {
            return spoil("that is the very check that shows the trigger".to_owned());
        }
        if let Some(set) = self.own_doing(check) {
            return Err(self.spoilt(check, "the test gave it that value itself".to_owned()).also(set, "sets it"));
        }
        if let Some(contrast) = self.model.compiled(self.driver.case).contrast {
            return self.shows_absence(&contrast, episode, check).map(|()| self.assumptions(episode, check));
        }
        if let Some(other) = self.tied_undoing(episode, check) {
            return spoil(format!(
                "the trigger was undone first, and {} ties that to {}",
                self.model.requirement_id(other),
                self.name
            ));
        }
        let mut assumptions = self.assumptions(episode, check);
        assumptions.extend(self.earlier_value(episode, check, wanted)?);
        if matches!(self.demand, Demand::Never(_)) {
            self.is_provoked(check)?;
        }
        match self.explanation(&case.literals, check, wanted) {
            Some(other) => spoil(format!(
                "{} demands the same there (when {})",
                self.model.requirement_id(other),
                self.text(&self.model.cases[other].literals)
            )),
            None => self.is_free_of_doubt(check).map(|()| assumptions),
        }
    }

    /// Whether a check of the response's absence comes where the response would have been there. Any rule may explain it.
    fn shows_absence(&self, contrast: &Contrast, episode: &Episode, check: &Observation) -> Shown<()> {
        let late = |why: String| {
            Err(Finding::miss(Nearness::WrongTime, &check.location, format!("{}, but {why}", self.checks(check))))
        };
        let since = |length| self.trace.since(episode, check.at, length);
        // A response that was there and has gone cannot just be late.
        let has_gone = self.trace.history(self.signal, check.at - 1).last().is_some_and(|fact| {
            fact.values.is_disjoint(&check.values)
                && episode.before.is_some_and(|before| self.trace.stimulus_between(fact.at, before).is_none())
        });
        match contrast.closes {
            _ if check.length < contrast.steady => {
                late(format!("flashing passes too unless that holds for {}", contrast.steady))
            }
            Some(closes) if since(Duration::ZERO).max >= closes => {
                late(format!("the response would have ended after {closes} anyway"))
            }
            _ if has_gone || since(check.length).min >= contrast.due => Ok(()),
            _ if contrast.due == Duration::TICK => late("the system has had no time to respond".to_owned()),
            _ => late(format!("the response may take {} to come", contrast.due)),
        }
    }

    /// A prohibition proves nothing beside a rule that is known to apply and does something unread to the signal: the
    /// check may be that rule's doing.
    fn is_free_of_doubt(&self, check: &Observation) -> Shown<()> {
        if !matches!(self.demand, Demand::Never(_)) {
            return Ok(());
        }
        let (own, literals) = (self.model.compiled(self.driver.case), &self.model.cases[self.driver.case].literals);
        let may_explain = |&&case: &&CaseId| {
            let other = self.model.compiled(case);
            other.readable
                && other.requirement != own.requirement
                && self.trace.episode_at(case, check.at, check.length).is_some_and(|episode| !episode.is_event)
                && !implies(literals, &self.model.cases[case].literals, self.model.signals)
        };
        self.model.suspected(self.signal).iter().find(may_explain).map_or(Ok(()), |&case| {
            let why =
                format!("{} applies too, and what it demands was not understood", self.model.requirement_id(case));
            Err(Finding { outcome: Outcome::Undecided, ..self.spoilt(check, why) })
        })
    }

    /// An edge that came earlier and has been answered or undone no longer competes.
    fn is_rival(&self, rival: CaseId, episode: &Episode, check: &Observation) -> bool {
        self.trace.episode_at(rival, check.at, check.length).is_some_and(|other| {
            !other.is_event
                || other.start >= episode.start
                || (!other.is_assumed && self.still_applies(rival, &other, check, &check.values))
        })
    }

    /// The set by which the test gave the signal a passing value, unless a check has since shown another.
    pub(super) fn own_doing(&self, check: &Observation) -> Option<&'t shall_core::Location> {
        let facts = self.trace.history(self.signal, check.at).iter().rev();
        let mut passing = facts.take_while(|fact| !fact.values.is_disjoint(&check.values));
        passing.find(|fact| fact.origin == Origin::Set).map(|fact| &fact.location)
    }

    fn tied_undoing(&self, episode: &Episode, check: &Observation) -> Option<CaseId> {
        let undone = episode.undone.filter(|&undone| undone <= check.at)?;
        let own = &self.model.cases[self.driver.case];
        let edges = own
            .literals
            .iter()
            .filter(|literal| matches!(literal, Condition::Edge { .. }))
            .flat_map(Condition::signals);
        let edges: Vec<_> = edges.collect();
        let mut others = self.model.drivers(self.signal).iter().map(|driver| driver.case);
        others.find(|&other| {
            let case = &self.model.cases[other];
            case.rule != own.rule
                && case.reads.iter().any(|signal| edges.contains(signal))
                && self.trace.may_fire(other, undone)
        })
    }

    /// What the response needs of the signal's value before the trigger. A level that held already gives a warning.
    fn earlier_value(&self, episode: &Episode, check: &Observation, wanted: &ValueSet) -> Shown<Option<String>> {
        let spoil = |why: String| Err(self.spoilt(check, why));
        let was = |constraint: &Constraint| {
            episode.before.is_some_and(|before| self.trace.holds(self.signal, constraint, before) == Truth::True)
        };
        let shown = |constraint: &Constraint| {
            format!("{} {}", self.name, constraint.text(Some(self.signal), self.model.signals))
        };
        match self.demand {
            Demand::Remains(earlier) | Demand::Changes(earlier, _) if !was(earlier) => {
                spoil(format!("nothing shows {} before the trigger", shown(earlier)))
            }
            Demand::Is(_) => {
                let held = episode
                    .before
                    .and_then(|before| self.trace.last_known(self.signal, before))
                    .filter(|fact| fact.values.is_subset(wanted));
                let seen_absent = || {
                    self.trace
                        .history(self.signal, check.at)
                        .iter()
                        .any(|fact| fact.at >= episode.start && fact.values.is_disjoint(wanted))
                };
                match held.filter(|_| !seen_absent()) {
                    Some(fact) if episode.is_event || self.model.settings.level == Level::Mcdc => {
                        spoil(format!("that held before the trigger already ({})", fact.location))
                    }
                    Some(fact) => Ok(Some(format!(
                        "the response held before the trigger already ({}), so the trigger may have done nothing",
                        fact.location
                    ))),
                    None => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    fn is_provoked(&self, check: &Observation) -> Shown<()> {
        let provokers = self.model.provokers(self.driver);
        let provokes = |&case: &CaseId| {
            self.trace
                .episode_at(case, check.at, check.length)
                .is_some_and(|episode| self.is_due(case, &episode, check))
        };
        if provokers.iter().any(provokes) {
            return Ok(());
        }
        let (readable, unread): (Vec<CaseId>, Vec<CaseId>) =
            provokers.iter().partition(|&&case| self.model.compiled(case).readable);
        if let Some(&case) = readable.first() {
            let (id, trigger) = (self.model.requirement_id(case), self.text(&self.model.cases[case].literals));
            return Err(self.spoilt(
                check,
                format!("nothing provokes the forbidden response: {id} would cause it when {trigger}"),
            ));
        }
        let own = self.model.compiled(self.driver.case).requirement;
        let mut suspected =
            self.model.suspected(self.signal).iter().filter(|&&case| self.model.compiled(case).requirement != own);
        match unread.first().or(suspected.next()).map(|&case| self.model.requirement_id(case)) {
            Some(id) => {
                let why = format!("whether that is provoked depends on words of {id} that were not understood");
                Err(Finding { outcome: Outcome::Undecided, ..self.spoilt(check, why) })
            }
            None => Ok(()),
        }
    }

    /// Whether a check falls into the time in which a rule's response stands.
    fn is_due(&self, case: CaseId, episode: &Episode, check: &Observation) -> bool {
        let rule = &self.model.compiled(case).rule;
        let (start, end) =
            (self.trace.since(episode, check.at, Duration::ZERO), self.trace.since(episode, check.at, check.length));
        let delay = rule.timing.after.unwrap_or_default();
        let has_begun = end.max >= delay - self.model.tolerance(rule, delay);
        has_begun
            && rule.timing.lasting.is_none_or(
                |(Lasting::For(time) | Lasting::AtLeast(time) | Lasting::AtMost(time))| {
                    start.min <= delay + time + self.model.tolerance(rule, time)
                },
            )
    }

    /// Whether an event's response still stands: nothing since has shown or demanded another value.
    fn still_applies(&self, case: CaseId, episode: &Episode, check: &Observation, values: &ValueSet) -> bool {
        let shown_otherwise = self
            .trace
            .history(self.signal, check.at)
            .iter()
            .any(|fact| fact.at > episode.start && fact.values.is_disjoint(values));
        !shown_otherwise && !self.is_overtaken(case, episode, check.at, values)
    }

    /// Whether another rule may have moved the signal away from `values` since an episode began.
    pub(super) fn is_overtaken(&self, case: CaseId, episode: &Episode, at: At, values: &ValueSet) -> bool {
        let differs = |other: &&Driver| {
            self.model.cases[other.case].rule != self.model.cases[case].rule
                && self.model.constant_demand(**other).is_none_or(|theirs| theirs.is_disjoint(values))
        };
        self.model
            .drivers(self.signal)
            .iter()
            .filter(differs)
            .any(|other| (episode.start + 1..=at).any(|at| self.trace.may_fire(other.case, at)))
    }

    /// The other rules that are known to apply at a check, each with the values that it demands there.
    pub(super) fn others_applying(&self, check: &Observation) -> Vec<(Driver, ValueSet)> {
        let origin = self.model.compiled(self.driver.case).origin;
        let others = self.model.drivers(self.signal).iter().filter(|other| self.model.cases[other.case].rule != origin);
        let applying = |&other: &Driver| {
            let episode = self.trace.episode_at(other.case, check.at, check.length)?;
            let theirs = self.wanted(other, &episode, check.at).ok()?;
            let is_stale = episode.is_event
                && (self.is_stale_guess(&episode, check) || !self.still_applies(other.case, &episode, check, &theirs));
            (self.is_due(other.case, &episode, check) && !is_stale).then_some((other, theirs))
        };
        others.filter_map(applying).collect()
    }

    /// An edge with an unknown earlier value, which later stimuli have followed, is not known to apply.
    fn is_stale_guess(&self, episode: &Episode, check: &Observation) -> bool {
        episode.is_assumed && self.trace.stimulus_between(episode.start, check.at).is_some()
    }

    /// Another rule that demands `wanted` at a check, under a trigger that does not follow from `cause`.
    pub(super) fn explanation(&self, cause: &[Literal], check: &Observation, wanted: &ValueSet) -> Option<CaseId> {
        let explains = |(other, theirs): &(Driver, ValueSet)| {
            let is_alike = match (self.model.demand(*other), self.demand) {
                // One flashing passes for another unless the two state different patterns.
                (Some((_, Demand::Flashes(theirs))), Demand::Flashes(own)) => {
                    theirs.ratio.zip(own.ratio).is_none_or(|(a, b)| a == b)
                        && theirs.rate.zip(own.rate).is_none_or(|(a, b)| a == b)
                        && (theirs.count.is_none() || theirs.count == own.count)
                }
                (Some((_, Demand::Flashes(_))), _) => false,
                (_, own) => !matches!(own, Demand::Flashes(_)),
            };
            // "While the lamp is on, it is at 100 %" does not say why it is on.
            let presumes = |literal: &Literal| match literal {
                Condition::Level(Expr::Signal(signal), held) if *signal == self.signal => {
                    held.constant_values().is_some_and(|held| theirs.is_subset(&held))
                }
                _ => false,
            };
            let is_circular = matches!(self.model.demand(*other), Some((_, Demand::Is(_))))
                && self.model.cases[other.case].literals.iter().any(presumes);
            is_alike
                && !is_circular
                && theirs.is_subset(wanted)
                && !implies(cause, &self.model.cases[other.case].literals, self.model.signals)
        };
        self.others_applying(check).into_iter().find(explains).map(|(other, _)| other.case)
    }

    fn assumptions(&self, episode: &Episode, check: &Observation) -> Vec<String> {
        let case = &self.model.cases[self.driver.case];
        let mut assumptions = Vec::new();
        if case.literals.contains(&Condition::StartUp) {
            assumptions.push("the system starts when the test does".to_owned());
        } else if episode.is_assumed {
            let location = &self.trace.moments[episode.start].location;
            assumptions.push(format!("the trigger's signal had another value before {location}"));
        }
        let needs_earlier = matches!(
            self.demand,
            Demand::Remains(_) | Demand::Changes(..) | Demand::Unchanged | Demand::KeepsLastValid
        );
        let earlier = episode.before.filter(|_| needs_earlier).map(|before| (self.signal, before));
        let outputs = case.reads.iter().filter(|&&signal| self.model.is_output(signal) && signal != self.signal);
        for (signal, at) in outputs.map(|&signal| (signal, check.at)).chain(earlier) {
            if let Some(fact) = self.trace.history(signal, at).last()
                && let Some(stimulus) = self.trace.stimulus_between(fact.at, at)
            {
                let (name, past) = (self.model.signals.name(signal), &self.trace.moments[stimulus].location);
                assumptions.push(format!("{name} keeps its value from {} past the stimulus at {past}", fact.location));
            }
        }
        assumptions
    }
}
