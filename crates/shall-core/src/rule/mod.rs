//! Rules: what a requirement demands, in a form that code can judge.

mod lexer;
mod logic;
mod parse;
mod print;

pub use logic::{Literal, MAX_ALTERNATIVES};
pub use parse::{Names, RuleError, parse_condition, parse_statement};
pub use print::quote;

use crate::{Comparer, Duration, Num, SignalId};

/// An arithmetic operator or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Abs,
    Round,
}

impl Operator {
    /// Its sign or name.
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "min", "max", "abs", "round"][self as usize]
    }

    /// Its result; `None` for a division by zero or a label with no number.
    pub fn apply(self, operands: &[Num]) -> Option<Num> {
        if operands.iter().any(|operand| operand.is_symbol()) {
            return None;
        }
        match (self, operands) {
            (Self::Add, &[a, b]) => Some(a + b),
            (Self::Subtract, &[a, b]) => Some(a - b),
            (Self::Multiply, &[a, b]) => Some(a * b),
            (Self::Divide, &[a, b]) => a.over(b),
            (Self::Min, _) => operands.iter().min().copied(),
            (Self::Max, _) => operands.iter().max().copied(),
            (Self::Abs, &[a]) => Some(a.abs()),
            (Self::Round, &[a]) => Some(a.round()),
            _ => None,
        }
    }
}

/// A value. Numbers are in the unit of the signal that they are compared with.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expr {
    /// A number, or the number behind a label.
    Number(Num),
    /// A constant of the project, or a label that no database numbers.
    Named(String, Num),
    /// A signal's present value.
    Signal(SignalId),
    /// A signal's value just before the trigger.
    Previous(SignalId),
    /// Arithmetic.
    Apply(Operator, Vec<Expr>),
}

impl Expr {
    /// A label that no database numbers.
    pub fn symbol(name: &str) -> Self {
        Self::Named(name.to_owned(), Num::symbol(name))
    }

    /// `left operator right`, worked out at once where both are plain numbers.
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (Self::Number(a), Self::Number(b)) if let Some(result) = operator.apply(&[*a, *b]) => Self::Number(result),
            _ => Self::Apply(operator, vec![left, right]),
        }
    }

    /// The value, with `leaf` asked for each [`Expr::Signal`] and [`Expr::Previous`].
    pub fn evaluate(&self, leaf: &dyn Fn(&Self) -> Option<Num>) -> Option<Num> {
        match self {
            Self::Number(value) | Self::Named(_, value) => Some(*value),
            Self::Signal(_) | Self::Previous(_) => leaf(self),
            Self::Apply(operator, operands) => {
                operator.apply(&operands.iter().map(|operand| operand.evaluate(leaf)).collect::<Option<Vec<_>>>()?)
            }
        }
    }

    /// The value, if it depends on no signal.
    pub fn constant(&self) -> Option<Num> {
        self.evaluate(&|_| None)
    }

    /// Whether any of the signals that it reads is wanted.
    pub fn reads(&self, is_wanted: &mut dyn FnMut(SignalId) -> bool) -> bool {
        match self {
            Self::Signal(id) | Self::Previous(id) => is_wanted(*id),
            Self::Apply(_, operands) => operands.iter().any(|operand| operand.reads(is_wanted)),
            Self::Number(_) | Self::Named(..) => false,
        }
    }

    /// Adds the signals that it reads.
    pub fn collect_signals(&self, into: &mut Vec<SignalId>) {
        match self {
            Self::Signal(id) | Self::Previous(id) => into.push(*id),
            Self::Apply(_, operands) => operands.iter().for_each(|operand| operand.collect_signals(into)),
            Self::Number(_) | Self::Named(..) => {}
        }
    }

    /// The signal whose unit and labels apply to what this is compared with.
    pub fn leading_signal(&self) -> Option<SignalId> {
        match self {
            Self::Signal(id) | Self::Previous(id) => Some(*id),
            Self::Apply(Operator::Multiply | Operator::Divide, _) | Self::Number(_) | Self::Named(..) => None,
            Self::Apply(_, operands) => operands.first()?.leading_signal(),
        }
    }
}

/// What is said of a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Constraint {
    /// `> 5`.
    Compare(Comparer, Expr),
    /// `in 1..5`, both ends included.
    Between(Expr, Expr),
    /// `outside 1..5`.
    Outside(Expr, Expr),
    /// `in (A, B)`.
    OneOf(Vec<Expr>),
    /// `not in (A, B)`: one situation.
    NoneOf(Vec<Expr>),
    /// `other than (A, B)`: one situation for each remaining label.
    OtherThan(Vec<Expr>),
}

/// Whether a held condition lasts long or ends soon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Bound {
    AtLeast,
    MoreThan,
    AtMost,
    LessThan,
}

impl Bound {
    /// The words for it.
    pub fn words(self) -> &'static str {
        ["at least", "more than", "at most", "less than"][self as usize]
    }

    /// Whether the condition has to end in time, so that its end is the trigger.
    pub fn is_brief(self) -> bool {
        matches!(self, Self::AtMost | Self::LessThan)
    }
}

/// Something that can go missing from a bus.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// A signal.
    Signal(SignalId),
    /// A message, by name.
    Message(String),
}

