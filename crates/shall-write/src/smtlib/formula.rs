//! Signals, expressions and conditions as SMT-LIB terms.

use std::collections::{BTreeMap, BTreeSet};

use shall_core::rule::{Bound, Condition, Constraint, Expr, Operator, Source};
use shall_core::{Comparer, Duration, Num, Signal, SignalId, Signals, fold_name};

/// Now, or the instant at which a held condition may have been false; and how many steps before that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Instant(usize, usize);

pub(super) const NOW: Instant = Instant(0, 0);
/// When a response began that still goes on.
pub(super) const BEGINNING: Instant = Instant(usize::MAX, 0);

impl Instant {
    fn before(self) -> Self {
        Self(self.0, self.1 + 1)
    }

    fn words(self) -> String {
        let base = match self.0 {
            0 => "now".to_owned(),
            usize::MAX => "the beginning".to_owned(),
            number => format!("earlier {number}"),
        };
        "before ".repeat(self.1) + &base
    }
}

/// A term, and what has to hold for it to have a value.
pub(super) struct Value {
    pub term: String,
    pub exists: Vec<String>,
    /// Whether it may be a label with no number, which is neither above nor below anything.
    pub may_be_label: bool,
}

impl Value {
    fn as_number(&self) -> Vec<String> {
        let is_number = self.may_be_label.then(|| format!("(< {} {})", self.term, number(Num::SYMBOLS)));
        self.exists.iter().cloned().chain(is_number).collect()
    }
}

pub(super) fn may_be_label(signal: &Signal) -> bool {
    signal.learnt || signal.labels.iter().any(|label| label.value.is_symbol())
}

pub(super) fn number(value: Num) -> String {
    let decimal = |digits: &str| if digits.contains('.') { digits.to_owned() } else { format!("{digits}.0") };
    let text = value.abs().to_string();
    let size = text
        .split_once('/')
        .map_or_else(|| decimal(&text), |(above, below)| format!("(/ {} {})", decimal(above), decimal(below)));
    if value < Num::ZERO { format!("(- {size})") } else { size }
}

fn joined(operator: &str, neutral: &str, mut parts: Vec<String>) -> String {
    parts.retain(|part| part != neutral);
    if parts.len() > 1 {
        format!("({operator} {})", parts.join(" "))
    } else {
        parts.pop().unwrap_or(neutral.to_owned())
    }
}

pub(super) fn all(parts: impl IntoIterator<Item = String>) -> String {
    joined("and", "true", parts.into_iter().collect())
}

pub(super) fn any(parts: impl IntoIterator<Item = String>) -> String {
    joined("or", "false", parts.into_iter().collect())
}

pub(super) fn not(term: impl AsRef<str>) -> String {
    format!("(not {})", term.as_ref())
}

/// Users' text in printable ASCII, with nothing that would end a symbol or a string. Different texts stay different.
pub(super) fn plain(text: &str) -> String {
    let is_safe = |c: char| (c.is_ascii_graphic() || c == ' ') && !"|\\\"{".contains(c);
    text.chars().map(|c| if is_safe(c) { c.to_string() } else { format!("{{{:x}}}", u32::from(c)) }).collect()
}

/// The condition that `value` is in a signal's range or has one of its labels.
pub(super) fn in_range(signal: &Signal, value: &str) -> String {
    let ends = [
        signal.min.map(|min| format!("(<= {} {value})", number(min))),
        signal.max.map(|max| format!("(<= {value} {})", number(max))),
    ];
    let labels = signal.labels.iter().map(|label| format!("(= {value} {})", number(label.value)));
    let range = (!signal.enumerated).then(|| all(ends.into_iter().flatten()));
    if range.as_deref() == Some("true") { "true".to_owned() } else { any(range.into_iter().chain(labels)) }
}

/// The value that lies a whole number of steps along a signal's grid, if it has one.
pub(super) fn on_grid(signal: &Signal, steps: &str) -> Option<String> {
    let step = signal.step.filter(|&step| step != Num::ZERO && !signal.enumerated && !may_be_label(signal))?;
    let origin = signal.scaling.map(|(_, offset)| offset).or(signal.min).unwrap_or(Num::ZERO);
    Some(format!("(+ {} (* {} (to_real {steps})))", number(origin), number(step)))
}

