//! Requirement tables: an id column and a text column, recognised by their usual headings.

use shall_core::{Diagnostic, Requirement};

use super::demands;
use super::fields::{add_attribute, marks_heading};
use super::ids::{is_id, number};
use crate::table::{Row, Table, heading_key, is_total};
use crate::{Found, Options};

pub(super) const ID: &[&str] = &[
    "requirementid",
    "reqid",
    "id",
    "uid",
    "identifier",
    "objectidentifier",
    "objectid",
    "reqifforeignid",
    "foreignid",
    "puid",
    "iepuid",
    "absolutenumber",
    "key",
    "issuekey",
    "itemid",
    "workitemid",
    "requirementno",
    "requirementnumber",
    "reqno",
    "anforderungsid",
    "reference",
    "ref",
    "tag",
    "number",
    "no",
    "nr",
    "req",
    "requirementname",
    "requirement",
    "name",
];
pub(super) const TEXT: &[&str] = &[
    "requirementtext",
    "reqtext",
    "text",
    "objecttext",
    "reqiftext",
    "primarytext",
    "statement",
    "requirementstatement",
    "requirementdescription",
    "reqdescription",
    "requirement",
    "requirements",
    "description",
    "specification",
    "content",
    "body",
    "anforderung",
    "anforderungstext",
    "beschreibung",
    "summary",
];
const TITLE: &[&str] =
    &["title", "requirementtitle", "requirementname", "name", "objectheading", "heading", "feature", "summary"];

/// Headings of a column with a row's place in the outline, such as `3.1`.
const OUTLINE: &[&str] = &["objectnumber", "outlinenumber", "outline"];

const NAME_THE_COLUMNS: &str = "name them in shall.toml: [read] id_column = \"...\" and text_column = \"...\"";

#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub id: usize,
    text: usize,
    title: Option<usize>,
}

impl Columns {
    /// Gives a requirement the title and the attributes in its row.
    fn add_details(self, requirement: &mut Requirement, header: &Row, row: &Row) {
        let title = row.cell(self.title);
        // Some tools keep a short requirement in its title alone.
        match requirement.text.is_empty() && demands(title) {
            true => requirement.text = title.to_owned(),
            false => requirement.title = title.to_owned(),
        }
        requirement.informative = requirement.text.is_empty() && !requirement.title.is_empty();
        for (column, name) in header.cells.iter().enumerate() {
            if ![Some(self.id), Some(self.text), self.title].contains(&Some(column)) {
                add_attribute(requirement, name, row.cell(column));
            }
        }
    }
}

pub(super) fn columns(row: &Row, options: &Options) -> Option<Columns> {
    let chosen = |setting: &Option<String>| setting.as_ref().and_then(|heading| row.column(&[&heading_key(heading)]));
    let other_than = |headings: &[&str], taken: &[usize]| {
        headings.iter().filter_map(|heading| row.column(&[heading])).find(|column| !taken.contains(column))
    };
    let with_text = |id| Some((id, chosen(&options.text_column).or_else(|| other_than(TEXT, &[id]))?));
    let ids = [chosen(&options.id_column).or_else(|| row.column(ID)), row.cells.iter().position(|cell| cell == "#")];
    let (id, text) = ids.into_iter().flatten().find_map(with_text)?;
    Some(Columns { id, text, title: other_than(TITLE, &[id, text]) })
}

/// Reads every sheet that has the two columns. A workbook may hold others, such as a cover sheet.
pub(super) fn read(tables: &[Table], options: &Options) -> Result<Found<Requirement>, Diagnostic> {
    let sheets: Vec<_> = tables.iter().map(|table| read_table(table, options)).collect();
    if let Some(table) = tables.iter().max_by_key(|table| table.rows.len())
        && sheets.iter().all(Option::is_none)
    {
        return Err(table.missing_header("an id column and a text column").help(NAME_THE_COLUMNS));
    }
    let mut found = Found::default();
    let is_telling = |sheet: &Found<Requirement>| sheet.items.iter().any(tells);
    let has_telling = sheets.iter().flatten().any(is_telling);
    // A cover sheet or a glossary lists names and descriptions too.
    let lists_names = |table: &Table| {
        let heading = table.under_header(|row| columns(row, options).map(|columns| heading_key(row.cell(columns.id))));
        heading.is_some_and(|(heading, ..)| heading == "name")
    };
    for (table, sheet) in tables.iter().zip(sheets) {
        match sheet {
            Some(sheet) if has_telling && !is_telling(&sheet) && lists_names(table) => {
                let message = format!("the sheet `{}` is not read: it has neither ids nor demands", table.sheet);
                found.diagnostics.push(Diagnostic::note("skipped-sheet", &table.location, message));
            }
            Some(sheet) => found.extend(sheet),
            None => found.diagnostics.extend(passed_over(table)),
        }
    }
    Ok(found)
}

/// Whether an item shows its table to hold requirements.
pub(super) fn tells(item: &Requirement) -> bool {
    is_id(&item.id) || demands(&item.text)
}

/// The headings above a row. Their numbers show which lies in which.
#[derive(Default)]
struct Section(Vec<(usize, String)>);

