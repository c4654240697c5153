//! Splits a text into words, quantities and signs.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use shall_core::{Num, Quantity, Unit};

use crate::class::{Class, Classes};
use crate::tree::Branch;
use crate::vocabulary::{VOCABULARY, entries};
use crate::word::{Word, split_words};

#[derive(Clone, Debug, Default)]
pub(crate) struct Token {
    /// As written.
    pub text: &'static str,
    /// In lower case, and a sign in its usual spelling.
    pub lower: &'static str,
    /// The phrases of the vocabulary that begin with it.
    pub openings: &'static Branch,
    /// Its bytes in the requirement's text.
    pub span: Range<usize>,
    /// Its words; an identifier has several, and a sign none.
    pub words: &'static [Word],
    pub quantity: Option<Quantity>,
    /// Whether it stands in quotation marks, where no word belongs to the grammar.
    pub quoted: bool,
    pub begins_line: bool,
    /// The number in brackets behind it, as in `On (0x2)`.
    pub raw: Option<Num>,
    /// The word in brackets behind it, such as a signal's name or a requirement's id.
    pub gloss: Option<&'static str>,
}

/// What follows from the letters of a token. It is worked out once and kept until the program ends, as a [`Word`] is.
pub(crate) struct Spelling {
    pub text: &'static str,
    pub lower: &'static str,
    pub words: Vec<Word>,
    openings: &'static Branch,
    /// The number that it is a word for.
    number: Option<Num>,
}

impl Spelling {
    pub(crate) fn of(text: &str) -> &'static Self {
        thread_local!(static KNOWN: RefCell<FxHashMap<&'static str, &'static Spelling>> = RefCell::default());
        KNOWN.with_borrow_mut(|known| {
            known.get(text).copied().unwrap_or_else(|| {
                let (text, lower): (&str, &str) = (text.to_owned().leak(), text.to_lowercase().leak());
                let openings = VOCABULARY.openings(lower);
                let number = NUMBERS.get(lower).copied();
                known
                    .entry(text)
                    .or_insert(Box::leak(Self { text, lower, words: split_words(text), openings, number }.into()))
            })
        })
    }
}

/// Stands for a bullet or number that opens a list item.
pub(crate) const BULLET: &str = "•";

const SIGNS: [(&str, &str); 21] = [
    ("+/-", "±"),
    ("+/−", "±"),
    ("+-", "±"),
    ("...", "..."),
    ("..", ".."),
    ("==", "=="),
    ("!=", "!="),
    ("<>", "<>"),
    ("<=", "<="),
    (">=", ">="),
    ("=<", "<="),
    ("=>", "=>"),
    ("->", "->"),
    (":=", ":="),
    ("&&", "&&"),
    ("||", "||"),
    ("−", "-"),
    ("–", "-"),
    ("—", "-"),
    ("·", "*"),
    ("~=", "!="),
];
const DOTTED: [&str; 2] = ["i.e.", "e.g."];
/// Abbreviations whose full stop ends no sentence.
const ABBREVIATED: [&str; 13] =
    ["req", "reqs", "fig", "cf", "approx", "max", "resp", "ref", "incl", "acc", "vs", "ca", "min"];

static NUMBERS: LazyLock<FxHashMap<&str, Num>> = LazyLock::new(|| {
    entries(Class::Number)
        .iter()
        .filter_map(|pair| pair.split_once('='))
        .filter_map(|(word, value)| Some((word, Num::parse(value)?)))
        .collect()
});

impl Token {
    /// A token that the text implies at a place.
    pub(crate) fn implied(word: &str, at: usize) -> Self {
        let Spelling { text, words, openings, .. } = Spelling::of(word);
        Self { text, lower: text, openings, span: at..at, words, ..Self::default() }
    }

    fn spell(&mut self, lower: &str) {
        let spelling = Spelling::of(lower);
        (self.lower, self.openings) = (spelling.text, spelling.openings);
    }

    fn spell_words(&mut self, spelling: &'static Spelling) {
        (self.text, self.lower, self.openings, self.words) =
            (spelling.text, spelling.lower, spelling.openings, &spelling.words);
    }

