//! The coverage of some runs, without what llvm-cov only takes for granted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use shall_core::{Diagnostic, Location};

use super::{Bench, Session, trouble};
use crate::outcome::{Count, Coverage, FileCoverage, SourceFile, TestRun, Totals, Verdict};
use crate::suite::coverage::{Covered, measure};
use crate::test::Test;

impl Session {
    /// The program of a test that does nothing, from which llvm-cov learns what there is to cover in a unit.
    fn idle(&self, bench: &Bench) -> Option<PathBuf> {
        Some(self.run(&[Test::empty("test_nothing", &bench.unit.name)], &[]).pop()?.profile?.0)
    }

    /// The coverage of some runs. Every function counts, whether or not a test can call it.
    pub fn coverage(&self, runs: &[&TestRun]) -> Result<Coverage, Diagnostic> {
        let mut seen = BTreeSet::new();
        let files: Vec<&SourceFile> =
            self.benches.iter().flat_map(|bench| &bench.unit.files).filter(|file| seen.insert(&file.path)).collect();
        let is_built = |bench: &&Bench| {
            runs.iter()
                .any(|run| run.test.unit == bench.unit.name && run.profile.is_some() && !run.test.body.is_empty())
        };
        let idle: Vec<_> =
            self.benches.iter().filter(|bench| !is_built(bench)).filter_map(|bench| self.idle(bench)).collect();
        let programs: BTreeSet<&Path> = runs
            .iter()
            .filter_map(|run| Some(run.profile.as_ref()?.0.as_path()))
            .chain(idle.iter().map(PathBuf::as_path))
            .collect();
        let cut_at = |run: &TestRun| match &run.verdict {
            Verdict::Faulted(fault) if fault.kind != "memory-leak" => {
                Some(fault.frames.iter().map(|(_, place)| place.clone()).collect::<Vec<_>>())
            }
            _ => None,
        };
        let of = |is_whole: bool| {
            let profiles = runs
                .iter()
                .filter(|run| !is_whole || cut_at(run).is_none())
                .filter_map(|run| Some(run.profile.as_ref()?.1.as_path()));
            measure(&self.shop, &files, &programs, &profiles.collect::<Vec<_>>()).map_err(|why| trouble(&why))
        };
        let (mut covered, cuts) = (of(false)?, runs.iter().filter_map(|run| cut_at(run)).flatten().collect::<Vec<_>>());
        let function_at = |cut: &Location| {
            self.benches.iter().enumerate().find_map(|(index, bench)| Some((index, bench.plan.function_at(cut)?)))
        };
        // The test that has come furthest in a function has run what lies before.
        let is_last =
            |cut: &&Location| !cuts.iter().any(|other| other.line > cut.line && function_at(other) == function_at(cut));
        if !cuts.is_empty() {
            for ((own, whole), file) in covered.iter_mut().zip(of(true)?).zip(&files) {
                cuts.iter()
                    .filter(|cut| *cut.file == *file.shown)
                    .filter(is_last)
                    .for_each(|cut| self.distrust(own, &whole, cut));
            }
        }
        let finish =
            |(own, file): (Covered, _)| if own.lines.is_empty() { self.unmeasured(file) } else { own.finish(file) };
        let files = covered.into_iter().zip(files).map(finish).collect();
        Ok(Coverage { files, has_mcdc: self.shop.toolchain.has_mcdc() })
    }

    /// A file of which llvm-cov says nothing. If it has functions, they must not look covered.
    pub(super) fn unmeasured(&self, file: &SourceFile) -> FileCoverage {
        let functions = self
            .benches
            .iter()
            .flat_map(|bench| &bench.unit.functions)
            .filter(|function| *function.location.file == *file.shown);
        let lines: Vec<_> =
            functions.flat_map(|function| function.location.line..=function.last_line).map(|line| (line, 0)).collect();
        let [statement, some] =
            [lines.len(), lines.len().min(1)].map(|total| Count { covered: 0, total: total as u32 });
        FileCoverage {
            file: file.shown.clone(),
            totals: Totals { statement, decision: some, mcdc: some },
            lines,
            conditions: Vec::new(),
        }
    }

    /// llvm-cov takes it that a function runs to its end. So what follows a fault counts only if `whole` tests ran it.
    fn distrust(&self, covered: &mut Covered, whole: &Covered, cut: &Location) {
        let last = self
            .benches
            .iter()
            .find_map(|bench| Some(bench.plan.functions[bench.plan.function_at(cut)?].last_line))
            .unwrap_or(cut.line);
        // The closing brace has no code of its own.
        for (line, count) in covered.lines.iter_mut().filter(|(line, _)| (cut.line + 1..last).contains(line)) {
            *count = whole.lines.get(line).copied().unwrap_or(0);
        }
        for (key, condition) in
            covered.conditions.iter_mut().filter(|(_, condition)| (cut.line..=last).contains(&condition.start.0))
        {
            let sure = whole.conditions.get(key);
            // Only the count of true is counted; that of false is worked out.
            condition.was_false = sure.is_some_and(|sure| sure.was_false);
        }
    }
}
