//! The values that the machine computes with.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use shall_core::Num;

use crate::ir::{Function, Name, Type};
use crate::logic::{Guard, Var};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Nothing,
    Number(Num, Sort),
    Text(Name),
    /// A number that depends on what the test reads.
    Linear(Rc<Linear>),
    /// One of several values, of which none is itself a choice.
    Choice(Rc<[(Guard, Value)]>),
    Object(ObjectId),
    Function(Rc<Closure>),
    Pointer(Rc<Place>),
    Outside(Rc<Outside>),
    Bits(Rc<Bits>),
    /// Equal to every number from the first to the second.
    About(Num, Num),
}

/// What kind of number a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Whole,
    Real,
    /// A label that compares like its number, and is true whatever that is.
    Label,
}

impl Value {
    pub(crate) fn whole(number: impl Into<i128>) -> Self {
        Self::Number(Num::int(number.into()), Sort::Whole)
    }

    pub(crate) fn count(count: usize) -> Self {
        Self::whole(count as u64)
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn of(var: Var, sort: Sort) -> Self {
        Self::Linear(Linear { terms: vec![(var, Num::ONE)], constant: Num::ZERO, sort }.into())
    }

    /// The number that this is, or that this text spells.
    pub(crate) fn number(&self) -> Option<Num> {
        match self {
            Self::Number(number, _) => Some(*number),
            Self::Text(text) => Num::parse(text),
            _ => None,
        }
    }

    pub(crate) fn integer(&self) -> Option<i128> {
        self.number()?.to_integer()
    }

    pub(crate) fn object(&self) -> Option<ObjectId> {
        if let Self::Object(id) = self { Some(*id) } else { None }
    }

    pub(crate) fn closure(&self) -> Option<&Rc<Closure>> {
        if let Self::Function(closure) = self { Some(closure) } else { None }
    }

    pub(crate) fn outside(&self) -> Option<&Outside> {
        if let Self::Outside(outside) = self { Some(outside) } else { None }
    }

    /// This as a sum of variables, if it can be a number.
    pub(crate) fn linear(&self) -> Option<Linear> {
        match self {
            Self::Linear(linear) => Some((**linear).clone()),
            Self::Outside(outside) => {
                Some(Linear { terms: vec![(outside.var, Num::ONE)], constant: Num::ZERO, sort: Sort::Real })
            }
            Self::Number(constant, sort) => Some(Linear { terms: Vec::new(), constant: *constant, sort: *sort }),
            _ => Some(Linear { terms: Vec::new(), constant: self.number()?, sort: Sort::Real }),
        }
    }

    /// The variables on which this depends directly.
    pub(crate) fn vars(&self) -> Vec<Var> {
        match self {
            Self::Choice(alternatives) => {
                let all: std::collections::BTreeSet<_> = alternatives.iter().flat_map(|(_, one)| one.vars()).collect();
                all.into_iter().collect()
            }
            Self::Linear(linear) => linear.terms.iter().map(|(var, _)| *var).collect(),
            Self::Outside(outside) => vec![outside.var],
            _ => Vec::new(),
        }
    }
}

/// A constant plus multiples of variables.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Linear {
    pub terms: Vec<(Var, Num)>,
    pub constant: Num,
    pub sort: Sort,
}

impl Linear {
    pub(crate) fn times(mut self, factor: Num) -> Self {
        self.terms.iter_mut().for_each(|(_, multiple)| *multiple = *multiple * factor);
        self.terms.retain(|(_, multiple)| *multiple != Num::ZERO);
        Self { constant: self.constant * factor, ..self }
    }

    pub(crate) fn plus(mut self, other: &Self) -> Self {
        for &(var, multiple) in &other.terms {
            match self.terms.iter_mut().find(|(known, _)| *known == var) {
                Some((_, sum)) => *sum = *sum + multiple,
                None => self.terms.push((var, multiple)),
            }
        }
        Self { constant: self.constant + other.constant, sort: self.sort.max(other.sort).min(Sort::Real), ..self }
            .times(Num::ONE)
    }

    /// The variable that this is, if it is nothing more.
    pub(crate) fn var(&self) -> Option<Var> {
        match self.terms[..] {
            [(var, multiple)] if multiple == Num::ONE && self.constant == Num::ZERO => Some(var),
            _ => None,
        }
    }

    pub(crate) fn value(self) -> Value {
        if self.terms.is_empty() { Value::Number(self.constant, self.sort) } else { Value::Linear(self.into()) }
    }
}

/// Something that the test's own files do not define, or whose value is not known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outside {
    /// The names that lead to it, such as `time.sleep`. It is empty for a value that merely is not known.
    pub path: Name,
    /// The arguments and indices on the way there.
    pub arguments: Arguments,
    /// Stands for its value.
    pub var: Var,
    /// When it was returned, if it may be a snapshot that later changes do not reach.
    pub taken: Option<Moment>,
    /// Whether the last step to it was an index, which is the last of the arguments.
    pub is_indexed: bool,
    /// Whether a call lies on the way to it.
    pub is_result: bool,
    /// Whether it is a method of the first argument.
    pub is_method: bool,
}

