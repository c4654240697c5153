//! Covers a sentence with pieces at the least cost. Words that no piece can read become pieces too, at a high cost, so
//! that the sentence keeps its structure and no word is passed over.

mod conditions;
mod piece;
mod responses;
mod unread;

use std::rc::Rc;

pub(crate) use self::piece::{Joint, Link, Marker, Part, Piece};
use crate::class::Class;
use crate::clause::{Clause, Context, Parser};
use crate::lexicon::{Role, VAGUE};
use crate::token::Tokens;
use crate::word::Cost;

/// The longest sentence that is read, in words and signs.
const MAX_TOKENS: usize = 250;
/// How many beginnings of a reading are followed from each position.
const BEAM: usize = 14;
/// The least that a piece with a vague noun costs. No piece takes more than 2 off the cost of its clause.
const LEAST_VAGUE: Cost = VAGUE - 1;

/// The last piece that bears on what may come next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Last {
    /// The sentence begins, or a phrase such as "otherwise" has opened a main clause.
    #[default]
    Opening,
    /// A marker or a bracket: a condition has to follow.
    Marker,
    Condition,
    Response,
    /// A joint, and whether a condition stands before it.
    Joint(Joint, bool),
}

/// Where a reading stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct State {
    last: Last,
    /// The marker of the condition being read.
    marker: Option<Marker>,
    /// Whether that condition comes after its main clause.
    is_trailing: bool,
    /// Whether its marker is a mere preposition, after which only a phrase that can be read counts.
    is_weak: bool,
    has_main: bool,
    has_modal: bool,
    has_condition: bool,
    depth: u8,
    /// Whether a comma has begun a list that no "and" or "or" has closed.
    in_list: bool,
    after_time: bool,
    /// Whether the condition is the subject of the sentence, as in "Pressing the button locks the doors".
    is_cause: bool,
    /// Whether the latest main clause was not understood, and whether it had a negation.
    after_unread: Option<bool>,
}

#[derive(Clone)]
struct Path {
    state: State,
    cost: Cost,
    context: Rc<Context>,
    /// The latest piece, and the path before it.
    trail: Option<Rc<(Piece, Path)>>,
}

impl Path {
    fn end(&self) -> usize {
        self.trail.as_ref().map_or(0, |trail| trail.0.tokens.end)
    }

    /// The path with one more piece. `change` says how the state moves on.
    fn then(&self, part: Part, end: usize, cost: Cost, change: impl FnOnce(&mut State)) -> Self {
        let mut state = State { after_time: false, ..self.state };
        change(&mut state);
        let piece = Piece { part, tokens: self.end()..end };
        Self {
            state,
            cost: self.cost + cost,
            context: self.context.clone(),
            trail: Some(Rc::new((piece, self.clone()))),
        }
    }

    /// Notes the latest clause of a role; `None` if it was not understood.
    fn remembering(mut self, role: Role, clause: Option<&Rc<Clause>>) -> Self {
        let context = Rc::make_mut(&mut self.context);
        context.latest[role as usize] = clause.cloned();
        match clause {
            Some(clause) => context.subjects.extend(clause.subject.clone().filter(|_| !clause.elided)),
            // A pronoun may now mean something that was not understood.
            None => context.subjects.clear(),
        }
        self
    }

    /// The cost of leaving a list open.
    fn open_list_cost(&self) -> Cost {
        if self.state.in_list { 8 } else { 0 }
    }

    fn whole_cost(&self) -> Cost {
        self.cost + self.open_list_cost()
    }

    fn is_like(&self, other: &Self) -> bool {
        let mut latest = self.context.latest.iter().zip(&other.context.latest);
        self.state == other.state
            && latest.all(|(own, other)| own.as_ref().map(|own| &own.claim) == other.as_ref().map(|other| &other.claim))
    }

    fn pieces(&self) -> Vec<Piece> {
        let trails = std::iter::successors(self.trail.as_ref(), |trail| trail.1.trail.as_ref());
        let mut pieces: Vec<_> = trails.map(|trail| trail.0.clone()).collect();
        pieces.reverse();
        pieces
    }
}

struct Search<'a> {
    parser: &'a Parser<'a>,
    own_id: &'a str,
    /// Whether words may stay unread.
    with_unread: bool,
    /// Whether the sentence has the words of a priority.
    has_priority: bool,
}

/// Which readings one pass of the search follows.
#[derive(Clone, Copy)]
enum Reach {
    /// Those with no vague noun.
    Strict,
    /// Those that can end at this cost or less.
    Within(Cost),
    All,
}

/// The cheapest cover of a sentence with no word unread. `context` is what earlier sentences left, and receives what this
/// one leaves.
pub(crate) fn whole(parser: &Parser, own_id: &str, context: &mut Context) -> Option<Vec<Piece>> {
    Search::new(parser, own_id, false).pieces(context)
}

