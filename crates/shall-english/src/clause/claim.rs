//! What a clause says, before it is known whether the clause is a condition or a response.

use shall_core::rule::{Condition, Constraint, Demand, Expr, Flashing, Response, Source};
use shall_core::{Comparer, Direction, SignalId, Signals};

use crate::vocabulary::VerbKind;

/// What is said of one signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Says {
    /// A comparison. Its negation is the opposite comparison.
    Compares(Constraint),
    /// A state. Its negation, as a response, is a prohibition.
    Is(Constraint),
    Changes(Option<Constraint>, Option<Constraint>),
    Remains(Constraint),
    Limit(Constraint),
    Unchanged,
    LastValid,
    Flashes(Flashing),
}

/// Whether a verb speaks of a state or of the moment at which it comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Manner {
    Level,
    /// "is pressed": an event after "when", and a state after "if".
    Pressed,
    Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Claim {
    About(Expr, Says),
    /// A term's condition, a named state or a lost signal.
    Holds(Condition),
    Not(Box<Claim>),
    All(Vec<Claim>),
    Any(Vec<Claim>),
}

impl Claim {
    pub(super) fn of(signal: SignalId, says: Says) -> Self {
        Self::About(Expr::Signal(signal), says)
    }

    pub(super) fn holding(condition: &Condition) -> Self {
        Self::Holds(condition.clone())
    }

    pub(super) fn missing(source: Source) -> Self {
        Self::Holds(Condition::Missing(source))
    }

    pub(super) fn joined(mut claims: Vec<Self>, any: bool) -> Self {
        match (claims.len(), any) {
            (1, _) => claims.remove(0),
            (_, true) => Self::Any(claims),
            (_, false) => Self::All(claims),
        }
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        match (self, negate) {
            (claim, false) => claim,
            (Self::Not(inner), true) => *inner,
            (claim, true) => Self::Not(Box::new(claim)),
        }
    }

    /// What it means to be in, enter, remain in or leave a state.
    pub(super) fn entered(state: Condition, verb: Option<VerbKind>) -> Self {
        match (state, verb) {
            (Condition::Level(subject, value), Some(VerbKind::Remain)) => Self::About(subject, Says::Remains(value)),
            (Condition::Level(subject, value), Some(VerbKind::Leave)) => {
                Self::About(subject, Says::Changes(Some(value), None))
            }
            (state, Some(VerbKind::Leave)) => Self::Holds(state.negated()),
            (state, _) => Self::Holds(state),
        }
    }

    /// An equality with a number as another comparison with it.
    pub(super) fn with_comparer(self, comparer: Comparer) -> Option<Self> {
        let Self::About(subject, Says::Compares(Constraint::Compare(Comparer::Equal, bound))) = self else {
            return None;
        };
        Some(Self::About(subject, Says::Compares(Constraint::Compare(comparer, bound))))
    }

    /// The signals that it is about.
    pub(crate) fn signals(&self) -> Vec<SignalId> {
        match self {
            Self::About(subject, _) => subject.leading_signal().into_iter().collect(),
            Self::Holds(condition) => condition.signals(),
            Self::Not(inner) => inner.signals(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::signals).collect(),
        }
    }

    /// The claim as a condition, if it can be one.
    pub(crate) fn condition(&self) -> Option<Condition> {
        let each = |parts: &[Self]| parts.iter().map(Self::condition).collect::<Option<Vec<_>>>();
        match self {
            Self::About(subject, Says::Compares(value) | Says::Is(value) | Says::Remains(value)) => {
                Some(Condition::Level(subject.clone(), value.clone()))
            }
            Self::About(Expr::Signal(signal), Says::Changes(from, to)) => {
                Some(Condition::Edge { signal: *signal, from: from.clone(), to: to.clone() })
            }
            Self::About(..) => None,
            Self::Holds(condition) => Some(condition.clone()),
            Self::Not(inner) if matches!(**inner, Self::About(_, Says::Changes(..))) => None,
            Self::Not(inner) => inner.condition().map(|condition| condition.negated()),
            Self::All(parts) => each(parts).map(Condition::all),
            Self::Any(parts) => each(parts).map(Condition::any),
        }
    }

    /// The claim as responses, if it can be that.
    pub(crate) fn responses(&self, signals: &Signals) -> Option<Vec<Response>> {
        self.demands(false, signals)
    }

    fn demands(&self, negated: bool, signals: &Signals) -> Option<Vec<Response>> {
        let each = |parts: &[Self]| {
            parts.iter().map(|part| part.demands(negated, signals)).collect::<Option<Vec<_>>>().map(|all| all.concat())
        };
        match self {
            Self::About(Expr::Signal(signal), says) => Some(vec![Response::Signal(*signal, demand(says, negated)?)]),
            Self::Not(inner) => inner.demands(!negated, signals),
            // "shall not start A or B" forbids both.
            Self::Any(parts) if negated || parts.iter().all(|part| matches!(part, Self::Not(_))) => each(parts),
            Self::All(parts) => each(parts),
            Self::Holds(Condition::State(state)) => Some(vec![Response::State(state.clone(), !negated)]),
            Self::Holds(Condition::Not(inner)) => Self::Holds((**inner).clone()).demands(!negated, signals),
            Self::Holds(Condition::All(parts)) if !negated => {
                each(&parts.iter().cloned().map(Self::Holds).collect::<Vec<_>>())
            }
            Self::Holds(Condition::Level(Expr::Signal(signal), value))
                if signals[*signal].direction != Some(Direction::In) =>
            {
                Self::of(*signal, Says::Is(value.clone())).demands(negated, signals)
            }
            _ => None,
        }
    }
}

fn demand(says: &Says, negated: bool) -> Option<Demand> {
    Some(match (says.clone(), negated) {
        (Says::Compares(value) | Says::Is(value) | Says::Changes(None, Some(value)), false) => Demand::Is(value),
        (Says::Compares(bound @ Constraint::Compare(Comparer::Greater | Comparer::Less, _)), true) => {
            Demand::Limit(bound.negated())
        }
        (Says::Compares(value) | Says::Remains(value), true) => Demand::Is(value.negated()),
        (Says::Is(value) | Says::Changes(_, Some(value)), true) => Demand::Never(value),
        (Says::Changes(Some(from), Some(to)), false) => Demand::Changes(from, to),
        (Says::Changes(Some(from), None), false) => Demand::Changes(from.clone(), from.negated()),
        (Says::Changes(Some(value), None), true) | (Says::Remains(value), false) => Demand::Remains(value),
        (Says::Changes(None, None), true) | (Says::Unchanged, false) => Demand::Unchanged,
        (Says::Limit(limit), false) => Demand::Limit(limit),
        (Says::LastValid, false) => Demand::KeepsLastValid,
        (Says::Flashes(flashing), false) => Demand::Flashes(flashing),
        _ => return None,
    })
}
