//! The tests of the last run, kept beside the suite so that a review needs no compiler.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shall_core::{Diagnostic, Location, closest};
use shall_disk::{Content, shown};
use shall_project::scratch_folder;

use super::Review;
use crate::outcome::{TestRun, Verdict};
use crate::test::{Basis, Origin, Test};

/// The source of an expected value that no comment or requirement bears out.
pub(crate) const MODEL_ALONE: &str = "the model alone";

const FILE: &str = "tests.json";
const VERSION: u64 = 1;

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// Every check held.
    Passed,
    /// A check failed.
    Failed,
    /// The code faulted.
    Faulted,
    /// It does not compile, or nobody has allowed it to run.
    NotRun,
}

impl Ending {
    /// Its name in reports.
    pub fn word(self) -> &'static str {
        ["passed", "failed", "faulted", "not-run"][self as usize]
    }
}

/// A test that can be decided on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// The test.
    pub test: Test,
    /// The test as it stands in the suite, or would.
    pub code: String,
    /// How it ended.
    pub ending: Ending,
    /// The failed checks or the fault, in words.
    pub details: String,
    /// Whether it stays out of the suite until a person approves it.
    pub is_proposal: bool,
    /// The test that it is a refinement of.
    pub replaces: Option<String>,
}

impl Item {
    /// A test of the suite.
    pub fn new(run: &TestRun, code: String) -> Self {
        let failed = |(line, message): &(usize, String)| {
            format!("{} {message}", run.test.body.lines().nth(line.saturating_sub(1)).unwrap_or_default().trim())
        };
        let (ending, details) = match &run.verdict {
            Verdict::Passed => (Ending::Passed, String::new()),
            Verdict::Failed(checks) => (Ending::Failed, checks.iter().map(failed).collect::<Vec<_>>().join("\n")),
            Verdict::Faulted(fault) => {
                let place = fault.frames.first().map(|(function, place)| format!(" in {function} at {place}"));
                (Ending::Faulted, format!("{}{}: {}", fault.kind, place.unwrap_or_default(), fault.message))
            }
            Verdict::Broken(errors) => (Ending::NotRun, errors.clone()),
        };
        Self { test: run.test.clone(), code, ending, details, is_proposal: false, replaces: None }
    }

    /// Its JSON form.
    pub fn json(&self, review: &Review) -> Value {
        let test = &self.test;
        json!({
            "name": test.name, "function": test.function, "category": test.category.name(), "origin": test.origin,
            "expects": self.basis(), "result": self.ending, "details": self.details, "proposal": self.is_proposal,
            "refines": self.replaces, "decision": review.ruling(&test.name), "code": self.code,
        })
    }

    /// Where its expected values come from, in a few words.
    pub fn basis(&self) -> String {
        match &self.test.basis {
            Basis::Stated(source) if self.test.origin == Origin::Model && source != MODEL_ALONE => {
                format!("from {source}, as a model reads it")
            }
            Basis::Stated(source) | Basis::Unmet(source) => format!("from {source}"),

            Basis::Recorded => "today's behaviour".to_owned(),
            Basis::NoFault => "no fault".to_owned(),
        }
    }
}

/// What the last run left to be reviewed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LastRun {
    version: u64,
    /// The proposals, and then the tests of the suite.
    pub items: Vec<Item>,
}

impl LastRun {
    /// These items, with those first that need a person most.
    pub fn new(mut items: Vec<Item>) -> Self {
        items.sort_by_key(|item| (!item.is_proposal, item.ending == Ending::Passed, item.replaces.is_none()));
        Self { version: VERSION, items }
    }

    /// That of the suite in a folder.
    pub fn read(suite: &Path) -> Result<Self, Diagnostic> {
        let refuse = |why: String| {
            Diagnostic::error("no-run", &Location::file(shown(suite)), why)
                .help("run `shall robust` with this folder as --output first")
        };
        let bytes = std::fs::read(suite.join(".shall").join(FILE));
        let bytes = bytes.map_err(|error| refuse(format!("this folder has no record of a run: {error}")))?;
        let damaged = |error: serde_json::Error| refuse(format!("the record of the last run is damaged: {error}"));
        let value: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match value["version"].as_u64() {
            Some(version) if version != VERSION => Err(refuse(format!(
                "the record of the last run has version {version}; this program reads version {VERSION}"
            ))),
            _ => serde_json::from_value(value).map_err(damaged),
        }
    }

    /// Keeps it beside the suite in a folder.
    pub fn write(&self, suite: &Path) -> Result<(), Diagnostic> {
        let path = scratch_folder(suite).join(FILE);
        let write = || shall_disk::write(&path, Content::Record, &serde_json::to_vec(self)?);
        write().map_err(|error| {
            let message = format!("the tests cannot be kept for review: {error}");
            Diagnostic::error("bad-output", &Location::file(shown(&path)), message)
        })
    }

    /// The item with a name, or the only one whose name ends so.
    pub fn find(&self, name: &str) -> Result<&Item, String> {
        let ending = format!("_{name}");
        let is_exact = self.items.iter().any(|item| item.test.name == name);
        let fits = |item: &&Item| if is_exact { item.test.name == name } else { item.test.name.ends_with(&ending) };
        match self.items.iter().filter(fits).collect::<Vec<_>>()[..] {
            [item] => Ok(item),
            [] => Err(match closest(name, self.items.iter().map(|item| item.test.name.as_str())) {
                Some(near) => format!("no test is called `{name}`; did you mean `{near}`?"),
                None => format!("no test is called `{name}`"),
            }),
            _ => Err(format!("the names of several tests end in `{name}`")),
        }
    }
}
