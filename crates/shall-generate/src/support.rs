//! The rules that can give an output the value which a test needs, and how far off each of them is.

use rustc_hash::FxHashMap;
use shall_core::rule::{Condition, Constraint, Demand, Lasting, Literal};
use shall_core::{Comparer, SignalId, ValueSet};
use shall_verify::{CaseId, Driver, Model, constant_level, is_event};

use crate::draft::{Draft, unheld};

/// The cost of a rule that cannot be reached.
pub(crate) const FAR: usize = 1000;

/// How a rule gives an output its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    /// For as long as its condition holds.
    Steady,
    /// By firing, after which the value stays.
    Latched,
    /// By firing and then running out or being released.
    Ended,
    /// By keeping the value that the output has.
    Kept,
}

/// A rule that can give an output, or a named state, a needed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Support {
    pub driver: Driver,
    pub way: Way,
}

/// The values of a signal from which a case starts, if it reads that signal.
pub(crate) fn start_values(literals: &[Literal], signal: SignalId) -> Option<ValueSet> {
    let (levels, _) = unheld(literals);
    let own =
        levels.iter().filter(|level| !is_event(level)).filter_map(constant_level).filter(|(other, _)| *other == signal);
    own.map(|(_, values)| values).reduce(|a, b| a.intersection(&b))
}

/// The values that a signal has once a timed response has ended.
fn after_end(model: &Model, driver: Driver) -> Option<ValueSet> {
    let (timing, (signal, demand)) = (&model.compiled(driver.case).rule.timing, model.demand(driver)?);
    let ends = timing.until.is_some() || matches!(timing.lasting, Some(Lasting::For(_) | Lasting::AtMost(_)));
    match demand {
        Demand::Flashes(flashing) if ends || flashing.count.is_some() => Some(ValueSet::point(model.dark(signal))),
        _ => model
            .constant_demand(driver)
            .filter(|_| ends)
            .map(|wanted| model.signals[signal].restrict(&wanted.complement())),
    }
}

fn is_momentary(model: &Model, case: CaseId) -> bool {
    model.cases[case].literals.iter().any(is_event) || model.compiled(case).rule.timing.until.is_some()
}

/// The rules that can give a signal one of the `allowed` values.
pub(crate) fn for_signal(model: &Model, signal: SignalId, allowed: &ValueSet, is_memory: bool) -> Vec<Support> {
    let supports = |&driver: &Driver| {
        let lasts = model.compiled(driver.case).rule.timing.lasting.is_some();
        let way = if is_memory || lasts || is_momentary(model, driver.case) { Way::Latched } else { Way::Steady };
        let gives = match model.demand(driver).map(|(_, demand)| demand) {
            Some(Demand::Unchanged | Demand::KeepsLastValid) if way == Way::Steady => Some(Way::Kept),
            Some(Demand::Is(Constraint::Compare(Comparer::Equal, value))) if value.constant().is_none() => Some(way),
            _ => model
                .constant_demand(driver)
                .filter(|wanted| !wanted.is_empty() && wanted.is_subset(allowed))
                .map(|_| way),
        };
        let ends =
            after_end(model, driver).filter(|rest| !rest.is_empty() && rest.is_subset(allowed)).map(|_| Way::Ended);
        gives.into_iter().chain(ends).map(move |way| Support { driver, way })
    };
    model.drivers(signal).iter().filter(|driver| model.compiled(driver.case).readable).flat_map(supports).collect()
}

/// Whether a named state keeps its truth when no rule applies.
pub(crate) fn is_latching(model: &Model, state: &str) -> bool {
    model.setters(state).iter().any(|&(case, begins)| !begins || model.cases[case].literals.iter().any(is_event))
}

/// The rules that begin or end a named state.
pub(crate) fn for_state(model: &Model, state: &str, begins: bool) -> Vec<Support> {
    let way = if is_latching(model, state) { Way::Latched } else { Way::Steady };
    let setters = model.setters(state).iter().filter(|(case, does)| *does == begins && model.compiled(*case).readable);
    setters.map(|&(case, _)| Support { driver: Driver { case, response: 0 }, way }).collect()
}

/// The named state that a literal is about, and whether it has to hold.
pub(crate) fn state_of(literal: &Literal) -> Option<(&str, bool)> {
    match literal {
        Condition::State(state) => Some((state, true)),
        Condition::Not(inner) => state_of(inner).map(|(state, holds)| (state, !holds)),
        _ => None,
    }
}

/// For each of the cases, how many rules have to fire before it can, or [`FAR`]. A mode that `is_adrift` first has to be
/// brought home, from where any of its values is taken to be near.
pub(crate) fn distances(
    draft: &Draft,
    cases: &[CaseId],
    is_adrift: impl Fn(SignalId) -> bool,
) -> FxHashMap<CaseId, usize> {
    let model = draft.model;
    // For each case, the providers of each of its conditions on outputs that does not hold yet.
    let mut needs: FxHashMap<CaseId, Vec<Vec<CaseId>>> = FxHashMap::default();
    let mut pending = cases.to_vec();
    while let Some(case) = pending.pop() {
        if needs.contains_key(&case) {
            continue;
        }
        let providers = |level: &Condition| {
            let supports = match (constant_level(level), state_of(level)) {
                _ if draft.holds(std::slice::from_ref(level)) => return None,
                (Some((signal, _)), _) if is_adrift(signal) => return None,
                (Some((signal, values)), _) if model.is_output(signal) => for_signal(model, signal, &values, false),
                (_, Some((state, holds))) if holds || is_latching(model, state) => for_state(model, state, holds),
                _ if *level == Condition::StartUp => Vec::new(),
                _ => return None,
            };
            Some(
                supports
                    .iter()
                    .filter(|support| support.way != Way::Kept)
                    .map(|support| support.driver.case)
                    .collect::<Vec<_>>(),
            )
        };
        let each: Vec<_> = unheld(&model.cases[case].literals).0.iter().filter_map(providers).collect();
        pending.extend(each.iter().flatten());
        needs.insert(case, each);
    }
    let mut distance: FxHashMap<CaseId, usize> = needs.keys().map(|&case| (case, FAR)).collect();
    loop {
        let mut has_changed = false;
        for (case, each) in &needs {
            let nearest =
                |providers: &Vec<CaseId>| providers.iter().map(|provider| distance[provider] + 1).min().unwrap_or(FAR);
            let total = each.iter().map(nearest).sum::<usize>().min(FAR);
            has_changed |= distance.insert(*case, total) != Some(total);
        }
        if !has_changed {
            return distance;
        }
    }
}
