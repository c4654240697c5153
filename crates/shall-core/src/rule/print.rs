//! The text form of rules. What this writes parses back to the same rule.

use super::parse::KEYWORDS;
use super::{Condition, Constraint, Demand, Expr, Flashing, Lasting, Operator, Party, Response, Rule, Source};
use super::{Statement, Timing};
use crate::{Comparer, Lookup, Num, SignalId, Signals};

/// A text in double quotes, with quotes and backslashes escaped and white space as single blanks.
pub fn quote(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// A name as it stands where it is a plain word, and in quotes otherwise.
fn name(text: &str) -> String {
    let plain = text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.split(['.']).all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_'))
        && !(text.starts_with(char::is_lowercase) && KEYWORDS.contains(&text));
    if plain { text.to_owned() } else { quote(text) }
}

fn signal_name(id: SignalId, signals: &Signals) -> String {
    name(&signals.name(id))
}

impl Expr {
    /// The text, with the labels and unit of the signal that it is compared with.
    pub fn text(&self, subject: Option<SignalId>, signals: &Signals) -> String {
        match (self, subject.map(|id| &signals[id])) {
            (Self::Number(value), Some(signal)) => {
                let label = signal.label_of(*value).filter(|label| signal.labelled(label) == [*value]);
                match (label, signal.known_unit()) {
                    (Some(label), _) => name(label),
                    (None, Some(unit)) => format!("{value} {}", unit.symbol()),
                    (None, None) => value.to_string(),
                }
            }
            // A label of the same name would win, so the signal is marked.
            (Self::Signal(id), Some(signal)) if !signal.labelled(&signals.name(*id)).is_empty() => {
                format!("value({})", signal_name(*id, signals))
            }
            _ => self.arithmetic(0, signals),
        }
    }

    fn arithmetic(&self, outer: u8, signals: &Signals) -> String {
        match self {
            Self::Number(value) if outer > 1 && value.to_string().contains('/') => format!("({value})"),
            Self::Number(value) => value.to_string(),
            Self::Named(text, _) => name(text),
            Self::Signal(id) => signal_name(*id, signals),
            Self::Previous(id) => format!("previous({})", signal_name(*id, signals)),
            Self::Apply(operator, operands) => {
                let level = match operator {
                    Operator::Add | Operator::Subtract => 1,
                    Operator::Multiply | Operator::Divide => 2,
                    _ => {
                        let arguments: Vec<_> = operands.iter().map(|operand| operand.arithmetic(0, signals)).collect();
                        return format!("{}({})", operator.symbol(), arguments.join(", "));
                    }
                };
                let sides = operands.iter().zip(level..).map(|(operand, level)| operand.arithmetic(level, signals));
                let text = sides.collect::<Vec<_>>().join(&format!(" {} ", operator.symbol()));
                if level < outer { format!("({text})") } else { text }
            }
        }
    }
}

impl Constraint {
    /// The text, such as `> 5 km/h`.
    pub fn text(&self, subject: Option<SignalId>, signals: &Signals) -> String {
        let value = |value: &Expr| value.text(subject, signals);
        let list = |values: &[Expr]| values.iter().map(value).collect::<Vec<_>>().join(", ");
        match self {
            Self::Compare(comparer, operand) => [comparer.symbol(), &value(operand)].join(" "),
            Self::Between(low, high) => format!("in {}..{}", value(low), value(high)),
            Self::Outside(low, high) => format!("outside {}..{}", value(low), value(high)),
            Self::OneOf(values) => format!("in ({})", list(values)),
            Self::NoneOf(values) => format!("not in ({})", list(values)),
            Self::OtherThan(values) => format!("other than ({})", list(values)),
        }
    }

    /// The text after a verb, where `=` goes without saying.
    fn after_verb(&self, subject: SignalId, signals: &Signals) -> String {
        match self {
            Self::Compare(Comparer::Equal, value) => value.text(Some(subject), signals),
            _ => self.text(Some(subject), signals),
        }
    }
}

impl Condition {
    /// The text form.
    pub fn text(&self, signals: &Signals) -> String {
        let bracketed = |part: &Self| match part {
            Self::All(_) | Self::Any(_) => format!("({})", part.text(signals)),
            _ => part.text(signals),
        };
        match self {
            Self::Level(subject, constraint) => {
                [subject.text(None, signals), constraint.text(subject.leading_signal(), signals)].join(" ")
            }
            Self::Edge { signal, from, to } => {
                let end = |constraint: &Constraint| constraint.after_verb(*signal, signals);
                let verb = match (from, to) {
                    (None, Some(Constraint::Compare(Comparer::Greater, limit))) => {
                        format!("rises above {}", limit.text(Some(*signal), signals))
                    }
                    (None, Some(Constraint::Compare(Comparer::Less, limit))) => {
                        format!("falls below {}", limit.text(Some(*signal), signals))
                    }
                    (None, Some(to)) => format!("becomes {}", end(to)),
                    (Some(from), Some(to)) => format!("changes from {} to {}", end(from), end(to)),
                    (Some(from), None) => format!("changes from {}", end(from)),
                    (None, None) => "changes".to_owned(),
                };
                format!("{} {verb}", signal_name(*signal, signals))
            }
            Self::Held(inner, bound, time) if matches!(**inner, Self::Not(_) | Self::Held(..)) => {
                format!("({}) for {} {time}", inner.text(signals), bound.words())
            }
            Self::Held(inner, bound, time) => format!("{} for {} {time}", bracketed(inner), bound.words()),
            Self::Missing(Source::Signal(id)) => format!("{} is missing", signal_name(*id, signals)),
            Self::Missing(Source::Message(message)) if signals.find(message) == Lookup::Unknown => {
                format!("{} is missing", name(message))
            }
            Self::Missing(Source::Message(message)) => format!("message {} is missing", name(message)),
            Self::State(state) => format!("state {}", quote(state)),
            Self::StartUp => "start-up".to_owned(),
            Self::Unread(words) => format!("unread {}", quote(words)),
            Self::Not(inner) if matches!(**inner, Self::State(_) | Self::Unread(_) | Self::StartUp) => {
                format!("not {}", inner.text(signals))
            }
            Self::Not(inner) => format!("not ({})", inner.text(signals)),
            Self::All(parts) if parts.is_empty() => "always".to_owned(),
            Self::Any(parts) if parts.is_empty() => "not always".to_owned(),
            Self::All(parts) => parts.iter().map(bracketed).collect::<Vec<_>>().join(" and "),
            Self::Any(parts) => parts.iter().map(bracketed).collect::<Vec<_>>().join(" or "),
        }
    }
}

impl Flashing {
    fn text(&self) -> String {
        let hertz = |sign: &str, value: Option<Num>| value.map(|value| format!(" {sign} {value} Hz"));
        let parts = [
            hertz("at", self.rate),
            hertz("+-", self.tolerance),
            self.ratio.map(|(bright, dark)| format!(" ratio {bright}:{dark}")),
            self.count.map(|count| format!(" {count} times")),
        ];
        parts.into_iter().flatten().fold("flashes".to_owned(), |text, part| text + &part)
    }
}

impl Response {
    /// The text form.
    pub fn text(&self, signals: &Signals) -> String {
        let (id, demand) = match self {
            Self::Signal(id, demand) => (*id, demand),
            Self::State(state, true) => return format!("state {}", quote(state)),
            Self::State(state, false) => return format!("not state {}", quote(state)),
            Self::Unread(words) => return format!("unread {}", quote(words)),
        };
        let signal = signal_name(id, signals);
        match demand {
            Demand::Is(wanted) => format!("{signal} {}", wanted.text(Some(id), signals)),
            Demand::Never(forbidden) => format!("never {signal} {}", forbidden.text(Some(id), signals)),
            Demand::Limit(limit) => format!("limit {signal} {}", limit.text(Some(id), signals)),
            Demand::Remains(wanted) => format!("{signal} remains {}", wanted.after_verb(id, signals)),
            Demand::Changes(from, to) => {
                format!("{signal} changes from {} to {}", from.after_verb(id, signals), to.after_verb(id, signals))
            }
            Demand::Unchanged => format!("{signal} unchanged"),
            Demand::KeepsLastValid => format!("{signal} keeps last valid"),
            Demand::Flashes(flashing) => format!("{signal} {}", flashing.text()),
        }
    }
}

impl Timing {
    /// The text form, each part with a blank before it.
    pub fn text(&self, signals: &Signals) -> String {
        let parts = [
            self.immediately.then(|| " immediately".to_owned()),
            self.within.map(|time| format!(" within {time}")),
            self.after.map(|time| format!(" after {time}")),
            self.lasting.map(|lasting| match lasting {
                Lasting::For(time) => format!(" for {time}"),
                Lasting::AtLeast(time) => format!(" for at least {time}"),
                Lasting::AtMost(time) => format!(" for at most {time}"),
            }),
            self.tolerance.map(|time| format!(" +- {time}")),
            self.until.as_ref().map(|condition| format!(" until {}", condition.text(signals))),
        ];
        parts.into_iter().flatten().collect()
    }
}

fn clause(keyword: &str, condition: &Condition, signals: &Signals) -> String {
    if condition.is_always() { String::new() } else { format!("{keyword} {} ", condition.text(signals)) }
}

impl Rule {
    /// The text form.
    pub fn text(&self, signals: &Signals) -> String {
        let conditions = clause("while", &self.scope, signals) + &clause("when", &self.trigger, signals);
        let then = if conditions.is_empty() { "always" } else { "then" };
        let responses: Vec<_> = self.responses.iter().map(|response| response.text(signals)).collect();
        format!("{conditions}{then} {}{}", responses.join(" and "), self.timing.text(signals))
    }
}

impl Party {
    /// The text form.
    pub fn text(&self, signals: &Signals) -> String {
        match self {
            Self::Requirement(id) => quote(id),
            Self::Condition(condition) => format!("({})", condition.text(signals)),
        }
    }
}

impl Statement {
    /// The text form.
    pub fn text(&self, signals: &Signals) -> String {
        match self {
            Self::Rule(rule) => rule.text(signals),
            Self::Priority(priority) => format!(
                "{}priority {} over {}",
                clause("while", &priority.scope, signals),
                priority.winner.text(signals),
                priority.loser.text(signals)
            ),
            Self::Definition(state, condition) => format!("define {} as {}", quote(state), condition.text(signals)),
        }
    }
}
