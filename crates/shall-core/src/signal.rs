//! Signals and the database that holds them.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::{Comparer, Duration, Layout, Location, Num, Quantity, Unit, ValueSet};

/// A signal's place in its [`Signals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SignalId(u32);

impl SignalId {
    /// The position, for tables with one entry to a signal.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The signal at a position of such a table.
    pub fn at(index: usize) -> Self {
        Self(u32::try_from(index).unwrap_or(u32::MAX))
    }
}

/// Which way a signal flows, seen from the system under test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The test sets it.
    In,
    /// The system sets it.
    Out,
}

/// A name for one value of a signal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The physical value.
    pub value: Num,
    /// Its name.
    pub name: String,
}

/// A signal. All values are physical ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signal {
    /// The full name.
    pub name: String,
    /// Other names that reach it, such as the shortened name in a DBC.
    pub aliases: Vec<String>,
    /// The message or frame that carries it.
    pub message: Option<String>,
    /// Where its bits lie in that message.
    pub layout: Option<Layout>,
    /// The nodes that send it.
    pub senders: Vec<String>,
    /// The nodes that receive it.
    pub receivers: Vec<String>,
    /// The declared direction.
    pub direction: Option<Direction>,
    /// The smallest value.
    pub min: Option<Num>,
    /// The largest value.
    pub max: Option<Num>,
    /// The resolution; `None` for a continuous signal.
    pub step: Option<Num>,
    /// Factor and offset from raw to physical values; `None` where they are the same.
    pub scaling: Option<(Num, Num)>,
    /// The unit as the database spells it.
    pub unit: String,
    /// Named values.
    pub labels: Vec<Label>,
    /// Whether the labels are the only values.
    pub enumerated: bool,
    /// The database's start value.
    pub initial: Option<Num>,
    /// How often its message is sent.
    pub cycle_time: Option<Duration>,
    /// The database's comment.
    pub description: String,
    /// Whether no database declares it, so that it may have values that nobody has named.
    pub learnt: bool,
    /// Where it is declared or first used.
    pub location: Location,
}

/// A name without its case and separators, so that `Wash_Pump` finds `washPump`.
pub fn fold_name(name: &str) -> String {
    let mut folded =
        if name.is_ascii() { name.to_ascii_lowercase() } else { name.chars().flat_map(char::to_lowercase).collect() };
    if name.bytes().fold(false, |has_any, byte| has_any | matches!(byte, b'_' | ..=b' ' | 0x80..)) {
        folded.retain(|c| c != '_' && !c.is_whitespace());
    }
    folded
}

impl Signal {
    /// A signal of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// An enumeration, numbered from zero.
    pub fn with_labels(name: &str, labels: &[&str]) -> Self {
        let labels = (0..).zip(labels).map(|(n, name)| Label { value: Num::int(n), name: (*name).to_owned() });
        Self { labels: labels.collect(), enumerated: true, ..Self::named(name) }
    }

    /// The physical value of a raw one.
    pub fn physical(&self, raw: Num) -> Num {
        self.scaling.map_or(raw, |(factor, offset)| raw * factor + offset)
    }