/// Writes terms, and collects the declarations that they need.
pub(super) struct Formulas<'a> {
    signals: &'a Signals,
    pub declarations: BTreeMap<String, String>,
    pub instants: BTreeSet<Instant>,
    /// The held conditions so far; the first has the instant "earlier 1".
    held: Vec<(Condition, (Duration, Bound))>,
}

impl<'a> Formulas<'a> {
    pub fn new(signals: &'a Signals) -> Self {
        Self { signals, declarations: BTreeMap::new(), instants: BTreeSet::from([NOW]), held: Vec::new() }
    }

    fn constant(&mut self, name: &str, at: Instant, sort: &str) -> String {
        let symbol = format!("|{}: {}|", at.words(), plain(name));
        self.instants.insert(at);
        self.declarations.entry(symbol.clone()).or_insert_with(|| format!("(declare-const {symbol} {sort})\n"));
        symbol
    }

    pub fn signal(&mut self, id: SignalId, at: Instant) -> Value {
        let (signal, name) = (&self.signals[id], plain(&self.signals.name(id)));
        let (term, steps) = (format!("|{} {name}|", at.words()), format!("|steps, {} {name}|", at.words()));
        self.instants.insert(at);
        self.declarations.entry(term.clone()).or_insert_with(|| {
            let declaration = match on_grid(signal, &steps) {
                Some(value) => format!("(declare-const {steps} Int)\n(define-fun {term} () Real {value})"),
                None => format!("(declare-const {term} Real)"),
            };
            format!("{declaration}\n(assert {})\n", in_range(signal, &term))
        });
        Value { term, exists: Vec::new(), may_be_label: may_be_label(signal) }
    }

    /// For the signal `own`, the previous value is the present one: that from before the response.
    pub fn value(&mut self, expression: &Expr, at: Instant, own: Option<SignalId>) -> Value {
        let (operator, operands) = match expression {
            Expr::Number(value) | Expr::Named(_, value) => {
                return Value { term: number(*value), exists: Vec::new(), may_be_label: value.is_symbol() };
            }
            Expr::Previous(id) if own != Some(*id) => return self.signal(*id, at.before()),
            Expr::Signal(id) | Expr::Previous(id) => return self.signal(*id, at),
            Expr::Apply(operator, operands) => (*operator, operands),
        };
        let operands: Vec<Value> = operands.iter().map(|operand| self.value(operand, at, own)).collect();
        let mut exists: Vec<String> = operands.iter().flat_map(Value::as_number).collect();
        exists.extend(
            operands
                .last()
                .filter(|_| operator == Operator::Divide)
                .map(|divisor| format!("(distinct {} 0.0)", divisor.term)),
        );
        let function = ["+", "-", "*", "/", "smaller", "larger", "magnitude", "nearest"][operator as usize];
        let term = operands
            .into_iter()
            .map(|operand| operand.term)
            .reduce(|a, b| format!("({function} {a} {b})"))
            .unwrap_or_default();
        let term =
            if matches!(operator, Operator::Abs | Operator::Round) { format!("({function} {term})") } else { term };
        Value { term, exists, may_be_label: false }
    }

    pub fn satisfies(
        &mut self,
        subject: &Value,
        constraint: &Constraint,
        at: Instant,
        own: Option<SignalId>,
    ) -> String {
        let operands: Vec<Value> =
            constraint.operands().into_iter().map(|operand| self.value(operand, at, own)).collect();
        let compare = |comparer: Comparer, other: &Value| {
            let relation = format!(
                "({} {} {})",
                ["=", "distinct", "<", "<=", ">", ">="][comparer as usize],
                subject.term,
                other.term
            );
            let is_ordering = !matches!(comparer, Comparer::Equal | Comparer::NotEqual);
            let needs = [subject, other].map(|side| if is_ordering { side.as_number() } else { side.exists.clone() });
            all(needs.concat().into_iter().chain([relation]))
        };
        let between = || all([compare(Comparer::AtLeast, &operands[0]), compare(Comparer::AtMost, &operands[1])]);
        match constraint {
            Constraint::Compare(comparer, _) => compare(*comparer, &operands[0]),
            Constraint::Between(..) => between(),
            Constraint::Outside(..) => {
                all(operands.iter().chain([subject]).flat_map(|side| side.exists.clone()).chain([not(between())]))
            }
            Constraint::OneOf(_) => any(operands.iter().map(|other| compare(Comparer::Equal, other))),
            Constraint::NoneOf(_) | Constraint::OtherThan(_) => {
                all(operands.iter().map(|other| compare(Comparer::NotEqual, other)))
            }
        }
    }

