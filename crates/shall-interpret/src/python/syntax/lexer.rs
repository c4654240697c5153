//! Cuts Python into names, numbers, strings and signs, and makes tokens of its indentation.

use std::ops::Range;

use super::{Comment, Fault};

/// How many formatted strings may stand inside one another.
const MAX_STRING_DEPTH: usize = 16;
const LONG_SIGNS: [&str; 24] = [
    "**=", "//=", ">>=", "<<=", "...", "**", "//", ">>", "<<", "<=", ">=", "==", "!=", "->", ":=", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "@=",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Name,
    Number,
    Text,
    Sign,
    Newline,
    Indent,
    Dedent,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub sort: Sort,
    pub start: usize,
    pub end: usize,
    pub line: u32,
}

/// A part of a string literal.
pub(super) enum Piece {
    Content(Range<usize>),
    /// An expression in braces, and whether a format follows it.
    Hole(Range<usize>, bool),
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn end_of(bytes: &[u8], start: usize, goes_on: impl Fn(u8) -> bool) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| goes_on(byte)).count()
}

/// Whether a name is the prefix of a string.
fn opens_string(bytes: &[u8], name: Range<usize>) -> bool {
    name.len() <= 2
        && matches!(bytes.get(name.end), Some(b'"' | b'\''))
        && bytes[name].iter().all(|byte| b"rbuft".contains(&byte.to_ascii_lowercase()))
}

/// The end of the string literal that begins at a place, unless it has none.
pub(super) fn string(bytes: &[u8], start: usize, depth: usize, piece: &mut dyn FnMut(Piece)) -> Option<usize> {
    let open = end_of(bytes, start, is_in_name);
    let has = |letter: u8| bytes[start..open].iter().any(|byte| byte.eq_ignore_ascii_case(&letter));
    let (is_formatted, is_raw) = (has(b'f') || has(b't'), has(b'r'));
    let quote = &bytes[open..open + if bytes[open..].starts_with(&[*bytes.get(open)?; 3]) { 3 } else { 1 }];
    let (mut from, mut at) = (open + quote.len(), open + quote.len());
    loop {
        at += bytes.get(at..)?.iter().position(|byte| matches!(byte, b'"' | b'\'' | b'\n' | b'\\' | b'{'))?;
        match &bytes[at..] {
            [first, ..] if *first == quote[0] && bytes[at..].starts_with(quote) => {
                (from < at).then(|| piece(Piece::Content(from..at)));
                return Some(at + quote.len());
            }
            [] => return None,
            [b'\n', ..] if quote.len() == 1 => return None,
            [b'\\', b'N', b'{', ..] if is_formatted && !is_raw => at += 3,
            [b'\\', b'{', ..] => at += 1,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] | [b'{', b'{', ..] => at += 2,
            [b'{', ..] if is_formatted => {
                (from < at).then(|| piece(Piece::Content(from..at)));
                at = hole(bytes, at + 1, depth, piece)?;
                from = at;
            }
            _ => at += 1,
        }
    }
}

/// The place after the brace that closes an expression in a formatted string.
fn hole(bytes: &[u8], start: usize, depth: usize, piece: &mut dyn FnMut(Piece)) -> Option<usize> {
    let depth = Some(depth + 1).filter(|&depth| depth < MAX_STRING_DEPTH)?;
    let (mut at, mut open) = (start, 0_usize);
    loop {
        let name = at..end_of(bytes, at, is_in_name);
        at = match bytes.get(at..)? {
            [] => return None,
            _ if opens_string(bytes, name.clone()) => string(bytes, at, depth, &mut |_| {})?,
            _ if !name.is_empty() => name.end,
            [b'!' | b'=' | b'<' | b'>', b'=', ..] => at + 2,
            [b'}' | b':' | b'!' | b'=', ..] if open == 0 => break,
            [byte, ..] => {
                open = (open + usize::from(b"([{".contains(byte))).checked_sub(usize::from(b")]}".contains(byte)))?;
                at + 1
            }
        };
    }
    let (expression, mut has_format) = (start..at, false);
    loop {
        has_format |= *bytes.get(at)? == b':';
        at = match bytes[at] {
            b'}' => break,
            b'{' => hole(bytes, at + 1, depth, &mut |_| {})?,
            _ => at + 1,
        };
    }
    piece(Piece::Hole(expression, has_format));
    Some(at + 1)
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let is_decimal = !matches!(bytes[start..], [b'0', b'x' | b'X', ..]);
    let (mut at, mut has_point) = (start, false);
    loop {
        at += match bytes[at..] {
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] if is_decimal => 3,
            [b'.', ..] if is_decimal && !std::mem::replace(&mut has_point, true) => 1,
            [byte, ..] if byte.is_ascii_alphanumeric() || byte == b'_' => 1,
            _ => return at,
        };
    }
}

