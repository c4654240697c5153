//! Blocks of HTML inside Markdown, in which wikis export their tables.

use pulldown_cmark::{Event, Parser};

use super::outline::{Block, Kind};
use crate::source::one_line;
use crate::table::{Row, Table};

/// The name of a tag such as `<td class="x">`, in lower case, with the slash of a closing one.
fn tag_name(tag: &str) -> String {
    tag.chars().skip(1).take_while(|c| c.is_ascii_alphanumeric() || *c == '/').collect::<String>().to_lowercase()
}

/// A text with its character references, such as `&lt;`, resolved.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| !c.is_ascii_alphanumeric() && c != '#').unwrap_or(part.len());
        let (name, rest) = part.split_at(end + usize::from(part[end..].starts_with(';')));
        for event in Parser::new(&format!("&{name}")) {
            if let Event::Text(text) = event {
                plain += &text;
            }
        }
        plain += rest;
    }
    plain
}

/// The paragraphs, headings and tables of some HTML that begins on `line`. Tables are copies of `blank`.
pub(super) fn blocks(html: &str, mut line: usize, blank: &Table) -> Vec<Block> {
    let mut blocks = vec![Block { kind: Kind::Paragraph, text: String::new(), line }];
    let mut rest = html;
    while !rest.is_empty() {
        let is_tag =
            rest.strip_prefix('<').is_some_and(|tag| tag.starts_with(|c: char| c.is_alphabetic() || "/!".contains(c)));
        let end = match is_tag {
            true if rest.starts_with("<!--") => rest.find("-->").map(|at| at + 3),
            true => rest.find('>').map(|at| at + 1),
            false => rest.match_indices('<').map(|(at, _)| at).find(|&at| at > 0),
        };
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        let name = if is_tag { tag_name(piece) } else { String::new() };
        let words = match name.as_str() {
            _ if !is_tag => unescaped(piece),
            "br" | "br/" | "/p" | "/li" => "\n".to_owned(),
            "sup" => "^".to_owned(),
            _ => String::new(),
        };
        let Some(last) = blocks.last_mut() else { break };
        let next = match (&mut last.kind, name.as_str()) {
            (_, "table") => Some(Kind::Table(blank.clone())),
            (_, "/table") => Some(Kind::Paragraph),
            (Kind::Table(table), name) => {
                match (name, table.rows.last_mut()) {
                    ("tr", _) => table.rows.push(Row { line, cells: Vec::new() }),
                    ("td" | "th", Some(row)) => row.cells.push(String::new()),
                    (_, row) => row.and_then(|row| row.cells.last_mut()).into_iter().for_each(|cell| *cell += &words),
                }
                None
            }
            (_, "h1" | "h2" | "h3" | "h4" | "h5" | "h6") => name[1..].parse().ok().map(Kind::Heading),
            (_, "li") => Some(Kind::Item(1)),
            (_, "p" | "div" | "/h1" | "/h2" | "/h3" | "/h4" | "/h5" | "/h6" | "/summary") => Some(Kind::Paragraph),
            _ => {
                last.text += &words;
                None
            }
        };
        blocks.extend(next.map(|kind| Block { kind, text: String::new(), line }));
        line += piece.matches('\n').count();
        rest = after;
    }
    for block in &mut blocks {
        block.line += block.text[..block.text.len() - block.text.trim_start().len()].matches('\n').count();
        block.text = block.text.trim().to_owned();
        if let Kind::Table(table) = &mut block.kind {
            table.rows.iter_mut().flat_map(|row| &mut row.cells).for_each(|cell| *cell = one_line(cell));
        }
    }
    blocks.retain(|block| matches!(block.kind, Kind::Table(_)) || !block.text.is_empty());
    blocks
}
