//! State machines: one for each group of rules that drive or read one another's outputs.

mod findings;
mod reactions;
mod space;
mod transitions;
mod variables;

use std::collections::BTreeSet;

use rayon::prelude::*;
use shall_core::rule::{Condition, Lasting, Response, Statement, Timing};
use shall_core::{Duration, SignalId, Signals};
use shall_solve::Solver;
use shall_verify::{Settings, Specification};

pub use self::reactions::Reaction;
pub use self::variables::{Value, Variable};

/// What the user may choose.
#[derive(Clone, Debug)]
pub struct Choices {
    /// The state variables for the groups that have any of them.
    pub variables: Vec<Variable>,
    /// The most states of one machine.
    pub max_states: usize,
}

impl Default for Choices {
    fn default() -> Self {
        Self { variables: Vec::new(), max_states: 24 }
    }
}

/// A group of interacting rules as a state machine.
#[derive(Clone, Debug)]
pub struct Machine {
    /// Its state variables' names, or with none its first output's.
    pub name: String,
    /// What its states are values of.
    pub variables: Vec<Variable>,
    /// What would have been a state variable, but for [`Choices::max_states`].
    pub left_out: Vec<Variable>,
    /// What its rules drive, state variables included.
    pub outputs: Vec<Variable>,
    /// Its rules, in the order of the requirements.
    pub reactions: Vec<Reaction>,
    /// Its states.
    pub states: Vec<State>,
    /// Its transitions, ordered by rule.
    pub transitions: Vec<Transition>,
    /// The reactions to start-up that say in which state it begins.
    pub start_up: Vec<usize>,
    /// Whether anything says in which state it begins. If not, it may begin in any.
    pub has_start: bool,
    /// Whether words that were not understood may change its state, so that it may lack transitions.
    pub is_incomplete: bool,
}

/// One value of each state variable.
#[derive(Clone, Debug)]
pub struct State {
    /// What it is called.
    pub name: String,
    /// The values, in the order of the variables.
    pub values: Vec<Value>,
    /// What holds in it.
    pub condition: Condition,
    /// Whether the machine is stated to begin here, or here among others.
    pub is_initial: bool,
    /// Whether transitions lead here from the start. With no stated start, whether any leads here.
    pub is_reachable: bool,
    /// Whether it is reachable and no transition leads away.
    pub is_dead_end: bool,
}

/// What makes a transition happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// Its rule applies.
    Rule,
    /// Its rule's responses have lasted their time.
    Expiry(Duration),
    /// Its rule's `until` becomes true.
    Release,
}

/// What one rule does in one state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The state before.
    pub from: usize,
    /// The state after; the same for an internal transition.
    pub to: usize,
    /// Its rule's place in [`Machine::reactions`].
    pub reaction: usize,
    /// What makes it happen.
    pub cause: Cause,
    /// The edges and timers that set it off.
    pub trigger: Condition,
    /// What else has to hold, beyond what the state says.
    pub guard: Condition,
    /// The requirements that have priority here, each with the condition under which it applies.
    pub yields_to: Vec<(String, Condition)>,
    /// The responses, beyond what the new state says.
    pub actions: Vec<Response>,
    /// When they are due.
    pub timing: Timing,
}

impl Transition {
    /// Whether it leaves the state as it is.
    pub fn is_internal(&self) -> bool {
        self.from == self.to
    }

    /// Trigger and guard together.
    pub fn condition(&self) -> Condition {
        Condition::all([self.trigger.clone(), self.guard.clone()])
    }

    /// Whether every word of its condition was understood.
    pub fn is_certain(&self) -> bool {
        self.condition().leaves().iter().all(|leaf| leaf.as_unread().is_none())
    }

    /// Its times, each with its kind: `held`, `after`, `within`, `for` or `expiry`.
    pub fn timers(&self) -> Vec<(&'static str, Duration)> {
        fn held(condition: &Condition) -> Vec<(&'static str, Duration)> {
            match condition {
                Condition::Held(_, _, time) => vec![("held", *time)],
                Condition::Not(inner) => held(inner),
                Condition::All(parts) | Condition::Any(parts) => parts.iter().flat_map(held).collect(),
                _ => Vec::new(),
            }
        }
        let Timing { after, within, lasting, .. } = self.timing;
        let lasting = lasting.map(|(Lasting::For(time) | Lasting::AtLeast(time) | Lasting::AtMost(time))| time);
        let expiry = if let Cause::Expiry(time) = self.cause { Some(time) } else { None };
        let stated = [("after", after), ("within", within), ("for", lasting), ("expiry", expiry)];
        held(&self.condition())
            .into_iter()
            .chain(stated.into_iter().filter_map(|(kind, time)| Some((kind, time?))))
            .collect()
    }

