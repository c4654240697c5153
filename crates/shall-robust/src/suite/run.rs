//! Builds tests into a program, and runs each in a process of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use rayon::prelude::*;

use super::fault::fault;
use super::source::{Source, source};
use crate::code::prelude::prelude;
use crate::outcome::{Fault, Language, TestRun, Verdict};
use crate::process::{self, Ended, tool};
use crate::session::Bench;
use crate::test::Test;
use crate::toolchain::{OWN_NEW, SANITIZERS, wrapped};
use crate::workshop::Workshop;

/// A test limits its own processor time. This is for one that gets around that.
const TEST_LIMIT: Duration = Duration::from_secs(90);
const MOST_OUTPUT: u64 = 1 << 20;
const SUPPORT_SOURCES: [&str; 3] = ["shall_memory.c", "shall_stubs.c", "shall_runner.c"];

/// Compiles the support code of the suite. The last object is for C++ only.
pub fn build_support(shop: &Workshop, has_cpp: bool) -> Result<Vec<PathBuf>, String> {
    let folder = shop.support();
    let names: Vec<_> = SUPPORT_SOURCES.into_iter().chain(has_cpp.then_some("shall_new.cpp")).collect();
    let flags = ["-c", "-fno-omit-frame-pointer", "-fsized-deallocation"];
    tool(shop.toolchain.compiler(Language::C, &[]).current_dir(&folder).args(flags).args(&names))?;
    Ok(names.iter().map(|name| folder.join(name).with_extension("o")).collect())
}

/// Runs a test program, which leaves its coverage in the folder `profile`.
pub fn execute(shop: &Workshop, command: &mut Command, profile: &Path) -> std::io::Result<Ended> {
    command
        .env("LLVM_PROFILE_FILE", profile.join("%m.profraw"))
        .env("ASAN_SYMBOLIZER_PATH", &shop.toolchain.symbolizer);
    for name in ["ASAN_OPTIONS", "UBSAN_OPTIONS", "DEBUGINFOD_URLS"] {
        command.env_remove(name);
    }
    process::run(command, TEST_LIMIT, MOST_OUTPUT)
}

struct Build<'a> {
    shop: &'a Workshop,
    bench: &'a Bench,
    support: &'a [PathBuf],
    folder: PathBuf,
    wrapper: Vec<String>,
}

