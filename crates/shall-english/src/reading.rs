//! Reads whole requirements, and accounts for each of their words.

use std::ops::Range;

use rayon::prelude::*;
use shall_core::rule::Statement;
use shall_core::{Requirement, SignalId};

use crate::assemble::{Assembly, Text};
use crate::class::Class;
use crate::clause::{Context, Parser, Tie};
use crate::lexicon::Lexicon;
use crate::search::{Part, Piece};
use crate::segment::{is_heading, segment};
use crate::sentence::{cover, restate};
use crate::token::{Token, Tokens, span_of, tokenize};
use crate::vocabulary::VOCABULARY;
use crate::{analogy, states, terms};

/// The longest requirement that is read, in bytes.
pub(crate) const MAX_TEXT: usize = 20_000;

/// What a stretch of a requirement's text was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// A scope or a trigger.
    Condition,
    /// A response, a priority or a definition.
    Response,
    /// A time.
    Time,
    /// A title, a note, an aside or a purpose.
    Skipped,
    /// Not understood.
    Unread,
}

impl Use {
    /// The word for it.
    pub fn word(self) -> &'static str {
        ["condition", "response", "time", "skipped", "unread"][self as usize]
    }
}

/// A stretch of text and its use. What no mark covers only joins the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Its bytes.
    pub span: Range<usize>,
    /// What it was taken for.
    pub used_as: Use,
}

/// A choice that the reader made and that the author should confirm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// "and" and "or" are mixed without brackets.
    MixedAndOr,
    /// A sentence with no condition was given that of the sentence before.
    InheritedCondition,
}

/// What one requirement was read as.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Its rules, priorities and definitions, unread clauses included.
    pub statements: Vec<Statement>,
    /// Whether it is a heading, a deleted item, or declares its behaviour unspecified.
    pub informative: bool,
    /// The use of each stretch of its text, in order and without overlap.
    pub marks: Vec<Mark>,
    /// The unread phrases that fit several signals.
    pub ties: Vec<Tie>,
    /// The phrases in unread clauses that have no meaning yet.
    pub unknown: Vec<Range<usize>>,
    /// The signals that each unread clause names.
    pub mentions: Vec<(String, Vec<SignalId>)>,
    /// The choices made.
    pub remarks: Vec<Remark>,
}

impl Reading {
    /// The clauses that were not understood, each once.
    pub fn unread(&self) -> Vec<&str> {
        let mut clauses = Vec::new();
        for clause in self.statements.iter().flat_map(Statement::unread) {
            if !clauses.contains(&clause) {
                clauses.push(clause);
            }
        }
        clauses
    }

    fn informative(text: &str) -> Self {
        Self { informative: true, marks: vec![Mark { span: 0..text.len(), used_as: Use::Skipped }], ..Self::default() }
    }
}

/// Reads every requirement. The states that they define for one another are added to the lexicon.
/// `progress` is called once for each requirement, from any thread.
pub fn read_all(requirements: &[Requirement], lexicon: &mut Lexicon, progress: &(dyn Fn() + Sync)) -> Vec<Reading> {
    let read_one = |requirement: &Requirement, lexicon: &Lexicon| match requirement.informative {
        true => Reading::informative(&requirement.text),
        false => read(&requirement.id, &requirement.text, lexicon),
    };
    let mut readings: Vec<_> =
        requirements.par_iter().map(|requirement| read_one(requirement, lexicon)).inspect(|_| progress()).collect();
    let found = states::discover(&readings, lexicon);
    found.iter().for_each(|state| lexicon.add_state(state));
    let lexicon = &*lexicon;
    readings.par_iter_mut().zip(requirements).filter(|(reading, _)| !reading.unread().is_empty()).for_each(
        |(reading, requirement)| {
            if let Some(mirrored) = analogy::read(requirement, requirements, lexicon) {
                *reading = mirrored;
            } else if !found.is_empty() {
                *reading = read_one(requirement, lexicon);
            }
        },
    );
    analogy::borrow_conditions(requirements, &mut readings);
    readings
}

fn is_deleted(tokens: &[Token]) -> bool {
    let is_filler = |word: &Token| ["this", "requirement", "item", "has", "been", "was", "is"].contains(&word.lower);
    let rest = tokens.iter().filter(|token| (token.is_word() || token.lower == "/") && !is_filler(token));
    if !rest.clone().next().is_some_and(|first| first.is(Class::Deleted) || first.openings.leads_to(Class::Deleted)) {
        return false;
    }
    let rest: Vec<_> = rest.cloned().collect();
    let is_remark = |end: usize| {
        end == rest.len()
            || (["in", "since", "by", "see", "as", "with", "replaced"].contains(&rest.word(end))
                && !crate::segment::has_modal(&rest))
    };
    rest.phrase(0, Class::Deleted).is_some_and(is_remark)
}

