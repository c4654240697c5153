//! Rewrites roundabout wordings into the plain ones that the clause grammar reads.

use std::ops::Range;

use crate::class::Class;
use crate::clause::ends_noun;
use crate::lexicon::Lexicon;
use crate::token::{Token, Tokens, span_of, tokenize};
use crate::vocabulary::{Inflection, VOCABULARY, VerbKind, plain_wording};

const MAX_SUBJECT_TOKENS: usize = 8;

/// The position of the verb that ends the subject beginning at `start`.
fn verb_after_subject(tokens: &[Token], start: usize) -> Option<usize> {
    let is_verb = |&at: &usize| {
        tokens.word(at) == "be"
            || (VOCABULARY.verb(tokens.word(at)).iter().any(|form| form.inflection == Inflection::Base)
                && !tokens[at - 1].is(Class::Determiner))
    };
    let run = (start + 1..tokens.len()).take(MAX_SUBJECT_TOKENS).take_while(|&at| !ends_noun(tokens, at - 1));
    run.clone().find(|&at| tokens.word(at) == "be").or_else(|| run.clone().find(is_verb))
}

/// The position of the "to" in "the pump to stop".
fn infinitive_after_subject(tokens: &[Token], start: usize) -> Option<usize> {
    let mut run = (start + 1..tokens.len()).take(MAX_SUBJECT_TOKENS).take_while(|&at| !ends_noun(tokens, at - 1));
    run.find(|&at| {
        tokens.word(at) == "to" && (tokens.word(at + 1) == "be" || !VOCABULARY.verb(tokens.word(at + 1)).is_empty())
    })
}

/// "Once set, the flag shall ..." with the flag named in its condition too; or "Once it is set, ..." (`for_pronoun`).
fn with_subject_ahead(tokens: &[Token], for_pronoun: bool) -> Option<Vec<Token>> {
    let start =
        [Class::MarkerWhen, Class::MarkerIf, Class::MarkerWhile].iter().find_map(|&class| tokens.phrase(0, class))?;
    let comma = (start + 1..tokens.len()).take(8).find(|&at| tokens.word(at) == ",")?;
    let modal = (comma + 2..tokens.len())
        .take(MAX_SUBJECT_TOKENS)
        .find(|&at| ends_noun(tokens, at))
        .filter(|&at| tokens.phrase(at, Class::Modal).is_some() && !tokens[at - 1].is(Class::Agent))?;
    let place = tokens[start].span.start;
    let subject: Vec<_> =
        tokens[comma + 1..modal].iter().map(|token| Token { span: place..place, ..token.clone() }).collect();
    let is_participle = VOCABULARY.verb(tokens.word(start)).iter().any(|form| form.inflection == Inflection::Past)
        || tokens[start].is(Class::On)
        || tokens[start].is(Class::Off);
    match for_pronoun {
        true => (tokens.word(start) == "it").then(|| [&tokens[..start], &subject, &tokens[start + 1..]].concat()),
        false => (is_participle && comma == tokens.skip_any(start + 1, &["on", "off"]))
            .then(|| [&tokens[..start], &subject, &[Token::implied("is", place)], &tokens[start..]].concat()),
    }
}

/// The tokens with one roundabout phrase at a position rewritten.
fn rewritten(tokens: &[Token], at: usize) -> Option<Vec<Token>> {
    let implied =
        |words: &str| words.split(' ').map(|word| Token::implied(word, tokens[at].span.start)).collect::<Vec<_>>();
    let join = |parts: &[&[Token]]| Some([&[&tokens[..at]], parts].concat().concat());
    // "Under no circumstances shall X exceed ..."
    if let Some(start) = tokens
        .phrase(at, Class::Negation)
        .filter(|_| at == 0 || tokens.word(at - 1) == ",")
        .and_then(|modal| tokens.phrase(modal, Class::Modal).or(tokens.phrase(modal, Class::ModalPermissive)))
    {
        let verb = verb_after_subject(tokens, start)?;
        return join(&[&tokens[start..verb], &implied("shall not"), &tokens[verb..]]);
    }
    if let Some(end) = tokens.phrase(at, Class::Impossible) {
        return match tokens.word(end) {
            "to" => join(&[&implied("the system shall not"), &tokens[end + 1..]]),
            "for" => infinitive_after_subject(tokens, end + 1)
                .and_then(|to| join(&[&tokens[end + 1..to], &implied("shall not"), &tokens[to + 1..]])),
            _ => None,
        };
    }
    if at == 0
        && let Some(full) = with_subject_ahead(tokens, false)
    {
        return Some(full);
    }
    // "is shifted out of Park" leaves Park. A range has no "from".
    if at > 0
        && tokens.word(at) == "out"
        && tokens.word(at + 1) == "of"
        && VOCABULARY.verb(tokens.word(at - 1)).iter().any(|form| form.kind == VerbKind::Change)
        && tokens.phrase(at, Class::RangeOutside) == Some(at + 2)
        && tokens.get(at + 2).is_some_and(Token::is_word)
    {
        return join(&[&implied("from"), &tokens[at + 2..]]);
    }
    // "on each A -> B transition"
    if matches!(tokens.word(at + 1), "->" | "→") && matches!(tokens.word(at + 3), "transition" | "change") {
        return join(&[
            &tokens[at + 3..at + 4],
            &implied("from"),
            &tokens[at..=at],
            &implied("to"),
            &tokens[at + 2..at + 3],
            &tokens[at + 4..],
        ]);
    }
    if let Some(end) = tokens.phrase(at, Class::Insists).filter(|_| at == 0) {
        return join(&[&tokens[end..]]);
    }
    if at == 0 && tokens.word(0) == "however" && tokens.phrase(tokens.skip_any(1, &[","]), Class::Exception).is_some() {
        return Some(tokens[tokens.skip_any(1, &[","])..].to_vec());
    }
    // "... causes the pump to stop"
    if let Some((start, to)) = tokens
        .phrase(at, Class::Causes)
        .filter(|_| at > 0)
        .and_then(|start| Some((start, infinitive_after_subject(tokens, start)?)))
    {
        return join(&[&implied("then"), &tokens[start..to], &implied("shall"), &tokens[to + 1..]]);
    }
    // "The software shall ensure that ..."
    let begins_clause = at == 0 || [",", "then"].contains(&tokens.word(at - 1));
    let doer = (at + 1..tokens.len()).take(5).take_while(|&end| begins_clause && !ends_noun(tokens, end - 1));
    doer.filter(|&end| tokens[end - 1].is(Class::Agent) || !tokens[end - 1].text.contains(char::is_lowercase))
        .find_map(|end| join(&[&tokens[tokens.phrase(end, Class::Ensures)?..]]))
}

