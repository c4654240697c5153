//! The gate of `check`, and what it looks at beside verdicts: the results of test runs, and an earlier check.

mod baseline;
mod names;
pub(crate) mod results;

use std::str::FromStr;

use shall_read::Run;
use shall_verify::Verdict;

pub use self::baseline::{Change, Comparison, Snapshot, Stand, Trend};
pub use self::results::{Results, TestResult};
use crate::{Checked, Formal, Project};

/// How many requirements the failure of a gate names.
const MAX_NAMED: usize = 5;

/// Something that a gate can fail on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A requirement has this verdict, and is not waived.
    Verdict(Verdict),
    /// Rules or a decision have to be looked at again.
    Suspect,
    /// A requirement is waived.
    Waived,
    /// The tests that are a requirement's evidence ended so.
    Run(Run),
}

impl Fault {
    /// All of them.
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [Self::Suspect, Self::Waived, Self::Run(Run::Failing), Self::Run(Run::NotRun)];
        Verdict::OF_REQUIREMENTS.into_iter().map(Self::Verdict).chain(others)
    }

    /// The word for it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Verdict(verdict) => verdict.word(),
            Self::Suspect => "suspect",
            Self::Waived => "waived",
            Self::Run(run) => run.word(),
        }
    }
}

impl FromStr for Fault {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        let known = || Self::all().map(Self::word).collect::<Vec<_>>().join(", ");
        let found = Self::all().find(|fault| fault.word().eq_ignore_ascii_case(word.trim()));
        found.ok_or_else(|| format!("the verdicts and states are {}", known()))
    }
}

impl Project {
    /// Why the gate fails, if it does. With a baseline, whatever got worse fails it, and `fail_on` passes over what was
    /// so before or has got better.
    pub fn gate(&self, formal: &Formal, checked: &Checked, fail_on: &[Fault], least: Option<f64>) -> Vec<String> {
        let selected = self.selected();
        let asked = if fail_on.is_empty() { &[] } else { &selected[..] };
        let stands: Vec<_> = asked.iter().map(|&index| (index, self.stand(formal, checked, index))).collect();
        let is_known = |index: usize, fault: Fault| {
            checked.baseline.as_ref().is_some_and(|baseline| {
                let is_better = baseline.change_of(index).is_some_and(|change| change.trend == Trend::Better);
                baseline.before.get(&index).is_some_and(|before| before.has(fault))
                    || (is_better && matches!(fault, Fault::Verdict(_)))
            })
        };
        let mut failures = Vec::new();
        for &fault in fail_on {
            let mut count = stands.iter().filter(|(index, stand)| stand.has(fault) && !is_known(*index, fault)).count();
            if fault == Fault::Suspect {
                count +=
                    self.decisions().iter().filter(|one| one.state.is_suspect() && one.requirements.is_empty()).count();
            }
            failures.extend((count > 0).then(|| format!("{count} {}", fault.word())));
        }
        let percent = self.selected_coverage(&checked.coverage).percent();
        let short = least.filter(|least| percent < *least);
        failures.extend(short.map(|least| format!("coverage {percent:.1} % is below {least} %")));
        if let Some(baseline) = checked.baseline.as_ref().filter(|baseline| baseline.count(Trend::Worse) > 0) {
            let count = baseline.count(Trend::Worse);
            let ids: Vec<_> = baseline.changes.iter().take(count.min(MAX_NAMED)).map(|change| &*change.id).collect();
            let more = if count > MAX_NAMED { ", ..." } else { "" };
            failures.push(format!("{count} worse than in {} ({}{more})", baseline.name, ids.join(", ")));
        }
        // A gate that has nothing to look at must not pass.
        let is_empty = selected.is_empty() && (!fail_on.is_empty() || checked.baseline.is_some());
        failures.extend(is_empty.then(|| "there are no requirements".to_owned()));
        failures
    }
}
