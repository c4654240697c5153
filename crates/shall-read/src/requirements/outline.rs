//! Finds requirements in a running document: under a heading with an id, in a paragraph that begins with one, or in a
//! table.

use shall_core::{Diagnostic, Requirement};

use super::{add_attribute, demands, sheet};
use crate::source::one_line;
use crate::table::{Row, Table, heading_key};
use crate::{Found, Options, Source};

pub(super) enum Kind {
    Heading(usize),
    Paragraph,
    /// A list item, with the number of lists around it.
    Item(usize),
    Table(Table),
}

pub(super) struct Block {
    pub kind: Kind,
    pub text: String,
    pub line: usize,
}

/// Fields that describe a requirement and are no part of what it demands.
const FIELDS: &[&str] = &[
    "asil",
    "sil",
    "dal",
    "status",
    "priority",
    "type",
    "category",
    "owner",
    "author",
    "version",
    "revision",
    "source",
    "parent",
    "parents",
    "verification",
    "verificationmethod",
    "verifiedby",
    "tags",
    "links",
    "trace",
    "traces",
    "satisfies",
    "derivedfrom",
    "rationale",
    "review",
    "reviewnote",
    "reviewnotes",
    "reviewer",
    "comment",
    "comments",
    "safety",
    "safetylevel",
    "variant",
    "release",
    "date",
    "title",
    "test",
    "tests",
    "component",
    "allocation",
];
/// Fields and sub-headings that hold the statement itself.
const STATEMENT: &[&str] = &["statement", "requirement", "text", "description", "requirementtext"];

/// Whether a word looks like `REQ-12`, `R1` or `SYS_PWR_003`, as opposed to a signal such as `Door1`.
pub(crate) fn is_id(word: &str) -> bool {
    let prefix: String = word.chars().take_while(char::is_ascii_alphabetic).collect();
    let separated = word.contains(['-', '_', '.', '/']) && word.ends_with(|c: char| !c.is_ascii_lowercase());
    let prefixed = prefix.chars().all(|c| c.is_ascii_uppercase()) || word[prefix.len()..].starts_with('-');
    !prefix.is_empty()
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && (word.contains(|c: char| c.is_ascii_digit()) || (word.len() > 4 && word.starts_with("REQ-")))
        && (prefixed || (separated && prefix.to_lowercase().contains("req")))
}

/// The id that a text begins with, and the rest. In running text the id has to be set off from the sentence.
fn split_id(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let text = ["Requirement ", "Req. ", "ID: "].iter().find_map(|lead| text.strip_prefix(lead)).unwrap_or(text);
    let bracketed = text.starts_with(['[', '(', '<']);
    let text = text.trim_start_matches(['[', '(', '<']);
    let end = text.find(|c: char| c.is_whitespace() || ":])>—–".contains(c)).unwrap_or(text.len());
    let (id, rest) = (text[..end].trim_end_matches('.'), &text[end..]);
    let body = rest.trim_start_matches(|c: char| c.is_whitespace() || ":])>—–-|".contains(c));
    let set_off = bracketed
        || rest[..rest.len() - body.len()] != *" "
        || !body.starts_with(|c: char| c.is_lowercase() || "=<>!".contains(c));
    (is_id(id) && set_off).then_some((id, body))
}

/// The id in brackets that a text ends with, and the text before it.
fn trailing_id(text: &str) -> Option<(&str, &str)> {
    let (before, id) = text.trim_end().trim_end_matches('.').strip_suffix([']', ')'])?.rsplit_once(['[', '('])?;
    is_id(id).then_some((id, before.trim()))
}

/// Whether two ids begin with the same letters, as those of one document do.
fn same_series(a: &str, b: &str) -> bool {
    a.chars().take_while(char::is_ascii_alphabetic).eq(b.chars().take_while(char::is_ascii_alphabetic))
}

/// The id and title in a heading such as `3.2 REQ-7: Horn` or `Horn [REQ-7]`.
fn heading_id(text: &str) -> Option<(&str, &str)> {
    let text = text.trim().trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').trim_start();
    let text = text.rsplit_once(" {#").map_or(text, |(text, _anchor)| text);
    let leading = || text.split_once(' ').filter(|(id, _)| is_id(id) && id.contains(['-', '_']));
    split_id(text).or_else(leading).or_else(|| trailing_id(text))
}

fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    (name.split_whitespace().count() <= 3).then(|| (name.trim(), value.trim()))
}

