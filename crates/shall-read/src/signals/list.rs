//! Signal lists: a table with a name column and any of direction, range, step, unit, values and description.

use shall_core::{Diagnostic, Direction, Label, Location, Num, Signal};

use super::settle_enumeration;
use crate::table::{Row, Table, heading_key, number};
use crate::{Found, Options};

const NAME: &[&str] = &["signalname", "signal", "name", "variable", "variablename"];

struct Columns {
    name: usize,
    direction: Option<usize>,
    min: Option<usize>,
    max: Option<usize>,
    step: Option<usize>,
    unit: Option<usize>,
    values: Option<usize>,
    initial: Option<usize>,
    message: Option<usize>,
    description: Option<usize>,
}

fn columns(row: &Row) -> Option<Columns> {
    Some(Columns {
        name: row.column(NAME)?,
        direction: row.column(&["direction", "dir", "io", "inout", "role"]),
        min: row.column(&["min", "minimum", "minvalue"]),
        max: row.column(&["max", "maximum", "maxvalue"]),
        step: row.column(&["step", "resolution", "factor"]),
        unit: row.column(&["unit", "units"]),
        values: row.column(&["values", "valuetable", "labels", "states", "enum", "enumeration", "encoding"]),
        initial: row.column(&["initial", "initialvalue", "startvalue", "default"]),
        message: row.column(&["message", "messagename", "frame", "framename"]),
        description: row.column(&["description", "comment", "meaning"]),
    })
}

/// Other tables have a name column too, so a signal list has to show something that only signals have.
pub(super) fn recognise(table: &Table) -> bool {
    table.under_header(columns).is_some_and(|(columns, header, _)| {
        header.cells.len() == 1
            || header.column(&NAME[..2]).is_some()
            || [columns.direction, columns.min, columns.max, columns.unit, columns.values].iter().any(Option::is_some)
    })
}

pub(super) fn read(tables: &[Table], options: &Options) -> Result<Found<Signal>, Diagnostic> {
    let telling = tables.iter().any(recognise);
    let sheets = tables.iter().filter(|table| !telling || recognise(table));
    let mut sheets = sheets.filter_map(|table| Some((table, table.under_header(columns)?))).peekable();
    if let (None, Some(table)) = (sheets.peek(), tables.first()) {
        return Err(table.missing_header("a `name` column"));
    }
    let mut found = Found::default();
    for (table, (columns, _, rows)) in sheets {
        let decimal_mark = table.decimal_mark(options);
        for row in rows.into_iter().filter(|row| !row.cell(columns.name).is_empty()) {
            let mut problems = Vec::new();
            let signal = signal(row, &columns, table.location.at(row.line), decimal_mark, &mut problems);
            let error =
                |problem| Diagnostic::error("bad-signal", &signal.location, format!("{}: {problem}", signal.name));
            found.diagnostics.extend(problems.into_iter().map(error));
            found.items.push(signal);
        }
    }
    Ok(found)
}

fn is_blank(cell: &str) -> bool {
    matches!(cell, "" | "-" | "–" | "n/a" | "N/A")
}

fn signal(row: &Row, columns: &Columns, location: Location, mark: Option<char>, problems: &mut Vec<String>) -> Signal {
    let text = |column: Option<usize>| Some(row.cell(column)).filter(|cell| !is_blank(cell));
    let mut value =
        |column, what: &str| number(text(column)?, mark).map_err(|why| problems.push(format!("{what} {why}"))).ok();
    let mut signal = Signal {
        min: value(columns.min, "the minimum"),
        max: value(columns.max, "the maximum"),
        step: value(columns.step, "the step").filter(|step| *step > Num::ZERO),
        unit: text(columns.unit).unwrap_or_default().to_owned(),
        message: text(columns.message).map(str::to_owned),
        description: row.cell(columns.description).to_owned(),
        location,
        ..Signal::named(row.cell(columns.name))
    };
    signal.direction = match heading_key(text(columns.direction).unwrap_or_default()).as_str() {
        "in" | "input" | "i" | "rx" => Some(Direction::In),
        "out" | "output" | "o" | "tx" => Some(Direction::Out),
        "" | "inout" | "io" | "internal" | "both" => None,
        other => {
            problems.push(format!("the direction is `{other}`; write `in` or `out`"));
            None
        }
    };
    if let (Some(min), Some(max)) = (signal.min, signal.max)
        && min > max
    {
        problems.push(format!("the minimum {min} is above the maximum {max}"));
        (signal.min, signal.max) = (None, None);
    }
    signal.labels = text(columns.values).map(labels).unwrap_or_default();
    if signal.min.is_none() && signal.max.is_none() {
        signal.enumerated = !signal.labels.is_empty();
    } else {
        // A range that its labels fill is an enumeration even where the list gives no step.
        let whole = Signal { step: signal.step.or(Some(Num::ONE)), ..signal.clone() };
        signal.enumerated = Some(whole).is_some_and(|mut whole| {
            settle_enumeration(&mut whole);
            whole.enumerated
        });
    }
    signal.initial =
        text(columns.initial).and_then(|cell| signal.labelled(cell).first().copied().or(number(cell, mark).ok()));
    signal
}

/// Reads `Off;On` or `0=Off;1=On`. A label with no number follows the one before it.
fn labels(cell: &str) -> Vec<Label> {
    let separator = [';', '\n', '|', ','].into_iter().find(|&separator| cell.contains(separator)).unwrap_or(';');
    let mut next = Num::ZERO;
    let label = |entry: &str| {
        let numbered = entry.split_once(['=', ':']).and_then(|(left, right)| {
            Num::parse(left).map(|value| (value, right)).or_else(|| Num::parse(right).map(|value| (value, left)))
        });
        let (value, name) = numbered.unwrap_or((Num::parse(entry).unwrap_or(next), entry));
        next = value + Num::ONE;
        Label { value, name: name.trim().trim_matches('"').to_owned() }
    };
    cell.split(separator).map(str::trim).filter(|entry| !entry.is_empty()).map(label).collect()
}
