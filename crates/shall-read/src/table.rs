//! CSV files and spreadsheets as rows of text, and the search for their header.

use std::collections::BTreeMap;
use std::io::Cursor;

use calamine::{Data, Reader, Sheets, Xlsx, XlsxError};
use shall_core::{Diagnostic, Location, Num};

use crate::source::Lines;
use crate::{Options, Source};

pub(crate) const EXTENSIONS: &[&str] = &["csv", "tsv", "xlsx", "xlsm", "xls", "ods"];

/// How many rows with content may stand above a header.
const HEADER_SEARCH_ROWS: usize = 40;

/// One row with content.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Its line in a text file, or its number in a sheet.
    pub line: usize,
    /// Its cells, trimmed.
    pub cells: Vec<String>,
}

impl Row {
    /// A cell; blank where the row has none or there is no such column.
    pub fn cell(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }

    /// The column whose heading comes first in `headings`, which are written in lower case without separators.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        let keys: Vec<_> = self.cells.iter().map(|cell| heading_key(cell)).collect();
        headings.iter().find_map(|heading| keys.iter().position(|key| key == heading))
    }
}

/// A CSV file, or one sheet of a workbook. Blank rows are left out.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The file.
    pub location: Location,
    /// The sheet's name; blank for a CSV file.
    pub sheet: String,
    /// What stands between the cells of a text file; `None` for a sheet.
    pub delimiter: Option<char>,
    /// The rows.
    pub rows: Vec<Row>,
}

impl Table {
    /// The first row that `recognise` takes for a header, what it made of it, and the rows below.
    /// A header that is repeated further down, as in joined exports, is left out.
    pub fn under_header<T>(&self, recognise: impl Fn(&Row) -> Option<T>) -> Option<(T, &Row, Vec<&Row>)> {
        let mut candidates = self.rows.iter().take(HEADER_SEARCH_ROWS).enumerate();
        let (index, columns) = candidates.find_map(|(index, row)| Some((index, recognise(row)?)))?;
        let header = &self.rows[index];
        Some((columns, header, self.rows[index + 1..].iter().filter(|row| row.cells != header.cells).collect()))
    }

    /// The error for a table whose header was not found.
    pub(crate) fn missing_header(&self, wanted: &str) -> Diagnostic {
        let widest = self.rows.iter().take(HEADER_SEARCH_ROWS).rev().max_by_key(|row| row.cells.len());
        let (line, cells) = widest.map_or((0, &[][..]), |row| (row.line, &row.cells[..]));
        let seen: Vec<String> = cells.iter().take(8).map(|cell| format!("`{cell:.30}`")).collect();
        let message = format!("no header with {wanted} was found; this row has {}", seen.join(", "));
        Diagnostic::error("no-header", &self.location.at(line), message)
    }

    /// The warning for a row of a text file that is wider than its header, so that its cells may have moved.
    pub(crate) fn overflow(&self, header: &Row, row: &Row) -> Option<Diagnostic> {
        let delimiter = self.delimiter?;
        let extra = row.cells.iter().skip(header.cells.len()).find(|cell| !cell.is_empty())?;
        let message = format!("this row has more cells than the header; `{extra:.30}` is under no heading");
        let help = match delimiter {
            '|' => "write a `|` inside a cell as `\\|`, or give the column a heading".to_owned(),
            _ => format!("put a cell that holds {delimiter:?} in quotes, or give the column a heading"),
        };
        Some(Diagnostic::warning("extra-cells", &self.location.at(row.line), message).help(help))
    }

    /// How the table writes numbers. Its own numbers show the decimal mark, unless the settings give it.
    pub(crate) fn notation(&self, options: &Options) -> Notation {
        let cells = || self.rows.iter().flat_map(|row| &row.cells);
        let shows = |mark: char| cells().any(|cell| is_decimal(cell, mark) && !is_grouped(cell, mark));
        let shown = match (shows(','), shows('.')) {
            (true, false) => Some(','),
            (false, true) => Some('.'),
            _ => None,
        };
        Notation { decimal_mark: options.decimal.or(shown), delimiter: self.delimiter }
    }
}

/// How one table writes its numbers.
#[derive(Clone, Copy)]
pub(crate) struct Notation {
    decimal_mark: Option<char>,
    delimiter: Option<char>,
}

