//! Finds cases: first by the rules of each category, then with libFuzzer, and reduces them to a few.

pub mod case;
pub mod harness;
pub mod instrument;
pub mod pool;
pub mod reduce;
pub mod replay;
mod rules;
mod shrink;
pub mod suspects;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::case::Case;
use self::harness::Harness;
use self::pool::{Candidate, Pool};
use self::replay::{Mode, Replayer};
use crate::plan::Plan;
use crate::test::Origin;
use crate::workshop::Workshop;

/// The work is cut in the same way on every machine, so that the number of cores changes no result.
const WORKERS: usize = 2;
const RUNS: usize = 50_000;
pub const ROUNDS: usize = 16;
/// The search ends after this many rounds in a row that find nothing.
const IDLE_ROUNDS: usize = 3;
const MOST_VARIATIONS: usize = 6000;
const OPTIONS: &str = "-max_len=16384 -len_control=0 -reload=0 -verbosity=0 -timeout=30 -rss_limit_mb=0 -malloc_limit_mb=0 \
    -detect_leaks=0 -handle_segv=0 -handle_bus=0 -handle_abrt=0 -handle_ill=0 -handle_fpe=0 -handle_trap=0 -close_fd_mask=3";

pub struct Search<'a> {
    pub plan: &'a Plan,
    pub harness: &'a Harness,
    pub pool: Pool,
    /// The cases whose variations have been tried.
    varied: FxHashSet<(Case, bool)>,
    /// The files that libFuzzer starts from.
    corpus: Vec<PathBuf>,
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'a> Search<'a> {
    pub fn new(plan: &'a Plan, harness: &'a Harness) -> Self {
        Self { plan, harness, pool: Pool::default(), varied: FxHashSet::default(), corpus: Vec::new() }
    }

    /// Works through `items` with a program for each worker, and keeps their order.
    pub fn each<T: Sync, U: Send + Sync>(&self, items: &[T], work: impl Fn(&mut Replayer, &T) -> U + Sync) -> Vec<U> {
        let results: Vec<OnceLock<U>> = items.iter().map(|_| OnceLock::new()).collect();
        self.share_out(items.len(), &|replayer, at| {
            results[at].get_or_init(|| work(replayer, &items[at]));
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Deals the numbers below `count` to the workers in turn.
    fn share_out(&self, count: usize, work: &(dyn Fn(&mut Replayer, usize) + Sync)) {
        (0..WORKERS).into_par_iter().for_each(|worker| {
            let mut replayer = Replayer::new(self.plan, &self.harness.program);
            (worker..count).step_by(WORKERS).for_each(|at| work(&mut replayer, at));
        });
    }

    fn try_all(&mut self, cases: &[(Case, Origin)], deadline: Instant) {
        for batch in cases.chunks(4000) {
            let run = |replayer: &mut Replayer, some: &&[(Case, Origin)]| {
                let cases: Vec<_> = some.iter().map(|(case, _)| case).filter(|_| Instant::now() < deadline).collect();
                let replays = some.iter().zip(replayer.run_all(&cases, Mode::Plain));
                replays
                    .map(|((case, origin), replay)| {
                        Candidate::new(self.plan, &self.harness.features, case, replay, *origin)
                    })
                    .collect::<Vec<_>>()
            };
            let candidates = self.each(&batch.chunks(50).collect::<Vec<_>>(), run);
            candidates.into_iter().flatten().for_each(|candidate| self.pool.add(self.plan, candidate));
        }
    }

    /// Tries about `most` variations of those cases that are new. Where it `may_force`, they also set the unit's state.
    fn vary(&mut self, cases: Vec<(Case, Origin)>, most: usize, may_force: bool, deadline: Instant) {
        let cases: Vec<_> =
            cases.into_iter().filter(|(case, _)| self.varied.insert((case.clone(), may_force))).collect();
        let share = (most / cases.len().max(1)).max(20);
        let thinned = |(number, (case, origin)): (usize, &(Case, Origin))| {
            let (essential, origin) =
                (if may_force { Vec::new() } else { rules::essentials(self.plan, case) }, *origin);
            let all = rules::variations(self.plan, case, may_force);
            let stride = all.len().div_ceil(share).max(1);
            essential
                .into_iter()
                .chain(all.into_iter().skip(number % stride).step_by(stride))
                .map(move |case| (case, origin))
        };
        let all: Vec<_> = cases.iter().cloned().chain(cases.iter().enumerate().flat_map(thinned)).collect();
        self.try_all(&all, deadline);
    }

    /// Puts the best cases through every category, and then works on the branches that have gone only one way.
    fn vary_best(&mut self, deadline: Instant) {
        let parts = |candidate: Arc<Candidate>| (candidate.case.clone(), candidate.origin);
        let honest = self.pool.cases().into_iter().filter(|candidate| candidate.cost.0 == 0);
        self.vary(honest.map(parts).collect(), MOST_VARIATIONS, false, deadline);
        for _ in 0..4 {
            self.vary(
                self.pool.frontier(&self.harness.features).into_iter().map(parts).collect(),
                MOST_VARIATIONS,
                true,
                deadline,
            );
        }
    }

    fn ordinary(&self) -> Vec<Case> {
        let calls = (0..self.plan.actions.len())
            .filter(|&action| self.plan.actions[action].call().is_some() && !self.harness.broken[action]);
        calls.map(|action| rules::ordinary(self.plan, action)).collect()
    }

    fn round(&mut self, folder: &Path, seed: u64, deadline: Instant) -> Result<(), String> {
        let starts = self.pool.cases().into_iter().map(|candidate| candidate.case.clone()).chain(self.ordinary());
        let mut list = self.corpus.clone();
        for (index, case) in starts.enumerate() {
            list.push(folder.join(format!("starts/{index}")));
            Workshop::write(&list[list.len() - 1], case.encode(self.plan))?;
        }
        let root = folder.parent().unwrap_or(folder);
        // Relative, because the list cannot hold a comma, which the temporary folder's name may have.
        let list = list
            .iter()
            .map(|path| Path::new("../..").join(path.strip_prefix(root).unwrap_or(path)).display().to_string());
        Workshop::write(&folder.join("list"), list.collect::<Vec<_>>().join(","))?;
        let fuzz = |worker: usize| {
            let (own, left) = (folder.join(worker.to_string()), deadline.saturating_duration_since(Instant::now()));
            let _ = ["corpus", "faults"].map(|name| std::fs::create_dir_all(own.join(name)));
            let mut command = replay::command(&self.harness.program, &own);
            let seed = (seed.wrapping_mul(WORKERS as u64).wrapping_add(worker as u64)) % u64::from(u32::MAX) + 1;
            command
                .args(OPTIONS.split_whitespace())
                .args([format!("-seed={seed}"), format!("-runs={}", RUNS + self.corpus.len())]);
            let _ = crate::process::run(command.args(["-seed_inputs=@../list", "corpus"]), left, 0);
            (files_in(&own.join("corpus")), files_in(&own.join("faults")))
        };
        let (corpus, faults): (Vec<_>, Vec<_>) = (0..WORKERS).into_par_iter().map(fuzz).unzip();
        let read = |path: &PathBuf| Some((Case::decode(self.plan, &std::fs::read(path).ok()?), Origin::Search));
        let found: Vec<_> = faults.iter().chain(&corpus).flatten().filter_map(read).collect();
        self.corpus.extend(corpus.into_iter().flatten());
        self.try_all(&found, deadline + Duration::from_secs(10));
        Ok(())
    }

    /// Searches until nothing more is found, and says whether that was before the time ran out.
    pub fn run(&mut self, shop: &Workshop, seed: u64, time: Duration, step: &dyn Fn()) -> Result<bool, String> {
        let (deadline, folder) = (Instant::now() + time, shop.folder("rounds"));
        // The rules get their turn even where the search gets no time.
        let grace = deadline.max(Instant::now() + Duration::from_secs(60));
        self.vary(
            self.ordinary().into_iter().map(|case| (case, Origin::Rule)).collect(),
            5 * MOST_VARIATIONS,
            false,
            grace,
        );
        self.vary_best(grace);
        let mut idle = 0;
        for round in 0..ROUNDS {
            if idle == IDLE_ROUNDS || Instant::now() >= deadline {
                break;
            }
            let before = self.pool.progress;
            self.round(
                &folder.join(round.to_string()),
                seed.wrapping_mul(ROUNDS as u64).wrapping_add(round as u64),
                deadline,
            )?;
            self.vary_best(deadline);
            idle = if self.pool.progress == before { idle + 1 } else { 0 };
            step();
        }
        Ok(time.is_zero() || Instant::now() < deadline)
    }
}
