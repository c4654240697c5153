//! Compiles rules into the cells, branches, timers and events of a simulator.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Constraint, Demand, Literal, Response, Rule};
use shall_core::{Num, SignalId, ValueSet};
use shall_verify::{CaseId, Model, followed};

use super::{Branch, Cell, Effect, Event, Simulator, Test};

impl<'a> Simulator<'a> {
    pub(super) fn build(model: &'a Model<'a>, signals: Vec<SignalId>, replaced: Option<(usize, &'a Rule)>) -> Self {
        let mut simulator = Self {
            model,
            cells: Vec::new(),
            branches: Vec::new(),
            timers: Vec::new(),
            events: Vec::new(),
            rules: Vec::new(),
            signal_cells: FxHashMap::default(),
            state_cells: FxHashMap::default(),
        };
        simulator.rules = simulator.gather(signals).into_iter().collect();
        for index in simulator.rules.clone() {
            let compiled = &model.rules[index];
            let cases = compiled.cases.as_deref().unwrap_or_default();
            match (replaced, cases.first()) {
                (Some((replaced, rule)), Some(&first)) if replaced == index => {
                    let alternatives = rule.condition().alternatives(model.signals).unwrap_or_default();
                    for (at, literals) in alternatives.iter().enumerate() {
                        simulator.add_case(cases.get(at).copied().unwrap_or(first), rule, literals);
                    }
                }
                _ => {
                    cases.iter().for_each(|&case| simulator.add_case(case, &compiled.rule, &model.cases[case].literals))
                }
            }
        }
        simulator.add_priorities();
        simulator.find_memory();
        simulator
    }

    /// Adds a cell for everything that the signals depend on, and gives the rules that do the driving.
    fn gather(&mut self, mut signals: Vec<SignalId>) -> BTreeSet<usize> {
        let model = self.model;
        let (mut rules, mut states) = (BTreeSet::new(), Vec::<String>::new());
        loop {
            let cases: Vec<CaseId> = if let Some(signal) = signals.pop() {
                if self.signal_cells.contains_key(&signal) {
                    continue;
                }
                let domain = model.assumed(signal).cloned().unwrap_or_else(|| model.signals[signal].domain());
                let cell = self.add_cell(Some(signal), domain);
                self.signal_cells.insert(signal, cell);
                let drivers = model.drivers(signal).iter().map(|driver| driver.case);
                drivers.chain(model.suspected(signal).iter().copied()).collect()
            } else if let Some(state) = states.pop() {
                if self.state_cells.contains_key(&state) {
                    continue;
                }
                let cell = self.add_cell(None, ValueSet::points([Num::ZERO, Num::ONE]));
                self.state_cells.insert(state.clone(), cell);
                model.setters(&state).iter().map(|(case, _)| *case).collect()
            } else {
                return rules;
            };
            for index in cases.into_iter().map(|case| model.cases[case].rule).filter(|&index| rules.insert(index)) {
                let rule = &model.rules[index].rule;
                let conditions =
                    Condition::All([rule.condition()].into_iter().chain(rule.timing.until.clone()).collect());
                signals.extend(conditions.signals());
                for leaf in conditions.leaves() {
                    states.extend(if let Condition::State(state) = leaf { Some(state.clone()) } else { None });
                }
                for response in &rule.responses {
                    if let Response::Signal(_, demand) = response {
                        signals.extend(followed(demand));
                    }
                }
            }
        }
    }

    fn add_cell(&mut self, signal: Option<SignalId>, domain: ValueSet) -> usize {
        let is_output = signal.is_none_or(|signal| self.model.is_output(signal));
        self.cells.push(Cell {
            signal,
            domain,
            is_output,
            is_memory: false,
            drivers: Vec::new(),
            suspects: Vec::new(),
        });
        self.cells.len() - 1
    }

    fn add_case(&mut self, case: CaseId, rule: &'a Rule, literals: &[Literal]) {
        let model = self.model;
        let releases = model.compiled(case).releases.iter().filter(|_| rule.timing.until.is_some());
        let releases = releases.map(|&release| self.add_branch(release, rule, &model.cases[release].literals, false));
        let releases = releases.collect();
        let index = self.add_branch(case, rule, literals, true);
        self.branches[index].releases = releases;
        for (place, effect) in self.branches[index].effects.iter().enumerate() {
            self.cells[effect.cell].drivers.push((index, place));
        }
        for cell in &mut self.cells {
            if cell.signal.is_some_and(|signal| model.suspected(signal).contains(&case)) {
                cell.suspects.push(index);
            }
        }
    }

    fn effect(&self, response: &Response) -> Option<Effect> {
        let (cell, demand) = match response {
            Response::Signal(signal, demand) => (self.cell(*signal)?, demand.clone()),
            Response::State(state, begins) => {
                (*self.state_cells.get(state)?, Demand::Is(Constraint::equal(u32::from(*begins).into())))
            }
            Response::Unread(_) => return None,
        };
        let constant = demand.constraint().and_then(|constraint| constraint.constant_values());
        Some(Effect { cell, constant: constant.map(|values| self.possible(cell, &values)), demand, leaves: None })
    }

    fn add_branch(&mut self, case: CaseId, rule: &'a Rule, literals: &[Literal], drives: bool) -> usize {
        let responses = if drives { &rule.responses[..] } else { &[] };
        let mut branch = Branch {
            case,
            rule,
            events: Vec::new(),
            standing: Vec::new(),
            opening: Vec::new(),
            effects: responses.iter().filter_map(|response| self.effect(response)).collect(),
            releases: Vec::new(),
            reads: Vec::new(),
            has_unread: literals.iter().flat_map(Condition::leaves).any(|leaf| leaf.as_unread().is_some()),
            yields_to: Vec::new(),
        };
        for literal in literals {
            let reads = self.cells_of(literal);
            let is_own = branch.effects.iter().any(|effect| reads.contains(&effect.cell));
            let is_outlasted = drives
                && rule.timing.until.is_some()
                && !literal.leaves().iter().any(|leaf| rule.scope.leaves().contains(leaf));
            branch.reads.extend(reads);
            self.add_timers(literal);
            match self.event(literal) {
                Some(event) => {
                    branch.events.push(self.events.len());
                    self.events.push(event);
                }
                None if is_own || is_outlasted => branch.opening.push(self.test(literal)),
                None => branch.standing.push(self.test(literal)),
            }
        }
        for effect in &mut branch.effects {
            let own = |test: &Test| match test {
                Test::Among(cell, values) if *cell == effect.cell => Some(values.clone()),
                _ => None,
            };
            let each: Option<Vec<_>> = branch.opening.iter().map(own).collect();
            effect.leaves = each.into_iter().flatten().reduce(|a, b| a.intersection(&b));
        }
        self.branches.push(branch);
        self.branches.len() - 1
    }

    fn cells_of(&self, condition: &Condition) -> Vec<usize> {
        let states = condition.leaves().into_iter().filter_map(|leaf| match leaf {
            Condition::State(state) => self.state_cells.get(state).copied(),
            _ => None,
        });
        condition.signals().into_iter().filter_map(|signal| self.cell(signal)).chain(states).collect()
    }

    fn add_timers(&mut self, condition: &Condition) {
        match condition {
            Condition::Held(inner, bound, time) => {
                self.add_timers(inner);
                let timer = self.timer(inner, *bound, *time);
                if !self.timers.contains(&timer) {
                    self.timers.push(timer);
                }
            }
            Condition::Not(inner) => self.add_timers(inner),
            Condition::All(parts) | Condition::Any(parts) => parts.iter().for_each(|part| self.add_timers(part)),
            _ => {}
        }
    }

    fn event(&self, literal: &Literal) -> Option<Event> {
        match literal {
            Condition::Edge { signal, from, to } => {
                let end = |end: &Option<Constraint>| end.clone().map(|end| self.test(&Condition::level(*signal, end)));
                let to = end(to).or_else(|| end(from).map(|from| Test::Not(Box::new(from))));
                Some(Event::Edge { cell: self.cell(*signal)?, from: end(from), to })
            }
            Condition::Held(inner, bound, time) if bound.is_brief() => {
                self.find_timer(inner, *bound, *time).map(Event::Brief)
            }
            Condition::StartUp => Some(Event::StartUp),
            _ => None,
        }
    }

    fn add_priorities(&mut self) {
        let mut found = Vec::new();
        for drivers in self.cells.iter().map(|cell| &cell.drivers) {
            for (&(winner, _), &(loser, _)) in drivers.iter().flat_map(|a| drivers.iter().map(move |b| (a, b))) {
                for priority in self.model.priorities(self.branches[winner].case, self.branches[loser].case) {
                    let scope = self.test(&self.model.filled_in(&priority.scope, &mut Vec::new()));
                    found.extend((winner != loser).then_some((loser, winner, scope)));
                }
            }
        }
        for (loser, winner, scope) in found {
            self.branches[loser].yields_to.push((winner, scope));
        }
    }

    /// An output is memory if it depends on itself. A named state is memory if an event begins it or a rule ends it.
    fn find_memory(&mut self) {
        let sources_of = |cell: &Cell| -> Vec<usize> {
            let each = cell.drivers.iter().flat_map(|&(branch, place)| {
                let operands = followed(&self.branches[branch].effects[place].demand).into_iter();
                operands.filter_map(|signal| self.cell(signal)).chain(self.branches[branch].reads.iter().copied())
            });
            each.collect()
        };
        let sources: Vec<_> = self.cells.iter().map(sources_of).collect();
        for index in 0..self.cells.len() {
            let mut seen = vec![false; self.cells.len()];
            let mut pending = vec![index];
            while let Some(cell) = pending.pop() {
                pending.extend(sources[cell].iter().filter(|&&source| !std::mem::replace(&mut seen[source], true)));
            }
            let latches = |&(branch, place): &(usize, usize)| {
                let branch = &self.branches[branch];
                !branch.events.is_empty() || branch.effects[place].constant == Some(ValueSet::point(Num::ZERO))
            };
            let cell = &self.cells[index];
            self.cells[index].is_memory = seen[index] || (cell.signal.is_none() && cell.drivers.iter().any(latches));
        }
    }
}
