//! Gives each test its result in a run, and rolls the results up to the requirements.
//!
//! A pass goes only to a test that it can be told to belong to. A failure goes to each test that it may belong to.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use shall_core::timeline::Timeline;
use shall_core::{Diagnostic, Location};
use shall_read::{Options, Run, TestCase, read_results};
use shall_verify::{Coverage, Judged, Status, Verdict};

use super::names::Index;
use crate::files::{self, Disk};
use crate::{Checked, Project};

/// The result of one test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestResult {
    /// How it ended.
    pub run: Run,
    /// Why it failed or did not run.
    pub message: String,
    /// Its place in a results file, if it has one.
    pub location: Option<Location>,
}

/// The results of test runs.
#[derive(Clone, Debug)]
pub struct Results {
    /// One for each test, in their order.
    pub tests: Vec<TestResult>,
    /// One for each requirement: how the tests that are its evidence ended, or `None` if it has no evidence.
    pub requirements: Vec<Option<Run>>,
}

/// Reads the JUnit files that the paths name. In a folder, other XML files are passed over.
pub(crate) fn read(paths: &[PathBuf], disk: &Disk, diagnostics: &mut Vec<Diagnostic>) -> Vec<TestCase> {
    let mut cases = Vec::new();
    let mut seen = FxHashSet::default();
    for path in paths {
        let name = files::display(path);
        let inputs = match path.is_dir() {
            true => files::walk_for(Path::new(""), path, &["xml"], diagnostics),
            false => vec![files::Input { name: name.clone(), path: path.clone(), is_named: true }],
        };
        let mut has_results = false;
        for input in inputs {
            let mut found = disk
                .read(&input.name, &input.path)
                .map_or_else(Into::into, |source| read_results(&source, &Options::default()));
            if !input.is_named && found.diagnostics.iter().any(|error| error.code == "unknown-format") {
                continue;
            }
            has_results = true;
            if seen.insert(input.name) {
                cases.append(&mut found.items);
                diagnostics.append(&mut found.diagnostics);
            }
        }
        let warning = || Diagnostic::warning("empty-folder", &Location::file(name), "this folder holds no JUnit files");
        diagnostics.extend((!has_results).then(warning));
    }
    cases
}

/// How the results that fit the same tests ended together. The runs of one name may come from several machines, of
/// which some skip it; different names are different instances, and all have to pass.
fn together<'a>(cases: &[&'a TestCase]) -> Option<(&'a TestCase, usize)> {
    let mut by_name: Vec<&TestCase> = cases.to_vec();
    by_name.sort_by_key(|case| (&case.name, case.run != Run::Failing, case.run != Run::Passing));
    by_name.dedup_by_key(|case| &case.name);
    Some((by_name.iter().min_by_key(|case| case.run)?, by_name.len()))
}

fn of_tests(timelines: &[Timeline], cases: &[TestCase], diagnostics: &mut Vec<Diagnostic>) -> Vec<TestResult> {
    let index = Index::new(timelines);
    let mut groups: std::collections::BTreeMap<Vec<usize>, Vec<&TestCase>> = Default::default();
    cases.iter().for_each(|case| groups.entry(index.find(case)).or_default().push(case));
    if let Some(strays) = groups.remove(&Vec::new()) {
        let others = if strays.len() > 1 { format!(" and {} more", strays.len() - 1) } else { String::new() };
        let message = format!("no test of this project fits the result `{}`{others}", strays[0].name);
        let help = "a result's name has to be a test's name or id, as `shall inspect` lists them";
        diagnostics.push(Diagnostic::warning("unmatched-result", &strays[0].location, message).help(help));
    }
    let mut results: Vec<Option<TestResult>> = vec![None; timelines.len()];
    for (tests, cases) in groups {
        let Some((case, instances)) = together(&cases) else { continue };
        let mut result =
            TestResult { run: case.run, message: case.message.clone(), location: Some(case.location.clone()) };
        // One instance cannot stand for another that has its own name.
        let is_own = tests.len() == 1 && (!index.is_family(&tests) || index.names_exactly(case, tests[0]));
        let is_certain = is_own || (index.is_family(&tests) && instances >= tests.len());
        if !is_certain {
            let ids: Vec<_> = tests.iter().take(3).map(|&test| timelines[test].id.as_str()).collect();
            let message = format!("the result `{}` can be that of {}", case.name, ids.join(" or "));
            diagnostics.push(
                Diagnostic::warning("ambiguous-result", &case.location, &message)
                    .help("have the runner name the test's file"),
            );
            if case.run != Run::Failing {
                (result.run, result.message) = (Run::NotRun, message);
            }
        }
        for test in tests {
            let weight = |result: &TestResult| (result.run != Run::Failing, result.run != Run::Passing);
            if results[test].as_ref().is_none_or(|known| weight(&result) < weight(known)) {
                results[test] = Some(result.clone());
            }
        }
    }
    let absent = || TestResult { run: Run::NotRun, message: "the results do not name it".to_owned(), location: None };
    results.into_iter().map(|result| result.unwrap_or_else(absent)).collect()
}