/// The cheapest cover of a sentence that cannot be read whole.
pub(crate) fn partial(parser: &Parser, own_id: &str, context: &mut Context) -> Vec<Piece> {
    Search::new(parser, own_id, true).pieces(context).unwrap_or_else(|| {
        *context = Context::default();
        vec![Piece { part: Part::UnreadResponse, tokens: 0..parser.tokens.len() }]
    })
}

impl<'a> Search<'a> {
    fn new(parser: &'a Parser<'a>, own_id: &'a str, with_unread: bool) -> Self {
        let has_priority = (0..parser.tokens.len()).any(|at| parser.tokens.phrase(at, Class::Priority).is_some());
        Self { parser, own_id, with_unread, has_priority }
    }

    fn pieces(&self, context: &mut Context) -> Option<Vec<Piece>> {
        let start = Path { state: State::default(), cost: 0, context: Rc::new(context.clone()), trail: None };
        let best = (self.parser.tokens.len() <= MAX_TOKENS).then(|| self.best(&start))??;
        *context = (*best.context).clone();
        Some(best.pieces())
    }

    /// Most of the work goes to vague nouns, which seldom win. So a reading without them is sought first, and then
    /// they are tried only where they could still beat it.
    fn best(&self, start: &Path) -> Option<Path> {
        let strict = (!self.with_unread).then(|| self.run(start, Reach::Strict)).flatten();
        let bounded = strict.and_then(|path| match path.whole_cost() {
            ..LEAST_VAGUE => Some(path),
            most => self.run(start, Reach::Within(most)).filter(|path| path.whole_cost() <= most),
        });
        bounded.or_else(|| self.run(start, Reach::All))
    }

    fn run(&self, start: &Path, reach: Reach) -> Option<Path> {
        let length = self.parser.tokens.len();
        let most = if let Reach::Within(most) = reach { most } else { Cost::MAX };
        let mut waiting: Vec<Vec<Path>> = vec![Vec::new(); length + 1];
        waiting[0].push(start.clone());
        let (mut kept, mut next) = (Vec::<Path>::new(), Vec::new());
        for at in 0..length {
            // A piece of no words, such as the marker that a gerund implies, adds to this very position.
            while !waiting[at].is_empty() {
                waiting[at].sort_by_key(|path| path.cost);
                for path in waiting[at].drain(..) {
                    if kept.len() < BEAM && path.cost <= most && !kept.iter().any(|other| other.is_like(&path)) {
                        kept.push(path);
                    }
                }
                for path in kept.drain(..) {
                    self.parser.is_strict.set(matches!(reach, Reach::Strict) || path.cost + LEAST_VAGUE > most);
                    self.glue(&path, at, &mut next);
                    self.conditions(&path, at, &mut next);
                    self.responses(&path, at, &mut next);
                    if self.with_unread {
                        self.unread(&path, at, &mut next);
                    }
                    for path in next.drain(..) {
                        if let Some(paths) = waiting.get_mut(path.end()) {
                            paths.push(path);
                        }
                    }
                }
            }
        }
        self.parser.is_strict.set(false);
        let is_whole = |path: &Path| {
            let dangles = matches!(
                path.state.last,
                Last::Opening | Last::Marker | Last::Joint(Joint { link: Link::And | Link::Or, .. }, _)
            );
            path.state.has_main && path.state.depth == 0 && !dangles
        };
        waiting.pop()?.into_iter().filter(is_whole).min_by_key(Path::whole_cost)
    }

    /// The joint at a position, in each of its lengths.
    fn joints(&self, at: usize) -> Vec<(Joint, usize)> {
        let tokens = self.parser.tokens;
        let after = tokens.skip_any(at, &[",", ";", ":", "-"]);
        let has_comma = after > at;
        let mut found = Vec::new();
        if has_comma {
            found.push((Joint { has_comma, link: if tokens.word(at) == ";" { Link::And } else { Link::None } }, after));
            found.extend((tokens.word(at) == ":").then_some((Joint { has_comma, link: Link::Then }, after)));
            found.extend((tokens.word(at) == ";").then_some((Joint { has_comma, link: Link::None }, after)));
        }
        for (class, link) in
            [(Class::And, Link::And), (Class::Or, Link::Or), (Class::Then, Link::Then), (Class::Causes, Link::Then)]
        {
            found.extend(
                tokens.phrases(after, class).map(|end| (Joint { has_comma, link }, tokens.skip_any(end, &[","]))),
            );
        }
        found
    }

