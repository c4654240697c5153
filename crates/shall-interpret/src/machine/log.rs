//! What the machine records while it follows a test.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shall_core::timeline::{Action, Call, Mention, Phase};
use shall_core::{Duration, Location, Num, ValueSet};

use super::value::{Moment, Value};
use crate::ir::Name;
use crate::logic::{Guard, Var};

/// Something that a test does on some of its paths.
pub(crate) struct Event {
    pub guard: Guard,
    pub effect: Effect,
    pub location: Location,
    pub phase: Phase,
}

pub(crate) enum Effect {
    /// A set, a stop, a start or an opaque step.
    Step(Action<Mention>),
    Wait(Wait),
    /// A call that names a signal and only changes the test's own objects, as that of a stand-in for a bench does.
    Quiet(Call),
}

#[derive(Clone, Copy)]
pub(crate) struct Wait {
    /// The longest that it takes.
    pub most: Duration,
    /// Its length in seconds, if it can end early.
    pub length: Option<Var>,
    /// The condition that ends it, on readings of the moment after it.
    pub until: Option<Guard>,
    /// Whether the wait of a loop for its deadline takes this one in.
    pub overlaps: bool,
}

/// One look at a signal.
pub(crate) struct Reading {
    pub signal: Name,
    pub moment: Moment,
    pub location: Location,
    pub phase: Phase,
    /// Where it was first compared, and the number of events before that.
    pub compared: Option<(Location, usize)>,
    /// Whether a handler or a background check made it.
    pub is_background: bool,
}

/// What a variable stands for.
pub(crate) enum Meaning {
    Reading(Reading),
    /// A value that was computed from these in a way that is not followed.
    Unknown(Vec<Var>),
    /// Seconds that have passed.
    Length,
    /// A time that is one of several. It is spelled out only where it does not cancel out of a difference.
    Time(Value),
    /// Zero, and marks the times that were read in one round of a loop.
    Round,
    /// Whether the wait of this name ended with an error code.
    Error(Name, Location),
    /// Whether the wait of this name ended before its time-out.
    Outcome(Name, Location),
}

#[derive(Default)]
pub(crate) struct Log {
    pub events: Vec<Event>,
    /// By variable.
    pub meanings: Vec<Meaning>,
    /// The labels that no database numbers.
    pub symbols: FxHashMap<Num, Name>,
    /// For each condition that ends a wait, the values that readings have while it does not hold.
    pub unless: FxHashMap<Guard, BTreeMap<Var, ValueSet>>,
    /// For the error of each wait, the condition that the wait has succeeded.
    pub results: FxHashMap<Var, Guard>,
}

impl Log {
    pub(crate) fn reading(&self, var: Var) -> Option<&Reading> {
        if let Meaning::Reading(reading) = &self.meanings[var.0] { Some(reading) } else { None }
    }

    /// The readings behind some variables, each once.
    pub(crate) fn readings_behind(&self, vars: impl IntoIterator<Item = Var>) -> Vec<Var> {
        let mut readings = Vec::new();
        for var in vars {
            match &self.meanings[var.0] {
                Meaning::Reading(_) => readings.push(var),
                Meaning::Unknown(from) => readings.extend(from),
                _ => {}
            }
        }
        readings.sort_unstable();
        readings.dedup();
        readings
    }
}
