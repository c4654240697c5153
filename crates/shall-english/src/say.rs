//! Says a rule back in plain English, so that its author can check the reading without knowing the rule language.

use shall_core::rule::{Condition, Constraint, Demand, Expr, Flashing, Lasting, Party, Response, Rule, Source};
use shall_core::rule::{Statement, Timing, quote};
use shall_core::{Comparer, SignalId, Signals};

/// One sentence that says what a statement demands.
pub fn say(statement: &Statement, signals: &Signals) -> String {
    let speaker = Speaker(signals);
    let text = match statement {
        Statement::Rule(rule) => speaker.rule(rule),
        Statement::Definition(state, condition) => {
            format!("{} holds exactly while {}", quote(state), speaker.condition(condition))
        }
        Statement::Priority(priority) => {
            let party = |party: &Party| match party {
                Party::Requirement(id) => id.clone(),
                Party::Condition(condition) => format!("the rule for when {}", speaker.condition(condition)),
            };
            format!(
                "{}Where both apply, {} wins over {}",
                speaker.opening("While", &priority.scope),
                party(&priority.winner),
                party(&priority.loser)
            )
            .replace(", Where", ", where")
        }
    };
    text + "."
}

struct Speaker<'a>(&'a Signals);

fn listed(items: Vec<String>, word: &str) -> String {
    match &items[..] {
        [earlier @ .., last] if earlier.len() > 1 => format!("{}, {word} {last}", earlier.join(", ")),
        _ => items.join(&format!(" {word} ")),
    }
}

impl Speaker<'_> {
    fn opening(&self, word: &str, condition: &Condition) -> String {
        if condition.is_always() { String::new() } else { format!("{word} {}, ", self.condition(condition)) }
    }

    fn rule(&self, rule: &Rule) -> String {
        let when = if rule.scope.is_always() { "When" } else { "when" };
        let opening = self.opening("While", &rule.scope) + &self.opening(when, &rule.trigger);
        let responses = listed(rule.responses.iter().map(|response| self.response(response)).collect(), "and");
        format!(
            "{}{responses}{}",
            if opening.is_empty() { "At all times, " } else { &opening },
            self.timing(&rule.timing)
        )
    }

    fn value(&self, value: &Expr, subject: Option<SignalId>) -> String {
        match value {
            Expr::Previous(signal) => format!("what {} was before", self.0.name(*signal)),
            _ => value.text(subject, self.0),
        }
    }

    fn constraint(&self, constraint: &Constraint, subject: Option<SignalId>) -> String {
        let value = |value: &Expr| self.value(value, subject);
        let any = |values: &[Expr]| listed(values.iter().map(value).collect(), "or");
        match constraint {
            Constraint::Compare(comparer, operand) => {
                let words = match comparer {
                    Comparer::Equal => "",
                    Comparer::NotEqual => "other than ",
                    Comparer::Less => "below ",
                    Comparer::AtMost => "at most ",
                    Comparer::Greater => "above ",
                    Comparer::AtLeast => "at least ",
                };
                format!("{words}{}", value(operand))
            }
            Constraint::Between(low, high) => format!("between {} and {}", value(low), value(high)),
            Constraint::Outside(low, high) => format!("outside {} to {}", value(low), value(high)),
            Constraint::OneOf(values) => any(values),
            Constraint::NoneOf(values) => format!("other than {}", any(values)),
            Constraint::OtherThan(values) => format!("any value other than {}", any(values)),
        }
    }

    fn condition(&self, condition: &Condition) -> String {
        let part = |part: &Condition| {
            if matches!(part, Condition::All(_) | Condition::Any(_)) {
                format!("({})", self.condition(part))
            } else {
                self.condition(part)
            }
        };
        match condition {
            Condition::Level(subject, constraint) => {
                format!("{} is {}", self.value(subject, None), self.constraint(constraint, subject.leading_signal()))
            }
            Condition::Edge { signal, from, to } => {
                let end = |word: &str, end: &Option<Constraint>| {
                    end.as_ref()
                        .map(|end| format!(" {word} {}", self.constraint(end, Some(*signal))))
                        .unwrap_or_default()
                };
                format!("{} changes{}{}", self.0.name(*signal), end("from", from), end("to", to))
            }
            Condition::Held(inner, bound, time) if bound.is_brief() => {
                format!("{} for {} {time} and then no longer", part(inner), bound.words())
            }
            Condition::Held(inner, bound, time) => format!("{} for {} {time}", part(inner), bound.words()),
            Condition::Missing(Source::Signal(signal)) => format!("{} is not received", self.0.name(*signal)),
            Condition::Missing(Source::Message(message)) => format!("the message {message} is not received"),
            Condition::State(state) => format!("{} holds", quote(state)),
            Condition::StartUp => "the system starts".to_owned(),
            Condition::Unread(words) => format!("[not understood: {words}]"),
            Condition::Not(inner) => format!("it is not so that {}", part(inner)),
            Condition::All(parts) => listed(parts.iter().map(part).collect(), "and"),
            Condition::Any(parts) => listed(parts.iter().map(part).collect(), "or"),
        }
    }

    fn response(&self, response: &Response) -> String {
        let (signal, demand) = match response {
            Response::Signal(signal, demand) => (*signal, demand),
            Response::State(state, begins) => {
                return format!("{} shall {}hold", quote(state), if *begins { "" } else { "not " });
            }
            Response::Unread(words) => return format!("[not understood: {words}]"),
        };
        let value = |constraint| self.constraint(constraint, Some(signal));
        let deed = match demand {
            Demand::Is(wanted) => format!("be {}", value(wanted)),
            Demand::Remains(wanted) => format!("remain {}", value(wanted)),
            Demand::Never(forbidden) => format!("be kept from being {}", value(forbidden)),
            Demand::Limit(limit) => format!("be limited to {}", value(limit)),
            Demand::Changes(from, to) => format!("change from {} to {}", value(from), value(to)),
            Demand::Unchanged => "not change".to_owned(),
            Demand::KeepsLastValid => "keep its last valid value".to_owned(),
            Demand::Flashes(Flashing { rate, tolerance, ratio, count }) => {
                let parts = [
                    count.map(|count| format!(" {count} times")),
                    rate.map(|rate| format!(" at {rate} Hz")),
                    tolerance.map(|tolerance| format!(" ± {tolerance} Hz")),
                    ratio.map(|(bright, dark)| format!(" with {bright} parts bright to {dark} dark")),
                ];
                format!("flash{}", parts.into_iter().flatten().collect::<String>())
            }
        };
        format!("{} shall {deed}", self.0.name(signal))
    }

    fn timing(&self, timing: &Timing) -> String {
        let parts = [
            timing.immediately.then(|| " immediately".to_owned()),
            timing.after.map(|time| format!(" after {time} and not before")),
            timing.within.map(|time| format!(" within {time}")),
            timing.lasting.map(|lasting| match lasting {
                Lasting::For(time) => format!(" for {time} and no longer"),
                Lasting::AtLeast(time) => format!(" for at least {time}"),
                Lasting::AtMost(time) => format!(" for at most {time}"),
            }),
            timing.tolerance.map(|time| format!(", give or take {time}")),
            timing.until.as_ref().map(|until| format!(" until {}", self.condition(until))),
        ];
        parts.into_iter().flatten().collect()
    }
}
