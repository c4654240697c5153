//! CAN databases in Vector's DBC format.
//!
//! The parser refuses a whole file for one odd line and gives no positions. So the file is first cut into statements,
//! which gives each signal its line, lets sections stand in any order, and makes a bad statement cost only itself.

use can_dbc::{
    AttributeValue, Comment, Dbc, MessageId, NumericValue, SignalExtendedValueType, ValueDescription, ValueType,
};
use rustc_hash::FxHashMap;
use shall_core::{Diagnostic, Duration, Label, Location, Num, Signal};

use super::{Coding, apply_coding, settle_enumeration};
use crate::Found;

/// The statements that bear on signals.
const USED: &[&str] = &["BO_", "SG_", "CM_", "BA_", "BA_DEF_DEF_", "VAL_", "SIG_VALTYPE_", "BO_TX_BU_"];
const NO_NODE: &str = "Vector__XXX";
const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";

struct Statement<'a> {
    keyword: &'a str,
    /// Its first line as the file has it.
    written: &'a str,
    text: String,
    line: usize,
}

fn keyword(line: &str) -> Option<&str> {
    let word = line.trim_start().split([' ', '\t', ':']).next()?;
    let shaped = word.contains('_') && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let known = word.ends_with('_') || ["SIG_TYPE_REF_", "ENVVAR_DATA_"].contains(&word);
    (word == "VERSION" || (shaped && known)).then_some(word)
}

/// Whether the next quote in a text ends a statement, as the one that closes a comment does.
fn closes_string(text: &str) -> bool {
    let quote = text.match_indices('"').map(|(at, _)| at).find(|&at| !text[..at].ends_with('\\'));
    quote.is_some_and(|at| {
        text[at + 1..].trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| ";\n".contains(c))
    })
}

fn statements<'a>(file: &Location, text: &'a str, diagnostics: &mut Vec<Diagnostic>) -> Vec<Statement<'a>> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut in_string = false;
    let mut rest = text;
    for (line, number) in text.split('\n').zip(1..) {
        // A comment that is never closed must not swallow the messages below it.
        in_string &= keyword(line).is_none() || closes_string(rest);
        rest = rest.get(line.len() + 1..).unwrap_or_default();
        // A line that ends a statement in `";` has closed its string, even if a backslash or a stray quote precedes.
        let quotes = line.matches('"').count() - line.matches("\\\"").count();
        let was_in_string = in_string;
        in_string = (in_string ^ (quotes % 2 == 1)) && !line.trim_end().ends_with("\";");
        match (keyword(line).filter(|_| !was_in_string), statements.last_mut()) {
            (Some(keyword), _) => {
                in_string &= keyword == "CM_" || keyword == "BA_";
                statements.push(Statement {
                    keyword,
                    written: line.trim(),
                    text: line.trim().to_owned(),
                    line: number,
                });
            }
            _ if !was_in_string
                && (line.trim().is_empty() || line.trim_start().starts_with("//") || line.starts_with('#')) => {}
            (None, Some(last))
                if was_in_string || !(last.text.ends_with(';') || ["BO_", "SG_"].contains(&last.keyword)) =>
            {
                last.text.push(if was_in_string { '\n' } else { ' ' });
                last.text.push_str(line.trim_end());
            }
            (None, _) => {
                let message = format!("`{:.40}` is not a DBC statement", line.trim());
                diagnostics.push(Diagnostic::error("dbc-syntax", &file.at(number), message));
                if statements.is_empty() {
                    break;
                }
            }
        }
    }
    if let Some(late) = statements
        .iter()
        .skip_while(|statement| statement.keyword != "BO_")
        .find(|statement| statement.keyword == "VERSION")
    {
        diagnostics.push(Diagnostic::warning(
            "dbc-order",
            &file.at(late.line),
            "the sections of this file are out of order; all of them were read",
        ));
    }
    // The list of symbols under `NS_` has the keywords on lines of their own.
    statements.retain(|statement| USED.contains(&statement.keyword) && statement.text != statement.keyword);
    statements
}

