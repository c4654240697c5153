//! Cuts a requirement into sentences, and sets aside what the text marks as a title, a note or an aside.

use std::ops::Range;

use crate::class::{Class, Classes};
use crate::rephrase::rephrase;
use crate::token::{BULLET, Token, Tokens, span_of};
use crate::vocabulary::{Inflection, VOCABULARY};

/// One sentence, with its lists written out as plain clauses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sentence {
    pub tokens: Vec<Token>,
    /// The brackets that say a clause again.
    pub restatements: Vec<Restatement>,
    /// Its title with the colon, which may be its condition where it has no other.
    pub title: Vec<Token>,
}

/// What follows "i.e." in brackets, or a formula in brackets behind words.
#[derive(Clone, Debug)]
pub(crate) struct Restatement {
    pub tokens: Vec<Token>,
    /// Whether the text says that it adds nothing, so that it may go unread.
    pub is_marked: bool,
}

#[derive(Default)]
pub(crate) struct Segments {
    pub sentences: Vec<Sentence>,
    pub skipped: Vec<Range<usize>>,
}

const MARKERS: [Class; 6] = [
    Class::MarkerIf,
    Class::MarkerWhen,
    Class::MarkerWhile,
    Class::MarkerUnless,
    Class::MarkerOnly,
    Class::MarkerUntil,
];

/// Brackets that are nested deeper than this stay in their sentence, which is then too long to be read.
const MAX_BRACKETS: usize = 125;

const LISTS: [Class; 3] = [Class::ListAll, Class::ListAny, Class::ListActions];

pub(crate) fn has_marker(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| tokens.opens(at, &const { Classes::of(&MARKERS) }))
}

pub(crate) fn has_modal(tokens: &[Token]) -> bool {
    (0..tokens.len()).any(|at| tokens.phrase(at, Class::Modal).is_some())
}

/// Whether some word has to be a finite verb or a comparison.
fn states_something(tokens: &[Token]) -> bool {
    let is_operator = |token: &Token| shall_core::Comparer::parse(token.lower).is_some();
    has_modal(tokens)
        || tokens.iter().any(|token| {
            token.is(Class::Be) || token.is(Class::Have) || token.is(Class::ModalPermissive) || is_operator(token)
        })
}

/// Whether the words can be a title: a few of them that state nothing and set no condition.
pub(crate) fn is_title(tokens: &[Token]) -> bool {
    let opens_phrase = tokens
        .first()
        .is_some_and(|first| first.is(Class::Preposition) || first.is(Class::Determiner) || first.is(Class::Otherwise));
    let has_measure = tokens.iter().any(|token| token.quantity.is_some_and(|quantity| quantity.unit.is_some()));
    let restricts = tokens.iter().any(|token| ["only", "except", "exception", "following"].contains(&token.lower));
    // "Door opened with key" tells of something that happens.
    let tells = |(index, token): (usize, &Token)| {
        index > 0 && index + 1 < tokens.len() && token.lower.ends_with("ed") && tokens[index + 1].is(Class::Preposition)
    };
    (1..=10).contains(&tokens.len())
        && !(tokens.iter().enumerate().any(tells)
            || opens_phrase
            || has_measure
            || restricts
            || states_something(tokens)
            || has_marker(tokens))
}

/// Whether a whole text with no colon or full stop after it is a heading. It must not even end in a state.
pub(crate) fn is_heading(tokens: &[Token]) -> bool {
    let acts = |(index, token): (usize, &Token)| {
        let inflections = || VOCABULARY.verb(token.lower).iter().map(|form| form.inflection);
        let is_finite =
            index > 0 && index + 1 < tokens.len() && inflections().any(|inflection| inflection == Inflection::Third);
        is_finite
            || token.is(Class::On)
            || token.is(Class::Off)
            || token.is(Class::Determiner)
            || token.is(Class::QuantifierAll)
            || (index > 0 && token.quantity.is_some() && tokens[index - 1].is_word())
            || token.lower == "tbd"
    };
    // "Brightness adjustable" and "Verify the list" are terse demands.
    let is_demand = tokens.len() > 1
        && (tokens[0].is(Class::Imperative)
            || ["able", "ible", "ed"].iter().any(|ending| {
                tokens.word(tokens.len() - 1).ends_with(ending)
                    && tokens.word(tokens.len() - 1).len() > ending.len() + 3
            }));
    !is_demand && tokens.len() <= 7 && is_title(tokens) && !tokens.iter().enumerate().any(acts)
}

