//! Covers a test step with pieces at the least cost, leaving no word out.

use std::rc::Rc;

use shall_core::rule::{Condition, Expr, Source};
use shall_core::{Direction, Duration};

use super::Voice;
use crate::class::Class;
use crate::clause::{Claim, Clause, Context, Parse, Parser, Time};
use crate::lexicon::Role;
use crate::token::{BULLET, Tokens};
use crate::word::Cost;

/// The longest step that is read, in words and signs.
const MAX_TOKENS: usize = 250;
/// How many beginnings of a reading are followed from each position.
const BEAM: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Link {
    Comma,
    And,
    Or,
    /// "then", or the end of a sentence.
    Then,
}

/// What a clause brings about or checks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Says {
    pub condition: Condition,
    pub is_check: bool,
    pub is_negated: bool,
    pub is_press: bool,
    /// The times inside its verb group.
    pub times: Vec<Time>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    Joint(Link),
    Time(Time),
    /// "wait until": the checks after it need a time-out.
    Until,
    Says(Says),
    /// A wait, with its line.
    Wait(Duration, u32),
}

#[derive(Clone)]
struct Path {
    pieces: Vec<Piece>,
    cost: Cost,
    /// What a statement amounts to here; "check that" changes it for the rest of its sentence.
    voice: Voice,
    /// Whether a clause may begin here, because none has been read since the last joint.
    is_open: bool,
    context: Context,
}

/// The longer paths, each with its end.
type Next = Vec<(usize, Path)>;

impl Path {
    fn with(&self, pieces: impl IntoIterator<Item = Piece>, cost: Cost, is_open: bool) -> Self {
        let mut path = Self { cost: self.cost + cost, is_open, ..self.clone() };
        path.pieces.extend(pieces);
        path
    }

    fn checking(self) -> Self {
        Self { voice: Voice::Then, ..self }
    }
}

pub(super) struct Search<'a> {
    pub parser: &'a Parser<'a>,
    pub text: &'a str,
    pub voice: Voice,
}

