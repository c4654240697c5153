//! What a run has found.

use std::path::PathBuf;

use serde::Serialize;
use shall_core::{Diagnostic, Location};

use crate::test::{Category, Test};

/// The language of a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C.
    C,
    /// C++.
    Cpp,
}

/// The framework of a suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    /// Unity, the default for C.
    Unity,
    /// GoogleTest, the default for C++.
    GoogleTest,
}

/// A file under test.
#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its canonical path.
    pub path: PathBuf,
    /// Its path as reports show it.
    pub shown: String,
    /// Its text.
    pub text: String,
}

/// A function that is defined in a file under test.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, with namespaces and classes.
    pub name: String,
    /// Its declaration, with the real types.
    pub signature: String,
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// The line of its name.
    pub location: Location,
    /// Its last line.
    pub last_line: u32,
    /// The comments on its declarations and its definition.
    pub comment: String,
    /// Whether code outside the unit can call it.
    pub is_public: bool,
    /// The stubs that it can reach, by their names in scripts.
    pub stubs: Vec<String>,
    /// Why no test can call it, if none can.
    pub unharnessed: Option<String>,
}

impl Function {
    /// Whether a place lies in it.
    pub(crate) fn contains(&self, place: &Location) -> bool {
        self.location.file == place.file && (self.location.line..=self.last_line).contains(&place.line)
    }
}

/// A name without its namespaces and classes.
pub(crate) fn unqualified(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// A callee that the suite stands in for.
#[derive(Clone, Debug)]
pub struct Stub {
    /// Its name in scripts and in the record of calls.
    pub name: String,
    /// Its declaration.
    pub signature: String,
}

/// Files that are compiled together into one test program.
#[derive(Clone, Debug)]
pub struct Unit {
    /// An identifier, made from the name of its first file.
    pub name: String,
    /// Its language.
    pub language: Language,
    /// The framework of its tests.
    pub framework: Framework,
    /// The files whose coverage counts.
    pub files: Vec<SourceFile>,
    /// The compiler's flags, with absolute paths.
    pub flags: Vec<String>,
    /// Its functions, in the order of the source.
    pub functions: Vec<Function>,
    /// Its stubs.
    pub stubs: Vec<Stub>,
}

impl Unit {
    /// The file that a place lies in.
    pub(crate) fn file_at(&self, place: &Location) -> Option<&SourceFile> {
        self.files.iter().find(|file| *file.shown == *place.file)
    }

    /// The source of a function, from the line of its name on.
    pub(crate) fn lines_of(&self, function: &Function) -> Vec<&str> {
        let text = self.file_at(&function.location).map_or("", |file| file.text.as_str());
        text.lines().take(function.last_line as usize).skip(function.location.line.saturating_sub(1) as usize).collect()
    }

    /// The names of its functions and stubs, without their namespaces and classes.
    pub(crate) fn short_names(&self) -> impl Iterator<Item = &str> {
        let functions = self.functions.iter().map(|function| &function.name);
        functions.chain(self.stubs.iter().map(|stub| &stub.name)).map(|name| unqualified(name))
    }
}

/// A fault, as a sanitizer or the suite's own watch tells it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// A stable name, such as `null-dereference`, `buffer-overflow`, `memory-leak` or `hang`.
    pub kind: &'static str,
    /// One line on what happened.
    pub message: String,
    /// The calls in progress that lie in the unit, innermost first: the function and its line.
    pub frames: Vec<(String, Location)>,
    /// The report as it was printed.
    pub output: String,
}

/// A defect, with the smallest test that shows it.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The function to mend.
    pub function: String,
    /// The line in that function.
    pub location: Location,
    /// The category of the test.
    pub category: Category,
    /// The name of the test.
    pub test: String,
    /// What happens.
    pub fault: Fault,
}

/// A fault that is not held against the code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SetAside {
    /// Where it happened.
    pub location: Location,
    /// The function there.
    pub function: String,
    /// Why it is no finding.
    pub reason: &'static str,
}

impl SetAside {
    /// What is left of a finding whose test a person has rejected.
    pub(crate) fn rejected(Finding { location, function, .. }: Finding) -> Self {
        Self { location, function, reason: "its test was rejected" }
    }
}

/// So many of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Count {
    /// How many are covered.
    pub covered: u32,
    /// How many there are.
    pub total: u32,
}

impl Count {
    /// The share in percent, rounded down to a tenth. All of nothing is 100.
    pub fn percent(self) -> f64 {
        match self.total {
            0 => 100.0,
            total => (u64::from(self.covered) * 1000 / u64::from(total)) as f64 / 10.0,
        }
    }
}