impl Section {
    fn leave(&mut self, heading: &str, outline: &str) -> usize {
        let depth = number(outline).or(number(heading)).map_or(1, |(number, _)| number.split('.').count());
        self.0.retain(|(outer, _)| *outer < depth);
        depth
    }

    fn enter(&mut self, heading: &str, outline: &str) {
        let depth = self.leave(heading, outline);
        self.0.push((depth, heading.to_owned()));
    }

    /// The headings above an item. One that is a heading itself stands above those that follow.
    fn around(&mut self, item: &Requirement, outline: &str) -> Vec<String> {
        let is_heading = (item.text.is_empty() && !item.title.is_empty()) || item.attributes.iter().any(marks_heading);
        let heading = if item.title.is_empty() { &item.text } else { &item.title };
        let depth = is_heading.then(|| self.leave(heading, outline));
        let above = self.0.iter().map(|(_, heading)| heading.clone()).collect();
        self.0.extend(depth.map(|depth| (depth, heading.clone())));
        above
    }
}

/// The warning for a sheet that has demands and no header.
fn passed_over(table: &Table) -> Option<Diagnostic> {
    let row = table.rows.iter().find(|row| row.cells.len() > 1 && row.cells.iter().any(|cell| demands(cell)))?;
    let message = format!("the sheet `{}` is not read: it has no header with an id and a text column", table.sheet);
    Some(Diagnostic::warning("no-header", &table.location.at(row.line), message).help(NAME_THE_COLUMNS))
}

/// The columns of a second table below the first, which may have them in another order.
fn next_header(row: &Row, above: &Columns, header: &Row, options: &Options) -> Option<Columns> {
    let key = heading_key(row.cell(above.id));
    let is_heading = [ID, TEXT].iter().any(|known| known.contains(&key.as_str()))
        || (!key.is_empty() && header.column(&[&key]).is_some());
    is_heading.then(|| columns(row, options))?
}

pub(super) fn read_table(table: &Table, options: &Options) -> Option<Found<Requirement>> {
    let (mut columns, mut header, _) = table.under_header(|row| columns(row, options))?;
    let mut found = Found::<Requirement>::default();
    let mut section = Section::default();
    let mut outline = header.column(OUTLINE);
    let mut previous: Option<&Row> = None;
    let first = header;
    for row in table.rows.iter().skip_while(|row| !std::ptr::eq(*row, first)).skip(1) {
        if let Some(next) =
            next_header(row, &columns, header, options).or((row.cells == header.cells).then_some(columns))
        {
            (columns, header, outline) = (next, row, row.column(OUTLINE));
            continue;
        }
        if is_total(row) {
            continue;
        }
        let location = table.location.at(row.line);
        let (id, title) = (row.cell(columns.id), row.cell(columns.title));
        let mut text = row.cell(columns.text).to_owned();
        if let Some((mut warning, delimiter)) = table.overflow(header, row).zip(table.delimiter) {
            if columns.text + 1 == header.cells.len() {
                warning.message =
                    format!("{id} has more cells than the header; they are taken as the rest of its text");
                text = row.cells[columns.text..].join(&format!("{delimiter} "));
            }
            found.diagnostics.push(warning);
        }
        // An id cell merged over several rows holds one requirement.
        let above = previous.replace(row).filter(|above| above.cell(columns.id) == id && !table.sheet.is_empty());
        if let (Some(above), Some(last)) = (above, found.items.last_mut().filter(|last| last.id == id)) {
            if above.cell(columns.text) != text && !text.is_empty() {
                last.text = format!("{}\n{text}", last.text);
            }
            continue;
        }
        // A list may go on in rows of its own below the sentence that opens it.
        if let Some(last) = found.items.last_mut().filter(|_| id.is_empty() && !text.is_empty())
            && (last.text.ends_with(':') || text.starts_with(['-', '•', '*', '–']))
        {
            last.text = format!("{}\n{text}", last.text);
            continue;
        }
        let lone_cell = row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let is_sentence = text.split_whitespace().count() > 6 || demands(&text);
        if lone_cell && id.contains(' ') && demands(id) {
            let message = format!("this row has all its text in the id column and is not read: `{id:.40}`");
            found.diagnostics.push(Diagnostic::warning("missing-text", &location, message));
            continue;
        }
        if (id.is_empty() && !is_sentence) || (lone_cell && id.contains(' ')) {
            let first = row.cells.iter().find(|cell| !cell.is_empty()).map_or("", String::as_str);
            section.enter([title, &text].into_iter().find(|cell| !cell.is_empty()).unwrap_or(first), row.cell(outline));
            continue;
        }
        let id = if id.is_empty() { location.to_string() } else { id.to_owned() };
        if row.cell(columns.id).is_empty() {
            let message = format!("this requirement has no id; it is reported as {id}");
            found.diagnostics.push(Diagnostic::warning("missing-id", &location, message));
        }
        let mut requirement = Requirement { id, text, location, ..Requirement::default() };
        columns.add_details(&mut requirement, header, row);
        requirement.section = section.around(&requirement, row.cell(outline));
        if requirement.text.is_empty() && !requirement.informative {
            let message = format!("{} has no text", requirement.id);
            found.diagnostics.push(Diagnostic::warning("missing-text", &requirement.location, message));
        }
        found.items.push(requirement);
    }
    Some(found)
}