    pub(crate) fn is_word(&self) -> bool {
        !self.words.is_empty() && !self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether it is written like a name in a program: `WashPump`, `wash_pump`, `Door1`.
    pub(crate) fn is_identifier(&self) -> bool {
        self.is_word()
            && self.quantity.is_none()
            && (self.words.len() > 1 || self.text.bytes().any(|byte| byte == b'_'))
    }

    #[inline]
    pub(crate) fn is(&self, class: Class) -> bool {
        self.openings.is(class) && !self.quoted
    }
}

/// The ends of some phrases that begin at one position, longest first.
#[derive(Clone)]
pub(crate) struct Ends {
    first: usize,
    /// A bit for each end, counted from the first that there can be.
    bits: u64,
}

impl Iterator for Ends {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let highest = self.bits.checked_ilog2()?;
        self.bits ^= 1 << highest;
        Some(self.first + highest as usize)
    }
}

/// A bit for the end of each phrase of a class that goes on from a branch with the tokens from `from` on.
fn longer_ends(tokens: &[Token], from: usize, mut branch: &Branch, class: Class) -> u64 {
    let (mut bits, mut taken) = (0, 0);
    while branch.leads_to(class) {
        branch = branch.after(tokens.word(from + taken));
        taken += 1;
        bits |= u64::from(branch.is(class)) << taken;
    }
    bits
}

/// A sequence of tokens, with the means to match the vocabulary against it.
pub(crate) trait Tokens {
    /// The word or sign at a position; blank past the end and inside quotation marks.
    fn word(&self, at: usize) -> &'static str;
    /// The phrases that begin with the word at a position.
    fn openings(&self, at: usize) -> &'static Branch;
    /// The ends of all phrases of a class that begin at a position.
    fn phrases(&self, at: usize, class: Class) -> Ends;

    /// The end of the longest phrase of a class that begins at a position.
    #[inline]
    fn phrase(&self, at: usize, class: Class) -> Option<usize> {
        self.phrases(at, class).next()
    }

    /// Whether a phrase of one of some classes begins at a position.
    #[inline]
    fn opens(&self, at: usize, classes: &Classes) -> bool {
        let (mut branch, mut next) = (self.openings(at), at + 1);
        while !branch.is_any(classes) && branch.leads_to_any(classes) {
            (branch, next) = (branch.after(self.word(next)), next + 1);
        }
        branch.is_any(classes)
    }

    /// The position after a phrase of a class, or the same position if there is none.
    fn skip(&self, at: usize, class: Class) -> usize {
        self.phrase(at, class).unwrap_or(at)
    }

    /// The position after the word at `at`, if it is one of these.
    #[inline]
    fn any_of(&self, at: usize, words: &[&str]) -> Option<usize> {
        words.contains(&self.word(at)).then_some(at + 1)
    }

    #[inline]
    fn skip_any(&self, at: usize, words: &[&str]) -> usize {
        self.any_of(at, words).unwrap_or(at)
    }
}

impl Tokens for [Token] {
    #[inline]
    fn word(&self, at: usize) -> &'static str {
        self.get(at).filter(|token| !token.quoted).map_or("", |token| token.lower)
    }

    #[inline]
    fn openings(&self, at: usize) -> &'static Branch {
        self.get(at).filter(|token| !token.quoted).map(|token| token.openings).unwrap_or_default()
    }

    #[inline]
    fn phrases(&self, at: usize, class: Class) -> Ends {
        let branch = self.openings(at);
        let longer = if branch.leads_to(class) { longer_ends(self, at + 1, branch, class) } else { 0 };
        Ends { first: at.wrapping_add(1), bits: longer | u64::from(branch.is(class)) }
    }
}

/// The bytes from the first token to the last.
pub(crate) fn span_of(tokens: &[Token]) -> Range<usize> {
    let written = || tokens.iter().filter(|token| !token.span.is_empty());
    written().map(|token| token.span.start).min().unwrap_or(0)..written().map(|token| token.span.end).max().unwrap_or(0)
}

/// The ends of the runs of up to `most` tokens that begin at a position and end in a word. Only a hyphen, a slash or a
/// bracket may stand inside one, so that no operator is ever passed over.
pub(crate) fn word_runs(tokens: &[Token], at: usize, most: usize) -> impl Iterator<Item = usize> {
    let is_inside = move |&end: &usize| {
        !tokens[end - 1].words.is_empty() || (end > at + 1 && ["-", "/", "(", ")"].contains(&tokens[end - 1].lower))
    };
    (at + 1..=tokens.len().min(at + most))
        .take_while(is_inside)
        .filter(|&end| !tokens[end - 1].words.is_empty() || tokens[end - 1].lower == ")")
}

