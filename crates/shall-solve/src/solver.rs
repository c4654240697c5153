//! The questions that can be asked, and their answers.

use std::collections::{BTreeMap, BTreeSet};

use batsat::Lit;
use rustc_hash::FxHashMap;
use shall_core::Signals;
use shall_core::rule::{Condition, Statement};

use crate::encode::Encoder;
use crate::engine::Search;
use crate::groups::{Topic, topics};
use crate::terms::{Moment, Terms};
use crate::witness::Witness;

/// Whether conditions can all hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// They can, as in this situation.
    Sat(Witness),
    /// Those at these positions cannot. With none, the assumptions exclude each other.
    Unsat(Vec<usize>),
    /// It depends on unread words, or the arithmetic is too hard.
    Unknown,
}

impl Answer {
    /// The situation, if one was found.
    pub fn witness(self) -> Option<Witness> {
        if let Self::Sat(witness) = self { Some(witness) } else { None }
    }

    /// Whether the conditions are proved able to hold.
    pub fn is_sat(&self) -> bool {
        matches!(self, Self::Sat(_))
    }

    /// Whether the conditions are proved unable to hold.
    pub fn is_unsat(&self) -> bool {
        matches!(self, Self::Unsat(_))
    }
}

/// The exact opposite of a condition: for an edge, that it does not happen just now.
pub fn not(condition: Condition) -> Condition {
    Condition::Not(Box::new(condition))
}

/// The conditions, and the definitions of the states that they lead to.
pub(crate) fn with_definitions<'c>(
    conditions: &[&'c Condition],
    definitions: &'c BTreeMap<String, Condition>,
) -> Vec<&'c Condition> {
    let (mut reached, mut seen, mut next) = (conditions.to_vec(), BTreeSet::new(), 0);
    while let Some(&condition) = reached.get(next).filter(|_| !definitions.is_empty()) {
        for leaf in condition.leaves() {
            if let Condition::State(state) = leaf
                && seen.insert(state)
            {
                reached.extend(definitions.get(state));
            }
        }
        next += 1;
    }
    reached
}

/// What is given in every question: signals, assumptions and definitions. It can be shared between threads.
#[derive(Clone, Debug)]
pub struct Solver<'a> {
    signals: &'a Signals,
    assumed: Vec<Condition>,
    assumed_of: FxHashMap<Topic, Vec<usize>>,
    definitions: BTreeMap<String, Condition>,
}

impl<'a> Solver<'a> {
    /// A solver for conditions on these signals.
    pub fn new(signals: &'a Signals) -> Self {
        Self { signals, assumed: Vec::new(), assumed_of: FxHashMap::default(), definitions: BTreeMap::new() }
    }

    /// Adds what is true at all times. A question meets only the assumptions that its signals lead to.
    pub fn assuming(mut self, assumptions: &[Condition]) -> Self {
        for assumption in assumptions.iter().flat_map(Condition::conjuncts) {
            for topic in topics(assumption, self.signals) {
                self.assumed_of.entry(topic).or_default().push(self.assumed.len());
            }
            self.assumed.push(assumption.clone());
        }
        self
    }

