//! Times that the bus is too slow for.

use shall_core::rule::{Condition, Lasting, Rule, Source};
use shall_core::{Diagnostic, Duration, SignalId, Signals};

use crate::subject::{Subject, driven};
use crate::{Example, Lint};

pub(super) static LINT: Lint = Lint {
    code: "shorter-than-cycle",
    summary: "A deadline, duration or time-out that is shorter than the cycle time of its message.",
    explanation: "
A response that is sent every 50 ms cannot be seen within 10 ms, and a pulse of 10 ms may never be sent. A message with
that cycle is also \"missing for 10 ms\" between any two frames. A deadline below the cycle time of the trigger's message
is a note, as it can be met if it counts from the frame's arrival. If the message is also sent on each change, ignore
this code.",
    example: Example::of_requirements(
        &["When the door is opened, the lamp shall be on within 10 ms."],
        "R1 has a deadline of 10 ms, but Lamp is sent only every 50 ms, in Outputs",
    ),
    check: Some(check),
};

/// Each time-out with a signal that it watches.
fn time_outs(condition: &Condition, signals: &Signals) -> Vec<(Duration, SignalId)> {
    match condition {
        Condition::Held(inner, bound, time) if !bound.is_brief() => match &**inner {
            Condition::Missing(Source::Signal(id)) => vec![(*time, *id)],
            Condition::Missing(Source::Message(name)) => {
                signals.in_message(name).iter().take(1).map(|id| (*time, *id)).collect()
            }
            _ => Vec::new(),
        },
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().flat_map(|part| time_outs(part, signals)).collect()
        }
        _ => Vec::new(),
    }
}

fn check(subject: &Subject) -> Vec<Diagnostic> {
    let signals = subject.signals;
    let finding = |(requirement, rule): (usize, &Rule)| {
        let message = |(what, time, id): (&str, Duration, SignalId)| {
            let cycle = signals[id].cycle_time.filter(|&cycle| time < cycle)?;
            let carrier = signals[id].message.as_ref().map(|message| format!(", in {message}")).unwrap_or_default();
            Some(format!(
                "{} has {what} of {time}, but {} is sent only every {cycle}{carrier}",
                subject.id(requirement),
                signals.name(id)
            ))
        };
        let pulse = rule.timing.lasting.and_then(|lasting| match lasting {
            Lasting::For(time) | Lasting::AtMost(time) => Some(("a duration", time)),
            Lasting::AtLeast(_) => None,
        });
        let deadline = rule.timing.within.map(|time| ("a deadline", time));

        let of_responses =
            driven(rule).flat_map(|id| deadline.into_iter().chain(pulse).map(move |(what, time)| (what, time, id)));
        let watched = time_outs(&rule.condition(), signals);
        let certain = of_responses.chain(watched.iter().map(|&(time, id)| ("a time-out", time, id))).find_map(message);
        let read = rule.trigger.signals().into_iter().filter(|id| watched.iter().all(|(_, lost)| lost != id));
        let possible = read.filter_map(|id| deadline.map(|(what, time)| (what, time, id))).find_map(message);
        let warning = certain.map(|message| subject.warning(LINT.code, &[requirement], message));
        warning.or_else(|| possible.map(|message| subject.note(LINT.code, &[requirement], message)))
    };
    subject.rules().filter_map(finding).collect()
}
