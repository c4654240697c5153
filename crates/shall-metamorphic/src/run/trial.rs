//! Runs one relation for some rounds, and makes sure of a violation before it is reported.

use std::collections::{BTreeMap, BTreeSet};

use rhai::{AST, Engine};
use serde_json::Value;

use super::action::{Stop, Tried};
use super::binding::{Shared, caught};
use super::draw::{Dice, Drawn};
use super::machine::{Case, Evidence, Outcome, Round};
use super::{Call, Finding, Status};
use crate::value::tidy;

/// How often a failed round is played again.
const REPLAYS: usize = 3;
/// A call that differs from its own repetition may do so only now and then.
const REPLAYS_OF_A_REPETITION: usize = 12;
const MAX_SHRINKS: usize = 60;
/// `SOMETIMES` is violated once it has failed in this many different cases, and held in none.
const ENOUGH: usize = 5;
/// While too little has been compared, up to this many times the rounds are played.
const PATIENCE: usize = 3;
const MAX_CHARS: usize = 400;

type Simplified = BTreeMap<Drawn, Option<Value>>;

pub(super) struct Trial<'a> {
    pub machine: &'a Shared,
    pub engine: &'a Engine,
    pub code: &'a AST,
}

/// What one `IMPLIES` or `SOMETIMES` has come to so far.
#[derive(Default)]
struct Tally {
    held: BTreeSet<String>,
    failed: BTreeMap<String, Evidence>,
    is_occasional: bool,
}

#[derive(Default)]
struct Tallies {
    lines: BTreeMap<usize, Tally>,
    /// How often each reason has kept a case from being judged.
    reasons: BTreeMap<String, usize>,
    crash: Option<Evidence>,
}

impl Tallies {
    fn add(&mut self, case: Case) {
        let tally = self.lines.entry(case.line).or_default();
        tally.is_occasional = case.is_occasional;
        match case.outcome {
            Outcome::Held => drop(tally.held.insert(case.key)),
            Outcome::Failed(evidence) => drop(tally.failed.insert(case.key, evidence)),
            Outcome::Empty => self.skip("only empty results were compared".to_owned()),
            Outcome::Skipped(why) => self.skip(why),
        }
    }

    fn skip(&mut self, why: String) {
        *self.reasons.entry(why).or_default() += 1;
    }

    fn compared(&self) -> usize {
        let judged = self.lines.values().filter(|tally| !tally.is_occasional);
        let all = judged.flat_map(|tally| tally.held.iter().chain(tally.failed.keys())).collect::<BTreeSet<_>>().len();
        if self.lines.values().all(|tally| tally.is_occasional) {
            self.lines.values().map(|own| own.held.len()).sum()
        } else {
            all
        }
    }

    fn usual_reason(&self) -> String {
        let most = self.reasons.iter().max_by_key(|(_, count)| **count);
        most.map_or_else(
            || "no IMPLIES was reached; a list to go through may be empty".to_owned(),
            |(why, _)| why.clone(),
        )
    }
}

fn failure(round: &Round) -> Option<(usize, &Evidence)> {
    match round.cases.last()? {
        Case { line, is_occasional: false, outcome: Outcome::Failed(evidence), .. } => Some((*line, evidence)),
        _ => None,
    }
}

/// Simpler values than this one, the simplest first.
fn simpler(value: &Value, schema: &crate::api::Schema) -> Vec<Value> {
    if let Some(items) = value.as_array() {
        let without = |at: usize| [&items[..at], &items[at + 1..]].concat().into();
        return (0..items.len())
            .filter(|_| items.len() as u64 > schema.lengths.0.unwrap_or(1).max(1))
            .map(without)
            .collect();
    }
    let Some(own) = value.as_f64().filter(|own| *own != 0.0 && schema.choices.is_empty()) else { return Vec::new() };
    let (power, (low, high)) = (10_f64.powf(own.abs().log10().floor()), super::generate::range(schema));
    let rounded = [power, power / 10.0].map(|unit| super::generate::rounded((own / unit).round() * unit, schema));
    let digits = |number: f64| tidy(number).to_string().trim_matches(['0', '.', '-']).len();
    rounded.into_iter().filter(|new| (low..=high).contains(new) && digits(*new) < digits(own)).map(tidy).collect()
}