impl Notation {
    /// A cell's number. The error says what is wrong.
    pub(crate) fn number(self, cell: &str) -> Result<Num, String> {
        match (self.delimiter, self.decimal_mark) {
            // A workbook's numeric cells arrive with a point, whatever its author sees.
            (None, mark) => Num::parse(cell).map_or_else(|| number(cell, mark), Ok),
            // Semicolons are saved where a point stands between thousands.
            (Some(';'), None) if is_grouped(cell, '.') && is_decimal(cell, '.') => Err(ambiguous(cell)),
            (_, mark) => number(cell, mark),
        }
    }
}

fn ambiguous(cell: &str) -> String {
    format!("`{cell}` can be a decimal or thousands; set `decimal = \",\"` or `\".\"` under [read]")
}

/// A heading in lower case, without separators and without a remark in brackets.
pub fn heading_key(heading: &str) -> String {
    let heading = heading.split(['(', '[']).next().unwrap_or_default();
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_decimal(cell: &str, mark: char) -> bool {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    cell.trim_start_matches(['-', '+', '−']).split_once(mark).is_some_and(|(whole, rest)| digits(whole) && digits(rest))
}

/// Whether a cell can be a whole number with `mark` between its thousands.
fn is_grouped(cell: &str, mark: char) -> bool {
    let mut groups = cell.trim_start_matches(['-', '+', '−']).split(mark);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let leads =
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && digits(first) && !first.starts_with('0'));
    leads && cell.contains(mark) && groups.all(|group| group.len() == 3 && digits(group))
}

/// A cell's number, with a decimal comma or thousands separators as people save them. The error says what is wrong.
fn number(cell: &str, decimal_mark: Option<char>) -> Result<Num, String> {
    let text: String = cell.chars().filter(|c| !c.is_whitespace() && !matches!(c, '\'' | '’')).collect();
    let last_mark = text.rfind(['.', ',']).map(|at| char::from(text.as_bytes()[at]));
    let mark = match (last_mark, decimal_mark) {
        (Some(last), _) if text.contains('.') && text.contains(',') => last,
        (Some(last), _) if text.matches(last).count() > 1 && is_grouped(&text, last) => ' ',
        (Some(','), None) if is_grouped(&text, ',') => return Err(ambiguous(cell)),
        (Some(last), Some(mark)) if last != mark && is_grouped(&text, last) => mark,
        (last, _) => last.unwrap_or('.'),
    };
    let plain: String = text.chars().filter(|&c| c == mark || !matches!(c, '.' | ',')).collect();
    Num::parse(&plain.replace(',', ".")).ok_or_else(|| format!("`{cell}` is not a number"))
}

/// Reads a CSV file, or every sheet of a workbook. Tables with no content are left out.
pub fn read_tables(source: &Source, options: &Options) -> Result<Vec<Table>, Diagnostic> {
    let is_workbook = source.bytes.starts_with(b"PK") || source.bytes.starts_with(b"\xD0\xCF\x11\xE0");
    let mut tables = if is_workbook || !matches!(source.extension().as_str(), "csv" | "tsv") {
        workbook(source)?
    } else {
        vec![delimited(&source.location, &source.text(options)?, options)?]
    };
    for table in &mut tables {
        for row in &mut table.rows {
            row.cells.truncate(row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        }
        // A table copied from a chat or a wiki keeps its code fence.
        let is_fence =
            |row: &Row| row.cells.len() == 1 && row.cell(0).starts_with("```") && !row.cell(0).contains('\n');
        table.rows.retain(|row| !row.cells.is_empty() && !is_fence(row));
    }
    tables.retain(|table| !table.rows.is_empty());
    Ok(tables)
}

fn clean(cell: &str) -> String {
    let cell = cell.replace("_x000D_", "\r").replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ");
    let cell = cell.replace(['\u{feff}', '\u{200b}'], "");
    // Excel's way of keeping a cell as text in a CSV file.
    let cell = cell.trim();
    cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).to_owned()
}

fn delimited(location: &Location, text: &str, options: &Options) -> Result<Table, Diagnostic> {
    let first_line = text.lines().next().unwrap_or_default();
    let declared = first_line.trim_matches('"').strip_prefix("sep=").and_then(|rest| rest.chars().next());
    let text = if declared.is_some() { &text[first_line.len()..] } else { text };
    let delimiter = declared.or(options.delimiter).unwrap_or_else(|| guess_delimiter(text));
    if let Some(at) = unclosed_quote(text, delimiter) {
        let message = "a quotation mark opens a cell here and is never closed, which would swallow the rows below";
        return Err(Diagnostic::error("csv-syntax", &location.at(Lines::new(text).of(at)), message)
            .help("close it, or write a quotation mark inside a quoted cell twice"));
    }
    let rows = split_rows(text, delimiter, usize::MAX);
    Ok(Table { location: location.clone(), sheet: String::new(), delimiter: Some(delimiter), rows })
}