impl std::ops::Add for Count {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { covered: self.covered + other.covered, total: self.total + other.total }
    }
}

/// The three measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// Lines of code that ran.
    pub statement: Count,
    /// Outcomes of conditions and cases that were taken.
    pub decision: Count,
    /// Conditions of compound decisions that were shown to decide alone.
    pub mcdc: Count,
}

impl std::ops::Add for Totals {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            statement: self.statement + other.statement,
            decision: self.decision + other.decision,
            mcdc: self.mcdc + other.mcdc,
        }
    }
}

/// A condition or a case, with how the tests have taken it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The line and the byte in it, both from 1, where it starts. In a macro, that of the macro's use.
    pub start: (u32, u32),
    /// The line and byte after its end.
    pub end: (u32, u32),
    /// Its source text.
    pub text: String,
    /// Whether it has been true.
    pub was_true: bool,
    /// Whether it has been false.
    pub was_false: bool,
    /// In a compound decision, whether it was shown to decide alone.
    pub is_independent: Option<bool>,
}

impl Condition {
    /// What no test has shown, if anything.
    pub fn missing(&self) -> Option<&'static str> {
        match (self.was_true, self.was_false, self.is_independent) {
            (false, false, _) => Some("never evaluated"),
            (false, true, _) => Some("never true"),
            (true, false, _) => Some("never false"),
            (true, true, Some(false)) => Some("never decides alone"),
            _ => None,
        }
    }
}

/// The coverage of one file.
#[derive(Clone, Debug, Default)]
pub struct FileCoverage {
    /// Its path as reports show it.
    pub file: String,
    /// Its totals.
    pub totals: Totals,
    /// Each line of code with the number of times that it ran, in order.
    pub lines: Vec<(u32, u64)>,
    /// Its conditions, in order.
    pub conditions: Vec<Condition>,
}

impl FileCoverage {
    /// The totals of the lines from `first` to `last`, such as a function's.
    pub fn between(&self, first: u32, last: u32) -> Totals {
        let count = |items: Vec<bool>| Count {
            covered: items.iter().filter(|&&is_covered| is_covered).count() as u32,
            total: items.len() as u32,
        };
        let lines = self.lines.iter().filter(|(line, _)| (first..=last).contains(line));
        let conditions = || self.conditions.iter().filter(|condition| (first..=last).contains(&condition.start.0));
        Totals {
            statement: count(lines.map(|&(_, runs)| runs > 0).collect()),
            decision: count(conditions().flat_map(|condition| [condition.was_true, condition.was_false]).collect()),
            mcdc: count(conditions().filter_map(|condition| condition.is_independent).collect()),
        }
    }
}

/// The coverage of the files under test.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Each file.
    pub files: Vec<FileCoverage>,
    /// Whether this Clang measures MC/DC.
    pub has_mcdc: bool,
}

impl Coverage {
    /// The totals of all files.
    pub fn totals(&self) -> Totals {
        self.files.iter().fold(Totals::default(), |sum, file| sum + file.totals)
    }

    /// The totals of one function.
    pub fn of(&self, function: &Function) -> Totals {
        let file = self.files.iter().find(|file| *file.file == *function.location.file);
        file.map(|file| file.between(function.location.line, function.last_line)).unwrap_or_default()
    }
}

/// How one test ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every check held, and nothing faulted.
    Passed,
    /// These checks failed: the line in the test's body, from 1, and the message.
    Failed(Vec<(usize, String)>),
    /// The code faulted.
    Faulted(Fault),
    /// The test does not compile, for these errors.
    Broken(String),
}

/// A test and how it ended.
#[derive(Clone, Debug)]
pub struct TestRun {
    /// The test.
    pub test: Test,
    /// How it ended.
    pub verdict: Verdict,
    /// The program and the profile that it left, which last as long as the session.
    pub profile: Option<(PathBuf, PathBuf)>,
}

/// The result of a whole run.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The units.
    pub units: Vec<Unit>,
    /// The tests of the suite, those of findings included.
    pub tests: Vec<TestRun>,
    /// The findings, in the order of the source.
    pub findings: Vec<Finding>,
    /// The faults that are no findings.
    pub set_aside: Vec<SetAside>,
    /// The coverage of the suite.
    pub coverage: Coverage,
    /// What else there is to say.
    pub diagnostics: Vec<Diagnostic>,
}
