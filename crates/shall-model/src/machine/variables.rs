//! The things that rules drive, and the values that they demand of them.

use shall_core::rule::{Condition, Constraint, Demand, Lasting, Response};
use shall_core::{Num, SignalId, Signals, ValueSet};

use super::Reaction;

/// Something that rules drive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// A signal.
    Signal(SignalId),
    /// A named state.
    Named(String),
}

/// A value of a state variable, as rules demand it. Two may overlap, as `> 0` and `= 50` do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    /// What it is called.
    pub name: String,
    /// What holds while the variable has it.
    pub condition: Condition,
    /// The values that it stands for, with a named state as 0 or 1; `None` where they vary, as in flashing.
    pub(super) set: Option<ValueSet>,
}

/// The name of the value that stands for all which no rule demands.
pub(super) const OTHER: &str = "any other value";

impl Variable {
    /// What a response drives.
    pub fn driven_by(response: &Response) -> Option<Self> {
        match response {
            Response::Signal(signal, _) => Some(Self::Signal(*signal)),
            Response::State(state, _) => Some(Self::Named(state.clone())),
            Response::Unread(_) => None,
        }
    }

    pub(super) fn read_by(condition: &Condition) -> Vec<Self> {
        let named = condition.leaves().into_iter().filter_map(|leaf| match leaf {
            Condition::State(state) => Some(Self::Named(state.clone())),
            _ => None,
        });
        condition.signals().into_iter().map(Self::Signal).chain(named).collect()
    }

    /// The signal, if it is one.
    pub fn signal(&self) -> Option<SignalId> {
        if let Self::Signal(signal) = self { Some(*signal) } else { None }
    }

    /// What it is called.
    pub fn name(&self, signals: &Signals) -> String {
        match self {
            Self::Signal(signal) => signals.name(*signal),
            Self::Named(state) => state.clone(),
        }
    }
}

impl Value {
    pub(super) fn of_state(state: &str, holds: bool) -> Self {
        let condition = Condition::State(state.to_owned());
        let (name, condition) =
            if holds { (state.to_owned(), condition) } else { (format!("not {state}"), condition.negated()) };
        Self { name, condition, set: Some(ValueSet::point(Num::int(holds.into()))) }
    }

    pub(super) fn of_signal(id: SignalId, constraint: Constraint, signals: &Signals) -> Self {
        let signal = &signals[id];
        let set = constraint.constant_values().map(|set| signal.restrict(&set));
        match set.as_ref().and_then(ValueSet::single) {
            Some(value) if !value.is_symbol() || signal.label_of(value).is_some() => {
                Self { name: signal.show(value), condition: Condition::level(id, Constraint::equal(value)), set }
            }
            _ => {
                let text = constraint.text(Some(id), signals);
                let name = text.strip_prefix("= ").filter(|_| set.is_some()).unwrap_or(&text).to_owned();
                let condition = if set.is_some() { Condition::level(id, constraint) } else { Condition::ALWAYS };
                Self { name, condition, set }
            }
        }
    }

    /// The value that a response demands; `None` if it demands that nothing change.
    pub(super) fn demanded_by(response: &Response, signals: &Signals) -> Option<Self> {
        match response {
            Response::State(state, holds) => Some(Self::of_state(state, *holds)),
            Response::Signal(id, Demand::Flashes(_)) => {
                let name = response.text(signals).rsplit_once(" flashes").map(|(_, manner)| format!("flashes{manner}"));
                Some(Self { name: name.unwrap_or_else(|| signals.name(*id)), condition: Condition::ALWAYS, set: None })
            }
            Response::Signal(_, Demand::Remains(_)) | Response::Unread(_) => None,
            Response::Signal(id, demand) => Some(Self::of_signal(*id, demand.constraint()?, signals)),
        }
    }

    /// Whether it is a way of flashing.
    pub fn flashes(&self) -> bool {
        self.set.is_none() && self.name.starts_with("flashes")
    }

    /// Whether having this value is one way of having the other.
    pub(super) fn satisfies(&self, other: &Self) -> bool {
        match (&self.set, &other.set) {
            (Some(own), Some(wanted)) => own.is_subset(wanted),
            _ => self == other,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        self.satisfies(other) && other.satisfies(self)
    }

    /// Whether it says something of every value that it stands for: `Some(true)` if all are in a set, `Some(false)` if none.
    pub(super) fn is_in(&self, values: &ValueSet) -> Option<bool> {
        let own = self.set.as_ref()?;
        if own.is_subset(values) { Some(true) } else { own.is_disjoint(values).then_some(false) }
    }
}

/// What holds once a response has ended.
pub(super) fn ending(response: &Response, signals: &Signals) -> Option<Response> {
    match response {
        Response::State(state, holds) => Some(Response::State(state.clone(), !holds)),
        Response::Signal(id, Demand::Flashes(_)) => {
            signals[*id].admits(Num::ZERO).then(|| Response::Signal(*id, Demand::Is(Constraint::equal(Num::ZERO))))
        }
        Response::Signal(id, Demand::Is(wanted) | Demand::Changes(_, wanted)) => {
            let rest = signals[*id].restrict(&wanted.negated().constant_values()?);
            let constraint =
                rest.single().filter(|value| !value.is_symbol()).map_or_else(|| wanted.negated(), Constraint::equal);
            (!rest.is_empty()).then_some(Response::Signal(*id, Demand::Is(constraint)))
        }
        _ => None,
    }
}

impl Reaction {
    /// Whether its responses come to a stated end.
    pub(super) fn ends(&self) -> bool {
        self.timing.until.is_some() || matches!(self.timing.lasting, Some(Lasting::For(_) | Lasting::AtMost(_)))
    }

    /// What holds once its responses have ended.
    pub fn endings(&self, signals: &Signals) -> Vec<Response> {
        self.responses.iter().filter_map(|response| ending(response, signals)).collect()
    }

    pub(super) fn is_start_up(&self) -> bool {
        self.condition == Condition::StartUp && self.timing.after.is_none()
    }
}
