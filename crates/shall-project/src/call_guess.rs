//! What a call that was not understood most likely means, in the notation of `[calls]`.

use shall_core::timeline::Call;
use shall_core::{Duration, Lookup, Num, Signals, fold_name};

const AWAITS: [&str; 3] = ["await", "wait", "until"];
const CHECKS: [&str; 7] = ["check", "verifi", "assert", "expect", "should", "compar", "valid"];
const SETS: [&str; 6] = ["set", "write", "send", "put", "updat", "forc"];
const GETS: [&str; 2] = ["get", "read"];
const WAITS: [&str; 6] = ["wait", "sleep", "delay", "paus", "pass", "advanc"];
const REPORTS: [&str; 5] = ["log", "print", "comment", "trace", "report"];
/// Words that turn a check into something other than an equality, or a call into its opposite.
const QUALIFIERS: [&str; 13] =
    ["not", "no", "greater", "less", "above", "below", "rang", "between", "chang", "fail", "fault", "absent", "raw"];
/// A time with no unit is more likely milliseconds than seconds from here on.
const LEAST_MILLISECONDS: i128 = 20;

/// The words of a name in lower case, and their stems.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((last.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        last = c;
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .chain(shall_english::stems(name).iter().copied())
        .map(str::to_owned)
        .collect()
}

struct Guess<'a> {
    call: &'a Call,
    words: Vec<String>,
}

impl Guess<'_> {
    fn has(&self, stems: &[&str]) -> bool {
        self.words.iter().any(|word| stems.contains(&word.as_str()))
    }

    /// The placeholder for an argument, which other calls may give by its name.
    fn slot(&self, index: usize) -> Option<String> {
        Some(match &self.call.arguments.get(index)?.0 {
            Some(name) if name.chars().all(|c| c.is_alphanumeric() || c == '_') => format!("{{{name}|{index}}}"),
            _ => format!("{{{index}}}"),
        })
    }

    fn is_named_for_time(&self, index: usize) -> bool {
        let name = self.call.arguments[index].0.as_deref().map(fold_name).unwrap_or_default();
        ["time", "within", "duration", "second"].iter().any(|word| name.contains(word)) || name.ends_with("ms")
    }

    /// The placeholder for a time, with its unit.
    fn time(&self, index: usize) -> Option<String> {
        let (name, value) = self.call.arguments.get(index)?;
        let all = [&self.words[..], &words(name.as_deref().unwrap_or_default())].concat();
        let says = |units: &[&str]| all.iter().any(|word| units.contains(&word.as_str()));
        let is_milliseconds = match Num::parse(value) {
            _ if says(&["ms", "millisecond"]) => true,
            _ if says(&["s", "sec", "second"]) => false,
            Some(number) => number >= Num::int(LEAST_MILLISECONDS),
            None => Duration::parse(value).is_none(),
        };
        Some(format!("{} {}", self.slot(index)?, if is_milliseconds { "ms" } else { "s" }))
    }

    /// The meaning of a call on a signal, whose other arguments begin at `first`.
    fn on_signal(&self, signal: &str, first: usize) -> Option<String> {
        let count = self.call.arguments.len();
        let value = self.slot(first).filter(|_| !self.is_named_for_time(first));
        let named_time = (first..count).find(|&index| self.is_named_for_time(index));
        let time = named_time.or((self.has(&AWAITS) && count > first + 1).then(|| count - 1));
        // A further argument may be a tolerance, and an equality would claim too much.
        let is_plain = count == first + 1 + usize::from(time.is_some());
        Some(match (value, time.and_then(|index| self.time(index))) {
            (Some(value), Some(time)) if is_plain && self.has(&["hold", "stay", "remain"]) => {
                format!("hold {signal} = {value} for {time}")
            }
            (Some(value), Some(time)) if is_plain && (self.has(&AWAITS) || self.has(&CHECKS)) => {
                format!("await {signal} = {value} within {time}")
            }
            (Some(value), None) if is_plain && self.has(&CHECKS) => format!("check {signal} = {value}"),
            (Some(value), None) if self.has(&SETS) || self.call.name.ends_with('=') => {
                format!("set {signal} = {value}")
            }
            _ if self.has(&GETS) => format!("get {signal}"),
            _ => return None,
        })
    }
}

