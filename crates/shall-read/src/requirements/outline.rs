//! Finds requirements in a running document: under a heading with an id, in a paragraph that begins with one, or in a
//! table.

use rustc_hash::FxHashSet;
use shall_core::{Diagnostic, Quantity, Requirement};

use super::fields::{STATEMENT, add_attribute, describes, field, is_field};
use super::ids::{clause_number, heading_id, is_id, number, same_series, split_id, trailing_id};
use super::{demands, has_word, tables};
use crate::document::{Block, Kind};
use crate::source::one_line;
use crate::table::{Row, Table, heading_key};
use crate::{Found, Options, Source};

/// Words with which a paragraph goes on from the one before it.
const GOES_ON: &[&str] = &[
    "otherwise",
    "else",
    "it",
    "its",
    "this",
    "these",
    "that",
    "they",
    "then",
    "however",
    "but",
    "and",
    "or",
    "except",
    "exception",
    "exceptions",
    "unless",
    "only",
    "also",
    "additionally",
    "furthermore",
    "afterwards",
    "thereafter",
    "in this",
    "in that",
    "in all other",
    "in addition",
    "after that",
    "after this",
    "the same",
    "the above",
];
/// Words that show a short line to be a condition or a statement, and no title.
const NO_TITLE: &[&str] = &[
    "when", "if", "while", "unless", "until", "only", "during", "in", "at", "on", "off", "with", "without", "after",
    "before", "above", "below", "is", "are", "has", "shall", "must", "should", "will",
];

/// How far back demands that share a name are counted.
const MAX_NAMESAKES: usize = 1000;

/// What the line of a block counts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counted {
    /// Lines of the file, so that each line within the block has its own number.
    Lines,
    /// Paragraphs or pages.
    Blocks,
}

struct Open {
    requirement: Requirement,
    /// The level of its heading; `None` if it began in a paragraph.
    level: Option<usize>,
    /// The depth of the list item that it began in; 0 outside lists.
    depth: usize,
    /// Whether the text now belongs to its notes.
    in_notes: bool,
    /// Whether its id stands apart from its text, like a heading, so that any demand below belongs to it.
    is_headed: bool,
    /// Whether the rows of a table that it announces are being read.
    is_in_table: bool,
}

struct Walk<'a> {
    source: &'a Source,
    found: Found<Requirement>,
    headings: Vec<(usize, String)>,
    open: Option<Open>,
    counted: Counted,
    /// Whether the document has no ids, so that the numbers of its headings serve.
    is_numbered: bool,
    /// The header of the last table of requirements, which the next table may go on under.
    header: Option<Row>,
}

pub(super) fn requirements(
    blocks: &[Block],
    counted: Counted,
    source: &Source,
    options: &Options,
) -> Found<Requirement> {
    let found = walk(blocks, counted, false, source, options);
    let has_no_ids = !found.items.is_empty() && found.items.iter().all(|item| !is_id(&item.id));
    if has_no_ids { walk(blocks, counted, true, source, options) } else { found }
}

/// Whether a line belongs to a table of contents.
fn is_contents(line: &str) -> bool {
    line.ends_with(|c: char| c.is_ascii_digit()) && ["....", ". . . .", "……"].iter().any(|leader| line.contains(leader))
}

fn goes_on(line: &str) -> bool {
    if line.starts_with(char::is_lowercase) && !demands(line) {
        return true;
    }
    let line = line.to_lowercase();
    let is_whole = |rest: &str| !rest.starts_with(char::is_alphanumeric);
    let about_document =
        ["section", "chapter", "document"].iter().any(|part| line.starts_with(&format!("this {part}")));
    !about_document && GOES_ON.iter().any(|words| line.strip_prefix(words).is_some_and(is_whole))
}

/// Whether a text has a number with a unit, such as `20 ms` or `5V`.
fn has_quantity(text: &str) -> bool {
    let words: Vec<_> = text.split_whitespace().map(|word| word.trim_matches(['(', ')', ',', '.', ';'])).collect();
    let is_one = |words: &[&str]| Quantity::parse(&words.join(" ")).is_some_and(|quantity| quantity.unit.is_some());
    words.chunks(1).chain(words.windows(2)).any(is_one)
}

fn is_title(text: &str) -> bool {
    (1..=10).contains(&text.split_whitespace().count())
        && !text.contains(['\n', '=', '<', '>', ':', ',', '.'])
        && !has_word(text, NO_TITLE)
}

fn walk(
    blocks: &[Block],
    counted: Counted,
    is_numbered: bool,
    source: &Source,
    options: &Options,
) -> Found<Requirement> {
    let found = Found::default();
    let mut walk = Walk { source, found, headings: Vec::new(), open: None, counted, is_numbered, header: None };
    for block in blocks {
        // Authors give a numbered clause the style of a heading.
        let is_clause = || demands(&block.text) && block.text.ends_with('.') && heading_id(&block.text).is_none();
        match &block.kind {
            Kind::Heading(_) if is_contents(&block.text) => {}
            Kind::Heading(_) if is_clause() => walk.text(block),
            Kind::Heading(level) => walk.heading(*level, &one_line(&block.text), block.line),
            Kind::Table(table) => walk.table(table, options),
            Kind::Paragraph | Kind::Item(_) => walk.text(block),
        }
    }
    walk.close();
    without_mentions(walk.found)
}