impl Outside {
    /// A value of which nothing is known.
    pub(crate) fn of(var: Var) -> Self {
        Self {
            path: Name::default(),
            arguments: Vec::new(),
            var,
            taken: None,
            is_indexed: false,
            is_result: false,
            is_method: false,
        }
    }

    /// Whether it is a mere name, such as that of a signal or a function.
    pub(crate) fn is_name(&self) -> bool {
        !self.path.is_empty() && !self.is_result && self.arguments.is_empty()
    }

    /// Whether it is a name that is written like that of a constant.
    pub(crate) fn is_constant(&self) -> bool {
        self.is_name() && self.path.rsplit(['.', ':']).next().is_some_and(|last| last.starts_with(char::is_uppercase))
    }

    /// The argument with this name, or else at this index.
    pub(crate) fn argument(&self, index: usize, name: &str) -> Option<&Value> {
        let named = self.arguments.iter().find(|(known, _)| known.as_deref() == Some(name));
        named.or(self.arguments.get(index).filter(|(name, _)| name.is_none())).map(|(_, value)| value)
    }
}

/// The arguments of a call, each with its name if it has one.
pub(crate) type Arguments = Vec<(Option<Name>, Value)>;

/// When a signal is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Moment {
    /// The number of events before it.
    pub after: usize,
    /// Whether it is any instant of the wait that comes next.
    pub during: bool,
}

/// Some bits of a frame that was received.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bits {
    pub frame: ObjectId,
    /// For each bit of the value, from the lowest: the byte and bit of the frame, unless it is masked.
    pub positions: Vec<Option<(usize, u32)>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub function: Arc<Function>,
    /// The scope in which it was defined. A built-in has none.
    pub scope: Option<ObjectId>,
    /// The object of a bound method.
    pub receiver: Option<Value>,
    /// The decorators that are not followed, such as pytest's marks.
    pub marks: Vec<Value>,
    /// The function that this one wraps, or another of the same name with other parameters.
    pub other: Option<Rc<Closure>>,
}

impl Closure {
    pub(crate) fn value(function: &Arc<Function>, scope: Option<ObjectId>) -> Value {
        Value::Function(
            Self { function: function.clone(), scope, receiver: None, marks: Vec::new(), other: None }.into(),
        )
    }

    /// The marks whose path ends in this name.
    pub(crate) fn marked<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Outside> {
        self.marks.iter().filter_map(Value::outside).filter(move |mark| mark.path.rsplit('.').next() == Some(name))
    }

    /// The function as its author wrote it, inside all wrappers.
    pub(crate) fn original(&self) -> &Arc<Function> {
        self.other.as_ref().map_or(&self.function, |inner| inner.original())
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.function, &other.function) && (self.scope, &self.receiver) == (other.scope, &other.receiver)
    }
}

/// Something that can be read and assigned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Field(ObjectId, Name),
    Item(ObjectId, Value),
    Signal {
        name: Name,
        is_raw: bool,
        at: Option<Moment>,
    },
    FrameSignal {
        frame: ObjectId,
        name: Name,
        is_raw: bool,
    },
    FrameBytes {
        frame: ObjectId,
        first: usize,
        count: usize,
    },
    /// Something outside, and the way in which the test writes it.
    Outside(Rc<Outside>, Name),
    /// A value that is no variable.
    Value(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(pub usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Shape {
    /// The variables of a module or of one call, inside those of another scope.
    Scope(Option<ObjectId>),
    #[default]
    List,
    Dictionary,
    /// The numbers from a start in steps, this many.
    Range(Num, Num, usize),
    Class {
        name: Name,
        bases: Vec<Value>,
        marks: Vec<Value>,
    },
    /// An instance of a class; a C struct has none.
    Instance(Option<ObjectId>),
    /// An object whose methods are the built-ins that begin with this name.
    Builtin(Name),
    Frame {
        message: Option<Name>,
        /// When it was received, if it was.
        heard: Option<Moment>,
    },
    /// The signals of a received frame, by name.
    Decoded {
        frame: ObjectId,
        is_raw: bool,
        has_labels: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    pub value: Value,
    pub of: Type,
    /// The place that this name really stands for.
    pub alias: Option<Place>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub shape: Shape,
    pub fields: FxHashMap<Name, Slot>,
    /// The keys of a dictionary's items, or the parts of a frame in the order in which they were written.
    pub keys: Vec<Value>,
    pub items: Vec<Value>,
    /// The paths on which it exists.
    pub born: Guard,
    /// If its items are not known: the paths on which it has some for certain, and those on which it has none.
    pub blurred: Option<(Guard, Guard)>,
}
