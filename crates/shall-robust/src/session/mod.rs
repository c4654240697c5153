//! The stages of a run, in order.

mod coverage;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use shall_core::{Diagnostic, Location};
use shall_project::Progress;

use crate::findings::findings;
use crate::outcome::{Framework, Language, Outcome, SetAside, TestRun, Unit, Verdict};
use crate::plan::Plan;
use crate::process::first_error;
use crate::search::harness::{self, Harness};
use crate::search::suspects::Suspect;
use crate::search::{ROUNDS, Search};
use crate::suite::{existing, files, run, source};
use crate::test::Test;
use crate::toolchain::Toolchain;
use crate::unit::Group;
use crate::unit::constants::Constants;
use crate::workshop::Workshop;

/// What a user asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The files to test.
    pub files: Vec<PathBuf>,
    /// The compiler's flags, which follow those of the compilation database.
    pub flags: Vec<String>,
    /// The compilation database or its folder. Without one, the nearest is taken.
    pub compile_commands: Option<PathBuf>,
    /// The folder of the suite.
    pub output: PathBuf,
    /// The framework, if not that of each unit's language.
    pub framework: Option<Framework>,
    /// The compiler, if not the newest Clang on the PATH.
    pub clang: Option<PathBuf>,
    /// Another number gives another search.
    pub seed: u64,
    /// The most seconds that the search may take, for all units together.
    pub seconds: u64,
}

/// What people have decided about tests of earlier runs.
pub struct Choices<'a> {
    /// Tests that are in the suite whatever the search finds, with their expected values as they are.
    pub kept: &'a [Test],
    /// Whether a generated test is to be left out.
    pub is_rejected: &'a (dyn Fn(&Test) -> bool + Sync),
}

impl Default for Choices<'_> {
    fn default() -> Self {
        Self { kept: &[], is_rejected: &|_| false }
    }
}

/// A unit with all that has been built for it.
pub(crate) struct Bench {
    pub unit: Unit,
    pub group: Group,
    pub plan: Plan,
    pub constants: Constants,
    pub harness: Option<Harness>,
}

impl Bench {
    fn place(&self) -> Location {
        Location::file(self.unit.files[0].shown.as_str())
    }
}

/// What the search has found in one unit.
#[derive(Default)]
struct Searched {
    tests: Vec<Test>,
    suspects: Vec<Suspect>,
    /// The places of the faults that have an excuse, each with its reason.
    excused: Vec<(Location, &'static str)>,
}

/// Compiled units, whose programs and profiles last as long as this does.
pub struct Session {
    request: Request,
    shop: Workshop,
    benches: Vec<Bench>,
    support: Vec<PathBuf>,
    diagnostics: Vec<Diagnostic>,
}

fn trouble(why: &str) -> Diagnostic {
    Diagnostic::error(
        "tool-failed",
        &Location::file("clang"),
        format!("a tool of Clang's has failed: {}", first_error(why)),
    )
}

/// A generated test without the checks that the suite does not bear out, which looked at memory that is never set.
fn borne_out(mut run: TestRun) -> Option<TestRun> {
    match std::mem::replace(&mut run.verdict, Verdict::Passed) {
        Verdict::Passed => Some(run),
        Verdict::Failed(checks) => {
            let failed: Vec<_> =
                checks.iter().filter_map(|(line, _)| run.test.body.lines().nth(line.checked_sub(1)?)).collect();
            // Each check of calls starts where the one before has ended.
            let has_lost_calls = failed.iter().any(|line| line.starts_with("SHALL_CHECK_CALLS"));
            let is_kept =
                |line: &&str| !(failed.contains(line) || has_lost_calls && line.starts_with("SHALL_CHECK_CALLS"));
            run.test.body = run.test.body.lines().filter(is_kept).map(|line| format!("{line}\n")).collect();
            run.test.call.iter_mut().for_each(|call| call.result = None);
            if !run.test.body.contains("SHALL_CHECK") {
                run.test
                    .notes
                    .push("Its result differs from run to run, so it checks only that nothing faults.".into());
            }
            Some(run)
        }
        _ => None,
    }
}

impl Session {
    /// Finds Clang, compiles the files and builds their harnesses. A file that does not compile costs only itself.
    pub fn open(request: &Request, progress: &dyn Progress) -> Result<Self, Vec<Diagnostic>> {
        let toolchain = Toolchain::find(request.clang.as_deref()).map_err(|error| vec![error])?;
        let shop = Workshop::new(toolchain).map_err(|why| vec![trouble(&why)])?;
        let mut diagnostics: Vec<_> = shop.toolchain.shortcomings().into_iter().collect();
        let groups = crate::open::groups(request, &shop, &mut diagnostics);
        progress.begin("building harnesses", groups.len());
        let has_cpp = groups.iter().any(|group| group.language == Language::Cpp);
        let (runtime, support) = rayon::join(|| harness::build_runtime(&shop), || run::build_support(&shop, has_cpp));
        let (runtime, support) =
            runtime.and_then(|runtime| Ok((runtime, support?))).map_err(|why| vec![trouble(&why)])?;
        let mut benches = Vec::<Bench>::new();
        for group in groups {
            let taken: Vec<_> = benches.iter().map(|bench| bench.unit.name.as_str()).collect();
            match crate::open::bench(&shop, group, &taken, &runtime, &mut diagnostics) {
                Ok(bench) => benches.push(bench),
                Err(error) => diagnostics.push(error),
            }
            progress.step();
        }
        if benches.is_empty() {
            return Err(diagnostics);
        }
        files::check(&shop.toolchain, &benches, &request.output).map_err(|error| vec![error])?;
        Ok(Self { request: request.clone(), shop, benches, support, diagnostics })
    }