/// The quote that opens a cell and is closed by nothing, or only by a quote in the middle of a later line's cell.
fn unclosed_quote(text: &str, delimiter: char) -> Option<usize> {
    let (mut open, mut at_start) = (None, true);
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (open, c) {
            (None, '"') if at_start => open = Some(at),
            (Some(start), '"') if chars.next_if(|(_, next)| *next == '"').is_none() => {
                let next = text[at + 1..].chars().find(|&next| next != ' ');
                if next.is_some_and(|next| next != delimiter && next != '\n') && text[start..at].contains('\n') {
                    return open;
                }
                open = None;
            }
            _ => {}
        }
        at_start = c == delimiter || c == '\n' || (at_start && c == ' ');
    }
    open
}

fn split_rows(text: &str, delimiter: char, most: usize) -> Vec<Row> {
    // The CSV parser takes one byte as its delimiter, so a wider one is swapped for the unit separator. Blanks between
    // a delimiter and an opening quote are dropped, or the quote would count as text.
    const STAND_IN: char = '\u{1f}';
    let prepared = drop_blanks_before_quotes(text, delimiter).replace(delimiter, "\u{1f}");
    let lines = Lines::new(&prepared);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(STAND_IN as u8)
        .has_headers(false)
        .flexible(true)
        .from_reader(prepared.as_bytes());
    let row = |record: csv::StringRecord| {
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank_lines = prepared.as_bytes().iter().skip(start).take_while(|&&byte| byte == b'\n').count();
        let cells = record.iter().map(|cell| clean(&cell.replace(STAND_IN, delimiter.encode_utf8(&mut [0; 4]))));
        Row { line: lines.of(start + blank_lines), cells: cells.collect() }
    };
    reader.records().map_while(Result::ok).take(most).map(row).collect()
}

fn drop_blanks_before_quotes(text: &str, delimiter: char) -> String {
    let mut result = String::with_capacity(text.len());
    let mut quoted = false;
    for c in text.chars() {
        if c == '"' {
            let kept = result.trim_end_matches(' ');
            let opens = kept.is_empty() || kept.ends_with([delimiter, '\n']);
            if !quoted && opens {
                result.truncate(kept.len());
            }
            quoted = !quoted && (opens || result.ends_with('"'));
        }
        result.push(c);
    }
    result
}

/// The delimiter under which some early row looks most like a header: several short cells, with rows as wide below.
fn guess_delimiter(text: &str) -> char {
    let sample = &text[..text.floor_char_boundary(64 << 10)];
    let mut candidates = vec![',', ';', '\t', '|'];
    for c in sample.lines().take(HEADER_SEARCH_ROWS).flat_map(str::chars) {
        if (!c.is_ascii() || "~^\u{1f}".contains(c)) && !candidates.contains(&c) && candidates.len() < 12 {
            candidates.push(c);
        }
    }
    let score = |delimiter: char| {
        let rows = split_rows(sample, delimiter, 2 * HEADER_SEARCH_ROWS);
        let is_heading = |cell: &String| cell.len() <= 60 && !cell.contains([';', '\t', '"']);
        let score_of = |(index, row): (usize, &Row)| {
            let named = row.cells.iter().filter(|cell| !cell.is_empty()).count();
            let alike = rows[index..].iter().filter(|other| other.cells.len() == row.cells.len()).count();
            (named > 1 && row.cells.iter().all(is_heading)).then_some((alike, named))
        };
        rows.iter().enumerate().filter_map(score_of).max()
    };
    candidates.into_iter().rev().max_by_key(|&delimiter| score(delimiter)).unwrap_or(',')
}

