//! What each rule does in each state.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Expr, Lasting, Response, Timing};
use shall_core::{Num, Signals, ValueSet};
use shall_solve::{Solver, not};

use super::reactions::{Rulebook, is_event};
use super::space::Space;
use super::{Cause, Reaction, Transition, Value, Variable};

const NEVER: Condition = Condition::Any(Vec::new());
/// How many rules are asked what the other outputs are in a state. Asking fewer only keeps more transitions.
const MAX_INVARIANTS: usize = 40;

struct Finder<'a> {
    group: &'a [Reaction],
    space: &'a Space,
    signals: &'a Signals,
    solver: &'a Solver<'a>,
    winners: Vec<Vec<(String, Condition)>>,
    /// For each output that is no state variable, what its level rules make true once the system is at rest.
    invariants: FxHashMap<Variable, Vec<Condition>>,
}

pub(super) fn find(group: &[Reaction], space: &Space, rules: &Rulebook, solver: &Solver) -> Vec<Transition> {
    let (signals, winners) = (rules.signals, rules.winners(group, solver));
    let mut invariants: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (reaction, _) in
        group.iter().zip(&winners).filter(|(reaction, winners)| reaction.is_level() && winners.is_empty())
    {
        let reads = reaction.reads();
        for response in &reaction.responses {
            let is_plain = |variable: &Variable| !space.variables.contains(variable) && !reads.contains(variable);
            if let Some((variable, value)) =
                Variable::driven_by(response).filter(is_plain).zip(Value::demanded_by(response, signals))
            {
                invariants
                    .entry(variable)
                    .or_default()
                    .push(Condition::Any(vec![not(reaction.condition.clone()), value.condition]));
            }
        }
    }
    let finder = Finder { group, space, signals, solver, winners, invariants };
    (0..group.len()).flat_map(|reaction| finder.of_reaction(reaction)).collect()
}

