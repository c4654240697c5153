//! Test tables: one test to a row, one step to a row, or one signal to a column.

use shall_core::timeline::{Action, Call, Mention, Phase, Prose, Script, Step, Void, Written};
use shall_core::{Comparer, Diagnostic, Direction, Duration, Location, Lookup, Num, Unit};

use super::{Context, steps};
use crate::Found;
use crate::links::{REQUIREMENT_HEADINGS, split_ids};
use crate::source::one_line;
use crate::table::{Notation, Row, Table, heading_key};

const ID: &[&str] = &[
    "testid",
    "testcaseid",
    "tcid",
    "caseid",
    "id",
    "test",
    "testcase",
    "testname",
    "testcasename",
    "case",
    "tc",
    "name",
    "scenario",
    "key",
];
const SCRIPT: &[&str] = &["testscript", "script", "code"];
const ACTION: &[&str] = &[
    "action",
    "actions",
    "teststeps",
    "steps",
    "stepdescription",
    "testaction",
    "stepaction",
    "testprocedure",
    "procedure",
    "stimulus",
    "teststepdescription",
    "instruction",
    "instructions",
];
const EXPECTED: &[&str] = &[
    "expectedresult",
    "expectedresults",
    "expected",
    "expectation",
    "expectedoutcome",
    "expectedoutput",
    "expectedbehaviour",
    "expectedbehavior",
    "expectedresponse",
    "passcriteria",
];
const PRECONDITION: &[&str] = &["precondition", "preconditions", "initialconditions", "prerequisites", "setup"];
const POSTCONDITION: &[&str] = &["postcondition", "postconditions", "teardown", "cleanup"];
const NOTES: &[&str] = &[
    "purpose",
    "title",
    "name",
    "testname",
    "testcasename",
    "summary",
    "objective",
    "description",
    "comment",
    "comments",
    "remark",
    "remarks",
    "note",
    "notes",
    "tags",
];
const TIME: &[&str] = &["time", "t", "timestamp", "timems", "times"];

struct Columns {
    id: Option<usize>,
    script: Option<usize>,
    action: Option<usize>,
    expected: Option<usize>,
    time: Option<usize>,
    precondition: Option<usize>,
    postcondition: Option<usize>,
    links: Option<usize>,
    notes: Vec<usize>,
}

fn columns(row: &Row) -> Option<Columns> {
    let expected = row.column(EXPECTED);
    // Beside expected results, a column called "step" or "description" holds the actions.
    let action = row.column(ACTION).or_else(|| expected.and(row.column(&["teststep", "description", "input", "step"])));
    let id = row.column(ID);
    let notes = (0..row.cells.len()).filter(|&column| {
        NOTES.contains(&heading_key(row.cell(column)).as_str()) && ![id, action].contains(&Some(column))
    });
    let columns = Columns {
        script: row.column(SCRIPT),
        time: row.column(TIME).filter(|_| action.is_none() && row.cells.len() > 2),
        precondition: row.column(PRECONDITION),
        postcondition: row.column(POSTCONDITION),
        links: row.column(REQUIREMENT_HEADINGS),
        notes: notes.collect(),
        id,
        action,
        expected,
    };
    let has_steps = columns.script.or(action).is_some() || row.column(&["purpose"]).is_some();
    (columns.time.is_some() || (has_steps && id.or(expected).is_some())).then_some(columns)
}

pub(super) fn recognise(table: &Table) -> bool {
    let has_script = |rows: &[&Row]| rows.iter().flat_map(|row| &row.cells).any(|cell| steps::recognise(cell));
    table.under_header(columns).is_some_and(|(columns, _, rows)| {
        columns.time.or(columns.action).or(columns.script).is_some() || has_script(&rows)
    })
}

pub(super) fn read(tables: &[Table], context: &Context) -> Result<Found<Script>, Diagnostic> {
    let mut sheets = tables.iter().filter_map(|table| Some((table, table.under_header(columns)?))).peekable();
    if let (None, Some(table)) = (sheets.peek(), tables.first()) {
        return Err(
            table.missing_header("a test's id beside a `script`, `steps` or `action` column, or a `time [ms]` column")
        );
    }
    let mut found = Found::default();
    for (table, (columns, header, rows)) in sheets {
        let sheet = Sheet { table, header, columns, context, notation: table.notation(context.options) };
        // A row with no name, or with the name of the row above, goes on with that test.
        let mut name = "";
        let named: Vec<_> = rows
            .iter()
            .map(|row| {
                name = Some(row.cell(sheet.columns.id)).filter(|id| !id.is_empty()).unwrap_or(name);
                (name, *row)
            })
            .collect();
        for test in named.chunk_by(|a, b| a.0 == b.0) {
            let rows: Vec<_> = test.iter().map(|(_, row)| *row).collect();
            found.extend(sheet.test(test[0].0, &rows));
        }
    }
    Ok(found)
}

struct Sheet<'a> {
    table: &'a Table,
    header: &'a Row,
    columns: Columns,
    context: &'a Context<'a>,
    notation: Notation,
}