    /// The values that carry this label; a database may give one label to several.
    pub fn labelled(&self, name: &str) -> Vec<Num> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<Num> {
            self.labels.iter().filter(|label| same(&label.name)).map(|label| label.value).collect()
        };
        let exact = matching(&|label| label == name);
        if exact.is_empty() && !self.labels.is_empty() {
            let folded = fold_name(name);
            return matching(&|label| fold_name(label) == folded);
        }
        exact
    }

    /// The label of a value.
    pub fn label_of(&self, value: Num) -> Option<&str> {
        self.labels.iter().find(|label| label.value == value).map(|label| label.name.as_str())
    }

    /// A value as a message shows it: its label, or the number with the unit.
    pub fn show(&self, value: Num) -> String {
        match (self.label_of(value), self.known_unit()) {
            (Some(label), _) => label.to_owned(),
            (None, Some(unit)) => format!("{value} {}", unit.symbol()),
            (None, None) => value.to_string(),
        }
    }

    /// The unit, if it is one that can be converted.
    pub fn known_unit(&self) -> Option<Unit> {
        match self.unit.as_str() {
            "" => None,
            unit if unit.bytes().any(|byte| byte == b' ') => Unit::named(&unit.replace(' ', "")),
            unit => Unit::named(unit),
        }
    }

    /// A quantity in this signal's unit; `None` if it measures something else.
    /// Where the signal states no unit, the number is taken as it stands.
    pub fn convert(&self, quantity: Quantity, is_difference: bool) -> Option<Num> {
        let Some(from) = quantity.unit else { return Some(quantity.value) };
        match self.known_unit() {
            Some(to) if is_difference => from.convert_difference(quantity.value, to),
            Some(to) => from.convert(quantity.value, to),
            None => (!self.enumerated).then_some(quantity.value),
        }
    }

    fn grid_origin(&self) -> Num {
        self.scaling.map(|(_, offset)| offset).or(self.min).unwrap_or(Num::ZERO)
    }

    /// The values of `set` that the signal can take, in a form in which equal sets compare as equal.
    pub fn restrict(&self, set: &ValueSet) -> ValueSet {
        let labelled =
            ValueSet::points(self.labels.iter().map(|label| label.value).filter(|&value| set.contains(value)));
        if self.enumerated {
            return labelled;
        }
        let mut set = set.clone();
        for (comparer, bound) in [(Comparer::AtLeast, self.min), (Comparer::AtMost, self.max)] {
            if let Some(bound) = bound {
                set = set.intersection(&ValueSet::compared(comparer, bound));
            }
        }
        // Labels such as "not available" often lie outside the stated range.
        let set = set.union(&labelled);
        match self.step {
            Some(step) => set.on_grid(self.grid_origin(), step),
            None => set,
        }
    }

    /// Every value that the signal can take.
    pub fn domain(&self) -> ValueSet {
        self.restrict(&ValueSet::all())
    }

    /// The values that the signal may really have when it is given `value`: the neighbours on its grid.
    pub fn quantize(&self, value: Num) -> ValueSet {
        let origin = self.grid_origin();
        let on_grid = |step: Num| {
            let steps = (value - origin).over(step)?;
            steps
                .to_integer()
                .is_none()
                .then(|| ValueSet::between(origin + steps.floor() * step, origin + steps.ceil() * step))
        };
        self.step.filter(|_| !value.is_symbol()).and_then(on_grid).unwrap_or_else(|| ValueSet::point(value))
    }

    /// Whether a value lies in the stated range or has a label.
    pub fn admits(&self, value: Num) -> bool {
        let in_range = self.min.is_none_or(|min| min <= value) && self.max.is_none_or(|max| value <= max);
        self.label_of(value).is_some() || (in_range && !self.enumerated)
    }

    /// The values that it takes, for a message: `Off, On` or `0 to 250 km/h`.
    pub fn range_text(&self) -> String {
        let labels = self.labels.iter().map(|label| label.name.clone());
        let bound = |bound: Option<Num>| bound.map_or("any".to_owned(), |value| value.to_string());
        let bounded = !self.enumerated && (self.min.is_some() || self.max.is_some());
        let range = format!("{} to {} {}", bound(self.min), bound(self.max), self.unit);
        bounded.then(|| range.trim_end().to_owned()).into_iter().chain(labels).collect::<Vec<_>>().join(", ")
    }
}

/// What a name stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// Exactly one signal.
    Found(SignalId),
    /// Several, such as one name in two messages.
    Ambiguous(Vec<SignalId>),
    /// None.
    Unknown,
}

/// All signals of a project.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    signals: Vec<Signal>,
    /// Each name as it is spelt, with its signal if only one has it.
    by_spelling: FxHashMap<String, Option<SignalId>>,
    by_name: FxHashMap<String, Vec<SignalId>>,
    by_message: FxHashMap<String, Vec<SignalId>>,
}

