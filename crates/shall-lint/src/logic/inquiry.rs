//! Questions about the situations that the rules allow: an output that a question reads is as its own rules leave it.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rayon::prelude::*;
use shall_core::rule::Condition;
use shall_solve::{Answer, Problem, Solver, Topic, groups, not, topics};

use super::rulebook::{DutyId, Rulebook};

/// Questions on one group of signals share an encoding, this many at a time.
const BATCH: usize = 200;

/// Whether conditions can hold together.
pub(crate) struct Question {
    pub conditions: Vec<Condition>,
    /// What the question is about. The rules on it are in doubt, and so are not given.
    pub subject: Topic,
    /// Whether the rules on other outputs are given.
    pub is_chained: bool,
}

/// One question, encoded.
pub(crate) struct Inquiry<'a, 'p> {
    pub problem: &'a mut Problem<'p>,
    /// The positions of the question's conditions.
    pub own: Vec<usize>,
    /// The positions of what other rules guarantee.
    pub given: Vec<usize>,
    pub positions: &'a Positions,
    conditions: &'a [Condition],
}

/// Where a problem has the conditions of the rules upstream.
#[derive(Default)]
pub(crate) struct Positions {
    /// For each duty, the condition that it stands.
    pub stands: BTreeMap<DutyId, usize>,
    /// For each target, the condition that some rule gives it a value.
    pub driven: BTreeMap<usize, usize>,
    /// The duty behind each guarantee.
    pub guarantor: BTreeMap<usize, DutyId>,
    guarantees: BTreeMap<usize, Vec<usize>>,
}

impl Inquiry<'_, '_> {
    pub fn solve(&mut self) -> Answer {
        self.problem.solve(&[&self.own[..], &self.given].concat())
    }

    /// A part of `core` that cannot hold with the question's first condition, and has none to spare. The many answers
    /// that this takes come far faster from a problem of their own.
    pub fn shrink(&self, solver: &Solver, core: &[usize]) -> Vec<usize> {
        let first = self.own[0];
        let members: Vec<usize> = [first].into_iter().chain(core.iter().copied().filter(|&at| at != first)).collect();
        let conditions: Vec<Condition> = members.iter().map(|&at| self.conditions[at].clone()).collect();
        solver
            .problem(&conditions)
            .shrink(&[0], (0..members.len()).collect())
            .into_iter()
            .map(|at| members[at])
            .collect()
    }
}

impl Rulebook<'_> {
    /// The targets that a question's conditions depend on, directly or through other rules.
    fn upstream(&self, question: &Question) -> Vec<usize> {
        let read = question
            .conditions
            .iter()
            .filter(|_| question.is_chained)
            .flat_map(|condition| topics(condition, self.signals));
        let mut pending: Vec<usize> = read.filter_map(|topic| self.target(&topic)).collect();
        let (mut seen, mut found) = (vec![false; self.targets.len()], Vec::new());
        self.target(&question.subject).into_iter().for_each(|subject| seen[subject] = true);
        while let Some(target) = pending.pop() {
            if !std::mem::replace(&mut seen[target], true) {
                found.push(target);
                pending.extend(&self.targets[target].upstream);
            }
        }
        found
    }

    /// What each steady duty on a target guarantees: it is met wherever it stands, unless a rival stands too. So a
    /// conflict upstream rules out no situation, and hides no other conflict.
    fn guarantees(&self, target: usize) -> Vec<(DutyId, Condition)> {
        let ids = &self.targets[target].duties;
        let mut excuses: BTreeMap<DutyId, Vec<Condition>> = BTreeMap::new();
        for &id in ids {
            for (rival, clash) in &self.duties[id].rivals {
                for (excused, other) in [(id, *rival), (*rival, id)] {
                    let excuse = Condition::All(vec![self.duties[other].stands.clone(), clash.clone()]);
                    excuses.entry(excused).or_default().push(excuse);
                }
            }
        }
        let guarantee = |&id: &DutyId| {
            let duty = &self.duties[id];
            let is_steady = duty.schedule.is_steady() && !duty.is_transition() && duty.wanted.flashing.is_none();
            let ways = [not(duty.stands.clone()), duty.wanted.met()]
                .into_iter()
                .chain(excuses.remove(&id).unwrap_or_default());
            is_steady.then(|| (id, Condition::Any(ways.collect())))
        };
        if self.targets[target].is_crowded { Vec::new() } else { ids.iter().filter_map(guarantee).collect() }
    }

    fn upstream_conditions(&self, targets: impl Iterator<Item = usize>) -> (Vec<Condition>, Positions) {
        let (mut conditions, mut positions) = (Vec::new(), Positions::default());
        let mut add = |condition: Condition| {
            conditions.push(condition);
            conditions.len() - 1
        };
        for target in targets {
            if positions.driven.contains_key(&target) {
                continue;
            }
            let causes = self.targets[target].duties.iter().filter(|&&id| !self.duties[id].is_transition());
            positions.stands.extend(causes.clone().map(|&id| (id, add(self.duties[id].stands.clone()))));
            positions
                .driven
                .insert(target, add(Condition::Any(causes.map(|&id| self.duties[id].stands.clone()).collect())));
            for (duty, guarantee) in self.guarantees(target) {
                let at = add(guarantee);
                positions.guarantor.insert(at, duty);
                positions.guarantees.entry(target).or_default().push(at);
            }
        }
        (conditions, positions)
    }

    /// Has `conclude` work on each question by its position, and gives the conclusions in that order.
    pub(crate) fn ask<T: Send + Sync>(
        &self,
        questions: &[Question],
        conclude: impl Fn(usize, &mut Inquiry) -> T + Sync,
    ) -> Vec<T> {
        let conclusions: Vec<OnceLock<T>> = questions.iter().map(|_| OnceLock::new()).collect();
        self.inquire(questions, &|at, inquiry| {
            conclusions[at].get_or_init(|| conclude(at, inquiry));
        });
        conclusions.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Encodes the questions, independent groups of signals apart, and hands each to `work` once.
    fn inquire(&self, questions: &[Question], work: &(dyn Fn(usize, &mut Inquiry) + Sync)) {
        let upstream: Vec<Vec<usize>> = questions.par_iter().map(|question| self.upstream(question)).collect();
        let groups = groups(upstream.iter().map(|targets| targets.iter().copied()));
        let batches: Vec<&[usize]> = groups.iter().flat_map(|group| group.chunks(BATCH)).collect();
        batches.par_iter().for_each(|batch| {
            let (mut conditions, positions) =
                self.upstream_conditions(batch.iter().flat_map(|&at| &upstream[at]).copied());
            let mut next = conditions.len();
            conditions.extend(batch.iter().flat_map(|&at| &questions[at].conditions).cloned());
            let (mut problem, positions, conditions) = (self.solver.problem(&conditions), &positions, &conditions[..]);
            for &at in *batch {
                let own: Vec<usize> = (next..).take(questions[at].conditions.len()).collect();
                next += own.len();
                let guarantees = upstream[at].iter().filter_map(|target| positions.guarantees.get(target));
                let given = guarantees.flatten().copied().collect();
                work(at, &mut Inquiry { problem: &mut problem, own, given, positions, conditions });
            }
        });
    }
}