pub(crate) fn segment(tokens: Vec<Token>) -> Segments {
    let mut segments = Segments::default();
    let mut sentences = split_sentences(join_fields(tokens));
    let count = sentences.len();
    let mut in_note = false;
    for (index, tokens) in sentences.drain(..).enumerate() {
        let after_note = tokens
            .phrase(0, Class::Note)
            .filter(|&end| matches!(tokens.word(end), ":" | "-") || tokens.word(end + 1) == ":");
        // A note runs on to the end of its paragraph, but never over a demand.
        let demands = || tokens.iter().any(|token| token.lower == "shall");
        in_note = after_note.is_some_and(|_| !demands())
            || (in_note && !has_modal(&tokens) && !tokens[0].begins_line && !has_marker(&tokens));
        let is_remark = tokens.phrase(0, Class::NoteSentence).is_some() && !has_modal(&tokens);
        if in_note || is_remark || (index == 0 && count > 1 && is_heading(&tokens)) {
            segments.skipped.push(span_of(&tokens));
            continue;
        }
        let mut sentence = Sentence::default();
        let tokens = segments.without_asides(&tokens, &mut sentence, 0);
        sentence.tokens = rephrase(spell_out_list(segments.without_title(tokens, &mut sentence.title)));
        if sentence.tokens.iter().any(|token| !token.words.is_empty()) {
            segments.sentences.push(sentence);
        }
    }
    segments
}

/// Turns `Precondition: A. Trigger: B. Action: C` into one sentence.
fn join_fields(tokens: Vec<Token>) -> Vec<Token> {
    let field = |at: usize| {
        (at == 0 || tokens[at].begins_line || matches!(tokens.word(at - 1), "." | ";" | BULLET)).then_some(())?;
        let kinds = [(Class::FieldCondition, "while"), (Class::FieldTrigger, "when"), (Class::FieldResponse, "then")];
        kinds.into_iter().find_map(|(class, word)| {
            Some((tokens.phrase(at, class).filter(|&end| tokens.word(end) == ":")? + 1, word))
        })
    };
    if !(0..tokens.len()).any(|at| field(at).is_some_and(|(_, word)| word != "then")) {
        return tokens;
    }
    let (mut joined, mut at, mut is_open) = (Vec::<Token>::new(), 0, false);
    while at < tokens.len() {
        let Some((end, word)) = field(at) else {
            joined.push(Token { begins_line: tokens[at].begins_line && !is_open, ..tokens[at].clone() });
            at += 1;
            continue;
        };
        while is_open && joined.pop_if(|last| matches!(last.lower, "." | ";" | BULLET)).is_some() {}
        joined.push(Token { span: span_of(&tokens[at..end]), ..Token::implied(word, 0) });
        (at, is_open) = (end, word != "then");
    }
    joined
}