impl Signals {
    /// Adds a signal.
    pub fn add(&mut self, signal: Signal) -> SignalId {
        let id = SignalId::at(self.signals.len());
        for name in [&signal.name].into_iter().chain(&signal.aliases) {
            let ids = self.by_name.entry(fold_name(name)).or_default();
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        self.by_spelling.entry(signal.name.clone()).and_modify(|only| *only = None).or_insert(Some(id));
        if let Some(message) = &signal.message {
            self.by_message.entry(fold_name(message)).or_default().push(id);
        }
        self.signals.push(signal);
        id
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.signals.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.signals.is_empty()
    }

    /// All of them, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (SignalId, &Signal)> + Clone {
        (0..).map(SignalId).zip(&self.signals)
    }

    /// The signals that a message carries.
    pub fn in_message(&self, message: &str) -> &[SignalId] {
        self.by_message.get(&fold_name(message)).map_or(&[], Vec::as_slice)
    }

    /// Finds a name, which may be qualified as `Message.Signal` or `Node::Message::Signal`.
    pub fn find(&self, name: &str) -> Lookup {
        self.find_in(name, None)
    }

    /// Finds a name, with the message to settle a tie.
    pub fn find_in(&self, name: &str, message: Option<&str>) -> Lookup {
        if let Some(&Some(id)) = self.by_spelling.get(name) {
            return Lookup::Found(id);
        }
        let Some(ids) = self.by_name.get(&fold_name(name)) else { return self.find_qualified(name) };
        let mut ids = ids.clone();
        let mut prefer = |wanted: &dyn Fn(&Signal) -> bool| {
            if ids.len() > 1 && ids.iter().any(|&id| wanted(&self[id])) {
                ids.retain(|&id| wanted(&self[id]));
            }
        };
        prefer(&|signal| signal.name == name);
        prefer(&|signal| message.is_some_and(|message| signal.message.as_deref() == Some(message)));
        match ids[..] {
            [id] => Lookup::Found(id),
            _ => Lookup::Ambiguous(ids),
        }
    }

    fn find_qualified(&self, name: &str) -> Lookup {
        let mut parts = name.rsplit(['.', ':']).filter(|part| !part.is_empty());
        let (Some(last), Some(owner)) = (parts.next(), parts.next()) else { return Lookup::Unknown };
        let owned = |id: &SignalId| {
            let signal = &self[*id];
            signal.message.iter().chain(&signal.senders).any(|known| known.eq_ignore_ascii_case(owner))
        };
        let ids: Vec<_> = self.by_name.get(&fold_name(last)).into_iter().flatten().copied().filter(owned).collect();
        match ids[..] {
            [] => Lookup::Unknown,
            [id] => Lookup::Found(id),
            _ => Lookup::Ambiguous(ids),
        }
    }

    /// The shortest name that finds this signal and no other.
    pub fn name(&self, id: SignalId) -> String {
        let signal = &self[id];
        let is_shared = || self.by_spelling.len() < self.signals.len() && self.find(&signal.name) != Lookup::Found(id);
        match &signal.message {
            Some(message) if is_shared() => format!("{message}.{}", signal.name),
            _ => signal.name.clone(),
        }
    }

    /// The names of several signals, for a message.
    pub fn list(&self, ids: &[SignalId]) -> String {
        ids.iter().map(|&id| self.name(id)).collect::<Vec<_>>().join(", ")
    }
}

impl Index<SignalId> for Signals {
    type Output = Signal;
    fn index(&self, id: SignalId) -> &Signal {
        &self.signals[id.index()]
    }
}

/// Names and messages are indexed, so they must not be changed through this.
impl IndexMut<SignalId> for Signals {
    fn index_mut(&mut self, id: SignalId) -> &mut Signal {
        &mut self.signals[id.index()]
    }
}

impl FromIterator<Signal> for Signals {
    fn from_iter<I: IntoIterator<Item = Signal>>(signals: I) -> Self {
        let mut all = Self::default();
        for signal in signals {
            all.add(signal);
        }
        all
    }
}
