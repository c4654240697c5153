//! What the statements of a DBC file say, before it is put together for each signal.
//!
//! The grammar is the project's own: a generated parser takes most of the time and memory of loading a large database,
//! and refuses a whole file for one odd line.

use rustc_hash::{FxHashMap, FxHashSet};
use shall_core::{Diagnostic, Location, Num};

use super::cursor::{Cursor, MessageId, Value};
use super::statements::Statement;

/// What a comment, an attribute or a list of labels is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subject<'a> {
    Network,
    Node(&'a str),
    Message(MessageId),
    Signal(MessageId, &'a str),
    Variable(&'a str),
}

pub(super) enum Note<'a> {
    Labels(Vec<(Num, &'a str)>),
    Comment(&'a str),
    Attribute(&'a str, Value<'a>),
}

pub(super) struct Message<'a> {
    pub id: MessageId,
    pub name: &'a str,
    pub bytes: u64,
    pub sender: Option<&'a str>,
    pub signals: Vec<Field<'a>>,
}

/// A signal as its `SG_` line has it.
pub(super) struct Field<'a> {
    pub name: &'a str,
    pub is_multiplexer: bool,
    /// The value of the multiplexer at which the message carries it.
    pub selected_by: Option<u64>,
    pub start: u64,
    pub bits: u64,
    pub is_big_endian: bool,
    pub is_signed: bool,
    pub scaling: [Option<Num>; 2],
    pub range: [Option<Num>; 2],
    pub unit: &'a str,
    pub receivers: Cursor<'a>,
    pub line: usize,
}

/// A signal's multiplexer, and the ranges of its values at which the message carries the signal.
pub(super) type Tie<'a> = (&'a str, Vec<(u64, u64)>);

#[derive(Default)]
pub(super) struct Database<'a> {
    pub messages: Vec<Message<'a>>,
    /// In the order of the file, each with its line.
    pub notes: Vec<(Subject<'a>, Note<'a>, usize)>,
    pub defaults: FxHashMap<&'a str, Value<'a>>,
    pub senders: FxHashMap<MessageId, Vec<&'a str>>,
    pub floats: FxHashSet<(MessageId, &'a str)>,
    pub ties: FxHashMap<(MessageId, &'a str), Tie<'a>>,
    /// The labels of each `VAL_TABLE_`, not yet read.
    tables: FxHashMap<&'a str, Cursor<'a>>,
}

impl<'a> Database<'a> {
    /// Reads the statements. One that is not sound costs only itself.
    pub(super) fn read(file: &Location, statements: &'a [Statement], diagnostics: &mut Vec<Diagnostic>) -> Self {
        let table = |statement: &'a Statement| {
            let mut cursor = Cursor(&statement.text[statement.keyword.len()..]);
            Some((cursor.name()?, cursor))
        };
        let tables =
            statements.iter().filter(|statement| statement.keyword == "VAL_TABLE_").filter_map(table).collect();
        let (mut database, mut in_message) = (Self { tables, ..Self::default() }, false);
        for statement in statements {
            let cursor = Cursor(&statement.text[statement.keyword.len()..]);
            let read = match statement.keyword {
                "VAL_TABLE_" | "EV_" => continue,
                "BO_" => message(cursor).map(|message| database.messages.push(message)),
                "SG_" => {
                    let message = database.messages.last_mut().filter(|_| in_message);
                    message.zip(field(cursor, statement.line)).map(|(message, field)| message.signals.push(field))
                }
                _ => database.add_line(statement),
            };
            if statement.keyword != "SG_" {
                in_message = statement.keyword == "BO_" && read.is_some();
            }
            diagnostics.extend(read.is_none().then(|| statement.refusal(file)));
        }
        database
    }

    /// Several statements that end in a semicolon may share a line.
    fn add_line(&mut self, statement: &'a Statement) -> Option<()> {
        let mut cursor = Cursor(&statement.text);
        while !cursor.is_at_end() {
            self.add(&mut cursor, statement.line)?;
            cursor.is_at_end().then_some(()).or_else(|| cursor.sign(';'))?;
        }
        Some(())
    }

    fn add(&mut self, cursor: &mut Cursor<'a>, line: usize) -> Option<()> {
        let (subject, note) = match cursor.name()? {
            "CM_" => (subject(cursor)?, Note::Comment(cursor.comment()?)),
            "BA_" => {
                let name = cursor.string()?;
                let subject = cursor.attempt(|ahead| subject(ahead).filter(|_| { *ahead }.value().is_some()));
                (subject.unwrap_or(Subject::Network), Note::Attribute(name, cursor.value()?))
            }
            "VAL_" => {
                let (message, name) = (cursor.message(), cursor.name()?);
                let table = cursor.attempt(|ahead| self.tables.get(ahead.name()?).copied());
                let labels = match table {
                    Some(mut table) => Some(labels(&mut table)).filter(|_| is_ended(table))?,
                    None => labels(cursor),
                };
                (message.map_or(Subject::Variable(name), |id| Subject::Signal(id, name)), Note::Labels(labels))
            }
            keyword => return self.add_setting(keyword, cursor),
        };
        is_ended(*cursor).then(|| self.notes.push((subject, note, line)))
    }

    fn add_setting(&mut self, keyword: &str, cursor: &mut Cursor<'a>) -> Option<()> {
        match keyword {
            "BA_DEF_DEF_" => _ = self.defaults.entry(cursor.string()?).or_insert(cursor.value()?),
            "BO_TX_BU_" => {
                let (id, ()) = (cursor.message()?, cursor.sign(':')?);
                self.senders.insert(id, std::iter::from_fn(|| cursor.next_node()).collect());
            }
            "SIG_VALTYPE_" => {
                // Vector's specification has no colon here, and its editor writes one.
                let (signal, _) = ((cursor.message()?, cursor.name()?), cursor.sign(':'));
                self.floats.extend((cursor.whole().filter(|kind| *kind <= 2)? > 0).then_some(signal));
            }
            "SG_MUL_VAL_" => {
                let (signal, switch) = ((cursor.message()?, cursor.name()?), cursor.name()?);
                let range = |ahead: &mut Cursor| {
                    let (_, low, ()) = (ahead.sign(','), ahead.whole()?, ahead.sign('-')?);
                    Some((low, ahead.whole()?))
                };
                let ranges: Vec<_> = std::iter::from_fn(|| cursor.attempt(range)).collect();
                is_ended(*cursor).then(|| self.ties.entry(signal).or_insert((switch, Vec::new())).1.extend(ranges))?;
            }
            // One that has no bearing on signals.
            _ => keyword.ends_with('_').then(|| cursor.0 = "")?,
        }
        Some(())
    }
}

fn is_ended(mut cursor: Cursor) -> bool {
    cursor.is_at_end() || cursor.sign(';').is_some()
}

fn subject<'a>(cursor: &mut Cursor<'a>) -> Option<Subject<'a>> {
    if let Some(id) = cursor.message() {
        return Some(Subject::Message(id));
    }
    Some(match cursor.name() {
        None => Subject::Network,
        Some("BU_") => Subject::Node(cursor.name()?),
        Some("BO_") => Subject::Message(cursor.message()?),
        Some("EV_") => Subject::Variable(cursor.name()?),
        Some("SG_") => {
            let id = cursor.message()?;
            cursor.name().map_or(Subject::Message(id), |name| Subject::Signal(id, name))
        }
        Some(_) => return None,
    })
}

