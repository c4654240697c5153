//! The logic of conditions: building, negating, and splitting into alternatives.

use super::{Condition, Constraint, Demand, Expr, Source};
use crate::{Comparer, Num, SignalId, Signals, ValueSet};

/// A condition with more alternatives than this is not expanded: nobody could test them all.
pub const MAX_ALTERNATIVES: usize = 512;

/// A condition with no "and" or "or" at its top. A held one holds a single alternative.
pub type Literal = Condition;

impl Constraint {
    /// `= value`.
    pub fn equal(value: Num) -> Self {
        Self::Compare(Comparer::Equal, Expr::Number(value))
    }

    /// One of the values, written in the simplest way.
    pub fn one_of(mut values: Vec<Expr>) -> Self {
        if values.len() == 1 { Self::Compare(Comparer::Equal, values.remove(0)) } else { Self::OneOf(values) }
    }

    /// The constraint that holds exactly when this one does not.
    pub fn negated(&self) -> Self {
        match self.clone() {
            Self::Compare(comparer, value) => Self::Compare(comparer.negated(), value),
            Self::Between(low, high) => Self::Outside(low, high),
            Self::Outside(low, high) => Self::Between(low, high),
            Self::OneOf(values) => Self::NoneOf(values),
            Self::NoneOf(values) | Self::OtherThan(values) => Self::OneOf(values),
        }
    }

    /// The expressions in it.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Compare(_, value) => vec![value],
            Self::Between(low, high) | Self::Outside(low, high) => vec![low, high],
            Self::OneOf(values) | Self::NoneOf(values) | Self::OtherThan(values) => values.iter().collect(),
        }
    }

    /// Whether any of the signals in its expressions is wanted.
    pub fn reads(&self, is_wanted: &mut dyn FnMut(SignalId) -> bool) -> bool {
        match self {
            Self::Compare(_, value) => value.reads(is_wanted),
            Self::Between(low, high) | Self::Outside(low, high) => low.reads(is_wanted) || high.reads(is_wanted),
            Self::OneOf(values) | Self::NoneOf(values) | Self::OtherThan(values) => {
                values.iter().any(|value| value.reads(is_wanted))
            }
        }
    }

    /// The values that satisfy it, with `leaf` asked for the signals in its expressions.
    pub fn values(&self, leaf: &dyn Fn(&Expr) -> Option<Num>) -> Option<ValueSet> {
        let all = |values: &[Expr]| values.iter().map(|value| value.evaluate(leaf)).collect::<Option<Vec<_>>>();
        Some(match self {
            Self::Compare(comparer, value) => ValueSet::compared(*comparer, value.evaluate(leaf)?),
            Self::Between(low, high) => ValueSet::between(low.evaluate(leaf)?, high.evaluate(leaf)?),
            Self::Outside(low, high) => ValueSet::between(low.evaluate(leaf)?, high.evaluate(leaf)?).complement(),
            Self::OneOf(values) => ValueSet::points(all(values)?),
            Self::NoneOf(values) | Self::OtherThan(values) => ValueSet::points(all(values)?).complement(),
        })
    }

    /// The values that satisfy it, if they depend on no signal.
    pub fn constant_values(&self) -> Option<ValueSet> {
        self.values(&|_| None)
    }

    /// The separate situations in which it holds of `subject`.
    fn alternatives(&self, subject: Option<SignalId>, signals: &Signals) -> Vec<Self> {
        let equal = |value: &Expr| Self::Compare(Comparer::Equal, value.clone());
        match self {
            Self::Outside(low, high) => {
                vec![Self::Compare(Comparer::Less, low.clone()), Self::Compare(Comparer::Greater, high.clone())]
            }
            Self::OneOf(values) => values.iter().map(equal).collect(),
            Self::OtherThan(values) => {
                let labels = subject.iter().flat_map(|&id| &signals[id].labels);
                let others = labels.filter(|label| values.iter().all(|value| value.constant() != Some(label.value)));
                let each: Vec<_> = others.map(|label| Self::equal(label.value)).collect();
                if each.is_empty() { vec![Self::NoneOf(values.clone())] } else { each }
            }
            _ => vec![self.clone()],
        }
    }
}

impl Demand {
    /// What has to hold of the signal's value once the rule has fired, where a constraint can say it.
    pub fn constraint(&self) -> Option<Constraint> {
        match self {
            Self::Is(wanted) | Self::Remains(wanted) | Self::Limit(wanted) | Self::Changes(_, wanted) => {
                Some(wanted.clone())
            }
            Self::Never(forbidden) => Some(forbidden.negated()),
            Self::Unchanged | Self::KeepsLastValid | Self::Flashes(_) => None,
        }
    }
}

impl Condition {
    /// The condition that always holds.
    pub const ALWAYS: Self = Self::All(Vec::new());

    /// A level on one signal.
    pub fn level(signal: SignalId, constraint: Constraint) -> Self {
        Self::Level(Expr::Signal(signal), constraint)
    }

    /// Whether there is nothing to it.
    pub fn is_always(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    /// Each of the parts, flattened and without repeats.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(&mut parts.into_iter(), false)
    }