    /// The units that compile.
    pub fn units(&self) -> Vec<Unit> {
        self.benches.iter().map(|bench| bench.unit.clone()).collect()
    }

    /// The macros and enumerators of a unit.
    pub(crate) fn constants(&self, unit: &Unit) -> Option<&Constants> {
        self.benches.iter().find(|bench| bench.unit.name == unit.name).map(|bench| &bench.constants)
    }

    /// The folder in which everything is built, and the one that Clang is installed in.
    pub(crate) fn own_folders(&self) -> Vec<PathBuf> {
        let clang = &self.shop.toolchain.clang;
        let installed = [Some(clang.clone()), clang.canonicalize().ok()].into_iter().flatten();
        let prefixes = installed.filter_map(|program| Some(program.parent()?.parent()?.to_owned()));
        prefixes
            .flat_map(|prefix| ["bin", "lib", "include"].map(|part| prefix.join(part)))
            .chain([self.shop.root().to_owned()])
            .collect()
    }

    /// The tests and the suspects that the search finds in one unit.
    fn search(
        &self,
        bench: &Bench,
        time: Duration,
        choices: &Choices,
        progress: &dyn Progress,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Searched {
        let Some(harness) = &bench.harness else { return Searched::default() };
        let mut search = Search::new(&bench.plan, harness);
        progress.begin("searching", ROUNDS);
        match search.run(&self.shop, self.request.seed, time, &|| progress.step()) {
            Ok(true) => {}
            Ok(false) => {
                let message = "the search was stopped at its time limit, so another run may give other tests";
                let note = Diagnostic::note("search-cut-short", &bench.place(), message);
                diagnostics.push(note.help("give it longer with --search-time"));
            }
            Err(why) => diagnostics.push(trouble(&why)),
        }
        progress.begin("reducing", 3);
        let tests = search.tests(&bench.unit.name, choices.is_rejected);
        progress.step();
        let (suspects, excused) = search.suspects(&bench.unit.name);
        progress.step();
        Searched { tests, suspects, excused }
    }

    /// Runs what the search has found in one unit, with the kept tests, and adds what that shows to the outcome.
    fn confirm(&self, bench: &Bench, searched: Searched, choices: &Choices, outcome: &mut Outcome) {
        let (Searched { mut tests, suspects, excused }, plan, name) = (searched, &bench.plan, &bench.unit.name);
        let kept: Vec<_> = choices.kept.iter().filter(|test| test.unit == *name).collect();
        let mut names: BTreeSet<_> = suspects
            .iter()
            .map(|suspect| suspect.test.name.clone())
            .chain(kept.iter().map(|test| test.name.clone()))
            .collect();
        tests.retain(|test| names.insert(test.name.clone()));
        let others = kept.iter().copied().filter(|test| suspects.iter().all(|suspect| suspect.test.name != test.name));
        let all: Vec<_> = suspects.iter().map(|suspect| &suspect.test).chain(&tests).chain(others).collect();
        let mut runs = run::run(&self.shop, bench, &self.support, &all, &[]);
        if let Some(Verdict::Broken(why)) =
            runs.first().map(|run| &run.verdict).filter(|_| runs.iter().all(|run| run.profile.is_none()))
        {
            outcome.diagnostics.push(Diagnostic::error(
                "no-harness",
                &bench.place(),
                format!("the suite does not build: {}", first_error(why)),
            ));
        }
        let mut own = runs.split_off(suspects.len() + tests.len());
        own.extend(runs.split_off(suspects.len()).into_iter().filter_map(borne_out));
        let (found, mut aside) = findings(plan, &suspects, &runs);
        for (finding, run) in found {
            if (choices.is_rejected)(&run.test) {
                aside.push(SetAside::rejected(finding));
            } else {
                outcome.findings.push(finding);
                own.push(run);
            }
        }
        let lost = runs.into_iter().filter(|run| {
            kept.iter().any(|test| test.name == run.test.name)
                && own.iter().all(|known| known.test.name != run.test.name)
        });
        own.extend(lost.collect::<Vec<_>>());
        own.sort_by_cached_key(|run| {
            (
                plan.functions.iter().position(|function| function.name == run.test.function),
                run.test.category,
                run.test.name.clone(),
            )
        });
        let named = |(location, reason): (Location, _)| {
            Some(SetAside { function: plan.functions[plan.function_at(&location)?].name.clone(), location, reason })
        };
        aside.extend(excused.into_iter().filter_map(named));
        let mut seen = BTreeSet::new();
        outcome.set_aside.extend(aside.into_iter().filter(|one| seen.insert((one.function.clone(), one.reason))));
        outcome.tests.extend(own);
    }

    /// Makes tests by the rules and by the search, reduces them, runs them, and measures their coverage.
    pub fn generate(&self, choices: &Choices, progress: &dyn Progress) -> Outcome {
        let mut outcome = Outcome { units: self.units(), diagnostics: self.diagnostics.clone(), ..Outcome::default() };
        let mut left = Duration::from_secs(self.request.seconds);
        for (index, bench) in self.benches.iter().enumerate() {
            let (share, start) = (left / (self.benches.len() - index) as u32, Instant::now());
            let searched = self.search(bench, share, choices, progress, &mut outcome.diagnostics);
            self.confirm(bench, searched, choices, &mut outcome);
            left -= start.elapsed().min(share);
        }
        outcome.findings.sort_by(|one, other| one.location.cmp(&other.location));
        outcome.set_aside.sort();
        match self.coverage(&outcome.tests.iter().collect::<Vec<_>>()) {
            Ok(coverage) => outcome.coverage = coverage,
            Err(error) => {
                outcome.coverage.files =
                    outcome.units.iter().flat_map(|unit| &unit.files).map(|file| self.unmeasured(file)).collect();
                outcome.diagnostics.push(error);
            }
        }
        outcome
    }

    /// Builds tests and runs each under the limits, and gives their runs in the same order.
    ///
    /// The compiler and the tests run after the words of `wrapper`, in which `{dir}` becomes the folder that they need.
    pub fn run(&self, tests: &[Test], wrapper: &[String]) -> Vec<TestRun> {
        let lost = |test: &Test| TestRun {
            test: test.clone(),
            verdict: Verdict::Broken(format!("there is no unit `{}`", test.unit)),
            profile: None,
        };
        let mut runs: Vec<_> = tests.iter().map(lost).collect();
        for bench in &self.benches {
            let (places, own): (Vec<_>, Vec<_>) =
                tests.iter().enumerate().filter(|(_, test)| test.unit == bench.unit.name).unzip();
            if !own.is_empty() {
                places
                    .into_iter()
                    .zip(run::run(&self.shop, bench, &self.support, &own, wrapper))
                    .for_each(|(place, run)| runs[place] = run);
            }
        }
        runs
    }

    /// Builds and runs test files of the user's, with more `flags`. There is a run for each program.
    pub fn existing(&self, paths: &[PathBuf], flags: &[String]) -> Result<Vec<TestRun>, Diagnostic> {
        existing::run(&self.shop, &self.benches, paths, flags)
    }

    /// A test as it stands in the suite.
    pub fn code(&self, test: &Test) -> String {
        let bench = self.benches.iter().find(|bench| bench.unit.name == test.unit).unwrap_or(&self.benches[0]);
        source::code(test, &bench.unit)
    }

    /// Writes those tests of an outcome that compile, their stubs, the support code and a Makefile.
    pub fn write(&self, outcome: &Outcome) -> Result<(), Diagnostic> {
        let tests: Vec<_> = outcome
            .tests
            .iter()
            .filter(|run| !matches!(run.verdict, Verdict::Broken(_)))
            .map(|run| &run.test)
            .collect();
        files::write(&self.shop.toolchain, &self.benches, &tests, &self.request.output)
    }
}
