//! The plan of a harness: everything that a test of a unit can do, as actions with slots for values.
//!
//! A test is a row of actions with a value in each slot. `code/` writes an action as C in two ways, once with the
//! slots open for the search and once with their values for the suite, so both do the same.

mod body;
mod calls;
mod classes;
mod leaves;
mod members;
mod objects;
mod order;
mod pairs;
mod places;
mod probes;
mod relations;
mod shaper;
pub mod slot;
mod stubs;
mod survey;

use std::collections::BTreeSet;

use self::objects::Objects;
use self::shaper::Context;
use self::slot::Slot;
use self::survey::Survey;
use crate::ir::types::Number;
use crate::outcome::{Function, Language};
use crate::unit::Compiled;

/// Why the faults of a test are not held against the code. The first five are also in `runtime/search/search.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    GuessedSize = 1,
    Reopened,
    MadeUp,
    Uninitialised,
    Destroyed,
    Precondition,
    Internal,
    Forced,
    Inconsistent,
    Variadic,
    Masked,
}

impl Excuse {
    const ALL: [(Self, &str); 11] = [
        (Self::GuessedSize, "nothing says how large a buffer has to be"),
        (Self::Reopened, "something was initialised twice"),
        (Self::MadeUp, "it depends on data that lies outside the unit"),
        (Self::Uninitialised, "an object was not initialised"),
        (Self::Destroyed, "an object was used after it was destroyed"),
        (Self::Precondition, "a documented precondition was broken"),
        (Self::Internal, "an internal function was called directly"),
        (Self::Forced, "the unit's state was set directly"),
        (Self::Inconsistent, "the arguments may not have fitted one another"),
        (Self::Variadic, "the variable arguments were guessed"),
        (Self::Masked, "the interrupt may not be possible there"),
    ];

    pub fn reason(code: u32) -> Option<&'static str> {
        Self::ALL.iter().find(|(excuse, _)| *excuse as u32 == code).map(|(_, reason)| *reason)
    }

    /// The statement that gives this excuse if `condition` holds.
    pub fn when(self, condition: &str) -> String {
        format!("if ({condition}) shall_excuse({});", self as u32)
    }
}