/// A change history or a traceability table names requirements that are stated elsewhere in the document.
fn without_mentions(mut found: Found<Requirement>) -> Found<Requirement> {
    let stated: FxHashSet<String> =
        found.items.iter().filter(|item| demands(&item.text)).map(|item| item.id.clone()).collect();
    for mention in found.items.extract_if(.., |item| stated.contains(&item.id) && !demands(&item.text)) {
        let message = format!("this is taken for a mention of {}, which is stated elsewhere in the file", mention.id);
        found.diagnostics.push(Diagnostic::note("repeated-id", &mention.location, message).about(&mention.id));
    }
    found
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
        self.open.insert(Open { requirement, level, depth: 0, in_notes: false, is_headed: false, is_in_table: false })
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
            } else if requirement.title.contains('⌈')
                || (has_word(&requirement.title, &["shall"]) && !demands(&requirement.text))
            {
                requirement.text = format!("{}\n{}", std::mem::take(&mut requirement.title), requirement.text);
            }
            // AUTOSAR sets a statement between corners, with its title before them and its parents behind.
            if let Some((title, rest)) = requirement.text.clone().split_once('⌈') {
                let (text, parents) = rest.split_once('⌋').unwrap_or((rest, ""));
                requirement.text = text.trim().to_owned();
                requirement.title = one_line(&format!("{} {title}", requirement.title));
                let parents = parents.lines().next().unwrap_or_default();
                add_attribute(&mut requirement, "Parent", parents.trim_matches([' ', '\t', '(', ')']));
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
            let is_clause = self.is_numbered && number(text).is_some();
            if !is_clause {
                open.in_notes = !STATEMENT.contains(&heading_key(text).as_str());
                return;
            }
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
        if let Some(mut found) = tables::requirements(table, &mut self.header, options) {
            self.open_section(None);
            self.close();
            found.items.iter_mut().for_each(|requirement| drop(requirement.section.splice(..0, self.section())));
            return self.found.extend(found);
        }
        for (line, text) in tables::paragraphs(table) {
            // The rows of a table that stands in a requirement are part of what it demands.
            if let Some(open) = self.open.as_mut().filter(|open| open.requirement.text.ends_with(':')) {
                open.is_in_table = true;
            }
            self.text(&Block { kind: Kind::Paragraph, text, line });
        }
        self.open.iter_mut().for_each(|open| open.is_in_table = false);
    }

    fn text(&mut self, block: &Block) {
        let depth = if let Kind::Item(depth) = block.kind { depth } else { 0 };
        let is_item = depth > 0;
        for (offset, line) in block.text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty()) {
            if is_contents(line) {
                continue;
            }
            let number = block.line + if self.counted == Counted::Lines { offset } else { 0 };
            // The first row of a form is repeated after a page break.
            let is_open = |(id, text): (&str, &str)| {
                text.is_empty() && self.open.as_ref().is_some_and(|open| open.requirement.id == id)
            };
            if is_field(line) && split_id(line).is_some_and(is_open) {
                continue;
            }
            let begins = |(id, text): &(&str, &str)| {
                self.open.as_ref().is_none_or(|open| !open.takes(id, line, demands(text), offset, depth))
            };
            if let Some((id, text)) = split_id(line).filter(begins).or_else(|| self.clause(line, offset, block)) {
                let open = self.begin(id, number, None);
                (open.requirement.text, open.depth) = (text.to_owned(), depth);
                open.is_headed = text.is_empty() || is_title(text);
                continue;
            }
            // A paragraph with an id of its own ends there, unless a list, its fields or a sequel follow.
            let finished = |open: &Open| {
                let text = &open.requirement.text;
                open.level.is_none() && demands(text) && !text.ends_with(':') && !open.is_cornered()
            };
            let is_sibling =
                |open: &Open| is_item && depth <= open.depth && open.requirement.text.ends_with(|c| c != ':');
            let is_tagged = |open: &Open| {
                finished(open) && trailing_id(&block.text).is_some_and(|(id, _)| same_series(id, &open.requirement.id))
            };
            let stays =
                |open: &Open| is_item || open.is_in_table || goes_on(line) || (open.is_headed && demands(&block.text));
            let ends = |open: &Open| {
                is_sibling(open)
                    || is_tagged(open)
                    || open.requirement.text.contains('⌋')
                    || (finished(open) && !stays(open))
            };
            if offset == 0 && !is_field(line) && self.open.as_ref().is_some_and(ends) {
                self.warn_of_lost_limit(block);
                self.close();
            }
            match &mut self.open {
                Some(open) => open.add(line, number, offset == 0, is_item),
                None if demands(&block.text) => return self.unnamed(block, depth),
                None => {}
            }
        }
    }

    /// A paragraph that demands nothing is left out. One with a quantity may belong to the requirement before it.
    fn warn_of_lost_limit(&mut self, block: &Block) {
        if let Some(Open { requirement, .. }) =
            self.open.as_ref().filter(|_| !demands(&block.text) && has_quantity(&block.text))
        {
            let message = format!("this text has a quantity, and is not taken as a part of {}", requirement.id);
            let warning = Diagnostic::warning("text-left-out", &self.source.location.at(block.line), message);
            self.found
                .diagnostics
                .push(warning.help("if it is a part, move it into the requirement's paragraph").about(&requirement.id));
        }
    }

    /// A demand that begins with a number such as `3.1.2`. The number gives way to an id behind it.
    fn clause<'a>(&self, line: &'a str, offset: usize, block: &Block) -> Option<(&'a str, &'a str)> {
        let (number, text) = clause_number(line)?;
        let open = self.open.as_ref().map(|open| &open.requirement);
        let is_free = offset == 0 || open.is_none_or(|open| open.text.ends_with('.'));
        let is_part = self.open.as_ref().is_some_and(|open| open.level.is_some() && is_id(&open.requirement.id))
            || open.is_some_and(|open| open.text.ends_with(':'));
        let own = || (!is_part && demands(&block.text) && trailing_id(&block.text).is_none()).then_some((number, text));
        split_id(text).or_else(own).filter(|_| is_free)
    }

    fn unnamed(&mut self, block: &Block, depth: usize) {
        // A sentence may end with its id. One such as `(KL15)` with no separator is more likely a signal.
        if let Some((id, text)) = trailing_id(&block.text).filter(|(id, _)| id.contains('-') || id.starts_with('R')) {
            let open = self.begin(id, block.line, None);
            (open.requirement.text, open.depth) = (one_line(text), depth);
            return;
        }
        let location = self.source.location.at(block.line);
        let heading = self.headings.last().filter(|_| self.is_numbered).and_then(|(_, heading)| number(heading));
        let heading = heading.map(|(number, _)| number.to_owned()).filter(|number| number.contains('.'));
        let name = heading.clone().unwrap_or_else(|| location.to_string());
        // Several may stand under one heading, or on one page.
        let before =
            self.found.items.iter().rev().take(MAX_NAMESAKES).filter(|item| item.id.split('#').next() == Some(&name));
        let id = match before.count() {
            0 => name,
            count => format!("{name}#{}", count + 1),
        };
        if heading.is_none() {
            let message = format!("this demand has no id; it is reported as {id}");
            self.found.diagnostics.push(Diagnostic::warning("missing-id", &location, message));
        }
        let open = self.begin(&id, block.line, None);
        (open.requirement.text, open.depth) = (one_line(&block.text), depth);
    }
}