pub(crate) fn rephrase(mut tokens: Vec<Token>) -> Vec<Token> {
    const MAX_REWRITES: usize = 4;
    for _ in 0..MAX_REWRITES {
        match (0..tokens.len()).find_map(|at| rewritten(&tokens, at)) {
            Some(plain) => tokens = plain,
            None => break,
        }
    }
    tokens
}

/// The tokens with each slip in a word of the grammar mended; `None` if there is no such slip.
fn respelt(tokens: &[Token], lexicon: &Lexicon) -> Option<Vec<Token>> {
    let is_strange = |token: &Token| {
        token.is_word()
            && token.text.len() > 5
            && token.text == token.lower
            && !token.quoted
            && !VOCABULARY.knows(token.lower)
            && !lexicon.has_word(&token.words[0])
    };
    let mended = |token: &Token| {
        VOCABULARY.respell(token.lower).map(|word| Token { span: token.span.clone(), ..Token::implied(word, 0) })
    };
    let changes: Vec<_> = tokens.iter().map(|token| is_strange(token).then(|| mended(token)).flatten()).collect();
    changes.iter().any(Option::is_some).then(|| {
        changes.into_iter().zip(tokens).map(|(changed, token)| changed.unwrap_or_else(|| token.clone())).collect()
    })
}

/// The tokens with some of their paraphrases put into plain words.
fn paraphrased(tokens: &[Token], chosen: &[Range<usize>]) -> Vec<Token> {
    let mut plain = tokens.to_vec();
    for phrase in chosen.iter().rev() {
        let wording = plain_wording(&phrase.clone().map(|at| tokens.word(at)).collect::<Vec<_>>());
        plain.splice(
            phrase.clone(),
            tokenize(wording).into_iter().map(|word| Token { span: span_of(&tokens[phrase.clone()]), ..word }),
        );
    }
    plain
}

/// "Is the door open, the lamp shall ..." as a clause with "if", once for each place at which its subject may end.
fn uninverted(tokens: &[Token]) -> impl Iterator<Item = Vec<Token>> {
    let ends = (2..tokens.len())
        .take(MAX_SUBJECT_TOKENS)
        .take_while(|&end| tokens[0].is(Class::Be) && !ends_noun(tokens, end - 1));
    ends.map(|end| {
        [&[Token::implied("if", tokens[0].span.start)], &tokens[1..end], &tokens[..1], &tokens[end..]].concat()
    })
}

/// Other wordings of a sentence that cannot be read as it stands, those with the fewest changes first.
pub(crate) fn variants(tokens: &[Token], lexicon: &Lexicon) -> Vec<Vec<Token>> {
    const MAX_PARAPHRASES: usize = 3;
    let respelt = respelt(tokens, lexicon);
    let base = respelt.as_deref().unwrap_or(tokens);
    let mut phrases: Vec<Range<usize>> =
        (0..base.len()).filter_map(|at| Some(at..base.phrase(at, Class::Paraphrase)?)).collect();
    phrases.dedup_by(|later, earlier| later.start < earlier.end);
    phrases.truncate(MAX_PARAPHRASES);
    let mut choices: Vec<Vec<_>> = (0..1_usize << phrases.len())
        .map(|bits| {
            phrases.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(phrase, _)| phrase.clone()).collect()
        })
        .collect();
    choices.sort_by_key(Vec::len);
    choices
        .iter()
        .skip(usize::from(respelt.is_none()))
        .map(|chosen| paraphrased(base, chosen))
        .chain(with_subject_ahead(base, true))
        .chain(uninverted(base))
        .collect()
}