impl Sheet<'_> {
    /// The place of a cell. In a text file, the line breaks in the cells before it move it down.
    fn place(&self, row: &Row, column: usize) -> Location {
        let breaks = row.cells.iter().take(column).map(|cell| cell.matches('\n').count()).sum::<usize>();
        self.table.location.at(row.line + if self.table.sheet.is_empty() { breaks } else { 0 })
    }

    fn test(&self, name: &str, rows: &[&Row]) -> Found<Script> {
        let file = &self.table.location.file;
        let id = [name, &self.table.sheet]
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or_else(|| file.to_string(), |name| format!("{file}::{name}"));
        let mut script = Script::new(id, self.place(rows[0], 0));
        let mut diagnostics = Vec::new();
        let mut clock = Duration::ZERO;
        for row in rows {
            script.links.extend(split_ids(row.cell(self.columns.links)));
            let holders =
                self.columns.script.into_iter().chain(self.columns.action).chain(self.columns.notes.iter().copied());
            let scripted = holders.clone().find(|&column| steps::recognise(row.cell(column)));
            let scripted = scripted.or(self
                .columns
                .script
                .filter(|&column| !row.cell(column).is_empty() && self.columns.action.is_none()));
            for &column in
                self.columns.notes.iter().filter(|&&column| Some(column) != scripted && !row.cell(column).is_empty())
            {
                script.notes.push((self.place(row, column), one_line(row.cell(column))));
            }
            if let Some(column) = scripted {
                diagnostics.extend(self.table.overflow(self.header, row));
                let text = if self.table.sheet.is_empty() {
                    row.cell(column).to_owned()
                } else {
                    row.cell(column).replace('\n', "\r")
                };
                let found = steps::read(&script.id, &self.place(row, column), &text, self.context);
                diagnostics.extend(found.diagnostics);
                for part in found.items {
                    script.steps.extend(part.steps);
                    script.notes.extend(part.notes);
                    script.void = script.void.take().or(part.void);
                }
            } else if let Some(time) = self.columns.time {
                if let Err(cause) = self.signal_row(row, time, &mut clock, &mut script) {
                    script.void = Some(Void::Invalid);
                    diagnostics.push(
                        Diagnostic::error("invalid-script", &self.place(row, 0), cause)
                            .help(format!("{} is evidence for nothing until this is mended", script.id)),
                    );
                }
            } else {
                diagnostics.extend(self.table.overflow(self.header, row));
                self.prose_row(row, &mut script);
            }
        }
        Found { items: vec![script], diagnostics }
    }

    /// Each action is followed by the expected results of the same number. Results with no number come last.
    fn prose_row(&self, row: &Row, script: &mut Script) {
        let entries = |column: Option<usize>, prose, phase| {
            let start = self.place(row, column.unwrap_or(0));
            let moves_down = usize::from(self.table.sheet.is_empty());
            numbered(row.cell(column)).into_iter().map(move |(number, offset, text)| {
                let action = Action::Opaque(Call { prose: Some(prose), ..Call::named(text) });
                (number, Step { action, location: start.at(start.line as usize + offset * moves_down), phase })
            })
        };
        let actions =
            entries(self.columns.action, Prose::Action, Phase::Main).map(|(number, step)| (number.unwrap_or(0), step));
        let mut main: Vec<_> = actions.collect();
        let is_numbered = main.iter().any(|(number, _)| *number > 0);
        let results = entries(self.columns.expected, Prose::Expectation, Phase::Main);
        main.extend(results.map(|(number, step)| (number.filter(|_| is_numbered).unwrap_or(u32::MAX), step)));
        main.sort_by_key(|(number, _)| *number);
        script.steps.extend(entries(self.columns.precondition, Prose::Action, Phase::Setup).map(|(_, step)| step));
        script.steps.extend(main.into_iter().map(|(_, step)| step));
        script.steps.extend(entries(self.columns.postcondition, Prose::Action, Phase::Teardown).map(|(_, step)| step));
    }

    fn signal_row(&self, row: &Row, time: usize, clock: &mut Duration, script: &mut Script) -> Result<(), String> {
        let location = self.place(row, 0);
        // An unquoted decimal comma moves every later value to the wrong signal.
        if let Some(overflow) = self.table.overflow(self.header, row) {
            return Err(overflow.message);
        }
        let mut push = |action| script.steps.push(Step { action, location: location.clone(), phase: Phase::Main });
        let now = if row.cell(time).is_empty() { *clock } else { self.time(row.cell(time), self.header.cell(time))? };
        if now < *clock {
            return Err(format!("the time {now} is before that of the row above, {clock}"));
        }
        // Rows are in order even at one time.
        push(Action::Wait(now - std::mem::replace(clock, now)));
        let is_other = |column: usize| {
            [Some(time), self.columns.id, self.columns.links].contains(&Some(column))
                || self.columns.notes.contains(&column)
        };
        let mut checks = Vec::new();
        for (column, heading) in self.header.cells.iter().enumerate().filter(|(column, heading)| {
            !is_other(*column) && !["", "step", "no"].contains(&heading_key(heading).as_str())
        }) {
            let cell = row.cell(column);
            if ["", "-"].contains(&cell) {
                continue;
            }
            let marked = ["expected", "expect"].iter().find_map(|word| {
                heading
                    .get(..word.len())
                    .filter(|start| start.eq_ignore_ascii_case(word))
                    .map(|_| &heading[word.len()..])
            });
            let (signal, unit) = split_unit(marked.unwrap_or(heading).trim_start_matches([' ', ':', '_', '.']));
            let is_output = matches!(self.context.signals.find(signal), Lookup::Found(id) if self.context.signals[id].direction == Some(Direction::Out));
            let value = self.value(cell, unit)?;
            let is_plain = matches!(value, Written::Compare(Comparer::Equal, _));
            let mention = Mention { signal: signal.to_owned(), message: None, value, line: location.line };
            match marked.is_some() || is_output {
                true => checks.push(Action::Check(mention)),
                false if is_plain => push(Action::Set(mention)),
                false => {
                    return Err(format!(
                        "`{cell}` is no value to set {signal} to; begin the heading with `expect` if it is a check"
                    ));
                }
            }
        }
        checks.into_iter().for_each(push);
        Ok(())
    }

    fn time(&self, cell: &str, heading: &str) -> Result<Duration, String> {
        let unit = split_unit(heading).1.or(heading_key(heading).strip_prefix("time").and_then(Unit::named));
        match (Duration::parse(cell), unit) {
            (Some(time), _) => Ok(time),
            (None, Some(unit)) => Duration::new(self.notation.number(cell)?, unit)
                .ok_or_else(|| format!("`{cell}` under `{heading}` is no time")),
            (None, None) if Num::parse(cell) == Some(Num::ZERO) => Ok(Duration::ZERO),
            (None, None) => Err(format!("the time `{cell}` has no unit; name it in the heading, as in `time [ms]`")),
        }
    }

    fn value(&self, cell: &str, unit: Option<Unit>) -> Result<Written, String> {
        let plain = |text: &str| {
            let text = text.trim();
            let is_numeric = text.contains(|c: char| c.is_ascii_digit())
                && text.chars().all(|c| c.is_ascii_digit() || "+-−,. '’".contains(c));
            let unit = unit.map(Unit::symbol).unwrap_or_default();
            if is_numeric {
                self.notation.number(text).map(|value| format!("{value} {unit}").trim_end().to_owned())
            } else {
                Ok(text.to_owned())
            }
        };
        let (sign, rest) = cell.split_at(cell.find(|c: char| !"=<>!≤≥≠".contains(c)).unwrap_or(cell.len()));
        match (Comparer::parse(sign), cell.split_once("..")) {
            (Some(comparer), _) => Ok(Written::Compare(comparer, plain(rest)?)),
            (None, Some((low, high))) => Ok(Written::Range(plain(low)?, plain(high)?)),
            (None, None) => Ok(Written::Compare(Comparer::Equal, plain(cell)?)),
        }
    }
}

