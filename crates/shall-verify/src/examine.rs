//! Judges one test against obligations.

use rustc_hash::FxHashMap;
use shall_core::timeline::Timeline;

use crate::coverage::Status;
use crate::index::Index;
use crate::judge::{Finding, Judge, Nearness, Outcome};
use crate::model::{Driver, Model};
use crate::obligation::Obligation;
use crate::trace::Trace;

/// What one test does for the obligations that are chosen for it, in their order.
pub(crate) fn judge_test(
    model: &Model,
    timeline: &Timeline,
    choose: impl FnOnce(&Trace) -> Vec<usize>,
) -> Vec<(usize, Finding)> {
    if timeline.void.is_some() {
        return Vec::new();
    }
    let trace = Trace::new(model, timeline);
    let mut judges: FxHashMap<Driver, Option<Judge>> = FxHashMap::default();
    let judge = |number: usize| Some((number, judge_obligation(&trace, &mut judges, &model.obligations[number])?));
    choose(&trace).into_iter().filter_map(judge).collect()
}

pub(crate) fn judge_obligation<'t>(
    trace: &'t Trace<'t>,
    judges: &mut FxHashMap<Driver, Option<Judge<'t>>>,
    obligation: &Obligation,
) -> Option<Finding> {
    let mut find =
        |&target: &Driver| judges.entry(target).or_insert_with(|| Judge::new(trace, target)).as_ref()?.find(obligation);
    let own = |mut finding: Finding| {
        if obligation.borrowed && finding.outcome > Outcome::Met {
            finding.outcome = Outcome::Unmet(Nearness::WrongValue);
        }
        finding
    };
    obligation.targets.iter().filter_map(&mut find).map(own).reduce(Finding::or_better)
}

/// Judges one test at a time, for whoever is writing tests.
pub struct Examiner<'m> {
    model: &'m Model<'m>,
    index: Index,
}

impl<'m> Examiner<'m> {
    /// An examiner for the obligations of a model.
    pub fn new(model: &'m Model<'m>) -> Self {
        Self { model, index: Index::new(model, &[]) }
    }

    /// Whether a test meets an obligation; if not, the nearest miss.
    pub fn meets(&self, timeline: &Timeline, obligation: usize) -> Result<(), String> {
        let trace = Trace::new(self.model, timeline);
        match judge_obligation(&trace, &mut FxHashMap::default(), &self.model.obligations[obligation]) {
            Some(finding) if finding.outcome == Outcome::Met => Ok(()),
            Some(finding) => Err(finding.steps.into_iter().next().map(|(_, reason)| reason).unwrap_or_default()),
            None => Err("does not check the response".to_owned()),
        }
    }

    /// The obligations that a test meets or contradicts. One that it runs into a conflict with is undecided.
    pub fn examine(&self, timeline: &Timeline) -> Vec<(usize, Status)> {
        let findings = judge_test(self.model, timeline, |trace| self.index.near(trace, &[])).into_iter();
        let telling = findings.filter(|(_, finding)| finding.outcome >= Outcome::Met);
        telling
            .map(|(number, finding)| (number, Status::of(&self.model.obligations[number], Some(finding.outcome))))
            .collect()
    }
}
