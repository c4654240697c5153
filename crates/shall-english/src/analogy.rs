//! Requirements that borrow from others: "analogous to R1" with the sides swapped, and "all other conditions of R1".

use shall_core::Requirement;
use shall_core::rule::{Condition, Statement};

use crate::class::Class;
use crate::lexicon::Lexicon;
use crate::reading::{self, Mark, Reading, Use};
use crate::segment::has_marker;
use crate::token::{Token, Tokens, tokenize};

const SIDES: [(&str, &str); 5] =
    [("left", "right"), ("driver", "passenger"), ("front", "rear"), ("upper", "lower"), ("inner", "outer")];

/// The text with each of two words in the other's place, inside identifiers too.
fn swapped(text: &str, (a, b): (&str, &str)) -> String {
    let mut result = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let begins_word =
            !result.ends_with(char::is_alphabetic) || (first.is_uppercase() && result.ends_with(char::is_lowercase));
        let stands_here = |word: &str| {
            rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
                && !rest[word.len()..].starts_with(char::is_lowercase)
        };
        match [(a, b), (b, a)].into_iter().find(|(word, _)| begins_word && stands_here(word)) {
            Some((word, other)) => {
                let (head, tail) = other.split_at(1);
                let is_capitals = !rest[..word.len()].contains(char::is_lowercase);
                result += &if first.is_uppercase() { head.to_uppercase() } else { head.to_owned() };
                result += &if is_capitals { tail.to_uppercase() } else { tail.to_owned() };
                rest = &rest[word.len()..];
            }
            None => {
                result.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
    }
    result
}

/// The requirements that a text refers to, with "A to B" as all from one to the other.
fn referred<'a>(tokens: &[Token], all: &'a [Requirement], lexicon: &Lexicon) -> Vec<&'a Requirement> {
    let mut indices: Vec<usize> = Vec::new();
    let mut is_range = false;
    for token in tokens {
        let index = lexicon
            .ids
            .contains(token.text)
            .then(|| all.iter().position(|requirement| requirement.id == token.text))
            .flatten();
        match (index, indices.last()) {
            (Some(index), Some(&last)) if is_range => indices.extend(last + 1..=index),
            (Some(index), _) => indices.push(index),
            (None, _) => {}
        }
        is_range =
            ["to", "through", "..", "...", "-"].contains(&token.lower) || (is_range && token.is(Class::Reference));
    }
    indices.into_iter().map(|index| &all[index]).collect()
}

/// The reading of a requirement that is nothing but an analogy.
pub(crate) fn read(requirement: &Requirement, all: &[Requirement], lexicon: &Lexicon) -> Option<Reading> {
    let tokens = Some(&requirement.text).filter(|text| text.len() < 400).map(|text| tokenize(text))?;
    (0..tokens.len()).find(|&at| tokens.phrase(at, Class::Analogous).is_some())?;
    let says_more = |token: &Token| {
        token.quantity.is_some() || ["except", "but", "not", "only", "additionally", "however"].contains(&token.lower)
    };
    let is_one_sentence = tokens.iter().rev().skip(1).all(|token| token.lower != ".");
    (is_one_sentence && !has_marker(&tokens) && !tokens.iter().any(says_more)).then_some(())?;
    let mut sides = SIDES.into_iter().filter(|(a, b)| tokens.iter().any(|token| [*a, *b].contains(&token.lower)));
    let sides = sides.next().filter(|_| sides.next().is_none())?;
    let mut reading =
        Reading { marks: vec![Mark { span: 0..requirement.text.len(), used_as: Use::Response }], ..Reading::default() };
    for source in referred(&tokens, all, lexicon).into_iter().filter(|source| source.id != requirement.id) {
        // A requirement that names no side holds for both as it stands.
        let text = swapped(&source.text, sides);
        if text != source.text {
            let mirrored = reading::read(&requirement.id, &text, lexicon);
            reading.statements.extend(mirrored.statements);
            reading.mentions.extend(mirrored.mentions);
        }
    }
    (!reading.statements.is_empty()).then_some(reading)
}

const OTHER_CONDITIONS: &str = "the other conditions of ";

/// Stands for the conditions of another requirement until all have been read.
pub(crate) fn other_conditions_of(id: &str) -> Condition {
    Condition::Unread(format!("{OTHER_CONDITIONS}{id}"))
}

/// Fills in "the other conditions": those of the named requirement's first rule, on signals that this rule leaves alone.
pub(crate) fn borrow_conditions(requirements: &[Requirement], readings: &mut [Reading]) {
    for index in 0..readings.len() {
        let mut statements = std::mem::take(&mut readings[index].statements);
        for statement in statements
            .iter_mut()
            .filter(|statement| statement.unread().iter().any(|clause| clause.starts_with(OTHER_CONDITIONS)))
        {
            let Statement::Rule(rule) = statement else { continue };
            let own = rule.condition().signals();
            let borrowed = |leaf: &Condition| {
                let id = leaf.as_unread()?.strip_prefix(OTHER_CONDITIONS)?;
                let Statement::Rule(source) =
                    readings[requirements.iter().position(|other| other.id == id)?].statements.first()?
                else {
                    return None;
                };
                Some(Condition::all(
                    source
                        .condition()
                        .conjuncts()
                        .iter()
                        .filter(|part| !part.signals().iter().any(|signal| own.contains(signal)))
                        .cloned(),
                ))
            };
            for condition in [&mut rule.scope, &mut rule.trigger] {
                *condition = condition.map_leaves(&|leaf| borrowed(leaf).unwrap_or_else(|| leaf.clone()));
            }
        }
        readings[index].statements = statements;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swaps_whole_words_and_parts_of_identifiers() {
        assert_eq!(
            swapped("Left bright lamp LampLeft, RIGHT_LAMP leftover", ("left", "right")),
            "Right bright lamp LampRight, LEFT_LAMP leftover"
        );
    }
}
