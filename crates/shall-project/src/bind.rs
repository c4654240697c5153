//! Binds the words of tests to signals and values, and learns the signals that no database declares.

use rustc_hash::FxHashMap;
use shall_core::timeline::{Action, Call, Mention, Operand, Script, Step, Timeline, Written};
use shall_core::{
    Comparer, Diagnostic, Label, Location, Lookup, Num, Quantity, Signal, SignalId, Signals, ValueSet, closest,
};

/// `Label (raw)` as its two parts; either may be absent.
fn split_raw(text: &str) -> (&str, Option<Num>) {
    let text = text.trim().trim_matches(['"', '\'']);
    let raw = text
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('))
        .and_then(|(label, raw)| Some((label.trim(), Num::parse(raw)?)));
    raw.map_or((text, None), |(label, raw)| (label, Some(raw)))
}

fn truth(word: &str) -> Option<Num> {
    [("false", Num::ZERO), ("true", Num::ONE)]
        .into_iter()
        .find(|(name, _)| word.eq_ignore_ascii_case(name))
        .map(|(_, number)| number)
}

fn quantity(text: &str) -> Option<Quantity> {
    let has_decimal_comma = text
        .split_once(',')
        .is_some_and(|(_, rest)| (1..3).contains(&rest.bytes().take_while(u8::is_ascii_digit).count()));
    Quantity::parse(text).or_else(|| Quantity::parse(&text.replace(',', ".")).filter(|_| has_decimal_comma))
}

/// The values of a label, which a test may write with the name of its enumeration before it, or without.
fn labelled(signal: &Signal, name: &str) -> Vec<Num> {
    let exact = signal.labelled(name);
    if !exact.is_empty() || signal.learnt {
        return exact;
    }
    let tail = |text: &str| text.rsplit(['_', '.', ':']).next().unwrap_or_default().to_lowercase();
    // The words before the last may turn it round, as in `PUMP_NOT_ON`.
    let is_negated = |text: &str| {
        let mut before = text.rsplit(['_', '.', ':']).skip(1).map(str::to_lowercase);
        before.any(|word| ["no", "non", "never", "without", "un"].contains(&&*word) || word.ends_with("not"))
    };
    let shortens = |long: &str, short: &str| tail(long) == short.to_lowercase() && !is_negated(long);
    let alike = signal.labels.iter().filter(|label| shortens(name, &label.name) || shortens(&label.name, name));
    let values: Vec<_> = alike.map(|label| label.value).collect();
    if values.len() == 1 { values } else { Vec::new() }
}

/// The physical values that a text stands for: one, or all that share a label. The error says why there are none.
pub(crate) fn value(signal: &Signal, text: &str) -> Result<Vec<Num>, String> {
    let (word, raw) = split_raw(text);
    let whole = signal.labelled(text.trim());
    let known = if whole.is_empty() { labelled(signal, word) } else { whole.clone() };
    let name = &signal.name;
    match (raw.filter(|_| whole.is_empty()).map(|raw| signal.physical(raw)), quantity(word)) {
        (Some(number), _) if known.is_empty() || known.contains(&number) => Ok(vec![number]),
        (Some(number), _) => {
            Err(format!("`{text}` disagrees with itself: `{word}` of {name} is {}, not {number}", known[0]))
        }
        (None, Some(quantity)) if known.is_empty() || quantity.unit.is_none() => signal
            .convert(quantity, false)
            .map(|number| vec![number])
            .ok_or_else(|| format!("`{text}` does not fit {name}, whose values are {}", signal.range_text())),
        _ if !known.is_empty() => Ok(known),
        _ if let Some(number) = truth(word) => Ok(vec![number]),
        _ if signal.learnt => Ok(vec![Num::symbol(word)]),
        _ => Err(format!("{name} has no value `{word}`; its values are {}", signal.range_text())),
    }
}

fn texts(value: &Written) -> Vec<&str> {
    match value {
        Written::Compare(_, text) => vec![text],
        Written::Range(low, high) => vec![low, high],
        Written::Unknown => Vec::new(),
    }
}

/// Adds a signal that no database declares.
pub(crate) fn learn_signal(
    signals: &mut Signals,
    name: &str,
    message: Option<&String>,
    location: Location,
) -> SignalId {
    signals.add(Signal { learnt: true, message: message.cloned(), location, ..Signal::named(name) })
}

/// Adds the signals that only the tests name, with the labels that the tests use.
pub(crate) fn learn(scripts: &[Script], signals: &mut Signals, diagnostics: &mut Vec<Diagnostic>) {
    let has_database = !signals.is_empty();
    for step in scripts.iter().flat_map(|script| &script.steps) {
        for mention in step.action.operands() {
            let location = || step.location.at(mention.line as usize);
            let id = match signals.find(&mention.signal) {
                Lookup::Found(id) => id,
                Lookup::Ambiguous(_) => continue,
                Lookup::Unknown => {
                    if has_database {
                        let near = closest(
                            &mention.signal,
                            signals.iter().filter(|(_, signal)| !signal.learnt).map(|(_, signal)| signal.name.as_str()),
                        );
                        let help = near.map_or(
                            "it is taken as a signal of its own, with unknown range and labels".to_owned(),
                            |near| format!("did you mean `{near}`?"),
                        );
                        diagnostics.push(
                            Diagnostic::warning(
                                "unknown-signal",
                                &location(),
                                format!("`{}` is not in the signal database", mention.signal),
                            )
                            .help(help),
                        );
                    }
                    learn_signal(signals, &mention.signal, mention.message.as_ref(), location())
                }
            };
            if signals[id].learnt {
                texts(&mention.value).into_iter().for_each(|text| learn_label(&mut signals[id], text));
            }
        }
    }
}

fn learn_label(signal: &mut Signal, text: &str) {
    let (word, raw) = split_raw(text);
    if word.is_empty() || quantity(word).is_some() {
        return;
    }
    match (signal.labelled(word).first(), raw.or(truth(word))) {
        (None, number) => {
            signal.labels.push(Label { value: number.unwrap_or_else(|| Num::symbol(word)), name: word.to_owned() })
        }
        (Some(&known), Some(number)) if known.is_symbol() => {
            signal.labels.iter_mut().filter(|label| label.value == known).for_each(|label| label.value = number)
        }
        _ => {}
    }
}

/// The values that have been bound without a warning, each with whether it was set. Tests repeat a few for each signal.
pub(crate) type Bound = FxHashMap<SignalId, Vec<(bool, Written, Operand)>>;
const MAX_BOUND: usize = 16;

/// A test's steps with their signals and values resolved.
pub(crate) fn bind(script: Script, signals: &Signals, known: &mut Bound) -> (Timeline, Vec<Diagnostic>) {
    let mut diagnostics = Vec::new();
    let step = |step: Step<Mention>| {
        let mut binder = Binder { signals, location: &step.location, diagnostics: &mut diagnostics, known };
        let checks = |binder: &mut Binder, checks: &[Mention]| {
            checks.iter().map(|check| binder.operand(check, false)).collect::<Option<Vec<_>>>()
        };
        let action = match &step.action {
            Action::Set(set) => binder.operand(set, true).map(Action::Set),
            Action::Check(check) => binder.operand(check, false).map(Action::Check),
            Action::Await { checks: mentions, any, timeout } => {
                checks(&mut binder, mentions).map(|checks| Action::Await { checks, any: *any, timeout: *timeout })
            }
            Action::Hold { checks: mentions, duration } => {
                checks(&mut binder, mentions).map(|checks| Action::Hold { checks, duration: *duration })
            }
            Action::Wait(time) => Some(Action::Wait(*time)),
            Action::Stop(message) => Some(Action::Stop(message.clone())),
            Action::Start(message) => Some(Action::Start(message.clone())),
            Action::Opaque(call) => Some(Action::Opaque(call.clone())),
        };
        let unresolved = || {
            let names: Vec<_> = step.action.operands().iter().map(|mention| mention.signal.as_str()).collect();
            Action::Opaque(Call::named(format!("{} {}", step.action.kind(), names.join(", "))))
        };
        Step { action: action.unwrap_or_else(unresolved), location: step.location, phase: step.phase }
    };
    let steps = script.steps.into_iter().map(step).collect();
    diagnostics.dedup();
    (
        Timeline {
            id: script.id,
            location: script.location,
            notes: script.notes,
            links: script.links,
            steps,
            void: script.void,
        },
        diagnostics,
    )
}

struct Binder<'a> {
    signals: &'a Signals,
    location: &'a Location,
    diagnostics: &'a mut Vec<Diagnostic>,
    known: &'a mut Bound,
}

