//! Claimed links, from a table with a requirement column and a test column.

use shall_core::{Diagnostic, Location};

use crate::requirements::is_id;
use crate::table::{Row, read_tables};
use crate::{Found, Options, Source};

/// Headings of a column that holds requirement ids beside something else.
pub(crate) const REQUIREMENT_HEADINGS: &[&str] = &[
    "requirement",
    "requirements",
    "requirementid",
    "requirementids",
    "reqid",
    "reqids",
    "req",
    "reqs",
    "verifies",
    "covers",
    "linkedrequirements",
    "links",
    "traces",
    "trace",
    "reqgroundtruth",
];
const TEST_HEADINGS: &[&str] =
    &["test", "tests", "testid", "testids", "testcase", "testcases", "testcaseid", "testname", "tcid", "verifiedby"];

/// Somebody's claim that a test covers a requirement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The requirement's id.
    pub requirement: String,
    /// The test's id or name.
    pub test: String,
    /// Where the claim is made.
    pub location: Location,
}

/// The ids in a cell such as `R1`, `R1; R2`, `R1 R2` or `[R1, R2]`.
pub(crate) fn split_ids(cell: &str) -> Vec<String> {
    let unwrapped = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(cell);
    let ids = unwrapped.split([',', ';', '\n']).map(|id| id.trim().trim_matches(['\'', '"']));
    // The name of a test may hold blanks, so only a run of ids is split at them.
    let words = |entry| match str::split_whitespace(entry).collect::<Vec<_>>() {
        words if words.iter().all(|word| is_id(word)) => words,
        _ => vec![entry],
    };
    ids.flat_map(words).filter(|id| !["-", "–", "n/a", "N/A"].contains(id)).map(str::to_owned).collect()
}

/// Reads a links file.
pub fn read_links(source: &Source, options: &Options) -> Found<Link> {
    let tables = match read_tables(source, options) {
        Ok(tables) => tables,
        Err(error) => return error.into(),
    };
    let header = |row: &Row| row.column(REQUIREMENT_HEADINGS).zip(row.column(TEST_HEADINGS));
    let mut sheets = tables.iter().filter_map(|table| Some((table, table.under_header(header)?))).peekable();
    if let (None, Some(table)) = (sheets.peek(), tables.first()) {
        return table.missing_header("the columns `requirement` and `test`").into();
    }
    let mut found = Found::default();
    for (table, ((requirements, tests), header, rows)) in sheets {
        for row in rows {
            found.diagnostics.extend(table.overflow(header, row));
            let location = source.location.at(row.line);
            let (requirements, tests) = (split_ids(row.cell(requirements)), split_ids(row.cell(tests)));
            if requirements.is_empty() && !tests.is_empty() {
                found.diagnostics.push(Diagnostic::warning("broken-link", &location, "this link names no requirement"));
            }
            for requirement in requirements {
                let link = |test: &String| Link {
                    requirement: requirement.clone(),
                    test: test.clone(),
                    location: location.clone(),
                };
                found.items.extend(tests.iter().map(link));
            }
        }
    }
    found.or_warn_empty(source, "links")
}
