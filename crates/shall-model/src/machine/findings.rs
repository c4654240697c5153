//! Which states can be reached and left, and what to tell the user of those that cannot.

use shall_core::{Diagnostic, Requirement, Signals};

use super::variables::OTHER;
use super::{Machine, State};

impl Machine {
    /// Marks unreachable states and dead ends.
    pub(super) fn explore(&mut self) {
        let mut successors = vec![Vec::new(); self.states.len()];
        for transition in self.transitions.iter().filter(|transition| !transition.is_internal()) {
            successors[transition.from].push(transition.to);
        }
        let mut pending: Vec<usize> = match self.has_start {
            true => (0..self.states.len()).filter(|&state| self.states[state].is_initial).collect(),
            false => successors.concat(),
        };
        // No rule leads to the values that no rule names. They are there as a place to start from.
        let is_other = |state: &usize| self.states[*state].values.iter().any(|value| value.name == OTHER);
        pending.extend((0..self.states.len()).filter(|state| !self.has_start && is_other(state)));
        while let Some(state) = pending.pop() {
            if !std::mem::replace(&mut self.states[state].is_reachable, true) {
                pending.extend(&successors[state]);
            }
        }
        for (state, successors) in self.states.iter_mut().zip(&successors) {
            state.is_dead_end = state.is_reachable && successors.is_empty() && !self.variables.is_empty();
        }
        if self.variables.len() > 1 && self.has_start {
            self.drop_mere_combinations();
        }
    }

    /// That two values never meet is normal. Only a value that is never had at all keeps an unreachable state.
    fn drop_mere_combinations(&mut self) {
        let mut is_kept: Vec<_> = self.states.iter().map(|state| state.is_reachable).collect();
        for index in 0..self.states.len() {
            let is_shown = |at: usize| {
                let mut kept = self.states.iter().zip(&is_kept).filter(|(_, is_kept)| **is_kept);
                kept.any(|(other, _)| other.values[at] == self.states[index].values[at])
            };
            is_kept[index] = is_kept[index] || !(0..self.variables.len()).all(is_shown);
        }
        let place = |state: usize| is_kept[..state].iter().filter(|is_kept| **is_kept).count();
        self.transitions.retain(|transition| is_kept[transition.from] && is_kept[transition.to]);
        for transition in &mut self.transitions {
            (transition.from, transition.to) = (place(transition.from), place(transition.to));
        }
        let mut each = is_kept.iter();
        self.states.retain(|_| each.next() == Some(&true));
    }

    /// The rules that give no transition: they cannot apply in any state.
    fn idle_reactions(&self) -> Vec<usize> {
        let mut is_used = vec![false; self.reactions.len()];
        let used = self.transitions.iter().map(|transition| &transition.reaction).chain(&self.start_up);
        used.for_each(|&reaction| is_used[reaction] = true);
        (0..is_used.len()).filter(|&reaction| !is_used[reaction]).collect()
    }

    /// The requirements of the transitions that lead into a state, or out of it.
    fn around(&self, state: usize, into: bool) -> Vec<usize> {
        let moves = self.transitions.iter().filter(|transition| !transition.is_internal());
        let near = moves.filter(|transition| state == if into { transition.to } else { transition.from });
        let mut requirements: Vec<_> = near.map(|transition| self.reactions[transition.reaction].requirement).collect();
        requirements.dedup();
        requirements
    }

    /// Its unreachable states, dead ends and rules that never apply, and what the limit on states left out.
    pub fn findings(&self, requirements: &[Requirement], signals: &Signals) -> Vec<Diagnostic> {
        let finding = |is_sure: bool, code, involved: &[usize], message: String| {
            let location = &requirements[involved.first().copied().unwrap_or(self.reactions[0].requirement)].location;
            let new = if is_sure { Diagnostic::warning } else { Diagnostic::note };
            involved.iter().fold(new(code, location, message), |found, &index| found.about(&requirements[index].id))
        };
        let (machine, is_sure) = (&self.name, !self.is_incomplete);
        let doubt = if is_sure { "" } else { ", as far as the requirements were understood" };
        let mut found = Vec::new();
        for (index, State { name, is_reachable, is_dead_end, .. }) in self.states.iter().enumerate() {
            let name = if name.ends_with(machine) { format!("\"{name}\"") } else { format!("{name} of {machine}") };
            if !is_reachable {
                let (message, help) = match self.has_start {
                    true => (
                        format!("the state {name} cannot be reached{doubt}"),
                        "add the requirement that leads there, or remove the state",
                    ),
                    false => (
                        format!("no rule leads to the state {name}{doubt}"),
                        "if the system starts there, say so in a requirement or under [initial]",
                    ),
                };
                found.push(
                    finding(is_sure && self.has_start, "unreachable-state", &self.around(index, false), message)
                        .help(help),
                );
            }
            if *is_dead_end {
                let message = format!("the state {name} is a dead end: no rule leads out of it{doubt}");
                found.push(
                    finding(is_sure, "dead-end", &self.around(index, true), message)
                        .help("add the requirement that ends it, unless it is final"),
                );
            }
        }
        for reaction in self.idle_reactions().into_iter().map(|index| &self.reactions[index]) {
            let message =
                format!("{} cannot apply in any state of {machine}: {}", reaction.id, reaction.condition.text(signals));
            found.push(finding(is_sure, "dead-rule", &[reaction.requirement], message));
        }
        if !self.left_out.is_empty() {
            let names: Vec<_> = self.left_out.iter().take(5).map(|variable| variable.name(signals)).collect();
            let more = if self.left_out.len() > names.len() { " and others" } else { "" };
            let message =
                format!("the states of {machine} leave out {}{more}, which would make too many", names.join(", "));
            found.push(
                finding(true, "too-many-states", &[], message).help("choose with --state, or raise --max-states"),
            );
        }
        found
    }
}
