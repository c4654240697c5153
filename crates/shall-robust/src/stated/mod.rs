//! Tests whose expected values come from a comment or a requirement, with no model.
//!
//! Each is a test of the suite with one argument changed, so that it just meets a stated condition.

pub(crate) mod claims;
mod variant;

use shall_core::Diagnostic;

use self::claims::{Claim, Comparison, Names};
use self::variant::Base;
use crate::Session;
use crate::knowledge::{Knowledge, source_name};
use crate::outcome::{Fault, Finding, Function, Outcome, SetAside, TestRun, Unit, Verdict, unqualified};
use crate::review::Review;
use crate::test::{Basis, Test};
use crate::unit::constants::Constants;

/// From how many tests with different results a condition is approached.
const BASES: usize = 3;

/// One condition of one claim, with the tests that try it.
struct Probe<'a> {
    function: &'a Function,
    /// The claim in words, for a finding.
    demand: String,
    source: String,
    /// The first that passes is kept.
    tests: Vec<Test>,
    /// The same tests with the results of other claims that may apply too. If one passes, the function had a choice.
    excuses: Vec<Test>,
}

impl Comparison {
    /// Whether it holds of these arguments, if that can be told. A pointer that is not among them is not null.
    fn holds(&self, arguments: &[(String, String)], constants: &Constants) -> Option<bool> {
        let argument = arguments.iter().rfind(|(name, _)| *name == self.parameter).map(|(_, value)| value.as_str());
        if self.operand == "NULL" {
            return Some((argument == Some("NULL")) == (self.operator == "=="));
        }
        let order = constants.value(argument?)?.partial_cmp(&constants.value(&self.operand)?)?;
        let sign = ["<", "=", ">"][(order as i8 + 1) as usize];
        Some(if self.operator == "!=" { order.is_ne() } else { self.operator.contains(sign) })
    }
}

impl Claim {
    fn may_apply(&self, arguments: &[(String, String)], constants: &Constants) -> bool {
        self.has_unread
            || self.cases.iter().any(|case| case.iter().all(|one| one.holds(arguments, constants) != Some(false)))
    }
}

/// The shortest tests of a function with different results, those first to which no claim applies.
fn bases<'a>(
    function: &'a Function,
    unit: &Unit,
    runs: &'a [TestRun],
    claims: &[(String, Claim)],
    constants: &Constants,
) -> Vec<Base<'a>> {
    let own = runs.iter().filter(|run| {
        run.verdict == Verdict::Passed && run.test.unit == unit.name && run.test.function == function.name
    });
    let mut bases: Vec<_> = own.filter_map(|run| Base::new(&run.test, function)).collect();
    let is_special = |base: &Base| {
        let is_its_value = |claim: &Claim| {
            claim.value == base.value
                || constants.value(&claim.value).is_some_and(|value| Some(value) == constants.value(base.value))
        };
        claims.iter().any(|(_, claim)| is_its_value(claim))
    };
    bases.sort_by_cached_key(|base| (is_special(base), base.test.category, base.test.body.len()));
    let mut seen = Vec::new();
    bases.retain(|base| {
        !seen.contains(&base.value) && {
            seen.push(base.value);
            true
        }
    });
    bases.truncate(BASES);
    bases
}