    /// The trigger's words; blank if there is none.
    pub fn trigger_text(&self, signals: &Signals) -> String {
        match self.cause {
            Cause::Expiry(time) => format!("after {time}"),
            _ if self.trigger.is_always() => String::new(),
            _ => self.trigger.text(signals),
        }
    }

    /// `trigger [guard] / actions`, as in UML.
    pub fn label(&self, signals: &Signals) -> String {
        let winners: Vec<_> = self.yields_to.iter().map(|(id, _)| id.as_str()).collect();
        let guards = [
            (!self.guard.is_always()).then(|| self.guard.text(signals)),
            (!winners.is_empty()).then(|| format!("unless {}", winners.join(" or "))),
        ];
        let guards: Vec<_> = guards.into_iter().flatten().collect();
        let actions: Vec<_> = self.actions.iter().map(|action| action.text(signals)).collect();
        let parts = [
            self.trigger_text(signals),
            if guards.is_empty() { String::new() } else { format!("[{}]", guards.join(", ")) },
            if actions.is_empty() { String::new() } else { format!("/ {}", actions.join(", ")) },
            self.timing.text(signals).trim().to_owned(),
        ];
        let label = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        if label.is_empty() { "always".to_owned() } else { label }
    }
}

impl Machine {
    /// The id of the requirement behind a transition.
    pub fn requirement(&self, transition: &Transition) -> &str {
        &self.reactions[transition.reaction].id
    }

    /// The ids of its requirements, each once.
    pub fn requirements(&self) -> Vec<&str> {
        let mut ids: Vec<_> = self.reactions.iter().map(|reaction| reaction.id.as_str()).collect();
        ids.dedup();
        ids
    }

    /// The signals that its rules read or drive, sorted.
    pub fn signals(&self) -> Vec<SignalId> {
        let mut ids: Vec<_> = self.reactions.iter().flat_map(Reaction::signals).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

/// The machines of a project, in the order of their first requirements.
pub fn machines(
    specifications: &[Specification],
    signals: &Signals,
    settings: &Settings,
    choices: &Choices,
) -> Vec<Machine> {
    let rules = reactions::Rulebook::new(specifications, signals);
    let solver = Solver::new(signals).assuming(&settings.assume);
    let machine = |reactions: Vec<Reaction>| {
        let space = space::Space::new(&reactions, signals, settings, choices);
        let transitions = transitions::find(&reactions, &space, &rules, &solver);
        let is_incomplete = space.variables.iter().any(|variable| rules.may_drive_unread(variable));
        let mut machine = Machine {
            name: space.name(signals),
            states: space.states(signals),
            has_start: space.has_start(),
            start_up: space.start_up,
            variables: space.variables,
            left_out: space.left_out,
            outputs: space.outputs,
            reactions,
            transitions,
            is_incomplete,
        };
        machine.explore();
        machine
    };
    rules.groups().into_par_iter().map(machine).collect()
}

fn driven_by(statement: &Statement) -> impl Iterator<Item = Variable> {
    let responses = if let Statement::Rule(rule) = statement { &rule.responses[..] } else { &[] };
    responses.iter().filter_map(Variable::driven_by)
}

/// Everything that some rule drives.
pub fn driven(specifications: &[Specification]) -> BTreeSet<Variable> {
    specifications.iter().flat_map(|specification| &specification.statements).flat_map(driven_by).collect()
}

/// The ids of the requirements that are in no machine because none of their responses was understood.
pub fn unmodelled(specifications: &[Specification]) -> impl Iterator<Item = &str> {
    let is_lost =
        |statement: &Statement| matches!(statement, Statement::Rule(_)) && driven_by(statement).next().is_none();
    let lost = specifications.iter().filter(move |each| !each.informative && each.statements.iter().all(is_lost));
    lost.map(|specification| specification.id.as_str())
}