/// How to make a value. Numbers are those of slots.
#[derive(Clone, Debug)]
pub enum Shape {
    Number(usize),
    /// An expression, in which `$0`, `$1` and so on stand for these values.
    Expression(String, Vec<Shape>),
    /// The value, or a null pointer of this type where the slot is 1.
    Nullable(usize, String, Box<Shape>),
    /// A pointer to a row of numbers.
    Buffer(Buffer),
    /// A pointer past the end of the buffer that was made last.
    End,
    /// A pointer to new objects.
    Fresh(Fresh),
    /// A pointer to one of the two objects of a kind that the test's calls share, or with a slot of 2 a null pointer.
    Shared(usize, usize),
    /// The address of such a pointer, for a function to fill in.
    Receiver(usize, usize),
    /// For `...`: where the first slot is 1 the number in the second, or else a pointer to zeros.
    Variadic(usize, usize),
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    pub element: Number,
    pub data: usize,
    pub length: usize,
    pub is_text: bool,
    /// Where the size is a guess, the number of elements that there is room for.
    pub room: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Fresh {
    pub name: String,
    pub ty: String,
    pub making: Making,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub enum Making {
    /// One zeroed object.
    Zeroed,
    /// So many zeroed bytes, which is a guess.
    Guessed(usize),
    /// As many objects as a slot says, and so many more, with the members of each.
    Row(usize, usize, Vec<Vec<Member>>),
    /// `new`, with the arguments that a slot chooses.
    Constructed(usize, Vec<Vec<Shape>>),
    /// A container, with as many of the items as a slot says.
    Filled(usize, Vec<Shape>),
}

/// A part of an object, by its path, such as `.header.id`.
#[derive(Clone, Debug)]
pub enum Member {
    /// With the pointer type that takes `const` away, if that is needed.
    Value(String, Shape, Option<String>),
    /// An array of bytes, which begins with those of a slot.
    Bytes(String, usize),
    /// The alternatives of a union.
    Choice(usize, Vec<Vec<Member>>),
}

/// Something that a test can check after a call.
#[derive(Clone, Debug)]
pub struct Probe {
    pub subject: Subject,
    pub path: String,
    pub kind: Seen,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Result,
    /// What the argument with this number points to. `this` is the first.
    Argument(usize),
    Global(String),
}

#[derive(Clone, Debug)]
pub enum Seen {
    Number(Number),
    /// Whether a pointer is null.
    Pointer,
    Text,
    /// An array of so many bytes.
    Bytes(usize),
    /// The elements of a buffer.
    Buffer(Number),
}

/// What becomes of the result of a call.
#[derive(Clone, Debug)]
pub enum Use {
    Ignored,
    /// It goes into a variable, whose declaration has `$` for its name. The statement keeps its memory from leaking.
    Variable(String, Option<&'static str>),
    /// It is a shared object: its kind, the slot that says which, and whether it is returned as a value.
    Object(usize, usize, bool),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub function: usize,
    /// The call, with `$0`, `$1` and so on for the arguments, of which `this` is the first.
    pub form: String,
    pub arguments: Vec<(String, Shape)>,
    pub result: Use,
    pub probes: Vec<Probe>,
    /// Statements of the search that keep its books after the call. `shall_result` is the result.
    pub after: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Deed {
    Call(Call),
    /// Sets a part of a variable, of a register, or of what a shape points to.
    Set(Result<String, Shape>, Member),
    /// Scripts a stub: the slot with the number of results, and the slots of results, outputs and bytes.
    Script {
        stub: usize,
        count: Option<usize>,
        results: Vec<usize>,
        outputs: Vec<usize>,
        bytes: Option<usize>,
    },
    /// Moves a stub's clock by the first slot, and by the second at each reading.
    Clock(usize),
    /// Makes the allocation fail that the first slot says.
    FailAllocation,
    /// Makes a call during the call of a stub that the slot says.
    Interrupt(usize, Call),
}

#[derive(Clone, Debug)]
pub struct Action {
    pub deed: Deed,
    pub slots: Vec<Slot>,
    /// Statements of the search that come first. They give excuses, and keep the books on the order of calls.
    pub guards: Vec<String>,
    /// Actions that make what it needs, each with the slot that says which object and that slot's value.
    pub needs: Vec<(usize, Option<(usize, u64)>)>,
    /// Other actions that have a bearing on it.
    pub related: Vec<usize>,
}

/// A stub, with its code.
#[derive(Clone, Debug)]
pub struct StubPlan {
    pub name: String,
    pub signature: String,
    /// The symbol that it stands in for. A callback has none.
    pub symbol: Option<String>,
    /// The variable that holds its script.
    pub script: String,
    pub code: String,
    /// What to use if `code` does not compile.
    pub plain_code: String,
    pub is_clock: bool,
    /// Whether a loop that calls it is taking data from it, and not waiting for it.
    pub supplies: bool,
    pub has_result: bool,
    /// Whether it stores anything through its parameters.
    pub has_data: bool,
}

/// A kind of object that the calls of a test share.
#[derive(Clone, Debug)]
pub struct ObjectKind {
    pub name: String,
    pub ty: String,
    /// Whether a test can begin with a zeroed one, or else has to get one from a function.
    pub can_be_zeroed: bool,
}

/// What the judging of faults has to know of a function.
#[derive(Clone, Debug, Default)]
pub struct Traits {
    /// Whether its comment rules out a null pointer, and whether it rules out some other argument.
    pub forbids_null: bool,
    pub has_limits: bool,
    pub returns_pointer: bool,
    pub first_store: Option<u32>,
    /// Strings from its code and its comments, to try as inputs.
    pub samples: Vec<Vec<u8>>,
}

pub struct Plan {
    pub language: Language,
    pub functions: Vec<Function>,
    pub traits: Vec<Traits>,
    pub actions: Vec<Action>,
    pub stubs: Vec<StubPlan>,
    pub objects: Vec<ObjectKind>,
    /// Symbols that get another name, and that name.
    pub renamed: Vec<(String, String)>,
    /// Definitions that the unit lacks, other than stubs.
    pub definitions: Vec<String>,
    /// Statements, and then actions with their usual values, that come before every test.
    pub preparation: (Vec<String>, Vec<usize>),
    /// Names that a test's variables must not have.
    pub taken: BTreeSet<String>,
}

impl Action {
    /// Whether it sets state that only the unit itself may set.
    pub fn is_forced(&self) -> bool {
        self.guards.contains(&Excuse::Forced.when("1"))
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.deed {
            Deed::Call(call) => Some(call),
            _ => None,
        }
    }
}

impl Plan {
    /// The function that a line lies in.
    pub fn function_at(&self, place: &shall_core::Location) -> Option<usize> {
        self.functions.iter().rposition(|function| function.contains(place))
    }

    pub fn of(unit: &Compiled) -> Self {
        let survey = Survey::of(unit);
        let objects = Objects::of(&survey);
        let context = Context::new(&survey, &objects);
        let mut plan = Self {
            language: unit.group.language,
            functions: survey.defined.iter().map(|one| one.public(unit)).collect(),
            traits: Vec::new(),
            actions: Vec::new(),
            stubs: Vec::new(),
            objects: objects.kinds(&survey),
            renamed: Vec::new(),
            definitions: Vec::new(),
            preparation: Default::default(),
            taken: survey.taken_names(),
        };
        stubs::add_callees(&context, &mut plan);
        calls::add(&context, &mut plan);
        places::add(&context, &mut plan);
        stubs::add_scripts(&context, &mut plan);
        relations::relate(&context, &mut plan);
        plan
    }
}