    /// Adds the definitions among the statements. A state with several holds while any of them does.
    pub fn defining<'s>(mut self, statements: impl IntoIterator<Item = &'s Statement>) -> Self {
        for statement in statements {
            if let Statement::Definition(state, condition) = statement {
                let earlier = self.definitions.remove(state);
                self.definitions.insert(state.clone(), Condition::any(earlier.into_iter().chain([condition.clone()])));
            }
        }
        self
    }

    /// Whether all the conditions can hold at once. No condition can be left out of an `Unsat` answer's list, as far
    /// as the solver can tell.
    pub fn solve(&self, conditions: &[Condition]) -> Answer {
        let mut problem = self.problem(conditions);
        match problem.solve(&Vec::from_iter(0..conditions.len())) {
            Answer::Unsat(core) => Answer::Unsat(problem.shrink(&[], core)),
            answer => answer,
        }
    }

    /// Whether `consequence` holds wherever all `premises` do; `None` if that cannot be decided.
    pub fn implies(&self, premises: &[Condition], consequence: &Condition) -> Option<bool> {
        let conditions = [premises, &[not(consequence.clone())]].concat();
        let answer = self.problem(&conditions).solve(&Vec::from_iter(0..conditions.len()));
        (answer != Answer::Unknown).then(|| answer.is_unsat())
    }

    /// Encodes conditions once, for many questions on selections of them.
    pub fn problem(&self, conditions: &[Condition]) -> Problem<'_> {
        let mut all: Vec<&Condition> = conditions.iter().collect();
        let assumed = self.assumptions_for(&all);
        all.extend(&assumed);
        let terms = Terms::new(self.signals, with_definitions(&all, &self.definitions).into_iter());
        let mut encoder = Encoder::new(terms, &self.definitions);
        let literals = conditions.iter().map(|condition| encoder.literal(condition, Moment::NOW)).collect();
        encoder.finish(&assumed);
        let is_unread = |condition: &Condition| {
            let reached = with_definitions(&[condition], &self.definitions);
            reached.into_iter().flat_map(Condition::leaves).any(|leaf| leaf.as_unread().is_some())
        };
        encoder.terms.engine.loose |= assumed.iter().any(|assumption| is_unread(assumption));
        Problem { encoder, literals, unread: conditions.iter().map(is_unread).collect() }
    }

    fn assumptions_for(&self, conditions: &[&Condition]) -> Vec<&Condition> {
        let spoken_of = |conditions: &[&Condition]| -> Vec<Topic> {
            let reached = with_definitions(conditions, &self.definitions);
            reached.into_iter().flat_map(|condition| topics(condition, self.signals)).collect()
        };
        let mut pending = if self.assumed.is_empty() { Vec::new() } else { spoken_of(conditions) };
        let mut found = BTreeSet::new();
        while let Some(topic) = pending.pop() {
            for &at in self.assumed_of.get(&topic).into_iter().flatten() {
                if found.insert(at) {
                    pending.extend(spoken_of(&[&self.assumed[at]]));
                }
            }
        }
        found.into_iter().map(|at| &self.assumed[at]).collect()
    }
}

/// Encoded conditions, which questions name by their positions.
pub struct Problem<'a> {
    encoder: Encoder<'a>,
    literals: Vec<Lit>,
    unread: Vec<bool>,
}

impl Problem<'_> {
    /// Whether the chosen conditions can all hold. The list of an `Unsat` answer may be longer than it has to be.
    pub fn solve(&mut self, chosen: &[usize]) -> Answer {
        let assumptions: Vec<Lit> = chosen.iter().map(|&at| self.literals[at]).collect();
        match self.encoder.terms.engine.search(&assumptions) {
            Search::Refuted(core) => {
                Answer::Unsat(chosen.iter().copied().filter(|&at| core.contains(&self.literals[at])).collect())
            }
            Search::Found(values) if !self.encoder.terms.engine.loose && !chosen.iter().any(|&at| self.unread[at]) => {
                self.encoder.witness(&values).map_or(Answer::Unknown, Answer::Sat)
            }
            _ => Answer::Unknown,
        }
    }

    /// Whether a condition, chosen or not, holds in the situation of the latest answer, which has to be `Sat`.
    pub fn holds(&self, position: usize) -> bool {
        self.encoder.terms.engine.holds(self.literals[position])
    }

    /// Given that `core` cannot hold together with `fixed`, a part of it that cannot either and has none to spare.
    /// Later members are dropped first.
    pub fn shrink(&mut self, fixed: &[usize], mut core: Vec<usize>) -> Vec<usize> {
        core.retain(|member| !fixed.contains(member));
        let mut needed = Vec::new();
        while let Some(candidate) = core.pop() {
            match self.solve(&[fixed, &needed, &core].concat()) {
                Answer::Unsat(smaller) => core.retain(|member| smaller.contains(member)),
                _ => needed.push(candidate),
            }
        }
        needed.reverse();
        needed
    }
}
