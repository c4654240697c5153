//! The choice of a group's state variables, and of the values that make its states.

use std::collections::BTreeMap;

use shall_core::rule::{Condition, Constraint, Demand, Response};
use shall_core::{Signals, ValueSet};
use shall_verify::Settings;

use super::variables::{OTHER, Value, Variable, ending};
use super::{Choices, Reaction, State};
use crate::requirement::is_called_mode;

/// What a group's rules do with one of their outputs.
#[derive(Default)]
struct Usage {
    first: usize,
    rules: usize,
    readers: usize,
    steers_itself: bool,
    is_latched: bool,
}

impl Usage {
    /// Whether the present inputs do not tell its value and other rules depend on it.
    fn is_memory(&self) -> bool {
        self.steers_itself || (self.is_latched && self.readers > 0)
    }
}

/// The states of one group.
pub(super) struct Space {
    pub variables: Vec<Variable>,
    pub left_out: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub start_up: Vec<usize>,
    /// For each variable.
    pub values: Vec<Vec<Value>>,
    /// For each variable, the place of the value that it starts with.
    starts: Vec<Option<usize>>,
}

/// The outputs of a group, the best state variable first, each with whether it is a memory.
fn ranked(group: &[Reaction], signals: &Signals) -> Vec<(Variable, bool)> {
    let mut usages: BTreeMap<Variable, Usage> = BTreeMap::new();
    for reaction in group {
        let reads = reaction.reads();
        for variable in reaction.drives() {
            let first = usages.len();
            let usage = usages.entry(variable.clone()).or_insert(Usage { first, ..Usage::default() });
            usage.rules += 1;
            let keeps_it = |response: &Response| matches!(response, Response::Signal(id, Demand::Unchanged) if variable.signal() == Some(*id));
            usage.steers_itself |= reads.contains(&variable) || reaction.responses.iter().any(keeps_it);
            usage.is_latched |= !reaction.is_level() || variable.signal().is_none();
        }
    }
    for variable in group.iter().flat_map(Reaction::reads) {
        usages.entry(variable).and_modify(|usage| usage.readers += 1);
    }
    let mut ranked: Vec<_> = usages.into_iter().collect();
    ranked.sort_by_cached_key(|(variable, usage)| {
        let is_mode = is_called_mode(&variable.name(signals));
        (std::cmp::Reverse((usage.is_memory(), is_mode, usage.steers_itself, usage.readers, usage.rules)), usage.first)
    });
    ranked.into_iter().map(|(variable, usage)| (variable, usage.is_memory())).collect()
}

/// Whether a variable belongs in one state with those taken: it steers one of them or is steered by it, and is not a
/// mere twin, as the right lamp is of the left. Multiplying independent variables shows nothing.
fn adds_to(taken: &[&Variable], other: &Variable, group: &[Reaction]) -> bool {
    let steers = |cause: &Variable, effect: &Variable| {
        group
            .iter()
            .any(|reaction| reaction.drives().any(|driven| driven == *effect) && reaction.reads().contains(cause))
    };
    let demands = |variable: &Variable| {
        let responses = group
            .iter()
            .enumerate()
            .flat_map(|(index, reaction)| reaction.responses.iter().map(move |response| (index, response)));
        let own = responses.filter_map(|(index, response)| match response {
            Response::Signal(signal, demand) if variable.signal() == Some(*signal) => Some((index, demand)),
            _ => None,
        });
        own.collect::<Vec<_>>()
    };
    taken.iter().any(|known| steers(known, other) || steers(other, known))
        && (other.signal().is_none() || taken.iter().all(|known| demands(known) != demands(other)))
}

