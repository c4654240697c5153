//! Why a test shows nothing: the check is missing, the trigger is not true, or an opaque step stands in the way.

use shall_core::rule::{Condition, Literal};
use shall_core::timeline::Phase;

use super::{Finding, Judge, Nearness, Outcome, best};
use crate::trace::{At, Kind, Observation, Truth};

impl Judge<'_> {
    pub(super) fn absence(&self) -> Option<Finding> {
        let unanswered =
            self.surveys.iter().filter(|survey| survey.seen.is_empty()).filter_map(|survey| self.unanswered(survey));
        let is_outside = |check: &&Observation| {
            let begun = self.surveys.partition_point(|survey| survey.episode.start <= check.at);
            self.surveys[..begun].last().is_none_or(|survey| survey.episode.end <= check.at)
        };
        // Only the first of the nearest misses is kept, so the others are not put into words.
        let untriggered = self.trace.observations(self.signal).iter().filter(is_outside);
        let untriggered =
            untriggered.rev().max_by_key(|check| self.how_untriggered(check).0).map(|check| self.untriggered(check));
        let blurred = self.trace.blurred.iter().filter(|(signal, ..)| *signal == self.signal);
        let blurred = blurred.map(|(_, location, why)| {
            Finding::miss(Nearness::WeakCheck, location, format!("looks at {}, but {why}", self.name))
        });
        let named =
            self.trace.mentions.iter().filter(|(at, signal)| *signal == self.signal && !self.is_ruled_out(at - 1, *at));
        let named = named.filter_map(|(at, _)| self.opaque(*at, format!("names {}", self.name)));
        best(unanswered.chain(untriggered).chain(blurred.filter(|_| !self.surveys.is_empty())).chain(named))
    }

    fn opaque(&self, at: At, what: String) -> Option<Finding> {
        let moment = &self.trace.moments[at];
        let Kind::Opaque(call) = moment.kind else { return None };
        let reason = match call.prose {
            Some(_) => format!("says \"{}\", which is not understood and {what}", call.name),
            None => format!("calls `{}`, which is not understood and {what}", call.name),
        };
        (moment.phase != Phase::Teardown).then(|| Finding::new(Outcome::Undecided, &moment.location, reason))
    }

    fn literals(&self) -> &[Literal] {
        &self.model.cases[self.driver.case].literals
    }

    /// Whether a part of the trigger is known false at `at`, on a signal that the step `opaque` does not name.
    fn is_ruled_out(&self, at: At, opaque: At) -> bool {
        let is_named = |literal: &Literal| literal.reads(&mut |signal| self.trace.mentions.contains(&(opaque, signal)));
        self.literals().iter().any(|literal| self.trace.truth(literal, at) == Truth::False && !is_named(literal))
    }

    fn unanswered(&self, survey: &super::Survey) -> Option<Finding> {
        let episode = &survey.episode;
        episode.before?;
        let hidden = self
            .trace
            .moments
            .get(episode.end)
            .and_then(|_| self.opaque(episode.end, format!("may be the check of {}", self.name)));
        let location = &self.trace.moments[episode.start].location;
        let ends = match self.trace.moments.get(episode.end) {
            Some(end) if self.trace.observations(self.signal).iter().any(|check| check.at > episode.start) => {
                format!("before it ends at {}", end.location)
            }
            _ => "after it".to_owned(),
        };
        hidden.or_else(|| {
            Some(Finding::miss(
                Nearness::NoCheck,
                location,
                format!("makes the trigger true, but {} is not checked {ends}", self.name),
            ))
        })
    }

    /// How near a check outside every episode comes, and the opaque step that may hide its trigger.
    fn how_untriggered(&self, check: &Observation) -> (Outcome, Option<At>) {
        let truths = || self.literals().iter().map(|literal| self.trace.truth(literal, check.at));
        if self.model.demanded(self.driver).is_some_and(|wanted| !check.values.is_subset(wanted)) {
            return (Outcome::Unmet(Nearness::Unrelated), None);
        }
        let moments = &self.trace.moments[..check.at];
        let has_opaque = moments.last().is_some_and(|last| last.epoch > 0);
        let opaque =
            has_opaque.then(|| moments.iter().rposition(|moment| matches!(moment.kind, Kind::Opaque(_)))).flatten();
        let could_matter = |&at: &At| {
            let is_named = self.model.cases[self.driver.case]
                .reads
                .iter()
                .any(|&signal| self.trace.mentions.contains(&(at, signal)));
            self.trace.moments[at].phase == Phase::Main || is_named || self.literals().contains(&Condition::StartUp)
        };
        let hides = |at: &At| {
            could_matter(at) && moments[*at].phase != Phase::Teardown && truths().all(|truth| truth != Truth::False)
        };
        match opaque.filter(hides) {
            Some(at) => (Outcome::Undecided, Some(at)),
            None => (Outcome::Unmet(Nearness::NoTrigger(truths().filter(|truth| *truth == Truth::True).count())), None),
        }
    }

    fn untriggered(&self, check: &Observation) -> Finding {
        let (outcome, opaque) = self.how_untriggered(check);
        if let Some(finding) =
            opaque.and_then(|at| self.opaque(at, format!("hides the trigger for the check at {}", check.location)))
        {
            return finding;
        }
        let truths = self.literals().iter().map(|literal| (literal, self.trace.truth(literal, check.at)));
        let failing = truths.min_by_key(|(literal, truth)| (*truth, !matches!(literal, Condition::Edge { .. })));
        let why = failing.map(|(literal, truth)| self.why_not(literal, truth, check.at)).unwrap_or_default();
        Finding::new(outcome, &check.location, format!("{}, but {why}", self.checks(check)))
    }

    fn why_not(&self, literal: &Literal, truth: Truth, at: At) -> String {
        let signals = self.model.signals;
        let text = literal.text(signals);
        let state_of = |signal| {
            let name = signals.name(signal);
            match (self.trace.fact(signal, at), self.trace.history(signal, at).last()) {
                (Some(fact), _) => match fact.values.single() {
                    Some(value) => format!("{name} is {} from {}", signals[signal].show(value), fact.location),
                    None => format!("{name} has no single value at {}", fact.location),
                },
                (None, Some(fact)) => format!("{name} may have changed since {}", fact.location),
                (None, None) => format!("{name} is neither set nor checked before"),
            }
        };
        let states: Vec<_> = literal.signals().into_iter().map(state_of).collect();
        let states = if states.is_empty() { String::new() } else { format!(": {}", states.join(", ")) };
        match (truth, literal) {
            (Truth::True, Condition::Edge { from: Some(_), .. }) => {
                format!("nothing shows that {text}; the earlier value has to be known")
            }
            (Truth::True, Condition::Edge { .. }) => format!(
                "nothing shows that {text} while the rest of the condition holds; setting the value that it has is no change"
            ),
            (Truth::True, _) => format!("{text} is not known to hold at the trigger"),
            (Truth::False, _) => format!("{text} is not true there{states}"),
            (Truth::Unknown, _) => format!("{text} is not known to be true there{states}"),
        }
    }
}