impl Search<'_> {
    /// The cheapest covers: none where a word cannot be read, and several where they tie.
    pub(super) fn covers(&self) -> Vec<Vec<Piece>> {
        let length = self.parser.tokens.len();
        if length > MAX_TOKENS {
            return Vec::new();
        }
        let mut waiting: Vec<Vec<Path>> = vec![Vec::new(); length + 1];
        waiting[0].push(Path {
            pieces: Vec::new(),
            cost: 0,
            voice: self.voice,
            is_open: true,
            context: Context::default(),
        });
        for at in 0..length {
            let mut paths = std::mem::take(&mut waiting[at]);
            // A line break may end a sentence, or only wrap it.
            let ended = paths.iter().filter(|path| !path.is_open && self.begins_line(at));
            paths.extend(ended.map(|path| self.joined(path, Link::Then, 2)).collect::<Vec<_>>());
            paths.sort_by_key(|path| path.cost);
            let mut next = Next::new();
            for path in paths.iter().take(BEAM) {
                self.glue(path, at, &mut next);
                if path.is_open {
                    self.openers(path, at, &mut next);
                }
            }
            for (end, path) in next.into_iter().filter(|(end, _)| (at + 1..=length).contains(end)) {
                waiting[end].push(path);
            }
        }
        let mut whole = waiting.pop().unwrap_or_default();
        whole.retain(|path| !path.is_open || matches!(path.pieces.last(), Some(Piece::Time(_))));
        let least = whole.iter().map(|path| path.cost).min();
        whole.into_iter().filter(|path| Some(path.cost) == least).map(|path| path.pieces).collect()
    }

    fn begins_line(&self, at: usize) -> bool {
        let before = self.text.get(..self.parser.tokens[at].span.start).unwrap_or_default();
        before.trim_end_matches(' ').ends_with(['\n', '\r'])
    }

    fn line(&self, at: usize) -> u32 {
        let before = self.text.get(..self.parser.tokens[at].span.start).unwrap_or_default();
        before.matches('\n').count() as u32
    }

    fn joined(&self, path: &Path, link: Link, cost: Cost) -> Path {
        let path = path.with([Piece::Joint(link)], cost, true);
        if link == Link::Then { Path { voice: self.voice, ..path } } else { path }
    }

    /// Joints, times, and words that add nothing.
    fn glue(&self, path: &Path, at: usize, next: &mut Next) {
        let tokens = self.parser.tokens;
        let signs = [(",", Link::Comma), (BULLET, Link::Comma), (";", Link::Then), (".", Link::Then)];
        let signs = signs.into_iter().filter_map(|(sign, link)| Some((tokens.any_of(at, &[sign])?, link)));
        let words = [(Class::And, Link::And), (Class::Or, Link::Or), (Class::Afterwards, Link::Then)].into_iter();
        let words = words.filter_map(|(class, link)| Some((tokens.phrase(at, class)?, link)));
        let then = tokens.any_of(at, &["then"]).map(|end| (end, Link::Then));
        let colon = tokens.any_of(at, &[":"]).filter(|_| path.is_open).map(|end| (end, Link::Comma));
        next.extend(signs.chain(words).chain(then).chain(colon).map(|(end, link)| (end, self.joined(path, link, 0))));
        let timeout = tokens.phrases(at, Class::StepTimeout).filter_map(|start| self.parser.duration(start));
        let timeout = timeout.map(|(time, end)| Parse::new(Time::Within(time), end, 0));
        for time in self.parser.times(at).iter().cloned().chain(timeout) {
            next.push((time.end, path.with([Piece::Time(time.value)], time.cost, path.is_open)));
        }
        let by_person =
            tokens.any_of(at, &["by"]).into_iter().flat_map(|start| tokens.phrases(start, Class::StepPerson));
        next.extend(
            tokens.phrases(at, Class::Adverb).chain(by_person).map(|end| (end, path.with([], 3, path.is_open))),
        );
    }

    /// Everything that can begin a step or follow a joint.
    fn openers(&self, path: &Path, at: usize, next: &mut Next) {
        let tokens = self.parser.tokens;
        next.extend(tokens.phrases(at, Class::StepEnsure).map(|end| (end, path.with([], 1, true))));
        let mut has_doer = false;
        for start in tokens.phrases(at, Class::StepPerson).chain([at]) {
            next.extend(tokens.phrases(start, Class::StepCheck).map(|end| (end, path.with([], 0, true).checking())));
            let until = |time: Option<Duration>| {
                path.with([Piece::Until].into_iter().chain(time.map(Time::Within).map(Piece::Time)), 0, true).checking()
            };
            next.extend(tokens.phrases(start, Class::StepUntil).map(|end| (end, until(None))));
            for (time, end) in tokens.phrases(start, Class::StepTimeoutWait).filter_map(|end| self.parser.duration(end))
            {
                next.extend(tokens.phrase(end, Class::StepTimeoutUntil).map(|end| (end, until(Some(time)))));
            }
            // In the result "the lamp is on, delay 1 s", the time is no wait after the check.
            let may_wait = self.voice != Voice::Then
                || !matches!(path.pieces[..], [.., Piece::Says(_), Piece::Joint(Link::Comma)]);
            for (time, end) in self.waits(start).into_iter().filter(|_| may_wait) {
                next.push((end, path.with([Piece::Wait(time, self.line(at))], 0, false)));
            }
            for (condition, end) in self.interruptions(start, path.voice) {
                let (times, line) = (Vec::new(), self.line(at));
                let says = Says { condition, is_check: false, is_negated: false, is_press: false, times, line };
                next.push((end, path.with([Piece::Says(says)], 0, false)));
            }
            // In a result, a verb with nobody before it may be the system's deed as well as the tester's.
            if self.voice != Voice::Then || start > at {
                let deeds = self.parser.deeds(start);
                has_doer |= start > at && !deeds.is_empty();
                next.extend(deeds.into_iter().filter_map(|deed| self.clause(path, at, deed, Role::Condition, true)));
            }
        }
        // A response is looked for among the outputs first, and a stimulus among the inputs.
        let roles: &[(Role, Cost)] = if path.voice == Voice::Then {
            &[(Role::Response, 0), (Role::Condition, 3)]
        } else {
            &[(Role::Condition, 1)]
        };
        for &(role, cost) in roles.iter().filter(|_| !has_doer) {
            let clauses = self.parser.clauses(at, role, &path.context, true).into_iter();
            // An order with a noun is one of the deeds above.
            let has_pronoun = path.voice != Voice::Then && tokens.phrase(at + 1, Class::Pronoun).is_some();
            let borrows = |clause: &Clause| has_pronoun || clause.shares_verb || clause.elided;
            let is_order = |clause: &Clause| clause.verb.is_imperative() && !clause.verb.is_modal && !borrows(clause);
            for clause in clauses.filter(|clause| !is_order(&clause.value)) {
                let clause = Parse { cost: clause.cost + cost, ..clause };
                next.extend(self.clause(path, at, clause, role, false));
            }
        }
    }

    /// "wait 1 s", "200 ms pass".
    fn waits(&self, at: usize) -> Vec<(Duration, usize)> {
        let tokens = self.parser.tokens;
        let led = tokens.phrases(at, Class::StepWait).filter_map(|start| self.parser.duration(start));
        let led = led.map(|(time, end)| (time, tokens.skip(end, Class::StepPasses)));
        let bare = self.parser.duration(tokens.skip(at, Class::StepMore));
        let trailed = bare.and_then(|(time, end)| Some((time, tokens.phrase(end, Class::StepPasses)?)));
        // "1 s later" is a time of the clause after it.
        led.chain(trailed.filter(|(_, end)| tokens.word(end - 1) != "later")).collect()
    }

    /// "stop sending the message Chassis", "the message Chassis is sent again".
    fn interruptions(&self, at: usize, voice: Voice) -> Vec<(Condition, usize)> {
        let tokens = self.parser.tokens;
        let kinds = [(Class::StepStop, Class::StepStopped, true), (Class::StepStart, Class::StepStarted, false)];
        let mut found = Vec::new();
        for (verb, passive, stops) in kinds.into_iter().filter(|_| voice != Voice::Then) {
            let action = |name| {
                let missing = Condition::Missing(Source::Message(name));
                if stops { missing } else { missing.negated() }
            };
            for start in tokens.phrases(at, verb) {
                let sent = tokens.phrase(start, Class::StepSending);
                let signals = sent.into_iter().flat_map(|start| self.parser.signals_at(start));
                let signals = signals.filter_map(|named| match named.value[..] {
                    [signal] => Some((self.parser.lexicon.signals.name(signal), named.end)),
                    _ => None,
                });
                let messages = self.parser.messages(sent.unwrap_or(start));
                let named = if messages.is_empty() { signals.collect() } else { messages };
                found.extend(named.into_iter().map(|(name, end)| (action(name), end)));
            }
            for (name, end) in self.parser.messages(tokens.skip(at, Class::StepSending)) {
                found.extend(tokens.phrases(end, passive).map(|end| (action(name.clone()), end)));
            }
        }
        found
    }

    /// The path with a clause, if a test can bring about or check what it says.
    fn clause(&self, path: &Path, at: usize, parse: Parse<Clause>, role: Role, is_deed: bool) -> Option<(usize, Path)> {
        let (clause, signals) = (parse.value, self.parser.lexicon.signals);
        let verb = &clause.verb;
        let is_term = || matches!(clause.claim, Claim::Holds(_)) && path.voice != Voice::Then;
        if verb.is_permissive || verb.is_only || (clause.only_names() && !is_term()) {
            return None;
        }
        let about = clause.claim.signals();
        let flows = |direction| about.iter().any(|&signal| signals[signal].direction == Some(direction));
        let is_check = match path.voice {
            _ if is_deed => false,
            Voice::Given => false,
            Voice::When => verb.is_modal && !flows(Direction::In),
            Voice::Then => true,
        };
        // Nothing says what a tester does to lock doors whose lock is an output, nor how long that takes.
        let is_preset = (is_deed || clause.shares_verb) && clause.assigns() || (!is_deed && path.voice == Voice::Given);
        let claim = if is_check { clause.claim.clone() } else { self.parser.as_stimulus(&clause, at, parse.end) };
        let condition = claim.condition()?;
        let is_loss = condition.leaves().iter().any(|leaf| matches!(leaf, Condition::Missing(_)));
        if (!is_check && flows(Direction::Out) && (!is_preset || is_loss))
            || !self.keeps_raw_numbers(&condition, at, parse.end)
        {
            return None;
        }
        let says = Says {
            condition,
            is_check,
            is_negated: verb.is_negated,
            is_press: clause.is_press(),
            times: verb.times.clone(),
            line: self.line(at),
        };
        let mut path = path.with([Piece::Says(says)], parse.cost, false);
        // What is joined to a deed is no check unless it says so.
        if is_deed && path.voice == Voice::Then {
            path.voice = Voice::When;
        }
        path.context.subjects.extend(clause.subject.clone().filter(|_| !clause.elided));
        path.context.latest[role as usize] = Some(Rc::new(clause));
        Some((parse.end, path))
    }

    /// Whether each number in brackets behind a label is a value that the condition names.
    fn keeps_raw_numbers(&self, condition: &Condition, at: usize, end: usize) -> bool {
        let signals = self.parser.lexicon.signals;
        let names = |raw| {
            condition.leaves().into_iter().any(|leaf| {
                let (signal, values) = match leaf {
                    Condition::Level(Expr::Signal(signal), value) => (signal, vec![value]),
                    Condition::Edge { signal, from, to } => (signal, from.iter().chain(to).collect()),
                    _ => return false,
                };
                let mut values = values.into_iter().flat_map(|value| value.operands()).filter_map(Expr::constant);
                values.any(|value| value == signals[*signal].physical(raw))
            })
        };
        self.parser.tokens[at..end].iter().filter_map(|token| token.raw).all(names)
    }
}
