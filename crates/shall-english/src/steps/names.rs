//! The names of signals that a test step uses, going by their spelling and their place alone.

use shall_core::Comparer;
use shall_core::timeline::{Call, Mention, Written};

use super::tokens::step_tokens;
use crate::class::Class;
use crate::clause::Parser;
use crate::lexicon::Lexicon;
use crate::token::{Token, Tokens};
use crate::vocabulary::{VOCABULARY, VerbKind};

const COMPARISONS: [Class; 7] = [
    Class::CompareGreater,
    Class::CompareLess,
    Class::CompareAtLeast,
    Class::CompareAtMost,
    Class::CompareEqual,
    Class::CompareNotEqual,
    Class::Range,
];

/// Whether a word can stand between a signal and its value.
fn is_link(token: &Token) -> bool {
    let links = |kind| matches!(kind, VerbKind::Set | VerbKind::Change | VerbKind::Remain | VerbKind::Equal);
    let is_small = [Class::Modal, Class::Be, Class::Negation].iter().any(|&class| token.is(class))
        || ["to", "from", ":", ":=", "other", "than"].contains(&token.lower)
        || Comparer::parse(token.lower).is_some();
    !token.quoted
        && token.text == token.lower
        && (is_small || VOCABULARY.verb(token.lower).iter().any(|form| links(form.kind)))
}

fn is_marked(token: &Token) -> bool {
    token.quoted || token.is_identifier() || (token.is_word() && token.text.starts_with(char::is_uppercase))
}

/// The label that a token is written like, as a step script would have it.
fn label(token: &Token) -> Option<Written> {
    let text = token.raw.map_or_else(|| token.text.to_owned(), |raw| format!("{} ({raw})", token.text));
    (is_marked(token) || token.raw.is_some() || ["true", "false"].contains(&token.lower))
        .then_some(Written::Compare(Comparer::Equal, text))
}

/// The signals that a step seems to name, each with the label after it, if any. They are those that nothing declares,
/// and the learnt ones, which may have more labels. With `is_eager`, a plain word with a capital is a name too, if a value
/// follows it.
pub fn names_in_step(call: &Call, lexicon: &Lexicon, is_eager: bool) -> Vec<Mention> {
    let rows = call
        .arguments
        .iter()
        .filter_map(|(signal, value)| Some(format!("{} = {value}", super::quoted(signal.as_ref()?))));
    let texts = [call.name.clone()].into_iter().chain(rows).filter(|text| text.len() <= super::MAX_TEXT);
    let each = texts.filter_map(|text| step_tokens(&text).into_iter().next());
    each.flat_map(|tokens| names(&tokens, lexicon, is_eager)).collect()
}

fn names(tokens: &[Token], lexicon: &Lexicon, is_eager: bool) -> Vec<Mention> {
    let parser = Parser::new(tokens, lexicon);
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let before = at.checked_sub(1).map(|before| &tokens[before]);
        let linked = at + 1 + tokens[at + 1..].iter().take_while(|next| is_link(next)).count();
        let after =
            COMPARISONS.iter().filter_map(|&class| tokens.phrase(linked, class)).max().filter(|_| linked > at + 1);
        let after = after.unwrap_or(linked);
        let value = tokens.get(after).filter(|_| after > at + 1);
        let is_object = before.is_some_and(|verb| !VOCABULARY.verb(verb.lower).is_empty())
            || tokens.phrases(at.saturating_sub(1), Class::StepLook).any(|end| end == at);
        let has_value = value.is_some_and(|value| {
            is_marked(value) || value.quantity.is_some() || ["on", "off", "true", "false", "-"].contains(&value.lower)
        });
        let begins_phrase = before.is_none_or(|before| {
            !before.is_word()
                || is_object
                || [Class::Determiner, Class::And, Class::Or, Class::Generic].iter().any(|&class| before.is(class))
                || ["that", "then", "until", "if", "expect", "confirm", "assert", "ensure"].contains(&before.lower)
        });
        let is_grammar = Comparer::parse(tokens.word(at + 1)).is_none()
            && token.text != "A"
            && [Class::Determiner, Class::Pronoun, Class::StepWait, Class::StepTimeout, Class::StepPerson]
                .iter()
                .any(|&class| token.is(class));
        let is_spelt_so = token.is_identifier() && !token.text.contains([' ', '-']);
        let is_name = !is_grammar
            && ((is_spelt_so && (value.is_some() || is_object))
                || (is_eager && is_marked(token) && has_value && begins_phrase));
        let learnt = match lexicon.signals.find(token.text) {
            shall_core::Lookup::Found(id) => lexicon.signals[id].learnt,
            // "the message Chassis is stopped" names no signal.
            _ if before.is_some_and(|before| before.is(Class::StepMessage)) => false,
            _ if is_eager => is_name && lexicon.term(token.words).is_none() && lexicon.constant(token.words).is_none(),
            _ => is_name && !parser.knows(at..at + 1),
        };
        if !learnt {
            at = if is_name && value.is_some() { after + 1 } else { at + 1 };
            continue;
        }
        let is_label =
            |value: &&Token| lexicon.exactly(value.text).is_empty() && lexicon.constant(value.words).is_none();
        let written = value.filter(is_label).and_then(label).unwrap_or(Written::Unknown);
        found.push(Mention { signal: token.text.to_owned(), message: None, value: written, line: 0 });
        at = after + usize::from(value.is_some());
    }
    found
}