/// Failing if a test that is evidence failed; passing if passed tests meet every obligation that is met at all.
fn of_requirement(judged: &Judged, tests: &[TestResult]) -> Option<Run> {
    let is_evidence = |verdict| matches!(verdict, Verdict::Covered | Verdict::Partial | Verdict::Contradicted);
    let evidence = || judged.pairs.iter().filter(|pair| is_evidence(pair.verdict));
    let worst = evidence().map(|pair| tests[pair.test].run).min()?;
    let has_passed = |test: usize| tests[test].run == Run::Passing;
    let mut shown =
        judged.obligations.iter().filter(|obligation| matches!(obligation.status, Status::Met | Status::Contradicted));
    let is_shown = evidence().any(|pair| pair.verdict == Verdict::Covered && has_passed(pair.test))
        || shown.all(|obligation| obligation.evidence.iter().any(|evidence| has_passed(evidence.test)));
    Some(if worst == Run::NotRun && is_shown { Run::Passing } else { worst })
}

impl Project {
    /// How many of the selected requirements are covered and passing, covered and failing, and covered and not run.
    pub fn covered_by_run(&self, checked: &Checked) -> Option<[(Run, usize); 3]> {
        let (results, mut covered) = (checked.results.as_ref()?, self.selected());
        covered.retain(|&index| checked.coverage.requirements[index].verdict == Verdict::Covered);
        Some(
            Run::ALL
                .map(|run| (run, covered.iter().filter(|&&index| results.requirements[index] == Some(run)).count())),
        )
    }

    pub(crate) fn results(&self, coverage: &Coverage, diagnostics: &mut Vec<Diagnostic>) -> Option<Results> {
        let tests = of_tests(&self.timelines, self.cases.as_ref()?, diagnostics);
        let requirements = coverage.requirements.iter().map(|judged| of_requirement(judged, &tests)).collect();
        Some(Results { tests, requirements })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first letter of each test's result. A case is `context|name`, after `!` if it failed or `?` if it was skipped.
    fn runs(ids: &[&str], cases: &[&str]) -> String {
        let timelines: Vec<_> = ids.iter().map(|id| Timeline::new(*id, Location::default())).collect();
        let case = |text: &&str| {
            let run = [('!', Run::Failing), ('?', Run::NotRun)].into_iter().find(|(sign, _)| text.starts_with(*sign));
            let (context, name) = text.trim_start_matches(['!', '?']).split_once('|').unwrap();
            TestCase {
                name: name.into(),
                context: context.split_terminator(',').map(Into::into).collect(),
                run: run.map_or(Run::Passing, |(_, run)| run),
                message: String::new(),
                location: Location::default(),
            }
        };
        let results = of_tests(&timelines, &cases.iter().map(case).collect::<Vec<_>>(), &mut Vec::new());
        results.iter().map(|result| &result.run.word()[..1]).collect()
    }

    #[test]
    fn a_script_is_found_by_its_path_or_its_name() {
        let ids = ["tests/front/wash.steps", "tests/rear/wash.steps", "tests/low_beam.steps"];
        assert_eq!(runs(&ids, &["|tests/rear/wash.steps", "!bench|Low Beam"]), "npf");
        assert_eq!(runs(&ids, &["|C:\\ci\\tests\\front\\wash.steps", "|low_beam.steps"]), "pnp");
        assert_eq!(runs(&ids, &["!tests.front|wash", "tests.rear|wash"]), "fpn");
    }

    #[test]
    fn a_pass_that_fits_two_tests_is_neither_s_and_a_failure_is_both_s() {
        let ids = ["front/wash.steps", "rear/wash.steps"];
        assert_eq!((runs(&ids, &["|wash"]), runs(&ids, &["!|wash"])), ("nn".into(), "ff".into()));
    }

    #[test]
    fn a_test_of_the_same_name_in_another_file_is_another_test() {
        let ids = ["t/test_a.py::test_on", "t/test_a.py::TestRear::test_on", "t/test_b.py::test_off"];
        assert_eq!(runs(&ids, &["t.test_a,pytest|test_on", "!t.test_a.TestRear,pytest|test_on"]), "pfn");
        assert_eq!(runs(&ids, &["t.test_c,pytest|test_off"]), "nnn");
        assert_eq!(runs(&ids, &["|t/test_b.py::test_off"]), "nnp");
        let suites = ["01__front_wiper.robot::Wash Cycle", "rear.robot::Park"];
        assert_eq!(runs(&suites, &["Tests.Front Wiper|Wash Cycle", "Tests.Front Wiper|Park"]), "pn");
    }

    #[test]
    fn instances_are_matched_one_by_one_or_all_together() {
        let ids = ["test_a.py::test_t[-1]", "test_a.py::test_t[1]"];
        assert_eq!(runs(&ids, &["!test_a|test_t[-1]", "test_a|test_t[1]"]), "fp");
        assert_eq!(runs(&ids, &["test_a|test_t[1]", "test_a|test_t[2]"]), "np");
        let outline = ["w.feature::Speeds[1]", "w.feature::Speeds[2]"];
        assert_eq!(runs(&outline, &["w.Wipers|Speeds -- @1.1 low", "w.Wipers|Speeds -- @1.2 low"]), "pp");
        assert_eq!(runs(&outline, &["w.Wipers|Speeds -- @1.1 low"]), "nn");
        assert_eq!(runs(&["test_a.py::test_t"], &["test_a|test_t[1]", "?test_a|test_t[2]"]), "n");
        assert_eq!(runs(&["w.cpp::Wiper.Parks", "w.cpp::Pump.Parks"], &["Pump|Parks"]), "np");
    }

    #[test]
    fn of_several_runs_a_failure_counts_first_and_a_skip_last() {
        assert_eq!(runs(&["a.steps", "b.steps"], &["?|a", "|a", "|b", "!|b"]), "pf");
        assert_eq!(runs(&["t.csv::TC 1.11", "t.csv::TC 11.1"], &["|TC_11_1"]), "np");
    }
}
