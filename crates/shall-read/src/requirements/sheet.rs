//! Requirement tables: an id column and a text column, recognised by their usual headings.

use shall_core::{Diagnostic, Requirement};

use super::add_attribute;
use crate::table::{Row, Table, heading_key};
use crate::{Found, Options};

const ID: &[&str] = &[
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
const TEXT: &[&str] = &[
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

pub(super) struct Columns {
    id: usize,
    text: usize,
    title: Option<usize>,
}

pub(super) fn columns(row: &Row, options: &Options) -> Option<Columns> {
    let chosen = |setting: &Option<String>| setting.as_ref().and_then(|heading| row.column(&[&heading_key(heading)]));
    let other_than = |headings: &[&str], taken: &[usize]| {
        headings.iter().filter_map(|heading| row.column(&[heading])).find(|column| !taken.contains(column))
    };
    let id = chosen(&options.id_column).or_else(|| row.column(ID))?;
    let text = chosen(&options.text_column).or_else(|| other_than(TEXT, &[id]))?;
    Some(Columns { id, text, title: other_than(TITLE, &[id, text]) })
}

/// Reads every sheet that has the two columns. A workbook may hold others, such as a cover sheet.
pub(super) fn read(tables: &[Table], options: &Options) -> Result<Found<Requirement>, Diagnostic> {
    let mut sheets = tables.iter().filter_map(|table| read_table(table, options)).peekable();
    if let (None, Some(table)) = (sheets.peek(), tables.iter().max_by_key(|table| table.rows.len())) {
        return Err(table
            .missing_header("an id column and a text column")
            .help("name them in shall.toml: [read] id_column = \"...\" and text_column = \"...\""));
    }
    let mut found = Found::default();
    sheets.for_each(|sheet| found.extend(sheet));
    Ok(found)
}

pub(super) fn read_table(table: &Table, options: &Options) -> Option<Found<Requirement>> {
    let (columns, header, rows) = table.under_header(|row| columns(row, options))?;
    let mut found = Found::<Requirement>::default();
    let mut section = Vec::new();
    let mut previous: Option<&Row> = None;
    for row in rows {
        let location = table.location.at(row.line);
        let (id, title) = (row.cell(columns.id), row.cell(columns.title));
        let mut text = row.cell(columns.text).to_owned();
        if row.cells.len() > header.cells.len() && columns.text + 1 == header.cells.len() && table.sheet.is_empty() {
            let message = format!("{id} has more cells than the header; they are taken as the rest of its text");
            found
                .diagnostics
                .push(Diagnostic::warning("extra-cells", &location, message).help("put the text in quotes"));
            text = row.cells[columns.text..].join(", ");
        }
        // An id cell merged over several rows holds one requirement.
        let above = previous.replace(row).filter(|above| above.cell(columns.id) == id && !table.sheet.is_empty());
        if let (Some(above), Some(last)) = (above, found.items.last_mut().filter(|last| last.id == id)) {
            if above.cell(columns.text) != text {
                last.text = format!("{}\n{text}", last.text);
            }
            continue;
        }
        let lone_cell = row.cells.iter().filter(|cell| !cell.is_empty()).count() == 1;
        let is_sentence = text.split_whitespace().count() > 6 || text.contains(" shall ");
        if (id.is_empty() && !is_sentence) || (lone_cell && id.contains(' ')) {
            section = row.cells.iter().find(|cell| !cell.is_empty()).cloned().into_iter().collect();
            continue;
        }
        let id = if id.is_empty() { location.to_string() } else { id.to_owned() };
        if row.cell(columns.id).is_empty() {
            let message = format!("this requirement has no id; it is reported as {id}");
            found.diagnostics.push(Diagnostic::warning("missing-id", &location, message));
        }
        let informative = text.is_empty() && !title.is_empty();
        let title = title.to_owned();
        let mut requirement =
            Requirement { id, text, title, location, section: section.clone(), attributes: Vec::new(), informative };
        for (column, name) in header.cells.iter().enumerate() {
            if ![Some(columns.id), Some(columns.text), columns.title].contains(&Some(column)) {
                add_attribute(&mut requirement, name, row.cell(column));
            }
        }
        found.items.push(requirement);
    }
    Some(found)
}
