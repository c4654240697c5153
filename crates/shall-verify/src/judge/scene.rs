//! Where in a test's time an obligation is decided: the trigger, the deciding check, and the times that the rule allows.
//!
//! A scene is taken from the judge's own finding, so that a drawing of it cannot disagree with the verdict.

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Lasting};
use shall_core::timeline::{Action, Timeline};
use shall_core::{Duration, Location, SignalId};

use super::{Finding, Judge, Nearness, Outcome, Survey};
use crate::examine::judge_obligation;
use crate::model::Model;
use crate::obligation::{Aspect, Obligation};
use crate::trace::{At, Kind, Observation, Trace};

/// One test, and the scenes of some obligations in it. Times count from its start, with each await at its time-out.
#[derive(Clone, Debug, Default)]
pub struct Staging {
    /// The opaque steps of the set-up, after which the declared initial values hold again.
    pub restarts: Vec<usize>,
    /// One entry for each obligation asked for; `None` where the test does not bear on it.
    pub scenes: Vec<Option<Scene>>,
}

/// How one test deals with one obligation.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The signal that has to respond.
    pub response: SignalId,
    /// What the rule demands of it, such as `Lamp = On`.
    pub demand: String,
    /// The signals of the scope, the trigger and the `until`.
    pub conditions: Vec<SignalId>,
    /// The index of the step that decides.
    pub step: usize,
    /// The other steps concerned, each with its part.
    pub others: Vec<(usize, String)>,
    /// The occurrence of the trigger that the deciding step belongs to.
    pub occurrence: Option<Occurrence>,
    /// The times at which the obligation needs a check.
    pub windows: Vec<Window>,
    /// How much sooner the deciding check comes if the awaits since the trigger end at once.
    pub slack: Duration,
    /// By how much it misses its window, where that is why the obligation is unmet.
    pub slip: Option<Slip>,
}

/// A stretch of a test in which scope and trigger are true.
#[derive(Clone, Debug)]
pub struct Occurrence {
    /// The step that makes or shows them true; `None` if they are so from the start.
    pub first: Option<usize>,
    /// The step that ends the stretch; `None` if the test does.
    pub end: Option<usize>,
    /// The time from which the rule counts, which is later than the first step where the trigger has to be held.
    pub origin: Duration,
}

/// A time in which a test has to look at the response.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// When it opens.
    pub from: Duration,
    /// When it closes.
    pub to: Duration,
    /// Whether the response has to be seen there, as opposed to its absence.
    pub is_present: bool,
    /// Whether some check in it sees that.
    pub is_checked: bool,
}

/// How a check lies to its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    /// Before it, by this much.
    Early(Duration),
    /// After it, by this much.
    Late(Duration),
}

/// Finds the scenes of obligations, by their places in [`Model::obligations`], in one test.
pub fn stage(model: &Model, timeline: &Timeline, obligations: &[usize]) -> Staging {
    let numbered = numbered(timeline);
    let trace = Trace::new(model, &numbered);
    let mut judges = FxHashMap::default();
    let mut scene = |obligation: &Obligation| {
        let finding = judge_obligation(&trace, &mut judges, obligation)?;
        let mut each = obligation.targets.iter().filter_map(|target| judges.get(target)?.as_ref());
        let is_its = |judge: &&Judge| judge.find(obligation).is_some_and(|own| own.steps == finding.steps);
        each.find(is_its)?.scene(obligation.aspect, &finding)
    };
    let starts = trace.moments.iter().filter(|moment| moment.kind == Kind::Start);
    Staging {
        restarts: starts.filter_map(|moment| step_of(&moment.location)).collect(),
        scenes: obligations.iter().map(|&number| scene(model.obligations.get(number)?)).collect(),
    }
}

/// The test with each step's number for its line. A loop passes one line many times, and a finding names only lines.
fn numbered(timeline: &Timeline) -> Timeline {
    let mut copy = timeline.clone();
    copy.location.line = 0;
    for (step, number) in copy.steps.iter_mut().zip(1..) {
        step.location.line = number;
        match &mut step.action {
            Action::Set(operand) | Action::Check(operand) => operand.line = number,
            Action::Await { checks, .. } | Action::Hold { checks, .. } => {
                checks.iter_mut().for_each(|check| check.line = number)
            }
            _ => {}
        }
    }
    copy
}

fn step_of(location: &Location) -> Option<usize> {
    (location.line as usize).checked_sub(1)
}