/// The value that a variable starts with: by a rule for start-up, by `[initial]`, or by the database.
fn start_of(variable: &Variable, group: &[Reaction], signals: &Signals, settings: &Settings) -> Option<Value> {
    let responses = group.iter().filter(|reaction| reaction.is_start_up()).flat_map(|reaction| &reaction.responses);
    let mut own = responses.filter(|response| Variable::driven_by(response).as_ref() == Some(variable));
    own.find_map(|response| Value::demanded_by(response, signals)).or_else(|| match variable {
        Variable::Named(state) => Some(Value::of_state(state, false)),
        Variable::Signal(id) => {
            let set_up = settings.initial.iter().find(|(signal, _)| signal == id).map(|(_, value)| *value);
            set_up.or(signals[*id].initial).map(|value| Value::of_signal(*id, Constraint::equal(value), signals))
        }
    })
}

/// The values that rules give a variable, and its labels if there is room for them.
fn values_of(
    variable: &Variable,
    group: &[Reaction],
    start: Option<&Value>,
    signals: &Signals,
    room: usize,
) -> Vec<Value> {
    let mut values: Vec<Value> = start.into_iter().cloned().collect();
    let add = |values: &mut Vec<Value>, value: Value| {
        let is_possible = value.set.as_ref().is_none_or(|set| !set.is_empty());
        if is_possible && values.len() <= room && !values.iter().any(|known| known.is_same(&value)) {
            values.push(value);
        }
    };
    for reaction in group {
        for response in
            reaction.responses.iter().filter(|response| Variable::driven_by(response).as_ref() == Some(variable))
        {
            let end = ending(response, signals).filter(|_| reaction.ends());
            let demanded =
                [response].into_iter().chain(&end).filter_map(|response| Value::demanded_by(response, signals));
            demanded.for_each(|value| add(&mut values, value));
        }
    }
    let Variable::Signal(id) = *variable else {
        [false, true].into_iter().for_each(|holds| add(&mut values, Value::of_state(&variable.name(signals), holds)));
        return values;
    };
    // What only ever follows other signals is a quantity, and has no states.
    let is_stated = |response: &Response| match response {
        Response::Signal(signal, demand) if *signal == id => {
            matches!(demand, Demand::Flashes(_))
                || demand.constraint().is_some_and(|wanted| wanted.constant_values().is_some())
        }
        _ => false,
    };
    if !group.iter().flat_map(|reaction| &reaction.responses).any(is_stated) {
        return Vec::new();
    }
    let signal = &signals[id];
    if signal.enumerated || signal.learnt {
        let mut with_labels = values.clone();
        signal
            .labels
            .iter()
            .for_each(|label| add(&mut with_labels, Value::of_signal(id, Constraint::equal(label.value), signals)));
        if with_labels.len() <= room {
            values = with_labels;
        }
    }
    // With no stated start it may begin with a value that no rule demands, and a rule has to lead away from that.
    let named = values.iter().flat_map(|value| &value.set).fold(ValueSet::default(), |all, set| all.union(set));
    let rest = signal.restrict(&named.complement());
    if start.is_none() && !rest.is_empty() && (!signal.learnt || values.len() < 2) {
        let conditions = values.iter().filter(|value| value.set.is_some()).map(|value| value.condition.negated());
        let other = Value { name: OTHER.to_owned(), condition: Condition::all(conditions), set: Some(rest) };
        let only = other.set.as_ref().and_then(ValueSet::single);
        values.push(only.map_or(other, |value| Value::of_signal(id, Constraint::equal(value), signals)));
    }
    if !signal.learnt {
        values.sort_by_key(|value| {
            (value.set.is_none(), value.set.as_ref().and_then(ValueSet::single).is_none(), value.set.clone())
        });
    }
    values
}