    /// Joints, fillers and the phrases that open a main clause.
    fn glue(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let (tokens, state) = (self.parser.tokens, path.state);
        let is_after_condition = state.last == Last::Condition;
        for (joint, end) in self.joints(at) {
            // After a condition a colon ends it, and "nor" would need the negation before it. After a plain statement,
            // an arrow makes that statement a condition.
            let is_wrong = match state.last {
                Last::Condition if state.is_trailing && joint.link == Link::Then && !state.has_modal => true,
                Last::Condition => {
                    (tokens.word(at) == ":" && joint.link == Link::None) || tokens.word(end - 1) == "nor"
                }
                Last::Response => {
                    (joint.link == Link::Then || tokens.word(at) == ":") && !state.has_modal && !state.has_condition
                }
                _ => false,
            };
            match state.last {
                _ if is_wrong => {}
                Last::Condition | Last::Response => next.push(
                    path.then(Part::Joint(joint), end, 0, |state| state.last = Last::Joint(joint, is_after_condition)),
                ),
                Last::Opening | Last::Joint(..) | Last::Marker
                    if joint.link == Link::None || (joint.link == Link::Then && state.last == Last::Opening) =>
                {
                    next.push(path.then(Part::Filler, end, 1, |_| {}));
                }
                _ => {}
            }
        }
        // Who receives what is sent is the database's business: "send the request to the gateway".
        let is_sent = |_: &usize| path.context.latest.iter().flatten().any(|clause| clause.verb.is_sending());
        let link = tokens.any_of(at, &["by", "from"]).or(tokens.any_of(at, &["to"]).filter(is_sent));
        let by_doer = link.into_iter().flat_map(|start| self.parser.agents(start)).copied();
        let is_verbless =
            path.context.latest[Role::Condition as usize].as_ref().is_some_and(|clause| clause.verb.lacks_verb());
        let occurs = tokens
            .any_of(at, &["occurs", "happens"])
            .or(tokens.phrase(at, Class::IsThere).filter(|_| is_verbless))
            .filter(|_| is_after_condition);
        let fillers = tokens
            .phrases(at, Class::Adverb)
            .chain(tokens.phrase(at, Class::PriorityLead))
            .chain(by_doer)
            .chain(occurs);
        next.extend(fillers.map(|end| path.then(Part::Filler, end, 3, |now| now.after_time = state.after_time)));
        next.extend(tokens.phrase(at, Class::Always).map(|end| path.then(Part::Always, end, 1, |_| {})));
        if let Some(start) = tokens.phrase(at, Class::Regardless) {
            let end = (start..tokens.len()).find(|&at| {
                [",", ";"].contains(&tokens.word(at))
                    || self.is_strong_marker(at)
                    || tokens.phrase(at, Class::TimeWithin).is_some_and(|end| self.parser.quantity(end).is_some())
            });
            let end = end.unwrap_or(tokens.len());
            next.extend(
                (!crate::segment::has_modal(&tokens[at..end])).then(|| path.then(Part::Always, end, 2, |_| {})),
            );
        }
        if let Some(start) = tokens.phrase(at, Class::Purpose) {
            let end = (start..tokens.len())
                .find(|&at| [",", ";"].contains(&tokens.word(at)) || self.is_strong_marker(at))
                .unwrap_or(tokens.len());
            // "to warn the user and the motor stopped" goes on to another response.
            let last = &tokens[end - 1];
            let ends_in_state = last.lower.ends_with("ed") || last.is(Class::On) || last.is(Class::Off);
            let demands = (ends_in_state && tokens[start..end].iter().any(|token| token.is(Class::And)))
                || tokens[at..end].iter().any(|token| token.quantity.is_some() || token.is_identifier())
                || crate::segment::has_modal(&tokens[at..end]);
            next.extend((!demands).then(|| path.then(Part::Purpose, end, 30, |_| {})));
        }
        if state.depth == 0 && state.last != Last::Marker && (state.last != Last::Condition || state.is_trailing) {
            self.openers(path, at, next);
        }
    }

    fn openers(&self, path: &Path, at: usize, next: &mut Vec<Path>) {
        let tokens = self.parser.tokens;
        let is_main_due = !matches!(path.state.last, Last::Joint(_, true)) || path.state.is_trailing;
        let open = |part: Part, end: usize, cost| {
            path.then(part, end, cost, |state| {
                (state.last, state.marker, state.in_list, state.after_unread) = (Last::Opening, None, false, None)
            })
        };
        if !is_main_due {
            return;
        }
        next.extend(tokens.phrases(at, Class::Otherwise).map(|end| open(Part::Otherwise, end, 0)));
        if path.state.last == Last::Response {
            let closers = [(Class::Otherwise, Part::Otherwise), (Class::ThisCase, Part::Filler)].into_iter();
            next.extend(
                closers.filter_map(|(class, part)| Some(path.then(part, tokens.phrase(at, class)?, 1, |_| {}))),
            );
        }
        for end in tokens.phrases(at, Class::ThatIs).map(|end| tokens.skip_any(end, &[","])) {
            next.push(open(if at == 0 { Part::ThisCase } else { Part::Means }, end, 1));
        }
        next.extend(tokens.phrase(at, Class::Afterwards).map(|end| open(Part::Afterwards, end, 1)));
        let is_then = tokens.word(at) == "then" && at > 0;
        next.extend(tokens.phrase(at, Class::ThisCase).filter(|_| !is_then).map(|end| open(Part::ThisCase, end, 1)));
        for start in tokens.phrases(at, Class::OtherValues) {
            next.push(open(Part::OtherValues(None), start, 2));
            for named in self.parser.signals_at(start).iter().filter(|named| named.value.len() == 1) {
                next.push(open(Part::OtherValues(Some(named.value[0])), named.end, named.cost));
            }
        }
    }
}