struct Lexer<'a> {
    source: &'a str,
    at: usize,
    line: u32,
    line_start: usize,
    /// The brackets that are open, and the widths of the indentations.
    brackets: Vec<Token>,
    widths: Vec<usize>,
    tokens: Vec<Token>,
    comments: Vec<Comment>,
}

impl Lexer<'_> {
    fn push(&mut self, sort: Sort, end: usize) {
        self.tokens.push(Token { sort, start: self.at, end, line: self.line });
        self.at = end;
    }

    fn begins_statement(&self) -> bool {
        self.tokens.last().is_none_or(|last| last.sort == Sort::Newline)
    }

    fn indent(&mut self, width: usize) -> Result<(), Fault> {
        if self.widths.last().is_none_or(|&last| last < width) && width > 0 {
            self.widths.push(width);
            self.push(Sort::Indent, self.at);
        }
        while self.widths.pop_if(|last| *last > width).is_some() {
            self.push(Sort::Dedent, self.at);
        }
        match self.widths.last().map_or(0, |last| *last) == width {
            true => Ok(()),
            false => Err(Fault { line: self.line, what: "this line is indented like none above it".to_owned() }),
        }
    }

    fn end_statement(&mut self) {
        if !self.begins_statement() {
            self.push(Sort::Newline, self.at);
        }
    }

    fn token(&mut self) -> Result<(), Fault> {
        let (bytes, at) = (self.source.as_bytes(), self.at);
        let name = at..end_of(bytes, at, is_in_name);
        match bytes[at..] {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.push(Sort::Number, number_end(bytes, at)),
            _ if opens_string(bytes, name.clone()) => {
                let unended = || Fault { line: self.line, what: "this string has no end".to_owned() };
                self.push(Sort::Text, string(bytes, at, 0, &mut |_| {}).ok_or_else(unended)?);
                self.line += memchr::memchr_iter(b'\n', &bytes[at..self.at]).count() as u32;
            }
            _ if !name.is_empty() => self.push(Sort::Name, name.end),
            [b'(' | b'[' | b'{', ..] => {
                self.push(Sort::Sign, at + 1);
                self.brackets.extend(self.tokens.last());
            }
            [b')' | b']' | b'}', ..] => {
                self.brackets.pop();
                self.push(Sort::Sign, at + 1);
            }
            [_, second, ..] if b"=*/<>.".contains(&second) => {
                let long = LONG_SIGNS.iter().find(|sign| bytes[at..].starts_with(sign.as_bytes()));
                self.push(Sort::Sign, at + long.map_or(1, |sign| sign.len()));
            }
            _ => self.push(Sort::Sign, at + 1),
        }
        Ok(())
    }

    fn run(&mut self, has_layout: bool) -> Result<(), Fault> {
        let bytes = self.source.as_bytes();
        loop {
            match bytes[self.at..] {
                [] => break,
                [b' ' | b'\t' | b'\r' | b'\x0c', ..] => self.at = end_of(bytes, self.at + 1, |byte| byte == b' '),
                [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                    (self.at, self.line) = (end_of(bytes, self.at, |byte| byte != b'\n') + 1, self.line + 1);
                }
                [b'\n', ..] => {
                    (has_layout && self.brackets.is_empty()).then(|| self.end_statement());
                    (self.at, self.line_start, self.line) = (self.at + 1, self.at + 1, self.line + 1);
                }
                [b'#', ..] => {
                    let span = self.at..end_of(bytes, self.at, |byte| byte != b'\n' && byte != b'\r');
                    let (column, after) = (self.at - self.line_start, self.tokens.last().map_or(0, |last| last.end));
                    self.at = span.end;
                    self.comments.push(Comment { span, line: self.line, column, after });
                }
                _ => {
                    if has_layout && self.begins_statement() {
                        self.indent(bytes[self.line_start..self.at].iter().fold(0, |width, byte| match byte {
                            b'\t' => width / 8 * 8 + 8,
                            b' ' => width + 1,
                            _ => 0,
                        }))?;
                    }
                    self.token()?;
                }
            }
        }
        if let Some(open) = self.brackets.last() {
            return Err(Fault {
                line: open.line,
                what: format!("`{}` is never closed", &self.source[open.start..open.end]),
            });
        }
        has_layout.then(|| self.end_statement());
        self.indent(0)?;
        self.push(Sort::End, self.at);
        Ok(())
    }
}

/// The tokens and the comments from a place, on a line, to the end of a text. Without layout, lines mean nothing.
pub(super) fn lex(source: &str, at: usize, line: u32, has_layout: bool) -> Result<(Vec<Token>, Vec<Comment>), Fault> {
    let tokens = Vec::with_capacity((source.len() - at) / 4);
    let mut lexer = Lexer {
        source,
        at,
        line,
        line_start: at,
        brackets: Vec::new(),
        widths: Vec::new(),
        tokens,
        comments: Vec::new(),
    };
    lexer.run(has_layout)?;
    Ok((lexer.tokens, lexer.comments))
}
