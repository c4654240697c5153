//! What a test does to the system: setting and reading signals, letting time pass, and steps that are not understood.

use std::rc::Rc;

use shall_core::timeline::{Action, Call, Mention, Written};
use shall_core::{Comparer, Duration, Lookup, Num, Quantity, Signal, ValueSet};

use super::Machine;
use super::log::{Effect, Event, Meaning, Reading, Wait};
use super::memo::Expansion;
use super::value::{Arguments, Linear, Moment, Outside, Sort, Value};
use crate::MAX_STEPS;
use crate::ir::{ASSERTION, Name, Operator};
use crate::logic::Guard;

/// The most waits of unknown length that the clock keeps apart.
const MAX_CLOCK_TERMS: usize = 12;
/// The most times that the clock keeps apart before it gives them one name.
const MAX_CLOCK_ALTERNATIVES: usize = 4;

impl<'a> Machine<'a> {
    pub(super) fn declared(&self, name: &str) -> Option<&'a Signal> {
        let signals = self.host.signals();
        self.memos
            .declared
            .get(name, || if let Lookup::Found(id) = signals.find(name) { Some(&signals[id]) } else { None })
    }

    /// Whether `[calls]` has a name, and whether it has an assignment to it.
    pub(super) fn is_mapped(&self, name: &str) -> [bool; 2] {
        self.memos.mapped.get(name, || [self.host.knows(name), self.host.knows(&format!("{name}="))])
    }

    /// The declared signal that a name in the code stands for, perhaps with a prefix as in `SIG_WashPump`.
    pub(super) fn signal_named(&self, name: &str) -> Option<Name> {
        self.memos.signals.get(name, || self.find_signal(name))
    }

    fn find_signal(&self, name: &str) -> Option<Name> {
        let signals = self.host.signals();
        let bare = || name.split_once('_').filter(|(prefix, _)| ["sig", "signal"].contains(&&*prefix.to_lowercase()));
        // A signal list may declare a system variable without its namespace.
        let is_listed = |last: &&str| self.declared(last).is_some_and(|one| one.name == *last && one.message.is_none());
        let unqualified = name.rsplit_once("::").map(|(_, last)| last).filter(is_listed);
        [name].into_iter().chain(bare().map(|(_, rest)| rest)).chain(unqualified).find_map(|name| {
            match signals.find(name) {
                Lookup::Found(id) => Some(signals.name(id).into()),
                _ => None,
            }
        })
    }

    /// The name that a value gives, as an argument that stands for a signal or message does.
    pub(super) fn name_of(&self, value: &Value) -> Option<Name> {
        match value {
            Value::Text(name) => Some(name.clone()),
            Value::Outside(outside) if outside.is_name() => Some(outside.path.clone()),
            Value::Outside(outside) => self.handled_signal(outside),
            Value::Function(closure) => Some(closure.function.name.clone()),
            Value::Pointer(place) if let super::Place::Signal { name, .. } = &**place => Some(name.clone()),
            Value::Linear(sum) => Some(self.log.reading(sum.var()?)?.signal.clone()),
            _ => None,
        }
    }

    pub(super) fn signal_in(&self, value: &Value) -> Option<Name> {
        self.signal_named(&self.name_of(value)?)
    }

    /// The signal for which something outside was made, as by `bench.signal("Lamp")`.
    pub(super) fn handled_signal(&self, outside: &Outside) -> Option<Name> {
        let texts = outside.arguments.iter().filter(|(_, value)| matches!(value, Value::Text(_)));
        texts.filter(|_| !outside.is_method).filter_map(|(_, value)| self.signal_in(value)).next_back()
    }

    pub(super) fn now(&self) -> Moment {
        Moment { after: self.log.events.len(), during: self.during }
    }

    pub(super) fn emit(&mut self, effect: Effect) {
        if self.log.events.len() - self.run.first_event >= MAX_STEPS {
            self.stop(format!("it unrolls to more than {MAX_STEPS} steps"));
        }
        if self.is_running() {
            self.tell_helpers(&effect);
            self.log.events.push(Event { guard: self.live, effect, location: self.place.clone(), phase: self.phase });
        }
    }

    /// The value of a signal now, or at an earlier moment.
    pub(super) fn read(&mut self, name: &str, is_raw: bool, at: Option<Moment>) -> Value {
        let signal = self.signal_named(name).unwrap_or_else(|| name.into());
        if self.is_replaced(&signal) {
            return self.unknown(&[]);
        }
        let key = (at.unwrap_or(self.now()), signal.clone());
        let var = self.run.readings.get(&key).copied().unwrap_or_else(|| {
            let (location, phase, is_background) = (self.place.clone(), self.phase, self.is_background);
            let reading = Reading { signal, moment: key.0, location, phase, compared: None, is_background };
            self.variable(Meaning::Reading(reading), ValueSet::all())
        });
        self.run.readings.insert(key, var);
        let physical = Linear { terms: vec![(var, Num::ONE)], constant: Num::ZERO, sort: Sort::Real };
        match is_raw.then(|| self.declared(name)?.scaling).flatten() {
            Some((factor, offset)) => {
                Linear { constant: -offset, ..physical }.times(Num::ONE.over(factor).unwrap_or(Num::ONE)).value()
            }
            // In C, a signal is most likely a variable of an integer type, which divides without a fraction.
            None if self.builtins.dialect.has_signal_variables => Linear { sort: Sort::Whole, ..physical }.value(),
            None => physical.value(),
        }
    }

    pub(super) fn physical(&mut self, name: &str, raw: Value) -> Value {
        let Some((factor, offset)) = self.declared(name).and_then(|signal| signal.scaling) else { return raw };
        if matches!(raw, Value::Text(_) | Value::Outside(_)) && raw.number().is_none() {
            return raw;
        }
        let scaled = self.operate(Operator::Multiply, raw, Value::Number(factor, Sort::Real));
        self.operate(Operator::Add, scaled, Value::Number(offset, Sort::Real))
    }

    pub(super) fn set(&mut self, name: &str, is_raw: bool, value: Value) {
        let signal = self.signal_named(name).unwrap_or_else(|| name.into());
        let value = if is_raw { self.physical(name, value) } else { value };
        let value = if let Value::Linear(sum) = &value { self.settled((**sum).clone()).value() } else { value };
        match value.number().filter(|_| self.live == Guard::TRUE) {
            Some(number) => self.run.given.insert(signal.clone(), number),
            None => self.run.given.remove(&signal),
        };
        let spelt = match value.outside().filter(|name| name.is_constant()) {
            Some(constant) => Some(self.label_for(&signal, &constant.path).to_owned()),
            None => self.spelling(&value),
        };
        let value = spelt.map_or(Written::Unknown, |text| Written::Compare(Comparer::Equal, text));
        let mention = Mention { signal: signal.to_string(), message: None, value, line: self.place.line };
        self.emit(Effect::Step(Action::Set(mention)));
    }

    /// The label that a constant such as `Gear::Park` gives to a signal. A database may know it by its whole name.
    pub(super) fn label_for<'n>(&self, signal: &str, constant: &'n str) -> &'n str {
        if self.declared(signal).is_some() { constant } else { constant.rsplit(['.', ':']).next().unwrap_or(constant) }
    }

    /// Lets a fixed time pass.
    pub(super) fn wait(&mut self, time: Duration) {
        self.watch_wait(time > Duration::ZERO, |machine| {
            machine.emit(Effect::Wait(Wait { most: time, length: None, until: None, overlaps: false }));
            machine.advance(Value::Number(time.seconds(), Sort::Real));
        });
    }

    /// Lets time pass until something happens, at most this long.
    pub(super) fn wait_at_most(&mut self, most: Duration) {
        self.watch_wait(false, |machine| {
            let length = machine.variable(Meaning::Length, ValueSet::between(Num::ZERO, most.seconds()));
            machine.emit(Effect::Wait(Wait { most, length: Some(length), until: None, overlaps: false }));
            machine.advance(Value::of(length, Sort::Real));
        });
    }

    /// Lets a number of seconds pass, or at most that many.
    pub(super) fn wait_for(&mut self, seconds: Value, may_end_early: bool) {
        if let (Value::Choice(all), true) = (&seconds, may_end_early) {
            let most = |(_, one): &(Guard, Value)| Some(self.bounds(&one.linear()?)?.1);
            let most = all.iter().map(most).collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
            if self.round.is_none() {
                return self.wait_at_most(most.and_then(Duration::from_seconds).unwrap_or(Duration::FOREVER));
            }
        }
        self.each(seconds, |machine, seconds| {
            let mut sum = seconds.linear().filter(|_| seconds.outside().is_none()).map(|sum| machine.settled(sum));
            // A wait for the time that is left ends at the deadline, however much of it has passed.
            let counts_down =
                |round: &super::Round| sum.as_ref().is_some_and(|sum| sum.terms.contains(&(round.marker, -Num::ONE)));
            let behind = machine.round.filter(counts_down).map_or(Num::ZERO, |round| round.behind.seconds());
            sum.iter_mut().for_each(|sum| machine.against_deadline(sum));
            let time = |seconds| Duration::from_seconds(seconds - behind).unwrap_or_default();
            match sum.and_then(|sum| machine.bounds(&sum)) {
                Some((least, most)) if least == most && !may_end_early => machine.wait(time(most)),
                Some((_, most)) => machine.wait_at_most(time(most)),
                None => machine.wait_at_most(Duration::FOREVER),
            }
            Value::Nothing
        });
    }

    /// Notes the condition that ends the last wait.
    pub(super) fn until(&mut self, condition: Guard) {
        if let Some(Event { effect: Effect::Wait(wait), .. }) = self.log.events.last_mut() {
            wait.until = Some(condition);
            let opposite = self.logic.not(condition);
            self.log.unless.insert(condition, self.logic.possible(opposite));
        }
    }

    /// The clock on the present paths.
    fn clock_now(&mut self) -> Value {
        let now = self.narrow(self.clock.clone());
        if !matches!(&now, Value::Choice(all) if all.len() > MAX_CLOCK_ALTERNATIVES) {
            return now;
        }
        let named = Value::of(self.variable(Meaning::Time(now), ValueSet::all()), Sort::Real);
        self.clock = self.updated(Guard::TRUE, &self.clock.clone(), named.clone());
        named
    }

    fn advance(&mut self, seconds: Value) {
        let now = self.clock_now();
        let mut later = self.operate(Operator::Add, now, seconds);
        if !matches!(later, Value::Number(..)) && later.vars().len() > MAX_CLOCK_TERMS {
            // Times that were read before can no longer be compared with those to come.
            later = Value::of(self.variable(Meaning::Length, ValueSet::all()), Sort::Real);
        }
        self.clock = self.updated(Guard::TRUE, &self.clock.clone(), later);
    }

    /// Puts the clock at some time after an earlier reading of it.
    pub(super) fn set_clock(&mut self, earlier: &Value, later: Duration) {
        let earlier = self.narrow(earlier.clone());
        let time = self.operate(Operator::Add, earlier, Value::Number(later.seconds(), Sort::Real));
        self.clock = self.updated(Guard::TRUE, &self.clock.clone(), time);
    }

    /// The clock in seconds.
    pub(super) fn time(&mut self) -> Value {
        if self.is_background {
            return self.unknown(&[]);
        }
        let now = self.clock_now();
        let mark = self.round.map_or(Value::whole(0), |round| Value::of(round.marker, Sort::Real));
        self.operate(Operator::Add, now, mark)
    }

    pub(super) fn described(&self, name: &str, arguments: &Arguments) -> Call {
        let argument = |(name, value): &(Option<Name>, Value)| (name.as_deref().map(str::to_owned), self.show(value));
        Call { arguments: arguments.iter().map(argument).collect(), ..Call::named(name) }
    }

    /// A step that is not understood. It may take any time, raise an exception, and change what it is given.
    pub(crate) fn opaque(&mut self, name: &str, arguments: &Arguments) -> Value {
        self.emit(Effect::Step(Action::Opaque(self.described(name, arguments))));
        self.run.given.clear();
        let length = self.variable(Meaning::Length, ValueSet::compared(Comparer::AtLeast, Num::ZERO));
        self.advance(Value::of(length, Sort::Real));
        let result = self.unknown(&arguments.iter().map(|(_, value)| value).collect::<Vec<_>>());
        for (_, argument) in arguments {
            match argument {
                Value::Pointer(place) => self.forget(place),
                Value::Object(id) if self.builtins.dialect.has_overloads => self.blur(*id),
                _ => {}
            }
        }
        self.forget_volatile();
        if self.catching > 0 {
            let raises = self.maybe(&[]);
            self.only_if(raises, |machine| machine.raise(None));
        }
        result
    }

    /// Does what `[calls]` says for the first of these names that it has.
    pub(super) fn mapped(&mut self, names: &[&str], arguments: &Arguments) -> Option<Value> {
        let name = names.iter().find(|name| self.is_mapped(name)[0])?;
        // The steps differ where an argument does.
        if let Some(index) = arguments.iter().position(|(_, value)| matches!(value, Value::Choice(_))) {
            return Some(self.each(arguments[index].1.clone(), |machine, value| {
                let mut arguments = arguments.clone();
                arguments[index].1 = value;
                machine.mapped(names, &arguments).unwrap_or_else(|| machine.opaque(name, &arguments))
            }));
        }
        let expansion = self.expansion(name, arguments)?;
        let (actions, read) = &*expansion;
        // A reading that is handed to a check is checked as it was read, not read again.
        let readings: Vec<_> =
            arguments.iter().map(|(_, value)| value).filter(|value| matches!(value, Value::Linear(_))).collect();
        for action in actions {
            self.perform(action, &readings);
        }
        let value = read.as_ref().map(|signal| self.read(signal, false, None));
        if let (Some(value), Some((_, Value::Pointer(place)))) = (&value, arguments.last()) {
            self.store(place, value.clone());
            return Some(self.unknown(&[]));
        }
        let is_handle = actions.is_empty() && arguments.iter().any(|(_, value)| self.signal_in(value).is_some());
        Some(value.unwrap_or_else(|| {
            let result = self.outside(name, if is_handle { arguments.clone() } else { Vec::new() });
            Value::Outside(Outside { is_result: true, ..result }.into())
        }))
    }

    fn expansion(&self, name: &str, arguments: &Arguments) -> Option<Rc<Expansion>> {
        let expand = || self.host.expand(&self.described(name, arguments)).map(Rc::new);
        let mut question = String::with_capacity(96) + name;
        for (name, value) in arguments {
            question.extend(["\0", name.as_deref().unwrap_or_default(), "\0"]);
            match value {
                Value::Text(text) if !text.contains('\0') => question += text,
                Value::Number(number, _) => question += &number.to_decimal(),
                _ => return expand(),
            }
        }
        self.memos.expansions.get(&question, expand)
    }

    fn perform(&mut self, action: &Action<Mention>, readings: &[&Value]) {
        let mut holds = Guard::TRUE;
        match action {
            Action::Set(Mention { signal, value: Written::Compare(_, text), .. }) => {
                let value = self.value_written(signal, text);
                self.set(signal, false, value)
            }
            Action::Wait(time) => self.wait(*time),
            Action::Check(check) => holds = self.passes(check, readings),
            Action::Await { checks, timeout, .. } => {
                self.wait_at_most(*timeout);
                holds = self.pass_all(checks);
                self.until(holds);
            }
            Action::Hold { checks, duration } => {
                self.during = true;
                holds = self.pass_all(checks);
                self.during = false;
                self.wait(*duration);
            }
            other => self.emit(Effect::Step(other.clone())),
        }
        let fails = self.logic.not(holds);
        self.only_if(fails, |machine| machine.raise(Some(ASSERTION.into())));
    }

    fn pass_all(&mut self, checks: &[Mention]) -> Guard {
        checks.iter().fold(Guard::TRUE, |all, check| {
            let passes = self.passes(check, &[]);
            self.logic.and(all, passes)
        })
    }

    fn passes(&mut self, check: &Mention, readings: &[&Value]) -> Guard {
        let given = readings.iter().find(|value| self.name_of(value).is_some_and(|name| *name == check.signal));
        let reading = given.map_or_else(|| self.read(&check.signal, false, None), |value| (*value).clone());
        match &check.value {
            _ if check.signal == super::text::UNKNOWN || Num::parse(&check.signal).is_some() => self.maybe(readings),
            Written::Compare(comparer, text) => {
                let value = self.value_written(&check.signal, text);
                self.compare(*comparer, &reading, &value)
            }
            Written::Range(low, high) => {
                let [low, high] = [low, high].map(|text| self.value_written(&check.signal, text));
                self.between(&reading, &low, &high)
            }
            Written::Unknown => self.maybe(&[&reading]),
        }
    }

    fn is_other_signal(&self, signal: &str, text: &str) -> bool {
        let is_read = || !self.run.readings.is_empty() && self.run.readings.contains_key(&(self.now(), text.into()));
        (self.declared(text).is_some() || is_read())
            && self.declared(signal).is_none_or(|signal| signal.labelled(text).is_empty())
    }

    /// An argument as an XML module writes it.
    pub(crate) fn written_value(&mut self, text: &str) -> Value {
        match Num::parse(text) {
            Some(number) => Value::Number(number, if text.contains('.') { Sort::Real } else { Sort::Whole }),
            None if text == super::text::UNKNOWN || text.is_empty() => self.unknown(&[]),
            None => Value::text(text),
        }
    }

    /// The value that a text gives to a signal: a number, a number with a unit, or a label.
    pub(super) fn value_written(&mut self, signal: &str, text: &str) -> Value {
        let quantity = Quantity::parse(text).filter(|quantity| quantity.unit.is_some());
        match quantity.and_then(|quantity| self.declared(signal)?.convert(quantity, false)) {
            Some(number) => Value::Number(number, Sort::Real),
            // An argument that is the reading of another signal is shown as that signal's name.
            None if text == super::text::UNKNOWN || self.is_other_signal(signal, text) => self.unknown(&[]),
            None => Value::text(text),
        }
    }
}