/// The words of several tokens.
pub(crate) fn words_of(tokens: &[Token]) -> Vec<Word> {
    tokens.iter().flat_map(|token| token.words.iter().cloned()).collect()
}

pub(crate) fn tokenize(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity((text.len() / 4).min(64));
    let (mut at, mut begins_line, mut closing) = (0, true, None);
    while let Some(c) = text[at..].chars().next() {
        if c == ' ' {
            at += 1;
            continue;
        }
        let rest = &text[at..];
        let after_word = text[..at].ends_with(char::is_alphanumeric);
        // The "in" of "air-in-line" is a part of a name.
        let is_infix = text[..at].ends_with('-')
            && rest.trim_start_matches(char::is_lowercase).starts_with('-')
            && rest.find('-').is_some_and(|length| length <= 3);
        let mut token = Token { quoted: closing.is_some() || is_infix, begins_line, ..Token::default() };
        let length = if let Some(length) = bullet(rest, begins_line, &text[..at], &tokens) {
            token.spell(BULLET);
            length
        } else if let Some(length) = silent(rest, after_word, at, &mut closing) {
            begins_line |= c == '\n';
            at += length;
            continue;
        } else if c.is_ascii_digit() || (c == '.' && !after_word && rest[1..].starts_with(|c: char| c.is_ascii_digit()))
        {
            number(rest, &mut token)
        } else if c.is_alphabetic() || c == '_' {
            word(rest, &mut token)
        } else {
            let (written, usual) = SIGNS
                .into_iter()
                .find(|(sign, _)| rest.starts_with(sign))
                .unwrap_or((&rest[..c.len_utf8()], &rest[..c.len_utf8()]));
            token.spell(usual);
            written.len()
        };
        if token.text.len() != length {
            token.text = Spelling::of(&rest[..length]).text;
        }
        token.span = at..at + length;
        (at, begins_line) = (at + length, false);
        push(&mut tokens, token);
    }
    tokens
}

/// Adds a token, as two where it is a contraction, and joined to the last where a hyphen only spelt a prefix.
fn push(tokens: &mut Vec<Token>, token: Token) {
    let contracted = token.lower.strip_suffix("n't").or(token.lower.strip_suffix("n’t"));
    let negated = contracted.or((token.lower == "cannot").then_some("can")).map(|verb| match verb {
        "ca" => "can",
        "wo" => "will",
        "sha" => "shall",
        other => other,
    });
    let respelt = |word: &str| Token { span: token.span.clone(), ..Token::implied(word, 0) };
    let is_prefix =
        |last: &mut Token| ["de", "re", "un"].contains(&last.lower) && last.span.end + 1 == token.span.start;
    if let Some(verb) = negated {
        tokens.extend([respelt(verb), respelt("not")]);
    } else if let Some(prefix) = tokens.pop_if(is_prefix) {
        // Doing something again is doing it.
        let word = if prefix.lower == "re" { token.lower.to_owned() } else { [prefix.lower, token.lower].concat() };
        tokens.push(Token { span: prefix.span.start..token.span.end, ..Token::implied(&word, 0) });
    } else {
        tokens.push(token);
    }
}

/// The length of what carries no meaning here: blanks, emphasis, hyphens in words, possessives and quotation marks.
fn silent(rest: &str, after_word: bool, at: usize, closing: &mut Option<usize>) -> Option<usize> {
    const QUOTES: &[char] = &['"', '“', '”', '„', '«', '»'];
    const APOSTROPHES: &[char] = &['\'', '‘', '’', '`'];
    let c = rest.chars().next()?;
    let after = &rest[c.len_utf8()..];
    if *closing == Some(at) {
        *closing = None;
        return Some(c.len_utf8());
    }
    if APOSTROPHES.contains(&c) && after_word {
        return Some(
            c.len_utf8() + usize::from(after.starts_with('s') && !after[1..].starts_with(char::is_alphabetic)),
        );
    }
    if let Some(marks) = [QUOTES, APOSTROPHES].into_iter().find(|marks| marks.contains(&c)) {
        *closing = closing.or(after.find(marks).filter(|&length| length < 80).map(|length| at + c.len_utf8() + length));
        return Some(c.len_utf8());
    }
    let hyphen = matches!(c, '-' | '‑') && after_word && after.starts_with(char::is_alphabetic);
    let emphasis = c == '*'
        && (after.starts_with('*')
            || after_word != after.starts_with(char::is_alphanumeric)
            || after.starts_with([',', '.', ':']));
    (c.is_whitespace() || hyphen || emphasis || matches!(c, '$' | '\u{ad}' | '\u{200b}')).then_some(c.len_utf8())
}

