//! A test, as it is kept, shown and written into a suite.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// What a test puts the code through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    /// Ordinary values that take one way through the code.
    EquivalenceClass,
    /// A value at or beside a limit.
    Boundary,
    /// A value outside its enumeration or its documented range, a negative length, or not a number.
    InvalidValue,
    /// A null pointer as an argument.
    NullPointer,
    /// The extremes of a type, or more than fits.
    Overflow,
    /// An allocation that fails.
    AllocationFailure,
    /// A clock that runs out or wraps, or a callee that never gets ready.
    Timeout,
    /// A callee that reports an error.
    FailingCallee,
    /// An interrupt handler that runs during a call of a stub.
    Interrupt,
    /// Calls before initialisation, after shutdown, or twice.
    CallOrder,
}

impl Category {
    /// Every category.
    pub const ALL: [Self; 10] = [
        Self::EquivalenceClass,
        Self::Boundary,
        Self::InvalidValue,
        Self::NullPointer,
        Self::Overflow,
        Self::AllocationFailure,
        Self::Timeout,
        Self::FailingCallee,
        Self::Interrupt,
        Self::CallOrder,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::EquivalenceClass => "equivalence class",
            Self::Boundary => "boundary",
            Self::InvalidValue => "invalid value",
            Self::NullPointer => "null pointer",
            Self::Overflow => "overflow",
            Self::AllocationFailure => "allocation failure",
            Self::Timeout => "timeout",
            Self::FailingCallee => "failing callee",
            Self::Interrupt => "interrupt",
            Self::CallOrder => "call order",
        }
    }
}

/// Where a test's inputs come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The rules of its category.
    Rule,
    /// The coverage-guided search.
    Search,
    /// A language model.
    Model,
}

/// Where a test's expected values come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// They only record what the code does today.
    Recorded,
    /// The test reproduces a finding, and expects only that nothing faults.
    NoFault,
    /// A requirement or comment states them. This names it, as in `REQ-3`.
    Stated(String),
    /// The same, and the code does not meet them: the test reproduces a finding.
    Unmet(String),
}

/// The last call of a generated test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The arguments that are numbers, enumerators or `NULL`, as C writes them, by the names of their parameters.
    pub arguments: Vec<(String, String)>,
    /// The variable that holds the result, and the value that it had, if it is such a value.
    pub result: Option<(String, String)>,
}

/// One test. It is source text, so it outlives changes to the unit for as long as it compiles.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Test {
    /// An identifier that depends on the function, the category and the inputs, and not on the expected values.
    pub name: String,
    /// The name of its unit.
    pub unit: String,
    /// The function under test.
    pub function: String,
    /// What it puts the function through.
    pub category: Category,
    /// Where its inputs come from.
    pub origin: Origin,
    /// Where its expected values come from.
    pub basis: Basis,
    /// Sentences for the comment above it.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Definitions that stand before it, such as an interrupt handler.
    #[serde(default)]
    pub helpers: String,
    /// Its statements, unindented. Each check is a `SHALL_CHECK_...` macro on a line of its own.
    pub body: String,
    /// Its last call, if it was generated without a model.
    #[serde(default)]
    pub call: Option<Call>,
}

impl Test {
    /// A test of a unit with no statements, from which those are made that never enter a suite.
    pub(crate) fn empty(name: &str, unit: &str) -> Self {
        Self {
            name: name.to_owned(),
            unit: unit.to_owned(),
            function: String::new(),
            category: Category::EquivalenceClass,
            origin: Origin::Rule,
            basis: Basis::Recorded,
            notes: Vec::new(),
            helpers: String::new(),
            body: String::new(),
            call: None,
        }
    }

    /// The name of a test with these `inputs`, which may be any text that tells it from others.
    pub fn name_for(function: &str, category: Category, inputs: &str) -> String {
        let digest = Sha256::digest(format!("{function}\n{inputs}"));
        let (function, category) = (identifier(function), identifier(category.name()));
        format!("test_{function}_{category}_{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2])
    }
}

/// The letters and digits of a text, with one underscore for each run of anything else.
pub(crate) fn identifier(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        name => format!("n{name}"),
    }
}

/// `first` if it is free, or else the first of `first_2`, `first_3` and so on that is.
pub(crate) fn free_name(first: &str, is_taken: &dyn Fn(&str) -> bool) -> String {
    let (mut name, mut count) = (first.to_owned(), 1);
    while is_taken(&name) {
        count += 1;
        name = format!("{first}_{count}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::{Category, Test};

    #[test]
    fn a_name_is_an_identifier_that_follows_the_inputs() {
        let name = |inputs| Test::name_for("geo::Vec::operator+", Category::NullPointer, inputs);
        assert!(name("a").starts_with("test_geo_Vec_operator_null_pointer_"));
        assert_eq!(name("a"), name("a"));
        assert_ne!(name("a"), name("b"));
    }
}
