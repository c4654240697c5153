//! The rules as a machine needs them: definitions filled in, and grouped by what they drive.

use std::collections::{BTreeMap, BTreeSet};

use shall_core::rule::{Condition, Demand, Party, Priority, Response, Rule, Statement, Timing};
use shall_core::{SignalId, Signals};
use shall_solve::Solver;
use shall_verify::Specification;

use super::Variable;

/// A rule with more ways of being triggered keeps them in one transition.
const MAX_TRIGGERS: usize = 6;
/// Definitions are filled in until a condition has this many parts, which also ends those that refer to themselves.
const MAX_LEAVES: usize = 200;
const MAX_DEFINITION_DEPTH: usize = 6;

/// A rule, or one of its ways of being triggered.
#[derive(Clone, Debug)]
pub struct Reaction {
    /// The requirement's place.
    pub requirement: usize,
    /// The requirement's id.
    pub id: String,
    /// Scope and trigger.
    pub condition: Condition,
    /// What has to happen.
    pub responses: Vec<Response>,
    /// When.
    pub timing: Timing,
}

/// Whether a condition speaks of a moment or of a stretch of time, and not only of the present.
pub(super) fn is_event(condition: &Condition) -> bool {
    match condition {
        Condition::Edge { .. } | Condition::Held(..) | Condition::StartUp => true,
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(is_event),
        _ => false,
    }
}

impl Reaction {
    /// What it drives.
    pub fn drives(&self) -> impl Iterator<Item = Variable> {
        self.responses.iter().filter_map(Variable::driven_by)
    }

    fn operands(&self) -> Vec<SignalId> {
        let mut ids = Vec::new();
        for response in &self.responses {
            if let Response::Signal(_, demand) = response
                && let Some(wanted) = demand.constraint()
            {
                wanted.operands().into_iter().for_each(|operand| operand.collect_signals(&mut ids));
            }
        }
        ids
    }

    /// What its conditions read.
    pub(super) fn reads(&self) -> Vec<Variable> {
        [&self.condition].into_iter().chain(&self.timing.until).flat_map(Variable::read_by).collect()
    }

    pub(super) fn signals(&self) -> Vec<SignalId> {
        let variables = self.reads().into_iter().chain(self.drives());
        variables.filter_map(|variable| variable.signal()).chain(self.operands()).collect()
    }

    /// Whether it is set off at a moment, so that its responses follow even if its condition ends.
    pub fn is_event(&self) -> bool {
        is_event(&self.condition)
    }

    /// Whether its responses hold for exactly as long as its condition does, so that they remember nothing.
    pub(super) fn is_level(&self) -> bool {
        let Timing { after, lasting, until, .. } = &self.timing;
        !self.is_event() && after.is_none() && lasting.is_none() && until.is_none()
    }
}

/// All statements of a project.
pub(super) struct Rulebook<'a> {
    pub signals: &'a Signals,
    specifications: &'a [Specification],
    definitions: BTreeMap<&'a str, Vec<Condition>>,
    priorities: Vec<&'a Priority>,
    /// The signals that responses name in words which were not understood.
    suspected: BTreeSet<SignalId>,
    /// Those words, in lower case.
    unread: Vec<String>,
}

impl<'a> Rulebook<'a> {
    pub(super) fn new(specifications: &'a [Specification], signals: &'a Signals) -> Self {
        let mut book = Self {
            signals,
            specifications,
            definitions: BTreeMap::new(),
            priorities: Vec::new(),
            suspected: BTreeSet::new(),
            unread: Vec::new(),
        };
        for specification in specifications.iter().filter(|specification| specification.suspect.is_none()) {
            for statement in &specification.statements {
                match statement {
                    Statement::Definition(state, condition) => {
                        book.definitions.entry(state).or_default().push(condition.clone())
                    }
                    Statement::Priority(priority) if statement.unread().is_empty() => book.priorities.push(priority),
                    Statement::Priority(_) => {}
                    Statement::Rule(rule) => {
                        for response in &rule.responses {
                            let Response::Unread(all) = response else { continue };
                            let named = specification.mentions.iter().filter(|(words, _)| all.contains(words));
                            book.suspected.extend(named.flat_map(|(_, signals)| signals));
                            book.unread.push(all.to_lowercase());
                        }
                    }
                }
            }
        }
        book
    }