    pub fn condition(&mut self, condition: &Condition, at: Instant) -> String {
        match condition {
            Condition::Level(subject, constraint) => {
                let subject = self.value(subject, at, None);
                self.satisfies(&subject, constraint, at, None)
            }
            Condition::Edge { signal, from, to } => {
                let mut is = |end: &Constraint, at| self.condition(&Condition::level(*signal, end.clone()), at);
                let ends = match (from, to) {
                    (Some(from), Some(to)) => all([is(from, at.before()), is(to, at)]),
                    (Some(from), None) => return all([is(from, at.before()), not(is(from, at))]),
                    (None, Some(to)) => return all([not(is(to, at.before())), is(to, at)]),
                    (None, None) => all([]),
                };
                all([
                    ends,
                    format!("(distinct {} {})", self.signal(*signal, at.before()).term, self.signal(*signal, at).term),
                ])
            }
            Condition::Held(inner, bound, time) => self.held(inner.as_level(), *bound, *time, at),
            Condition::Missing(Source::Signal(id)) => {
                let message =
                    self.signals[*id].message.clone().map(|message| Condition::Missing(Source::Message(message)));
                let lost = self.constant(&condition.text(self.signals), at, "Bool");
                any(message.map(|message| self.condition(&message, at)).into_iter().chain([lost]))
            }
            Condition::Missing(Source::Message(name)) => {
                self.constant(&format!("message {} is missing", fold_name(name)), at, "Bool")
            }
            Condition::State(name) => self.constant(&format!("state {name}"), at, "Bool"),
            Condition::StartUp | Condition::Unread(_) => self.constant(&condition.text(self.signals), at, "Bool"),
            Condition::Not(inner) => not(self.condition(inner, at)),
            Condition::All(parts) => all(parts.iter().map(|part| self.condition(part, at))),
            Condition::Any(parts) => any(parts.iter().map(|part| self.condition(part, at))),
        }
    }

    fn held(&mut self, inner: Condition, bound: Bound, time: Duration, at: Instant) -> String {
        let (now, before) = (self.condition(&inner, at), self.condition(&inner, at.before()));
        if bound.is_brief() {
            let length = self.constant(&format!("seconds of {}", inner.text(self.signals)), at, "Real");
            let comparer = if bound == Bound::LessThan { "<" } else { "<=" };
            return all([
                before,
                not(now),
                format!("(< 0.0 {length})"),
                format!("({comparer} {length} {})", number(time.seconds())),
            ]);
        }
        if (time, bound) == (Duration::ZERO, Bound::AtLeast) {
            return now;
        }
        let held = (inner, (time, bound));
        let lasted = self.lasted(&held, at);
        self.held.extend((at == NOW && !self.held.contains(&held)).then_some(held));
        all([now, before, lasted])
    }

    fn lasted(&mut self, (inner, (time, bound)): &(Condition, (Duration, Bound)), at: Instant) -> String {
        self.constant(&Condition::Held(Box::new(inner.clone()), *bound, *time).text(self.signals), at, "Bool")
    }

    /// Says of each held condition so far that it was true at the instants of all that are no longer than it.
    pub fn history(&mut self) -> String {
        let held = self.held.clone();
        let spoken_of = held.iter().map(|(inner, _)| shall_solve::topics(inner, self.signals));
        let mut text = String::new();
        for group in shall_solve::groups(spoken_of).into_iter().filter(|group| group.len() > 1) {
            for &own in &group {
                let instants =
                    group.iter().filter(|&&other| held[other].1 <= held[own].1).map(|other| Instant(other + 1, 0));
                let throughout = all(instants.map(|instant| self.condition(&held[own].0, instant)));
                text += &format!("(assert (= {} {throughout}))\n", self.lasted(&held[own], NOW));
            }
        }
        text
    }
}