impl Finder<'_> {
    fn of_reaction(&self, index: usize) -> Vec<Transition> {
        let reaction = &self.group[index];
        if self.space.start_up.contains(&index) {
            let states = (0..self.space.count()).filter(|&state| self.target(state, &reaction.responses) == state);
            return states.filter_map(|state| self.end(index, state)).collect();
        }
        let mut found: Vec<_> = (0..self.space.count()).filter_map(|state| self.in_state(index, state)).collect();
        let targets: BTreeSet<_> = found.iter().map(|transition| transition.to).collect();
        // Where a rule finds its response already there, it does nothing. That is shown only if it never does more.
        let is_idle = |transition: &Transition| transition.is_internal() && transition.actions.is_empty();
        if found.iter().all(is_idle) {
            found.iter_mut().for_each(|transition| transition.actions = reaction.responses.clone());
        }
        found.retain(|transition| !is_idle(transition));
        found.extend(targets.into_iter().filter_map(|state| self.end(index, state)));
        found
    }

    /// The condition without what a state decides.
    fn residue(&self, condition: &Condition, places: &[usize]) -> Condition {
        let decided = |variable: Variable, values: Option<ValueSet>| {
            let at = self.space.variables.iter().position(|known| *known == variable)?;
            self.space.values[at][places[at]].is_in(&values?)
        };
        let truth = match condition {
            Condition::Level(Expr::Signal(signal), constraint) => {
                decided(Variable::Signal(*signal), constraint.constant_values())
            }
            Condition::State(state) => decided(Variable::Named(state.clone()), Some(ValueSet::point(Num::ONE))),
            Condition::Not(inner) if matches!(**inner, Condition::State(_)) => {
                let rest = self.residue(inner, places);
                (rest != **inner).then_some(rest == NEVER)
            }
            Condition::All(parts) | Condition::Any(parts) => {
                let is_all = matches!(condition, Condition::All(_));
                let rests: Vec<_> = parts.iter().map(|part| self.residue(part, places)).collect();
                return match is_all {
                    true if rests.contains(&NEVER) => NEVER,
                    true => Condition::all(rests),
                    false if rests.contains(&Condition::ALWAYS) => Condition::ALWAYS,
                    false => Condition::any(rests),
                };
            }
            _ => None,
        };
        truth.map_or_else(|| condition.clone(), |holds| if holds { Condition::ALWAYS } else { NEVER })
    }

    fn target(&self, from: usize, responses: &[Response]) -> usize {
        let mut places = self.space.places(from);
        for response in responses {
            let at = self
                .space
                .variables
                .iter()
                .position(|variable| Variable::driven_by(response).as_ref() == Some(variable));
            if let Some((at, wanted)) = at.zip(Value::demanded_by(response, self.signals)) {
                let values = &self.space.values[at];
                if !values[places[at]].satisfies(&wanted) {
                    places[at] = values.iter().position(|value| value.is_same(&wanted)).unwrap_or(places[at]);
                }
            }
        }
        self.space.state_at(&places)
    }

    /// The responses that the new state does not show.
    fn actions(&self, responses: &[Response]) -> Vec<Response> {
        let is_shown = |response: &&Response| {
            Variable::driven_by(response).is_some_and(|variable| self.space.variables.contains(&variable))
                && Value::demanded_by(response, self.signals).is_some()
        };
        responses.iter().filter(|response| !is_shown(response)).cloned().collect()
    }

    /// What the level rules say of the outputs that a condition reads, and of those that these depend on.
    fn invariants_for(&self, condition: &Condition) -> Vec<Condition> {
        let (mut pending, mut seen, mut found) = (Variable::read_by(condition), BTreeSet::new(), Vec::new());
        while let Some(variable) = pending.pop().filter(|_| found.len() < MAX_INVARIANTS) {
            for invariant in self.invariants.get(&variable).into_iter().flatten().take(MAX_INVARIANTS) {
                if !seen.contains(&variable) {
                    pending.extend(Variable::read_by(invariant));
                    found.push(invariant.clone());
                }
            }
            seen.insert(variable);
        }
        found
    }

    fn is_possible(&self, conditions: &[Condition]) -> bool {
        !self.solver.problem(conditions).solve(&Vec::from_iter(0..conditions.len())).is_unsat()
    }

    fn in_state(&self, index: usize, from: usize) -> Option<Transition> {
        let (reaction, places) = (&self.group[index], self.space.places(from));
        let rest = Some(self.residue(&reaction.condition, &places)).filter(|rest| *rest != NEVER)?;
        let to = self.target(from, &reaction.responses);
        let mut question = vec![self.space.condition(&places), rest.clone()];
        // A change of state is kept even if it can happen only in passing, so that no state is falsely unreachable.
        question.extend(if to == from { self.invariants_for(&rest) } else { Vec::new() });
        let mut yields_to: Vec<(String, Condition)> = Vec::new();
        for (id, applies) in &self.winners[index] {
            let applies = self.residue(applies, &places);
            if self.is_possible(&[&question[..], std::slice::from_ref(&applies)].concat()) {
                match yields_to.iter_mut().find(|(known, _)| known == id) {
                    Some((_, known)) => *known = Condition::any([known.clone(), applies]),
                    None => yields_to.push((id.clone(), applies)),
                }
            }
        }
        question.extend(yields_to.iter().map(|(_, applies)| not(applies.clone())));
        let (events, levels): (Vec<_>, Vec<_>) = rest.conjuncts().iter().cloned().partition(is_event);
        self.is_possible(&question).then(|| Transition {
            from,
            to,
            reaction: index,
            cause: Cause::Rule,
            trigger: Condition::all(events),
            guard: Condition::all(levels),
            yields_to,
            actions: self.actions(&reaction.responses),
            timing: reaction.timing.clone(),
        })
    }

    /// The end of what a rule has brought about for a time, or until something happens.
    fn end(&self, index: usize, from: usize) -> Option<Transition> {
        let reaction = Some(&self.group[index]).filter(|reaction| reaction.ends())?;
        let endings = reaction.endings(self.signals);
        let (to, actions) = (self.target(from, &endings), self.actions(&endings));
        if to == from && actions.is_empty() {
            return None;
        }
        let (cause, trigger) = match (&reaction.timing.until, reaction.timing.lasting) {
            (_, Some(Lasting::For(time) | Lasting::AtMost(time))) => (Cause::Expiry(time), Condition::ALWAYS),
            (until, _) => (Cause::Release, until.clone()?),
        };
        let (trigger, guard) =
            if is_event(&trigger) { (trigger, Condition::ALWAYS) } else { (Condition::ALWAYS, trigger) };
        let yields_to = Vec::new();
        Some(Transition {
            from,
            to,
            reaction: index,
            cause,
            trigger,
            guard,
            yields_to,
            actions,
            timing: Timing::default(),
        })
    }
}
