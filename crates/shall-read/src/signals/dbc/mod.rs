//! CAN databases in Vector's DBC format.

mod cursor;
mod database;
mod environment;
mod statements;

use rustc_hash::FxHashMap;
use shall_core::{Coding, Diagnostic, Layout, Location, Signal};

use self::cursor::{MessageId, Value};
use self::database::{Database, Field, Message, Note, Subject};
use self::statements::statements;
use super::encoding::{apply_coding, cycle_time, from_raw, set_labels, settle_enumeration};
use crate::Found;

const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";
const NO_NODE: &str = "Vector__XXX";

/// The place of each signal and environment variable in the result.
type Index<'a> = FxHashMap<Subject<'a>, usize>;

pub(super) fn read(file: &Location, text: &str) -> Found<Signal> {
    let mut found = Found::default();
    let statements = statements(file, text, &mut found.diagnostics);
    let database = Database::read(file, &statements, &mut found.diagnostics);
    let (messages, mut index) = (Messages::new(&database), Index::default());
    found.items.reserve(database.messages.iter().map(|message| message.signals.len()).sum());
    for message in &database.messages {
        for field in &message.signals {
            index.entry(Subject::Signal(message.id, field.name)).or_insert(found.items.len());
            found.items.push(messages.signal(message, field, file.at(field.line)));
        }
    }
    for statement in statements.iter().filter(|statement| statement.keyword == "EV_") {
        match environment::variable(&statement.text) {
            Some((name, signal)) => {
                index.insert(Subject::Variable(name), found.items.len());
                found.items.push(Signal { location: file.at(statement.line), ..signal });
            }
            None => found.diagnostics.push(statement.refusal(file)),
        }
    }
    for (subject, note, line) in &database.notes {
        match (index.get(subject), subject, note) {
            (Some(&at), ..) => annotate(&mut found.items[at], subject, note),
            (None, Subject::Signal(_, name), Note::Labels(_)) => {
                let message = format!("these labels are for `{name}`, which their message does not have");
                found.diagnostics.push(Diagnostic::warning("dbc-unknown-signal", &file.at(*line), message));
            }
            _ => {}
        }
    }
    multiplex(&database, &index, &mut found.items);
    // The message that gathers unplaced signals is never sent.
    found.items.iter_mut().filter(|signal| signal.message.is_none()).for_each(|signal| signal.layout = None);
    found.items.iter_mut().for_each(settle_enumeration);
    found
}

/// What other sections say about messages and nodes.
struct Messages<'a> {
    database: &'a Database<'a>,
    cycle_times: FxHashMap<MessageId, Value<'a>>,
    long_names: FxHashMap<Subject<'a>, &'a str>,
}

impl<'a> Messages<'a> {
    fn new(database: &'a Database<'a>) -> Self {
        let mut messages = Self { database, cycle_times: FxHashMap::default(), long_names: FxHashMap::default() };
        for (subject, note, _) in &database.notes {
            match (subject, note) {
                (Subject::Message(id), Note::Attribute("GenMsgCycleTime", time)) => {
                    _ = messages.cycle_times.insert(*id, *time)
                }
                (Subject::Message(_), Note::Attribute("SystemMessageLongSymbol", name))
                | (Subject::Node(_), Note::Attribute("SystemNodeLongSymbol", name)) => {
                    messages.long_names.extend(name.text().map(|name| (*subject, name)))
                }
                _ => {}
            }
        }
        messages
    }

    fn nodes(&self, names: impl Iterator<Item = &'a str>) -> Vec<String> {
        let mut nodes = Vec::with_capacity(1);
        for name in names.filter(|name| *name != NO_NODE) {
            let name = self.long_names.get(&Subject::Node(name)).copied().unwrap_or(name);
            if nodes.iter().all(|known| known != name) {
                nodes.push(name.to_owned());
            }
        }
        nodes
    }

    fn signal(&self, message: &Message<'a>, field: &Field<'a>, location: Location) -> Signal {
        let default = |name: &str| self.database.defaults.get(name).copied();
        let cycle = self.cycle_times.get(&message.id).copied().or_else(|| default("GenMsgCycleTime"));
        let name = self.long_names.get(&Subject::Message(message.id)).copied().unwrap_or(message.name);
        let more_senders = self.database.senders.get(&message.id).into_iter().flatten().copied();
        let coding = match field.is_signed {
            _ if self.database.floats.contains(&(message.id, field.name)) => Coding::Float,
            true => Coding::Signed,
            false => Coding::Unsigned,
        };
        let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        let mut signal = Signal {
            message: (name != NO_MESSAGE).then(|| name.to_owned()),
            senders: self.nodes(message.sender.into_iter().chain(more_senders)),
            receivers: self.nodes(field.receivers.nodes()),
            min: field.range[0],
            max: field.range[1],
            scaling: field.scaling[0].zip(field.scaling[1]),
            unit: field.unit.to_owned(),
            cycle_time: cycle.and_then(Value::number).and_then(cycle_time),
            layout: Some(Layout {
                frame: message.id.frame,
                is_extended: message.id.is_extended,
                frame_bytes: narrow(message.bytes),
                start: narrow(field.start),
                bits: narrow(field.bits),
                is_big_endian: field.is_big_endian,
                coding,
                multiplexer: None,
            }),
            location,
            ..Signal::named(field.name)
        };
        apply_coding(&mut signal, narrow(field.bits), coding);
        signal.initial = default("GenSigStartValue").and_then(Value::number).map(|raw| from_raw(&signal, raw));
        signal
    }
}

/// Adds labels, a comment, a start value or a long name.
fn annotate(signal: &mut Signal, subject: &Subject, note: &Note) {
    let unescaped = |text: &str| if text.contains('\\') { text.replace("\\\"", "\"") } else { text.to_owned() };
    match (subject, note) {
        (_, Note::Labels(labels)) => set_labels(signal, labels.iter().map(|(raw, name)| (*raw, unescaped(name)))),
        (_, Note::Comment(text)) => signal.description = unescaped(text.trim_end()),
        (Subject::Signal(..), Note::Attribute("GenSigStartValue", value)) => {
            signal.initial = value.number().map(|raw| from_raw(signal, raw))
        }
        // The name that the format cut to 32 characters still finds it.
        (_, Note::Attribute("SystemSignalLongSymbol" | "SystemEnvVarLongSymbol", Value::Text(long)))
            if !long.is_empty() =>
        {
            signal.aliases.push(std::mem::replace(&mut signal.name, (*long).to_owned()))
        }
        _ => {}
    }
}

/// Ties each multiplexed signal to its multiplexer, by that signal's long name.
fn multiplex(database: &Database, index: &Index, signals: &mut [Signal]) {
    let mut ties = database.ties.clone();
    for message in &database.messages {
        // With no multiplexer the name stays blank, so that no frame is known to carry the signal.
        let switch = message.signals.iter().find(|field| field.is_multiplexer).map_or("", |switch| switch.name);
        for (field, value) in message.signals.iter().filter_map(|field| Some((field, field.selected_by?))) {
            ties.entry((message.id, field.name)).or_insert((switch, vec![(value, value)]));
        }
    }
    for ((message, name), (switch, ranges)) in ties {
        let find = |name| index.get(&Subject::Signal(message, name)).copied();
        let switch = find(switch).map(|at| signals[at].name.clone()).unwrap_or_default();
        if let Some(layout) = find(name).and_then(|at| signals[at].layout.as_mut()) {
            layout.multiplexer = Some((switch, ranges));
        }
    }
}
