//! Keeps each test from being judged against every obligation.

use rustc_hash::FxHashMap;
use shall_core::SignalId;
use shall_core::rule::Condition;
use shall_core::timeline::Timeline;

use crate::model::{Driver, Model};
use crate::trace::Trace;

/// Finds the obligations that a test can bear on.
pub(crate) struct Index {
    by_response: FxHashMap<SignalId, Vec<usize>>,
    /// Keyed by the one signal of the trigger that the fewest tests touch.
    by_trigger: FxHashMap<SignalId, Vec<usize>>,
    /// Those whose trigger is a lost message, which a test can bring about without touching a signal.
    by_interruption: Vec<usize>,
    /// The obligations of each requirement, which lie side by side.
    pub of_requirement: Vec<std::ops::Range<usize>>,
}

impl Index {
    pub(crate) fn new(model: &Model, timelines: &[Timeline]) -> Self {
        let mut uses = vec![0_usize; model.signals.len()];
        for operand in timelines.iter().flat_map(|timeline| &timeline.steps).flat_map(|step| step.action.operands()) {
            uses[operand.signal.index()] += 1;
        }
        let end_of = |requirement| model.obligations.partition_point(|obligation| obligation.requirement < requirement);
        let of_requirement =
            (0..model.specifications.len()).map(|requirement| end_of(requirement)..end_of(requirement + 1));
        let mut index = Self {
            by_response: FxHashMap::default(),
            by_trigger: FxHashMap::default(),
            by_interruption: Vec::new(),
            of_requirement: of_requirement.collect(),
        };
        for (number, obligation) in model.obligations.iter().enumerate() {
            for &target in &obligation.targets {
                let case = &model.cases[target.case];
                if let Some((signal, _)) = model.demand(target) {
                    index.by_response.entry(signal).or_default().push(number);
                }
                let used = case.reads.iter().copied().filter(|signal| uses[signal.index()] > 0);
                if let Some(rarest) = used.min_by_key(|signal| uses[signal.index()]) {
                    index.by_trigger.entry(rarest).or_default().push(number);
                }
                if case.literals.iter().flat_map(Condition::leaves).any(|leaf| matches!(leaf, Condition::Missing(_))) {
                    index.by_interruption.push(number);
                }
            }
        }
        index
    }

    /// The obligations whose response a test checks or names, and those that it claims. Only these can it meet.
    fn responding(&self, trace: &Trace, claimed: &[usize]) -> Vec<usize> {
        let named =
            trace.mentions.iter().map(|(_, signal)| *signal).chain(trace.blurred.iter().map(|(signal, ..)| *signal));
        let checked = trace.signals().filter(|&signal| !trace.observations(signal).is_empty()).chain(named);
        let responding = checked.filter_map(|signal| self.by_response.get(&signal)).flatten().copied();
        sorted(responding.chain(claimed.iter().flat_map(|&requirement| self.of_requirement[requirement].clone())))
    }

    /// Those, and the other obligations of the same requirements whose trigger the test may bring about.
    pub(crate) fn near(&self, trace: &Trace, claimed: &[usize]) -> Vec<usize> {
        let responding = self.responding(trace, claimed);
        let requirements = sorted(responding.iter().map(|&number| trace.model.obligations[number].requirement));
        let is_near = |number: &usize| {
            responding.binary_search(number).is_ok()
                || is_set_up(trace, *number)
                || (trace.interrupts() && self.by_interruption.binary_search(number).is_ok())
        };
        requirements
            .into_iter()
            .flat_map(|requirement| self.of_requirement[requirement].clone())
            .filter(is_near)
            .collect()
    }

    /// The `wanted` obligations of all other requirements whose trigger the test may bring about.
    pub(crate) fn far(&self, trace: &Trace, claimed: &[usize], wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let requirement = |number: usize| trace.model.obligations[number].requirement;
        let near = sorted(self.responding(trace, claimed).into_iter().map(requirement));
        let is_far = |&number: &usize| wanted(number) && near.binary_search(&requirement(number)).is_err();
        let triggered = trace.signals().filter_map(|signal| self.by_trigger.get(&signal)).flatten().copied();
        let interrupted = if trace.interrupts() { &self.by_interruption[..] } else { &[] };
        let triggered = triggered.filter(|number| is_far(number) && is_set_up(trace, *number));
        sorted(triggered.chain(interrupted.iter().copied().filter(is_far)))
    }

    /// Whether [`Self::far`] can find anything for a test.
    pub(crate) fn may_reach(&self, model: &Model, timeline: &Timeline) -> bool {
        let touched = timeline.steps.iter().flat_map(|step| step.action.operands()).map(|operand| &operand.signal);
        let mut known = touched.chain(model.settings.initial.iter().map(|(signal, _)| signal));
        !self.by_interruption.is_empty() || known.any(|signal| self.by_trigger.contains_key(signal))
    }

    /// Lets [`Self::far`] find only some obligations from now on.
    pub(crate) fn narrow(&mut self, keeps: impl Fn(&usize) -> bool) {
        self.by_trigger.values_mut().for_each(|numbers| numbers.retain(&keeps));
        self.by_trigger.retain(|_, numbers| !numbers.is_empty());
        self.by_interruption.retain(keeps);
    }
}

/// Whether a test says something of each signal of an obligation's trigger.
fn is_set_up(trace: &Trace, number: usize) -> bool {
    let is_known = |target: &Driver| {
        let reads = &trace.model.cases[target.case].reads;
        reads.iter().any(|&signal| trace.touches(signal))
            && reads.iter().all(|&signal| trace.touches(signal) || trace.model.assumed(signal).is_some())
    };
    trace.model.obligations[number].targets.iter().any(is_known)
}

fn sorted(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut all: Vec<_> = numbers.collect();
    all.sort_unstable();
    all.dedup();
    all
}
