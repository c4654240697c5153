//! `likely` leads: tests that resemble a requirement that could not be decided. A lead is never coverage.
//!
//! A test is indexed by the words of its prose, and by the signals and values that it moves and checks. What nearly
//! every test does is left out. A requirement asks with its own words and with the signals and values of whatever was
//! understood in it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Expr, Response, Statement};
use shall_core::timeline::{Action, Operand, Timeline};
use shall_core::{SignalId, ValueSet};
use shall_english::{Bm25, stems};
use shall_verify::{Coverage, Pair, Verdict};

use crate::{Formal, Project};

/// The share of the tests from which on a step is their common set-up, and the fewest tests of which that is said.
const COMMON_SHARE: f64 = 0.8;
const FEWEST_TESTS: usize = 4;
/// A stem that more tests have than this says too little to be worth going through them all.
const MAX_POSTINGS: usize = 2000;
const MAX_LEADS: usize = 25;

/// How much more a shared signal counts than a shared word.
const SIGNAL_WEIGHT: f64 = 2.0;
/// A lead reaches these shares of: a test with all of the requirement's words, the requirement's best test, and the
/// test's best requirement.
const OF_IDEAL: f64 = 0.1;
const OF_BEST_TEST: f64 = 0.75;
const OF_BEST_REQUIREMENT: f64 = 0.3;
/// A test in prose has only words to go by, so it must be about the best for the requirement, or have no better
/// requirement itself.
const ABOUT_THE_BEST: f64 = 0.95;

/// What tests are found by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key<'a> {
    /// A signal, with one of its values as it is shown or with none.
    Signal(SignalId, &'a str),
    Stem(&'static str),
}

impl Key<'_> {
    fn is_signal(self) -> bool {
        matches!(self, Self::Signal(..))
    }
}

/// What a requirement asks for: each key with the words that name it in a reason.
type Query<'a> = BTreeMap<Key<'a>, String>;

/// One thing that a test does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Deed<'a> {
    Signal { is_check: bool, signal: SignalId, shown: &'a str },
    Words(&'a str),
}

fn visit_deeds<'a>(timeline: &'a Timeline, mut visit: impl FnMut(Deed<'a>, Option<&'a ValueSet>)) {
    let notes =
        timeline.notes.iter().map(|(_, note)| note.as_str()).chain(timeline.id.split_once("::").map(|(_, name)| name));
    notes.for_each(|note| visit(Deed::Words(note), None));
    for step in &timeline.steps {
        let is_check = !step.action.checks().is_empty();
        for Operand { signal, values, shown, .. } in step.action.operands() {
            visit(Deed::Signal { is_check, signal: *signal, shown }, values.as_ref());
        }
        if let Action::Opaque(call) = &step.action {
            let texts = [&call.name].into_iter().chain(call.arguments.iter().map(|(_, argument)| argument));
            texts.for_each(|text| visit(Deed::Words(text), None));
        }
    }
}

/// A deed that some tests do.
struct Done<'a> {
    deed: Deed<'a>,
    tests: usize,
    last_test: Option<usize>,
}

struct Tests<'a> {
    project: &'a Project,
    /// The number of each key that some test has. The index has these numbers.
    numbers: FxHashMap<Key<'a>, usize>,
    index: Bm25<usize>,
    /// Whether each test is evidence at all.
    counts: Vec<bool>,
    /// The values that tests give each signal or expect of it, with the way in which they are shown.
    values: FxHashMap<SignalId, BTreeMap<&'a str, &'a ValueSet>>,
}