impl Trial<'_> {
    fn play(&self, seed: u64, simplified: &Simplified) -> Tried<Round> {
        let mut machine = self.machine.borrow_mut();
        machine.round = Round::with(Dice::new(seed, simplified.clone()));
        machine.session.serial += 1;
        machine.session.begin_round();
        drop(machine);
        let ended = caught(self.machine, self.engine.run_ast(self.code));
        let mut round = std::mem::take(&mut self.machine.borrow_mut().round);
        match ended {
            Err(stop @ (Stop::Broken(_) | Stop::Unreachable(_))) => return Err(stop),
            ended => round.stop = ended.err(),
        }
        Ok(round)
    }

    fn replay(&self, seed: u64, simplified: &Simplified) -> Tried<Round> {
        self.machine.borrow_mut().session.forget_answers();
        self.play(seed, simplified)
    }

    pub(super) fn run(&self, seed: u64, rounds: usize) -> Tried<Finding> {
        let (mut tallies, mut seeds) = (Tallies::default(), fastrand::Rng::with_seed(seed));
        for number in 0..rounds * PATIENCE {
            let is_waiting = tallies.lines.values().any(|own| own.is_occasional && own.held.is_empty());
            if number >= rounds && tallies.compared() * 2 >= rounds && !is_waiting {
                break;
            }
            let mut round = self.play(seeds.u64(..), &Simplified::new())?;
            round.cases.iter().cloned().for_each(|case| tallies.add(case));
            if failure(&round).is_some() {
                return Ok(Finding { runs: tallies.compared(), ..self.examine(round)? });
            }
            if let Some(Stop::Undecided(why)) = round.stop {
                tallies.skip(why);
            }
            tallies.crash = tallies.crash.or(round.crash.take());
        }
        Ok(self.summed_up(&tallies))
    }

    fn summed_up(&self, tallies: &Tallies) -> Finding {
        let (runs, skipped) = (tallies.compared(), tallies.reasons.values().sum());
        let never = tallies.lines.iter().find(|(_, own)| own.held.is_empty() && own.failed.len() >= ENOUGH);
        let finding = match (
            never.and_then(|(line, own)| Some((line, own.failed.len(), own.failed.values().next()?))),
            &tallies.crash,
        ) {
            (Some((line, count, evidence)), _) => {
                let why = format!(
                    "it held in none of {}; in one of them, {}",
                    shall_core::counted(count, "case"),
                    evidence.why
                );
                return Finding { runs: runs.max(count), ..self.shown(Status::Violated, *line, &why, evidence) };
            }
            (None, Some(crash)) => self.shown(Status::Error, 0, &format!("a follow-up failed: {}", crash.why), crash),
            (None, None) if runs == 0 => Finding::new(Status::Vacuous, self.cleaned(&tallies.usual_reason())),
            (None, None) => Finding::new(Status::Held, String::new()),
        };
        let idle = tallies.lines.iter().filter(|(_, own)| own.held.is_empty() && runs > 0).map(|(line, _)| *line);
        Finding { runs, skipped, idle_lines: idle.collect(), ..finding }
    }

    /// A failure is a violation if it comes again each time, and if the source's answer is steady or plays no part.
    fn examine(&self, round: Round) -> Tried<Finding> {
        let Some((line, first)) = failure(&round) else { return Err(Stop::Violated) };
        let (is_repetition, mut again, mut is_alike) = (first.is_repetition(), 0, true);
        for _ in 0..if is_repetition { REPLAYS_OF_A_REPETITION } else { REPLAYS } {
            let replayed = self.replay(round.dice.seed, &Simplified::new())?;
            is_alike &= failure(&replayed).is_some_and(|(_, evidence)| evidence.why == first.why);
            again += usize::from(failure(&replayed).is_some());
            if is_repetition && again > 0 {
                break;
            }
        }
        let doubt = match self.unsteadiness(first)? {
            _ if is_repetition && again > 0 => None,
            _ if is_alike => None,
            Some(difference) => {
                Some(format!("the source call gives different answers when it is repeated: {difference}"))
            }
            None if again < REPLAYS => {
                Some(format!("it failed once and not each time that it was repeated: {}", first.why))
            }
            None => None,
        };
        if let Some(why) = doubt {
            return Ok(Finding {
                is_unstable: true,
                ..self.shown(Status::Error, line, &format!("unstable: {why}"), first)
            });
        }
        let shrunk = self.shrink(&round, line)?;
        let evidence = shrunk.as_ref().and_then(failure).map_or(first, |(_, evidence)| evidence);
        Ok(self.shown(Status::Violated, line, &evidence.why, evidence))
    }

    /// How the source's answer changes when it is asked for again, if it does. A write is not repeated.
    fn unsteadiness(&self, evidence: &Evidence) -> Tried<Option<String>> {
        let session = &mut self.machine.borrow_mut().session;
        let has_effect =
            evidence.sent.iter().flat_map(|(_, all)| all).any(|own| session.has_effect(own.action.operation));
        let Some(source) = evidence.source().filter(|_| !has_effect) else { return Ok(None) };
        for _ in 0..REPLAYS {
            let answer = session.send(&source.action)?;
            let finding = match (session.page(&source.action, &source.answer), session.page(&source.action, &answer)) {
                (Ok(a), Ok(b)) if session.api.operations[source.action.operation].listing.is_some() => {
                    session.comparer.same_order(a, b)
                }
                _ => session.comparer.same(&source.answer.body, &answer.body),
            };
            if !finding.holds {
                return Ok(Some(finding.text));
            }
        }
        Ok(None)
    }

    /// The round with as few and as simple drawn values as still fail on the same line; `None` if nothing can go.
    fn shrink(&self, round: &Round, line: usize) -> Tried<Option<Round>> {
        let api = self.machine.borrow().session.api.clone();
        let (mut simplified, mut best, mut tries) = (Simplified::new(), None::<Round>, 0);
        for key in round.dice.drawn.keys() {
            let Some(parameter) = api.operations[key.0].parameter(&key.1) else { continue };
            let mut may_omit = !parameter.is_required;
            'simpler: while let Some(value) = best.as_ref().unwrap_or(round).dice.drawn.get(key).cloned() {
                let omitted = std::mem::take(&mut may_omit).then_some(None);
                for candidate in omitted.into_iter().chain(simpler(&value, &parameter.schema).into_iter().map(Some)) {
                    tries += 1;
                    if tries > MAX_SHRINKS {
                        return Ok(best);
                    }
                    let mut changed = simplified.clone();
                    changed.insert(key.clone(), candidate);
                    let replayed = self.replay(round.dice.seed, &changed)?;
                    if failure(&replayed).is_some_and(|(own, _)| own == line) {
                        (simplified, best) = (changed, Some(replayed));
                        continue 'simpler;
                    }
                }
                break;
            }
        }
        Ok(best)
    }

    /// Secrets go first, so that no part of one is left by the cut.
    pub(super) fn cleaned(&self, text: &str) -> String {
        let text = self.machine.borrow().session.options.credentials.redacted(text);
        if text.chars().count() <= MAX_CHARS { text } else { text.chars().take(MAX_CHARS).chain(['…']).collect() }
    }

    fn shown(&self, status: Status, line: usize, why: &str, evidence: &Evidence) -> Finding {
        let outputs =
            evidence.sent.iter().flat_map(|(number, outputs)| outputs.iter().map(move |output| (*number, output)));
        let calls = outputs.map(|(input, output)| Call {
            input,
            command: self.machine.borrow().session.command(&output.action),
            status: output.answer.status,
            answer: self.cleaned(&crate::value::shown(&output.answer.body)),
        });
        let why = if why.is_empty() { "the conclusion is false" } else { why };
        Finding { line, calls: calls.collect(), ..Finding::new(status, self.cleaned(why)) }
    }
}