/// The statement in the form that the parser takes.
fn normalised(statement: &Statement) -> String {
    let text = &statement.text;
    match statement.keyword {
        "BO_" => {
            let mut words: Vec<String> = text.replace(':', " : ").split_whitespace().map(str::to_owned).collect();
            // Some tools write a long identifier without the bit that marks it as extended.
            if let Some(id) = words.get_mut(1) {
                *id = marked_id(id);
            }
            words.resize(6, NO_NODE.to_owned());
            words.join(" ")
        }
        "SG_" => match text.rsplit_once('"') {
            Some((head, receivers)) => {
                let receivers = receivers.split("//").next().unwrap_or_default();
                let receivers: Vec<_> =
                    receivers.split([',', ' ', '\t', ';']).filter(|name| !name.is_empty()).collect();
                format!(" {head}\" {}", if receivers.is_empty() { NO_NODE.to_owned() } else { receivers.join(",") })
            }
            None => format!(" {text}"),
        },
        keyword => {
            let text = if keyword == "CM_" { &escaped_comment(text) } else { text };
            let (head, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
            let (id, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
            let names_message =
                ["BO_", "SG_", "VAL_", "SIG_VALTYPE_", "BO_TX_BU_"].iter().any(|word| head.trim_end().ends_with(word));
            let id = if names_message { marked_id(id) } else { id.to_owned() };
            format!(
                "{head}{id}{rest}{}",
                if text.rsplit('"').next().is_some_and(|end| end.contains(';')) { "" } else { ";" }
            )
        }
    }
}

/// A comment with the quotes inside it escaped, which few editors do.
fn escaped_comment(text: &str) -> String {
    let parts = text.split_once('"').and_then(|(head, rest)| Some((head, rest.rsplit_once('"')?)));
    match parts {
        Some((head, (body, end))) if !body.contains("CM_ ") => {
            let pad = if body.ends_with('\\') { " " } else { "" };
            format!("{head}\"{}{pad}\"{end}", body.replace("\\\"", "\"").replace('"', "\\\""))
        }
        _ => text.to_owned(),
    }
}

fn marked_id(id: &str) -> String {
    id.parse::<u32>().ok().filter(|id| *id > 0x7FF).map_or_else(|| id.to_owned(), |id| (id | 1 << 31).to_string())
}

fn parse(lines: &[&str]) -> Option<Dbc> {
    Dbc::try_from((lines.join("\n") + "\n").as_str()).ok()
}

/// Parses the statements, without those that the parser refuses.
fn parse_sound(file: &Location, statements: &mut Vec<Statement>, diagnostics: &mut Vec<Diagnostic>) -> Option<Dbc> {
    let all = |statements: &[Statement]| {
        parse(&statements.iter().map(|statement| statement.text.as_str()).collect::<Vec<_>>())
    };
    statements.iter_mut().for_each(|statement| statement.text = normalised(statement));
    all(statements).or_else(|| {
        let mut in_message = false;
        statements.retain(|statement| {
            let sound = match statement.keyword {
                "SG_" => in_message && parse(&["BO_ 1 M: 8 N", &statement.text]).is_some(),
                _ => parse(&[&statement.text]).is_some(),
            };
            in_message = if statement.keyword == "SG_" { in_message } else { statement.keyword == "BO_" && sound };
            if !sound {
                let loses_signals = ["BO_", "SG_", "VAL_"].contains(&statement.keyword);
                let report = if loses_signals { Diagnostic::error } else { Diagnostic::warning };
                let message = format!(
                    "this {} statement cannot be read and is left out: `{:.60}`",
                    statement.keyword, statement.written
                );
                diagnostics.push(report("dbc-syntax", &file.at(statement.line), message));
            }
            sound
        });
        all(statements)
    })
}

fn exact(value: &NumericValue) -> Option<Num> {
    match *value {
        NumericValue::Uint(value) => Some(Num::int(value.into())),
        NumericValue::Int(value) => Some(Num::int(value.into())),
        NumericValue::Double(value) => Num::from_f64(value),
    }
}

fn attribute_number(value: &AttributeValue) -> Option<Num> {
    match value {
        AttributeValue::Uint(value) => Some(Num::int((*value).into())),
        AttributeValue::Int(value) => Some(Num::int((*value).into())),
        AttributeValue::Double(value) => Num::from_f64(*value),
        AttributeValue::String(text) => Num::parse(text),
    }
}

pub(super) fn read(file: &Location, text: &str) -> Found<Signal> {
    let mut found = Found::default();
    let mut statements = statements(file, text, &mut found.diagnostics);
    let Some(dbc) = parse_sound(file, &mut statements, &mut found.diagnostics) else {
        return Diagnostic::error("dbc-syntax", file, "this file is not in the DBC format").into();
    };
    let mut lines = statements.iter().filter(|statement| statement.keyword == "SG_").map(|statement| statement.line);
    let mut index = Index::default();
    let messages = Messages::new(&dbc);
    for message in &dbc.messages {
        for raw in &message.signals {
            index.entry((message.id, &raw.name)).or_insert((found.items.len(), raw));
            found.items.push(messages.signal(message, raw, file.at(lines.next().unwrap_or(0))));
        }
    }
    annotate(&dbc, &index, &mut found.items);
    for statement in statements.iter().filter(|statement| statement.keyword == "VAL_") {
        let words: Vec<_> = statement.text.split_whitespace().take(3).collect();
        if let [_, id, name] = words[..]
            && let Ok(id) = id.parse::<u32>()
            && !declared(&index, id, name.trim_end_matches(';'))
        {
            let message = format!("these labels are for `{name}`, which their message does not have");
            found.diagnostics.push(Diagnostic::warning("dbc-unknown-signal", &file.at(statement.line), message));
        }
    }
    found.items.iter_mut().for_each(settle_enumeration);
    found
}

/// Each signal's place in the result and its declaration, by its message and name.
type Index<'a> = FxHashMap<(MessageId, &'a str), (usize, &'a can_dbc::Signal)>;

fn declared(index: &Index, id: u32, name: &str) -> bool {
    MessageId::try_from(id).is_ok_and(|id| index.contains_key(&(id, name)))
}

/// The physical value of a raw number. Many databases write that of a signed signal as its bits: 255 for -1.
fn physical(signal: &Signal, raw: &can_dbc::Signal, number: Num) -> Num {
    let count = 1_i128 << raw.size.clamp(1, 64);
    let is_bits = raw.value_type == ValueType::Signed && (Num::int(count / 2)..Num::int(count)).contains(&number);
    let (plain, wrapped) = (signal.physical(number), signal.physical(number + Num::int(-count)));
    if is_bits && !signal.admits(plain) && signal.admits(wrapped) { wrapped } else { plain }
}

/// What other sections say about messages.
struct Messages<'a> {
    dbc: &'a Dbc,
    attributes: FxHashMap<(MessageId, &'a str), &'a AttributeValue>,
    senders: FxHashMap<MessageId, &'a [String]>,
    node_names: FxHashMap<&'a str, &'a str>,
}

impl<'a> Messages<'a> {
    fn new(dbc: &'a Dbc) -> Self {
        let long_names = dbc.attribute_values_node.iter().filter_map(|attribute| match &attribute.value {
            AttributeValue::String(name) if attribute.name == "SystemNodeLongSymbol" => {
                Some((attribute.node_name.as_str(), name.as_str()))
            }
            _ => None,
        });
        Self {
            dbc,
            attributes: dbc
                .attribute_values_message
                .iter()
                .map(|a| ((a.message_id, a.name.as_str()), &a.value))
                .collect(),
            senders: dbc.message_transmitters.iter().map(|entry| (entry.message_id, &entry.transmitter[..])).collect(),
            node_names: long_names.collect(),
        }
    }

    fn nodes<'n>(&self, names: impl Iterator<Item = &'n String>) -> Vec<String> {
        let mut nodes = Vec::new();
        for name in names.filter(|name| *name != NO_NODE) {
            let name = self.node_names.get(name.as_str()).map_or_else(|| name.clone(), |long| (*long).to_owned());
            if !nodes.contains(&name) {
                nodes.push(name);
            }
        }
        nodes
    }

    fn signal(&self, message: &can_dbc::Message, raw: &can_dbc::Signal, location: Location) -> Signal {
        let attribute = |name: &str| self.attributes.get(&(message.id, name)).copied();
        let default = |name: &str| {
            self.dbc.attribute_defaults.iter().find(|default| default.name == name).map(|default| &default.value)
        };
        let cycle = attribute("GenMsgCycleTime").or_else(|| default("GenMsgCycleTime")).and_then(attribute_number);
        let name = match attribute("SystemMessageLongSymbol") {
            Some(AttributeValue::String(name)) => name,
            _ => &message.name,
        };
        let mut signal = Signal {
            message: Some(name.clone()).filter(|name| name != NO_MESSAGE),
            senders: self
                .nodes(message.transmitter.iter().chain(self.senders.get(&message.id).copied().unwrap_or_default())),
            receivers: self.nodes(raw.receivers.iter()),
            min: exact(&raw.min),
            max: exact(&raw.max),
            scaling: Num::from_f64(raw.factor).zip(Num::from_f64(raw.offset)),
            unit: raw.unit.clone(),
            cycle_time: cycle
                .and_then(|millis| Duration::from_seconds(millis * Num::ratio(1, 1000)))
                .filter(|time| *time > Duration::ZERO),
            location,
            ..Signal::named(&raw.name)
        };
        let is_float = self.dbc.signal_extended_value_type_list.iter().any(|entry| {
            entry.message_id == message.id
                && entry.signal_name == raw.name
                && entry.signal_extended_value_type != SignalExtendedValueType::SignedOrUnsignedInteger
        });
        let coding = match raw.value_type {
            _ if is_float => Coding::Float,
            ValueType::Signed => Coding::Signed,
            ValueType::Unsigned => Coding::Unsigned,
        };
        apply_coding(&mut signal, raw.size, coding);
        signal
    }
}

/// Adds labels, comments, start values and long names.
fn annotate(dbc: &Dbc, index: &Index, signals: &mut [Signal]) {
    for description in &dbc.value_descriptions {
        if let ValueDescription::Signal { message_id, name, value_descriptions } = description
            && let Some(&(at, raw)) = index.get(&(*message_id, name.as_str()))
        {
            let label = |entry: &can_dbc::ValDescription| Label {
                value: physical(&signals[at], raw, Num::int(entry.id.into())),
                name: entry.description.trim().replace("\\\"", "\""),
            };
            let mut labels: Vec<_> = value_descriptions.iter().rev().map(label).collect();
            labels.sort_by_key(|label| label.value);
            labels.dedup_by_key(|label| label.value);
            signals[at].labels = labels;
        }
    }
    for comment in &dbc.comments {
        if let Comment::Signal { message_id, name, comment } = comment
            && let Some(&(at, _)) = index.get(&(*message_id, name.as_str()))
        {
            signals[at].description = comment.trim_end().replace("\\\"", "\"");
        }
    }
    for attribute in &dbc.attribute_values_signal {
        let Some(&(at, raw)) = index.get(&(attribute.message_id, attribute.signal_name.as_str())) else { continue };
        let signal = &mut signals[at];
        match (attribute.name.as_str(), &attribute.value) {
            ("GenSigStartValue", value) => {
                signal.initial = attribute_number(value).map(|number| physical(signal, raw, number))
            }
            ("SystemSignalLongSymbol", AttributeValue::String(long)) => {
                signal.aliases.push(std::mem::replace(&mut signal.name, long.clone()))
            }
            _ => {}
        }
    }
}
