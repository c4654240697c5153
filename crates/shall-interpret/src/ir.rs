//! The small imperative form to which every language is lowered.

use std::sync::Arc;

use shall_core::{Comparer, Location, Num};

pub(crate) type Name = Arc<str>;
pub(crate) type Block = Vec<Statement>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    /// As in C: the quotient of two whole numbers is whole.
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Compare(Comparer),
    In,
}

impl Operator {
    /// The operator that C and Python write with this sign.
    pub(crate) fn parse(sign: &str) -> Option<Self> {
        Some(match sign {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "//" => Self::FloorDivide,
            "%" => Self::Remainder,
            "**" => Self::Power,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "=" => return None,
            _ => Self::Compare(Comparer::parse(sign)?),
        })
    }
}

/// What a declaration says about the values of a variable.
#[derive(Clone, Debug, Default)]
pub(crate) enum Type {
    #[default]
    Any,
    Whole {
        bits: u32,
        is_signed: bool,
    },
    Real,
    Truth,
    Array(Arc<Type>, Option<Arc<Expr>>),
    Struct(Arc<[(Name, Type)]>),
    /// A bus message, by its name or identifier.
    Message(Arc<Expr>),
    /// A type whose definition was not found.
    Foreign,
}

#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Plain(Expr),
    Named(Name, Expr),
    /// Each item of a list, or each entry of a dictionary.
    Spread(Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Nothing,
    Whole(Num),
    Real(Num),
    Text(Name),
    Name(Name),
    /// The signal that a name, or a variable of that name, stands for.
    Signal(Name),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Call {
        callee: Box<Expr>,
        /// The callee as the test writes it, by which `[calls]` knows it.
        written: Name,
        arguments: Vec<Argument>,
    },
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Assign(Box<Expr>, Box<Expr>),
    /// Each in turn, with the value of the last.
    Sequence(Vec<Expr>),
    List(Vec<Argument>),
    Dictionary(Vec<Argument>),
    /// The texts of the parts, joined.
    Format(Vec<Expr>),
    Function(Arc<Function>),
    Class {
        name: Name,
        bases: Vec<Expr>,
        body: Block,
    },
    /// The value with decorators applied, the innermost last.
    Decorated(Vec<Expr>, Box<Expr>),
    /// A module by its dotted name or its path.
    Import(Name),
    Cast(Type, Box<Expr>),
    Address(Box<Expr>),
    Dereference(Box<Expr>),
    /// A value that depends on these in a way that is not followed.
    Unknown(Vec<Expr>),
    /// Code that was left out, and why.
    PastLimit(&'static str),
}

impl Expr {
    pub(crate) fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn whole(number: i128) -> Self {
        Self::Whole(Num::int(number))
    }

    /// A call of a function by its name.
    pub(crate) fn call(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::name(name).called(name, arguments.into_iter().map(Argument::Plain).collect())
    }

    pub(crate) fn called(self, written: &str, arguments: Vec<Argument>) -> Self {
        Self::Call { callee: self.into(), written: written.into(), arguments }
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List(items.into_iter().map(Argument::Plain).collect())
    }

    pub(crate) fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.into())
    }

    pub(crate) fn with(self, operator: Operator, other: Self) -> Self {
        Self::Binary(operator, self.into(), other.into())
    }

    pub(crate) fn assigned(self, value: Self) -> Self {
        Self::Assign(self.into(), value.into())
    }

    pub(crate) fn negated(self) -> Self {
        Self::Not(self.into())
    }

    pub(crate) fn at(self, line: u32) -> Statement {
        Kind::Evaluate(self).at(line)
    }

    /// The names and members that lead to this, such as `self.bench.set`; empty for any other expression.
    pub(crate) fn path(&self) -> String {
        let mut path = String::with_capacity(32);
        self.write_path(&mut path);
        path
    }

    fn write_path(&self, path: &mut String) {
        match self {
            Self::Name(name) | Self::Signal(name) => path.push_str(name),
            Self::Member(base, name) => {
                base.write_path(path);
                path.extend([if path.is_empty() { "" } else { "." }, name]);
            }
            Self::Index(base, _) | Self::Dereference(base) | Self::Call { callee: base, .. } => base.write_path(path),
            _ => {}
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub line: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Automatic,
    /// It is initialised once, and keeps its value between calls.
    Static,
    /// It is defined elsewhere, or written by code that the test does not call itself.
    External,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Evaluate(Expr),
    Declare {
        name: Name,
        of: Type,
        value: Option<Expr>,
        storage: Storage,
    },
    If(Expr, Block, Block),
    Loop(Box<Loop>),
    /// Arms fall through. One with no label is the default.
    Switch(Expr, Vec<(Option<Expr>, Block)>),
    Break,
    Continue,
    Return(Expr),
    Label(Name),
    Goto(Name),
    /// Raises an exception by the name of its class, or else the one being handled.
    Raise(Option<Name>),
    Try {
        body: Block,
        handlers: Vec<Handler>,
        otherwise: Block,
        finally: Block,
    },
    With {
        manager: Expr,
        target: Option<Expr>,
        body: Block,
    },
    /// Assignments to these names go to an outer scope.
    Outer(Vec<Name>),
    /// Takes over every name of a module.
    ImportAll(Expr),
    /// Code that could not be lowered. It may change the variables that it names, and may leave its function.
    Unread {
        text: Name,
        names: Vec<Name>,
        may_leave: bool,
    },
}

impl Kind {
    pub(crate) fn at(self, line: u32) -> Statement {
        Statement { line, kind: self }
    }

    /// Fails the test, unless the exception is caught, where a condition does not hold.
    pub(crate) fn assertion(condition: Expr, line: u32) -> Self {
        Self::If(condition, Vec::new(), vec![Self::Raise(Some(ASSERTION.into())).at(line)])
    }
}

/// The exception of a failed check.
pub(crate) const ASSERTION: &str = "AssertionError";

#[derive(Clone, Debug)]
pub(crate) enum Repeat {
    While(Expr),
    /// A target and the items that it takes in turn.
    Each(Expr, Expr),
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub repeat: Repeat,
    pub body: Block,
    /// Runs after each round, also one that ended with `continue`.
    pub step: Block,
    /// Runs if the loop ends without `break`.
    pub otherwise: Block,
}

impl Loop {
    pub(crate) fn of(repeat: Repeat, body: Block) -> Self {
        Self { repeat, body, step: Vec::new(), otherwise: Vec::new() }
    }

    pub(crate) fn at(self, line: u32) -> Statement {
        Kind::Loop(self.into()).at(line)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Handler {
    /// The classes that it catches; none for all.
    pub classes: Vec<Name>,
    pub body: Block,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Takes {
    #[default]
    One,
    /// The plain arguments that are left, as a list.
    Rest,
    /// The named arguments that are left, as a dictionary.
    Named,
    /// A variable of the caller's.
    Reference,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    pub name: Name,
    pub of: Type,
    pub default: Option<Expr>,
    pub takes: Takes,
}

impl Parameter {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub name: Name,
    pub location: Location,
    pub parameters: Vec<Parameter>,
    pub returns: Type,
    pub body: Block,
    /// What follows the `yield` of a fixture or context manager.
    pub after: Option<Block>,
    /// Whether a handler around that `yield` may swallow a failure.
    pub may_swallow: bool,
    /// Its comments and documentation.
    pub notes: Vec<(Location, String)>,
}

impl Function {
    /// Whether it can be called with this many arguments.
    pub(crate) fn accepts(&self, count: usize) -> bool {
        let single = || self.parameters.iter().filter(|one| matches!(one.takes, Takes::One | Takes::Reference));
        let is_open = self.parameters.iter().any(|one| matches!(one.takes, Takes::Rest | Takes::Named));
        single().filter(|one| one.default.is_none()).count() <= count && (is_open || count <= single().count())
    }
}
