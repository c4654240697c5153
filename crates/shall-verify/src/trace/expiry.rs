//! Ends what is known of an output once a rule that drives it may have fired.

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Demand, Lasting};
use shall_core::{Duration, SignalId, ValueSet};

use super::{At, Origin, Trace, Truth};
use crate::model::{CaseId, Driver};

/// How many rules a stimulus is followed through on its way to an output.
const MAX_CHAIN: usize = 4;

impl Trace<'_> {
    pub(super) fn expire_outputs(&mut self) {
        let model = self.model;
        let mut outputs: Vec<_> = self.signals().filter(|&signal| model.is_output(signal)).collect();
        outputs.sort_unstable();
        // When each rule was last set going.
        let mut stirred: FxHashMap<CaseId, At> = FxHashMap::default();
        for at in 1..self.moments.len() {
            let time_passed = self.elapsed(at - 1, at).max > Duration::ZERO;
            if self.moments[at].changed.is_empty() && !time_passed {
                continue;
            }
            let mut endings = Vec::new();
            for &signal in &outputs {
                let fresh = |origin: Origin, since: At| since == at && origin == Origin::Check;
                let fact = self.last_known(signal, at).filter(|fact| !fresh(fact.origin, fact.at));
                let mut doubt = fact.is_some() && model.suspected(signal).iter().any(|&case| self.may_fire(case, at));
                let mut expiry = false;
                for &driver in model.drivers(signal) {
                    let fires = self.may_fire(driver.case, at);
                    if fires {
                        stirred.insert(driver.case, at);
                    }
                    let Some(fact) = fact else { continue };
                    let may_change = if time_passed {
                        stirred
                            .get(&driver.case)
                            .is_some_and(|&since| self.is_pending(driver, since, fact.at, at, &fact.values))
                    } else {
                        (fires && !self.is_satisfied(driver, &fact.values)) || self.may_release(driver.case, at)
                    };
                    *if model.compiled(driver.case).readable { &mut expiry } else { &mut doubt } |= may_change;
                }
                // A preset is no older than the stimulus that it is a part of.
                if let Some(fact) = fact {
                    endings.push((signal, fact.at, expiry, doubt && fact.at < at));
                }
            }
            for (signal, since, expiry, doubt) in endings {
                let facts = self.facts.get_mut(&signal).into_iter().flatten();
                for fact in facts.rev().skip_while(|fact| fact.at > since).take(1) {
                    fact.expires = if expiry { at } else { fact.expires };
                    fact.doubted = if doubt { fact.doubted.min(at) } else { fact.doubted };
                }
            }
        }
    }

    /// Whether the stimulus at a moment may have set a case going, directly or through other rules.
    pub(crate) fn may_fire(&self, case: CaseId, at: At) -> bool {
        !self.moments[at].changed.is_empty() && self.may_fire_within(case, at, &mut Vec::new(), MAX_CHAIN)
    }

    fn may_fire_within(&self, id: CaseId, at: At, visited: &mut Vec<SignalId>, depth: usize) -> bool {
        let (model, case) = (self.model, &self.model.cases[id]);
        let changed = &self.moments[at].changed;
        let rule = &model.compiled(id).rule;
        let follows = |signal: &SignalId| {
            let drivers = (0..rule.responses.len()).map(|response| Driver { case: id, response });
            let demands =
                drivers.filter(|&driver| model.demanded(driver).is_none()).filter_map(|driver| model.demand(driver));
            demands
                .filter_map(|(_, demand)| demand.constraint())
                .any(|constraint| constraint.reads(&mut |read| read == *signal))
        };
        let mut in_flux = Vec::new();
        for &signal in case.reads.iter().filter(|&&signal| depth > 0 && !changed.contains(&signal)) {
            if !model.drivers(signal).is_empty() && !visited.contains(&signal) {
                visited.push(signal);
                let moves = |driver: &Driver| {
                    self.last_known(signal, at).is_none_or(|fact| !self.is_satisfied(*driver, &fact.values))
                        && self.may_fire_within(driver.case, at, visited, depth - 1)
                };
                if model.drivers(signal).iter().any(moves) {
                    in_flux.push(signal);
                }
            }
        }
        let touched =
            !in_flux.is_empty() || changed.iter().any(|signal| case.reads.contains(signal) || follows(signal));
        let excludes = |literal: &Condition| {
            let unaffected = in_flux.is_empty() || !literal.reads(&mut |signal| in_flux.contains(&signal));
            unaffected && self.rules_out(literal, at)
        };
        let is_edge = |literal: &&Condition| matches!(literal, Condition::Edge { .. });
        let moved =
            |literal: &Condition| literal.reads(&mut |signal| changed.contains(&signal) || in_flux.contains(&signal));
        let mut edges = case.literals.iter().filter(is_edge).peekable();
        touched && (edges.peek().is_none() || edges.any(moved)) && !case.literals.iter().any(excludes)
    }

    /// Whether a literal is known to keep its rule from firing at a stimulus.
    fn rules_out(&self, literal: &Condition, at: At) -> bool {
        match literal {
            Condition::Held(inner, bound, _) if bound.is_brief() => self.truth(inner, at - 1) == Truth::False,
            Condition::Held(inner, ..) => self.truth(inner, at) == Truth::False,
            Condition::Edge { signal, from: Some(from), .. } if self.holds(*signal, from, at - 1) == Truth::False => {
                true
            }
            Condition::StartUp => self.stimulus_between(0, at - 1).is_some(),
            _ => self.truth(literal, at) == Truth::False,
        }
    }

    fn may_release(&self, case: CaseId, at: At) -> bool {
        self.model.compiled(case).releases.iter().any(|&release| self.may_fire(release, at))
    }

    /// Whether a signal with these values has nothing to do when the driver fires.
    fn is_satisfied(&self, driver: Driver, values: &ValueSet) -> bool {
        let holds_still = matches!(self.model.demand(driver), Some((_, Demand::Unchanged | Demand::KeepsLastValid)));
        let timing = &self.model.compiled(driver.case).rule.timing;
        let is_later = timing.after.is_some()
            || self.model.cases[driver.case]
                .literals
                .iter()
                .any(|literal| matches!(literal, Condition::Held(_, bound, _) if !bound.is_brief()));
        holds_still || is_later || self.model.demanded(driver).is_some_and(|wanted| values.is_subset(wanted))
    }

    /// Whether a rule that was set going at `since` may act between `known` and `now`, with no further stimulus.
    fn is_pending(&self, driver: Driver, since: At, known: At, now: At, values: &ValueSet) -> bool {
        let (model, case) = (self.model, &self.model.cases[driver.case]);
        let rule = &model.compiled(driver.case).rule;
        let is_off = |literal: &Condition| match literal {
            Condition::Edge { .. } | Condition::StartUp => false,
            Condition::Held(inner, bound, _) => !bound.is_brief() && self.truth(inner, now) == Truth::False,
            _ => self.truth(literal, now) == Truth::False,
        };
        if self.moments[since].epoch != self.moments[now].epoch {
            return false;
        }
        let held = case.literals.iter().filter_map(|literal| match literal {
            Condition::Held(_, bound, time) if !bound.is_brief() => Some(*time),
            _ => None,
        });
        let onset = held.max().unwrap_or_default() + rule.timing.after.unwrap_or_default();
        let crosses = |time: Duration, latency: Duration| {
            let tolerance = model.tolerance(rule, time);
            self.elapsed(since, now).max >= time - tolerance
                && self.elapsed(since, known.max(since)).min <= time + tolerance + latency
        };
        let runs_out = rule.timing.lasting.is_some_and(|lasting| match lasting {
            Lasting::For(time) => crosses(onset + time, Duration::ZERO),
            Lasting::AtLeast(time) => crosses(onset + time, Duration::FOREVER),
            Lasting::AtMost(_) => true,
        });
        let demanded = model.demanded(driver);
        let has_it = demanded.is_some_and(|wanted| values.is_subset(wanted));
        if has_it || case.literals.iter().any(is_off) {
            return runs_out && has_it;
        }
        match model.demand(driver) {
            Some((_, Demand::Flashes(_))) => true,
            Some((_, Demand::Unchanged | Demand::KeepsLastValid)) => false,
            _ if onset > Duration::ZERO => crosses(onset, rule.timing.within.unwrap_or_default()),
            // A check that comes after a stimulus and before its response is due says nothing of what follows.
            _ => {
                demanded.is_some()
                    && self.elapsed(since, known.max(since)).min < rule.timing.within.unwrap_or(model.settings.settle)
            }
        }
    }
}
