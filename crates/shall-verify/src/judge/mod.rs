//! Judges one response of one case against one test.

mod absence;
mod contradiction;
mod evidence;
mod flashing;
pub(crate) mod scene;
mod timing;

use std::fmt::Write;

use shall_core::rule::Demand;
use shall_core::{Location, SignalId};

use crate::model::{CaseId, Driver, Model};
use crate::obligation::{Aspect, Obligation};
use crate::trace::{Episode, Observation, Trace};

/// How near an unmet obligation came to being met.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Nearness {
    Unrelated,
    /// The response is checked with this many parts of the trigger true.
    NoTrigger(usize),
    NoCheck,
    NotYetTriggered,
    WrongValue,
    WeakCheck,
    NoProof,
    WrongTime,
}

/// What a test does for an obligation, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outcome {
    Unmet(Nearness),
    Undecided,
    Met,
    /// A check contradicts the rule, and this case of another rule demands that check.
    Conflict(CaseId),
    Contradicted,
}

/// An outcome with its grounds.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub outcome: Outcome,
    /// The steps concerned, each with its part; the deciding check comes first.
    pub steps: Vec<(Location, String)>,
    pub assumptions: Vec<String>,
}

impl Finding {
    fn new(outcome: Outcome, location: &Location, reason: String) -> Self {
        let mut steps = Vec::with_capacity(2);
        steps.push((location.clone(), reason));
        Self { outcome, steps, assumptions: Vec::new() }
    }

    /// The deciding step and its part, as one sentence.
    pub(crate) fn reason(&self) -> String {
        self.steps
            .first()
            .map(|(location, part)| {
                let mut text = String::with_capacity(location.file.len() + part.len() + 12);
                let _ = write!(text, "{location} {part}");
                text
            })
            .unwrap_or_default()
    }

    /// A near miss at a step. The reason goes on from the step's place: "checks ...".
    fn miss(nearness: Nearness, location: &Location, reason: String) -> Self {
        Self::new(Outcome::Unmet(nearness), location, reason)
    }

    fn also(mut self, location: &Location, part: impl Into<String>) -> Self {
        self.steps.push((location.clone(), part.into()));
        self
    }

    /// Whether it is met with nothing taken for granted, so that only a contradiction tells more.
    fn is_plainly_met(&self) -> bool {
        self.outcome == Outcome::Met && self.assumptions.is_empty()
    }

    pub(crate) fn is_better_than(&self, other: &Self) -> bool {
        (self.outcome, self.is_plainly_met()) > (other.outcome, other.is_plainly_met())
    }

    /// The more telling of two findings, and the earlier one where they tie.
    pub(crate) fn or_better(self, other: Self) -> Self {
        if other.is_better_than(&self) { other } else { self }
    }
}

fn best(findings: impl IntoIterator<Item = Finding>) -> Option<Finding> {
    findings.into_iter().reduce(Finding::or_better)
}

/// The checks of one episode, sorted by what they say of the response.
struct Survey<'t> {
    episode: Episode,
    /// The checks made while the trigger is true.
    seen: Vec<&'t Observation>,
    /// Those that show the response, with what they assume.
    present: Vec<(&'t Observation, Vec<String>)>,
    /// Those that show its opposite.
    absent: Vec<&'t Observation>,
    /// Why the others show nothing.
    miss: Option<Finding>,
}

pub(crate) struct Judge<'t> {
    trace: &'t Trace<'t>,
    model: &'t Model<'t>,
    driver: Driver,
    signal: SignalId,
    demand: &'t Demand,
    name: String,
    surveys: Vec<Survey<'t>>,
}

impl<'t> Judge<'t> {
    pub(crate) fn new(trace: &'t Trace<'t>, driver: Driver) -> Option<Self> {
        let model = trace.model;
        let (signal, demand) = model.demand(driver)?;
        let mut judge =
            Self { trace, model, driver, signal, demand, name: model.signals.name(signal), surveys: Vec::new() };
        judge.surveys = trace.episodes(driver.case).iter().map(|episode| judge.survey(episode)).collect();
        Some(judge)
    }

    /// What the test does for one aspect of the response.
    pub(crate) fn find(&self, obligation: &Obligation) -> Option<Finding> {
        let aspect = obligation.aspect;
        let mut found: Option<(Finding, &Episode)> = None;
        for survey in &self.surveys {
            let is_met = found.as_ref().is_some_and(|(finding, _)| finding.is_plainly_met());
            let finding = match aspect {
                // What contradicts a variation contradicts the stated obligation, or no rule at all.
                Aspect::Value if !obligation.is_varied => {
                    self.contradiction(survey).or_else(|| (!is_met).then(|| self.value(survey))?)
                }
                Aspect::Value => self.value(survey),
                _ => match self.value(survey) {
                    Some(value) if value.outcome == Outcome::Met => Some(self.timed(aspect, survey, value)),
                    other => other,
                },
            };
            if let Some(finding) =
                finding.filter(|finding| found.as_ref().is_none_or(|(best, _)| finding.is_better_than(best)))
            {
                found = Some((finding, &survey.episode));
            }
        }
        let found = found.map(|(finding, episode)| self.with_trigger(finding, episode));
        if found.as_ref().is_some_and(|finding| finding.outcome >= Outcome::Met) {
            found
        } else {
            best(found.into_iter().chain(self.absence()))
        }
    }

    fn value(&self, survey: &Survey) -> Option<Finding> {
        if let Demand::Flashes(flashing) = self.demand {
            return self.flashes(flashing, survey);
        }
        // A breach is a harmless early look only if the test then waits for the limit to be kept, and does nothing else.
        let is_invariant = matches!(self.demand, Demand::Limit(_) | Demand::Never(_));
        let belies = |breach: &Observation, check: &Observation| {
            let waits = check.awaited || self.trace.elapsed(breach.at, check.at).max > Default::default();
            !waits || self.trace.stimulus_between(breach.at, check.at).is_some()
        };
        let is_belied = |check: &Observation| {
            is_invariant && survey.absent.iter().any(|breach| breach.at <= check.at && belies(breach, check))
        };
        let met = survey
            .present
            .iter()
            .filter(|(check, _)| !is_belied(check))
            .map(|(check, assumptions)| self.met(check, assumptions, String::new()));
        best(met).or_else(|| survey.miss.clone())
    }

    fn met(&self, check: &Observation, assumptions: &[String], when: String) -> Finding {
        Finding {
            assumptions: assumptions.to_vec(),
            ..Finding::new(Outcome::Met, &check.location, self.checks(check) + &when)
        }
    }

    /// "checks WashPump = On".
    fn checks(&self, check: &Observation) -> String {
        let verb = match (check.awaited, check.length == Default::default()) {
            (true, _) => "awaits",
            (false, true) => "checks",
            (false, false) => "holds",
        };
        [verb, &self.name, &check.shown].join(" ")
    }

    fn with_trigger(&self, finding: Finding, episode: &Episode) -> Finding {
        let reads = &self.model.cases[self.driver.case].reads;
        let facts = reads.iter().filter_map(|&signal| self.trace.history(signal, episode.start).last());
        let cause = facts.filter(|fact| fact.at == episode.start).map(|fact| &fact.location).next();
        let location = cause.unwrap_or(&self.trace.moments[episode.start].location);
        let is_new =
            episode.before.is_some() && location.line > 0 && finding.steps.iter().all(|(step, _)| step != location);
        if is_new { finding.also(location, "the trigger") } else { finding }
    }
}
