//! Faults of a test that only its paths show.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::timeline::Action;
use shall_core::{Diagnostic, Duration};

use super::{Builder, Occurs, Record};
use crate::logic::{Logic, Var};
use crate::machine::log::{Effect, Log, Meaning};

/// Whether passing has told something about a reading, or about a value made from readings.
pub(super) fn is_narrowed(log: &Log, logic: &Logic, var: Var) -> bool {
    matches!(log.meanings[var.0], Meaning::Reading(_) | Meaning::Unknown(_)) && !logic.known(var).is_all()
}

/// `errors` are the waits that pass with an error code.
pub(super) fn find(record: &Record, builder: &mut Builder, errors: &[Var]) -> Vec<Diagnostic> {
    let log = record.log;
    let vars = || (record.first_var..log.meanings.len()).map(Var);
    let events = log.events[record.first_event..].iter().filter(|event| !matches!(event.effect, Effect::Wait(_)));
    let undecided: Vec<_> =
        events.map(|event| event.guard).filter(|&guard| builder.occurs(guard) == Occurs::Sometimes).collect();
    let steering = builder.logic.support(undecided.into_iter().chain([builder.passing]));
    let behind: BTreeSet<_> = log.readings_behind(steering.iter().copied()).into_iter().collect();
    let last_reading: FxHashMap<_, _> = vars().filter_map(|var| Some((&log.reading(var)?.signal, var))).collect();
    let is_checked = |var: &Var| builder.involved.contains(var) || behind.contains(var);
    // A loop may only wait for what is checked after it.
    let waiting = builder.logic.support(log.events[record.first_event..].iter().map(|event| event.guard));
    let is_awaited = |var: &Var| {
        waiting.contains(var) && log.reading(*var).is_some_and(|one| is_checked(&last_reading[&one.signal]))
    };
    let matters = |var: &Var| is_checked(var) || is_awaited(var);
    let site = |var: Var| log.reading(var).and_then(|one| Some((&one.signal, &one.compared.as_ref()?.0)));
    // A line in a loop or a helper compares many readings, of which one may be enough.
    let telling: FxHashSet<_> = vars().filter(matters).filter_map(site).collect();
    let mut lints = Vec::new();
    for var in vars() {
        match &log.meanings[var.0] {
            Meaning::Reading(reading)
                if let (Some((place, after)), false) = (&reading.compared, reading.is_background) =>
            {
                let signal = &reading.signal;
                let changes = |effect: &Effect| match effect {
                    Effect::Wait(wait) => wait.most > Duration::ZERO,
                    other => matches!(other, Effect::Step(Action::Set(_))),
                };
                let between = log.events.get(reading.moment.after..*after).unwrap_or_default();
                if !telling.contains(&(signal, place)) {
                    let message = format!("{signal} is compared here, but the test passes whatever the result is");
                    lints.push(
                        Diagnostic::warning("ignored-result", place, message)
                            .help("fail the test where the result is wrong"),
                    );
                } else if last_reading[signal] == var
                    && between
                        .iter()
                        .any(|event| changes(&event.effect) && builder.occurs(event.guard) == Occurs::Always)
                {
                    let message =
                        format!("this compares {signal} as it was at {}, before the test went on", reading.location);
                    lints.push(
                        Diagnostic::warning("stale-reading", place, message)
                            .help("read the signal again after the wait"),
                    );
                }
            }
            Meaning::Outcome(name, place)
                if builder.logic.known(var).single().is_none() && !steering.contains(&var) =>
            {
                let message = format!("the test passes whether `{name}` succeeds or times out");
                lints.push(
                    Diagnostic::warning("ignored-result", place, message).help("fail the test unless the result is 1"),
                );
            }
            Meaning::Error(name, place) if errors.binary_search(&var).is_ok() => {
                let result = record.log.results.get(&var);
                if result.is_some_and(|&succeeds| builder.occurs(succeeds) == Occurs::Always) {
                    let message = format!("a time-out of `{name}` fails the test, but its negative error codes pass");
                    lints.push(
                        Diagnostic::warning("error-code-as-success", place, message).help("compare the result with 1"),
                    );
                }
            }
            _ => {}
        }
    }
    lints
}