    pub(super) fn may_drive_unread(&self, variable: &Variable) -> bool {
        match variable {
            Variable::Signal(signal) => self.suspected.contains(signal),
            Variable::Named(state) => self.unread.iter().any(|words| words.contains(state)),
        }
    }

    fn filled_in(&self, condition: &Condition) -> Condition {
        let mut condition = condition.clone();
        for _ in 0..MAX_DEFINITION_DEPTH {
            if !self.definitions.is_empty() && condition.leaves().len() < MAX_LEAVES {
                condition = condition.with_states(&|state| self.definitions.get(state).cloned().map(Condition::any));
            }
        }
        condition
    }

    fn reactions(&self, requirement: usize, rule: &Rule) -> Vec<Reaction> {
        let specification = &self.specifications[requirement];
        let earlier = rule.responses.iter().filter_map(|response| match response {
            Response::Signal(signal, Demand::Changes(from, _)) => Some(Condition::level(*signal, from.clone())),
            _ => None,
        });
        let doubt = specification.suspect.as_ref().map(|_| Condition::Unread("suspect rule".to_owned()));
        let whole = Condition::all([self.filled_in(&rule.condition())].into_iter().chain(earlier).chain(doubt));
        // A transition has one trigger, so "A becomes On or B is held" makes two.
        let mut conditions = vec![Condition::ALWAYS];
        for part in whole.conjuncts() {
            let ways = match part {
                Condition::Any(ways) if is_event(part) && ways.len() * conditions.len() <= MAX_TRIGGERS => ways,
                _ => std::slice::from_ref(part),
            };
            let each = conditions
                .iter()
                .flat_map(|so_far| ways.iter().map(|way| Condition::all([so_far.clone(), way.clone()])));
            conditions = each.collect();
        }
        let timing =
            Timing { until: rule.timing.until.as_ref().map(|until| self.filled_in(until)), ..rule.timing.clone() };
        let reaction = |condition| Reaction {
            requirement,
            id: specification.id.clone(),
            condition,
            responses: rule.responses.clone(),
            timing: timing.clone(),
        };
        conditions.into_iter().map(reaction).filter(|reaction| reaction.drives().next().is_some()).collect()
    }

    /// Two rules are in one group if they drive one thing, or one reads what the other drives. Sharing an input does
    /// not join them, or the ignition would make one machine of a whole car.
    pub(super) fn groups(&self) -> Vec<Vec<Reaction>> {
        let mut all = Vec::new();
        for (requirement, specification) in self.specifications.iter().enumerate() {
            for statement in &specification.statements {
                if let Statement::Rule(rule) = statement {
                    all.extend(self.reactions(requirement, rule));
                }
            }
        }
        let driven: BTreeSet<_> = all.iter().flat_map(Reaction::drives).collect();
        let links = all.iter().map(|reaction| {
            let read = reaction.reads().into_iter().chain(reaction.operands().into_iter().map(Variable::Signal));
            read.filter(|variable| driven.contains(variable)).chain(reaction.drives()).collect::<Vec<_>>()
        });
        let groups = shall_solve::groups(links).into_iter();
        groups.map(|members| members.into_iter().map(|member| all[member].clone()).collect()).collect()
    }

    /// For each reaction of a group, the requirements that win over it, each with the condition under which it does.
    pub(super) fn winners(&self, group: &[Reaction], solver: &Solver) -> Vec<Vec<(String, Condition)>> {
        let members = |party: &Party| -> Vec<usize> {
            let belongs = |reaction: &Reaction| match party {
                Party::Requirement(id) => reaction.id == *id,
                Party::Condition(condition) => {
                    solver.implies(&[reaction.condition.as_level()], &self.filled_in(condition)) == Some(true)
                }
            };
            (0..group.len()).filter(|&member| belongs(&group[member])).collect()
        };
        let mut winners = vec![Vec::<(String, Condition)>::new(); group.len()];
        for priority in &self.priorities {
            let losers = members(&priority.loser);
            for winner in if losers.is_empty() { Vec::new() } else { members(&priority.winner) } {
                let Reaction { id, condition, .. } = &group[winner];
                let applies = Condition::all([self.filled_in(&priority.scope), condition.clone()]);
                let is_rival = |loser: &&usize| {
                    **loser != winner
                        && group[**loser].drives().any(|lost| group[winner].drives().any(|won| won == lost))
                };
                for &loser in losers.iter().filter(is_rival) {
                    winners[loser].push((id.clone(), applies.clone()));
                }
            }
        }
        winners
    }
}
