//! A running document as headings, paragraphs, list items and tables, whatever its format.

pub(crate) mod html;

use crate::source::one_line;
use crate::table::Table;

/// Stands for a picture or an object within a text, so that the sentence around it does not pass for complete.
pub(crate) const EMBEDDED: &str = " <embedded object> ";

pub(crate) enum Kind {
    Heading(usize),
    Paragraph,
    /// A list item, with the number of lists around it.
    Item(usize),
    Table(Table),
}

pub(crate) struct Block {
    pub kind: Kind,
    pub text: String,
    pub line: usize,
}

/// A text without blank lines, and with single blanks between its words.
pub(crate) fn tidy_lines(text: &str) -> String {
    text.lines().map(one_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Blocks as one text, with a line for each paragraph, list item and table row.
pub(crate) fn flatten(blocks: &[Block]) -> String {
    let text = |block: &Block| match &block.kind {
        Kind::Item(_) => format!("- {}", block.text),
        Kind::Table(table) => table.rows.iter().map(|row| one_line(&row.cells.join(" | ")) + "\n").collect(),
        Kind::Heading(_) | Kind::Paragraph => block.text.clone(),
    };
    tidy_lines(&blocks.iter().map(text).collect::<Vec<_>>().join("\n"))
}

/// Raised text, written so that 10 with a raised 3 is not 103. A raised `o` is a typist's degree sign.
pub(crate) fn superscript(text: &str) -> String {
    match text.trim() {
        "o" | "O" => text.replace(['o', 'O'], "°"),
        "" | "°" | "st" | "nd" | "rd" | "th" | "®" | "™" => text.to_owned(),
        _ => format!("^{text}"),
    }
}

/// The text of a list item that begins with a bullet, a number such as `2.` or a letter such as `(b)`.
pub(crate) fn after_bullet(line: &str) -> Option<&str> {
    const BULLETS: [char; 12] = ['•', '◦', '▪', '▫', '‣', '●', '○', '■', '·', '⁃', '➢', '►'];
    let marked = || {
        let (mark, rest) = line.split_once([' ', '\t'])?;
        let label = mark.strip_suffix([')', '.']).map(|label| label.trim_start_matches('(')).unwrap_or_default();
        let is_label = matches!(label.as_bytes(), [b'a'..=b'z' | b'1'..=b'9' | b'#'] | [b'1'..=b'9', b'0'..=b'9'])
            || ["ii", "iii", "iv", "vi"].contains(&label);
        (is_label || ["-", "*", "–", "o"].contains(&mark)).then_some(rest)
    };
    line.strip_prefix(BULLETS).or_else(marked).map(str::trim_start)
}

/// What a code stands for in the Symbol font, in which word processors keep their signs of comparison.
pub(crate) fn symbol(code: u8) -> char {
    const FROM_20: &str =
        " !∀#∃%&∋()*+,-./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}~";
    const FROM_A0: &str = "€ϒ′≤/∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓";
    let (table, first) = if code < 0xa0 { (FROM_20, 0x20) } else { (FROM_A0, 0xa0) };
    code.checked_sub(first).and_then(|at| table.chars().nth(at.into())).unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// A text without the characters that only steer typesetting, and with those of the Symbol font resolved.
pub(crate) fn plain_characters(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => plain.push(' '),
            '\u{2010}' | '\u{2011}' => plain.push('-'),
            'ﬀ'..='ﬄ' => plain += ["ff", "fi", "fl", "ffi", "ffl"][c as usize - 'ﬀ' as usize],
            '\u{f020}'..='\u{f0ff}' => plain.push(symbol(c as u8)),
            _ => plain.push(c),
        }
    }
    plain
}
