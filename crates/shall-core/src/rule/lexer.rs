//! Splits the text form of a rule into tokens.

use std::ops::Range;

use super::RuleError;
use crate::{Num, Unit};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Word(String),
    Quoted(String),
    /// A number, with the unit that follows it.
    Number(Num, Option<Unit>),
    Sign(&'static str),
}

const SIGNS: [&str; 23] = [
    "+/-", "..", "==", "!=", "<>", "<=", ">=", "+-", "&&", "||", "±", "≤", "≥", "≠", "=", "<", ">", "+", "-", "*", "/",
    "(", ")",
];

pub(super) fn tokenize(text: &str) -> Result<Vec<(Token, Range<usize>)>, RuleError> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let fail = |message: &str| RuleError::new(start..start + first.len_utf8(), message);
        let (token, length) = if first == '"' || first == '\'' {
            quoted(rest, first).ok_or_else(|| fail("this quotation mark is never closed"))?
        } else if first.is_ascii_digit() {
            number(rest).ok_or_else(|| fail("this is not a number; put a name that begins with a digit in quotes"))?
        } else if rest.starts_with("start-up") {
            (Token::Word("start-up".to_owned()), "start-up".len())
        } else if first.is_alphabetic() || first == '_' {
            let length = word_length(rest);
            (Token::Word(rest[..length].to_owned()), length)
        } else {
            let sign = SIGNS.iter().chain(&[",", ":", "!"]).find(|sign| rest.starts_with(**sign));
            let sign = sign.ok_or_else(|| fail(&format!("`{first}` has no meaning in a rule")))?;
            let spelt = match *sign {
                "+/-" | "±" => Token::Sign("+-"),
                "&&" => Token::Word("and".to_owned()),
                "||" => Token::Word("or".to_owned()),
                "!" => Token::Word("not".to_owned()),
                other => Token::Sign(other),
            };
            (spelt, sign.len())
        };
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The length of a name, in which `.` and `::` may join parts.
fn word_length(text: &str) -> usize {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let mut length = 0;
    loop {
        length += text[length..].find(|c| !is_part(c)).unwrap_or(text.len() - length);
        let rest = &text[length..];
        match [".", "::"].iter().find(|joint| rest.strip_prefix(**joint).is_some_and(|next| next.starts_with(is_part)))
        {
            Some(joint) => length += joint.len(),
            None => return length,
        }
    }
}

fn quoted(text: &str, mark: char) -> Option<(Token, usize)> {
    let mut content = String::new();
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => content.push(chars.next()?.1),
            c if c == mark => return Some((Token::Quoted(content), at + 1)),
            c => content.push(c),
        }
    }
    None
}

fn number(text: &str) -> Option<(Token, usize)> {
    let widest = word_length(text);
    let (value, length) =
        (1..=widest.min(64)).rev().find_map(|length| Some((Num::parse(text.get(..length)?)?, length)))?;
    let after = text[length..].trim_start();
    let spelling = after.split(|c: char| c.is_whitespace() || "(),.+*<>=".contains(c)).next().unwrap_or_default();
    // `min` and `/min` are units, but not before a bracket.
    let unit = Unit::named(spelling).filter(|_| !spelling.is_empty() && !after[spelling.len()..].starts_with('('));
    match unit {
        Some(_) => Some((Token::Number(value, unit), text.len() - after.len() + spelling.len())),
        None => (length == widest).then_some((Token::Number(value, None), length)),
    }
}