impl Judge<'_> {
    fn clock(&self, at: At) -> Duration {
        self.trace.moments[at].clock.max
    }

    fn scene(&self, aspect: Aspect, finding: &Finding) -> Option<Scene> {
        let ((location, _), others) = finding.steps.split_first()?;
        let check = self.trace.observations(self.signal).iter().find(|check| check.location == *location);
        let at = check.map(|check| check.at);
        let at = at.or_else(|| self.trace.moments.iter().position(|moment| moment.location == *location));
        // An opaque step that may be the missing check is the first moment after the episode.
        let is_around = |survey: &&Survey| {
            at.is_some_and(|at| (survey.episode.start..survey.episode.end + usize::from(check.is_none())).contains(&at))
        };
        let survey = self.surveys.iter().rfind(is_around);
        let rule = &self.model.compiled(self.driver.case).rule;
        let mut conditions = self.model.cases[self.driver.case].reads.clone();
        conditions.extend(rule.timing.until.iter().flat_map(Condition::signals));
        let mut scene = Scene {
            response: self.signal,
            demand: rule.responses[self.driver.response].text(self.model.signals),
            conditions,
            step: step_of(location)?,
            others: others.iter().filter_map(|(location, part)| Some((step_of(location)?, part.clone()))).collect(),
            occurrence: survey.map(|survey| self.occurrence(survey)),
            windows: Vec::new(),
            slack: Duration::ZERO,
            slip: None,
        };
        let Some((survey, origin)) = survey.zip(scene.occurrence.as_ref().map(|occurrence| occurrence.origin)) else {
            return Some(scene);
        };
        // No time counts from a trigger that the test does not make true.
        if survey.episode.before.is_some() || self.model.cases[self.driver.case].literals.is_empty() {
            scene.windows = self.windows(aspect, survey, origin);
        }
        let Some(check) = check else { return Some(scene) };
        let since = self.trace.since(&survey.episode, check.at, Duration::FOREVER);
        scene.slack = since.max - since.min;
        if finding.outcome == Outcome::Unmet(Nearness::WrongTime) {
            scene.slip = scene.windows.iter().find(|window| window.is_present).and_then(|own| self.slip(check, own));
        }
        // A duration may count from the await that saw the response begin, which is earlier or later than the trigger says.
        if finding.outcome == Outcome::Met
            && matches!(aspect, Aspect::Lasting(_))
            && scene.windows.iter().any(|window| !window.is_checked)
            && let Some((begun, _)) = survey.present.first().filter(|(begun, _)| begun.awaited)
        {
            scene.windows = self.windows(aspect, survey, self.clock(begun.at) - rule.timing.after.unwrap_or_default());
        }
        Some(scene)
    }

    fn occurrence(&self, survey: &Survey) -> Occurrence {
        let episode = &survey.episode;
        let step = |at: At| step_of(&self.trace.moments.get(at)?.location);
        // Times stop at zero, so the distance to the origin is measured from far beyond it.
        let beyond = self.trace.since(episode, episode.start, Duration::FOREVER).max;
        Occurrence {
            first: step(episode.start).filter(|_| self.trace.moments[episode.start].kind != Kind::Start),
            end: step(episode.end),
            origin: self.clock(episode.start) + Duration::FOREVER - beyond,
        }
    }

    fn windows(&self, aspect: Aspect, survey: &Survey, origin: Duration) -> Vec<Window> {
        let delay = self.delay();
        let window = |from: Duration, to: Duration, is_present: bool| {
            let (from, to) = (origin + from, origin + to);
            let lies_in =
                |check: &Observation| self.clock(check.at) <= to && self.clock(check.at) + check.length >= from;
            let is_checked = match is_present {
                true => survey.present.iter().any(|(check, _)| lies_in(check)),
                false => survey.absent.iter().any(|check| lies_in(check)),
            };
            Window { from, to, is_present, is_checked }
        };
        let around = |time: Duration, tolerance: Duration, ends: bool| {
            vec![window(time - tolerance, time, ends), window(time, time + tolerance, !ends)]
        };
        match aspect {
            Aspect::Within(time) => vec![window(Duration::ZERO, delay + time, true)],
            Aspect::After(time) => around(time, self.tolerance(time), false),
            Aspect::Lasting(Lasting::For(time)) => around(delay + time, self.tolerance(time), true),
            Aspect::Lasting(Lasting::AtLeast(time)) => {
                vec![window(delay + time - self.tolerance(time), delay + time + self.tolerance(time), true)]
            }
            Aspect::Lasting(Lasting::AtMost(time)) => vec![window(delay, delay + time + self.tolerance(time), false)],
            _ => Vec::new(),
        }
    }

    fn slip(&self, check: &Observation, window: &Window) -> Option<Slip> {
        let (start, end) = (self.clock(check.at), self.clock(check.at) + check.length);
        let late = (start > window.to).then(|| Slip::Late(start - window.to));
        late.or((end < window.from).then(|| Slip::Early(window.from - end)))
    }
}
