//! Verdicts, and the evidence for them.

use serde::Serialize;
use shall_core::Location;

use crate::judge::Outcome;
use crate::obligation::Obligation;

/// How far a requirement is tested, by one test or by all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A check contradicts a rule.
    Contradicted,
    /// Every obligation is met.
    Covered,
    /// Some are met.
    Partial,
    /// Of a test only: none is shown met, but it resembles the requirement. Never coverage.
    Likely,
    /// None is met, and something that could matter was not understood.
    Undecided,
    /// Everything was understood and none is met.
    Uncovered,
    /// The text demands nothing.
    Informative,
}

impl Verdict {
    /// The verdicts that a requirement can have, in the order in which reports list them.
    pub const OF_REQUIREMENTS: [Self; 6] =
        [Self::Covered, Self::Partial, Self::Uncovered, Self::Undecided, Self::Contradicted, Self::Informative];

    /// The word for it.
    pub fn word(self) -> &'static str {
        ["contradicted", "covered", "partial", "likely", "undecided", "uncovered", "informative"][self as usize]
    }

    /// The verdict of a requirement that has this word.
    pub fn parse(word: &str) -> Option<Self> {
        Self::OF_REQUIREMENTS.into_iter().find(|verdict| verdict.word().eq_ignore_ascii_case(word.trim()))
    }

    pub(crate) fn of(statuses: &[Status]) -> Self {
        let count = |status| statuses.iter().filter(|&&other| other == status).count();
        match count(Status::Met) {
            _ if statuses.is_empty() => Self::Informative,
            _ if count(Status::Contradicted) > 0 => Self::Contradicted,
            met if met == statuses.len() => Self::Covered,
            0 if count(Status::Undecided) > 0 => Self::Undecided,
            0 => Self::Uncovered,
            _ => Self::Partial,
        }
    }
}

/// How one obligation stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Status {
    Met,
    Unmet,
    Contradicted,
    Undecided,
}

impl Status {
    /// The word for it.
    pub fn word(self) -> &'static str {
        ["met", "unmet", "contradicted", "undecided"][self as usize]
    }

    pub(crate) fn of(obligation: &Obligation, outcome: Option<Outcome>) -> Self {
        match outcome {
            Some(Outcome::Met) => Self::Met,
            Some(Outcome::Contradicted) => Self::Contradicted,
            Some(Outcome::Undecided | Outcome::Conflict(_)) => Self::Undecided,
            _ if obligation.targets.is_empty() || obligation.open.is_some() => Self::Undecided,
            _ => Self::Unmet,
        }
    }

    /// How it counts for a verdict. Nothing was misunderstood where the rules leave an outcome open.
    pub(crate) fn for_verdict(self, obligation: &Obligation) -> Self {
        if self == Self::Undecided && obligation.open.is_some() { Self::Unmet } else { self }
    }
}

/// The steps of one test that bear on an obligation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// The test's index.
    pub test: usize,
    /// Each step with its part; the deciding one comes first.
    pub steps: Vec<(Location, String)>,
}

/// One obligation and how it stands against all tests.
#[derive(Clone, Debug)]
pub struct Standing {
    /// The situation and what has to be checked in it.
    pub text: String,
    /// How it stands.
    pub status: Status,
    /// Why.
    pub reason: String,
    /// The checks that meet or contradict it.
    pub evidence: Vec<Evidence>,
    /// The nearest miss, if it is neither met nor contradicted.
    pub nearest: Option<Evidence>,
    /// What the evidence takes for granted.
    pub assumptions: Vec<String>,
    /// Whether it is undecided because of the requirement's own words.
    pub is_unread: bool,
}

/// One requirement against one test.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The test's index.
    pub test: usize,
    /// The verdict for this test alone.
    pub verdict: Verdict,
    /// Whether somebody claims this link.
    pub claimed: bool,
    /// What keeps the test from covering the requirement, or why it is likely.
    pub reason: String,
}

/// One requirement against all tests.
#[derive(Clone, Debug)]
pub struct Judged {
    /// The verdict.
    pub verdict: Verdict,
    /// Its obligations.
    pub obligations: Vec<Standing>,
    /// The tests that contribute, contradict, could matter or claim a link.
    pub pairs: Vec<Pair>,
    /// Whether a person has waived every obligation that is not met. The verdict stays as it is.
    pub is_waived: bool,
}

/// Two requirements that demand different values at one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The indices of the two; both are the same where a requirement conflicts with itself.
    pub requirements: [usize; 2],
    /// The check.
    pub location: Location,
    /// What it expects, and what they demand.
    pub reason: String,
}

/// The result of a check.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// One entry for each requirement, in their order.
    pub requirements: Vec<Judged>,
    /// The conflicts that tests run into, one for each two requirements.
    pub conflicts: Vec<Conflict>,
}

impl Coverage {
    /// How many requirements have this verdict.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.requirements.iter().filter(|judged| judged.verdict == verdict).count()
    }

    /// The covered requirements as a share of all that are neither informative nor waived; zero where there are none.
    pub fn percent(&self) -> f64 {
        let (covered, all) = self.share();
        100.0 * covered as f64 / all.max(1) as f64
    }

    /// The covered requirements, and all that are neither informative nor waived.
    pub fn share(&self) -> (usize, usize) {
        (self.count(Verdict::Covered), self.requirements.len() - self.count(Verdict::Informative) - self.waived())
    }

    /// How many requirements are waived. They are counted under their verdicts too.
    pub fn waived(&self) -> usize {
        self.requirements.iter().filter(|judged| judged.is_waived).count()
    }
}
