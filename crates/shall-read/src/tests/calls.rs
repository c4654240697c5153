//! `[calls]`: what a team's own keywords and functions do.

use rustc_hash::FxHashMap;
use shall_core::timeline::{Action, Call, Mention, Written};
use shall_core::{Comparer, Duration, fold_name};

/// A signal, a comparer and a value, each of which may hold `{0}` or `{name}` for an argument.
#[derive(Clone, Debug)]
struct Comparison {
    signal: String,
    comparer: String,
    value: String,
}

#[derive(Clone, Debug)]
enum Meaning {
    Set(Comparison),
    Check(Comparison),
    Await(Comparison, String),
    Hold(Comparison, String),
    Wait(String),
    Stop(String),
    Start(String),
    /// The call returns the value of this signal.
    Get(String),
}

/// The meanings of a project's calls.
#[derive(Clone, Debug, Default)]
pub struct Calls(FxHashMap<String, Vec<Meaning>>, Vec<String>);

const FORMS: &str = "`set S = V`, `check S = V`, `await S = V within T`, `hold S = V for T`, `wait T`, `get S`, `stop M`, `start M` or `nothing`";

fn comparison(text: &str) -> Option<Comparison> {
    let is_sign = |c: char| "=<>!".contains(c);
    let parts = match text.find(is_sign) {
        Some(start) => {
            let (signal, rest) = text.split_at(start);
            let (comparer, value) = rest.split_at(rest.find(|c| !is_sign(c))?);
            Comparer::parse(comparer).map(|_| [signal, comparer, value])?
        }
        None => text
            .splitn(3, ' ')
            .collect::<Vec<_>>()
            .try_into()
            .ok()
            .filter(|[_, comparer, _]: &[&str; 3]| *comparer == "in" || comparer.starts_with('{'))?,
    };
    let [signal, comparer, value] = parts.map(|part| part.trim().to_owned());
    (!signal.is_empty() && !value.is_empty()).then_some(Comparison { signal, comparer, value })
}

fn meaning(text: &str) -> Option<Meaning> {
    let (verb, rest) = text.split_once(' ')?;
    let timed = |word: &str| {
        rest.rsplit_once(word).and_then(|(check, time)| Some((comparison(check)?, time.trim().to_owned())))
    };
    let rest = rest.trim();
    Some(match verb {
        "set" => Meaning::Set(comparison(rest).filter(|set| set.comparer == "=")?),
        "check" => Meaning::Check(comparison(rest)?),
        "await" => timed(" within ").map(|(check, time)| Meaning::Await(check, time))?,
        "hold" => timed(" for ").map(|(check, time)| Meaning::Hold(check, time))?,
        "wait" => Meaning::Wait(rest.to_owned()),
        "stop" => Meaning::Stop(rest.to_owned()),
        "start" => Meaning::Start(rest.to_owned()),
        "get" => Meaning::Get(rest.to_owned()),
        _ => return None,
    })
}

/// A template with its arguments filled in. `{timeout|2:5}` is the argument `timeout`, or the third one, or else 5.
fn fill(template: &str, call: &Call) -> Option<String> {
    if let [b'{', index @ b'0'..=b'9', b'}'] = template.as_bytes() {
        return Some(call.arguments.get(usize::from(index - b'0'))?.1.clone());
    }
    let mut parts = template.split('{');
    let mut text = parts.next()?.to_owned();
    for part in parts {
        let (slot, rest) = part.split_once('}')?;
        let (names, default) = slot.split_once(':').map_or((slot, None), |(names, default)| (names, Some(default)));
        let find = |name: &str| match name.trim().parse::<usize>() {
            Ok(index) => call.arguments.get(index),
            Err(_) => call
                .arguments
                .iter()
                .find(|(known, _)| known.as_ref().is_some_and(|known| known.eq_ignore_ascii_case(name.trim()))),
        };
        text += names.split('|').find_map(find).map(|(_, value)| value.as_str()).or(default)?;
        text += rest;
    }
    Some(text)
}

/// The time in a filled template. An argument that brings its own unit keeps it.
fn time(template: &str, call: &Call) -> Option<Duration> {
    let text = fill(template, call)?;
    Duration::parse(&text).or_else(|| Duration::parse(text.rsplit_once(' ')?.0))
}

impl Comparison {
    fn mention(&self, call: &Call, line: u32) -> Option<Mention> {
        let value = fill(&self.value, call)?;
        let value = match fill(&self.comparer, call)?.as_str() {
            "in" | ".." => value
                .split_once("..")
                .map(|(low, high)| Written::Range(low.trim().to_owned(), high.trim().to_owned()))?,
            comparer => Written::Compare(Comparer::parse(comparer)?, value),
        };
        Some(Mention { signal: fill(&self.signal, call)?, message: None, value, line })
    }
}

impl Calls {
    /// Adds the meaning of one call: one or more steps with `;` between them. The error says what is wrong with it.
    pub fn add(&mut self, name: &str, text: &str) -> Result<(), String> {
        let steps = text.split(';').map(str::trim).filter(|step| *step != "nothing");
        let meanings = steps.map(|step| meaning(step).ok_or_else(|| format!("`{step}` is none of {FORMS}")));
        self.0.insert(fold_name(name), meanings.collect::<Result<_, _>>()?);
        self.1.push(name.to_owned());
        Ok(())
    }

    /// The names as they are written.
    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.1.iter().map(String::as_str)
    }

    /// The entry for a name, or for its last parts: `bench.expect` also serves `self.bench.expect`.
    fn find(&self, name: &str) -> Option<&[Meaning]> {
        let folded = Some(name).filter(|_| !self.0.is_empty()).map(fold_name)?;
        let mut tails = [0].into_iter().chain(folded.match_indices('.').map(|(at, _)| at + 1));
        tails.find_map(|start| self.0.get(&folded[start..])).map(Vec::as_slice)
    }

    /// Whether a call of this name has a meaning here.
    pub(super) fn knows(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The steps that a call stands for, and the signal whose value it returns; `None` if it has no meaning here.
    pub(crate) fn expand(&self, call: &Call, line: u32) -> Option<(Vec<Action<Mention>>, Option<String>)> {
        let (mut actions, mut read) = (Vec::new(), None);
        for meaning in self.find(&call.name)? {
            actions.push(match meaning {
                Meaning::Set(set) => Action::Set(set.mention(call, line)?),
                Meaning::Check(check) => Action::Check(check.mention(call, line)?),
                Meaning::Await(check, timeout) => Action::Await {
                    checks: vec![check.mention(call, line)?],
                    any: false,
                    timeout: time(timeout, call)?,
                },
                Meaning::Hold(check, duration) => {
                    Action::Hold { checks: vec![check.mention(call, line)?], duration: time(duration, call)? }
                }
                Meaning::Wait(duration) => Action::Wait(time(duration, call)?),
                Meaning::Stop(message) => Action::Stop(fill(message, call)?),
                Meaning::Start(message) => Action::Start(fill(message, call)?),
                Meaning::Get(signal) => {
                    read = Some(fill(signal, call)?);
                    continue;
                }
            });
        }
        Some((actions, read))
    }

    /// The steps that a call stands for, or else the call itself as an opaque step.
    pub fn actions(&self, call: Call, line: u32) -> Vec<Action<Mention>> {
        self.expand(&call, line).map_or_else(|| vec![Action::Opaque(call)], |(actions, _)| actions)
    }
}