/// The length of a bullet, or of a mark such as `1.` or `(a)`, at the start of a line or in a list that runs on.
fn bullet(rest: &str, begins_line: bool, before: &str, tokens: &[Token]) -> Option<usize> {
    let (length, _) = rest.char_indices().take(6).find(|(_, c)| c.is_whitespace())?;
    let mark =
        Some(&rest[..length]).filter(|mark| (1..=5).contains(&length) && !mark.ends_with(char::is_alphanumeric))?;
    let is_dash = ["-", "*", "–", "—"].contains(&mark);
    let label = mark.trim_start_matches('(').strip_suffix([')', '.']).unwrap_or_default();
    let is_counted = (!label.is_empty() && label.len() < 3 && label.bytes().all(|byte| byte.is_ascii_digit()))
        || ((begins_line || mark.ends_with(')'))
            && ["a", "b", "c", "d", "e", "f", "i", "ii", "iii", "iv"].contains(&label));
    let in_list = tokens.iter().rev().take_while(|token| token.lower != ".").any(|token| token.lower == BULLET);
    let next_is_capital = rest[mark.len()..].trim_start().starts_with(char::is_uppercase);
    let runs_on = before.ends_with(' ')
        && (before.trim_end().ends_with(':')
            || (in_list
                && ((is_counted && mark.ends_with(')'))
                    || (is_dash && (next_is_capital || before.trim_end().ends_with([',', ';']))))));
    (["•", "●", "▪", "◦"].contains(&mark) || ((is_dash || is_counted) && (begins_line || runs_on)))
        .then_some(mark.len())
}

fn word(rest: &str, token: &mut Token) -> usize {
    if let Some(dotted) =
        DOTTED.into_iter().find(|dotted| rest.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(&dotted[..3])))
    {
        token.spell(dotted);
        return 3 + usize::from(rest[3..].starts_with('.'));
    }
    let part = |text: &str| text.find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(text.len());
    let mut length = part(rest);
    loop {
        let (so_far, next) = rest.split_at(length);
        if next.starts_with([' ', ',']) {
            break;
        }
        let joint = ["::", ".", "-", "'", "’"].into_iter().find(|joint| next.starts_with(joint)).unwrap_or_default();
        let following = &next[joint.len()..][..part(&next[joint.len()..])];
        let is_capitals = |text: &str| !text.contains(char::is_lowercase);
        let joins = match joint {
            "::" => true,
            // A full stop with no blank after it joins a qualified name, unless a new sentence plainly begins.
            "." => !VOCABULARY.knows(&following.to_lowercase()) || !so_far.starts_with(char::is_lowercase),
            "-" => {
                is_capitals(so_far)
                    && so_far.len() > 1
                    && (following.starts_with(|c: char| c.is_ascii_digit())
                        || (is_capitals(following) && next[1 + following.len()..].starts_with('-')))
            }
            "" => false,
            _ => so_far.ends_with('n') && following == "t",
        };
        if !joins || following.is_empty() || ABBREVIATED.contains(&so_far.to_lowercase().as_str()) && joint == "." {
            break;
        }
        length += joint.len() + following.len();
    }
    let spelling = Spelling::of(&rest[..length]);
    token.spell_words(spelling);
    if let Some(value) = spelling.number {
        let (unit, extra) = unit(&rest[length..]).filter(|(_, extra)| *extra > 3).unzip();
        token.quantity = Some(Quantity { value, unit });
        token.words = Word::new(&value.to_string()).alone();
        if unit.is_some() {
            token.spell("");
        }
        return length + extra.unwrap_or(0);
    }
    let has_stop = rest[length..].starts_with('.') && ABBREVIATED.contains(&token.lower);
    length
        + usize::from(
            has_stop
                && rest[length + 1..]
                    .trim_start()
                    .starts_with(|c: char| !c.is_uppercase() || token.lower.starts_with("re")),
        )
}