pub(crate) fn read(id: &str, text: &str, lexicon: &Lexicon) -> Reading {
    let mut assembly = Assembly::new(lexicon.signals);
    let mut reading = Reading::default();
    if text.len() > MAX_TEXT {
        let token = Token { span: 0..text.floor_char_boundary(80), ..Token::default() };
        assembly
            .sentence(&[Piece { part: Part::UnreadResponse, tokens: 0..1 }], &Text { source: text, tokens: &[token] });
        return Reading {
            statements: assembly.statements,
            marks: vec![Mark { span: 0..text.len(), used_as: Use::Unread }],
            ..reading
        };
    }
    let tokens = tokenize(text);
    let unnumbered = &tokens[tokens.iter().take_while(|token| !token.is_word()).count()..];
    if is_deleted(&tokens) || !text.trim_end().ends_with('.') && is_heading(unnumbered) {
        return Reading::informative(text);
    }
    let segments = segment(tokens);
    let mut context = Context::default();
    for sentence in &segments.sentences {
        let (tokens, mut pieces, ties) = cover(sentence, id, &mut context, lexicon);
        let parser = Parser::new(&tokens, lexicon);
        parser.ties.replace(ties);
        let restated = restate(&mut pieces, sentence, &parser);
        let text = Text { source: text, tokens: &tokens };
        pieces.iter().for_each(|piece| reading.account(piece, &parser, &text));
        reading.marks.extend(restated);
        assembly.sentence(&pieces, &text);
    }
    reading.marks.extend(segments.skipped.iter().map(|span| Mark { span: span.clone(), used_as: Use::Skipped }));
    reading.marks = without_overlap(std::mem::take(&mut reading.marks));
    reading.remarks.extend(assembly.is_mixed.then_some(Remark::MixedAndOr));
    reading.remarks.extend(assembly.has_inherited.then_some(Remark::InheritedCondition));
    reading.informative = assembly.statements.is_empty() && (assembly.has_unspecified || !segments.skipped.is_empty());
    // A copy has none of the spare room that the original was built with.
    Reading { statements: assembly.statements.clone(), ..reading }
}

impl Reading {
    fn account(&mut self, piece: &Piece, parser: &Parser, text: &Text) {
        let span = span_of(&parser.tokens[piece.tokens.clone()]);
        let used_as = match &piece.part {
            part if part.is_unread() => Use::Unread,
            part if part.is_main() => Use::Response,
            Part::Condition(..) | Part::Otherwise | Part::OtherValues(_) | Part::ThisCase => Use::Condition,
            Part::Time(_) | Part::Held(..) | Part::Afterwards => Use::Time,
            Part::Hysteresis(_) => Use::Response,
            Part::Purpose => Use::Skipped,
            _ => return,
        };
        if used_as == Use::Unread {
            self.mentions.push((text.quote(piece), parser.mentions(piece.tokens.clone())));
            let phrases = terms::noun_phrases(parser.tokens, piece.tokens.clone());
            self.unknown.extend(
                phrases
                    .iter()
                    .filter(|phrase| terms::is_unknown(parser, phrase))
                    .map(|phrase| span_of(&parser.tokens[phrase.clone()])),
            );
            for tie in parser
                .ties
                .borrow()
                .iter()
                .filter(|tie| phrases.iter().any(|phrase| span_of(&parser.tokens[phrase.clone()]) == tie.span))
            {
                self.ties.extend(self.ties.iter().all(|known| known.span != tie.span).then(|| tie.clone()));
            }
        }
        self.marks.push(Mark { span, used_as });
    }
}

/// Where marks overlap, the shorter one keeps its bytes: an aside lies inside the clause around it.
fn without_overlap(mut marks: Vec<Mark>) -> Vec<Mark> {
    marks.sort_by_key(|mark| mark.span.len());
    let mut placed: Vec<Mark> = Vec::new();
    for mark in marks {
        let mut start = mark.span.start;
        let inner: Vec<_> = placed
            .iter()
            .map(|other| other.span.clone())
            .filter(|other| other.start < mark.span.end && mark.span.start < other.end)
            .collect();
        for gap in inner.into_iter().chain(std::iter::once(mark.span.end..mark.span.end)) {
            placed.extend((start < gap.start).then_some(Mark { span: start..gap.start, used_as: mark.used_as }));
            start = start.max(gap.end);
        }
        placed.sort_by_key(|mark| mark.span.start);
    }
    placed
}

/// The words of a text that are written like signal names and stand where a clause has its subject. With no signal
/// database, these are signals even if no test mentions them.
pub fn identifiers(text: &str) -> Vec<String> {
    let tokens = tokenize(&text[..text.floor_char_boundary(MAX_TEXT)]);
    let is_subject = |&at: &usize| {
        let (token, next) = (&tokens[at], tokens.word(at + 1));
        let is_name = token.is_identifier() || (token.text.len() == 1 && token.text.starts_with(char::is_uppercase));
        let is_verb_next = [Class::Be, Class::Modal].iter().any(|&class| tokens.phrase(at + 1, class).is_some())
            || shall_core::Comparer::parse(next).is_some()
            || (next.ends_with('s') && !VOCABULARY.verb(next).is_empty());
        let before = tokens.word(at.wrapping_sub(1));
        is_name
            && is_verb_next
            && !token.text.contains('-')
            && !["to", "is", "be", "than"].contains(&before)
            && shall_core::Comparer::parse(before).is_none()
    };
    (0..tokens.len()).filter(is_subject).map(|at| tokens[at].text.to_owned()).collect()
}