struct Open {
    requirement: Requirement,
    /// The level of its heading; `None` if it began in a paragraph.
    level: Option<usize>,
    /// The depth of the list item that it began in; 0 outside lists.
    depth: usize,
    /// Whether the text now belongs to its notes.
    in_notes: bool,
}

struct Walk<'a> {
    source: &'a Source,
    found: Found<Requirement>,
    headings: Vec<(usize, String)>,
    open: Option<Open>,
}

pub(super) fn requirements(blocks: Vec<Block>, source: &Source, options: &Options) -> Found<Requirement> {
    let mut walk = Walk { source, found: Found::default(), headings: Vec::new(), open: None };
    for block in blocks {
        match &block.kind {
            Kind::Heading(level) => walk.heading(*level, &one_line(&block.text), block.line),
            Kind::Table(table) => walk.table(table, options),
            Kind::Paragraph | Kind::Item(_) => walk.text(&block),
        }
    }
    walk.close();
    walk.found
}

impl Walk<'_> {
    fn section(&self) -> Vec<String> {
        self.headings.iter().map(|(_, heading)| heading.clone()).collect()
    }

    fn begin(&mut self, id: &str, line: usize, level: Option<usize>) -> &mut Open {
        self.open_section(level);
        self.close();
        let location = self.source.location.at(line);
        let requirement =
            Requirement { id: id.to_owned(), location, section: self.section(), ..Requirement::default() };
        self.open.insert(Open { requirement, level, depth: 0, in_notes: false })
    }

    /// A heading such as `CAN1 Interface` turns out to be a section once a requirement begins right below it.
    fn open_section(&mut self, inner: Option<usize>) {
        let is_section = |open: &mut Open| {
            let Requirement { text, title, attributes, .. } = &open.requirement;
            let encloses = open.level.is_some_and(|own| inner.is_none_or(|inner| own < inner));
            encloses && text.is_empty() && attributes.is_empty() && !demands(title)
        };
        if let Some(Open { requirement, level: Some(level), .. }) = self.open.take_if(is_section) {
            self.headings.push((level, one_line(&format!("{} {}", requirement.id, requirement.title))));
            // Tests may link to a heading such as `SYS-4 Lighting`.
            if requirement.id.contains(['-', '_']) {
                self.found.items.push(Requirement { informative: true, ..requirement });
            }
        }
    }

    fn close(&mut self) {
        if let Some(Open { mut requirement, .. }) = self.open.take() {
            if requirement.text.is_empty() {
                requirement.text = std::mem::take(&mut requirement.title);
            }
            // A statement that is one item among its fields is no list.
            if let Some(item) = requirement.text.strip_prefix("- ").filter(|item| !item.contains('\n')) {
                requirement.text = item.to_owned();
            }
            self.found.items.push(requirement);
        }
    }

    fn heading(&mut self, level: usize, text: &str, line: usize) {
        let id = heading_id(text);
        if let (None, Some(open)) = (id, self.open.as_mut().filter(|open| open.level.is_some_and(|own| own < level))) {
            open.in_notes = !STATEMENT.contains(&heading_key(text).as_str());
            return;
        }
        self.open_section(Some(level));
        self.close();
        self.headings.retain(|(outer, _)| *outer < level);
        match id {
            Some((id, title)) => self.begin(id, line, Some(level)).requirement.title = title.to_owned(),
            None => self.headings.push((level, text.to_owned())),
        }
    }

    fn table(&mut self, table: &Table, options: &Options) {
        // A table of its own for each requirement has the field names down its first column.
        let column = |index: usize| Row {
            line: table.rows.first().map_or(0, |row| row.line),
            cells: table.rows.iter().map(|row| row.cell(index).to_owned()).collect(),
        };
        let is_form = table.rows.iter().all(|row| row.cells.len() <= 2);
        let turned = Table { rows: vec![column(0), column(1)], ..table.clone() };
        let found = sheet::read_table(table, options)
            .filter(|found| found.items.iter().any(|item| is_id(&item.id) || demands(&item.text)));
        if let Some(mut found) = found.or_else(|| sheet::read_table(&turned, options).filter(|_| is_form)) {
            self.open_section(None);
            self.close();
            found.items.iter_mut().for_each(|requirement| requirement.section = self.section());
            return self.found.extend(found);
        }
        for row in &table.rows {
            let joint = if is_form { ": " } else { " | " };
            let is_header = ["attribute", "field", "property", "key"].contains(&heading_key(row.cell(0)).as_str());
            if !is_header {
                self.text(&Block { kind: Kind::Paragraph, text: row.cells.join(joint), line: row.line });
            }
        }
    }

    fn text(&mut self, block: &Block) {
        let depth = if let Kind::Item(depth) = block.kind { depth } else { 0 };
        let is_item = depth > 0;
        for (offset, line) in block.text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty()) {
            let number = block.line + offset;
            let begins = |(id, text): &(&str, &str)| {
                demands(text) || self.open.as_ref().is_none_or(|open| !open.takes(id, line, offset, depth))
            };
            if let Some((id, text)) = split_id(line).filter(begins) {
                let open = self.begin(id, number, None);
                (open.requirement.text, open.depth) = (text.to_owned(), depth);
                continue;
            }
            // A paragraph with an id of its own ends there, unless a list or its fields follow.
            let is_field =
                field(line).is_some_and(|(name, _)| [FIELDS, STATEMENT].concat().contains(&heading_key(name).as_str()));
            let finished = |open: &Open| {
                open.level.is_none() && demands(&open.requirement.text) && !open.requirement.text.ends_with(':')
            };
            let is_sibling =
                |open: &Open| is_item && depth <= open.depth && open.requirement.text.ends_with(|c| c != ':');
            let is_tagged = |open: &Open| {
                finished(open) && trailing_id(&block.text).is_some_and(|(id, _)| same_series(id, &open.requirement.id))
            };
            let ends =
                |open: &Open| is_sibling(open) || is_tagged(open) || (!is_item && !demands(line) && finished(open));
            if offset == 0 && !is_field && self.open.as_ref().is_some_and(ends) {
                self.close();
            }
            match &mut self.open {
                Some(open) => open.add(line, number, offset == 0, is_item),
                None if demands(&block.text) => return self.unnamed(block, depth),
                None => {}
            }
        }
    }

    fn unnamed(&mut self, block: &Block, depth: usize) {
        // A sentence may end with its id. One such as `(KL15)` with no separator is more likely a signal.
        if let Some((id, text)) = trailing_id(&block.text).filter(|(id, _)| id.contains('-') || id.starts_with('R')) {
            let open = self.begin(id, block.line, None);
            (open.requirement.text, open.depth) = (one_line(text), depth);
            return;
        }
        let location = self.source.location.at(block.line);
        let message = format!("this demand has no id; it is reported as {location}");
        self.found.diagnostics.push(Diagnostic::warning("missing-id", &location, message));
        self.begin(&location.to_string(), block.line, None).requirement.text = one_line(&block.text);
        if !block.text.trim_end().ends_with(':') {
            self.close();
        }
    }
}