/// `Speed [km/h]` as its name and unit.
fn split_unit(heading: &str) -> (&str, Option<Unit>) {
    let (name, rest) = heading.split_once(['[', '(']).unwrap_or((heading, ""));
    (name.trim(), Unit::named(rest.trim_end_matches([']', ')'])))
}

/// The entries of a cell, each with its number and the line that it begins on. A line with no number goes on with the
/// numbered entry above it.
fn numbered(cell: &str) -> Vec<(Option<u32>, usize, String)> {
    let mut entries: Vec<(Option<u32>, usize, String)> = Vec::new();
    for (offset, line) in cell.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty()) {
        let is_negative = line.strip_prefix('-').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let mut rest = if is_negative { line } else { line.trim_start_matches(['-', '*', '•']).trim_start() };
        let mut number = leading_number(rest);
        while let Some((count, text)) = number {
            // A list may run on within one line: "1. Set A. 2. Wait 1 s".
            let next = [". ", ") "].iter().filter_map(|mark| text.find(&format!(" {}{mark}", count + 1))).min();
            entries.push((Some(count), offset, text[..next.unwrap_or(text.len())].trim().to_owned()));
            rest = next.map_or("", |at| text[at..].trim_start());
            number = leading_number(rest);
        }
        if !rest.is_empty() {
            entries.push((entries.last().and_then(|last| last.0), offset, rest.to_owned()));
        }
    }
    entries.retain(|(_, _, text)| !["", "-", "n/a", "N/A", "none", "None", "None."].contains(&text.as_str()));
    entries
}

fn leading_number(line: &str) -> Option<(u32, &str)> {
    let line = line.strip_prefix("Step ").unwrap_or(line);
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
    let text = rest.strip_prefix(['.', ')', ':']).filter(|text| !text.starts_with(|c: char| c.is_ascii_digit()))?;
    Some((digits.parse().ok().filter(|number| *number < 10_000)?, text))
}