impl Space {
    pub(super) fn new(group: &[Reaction], signals: &Signals, settings: &Settings, choices: &Choices) -> Self {
        let ranked = ranked(group, signals);
        let outputs: Vec<_> = ranked.iter().map(|(variable, _)| variable.clone()).collect();
        let chosen: Vec<_> = choices.variables.iter().filter(|variable| outputs.contains(variable)).collect();
        let (variables, left_out, start_up, values, starts) = Default::default();
        let mut space = Self { variables, left_out, outputs, start_up, values, starts };
        let mut offer = |variable: &Variable| space.offer(variable, group, signals, settings, choices.max_states);
        if chosen.is_empty() {
            // A group with no memory still has states: the values of its main output.
            let mut taken =
                Vec::from_iter(ranked.iter().map(|(variable, _)| variable).find(|variable| offer(variable)));
            let mut others: Vec<_> =
                ranked.iter().filter(|(_, is_memory)| *is_memory).map(|(variable, _)| variable).collect();
            others.retain(|variable| !taken.contains(variable));
            while let Some(at) = others.iter().position(|other| adds_to(&taken, other, group)) {
                let other = others.remove(at);
                taken.extend(offer(other).then_some(other));
            }
        } else {
            chosen.into_iter().for_each(|variable| _ = offer(variable));
        }
        let starts_it = |reaction: &Reaction| {
            reaction.is_start_up() && reaction.drives().any(|driven| space.variables.contains(&driven))
        };
        space.start_up = (0..group.len()).filter(|&index| starts_it(&group[index])).collect();
        space
    }

    /// Takes a variable on if it has several values and there is room for them.
    fn offer(
        &mut self,
        variable: &Variable,
        group: &[Reaction],
        signals: &Signals,
        settings: &Settings,
        most: usize,
    ) -> bool {
        if self.variables.contains(variable) || self.left_out.contains(variable) {
            return false;
        }
        let (room, start) = (most / self.count(), start_of(variable, group, signals, settings));
        let values = values_of(variable, group, start.as_ref(), signals, room);
        self.left_out.extend((values.len() > room).then(|| variable.clone()));
        let fits = (2..=room).contains(&values.len());
        if fits {
            self.starts.push(start.and_then(|start| values.iter().position(|value| value.is_same(&start))));
            self.variables.push(variable.clone());
            self.values.push(values);
        }
        fits
    }

    pub(super) fn count(&self) -> usize {
        self.values.iter().map(Vec::len).product()
    }

    pub(super) fn has_start(&self) -> bool {
        self.variables.is_empty() || self.starts.iter().any(Option::is_some)
    }

    /// The place of each variable's value in a state.
    pub(super) fn places(&self, mut state: usize) -> Vec<usize> {
        let mut places = vec![0; self.values.len()];
        for (place, values) in places.iter_mut().zip(&self.values).rev() {
            (*place, state) = (state % values.len(), state / values.len());
        }
        places
    }

    pub(super) fn state_at(&self, places: &[usize]) -> usize {
        places.iter().zip(&self.values).fold(0, |state, (place, values)| state * values.len() + place)
    }

    pub(super) fn condition(&self, places: &[usize]) -> Condition {
        Condition::all(places.iter().zip(&self.values).map(|(&place, values)| values[place].condition.clone()))
    }

    pub(super) fn name(&self, signals: &Signals) -> String {
        let named = if self.variables.is_empty() { &self.outputs[..1] } else { &self.variables[..] };
        named.iter().map(|variable| variable.name(signals)).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn states(&self, signals: &Signals) -> Vec<State> {
        let state = |index: usize| {
            let places = self.places(index);
            let values: Vec<_> =
                places.iter().zip(&self.values).map(|(&place, values)| values[place].clone()).collect();
            let name = |(variable, value): (&Variable, &Value)| match variable {
                Variable::Signal(signal) if values.len() > 1 => format!("{} {}", signals.name(*signal), value.name),
                _ => value.name.clone(),
            };
            let names: Vec<_> = self.variables.iter().zip(&values).map(name).collect();
            let may_start =
                self.starts.iter().zip(&places).all(|(start, place)| start.is_none_or(|start| start == *place));
            State {
                name: if names.is_empty() { "running".to_owned() } else { names.join(", ") },
                condition: self.condition(&places),
                is_initial: self.has_start() && may_start,
                is_reachable: false,
                is_dead_end: false,
                values,
            }
        };
        (0..self.count()).map(state).collect()
    }
}