impl Open {
    /// Whether a line that begins like an id and demands nothing, such as `KL15: on`, belongs to this requirement.
    fn takes(&self, id: &str, line: &str, offset: usize, depth: usize) -> bool {
        let text = &self.requirement.text;
        let is_next = same_series(id, &self.requirement.id);
        if self.in_notes {
            return self.level.is_some();
        }
        let runs_on = offset > 0 && !text.ends_with('.') && !(is_next && line.contains(&format!("{id}:")));
        let in_body = text.ends_with(':') || (!text.is_empty() && (self.level.is_some() || depth > self.depth));
        runs_on || (in_body && !is_next && !id.contains('-'))
    }

    fn add(&mut self, mut line: &str, number: usize, begins_block: bool, is_item: bool) {
        let requirement = &mut self.requirement;
        // A definition list puts a colon before the text.
        line = line.strip_prefix(": ").unwrap_or(line);
        if let Some((name, value)) = field(line) {
            let key = heading_key(name);
            let leads = is_item && requirement.text.is_empty() && !demands(value);
            if STATEMENT.contains(&key.as_str()) {
                (line, self.in_notes) = (value, false);
            } else if FIELDS.contains(&key.as_str()) || leads {
                // Whatever follows a field that comes after the statement belongs to that field.
                self.in_notes = !requirement.text.is_empty();
                return add_attribute(requirement, name, value);
            }
        }
        self.in_notes &= !(begins_block && demands(line));
        if self.in_notes || line.is_empty() {
            return;
        }
        if requirement.text.is_empty() {
            requirement.location = requirement.location.at(number);
        } else {
            requirement.text.push(if begins_block { '\n' } else { ' ' });
        }
        if is_item && begins_block {
            requirement.text.push_str("- ");
        }
        requirement.text.push_str(line);
    }
}