impl Binder<'_> {
    /// `None` if the signal is ambiguous.
    fn operand(&mut self, mention: &Mention, is_set: bool) -> Option<Operand> {
        let location = || self.location.at(mention.line as usize);
        let id = match self.signals.find_in(&mention.signal, mention.message.as_deref()) {
            Lookup::Found(id) => id,
            Lookup::Unknown => return None,
            Lookup::Ambiguous(ids) => {
                let message = format!(
                    "`{}` can be any of {}, so this step is not understood",
                    mention.signal,
                    self.signals.list(&ids)
                );
                self.diagnostics
                    .push(Diagnostic::warning("ambiguous-signal", &location(), message).help("name the message too"));
                return None;
            }
        };
        let mut alike = self.known.get(&id).into_iter().flatten();
        if let Some((.., operand)) = alike.find(|(was_set, value, _)| *was_set == is_set && *value == mention.value) {
            return Some(Operand { line: mention.line, ..operand.clone() });
        }
        let warnings = self.diagnostics.len();
        let operand = self.values(id, mention, is_set);
        let known = self.known.entry(id).or_default();
        if self.diagnostics.len() == warnings && known.len() < MAX_BOUND {
            known.push((is_set, mention.value.clone(), operand.clone()));
        }
        Some(operand)
    }

    fn values(&mut self, id: SignalId, mention: &Mention, is_set: bool) -> Operand {
        let (signal, location) = (&self.signals[id], self.location.at(mention.line as usize));
        let mut warn = |code, message| self.diagnostics.push(Diagnostic::warning(code, &location, message));
        let numbers: Result<Vec<_>, _> = texts(&mention.value).into_iter().map(|text| value(signal, text)).collect();
        let numbers = numbers.map_err(|why| warn("unknown-value", why)).unwrap_or_default();
        let show = |numbers: &[Num], text: &str| {
            if numbers[0].is_symbol() { text.to_owned() } else { signal.show(numbers[0]) }
        };
        let (values, shown) = match (&mention.value, &numbers[..]) {
            (Written::Compare(comparer, text), [each]) => {
                let any = ValueSet::points(each.iter().copied());
                let values = match comparer {
                    Comparer::Equal => any,
                    Comparer::NotEqual => any.complement(),
                    _ => ValueSet::compared(*comparer, each[0]),
                };
                (values, format!("{} {}", comparer.symbol(), show(each, text)))
            }
            (Written::Range(from, to), [low, high]) => {
                (ValueSet::between(low[0], high[0]), format!("in {}..{}", show(low, from), show(high, to)))
            }
            _ => return Operand { signal: id, values: None, shown: "= ?".to_owned(), line: mention.line },
        };
        let given = values.single().filter(|_| is_set);
        let possible = given.map_or_else(|| signal.restrict(&values), |given| signal.quantize(given));
        let is_out_of_range = possible.is_empty() || given.is_some_and(|given| !signal.admits(given));
        if is_out_of_range {
            let what = if is_set { "is set to a value that it cannot have" } else { "can never pass this check" };
            warn(
                "value-out-of-range",
                format!("{} {what} (`{shown}`); its values are {}", signal.name, signal.range_text()),
            );
        }
        // A check that no system can pass keeps its written values, which no response admits.
        let values = Some(if possible.is_empty() { values } else { possible }).filter(|values| !values.is_empty());
        Operand { signal: id, values, shown, line: mention.line }
    }
}