fn split_sentences(tokens: Vec<Token>) -> Vec<Vec<Token>> {
    let mut sentences = vec![Vec::<Token>::with_capacity(tokens.len())];
    let mut depth = 0_usize;
    let closes = |at: usize| tokens[at..].iter().take(120).any(|token| token.lower == ")");
    for (at, token) in tokens.iter().enumerate() {
        depth = (depth + usize::from(token.lower == "(" && closes(at))).saturating_sub(usize::from(token.lower == ")"));
        let Some(current) = sentences.last_mut() else { break };
        let in_list = || current.iter().any(|token| token.lower == BULLET) && current[0].lower != BULLET;
        let stops = matches!(token.lower, "." | "!" | "?") && !token.quoted && depth == 0;
        let announces = || (0..current.len()).any(|at| LISTS.iter().any(|&class| current.phrase(at, class).is_some()));
        if stops && tokens.word(at + 1) == BULLET && (in_list() || announces()) {
            continue;
        }
        // People leave out the full stop before a line break, and even before a new "When".
        let is_capitalised = token.text.starts_with(char::is_uppercase) && token.text.contains(char::is_lowercase);
        let opens = ["when", "if", "while", "otherwise", "whenever"].contains(&tokens.word(at))
            || tokens.phrase(at, Class::OtherValues).is_some();
        let is_complete = current.last().is_some_and(|last| {
            !last.words.is_empty() && !last.is(Class::And) && !last.is(Class::Or) && !last.is(Class::Preposition)
                || last.is(Class::On)
        });
        let starts_anew = || {
            opens && (has_modal(current) || token.begins_line)
                || (token.begins_line
                    && (token.is(Class::Determiner) || token.is(Class::Note))
                    && (has_modal(current) || is_heading(current)))
        };
        let is_item_of_its_own = token.lower == BULLET && current.first().is_some_and(|first| first.lower == BULLET);
        if stops || is_item_of_its_own || (depth == 0 && is_capitalised && is_complete && starts_anew()) {
            sentences.push(if stops { Vec::new() } else { vec![token.clone()] });
        } else {
            current.push(token.clone());
        }
    }
    for sentence in &mut sentences {
        if sentence.word(0) == BULLET {
            sentence.remove(0);
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// The position of the bracket that closes the one at `open`.
pub(crate) fn closing_bracket(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += i32::from(matches!(tokens.word(at), "(" | "[")) - i32::from(matches!(tokens.word(at), ")" | "]"));
        depth == 0
    })
}

fn opens_sentence(tokens: &[Token]) -> bool {
    has_marker(&tokens[..tokens.len().min(2)])
        || (has_modal(tokens) && (tokens[0].text.starts_with(char::is_uppercase) || tokens[0].is(Class::Determiner)))
}

fn is_reference(token: &Token) -> bool {
    token.is_word() && token.text.contains(|c: char| c.is_ascii_digit()) && token.text.starts_with(char::is_uppercase)
}

impl Segments {
    fn without_title(&mut self, mut tokens: Vec<Token>, title: &mut Vec<Token>) -> Vec<Token> {
        while let Some(colon) = (0..tokens.len()).find(|&at| {
            tokens.word(at) == ":"
                || (tokens.word(at) == "-"
                    && tokens[at].span.start > tokens[at.saturating_sub(1)].span.end
                    && opens_sentence(&tokens[at + 1..]))
        }) && is_title(&tokens[..colon])
            && tokens.get(colon + 1).is_some_and(|next| next.is_word() || next.lower == "(")
        {
            // An analogy needs its title, which says the side that it is about.
            if tokens.phrase(colon + 1, Class::Analogous).is_some() {
                break;
            }
            self.skipped.push(span_of(&tokens[..=colon]));
            *title = tokens.drain(..=colon).collect();
        }
        tokens
    }

    fn without_asides(&mut self, tokens: &[Token], sentence: &mut Sentence, depth: usize) -> Vec<Token> {
        if depth > MAX_BRACKETS {
            return tokens.to_vec();
        }
        let (mut kept, mut at) = (Vec::<Token>::with_capacity(tokens.len()), 0);
        while at < tokens.len() {
            let close = matches!(tokens.word(at), "(" | "[").then(|| closing_bracket(tokens, at)).flatten();
            let Some(close) = close else {
                kept.push(tokens[at].clone());
                at += 1;
                continue;
            };
            let inner = &tokens[at + 1..close];
            let host = kept.last_mut().filter(|host| {
                !host.words.is_empty()
                    && !host.is(Class::And)
                    && !host.is(Class::Or)
                    && !host.is(Class::Negation)
                    && !has_marker(std::slice::from_ref(host))
            });
            let is_operand = host.as_ref().is_none_or(|host| {
                (host.is(Class::Preposition) && !host.is(Class::On))
                    || host.is(Class::Be)
                    || ["equal", "min", "max", "abs", "round"].contains(&host.lower)
            });
            let is_marked = inner
                .phrase(0, Class::Aside)
                .or(inner.phrase(0, Class::Note))
                .or(inner.phrase(0, Class::Reference))
                .or(inner.phrase(0, Class::Purpose))
                .is_some()
                && !has_modal(inner);
            // "(ISO 26262)" and "(SIL 2)" cite a standard.
            let is_marked = is_marked
                || matches!(inner, [code, number, ..] if code.text.len() > 1 && code.text.chars().all(|c| c.is_ascii_uppercase()) && !code.is(Class::Restricting) && number.quantity.is_some_and(|quantity| quantity.unit.is_none()));
            let is_plain = inner.iter().enumerate().all(|(at, token)| {
                let restricts = token.is(Class::Restricting) && inner.word(at.wrapping_sub(1)) != "see";
                (token.is_word() && !restricts && token.quantity.is_none()) || [",", "/"].contains(&token.lower)
            });
            let is_plain = is_plain
                || (at == 0
                    && close + 1 == tokens.len()
                    && inner.first().is_some_and(|first| first.lower.ends_with("ed")))
                || (inner.len() == 3
                    && inner.word(1) == "and"
                    && [0, 2].iter().all(|&at| inner[at].words.iter().all(|word| word.is(Class::Position)))
                    && inner[0].is_word());
            match (host, inner) {
                (Some(host), [number])
                    if !is_operand && number.quantity.is_some_and(|quantity| quantity.unit.is_none()) =>
                {
                    host.raw = number.quantity.map(|quantity| quantity.value)
                }
                (Some(_), _) if inner.phrase(0, Class::Restatement).is_some() => {
                    let start = inner.skip_any(inner.skip(0, Class::Restatement), &[","]);
                    sentence.restatements.push(Restatement { tokens: inner[start..].to_vec(), is_marked: true });
                }
                (Some(_), [first, ..])
                    if !is_operand && first.is_identifier() && inner.word(1).ends_with('=') && !has_marker(inner) =>
                {
                    sentence.restatements.push(Restatement { tokens: inner.to_vec(), is_marked: false });
                }
                (host, _)
                    if is_marked
                        || (is_plain
                            && (!is_operand || at == 0 || close + 1 == tokens.len())
                            && !has_marker(inner)
                            && !states_something(inner)) =>
                {
                    let named =
                        inner.iter().rfind(|token| is_reference(token)).or(inner.last().filter(|_| inner.len() <= 2));
                    if let Some(host) = host {
                        host.gloss = named.map(|token| token.text);
                    }
                }
                // What may restrict the sentence stays in it. Brackets that do not group clauses add nothing.
                _ => {
                    let opens_with_marker = has_marker(&inner[..inner.len().min(2)])
                        || inner.first().is_some_and(|first| {
                            first.is(Class::Preposition) || first.is(Class::And) || first.is(Class::Or)
                        });
                    let is_measure = inner.len() <= 4
                        && inner.iter().any(|token| token.quantity.is_some())
                        && inner[0].is_word()
                        && !states_something(inner);
                    let groups = !(opens_with_marker || is_measure);
                    kept.extend(groups.then(|| tokens[at].clone()));
                    kept.extend(self.without_asides(inner, sentence, depth + 1));
                    kept.extend(groups.then(|| tokens[close].clone()));
                    at = close + 1;
                    continue;
                }
            }
            self.skipped.push(span_of(&tokens[at..=close]));
            at = close + 1;
        }
        kept
    }
}

/// Writes a list out as clauses with "and" or "or" between them, in the place of the words that announce it.
fn spell_out_list(tokens: Vec<Token>) -> Vec<Token> {
    if !tokens.iter().any(|token| matches!(token.lower, BULLET | ":")) {
        return tokens;
    }
    let find = |class| (0..tokens.len()).find_map(|at| Some(at..tokens.phrase(at, class).filter(|&end| end > at + 1)?));
    let (actions, any) = (find(Class::ListActions), find(Class::ListAny));
    let announcement = actions.clone().or(any.clone()).or_else(|| find(Class::ListAll));
    let from = announcement.as_ref().map_or(0, |announcement| announcement.end);
    let Some(start) = (from..tokens.len()).find(|&at| {
        tokens.word(at) == BULLET
            || (tokens.word(at) == ":" && (announcement.is_some() || tokens.word(at + 1) == BULLET))
    }) else {
        return tokens;
    };
    let body = &tokens[start + 1..];
    let has_bullets = tokens[start..].iter().any(|token| token.lower == BULLET);
    let is_separator = |token: &Token| {
        if has_bullets { token.lower == BULLET } else { actions.is_none() && [",", ";"].contains(&token.lower) }
    };
    let mut items: Vec<&[Token]> = body.split(is_separator).filter(|item| !item.is_empty()).collect();
    // The main clause may follow the list.
    let mut rest: &[Token] = &[];
    let introduction = &tokens[..announcement.as_ref().map_or(start, |announcement| announcement.start)];
    let lists_conditions = actions.is_none()
        && (announcement.is_some()
            || (0..start).any(|at| MARKERS.iter().any(|&class| tokens.phrase(at, class) == Some(start))));
    if lists_conditions && !has_modal(&tokens[..start]) && has_modal(body) {
        let modal = (0..body.len()).find(|&at| body.phrase(at, Class::Modal).is_some()).unwrap_or(0);
        let main = (1..modal)
            .rev()
            .find(|&at| body[at].begins_line || body.word(at) == "then" || [",", ";"].contains(&body.word(at - 1)))
            .unwrap_or(0);
        rest = &body[main..];
        items = body[..main].split(is_separator).filter(|item| !item.is_empty()).collect();
    }
    let is_joint = |token: &Token| {
        token.words.is_empty() && token.lower != ")" && token.lower != "(" && token.lower != "-" && token.lower != "!"
            || token.is(Class::And)
            || token.is(Class::Or)
    };
    let says = |class| {
        items.iter().any(|item| {
            item.first().is_some_and(|token| token.is(class)) || item.last().is_some_and(|token| token.is(class))
        })
    };
    let joint = if (any.is_some() && actions.is_none()) || says(Class::Or) { "or" } else { "and" };
    let is_unclear =
        lists_conditions && announcement.is_none() && items.len() > 1 && !says(Class::Or) && !says(Class::And);
    let place = tokens[start].span.start;
    let mut listed = Vec::new();
    for item in &items {
        let (first, last) =
            (item.iter().position(|token| !is_joint(token)), item.iter().rposition(|token| !is_joint(token)));
        listed.extend((!listed.is_empty()).then(|| Token::implied(if is_unclear { BULLET } else { joint }, place)));
        listed.extend(lists_conditions.then(|| Token::implied("(", place)));
        listed.extend(first.zip(last).map_or(&[][..], |(first, last)| &item[first..=last]).iter().cloned());
        listed.extend(lists_conditions.then(|| Token::implied(")", place)));
    }
    if lists_conditions {
        listed = [vec![Token::implied("(", place)], listed, vec![Token::implied(")", place)]].concat();
    }
    let between = &tokens[announcement.map_or(start, |announcement| announcement.end)..start];
    let pause = [Token::implied(",", place)];
    let pause = &pause[..usize::from(
        !introduction.is_empty()
            && !lists_conditions
            && !has_modal(introduction)
            && introduction.word(introduction.len() - 1) != ",",
    )];
    if lists_conditions {
        [introduction, &listed, between, rest].concat()
    } else {
        [introduction, between, pause, &listed].concat()
    }
}
