//! What people have decided about tests, and what that does to the next run.

pub(crate) mod file;
mod last_run;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use shall_core::{Diagnostic, Location};

pub use self::file::REVIEW_FILE;
pub(crate) use self::last_run::MODEL_ALONE;
pub use self::last_run::{Ending, Item, LastRun};
use crate::outcome::{Fault, Finding, Outcome, TestRun, Unit, Verdict};
use crate::test::{Basis, Origin, Test};

/// How the note on a kept test begins.
const LEADS: [&str; 2] = ["Approved", "To be refined"];

/// What a person has said of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    /// It stays in the suite as it is, with its expected values.
    Approved,
    /// It stays out of the suite.
    Rejected,
    /// It has to change as the comment says.
    Refine,
}

impl Ruling {
    /// Its name in reports.
    pub fn word(self) -> &'static str {
        ["approved", "rejected", "refine"][self as usize]
    }
}

/// A ruling with its circumstances.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// What was decided.
    pub decision: Ruling,
    /// Why, or what has to change.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// Who decided.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub by: String,
    /// On which day.
    #[serde(default)]
    pub date: String,
    /// The test as it was then.
    pub test: Test,
}

impl Decision {
    /// Its JSON form, which names its test.
    pub fn json(&self) -> Value {
        let Self { decision, comment, by, date, test } = self;
        json!({"test": test.name, "decision": decision, "comment": comment, "by": by, "date": date})
    }
}

/// The decisions of a review file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Review {
    /// The file.
    pub place: Location,
    /// Each decision by the name of its test.
    pub decisions: BTreeMap<String, Decision>,
}

impl Review {
    /// What has been said of the test with this name.
    pub fn ruling(&self, name: &str) -> Option<Ruling> {
        self.decisions.get(name).map(|decision| decision.decision)
    }

    /// Whether a test has to stay out.
    pub fn is_rejected(&self, test: &Test) -> bool {
        self.ruling(&test.name) == Some(Ruling::Rejected)
    }

    /// Records a decision. A test that is approved in place of another puts that one out.
    pub fn decide(&mut self, item: &Item, decision: Decision) {
        let replaced = item.replaces.as_ref().filter(|_| decision.decision != Ruling::Rejected);
        if let Some(old) = replaced.and_then(|name| self.decisions.get_mut(name)) {
            old.decision = Ruling::Rejected;
            old.comment = format!("{} (replaced by {})", old.comment, decision.test.name);
        }
        self.decisions.insert(decision.test.name.clone(), decision);
    }

    /// Takes back the decision on the test with this name or last part of a name, or on all that begin as a pattern
    /// with `*` does. Gives their names, if there are any.
    pub fn forget(&mut self, given: &str) -> Option<Vec<String>> {
        let fits = |name: &str| match given.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == given || name.rsplit('_').next() == Some(given),
        };
        let gone: Vec<_> = self.decisions.extract_if(.., |name, _| fits(name)).map(|(name, _)| name).collect();
        (!gone.is_empty()).then_some(gone)
    }

    /// The tests of these units that every run keeps: the approved ones, and those that wait to be refined, except a
    /// model's, which nobody has allowed to run.
    pub fn kept(&self, units: &[Unit]) -> Vec<Test> {
        let is_kept = |one: &&Decision| match one.decision {
            Ruling::Approved => true,
            Ruling::Refine => one.test.origin != Origin::Model,
            Ruling::Rejected => false,
        };
        let noted = |one: &Decision| {
            let mut test = one.test.clone();
            let lead = LEADS[usize::from(one.decision != Ruling::Approved)];
            test.notes.retain(|note| !LEADS.iter().any(|lead| note.starts_with(lead)));
            let parts = [(" by ", &one.by), (" on ", &one.date), (": ", &one.comment)];
            let parts =
                parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(sign, text)| format!("{sign}{text}"));
            test.notes.push(format!("{lead}{}.", parts.collect::<String>().trim_end_matches('.')));
            test
        };
        let is_here = |one: &&Decision| units.iter().any(|unit| unit.name == one.test.unit);
        self.decisions.values().filter(is_kept).filter(is_here).map(noted).collect()
    }

    /// Makes a finding of each approved test that does not pass, and warns of those that are not in the suite.
    pub fn judge(&self, outcome: &mut Outcome) {
        // Once its defect is mended, a finding's test is one of those that have to pass.
        for TestRun { test, .. } in outcome.tests.iter_mut().filter(|run| run.verdict == Verdict::Passed) {
            match &test.basis {
                Basis::NoFault => {
                    test.basis = Basis::Stated("a mended finding, whose fault must not come back".to_owned())
                }
                Basis::Unmet(source) => test.basis = Basis::Stated(source.clone()),
                _ => {}
            }
        }
        for (name, Decision { test, .. }) in self.decisions.iter().filter(|(_, one)| one.decision == Ruling::Approved) {
            let run = outcome.tests.iter().find(|run| run.test.name == *name);
            let unit = outcome.units.iter().find(|unit| unit.name == test.unit);
            let why = match (run.map(|run| &run.verdict), unit) {
                (_, None) => format!("its unit {} is not in this run", test.unit),
                (None, _) => "it was not run".to_owned(),
                (Some(Verdict::Broken(errors)), _) => {
                    format!("it does not compile: {}", errors.lines().next().unwrap_or_default())
                }
                (_, Some(unit)) => {
                    let is_same = |known: &Finding, new: &Finding| {
                        known.test == new.test
                            || (!new.fault.frames.is_empty()
                                && (&known.location, known.fault.kind) == (&new.location, new.fault.kind))
                    };
                    let new = run.and_then(|run| finding(run, unit));
                    let new = new.filter(|new| !outcome.findings.iter().any(|known| is_same(known, new)));
                    outcome.findings.extend(new);
                    continue;
                }
            };
            let message = format!("the approved test {name} is not in the suite, as {why}");
            let help = "the decision stays; mend the test in this file, or use `shall robust-review --forget`";
            outcome.diagnostics.push(Diagnostic::warning("approved-test-left-out", &self.place, message).help(help));
        }
        outcome.findings.sort_by(|one, other| one.location.cmp(&other.location));
    }
}

/// What an approved test shows, if it does not pass.
fn finding(run: &TestRun, unit: &Unit) -> Option<Finding> {
    let Test { name, function, category, .. } = &run.test;
    let fault = match &run.verdict {
        Verdict::Faulted(fault) => fault.clone(),
        Verdict::Failed(_) => {
            let details = Item::new(run, String::new()).details;
            let message = format!("an approved test fails: {}", details.lines().next().unwrap_or_default());
            Fault { kind: "wrong-result", message, frames: Vec::new(), output: details }
        }
        Verdict::Passed | Verdict::Broken(_) => return None,
    };
    let own = unit.functions.iter().find(|own| own.name == *function).map(|own| own.location.clone());
    let own = own.or_else(|| Some(Location::file(unit.files.first()?.shown.as_str())))?;
    let (function, location) = fault.frames.first().cloned().unwrap_or((function.clone(), own));
    Some(Finding { function, location, category: *category, test: name.clone(), fault })
}