    /// At least one of the parts, flattened and without repeats.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(&mut parts.into_iter(), true)
    }

    fn joined(parts: &mut dyn Iterator<Item = Self>, is_any: bool) -> Self {
        let mut distinct = Vec::with_capacity(parts.size_hint().0);
        let mut add = |part: Self| {
            if !distinct.contains(&part) {
                distinct.push(part);
            }
        };
        for part in parts {
            match (part, is_any) {
                (Self::All(inner), false) | (Self::Any(inner), true) => inner.into_iter().for_each(&mut add),
                (part, _) => add(part),
            }
        }
        match distinct.len() {
            1 => distinct.remove(0),
            _ if is_any => Self::Any(distinct),
            _ => Self::All(distinct),
        }
    }

    /// The opposite. The opposite of an edge is the opposite of the level that it leads to.
    pub fn negated(&self) -> Self {
        match self {
            Self::Level(subject, constraint) => Self::Level(subject.clone(), constraint.negated()),
            Self::Edge { signal, to: Some(to), .. } => Self::level(*signal, to.negated()),
            Self::Not(inner) => (**inner).clone(),
            Self::All(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.iter().map(Self::negated)),
            _ => Self::Not(Box::new(self.clone())),
        }
    }

    /// The same condition with `change` applied to each part that has no parts of its own.
    pub fn map_leaves(&self, change: &dyn Fn(&Self) -> Self) -> Self {
        match self {
            Self::Not(inner) => change(inner).negated(),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map_leaves(change))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map_leaves(change))),
            _ => change(self),
        }
    }

    /// The same condition with each state that has a `definition` replaced by it, once, also inside a held condition.
    pub fn with_states(&self, definition: &dyn Fn(&str) -> Option<Self>) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::State(state) => definition(state.as_str()).unwrap_or_else(|| leaf.clone()),
            Self::Held(inner, bound, time) => Self::Held(Box::new(inner.with_states(definition)), *bound, *time),
            _ => leaf.clone(),
        })
    }

    /// The moment at which this becomes true: each level on a signal turns into an edge.
    pub fn as_edge(&self) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::Level(Expr::Signal(signal), to) => Self::Edge { signal: *signal, from: None, to: Some(to.clone()) },
            _ => leaf.clone(),
        })
    }

    /// The state that this leads to: each edge turns into its level.
    pub fn as_level(&self) -> Self {
        self.map_leaves(&|leaf| match leaf {
            Self::Edge { signal, to: Some(to), .. } => Self::level(*signal, to.clone()),
            _ => leaf.clone(),
        })
    }

    /// The innermost parts.
    pub fn leaves(&self) -> Vec<&Self> {
        let mut leaves = Vec::new();
        self.has_leaf(&mut |leaf| {
            leaves.push(leaf);
            false
        });
        leaves
    }

    /// Whether any of the innermost parts is wanted. They are asked in their order.
    pub fn has_leaf<'a>(&'a self, is_wanted: &mut dyn FnMut(&'a Self) -> bool) -> bool {
        match self {
            Self::Not(inner) | Self::Held(inner, ..) => inner.has_leaf(is_wanted),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.has_leaf(is_wanted)),
            _ => is_wanted(self),
        }
    }

    /// Whether any of the signals that it reads is wanted.
    pub fn reads(&self, is_wanted: &mut dyn FnMut(SignalId) -> bool) -> bool {
        self.has_leaf(&mut |leaf| match leaf {
            Self::Level(subject, constraint) => subject.reads(is_wanted) || constraint.reads(is_wanted),
            Self::Edge { signal, from, to } => {
                is_wanted(*signal) || from.iter().chain(to).any(|end| end.reads(is_wanted))
            }
            Self::Missing(Source::Signal(signal)) => is_wanted(*signal),
            _ => false,
        })
    }

    /// The parts that all have to hold.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The words, if this is an unread clause.
    pub fn as_unread(&self) -> Option<&str> {
        if let Self::Unread(words) = self { Some(words) } else { None }
    }

    /// The signals that it reads, sorted.
    pub fn signals(&self) -> Vec<SignalId> {
        let mut ids = Vec::new();
        self.reads(&mut |signal| {
            ids.push(signal);
            false
        });
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The separate situations in which it holds, each a list of literals; `None` past [`MAX_ALTERNATIVES`].
    pub fn alternatives(&self, signals: &Signals) -> Option<Vec<Vec<Literal>>> {
        let singles = |literals: Vec<Self>| literals.into_iter().map(|literal| vec![literal]).collect();
        let found: Vec<Vec<Self>> = match self {
            Self::Level(_, Constraint::Compare(..)) => vec![vec![self.clone()]],
            Self::Level(subject, constraint) => {
                let each = constraint.alternatives(subject.leading_signal(), signals);
                singles(each.into_iter().map(|constraint| Self::Level(subject.clone(), constraint)).collect())
            }
            Self::Edge { signal, from, to } => {
                let split = |end: &Option<Constraint>| match end {
                    Some(constraint) => constraint.alternatives(Some(*signal), signals).into_iter().map(Some).collect(),
                    None => vec![None],
                };
                let edge = |from: &Option<_>, to| Self::Edge { signal: *signal, from: from.clone(), to };
                singles(split(from).iter().flat_map(|from| split(to).into_iter().map(|to| edge(from, to))).collect())
            }
            Self::Held(inner, bound, time) => {
                let held = |literals| Self::Held(Box::new(Self::all(literals)), *bound, *time);
                singles(inner.alternatives(signals)?.into_iter().map(held).collect())
            }
            Self::Any(parts) => {
                let mut found = Vec::new();
                for part in parts {
                    found.extend(part.alternatives(signals)?);
                    (found.len() <= MAX_ALTERNATIVES).then_some(())?;
                }
                found
            }
            Self::All(parts) => parts.iter().try_fold(vec![Vec::new()], |found, part| {
                let next = part.alternatives(signals)?;
                let product = found.iter().flat_map(|a: &Vec<Self>| next.iter().map(|b| [&a[..], &b[..]].concat()));
                (found.len() * next.len() <= MAX_ALTERNATIVES).then(|| product.collect())
            })?,
            _ => vec![vec![self.clone()]],
        };
        (found.len() <= MAX_ALTERNATIVES).then_some(found)
    }
}
