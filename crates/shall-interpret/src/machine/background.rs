//! What goes on while a test waits: event handlers and background checks.
//!
//! Each looks at its signals twice: once for any instant of a fixed wait, and once at the end of every wait.

use std::collections::BTreeSet;
use std::rc::Rc;

use shall_core::{Comparer, Direction};

use super::Machine;
use super::value::{Closure, Place, Shape, Value};
use crate::ir::Name;
use crate::logic::Guard;

/// The most messages for which a listener to the whole bus is followed.
const MAX_HEARD_MESSAGES: usize = 64;

/// A handler such as CAPL's `on message`. Its parameter is `this`.
#[derive(Clone)]
pub(crate) struct Listener {
    pub handler: Rc<Closure>,
    /// The message or signal that it waits for.
    pub subject: Value,
    pub is_message: bool,
}

/// A check that a signal stays inside a range, or outside it.
#[derive(Clone)]
pub(super) struct Watch {
    signal: Name,
    range: (Value, Value),
    stays_inside: bool,
    pub running: Guard,
    /// The paths on which a violation fails the test.
    pub counts: Guard,
    pub violated: Guard,
}

impl Machine<'_> {
    /// Adds a background check that does not run yet, and gives its handle.
    pub(super) fn add_watch(&mut self, signal: Name, range: (Value, Value), stays_inside: bool) -> Value {
        let [running, counts, violated] = [Guard::FALSE; 3];
        self.run.watches.push(Watch { signal, range, stays_inside, running, counts, violated });
        Value::count(self.run.first_var * 1000 + self.run.watches.len())
    }

    /// Hands each message that the system sends to a listener of python-can's, from now on. `None` if it is not followed.
    pub(super) fn notify(&mut self, listener: &Value) -> Option<()> {
        let handler = match listener.object() {
            Some(id) if matches!(self.heap[id.0].shape, Shape::Builtin(_)) => return Some(()),
            Some(id) => self.attribute(id, "on_message_received")?.closure()?.clone(),
            None => listener.closure()?.clone(),
        };
        let sent =
            self.host.signals().iter().map(|(_, signal)| signal).filter(|one| one.direction != Some(Direction::In));
        let messages: BTreeSet<_> = sent.filter_map(|signal| signal.message.as_deref()).collect();
        ((1..=MAX_HEARD_MESSAGES).contains(&messages.len()) && self.live == Guard::TRUE).then_some(())?;
        let listen = |message| Listener { handler: handler.clone(), subject: Value::text(message), is_message: true };
        self.listeners.extend(messages.into_iter().map(listen));
        self.observe(false);
        Some(())
    }

    /// The index of the background check that a handle stands for.
    pub(super) fn watch_index(&self, handle: &Value) -> Option<usize> {
        let index = usize::try_from(handle.integer()?).ok()?.checked_sub(self.run.first_var * 1000 + 1)?;
        (index < self.run.watches.len()).then_some(index)
    }

    /// A flag of a background check once it has been switched on the present paths.
    pub(super) fn switched(&mut self, flag: Guard, on: bool) -> Guard {
        if on { self.logic.or(flag, self.live) } else { self.logic.without(flag, self.live) }
    }

    /// Lets handlers and background checks see a wait.
    pub(super) fn watch_wait(&mut self, is_fixed: bool, wait: impl FnOnce(&mut Self)) {
        self.forget_volatile_signals();
        if is_fixed {
            self.observe(true);
        }
        wait(self);
        self.observe(false);
        self.forget_volatile();
    }

    pub(super) fn forget_volatile(&mut self) {
        for place in self.volatile.clone() {
            self.spend(1);
            self.forget(&place);
        }
    }

    fn forget_volatile_signals(&mut self) {
        for signal in self.volatile_signals.clone() {
            let unknown = self.unknown(&[]);
            self.set(&signal, false, unknown);
        }
    }

    fn observe(&mut self, during: bool) {
        if self.is_background || (self.listeners.is_empty() && self.run.watches.is_empty()) {
            return;
        }
        let outer = (std::mem::replace(&mut self.during, during), self.round.take());
        self.is_background = true;
        for index in 0..self.run.watches.len() {
            let Watch { signal, range, stays_inside, running, counts, violated } = self.run.watches[index].clone();
            self.only_if(running, |machine| {
                let reading = machine.read(&signal, false, None);
                let inside = match &range {
                    (low, high) if low == high => machine.compare(Comparer::Equal, &reading, low),
                    (low, high) => machine.between(&reading, low, high),
                };
                let breaks = if stays_inside { machine.logic.not(inside) } else { inside };
                let here = machine.logic.and(breaks, machine.live);
                machine.run.watches[index].violated = machine.logic.or(violated, here);
                let fails = machine.logic.and(breaks, counts);
                machine.only_if(fails, Self::fail);
            });
        }
        for Listener { handler, subject, is_message } in self.listeners.clone() {
            // A message is taken to be cyclic. A handler of changes runs only if there is one.
            let (this, fires) = match self.name_of(&subject) {
                Some(name) if !is_message => {
                    let signal = Place::Signal { name, is_raw: false, at: None };
                    (Value::Pointer(signal.into()), self.maybe(&[]))
                }
                _ => (self.receive(Some(&subject).filter(|subject| **subject != Value::Nothing)), Guard::TRUE),
            };
            self.only_if(fires, |machine| {
                drop(machine.invoke(&handler, &handler.function.name, vec![(None, this.clone())]))
            });
        }
        self.is_background = false;
        (self.during, self.round) = outer;
    }
}
