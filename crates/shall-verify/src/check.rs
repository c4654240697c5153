//! Runs every test against the obligations that it touches, and sums the findings up into verdicts.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use shall_core::timeline::{Action, Timeline, Void};

use crate::coverage::{Conflict, Coverage, Evidence, Judged, Pair, Standing, Status, Verdict};
use crate::examine::judge_test;
use crate::index::Index;
use crate::judge::{Finding, Nearness, Outcome};
use crate::model::Model;
use crate::obligation::Obligation;

/// How many tests are judged before their findings are summed up, which bounds the memory that findings take.
const BATCH: usize = 512;
/// The most tests that are listed as evidence for one obligation. All of them are listed under the requirement.
const MAX_EVIDENCE: usize = 20;

/// What one test does for some obligations, by their numbers and in their order.
type Findings = Vec<(usize, Finding)>;

/// The findings so far for one obligation.
#[derive(Default)]
struct Tally {
    best: Option<(usize, Finding)>,
    /// The tests whose finding is as good as the best, where that is met or contradicted.
    evidence: Vec<Evidence>,
}

impl Tally {
    fn add(&mut self, test: usize, finding: Finding) {
        let so_far = self.best.as_ref().map(|(_, best)| best.outcome);
        if Some(finding.outcome) > so_far {
            self.evidence.clear();
        }
        let is_evidence = Some(finding.outcome) >= so_far
            && matches!(finding.outcome, Outcome::Met | Outcome::Contradicted)
            && self.evidence.len() < MAX_EVIDENCE;
        if self.best.as_ref().is_none_or(|(_, best)| finding.is_better_than(best)) {
            self.evidence.extend(is_evidence.then(|| Evidence { test, steps: finding.steps.clone() }));
            self.best = Some((test, finding));
        } else if is_evidence {
            self.evidence.push(Evidence { test, steps: finding.steps });
        }
    }

    fn is_below(&self, outcome: Outcome) -> bool {
        self.best.as_ref().is_none_or(|(_, best)| best.outcome < outcome)
    }

    fn standing(self, obligation: &Obligation, model: &Model) -> Standing {
        let status = Status::of(obligation, self.best.as_ref().map(|(_, finding)| finding.outcome));
        let mut standing = Standing {
            text: obligation.text.clone(),
            status,
            reason: obligation.blocked.clone(),
            evidence: self.evidence,
            nearest: None,
            assumptions: Vec::new(),
            is_unread: obligation.targets.is_empty(),
        };
        if let Some((test, finding)) = self.best {
            (standing.reason, standing.assumptions) = (finding.reason(), finding.assumptions);
            standing.nearest = standing.evidence.is_empty().then_some(Evidence { test, steps: finding.steps });
        } else if let Some(name) = response_name(obligation, model) {
            standing.reason = format!("no test checks {name}");
        }
        if let Some(open) = obligation.open.as_ref().filter(|_| status == Status::Undecided) {
            (standing.reason, standing.nearest) = (open.clone(), None);
        }
        standing
    }
}

fn response_name(obligation: &Obligation, model: &Model) -> Option<String> {
    model.demand(*obligation.targets.first()?).map(|(signal, _)| model.signals.name(signal))
}

/// One requirement against one test, from the test's findings for the requirement's obligations.
fn pair(
    model: &Model,
    obligations: Range<usize>,
    timeline: &Timeline,
    findings: &[(usize, Finding)],
) -> (Verdict, String) {
    let finding =
        |number: usize| findings.binary_search_by_key(&number, |(number, _)| *number).ok().map(|at| &findings[at].1);
    let status = |number: usize| {
        let obligation = &model.obligations[number];
        Status::of(obligation, finding(number).map(|finding| finding.outcome)).for_verdict(obligation)
    };
    let verdict = Verdict::of(&obligations.clone().map(status).collect::<Vec<_>>());
    let open = obligations.filter(|&number| status(number) != Status::Met);
    let reason = match (&timeline.void, open.rev().max_by_key(|&number| finding(number).map(|finding| finding.outcome)))
    {
        (Some(Void::Invalid), _) => "the test has an error, so it is evidence for nothing".to_owned(),
        (Some(Void::NeverRuns(why)), _) => format!("the test never runs: {why}"),
        (None, None) => String::new(),
        (None, Some(number)) => match (finding(number), response_name(&model.obligations[number], model)) {
            (Some(finding), _) => finding.reason(),
            (None, Some(name)) => format!("the test never checks {name}"),
            (None, None) => model.obligations[number].blocked.clone(),
        },
    };
    (verdict, reason)
}