fn workbook(source: &Source) -> Result<Vec<Table>, Diagnostic> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Diagnostic::error("bad-workbook", &source.location, format!("this workbook cannot be opened: {error}"))
            .help("open it in a spreadsheet program and save it again as .xlsx, without a password")
    };
    let mut book =
        calamine::open_workbook_auto_from_rs(Cursor::new(&source.bytes[..])).map_err(|error| unreadable(&error))?;
    let mut tables = Vec::new();
    for sheet in book.sheet_names() {
        let rows = match &mut book {
            Sheets::Xlsx(book) => match xlsx_rows(book, &sheet) {
                Err(XlsxError::NotAWorksheet(_)) => continue,
                rows => rows.map_err(|error| unreadable(&error))?,
            },
            book => {
                let range = book.worksheet_range(&sheet).map_err(|error| unreadable(&error))?;
                let rows = range.rows().zip(range.start().map_or(0, |start| start.0) as usize + 1..);
                rows.map(|(cells, line)| Row { line, cells: cells.iter().map(cell_text).collect() }).collect()
            }
        };
        tables.push(Table { location: source.location.clone(), sheet, delimiter: None, rows });
    }
    Ok(tables)
}

/// Reads cell by cell, since one stray cell far from the others would make a grid of the whole sheet fill the memory.
fn xlsx_rows(book: &mut Xlsx<Cursor<&[u8]>>, sheet: &str) -> Result<Vec<Row>, XlsxError> {
    let mut rows: BTreeMap<u32, BTreeMap<u32, String>> = BTreeMap::new();
    {
        let mut reader = book.worksheet_cells_reader(sheet)?;
        while let Some(cell) = reader.next_cell()? {
            let ((row, column), text) = (cell.get_position(), cell_text(&cell.get_value().clone().into()));
            if !text.is_empty() {
                rows.entry(row).or_default().insert(column, text);
            }
        }
    }
    // A cell merged downwards belongs to each of its rows. One merged sideways is a single column's.
    for region in book.merge_cells_by_sheet_name(sheet).unwrap_or_default() {
        let (top, column) = region.start;
        let Some(text) = rows.get(&top).and_then(|cells| cells.get(&column)).cloned() else { continue };
        for (_, cells) in rows.range_mut(top..=region.end.0.max(top)) {
            cells.insert(column, text.clone());
        }
    }
    let mut columns: Vec<u32> = rows.values().flat_map(BTreeMap::keys).copied().collect();
    columns.sort_unstable();
    columns.dedup();
    let row = |(index, mut cells): (u32, BTreeMap<u32, String>)| {
        let width = columns.partition_point(|column| Some(column) <= cells.keys().next_back());
        let cells = columns[..width].iter().map(|column| cells.remove(column).unwrap_or_default());
        Row { line: index as usize + 1, cells: cells.collect() }
    };
    Ok(rows.into_iter().map(row).collect())
}

fn cell_text(cell: &Data) -> String {
    match cell {
        // Spreadsheets keep 15 digits; the rest is the noise of binary fractions.
        Data::Float(value) => Num::parse(&format!("{value:.14e}")).map_or_else(|| value.to_string(), |n| n.to_string()),
        other => clean(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(text: &str) -> Vec<(usize, String)> {
        let tables = read_tables(&Source::new("t.csv", text.into()), &Options::default()).unwrap();
        tables[0].rows.iter().map(|row| (row.line, row.cells.join("|"))).collect()
    }

    #[test]
    fn finds_the_delimiter_and_the_lines() {
        let expected = [(1, "id|text".to_owned()), (3, "R1|a, b,\nc".to_owned()), (5, "R2|d, e".to_owned())];
        for delimiter in [",", ";", "\t", "α", ", "] {
            let text = "id§text\r\n\r\nR1§\"a, b,\r\nc\"\r\nR2§\"d, e\"\r\n".replace('§', delimiter);
            assert_eq!(cells(&text), expected, "{delimiter}");
        }
        assert_eq!(cells("id;text\nR1;a, b\nR2;c, d\n")[1].1, "R1|a, b");
    }

    #[test]
    fn an_unclosed_quote_is_an_error_at_its_line() {
        let source = Source::new("t.csv", b"id,text\nR1,\"open\nR2,next\n".to_vec());
        assert_eq!(read_tables(&source, &Options::default()).unwrap_err().location.line, 2);
    }

    #[test]
    fn numbers_as_people_save_them() {
        for (cell, mark, value) in [
            ("0,125", None, "0.125"),
            ("1.234,5", None, "1234.5"),
            ("1,234", Some('.'), "1234"),
            ("1.000", Some(','), "1000"),
            ("1 000", None, "1000"),
            ("1,000,000", None, "1000000"),
        ] {
            assert_eq!(number(cell, mark).unwrap().to_string(), value);
        }
        assert!(number("1,234", None).unwrap_err().contains("[read]"));
    }
}
