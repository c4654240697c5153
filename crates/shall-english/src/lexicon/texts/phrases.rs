//! The noun phrases of a text and their parts in its clauses, found without any lexicon.

use std::ops::Range;

use crate::class::Class;
use crate::clause::ends_noun;
use crate::reading::MAX_TEXT;
use crate::terms::noun_phrases;
use crate::token::{Token, Tokens, tokenize, words_of};
use crate::vocabulary::{Inflection, VOCABULARY, VerbForm, VerbKind};

/// "the voltage of the battery".
#[derive(Clone, Debug)]
pub(super) struct Phrase {
    /// "voltage".
    pub head: Range<usize>,
    /// "battery".
    pub owner: Option<Range<usize>>,
    /// Its first token, the article included.
    pub start: usize,
}

/// A text's tokens and noun phrases.
pub(super) struct Outline {
    pub tokens: Vec<Token>,
    pub phrases: Vec<Phrase>,
}

impl Phrase {
    pub(super) fn end(&self) -> usize {
        self.owner.as_ref().unwrap_or(&self.head).end
    }
}

/// A run of words without the verb or the value that has run into it: "battery exceeds Vmax", "mode Eco".
fn trimmed(tokens: &[Token], run: Range<usize>) -> Range<usize> {
    let is_capital = |at: usize| tokens[at].text.starts_with(char::is_uppercase);
    let is_subject = tokens.phrase(run.end, Class::Modal).or(tokens.phrase(run.end, Class::Be)).is_some();
    let is_finite =
        |at: usize| VOCABULARY.verb(tokens.word(at)).iter().any(|form| form.inflection == Inflection::Third);
    let is_value = |at: usize| is_capital(at) && !is_capital(at - 1) && at + 1 == run.end;
    let end = (run.start + 1..run.end).find(|&at| !is_subject && (is_finite(at) || is_value(at)));
    run.start..end.unwrap_or(run.end)
}

impl Outline {
    pub(super) fn new(text: &str) -> Self {
        let tokens = tokenize(&text[..text.floor_char_boundary(MAX_TEXT)]);
        let mut phrases: Vec<Phrase> = Vec::new();
        for run in noun_phrases(&tokens, 0..tokens.len()) {
            let run = trimmed(&tokens, run);
            let has_article = run.start > 0 && tokens[run.start - 1].is(Class::Determiner);
            let start = run.start - usize::from(has_article);
            let whole = phrases.last_mut().filter(|last| last.end() + 1 == start && tokens.word(start - 1) == "of");
            match whole {
                Some(whole) if whole.owner.is_some() => {}
                // "state of charge" is one name, and "the value of the speed" is the speed.
                Some(whole) if !has_article => whole.head.end = run.end,
                Some(whole) if words_of(&tokens[whole.head.clone()]).iter().all(|word| word.is(Class::Generic)) => {
                    whole.head = run
                }
                Some(whole) => whole.owner = Some(run),
                None => phrases.push(Phrase { head: run, owner: None, start }),
            }
        }
        Self { tokens, phrases }
    }

    /// The position of the verb of a phrase that is a subject, past its auxiliaries; `None` for any other phrase.
    pub(super) fn predicate(&self, phrase: &Phrase) -> Option<usize> {
        let tokens = &self.tokens[..];
        let mut at = phrase.end();
        while let Some(next) = [Class::Modal, Class::Have, Class::Do, Class::Negation, Class::Be, Class::Adverb]
            .iter()
            .find_map(|&class| tokens.phrase(at, class))
        {
            at = next;
        }
        let is_finite = VOCABULARY.verb(tokens.word(at)).iter().any(|form| form.inflection == Inflection::Third);
        (at > phrase.end() || is_finite || shall_core::Comparer::parse(tokens.word(at)).is_some()).then_some(at)
    }

    /// The verb by which a phrase's subject acts on something: "the driver presses the button".
    pub(super) fn deed(&self, phrase: &Phrase) -> Option<usize> {
        let tokens = &self.tokens[..];
        let verb = self.predicate(phrase)?;
        let is_passive = (phrase.end()..verb).any(|at| tokens.phrase(at, Class::Be).is_some());
        // In "pressing the button shall start the pump", the button does nothing.
        if self.governing_verb(phrase).is_some_and(|verb| verb.inflection == Inflection::Gerund) {
            return None;
        }
        let is_agent = tokens[phrase.head.end - 1].is(Class::Agent);
        let acts = |form: &VerbForm| is_agent || matches!(form.kind, VerbKind::State | VerbKind::Press | VerbKind::Set);
        let object = tokens.skip_any(verb + 1, &["on", "off", "that"]);
        let has_object =
            [Class::Determiner, Class::QuantifierAll].iter().any(|&class| tokens.phrase(object, class).is_some())
                || tokens.get(object).is_some_and(Token::is_identifier);
        (!is_passive && has_object && VOCABULARY.verb(tokens.word(verb)).iter().any(acts)).then_some(verb)
    }

    /// The verb of which a phrase is the object.
    pub(super) fn governing_verb(&self, phrase: &Phrase) -> Option<&'static VerbForm> {
        let tokens = &self.tokens[..];
        let before = phrase.start.checked_sub(1)?;
        let verb = if ["on", "off"].contains(&tokens.word(before)) { before.checked_sub(1)? } else { before };
        VOCABULARY.verb(tokens.word(verb)).iter().find(|form| form.inflection != Inflection::Noun)
    }

    /// Whether the words between two positions lie in one clause.
    pub(super) fn is_one_clause(&self, between: Range<usize>) -> bool {
        let tokens = &self.tokens[..];
        between.into_iter().all(|at| !ends_noun(tokens, at) || tokens[at].quantity.is_some())
    }
}