fn number(rest: &str, token: &mut Token) -> usize {
    let digits = |text: &str| text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    let mut length = digits(rest);
    let mut plain = rest[..length].to_owned();
    if rest.starts_with("0x") || rest.starts_with("0X") || rest.starts_with("0b") {
        length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        plain = rest[..length].to_owned();
    }
    while let Some(mark @ ('.' | ',')) = rest[length..].chars().next() {
        let group = &rest[length + 1..][..digits(&rest[length + 1..])];
        let is_list = mark == ','
            && rest[length + 1 + group.len()..].strip_prefix(',').is_some_and(|more| (1..3).contains(&digits(more)));
        if group.is_empty() || plain.contains('.') || is_list {
            break;
        }
        // In English a comma before three digits groups thousands; before others it is a decimal comma.
        plain.extend((mark == '.' || group.len() != 3 || plain == "0").then_some('.'));
        plain.push_str(group);
        length += 1 + group.len();
    }
    let (unit, extra) = unit(&rest[length..]).unzip();
    let glued = rest[length..].find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(rest.len() - length);
    if unit.is_none() && glued > 0 && !rest[length..].starts_with('x') {
        token.spell_words(Spelling::of(&rest[..length + glued]));
        return length + glued;
    }
    token.quantity = Num::parse(&plain).map(|value| Quantity { value, unit });
    token.spell_words(Spelling::of(&rest[..length + extra.unwrap_or(0)]));
    token.spell(&plain);
    length + extra.unwrap_or(0)
}

/// The unit that a text begins with, and its length with the blank before it.
fn unit(text: &str) -> Option<(Unit, usize)> {
    let start = text.len() - text.trim_start_matches([' ', '\u{a0}', '\u{202f}', '-']).len();
    let window = text[start..][..text[start..].floor_char_boundary(24)].lines().next()?;
    let is_quotient = |rest: &str| rest.strip_prefix('/').is_some_and(|below| below.starts_with(char::is_alphabetic));
    let ends = window.char_indices().map(|(at, c)| at + c.len_utf8()).rev();
    let mut whole = ends.filter(|&end| {
        !text[start + end..].starts_with(|c: char| c.is_alphanumeric() || c == '_')
            && !is_quotient(&text[start + end..])
            && !window[..end].ends_with(char::is_whitespace)
    });
    whole.find_map(|end| {
        let spelling = &window[..end];
        let lower = spelling.contains(' ').then(|| spelling.to_lowercase());
        let unit = match lower.as_ref().and_then(|lower| lower.split_once(' ')) {
            Some(("degrees" | "degree" | "deg" | "°", scale)) => {
                Unit::named(&scale.to_uppercase()).filter(|unit| unit.dimension() == "temperature")
            }
            Some(("more" | "further" | "additional" | "consecutive" | "continuous", time)) => {
                Unit::named(time).filter(|unit| unit.dimension() == "time")
            }
            Some(("per", "cent")) => Unit::named("%"),
            Some(("kilometres" | "kilometers" | "km", "per hour")) => Unit::named("km/h"),
            Some(_) => None,
            None => Unit::named(spelling).filter(|_| !spelling.contains(['[', ']'])),
        };
        unit.filter(|_| start <= 3).map(|unit| (unit, start + end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        let show = |token: Token| match token.quantity {
            Some(quantity) => format!("{}{}", quantity.value, quantity.unit.map(Unit::symbol).unwrap_or_default()),
            None => token.lower.to_owned(),
        };
        tokenize(text).into_iter().map(show).collect()
    }

    #[test]
    fn quantities_in_the_ways_that_people_write_them() {
        assert_eq!(shown("8,5V, 1,500 rpm or 20 degrees Celsius."), ["8.5V", ",", "1500rpm", "or", "20degC", "."]);
        assert_eq!(shown("a three-second 0x1F 5 km/h"), ["a", "3s", "31", "5km/h"]);
    }

    #[test]
    fn names_ids_and_contractions() {
        assert_eq!(
            shown("Body.Door1 isn't de-activated (Req. AB-C-12)"),
            ["body.door1", "is", "not", "deactivated", "(", "req", "ab-c-12", ")"]
        );
        assert_eq!(shown("the driver's **seat**:\n- A==1"), ["the", "driver", "seat", ":", BULLET, "a", "==", "1"]);
    }
}