fn labels<'a>(cursor: &mut Cursor<'a>) -> Vec<(Num, &'a str)> {
    let label =
        |ahead: &mut Cursor<'a>| Some((ahead.number()?.filter(|raw| raw.to_integer().is_some())?, ahead.string()?));
    std::iter::from_fn(|| cursor.attempt(label)).collect()
}

/// `256 Name: 8 Sender`.
fn message(mut cursor: Cursor<'_>) -> Option<Message<'_>> {
    let (id, name, ()) = (cursor.message()?, cursor.name()?, cursor.sign(':')?);
    Some(Message { id, name, bytes: cursor.whole()?, sender: cursor.name(), signals: Vec::new() })
}

/// Two numbers in brackets, such as `(0.1,0)`.
fn pair(cursor: &mut Cursor, [open, between, close]: [char; 3]) -> Option<[Option<Num>; 2]> {
    let ((), first, (), second) = (cursor.sign(open)?, cursor.number()?, cursor.sign(between)?, cursor.number()?);
    cursor.sign(close).map(|()| [first, second])
}

/// `Name m1 : 0|8@1+ (0.1,0) [0|25.5] "V" Receiver`.
fn field(mut cursor: Cursor<'_>, line: usize) -> Option<Field<'_>> {
    let name = cursor.name()?;
    let (is_multiplexer, selected_by) = match cursor.name() {
        None => (false, None),
        // Some databases mark their multiplexer with a small letter.
        Some("M" | "m") => (true, None),
        Some(mark) => (false, Some(mark.strip_prefix('m')?.trim_end_matches('M').parse().ok()?)),
    };
    let ((), start) = (cursor.sign(':')?, cursor.whole()?);
    let bits = cursor.sign('|').map_or(Some(0), |()| cursor.whole())?;
    let ((), order) = (cursor.sign('@')?, cursor.whole().filter(|order| *order <= 1)?);
    let is_signed = cursor.sign('-').map(|()| true).or_else(|| cursor.sign('+').map(|()| false))?;
    let (scaling, range) = (pair(&mut cursor, ['(', ',', ')'])?, pair(&mut cursor, ['[', '|', ']'])?);
    let (unit, receivers) = (cursor.string()?, cursor);
    while cursor.next_node().is_some() {}
    let is_big_endian = order == 0;
    is_ended(cursor).then_some(Field {
        name,
        is_multiplexer,
        selected_by,
        start,
        bits,
        is_big_endian,
        is_signed,
        scaling,
        range,
        unit,
        receivers,
        line,
    })
}