/// A scope, a trigger, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    /// A level.
    Level(Expr, Constraint),
    /// An edge. With neither end given, any change of the signal.
    Edge {
        /// The signal that changes.
        signal: SignalId,
        /// What has to be known of it before.
        from: Option<Constraint>,
        /// What holds afterwards.
        to: Option<Constraint>,
    },
    /// A condition that has lasted for a time.
    Held(Box<Condition>, Bound, Duration),
    /// A signal or message is not being sent.
    Missing(Source),
    /// A named state with no signal, which other rules define.
    State(String),
    /// The system starts.
    StartUp,
    /// Words that were not understood.
    Unread(String),
    /// The opposite.
    Not(Box<Condition>),
    /// Each of them. With none, always true.
    All(Vec<Condition>),
    /// At least one of them.
    Any(Vec<Condition>),
}

/// How a signal flashes. What is `None` is left open.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flashing {
    /// Flashes a second.
    pub rate: Option<Num>,
    /// How far the rate may be off, in flashes a second.
    pub tolerance: Option<Num>,
    /// Bright time to dark time.
    pub ratio: Option<(Num, Num)>,
    /// How many flashes.
    pub count: Option<u32>,
}

/// What a rule demands of one signal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Demand {
    /// It satisfies the constraint.
    Is(Constraint),
    /// It satisfied the constraint before the trigger, and still does.
    Remains(Constraint),
    /// It is prohibited from satisfying the constraint.
    Never(Constraint),
    /// It is limited by the constraint.
    Limit(Constraint),
    /// It satisfied the first constraint before the trigger, and now satisfies the second.
    Changes(Constraint, Constraint),
    /// It keeps the value that it had before the trigger.
    Unchanged,
    /// It keeps the last value that was valid.
    KeepsLastValid,
    /// It flashes.
    Flashes(Flashing),
}

/// One thing that has to happen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Response {
    /// A demand on a signal.
    Signal(SignalId, Demand),
    /// A named state begins (`true`) or ends (`false`).
    State(String, bool),
    /// Words that were not understood.
    Unread(String),
}

/// How long a response lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lasting {
    /// This long and no longer.
    For(Duration),
    /// This long or longer.
    AtLeast(Duration),
    /// This long or shorter.
    AtMost(Duration),
}

/// When a response is due.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timing {
    /// At once: within the project's settling time.
    pub immediately: bool,
    /// The deadline.
    pub within: Option<Duration>,
    /// The delay.
    pub after: Option<Duration>,
    /// The duration.
    pub lasting: Option<Lasting>,
    /// How far delay and duration may be off, where the requirement says.
    pub tolerance: Option<Duration>,
    /// The condition that ends the response.
    pub until: Option<Condition>,
}

/// While the scope holds, the trigger demands the responses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    /// When the rule is in force.
    pub scope: Condition,
    /// What sets it off.
    pub trigger: Condition,
    /// What has to happen.
    pub responses: Vec<Response>,
    /// When.
    pub timing: Timing,
}

impl Rule {
    /// Scope and trigger together.
    pub fn condition(&self) -> Condition {
        Condition::all([self.scope.clone(), self.trigger.clone()])
    }

    /// The clauses of its conditions that were not understood. With any, the whole rule is undecided.
    pub fn unread_conditions(&self) -> Vec<&str> {
        let mut clauses = Vec::new();
        for condition in [&self.scope, &self.trigger].into_iter().chain(&self.timing.until) {
            condition.has_leaf(&mut |leaf| {
                clauses.extend(leaf.as_unread());
                false
            });
        }
        clauses
    }

    /// All clauses that were not understood.
    pub fn unread(&self) -> Vec<&str> {
        let responses = self.responses.iter().filter_map(|response| match response {
            Response::Unread(words) => Some(words.as_str()),
            _ => None,
        });
        let mut clauses = self.unread_conditions();
        clauses.extend(responses);
        clauses
    }
}

/// One side of a priority.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Party {
    /// The rules of a requirement.
    Requirement(String),
    /// The rules that this condition sets off.
    Condition(Condition),
}

/// Which of two rules wins where both apply.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority {
    /// When the priority is in force.
    pub scope: Condition,
    /// The side that wins.
    pub winner: Party,
    /// The side that gives way.
    pub loser: Party,
}

/// One line of the rule language.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Statement {
    /// A rule.
    Rule(Box<Rule>),
    /// A priority.
    Priority(Priority),
    /// A named state holds exactly while a condition does.
    Definition(String, Condition),
}

impl Statement {
    /// The named states that it defines, begins or ends.
    pub fn states_set(&self) -> Vec<&str> {
        match self {
            Self::Definition(state, _) => vec![state],
            Self::Rule(rule) => rule
                .responses
                .iter()
                .filter_map(
                    |response| if let Response::State(state, _) = response { Some(state.as_str()) } else { None },
                )
                .collect(),
            Self::Priority(_) => Vec::new(),
        }
    }

    /// The clauses that were not understood.
    pub fn unread(&self) -> Vec<&str> {
        match self {
            Self::Rule(rule) => rule.unread(),
            Self::Priority(Priority { scope: condition, .. }) | Self::Definition(_, condition) => {
                condition.leaves().into_iter().filter_map(Condition::as_unread).collect()
            }
        }
    }
}

impl From<Rule> for Statement {
    fn from(rule: Rule) -> Self {
        Self::Rule(Box::new(rule))
    }
}