impl<'a> Tests<'a> {
    fn new(project: &'a Project) -> Self {
        let (mut places, mut done) = (FxHashMap::<Deed, usize>::default(), Vec::<Done>::new());
        let mut values: FxHashMap<_, BTreeMap<_, _>> = FxHashMap::default();
        let mut of_tests = vec![Vec::new(); project.timelines.len()];
        for (test, timeline) in project.timelines.iter().enumerate() {
            visit_deeds(timeline, |deed, set| {
                let place = *places.entry(deed).or_insert_with(|| {
                    if let (Deed::Signal { signal, shown, .. }, Some(set)) = (deed, set) {
                        values.entry(signal).or_default().insert(shown, set);
                    }
                    done.push(Done { deed, tests: 0, last_test: None });
                    done.len() - 1
                });
                if done[place].last_test.replace(test) != Some(test) {
                    done[place].tests += 1;
                    of_tests[test].push(place);
                }
            });
        }
        drop(places);
        let all = of_tests.len();
        let is_own = |tests: usize| all < FEWEST_TESTS || (tests as f64) < COMMON_SHARE * all as f64;
        let mut numbers = FxHashMap::default();
        let mut number = |key: Key<'a>| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        let mut names: Vec<Option<Vec<usize>>> = vec![None; project.signals.len()];
        let keys_of = |done: &Done<'a>| -> Vec<usize> {
            let mut stems_of = |text| stems(text).into_iter().map(Key::Stem).map(&mut number).collect::<Vec<_>>();
            match done.deed {
                _ if !is_own(done.tests) => Vec::new(),
                Deed::Words(text) => stems_of(text),
                Deed::Signal { signal, shown, .. } => {
                    let name = names[signal.index()].get_or_insert_with(|| stems_of(&project.signals[signal].name));
                    [&name[..], &stems_of(shown), &["", shown].map(|shown| number(Key::Signal(signal, shown)))].concat()
                }
            }
        };
        let keys: Vec<_> = done.iter().map(keys_of).collect();
        // A word counts as often as it is said, and a signal or its words once.
        let document = move |places: Vec<usize>| {
            let done = &done;
            let of = |are_words| {
                places.iter().filter(move |&&place| matches!(done[place].deed, Deed::Words(_)) == are_words)
            };
            let mut document: Vec<_> = of(false).flat_map(|&place| &keys[place]).copied().collect();
            document.sort_unstable();
            document.dedup();
            document.iter().chain(of(true).flat_map(|&place| &keys[place])).copied().collect::<Vec<_>>()
        };
        let documents: Vec<_> = of_tests.into_par_iter().map(document).collect();
        let counts = project.timelines.iter().map(|timeline| timeline.void.is_none()).collect();
        Self { project, numbers, index: Bm25::new(&documents), counts, values }
    }

    /// The number of a key in the index. One that no test has gets a number that none has.
    fn number(&self, key: Key) -> usize {
        self.numbers.get(&key).map_or(usize::MAX, |number| *number)
    }

    fn query(&self, index: usize, formal: &Formal) -> Query<'a> {
        let (requirement, reading) = (&self.project.requirements[index], &formal.requirements[index].reading);
        let mut query = BTreeMap::new();
        for word in [&requirement.title, &requirement.text]
            .into_iter()
            .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
        {
            for stem in stems(word) {
                query.entry(Key::Stem(stem)).or_insert_with(|| format!("\"{}\"", word.to_lowercase()));
            }
        }
        let mut wanted: Vec<(SignalId, Option<ValueSet>)> =
            reading.mentions.iter().flat_map(|(_, signals)| signals).map(|&signal| (signal, None)).collect();
        for statement in &reading.statements {
            let (condition, responses) = match statement {
                Statement::Rule(rule) => (rule.condition(), &rule.responses[..]),
                Statement::Definition(_, condition) => (condition.clone(), &[][..]),
                Statement::Priority(priority) => (priority.scope.clone(), &[][..]),
            };
            for leaf in condition.as_level().leaves() {
                let values = if let Condition::Level(Expr::Signal(_), constraint) = leaf {
                    constraint.constant_values()
                } else {
                    None
                };
                wanted.extend(leaf.signals().into_iter().map(|signal| (signal, values.clone())));
            }
            wanted.extend(responses.iter().filter_map(|response| match response {
                Response::Signal(signal, demand) => {
                    Some((*signal, demand.constraint().and_then(|constraint| constraint.constant_values())))
                }
                _ => None,
            }));
        }
        for (signal, values) in wanted {
            let name = self.project.signals.name(signal);
            let used = self
                .values
                .get(&signal)
                .into_iter()
                .flatten()
                .filter(|(_, used)| values.as_ref().is_some_and(|values| used.is_subset(values)));
            query.extend(used.map(|(shown, _)| (Key::Signal(signal, shown), format!("{name} {shown}"))));
            query.insert(Key::Signal(signal, ""), name);
        }
        query
    }

    /// The best tests, each with its share of the score of a test that had every word once. `sums` has a zero for each
    /// test, before and after.
    fn best(&self, query: &Query, sums: &mut [f64]) -> Vec<(usize, f64)> {
        let mut found = Vec::new();
        for (key, postings) in query
            .keys()
            .map(|&key| (key, self.index.scores(self.number(key))))
            .filter(|(_, postings)| postings.len() <= MAX_POSTINGS)
        {
            let weight = if key.is_signal() { SIGNAL_WEIGHT } else { 1.0 };
            for (test, score) in postings {
                found.extend((sums[test] == 0.0).then_some(test));
                sums[test] += weight * score;
            }
        }
        let ideal: f64 =
            query.keys().filter(|key| !key.is_signal()).map(|&key| self.index.rarity(self.number(key))).sum();
        let shares = found.into_iter().map(|test| (test, std::mem::take(&mut sums[test]) / ideal.max(1e-9)));
        let mut scores: Vec<_> = shares.filter(|(test, _)| self.counts[*test]).collect();
        let order = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if scores.len() > MAX_LEADS {
            scores.select_nth_unstable_by(MAX_LEADS, order);
        }
        let mut best = scores[..MAX_LEADS.min(scores.len())].to_vec();
        best.sort_by(order);
        best
    }

    fn reason<'q>(&self, query: &'q Query, test: usize) -> String {
        let score_of = |(&key, shown): (&Key, &'q String)| {
            Some((key.is_signal(), self.index.score(self.number(key), test)?, shown.as_str()))
        };
        let mut shared: Vec<_> = query.iter().filter_map(score_of).collect();
        shared.sort_by(|a, b| b.1.total_cmp(&a.1));
        let list = |of_signals: bool, lead: &str| {
            let mut items: Vec<&str> = Vec::new();
            for (_, _, shown) in shared.iter().filter(|(is_signal, ..)| *is_signal == of_signals) {
                let is_said = shared
                    .iter()
                    .any(|(_, _, other)| other.strip_prefix(shown).is_some_and(|rest| rest.starts_with(' ')));
                items.extend((!is_said && !items.contains(shown) && items.len() < 4).then_some(*shown));
            }
            (!items.is_empty()).then(|| format!("{lead} {}", items.join(", ")))
        };
        [list(true, "sets or checks"), list(false, "has the words")]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// Adds leads to each requirement of which some words were not understood.
pub(crate) fn add(project: &Project, formal: &Formal, coverage: &mut Coverage) {
    let is_open = |index: usize| coverage.requirements[index].obligations.iter().any(|obligation| obligation.is_unread);
    let open: Vec<usize> = (0..coverage.requirements.len()).filter(|&index| is_open(index)).collect();
    if open.is_empty() || project.timelines.is_empty() {
        return;
    }
    let tests = Tests::new(project);
    let ranked = |sums: &mut Vec<f64>, &index: &usize| {
        let query = tests.query(index, formal);
        let scores = tests.best(&query, sums);
        (index, query, scores)
    };
    let all: Vec<_> = open.par_iter().map_init(|| vec![0.0; project.timelines.len()], ranked).collect();
    let mut best_use = vec![0.0_f64; project.timelines.len()];
    all.iter().flat_map(|(_, _, scores)| scores).for_each(|&(test, score)| best_use[test] = best_use[test].max(score));
    for (index, query, scores) in all {
        let best = scores.first().map_or(0.0, |(_, score)| *score);
        let pairs = &mut coverage.requirements[index].pairs;
        let is_lead = |&(test, score): &(usize, f64)| {
            let is_prose = project.timelines[test].steps.iter().all(|step| step.action.operands().is_empty());
            let stands_out = !is_prose || score >= ABOUT_THE_BEST * best || score >= best_use[test];
            stands_out
                && score >= OF_BEST_TEST * best
                && score >= OF_IDEAL
                && score >= OF_BEST_REQUIREMENT * best_use[test]
        };
        for (test, _) in scores.into_iter().filter(is_lead) {
            let reason = tests.reason(&query, test);
            match pairs.iter().position(|pair| pair.test == test) {
                Some(known) if pairs[known].verdict != Verdict::Undecided || pairs[known].claimed => {}
                known => {
                    known.map(|known| pairs.remove(known));
                    pairs.push(Pair { test, verdict: Verdict::Likely, claimed: false, reason });
                }
            }
        }
        pairs.sort_by_key(|pair| pair.verdict);
    }
}