/// Judges every requirement. `claims` are pairs of a requirement's index and a test's. `progress` is called once for
/// each test, from any thread.
pub fn check(
    model: &Model,
    timelines: &[Timeline],
    claims: &[(usize, usize)],
    progress: &(dyn Fn() + Sync),
) -> Coverage {
    check_without(model, timelines, claims, &[], progress)
}

/// As [`check`], but in each `dismissed` pair the test meets nothing of the requirement. It can still contradict it.
pub fn check_without(
    model: &Model,
    timelines: &[Timeline],
    claims: &[(usize, usize)],
    dismissed: &[(usize, usize)],
    progress: &(dyn Fn() + Sync),
) -> Coverage {
    let mut sum = Sum::new(model, timelines, claims, dismissed);
    sum.add_round(&|sum, test| {
        let findings = judge_test(model, &timelines[test], |trace| sum.index.near(trace, &sum.claimed[test]));
        progress();
        (findings, &sum.claimed[test])
    });
    // A test that only brings a trigger about can be the nearest miss, or hide the check in an opaque step. Many tests do
    // that for a trigger such as the ignition, so they are judged in a second round, for the gaps that the first leaves.
    sum.narrow_to_gaps();
    sum.add_round(&|sum, test| (sum.far_findings(test), &[]));
    sum.coverage()
}

/// The findings so far.
struct Sum<'a> {
    model: &'a Model<'a>,
    timelines: &'a [Timeline],
    index: Index,
    /// The requirements that each test claims.
    claimed: Vec<Vec<usize>>,
    dismissed: FxHashSet<(usize, usize)>,
    tallies: Vec<Tally>,
    pairs: Vec<Vec<Pair>>,
    conflicts: BTreeMap<(usize, usize), Conflict>,
}

