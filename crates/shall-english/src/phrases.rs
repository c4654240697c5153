//! A text as a flat list of signal phrases, quantities and words, for those who look at wording that has no reading.

use std::ops::Range;

use shall_core::{Quantity, SignalId};

use crate::clause::Parser;
use crate::lexicon::{Lexicon, VAGUE};
use crate::reading::MAX_TEXT;
use crate::token::{span_of, tokenize};

/// What a phrase is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PhraseKind {
    /// It names these signals beyond doubt.
    Signals(Vec<SignalId>),
    /// A number, perhaps with a unit.
    Quantity(Quantity),
    /// A word that is written like a name in a program, and names no signal.
    Identifier,
    /// Any other word.
    Word,
    /// Punctuation or an operator.
    Sign,
}

/// A stretch of a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    /// Its bytes.
    pub span: Range<usize>,
    /// Its words in lower case.
    pub lower: String,
    /// What it is.
    pub kind: PhraseKind,
}

/// The phrases of a text, in order. A signal's phrase is as long as it can be.
pub fn phrases(text: &str, lexicon: &Lexicon) -> Vec<Phrase> {
    let tokens = tokenize(&text[..text.floor_char_boundary(MAX_TEXT)]);
    let parser = Parser::new(&tokens, lexicon);
    let (mut phrases, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let named = parser.signals_at(at).iter().filter(|parse| parse.cost < VAGUE && parse.end > at);
        let (kind, end) = match (token.quantity, named.max_by_key(|parse| parse.end)) {
            (Some(quantity), _) => (PhraseKind::Quantity(quantity), at + 1),
            (_, Some(parse)) => (PhraseKind::Signals(parse.value.clone()), parse.end),
            _ if token.is_identifier() && !token.text.contains('-') => (PhraseKind::Identifier, at + 1),
            _ if token.is_word() => (PhraseKind::Word, at + 1),
            _ => (PhraseKind::Sign, at + 1),
        };
        let words: Vec<_> = tokens[at..end].iter().map(|token| token.lower).collect();
        phrases.push(Phrase { span: span_of(&tokens[at..end]), lower: words.join(" "), kind });
        at = end;
    }
    phrases
}

/// Whether words such as "open" or "switched off" say something of a signal's value.
pub fn describes_value(words: &str, signal: SignalId, lexicon: &Lexicon) -> bool {
    lexicon.state(signal, &crate::token::words_of(&tokenize(words))).is_some()
}