fn probes<'a>(
    unit: &Unit,
    function: &'a Function,
    runs: &[TestRun],
    knowledge: &Knowledge,
    constants: &Constants,
) -> Vec<Probe<'a>> {
    let own = unqualified(&function.name);
    let others: Vec<_> = unit.short_names().filter(|name| *name != own).map(str::to_owned).collect();
    let names = Names {
        parameters: &function.parameters,
        others: &others,
        is_constant: &|token| constants.value(unqualified(token)).is_some(),
    };
    let mut statements = knowledge.statements(unit, function);
    // A helper may cite a requirement whose result it only contributes to.
    statements.retain(|one| one.requirement.is_none() || function.is_public || one.text.contains(own));
    let claims: Vec<_> = statements
        .iter()
        .flat_map(|one| names.claims(&one.text).into_iter().map(|claim| (source_name(one), claim)))
        .collect();
    let (bases, mut probes) = (bases(function, unit, runs, &claims, constants), Vec::<Probe>::new());
    for (source, claim, case) in
        claims.iter().flat_map(|(source, claim)| claim.cases.iter().map(move |case| (source, claim, case)))
    {
        let condition: Vec<_> = case.iter().map(Comparison::to_string).collect();
        let demand = format!("the result is {} if {}", claim.value, condition.join(" and "));
        let (mut tests, mut excuses) = (Vec::new(), Vec::new());
        for variant in bases.iter().filter_map(|base| base.meeting(case)) {
            let rivals = claims
                .iter()
                .map(|(_, rival)| rival)
                .filter(|rival| rival.value != claim.value && rival.may_apply(&variant.arguments, constants));
            excuses.extend(rivals.map(|rival| variant.expecting(&rival.value, "another claim", &demand)));
            tests.push(variant.expecting(&claim.value, source, &demand));
        }
        if probes.iter().all(|known| known.demand != demand) {
            probes.push(Probe { function, demand, source: source.clone(), tests, excuses });
        }
    }
    probes
}

impl Probe<'_> {
    /// The test to keep, and the finding if it fails. A test that faults or misses its condition shows nothing here.
    fn conclude(&self, runs: &[TestRun]) -> Option<(TestRun, Option<Finding>)> {
        let run_of = |test: &Test| runs.iter().find(|run| run.test.name == test.name);
        let passes = |run: &&TestRun| run.verdict == Verdict::Passed;
        if let Some(run) = self.tests.iter().filter_map(run_of).find(passes) {
            return Some((run.clone(), None));
        }
        let missed = |run: &TestRun| match &run.verdict {
            Verdict::Failed(checks) if checks.first()?.0 == run.test.body.lines().count() => {
                Some((run.clone(), checks[0].1.clone()))
            }
            _ => None,
        };
        let is_excused = self.excuses.iter().filter_map(run_of).any(|run| passes(&run));
        let (mut run, seen) = self.tests.iter().filter_map(run_of).find_map(missed).filter(|_| !is_excused)?;
        run.test.basis = Basis::Unmet(self.source.clone());
        let message = format!("{} says that {}: {seen}", self.source, self.demand);
        let (function, location) = (self.function.name.clone(), self.function.location.clone());
        let fault = Fault {
            kind: "wrong-result",
            message,
            frames: vec![(function.clone(), location.clone())],
            output: String::new(),
        };
        let finding = Finding { function, location, category: run.test.category, test: run.test.name.clone(), fault };
        Some((run, Some(finding)))
    }
}

/// Adds a test for each condition under which a result is plainly stated, and a finding where the code gives another.
pub fn check_stated(
    session: &Session,
    knowledge: &Knowledge,
    review: &Review,
    outcome: &mut Outcome,
) -> Result<(), Diagnostic> {
    let mut all = Vec::new();
    for unit in &outcome.units {
        let is_unique =
            |function: &&Function| unit.functions.iter().filter(|other| other.name == function.name).count() == 1;
        let Some(constants) = session.constants(unit) else { continue };
        all.extend(
            unit.functions
                .iter()
                .filter(is_unique)
                .flat_map(|function| probes(unit, function, &outcome.tests, knowledge, constants)),
        );
    }
    let mut tests: Vec<_> = all.iter().flat_map(|probe| probe.tests.iter().chain(&probe.excuses)).cloned().collect();
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    tests.dedup_by(|a, b| a.name == b.name);
    let runs = session.run(&tests, &[]);
    let concluded: Vec<_> = all.iter().filter_map(|probe| probe.conclude(&runs)).collect();
    for (run, finding) in concluded {
        if review.is_rejected(&run.test) {
            outcome.set_aside.extend(finding.map(SetAside::rejected));
            continue;
        }
        outcome.findings.extend(finding);
        if outcome.tests.iter().all(|known| known.test.name != run.test.name) {
            outcome.tests.push(run);
        }
    }
    outcome.findings.sort_by(|one, other| one.location.cmp(&other.location));
    if !runs.is_empty() {
        outcome.coverage = session.coverage(&outcome.tests.iter().collect::<Vec<_>>())?;
    }
    Ok(())
}
