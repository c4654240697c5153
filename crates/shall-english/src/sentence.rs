//! Reads one sentence: as it stands, in plainer words, with its title, and with what its brackets say again.

use crate::clause::{Context, Parser, Tie};
use crate::lexicon::{Lexicon, Role, polarity};
use crate::reading::{Mark, Use};
use crate::rephrase::variants;
use crate::search::{self, Joint, Link, Part, Piece};
use crate::segment::{Restatement, Sentence};
use crate::token::{Token, span_of};

const AND: Part = Part::Joint(Joint { has_comma: false, link: Link::And });

/// The pieces of a sentence, with the tokens that they count and the ties that were met.
pub(crate) fn cover(
    sentence: &Sentence,
    id: &str,
    context: &mut Context,
    lexicon: &Lexicon,
) -> (Vec<Token>, Vec<Piece>, Vec<Tie>) {
    let before = context.clone();
    let mut read = |tokens: Vec<Token>| {
        *context = before.clone();
        let parser = Parser::new(&tokens, lexicon);
        let whole = search::whole(&parser, id, context);
        if whole.is_none()
            && let Some((plainer, pieces)) = variants(&tokens, lexicon).into_iter().find_map(|plainer| {
                search::whole(&Parser::new(&plainer, lexicon), id, context).map(|pieces| (plainer, pieces))
            })
        {
            return (plainer, pieces, Vec::new());
        }
        let (pieces, ties) = (whole.unwrap_or_else(|| search::partial(&parser, id, context)), parser.ties.take());
        (tokens, pieces, ties)
    };
    let plain = read(sentence.tokens.clone());
    if sentence.title.is_empty() || plain.1.iter().any(|piece| matches!(piece.part, Part::Marker(_) | Part::Otherwise))
    {
        return plain;
    }
    // In "Overvoltage: the pump is off", the title is all the condition that there is.
    let titled = read([&sentence.title[..], &sentence.tokens].concat());
    let title_is_read =
        titled.1.iter().all(|piece| piece.tokens.start >= sentence.title.len() || !piece.part.is_unread());
    let names_a_state = sentence.title.iter().any(|token| {
        polarity(token.words).is_some()
            || token.lower.ends_with("ed")
            || ["mode", "state"].contains(&token.lower)
            || token.words.iter().any(|word| word.sense == "fault")
    });
    let is_its_subject = |piece: &Piece| {
        let Part::Condition(condition, _) = &piece.part else { return false };
        plain.1.iter().any(
            |other| matches!(&other.part, Part::Response(_, clause) if clause.claim.signals() == condition.signals()),
        )
    };
    if (title_is_read && !titled.1.iter().any(is_its_subject)) || (names_a_state && !title_is_read) {
        titled
    } else {
        read(sentence.tokens.clone())
    }
}

/// Reads the brackets that say a clause again. They add to that clause, and stand in for unread words in it that name no
/// other signal.
pub(crate) fn restate(pieces: &mut Vec<Piece>, sentence: &Sentence, parser: &Parser) -> Vec<Mark> {
    let mut marks = Vec::new();
    for Restatement { tokens, is_marked } in &sentence.restatements {
        let span = span_of(tokens);
        let is_before = |piece: &Piece| {
            !piece.tokens.is_empty() && span_of(&parser.tokens[piece.tokens.clone()]).start < span.start
        };
        let is_clause =
            |piece: &Piece| piece.part.is_unread() || matches!(piece.part, Part::Condition(..) | Part::Response(..));
        let Some(host) = pieces.iter().rposition(|piece| is_before(piece) && is_clause(piece)) else { continue };
        let inner = Parser::new(tokens, parser.lexicon);
        let is_condition = matches!(pieces[host].part, Part::Condition(..) | Part::UnreadCondition);
        let parts = if is_condition { as_condition(&inner) } else { as_responses(&inner) };
        let end = pieces[host].tokens.end;
        let Some(parts) = parts else {
            if !is_marked {
                pieces[host].part = if is_condition { Part::UnreadCondition } else { Part::Stray };
                marks.push(Mark { span, used_as: Use::Unread });
            }
            continue;
        };
        let signals = |part: &Part| match part {
            Part::Response(_, clause) => clause.claim.signals(),
            Part::Condition(condition, _) => condition.signals(),
            _ => Vec::new(),
        };
        let restated: Vec<_> = parts.iter().flat_map(signals).collect();
        let same_clause = pieces[..=host]
            .iter()
            .rev()
            .take_while(|piece| {
                !is_condition && !matches!(piece.part, Part::Marker(_) | Part::Condition(..) | Part::UnreadCondition)
            })
            .count()
            .max(1);
        let has_read_part = is_condition
            || pieces[host + 1 - same_clause..host].iter().any(|piece| matches!(piece.part, Part::Response(..)));
        for piece in pieces[host + 1 - same_clause..=host].iter_mut().filter(|piece| piece.part.is_unread()) {
            let named = parser.mentions(piece.tokens.clone());
            if has_read_part && !named.is_empty() && named.iter().all(|signal| restated.contains(signal)) {
                piece.part = if is_condition { parts[0].clone() } else { Part::Purpose };
            }
        }
        pieces.splice(
            host + 1..host + 1,
            parts.into_iter().flat_map(|part| [AND, part]).map(|part| Piece { part, tokens: end..end }),
        );
        marks.push(Mark { span, used_as: if is_condition { Use::Condition } else { Use::Response } });
    }
    marks
}

fn as_condition(parser: &Parser) -> Option<Vec<Part>> {
    let clauses = parser.clauses(0, Role::Condition, &Context::default(), false).into_iter();
    let clause = clauses
        .filter(|clause| clause.end == parser.tokens.len() && !clause.value.verb.is_absent())
        .min_by_key(|clause| clause.cost)?;
    Some(vec![Part::Condition(clause.value.claim.condition()?, true)])
}

fn as_responses(parser: &Parser) -> Option<Vec<Part>> {
    let pieces = search::whole(parser, "", &mut Context::default())?;
    let is_plain = pieces.iter().all(|piece| {
        matches!(piece.part, Part::Response(..) | Part::Joint(Joint { link: Link::And | Link::None, .. }))
    });
    is_plain.then(|| pieces.into_iter().map(|piece| piece.part).filter(Part::is_main).collect())
}
