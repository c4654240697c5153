//! The tokens of a test step: quotations as single words, and brackets resolved.

use shall_core::Quantity;

use crate::class::Class;
use crate::token::{BULLET, Spelling, Token, Tokens, tokenize};

const QUOTES: [(char, char); 6] = [('"', '"'), ('“', '”'), ('„', '“'), ('‘', '’'), ('\'', '\''), ('`', '`')];

/// A text in quotation marks, such that it is read back as one token.
pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// The content of the quotation that a text begins with, and its length with the marks.
fn quotation(text: &str) -> Option<(String, usize)> {
    let mut chars = text.char_indices();
    let (_, opening) = chars.next()?;
    let (_, closing) = QUOTES.into_iter().find(|(mark, _)| *mark == opening)?;
    let mut content = String::new();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' if text[at + 1..].starts_with(['\\', closing]) => content.extend(chars.next().map(|(_, c)| c)),
            _ if c == closing => return Some((content, at + c.len_utf8())),
            _ => content.push(c),
        }
    }
    None
}

/// The tokens, with each quotation as one unless it holds a number.
fn with_whole_quotations(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let plain = |tokens: &mut Vec<Token>, start: usize, part: &str| {
        let moved = |token: Token| Token { span: token.span.start + start..token.span.end + start, ..token };
        tokens.extend(tokenize(part).into_iter().map(moved));
    };
    let mut done = 0;
    for (at, _) in text.char_indices() {
        let opens = at >= done && !text[..at].ends_with(char::is_alphanumeric);
        let Some((content, length)) = opens.then(|| quotation(&text[at..])).flatten() else { continue };
        plain(&mut tokens, done, &text[done..at]);
        if Quantity::parse(&content).is_some() {
            plain(&mut tokens, at, &content);
        } else {
            let Spelling { text, lower, words, .. } = Spelling::of(&content);
            // As a gloss, it is a signal's exact name before it is anything else.
            let gloss = Some(*text);
            tokens.push(Token { text, gloss, lower, words, span: at..at + length, quoted: true, ..Token::default() });
        }
        done = at + length;
    }
    plain(&mut tokens, done, &text[done..]);
    tokens
}

/// Takes the raw number of `On (0x2)` and `2 (On)` into its label, and the brackets from around a time.
fn without_brackets(tokens: &[Token]) -> Vec<Token> {
    let bare_number =
        |token: &Token| token.quantity.filter(|quantity| quantity.unit.is_none()).map(|number| number.value);
    let (mut kept, mut at) = (Vec::<Token>::new(), 0);
    while at < tokens.len() {
        let length = tokens[at..].iter().position(|token| token.lower == ")").filter(|_| tokens.word(at) == "(");
        let inner = length.map_or(&[][..], |length| &tokens[at + 1..at + length]);
        let is_time =
            |token: &Token| token.quantity.and_then(|time| time.unit).is_some_and(|unit| unit.dimension() == "time");
        match (kept.last_mut(), inner) {
            (Some(label), [raw])
                if bare_number(raw).is_some() && label.is_word() && !label.is(Class::Be) && label.lower != "to" =>
            {
                label.raw = bare_number(raw)
            }
            (Some(raw), [label]) if bare_number(raw).is_some() && label.is_word() && label.quantity.is_none() => {
                *raw = Token { raw: bare_number(raw), ..label.clone() }
            }
            (_, [first, .., last])
                if first.is_word() && is_time(last) && inner.phrase(0, Class::Tolerance).is_none() =>
            {
                kept.extend_from_slice(inner)
            }
            _ => {
                kept.push(tokens[at].clone());
                at += 1;
                continue;
            }
        }
        at += inner.len() + 2;
    }
    let end = kept.iter().rposition(|token| ![".", ";", "!"].contains(&token.lower) || token.quoted);
    kept.truncate(end.map_or(0, |last| last + 1));
    kept.drain(..kept.iter().take_while(|token| token.lower == BULLET).count());
    kept
}

/// "expect the lamp to be on" with a finite verb in the place of the infinitive.
fn with_finite_verbs(tokens: &[Token]) -> Option<Vec<Token>> {
    let is_infinitive = |at: usize| {
        let ends_modal = |start| tokens.phrase(start, Class::Modal) == Some(at + 1);
        tokens.phrase(at, Class::StepInfinitive).is_some() && !(at.saturating_sub(2)..at).any(ends_modal)
    };
    let finite = |(at, token): (usize, &Token)| match is_infinitive(at) {
        true => Token { span: token.span.clone(), ..Token::implied("shall", 0) },
        false => token.clone(),
    };
    (0..tokens.len()).any(is_infinitive).then(|| tokens.iter().enumerate().map(finite).collect())
}

/// The ways to take a step's words, the most literal first.
pub(super) fn step_tokens(text: &str) -> Vec<Vec<Token>> {
    let whole = with_whole_quotations(text);
    // A phrase in quotation marks may also be a loose description of a signal, or a value with its raw number.
    let has_phrase = whole.iter().any(|token| token.quoted && token.text.contains(' '));
    let loose = has_phrase.then(|| tokenize(&text.replace('"', " ")));
    let mut variants: Vec<_> = [whole].into_iter().chain(loose).map(|tokens| without_brackets(&tokens)).collect();
    variants.extend(variants.iter().filter_map(|tokens| with_finite_verbs(tokens)).collect::<Vec<_>>());
    variants
}