/// The signal that the end of a name spells, as in `Rte_Write_Body_WashPump` or `bench.getHorn`.
fn signal_in_name(name: &str, signals: &Signals) -> Option<String> {
    let name = name.trim_end_matches('=').trim_end_matches("_update");
    let begins_word = |&(at, c): &(usize, char)| at > 0 && (c.is_uppercase() || name[..at].ends_with(['_', ' ', '.']));
    name.char_indices().filter(begins_word).find_map(|(at, _)| match signals.find(&name[at..]) {
        Lookup::Found(id) => Some(signals.name(id)),
        _ => None,
    })
}

/// The period of a cyclic task, from a name such as `Wiper_10ms`.
fn period(name: &str) -> Option<&str> {
    let before = name.strip_suffix("ms").or(name.strip_suffix("Ms"))?;
    Some(&before[before.trim_end_matches(|c: char| c.is_ascii_digit()).len()..]).filter(|digits| !digits.is_empty())
}

/// What a call most likely means; `None` if the name and the arguments do not tell.
pub fn guess_call(call: &Call, signals: &Signals) -> Option<String> {
    let guess = Guess { call, words: words(&call.name) };
    let count = call.arguments.len();
    let given = call.arguments.iter().position(|(_, value)| matches!(signals.find(value), Lookup::Found(_)));
    // With no database, any name may be that of a signal.
    let is_name = |(_, value): &(_, String)| value.starts_with(char::is_alphabetic);
    let has_no_database = signals.iter().all(|(_, signal)| signal.learnt);
    let given = given.or(call.arguments.first().filter(|first| has_no_database && is_name(first)).map(|_| 0));
    let on_signal = match (given, signal_in_name(&call.name, signals)) {
        _ if guess.has(&QUALIFIERS) => None,
        (Some(index), _) => guess.on_signal(&guess.slot(index)?, index + 1),
        (None, Some(signal)) => guess.on_signal(&signal, 0),
        (None, None) => None,
    };
    on_signal.or_else(|| match period(&call.name) {
        Some(period) if count == 0 => Some(format!("wait {period} ms")),
        _ if count == 1 && given.is_none() && guess.has(&WAITS) => Some(format!("wait {}", guess.time(0)?)),
        _ => (guess.has(&REPORTS) && !guess.has(&CHECKS) && !guess.has(&QUALIFIERS)).then(|| "nothing".to_owned()),
    })
}

#[cfg(test)]
mod tests {
    use shall_core::Signal;

    use super::*;

    #[test]
    fn a_guess_follows_the_name_and_the_place_of_the_signal() {
        let mut signals = Signals::default();
        signals.add(Signal::named("WashPump"));
        let cases = [
            ("Set Bus Signal", "CAN1 Body WashPump On", Some("set {2} = {3}")),
            ("bench.expect", "WashPump On timeout=0.2", Some("await {0} = {1} within {timeout|2} s")),
            ("WaitForValue", "WashPump 1 200", Some("await {0} = {1} within {2} ms")),
            ("Signal Should Be", "WashPump On", Some("check {0} = {1}")),
            ("Signal Should Not Be", "WashPump On", None),
            ("Check Variable", "WashPump 5 0.5", None),
            ("Rte_Write_Body_WashPump", "1", Some("set WashPump = {0}")),
            ("rig.get_wash_pump", "", Some("get WashPump")),
            ("Wiper_10ms", "", Some("wait 10 ms")),
            ("LetTimePass", "100", Some("wait {0} ms")),
            ("Report Failure", "text", None),
            ("diagSendRequest", "request", None),
        ];
        for (name, arguments, expected) in cases {
            let argument = |text: &str| match text.split_once('=') {
                Some((name, value)) => (Some(name.to_owned()), value.to_owned()),
                None => (None, text.to_owned()),
            };
            let call = Call { arguments: arguments.split_whitespace().map(argument).collect(), ..Call::named(name) };
            assert_eq!(guess_call(&call, &signals).as_deref(), expected, "{name}");
        }
    }
}