impl Build<'_> {
    fn file(&self) -> String {
        format!("test_{}.{}", self.bench.unit.name, self.bench.group.extension())
    }

    fn compile(&self, source: &Source) -> Result<String, String> {
        Workshop::write(&self.folder.join(self.file()), &source.text)?;
        let mut compiler = self.shop.compiler(&self.bench.group, &self.wrapper);
        compiler.current_dir(&self.folder).arg("-I").arg(self.shop.support().join("standalone")).args(SANITIZERS);
        compiler
            .args(["-fno-sanitize-recover=all", "-gline-tables-only", "-fno-omit-frame-pointer"])
            .args(self.shop.toolchain.coverage_flags());
        let count = if self.bench.group.language == Language::C { SUPPORT_SOURCES.len() } else { self.support.len() };
        tool(
            compiler
                .arg(self.file())
                .args(["-x", "none"])
                .args(&self.support[..count])
                .args(if count > SUPPORT_SOURCES.len() { &OWN_NEW[..] } else { &[] })
                .args(["-o", "tests"])
                .args(self.bench.group.libraries()),
        )
    }

    /// The errors in each test, by its position.
    fn errors(&self, source: &Source, printed: &str) -> BTreeMap<usize, String> {
        let (mut found, mut error) = (BTreeMap::<usize, String>::new(), "");
        for line in printed.lines() {
            error = line.split_once("error: ").map_or(error, |(_, message)| message);
            let number = line.strip_prefix(&self.file()).and_then(|rest| rest.split(':').nth(1)?.parse::<usize>().ok());
            let Some(number) = number.filter(|_| line.contains("error: ") || line.contains("requested here")) else {
                continue;
            };
            if let Some(index) = source.lines.iter().position(|(first, _, last)| (first..=last).contains(&&number)) {
                *found.entry(index).or_default() +=
                    &format!("line {}: {error}\n", (number + 1).saturating_sub(source.lines[index].1));
            }
        }
        found
    }

    fn run(&self, test: &Test, index: usize, first_line: usize) -> TestRun {
        let (program, profile) = (self.folder.join("tests"), self.folder.join(format!("profile{index}")));
        let ended =
            execute(self.shop, wrapped(&program, &self.wrapper).current_dir(&self.folder).arg(&test.name), &profile);
        let check = |line: &str| {
            let (number, message) = line.split_once("check failed in line ")?.1.split_once(": ")?;
            Some(((number.parse::<usize>().ok()? + 1).saturating_sub(first_line), message.to_owned()))
        };
        let verdict = match ended {
            Err(error) => Verdict::Broken(format!("the test cannot be started: {error}")),
            Ok(ended) if ended.is_late => Verdict::Faulted(Fault {
                kind: "hang",
                message: "the test did not end".into(),
                frames: Vec::new(),
                output: String::new(),
            }),
            Ok(ended) if ended.is_success && ended.stdout.contains(&format!("{}:PASS", test.name)) => Verdict::Passed,
            Ok(ended) if ended.stdout.contains(&format!("{}:FAIL\n", test.name)) => {
                Verdict::Failed(ended.stdout.lines().filter_map(check).collect())
            }
            Ok(ended) => Verdict::Faulted(fault(&ended.stderr, &self.bench.unit)),
        };
        TestRun { test: test.clone(), verdict, profile: profile.is_dir().then_some((program, profile)) }
    }

    /// Builds what compiles of the tests, and runs it. Tests whose errors cannot be told apart are built in halves.
    fn run_all(mut self, tests: &[&Test]) -> Vec<TestRun> {
        let (bench, wrapper) = (self.bench, self.wrapper.clone());
        self.folder = self.shop.folder("suite");
        self.wrapper = wrapper.iter().map(|word| word.replace("{dir}", &self.folder.to_string_lossy())).collect();
        let stubs = prelude(&bench.plan, &bench.group, &|path| path.display().to_string(), false);
        let source = source(&bench.unit, tests);
        let built = Workshop::write(&self.folder.join(format!("{}_stubs.h", bench.unit.name)), stubs)
            .and_then(|()| self.compile(&source));
        let Err(printed) = built else {
            return tests
                .par_iter()
                .enumerate()
                .map(|(index, test)| self.run(test, index, source.lines[index].1))
                .collect();
        };
        let broken = |test: &Test, errors: String| TestRun {
            test: test.clone(),
            verdict: Verdict::Broken(errors),
            profile: None,
        };
        let again = |tests: &[&Test]| Self { wrapper: wrapper.clone(), folder: PathBuf::new(), ..self }.run_all(tests);
        let mut errors = self.errors(&source, &printed);
        // An unclosed bracket makes errors in the tests that follow it.
        if let Some(&first) = errors.keys().find(|&&index| !is_balanced(tests[index])) {
            errors.retain(|&index, _| index <= first);
        }
        if errors.is_empty() && tests.len() > 1 && self.compile(&super::source::source(&bench.unit, &[])).is_ok() {
            return tests.chunks(tests.len().div_ceil(2)).flat_map(again).collect();
        }
        if errors.is_empty() {
            return tests
                .iter()
                .map(|test| broken(test, printed.lines().take(10).collect::<Vec<_>>().join("\n")))
                .collect();
        }
        let sound: Vec<_> =
            (0..tests.len()).filter(|index| !errors.contains_key(index)).map(|index| tests[index]).collect();
        let mut runs = again(&sound).into_iter();
        (0..tests.len())
            .filter_map(|index| {
                errors.remove(&index).map(|errors| broken(tests[index], errors)).or_else(|| runs.next())
            })
            .collect()
    }
}

fn is_balanced(test: &Test) -> bool {
    [('{', '}'), ('(', ')')].iter().all(|(open, close)| {
        [&test.helpers, &test.body].iter().all(|text| text.matches(*open).count() == text.matches(*close).count())
    })
}

/// Runs tests of one unit, and keeps their order.
pub fn run(shop: &Workshop, bench: &Bench, support: &[PathBuf], tests: &[&Test], wrapper: &[String]) -> Vec<TestRun> {
    Build { shop, bench, support, folder: PathBuf::new(), wrapper: wrapper.to_vec() }.run_all(tests)
}
