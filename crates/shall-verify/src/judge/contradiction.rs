//! Checks that a system which obeys the rule would fail.

use shall_core::rule::{Condition, Demand, Lasting};
use shall_core::{Duration, ValueSet};

use super::{Finding, Judge, Outcome, Survey};
use crate::implication::constant_level;
use crate::trace::{Observation, Truth};

impl Judge<'_> {
    pub(super) fn contradiction(&self, survey: &Survey) -> Option<Finding> {
        if self.trace.is_incidental(&survey.episode) {
            return None;
        }
        if let Demand::Flashes(flashing) = self.demand {
            let (check, why) = self.wrong_flashing(flashing, survey)?;
            return self.settle(check, format!("{}{why}", self.checks(check)));
        }
        let rule = &self.model.compiled(self.driver.case).rule;
        let response =
            || rule.responses[self.driver.response].text(self.model.signals) + &rule.timing.text(self.model.signals);
        let binding =
            survey.absent.iter().filter(|check| self.is_owed(survey, check) && self.is_binding(survey, check));
        let findings = binding.filter_map(|check| {
            self.settle(check, format!("{} where the requirement says {}", self.checks(check), response()))
        });
        super::best(findings)
    }

    /// Whether the response is due at a check.
    fn is_owed(&self, survey: &Survey, check: &Observation) -> bool {
        let rule = &self.model.compiled(self.driver.case).rule;
        let timing = &rule.timing;
        let delay = timing.after.unwrap_or_default();
        let before_end = |check: &Observation| match timing.lasting {
            Some(Lasting::For(time) | Lasting::AtLeast(time)) => {
                self.trace.since(&survey.episode, check.at, Duration::ZERO).max
                    < delay + time - self.model.tolerance(rule, time)
            }
            Some(Lasting::AtMost(_)) => false,
            None => true,
        };
        let latency = timing.within.or(timing.immediately.then_some(self.model.settings.settle));
        let grace = timing.after.map(|time| self.model.tolerance(rule, time));
        // The system has had its time to answer, since the trigger or since the last stimulus.
        let has_settled = || {
            let settle = self.model.settings.settle;
            let earlier = (0..check.at).rev().find(|&from| self.trace.elapsed(from, check.at).min >= settle);
            self.trace.stimulus_between(earlier.unwrap_or(0), check.at).is_none()
                || self.trace.since(&survey.episode, check.at, check.length).min >= delay + settle
        };
        let has_begun = match latency.max(grace) {
            _ if self.model.cases[self.driver.case].literals.is_empty() => true,
            Some(allowed) => self.trace.since(&survey.episode, check.at, check.length).min >= delay + allowed,
            // A limit is kept all the time, so a later good check does not make up for a breach.
            None if matches!(self.demand, Demand::Limit(_) | Demand::Never(_)) && has_settled() => true,
            None => survey.seen.iter().rfind(|check| before_end(check)).is_some_and(|last| last.at == check.at),
        };
        has_begun && before_end(check)
    }

    /// A level binds for as long as it lasts. An event is spent once its response has been seen or other things have
    /// happened, and so is a level on what the rule itself changes.
    fn is_binding(&self, survey: &Survey, check: &Observation) -> bool {
        let episode = &survey.episode;
        let (case, timing) = (&self.model.cases[self.driver.case], &self.model.compiled(self.driver.case).rule.timing);
        let Ok(wanted) = self.wanted(self.driver, episode, check.at) else { return false };
        if self.own_doing(check).is_some() {
            return false;
        }
        if !episode.is_event && !case.reads.contains(&self.signal) && timing.until.is_none() {
            return true;
        }
        let lasts = timing.lasting.is_some() || timing.until.is_some();
        let answered = survey.seen.iter().any(|seen| seen.at < check.at && seen.values.is_subset(&wanted));
        let moved_on = episode.undone.is_some_and(|undone| {
            undone <= check.at
                && self
                    .trace
                    .stimulus_between(episode.start, undone - 1)
                    .or(self.trace.stimulus_between(undone, check.at))
                    .is_some()
        });
        (lasts || !answered)
            && !moved_on
            && !self.is_overtaken(self.driver.case, episode, check.at, &wanted)
            && !self.may_have_timed_out(survey, check, &wanted)
    }

    /// Whether the response has lasted long enough for another rule, which waits for just that, to have ended it.
    fn may_have_timed_out(&self, survey: &Survey, check: &Observation, wanted: &ValueSet) -> bool {
        let longest = self.trace.since(&survey.episode, check.at, check.length).max;
        self.model.drivers(self.signal).iter().any(|other| {
            let rule = &self.model.compiled(other.case).rule;
            let has_run = |literal: &Condition| {
                let Condition::Held(inner, _, time) = literal else { return false };
                let is_awaited = constant_level(inner)
                    .is_some_and(|(signal, values)| signal == self.signal && !values.is_disjoint(wanted));
                is_awaited && longest >= *time - self.model.tolerance(rule, *time)
            };
            self.model.cases[other.case].literals.iter().any(has_run)
                && self.trace.may_fire(other.case, survey.episode.start)
        })
    }

    /// Where another rule demands the very check, a priority settles it or the two conflict.
    fn settle(&self, check: &Observation, reason: String) -> Option<Finding> {
        let own = self.driver.case;
        let wins = |winner, loser| {
            self.model
                .priorities(winner, loser)
                .any(|priority| self.trace.truth(&priority.scope, check.at) == Truth::True)
        };
        let is_flashing = |driver| matches!(self.model.demand(driver), Some((_, Demand::Flashes(_))));
        let others = self.others_applying(check);
        let mut demanding = others
            .iter()
            .filter(|(other, theirs)| is_flashing(*other) || check.values.is_subset(theirs))
            .map(|(other, _)| other.case);
        if demanding.clone().any(|other| wins(other, own)) {
            return None;
        }
        Some(match demanding.find(|&other| !wins(own, other)) {
            Some(other) => {
                let reason = format!("{reason}, and {} demands that very check", self.model.requirement_id(other));
                Finding::new(Outcome::Conflict(other), &check.location, reason)
            }
            None => Finding::new(Outcome::Contradicted, &check.location, reason),
        })
    }
}