impl Open {
    /// Whether its statement has been opened with AUTOSAR's corner, and not yet closed.
    fn is_cornered(&self) -> bool {
        let Requirement { title, text, .. } = &self.requirement;
        (title.contains('⌈') || text.contains('⌈')) && !text.contains('⌋')
    }

    /// Whether a line that begins like an id, such as `KL15: on` or a wrapped reference, belongs to this requirement.
    fn takes(&self, id: &str, line: &str, is_demand: bool, offset: usize, depth: usize) -> bool {
        let text = &self.requirement.text;
        let is_next = same_series(id, &self.requirement.id);
        if self.is_cornered() && !line.contains('⌈') && !line.ends_with(']') {
            return true;
        }
        if is_demand {
            let is_wrapped = offset > 0 && text.ends_with(|c: char| c.is_lowercase() || c == ',') && !is_title(text);
            let is_set_off = !line.starts_with(&format!("{id} ")) && !line.starts_with(&format!("{id}. "));
            return is_wrapped && !is_set_off && !self.in_notes && (!is_next || line.starts_with(&format!("{id}. ")));
        }
        if self.in_notes {
            return self.level.is_some() && !(is_next && id.contains(['-', '_']) && is_field(line));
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
            } else if key == "title" && requirement.title.is_empty() {
                requirement.title = value.to_owned();
                return;
            } else if describes(name) || leads {
                if self.is_headed && requirement.title.is_empty() && is_title(&requirement.text) {
                    requirement.title = std::mem::take(&mut requirement.text);
                }
                // Whatever follows a field that comes after the statement belongs to that field.
                self.in_notes = !requirement.text.is_empty();
                return add_attribute(requirement, name, value);
            }
        }
        self.in_notes &= !(begins_block && demands(line));
        if let Some((_, value)) =
            requirement.attributes.last_mut().filter(|_| self.in_notes && !begins_block && self.level.is_none())
        {
            value.extend([" ", line]);
        }
        if self.in_notes || line.is_empty() {
            return;
        }
        let is_sentence = line.starts_with(char::is_uppercase) && !is_item && (begins_block || demands(line));
        if self.is_headed && is_sentence && requirement.title.is_empty() && is_title(&requirement.text) {
            requirement.title = std::mem::take(&mut requirement.text);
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