/// Gives the findings of a test, and the requirements under which it is listed whatever they are.
type Round<'r> = &'r (dyn for<'s> Fn(&'s Sum, usize) -> (Findings, &'s [usize]) + Sync);

impl<'a> Sum<'a> {
    fn new(
        model: &'a Model<'a>,
        timelines: &'a [Timeline],
        claims: &[(usize, usize)],
        dismissed: &[(usize, usize)],
    ) -> Self {
        let mut claimed = vec![Vec::new(); timelines.len()];
        claims.iter().for_each(|&(requirement, test)| claimed[test].push(requirement));
        Self {
            model,
            timelines,
            index: Index::new(model, timelines),
            claimed,
            dismissed: dismissed.iter().copied().collect(),
            tallies: model.obligations.iter().map(|_| Tally::default()).collect(),
            pairs: vec![Vec::new(); model.specifications.len()],
            conflicts: BTreeMap::new(),
        }
    }

    fn requirement(&self, obligation: usize) -> usize {
        self.model.obligations[obligation].requirement
    }

    fn add_round(&mut self, round: Round) {
        for first in (0..self.timelines.len()).step_by(BATCH) {
            let judge = |test: usize| {
                let (mut findings, listed) = round(self, test);
                findings.retain(|(number, finding)| {
                    finding.outcome > Outcome::Met || !self.dismissed.contains(&(self.requirement(*number), test))
                });
                (test, self.pairs_of(test, &findings, listed), findings)
            };
            let batch: Vec<_> = (first..self.timelines.len().min(first + BATCH)).into_par_iter().map(judge).collect();
            for (test, pairs, findings) in batch {
                pairs.into_iter().for_each(|(requirement, pair)| self.pairs[requirement].push(pair));
                findings.into_iter().for_each(|(number, finding)| self.add(test, number, finding));
            }
        }
    }

    /// A test against each requirement that it is `listed` under or tells something of.
    fn pairs_of(&self, test: usize, findings: &Findings, listed: &[usize]) -> Vec<(usize, Pair)> {
        let telling = findings.iter().filter(|(_, finding)| finding.outcome >= Outcome::Undecided);
        let mut related: Vec<_> =
            telling.map(|(number, _)| self.requirement(*number)).chain(listed.iter().copied()).collect();
        related.sort_unstable();
        related.dedup();
        let against = |requirement: usize| {
            let obligations = self.index.of_requirement[requirement].clone();
            let (verdict, reason) = pair(self.model, obligations, &self.timelines[test], findings);
            (requirement, Pair { test, verdict, claimed: self.claimed[test].contains(&requirement), reason })
        };
        related.into_iter().map(against).collect()
    }

    fn add(&mut self, test: usize, number: usize, finding: Finding) {
        if let (Outcome::Conflict(other), Some((location, _))) = (finding.outcome, finding.steps.first()) {
            let requirements @ [own, other] = [self.requirement(number), self.model.compiled(other).requirement];
            let conflict = || Conflict { requirements, location: location.clone(), reason: finding.reason() };
            self.conflicts.entry((own.min(other), own.max(other))).or_insert_with(conflict);
        }
        self.tallies[number].add(test, finding);
    }

    fn narrow_to_gaps(&mut self) {
        let has_gap =
            |range: &Range<usize>| self.tallies[range.clone()].iter().any(|tally| tally.is_below(Outcome::Met));
        let gaps: Vec<_> = self.index.of_requirement.iter().map(has_gap).collect();
        self.index.narrow(|&number| gaps[self.model.obligations[number].requirement]);
    }

    /// What a test does for the gaps whose trigger it may bring about, and whose response it never looks at.
    fn far_findings(&self, test: usize) -> Findings {
        let timeline = &self.timelines[test];
        if !self.index.may_reach(self.model, timeline) {
            return Vec::new();
        }
        let may_hide = timeline.steps.iter().any(|step| matches!(step.action, Action::Opaque(_)));
        let is_wanted = |number: usize| may_hide || self.tallies[number].is_below(Outcome::Unmet(Nearness::NoCheck));
        judge_test(self.model, timeline, |trace| self.index.far(trace, &self.claimed[test], is_wanted))
    }

    fn coverage(self) -> Coverage {
        let Self { model, index, tallies, pairs, conflicts, .. } = self;
        let mut standings =
            tallies.into_iter().zip(&model.obligations).map(|(tally, obligation)| tally.standing(obligation, model));
        let judged = |(range, mut pairs): (&Range<usize>, Vec<Pair>)| {
            let obligations: Vec<Standing> = standings.by_ref().take(range.len()).collect();
            let both = obligations.iter().zip(&model.obligations[range.clone()]);
            let statuses: Vec<_> = both.map(|(standing, obligation)| standing.status.for_verdict(obligation)).collect();
            // A test that only could matter is of no interest once other tests have decided everything.
            pairs.retain(|pair| {
                pair.claimed || pair.verdict != Verdict::Undecided || statuses.contains(&Status::Undecided)
            });
            pairs.sort_by_key(|pair| (pair.verdict, pair.test));
            Judged { verdict: Verdict::of(&statuses), obligations, pairs, is_waived: false }
        };
        Coverage {
            requirements: index.of_requirement.iter().zip(pairs).map(judged).collect(),
            conflicts: conflicts.into_values().collect(),
        }
    }
}
